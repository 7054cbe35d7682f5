"""Proofs by induction over the steps of a system."""

from collections.abc import Callable, Sequence
from threading import Lock
from typing import NamedTuple

from rulespec.engines.proof.cases import values_in
from rulespec.engines.proof.ranking import Climb
from rulespec.engines.proof.refuter import Refutation, RefutedCase, Refuter, Reply
from rulespec.engines.proof.solver import Example
from rulespec.engines.system import Goal, Lemma, System
from rulespec.support.budget import Budget
from rulespec.terms import Bool, all_of, bounds, clamp, not_
from rulespec.terms.graph import conjuncts, size_of, walk

_LARGE_GUESS = 300  # terms
#: A step on a claim with more terms than this, for each second of effort, is beyond Z3.
_TERMS_A_SECOND = 500
_SMALL_PART = 10  # terms


class Proof(NamedTuple):
    """The invariant holds at the start, every step keeps it, and it rules the goal out."""

    method: str
    #: The helpers that it needed, for users to read.
    lemmas: tuple[Lemma, ...] = ()
    #: What the invariant says besides them and the variables' ranges.
    own: tuple[Lemma, ...] = ()
    #: The cases in which the goal was ruled out, if it was split.
    cases: tuple[RefutedCase, ...] = ()
    #: For the claim that a run can always be done: its measures in words, and what gives its proof.
    ranking: tuple[str, ...] = ()
    climbs: Callable[[], Sequence[Climb]] | None = None
    #: Whether the invariant is a list of all states, which can be huge as a term.
    is_listing: bool = False

    @property
    def invariant(self) -> tuple[Lemma, ...]:
        return *self.own, *self.lemmas


class Blocked(NamedTuple):
    """No proof. The example, unless Z3 gave up, is why: it may well be unreachable."""

    example: Example | None = None


def stated(text: str, fact: Bool) -> Lemma:
    return Lemma(text, lambda: fact)


def _weight(goal: Bool) -> int:
    """Of very many small alternatives, a step touches only some, and Z3 sees no others."""
    size = size_of(goal)
    return size // 8 if size <= _SMALL_PART * len(conjuncts(not_(goal))) else size


class Prover:
    def __init__(self, system: System, budget: Budget) -> None:
        self.system = system
        self.at_start = system.at(system.start)
        self.refuter = Refuter(system, budget)
        self.escape = system.allowed & not_(system.stays_in_range)
        self._proving_ranges = Lock()

    @property
    def range_proof(self) -> Reply:
        """Every other proof rests on this one: no step leaves the variables' ranges."""
        with self._proving_ranges:  # the refuter remembers it
            return self.refuter.refute(self.escape, 60)

    def breach(self, invariant: Bool) -> Bool:
        """A step that does not keep the invariant."""
        return invariant & self.system.allowed & not_(self.system.afterwards(invariant))

    def exclude(self, goal: Goal, seconds: float, lemmas: Sequence[Lemma] = ()) -> Proof | Blocked:
        """Shows that no run meets the goal, with such of the lemmas as it needs."""
        facts = [lemma.fact() for lemma in lemmas]
        is_worth_it = not goal.on_step and _weight(goal.term) <= _TERMS_A_SECOND * seconds
        may_be_kept = is_worth_it and self.at_start(goal.term) is False
        answer: Reply = {}
        if facts or not (may_be_kept and self._at_ones(goal.term)):
            answer = self.refuter.refute(self.system.met(goal), seconds, facts)
        if isinstance(answer, Refutation):
            return self.supported(Proof("induction", cases=answer.cases), answer, lemmas, seconds)
        if answer is not None and may_be_kept:
            answer = self.refuter.refute(self.breach(not_(goal.term)), seconds, facts)
            if isinstance(answer, Refutation):
                proof = Proof("induction", own=(stated("the claim itself", not_(goal.term)),))
                return self.supported(proof, answer, lemmas, seconds)
        return Blocked(answer)

    def _at_ones(self, term: Bool) -> bool:
        """Whether it holds where all variables are near 1, which spares asking Z3 if it can."""
        state = [clamp(1, *bounds(variable)) for variable in self.system.state]
        return self.system.at(state)(term) is True

    def is_guess(self, fact: Bool) -> bool:
        """Whether it is about the state alone, and true at the start."""
        known = set(map(id, self.system.state))
        is_about_state = all(id(term) in known for term in walk([fact]) if term.op == "var")
        return is_about_state and self.at_start(fact) is True

    def supported(
        self, proof: Proof, refutation: Refutation, lemmas: Sequence[Lemma], seconds: float
    ) -> Proof | Blocked:
        """Completes a proof with the lemmas that it used, and those that these need in turn."""
        if not isinstance(self.range_proof, Refutation):
            return Blocked(self.range_proof)
        facts = [lemma.fact() for lemma in lemmas]
        used, pending = set(refutation.used), set(refutation.used)
        while pending:
            kept = all_of(facts[index] for index in pending)
            if not self.is_guess(kept):
                return Blocked()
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
        facts = [guess.fact() for guess in guesses]
        kept = {index for index, fact in enumerate(facts) if self.is_guess(fact)}
        large = {index for index in kept if size_of(facts[index]) > _LARGE_GUESS}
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
        later = {index: self.system.afterwards(fact) for index, fact in facts.items()}
        value = values_in(example, list(later.values()))
        return {index for index, fact in later.items() if not value(fact)}
