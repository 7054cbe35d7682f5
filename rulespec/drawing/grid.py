"""Boards as text. Colour is the caller's to add, and never carries meaning alone.

A field is three characters: a sign such as `>`, who or what is there, and a count or a mark.
"""

import math
from collections.abc import Collection, Iterator, Mapping
from functools import lru_cache
from itertools import pairwise, product

from rulespec.drawing.layout import Key, fields, key_of, layout_of, occupants, point_of
from rulespec.drawing.shapes import Point, is_whole
from rulespec.drawing.text import Line, Span
from rulespec.drawing.trail import Claim, Trail, trail_of
from rulespec.game.board import START
from rulespec.game.names import LETTERS
from rulespec.game.play import Played, Ply
from rulespec.game.position import Position
from rulespec.game.ruleset import Rules

_SYMBOLS = {"track": "·", "goal": "o", "finish": "@", "yard": "_"}
_MARKS = {"safe": "+", "star": "*", "rosette": "#"}
_ARROWS = "→↘↓↙←↖↑↗"
_PATH = "•"
#: The fields in a row, of a board that is shown as rows.
_ROW = 20
#: The most fields across and down of a grid, and the most rows that a rounded shape may take.
_GRID, _HEIGHT = 26, 19

#: A row, and the column of a field's first character.
Spot = tuple[int, int]


def board_lines(
    rules: Rules,
    position: Position[int],
    marked: Collection[Key] = (),
    labels: Mapping[Key, str] = {},
    played: Played | Claim | None = None,
) -> list[Line]:
    """The board. A marked field gets a `>`, and a labelled one its label of one character.

    `played` is a step to or from the position, or a ply that is claimed there. It is drawn too.
    """
    drawn, standing = fields(rules), occupants(rules.board, position)
    trail = trail_of(rules, played)
    is_after = isinstance(played, Played) and position != played.before
    signs = _signs(trail, is_after) | dict.fromkeys(marked, ">") | dict(labels)
    notes = _numbers(rules, trail.mover) | {key: _PATH for leg in trail.legs for key in leg.keys}
    hit = {victim.origin for victim in trail.victims}

    def cell(*keys: Key) -> Span:
        field, owners = drawn[keys[0]], [owner for key in keys for owner in standing.get(key, [])]
        sign = next((signs[key] for key in keys if key in signs), "")
        mark = _MARKS[field.marks[0]] if field.marks else ""
        if owners:
            return _occupied(owners, sign, "x" if keys[0] in hit and sign != "x" else mark)
        note = "x" if keys[0] in hit else next((notes[key] for key in keys if key in notes), "")
        if note in ("x", _PATH):
            return f"{sign or ' '}{note}{mark or ' '}", trail.mover
        if field.kind == "start" and field.owner is not None:
            letter = LETTERS[field.owner].lower()
            return f"{sign or mark or ' '}{letter}{_arrow(rules, field.owner)}", field.owner
        text = "".join(_MARKS[name] for name in field.marks[:2]) or note or _SYMBOLS[field.kind]
        return f"{sign or ' '}{text:2}", field.owner if len(keys) == 1 else None

    if spots := _spots(rules):
        return _as_grid({spot: cell(*keys) for spot, keys in spots.items()})
    cells = {key: cell(key) for key in drawn}
    rows = _as_paths(rules, cells) if rules.variant.paths else _as_rows(rules, cells)
    return [*rows, [], *_yards_and_goals(rules, cells)]


def _signs(trail: Trail, is_after: bool) -> dict[Key, str]:
    """At the pieces that the step moves, where they stand in the position that is shown."""
    signs = {victim.target if is_after else victim.origin: "x" for victim in trail.victims}
    if trail.legs:
        signs[trail.legs[-1].keys[-1] if is_after else trail.legs[0].keys[0]] = ">"
    return signs


def _numbers(rules: Rules, player: int) -> dict[Key, str]:
    """Every fifth track field, as far as two digits go."""
    places = range(5, min(rules.board.track, 99) + 1, 5)
    return {key_of(rules.board, player, place): str(place) for place in places}


def _occupied(owners: list[int], sign: str, mark: str) -> Span:
    """The mark goes after the letter, or else before it."""
    first, is_mixed = LETTERS[owners[0]], len(set(owners)) > 1
    if len(owners) == 1:
        return f"{sign or ' '}{first}{mark or ' '}", owners[0]
    more = str(len(owners)) if not is_mixed else LETTERS[owners[1]] if len(owners) == 2 else "&"
    return f"{sign or mark or ' '}{first}{more}", None if is_mixed else owners[0]


def _arrow(rules: Rules, player: int) -> str:
    """Which way the player's pieces leave their start field."""
    if not _spots(rules):
        return _ARROWS[0]
    (x0, y0), (x1, y1) = (
        point_of(rules.board, layout_of(rules), key_of(rules.board, player, place))
        for place in (START, START + 1)
    )
    return _ARROWS[round(math.atan2(y1 - y0, x1 - x0) / math.tau * 8) % 8]


@lru_cache(maxsize=8)
def _spots(rules: Rules) -> dict[Spot, list[Key]]:
    """The fields at each spot of the board's shape; nothing if that does not fit a terminal."""
    layout, shared = layout_of(rules), dict[Point, list[Key]]()
    for key in fields(rules):
        shared.setdefault(point_of(rules.board, layout, key), []).append(key)
    width, height = (max(axis) - min(axis) for axis in zip(*shared, strict=True))
    if max(width, height) >= _GRID or (rules.variant.paths and not rules.variant.coordinates):
        return {}
    if is_whole(shared):
        return {(int(y), 3 * int(x)): keys for (x, y), keys in shared.items()}
    # Of the scales at which the fields stay apart, take the one that rounding distorts least.
    fitting = []
    for down, across in product(range(100, 165, 5), (3, 3.25, 3.5, 3.75, 4)):
        spots = _rounded(shared, down / 100, across)
        rows = [row for row, _ in spots]
        is_apart = all(a[0] < b[0] or a[1] + 3 <= b[1] for a, b in pairwise(sorted(spots)))
        if is_apart and max(rows) - min(rows) < _HEIGHT and width * across < 3 * _GRID:
            error = sum(abs(y - row * 100 / down) for (_, y), row in zip(shared, rows, strict=True))
            fitting.append((error, across, spots))
    return dict(zip(min(fitting)[2], shared.values(), strict=True)) if fitting else {}


def _rounded(shared: dict[Point, list[Key]], down: float, across: float) -> list[Spot]:
    """A yard is moved as a whole, so that it stays a block."""
    spots, corners = [], dict[int, Point]()
    for (x, y), [(kind, player, _), *_] in shared.items():
        left, top = corners.setdefault(player, (x, y)) if kind == "yard" else (x, y)
        row, column = round(top * down), round(left * across)
        spots.append((row + round(y - top), column + 3 * round(x - left)))
    return spots


def _as_grid(cells: dict[Spot, Span]) -> list[Line]:
    rows, columns = zip(*cells, strict=True)
    lines = []
    for row in range(min(rows), max(rows) + 1):
        line, end = list[Span](), min(columns)
        for column in sorted(column for at, column in cells if at == row):
            line += [(" " * (column - end), None), cells[row, column]]
            end = column + 3
        line.append((" " * (max(columns) + 3 - end), None))
        lines.append([span for span in line if span[0]])
    return lines


def _as_rows(rules: Rules, cells: dict[Key, Span]) -> Iterator[Line]:
    """The ring from each start field to the next."""
    board = rules.board
    for start in range(0, board.ring, board.spacing):
        for first in range(start, start + board.spacing, _ROW):
            numbers = range(first, min(first + _ROW, start + board.spacing))
            yield [(f"field {first:<3}", None), *(cells["ring", 0, n] for n in numbers)]


def _as_paths(rules: Rules, cells: dict[Key, Span]) -> Iterator[Line]:
    """Each player's path. A field that several have is shown in each."""
    for player in rules.board.players:
        path = rules.board.path(player)
        for first in range(0, len(path), _ROW):
            row = [cells["ring", 0, field] for field in path[first : first + _ROW]]
            yield [(f"{LETTERS[player]} from {first + 1:<3}", player), *row]


def _yards_and_goals(rules: Rules, cells: dict[Key, Span]) -> Iterator[Line]:
    board = rules.board
    for player in board.players:
        yard = [cells["yard", player, n] for n in range(board.pieces)]
        goal = [cells["goal", player, n] for n in range(board.goal)]
        yield [(f"{LETTERS[player]} yard", player), *yard, (" goal", player), *goal]


def legend(rules: Rules, moves: bool = False) -> str:
    """What the board's characters mean, and with `moves` those of a step that is drawn on it."""
    used = {name for field in fields(rules).values() for name in (field.kind, *field.marks)}
    used.discard("track")
    symbols = [f"{sign} {name}" for name, sign in (_SYMBOLS | _MARKS).items() if name in used]
    numbers = ["5 10 mover's progress"] * (rules.board.track >= 5)
    step = ["> moves", f"{_PATH} its path", "x captured or sent"] * moves
    return ", ".join([f"a{_arrow(rules, 0)} start", *symbols, *numbers, *step])


def marks(rules: Rules, before: Position[int], ply: Ply) -> tuple[list[Key], list[Key]]:
    """The field of the piece that moves, before and after; none for a pass."""
    legs = trail_of(rules, Claim(before, ply)).legs
    return [leg.keys[0] for leg in legs], [leg.keys[-1] for leg in legs]
