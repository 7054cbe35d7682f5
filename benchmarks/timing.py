"""Timing whole processes."""

import json
import os
import subprocess
import sys
import time
from statistics import median
from typing import NamedTuple

RULESPEC = [sys.executable, "-m", "rulespec"]


class Run(NamedTuple):
    seconds: float
    output: str
    #: None if it ran into the limit.
    code: int | None


def once(command, limit=None):
    start = time.perf_counter()
    try:
        result = subprocess.run(
            list(map(str, command)), capture_output=True, text=True, timeout=limit
        )
    except subprocess.TimeoutExpired:
        return Run(limit, "", None)
    return Run(time.perf_counter() - start, result.stdout, result.returncode)


def repeated(command, runs, limit=None):
    """The last run, with the median seconds. One that fails or takes long is not repeated."""
    results = [once(command, limit)]
    if results[0].code in (0, 1, 3) and results[0].seconds < 5:
        results += [once(command, limit) for _ in range(runs - 1)]
    return results[-1]._replace(seconds=median(run.seconds for run in results))


def rulespec(*args, runs=3):
    """The median seconds, and the last output."""
    run = repeated([*RULESPEC, *args], runs)
    assert run.code in (0, 1, 3), args
    return run.seconds, run.output


def measured(name, command):
    """Of a solver: player 0's chance, its seconds, and its peak memory in MB."""
    began = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    seconds, memory = time.perf_counter() - began, usage.ru_maxrss * 1024 / 1e6
    assert status == 0, f"{name} failed"
    answer = json.loads(output.splitlines()[-1])
    print(
        f"{name}: {seconds:.1f} s ({usage.ru_utime + usage.ru_stime:.1f} s of CPU), {memory:,.0f} "
        f"MB, {answer['positions']:,} positions, player 0 wins {answer['wins'][0]:.7f}",
        flush=True,
    )
    return answer["wins"][0], seconds, memory
