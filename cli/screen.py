"""Fitting a board, a panel beside it and text below it into one terminal screen."""

from collections.abc import Iterable, Sequence
from itertools import zip_longest
from textwrap import wrap

from rulespec.drawing.text import Line

_GAP = 2
_NARROWEST_PANEL = 18


def width_of(line: Line) -> int:
    return sum(len(text) for text, _ in line)


def wrapped(texts: Iterable[str], width: int, player: int | None = None) -> list[Line]:
    return [
        [(part, player)]
        for text in texts
        for part in wrap(text, width, subsequent_indent="   ", break_on_hyphens=False)
    ]


def flowed(entries: Iterable[Line], width: int) -> list[Line]:
    """As many entries on each line as it holds."""
    lines: list[Line] = []
    for entry in entries:
        if lines and width_of(lines[-1]) + _GAP + width_of(entry) <= width:
            lines[-1] = [*lines[-1], (" " * _GAP, None), *entry]
        else:
            lines.append(entry)
    return lines


def paged(lines: list[Line], height: int) -> list[list[Line]]:
    if len(lines) <= height:
        return [lines]
    more: Line = [("Enter shows more", None)]
    size = max(1, height - 1)
    *pages, last = (lines[first : first + size] for first in range(0, len(lines), size))
    return [*([*page, more] for page in pages), last]


class Screen:
    """Shares out `width` by `height` characters around a board, which is always shown whole."""

    def __init__(self, board: list[Line], width: int, height: int) -> None:
        self.board, self.width, self.height = board, width, height
        self.indent = max(map(width_of, board)) + _GAP
        self.is_beside = width - self.indent >= _NARROWEST_PANEL
        self.panel_width = width - self.indent if self.is_beside else width

    def with_panel(self, panel: list[Line], extras: Sequence[list[Line]]) -> list[list[Line]]:
        """The board with each page of the panel. Extras go above it as far as there is room."""
        below = max(self.height - len(self.board), 6)
        room = len(self.board) if self.is_beside else below // 2
        shown: list[Line] = []
        for extra in filter(None, extras):
            if len(shown) + len(extra) + 1 + len(panel) <= room:
                shown += [*extra, []]
        most = max(self.height - 1, room) if self.is_beside else below - 1
        return [self._joined(page) for page in paged(shown + panel, most)]

    def _joined(self, panel: list[Line]) -> list[Line]:
        if not self.is_beside:
            return self.board + panel
        return [
            [*left, (" " * (self.indent - width_of(left)), None), *right]
            for left, right in zip_longest(self.board, panel, fillvalue=Line())
        ]

    def filled(self, top: list[Line], news: list[Line], legend: str) -> list[Line]:
        """With the latest news below, and the legend where that leaves room."""
        room = self.height - len(top)
        key = [*wrapped([legend], self.width), []]
        if len(key) + len(news) <= room:
            return top + key + news
        for first in range(len(news)):
            if len(lines := self._packed(news[first:], room)) <= room:
                return top + lines
        return top

    def noted(self, top: list[Line], note: list[Line]) -> list[list[Line]]:
        """With a note below, or else after the note on screens of its own."""
        if len(lines := self._packed(note, self.height - len(top))) + len(top) <= self.height:
            return [top + lines]
        return [*paged([*note, [], [("Enter shows the board", None)]], self.height), top]

    def _packed(self, lines: list[Line], room: int) -> list[Line]:
        if len(lines) < room:
            return [[], *lines]
        return lines if len(lines) == room else flowed(lines, self.width)
