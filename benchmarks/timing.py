"""Timing whole processes."""

import subprocess
import sys
import time
from statistics import median

RULESPEC = [sys.executable, "-m", "rulespec"]


def once(command, limit=None, input=None):
    """The seconds and the output, or None for the seconds if it ran into the limit."""
    start = time.perf_counter()
    try:
        result = subprocess.run(
            list(map(str, command)), capture_output=True, text=True, timeout=limit, input=input
        )
    except subprocess.TimeoutExpired:
        return None, ""
    return time.perf_counter() - start, result.stdout


def rulespec(*args, runs=3):
    """The median seconds, and the last output."""
    results = [once([*RULESPEC, *args]) for _ in range(runs)]
    return median(seconds for seconds, _ in results), results[-1][1]
