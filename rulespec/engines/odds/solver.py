"""From a contest to each side's chance, with bounds."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from fractions import Fraction
from functools import reduce
from typing import Any, NamedTuple
from zlib import crc32

import numpy as np

from rulespec.engines.odds.backups import (
    MOST_STEPS,
    ONE,
    ONE_STEP,
    Backup,
    blank,
    first_slot,
)
from rulespec.engines.odds.contest import GOES_ON, KIND, SUCCESSOR, Contest
from rulespec.engines.odds.exploring import blocks, explore
from rulespec.engines.odds.numbering import WORD, Numbering
from rulespec.engines.odds.sweeps import KEPT_EDGES, MOST_ROUNDS, Sweeper, TooLarge, edge_to
from rulespec.engines.system import State
from rulespec.support.budget import Budget
from rulespec.terms import variable
from rulespec.terms.arrays import Array
from rulespec.terms.native.kernel import Kernel

#: Sweeps stop at changes so many times smaller than the error that is asked for.
_MARGIN = 16
#: Optimal play in more states than this gets four bytes a chance, if no error below this is asked.
_MANY, _COARSE = 10_000_000, 2e-7
#: A grid has at most about so many cells for each reachable state.
_SPARSEST = 4
_USUAL_SWEEPS = 20
_SAMPLE = 4096  # states in a digest
_FLOAT_ERROR = 2.0**-52


class Bounded(NamedTuple):
    value: float
    #: The truth is no further away than this.
    error: float


@dataclass
class Values:
    """Lower bounds, with a row for each slot."""

    numbering: Numbering
    #: By side, the chance to win.
    wins: Array
    #: The expected steps, if all is left to chance.
    steps: Array | None = None
    #: By side, the chance that no other wins. Only where a run may go on for ever.
    holds: Array | None = None

    def has(self, state: State) -> bool:
        sides = self.wins.shape[1]
        return bool(edge_to(self.numbering, sides, state) >= first_slot(sides) * sides)

    def error(self, state: State) -> float:
        """Of each side's chance, and of the chance that none wins."""
        return sum(chance.error for chance in self.chances(state))

    def chances(self, state: State) -> list[Bounded]:
        """By side."""
        one, sides = ONE[self.wins.itemsize], self.wins.shape[1]
        edge: Any = edge_to(self.numbering, sides, state)
        slot, order = edge // sides, -1 if edge % sides else 1
        wins = self.wins[slot, ::order].tolist()
        holds = wins if self.holds is None else self.holds[slot, ::order].tolist()
        found = []
        for side, low in enumerate(wins):
            other = (side + 1) % sides
            known = sum(wins) - wins[other] + max(wins[other], holds[other])
            # What is not known yet is likely to be shared as the rest is.
            value, high = Fraction(low, known or 1), Fraction(low + one - known, one)
            error = max(value - Fraction(low, one), high - value)
            found.append(Bounded(float(value), float(error) + _FLOAT_ERROR))
        return found


def _entry_bytes(is_chain: bool, states: int, error: float) -> int:
    return 8 if is_chain or states < _MANY or error < _COARSE else 4


def memory_needed(
    cells: int, states: int, sides: int, is_chain: bool, is_mirrored: bool, error: float
) -> int:
    """Roughly, in bytes. Before the states are counted, it takes few cells to be reachable."""
    states = states or cells // (_SPARSEST << is_mirrored)
    each = sides * _entry_bytes(is_chain, states, error) + 8 * is_chain + 4
    return max(cells * 9 // 8, cells // 4 + states * each + min(KEPT_EDGES, 100 * states))


class Solver:
    """It goes on from its `values`, if it is given any."""

    def __init__(
        self, contest: Contest, starts: Sequence[State], error: float, budget: Budget
    ) -> None:
        self.contest, self.starts, self.error, self.budget = contest, starts, error, budget
        self.values: Values | None = None
        self.jobs = os.cpu_count() or 1
        #: It is called now and then, and may store the values. They are lower bounds at all times.
        self.meanwhile: Callable[[], None] = lambda: None
        self._tolerance = 0

    def run(self, memory: int, most_work: float = np.inf) -> Values:
        """Until the error is small enough, or gets no smaller. Work is counted in look-ups."""
        contest, sides = self.contest, self.contest.side_count
        work_a_cell = _USUAL_SWEEPS * contest.moves_a_state * (1 if contest.mirror else sides)
        most_cells = most_work / work_a_cell

        def check(cells: int, states: int) -> None:
            kind = contest.is_chain, contest.mirror is not None, self.error
            if cells > most_cells or memory_needed(cells, states, sides, *kind) > memory:
                raise TooLarge

        with ThreadPoolExecutor(self.jobs) as pool:
            if self.values is None:
                self.values = self._blank(explore(contest, self.starts, check, pool, self.budget))
            self._widen(self.values)
            sweeper = Sweeper(contest, self.values.numbering, pool, self.jobs, self.budget)
            sweeper.meanwhile, sweeper.work_left = self.meanwhile, 3 * most_work / sides
            self._iterate(self.values, sweeper)
        return self.values

    def digest(self, numbering: Numbering) -> int:
        """Of where the moves of some states lead. Values are of use only if that is as it was."""
        word = np.flatnonzero(numbering.bits)
        word = word[:: 1 + len(word) // _SAMPLE]
        lowest = np.bitwise_count((numbering.bits[word] - 1) & ~numbering.bits[word])
        cell = variable("cell", 0, numbering.grid.size - 1)
        states = Kernel([cell], numbering.grid.state(cell))((word * WORD + lowest)[None])
        moves = self.contest.moves(states).astype(np.int64)
        moves[SUCCESSOR] *= moves[KIND] == GOES_ON
        return crc32(moves[KIND].tobytes() + moves[SUCCESSOR].tobytes())

    def _blank(self, numbering: Numbering) -> Values:
        size = _entry_bytes(self.contest.is_chain, numbering.size, self.error)
        wins = blank(numbering.size, self.contest.side_count, f"u{size}")
        steps = np.zeros(len(wins), np.uint64) if self.contest.is_chain else None
        return Values(numbering, wins, steps)

    def _widen(self, values: Values) -> None:
        """Stored values may be too coarse for the error that is asked for now."""
        if values.wins.itemsize < _entry_bytes(False, values.numbering.size, self.error):
            wins, first = self._blank(values.numbering).wins, first_slot(self.contest.side_count)
            np.multiply(values.wins[first:], np.uint64(ONE[8] // ONE[4]), out=wins[first:])
            values.wins, values.holds = wins, None

    def _iterate(self, values: Values, sweeper: Sweeper) -> None:
        backup = Backup(self.contest, len(values.wins))
        backups = [backup.compiled(values.wins, values.steps)]
        self._tolerance = int(ONE[values.wins.itemsize] * self.error / _MARGIN)
        sweeper.run(backups[0], self._tolerance)
        # Under optimal play, a trap matters only if it keeps the bounds apart.
        if (self.contest.is_chain or not self.is_solved) and _has_blank_row(values.wins):
            values.holds = self._traps(values.wins, backup, sweeper)
        if values.holds is not None:
            backups.append(backup.compiled(values.holds))
            sweeper.run(backups[1], self._tolerance)
        while self._tolerance and not self.is_solved:
            self._tolerance //= _MARGIN
            for one in backups:
                sweeper.run(one, self._tolerance)

    @property
    def is_solved(self) -> bool:
        values = self.values
        return values is not None and max(map(values.error, self.starts)) <= self.error

    def _traps(self, wins: Array, backup: Backup, sweeper: Sweeper) -> Array | None:
        """The first `holds`, if there are states in which nobody can win."""
        sides = wins.shape[1]
        can_win = (wins > 0).view(np.uint8)
        sweeper.run(backup.compiled(can_win), 0)
        if not _has_blank_row(can_win):
            return None
        is_alone = can_win.sum(axis=1, keepdims=True, dtype=np.uint8) == can_win
        is_alone[: first_slot(sides)] = False
        return np.where(is_alone, wins.dtype.type(ONE[wins.itemsize]), wins)

    def length(self, state: State) -> Bounded | None:
        """The expected steps, if all is left to chance and every run ends.

        If one more step of the iteration would raise no entry by more than r, the truth is at most
        1 / (1 - r) times what we have.
        """
        values = self.values
        if values is None or values.steps is None or values.holds is not None:
            return None
        one, sides = ONE[values.wins.itemsize], values.wins.shape[1]
        unknown = 1 - _least_sum(values.wins) / one
        residual = unknown + MOST_ROUNDS * self._tolerance / one + 4 / ONE_STEP
        if residual >= 1 or values.steps.max() >= MOST_STEPS * ONE_STEP:
            return None
        low = int(values.steps[edge_to(values.numbering, sides, state) // sides]) / ONE_STEP
        return Bounded(low, low * residual / (1 - residual))


def _least_sum(table: Array) -> int:
    """Over the rows of states."""
    columns = table[first_slot(table.shape[1]) :].T
    return min(
        int(reduce(np.add, part.astype(np.uint64)).min()) for part in blocks(columns, 1 << 16)
    )


def _has_blank_row(table: Array) -> bool:
    return _least_sum(table) == 0
