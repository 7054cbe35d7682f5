"""Saying what goes on for ever, after a position from which no game ends."""

from collections.abc import Iterator
from functools import lru_cache

from rulespec.engines.features import spans
from rulespec.game.names import LETTERS
from rulespec.game.play import Played, moves, rolls_at
from rulespec.game.position import Position
from rulespec.game.ruleset import Rules

_MOST_ROLLS = 1000  # that are looked at


@lru_cache(maxsize=16)
def for_ever(rules: Rules, position: Position[int]) -> str:
    """With one way in which play comes round to the same position again and again."""
    never = "Whatever is rolled and played from here, the game never ends"
    if not (steps := _round(rules, position)):
        return f"{never}: the dice are rolled for ever."
    *others, last = _doings(steps)
    when = (
        "This can go on" if steps[0].before == position else "Play can come to where this goes on"
    )
    return f"{never}. {when} for ever: {', '.join(others)}{' and ' * bool(others)}{last}."


def _round(rules: Rules, position: Position[int]) -> list[Played]:
    """The steps that repeat if players move whenever they can, or none if that takes too long."""
    steps: list[Played] = []
    seen: dict[Position[int], int] = {}
    left = _MOST_ROLLS
    while position not in seen:
        if left <= 0:
            return []
        seen[position] = len(steps)
        tried = list(_until_a_move(rules, position))
        left -= len(tried)
        steps.append(max(tried, key=lambda s: (_is_move(s), s.after.turn != s.before.turn)))
        position = steps[-1].after
    return steps[seen[position] :]


def _is_move(played: Played) -> bool:
    return played.ply.origin is not None


def _until_a_move(rules: Rules, position: Position[int]) -> Iterator[Played]:
    for roll in rolls_at(rules, position):
        yield (played := moves(rules, position, roll)[0])
        if _is_move(played):
            return


def _doings(steps: list[Played]) -> Iterator[str]:
    places: dict[int, set[int]] = {played.before.turn: set() for played in steps}
    for played in filter(_is_move, steps):
        places[played.before.turn] |= {played.ply.origin or 0, played.ply.target or 0}
    idle = sorted(player for player, own in places.items() if not own)
    for player in sorted(places.keys() - idle):
        yield f"{LETTERS[player]} moves on progress {spans(places[player])}"
    if len(idle) == 1:
        yield f"{LETTERS[idle[0]]} passes{' and rolls again' * (len(places) == 1)}"
    elif idle:
        yield "everybody passes" if len(idle) == len(places) else "the others pass"
