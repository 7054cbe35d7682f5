"""A system with its players: who wins, and how each chooses."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np

from rulespec.engines.simulator import Policy
from rulespec.engines.system import System
from rulespec.support.caching import cached
from rulespec.terms import Bool, Int, Term, bounds, clamp, highest, maximum, pick, where
from rulespec.terms.arrays import Array
from rulespec.terms.graph import Substitution
from rulespec.terms.native.kernel import ALIGN, Kernel

#: What a move is: not played, one after which the run goes on, or a win of side 0, 1 and so on.
UNPLAYED, GOES_ON, WON = range(3)
#: The rows of `Contest.moves`: that kind, the highest member of a multiset that the move lowers,
#: and the next state.
KIND, LOWERED, SUCCESSOR = 0, 1, slice(2, None)

_MOVES_A_BLOCK = 200_000


@dataclass(frozen=True, eq=False)
class Contest:
    """The system has a multiset for each actor."""

    system: System
    #: The side of each actor.
    sides: Sequence[int]
    #: The side that has won, if the step is a run's last.
    winner: Int
    #: For each actor. None is optimal play, which needs two sides.
    policies: Sequence[Policy | None]

    @cached
    def side_count(self) -> int:
        return max(self.sides) + 1

    @property
    def is_chain(self) -> bool:
        """Whether all is left to chance."""
        return all(policy is not None for policy in self.policies)

    def is_optimal(self, actor: Int) -> Bool:
        optimal: Bool = pick(actor, [policy is None for policy in self.policies])
        return optimal

    @cached
    def _outcomes(self) -> list[tuple[Bool, Bool, Int, list[Int]]]:
        """By choice: whether it may be played, whether it ends the run, who wins then, and the
        next state."""
        system, free = self.system, [0] * len(self.system.choices)
        choosing = [Substitution([(system.choice, choice)]) for choice in system.choices]
        by_choice = zip(*(free if p is None else p for p in self.policies), strict=True)
        scores = [pick(system.actor, scores) for scores in by_choice]
        played = highest([given(system.listed) for given in choosing], scores)
        return [
            (ok, given(system.ends), given(self.winner), list(map(given, system.successor)))
            for ok, given in zip(played, choosing, strict=True)
        ]

    @cached
    def stepper(self) -> Kernel:
        system, by_choice = self.system, []
        # To one who chooses, a move that is not there is no better than one that loses.
        loss = WON + pick(system.actor, [1 - side for side in self.sides])
        missing = where(self.is_optimal(system.actor), loss, UNPLAYED)
        for is_played, ends, winner, after in self._outcomes:
            kind = where(is_played, where(ends, WON + winner, GOES_ON), missing)
            after = [clamp(new, *bounds(old)) for old, new in zip(system.state, after, strict=True)]
            pairs = [(system.state[row], after[row]) for row in sorted(system.members)]
            lowered = reduce(maximum, [where(new < old, old, 0) for old, new in pairs])
            by_choice.append([kind, lowered, *system.canonical(after)])
        outputs = [value for row in zip(*by_choice, strict=True) for value in row]
        return Kernel([*system.state, system.chance], outputs)

    @cached
    def moves_a_state(self) -> int:
        return len(self.system.choices) * len(self.system.odds)

    @cached
    def block_size(self) -> int:
        """So many states at a time. An odd number of vectors keeps rows apart in the caches."""
        return ALIGN * (_MOVES_A_BLOCK // self.moves_a_state // ALIGN | 1)

    def moves(self, states: Array) -> Array:
        """A column for each choice, chance and state, in that order."""
        chances, (rows, lanes) = list(self.system.odds), states.shape
        table = np.empty((rows + 1, len(chances), lanes), self.stepper.dtype)
        table[:rows], table[rows] = states[:, None], np.array(chances)[:, None]
        moves = self.stepper(table.reshape(rows + 1, -1))
        return moves.reshape(SUCCESSOR.start + rows, -1)

    @cached
    def mirror(self) -> list[int] | None:
        """For two actors who provably fare alike: where each row goes if they change places."""
        if list(self.sides) != [0, 1] or len({policy is None for policy in self.policies}) > 1:
            return None
        rows = mirror_rows(self.system)
        return rows if self._is_symmetric(rows) else None

    def _is_symmetric(self, rows: list[int]) -> bool:
        """Whether the second actor's steps are the very terms of the first's, mirrored."""
        system, state = self.system, list(self.system.state)
        state[system.actor_row] = 0
        first, second = system.at(state), system.at(mirrored(state, rows, system.actor_row))
        for is_played, ends, winner, after in self._outcomes:
            ours = [first(is_played), first(ends), _other(first(winner))]
            ours += mirrored(list(map(first, after)), rows, system.actor_row)
            theirs = map(second, [is_played, ends, winner, *after])
            if not all(map(_is_same, ours, theirs)):
                return False
        return True


def mirror_rows(system: System) -> list[int]:
    renamed = Substitution(system.hints.actor_renaming(1))
    row_of = {id(variable): row for row, variable in enumerate(system.state)}
    return [
        row_of[id(renamed(variable))] if isinstance(variable, Term) else row
        for row, variable in enumerate(system.state)
    ]


def mirrored(state: Sequence[Any], rows: Sequence[int], actor_row: int) -> list[Any]:
    """With the two actors in each other's place."""
    return [_other(state[row]) if row == actor_row else state[row] for row in rows]


def _other(actor: Any) -> Any:
    if isinstance(actor, Term) and actor.op == "where":
        return where(actor.args[0], *map(_other, actor.args[1:]))  # type: ignore[arg-type]
    return 1 - actor


def _is_same(one: Int, other: Int) -> bool:
    return one is other or (isinstance(one, int) and isinstance(other, int) and one == other)
