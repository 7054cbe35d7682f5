"""Proving that no game meets the goals that play has left.

Most are impossible for a plain reason, so a first pass leaves the large rules and facts out.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from rulespec.engines.proof.outline import Case, Outline, alike
from rulespec.engines.proof.solver import NoExample
from rulespec.game.throw import Throw
from rulespec.oracles.goals import Goals
from rulespec.questions.asking import GameExplorer
from rulespec.terms import Bool, Value, all_of, among, any_of
from rulespec.terms.arrays import Array
from rulespec.terms.graph import size_of, variables_of, walk

#: In terms: a verdict or a fact that the first pass leaves out.
_LARGE_VERDICT, _LARGE_FACT = 100, 300
#: Z3's effort for one question, and for one that is exact and could settle many goals.
_SECONDS, _MORE_SECONDS, _MANY = 0.4, 2, 12
#: A group is given up once its questions have had so many terms in all, at an effort of 1.
_TERMS = 60_000
#: Each counts as so many more.
_OVERHEAD = 400


class Question(NamedTuple):
    """A group's goals, with a row for each player. Those of pairs are the same in all rows."""

    name: str
    goals: Array
    applies: Bool
    #: The one number that says which goal a candidate meets, or a condition for each goal.
    readings: Sequence[Value]
    is_keyed: bool

    def meets_any(self, flags: Array) -> Bool:
        numbers = np.flatnonzero(flags).tolist()
        if self.is_keyed:
            return self.applies & among(self.readings[0], numbers)
        return self.applies & any_of(self.readings[n] == 1 for n in numbers)

    def met(self, values: list[int]) -> Array:
        return np.array(values) if self.is_keyed else np.flatnonzero(values)


def questions(goals: Goals, met: Array) -> Iterator[Question]:
    numbers = iter(goals.by_group())
    for group, (name, own) in zip(goals.groups, numbers, strict=False):
        yield Question(name, own.reshape(goals.players, -1), group.applies, [group.key], True)
    readings: list[Bool] = list(goals.circumstances.values())
    for subject, (name, own) in zip(goals.subjects.values(), numbers, strict=True):
        # Of a subject that play has never seen, all depends on whether it can be at all.
        asked = readings if met[own].any() else [True] * len(readings)
        yield Question(name, np.tile(own, (goals.players, 1)), subject, asked, False)


def of_circumstances(goals: Goals) -> Question:
    """Whether each can be at all. Its goals are their numbers."""
    numbers = np.tile(np.arange(len(goals.circumstances)), (goals.players, 1))
    return Question("", numbers, True, list(goals.circumstances.values()), False)


def _large_verdicts(throw: Throw) -> list[tuple[int, str, Bool]]:
    """Each with its candidate's number and its rule's name."""
    plain = set(map(id, walk([throw.before.over, *(one.stop for one in throw.candidates)])))
    duties = [duty for _, duty in throw.rules.duty_order]
    return [
        (number, name, verdict)
        for number, (bans, one) in enumerate(zip(throw.bans, throw.candidates, strict=True))
        for name, verdict in (*bans.items(), *((duty.name, duty.test(one)) for duty in duties))
        if len(walk([verdict], plain)) > _LARGE_VERDICT
    ]


class Proving:
    """`facts` hold of every reachable position. Threads may work on different questions."""

    def __init__(self, explorer: GameExplorer, facts: Sequence[Bool], effort: float) -> None:
        self._terms = int(effort * _TERMS)
        self.budget, system = explorer.budget, explorer.system
        self._splitter = explorer.prover.refuter.splitter
        self._facts = {True: facts, False: [f for f in facts if size_of(f) <= _LARGE_FACT]}
        pieces = {id(system.state[row]) for row in system.members}
        of_counters = [f for f in facts if pieces.isdisjoint(map(id, variables_of([f])))]
        self._given = all_of([*of_counters, among(system.chance, system.odds)])
        self._large = _large_verdicts(explorer.model.throw)
        self._outlines: dict[tuple[object, ...], Outline] = {}

    def impossible(self, settled: Array, exact: bool, question: Question) -> Array:
        """Those of its goals that are not settled yet, and that no game meets."""
        never = ~settled[question.goals]
        terms = [question.applies, *question.readings, self._given, *self._facts[True]]
        for players, cases in alike(self._splitter, terms) if never.any() else ():
            # What is met for one of these players cannot be impossible for another.
            asked = np.logical_and.reduce(never[players])
            never[players] &= self._excluded(question, cases, asked, exact)
        return np.setdiff1d(question.goals, question.goals[~never])

    def _excluded(self, question: Question, cases: list[Case], asked: Array, exact: bool) -> Array:
        """Drops each goal of which Z3 has an example, until it proves the rest impossible."""
        if not asked.any():
            return asked
        outline = self._outline(question, cases, exact)
        terms = outline.size(question.meets_any(asked)) + _OVERHEAD
        terms *= 2 if exact else 1  # these take longer for their size
        for _ in range(1 + self._terms // terms):
            seconds = _MORE_SECONDS if exact and asked.sum() >= _MANY else _SECONDS
            formula = question.meets_any(asked) & self._given
            answer = outline.example(formula, self._facts[exact], question.readings, seconds)
            if answer is NoExample.IMPOSSIBLE:
                return asked
            if answer is NoExample.GAVE_UP:
                break
            asked[question.met(answer)] = False
        return np.zeros_like(asked)

    def _outline(self, question: Question, cases: list[Case], exact: bool) -> Outline:
        """A rule's own group needs its verdict on the chosen candidate."""
        large = [] if exact else self._large
        own = {name for _, name, _ in large if question.name.startswith(name)}
        key = (exact, frozenset(own), *((id(case.role), case.choice) for case in cases))
        if key not in self._outlines:
            hidden = [
                (case, [v for n, name, v in large if n != case.choice or name not in own])
                for case in cases
            ]
            self._outlines[key] = Outline(hidden, self.budget)
        return self._outlines[key]
