"""A position: where the pieces stand, whose roll it is, and the counters."""

from collections.abc import Sequence
from typing import Any, Generic, NamedTuple, TypeVar

from rulespec.terms import Int

N = TypeVar("N", bound=Int, covariant=True)

COUNTERS = ("misses", "sixes", "last_moved", "bonus", "again")
_ZERO: Any = 0


class Position(NamedTuple, Generic[N]):
    """Positions that users see hold ints, with each player's pieces in ascending order."""

    #: Each player's progress values.
    pieces: tuple[tuple[N, ...], ...]
    turn: N = _ZERO
    #: Tries to enter that the player has used up.
    misses: N = _ZERO
    #: Faces in a row that rolled again.
    sixes: N = _ZERO
    #: Where the piece stands that a third six would send back.
    last_moved: N = _ZERO
    #: The distance of the bonus step that is due.
    bonus: N = _ZERO
    #: 1 if another roll follows that bonus step.
    again: N = _ZERO

    def flat(self) -> list[N]:
        """All its numbers in one row, as back ends see them."""
        return [*(place for places in self.pieces for place in places), *self[1:]]

    def refilled(self, numbers: Sequence[Any]) -> "Position[Any]":
        """The position of this shape whose `flat()` is `numbers`."""
        size = len(self.pieces[0])
        end = size * len(self.pieces)
        pieces = tuple(tuple(numbers[at : at + size]) for at in range(0, end, size))
        return Position(pieces, *numbers[end : end + 1 + len(COUNTERS)])


def settled(position: Position[Any]) -> Position[int]:
    """A position of plain numbers in its one spelling. Pieces are interchangeable."""
    return position._replace(pieces=tuple(tuple(sorted(places)) for places in position.pieces))
