"""The time that a question may take, and a way to say what is going on meanwhile."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from contextvars import ContextVar
from threading import Thread, local
from typing import TYPE_CHECKING, Self, TypeVar

from rulespec.support.errors import InputError, OutOfTime

if TYPE_CHECKING:
    from concurrent.futures import Future

DEFAULT_TIMEOUT = 120.0
IDENTIFY_TIMEOUT = 600.0
SWEEP_TIMEOUT = 1800.0
ANSWER_TIMEOUT = 10.0
#: Of `solve`: the error of a chance, and the memory in GB.
DEFAULT_ERROR, DEFAULT_MEMORY = 1e-6, 4.0
#: Searches stop at the deadline. Other work gets this much longer, to hand in what is known.
GRACE = 0.25

Progress = Callable[[str], None]
T = TypeVar("T")

_current: ContextVar[Budget | None] = ContextVar("budget", default=None)


class Budget:
    """Only the deadline reads the clock. Effort is counted in work, so that answers repeat.

    Inside `with budget:`, the deadline also holds for code that is not handed the budget, such as
    tracing and compiling, through `checkpoint`.
    """

    def __init__(self, timeout: float = DEFAULT_TIMEOUT, progress: Progress | None = None) -> None:
        self._deadline = time.monotonic() + checked_seconds(timeout)
        self._progress, self._thread = progress, local()
        #: Of the time that is left, what one question may take while others wait.
        self.fair_share = 1 / 3

    def __enter__(self) -> Self:
        self._token = _current.set(self)
        return self

    def __exit__(self, *_: object) -> None:
        _current.reset(self._token)

    def adopt_thread(self) -> None:
        """Makes this the budget of the calling thread, for good."""
        _current.set(self)

    @property
    def left(self) -> float:
        return min(self._deadline, self._cut) - time.monotonic()

    @property
    def is_spent(self) -> bool:
        """Its grace too, however it is shared."""
        return time.monotonic() > self._deadline + GRACE

    @property
    def _cut(self) -> float:
        return getattr(self._thread, "deadline", math.inf)

    @contextmanager
    def limited(self, seconds: float) -> Iterator[None]:
        """Inside, this thread's searches and solvers have at most so long."""
        before = self._cut
        self._thread.deadline = min(before, time.monotonic() + seconds)
        try:
            yield
        finally:
            self._thread.deadline = before

    def share(self, share: float | None = None) -> AbstractContextManager[None]:
        """So much of the time that is left, or a fair share. A share is not shared again."""
        is_shared = self._cut < math.inf
        return self.limited(math.inf if is_shared else (share or self.fair_share) * self.left)

    def check(self) -> None:
        if self.left <= 0:
            raise OutOfTime

    def cancel(self) -> None:
        """Stops the work of other threads."""
        self._deadline = -math.inf

    def report(self, activity: str) -> None:
        self.check()
        if self._progress:
            self._progress(activity)


def checked_seconds(timeout: float) -> float:
    if not timeout >= 0:
        raise InputError(f"the timeout must be a number of seconds, 0 or more, not {timeout}")
    return timeout


def checkpoint() -> None:
    """Raises `OutOfTime` if the current budget and its grace are spent."""
    budget = _current.get()
    if budget is not None and budget.is_spent:
        raise OutOfTime


def fulfil(future: Future[T], work: Callable[[], T]) -> None:
    try:
        future.set_result(work())
    except BaseException as error:
        future.set_exception(error)


def awaited(future: Future[T]) -> T:
    """Its result. The deadline and Ctrl-C end the waiting, though not the work."""
    while not future.done():
        checkpoint()
        with suppress(TimeoutError):
            future.exception(timeout=0.02)
    return future.result()


def in_background(work: Callable[[], T]) -> T:
    """For a library call that may take long, and cannot be interrupted."""
    from concurrent.futures import Future

    future: Future[T] = Future()
    Thread(target=fulfil, args=(future, work), daemon=True).start()
    return awaited(future)
