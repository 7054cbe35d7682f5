"""The shapes of boards: a cross, a star of arms, a wheel, or what a variant's coordinates say."""

import math
from collections.abc import Iterable, Sequence
from itertools import combinations, count, product
from typing import Any, NamedTuple

from rulespec.game.board import Board, Paths
from rulespec.game.rules.paths import cell
from rulespec.game.variant import Variant

Point = tuple[float, float]

#: The least distance between fields that are not in line.
_APART = 1.06
#: Arms any wider than this no longer look like arms.
_WIDEST_ARM = 1.6


class Layout(NamedTuple):
    """Coordinates with y downwards. Fields are at least 1 apart, unless they are one finish."""

    #: The track fields, by number.
    ring: list[Point]
    #: By seat.
    goals: list[list[Point]]
    yards: list[list[Point]]
    #: Whether the fields are squares that touch, and not circles on a line.
    is_tiled: bool = False
    #: By how many fields a yard's corner reaches beyond its pieces.
    yard_margin: int = 0
    #: How wide the fields of a cross are, across its arms.
    breadth: float = 1

    @property
    def points(self) -> list[Point]:
        return [point for row in (self.ring, *self.goals, *self.yards) for point in row]

    def mirrored(self) -> "Layout":
        def flipped(points: list[Point]) -> list[Point]:
            return [(x, -y) for x, y in points]

        goals, yards = (list(map(flipped, rows)) for rows in (self.goals, self.yards))
        return self._replace(ring=flipped(self.ring), goals=goals, yards=yards)


def is_whole(points: Iterable[Point]) -> bool:
    return all(number == int(number) for point in points for number in point)


def cross(board: Board) -> Layout | None:
    """The familiar cross on whole coordinates, if the board fits one."""
    arm = (board.spacing - 1) // 2
    reach, side = arm + 1, _side(board)
    if board.seats != 4 or arm <= side or board.goal > arm + board.has_finish:
        return None
    # From the tip of the left arm to that of the upper one. An odd spacing cuts the corner.
    corner = [(-1, -1)] if board.spacing % 2 == 0 else []
    inwards = [(x, -1) for x in range(-reach, -1)]
    quarter = [(-reach, 0), *inwards, *corner, *((y, x) for x, y in reversed(inwards))]
    goal = [(-arm + n, 0) for n in range(board.goal)]
    margin = (arm - side) // 2 * board.has_finish
    yard = _block((margin - reach, margin - reach), board.pieces, side)
    is_tiled = board.has_finish and not corner
    return Layout(
        _from_start(board, [point for seat in range(4) for point in _turned(quarter, seat, 4)]),
        [_turned(goal, seat, 4) for seat in range(4)],
        [_turned(yard, seat + _shift(board) // board.spacing, 4) for seat in range(4)],
        is_tiled,
        margin,
        1.5 if is_tiled and arm > 6 else 1,
    )


def star(board: Board) -> Layout | None:
    """An arm for each seat, as on the board for six, if the goals fit into the arms."""
    seats, arm, half = board.seats, (board.spacing - 1) // 2, math.pi / board.seats
    gap = max(1, _radius(seats))
    # Wider arms meet further out, which leaves the goals more room.
    corner = max(1 / math.tan(half), _radius(seats) + board.goal - gap - arm + 1)
    width = corner * math.tan(half)
    if seats < 3 or arm < 2 or width > _WIDEST_ARM:
        return None
    tip = corner + gap + arm - 1
    inwards = [(n - tip, -width) for n in range(arm)]
    outwards = _turned([(x, -y) for x, y in reversed(inwards)], 1, seats)
    part = [(-tip, 0), *inwards, *[(-corner, -width)] * (board.spacing % 2 == 0), *outwards]
    ring = _from_start(board, [p for seat in range(seats) for p in _turned(part, seat, seats)])
    goal = [(1 + n - tip, 0) for n in range(board.goal)]
    goals = [_turned(goal, seat, seats) for seat in range(seats)]
    turns = [seat + _shift(board) // board.spacing + 0.5 for seat in range(seats)]
    return Layout(ring, goals, _yards_around(board, ring, turns, math.hypot(corner, width)))


def wheel(board: Board) -> Layout:
    """Any ring: a circle, with the goals as spokes and the yards outside."""
    seats = board.seats
    radius = max(_radius(board.ring), board.goal + _radius(seats))
    circle = [_turned([(-radius, 0)], n, board.ring)[0] for n in range(board.ring)]
    goal = [(1 + n - radius, 0) for n in range(board.goal)]
    turns = [seat + max(_shift(board) / board.spacing, 0.5) for seat in range(seats)]
    return Layout(
        _from_start(board, circle),
        [_turned(goal, seat, seats) for seat in range(seats)],
        _yards_around(board, circle, turns, radius),
    )


def _shift(board: Board) -> int:
    """How many fields the start lies beyond the last track field."""
    return (board.ring - board.track + 1) % board.ring


def _from_start(board: Board, ring: list[Point]) -> list[Point]:
    return ring[_shift(board) :] + ring[: _shift(board)]


def _radius(fields: int) -> float:
    """Of the smallest circle that has room for so many."""
    return _APART / 2 / math.sin(math.pi / max(2, fields))


def _side(board: Board) -> int:
    return math.ceil(math.sqrt(board.pieces))


def _block(corner: Point, size: int, abreast: int) -> list[Point]:
    return [(corner[0] + n % abreast, corner[1] + n // abreast) for n in range(size)]


def _turned(points: Sequence[Point], parts: float, whole: int) -> list[Point]:
    cos, sin = (f(math.tau * parts / whole) for f in (math.cos, math.sin))
    return [(round(x * cos - y * sin, 6), round(x * sin + y * cos, 6)) for x, y in points]


def _yards_around(
    board: Board, ring: list[Point], turns: list[float], inside: float
) -> list[list[Point]]:
    """Each in its direction, counted in seats, and all as near as there is room."""
    side = _side(board)
    across, down = (side - 1) / 2, (board.pieces - 1) // side / 2

    def is_clear(centre: Point, others: Iterable[Point], x: float, y: float) -> bool:
        return all(abs(centre[0] - p[0]) >= x or abs(centre[1] - p[1]) >= y for p in others)

    for distance in count(inside + 1, 0.25):
        centres = [_turned([(-distance, 0)], turn, board.seats)[0] for turn in turns]
        if all(
            is_clear(centre, ring, across + 1.15, down + 1.15)
            and is_clear(centre, centres[:n], 2 * across + 1.4, 2 * down + 1.4)
            for n, centre in enumerate(centres)
        ):
            break
    return [_block((x - across, y - down), board.pieces, side) for x, y in centres]


def placed(board: Paths, variant: Variant) -> Layout:
    """By the coordinates, or else in a circle. Yards, and goals without any, go beside the path."""
    ring, goals = _given(board, variant)
    taken = [*ring, *(point for goal in goals for point in goal)]
    is_tiled = board.has_finish and is_whole(taken)
    for path in board.paths[len(goals) :]:
        goals.append(_room(taken, ring[path[-1]], board.goal, [board.goal, 1]))
        taken += goals[-1]
    yards = []
    for path in board.paths:
        yards.append(_room(taken, ring[path[0]], board.pieces, [_side(board), board.pieces, 1]))
        taken += yards[-1]
    return Layout(ring, goals, yards, is_tiled)


def _given(board: Paths, variant: Variant) -> tuple[list[Point], list[list[Point]]]:
    """The variant's points, scaled so that the nearest two are 1 apart."""
    given = variant.coordinates
    ring: list[Any] = [cell(n) if given == "cells" else given.get(n) for n in board.names]
    points = {*ring, *(point for goal in variant.goal_coordinates for point in goal)}
    is_apart = given and len(set(ring)) == len(ring)
    unit = min((math.dist(*two) for two in combinations(points, 2)), default=1) if is_apart else 0
    if unit < 1e-3:
        radius = max(1.5, _radius(board.ring))
        return [_turned([(-radius, 0)], n, board.ring)[0] for n in range(board.ring)], []
    unit = 1 if unit < 2 and is_whole(points) else unit
    ring, *goals = (
        [(x / unit, y / unit) for x, y in row] for row in (ring, *variant.goal_coordinates)
    )
    return ring, goals


def _room(taken: list[Point], near: Point, size: int, widths: list[int]) -> list[Point]:
    """A free block of one of these widths: within the board's bounds if it can be, and near."""
    around = list(product((-1, 0, 1), repeat=2))
    blocked = {(round(x) + dx, round(y) + dy) for x, y in taken for dx, dy in around}
    (left, right), (top, bottom) = ((min(axis), max(axis)) for axis in zip(*taken, strict=True))
    choices = []
    for rank, width in enumerate(widths):
        across, down = width - 1, (size - 1) // width
        for dx, dy in product(range(-7, 8), repeat=2):
            x, y = round(near[0] - across / 2) + dx, round(near[1] - down / 2) + dy
            is_inside = left <= x <= right - across and top <= y <= bottom - down
            distance = math.dist(near, (x + across / 2, y + down / 2))
            choices.append((0 if is_inside and rank == 0 else 1, distance, (x, y), width))
    blocks = (_block(corner, size, width) for _, _, corner, width in sorted(choices))
    below = _block((round(left), round(bottom) + 2), size, size)
    return next(filter(blocked.isdisjoint, blocks), below)
