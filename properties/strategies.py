"""Hypothesis strategies for variants, positions and games."""

from collections.abc import Iterator
from random import Random
from typing import Any

from hypothesis import strategies as st

from rulespec.game.generated import Engine, Row
from rulespec.game.notation import PositionReader
from rulespec.game.options import Option
from rulespec.game.play import Ply, rolls_at
from rulespec.game.position import Position
from rulespec.game.rolls import Roll
from rulespec.game.rules import GEOMETRY, OPTIONS
from rulespec.game.ruleset import Rules
from rulespec.game.variant import Variant
from rulespec.support.errors import InputError
from rulespec.variants.loading import VariantLike, load_variant

#: Those of the default preset's rule book that a family leaves out.
_FAMILY_DUTIES = ("leave-start", "open-pair")


def _some(values: Any, most: int, least: int = 0) -> st.SearchStrategy[list[Any]]:
    values = list(values)
    if not values:
        return st.just([])
    return st.lists(st.sampled_from(values), min_size=least, max_size=most, unique=True)


@st.composite
def variants(
    draw: st.DrawFn,
    *,
    seats: int = 4,
    spacing: int = 8,
    pieces: int = 3,
    goal: int = 4,
    face: int = 6,
    family: bool = True,
) -> Variant:
    """Variants up to these sizes. Without `family`, they use the core options alone."""
    o: dict[str, Any] = {"goal_kind": draw(st.sampled_from(OPTIONS["goal_kind"].choices))}
    o["seats"], o["spacing"] = draw(st.integers(2, seats)), draw(st.integers(1, spacing))
    ring = o["seats"] * o["spacing"]
    o["track"] = draw(st.just(ring) | st.integers(max(1, ring - 3), ring) | st.integers(1, ring))
    o["players"], o["pieces"] = draw(st.integers(2, o["seats"])), draw(st.integers(1, pieces))
    fewest = o["pieces"] if o["goal_kind"] == "slots" else 1
    o["goal"] = draw(st.integers(fewest, max(fewest, goal)))
    faces = range(1, face + 1)
    o["die"] = draw(st.just(list(faces[:6])) | _some(faces, 6, 1))
    if family:
        o["seating"] = draw(st.just([]) | _some(range(o["seats"]), o["players"], o["players"]))
    board = load_variant(**o)
    for name, option in OPTIONS.items():
        if name not in GEOMETRY and (family or option.default is None):
            o[name] = draw(_values(name, option, board))
    o["duties"] = [duty for duty in o["duties"] if family or duty not in _FAMILY_DUTIES]
    o["start_out"] = draw(st.integers(0, min(o["pieces"], 1 + (o["own_landing"] == "stack"))))
    return load_variant(**o)


def _values(name: str, option: Option, board: Variant) -> st.SearchStrategy[Any]:
    if name == "own_safe_fields":  # its members are only the usual ones
        return _some(range(1, board.track + 1), 2)
    if option.members:
        return _some(
            dict.fromkeys(option.members(board)), 3 if option.ordered else 2, name == "enter_on"
        )
    if option.span:
        low, high = option.span
        return st.sampled_from([low, *option.usual]) | st.integers(low, min(high, low + 3))
    return st.sampled_from(option.choices)


@st.composite
def positions(draw: st.DrawFn, variant: VariantLike) -> Position[int]:
    """Well-formed positions, which no game need reach."""
    rules = Rules(load_variant(variant))
    board, read = rules.board, PositionReader(rules)
    data: dict[str, Any] = {"pieces": [[0] * board.pieces for _ in board.players]}
    data["turn"] = draw(st.sampled_from(board.players))
    if rules.pending:
        data["pending"] = draw(_some(filter(None, rules.faces), 1))
    for name, counter in rules.counters.items():
        value = st.integers(0, counter.highest) | st.just(counter.highest) | st.just(0)
        data[name] = [draw(value) for _ in board.players] if counter.per_player else draw(value)
        try:
            read(data)
        except InputError:
            del data[name]
    for row in data["pieces"]:
        for piece in range(board.pieces):
            row[piece] = draw(st.integers(0, board.last))
            try:
                read(data)
            except InputError:
                row[piece] = 0
    return read(data)


Trace = list[tuple[Position[int], Roll, Row]]


@st.composite
def traces(draw: st.DrawFn, engine: Engine) -> Trace:
    """Games as their positions, rolls and moves.

    The first steps are drawn one by one, and shrink well. The rest follow from a seed, because
    Hypothesis would not draw the hundreds that a whole game takes.
    """
    board = engine.rules.board
    longest = 8 * board.total_way // 5 + 20
    numbers = draw(st.lists(st.integers(0, 719), max_size=40))
    more, random = draw(st.integers(0, 8)) * longest // 8, Random(draw(st.integers(0, 2**32)))
    return list(_played(engine, numbers + [random.randrange(720720) for _ in range(more)]))


def _played(engine: Engine, numbers: list[int]) -> Iterator[tuple[Position[int], Roll, Row]]:
    position = engine.rules.opening
    for number in numbers:
        rolls = rolls_at(engine.rules, position)
        number, face = divmod(number, len(rolls))
        roll = rolls[-1 - face]
        rows = engine.rows(position, roll)
        if not rows:
            return
        row = rows[number % len(rows)]
        yield position, roll, row
        position = engine.position(row)


def games(variant: VariantLike) -> st.SearchStrategy[list[Ply]]:
    """Legal games from the opening, finished or not."""
    engine = Engine(Rules(load_variant(variant)))
    return traces(engine).map(
        lambda trace: [engine.ply(roll, row, engine.rows(at, roll)) for at, roll, row in trace]
    )


def reachable_positions(variant: VariantLike) -> st.SearchStrategy[Position[int]]:
    """Positions that some game reaches."""
    engine = Engine(Rules(load_variant(variant)))
    return traces(engine).map(lambda t: engine.position(t[-1][2]) if t else engine.rules.opening)
