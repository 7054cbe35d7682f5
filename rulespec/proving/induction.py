"""Proofs by induction over the steps of a game."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from rulespec.budget import Budget
from rulespec.model import Model
from rulespec.position import Position
from rulespec.proving.cases import values_in
from rulespec.proving.lemmas import Lemma
from rulespec.proving.refuter import Answer, Refutation, Refuter, Split
from rulespec.proving.solver import Example
from rulespec.terms import Bool, all_of, not_
from rulespec.terms.graph import Substitution, walk

_LARGE_GUESS = 300  # terms


class Proof(NamedTuple):
    """The invariant holds at the start, every step keeps it, and it rules the goal out."""

    method: str
    #: The helpers that it needed, for users to read.
    lemmas: tuple[Lemma, ...] = ()
    #: What the invariant says besides them and the variables' ranges.
    own: tuple[Lemma, ...] = ()
    #: The cases in which the goal was ruled out, if it was split.
    cases: tuple[Split, ...] = ()

    @property
    def invariant(self) -> tuple[Lemma, ...]:
        return *self.own, *self.lemmas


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
        answer = self.refuter.refute(goal & self.model.allowed if on_step else goal, seconds, facts)
        if isinstance(answer, Refutation):
            return self.supported(Proof("induction", cases=answer.cases), answer, lemmas, seconds)
        if answer is not None and not on_step and self.at_start(goal) is False:
            answer = self.refuter.refute(self.breach(not_(goal)), seconds, facts)
            if isinstance(answer, Refutation):
                proof = Proof("induction", own=(self.lemma("the claim itself", not_(goal)),))
                return self.supported(proof, answer, lemmas, seconds)
        return Blocked(answer)

    def lemma(self, text: str, fact: Bool) -> Lemma:
        """A traced fact, to be said of any position."""
        state = self.model.state
        return Lemma(text, lambda s: Substitution(zip(state, s.position.flat(), strict=True))(fact))

    def supported(
        self, proof: Proof, refutation: Refutation, lemmas: Sequence[Lemma], seconds: float
    ) -> Proof | Blocked:
        """Completes a proof with the lemmas that it used, and those that these need in turn."""
        if not isinstance(self.range_proof, Refutation):
            return Blocked(self.range_proof)
        facts = [lemma.holds(self.model.before) for lemma in lemmas]
        used, pending = set(refutation.used), set(refutation.used)
        while pending:
            kept = all_of(facts[index] for index in pending)
            answer = self.refuter.refute(self.breach(kept), 10 * seconds, facts)
            if not isinstance(answer, Refutation):
                return Blocked(answer)
            pending = set(answer.used) - used
            used |= pending
        return proof._replace(lemmas=(*proof.lemmas, *(lemmas[index] for index in sorted(used))))

    def invariant_part(self, guesses: Sequence[Lemma], seconds: float) -> list[Lemma]:
        """Houdini: drop the guesses that some step breaks, until the rest keep each other.

        Small guesses are tried together. Each large one goes alone, so that if Z3 gives up on
        it, the others are not lost with it.
        """
        facts = [guess.holds(self.model.before) for guess in guesses]
        kept = {index for index, fact in enumerate(facts) if self.at_start(fact) is True}
        large = {index for index in kept if len(walk([facts[index]])) > _LARGE_GUESS}
        groups = [kept - large, *({index} for index in sorted(large))]
        rests_on: dict[int, set[int]] = {}
        while unsure := [
            n for n, g in enumerate(groups) if g & kept and not rests_on.get(n, {-1}) <= kept
        ]:
            number, others = unsure[0], sorted(kept)
            group = sorted(groups[number] & kept)
            breach = self.breach(all_of(facts[index] for index in group))
            answer = self.refuter.refute(breach, seconds, [facts[index] for index in others])
            if isinstance(answer, Refutation):
                rests_on[number] = {*group, *(others[index] for index in answer.used)}
            else:
                kept -= self._broken(answer, {index: facts[index] for index in group}) or set(group)
        return [guesses[index] for index in sorted(kept)]

    def _broken(self, example: Example | None, facts: dict[int, Bool]) -> set[int]:
        if example is None:
            return set()
        later = {index: self.model.afterwards(fact) for index, fact in facts.items()}
        value = values_in(example, list(later.values()))
        return {index for index, fact in later.items() if not value(fact)}
