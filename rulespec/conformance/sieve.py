"""Telling quickly at which of many questions other rules may answer otherwise."""

import operator
from collections.abc import Callable, Container, Sequence
from itertools import zip_longest
from typing import Any

import numpy as np

from rulespec.conformance.comparison import Exchange
from rulespec.game.position import Position
from rulespec.game.rolls import Roll
from rulespec.game.ruleset import Rules
from rulespec.game.scene import Scene
from rulespec.game.step import Step
from rulespec.game.throw import Throw
from rulespec.oracles.suite import Case
from rulespec.terms import Bool, Value, any_of
from rulespec.terms.arrays import Array, Interpreter


class Sieve:
    """It only saves work: unlike `diff`, it compares the moves that have the same number.

    It looks at the `reported` counters. One for a single player's `turn` is much quicker.
    """

    def __init__(self, rules: Rules, reported: Container[str], turn: int | None = None) -> None:
        self.rules, self.reported, position = rules, reported, rules.any_position()
        self._inputs = [*position.flat(), rules.rolls.any_chance()]
        position = position if turn is None else position._replace(turn=turn)
        self.throw = Throw(Scene(rules, position), rules.any_roll())

    def differences(self, other: Rules) -> Callable[[Array], Array]:
        """Says in which of `columns` the other rules may give another answer."""
        differs = evaluator(self._inputs, [self.may_differ(self.throw, other)])
        return lambda table: differs(table)[0] != 0

    def may_differ(self, ours: Throw, other: Rules) -> Bool:
        theirs = Throw(Scene(other, other.adopted(ours.before.position)), ours.face)
        offers = [a != b for a, b in zip_longest(ours.playable, theirs.playable, fillvalue=False)]
        if len(ours.candidates) == len(theirs.candidates):
            # Outcomes matter only where the offers agree. Saying so makes most terms the same.
            theirs.playable, theirs.passes = ours.playable, ours.passes
        outcomes = [
            mine.allowed & any_of(map(operator.ne, self._seen(mine), self._seen(twin)))
            for mine, twin in zip(ours.steps(), theirs.steps(), strict=False)
        ]
        return any_of([*offers, *outcomes])

    def _seen(self, step: Step) -> list[Any]:
        names = [n for n in self.rules.counters if n in self.reported or n in self.rules.dictating]
        after = self.rules.adopted(step.after.position)
        counters = [number for name in names for number in after.numbers(name)]
        return [step.target, step.winner, *sum(after.pieces, ()), after.turn, *counters]


def evaluator(inputs: Sequence[Value], outputs: Sequence[Value]) -> Callable[[Array], Array]:
    """These tables are used too seldom to pay for compiling."""
    interpret = Interpreter(inputs, outputs)

    def values(table: Array) -> Array:
        result = np.empty((len(outputs), table.shape[1]), np.int16)
        for row, value in zip(result, interpret(table), strict=True):
            row[:] = value
        return result

    return values


def column(rules: Rules, position: Position[int], roll: Roll) -> list[int]:
    position = rules.adopted(position)
    return [*position.flat(), rules.chance_at(position, roll)]


def columns(rules: Rules, questions: Sequence[Case | Exchange]) -> Array:
    rows = [column(rules, question.position, question.roll) for question in questions]
    return np.array(rows, np.int32).reshape(len(rows), len(rules.opening.flat()) + 1).T
