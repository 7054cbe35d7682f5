"""Where a piece would go with a roll, legal or not."""

from functools import cached_property

from rulespec.board import START, YARD, Board
from rulespec.rules.landing import Landing
from rulespec.rules.throw import Throw
from rulespec.terms import Bool, Int, any_of, minimum, not_, pick, where


class Walk:
    """A candidate move: one of the mover's pieces, forwards or backwards."""

    def __init__(self, throw: Throw, piece: Int, backward: Bool) -> None:
        self.throw: Throw = throw
        self.rules = rules = throw.rules
        board = throw.board
        self.board: Board = board
        self.backward = backward
        #: For each of the mover's pieces: is it the one that walks?
        self.walks: list[Bool] = [piece == index for index in range(board.pieces)]
        self.origin: Int = pick(piece, throw.own)
        self.enters: Bool = self.origin == YARD

        ahead = self.origin + throw.distance
        self.overshoots: Bool = not_(backward | self.enters) & (ahead > board.last)
        self.bounces: Bool = self.overshoots & rules.overshoot.is_("bounce")
        self.clamps = self.overshoots & rules.overshoot.is_("clamp")

        forward = where(self.bounces, 2 * board.last - ahead, where(self.clamps, board.last, ahead))
        #: The field on which the counting ends.
        self.stop: Int = where(
            backward, self.origin - throw.distance, where(self.enters, START, forward)
        )
        self.on_star = not_(backward) & rules.stars.has(self.stop)

    def passes(self, place: Int) -> Bool:
        """Whether the piece steps on this place before it stops."""
        after, before = self._passed
        return (self.throw.distance > 1) & (after < place) & (place < before)

    @cached_property
    def _passed(self) -> tuple[Int, Int]:
        # A bounce goes up to the last field and back, perhaps beyond its own origin.
        after = where(self.bounces, minimum(self.origin, self.stop), self.origin)
        before = where(self.bounces, self.board.last + 1, self.stop)
        return where(self.backward, self.stop, after), where(self.backward, self.origin, before)

    @property
    def others(self) -> list[tuple[Int, Bool]]:
        """The mover's places, each with whether a piece other than the walker stands there."""
        return [
            (place, not_(walks)) for place, walks in zip(self.throw.own, self.walks, strict=True)
        ]

    @cached_property
    def landings(self) -> list[Landing]:
        """Where the piece comes down: at its stop, and again after a jump from a star."""
        first = Landing(self.throw, self.stop, not_(self.throw.recalls), self.enters, self.others)
        if self.on_star is False:
            return [first]
        jumps = first.happens & self.on_star & not_(first.repels)
        return [first, Landing(self.throw, self._next_star(), jumps, False, self.others)]

    def _next_star(self) -> Int:
        """The last star leads to the last goal field."""
        stars, end = self.rules.stars, self.board.last
        for star in sorted({star for _, listed in stars.cases for star in listed}, reverse=True):
            end = where(stars.has(star) & (self.stop < star), star, end)
        return end

    @property
    def jumps(self) -> Bool:
        return any_of(landing.happens for landing in self.landings[1:])

    @cached_property
    def repelled(self) -> Bool:
        return any_of(landing.repels for landing in self.landings)

    @cached_property
    def target(self) -> Int:
        """Where the piece finally stands."""
        end = where(self.jumps, self.landings[-1].place, self.stop)
        place: Int = where(self.repelled | self.throw.recalls, YARD, end)
        return place

    @cached_property
    def victims(self) -> list[list[Bool]]:
        """For each piece of each player: is it an opponent's that this move captures?"""
        by_player = zip(*(landing.victims for landing in self.landings), strict=True)
        return [[any_of(hit) for hit in zip(*hits, strict=True)] for hits in by_player]

    @cached_property
    def own_victims(self) -> list[Bool]:
        by_piece = zip(*(landing.own_victims for landing in self.landings), strict=True)
        return [any_of(hit) for hit in by_piece]

    @cached_property
    def captures(self) -> Bool:
        return any_of(map(any_of, self.victims))
