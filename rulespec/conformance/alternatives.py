"""Variants one option away, to tell a bug from a house rule."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import combinations, islice, permutations
from typing import Any

from rulespec.game.board import track_of
from rulespec.game.options import Option
from rulespec.game.rules import GEOMETRY, OPTIONS
from rulespec.game.ruleset import Rules
from rulespec.game.variant import Variant
from rulespec.support.errors import InputError
from rulespec.variants.loading import load_variant


def other_boards(v: Variant) -> Iterator[dict[str, Any]]:
    """Other seatings, and other places to turn into the goal."""
    for others in islice(combinations(range(1, v.seats), v.players - 1), 40):
        yield {"seating": [0, *others]}
    track = track_of(v)
    for shift in (-1, 1):
        yield {"track": track + shift}
        yield {"goal": v.goal + shift}
        yield {"track": track + shift, "goal": v.goal - shift}


def option_changes(v: Variant) -> Iterator[dict[str, Any]]:
    yield from ({name: value} for name, option in OPTIONS.items() for value in option.choices)
    for name, option in OPTIONS.items():
        if name not in GEOMETRY:
            yield from ({name: value} for value in _near(option, getattr(v, name), v))
    yield from other_boards(v)


def _near(option: Option, current: Any, variant: Variant) -> Iterator[Any]:
    """Usual numbers; a list in another order; a set with one member more, fewer or shifted."""
    yield from option.usual
    members = list(dict.fromkeys(option.members(variant))) if option.members else []
    if option.ordered:
        yield from (order for size in range(3) for order in permutations(members, size))
        for member in members:
            others = [other for other in current if other != member]
            yield from (others, [member, *others], [*others, member])
    elif option.members:
        yield []
        yield from (sorted({*current} ^ {member}) for member in [*current, *members[:20]])
        for member in (member for member in current if isinstance(member, int)):
            yield from (sorted({*current, member + shift} - {member}) for shift in (-1, 1))


def changed(
    variant: Variant, changes: Iterator[dict[str, Any]]
) -> Iterator[tuple[dict[str, Any], Rules]]:
    """The changes that give a possible variant."""
    for change in changes:
        with suppress(InputError):
            yield change, Rules(load_variant(variant, **change))
