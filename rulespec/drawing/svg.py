"""Boards as SVG. Each player has a letter as well as a colour."""

import math
from collections import defaultdict
from html import escape

from rulespec.drawing.grid import marks
from rulespec.drawing.layout import Field, Key, Point, edges, fields, layout_of, occupants, point_of
from rulespec.drawing.text import LETTERS
from rulespec.game.notation import position_text
from rulespec.game.play import Played, Ply
from rulespec.game.position import Position
from rulespec.game.ruleset import Rules

# Dark enough to carry white letters; hues after Okabe and Ito, which stay apart for most eyes.
COLOURS = ("#c2410c", "#0072b2", "#00795a", "#8a6d00", "#a8407f", "#444444", "#6b3fa0", "#2a7f9e")
_SYMBOLS = {"safe": "+", "star": "★"}
_UNIT = 40


class Picture:
    """The parts of a drawing, so that a page can show many positions on one board."""

    def __init__(self, rules: Rules) -> None:
        self.board, self.fields = rules.board, fields(rules)
        self.rules, self.layout = rules, layout_of(rules)

    def _at(self, key: Key) -> Point:
        x, y = point_of(self.board, self.layout, key)
        return round(x * _UNIT, 1), round(y * _UNIT, 1)

    def framed(self, content: str, label: str) -> str:
        """A whole `<svg>`: the empty board with its legend and styles, and layers on top."""
        xs, ys = zip(*map(self._at, self.fields), strict=True)
        margin = _UNIT * 0.8
        x, y = round(min(xs) - margin), round(min(ys) - margin)
        width, height = round(max(xs) + margin) - x, round(max(ys) + margin) - y
        box = f'x="{x}" y="{y}" width="{width}" height="{height}"'
        return (
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="{x} {y} {width} {height}" '
            f'role="img" aria-label="{escape(label)}" '
            'font-family="sans-serif" text-anchor="middle">\n'
            f'<rect {box} rx="16" fill="#faf6ec"/>\n{self.empty()}{content}</svg>\n'
        )

    def empty(self) -> str:
        ring = [self._at(("ring", 0, number)) for number in range(self.board.ring)]
        lines = "".join("M{} {}L{} {}".format(*ring[a], *ring[b]) for a, b in edges(self.board))
        path = f'<path d="{lines}" fill="none" stroke="#bbb" stroke-width="4"/>\n'
        return path + "".join(self._field(key, field) for key, field in self.fields.items())

    def _field(self, key: Key, field: Field) -> str:
        (x, y), owner = self._at(key), field.owner
        colour = "#777" if owner is None else COLOURS[owner]
        label = _SYMBOLS.get(field.kind, "")
        if owner is not None and key[0] == "ring":
            label = LETTERS[owner].lower() + label
        if field.kind == "goal":
            shape = f'rect x="{x - 15}" y="{y - 15}" width="30" height="30" rx="4"'
        else:
            shape = f'circle cx="{x}" cy="{y}" r="16"'
        dashes = ' stroke-dasharray="4 3"' * (field.kind == "yard")
        width = 1 if owner is None else 2.5
        outline = f'<{shape} fill="#fff" stroke="{colour}" stroke-width="{width}"{dashes}/>'
        return outline + (_text(x, y, label, colour, 16) if label else "") + "\n"

    def layer(
        self, position: Position[int], played: Played | Ply | None = None, offends: bool = False
    ) -> str:
        """The pieces, and a step to or from the position, or a ply that is claimed there."""
        if played is None:
            return self._pieces(position)
        before, ply = (position, played) if isinstance(played, Ply) else (played.before, played.ply)
        ends = zip(*marks(self.rules, before, ply), strict=True)
        return self._pieces(position) + "".join(self._arrow(*pair, offends) for pair in ends)

    def _pieces(self, position: Position[int]) -> str:
        drawn, standing = [], defaultdict[Point, list[int]](list)
        for key, owners in occupants(self.board, position).items():
            standing[self._at(key)] += owners  # all finishes may lie on one point
        for (x, y), owners in standing.items():
            colours = sorted(set(owners))
            for rank, owner in enumerate(colours):
                is_alone, angle = len(colours) == 1, math.tau * (rank / len(colours) + 0.625)
                dx, dy = (
                    (0, 0) if is_alone else (round(10 * f(angle)) for f in (math.cos, math.sin))
                )
                label = LETTERS[owner] + (str(n) if (n := owners.count(owner)) > 1 else "")
                drawn.append(
                    f'<circle cx="{x + dx}" cy="{y + dy}" r="{14 if is_alone else 10}" '
                    f'fill="{COLOURS[owner]}"/>'
                    + _text(x + dx, y + dy, label, "#fff", 15 if is_alone else 11)
                )
        return "\n".join(drawn)

    def _arrow(self, origin: Key, target: Key, offends: bool) -> str:
        """From the field that a piece left to the one it reached. An offence is doubly ringed."""
        (x0, y0), (x1, y1) = self._at(origin), self._at(target)
        ink = f'fill="none" stroke="{"#b00020" if offends else "#222"}" stroke-width="3"'
        parts = [f'<circle cx="{x0}" cy="{y0}" r="19" stroke-dasharray="5 4" {ink}/>']
        parts += [f'<circle cx="{x1}" cy="{y1}" r="{r}" {ink}/>' for r in (19, 25)[: 1 + offends]]
        if (length := math.dist((x0, y0), (x1, y1))) > 1.2 * _UNIT:
            angle = math.degrees(math.atan2(y1 - y0, x1 - x0))
            shaft = f"M19 0H{length - 21:.0f}m-9 -6l9 6l-9 6"
            parts.append(
                f'<path d="{shaft}" transform="translate({x0} {y0}) rotate({angle:.1f})" {ink}/>'
            )
        return "".join(parts)


def _text(x: float, y: float, text: str, colour: str, size: int) -> str:
    style = f'fill="{colour}" font-size="{size}" font-weight="bold"'
    return f'<text x="{x}" y="{y}" dy=".35em" {style}>{text}</text>'


def position_svg(
    rules: Rules, position: Position[int], played: Played | Ply | None = None, offends: bool = False
) -> str:
    picture = Picture(rules)
    return picture.framed(picture.layer(position, played, offends), position_text(position))
