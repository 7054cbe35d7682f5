"""Showing that a formula over a position and a step cannot be true."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple, cast

from rulespec.budget import Budget
from rulespec.model import Model
from rulespec.proving import counting
from rulespec.proving.cases import Case, Splitter, values_in
from rulespec.proving.solver import Example, Outcome, solve
from rulespec.terms import Bool, Term, all_of
from rulespec.terms.graph import Substitution, conjuncts, walk

# A formula about one position with more terms than this is handed to Z3 part by part.
_LARGE = 1500
# Parts with fewer terms than this are not worth a round of their own.
_TINY = 20
# The seconds that a question gets before we take the trouble to order the pieces in it.
_QUICK = 0.3


#: A case of `counting`, and the parts of a formula that are impossible in it.
Split = tuple[Bool, Sequence[Bool]]


class Refutation(NamedTuple):
    """The formula is impossible."""

    #: How, if it was split into cases and taken part by part.
    cases: tuple[Split, ...] = ()
    #: The indices of the optional facts that it took.
    used: tuple[int, ...] = ()


Answer = Refutation | Example | None


class Refuter:
    """Each method gives a refutation, an example to the contrary, or None if Z3 gave up."""

    def __init__(self, model: Model, budget: Budget) -> None:
        self.model, self.budget = model, budget
        self.splitter = Splitter(model)
        everything = [*model.state, *model.selectors, model.face, model.choice]
        self.variables = [v for v in everything if isinstance(v, Term)]

    def refute(self, formula: Bool, seconds: float, facts: Sequence[Bool] = ()) -> Answer:
        """A fact joins the formula only once an example contradicts it."""
        used: list[int] = []
        while True:
            answer = self._refute(all_of([formula, *(facts[i] for i in used)]), seconds)
            if not isinstance(answer, dict):
                return answer and answer._replace(used=tuple(sorted(used)))
            value = values_in(answer, facts)
            broken = [index for index, fact in enumerate(facts) if not value(fact)]
            if not broken:
                return answer
            used.append(broken[0])

    def example(self, formula: Bool, hints: Sequence[Bool], seconds: float) -> Example | None:
        """Values that meet the formula and the hints. Most parts of those hold by themselves."""
        parts, rounds = conjuncts(all_of(hints)), 0
        while isinstance(answer := self._refute(formula, seconds), dict):
            value = Substitution((v, answer[v.name]) for v in self.variables)
            broken = [part for part in parts if not value(part)]
            if not broken:
                return answer
            formula, rounds = all_of([formula, *(broken if rounds < 1 else parts)]), rounds + 1
        return None

    def _refute(self, formula: Bool, seconds: float) -> Answer:
        terms = walk([formula])
        on_step = any(term is self.model.face or term is self.model.choice for term in terms)
        if len(terms) > _LARGE and not on_step:
            return self._in_parts(formula, seconds)
        gave_up = False
        for case in self.splitter.cases(formula):
            answer = solve(case.formula, self.budget, seconds)
            if answer is not Outcome.IMPOSSIBLE and case.rest is not True:
                answer = solve(case.formula & case.rest, self.budget, seconds)
            if isinstance(answer, dict):
                return case.original(answer, self.variables)
            gave_up |= answer is Outcome.GAVE_UP
        return None if gave_up else Refutation()

    def _in_parts(self, formula: Bool, seconds: float) -> Answer:
        by_size: dict[int, list[Bool]] = {}
        for part in conjuncts(formula):
            by_size.setdefault(len(walk([part])), []).append(part)
        groups = [by_size[size] for size in sorted(by_size)]
        parts = {id(part) for group in groups for part in group}
        splits: list[tuple[Bool, Substitution]] = [(True, Substitution([]))]
        if self._ring_has_room:
            splits = counting.queue_cases(self.model.before)
        refuted: list[Split] = []
        images: list[list[Bool]] = []
        for case, narrow in splits:
            given = parts.union(map(id, conjuncts(case)))
            needed: Any = next(
                (image for image in images if given.issuperset(map(id, image))), None
            )
            if needed is None:
                needed = self._lazily(Case(case, (narrow,)), groups, seconds)
                if not isinstance(needed, list):
                    return cast(Answer, needed)
                if case is not splits[-1][0]:
                    images += self.splitter.mirror_images(needed)
            refuted.append((case, [part for part in needed if id(part) in parts]))
        return Refutation(tuple(refuted))

    def _lazily(
        self, case: Case, groups: list[list[Bool]], seconds: float
    ) -> list[Bool] | Example | None:
        """The parts that make the case impossible.

        Each round adds the smallest part that the last example broke, and the others of its
        size, which are mostly its mirror images.
        """
        needed = conjuncts(case.formula)
        needed += [part for group in groups if len(walk(group[:1])) < _TINY for part in group]
        while True:
            formula = all_of(needed)
            answer = solve(case.renamed(formula), self.budget, min(seconds, _QUICK))
            if answer is Outcome.GAVE_UP:
                formula &= self.splitter.in_order(needed)
                answer = solve(case.renamed(formula), self.budget, seconds)
            if not isinstance(answer, dict):
                return needed if answer is Outcome.IMPOSSIBLE else None
            example = case.original(answer, self.variables)
            value = Substitution((v, example[v.name]) for v in self.variables)
            broken = next((group for group in groups if not all(map(value, group))), None)
            if broken is None:
                return example
            needed += broken

    @cached_property
    def _ring_has_room(self) -> bool:
        board = self.model.rules.board
        misjudged = counting.applies(board) and counting.misjudged_neighbour(board)
        return counting.applies(board) and solve(misjudged, self.budget, 10) is Outcome.IMPOSSIBLE
