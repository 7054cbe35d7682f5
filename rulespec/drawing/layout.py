"""The fields of a board as they are drawn: what marks each has, and where it lies."""

from collections import defaultdict
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from rulespec.drawing.shapes import Layout, Point, cross, placed, star, wheel
from rulespec.game.board import START, YARD, Board, Paths
from rulespec.game.position import Position
from rulespec.game.ruleset import Rules


class Field(NamedTuple):
    #: track, start, goal, finish or yard.
    kind: str
    #: The player whose colour it has.
    owner: int | None = None
    #: Some of rosette, star and safe, the most telling first.
    marks: tuple[str, ...] = ()


#: ("ring", 0, number), or ("goal", player, number) or ("yard", player, number).
Key = tuple[str, int, int]


def key_of(board: Board, player: int, place: int, piece: int = 0) -> Key:
    if place == YARD:
        return "yard", player, piece
    if place > board.track:
        return "goal", player, place - board.track - 1
    return "ring", 0, board.path(player)[place - 1]


@lru_cache(maxsize=8)
def fields(rules: Rules) -> dict[Key, Field]:
    board, variant = rules.board, rules.variant
    safe = [place for place in range(START, board.track + 1) if rules.is_safe(place)]
    marked = {
        mark: {path[place - 1] for path in board.paths for place in places if place <= board.track}
        for mark, places in (("rosette", variant.rosettes), ("star", variant.stars), ("safe", safe))
    }
    drawn: dict[Key, Field] = {
        ("ring", 0, n): Field("track", None, tuple(mark for mark in marked if n in marked[mark]))
        for n in range(board.ring)
    }
    for kind, places in (("track", variant.coloured_fields), ("start", [START])):
        for player in board.players:
            for key in (key_of(board, player, p) for p in places if p <= board.track):
                drawn[key] = Field(kind, player, drawn[key].marks)
    for player in board.players:
        drawn |= {("goal", player, n): Field("goal", player) for n in range(board.goal)}
        drawn |= {("yard", player, n): Field("yard", player) for n in range(board.pieces)}
        if board.has_finish:
            drawn[key_of(board, player, board.last)] = Field("finish", player)
    return drawn


def occupants(board: Board, position: Position[int]) -> dict[Key, list[int]]:
    """The owners of the pieces on each field."""
    standing = defaultdict(list)
    for player, places in enumerate(position.pieces):
        for piece, place in enumerate(places):
            standing[key_of(board, player, place, piece)].append(player)
    return standing


def point_of(board: Board, layout: Layout, key: Key) -> Point:
    kind, player, number = key
    if kind == "ring":
        return layout.ring[number]
    return (layout.goals if kind == "goal" else layout.yards)[board.seating[player]][number]


def edges(board: Board) -> list[tuple[int, int]]:
    """From each track field to those that a walk goes on to."""
    if not isinstance(board, Paths):
        return [(field, (field + 1) % board.ring) for field in range(board.ring)]
    walked = [
        [field for place, field in enumerate(path, START) if place not in board.bypassed]
        for path in board.paths
    ]
    walked += [path[place - 1 : place + 1] for path in board.paths for place in board.bypassed]
    return list(dict.fromkeys(pair for path in walked for pair in pairwise(path)))


@lru_cache(maxsize=8)
def layout_of(rules: Rules) -> Layout:
    board, variant = rules.board, rules.variant
    if isinstance(board, Paths):
        layout = placed(board, variant)
    else:
        layout = cross(board) or star(board) or wheel(board)
    return layout.mirrored() if variant.direction == "anticlockwise" else layout
