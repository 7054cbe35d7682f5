"""Value iteration in place, layer by layer, from the most advanced states down.

Threads share the work in such a way that the result does not depend on them.
"""

from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError, Executor, Future, ThreadPoolExecutor, wait
from itertools import chain, islice, pairwise, product
from math import inf, isqrt
from threading import Lock
from typing import TYPE_CHECKING, NamedTuple, TypeVar

import numpy as np

from rulespec.engines.odds.backups import OWN, first_slot
from rulespec.engines.odds.contest import GOES_ON, KIND, SUCCESSOR, Contest
from rulespec.engines.odds.exploring import blocks, move_variables, padded
from rulespec.engines.odds.numbering import Catalog, Numbering
from rulespec.support.budget import Budget
from rulespec.terms import Int, as_int, variable, where
from rulespec.terms.arrays import Array
from rulespec.terms.native.kernel import Kernel

if TYPE_CHECKING:
    from rulespec.terms.native.in_place import InPlace

#: Edges are kept between sweeps up to so many bytes. The others are made anew each time.
KEPT_EDGES = 400_000_000
#: The most times that one sweep comes to a state.
MOST_ROUNDS = 16
_SMALLEST_LAYER = 4096  # cells, roughly
_OFTEN = 0.3  # the chance of a pass that is worth another round
_MOVES_A_CALL = 20_000  # that take as long as starting on a block
_POLL = 0.2  # seconds

T = TypeVar("T")


class TooLarge(Exception):
    """It would take more memory or work than is allowed."""


class Layer(NamedTuple):
    """Numbers of the first two multisets. A run that leaves it never comes back."""

    firsts: range
    seconds: range


def edge_to(numbering: Numbering, sides: int, state: Sequence[Int], is_sorted: bool = True) -> Int:
    """See `Backup`. A state that is not numbered has a slot of its own, where nobody wins."""
    cell = numbering.grid.cell(state, is_sorted)
    slot, is_reachable = numbering.slot(cell.number)
    edge = (first_slot(sides) + slot) * sides + as_int(cell.is_mirrored)
    found: Int = where(cell.exists & is_reachable, edge, GOES_ON * sides)
    return found


def stages(numbering: Numbering) -> list[list[Layer]]:
    """All layers. Each leads only to those of earlier stages."""
    grid, by_height = numbering.grid, defaultdict(list)
    least = isqrt(_SMALLEST_LAYER // grid.depth)
    firsts, seconds = (_groups(one, numbering.lowered, least) for one in grid.catalogs[:2])
    for (a, first), (b, second) in product(enumerate(firsts), enumerate(seconds)):
        if a >= b or not grid.shape.mirror:
            by_height[a + b].append(Layer(first, second))
    return [by_height[height] for height in sorted(by_height, reverse=True)]


def _groups(catalog: Catalog, lowered: int, least: int) -> list[range]:
    """Multisets that agree in the members that never fall. Small groups are joined."""
    tops, cuts = np.where(catalog.columns > lowered, catalog.columns, 0), [0]
    for cut in np.flatnonzero((np.diff(tops) != 0).any(axis=0)).tolist():
        if cut + 1 - cuts[-1] >= least:
            cuts.append(cut + 1)
    return [range(*ends) for ends in pairwise([*cuts, catalog.size])]


class Sweeper:
    def __init__(
        self, contest: Contest, numbering: Numbering, pool: Executor, jobs: int, budget: Budget
    ) -> None:
        self.contest, self.numbering, self.budget = contest, numbering, budget
        self._pool, self._jobs = pool, jobs
        #: It is called now and then while the threads work.
        self.meanwhile: Callable[[], None] = lambda: None
        #: In moves.
        self.work_left = inf
        self._done, self._is_stopped, self._counting = 0, False, Lock()
        sides, cell = contest.side_count, variable("cell", 0, numbering.grid.size - 1)
        self._states = Kernel([cell], numbering.grid.state(cell))
        self._own = Kernel([cell], [(first_slot(sides) + numbering.slot(cell)[0]) * sides])
        move = move_variables(contest)
        onward = edge_to(numbering, sides, move[SUCCESSOR])
        self._edges = Kernel(move, [where(move[KIND] == GOES_ON, onward, move[KIND] * sides)])
        for kernel in (self._states, self._own, self._edges):
            kernel.expect(numbering.size * (contest.moves_a_state if kernel is self._edges else 1))

    def records(self, cells: Array) -> Array:
        """As a `Backup` takes them."""
        whole = padded(cells)[None]
        states = self._states(whole)
        edges = self._edges(self.contest.moves(states)).reshape(-1, whole.size)
        rows = edges, self._own(whole), states[self.contest.system.actor_row][None]
        return np.concatenate(rows, dtype=edges.dtype).T[: len(cells)].copy()

    def arranged(self, cells: Array) -> tuple[Array, Array]:
        """The cells and their records, with some repeated.

        States that differ only in the rest lead to each other by passes. Each pass against the
        order would cost a whole sweep, so such groups are gone through several times.
        """
        records, grid, odds = self.records(cells), self.numbering.grid, self.contest.system.odds
        sides, reach = self.contest.side_count, grid.catalogs[-1].size
        passes = records[:, : len(odds)]  # a pass is the first choice
        gaps = (passes - records[:, OWN, None]) // sides
        weights = np.array(list(odds.values()), np.float32) / sum(odds.values())
        down, up = (((gap >= 0) & (gap < reach)).dot(weights) > _OFTEN for gap in (-gaps, gaps))
        if not down.any():
            return cells, records
        groups = cells // grid.width * grid.width + cells % grid.width // grid.catalogs[-1].size
        firsts = np.flatnonzero(np.r_[True, groups[1:] != groups[:-1]])
        down, up = (np.logical_or.reduceat(flags, firsts) for flags in (down, up))
        rounds = np.where(down, np.where(up, MOST_ROUNDS, 2), 1)
        starts, sizes = firsts.repeat(rounds), np.diff(firsts, append=len(cells)).repeat(rounds)
        order = (starts - (sizes.cumsum() - sizes)).repeat(sizes) + np.arange(sizes.sum())
        return cells[order], records.take(order, axis=0)

    def run(self, backup: "InPlace", tolerance: int) -> None:
        """Sweeps each layer until no entry rises by more than the tolerance at once."""
        self._done, record = 0, (self.contest.moves_a_state + 2) * backup.dtype.itemsize
        for stage in stages(self.numbering):
            layers = [np.concatenate(list(self.numbering.cells(*layer))) for layer in stage]
            layers.sort(key=len, reverse=True)
            side_by_side = min(self._jobs, KEPT_EDGES // max(1, len(layers[0]) * record))
            with ThreadPoolExecutor(max(1, side_by_side)) as threads:
                self._await([threads.submit(self._settle, backup, tolerance, c) for c in layers])

    def _await(self, futures: list[Future[None]]) -> None:
        try:
            for future in futures:
                while not wait([future], _POLL).done:
                    self.meanwhile()
                future.result()
        except BaseException:
            self._is_stopped = True
            raise

    def _settle(self, backup: "InPlace", tolerance: int, cells: Array) -> None:
        kept, others, room = list[Array](), list[Array](), KEPT_EDGES
        parts, change, sweeps = list(blocks(cells, self.contest.block_size)), 0, 1
        for part, records in self._made_ahead(self.arranged, parts):
            change = max(change, self._swept(backup, [records], len(cells), sweeps))
            room -= records.nbytes
            kept.append(records) if room >= 0 else others.append(part)
        while change > tolerance:
            sweeps += 1
            all_records = chain(kept, self._made_ahead(self.records, others))
            change = self._swept(backup, all_records, len(cells), sweeps)
        self._done += len(cells)

    def _swept(self, backup: "InPlace", parts: Iterable[Array], size: int, sweep: int) -> int:
        done, change = self._done / self.numbering.size, 0
        self.budget.report(f"solving: {done:.0%} done, and sweep {sweep} of the next {size:,}")
        for records in parts:
            self.budget.check()
            with self._counting:
                self.work_left -= records.size + _MOVES_A_CALL
            if self.work_left < 0:
                raise TooLarge
            if self._is_stopped:
                raise CancelledError
            change = max(change, int(backup(records).max()))
        return change

    def _made_ahead(self, make: Callable[[Array], T], parts: list[Array]) -> Iterator[T]:
        """In order. Other threads make the next ones meanwhile."""
        futures = (self._pool.submit(make, cells) for cells in parts)
        pending = deque(islice(futures, self._jobs + 1))
        while pending:
            pending.extend(islice(futures, 1))
            yield pending.popleft().result()
