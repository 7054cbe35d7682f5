"""Questions about a step, with some of its parts left open to make them quick.

What is impossible whatever those parts say is impossible.
"""

from collections.abc import Sequence
from itertools import product
from typing import Any, NamedTuple

from rulespec.engines.proof.cases import Role, Splitter, values_in
from rulespec.engines.proof.solver import NoExample, solve
from rulespec.support.budget import Budget
from rulespec.terms import Bool, Value, all_of, any_of, not_, variable
from rulespec.terms.graph import Substitution, size_of


class Case(NamedTuple):
    """One actor making one choice, renamed so that it may look like another."""

    role: Role
    choice: int
    choosing: Substitution

    def renamed(self, value: Value) -> Any:
        return self.choosing(self.role.renaming(value))

    @property
    def condition(self) -> Any:
        return self.choosing(self.role.renamed_condition)


def alike(splitter: Splitter, terms: Sequence[Value]) -> list[tuple[list[int], list[Case]]]:
    """Actors to whom the terms are the very same up to names, with the cases that stand for all."""
    by_actor: dict[int, dict[tuple[int, ...], Case]] = {}
    for role, choice in product(splitter.roles, enumerate(splitter.choices)):
        case = Case(role, *choice)
        look = [case.condition, *map(case.renamed, terms)]  # the renaming keeps these alive
        by_actor.setdefault(role.values[0][1], {}).setdefault(tuple(map(id, look)), case)
    kinds: dict[frozenset[tuple[int, ...]], tuple[list[int], list[Case]]] = {}
    for actor, cases in by_actor.items():
        kinds.setdefault(frozenset(cases), ([], list(cases.values())))[0].append(actor)
    return list(kinds.values())


class Outline:
    """Some cases, each with the conditions that may be anything in it.

    They are asked as one question, because they have most of their terms in common.
    """

    def __init__(self, cases: Sequence[tuple[Case, Sequence[Bool]]], budget: Budget) -> None:
        self._budget, self._cases = budget, []
        flags: dict[int, Bool] = {}
        for case, hidden in cases:
            pairs = []
            for part in map(case.renamed, hidden):
                flag = flags.setdefault(id(part), variable(f"hidden{len(flags)}", 0, 1) == 1)
                pairs += [(part, flag), (not_(part), not_(flag))]
            self._cases.append((case, Substitution(pairs)))

    def _by_case(self, values: Sequence[Value]) -> list[list[Any]]:
        return [[hide(case.renamed(value)) for value in values] for case, hide in self._cases]

    def size(self, formula: Bool) -> int:
        return size_of(*(own[0] for own in self._by_case([formula])))

    def example(
        self, formula: Bool, facts: Sequence[Bool], readings: Sequence[Value], seconds: float
    ) -> list[int] | NoExample:
        """What the readings are where the formula holds. A fact joins it once it is broken."""
        options = [hide(case.renamed(formula) & case.condition) for case, hide in self._cases]
        while isinstance(answer := solve(any_of(options), self._budget, seconds), dict):
            case = next(n for n, one in enumerate(options) if values_in(answer, [one])(one))
            known, read = self._by_case(facts), self._by_case(readings)[case]
            value = values_in(answer, [*known[case], *read])
            if not (broken := [n for n, fact in enumerate(known[case]) if not value(fact)]):
                return list(map(value, read))
            pairs = zip(options, known, strict=True)
            options = [all_of([option, *(own[n] for n in broken)]) for option, own in pairs]
        return answer
