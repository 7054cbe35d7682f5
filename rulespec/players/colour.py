"""One player's pieces in a position: what they have to lose, and where they can land soon."""

from __future__ import annotations

from functools import reduce

from rulespec.game.board import START, YARD
from rulespec.game.scene import Scene
from rulespec.players.prospects import SURE, looked_up, prospects_of
from rulespec.support.caching import cached
from rulespec.terms import Bool, Int, any_of, count, maximum, minimum, not_, pick, total, where

#: The `urge` of a player who has only one piece to move.
FULL_URGE = 6


class Colour:
    """The player who rolls so many turns after the mover.

    Where the seats are alike, counting from the mover makes distances the same whoever that is.
    """

    def __init__(self, scene: Scene, mover: Int, turns: int) -> None:
        self.scene, self.rules, self.board = scene, scene.rules, scene.board
        self.prospects, self.mover = prospects_of(scene.rules), mover
        #: Who it is, for each mover.
        self.players = [(p + turns) % len(scene.players) for p in scene.players]
        self.player: Int = pick(mover, self.players)
        self.is_rival: Bool = pick(
            mover, [other not in self.board.side_of(p) for p, other in enumerate(self.players)]
        )
        columns = zip(*(scene.pieces[p] for p in self.players), strict=True)
        self.places: list[Int] = [pick(mover, column) for column in columns]
        self.waits = any_of(place == YARD for place in self.places)
        self.runners = count(map(self.board.on_track, self.places))
        self.in_goal = count(map(self.board.in_goal, self.places))

    # What it has to lose

    @cached
    def stakes(self) -> list[Int]:
        return list(map(self.prospects.stake, self.places))

    @cached
    def worth(self) -> Int:
        return total(self.stakes)

    @cached
    def standing(self) -> Int:
        """How well it is doing. What is in the goal is certain, and so counts for more."""
        return self.worth + self.in_goal * (self.board.last // 2)

    @cached
    def sheltered(self) -> list[Bool]:
        """For each piece: does a safe field or a pair protect it?"""
        pairs_protect = self.rules.variant.pair_landing != "capture"
        return [
            self.rules.is_safe(place) | (pairs_protect and self.scene.in_pair(self.player, place))
            for place in self.places
        ]

    @cached
    def front(self) -> Int:
        """The place of the foremost piece on the track."""
        places: list[Int] = [where(p <= self.board.track, p, YARD) for p in self.places]
        return reduce(maximum, places)

    @cached
    def lingering(self) -> list[Bool]:
        """For each piece: is it behind the foremost, and so likely to stay where it is?"""
        return [place < self.front for place in self.places]

    @cached
    def straggling(self) -> list[Bool]:
        """For each piece: are two or more ahead of it on the track?"""
        track = self.board.track
        return [
            count((p > place) & (p <= track) for p in self.places) >= 2 for place in self.places
        ]

    # Which piece it moves next

    @cached
    def is_bound(self) -> Bool:
        """Whether a duty makes the piece on the start field move next."""
        duties = self.rules.variant.duties
        applies = "leave-start" in duties or ("clear-start" in duties and self.waits)
        return applies & any_of(place == START for place in self.places)

    @cached
    def urge(self) -> Int:
        """How likely any one of its pieces is to be the one that moves."""
        shares = [FULL_URGE // max(1, runners) for runners in range(FULL_URGE + 1)]
        urge: Int = where(self.is_bound, FULL_URGE, looked_up(shares, self.runners))
        return urge

    # Where it can land. A field is given as its own progress.

    def field_of(self, other: Colour, place: Int, counts: Bool) -> Int:
        """The other's place as a field. If it is none, or unless it `counts`, far from any."""
        board, pairs = self.board, zip(other.players, self.players, strict=True)
        field = pick(self.mover, [board.for_other(theirs, place, own) for theirs, own in pairs])
        is_met = counts & board.on_track(place) & (field <= board.track)
        found: Int = where(is_met, field, -self.prospects.spread)
        return found

    @cached
    def _runners(self) -> list[Int]:
        """The places, with those off the track put far beyond it."""
        return [where(self.board.on_track(p), p, self._far) for p in self.places]

    @property
    def _far(self) -> int:
        return self.board.track + self.prospects.spread

    def walks_to(self, field: Int) -> Int:
        """The chance that a piece which is out can land there in the next turn."""
        free = [where(self.is_bound & (p != START), self._far, p) for p in self._runners]
        chance = total(looked_up(self.prospects.hits, field - place) for place in free)
        if "enter" in self.rules.variant.duties:
            fewer = total(looked_up(self.prospects.hits_if_waiting, field - p) for p in free)
            chance = where(self.waits & not_(self.is_bound), fewer, chance)
        return minimum(chance, SURE)

    def enters_on(self, field: Int) -> Int:
        """Likewise for a piece from the yard."""
        entries = self.prospects.entries
        chance: Int = where(self.waits & not_(self.is_bound), looked_up(entries, field), 0)
        return chance

    def chases(self, field: Int) -> Int:
        """How likely its pieces are to get there in two turns."""
        ahead = field - round(2 * self.prospects.turn)
        return total(self.prospects.closeness(ahead - place) for place in self._runners)

    def ambushes(self, field: Int) -> list[Int]:
        """For each piece: how likely it is to hit one that moves on from there."""
        return [self.prospects.closeness(field - place) for place in self._runners]

    def is_short_of(self, field: Int, fields: Int) -> Bool:
        return (fields > 0) & any_of(field - place == fields for place in self._runners)
