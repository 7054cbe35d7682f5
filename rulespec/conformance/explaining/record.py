"""What an engine has answered, kept in the form that explanations need."""

from collections.abc import Callable, Sequence
from typing import Any

from rulespec.conformance.comparison import Exchange, Judge, Moves
from rulespec.conformance.examiner import Examiner
from rulespec.conformance.explaining.traits import traits_of
from rulespec.conformance.mismatches import Cause
from rulespec.conformance.sieve import Sieve, columns, evaluator
from rulespec.game.play import Ply
from rulespec.game.position import Position
from rulespec.game.rolls import Roll
from rulespec.game.ruleset import Rules
from rulespec.model.model import Model
from rulespec.oracles.suite import Case
from rulespec.support.caching import cached
from rulespec.terms.arrays import Array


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
        return self._examiner.judge.to_json(self.exchange)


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
    def sieve(self) -> Sieve:
        return Sieve(self.rules, self.reported)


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
