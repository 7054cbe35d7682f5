"""What people call the players. Positions and JSON number them from 0."""

from collections.abc import Iterable
from typing import cast

from rulespec.terms import Int

LETTERS = "ABCDEFGH"


def letter(player: Int) -> str:
    """For a player in a game that is played, and not traced."""
    return LETTERS[cast(int, player)]


def side_name(side: Iterable[int]) -> str:
    """Such as `B`, or `A and C`."""
    *others, last = (LETTERS[player] for player in side)
    return f"{', '.join(others)} and {last}" if others else last
