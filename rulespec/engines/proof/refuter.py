"""Showing that a formula over a state and a step cannot be true."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, cast

from rulespec.engines.proof import splitting
from rulespec.engines.proof.cases import Splitter, Subgoal, values_in
from rulespec.engines.proof.solver import Example, NoExample, solve
from rulespec.engines.system import Split, System
from rulespec.support.budget import Budget
from rulespec.support.caching import cached
from rulespec.terms import Bool, Term, all_of
from rulespec.terms.graph import Substitution, conjuncts, size_of, walk

# A formula about one state with more terms than this is handed to Z3 part by part.
_LARGE = 1500
# Parts with fewer terms than this are not worth a round of their own.
_TINY = 20
# The seconds that a question gets before we take the trouble to order the multisets in it.
_QUICK = 0.3
_BEFORE_REDUCING = 0.15
_BEFORE_SPLITTING = 1


#: A case of the hinted split, and the parts of a formula that are impossible in it.
RefutedCase = tuple[Bool, Sequence[Bool]]


class Refutation(NamedTuple):
    """The formula is impossible."""

    #: How, if it was split into cases and taken part by part.
    cases: tuple[RefutedCase, ...] = ()
    #: The indices of the optional facts that it took.
    used: tuple[int, ...] = ()


Reply = Refutation | Example | None


class Refuter:
    """Each method gives a refutation, an example to the contrary, or None if Z3 gave up."""

    def __init__(self, system: System, budget: Budget) -> None:
        self.system, self.budget = system, budget
        self.splitter = Splitter(system)
        self.variables = [v for v in system.inputs if isinstance(v, Term)]
        pairs = zip(system.state, system.start, strict=True)
        self._start = {v.name: value for v, value in pairs if isinstance(v, Term)}
        # Each entry holds its key's term, so that the `id` cannot be reused.
        self._replies: dict[int, tuple[Bool, float, Reply]] = {}
        #: Sets of parts that are impossible together, and so in any formula that has them all.
        self._cores: list[list[Bool]] = []

    def refute(self, formula: Bool, seconds: float, facts: Sequence[Bool] = ()) -> Reply:
        """A fact joins the formula only once an example contradicts it."""
        used: list[int] = []
        while True:
            whole = all_of([formula, *(facts[i] for i in used)])
            answer = self._refute(whole, seconds)
            if not isinstance(answer, dict):
                return answer and answer._replace(used=tuple(sorted(used)))
            value = values_in(answer, facts)
            broken = [index for index, fact in enumerate(facts) if not value(fact)]
            if not broken:
                return answer
            from rulespec.engines.proof.relevance import most_relevant  # it needs NumPy

            used.append(
                broken[most_relevant(whole, answer, self._start, [facts[i] for i in broken])]
            )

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

    def _refute(self, formula: Bool, seconds: float) -> Reply:
        _, spent, answer = self._replies.get(id(formula), (formula, -1, None))
        if answer is None and spent < seconds:
            answer = self._ask(formula, seconds)
            self._replies[id(formula)] = formula, seconds, answer
        return answer

    def _ask(self, formula: Bool, seconds: float) -> Reply:
        terms = walk([formula])
        if len(terms) > _LARGE and not any(map(self.system.is_step_variable, terms)):
            return self._in_parts(formula, seconds)
        return self._by_step_cases(formula, seconds)

    def _by_step_cases(self, formula: Bool, seconds: float) -> Reply:
        gave_up = False
        for case, answer in self._answers(formula, seconds):
            if isinstance(answer, dict):
                return case.original(answer, self.variables)
            gave_up |= answer is NoExample.GAVE_UP
        return None if gave_up else Refutation()

    def _answers(
        self, formula: Bool, seconds: float
    ) -> Iterator[tuple[Subgoal, Example | NoExample]]:
        """Once a case has proved hard, it and all others are made smaller before Z3 sees them."""
        is_hard, impossible = False, dict[int, Bool]()
        for case in self.splitter.cases(formula):
            if not is_hard:
                answer = self._solve(case, min(seconds, _BEFORE_REDUCING), False, impossible)
                if not (is_hard := answer is NoExample.GAVE_UP):
                    yield case, answer
            for side in self.splitter.sides(case) if is_hard else ():
                yield side, self._solve(side, seconds, True, impossible)

    def _solve(
        self, case: Subgoal, seconds: float, reduce: bool, impossible: dict[int, Bool]
    ) -> Example | NoExample:
        """Without the case's rest at first. Cases may share that much, hence `impossible`."""
        for formula in [case.formula, *[case.formula & case.rest] * (case.rest is not True)]:
            if id(formula) in impossible:
                return NoExample.IMPOSSIBLE
            answer = self._any(self.splitter.up_to_order(formula) if reduce else [formula], seconds)
            if answer is NoExample.IMPOSSIBLE:
                impossible[id(formula)] = formula
                break
            if answer is NoExample.GAVE_UP and not reduce:
                break
            if isinstance(answer, dict) and values_in(answer, [case.rest])(case.rest):
                break
        return answer

    def _any(self, formulas: list[Bool], seconds: float) -> Example | NoExample:
        found = NoExample.IMPOSSIBLE
        for formula in formulas:
            answer = solve(self.splitter.simplified(formula), self.budget, seconds)
            if isinstance(answer, dict):
                return answer
            found = answer if answer is NoExample.GAVE_UP else found
        return found

    def _in_parts(self, formula: Bool, seconds: float) -> Reply:
        by_size: dict[int, list[Bool]] = {}
        for part in conjuncts(formula):
            by_size.setdefault(size_of(part), []).append(part)
        groups = [by_size[size] for size in sorted(by_size)]
        if not (self.system.hints.needs_split() or self._was_split(formula)):
            whole = self._by_cases([Subgoal(True)], groups, min(seconds, _BEFORE_SPLITTING))
            if whole is not None:
                return whole
        if self._split:
            answer = self._by_cases(
                list(map(splitting.subgoal_of, self._split.cases)), groups, seconds
            )
            if not isinstance(answer, Refutation) or self.split_is_complete:
                return answer
        return self._by_cases([Subgoal(True)], groups, seconds)

    def _was_split(self, formula: Bool) -> bool:
        """Whether the split has already served for some of the formula's parts."""
        if not (self._cores and self._split):
            return False
        first = splitting.condition_of(self._split.cases[0])
        return self._core_in(set(map(id, conjuncts(formula))), first) is not None

    def _core_in(self, parts: set[int], case: Bool) -> list[Bool] | None:
        given = parts.union(map(id, conjuncts(case)))
        return next((core for core in self._cores if given.issuperset(map(id, core))), None)

    def _by_cases(self, cases: list[Subgoal], groups: list[list[Bool]], seconds: float) -> Reply:
        parts = {id(part) for group in groups for part in group}
        refuted: list[RefutedCase] = []
        for case in cases:
            needed: Any = self._core_in(parts, case.formula)
            if needed is None:
                needed = self._lazily(case, groups, seconds)
                if not isinstance(needed, list):
                    return cast(Reply, needed)
                images = self.splitter.mirror_images(needed) if case is not cases[-1] else []
                self._cores += [needed, *images] if len(cases) > 1 else []
            refuted.append((case.formula, [part for part in needed if id(part) in parts]))
        return Refutation(tuple(refuted))

    def _lazily(
        self, case: Subgoal, groups: list[list[Bool]], seconds: float
    ) -> list[Bool] | Example | None:
        """The parts that make the case impossible.

        Each round adds the smallest part that the last example broke, and the others of its
        size, which are mostly its mirror images.
        """
        needed = conjuncts(case.formula)
        needed += [part for group in groups if size_of(group[0]) < _TINY for part in group]
        while True:
            formula = all_of(needed)
            # A case of a split is mostly easy as it is. The whole seldom is.
            answer = solve(case.renamed(formula), self.budget, _QUICK) if case.renamings else None
            if answer is None or answer is NoExample.GAVE_UP:
                formula &= self.splitter.in_order(needed)
                answer = solve(case.renamed(formula), self.budget, seconds)
            if not isinstance(answer, dict):
                return needed if answer is NoExample.IMPOSSIBLE else None
            example = case.original(answer, self.variables)
            value = Substitution((v, example[v.name]) for v in self.variables)
            broken = next((group for group in groups if not all(map(value, group))), None)
            if broken is None:
                return example
            needed += broken

    @cached
    def _split(self) -> Split | None:
        return self.system.hints.split()

    @cached
    def split_is_complete(self) -> bool:
        gaps = splitting.gaps(self._split) if self._split else [True]
        return all(solve(gap, self.budget, 20) is NoExample.IMPOSSIBLE for gap in gaps)
