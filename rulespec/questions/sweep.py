"""`check --vary`: for each property, in which variants of a family it fails, and why."""

from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache, partial
from itertools import compress, product
from typing import Any, NamedTuple

import numpy as np

from rulespec.game.ruleset import Rules
from rulespec.questions.asking import GameExplorer, Outcome
from rulespec.questions.checker import (
    Result,
    Verdict,
    goal_of,
    overall,
    provers,
    question_for,
    refuse_misleading,
    refuse_won_opening,
    result_of,
)
from rulespec.questions.claims import Kind, Property, grouped
from rulespec.questions.cover import Box, cells, shortest_cover
from rulespec.questions.finishing_together import FinishingTogether
from rulespec.questions.house_rules import HouseRuleUse, applying, use_of
from rulespec.questions.together import FOUND, UNKNOWN, UNREACHABLE, Together
from rulespec.questions.vetting import Vetting
from rulespec.support.budget import Budget, awaited, checkpoint
from rulespec.support.errors import OutOfTime
from rulespec.support.notebook import notebook_html
from rulespec.terms.arrays import Array
from rulespec.variants.family import Family, Point


class Circumstance(NamedTuple):
    """One condition on the options under which a property fails."""

    when: str
    #: A variant that meets the condition, and its own result, with the game.
    options: dict[str, str]
    example: Result

    @property
    def phrase(self) -> str:
        return f"when {self.when}" if self.when else "always"


class Tally(NamedTuple):
    """One property over the family. The masks are indexed by points."""

    property: Property
    violated: Array
    unknown: Array
    #: Violated in a variant that does not waive it, or undecided in one.
    verdict: Verdict
    waived: int
    when: str
    causes: list[Circumstance]

    def to_json(self) -> dict[str, Any]:
        causes = [
            {"when": when, "options": options, "game": example.game and example.game.to_json()}
            for when, options, example in self.causes
        ]
        return {
            "property": self.property.name,
            "violated": int(self.violated.sum()),
            "unknown": int(self.unknown.sum()),
            "waived": self.waived,
            "when": self.when,
            "causes": causes,
        }


class Sweep(NamedTuple):
    family: Family
    results: list[Tally]
    verdict: Verdict
    #: A house rule applies if it does in any variant.
    house_rules: Sequence[HouseRuleUse] = ()

    def _repr_html_(self) -> str | None:
        return notebook_html(self)

    def to_json(self) -> dict[str, Any]:
        return {
            "house_rules": [use.to_json() for use in self.house_rules],
            "variants": len(self.family.variants),
            "impossible": len(self.family.impossible),
            "verdict": self.verdict,
            "results": [result.to_json() for result in self.results],
        }


def sweep(
    family: Family, claims: Sequence[Property], named: bool, budget: Budget, seed: int
) -> Sweep:
    sweeper, base = _Sweeper(family, budget, seed), Rules(family.base)
    house = applying(base)
    counters = _counters_of(family) if house or family.base.properties else set()
    refuse_misleading(base, claims, named, counters)
    for claim in claims:
        claim.rules_from(base)  # what it refuses is refused before any work
    for variant in (family.variants[points[0]] for points in family.boards()):
        if variant.win or variant.opening:
            refuse_won_opening(Rules(variant))
    states = sweeper.states(claims)
    tallies = [sweeper.tally(c, state, named) for c, state in zip(claims, states, strict=True)]
    uses = [use_of(base, claim.name, sweeper.ever_holds(claim), counters) for claim in house]
    return Sweep(family, tallies, overall(tally.verdict for tally in tallies), uses)


def _counters_of(family: Family) -> set[str]:
    counters: set[str] = set()
    for variant in family.variants.values():
        checkpoint()
        counters.update(Rules(variant).counters)
    return counters


class _Sweeper:
    def __init__(self, family: Family, budget: Budget, seed: int) -> None:
        self.family, self.budget, self.seed = family, budget, seed
        self.possible = self._mask(list(family.variants))
        self._explorer = lru_cache(maxsize=16)(self._new_explorer)
        self._rules = lru_cache(maxsize=1024)(lambda point: Rules(family.variants[point]))
        self._results: dict[str, dict[Point, Result]] = {}

    def _mask(self, points: list[Point]) -> Array:
        mask = np.zeros(self.family.shape, bool)
        if points:
            mask[tuple(np.array(points).T)] = True
        return mask

    def _new_explorer(self, point: Point) -> GameExplorer:
        return GameExplorer(self._rules(point), self.budget, self.seed)

    def _ask(self, claim: Property, point: Point) -> Outcome:
        self.budget.check()
        rules = claim.rules_from(self._rules(point))
        is_plain = rules is self._rules(point)
        explorer = (
            self._explorer(point) if is_plain else GameExplorer(rules, self.budget, self.seed)
        )
        question = question_for(explorer, claim)
        self._results.setdefault(claim.name, {})[point] = result_of(claim, question)
        return question.answer()

    def states(self, claims: Sequence[Property]) -> Array:
        """By claim and point, what is known of its goal when the work or the time is over."""
        states = np.full((len(claims), *self.family.shape), UNKNOWN)
        with suppress(OutOfTime):
            for group, points in product(grouped(claims, self.family.base), self.family.boards()):
                decided = np.full((len(group), len(points)), UNKNOWN)
                try:
                    self.decide(points, [claims[number] for number in group], decided)
                finally:
                    states[(np.array(group)[:, None], *np.array(points).T)] = decided
        return states

    def ever_holds(self, claim: Property) -> bool | None:
        """Whether a claim about some game holds in any variant. Mostly one will do."""
        with suppress(OutOfTime):
            last = self._explorer(next(reversed(self.family.variants)))  # most is on there
            if question_for(last, claim).answer(tactics=1).game:
                return True
        state = self.states([claim])[0][self.possible]
        return True if (state == FOUND).any() else None if (state == UNKNOWN).any() else False

    def decide(self, points: list[Point], claims: Sequence[Property], states: Array) -> None:
        """The claims are one of `grouped`."""
        together = Together(self.family, points, self.budget, self.seed, claims[0].rules_from)
        vetting = Vetting(
            together.model, together.machine, together.openings, self._rules, self.budget
        )
        for claim in claims:
            vetting.vet_property(claim)
        goals = [goal_of(claim).goal(together.model) for claim in claims]
        finishing = {
            number: FinishingTogether(together, goals[number].term, states[number])
            for number, claim in enumerate(claims)
            if claim.kind is Kind.ALWAYS_POSSIBLE
        }
        exact = [
            number not in finishing and claim.own_question(together.model.rules) is None
            for number, claim in enumerate(claims)
        ]
        together.prove_ranges()

        def prove(number: int) -> None:
            states[number, together.excluded(goals[number], states[number] == UNKNOWN)] = (
                UNREACHABLE
            )

        with provers(self.budget) as pool:
            ranked = [pool.submit(one.first_ranking) for one in finishing.values()]
            always = [number for number, claim in enumerate(claims) if claim.kind is Kind.ALWAYS]
            list(pool.map(prove, sorted(always, key=lambda number: goals[number].on_step)))
            list(map(awaited, ranked))
        together.play_at_random(list(compress(goals, exact)), list(compress(states, exact)))
        for number, claim in enumerate(claims):
            if number not in finishing:
                ask = partial(self._ask, claim)
                together.finish(goals[number], states[number], ask, exact[number])
        for number, one in finishing.items():  # last, as it may take longest
            one.finish(partial(self._ask, claims[number]))

    def tally(self, claim: Property, state: Array, named: bool) -> Tally:
        violated = state == (UNREACHABLE if claim.sometimes else FOUND)
        unknown = self.possible & (state == UNKNOWN)
        waiving = [point for point, v in self.family.variants.items() if claim.name in v.waives]
        waived = self._mask(waiving)
        binding = self.possible & (named | ~waived)
        verdict: Verdict = "unknown" if (unknown & binding).any() else "proved"
        boxes = shortest_cover(violated, ~self.possible)
        causes = [self._cause(claim, box, violated, boxes) for box in boxes]
        return Tally(
            claim,
            violated,
            unknown,
            "violated" if (violated & binding).any() else verdict,
            int((violated & waived).sum()),
            _sentence([cause.when for cause in causes], bool(unknown.any())),
            causes,
        )

    def _cause(self, claim: Property, box: Box, violated: Array, boxes: list[Box]) -> Circumstance:
        """The example fails for this cause alone, if any variant does."""
        inside = violated & cells(box, violated.shape)
        causes = sum(cells(other, violated.shape).astype(int) for other in boxes)
        purest = inside & (causes == np.asarray(causes)[inside].min())
        results = self._results.setdefault(claim.name, {})
        point = next((p for p in results if purest[p]), tuple(np.argwhere(purest)[0].tolist()))
        if point not in results:
            with suppress(OutOfTime):
                self._ask(claim, point)
        example = results.get(point, Result(claim, "unknown", timed_out=True))
        if example.verdict == "proved":
            raise claim.condition.disagreement(f"with {self.family.labels(point)}")
        literals = [
            f"{axis.name} is {' or '.join(axis.labels[value] for value in values)}"
            for axis, values in zip(self.family.axes, box, strict=True)
            if len(values) < len(axis.labels)
        ]
        return Circumstance(" and ".join(literals), self.family.labels(point), example)


def _sentence(conditions: list[str], has_unknown: bool) -> str:
    if not conditions:
        return "undecided for some variants" if has_unknown else "never fails"
    if conditions == [""]:
        return "always fails"
    return f"fails {'at least' if has_unknown else 'exactly'} when {', or when '.join(conditions)}"
