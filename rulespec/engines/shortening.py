"""Making a run to a goal shorter, and proving how short one can be."""

from functools import partial
from itertools import count

import numpy as np

from rulespec.engines.efforts import ENDLESS, USUAL
from rulespec.engines.lower_bound import LowerBound
from rulespec.engines.planner import MANNERS, Planner
from rulespec.engines.search.beam import STYLES
from rulespec.engines.search.breadth_first import BreadthFirst
from rulespec.engines.search.machine import STATE
from rulespec.engines.search.targets import as_target
from rulespec.engines.system import Path
from rulespec.support.caching import cached
from rulespec.terms.arrays import Array

# What the usual effort allows: the planner's work, the moves from listed states, Z3's seconds.
_WORK, _LISTED, _SECONDS = 8_000_000, 500_000, 0.15
_MOST_EFFORT = 256  # of one round without end, which bounds memory


class Shortening:
    """`path` and `at_least` hold at all times, so the deadline may end the work anywhere."""

    def __init__(self, planner: Planner, path: Path) -> None:
        self.planner, self.path = planner, path
        self.explorer, self.machine, self.goal = planner.explorer, planner.machine, planner.goal
        #: It is proved that no run which meets the goal is shorter.
        self.at_least = 0
        self._attempts = 0
        self._traced: tuple[Path, Array] | None = None

    @property
    def is_done(self) -> bool:
        return len(self.path) <= self.at_least

    def run(self, effort: float) -> None:
        if effort < ENDLESS:
            self._improve(effort)
            return
        for power in count():
            self.explorer.budget.check()
            effort = min(4**power, _MOST_EFFORT)
            self._improve(effort)
            self._exhaust(self._states(effort))
            if self.is_done:
                return

    def _states(self, effort: float) -> int:
        return int(min(effort, _MOST_EFFORT / 2) * _LISTED / len(self.machine.moves))

    def _improve(self, effort: float) -> None:
        self._consult_listing(self._states(effort))
        if self.is_done:
            return
        self._offer(self._without_loops())
        if not self.explorer.system.multisets:
            return
        planner, limit = self.planner, self.planner.work + effort * _WORK
        slack = int(effort == USUAL)  # the last step takes longest to save, and often cannot be

        def suffices(best: int) -> bool:
            return planner.work > limit or len(self.path) <= max(best, self.at_least + slack)

        self._attempt()
        if effort == USUAL and not (self.is_done or suffices(planner.hope)):
            self._tighten(effort)  # the hope may be vain
        while not suffices(planner.hope):
            self._attempt()
        if effort >= USUAL and len(self.path) > self.at_least + slack:
            self._tighten(effort)
            while not suffices(0):
                self._attempt()

    def _tighten(self, effort: float) -> None:
        self._bound.tighten(self.at_least, len(self.path), _SECONDS * effort)
        self.at_least = max(self.at_least, self._bound.at_least)

    @cached
    def _bound(self) -> LowerBound:
        return LowerBound(self.planner)

    def _consult_listing(self, size: int) -> None:
        listing, last_step = self.explorer.listing, self.goal.on_step
        listing.grow(size, depth=len(self.path) - 1 - last_step)
        listed = listing.shortest(self.goal)
        self._offer(listed)
        if not self.machine.left_range:
            depth = len(listing.layers) + last_step if listed is None else len(listed)
            self.at_least = max(self.at_least, depth)

    # Shorter runs

    def _offer(self, path: Path | None) -> None:
        if path is not None and len(path) < len(self.path):
            self.path = path

    @property
    def _steps(self) -> Array:
        """The inputs of each step of the path."""
        if self._traced is None or self._traced[0] is not self.path:
            self._traced = self.path, self.machine.inputs_along(self.path)
        return self._traced[1]

    def _without_loops(self) -> Path:
        """From each state, it goes on as it did when it was last there."""
        states = [state.tobytes() for state in self._steps[STATE].T]
        last, path, index = {state: n for n, state in enumerate(states)}, [], 0
        while index < len(states):
            path.append(self.path[last[states[index]]])
            index = last[states[index]] + 1
        return path

    def _attempt(self) -> None:
        """The kinds take turns, and each round is wider than the one before, up to a limit."""
        kinds = self._to_near_end, self._to_own_end, self._by_hints, self._from_halfway
        number, kind = divmod(self._attempts, len(kinds))
        self._attempts += 1
        self._offer(kinds[kind](number, 128 << min(number, 2 + number // 6, 7)))

    def _to_near_end(self, number: int, width: int) -> Path | None:
        planner = self.planner
        planner.choose_ends(self._steps[:, -1:])
        if planner.is_rare or number % 4 == 3:
            planner.choose_lower_ends()
        return planner.aim_near(number, width, MANNERS[number % len(MANNERS)], len(self.path))

    def _to_own_end(self, number: int, width: int) -> Path | None:
        """Unlike the nearest ends, that one is sure to be reachable."""
        return self.planner.aim(
            self._steps[:, -1], 2 * width, MANNERS[1 + number % 3 // 2], len(self.path)
        )

    def _from_halfway(self, number: int, width: int) -> Path | None:
        planner, cut = self.planner, int(len(self.path) * self.explorer.rng.uniform(0.2, 0.7))
        start = self._steps[STATE, cut, None]
        end = planner.nearest(start, self._steps[:, -1])
        rest = planner.aim(end, 2 * width, MANNERS[2 - number % 2], len(self.path) - cut, start)
        return None if rest is None else self.path[:cut] + rest

    def _by_hints(self, number: int, width: int) -> Path | None:
        """The hinted distance errs in other ways than the planner's estimates."""
        explorer, machine, end = self.explorer, self.machine, self.planner.end(number).copy()
        if not self.goal.on_step:
            end[STATE] = machine.step(end[:, None]).successors[:, 0]
        self.planner.work += len(self.path) * (4000 + 30 * width)
        return explorer.beam.search(
            partial(machine.first_hit, self.goal),
            as_target(machine, self.goal, end, explorer.rng),
            2 * width,
            STYLES[number % len(STYLES)],
            number,
            len(self.path) - self.goal.on_step,
        )

    # Ruling out shorter runs

    def _exhaust(self, size: int) -> None:
        """Looks at all runs that are as long as the bound, and raises it while none will do."""
        while not self.is_done:
            search = BreadthFirst(self.machine, self.explorer.budget, self._is_in_time)
            depth = self.at_least - self.goal.on_step
            search.grow(size, depth)
            self._offer(path := search.shortest(self.goal))
            has_all = search.complete or len(search.layers) > depth
            if path is not None or not has_all or self.machine.left_range:
                return
            self.at_least += 1

    def _is_in_time(self, states: Array, depth: int) -> Array:
        """By lane, whether a run that is as long as the bound may have the state at that depth."""
        if not self.explorer.system.multisets:
            return np.ones(states.shape[1], bool)
        return depth + self._bound.steps_left(states) <= self.at_least
