"""Sharing a simulation's games out among cores or machines."""

import os
from collections import deque
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial
from itertools import islice
from threading import Lock

import numpy as np

from rulespec.engines.simulator import LANES, most_a_lane
from rulespec.players.cluster import POLL, Pool, cluster
from rulespec.players.places import ranked, tally_places
from rulespec.players.setups import Code, Setup
from rulespec.players.simulation import Simulation
from rulespec.support.budget import Budget
from rulespec.support.errors import InputError
from rulespec.terms.native.loop import Loop

MAX_JOBS = 256
_JOBS_A_DASK_TASK = 16

_compiled: dict[str, tuple[Code, Loop]] = {}
_compiling = Lock()


def _compile(setup: Setup) -> tuple[Code, Loop]:
    code = setup.code()
    return code, code.simulator.results()


def _code(setup: Setup) -> tuple[Code, Loop]:
    """Each worker of a cluster compiles a setup once, and keeps the last few."""
    with _compiling:
        if setup.token not in _compiled:
            for token in list(_compiled)[:-3]:
                del _compiled[token]
            _compiled[setup.token] = _compile(setup)
        return _compiled[setup.token]


def play_jobs(setup: Setup, jobs: range, code: tuple[Code, Loop] | None = None) -> Simulation:
    (games, countings), loop = code or _code(setup)
    size = LANES * games.most_a_lane
    logs = [games.run(loop, setup.seed, job, min(size, setup.games - job * size)) for job in jobs]
    outcomes, shifts, steps, captures, turns, choices, *sums, lanes = np.concatenate(logs, axis=1)
    done, rolls, rest = outcomes > 0, steps + 1, iter(sums)
    order = ranked(setup.variant, outcomes - 1)
    places = tally_places(setup.variant, order[:, done], shifts[done])
    rows = [None, done, rolls * done, captures, turns, choices]
    rows += [done & (order[0] == side) for side in range(places.shape[1])]
    for counting in countings:
        rows += counting.of_games([next(rest) for _ in counting.tallies], rolls)
    by_lane = np.array([np.bincount(lanes, row, LANES) for row in rows], float)
    return Simulation(setup, places, np.bincount(rolls[done], minlength=1), by_lane)


def simulate(
    setup: Setup, workers: int | None, scheduler: str | None, budget: Budget
) -> Simulation:
    if workers is not None and not 1 <= workers <= MAX_JOBS:
        raise InputError(f"the number of jobs must be from 1 to {MAX_JOBS}")
    jobs = range(-(-setup.games // (LANES * most_a_lane(setup.max_rolls))))
    batch = _JOBS_A_DASK_TASK if scheduler else 1
    total: Simulation | None = None
    if scheduler and workers:
        raise InputError("a cluster has its own threads, so give a scheduler or jobs, not both")
    with cluster(scheduler) if scheduler else _threads(setup, workers) as pool:
        futures = (pool.submit(play_jobs, setup, jobs[at : at + batch]) for at in jobs[::batch])
        pending = deque(islice(futures, 4 * pool.width))  # a window, so that memory stays the same
        while pending:
            budget.report(f"{total.games if total else 0:,} of {setup.games:,} games")
            with suppress(TimeoutError):
                part = pool.result(pending[0])
                total = total.plus(part) if total else part
                pending.popleft()
                pending.extend(islice(futures, 1))
    assert total is not None
    return total


@contextmanager
def _threads(setup: Setup, workers: int | None) -> Iterator[Pool]:
    """Native code runs without the interpreter lock, so threads use all cores."""
    code, workers = _compile(setup), workers or os.cpu_count() or 1
    executor = ThreadPoolExecutor(workers)
    try:
        yield Pool(partial(executor.submit, code=code), lambda job: job.result(POLL), workers)
    finally:
        code[1].stop()
        executor.shutdown(cancel_futures=True)
