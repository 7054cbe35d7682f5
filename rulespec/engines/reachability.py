"""The reachability engine: a run that meets a goal, or a proof that none does.

It tries its tactics in turn, the cheap ones first. Searches can only answer with a run, and proofs
only with "unreachable", so the order decides how long it takes and nothing else.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import islice
from math import inf
from typing import Literal, NamedTuple

from rulespec.engines.approach import approaches
from rulespec.engines.efforts import MOST_LISTED, PLAIN_PROOF, USUAL
from rulespec.engines.explorer import Explorer
from rulespec.engines.planner import MANNERS, Planner
from rulespec.engines.proof.backward import exclude_backwards
from rulespec.engines.proof.induction import Blocked, Proof
from rulespec.engines.proof.solver import Example
from rulespec.engines.proof_tactics import ProofTactics
from rulespec.engines.search.arrivals import last_step
from rulespec.engines.search.beam import STYLES, Breadth, Judgement, Style, arrival_at, digests_of
from rulespec.engines.search.gaps import gap_to
from rulespec.engines.search.targets import as_target, simplest
from rulespec.engines.shortening import Shortening
from rulespec.engines.system import Goal, Path, Target
from rulespec.support.errors import OutOfTime
from rulespec.terms import Bool, all_of
from rulespec.terms.graph import size_of

_TO_REPLAY = 0.004  # seconds a step, which shortening leaves for the caller
_SHALLOW = 500  # states that are listed before anything else is tried
_LARGE = 5000  # terms in a goal for which random play is quicker than an example from Z3
#: The widths of the first searches for a known target, one for each style.
_WIDTHS = (384, 384, 768, 768, 1536, 1536)


class Conclusion(NamedTuple):
    verdict: Literal["found", "unreachable", "unknown"]
    path: Path | None = None
    #: It is proved that no run which meets the goal is shorter than this.
    at_least: int = 0
    proof: Proof | None = None
    #: Values that stand in the way of a proof. No run may reach them.
    blocker: Example | None = None
    timed_out: bool = False


Tactic = Callable[[], Path | Proof | None]


class Reachability:
    """Can a run meet the goal? `target` is a state known to meet it, if there is one."""

    def __init__(
        self,
        explorer: Explorer,
        goal: Goal,
        target: Target | None = None,
        short: bool = True,
        effort: float = USUAL,
    ) -> None:
        self.explorer, self.system, self.goal, self.short = explorer, explorer.system, goal, short
        self.effort, self._planner = effort, Planner(explorer, goal)
        self._given = target
        self._target: Target | None = target
        self._blocker: Example | None = None
        #: The result of `plain_proof`, which others may have worked out ahead.
        self.plain: Proof | Blocked | None = None
        self._proofs = ProofTactics(explorer, goal)
        self._tactics = self._plan()
        self._tactic: Tactic | None = None
        #: Once there is one. It is "unknown" when the tactics have run out.
        self.conclusion: Conclusion | None = None

    def conclude(self, tactics: float = inf) -> Conclusion:
        """Tries up to so many more tactics. One that runs out of time is the next to be tried."""
        try:
            while self.conclusion is None and tactics > 0:
                self.conclusion, tactics = self._try_next(), tactics - 1
        except OutOfTime:
            return Conclusion("unknown", blocker=self._blocker, timed_out=True)
        return self.conclusion or Conclusion("unknown", blocker=self._blocker)

    def _try_next(self) -> Conclusion | None:
        self._tactic = self._tactic or next(self._tactics, None)
        if self._tactic is None:
            return Conclusion("unknown", blocker=self._blocker)
        result, self._tactic = self._tactic(), None
        if isinstance(result, Proof):
            return Conclusion("unreachable", proof=result)
        return None if result is None else self._found(result)

    def _plan(self) -> Iterator[Tactic]:
        yield from self._quick_tactics()
        if self.explorer.is_small:
            yield partial(self._list_states, 100_000)
        if self.explorer.known:
            yield self._proof_from_known
        yield self._play_at_random
        if self.short and not self.goal.on_step:  # on a large board, guesses take far longer
            yield self._aim_at_typical
        yield self._proofs.with_guesses
        yield partial(self._plan_a_run, 256, 3)
        yield partial(self._close_the_gap, 256)
        yield self.plain_proof
        yield partial(self._aim_plausibly, 512)
        yield partial(self._proofs.with_clauses, 12)
        yield partial(self._close_the_gap, 2048)
        yield partial(self.proof_with_lemmas, 10)
        if self.explorer.is_small:
            yield partial(self._list_states, MOST_LISTED)
        for effort, most in ((1, 12), (4, 160)):
            yield partial(self._plan_a_run, 512 * effort, 4)
            for style in STYLES:
                yield partial(self._aim_plausibly, 1024 * effort, style)
            yield partial(self._approach, 1024 * effort)
            yield partial(self._work_backwards, most)
        yield partial(self._proofs.with_clauses, 40)
        yield partial(self.proof_with_lemmas, 100)
        yield partial(self._close_the_gap, 16_384)
        yield partial(self._plan_a_run, 8192, 8)
        yield partial(self._aim_plausibly, 32_768)

    def _quick_tactics(self) -> list[Tactic]:
        """Those that need neither random play nor lemmas, the likeliest first."""
        if self._given:
            aims = [partial(self._aim, *how) for how in zip(_WIDTHS, STYLES, strict=True)]
            return [*aims[:2], self._approach, aims[2], self.plain_proof, *aims[3:]]
        if self.short or self.goal.term is False:
            return [self._quick_proof, partial(self._list_states, _SHALLOW)]
        is_large = self.goal.on_step and size_of(self.goal.term) > _LARGE
        return [*[self._play_at_random] * is_large, self._aim_at_typical, self._quick_proof]

    # Proofs

    def plain_proof(self) -> Proof | None:
        """Induction with no lemmas."""
        if self.plain is None:
            self.explorer.budget.report("proving")
            self.plain = self.explorer.prover.exclude(self.goal, PLAIN_PROOF)
        return self._noted(self.plain)

    def _quick_proof(self) -> Proof | None:
        """Z3 can be slow to fail, and a search may then be quick to succeed."""
        return self._noted(self.plain or self.explorer.prover.exclude(self.goal, 0.2))

    def _proof_from_known(self) -> Proof | None:
        return self._noted(self.explorer.prover.exclude(self.goal, 2, self.explorer.known))

    def proof_with_lemmas(self, seconds: float) -> Proof | None:
        return self._noted(self.explorer.prover.exclude(self.goal, seconds, self.explorer.lemmas))

    def _work_backwards(self, most: int) -> Proof | None:
        explorer, everything = self.explorer, (True,) * len(self.system.state)
        cared = self._target.cares if self._target else everything
        some = tuple(cares or row not in self.system.members for row, cares in enumerate(cared))
        for cares in dict.fromkeys([some, everything]):
            explorer.budget.report("working backwards from the goal")
            result = exclude_backwards(
                explorer.prover, self.goal, cares, explorer.lemmas, explorer.is_seen, most
            )
            if isinstance(result, Proof):
                return result
        return None

    def _noted(self, result: Proof | Blocked) -> Proof | None:
        if isinstance(result, Proof):
            return result
        self._blocker = result.example or self._blocker
        return None

    # Searches

    def _list_states(self, most: int) -> Path | Proof | None:
        listing = self.explorer.listing
        listing.grow(most)
        path = listing.shortest(self.goal)
        return self.explorer.listing_proof() if path is None and listing.complete else path

    def _play_at_random(self) -> Path | None:
        hit = self.explorer.playouts.first(self.goal)
        self._planner.is_rare = hit is None
        return hit and hit[0]

    def _aim(self, width: int, style: Style, shorter_than: float = inf) -> Path | None:
        if self._target is None:
            return None
        salt = int(self.explorer.rng.integers(1 << 31))
        arrived = partial(self.explorer.machine.first_hit, self.goal)
        depth = shorter_than - self.goal.on_step
        return self.explorer.beam.search(arrived, self._target, width, style, salt, depth)

    def _approach(self, width: int = 512) -> Path | None:
        """For a target that records its last steps, which the beam's estimate knows nothing of."""
        target = self._target
        if target is None or self.goal.on_step or self.system.hints.is_plain(target.state):
            return None
        explorer, salt = self.explorer, int(self.explorer.rng.integers(1 << 31))
        for state, last_steps in islice(approaches(explorer, target.state), 3):
            arrived = partial(arrival_at, explorer.machine.table([state]))
            path = explorer.beam.search(arrived, self.system.exactly(state), width, STYLES[0], salt)
            if path is not None:
                return path + last_steps
        return None

    def _plan_a_run(self, width: int, attempts: int) -> Path | None:
        """Z3 supplies a last step, and the planner a run to it, or to a nearer one."""
        explorer, planner = self.explorer, self._planner
        if not self.system.multisets:
            return None
        wanted = self.system.met(last_step(explorer.machine, self.goal))
        example = self._example(wanted, [guess.fact() for guess in planner.guesses], 2)
        if example is None:
            return None
        for number in range(attempts):
            planner.choose_ends(explorer.machine.column(example)[:, None])
            planner.choose_lower_ends()
            if path := planner.aim_near(number, width, MANNERS[2 * number % len(MANNERS)]):
                return path
        return None

    def _close_the_gap(self, width: int) -> Path | None:
        explorer, gap = self.explorer, gap_to(self.system, self.goal)
        if isinstance(gap, int):
            return None
        kernel = explorer.machine.kernel([gap], False)
        return explorer.beam.follow(
            partial(explorer.machine.first_hit, self.goal),
            lambda states: Judgement(kernel(states)[0], digests_of(states)),
            Breadth(width, tiers=4),
            int(explorer.rng.integers(1 << 31)),
        )

    def _aim_at_typical(self) -> Path | None:
        return self._aim_anew(64, [self.system.hints.typical()])

    def _aim_plausibly(self, width: int, style: Style = STYLES[0]) -> Path | None:
        return self._aim_anew(width, [lemma.fact() for lemma in self.explorer.plausible], style)

    def _aim_anew(self, width: int, hints: Sequence[Bool], style: Style = STYLES[0]) -> Path | None:
        """Z3 supplies a target that also meets the hints, or failing that the proved lemmas."""
        explorer, wanted = self.explorer, self.system.met(self.goal)
        if self._given:
            return self._aim(width, style) if self._example(wanted, hints, 1) else None
        example = self._example(wanted, hints, 5)
        if example is None and len(hints) > 1:
            hints = [lemma.fact() for lemma in explorer.lemmas]
            example = self._example(wanted, hints, 5)
        if example is None:
            return None
        machine = explorer.machine
        kernel = machine.kernel([wanted & all_of(hints)], True)
        column = simplest(
            machine, lambda table: kernel(table)[0], machine.column(example), explorer.budget
        )
        self._target = as_target(machine, self.goal, column, explorer.rng)
        return self._aim(width, style)

    def _example(self, wanted: Bool, hints: Sequence[Bool], seconds: float) -> Example | None:
        self.explorer.budget.report("choosing a position to aim at")
        return self.explorer.prover.refuter.example(wanted, hints, seconds)

    def _found(self, path: Path) -> Conclusion:
        shortening = Shortening(self._planner, path)
        budget = self.explorer.budget
        with suppress(OutOfTime), budget.limited(budget.left - _TO_REPLAY * len(path)):
            if self.effort:
                shortening.run(self.effort)
        return Conclusion("found", shortening.path, shortening.at_least)
