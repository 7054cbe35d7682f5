"""What a roll means for the player whose turn it is."""

from functools import cached_property

from rulespec.board import YARD
from rulespec.position import Position
from rulespec.rules.scene import Scene
from rulespec.terms import Bool, Int, any_of, not_, where


class Throw:
    """A position and the face that came up. In a bonus step the face plays no part."""

    def __init__(self, before: Scene, face: Int) -> None:
        self.before: Scene = before
        self.face = face
        self.rules = rules = before.rules
        self.board = board = before.board
        position: Position[Int] = before.position

        self.mover = position.turn
        self.own = before.pieces_of(self.mover)
        self.has_waiting = any_of(place == YARD for place in self.own)

        self.is_bonus: Bool = position.bonus > 0
        self.roll: Int = where(self.is_bonus, position.bonus, face)
        self.may_enter: Bool = not_(self.is_bonus) & rules.enter_on.has(face)
        #: A "six" is any face that rolls again.
        self.is_six = not_(self.is_bonus) & rules.again_on.has(face)

        counts_seven = rules.six_counts_seven.on & not_(self.is_bonus | self.has_waiting)
        self.distance: Int = where(counts_seven & (face == 6), 7, self.roll)

        limited = not_(rules.third_six.is_("nothing"))
        self.is_third_six: Bool = limited & self.is_six & (position.sixes == 2)
        #: The only move left is to take the last moved piece back to the yard.
        self.recalls = (
            self.is_third_six & rules.third_six.is_("yard") & board.on_track(position.last_moved)
        )

    def rivals_on(self, place: Int) -> list[list[Bool]]:
        """For each piece of each player: is it an opponent's, on this place of the mover?"""
        return [
            [
                hostile is not False and hostile & self.board.meet(self.mover, place, other, piece)
                for piece in self.before.pieces[other]
            ]
            for other, hostile in enumerate(self.hostile)
        ]

    @cached_property
    def hostile(self) -> list[Bool]:
        return [self.mover != player for player in self.board.players]

    @cached_property
    def rival_pairs(self) -> list[tuple[Int, Bool]]:
        """For each opposing piece: its field in the mover's progress, and is it in a pair?"""
        before, board = self.before, self.board
        return [
            (board.seen_by(self.mover, other, piece), hostile & before.in_pair(other, piece))
            for other, hostile in enumerate(self.hostile)
            if hostile is not False
            for piece in before.pieces[other]
        ]

    @cached_property
    def rival_starts(self) -> dict[int, Bool]:
        """For each start field on the mover's way: does an opponent stand on it?"""
        starts = range(1 + self.board.spacing, self.board.track + 1, self.board.spacing)
        return {start: any_of(map(any_of, self.rivals_on(start))) for start in starts}
