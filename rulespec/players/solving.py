"""`solve`: each player's chance to win, and the expected length, within guaranteed bounds."""

import os
import time
from collections.abc import Sequence
from contextlib import suppress
from math import inf
from typing import Any, Literal, NamedTuple

from rulespec.engines.odds.solver import Solver
from rulespec.engines.odds.sweeps import TooLarge
from rulespec.game.notation import PositionLike, position_json, position_text
from rulespec.game.position import Position
from rulespec.game.ruleset import Rules
from rulespec.game.scene import Scene
from rulespec.players.comparing import simulate_each
from rulespec.players.contests import (
    Lineup,
    lineup_of,
    names_in,
    race_of,
    side_numbers,
    too_large,
    whole_game_of,
)
from rulespec.players.setups import Plan, starting_position
from rulespec.players.strategies import OPTIMAL, StrategyLike
from rulespec.players.tables import OddsTable
from rulespec.players.workers import MAX_JOBS
from rulespec.support.budget import Budget
from rulespec.support.errors import InputError
from rulespec.support.files import PathLike, is_same_file

SMALLEST_ERROR, LARGEST_ERROR = 1e-12, 0.1
_SAVE_EVERY = 300  # seconds
#: With more positions, the length of optimal games is sampled, from so many.
_MOST_FOR_LENGTH, _GAMES = 2_000_000, 200_000


class Options(NamedTuple):
    strategies: Sequence[StrategyLike] | None
    start: PositionLike | None
    error: float
    #: In GB.
    memory: float
    jobs: int | None
    save: PathLike | None


class Length(NamedTuple):
    """The expected number of rolls."""

    mean: float
    #: Guaranteed if it `is_exact`, and else half of a 95% confidence interval.
    error: float
    is_exact: bool


class Solution(NamedTuple):
    table: OddsTable
    #: By player. A side's win counts for each of its players.
    wins: list[float]
    #: No chance is further than this from the truth.
    error: float
    #: Whether, played so, a game may come to a position from which it never ends.
    can_be_endless: bool
    #: None if games may go on for ever, or for too long to tell.
    length: Length | None

    @property
    def verdict(self) -> Literal["solved", "unknown"]:
        """It is unknown if the error cannot be made as small as was asked."""
        return "solved" if self.table.is_solved else "unknown"

    @property
    def positions(self) -> int:
        return self.table.values.numbering.size

    @property
    def endless(self) -> float:
        """The chance that nobody wins."""
        left = 1 - sum(self.wins[side[0]] for side in self.table.rules.board.sides)
        return 0.0 if self.table.values.holds is None else max(0.0, left)

    def to_json(self) -> dict[str, Any]:
        table, length = self.table, self.length
        return {
            "verdict": self.verdict,
            "variant": table.rules.variant.name,
            "start": position_json(table.rules, table.start),
            "strategies": table.strategies,
            "wins": self.wins,
            "error": self.error,
            "positions": self.positions,
            "can_be_endless": self.can_be_endless,
            "endless": self.endless,
            "length": length and length.mean,
            "length_error": length and length.error,
            "length_is_exact": length and length.is_exact,
        }


def solve(rules: Rules, options: Options, resumed: OddsTable | None, budget: Budget) -> Solution:
    _check(options, resumed)
    if resumed:
        resumed.check_rules(rules)
    given = resumed.start if resumed and options.start is None else options.start
    start = starting_position(rules, given)
    if any(map(Scene(rules, start).won, rules.board.players)):
        raise InputError("somebody has already won there; `advise` tells who may finish next")
    default = OPTIMAL if len(rules.board.sides) == 2 else "random"
    named = options.strategies or (resumed.strategies if resumed else [default])
    run = _Run(rules, start, lineup_of(rules, named, start, budget), options, budget)
    if resumed:
        run.resume(resumed)
    table = run.finished()
    chances = table.values.chances(run.state)
    wins = [chances[side].value for side in side_numbers(rules.board)]
    error = table.values.error(run.state)
    length = run.length(table)
    return Solution(table, wins, error, run.can_be_endless, length)


def _check(options: Options, resumed: OddsTable | None) -> None:
    if not SMALLEST_ERROR <= options.error <= LARGEST_ERROR:
        raise InputError(f"the error must be from {SMALLEST_ERROR:g} to {LARGEST_ERROR:g}")
    if not 0 < options.memory < 1e6:
        raise InputError(f"the memory is a number of GB above 0, not {options.memory}")
    if options.jobs is not None and not 1 <= options.jobs <= MAX_JOBS:
        raise InputError(f"the number of jobs must be from 1 to {MAX_JOBS}")
    save = options.save
    is_taken = save and os.path.isfile(save) and os.path.getsize(save)
    if save and is_taken and not (resumed and is_same_file(save, resumed.path)):
        advice = f"go on with --resume {save} if it holds a table, or choose another name"
        raise InputError(f"--save would replace {save}; {advice}")


class _Run:
    def __init__(
        self, rules: Rules, start: Position[int], lineup: Lineup, options: Options, budget: Budget
    ) -> None:
        self.rules, self.start, self.lineup = rules, start, lineup
        self.options, self.budget = options, budget
        contest = race_of(rules, start, lineup)
        self.state = contest.system.start
        self.solver = Solver(contest, [self.state], options.error, budget)
        self.solver.jobs = options.jobs or self.solver.jobs
        self.solver.meanwhile = self._save_at_times
        self._saved, self.can_be_endless = time.monotonic(), False
        #: That within which a resumed table was already solved.
        self._stored_error: float | None = None

    def resume(self, table: OddsTable) -> None:
        if table.start != self.start:
            raise InputError(f"the table {table.path} is solved from {position_text(table.start)}")
        solver, values = self.solver, table.values
        is_mirrored = values.numbering.grid.shape.mirror is not None
        if (
            table.strategies != names_in(self.lineup)
            or is_mirrored > (solver.contest.mirror is not None)
            or table.digest != solver.digest(values.numbering)
        ):
            names = ", ".join(table.strategies)
            raise InputError(f"the table {table.path} is for the strategies {names}, as they were")
        solver.values, self._stored_error = values, table.error if table.is_solved else None

    def finished(self) -> OddsTable:
        # The bound on the length comes only of a sweep.
        is_done = self._stored_error and self.solver.is_solved and not self.solver.contest.is_chain
        try:
            if not is_done:
                self.solver.run(int(self.options.memory * 1e9))
        except TooLarge:
            raise too_large(self.rules, self.start, self.lineup, self.options.memory) from None
        except MemoryError:
            raise InputError("this machine has too little memory to solve the game") from None
        except BaseException:
            self._save(is_solved=False)
            raise
        self._save(self.solver.is_solved)
        return self._table(self.solver.is_solved)

    def _table(self, is_solved: bool) -> OddsTable:
        values = self.solver.values
        assert values is not None
        with Budget(inf):  # what was worked out in time is not lost to the deadline
            digest = self.solver.digest(values.numbering)
        about = self.options.error, is_solved, digest
        return OddsTable(self.rules, self.start, names_in(self.lineup), values, *about)

    def _save(self, is_solved: bool) -> None:
        if self.options.save and self.solver.values:
            table = self._table(is_solved)
            if self._stored_error and not is_solved:  # its bounds have only got closer
                table.error, table.is_solved = self._stored_error, True
            table.save(self.options.save)
        self._saved = time.monotonic()

    def _save_at_times(self) -> None:
        if time.monotonic() - self._saved > _SAVE_EVERY:
            self._save(is_solved=False)

    def length(self, table: OddsTable) -> Length | None:
        """Under optimal play, of the games in which the table's best moves are played."""
        self.can_be_endless = table.values.holds is not None
        rules, solver = self.rules, self.solver
        goes_on = rules.variant.play_on and len(rules.board.sides) > 2
        if solver.contest.is_chain and (self.can_be_endless or not goes_on):
            return self._length_by(solver)
        if not table.is_solved:
            return None
        lineup = [entry or table.strategy(OPTIMAL) for entry in self.lineup]
        if table.values.numbering.size <= _MOST_FOR_LENGTH:
            contest = (whole_game_of if goes_on else race_of)(rules, self.start, lineup)
            solver = Solver(contest, [self.state], max(self.options.error, 1e-9), self.budget)
            solver.jobs = self.solver.jobs
            with suppress(TooLarge):
                values = solver.run(int(self.options.memory * 1e9))
                self.can_be_endless |= values.holds is not None
                return self._length_by(solver)
        return self._sampled_length(lineup)

    def _length_by(self, solver: Solver) -> Length | None:
        length = solver.length(self.state)
        return length and Length(*length, True)

    def _sampled_length(self, lineup: Sequence[Any]) -> Length | None:
        plan = Plan(_GAMES, lineup, self.start, jobs=self.options.jobs)
        [games] = simulate_each([self.rules], plan, self.budget)
        if games.cut_off:
            return None
        mean, interval = games.mean_length.estimate()
        return Length(mean, interval[1] - mean, False) if interval else None
