"""The empty board as SVG: its yards, fields and marks. `board.css` has the colours."""

import math
from collections.abc import Iterable, Iterator, Sequence

from rulespec.drawing.layout import Field, Key, edges, fields, key_of, layout_of, point_of
from rulespec.drawing.shapes import Point
from rulespec.game.board import START
from rulespec.game.ruleset import Rules

#: From one field to the next.
UNIT = 40


def colour(player: int | None) -> str:
    """The class that sets `currentColor`."""
    return "nobody" if player is None else f"p{player}"


def line(points: Iterable[Point]) -> str:
    return "M" + "L".join(f"{x:.0f} {y:.0f}" for x, y in points)


def circle(at: Point, radius: float, style: str) -> str:
    return f'<circle class="{style}" cx="{at[0]:.0f}" cy="{at[1]:.0f}" r="{radius:.0f}"/>'


def path(data: str, style: str) -> str:
    return f'<path class="{style}" d="{data}"/>' if data else ""


def box(points: Sequence[Point], across: float, down: float, style: str, corner: int = 0) -> str:
    """A rectangle around the points, with so much room on each side."""
    (left, right), (top, bottom) = ((min(axis), max(axis)) for axis in zip(*points, strict=True))
    size = f'width="{right - left + 2 * across:.0f}" height="{bottom - top + 2 * down:.0f}"'
    rounded = f' rx="{corner}"' * bool(corner)
    return f'<rect class="{style}" x="{left - across:.0f}" y="{top - down:.0f}" {size}{rounded}/>'


def polar(at: Point, distance: float, angle: float) -> Point:
    return at[0] + distance * math.cos(angle), at[1] + distance * math.sin(angle)


def heading(here: Point, there: Point) -> float:
    return math.atan2(there[1] - here[1], there[0] - here[0])


def arrowhead(tip: Point, angle: float, size: float) -> str:
    return line([polar(tip, -size, angle - 0.55), tip, polar(tip, -size, angle + 0.55)]) + "Z"


def mark(name: str, at: Point) -> str:
    """Each is larger than a piece, so that it shows under one."""
    if name == "star":
        corners = [polar(at, 11 if n % 2 else 23, math.tau * (n / 10 - 0.25)) for n in range(10)]
        return path(line(corners) + "Z", "star")
    if name == "rosette":
        first, *notches = (polar(at, 15, math.tau * n / 8) for n in range(9))
        petals = "".join(f"A5 5 0 0 1 {x:.1f} {y:.1f}" for x, y in notches)
        return path(line([first]) + petals, "rosette")
    return circle(at, 18, "safe")


class Scenery:
    def __init__(self, rules: Rules) -> None:
        self.board, self.fields, self.layout = rules.board, fields(rules), layout_of(rules)
        self._players = {seat: player for player, seat in enumerate(self.board.seating)}
        self._centre = self._finish_centre()

    def at(self, key: Key) -> Point:
        return self._scaled(point_of(self.board, self.layout, key))

    def _scaled(self, point: Point) -> Point:
        """Broad arms push the rest of a cross outwards."""
        more = self.layout.breadth - 1
        x, y = (round(UNIT * (n + more * max(-1.5, min(1.5, n)))) for n in point)
        return x, y

    def bounds(self) -> tuple[float, float, float, float]:
        """Left, top, right and bottom."""
        xs, ys = zip(*map(self._scaled, self.layout.points), strict=True)
        margin = UNIT * 0.85
        return min(xs) - margin, min(ys) - margin, max(xs) + margin, max(ys) + margin

    def svg(self) -> str:
        parts = [] if self.layout.is_tiled else [self._lines()]
        for seat in range(self.board.seats):
            parts += self._yard(seat)
        for number, point in enumerate(self.layout.ring):
            parts += self._track_field(point, self.fields["ring", 0, number])
        for seat in range(self.board.seats):
            parts += self._goal(seat)
        parts += map(self._start_arrow, self.board.players)
        return "".join(parts) + "\n"

    def _lines(self) -> str:
        ring = list(map(self._scaled, self.layout.ring))
        lines = [line([ring[a], ring[b]]) for a, b in edges(self.board)]
        for way, goal in zip(self.board.paths, self.layout.goals, strict=True):
            lines.append(line([ring[way[-1]], *map(self._scaled, goal)]))
        return path("".join(lines), "line")

    def _field(self, point: Point, style: str) -> str:
        at = self._scaled(point)
        if not self.layout.is_tiled:
            return circle(at, 18, style)
        across, down = (UNIT / 2 * (self.layout.breadth if abs(n) <= 1 else 1) for n in point)
        return box([at], across, down, style)

    def _track_field(self, point: Point, field: Field) -> Iterator[str]:
        is_shaded = "safe" in field.marks and field.owner is None
        yield self._field(point, "shaded" if is_shaded else "field")
        if field.owner is not None:
            yield self._field(point, f"{colour(field.owner)} tint")
        yield from (mark(name, self._scaled(point)) for name in field.marks)

    def _yard(self, seat: int) -> Iterator[str]:
        """A seat that nobody has is grey."""
        spots = list(map(self._scaled, self.layout.yards[seat]))
        own = colour(self._players.get(seat))
        if margin := self.layout.yard_margin:
            room = (margin + 0.45) * UNIT
            yield box(self._squared(spots), room, room, f"{own} solid", 10)
            yield box(self._squared(spots), room / 2 + 8, room / 2 + 8, "field", 24)
        else:
            yield box(spots, 23, 23, f"{own} tint", 20)
        yield from (circle(spot, 16, f"{own} spot") for spot in spots)

    @staticmethod
    def _squared(spots: list[Point]) -> list[Point]:
        """With the corner that makes a square of them, towards the middle of the cross."""
        side = max(max(axis) - min(axis) for axis in zip(*spots, strict=True))
        x, y = (n - math.copysign(side, n) for n in spots[0])
        return [*spots, (x, y)]

    def _goal(self, seat: int) -> Iterator[str]:
        own, points = colour(self._players.get(seat)), self.layout.goals[seat]
        for point in points[: len(points) - self.board.has_finish]:
            yield self._field(point, "field") + self._field(point, f"{own} lane")
        if self.board.has_finish:
            yield self._finish(seat, own)

    def _finish(self, seat: int, own: str) -> str:
        """A quarter of the centre, a slice of a field that several share, or a square."""
        goal = self.layout.goals[seat]
        at = self._scaled(goal[-1])
        if self._centre:
            centre, reach = self._scaled(self._centre), 1.5 * UNIT * self.layout.breadth
            angles = [heading(centre, at) + turn * math.pi / 4 for turn in (-1, 1)]
            corners = [polar(centre, reach * math.sqrt(2), angle) for angle in angles]
            return path(line([centre, *corners]) + "Z", f"{own} solid")
        sharing = sum(other[-1] == goal[-1] for other in self.layout.goals)
        if sharing == 1:
            return box([at], 19, 19, f"{own} solid", 5)
        before = [self.layout.ring[self.board.paths[seat][-1]], *goal][-2]
        towards = heading(at, self._scaled(before))
        rim = [polar(at, 20, towards + math.pi / sharing * n / 3) for n in range(-3, 4)]
        return path(line([at, *rim]) + "Z", f"{own} solid")

    def _finish_centre(self) -> Point | None:
        """The middle of three by three fields that hold nothing but four finishes, as in Ludo."""
        ends = {goal[-1] for goal in self.layout.goals}
        x, y = (sum(axis) / len(ends) for axis in zip(*ends, strict=True))
        near = {p for p in self.layout.points if max(abs(p[0] - x), abs(p[1] - y)) < 2}
        is_cross = near == ends == {(x - 1, y), (x + 1, y), (x, y - 1), (x, y + 1)}
        return (x, y) if is_cross and self.layout.is_tiled else None

    def _start_arrow(self, player: int) -> str:
        here, there = (self.at(key_of(self.board, player, p)) for p in (START, START + 1))
        angle = heading(here, there)
        return path(arrowhead(polar(here, 29, angle), angle, 17), f"{colour(player)} solid")
