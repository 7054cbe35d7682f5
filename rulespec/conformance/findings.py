"""What `conform` found."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import tomli_w

from rulespec.conformance.explaining.record import Wrong
from rulespec.conformance.known import Failure
from rulespec.conformance.mismatches import Cause
from rulespec.game.explain import Answer
from rulespec.game.notation import position_json
from rulespec.game.play import Game
from rulespec.game.rolls import roll_json
from rulespec.game.ruleset import Rules
from rulespec.support.notebook import notebook_html


class When(NamedTuple):
    """Where a fault shows."""

    words: str
    #: The same in the language of house rules, if that can say it. "true" is no condition.
    expression: str | None
    #: Whether it shows wherever this holds. If not, this is only necessary.
    exact: bool
    #: How many further questions that has stood.
    confirmed: int


class Finding(NamedTuple):
    cause: Cause
    #: How many cases showed it.
    cases: int
    #: Our answer to the smallest of them, and the engine's.
    expected: Answer
    observed: Any
    #: A game that leads there. None only if a stored case could not be reached.
    game: Game | None
    #: The options under which the engine would be right.
    option: dict[str, Any] | None = None
    #: How many of its cases are known failures.
    excused: int = 0
    #: What the engine seems to do, as a sentence.
    explanation: str | None = None
    when: When | None = None
    #: The lines for a variant file by which the engine would be right.
    house_rule: str | None = None
    all_cases: Sequence[Wrong] = ()

    @property
    def known(self) -> bool:
        return self.excused == self.cases

    def with_remedy(self, change: dict[str, Any] | None) -> "Finding":
        if change and all(isinstance(value, dict) for value in change.values()):
            return self._replace(house_rule=tomli_w.dumps(change))
        return self._replace(option=change)

    def to_json(self) -> dict[str, Any]:
        ours = self.expected
        return {
            "id": self.cause.id,
            "cause": self.cause.symptom,
            "rule": self.cause.rule,
            "explanation": self.explanation,
            "when": self.when and self.when._asdict(),
            "cases": self.cases,
            "position": position_json(ours.rules, ours.position),
            "roll": roll_json(ours.roll),
            "expected": ours.to_json()["moves"],
            "observed": self.observed.get("moves", self.observed),
            "game": self.game and self.game.to_json(),
            "option": self.option,
            "house_rule": self.house_rule,
            "known": self.known,
            "excused": self.excused,
            "all_cases": [wrong.to_json() for wrong in self.all_cases],
        }


class Conformance(NamedTuple):
    rules: Rules
    cases: int
    findings: list[Finding]
    #: Each answer that differed. They decide the verdict; the findings only explain them.
    failures: list[Failure]
    remarks: list[str]
    #: The coverage goals that no question met, though a game may. None if that is not known.
    open_goals: list[str] | None = None

    @property
    def verdict(self) -> str:
        return "conforms" if all(failure.known for failure in self.failures) else "differs"

    def _repr_html_(self) -> str | None:
        return notebook_html(self)

    def to_json(self) -> dict[str, Any]:
        return {
            "verdict": self.verdict,
            "cases": self.cases,
            "findings": [finding.to_json() for finding in self.findings],
            "failures": [f"{failure.id} {failure.digest}" for failure in self.failures],
            "open_goals": self.open_goals,
            "remarks": self.remarks,
        }
