"""The liveness engine: can every run that is not done go on to a state that is?

A ranking proves that it can. Where none fits, this suggests states from which it may not.
"""

from collections.abc import Sequence
from itertools import islice, product
from typing import NamedTuple

import numpy as np

from rulespec.engines.explorer import Explorer
from rulespec.engines.proof.climbing import Climbed, Climber, Failure
from rulespec.engines.proof.induction import Proof
from rulespec.engines.proof.ranking import Case, Climb, Way, in_words, stages_of
from rulespec.engines.proof.refuter import Refutation
from rulespec.engines.search.machine import STATE
from rulespec.engines.search.playouts import play_at_random
from rulespec.engines.search.samples import MOST_STEPS, Sample
from rulespec.engines.system import Goal, Lemma, Measure, Path, Ranking, Stage
from rulespec.support.budget import checkpoint
from rulespec.support.caching import cached
from rulespec.terms import Bool, as_int, not_
from rulespec.terms.arrays import Array, in_table

_MOST_RANKINGS = 20_000
_LANES = 512
_PATIENCE = (3, 3, 8)  # times the length of a game, in random attempts at a step
_BY_LISTING = "fewer steps are needed to end the game"


class Doomed(NamedTuple):
    """A shortest run to a state from which none is done."""

    path: Path


class Liveness:
    def __init__(self, explorer: Explorer, done: Bool) -> None:
        self.explorer, self.system, self.machine = explorer, explorer.system, explorer.machine
        self.done = done
        #: The states that Z3 found stuck under some ranking. They may be unreachable.
        self.stuck: list[Sample] = []
        #: Lemmas beyond the explorer's guesses.
        self.learned: list[Lemma] = []
        self._tried: set[tuple[object, ...]] = set()
        self._climbers: dict[tuple[object, ...], Climber] = {}

    # Rankings

    def plain_proof(self) -> Proof | None:
        """The first ranking, with no lemmas. That mostly does, and needs no random play."""
        first = next(iter(self.system.hints.rankings()), None)
        return self._proof_of(first, ()) if first else None

    def next_ranking(self) -> Ranking | None:
        """The first that is new, and that no state known so far refutes."""
        samples = [self._sampled, *self.plausibly_stuck()]
        for ranking in islice(self.system.hints.rankings(), _MOST_RANKINGS):
            checkpoint()
            pairs = product(stages_of(ranking), samples)
            is_new = self._attempt(ranking) not in self._tried
            if is_new and not any(sample.is_stuck(stage).any() for stage, sample in pairs):
                return ranking
        return None

    def proof_of(self, ranking: Ranking) -> Proof | None:
        proof = self._proof_of(ranking, self._guesses())
        self._tried.add(self._attempt(ranking))
        return proof

    def _attempt(self, ranking: Ranking) -> tuple[object, ...]:
        """With a new lemma, a ranking gets another."""
        return len(self.learned), *in_words(ranking)

    def _guesses(self) -> list[Lemma]:
        return [*self.learned, *self.system.hints.merged(self.explorer.plausible)]

    def plausibly_stuck(self) -> list[Sample]:
        """Those that no guessed lemma rules out."""
        lemmas, holding = self._guesses(), self.explorer.holding
        return [one for one in self.stuck if len(holding(lemmas, one.states)) == len(lemmas)]

    @cached
    def _sampled(self) -> Sample:
        states = self.explorer.playouts.samples(max(1, MOST_STEPS // len(self.machine.moves)))
        return Sample(self.machine, states[:, ~self.is_done(states)])

    def _proof_of(self, ranking: Ranking, lemmas: Sequence[Lemma]) -> Proof | None:
        reply = self._climbed(ranking, lemmas)
        if not isinstance(reply, Climbed):
            self.stuck += [reply] if reply else []
            return None
        proof = Proof("a ranking", ranking=in_words(ranking), climbs=lambda: reply.climbs)
        result = self.explorer.prover.supported(proof, Refutation(used=reply.used), lemmas, 5)
        if isinstance(result, Proof):
            return result
        proved = [*self.learned, *self.explorer.lemmas] if reply.used else lemmas
        return self._proof_of(ranking, proved) if len(proved) < len(lemmas) else None

    def _climbed(self, ranking: Ranking, lemmas: Sequence[Lemma]) -> Climbed | Failure:
        """An attempt that ran out of its share of the time goes on where it was."""
        facts, refuter = [lemma.fact() for lemma in lemmas], self.explorer.prover.refuter
        fresh = Climber(refuter, self.machine, not_(self.done), facts)
        key = *in_words(ranking), *map(id, facts)
        return self._climbers.setdefault(key, fresh).prove(ranking)

    # Random play

    def is_done(self, states: Array) -> Array:
        is_done: Array = self.machine.meets(Goal(self.done, False), states)[0]
        return is_done

    def hopeless(self, states: Array) -> Array:
        """Those of the states from which no random run is done. Each round has more runs for
        each of those that are left, and the last has long ones."""
        for patience in _PATIENCE:
            if states.shape[1]:
                states = states[:, ~self._gets_done(states, patience)]
        return states

    def _gets_done(self, states: Array, patience: int) -> Array:
        explorer, count = self.explorer, states.shape[1]
        origins, is_done = np.arange(max(count, _LANES)) % count, np.zeros(count, bool)
        length = 200 + patience * self.system.hints.game_length
        rounds = play_at_random(
            self.machine, states[:, origins], length, explorer.rng, explorer.budget
        )
        for table, _ in islice(rounds, 0, None, 128):  # a run that is done stays so
            is_done[origins[self.is_done(table[STATE])]] = True
            if is_done.all():
                break
        return is_done

    # Listing

    def by_listing(self, most: int) -> Proof | Doomed | None:
        listing = self.explorer.listing
        listing.grow(most)
        if not listing.complete:
            return None
        steps = listing.steps_to(self.is_done(listing.states()))
        if (steps < 0).any():
            return Doomed(listing.path_to(int((steps < 0).argmax())))
        proof = self.explorer.listing_proof()
        return proof._replace(ranking=(_BY_LISTING,), climbs=lambda: [self._listed_climb(steps)])

    def _listed_climb(self, steps: Array) -> Climb:
        """Each binary digit of the steps that a state needs is a measure."""
        system, states = self.system, self.explorer.listing.states()
        ranking = tuple(
            Measure(
                f"digit {digit} of the steps that are needed is 0",
                [as_int(not_(in_table(system.canonical(system.state), states[:, has_it])))],
            )
            for digit in reversed(range(int(steps.max()).bit_length()))
            for has_it in [(steps >> digit & 1) == 1]
        )
        ways = tuple(Way(chance, None, system.choices, len(ranking)) for chance in system.odds)
        roles = self.explorer.prover.refuter.splitter.roles
        return Climb(Stage(ranking), [[Case(True, ways)]] * len(roles))
