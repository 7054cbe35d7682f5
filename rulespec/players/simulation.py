"""`simulate`: sharing games out among cores or machines, and adding up what they report."""

import os
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from math import sqrt
from threading import Lock
from typing import Any, NamedTuple
from uuid import uuid4

import numpy as np

from rulespec.budget import Budget
from rulespec.errors import InputError
from rulespec.game import Game, follow, sorted_choice
from rulespec.native.loop import Loop
from rulespec.players.games import LANES, NOBODY, Games, most_a_lane
from rulespec.players.strategies import Strategy, vet_strategy
from rulespec.rules.settings import Rules
from rulespec.rules.step import step
from rulespec.terms.arrays import Array
from rulespec.variants.options import Variant

MAX_ROLLS = 2_000_000
MAX_JOBS = 256
_JOBS_A_DASK_TASK = 16


class Setup(NamedTuple):
    """All that a worker needs. It pickles."""

    variant: Variant
    lineup: tuple[Strategy, ...]
    rotate: bool
    max_rolls: int
    games: int
    seed: int
    #: Tells a worker whether the code that it has compiled is for this setup.
    token: str

    def traced(self) -> Games:
        return Games(Rules(self.variant), self.lineup, self.rotate, self.max_rolls)


def setup(
    rules: Rules,
    lineup: Sequence[Strategy],
    rotate: bool,
    max_rolls: int | None,
    games: int,
    seed: int,
) -> Setup:
    board = rules.board
    if max_rolls is None:
        max_rolls = max(10_000, 30 * len(board.players) * board.pieces * board.last)
    if games < 1 or not 2 <= max_rolls <= MAX_ROLLS:
        raise InputError(f"simulate at least 1 game, and cut it off after 2 to {MAX_ROLLS:,} rolls")
    for entry in dict.fromkeys(lineup):
        vet_strategy(rules, entry)
    return Setup(rules.variant, tuple(lineup), rotate, max_rolls, games, seed, uuid4().hex)


class Share(NamedTuple):
    wins: int
    #: The finished games.
    chances: int

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95% confidence interval of the chance to win."""
        z, n = 1.959964, self.chances
        spread = z * sqrt(self.wins * (n - self.wins) / max(n, 1) + z * z / 4)
        return (self.wins + z * z / 2 - spread) / (n + z * z), (self.wins + z * z / 2 + spread) / (
            n + z * z
        )


class Simulation(NamedTuple):
    setup: Setup
    #: Wins by player and shift.
    wins: Array
    #: How many finished games had each length.
    lengths: Array
    captures: int = 0
    cut_off: int = 0

    @property
    def finished(self) -> int:
        return int(self.wins.sum())

    @property
    def rolls(self) -> int:
        return (
            int(self.lengths @ np.arange(len(self.lengths))) + self.cut_off * self.setup.max_rolls
        )

    @property
    def by_seat(self) -> list[Share]:
        return [Share(int(wins), self.finished) for wins in self.wins.sum(axis=1)]

    @property
    def by_strategy(self) -> dict[str, Share]:
        """The games that each strategy won, in whichever of its seats."""
        names = [entry.name for entry in self.setup.lineup]
        wins = dict.fromkeys(names, 0)
        for (player, shift), number in np.ndenumerate(self.wins):
            wins[names[(player + shift) % len(names)]] += int(number)
        return {name: Share(number, self.finished) for name, number in wins.items()}

    def length(self) -> dict[str, float]:
        """Of the finished games, in rolls."""
        if not self.finished:
            return {}
        rolls, running = np.arange(len(self.lengths)), np.cumsum(self.lengths)
        mean = np.average(rolls, weights=self.lengths)
        ranks = {"min": 1, "median": (self.finished + 1) // 2, "max": self.finished}
        spread = {
            "mean": float(mean),
            "sd": sqrt(np.average((rolls - mean) ** 2, weights=self.lengths)),
        }
        return spread | {name: int(np.searchsorted(running, rank)) for name, rank in ranks.items()}

    def first_game(self) -> Game:
        """The first of the games, played natively once more and then by the executed rules."""
        games = self.setup.traced()
        log = games.run(games.steps(), self.setup.seed, 0, 1, self.setup.max_rolls)
        return _followed(games.rules, list(zip(*log.tolist(), strict=True)))

    def plus(self, other: "Simulation") -> "Simulation":
        shorter, longer = sorted((self.lengths, other.lengths), key=len)
        lengths = longer + np.pad(shorter, (0, len(longer) - len(shorter)))
        sums = self.captures + other.captures, self.cut_off + other.cut_off
        return Simulation(self.setup, self.wins + other.wins, lengths, *sums)

    def to_json(self) -> dict[str, Any]:
        strategies = {
            n: {"wins": s.wins, "interval": s.interval} for n, s in self.by_strategy.items()
        }
        return {
            "variant": self.setup.variant.name,
            "games": self.finished + self.cut_off,
            "rolls": self.rolls,
            "wins": [share.wins for share in self.by_seat],
            "intervals": [share.interval for share in self.by_seat],
            "strategies": strategies,
            "captures": self.captures,
            "cut_off": self.cut_off,
            "length": self.length(),
            "lengths": {
                str(rolls): int(self.lengths[rolls]) for rolls in np.flatnonzero(self.lengths)
            },
        }


_compiled: dict[str, tuple[Games, Loop]] = {}
_compiling = Lock()


def _code(setup: Setup) -> tuple[Games, Loop]:
    """Each process compiles a setup once, and keeps the last few."""
    with _compiling:
        if setup.token not in _compiled:
            for token in list(_compiled)[:-3]:
                del _compiled[token]
            games = setup.traced()
            _compiled[setup.token] = games, games.results()
        return _compiled[setup.token]


def play_jobs(setup: Setup, jobs: range, code: tuple[Games, Loop] | None = None) -> Simulation:
    games, loop = code or _code(setup)
    size, players = LANES * games.most_a_lane, games.players
    logs = [games.run(loop, setup.seed, job, min(size, setup.games - job * size)) for job in jobs]
    winners, shifts, rolls, captures = np.concatenate(logs, axis=1)
    won = winners != NOBODY
    wins = np.bincount(winners[won] * players + shifts[won], minlength=players**2)
    lengths = np.bincount(rolls[won] + 1, minlength=1)
    return Simulation(
        setup, wins.reshape(players, -1), lengths, int(captures.sum()), int((~won).sum())
    )


def simulate(
    setup: Setup, workers: int | None, scheduler: str | None, budget: Budget
) -> Simulation:
    if workers is not None and not 1 <= workers <= MAX_JOBS:
        raise InputError(f"the number of jobs must be from 1 to {MAX_JOBS}")
    jobs = range(-(-setup.games // (LANES * most_a_lane(setup.max_rolls))))
    batch = _JOBS_A_DASK_TASK if scheduler else 1
    players = len(setup.lineup)
    total = Simulation(setup, np.zeros((players, players), int), np.zeros(1, int))
    with _dask(scheduler) if scheduler else _threads(workers) as (submit, width):
        pending: deque[Any] = deque()  # a window, so that memory does not grow with the games
        for first in range(0, len(jobs) + 4 * width * batch, batch):
            if first < len(jobs):
                pending.append(submit(play_jobs, setup, jobs[first : first + batch]))
            if pending and first >= (4 * width - 1) * batch:
                while not pending[0].done():
                    budget.report(f"{total.finished + total.cut_off:,} of {setup.games:,} games")
                    _wait(pending[0])
                total = total.plus(pending.popleft().result())
    return total


def _wait(future: Any) -> None:
    try:
        future.result(timeout=0.1)
    except TimeoutError:
        return


@contextmanager
def _threads(workers: int | None) -> Iterator[tuple[Callable[..., Any], int]]:
    """Native code runs without the interpreter lock, so threads use all cores."""
    workers = workers or os.cpu_count() or 1
    pool = ThreadPoolExecutor(workers)
    try:
        yield pool.submit, workers
    finally:
        pool.shutdown(cancel_futures=True)


@contextmanager
def _dask(address: str) -> Iterator[tuple[Callable[..., Any], int]]:
    try:
        from distributed import Client
    except ImportError:
        raise InputError("a scheduler needs Dask: install rulespec with its [dask] extra") from None
    try:
        client = Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot reach the Dask scheduler at {address}: {error}") from None
    with client:
        threads = sum(client.nthreads().values())
        if not threads:
            raise InputError(f"the Dask scheduler at {address} has no workers")
        yield client.submit, threads


def _followed(rules: Rules, path: list[tuple[int, int]]) -> Game:
    """Native pieces keep their index, where a game's choices count them in ascending order."""
    pieces: Any = rules.opening
    ordered = []
    for face, choice in path:
        ordered.append((face, sorted_choice(pieces.pieces[pieces.turn], choice)))
        pieces = step(rules, pieces, face, choice).after.position
    return follow(rules, rules.opening, ordered)
