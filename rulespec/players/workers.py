"""Sharing a simulation's games out among cores or machines."""

import os
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from itertools import islice
from threading import Lock
from typing import Any

import numpy as np

from rulespec.budget import Budget
from rulespec.errors import InputError
from rulespec.native.loop import Loop
from rulespec.players.games import LANES, NOBODY, Games, most_a_lane
from rulespec.players.simulation import Setup, Simulation

MAX_JOBS = 256
_JOBS_A_DASK_TASK = 16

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
        futures = (submit(play_jobs, setup, jobs[at : at + batch]) for at in jobs[::batch])
        pending = deque(islice(futures, 4 * width))  # a window, so that memory stays the same
        while pending:
            budget.report(f"{total.finished + total.cut_off:,} of {setup.games:,} games")
            with suppress(TimeoutError):
                total = total.plus(pending[0].result(timeout=0.1))
                pending.popleft()
                pending.extend(islice(futures, 1))
    return total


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
