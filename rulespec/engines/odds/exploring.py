"""Finding all reachable states, with a byte for each cell of a grid."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor
from math import prod

import numpy as np

from rulespec.engines.odds.contest import GOES_ON, KIND, LOWERED, SUCCESSOR, Contest
from rulespec.engines.odds.numbering import Grid, Numbering, Shape
from rulespec.engines.system import State, System
from rulespec.support.budget import Budget
from rulespec.terms import Int, bounds, not_, variable, where
from rulespec.terms.arrays import Array
from rulespec.terms.native.kernel import ALIGN, Kernel
from rulespec.terms.tables import lookup, table_of

#: Raises if so many cells, of which so many are known to be reachable, are too many.
SizeCheck = Callable[[int, int], None]

_UNSEEN, _FOUND, _EXPANDED = range(3)
_NOTHING_NEW, _OFF_THE_GRID = -2, -1
_REGION = 1 << 20  # cells


def shape_of(system: System, mirror: Sequence[int] | None) -> Shape:
    parts = [*map(list, system.multisets), system.lone_rows]
    return Shape([bounds(v)[1] for v in system.state], parts, system.actor_row, mirror)


def move_variables(contest: Contest) -> list[Int]:
    """For the rows of `Contest.moves`."""
    highest = max(bounds(output)[1] for output in contest.stepper.outputs)
    return [variable("kind", 0, highest), variable("lowered", 0, highest), *contest.system.state]


def blocks(columns: Array, size: int) -> Iterator[Array]:
    return (columns[..., at : at + size] for at in range(0, columns.shape[-1], size))


def padded(columns: Array) -> Array:
    """To whole vectors, which spares kernels a copy. The last column is repeated."""
    length = columns.shape[-1]
    if length % ALIGN == 0:
        return columns
    return columns.take(np.arange(length + -length % ALIGN), axis=-1, mode="clip")


def explore(
    contest: Contest, starts: Sequence[State], check: SizeCheck, pool: Executor, budget: Budget
) -> Numbering:
    census, missing = _Census(contest, check, budget), np.array(starts).T
    while True:
        census.add(missing)
        flood = _Flood(contest, census.grid(), check, budget)
        missing = flood.run(starts, pool)
        if not missing.size:
            return flood.numbering()


class _Census:
    """Finds the values that each part of a state takes, by going on only from states that show one
    for the first time. That is quick, and finds nearly all."""

    def __init__(self, contest: Contest, check: SizeCheck, budget: Budget) -> None:
        self.contest, self.check, self.budget = contest, check, budget
        self.shape = shape_of(contest.system, contest.mirror)
        *multisets, rest = parts = self.shape.parts
        #: A multiset counts as new also when it comes with another actor, or other counters.
        views = [*parts, *([*rows, *rest] for rows in multisets)]
        self._hashing = np.zeros((len(views), len(self.shape.highest)), np.int64)
        for weights, rows in zip(self._hashing, views, strict=True):
            weights[list(rows)] = np.random.default_rng(0).integers(1 << 63, size=len(rows))
        self._seen = [set[int]() for _ in views]
        self._states: list[Array] = []

    def add(self, states: Array) -> None:
        self._states.append(states)  # whatever their hashes are
        frontier = self._novel(states)
        while frontier.size:
            self._states.append(frontier)
            self.check(prod(map(len, self._seen[: len(self.shape.parts)])), 0)
            parts = blocks(frontier, self.contest.block_size)
            frontier = np.hstack([self._novel(self._successors(part)) for part in parts])

    def _successors(self, states: Array) -> Array:
        self.budget.report("measuring the game")
        moves = self.contest.moves(states)
        return moves[SUCCESSOR].compress(moves[KIND] == GOES_ON, axis=1)

    def _novel(self, states: Array) -> Array:
        states = self.shape.with_mirrors(states)
        is_novel = np.zeros(states.shape[1], bool)
        for hashes, seen in zip(self._hashing @ states, self._seen, strict=True):
            distinct, lanes = np.unique(hashes, return_index=True)
            is_novel[lanes[[key not in seen for key in distinct.tolist()]]] = True
            seen.update(distinct.tolist())
        return states[:, is_novel]

    def grid(self) -> Grid:
        states = self.shape.with_mirrors(np.hstack(self._states))
        grid = Grid(self.shape, [states[list(rows)] for rows in self.shape.parts])
        self.check(grid.size, 0)
        return grid


class _Flood:
    def __init__(self, contest: Contest, grid: Grid, check: SizeCheck, budget: Budget) -> None:
        self.contest, self.grid, self.check, self.budget = contest, grid, check, budget
        self._marks = np.zeros(grid.size, np.uint8)
        cell = variable("cell", 0, grid.size - 1)
        self._states = Kernel([cell], grid.state(cell))
        move = move_variables(contest)
        after = grid.cell(move[SUCCESSOR])
        is_new = lookup(table_of(self._marks, _EXPANDED), after.number) == _UNSEEN
        news = where(not_(after.exists), _OFF_THE_GRID, where(is_new, after.number, _NOTHING_NEW))
        self._news = Kernel(move, [where(move[KIND] == GOES_ON, news, _NOTHING_NEW)])
        self._missing = [np.zeros((len(grid.shape.highest), 0), int)]
        self._lowered = self._count = 0

    def run(self, starts: Sequence[State], pool: Executor) -> Array:
        """Some reachable states that the grid has no cell for, if there are any."""
        for start in starts:
            self._marks[self.grid.cell(start).number] = _FOUND  # type: ignore[index]
        # Most steps lead to a higher cell, so few passes are needed.
        while True:
            before = self._count
            for first in range(0, self.grid.size, _REGION):
                self._fill(first, pool)
            if self._count == before:
                return np.hstack(self._missing)

    def _fill(self, first: int, pool: Executor) -> None:
        region = self._marks[first : first + _REGION]
        while (cells := np.flatnonzero(region == _FOUND)).size:
            region[cells] = _EXPANDED
            self._count += len(cells)
            self.check(self.grid.size, self._count)
            self.budget.report(f"listing positions: {self._count:,} so far")
            parts = list(blocks(cells + first, self.contest.block_size))
            for found, missing, lowered in (pool.map if parts[1:] else map)(self._expand, parts):
                self._marks[found] = _FOUND
                self._missing += [missing] if missing.size else []
                self._lowered = max(self._lowered, lowered)

    def _expand(self, cells: Array) -> tuple[Array, Array, int]:
        moves = self.contest.moves(self._states(padded(cells)[None]))
        [news] = self._news(moves)
        lanes = np.flatnonzero(news != _NOTHING_NEW)
        is_off = news[lanes] == _OFF_THE_GRID
        off = lanes[is_off]
        missing = moves[SUCCESSOR, off[:: 1 + len(off) // 256]]
        lowered = (moves[LOWERED] * (moves[KIND] == GOES_ON)).max()
        return news[lanes[~is_off]], missing, int(lowered)

    def numbering(self) -> Numbering:
        bits = np.packbits(self._marks, bitorder="little").view(np.uint32)
        del self._marks, self._news  # before the numbering takes its memory
        return Numbering(self.grid, bits, self._lowered)
