"""Boards that are no ring: a path over named fields for each seat, and where to draw those."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Annotated, Any, Literal

from msgspec import Meta

from rulespec.game.names import LETTERS
from rulespec.game.options import MAX_RING, PROGRESS, Option, some_of, structural
from rulespec.game.rule import Rule, Section, Sentences, built_in, listed
from rulespec.game.variant import Variant
from rulespec.support.errors import InputError, quoted, unknown_name

MAX_FIELDS = 800


def cell(name: Any) -> tuple[int, int] | None:
    """The point of a name like c2, as in a spreadsheet: a1 is at the top left."""
    match = isinstance(name, str) and re.fullmatch("([a-z])([0-9]{1,3})", name.lower())
    return (ord(match[1]) - ord("a"), int(match[2]) - 1) if match else None


def _points(goals: Any) -> Any:
    """A point may be a cell."""
    rows = _named(goals)
    if not isinstance(rows, list):
        return rows
    return [[cell(at) or at for at in row] if isinstance(row, list) else row for row in rows]


def _direction(value: Any) -> Any:
    """The option has no `choices`, as those are tried wherever rules are guessed."""
    if str(value).strip().lower() not in ("clockwise", "anticlockwise"):
        raise InputError(f"direction is clockwise or anticlockwise, not {quoted(value)}")
    return value


def _named(paths: Any) -> Any:
    """A field's name may be a number, and a path may be one text of names."""
    if not isinstance(paths, list | tuple):
        return paths
    rows = [path.replace(",", " ").split() if isinstance(path, str) else path for path in paths]
    return [
        [str(name).strip() if type(name) in (int, str) else name for name in row]
        if isinstance(row, list | tuple)
        else row
        for row in rows
    ]


_COORDINATE = Annotated[float, Meta(ge=-1000, le=1000)]
_POINT = tuple[_COORDINATE, _COORDINATE]
_PATH = Annotated[
    tuple[Annotated[str, Meta(min_length=1, max_length=64)], ...],
    Meta(min_length=1, max_length=MAX_RING),
]


@built_in
class BoardOfPaths(Rule):
    options = {
        "paths": structural(
            some_of("For each seat, the names of its track fields in order.", _PATH, 8)
        )._replace(reader=_named),
        "coordinates": structural(
            Option(
                'For drawing: each field\'s [x, y] by its name, or "cells" for names like c2.',
                dict[str, _POINT] | Literal["cells"],
                {},
            )
        ),
        "goal_coordinates": structural(
            some_of("For drawing: for each seat, each goal field's [x, y].", tuple[_POINT, ...], 8)
        )._replace(reader=_points),
        "direction": structural(
            Option(
                "For drawing: which way round the pieces go.",
                Literal["clockwise", "anticlockwise"],
                "clockwise",
                reader=_direction,
            )
        ),
        "rosettes": structural(
            some_of("For drawing: the places that have a rosette.", PROGRESS, MAX_RING)
        ),
        "coloured_fields": structural(
            some_of("For drawing: the places that have their player's colour.", PROGRESS, MAX_RING)
        ),
    }

    @staticmethod
    def contradictions(variant: Variant) -> Iterator[str]:
        v = variant
        if not v.paths:
            if v.coordinates or v.goal_coordinates:
                yield "coordinates are for a board of paths, and a ring draws itself"
            return
        if len(v.paths) < 2:
            yield "paths needs one path for each seat, and at least two seats"
        if len(v.paths) != v.seats or v.spacing != 1 or v.track:
            yield "paths take the place of seats, spacing and track; for a ring, set paths = []"
        if len(lengths := sorted(set(map(len, v.paths)))) > 1:
            yield f"all paths must be equally long, and these have {listed(lengths)} fields"
        yield from _wrong_names(v)
        if v.coordinates and v.direction != "clockwise":
            yield "direction is for a board without coordinates, as these already give it"
        if v.goal_coordinates and [len(row) for row in v.goal_coordinates] != [v.goal] * v.seats:
            yield f"goal_coordinates needs {v.goal} points for each of {v.seats} seats"

    def sentences(self) -> Sentences:
        for player in self.board.players if self.variant.paths else ():
            path = self.variant.paths[self.board.seating[player]]
            yield Section.BOARD, f"{LETTERS[player]} goes over {_route(path)}."


def _route(path: Sequence[str]) -> str:
    """A straight run of squares, named as in chess, is given by its ends."""
    squares = [re.fullmatch(r"([a-z])([0-9]{1,3})", name) for name in path]
    points = [complex(ord(square[1]), int(square[2])) for square in squares if square]
    if len(points) < len(path):
        return listed(path)
    runs = [[0]]
    for at in range(1, len(path)):
        step = points[at] - points[at - 1]
        if abs(step) == 1 and (len(runs[-1]) == 1 or step == points[at - 1] - points[at - 2]):
            runs[-1].append(at)
        else:
            runs.append([at])
    return listed(path[run[0]] + f" to {path[run[-1]]}" * (len(run) > 1) for run in runs)


def _wrong_names(variant: Variant) -> Iterator[str]:
    names = list(dict.fromkeys(name for path in variant.paths for name in path))
    if len(names) > MAX_FIELDS:
        yield f"paths name {len(names):,} fields, and the limit is {MAX_FIELDS}"
    for seat, path in enumerate(variant.paths):
        for name in (name for name, times in Counter(path).items() if times > 1):
            yield f"the path of seat {seat} has {quoted(name)} twice, and cannot cross itself"
    spellings: dict[str, str] = {}
    for name in names:
        if (first := spellings.setdefault(name.casefold(), name)) != name:
            yield f"paths have {quoted(first)} and {quoted(name)}: is that one field or two?"
    yield from _wrong_points(variant, names)


def _wrong_points(variant: Variant, names: list[str]) -> Iterator[str]:
    given = variant.coordinates
    if given == "cells":
        for name in (name for name in names if not cell(name)):
            yield f'coordinates = "cells" needs names like c2, and a field is {quoted(name)}'
    elif given:
        for name in sorted(given.keys() - set(names)):
            yield f"coordinates: {unknown_name('field', name, names)}"
        for name in (name for name in names if name not in given):
            yield f"coordinates has no point for the field {quoted(name)}"
    taken = {cell(name) if given == "cells" else given.get(name): name for name in names}
    for point in (point for points in variant.goal_coordinates for point in points):
        if point in taken:
            yield f"goal_coordinates puts a goal field where the field {quoted(taken[point])} is"
    if variant.goal_coordinates and not variant.coordinates:
        yield "goal_coordinates needs coordinates for the track too"
