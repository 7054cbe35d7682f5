"""`advise`: the moves of a position, ranked by the mover's chance to win."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import product
from math import factorial, prod
from typing import Any, NamedTuple

import numpy as np

from rulespec.engines.odds.contest import Contest
from rulespec.engines.odds.solver import Bounded, Solver
from rulespec.engines.odds.sweeps import TooLarge
from rulespec.engines.simulator import LANES, Simulator, Tally
from rulespec.game.notation import position_json
from rulespec.game.play import Played, checked_roll, moves
from rulespec.game.position import Position
from rulespec.game.rolls import Roll, roll_json
from rulespec.game.ruleset import Rules
from rulespec.model.model import Model
from rulespec.players.contests import Lineup, decided, lineup_of, names_in, race_of, side_numbers
from rulespec.players.estimates import Share
from rulespec.players.strategies import OPTIMAL, Strategy, StrategyLike, front_runner, strong
from rulespec.players.tables import OddsTable
from rulespec.support.budget import DEFAULT_ERROR, DEFAULT_MEMORY, Budget
from rulespec.support.caching import cached
from rulespec.support.errors import InputError
from rulespec.terms import where
from rulespec.terms.graph import size_of

MOST_SECONDS = 3600
#: The work of a second: look-ups in solving, and terms times steps in playing.
_SOLVING, _PLAYING = 320_000_000, 5_000_000_000
#: Starting and compiling take most of the first second.
_STARTING = 0.8
#: For a step of more terms than this for each second, `strong` takes too long to compile.
_LARGE_STEP = 2500
_CALL = 200  # steps that take as long as starting a job


class Ranked(NamedTuple):
    move: Played
    wins: float
    #: Guaranteed if the advice is exact, and else that of a 95% confidence interval.
    error: float


class Advice(NamedTuple):
    rules: Rules
    position: Position[int]
    roll: Roll
    #: The best first.
    moves: list[Ranked]
    #: How each player is taken to play after the move.
    strategies: list[str]
    #: How many were played after each move, unless it is exact.
    games: int = 0
    #: The share of those that did not end in time. The errors allow for any outcome of them.
    cut_off: float = 0

    @property
    def exact(self) -> bool:
        return not self.games

    def to_json(self) -> dict[str, Any]:
        moves = [
            {key: value for key, value in move.ply.to_json().items() if key != "roll"}
            | {"wins": wins, "error": error}
            for move, wins, error in self.moves
        ]
        question = {
            "position": position_json(self.rules, self.position),
            "roll": roll_json(self.roll),
        }
        about = {"exact": self.exact, "strategies": self.strategies, "games": self.games}
        return question | about | {"cut_off": self.cut_off, "moves": moves}


class Adviser:
    """It keeps its native code from one position to the next."""

    def __init__(
        self, rules: Rules, strategies: Sequence[StrategyLike], seconds: float, seed: int
    ) -> None:
        if not 0 < seconds <= MOST_SECONDS:
            raise InputError(f"the seconds must be above 0, and at most {MOST_SECONDS}")
        self.rules, self.strategies, self.seconds, self.seed = rules, strategies, seconds, seed
        self._playouts: _Playouts | None = None

    def advise(self, position: Position[int], roll: Any, budget: Budget) -> Advice:
        if roll is None and not self.rules.dictated(position):
            raise InputError("give the roll that is to be played, after the position")
        rules, roll = self.rules, checked_roll(self.rules, position, roll)
        default = OPTIMAL if len(rules.board.sides) == 2 else self._usual
        lineup = lineup_of(rules, self.strategies or [default], position, budget)
        side, legal = side_numbers(rules.board)[position.turn], moves(rules, position, roll)
        outcomes = {move: decided(move.step) for move in legal}
        known = {
            m: Bounded(1.0 if won == side else 0.0, 0.0)
            for m, (ends, won) in outcomes.items()
            if ends
        }
        ends = list(dict.fromkeys(move.after for move in legal if move not in known))
        games, cut_off, chances = 0, 0.0, self._exact(ends, side, lineup, budget)
        if chances is None:
            lineup = self._without_optimal(lineup)
            self._playouts = self._playouts or _Playouts(race_of(rules, position, lineup))
            tallies = self._playouts.tallies(ends, side, self.seconds, self.seed, budget)
            chances, games = [tally.chance() for tally in tallies], tallies[0].games
            cut_off = sum(tally.cut_off for tally in tallies) / (games * len(ends))
        by_end = dict(zip(ends, chances, strict=True))
        ranked = [Ranked(move, *(known.get(move) or by_end[move.after])) for move in legal]
        ranked.sort(key=lambda one: (-one.wins, one.error))
        names = [OPTIMAL] * len(lineup) if _common_table(lineup) else names_in(lineup)
        return Advice(rules, position, roll, ranked, names, games, cut_off)

    @cached
    def _usual(self) -> Strategy:
        system = Model(self.rules).system
        pieces = len(system.members)  # `strong` looks at each two
        size = max(size_of(system.listed, *system.successor), 2 * pieces**2)
        is_large = size > _LARGE_STEP * self.seconds
        return front_runner if is_large else strong

    def _without_optimal(self, lineup: Lineup) -> Lineup:
        if self.strategies and None in lineup:
            raise InputError(
                "optimal play from this position cannot be worked out in time: give more "
                "--seconds, name a table of `solve --save`, or name other strategies"
            )
        return [entry or self._usual for entry in lineup]

    def _exact(
        self, ends: list[Position[int]], side: int, lineup: Lineup, budget: Budget
    ) -> list[Bounded] | None:
        """None if that takes too long, or the players can stall."""
        if not ends:
            return []
        if table := _common_table(lineup):
            return [table.chances(end)[side] for end in ends]
        work = _SOLVING * self.seconds
        if _ways_forward(self.rules, ends[0]) > work / 20:
            return None
        contest, starts = race_of(self.rules, ends[0], lineup), [tuple(e.flat()) for e in ends]
        solver = Solver(contest, starts, DEFAULT_ERROR, budget)
        with suppress(TooLarge):
            values = solver.run(int(DEFAULT_MEMORY * 1e9), work)
            return [values.chances(start)[side] for start in starts] if solver.is_solved else None
        return None


def _common_table(lineup: Lineup) -> OddsTable | None:
    first: Strategy | None = lineup[0]
    is_common = first and all(entry and entry.name == first.name for entry in lineup)
    return first.table if first and is_common else None


def _ways_forward(rules: Rules, position: Position[int]) -> float:
    """About how many placings can follow without a capture. It is a quick first look."""
    ahead = [[rules.board.last + 1 - place for place in row] for row in position.pieces]
    return prod(max(1, prod(row) / factorial(len(row))) for row in ahead)


class _Outcomes(NamedTuple):
    games: int
    wins: int
    cut_off: int

    def chance(self) -> Bounded:
        low = Share(self.wins, self.games).interval[0]
        high = Share(self.wins + self.cut_off, self.games).interval[1]
        value = (self.wins + self.cut_off / 2) / self.games
        return Bounded(value, max(value - low, high - value))


class _Playouts:
    """One game a lane. All moves get the same dice, so that their differences are sharper."""

    def __init__(self, contest: Contest) -> None:
        from rulespec.terms.native.loop import Loop

        system, policies = contest.system, [policy or () for policy in contest.policies]
        longest = max(10_000, 30 * system.hints.game_length)
        self._games = games = Simulator(system, policies, False, longest, Tally(), contest.winner)
        won = where(games.finishes, games.drawn(contest.winner) + 1, 0)
        automaton = games.automaton([won, games.steps], games.ends)
        self._loop = Loop(automaton, effort=1)
        self._size = size_of(*(new for _, new in automaton.state))

    def tallies(
        self, ends: list[Position[int]], side: int, seconds: float, seed: int, budget: Budget
    ) -> list[_Outcomes]:
        """Of the games that follow each position."""

        def play(task: tuple[int, Position[int]]) -> tuple[int, int, int]:
            budget.report("playing games")
            start = tuple(task[1].flat())
            winners, steps = self._games.run(self._loop, seed, task[0], LANES, start=start)
            return (winners == side + 1).sum(), (winners == 0).sum(), steps.max() + _CALL

        with ThreadPoolExecutor(os.cpu_count()) as pool:
            results = list(pool.map(play, product([0], ends)))
            work = sum(int(steps) for *_, steps in results) * self._size
            jobs = range(1, max(2, int(_PLAYING * (seconds - _STARTING) / work)))
            results += pool.map(play, product(jobs, ends))
        sums = np.reshape(results, (jobs.stop, len(ends), -1)).sum(axis=0).tolist()
        return [_Outcomes(LANES * jobs.stop, wins, cut_off) for wins, cut_off, _ in sums]
