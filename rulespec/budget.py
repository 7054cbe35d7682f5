"""The time that a question may take, and a way to say what is going on meanwhile."""

import math
import time
from collections.abc import Callable

from rulespec.errors import InputError, OutOfTime

DEFAULT_TIMEOUT = 120.0
SWEEP_TIMEOUT = 1800.0
ANSWER_TIMEOUT = 10.0

Progress = Callable[[str], None]


class Budget:
    """Only the deadline reads the clock. Effort is counted in work, so that answers repeat."""

    def __init__(self, timeout: float = DEFAULT_TIMEOUT, progress: Progress | None = None) -> None:
        if not timeout >= 0:
            raise InputError(f"the timeout must be a number of seconds, 0 or more, not {timeout}")
        self._deadline = time.monotonic() + timeout
        self._progress = progress

    @property
    def spent(self) -> bool:
        return time.monotonic() >= self._deadline

    def check(self) -> None:
        if self.spent:
            raise OutOfTime

    def cancel(self) -> None:
        """Stops the work of other threads."""
        self._deadline = -math.inf

    def report(self, activity: str) -> None:
        self.check()
        if self._progress:
            self._progress(activity)
