"""Printing. Users' text is never read as markup, and cannot carry control codes."""

from __future__ import annotations

import json
import re
import shutil
import signal
import sys
import textwrap
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import zip_longest
from os import environ
from threading import Event, Thread, current_thread, main_thread
from typing import TYPE_CHECKING, Any

import click

from rulespec.support.errors import OutOfTime
from rulespec.support.words import plural as plural

if TYPE_CHECKING:
    from rulespec.drawing.text import Line
    from rulespec.support.budget import Progress

HOLDS, FAILS, BAD_INPUT, UNDECIDED = 0, 1, 2, 3

_COLOURS = ("bright_red", "bright_blue", "green", "yellow", "magenta", "cyan", "white", "red")
_VERDICTS = {HOLDS: "green", FAILS: "red", UNDECIDED: "yellow"}
_EXIT_CODES = {
    **dict.fromkeys(("proved", "found", "same", "legal", "conforms", "fits", "solved"), HOLDS),
    **dict.fromkeys(("violated", "unreachable", "different", "illegal", "differs"), FAILS),
    "unknown": UNDECIDED,
}
_GAP = 4  # between blocks that stand side by side
_ALARM_AFTER = 0.6  # seconds past the deadline
_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")


def exit_code(verdict: str) -> int:
    return _EXIT_CODES[verdict]


def plain(text: str) -> str:
    return _CONTROL.sub(lambda match: repr(match[0])[1:-1], text)


def styled(text: str, **style: Any) -> str:
    return plain(text) if environ.get("NO_COLOR") else click.style(plain(text), **style)


def verdict_text(verdict: str, width: int = 0) -> str:
    return styled(verdict.ljust(width), fg=_VERDICTS[exit_code(verdict)], bold=True)


def columns() -> int:
    return min(shutil.get_terminal_size((100, 24)).columns, 100)


def wrapped(text: str, indent: int = 0, hang: int = 0) -> list[str]:
    return textwrap.wrap(
        text,
        max(columns(), 40, indent + 24),
        initial_indent=" " * indent,
        subsequent_indent=" " * (indent + hang),
        break_long_words=False,
        break_on_hyphens=False,
    )


def say(text: str = "", indent: int = 0, hang: int = 0, **style: Any) -> None:
    """A paragraph, wrapped to the terminal."""
    lines = wrapped(text, indent, hang)
    click.echo("\n".join(styled(line, **style) if style else plain(line) for line in lines))


def say_verdict(verdict: str, sentence: str = "") -> None:
    text = "\n".join(wrapped(f"{verdict}: {sentence}" if sentence else verdict, hang=2))
    click.echo(verdict_text(verdict) + plain(text.removeprefix(verdict)))


def say_typed(text: str, indent: int = 0, **style: Any) -> None:
    """A line with something to copy and type again, so only the terminal may break it."""
    line = plain(text).replace("\n", " ")
    click.echo(" " * indent + (styled(line, **style) if style else line))


def heading(text: str) -> None:
    click.echo()
    say(text, bold=True)


def draw(lines: Iterable[Line], indent: int = 0) -> None:
    for line in map(_trimmed, lines):
        click.echo(" " * indent * bool(line) + "".join(_coloured(*span) for span in line))


def _trimmed(line: Line) -> Line:
    while line and not line[-1][0].strip():
        line = line[:-1]
    return [*line[:-1], *((text.rstrip(), player) for text, player in line[-1:])]


def _coloured(text: str, player: int | None) -> str:
    return plain(text) if player is None else styled(text, fg=_COLOURS[player], bold=text.isupper())


def folded_line(line: Line, hang: int, indent: int = 0) -> list[Line]:
    """The line, with its last span wrapped to the terminal."""
    if not line or width_of([line]) + indent <= columns():
        return [line]
    *head, (text, player) = line
    start = width_of([head]) + indent
    first, *rest = wrapped(text, start, hang + indent - start) or [""]
    return [[*head, (first[start:], player)], *([(more[indent:], player)] for more in rest)]


def width_of(block: Iterable[Line]) -> int:
    return max((len("".join(text for text, _ in line).rstrip()) for line in block), default=0)


def fit_side_by_side(left: list[Line], right: list[Line]) -> bool:
    return 2 + width_of(left) + _GAP + width_of(right) <= columns()


def side_by_side(left: list[Line], right: list[Line]) -> list[Line]:
    """Two blocks next to each other, or below each other where the terminal is too narrow."""
    if not fit_side_by_side(left, right):
        return [*left, [], *right]
    width, blank = width_of(left) + _GAP, list[tuple[str, int | None]]()
    return [
        [*a, (" " * (width - sum(len(text) for text, _ in a)), None), *b]
        for a, b in zip_longest(map(_trimmed, left), right, fillvalue=blank)
    ]


def table(rows: Iterable[Iterable[object]], indent: int = 2) -> None:
    cells = [[str(cell) for cell in row] for row in rows]
    widths = [
        max(len(click.unstyle(cell)) for cell in column) for column in zip(*cells, strict=True)
    ]
    for row in cells:
        padded = (c + " " * (w - len(click.unstyle(c))) for c, w in zip(row, widths, strict=True))
        click.echo((" " * indent + "  ".join(padded)).rstrip())


def print_json(data: Any) -> None:
    click.echo(json.dumps(data))


class _Alarm(BaseException):
    """Not an `Exception`, which users' code might swallow."""


@contextmanager
def working(timeout: float, so_far: Callable[[], str] = str) -> Iterator[Progress | None]:
    """A command's work. The alarm stops what never looks at the deadline, such as users' Python."""

    def ring(*_: object) -> None:
        raise _Alarm

    has_alarm = hasattr(signal, "setitimer") and current_thread() is main_thread() and timeout < 1e8
    if has_alarm:
        previous = signal.signal(signal.SIGALRM, ring)
        signal.setitimer(signal.ITIMER_REAL, timeout + _ALARM_AFTER, 0.1)
    try:
        with progress(so_far) as report:
            yield report
    except _Alarm:
        raise OutOfTime from None
    finally:
        if has_alarm:
            signal.setitimer(signal.ITIMER_REAL, 0)
            signal.signal(signal.SIGALRM, previous)


@contextmanager
def progress(so_far: Callable[[], str] = str) -> Iterator[Progress | None]:
    """On a terminal, work that takes a while gets a line that says what is going on.

    Below it stands what `so_far` gives. Both are wiped at the end.
    """
    if not sys.stderr.isatty():
        yield None
        return
    activity, done = ["working"], Event()
    spinner = Thread(target=_spin, args=(activity, so_far, done), daemon=True)
    spinner.start()
    try:
        yield lambda text: activity.__setitem__(0, text)
    finally:
        done.set()
        spinner.join()


def _spin(activity: list[str], so_far: Callable[[], str], done: Event) -> None:
    for tenths in range(1, 11):  # a quick answer is spared the loading of rich
        if done.wait(0.1):
            return
        if tenths >= 3 and so_far():
            break
    from rich.console import Console
    from rich.text import Text

    def text() -> Text:
        return Text.from_ansi(f"{plain(activity[0])}\n{so_far()}".rstrip())

    with Console(stderr=True).status(text()) as status:
        status.update(spinner="dots")  # draws it now, not at the first tick
        while not done.wait(0.1):
            status.update(text())
