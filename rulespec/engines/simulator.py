"""Whole runs of a system as native code: chance, choice, step and tallies, one run a lane."""

from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from rulespec.engines.system import State, System
from rulespec.support.seeds import entropy
from rulespec.terms import (
    Bool,
    Int,
    any_of,
    as_int,
    bounds,
    count,
    highest,
    not_,
    pick,
    total,
    variable,
    where,
)
from rulespec.terms.arrays import Array
from rulespec.terms.graph import Substitution
from rulespec.terms.native.loop import LANES_A_GENERATOR, Automaton, Loop

#: A job's lanes. It is the same on every processor, and a multiple of every vector width.
LANES = 64

#: A score for each choice. The best is taken, and chance breaks ties.
Policy = Sequence[Int]


class Tally(NamedTuple):
    """What to add up over a run's steps, and a bound on the sum."""

    term: Int = 0
    most: int = 0


def most_a_lane(max_steps: int) -> int:
    """The runs of a lane in one job: few enough that even endless ones are over in a moment."""
    return max(1, min(120, 4_000_000 // max_steps))


class Simulator:
    """Each lane plays a set number of runs to their end, so long ones count like short ones."""

    def __init__(
        self,
        system: System,
        policies: Sequence[Policy],
        rotate: bool,
        max_steps: int,
        tally: Tally,
        outcome: Int,
        further: Sequence[Tally] = (),
    ) -> None:
        """`outcome` is what to log of a run's last step. It is never negative."""
        self.system, self.policies, self.outcome = system, policies, outcome
        self.actors = len(system.actors)
        self.most_a_lane = most_a_lane(max_steps)
        #: Actor p has the policy `policies[(p + shift) % actors]`.
        self.shift = variable("shift", 0, (self.actors - 1) * rotate)
        self.left = variable("left", 0, self.most_a_lane)
        self.steps = variable("steps", 0, max_steps - 1)
        self.lane = variable("lane", 0, (LANES - 1) * bool(further))
        tallies = [tally, *further]
        self.sums = [variable(f"sum{n}", 0, one.most) for n, one in enumerate(tallies)]
        #: What chance gave, while the draw for the choice has to be repeated.
        self._nothing = min(system.odds) - 1
        self.held = variable("held", self._nothing, max(system.odds))
        names = ["chance_byte", "choice_byte", *["high_byte"] * (sum(system.odds.values()) > 256)]
        self.randoms = [variable(name, 0, 255) for name in names]
        self.chance, has_chance = self._chance()
        self.choice, has_choice = self._choice()
        #: Turns a term of the system into one of this loop.
        self.drawn = Substitution([(system.chance, self.chance), (system.choice, self.choice)])
        self.plays = has_chance & has_choice & (self.left > 0)
        self.finishes = self.plays & self.drawn(system.ends)
        self.ends = self.finishes | (self.plays & (self.steps == max_steps - 1))
        self._sums_next = [
            so_far + where(self.plays, self.drawn(one.term), 0)
            for so_far, one in zip(self.sums, tallies, strict=True)
        ]
        self._held_next = where(has_chance & not_(has_choice), self.chance, self._nothing)

    def _chance(self) -> tuple[Int, Bool]:
        """Each unit of weight has as many draws as any other. Those left over are drawn again."""
        values, weights = zip(*sorted(self.system.odds.items()), strict=True)
        draw = total([self.randoms[0], *(256 * byte for byte in self.randoms[2:])])
        share = (bounds(draw)[1] + 1) // sum(weights)
        *starts, end = (share * weight for weight in accumulate(weights))
        steps = zip(starts, values, values[1:], strict=False)
        rises = [where(draw >= start, higher - lower, 0) for start, lower, higher in steps]
        is_held = self.held > self._nothing
        return where(is_held, self.held, total([values[0], *rises])), is_held | (draw < end)

    def _choice(self) -> tuple[Int, Bool]:
        """Likewise among the best choices."""
        system, whose = self.system, (self.system.actor + self.shift) % self.actors
        rolled = Substitution([(system.chance, self.chance)])
        listed = [
            Substitution([(system.choice, choice)])(system.listed) for choice in system.choices
        ]
        scores = [pick(whose, scores) for scores in zip(*self.policies, strict=True)]
        best = highest(list(map(rolled, listed)), list(map(rolled, scores)))
        share = pick(count(best), [256 // max(number, 1) for number in range(len(best) + 1)])
        bound: Int = 0
        passed = []
        for is_best in best:
            bound += where(is_best, share, 0)
            passed.append(self.randoms[1] >= bound)
        return count(passed[:-1]), not_(passed[-1]) | not_(any_of(best))

    def automaton(self, logged: Sequence[Int], logs: Bool) -> Automaton:
        system = self.system
        state = [
            (old, where(self.ends, first, where(self.plays, self.drawn(new), old)))
            for old, new, first in zip(system.state, system.successor, system.start, strict=True)
        ]
        rotates = self.ends & (bounds(self.shift)[1] > 0)
        state += [
            (self.shift, where(rotates, (self.shift + 1) % self.actors, self.shift)),
            (self.left, self.left - as_int(self.ends)),
            (self.steps, where(self.ends, 0, self.steps + as_int(self.plays))),
            (self.held, self._held_next),
            (self.lane, self.lane),
            *(
                (old, where(self.ends, 0, new))
                for old, new in zip(self.sums, self._sums_next, strict=True)
            ),
        ]
        return Automaton(state, self.randoms, logged, logs, running=self.left > 0)

    def results(self, lanes: int | None = None) -> Loop:
        """Logs each run's outcome plus one (0 if cut off), shift, length less one, and tally.

        If there are further tallies, they follow, and then the number of the lane.
        """
        outcome = where(self.finishes, self.drawn(self.outcome) + 1, 0)
        logged = [outcome, self.shift, self.steps, *self._sums_next]
        return Loop(self.automaton(logged + [self.lane] * (len(self.sums) > 1), self.ends), lanes)

    def moves(self) -> Loop:
        """Logs each step's chance and choice. Multisets are not kept in order here."""
        return Loop(self.automaton([self.chance, self.choice], self.plays))

    def run(
        self,
        loop: Loop,
        seed: int,
        job: int,
        runs: int,
        entries_a_run: int = 1,
        start: State | None = None,
    ) -> Array:
        """The log of one job. Its dice depend on nothing but the seed and the job's number.

        Each lane's first run begins at `start`, if that is given. Later ones never do.
        """
        left = runs // LANES + (np.arange(LANES) < runs % LANES)
        shift = (np.cumsum(left) - left + job * LANES * self.most_a_lane) % self.actors
        rows = [*(start or self.system.start), shift, left, 0, self._nothing, np.arange(LANES)]
        rows += [0] * len(self.sums)
        state = np.empty((len(rows), LANES), np.int32)
        for number, row in enumerate(rows):
            state[number] = row
        words = np.random.SeedSequence(entropy(seed, job)).generate_state(LANES // 2, np.uint64)
        seeds = words.reshape(4, LANES // LANES_A_GENERATOR)
        return loop(state, seeds, int(left.max()) * entries_a_run)
