"""Positions and moves as SVG. Each player has a letter as well as a colour."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from html import escape
from itertools import pairwise
from pathlib import Path
from zlib import crc32

from rulespec.drawing.layout import key_of, occupants
from rulespec.drawing.scenery import (
    UNIT,
    Scenery,
    arrowhead,
    box,
    circle,
    colour,
    heading,
    line,
    mark,
    path,
    polar,
)
from rulespec.drawing.shapes import Point
from rulespec.drawing.trail import Claim, Trail, Victim, trail_of
from rulespec.game.board import START
from rulespec.game.names import LETTERS
from rulespec.game.notation import position_text
from rulespec.game.play import Played
from rulespec.game.position import Position
from rulespec.game.ruleset import Rules

#: How far a walk is drawn beside the middle of its fields. This keeps their numbers readable,
#: and the two ways of a bounce apart.
_ASIDE = 14
#: The legend is laid out at this width and then scaled, so that it is as large on every board.
_LEGEND_WIDTH, _LEGEND_ROW = 480, 26


class Picture:
    """The parts of a drawing, so that a page can show many positions on one board."""

    def __init__(self, rules: Rules) -> None:
        self.rules, self.board, self.scenery = rules, rules.board, Scenery(rules)
        left, self._top, right, self._bottom = self.scenery.bounds()
        self._width = max(right - left, (self._bottom - self._top) * 0.7)
        self._left = (left + right - self._width) / 2
        self._ways = [self._way(player) for player in self.board.players]
        # Boards on one page share their ids only if they share what these stand for.
        self._id = f"way{crc32(''.join(self._ways).encode()):x}"

    def framed(self, content: str, label: str, moves: bool = True) -> str:
        """A whole `<svg>`: the empty board, layers on top, and a legend that may explain moves."""
        legend, rows = self._legend(moves)
        height = self._bottom - self._top + (rows + 1.3) * _LEGEND_ROW * self._legend_scale
        corners = [(self._left, self._top), (self._left + self._width, self._top + height)]
        view = f"{self._left:.0f} {self._top:.0f} {self._width:.0f} {height:.0f}"
        style = Path(__file__).with_name("board.css").read_text("utf-8")
        return (
            f'<svg xmlns="http://www.w3.org/2000/svg" class="gameboard" viewBox="{view}" '
            f'role="img" aria-label="{escape(label)}">\n<style>\n{style}</style>\n'
            f"{box(corners, 0, 0, 'paper', 16)}\n{self.empty()}{legend}\n{content}</svg>\n"
        )

    def empty(self) -> str:
        """The board, with each player's field numbers for the layers to refer to."""
        ways = (f'<g id="{self._id}-{n}">{way}</g>\n' for n, way in enumerate(self._ways))
        return f"<defs>{''.join(ways)}</defs>{self.scenery.svg()}"

    def layer(
        self, position: Position[int], played: Played | Claim | None = None, offends: bool = False
    ) -> str:
        """The pieces, and a step to or from the position, or a ply that is claimed there."""
        trail = trail_of(self.rules, played)
        numbers = f'<use class="numbers" href="#{self._id}-{trail.mover}"/>'
        move = "".join(self._move(trail))
        move = f'<g class="offends">{move}</g>' if offends else move
        return numbers + "".join([*self._pieces(position), move, *self._victims(trail.victims)])

    def _way(self, player: int) -> str:
        """The player's field numbers, with an arrow after each turn, and a line that says so."""
        board = self.board
        places = range(START, board.last + 1 - board.has_finish)
        at = {place: self.scenery.at(key_of(board, player, place)) for place in places}
        size = 15 if board.last > 99 else 21 if self._width > 17 * UNIT else 18
        numbers = "".join(_text((x, y + size / 3), str(place)) for place, (x, y) in at.items())
        arrows, last = "", None
        for here, there in pairwise(at[place] for place in places if place not in board.bypassed):
            angle = heading(here, there)
            if last is None or math.cos(angle - last) < 0.6:
                tip = polar(here, math.dist(here, there) / 2 + 4, angle)
                arrows, last = arrows + arrowhead(tip, angle, 9) * (last is not None), angle
        words = f"Numbers and small arrows show the way of {LETTERS[player]}."
        caption = _text((14, 14), words, f' {self._in_legend} font-size="15" text-anchor="start"')
        return f'<g font-size="{size}">{numbers}</g><path d="{arrows}"/>{caption}'

    def _pieces(self, position: Position[int]) -> Iterator[str]:
        standing = defaultdict[Point, Counter[int]](Counter)
        for key, owners in occupants(self.board, position).items():
            standing[self.scenery.at(key)].update(owners)  # all finishes may lie on one point
        alone = {at: min(owners) for at, owners in standing.items() if owners.total() == 1}
        # To keep long games small, single pieces are the round ends of lines of no length.
        yield path(_dots(list(alone)), "rim")
        for player in sorted(set(alone.values())):
            own = [at for at, owner in alone.items() if owner == player]
            xs, ys = " ".join(str(x) for x, _ in own), " ".join(str(y + 6) for _, y in own)
            yield path(_dots(own), f"{colour(player)} men")
            letters = LETTERS[player] * len(own)
            yield f'<text class="{colour(player)} letter" x="{xs}" y="{ys}">{letters}</text>'
        for at, here in standing.items():
            if at not in alone:
                yield from _crowd(at, here)

    def _move(self, trail: Trail) -> Iterator[str]:
        lines, heads = {"walk": "", "leap": ""}, ""
        for leg in trail.legs:
            points = [self.scenery.at(key) for key in leg.keys]
            if points[0] != points[-1]:
                data, head = _walk(points) if leg.walks else _leap(points[0], points[-1])
                lines["walk" if leg.walks else "leap"] += data
                heads += head
        yield path("".join(lines.values()) + heads, "halo")
        if trail.legs:
            yield circle(self.scenery.at(trail.legs[0].keys[0]), 17, "leap")
            yield circle(self.scenery.at(trail.legs[-1].keys[-1]), 18, "walk")
        yield from (path(data, style) for style, data in lines.items())
        yield path(heads, "head")

    def _victims(self, victims: list[Victim]) -> Iterator[str]:
        """A small piece and a cross where each stood, and a dotted line to where it goes."""
        hit = defaultdict[Point, Counter[int]](Counter)
        for player, origin, target in victims:
            here, there = self.scenery.at(origin), self.scenery.at(target)
            angle = heading(here, there)
            yield path(line([polar(here, 18, angle), polar(there, -18, angle)]), "sent")
            yield circle(there, 18, "hit")
            hit[here][player] += 1
        for (x, y), players in hit.items():
            for rank, (player, number) in enumerate(players.items()):
                yield from _stack((x + 17 + 14 * rank, y - 17), 11, player, number)
            yield path(_cross((x - 1, y - 21)), "halo") + path(_cross((x - 1, y - 21)), "hit")

    @property
    def _legend_scale(self) -> float:
        return self._width / _LEGEND_WIDTH

    @property
    def _in_legend(self) -> str:
        place = f"translate({self._left:.0f} {self._bottom:.0f})"
        return f'transform="{place} scale({self._legend_scale:.3f})"'

    def _legend(self, moves: bool) -> tuple[str, int]:
        """The legend, and how many rows it takes."""
        parts, x, row = [], 14.0, 1
        for words, icon in self._legend_entries(moves):
            width = 40 + 8 * len(words)
            if x + width > _LEGEND_WIDTH:
                x, row = 14, row + 1
            y = row * _LEGEND_ROW + 9
            parts.append(f'<g transform="translate({x + 10:.0f} {y}) scale(.5)">{icon}</g>')
            parts.append(_text((x + 26, y + 5), words, ' class="legend" font-size="15"'))
            x += width
        return f"<g {self._in_legend}>{''.join(parts)}</g>", row

    def _legend_entries(self, moves: bool) -> Iterator[tuple[str, str]]:
        here, drawn = (0, 0), self.scenery.fields.values()
        field = circle(here, 18, "field")
        yield "start", path(arrowhead((14, 0), 0, 32), "p0 solid")
        yield "goal", field + circle(here, 18, "p0 lane")
        if self.board.has_finish:
            yield "finish", box([here], 18, 18, "p0 solid", 5)
        for name in sorted({name for one in drawn for name in one.marks}):
            yield name, circle(here, 18, "shaded") * (name == "safe") + mark(name, here)
        if moves:
            yield "walk", path("M-18 0H18", "walk")
            yield "jump", path("M-18 0H18", "leap")
            yield "captured or sent", path(_cross(here, 12), "hit")


def _text(at: Point, text: str, attributes: str = "") -> str:
    return f'<text{attributes} x="{at[0]:.0f}" y="{at[1]:.0f}">{text}</text>'


def _dots(points: list[Point]) -> str:
    return "".join(f"M{x} {y}h0" for x, y in points)


def _cross(at: Point, size: int = 6) -> str:
    x, y = at
    return "".join(line([(x - size, y - dy), (x + size, y + dy)]) for dy in (size, -size))


def _crowd(at: Point, owners: Counter[int]) -> Iterator[str]:
    """Several pieces on one field: a stack for each colour."""
    colours = len(owners)
    radius = 14 if colours == 1 else 11 if colours < 5 else 7
    for rank, (player, number) in enumerate(sorted(owners.items())):
        spot = polar(at, (23 - radius) * (colours > 1), math.tau * (rank / colours + 0.625))
        yield from _stack(spot, radius, player, number)


def _stack(at: Point, radius: int, player: int, number: int) -> Iterator[str]:
    discs, (x, y) = min(number, 3), at
    heights = [y + radius * 0.4 * ((discs - 1) / 2 - n) for n in range(discs)]
    yield from (circle((x, height), radius, f"{colour(player)} man") for height in heights)
    size = round(radius * (1.3 if number == 1 else 1.1))
    style = f' class="{colour(player)} letter" font-size="{size}"'
    yield _text((x, heights[-1] + size / 3), LETTERS[player] + str(number) * (number > 1), style)


def _walk(points: list[Point]) -> tuple[str, str]:
    """A line along the left side of these fields, and its arrowhead."""
    angles = [heading(*pair) for pair in pairwise(points)]
    corners = [polar(polar(points[0], 10, angles[0]), _ASIDE, angles[0] - math.pi / 2)]
    for point, (before, after) in zip(points[1:], pairwise(angles), strict=False):
        half = math.remainder(after - before, math.tau) / 2
        if abs(half) > 0.02:
            distance = _ASIDE / max(0.5, math.cos(half))
            corners.append(polar(point, distance, before + half - math.pi / 2))
    tip = polar(polar(points[-1], -12, angles[-1]), _ASIDE, angles[-1] - math.pi / 2)
    return line([*corners, polar(tip, -4, angles[-1])]), arrowhead(tip, angles[-1], 12)


def _leap(here: Point, there: Point) -> tuple[str, str]:
    """An arc between two fields, and its arrowhead."""
    angle, length = heading(here, there), math.dist(here, there)
    bend = polar(polar(here, length / 2, angle), min(45, 20 + length / 6), angle - math.pi / 2)
    start, tip = (polar(end, 19, heading(end, bend)) for end in (here, there))
    curve = line([start]) + "Q{:.0f} {:.0f} {:.0f} {:.0f}".format(*bend, *tip)
    return curve, arrowhead(tip, heading(bend, there), 12)


def position_svg(
    rules: Rules,
    position: Position[int],
    played: Played | Claim | None = None,
    offends: bool = False,
) -> str:
    """A picture that stands alone."""
    picture = Picture(rules)
    layer = picture.layer(position, played, offends)
    return picture.framed(layer, position_text(position), moves=played is not None)
