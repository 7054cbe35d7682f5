"""Questions about a step, with some of its parts left open to make them quick.

What is impossible whatever those parts say is impossible.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import product
from typing import Any, NamedTuple

from rulespec.engines.proof.cases import Splitter, values_in
from rulespec.engines.proof.solver import NoExample, solve
from rulespec.support.budget import Budget
from rulespec.terms import Bool, Value, all_of, not_, variable
from rulespec.terms.graph import Substitution


class Case(NamedTuple):
    """One actor making one choice, renamed so that it may look like another."""

    actor: int
    choice: int
    renamed: Callable[[Value], Any]
    condition: Bool


def cases_of(splitter: Splitter) -> Iterator[Case]:
    for role, (number, choice) in product(splitter.roles, enumerate(splitter.choices)):

        def renamed(value: Value, role: Any = role, choice: Substitution = choice) -> Any:
            return choice(role.renaming(value))

        yield Case(role.values[0][1], number, renamed, choice(role.renamed_condition))


class Outline:
    """A case in which the `hidden` conditions may be anything."""

    def __init__(self, case: Case, hidden: Sequence[Bool], budget: Budget) -> None:
        self._case, self._budget = case, budget
        parts = {id(part): part for part in map(case.renamed, hidden) if not isinstance(part, bool)}
        flags = [(part, variable(f"hidden{n}", 0, 1) == 1) for n, part in enumerate(parts.values())]
        self._hide = Substitution([*flags, *((not_(part), not_(flag)) for part, flag in flags)])

    def _outlined(self, value: Value) -> Any:
        return self._hide(self._case.renamed(value))

    def example(
        self, formula: Bool, facts: Sequence[Bool], readings: Sequence[Value], seconds: float
    ) -> list[int] | NoExample:
        """What the readings are where the formula holds. A fact joins it once it is broken."""
        formula = self._outlined(formula) & self._case.condition
        facts, readings = list(map(self._outlined, facts)), list(map(self._outlined, readings))
        while isinstance(answer := solve(formula, self._budget, seconds), dict):
            value = values_in(answer, [*facts, *readings])
            if not (broken := [fact for fact in facts if not value(fact)]):
                return list(map(value, readings))
            formula &= all_of(broken)
        return answer
