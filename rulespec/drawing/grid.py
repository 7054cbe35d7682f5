"""Boards as text. Colour is the caller's to add, and never carries meaning alone."""

from collections.abc import Collection, Iterator, Mapping

from rulespec.drawing.layout import Field, Key, Point, fields, grid_of, key_of, occupants, point_of
from rulespec.drawing.text import LETTERS, Line, Span
from rulespec.game.play import Played, Ply, mover_at
from rulespec.game.position import Position
from rulespec.game.ruleset import Rules

_SYMBOLS = {"track": "·", "safe": "+", "star": "*", "goal": "o", "yard": "_"}
_ROW = 20


def board_lines(
    rules: Rules,
    position: Position[int],
    marked: Collection[Key] = (),
    labels: Mapping[Key, str] = {},
    played: Played | Ply | None = None,
) -> list[Line]:
    """The board, three characters a field. A marked field gets a `>`, and a labelled one its label.

    `played` is a step to or from the position, or a ply that is claimed there. It is drawn too.
    """
    if played:
        before, ply = (position, played) if isinstance(played, Ply) else (played.before, played.ply)
        marked = [*marked, *marks(rules, before, ply)[position != before]]
    signs = dict.fromkeys(marked, ">") | dict(labels)
    board, standing = rules.board, occupants(rules.board, position)
    drawn = fields(rules)

    def cell(*keys: Key) -> Span:
        owners = [owner for key in keys for owner in standing.get(key, [])]
        return _cell(drawn[keys[0]], owners, next((signs[k] for k in keys if k in signs), " "))

    layout = grid_of(rules)
    if layout is None:
        as_rows = _as_paths if rules.variant.paths else _as_rows
        return list(as_rows(rules, {key: cell(key) for key in drawn}))
    grid: dict[Point, list[Key]] = {}
    for key in drawn:
        grid.setdefault(point_of(board, layout, key), []).append(key)
    xs, ys = (range(int(min(axis)), int(max(axis)) + 1) for axis in zip(*grid, strict=True))
    return [[cell(*grid[x, y]) if (x, y) in grid else ("   ", None) for x in xs] for y in ys]


def _cell(field: Field, owners: list[int], mark: str) -> Span:
    if not owners:
        is_start = field.owner is not None and field.kind in ("start", "safe")
        letter = LETTERS[field.owner or 0].lower() if is_start else ""
        return f"{mark}{letter + _SYMBOLS.get(field.kind, ''):2}", field.owner
    if len(set(owners)) > 1:
        mixed = LETTERS[owners[0]] + (LETTERS[owners[1]] if len(owners) == 2 else "&")
        return mark + mixed, None
    return f"{mark}{LETTERS[owners[0]]}{len(owners) if len(owners) > 1 else ' '}", owners[0]


def _as_rows(rules: Rules, cells: dict[Key, Span]) -> Iterator[Line]:
    """The ring from each start field to the next, then each player's yard and goal."""
    board = rules.board
    for start in range(0, board.ring, board.spacing):
        for first in range(start, start + board.spacing, _ROW):
            numbers = range(first, min(first + _ROW, start + board.spacing))
            yield [(f"field {first:<3}", None), *(cells["ring", 0, n] for n in numbers)]
    yield from _yards_and_goals(rules, cells)


def _as_paths(rules: Rules, cells: dict[Key, Span]) -> Iterator[Line]:
    """Each player's path. A field that several have is shown in each."""
    for player in rules.board.players:
        path = rules.board.path(player)
        for first in range(0, len(path), _ROW):
            row = [cells["ring", 0, field] for field in path[first : first + _ROW]]
            yield [(f"{LETTERS[player]} from {first + 1:<3}", player), *row]
    yield from _yards_and_goals(rules, cells)


def _yards_and_goals(rules: Rules, cells: dict[Key, Span]) -> Iterator[Line]:
    board = rules.board
    yield []
    for player in board.players:
        yard = [cells["yard", player, n] for n in range(board.pieces)]
        goal = [cells["goal", player, n] for n in range(board.goal)]
        yield [("yard", player), *yard, (" goal", player), *goal]


def legend(rules: Rules) -> str:
    kinds = {field.kind for field in fields(rules).values()}
    extras = [f"{_SYMBOLS[kind]} {kind} field" for kind in ("safe", "star") if kind in kinds]
    players = rules.board.players
    return ", ".join(
        [
            f"A to {LETTERS[players[-1]]} are players 0 to {players[-1]}",
            "a start field",
            "o goal field",
            "_ yard",
            *extras,
        ]
    )


def marks(rules: Rules, before: Position[int], ply: Ply) -> tuple[list[Key], list[Key]]:
    """The field of the piece that moves, before and after; none for a move off the board."""
    board, (_, origin, target) = rules.board, ply
    if (
        origin is None
        or target is None
        or not 0 <= min(origin, target) <= max(origin, target) <= board.last
    ):
        return [], []
    mover = mover_at(rules, before)
    last_waiting = max(0, before.pieces[mover].count(0) - 1)
    return [key_of(board, mover, origin, last_waiting)], [key_of(board, mover, target)]
