"""What an engine has answered, kept in the form that explanations need."""

import operator
from collections.abc import Callable, Sequence
from itertools import zip_longest
from typing import Any

import numpy as np

from rulespec.conformance.comparison import Exchange, Judge, Moves
from rulespec.conformance.examiner import Examiner
from rulespec.conformance.explaining.traits import traits_of
from rulespec.conformance.mismatches import Cause
from rulespec.game.notation import position_json
from rulespec.game.play import Ply
from rulespec.game.position import Position
from rulespec.game.rolls import Roll, roll_json
from rulespec.game.ruleset import Rules
from rulespec.game.scene import Scene
from rulespec.game.step import Step
from rulespec.game.throw import Throw
from rulespec.model.model import Model
from rulespec.oracles.suite import Case
from rulespec.support.caching import cached
from rulespec.terms import Bool, Value, any_of
from rulespec.terms.arrays import Array, Interpreter


class Wrong:
    """A wrong answer. `plies` gives a game that leads to its question, if one is known."""

    def __init__(
        self,
        examiner: Examiner,
        exchange: Exchange,
        plies: Callable[[], list[Ply] | None] = lambda: None,
        known: bool = False,
    ) -> None:
        self._examiner, self.exchange, self.plies, self.known = examiner, exchange, plies, known

    @cached
    def unmatched(self) -> tuple[Moves, Moves]:
        return self._examiner.judge.unmatched(self.exchange)

    @cached
    def causes(self) -> list[Cause]:
        return self._examiner.causes(self.exchange)

    @property
    def symptoms(self) -> set[str]:
        return {cause.symptom for cause in self.causes}

    @cached
    def rank(self) -> tuple[bool, int, int]:
        """New ones first, and then the smallest."""
        places = [place for row in self.exchange.position.pieces for place in row if place]
        return self.known, len(places), sum(places)

    def to_json(self) -> dict[str, Any]:
        position, roll, answer = self.exchange
        return {
            "position": position_json(self._examiner.rules, position),
            "roll": roll_json(roll),
            "expected": self._examiner.expected(self.exchange),
            "observed": answer.get("moves", answer),
        }


class Record:
    """Of a right answer only the question is kept: we know what it was."""

    def __init__(self, examiner: Examiner) -> None:
        self.examiner, self.rules, self.judge = examiner, examiner.rules, examiner.judge
        self.passed: list[Case] = []
        self.failed: Sequence[Wrong] = []
        #: The keys of `next` that the engine gives.
        self.reported = {"pieces", "turn"}

    def note(self, exchange: Exchange) -> None:
        for move in exchange.answer.get("moves") or ():
            self.reported.update(map(str.lower, move["next"]))

    def as_reported(self, judge: Judge, position: Position[int], roll: Roll) -> Exchange:
        """What the engine would answer if it played by the judge's rules."""
        moves = [
            move | {"next": {key: v for key, v in move["next"].items() if key in self.reported}}
            for move in judge.expected(Exchange(position, roll, None))
        ]
        return Exchange(position, roll, {"moves": moves})

    @cached
    def table(self) -> Array:
        """A column for each question that was answered right."""
        return columns(self.rules, self.passed)

    @cached
    def traits(self) -> "Traits":
        return Traits(self.rules)

    @cached
    def _throw(self) -> Throw:
        return Throw(Scene(self.rules, self.rules.any_position()), self.rules.any_roll())

    def differences(self, other: Rules) -> Callable[[Array], Array]:
        """Says in which columns of a table the other rules may give another answer."""
        inputs = [*self._throw.before.position.flat(), self.rules.rolls.any_chance()]
        differs = evaluator(inputs, [self.may_differ(self._throw, other)])
        return lambda table: differs(table)[0] != 0

    def may_differ(self, ours: Throw, other: Rules) -> Bool:
        """In what the engine reports. Unlike `diff`, it looks at each move of the same number."""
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


class Traits:
    """The traits of a variant's moves, for columns of a position, a chance and a choice."""

    def __init__(self, rules: Rules) -> None:
        self.rules, self.all, self._model = rules, traits_of(rules), Model(rules)
        self._terms = [trait.value(self._model.step) for trait in self.all]
        self.values = evaluator(self._model.system.inputs, self._terms)

    def some(self, rows: Sequence[int]) -> Callable[[Array], Array]:
        """As `values`, but all other rows are 0, which is quicker."""
        terms = [term if row in rows else 0 for row, term in enumerate(self._terms)]
        return evaluator(self._model.system.inputs, terms)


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
