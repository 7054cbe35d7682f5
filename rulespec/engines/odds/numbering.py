"""Giving states numbers without keeping the states.

A state has parts: each multiset, and the rest. A `Catalog` numbers the values of one part, a `Grid`
has a cell for each combination, and a `Numbering` gives the reachable cells consecutive slots.
All is written in terms, so it runs natively and on plain numbers alike.
"""

from collections.abc import Iterator, Sequence
from math import prod
from typing import Any, NamedTuple

import numpy as np

from rulespec.engines.odds.contest import mirrored
from rulespec.support.caching import cached
from rulespec.terms import Bool, Int, Term, all_of, clamp, sort, total, where
from rulespec.terms.arrays import Array
from rulespec.terms.tables import bit_count, divided, lookup, shifted_right, table_of

WORD = 32  # cells
_CELLS_AT_ONCE = 1 << 22


class Shape(NamedTuple):
    """What a numbering needs to know of a system."""

    #: The highest value of each row of the state. The lowest is 0.
    highest: Sequence[int]
    #: The rows of each multiset, and last the other rows.
    parts: Sequence[Sequence[int]]
    actor_row: int
    #: As `Contest.mirror`.
    mirror: Sequence[int] | None

    def with_mirrors(self, states: Array) -> Array:
        if self.mirror is None:
            return states
        return np.hstack([states, mirrored(list(states), self.mirror, self.actor_row)])


class Catalog:
    """Some columns, in order by their last row first. So a multiset that rises gets a higher
    number, and those with the same highest members stand together."""

    def __init__(self, columns: Array, highest: Sequence[int]) -> None:
        columns = columns[:, np.lexsort(columns)]
        self.columns = columns[:, np.r_[True, (np.diff(columns) != 0).any(axis=0)]]
        self.highest, self.size = highest, self.columns.shape[1]

    @cached
    def _trie(self) -> list[tuple[list[int], Term]]:
        """Each level takes a node and as many rows as a table of fair size can, and gives the next
        node. The number after the last node stands for what is not here."""
        most, rows = min(max(128 * self.size, 1 << 12), 1 << 22), list(range(len(self.highest)))
        levels, nodes = [], np.zeros(self.size, np.int64)
        while rows:
            taken, size = list[int](), int(nodes[-1]) + 2
            while rows and (not taken or size * (self.highest[rows[-1]] + 1) <= most):
                taken.append(row := rows.pop())
                nodes = nodes * (self.highest[row] + 1) + self.columns[row]
                size *= self.highest[row] + 1
            used, nodes = np.unique(nodes, return_inverse=True)
            table = np.full(size, len(used), np.int32)
            table[used] = range(len(used))
            levels.append((taken, table_of(table)))
        return levels

    def number(self, values: Sequence[Int]) -> Int:
        """`size` for values that it lacks."""
        if list(self.highest) == [self.size - 1]:
            return values[0]
        node: Int = 0
        for rows, table in self._trie:
            for row in rows:
                node = node * (self.highest[row] + 1) + values[row]
            node = lookup(table, node)
        return node

    def values(self, number: Int) -> list[Int]:
        return [lookup(table_of(row.astype(np.int32)), number) for row in self.columns]


class Cell(NamedTuple):
    number: Int
    is_mirrored: Bool
    exists: Bool


class Grid:
    """It has a row for each value of the first multiset. Of a state and its mirror image, it holds
    the one whose first multiset is the higher, or else in which the first actor acts."""

    def __init__(self, shape: Shape, columns: Sequence[Array]) -> None:
        self.shape = shape
        self.catalogs = [
            Catalog(values, [shape.highest[row] for row in rows])
            for rows, values in zip(shape.parts, columns, strict=True)
        ]
        if shape.mirror:
            self.catalogs[1] = self.catalogs[0]
        self.rows, *sizes = (catalog.size for catalog in self.catalogs)
        #: The cells for one value of the first two multisets.
        self.depth = prod(sizes[1:])
        self.width = -(-prod(sizes) // WORD) * WORD
        self.size = self.rows * self.width

    def cell(self, state: Sequence[Int], is_sorted: bool = True) -> Cell:
        shape, (*multisets, rest) = self.shape, self.shape.parts
        state = [clamp(value, 0, high) for value, high in zip(state, shape.highest, strict=True)]
        members = [[state[row] for row in rows] for rows in multisets]
        numbers = [
            catalog.number(values if is_sorted else sort(values))
            for catalog, values in zip(self.catalogs, members, strict=False)
        ]
        swaps = shape.mirror is not None and numbers[0] < numbers[1] + state[shape.actor_row]
        if shape.mirror:
            other = mirrored(state, shape.mirror, shape.actor_row)
            state = [where(swaps, new, old) for old, new in zip(state, other, strict=True)]
            numbers = [where(swaps, a, b) for a, b in zip(numbers[::-1], numbers, strict=True)]
        numbers.append(self.catalogs[-1].number([state[row] for row in rest]))
        exists = all_of(n < c.size for n, c in zip(numbers, self.catalogs, strict=True))
        cell = total(n * stride for n, stride in zip(numbers, self._strides, strict=True))
        return Cell(cell, swaps, exists)

    @cached
    def _strides(self) -> list[int]:
        sizes = [catalog.size for catalog in self.catalogs]
        return [self.width, *(prod(sizes[n + 1 :]) for n in range(1, len(sizes)))]

    def state(self, cell: Int) -> list[Int]:
        found: dict[int, Int] = {}
        for rows, catalog, stride in zip(
            self.shape.parts, self.catalogs, self._strides, strict=True
        ):
            found.update(zip(rows, catalog.values(divided(cell, stride)), strict=True))
            cell %= stride
        return [found[row] for row in sorted(found)]


class Numbering:
    """`bits` has one for each cell of the grid, set if that is reachable. No step lowers a member
    of a multiset that is above `lowered`."""

    def __init__(self, grid: Grid, bits: Array, lowered: int) -> None:
        self.grid, self.bits, self.lowered = grid, bits, lowered
        self._counts = np.bitwise_count(bits).astype(np.uint32)
        np.cumsum(self._counts, out=self._counts)
        self.size = int(self._counts[-1])

    def slot(self, cell: Int) -> tuple[Int, Bool]:
        """How many reachable cells come before this one, and whether it is reachable."""
        word = divided(cell, WORD)
        onwards = shifted_right(lookup(table_of(self.bits, 2**WORD - 1), word), cell % WORD)
        through = lookup(table_of(self._counts, self.size), word)
        return clamp(through - bit_count(onwards), 0, self.size - 1), onwards % 2 == 1

    def cells(self, firsts: range, seconds: range) -> Iterator[Array]:
        """The reachable ones with these numbers of the first two multisets, the highest first."""
        grid, (left, right) = (
            self.grid,
            (self.grid.depth * n for n in (seconds.start, seconds.stop)),
        )
        bytes_ = self.bits.view(np.uint8).reshape(grid.rows, -1)
        dtype: Any = np.min_scalar_type(-grid.size)
        height = max(1, _CELLS_AT_ONCE // (right - left))
        for stop in range(firsts.stop, firsts.start, -height):
            start = max(stop - height, firsts.start)
            flags = np.unpackbits(bytes_[start:stop, left // 8 : right // 8 + 1], 1, None, "little")
            rows, offsets = flags[:, left % 8 :][:, : right - left].view(bool).nonzero()
            yield ((rows + start) * grid.width + offsets + left)[::-1].astype(dtype)
