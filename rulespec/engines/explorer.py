"""What is known of one system's runs, shared by all questions about it."""

from __future__ import annotations

from copy import copy
from itertools import compress
from math import prod
from typing import TYPE_CHECKING, Self

from rulespec.engines.proof.induction import Proof, Prover
from rulespec.engines.system import Lemma, System
from rulespec.support.budget import Budget
from rulespec.support.caching import cached
from rulespec.support.seeds import entropy
from rulespec.terms import Bool, bounds

if TYPE_CHECKING:
    from numpy.random import Generator

    from rulespec.engines.search.beam import Beam
    from rulespec.engines.search.breadth_first import BreadthFirst
    from rulespec.engines.search.machine import Machine
    from rulespec.engines.search.playouts import Playouts
    from rulespec.terms.arrays import Array

_SMALL = 10**9  # up to this bound on the states, listing them all is worth a try


class Explorer:
    """Each part is built when a question first needs it. So a plain proof never waits for NumPy."""

    def __init__(self, system: System, budget: Budget, seed: int = 0) -> None:
        self.system, self.budget, self.seed = system, budget, seed
        self.prover = Prover(system, budget)
        #: What other questions have proved. As lemmas they come far cheaper than guesses.
        self.known: list[Lemma] = []

    def forked(self) -> Self:
        """For another thread. With dice of its own, answers repeat however the two interleave."""
        _ = self.listing, self.beam  # both share these
        other = copy(self)
        [other.rng], other.known = self.rng.spawn(1), []
        return other

    @cached
    def rng(self) -> Generator:
        from numpy.random import default_rng

        return default_rng(entropy(self.seed))

    @cached
    def machine(self) -> Machine:
        from rulespec.engines.search.machine import Machine

        return Machine(self.system)

    @property
    def has_machine(self) -> bool:
        return "machine" in vars(self)

    @cached
    def listing(self) -> BreadthFirst:
        from rulespec.engines.search.breadth_first import BreadthFirst

        return BreadthFirst(self.machine, self.budget)

    @cached
    def beam(self) -> Beam:
        from rulespec.engines.search.beam import Beam

        return Beam(self.machine, self.budget)

    @cached
    def playouts(self) -> Playouts:
        from rulespec.engines.search.playouts import Playouts

        return Playouts(self.machine, self.machine.start, self.rng, self.budget)

    def listing_proof(self) -> Proof:
        """If the listing is complete."""
        listed = Lemma("the position is a listed one", self.listing.as_fact)
        method = f"listing all {self.listing.size:,} reachable positions"
        return Proof(method, own=(listed,), is_listing=True)

    def is_seen(self, term: Bool) -> bool:
        """Whether random play came across a state of which the term holds."""
        return bool(self.machine.kernel([term], False)(self.playouts.samples(30_000)).any())

    @cached
    def plausible(self) -> list[Lemma]:
        """The guesses that random play did not refute."""
        guesses = [
            lemma
            for lemma in self.system.hints.guesses()
            if (fact := lemma.fact()) is not True and self.prover.is_guess(fact)
        ]
        return self.holding(guesses, self.playouts.samples(40_000)) if guesses else []

    def holding(self, guesses: list[Lemma], states: Array) -> list[Lemma]:
        """The guesses that hold of all the states."""
        from rulespec.terms.native.kernel import Kernel

        holds = Kernel(self.system.state, [guess.fact() for guess in guesses])(states)
        return list(compress(guesses, (row.all() for row in holds)))

    @cached
    def lemmas(self) -> list[Lemma]:
        """The guesses that are proved."""
        plausible = self.plausible
        self.budget.report("looking for lemmas")
        return self.system.hints.merged(self.prover.invariant_part(plausible, 2))

    @property
    def is_small(self) -> bool:
        sizes = (high - low + 1 for low, high in map(bounds, self.system.state))
        return (self.system.hints.size or prod(sizes)) < _SMALL
