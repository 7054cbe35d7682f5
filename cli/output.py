"""Printing. Users' text is never read as markup, and cannot carry control codes."""

from __future__ import annotations

import json
import re
import shutil
import signal
import sys
import textwrap
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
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


def say_typed(text: str, indent: int = 0, **style: Any) -> None:
    """A line with something to copy and type again, so only the terminal may break it."""
    line = plain(text).replace("\n", " ")
    click.echo(" " * indent + (styled(line, **style) if style else line))


def heading(text: str) -> None:
    click.echo()
    say(text, bold=True)


def draw(lines: Iterable[Line], indent: int = 0) -> None:
    for line in lines:
        while line and not line[-1][0].strip():
            line = line[:-1]
        spans = [*line[:-1], *((text.rstrip(), player) for text, player in line[-1:])]
        click.echo(" " * indent * bool(line) + "".join(_coloured(*span) for span in spans))


def _coloured(text: str, player: int | None) -> str:
    return plain(text) if player is None else styled(text, fg=_COLOURS[player], bold=text.isupper())


def side_by_side(left: list[Line], right: list[Line]) -> list[Line]:
    """Two blocks next to each other, or below each other where the terminal is too narrow."""
    widths = [[sum(len(text) for text, _ in line) for line in block] for block in (left, right)]
    width = max(widths[0]) + 4
    if width + max(widths[1]) + 2 > columns():
        return [*left, [], *right]
    rows = max(len(left), len(right))
    left, right = (block + [[]] * (rows - len(block)) for block in (left, right))
    used = widths[0] + [0] * rows
    return [[*a, (" " * (width - n), None), *b] for a, n, b in zip(left, used, right, strict=False)]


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
def working(timeout: float) -> Iterator[Progress | None]:
    """A command's work. The alarm stops what never looks at the deadline, such as users' Python."""

    def ring(*_: object) -> None:
        raise _Alarm

    has_alarm = hasattr(signal, "setitimer") and current_thread() is main_thread() and timeout < 1e8
    if has_alarm:
        previous = signal.signal(signal.SIGALRM, ring)
        signal.setitimer(signal.ITIMER_REAL, timeout + _ALARM_AFTER, 0.1)
    try:
        with progress() as report:
            yield report
    except _Alarm:
        raise OutOfTime from None
    finally:
        if has_alarm:
            signal.setitimer(signal.ITIMER_REAL, 0)
            signal.signal(signal.SIGALRM, previous)


@contextmanager
def progress() -> Iterator[Progress | None]:
    """On a terminal, work that takes over a second gets a line that says what is going on."""
    if not sys.stderr.isatty():
        yield None
        return
    activity, done = ["working"], Event()
    spinner = Thread(target=_spin, args=(activity, done), daemon=True)
    spinner.start()
    try:
        yield lambda text: activity.__setitem__(0, text)
    finally:
        done.set()
        spinner.join()


def _spin(activity: list[str], done: Event) -> None:
    if done.wait(1):
        return
    from rich.console import Console
    from rich.text import Text

    with Console(stderr=True).status(Text(activity[0])) as status:
        while not done.wait(0.1):
            status.update(Text(activity[0]))
