"""All goals of a variant by number, and which of them a candidate meets.

The groups' goals come first. Then each subject has one for each context: a rule that decides, or
a near miss, while something else is the case. Those with a detail are sought, but not declared.
"""

from collections.abc import Iterable
from itertools import chain
from typing import Any

import numpy as np

from rulespec.model.model import Model
from rulespec.oracles import contexts
from rulespec.oracles.coverage import groups
from rulespec.oracles.judging import Judged
from rulespec.terms import Bool, Term, Value, total, where
from rulespec.terms.arrays import Array

_BITS = 15  # contexts in one row of a table, which so fits 16 bits with a sign
_WORD = 4  # such rows in 64 bits


def _distinct(named: Iterable[tuple[str, Bool]], known: Iterable[Bool] = ()) -> dict[str, Bool]:
    """Without those that are plainly true or false, or the same as an earlier one."""
    seen, kept = set(map(id, known)), dict[str, Bool]()
    for name, holds in named:
        if isinstance(holds, Term) and id(holds) not in seen:
            seen.add(id(holds))
            kept[f"{name}-{len(kept)}" if name in kept else name] = holds
    return kept


class Goals:
    def __init__(self, model: Model) -> None:
        judged = Judged(model.step)
        self.groups, self.turn = groups(judged), model.before.turn
        self.players = len(model.rules.board.players)
        self.subjects = _distinct(chain(contexts.deciders(judged), contexts.near_misses(judged)))
        #: The contexts of the pairs that are declared.
        self.circumstances = _distinct(contexts.circumstances(judged))
        details = _distinct(contexts.details(judged), self.circumstances.values())
        self.contexts = self.circumstances | {f"({name})": holds for name, holds in details.items()}
        #: The first goal of each group, and then that of the pairs.
        self.firsts = np.cumsum([0, *(group.size * self.players for group in self.groups)])
        self.size = int(self.firsts[-1]) + len(self.subjects) * len(self.contexts)
        self.declared = np.zeros(self.size, bool)
        self.declared[: self.firsts[-1]] = True
        self.pairs(self.declared)[:, : len(self.circumstances)] = True

    def pairs(self, by_goal: Array) -> Array:
        """A view of the pairs' part, by subject and context."""
        return by_goal[self.firsts[-1] :].reshape(len(self.subjects), len(self.contexts))

    def by_group(self) -> list[tuple[str, Array]]:
        """The declared goals. A house rule may give two groups one name."""
        numbers = np.arange(self.size)
        names = [*(group.name for group in self.groups), *(f"{n}-while" for n in self.subjects)]
        of_groups = np.split(numbers, self.firsts[1:])[:-1]
        of_pairs = self.pairs(numbers)[:, : len(self.circumstances)]
        return list(zip(names, [*of_groups, *of_pairs], strict=True))

    def tag(self, goal: int) -> str:
        index = int(np.searchsorted(self.firsts, goal, side="right")) - 1
        goal -= int(self.firsts[index])
        if index < len(self.groups):
            return self.groups[index].tag(*divmod(goal, self.groups[index].size))
        subject, context = divmod(goal, len(self.contexts))
        return f"{list(self.subjects)[subject]} while {list(self.contexts)[context]}"

    def observed(self) -> list[Value]:
        """The rows of the tables that the other methods read."""
        keys = [where(g.applies, self.turn * g.size + g.key, -1) for g in self.groups]
        flags = list(self.contexts.values())
        packed = [
            total(where(flag, 1 << bit, 0) for bit, flag in enumerate(flags[at : at + _BITS]))
            for at in range(0, len(flags), _BITS)
        ]
        return [*keys, *self.subjects.values(), *packed]

    def subjects_in(self, observed: Array) -> Array:
        return observed[len(self.groups) :][: len(self.subjects)]

    def met(self, observed: Array, wanted: Array | None = None) -> tuple[Array, Array]:
        """Each wanted goal that a column of the table meets, and that column. By default, those
        that are declared are wanted."""
        wanted = self.declared if wanted is None else wanted
        keys, subjects, packed = np.split(
            observed, np.cumsum([len(self.groups), len(self.subjects)])
        )
        groups, columns = _where(keys >= 0)
        goals = keys[groups, columns] + self.firsts[groups]
        kept = np.flatnonzero(wanted[goals])
        pairs, their_columns = self._pairs_met(subjects, _words(packed), wanted)
        return np.concatenate([goals[kept], pairs]), np.concatenate([columns[kept], their_columns])

    def _pairs_met(self, subjects: Array, words: Array, wanted: Array) -> tuple[Array, Array]:
        rows, columns = _where(subjects != 0)
        news = words.take(columns, axis=0) & _packed(self.pairs(wanted)).take(rows, axis=0)
        hits, at = _where(news != 0)
        bytes_ = news[hits, at].view(np.uint8).reshape(-1, 8)
        which, bits = _where(np.unpackbits(bytes_, axis=1, bitorder="little").view(bool))
        hits, context = hits[which], (at[which] * _WORD + bits // 16) * _BITS + bits % 16
        return self.firsts[-1] + rows[hits] * len(self.contexts) + context, columns[hits]


def _packed(pairs: Array) -> Array:
    """For each subject, its flags as the words in which a table has the contexts."""
    flags = np.zeros((len(pairs), -(-pairs.shape[1] // _BITS) * _BITS), np.int16)
    flags[:, : pairs.shape[1]] = pairs
    return _words((flags.reshape(len(pairs), -1, _BITS) @ (1 << np.arange(_BITS))).T)


def _words(packed: Array) -> Array:
    """For each column, its rows side by side in a few long numbers."""
    short = np.zeros((packed.shape[1], -(-len(packed) // _WORD) * _WORD), "<u2")
    short[:, : len(packed)] = packed.T
    return short.view("<u8")


def _where(flags: Array) -> tuple[Any, Any]:
    """As `np.nonzero` of a matrix, in a fraction of its time."""
    places = np.flatnonzero(flags)
    rows = places // flags.shape[1]
    return rows, places - rows * flags.shape[1]
