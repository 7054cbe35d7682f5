"""Proving that no game meets the goals that play has left."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from rulespec.engines.proof.refuter import Refutation
from rulespec.oracles.coverage import Group
from rulespec.oracles.goals import Goals
from rulespec.oracles.playing import Player
from rulespec.questions.asking import GameExplorer
from rulespec.terms import Bool, among, any_of
from rulespec.terms.arrays import Array

#: Z3's effort for one question, and how many examples it may give in one group.
_SECONDS, _EXAMPLES = 1, 6


class Question(NamedTuple):
    """Whether a candidate can meet any of a group's goals."""

    goals: Array
    #: Given which of the goals may be possible: those that are left to ask of, and the condition.
    rest: Callable[[Array], tuple[Array, Bool]]


class Proving:
    def __init__(
        self, explorer: GameExplorer, goals: Goals, player: Player, facts: Sequence[Bool]
    ) -> None:
        self.explorer, self.goals, self.player, self.facts = explorer, goals, player, facts
        self.refuter = explorer.prover.refuter

    def questions(self) -> Iterator[Question]:
        goals = self.goals
        askers = [partial(self._rest_of_group, group) for group in goals.groups]
        askers += [partial(self._rest_of_pairs, subject) for subject in goals.deciders.values()]
        return map(Question, goals.by_group().values(), askers)

    def impossible(self, possible: Array, question: Question) -> Array:
        """Those of its goals that no game meets. One that Z3 has an example of stays open."""
        possible, system = possible.copy(), self.explorer.system
        for _ in range(_EXAMPLES):
            asked, condition = question.rest(possible[question.goals])
            condition &= among(system.chance, system.odds)
            answer = self.refuter.refute(condition, _SECONDS, self.facts)
            if isinstance(answer, Refutation):
                return question.goals[asked]
            if answer is None:
                break
            example = self.explorer.machine.column(answer)[:, None]
            possible[self.goals.met(self.player.observe(example))[0]] = True
        return question.goals[:0]

    def _rest_of_group(self, group: Group, possible: Array) -> tuple[Array, Bool]:
        """What is possible for one player is so for all whose seats are alike."""
        possible, turn = possible.reshape(self.goals.players, -1), self.goals.turn
        looks = [self._look(group, player) for player in range(len(possible))]
        asked = np.array([~possible[[o == look for o in looks]].any(axis=0) for look in looks])
        is_asked = any_of(
            (turn == player) & among(group.key, np.flatnonzero(keys).tolist())
            for player, keys in enumerate(asked)
        )
        return asked.ravel(), group.applies & is_asked

    def _look(self, group: Group, player: int) -> set[tuple[int, int]]:
        """Equal for players to whom the group is the very same terms, up to their names."""
        roles = [role for role in self.refuter.splitter.roles if role.values[0][1] == player]
        return {(id(role.renaming(group.applies)), id(role.renaming(group.key))) for role in roles}

    def _rest_of_pairs(self, subject: Bool, possible: Array) -> tuple[Array, Bool]:
        pairs = zip(self.goals.circumstances.values(), possible, strict=True)
        return ~possible, subject & any_of(holds for holds, is_so in pairs if not is_so)
