"""One step of value iteration for one state, in whole numbers that are always rounded down.

Every table starts at 0, and so holds lower bounds at all times. What no side is yet known to win
is the error.
"""

from collections.abc import Sequence
from functools import reduce
from operator import mul
from typing import TYPE_CHECKING, Any

import numpy as np

from rulespec.engines.odds.contest import WON, Contest
from rulespec.terms import (
    Int,
    Term,
    any_of,
    as_int,
    count,
    maximum,
    minimum,
    pick,
    total,
    variable,
    where,
)
from rulespec.terms.arrays import Array
from rulespec.terms.tables import divided, flipped, lookup, table_of

if TYPE_CHECKING:
    from rulespec.terms.native.in_place import InPlace, Store

#: The fixed-point number 1, by the bytes of a table's entries. One byte says only "above 0".
ONE = {1: 1, 4: 2**32 - 1, 8: 2**52}
ONE_STEP = 2**32
MOST_STEPS = 2**24

#: Where a record has the edge to its own state.
OWN = -2

_RECIPROCAL = 2**63


def first_slot(sides: int) -> int:
    """The slots before it are those of the kinds of move."""
    return WON + sides


def blank(states: int, sides: int, dtype: Any) -> Array:
    """A row for each slot, and a column for each side."""
    table = np.zeros((first_slot(sides) + states, sides), dtype)
    table[WON : first_slot(sides)] = np.identity(sides, dtype) * ONE[table.itemsize]
    return table


class Backup:
    """An edge is where a slot's row begins in the flattened table, plus 1 if the sides change
    places. A record has an edge for each choice and chance, the state's own, and its actor."""

    def __init__(self, contest: Contest, slots: int) -> None:
        self.contest, self.sides, system = contest, contest.side_count, contest.system
        names = [*(f"edge{n}" for n in range(contest.moves_a_state)), "own"]
        *edges, self.own = (variable(name, 0, slots * self.sides - 1) for name in names)
        self.inputs = [*edges, self.own, system.actor]
        self.is_optimal = contest.is_optimal(system.actor)
        self.weights = list(system.odds.values())
        self.by_chance = [edges[n :: len(self.weights)] for n in range(len(self.weights))]

    def compiled(self, chances: Array, steps: Array | None = None) -> "InPlace":
        """It raises a state's entries, and gives the largest change."""
        from rulespec.terms.native.in_place import InPlace, Store

        one = ONE[chances.itemsize]
        table = table_of(chances.reshape(-1), one)
        parts = [self._parts(table, rank) for rank in range(self.sides)]
        stores = []
        for rank, by_chance in enumerate(parts):
            entry = self._entry(self.own, rank)
            stores.append(
                Store(table, entry, maximum(self._joined(by_chance, one), lookup(table, entry)))
            )
        changes = [_rise(store) for store in stores]
        if steps is not None:
            table = table_of(steps, ONE_STEP * MOST_STEPS)
            read = lambda edge: lookup(table, divided(edge, self.sides))  # noqa: E731
            parts.append([total(map(read, edges)) for edges in self.by_chance])
            # A run counts as far as it is known to end, so that endless ones do no harm.
            ends = divided(total(store.value for store in stores), one // ONE_STEP)
            new = minimum(ends + self._joined(parts[-1], table.high), table.high)
            stores.append(Store(table, divided(self.own, self.sides), new))
            changes.append(_rise(stores[-1]) * (one // ONE_STEP))
        first = [part for by_chance in zip(*parts, strict=True) for part in by_chance]
        return InPlace(self.inputs, stores, minimum(reduce(maximum, changes), one), first)

    def _entry(self, edge: Int, rank: int) -> Int:
        """Where a side's chance is. With optimal play, the actor's side has rank 0."""
        contest = self.contest
        side = (
            rank if contest.is_chain else flipped(pick(contest.system.actor, contest.sides), rank)
        )
        return flipped(edge, side) if self.sides == 2 else edge + side

    def _parts(self, table: Term, rank: int) -> list[Int]:
        """By chance, the best move's value, or else the sum over the moves that are played."""
        best = minimum if rank else maximum
        rows = [[lookup(table, self._entry(e, rank)) for e in edges] for edges in self.by_chance]
        return [where(self.is_optimal, reduce(best, row), total(row)) for row in rows]

    def _joined(self, parts: list[Int], one: int) -> Int:
        if one == 1:
            return as_int(any_of(part > 0 for part in parts))
        if self.is_optimal is True:
            return divided(total(map(mul, parts, self.weights)), sum(self.weights))
        shares = map(self._share, self.weights, self.by_chance)
        return divided(total(map(mul, parts, shares)), _RECIPROCAL)

    def _share(self, weight: int, edges: Sequence[Int]) -> Int:
        whole = sum(self.weights)
        shares = [_RECIPROCAL * weight // (whole * max(n, 1)) for n in range(len(edges) + 1)]
        moves = where(self.is_optimal, 1, count(edge != 0 for edge in edges))
        return lookup(table_of(np.array(shares, np.uint64)), moves)


def _rise(store: "Store") -> Int:
    return store.value - lookup(store.table, store.index)
