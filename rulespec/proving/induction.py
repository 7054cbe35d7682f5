"""Proofs by induction over the steps of a game."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from rulespec.budget import Budget
from rulespec.model import Model
from rulespec.position import Position
from rulespec.proving.cases import values_in
from rulespec.proving.lemmas import Lemma
from rulespec.proving.refuter import Answer, Refutation, Refuter
from rulespec.proving.solver import Example
from rulespec.terms import Bool, all_of, not_


class Proof(NamedTuple):
    """The invariant holds at the start, every step keeps it, and it rules the goal out."""

    method: str
    #: The invariant's parts, besides the ranges of the variables.
    invariant: tuple[Bool, ...] = ()
    lemmas: tuple[Lemma, ...] = ()
    #: What Z3 showed to be impossible, by the name of the obligation.
    refutations: tuple[tuple[str, Refutation], ...] = ()


class Blocked(NamedTuple):
    """No proof. The example, unless Z3 gave up, is why: it may well be unreachable."""

    example: Example | None = None


class Prover:
    def __init__(self, model: Model, start: Position[int], budget: Budget) -> None:
        self.model = model
        self.at_start = model.at(start)
        self.refuter = Refuter(model, budget)
        self.escape = model.allowed & not_(model.stays_in_range)

    @cached_property
    def range_proof(self) -> Answer:
        """Every other proof rests on this one: no step leaves the variables' ranges."""
        return self.refuter.refute(self.escape, 60)

    def breach(self, invariant: Bool) -> Bool:
        """A step that does not keep the invariant."""
        return invariant & self.model.allowed & not_(self.model.afterwards(invariant))

    def exclude(
        self, goal: Bool, on_step: bool, seconds: float, lemmas: Sequence[Lemma] = ()
    ) -> Proof | Blocked:
        """Shows that no game meets the goal. The lemmas must be invariant together."""
        facts = [lemma.holds(self.model.before) for lemma in lemmas]
        own: tuple[Bool, ...] = ()
        name = "claim"
        answer = self.refuter.refute(goal & self.model.allowed if on_step else goal, seconds, facts)
        if isinstance(answer, dict) and not on_step and self.at_start(goal) is False:
            own, name = (not_(goal),), "step"
            answer = self.refuter.refute(self.breach(not_(goal)), seconds, facts)
        if not isinstance(answer, Refutation):
            return Blocked(answer)
        return self.supported(own, name, answer, lemmas, seconds)

    def supported(
        self,
        own: tuple[Bool, ...],
        name: str,
        refutation: Refutation,
        lemmas: Sequence[Lemma],
        seconds: float,
    ) -> Proof | Blocked:
        """Completes a proof with the lemmas that it used, and those that these need in turn."""
        if not isinstance(self.range_proof, Refutation):
            return Blocked(self.range_proof)
        facts = [lemma.holds(self.model.before) for lemma in lemmas]
        refutations = [("range", self.range_proof), (name, refutation)]
        used, pending = set(refutation.used), set(refutation.used)
        while pending:
            kept = all_of(facts[index] for index in pending)
            answer = self.refuter.refute(self.breach(kept), 10 * seconds, facts)
            if not isinstance(answer, Refutation):
                return Blocked(answer)
            refutations.append((f"lemmas-{len(refutations) - 1}", answer))
            pending = set(answer.used) - used
            used |= pending
        invariant = (*own, *(facts[index] for index in sorted(used)))
        needed = tuple(lemmas[index] for index in sorted(used))
        return Proof("induction", invariant, needed, tuple(refutations))

    def invariant_part(self, guesses: Sequence[Lemma], seconds: float) -> list[Lemma]:
        """Houdini: drop the guesses that some step breaks, until the rest keep each other."""
        traced = [(guess, guess.holds(self.model.before)) for guess in guesses]
        kept = [(guess, fact) for guess, fact in traced if self.at_start(fact) is True]
        while True:
            facts = [fact for _, fact in kept]
            answer = self.refuter.refute(self.breach(all_of(facts)), seconds)
            if not isinstance(answer, dict):
                return [guess for guess, _ in kept] if answer else []
            later = [self.model.afterwards(fact) for fact in facts]
            value = values_in(answer, later)
            survivors = [entry for entry, fact in zip(kept, later, strict=True) if value(fact)]
            if len(survivors) == len(kept):  # the step left the ranges
                return []
            kept = survivors
