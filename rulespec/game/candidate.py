"""Where a piece would go with a roll, legal or not."""

from __future__ import annotations

from collections.abc import Callable
from copy import copy
from functools import reduce
from typing import TYPE_CHECKING, NamedTuple

from rulespec.game.board import START, YARD, Board
from rulespec.game.landing import ByPiece, Landing
from rulespec.game.rule import Part, Rule, Verdict, Way
from rulespec.game.step import Move
from rulespec.support.caching import cached
from rulespec.terms import (
    Bool,
    Int,
    all_of,
    among,
    any_of,
    count,
    maximum,
    not_,
    pick,
    where,
)

if TYPE_CHECKING:
    from rulespec.game.throw import Throw

FORWARD = Way("forward")


class Route(NamedTuple):
    #: Where the piece first comes down.
    stop: Int
    #: Before that, it steps on the places between these two.
    after: Int
    before: Int

    def unless(self, condition: Bool, other: Route) -> Route:
        return Route(*(where(condition, *pair) for pair in zip(other, self, strict=True)))


def _ways_of(number: Int, ways: list[Way], pieces: int) -> list[tuple[Way, Bool]]:
    if isinstance(number, int):
        return [(ways[number // pieces], True)]
    return [
        (way, (number >= n * pieces) & (number < (n + 1) * pieces)) for n, way in enumerate(ways)
    ]


class Candidate:
    """One of the mover's pieces, going one of the ways."""

    def __init__(self, throw: Throw, number: Int) -> None:
        self.throw: Throw = throw
        self.board: Board = throw.board
        self.rules, self.before = throw.rules, throw.before
        self.mover, size = throw.mover, throw.board.pieces
        #: Each way that it may be, with whether it is.
        self._ways = _ways_of(number, self.rules.ways, size)
        #: Whether it counts the roll field by field.
        self.walks = not_(self.goes_any(lambda way: not way.walks))
        self.part = self._part()
        #: What it plays: the bonus, a die, or the sum of the dice.
        self.roll: Int = where(throw.is_bonus, throw.bonus, self.part.face)
        self.origin: Int = pick(number % size, throw.own)
        self.enters: Bool = self.origin == YARD

        #: For each of the mover's pieces: does it move?
        self.is_moved: list[Bool] = [number % size == index for index in range(size)]
        #: How many do.
        self.moved: Int = 1
        if takers := self.rules.having("takes_along"):
            self._take_along(reduce(maximum, [rule.takes_along(self) for rule in takers]))
        #: The mover's places, each with whether a piece that stays stands there.
        self.others: list[tuple[Int, Bool]] = list(
            zip(throw.own, map(not_, self.is_moved), strict=True)
        )

        #: How far it walks.
        self.distance: Int = self.roll
        for rule in self.rules.having("distance"):
            self.distance = rule.distance(self, self.distance)
        #: Whether it comes from the yard straight to the start field, and does not count the roll.
        self.is_set_out: Bool = self.rules.variant.entry == "start" and self.enters
        #: Where counting the roll forwards ends, perhaps beyond the board.
        self.ahead = self.board.walked_on(self.origin, self.origin + self.distance)
        stop = where(self.is_set_out, START, self.ahead)
        self._route = Route(stop, self.origin, stop)
        for rule in self.rules.having("route"):
            self._route = rule.route(self, self._route)
        self.stop: Int = self._route.stop
        self._verdicts: dict[str, Bool] = {}

    def goes(self, way: Way) -> Bool:
        """With whichever part of the roll, alone or as a stack."""
        if len(self._ways) == 1:
            return self._ways[0][0].name == way.name
        return self.goes_any(lambda other: other.name == way.name)

    def goes_any(self, test: Callable[[Way], bool]) -> Bool:
        chosen = [goes for way, goes in self._ways if test(way)]
        return len(chosen) == len(self._ways) or any_of(chosen)

    def _part(self) -> Part:
        found, *others = self.throw.parts
        for number, part in enumerate(others, 1):
            is_it = any_of(goes for way, goes in self._ways if way.part == number)
            found = Part(*(where(is_it, *pair) for pair in zip(part, found, strict=True)))
        return found

    def _take_along(self, most: Int) -> None:
        """The first so many of the other pieces on its place move too."""
        everyone = self.board.pieces - 1
        beside = [
            not_(is_it) & (place == self.origin)
            for place, is_it in zip(self.throw.own, self.is_moved, strict=True)
        ]
        # Taking all or none treats the pieces alike, which keeps proofs to few cases.
        is_all_or_none = not_(among(most, range(1, everyone))) is True
        follows = [
            here & (most > (0 if is_all_or_none else count(beside[:index])))
            for index, here in enumerate(beside)
        ]
        self.is_moved = [is_it | too for is_it, too in zip(self.is_moved, follows, strict=True)]
        self.moved = 1 + count(follows)

    @cached
    def used(self) -> tuple[Int, ...]:
        """The dice that it plays, the highest first, with 0 for none."""
        throw, part = self.throw, self.part
        one = (part.face, *[0] * len(throw.thrown))
        pairs = zip(throw.thrown, one, strict=False)
        return tuple(where(throw.is_bonus, 0, where(part.is_sum, *pair)) for pair in pairs)

    @property
    def uses(self) -> Int:
        return count(face > 0 for face in self.used)

    @cached
    def may_enter(self) -> Bool:
        return not_(self.throw.is_bonus) & self.rules.enter_on.has(self.part.face)

    @cached
    def exists(self) -> Bool:
        return all_of([rule.exists(self) for rule in self.rules.having("exists")])

    def is_banned(self, ban: Verdict) -> Bool:
        if ban.name not in self._verdicts:
            self._verdicts[ban.name] = self.exists is not False and ban.test(self)
        return self._verdicts[ban.name]

    @cached
    def is_legal(self) -> Bool:
        """Duties aside. On plain values, no ban is asked after the first that forbids it."""
        exists = self.exists
        return exists is not False and exists & not_(any_of(map(self.is_banned, self.rules.bans)))

    def steps_on(self, place: Int) -> Bool:
        """Whether the piece steps on this place before it stops."""
        _, after, before = self._route
        is_between = (self.distance > 1) & (after < place) & (place < before)
        return (
            is_between & not_(among(place, self.board.bypassed))
            if self.board.bypassed
            else is_between
        )

    @cached
    def landings(self) -> list[Landing]:
        """Where the piece comes down: at its stop, and again after each jump."""
        enters = self.enters & ((self.walks & self.is_set_out) | (self.stop == START))
        landings = [Landing(self, self.stop, not_(self.throw.withdraws), enters)]
        for rule in self.rules.having("jump"):
            so_far = copy(self)
            so_far.landings = list(landings)
            wanted, place = rule.jump(so_far)
            if wanted is not False:
                landings.append(Landing(self, place, so_far._is_on_board & wanted, False, rule))
        return landings

    @property
    def _is_on_board(self) -> Bool:
        """A piece that has gone to the yard jumps no further."""
        first, *later = self.landings
        in_yard = any_of(landing.happens & (landing.place == YARD) for landing in later)
        return first.happens & not_(self.is_repelled | in_yard)

    def jumped_by(self, rule: Rule) -> Bool:
        return any_of(landing.happens for landing in self.landings if landing.cause is rule)

    @cached
    def is_repelled(self) -> Bool:
        return any_of([landing.repels for landing in self.landings])

    @cached
    def last_landing(self) -> Int:
        place = self.stop
        for landing in self.landings[1:]:
            place = where(landing.happens, landing.place, place)
        return place

    @cached
    def target(self) -> Int:
        """Where the piece finally stands."""
        place: Int = where(self.is_repelled | self.throw.withdraws, YARD, self.last_landing)
        return place

    @cached
    def victims(self) -> ByPiece:
        """For each piece of each player: is it an opponent's that this move captures?"""
        if len(self.landings) == 1:
            return self.landings[0].victims
        by_player = zip(*(landing.victims for landing in self.landings), strict=True)
        return [[any_of(hit) for hit in zip(*hits, strict=True)] for hits in by_player]

    @cached
    def own_victims(self) -> list[Bool]:
        by_piece = zip(*(landing.own_victims for landing in self.landings), strict=True)
        return [any_of(hit) for hit in by_piece]

    @cached
    def captures(self) -> Bool:
        return any_of(map(any_of, self.victims))

    @cached
    def tried(self) -> Move:
        return Move.tried(self)
