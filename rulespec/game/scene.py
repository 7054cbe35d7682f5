"""What can be said about a position, for rules, properties and expressions alike."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from itertools import combinations, permutations, product
from typing import TYPE_CHECKING, Any

from rulespec.game.board import START, YARD, Board
from rulespec.game.position import Position
from rulespec.support.caching import cached
from rulespec.terms import (
    Bool,
    Int,
    all_of,
    among,
    any_of,
    at_least,
    count,
    not_,
    pick,
    total,
    where,
)

if TYPE_CHECKING:
    from rulespec.game.ruleset import Rules


class Scene:
    """A position together with its rules."""

    rules: Rules
    board: Board
    players: range
    turn: Int

    def __init__(self, rules: Rules, position: Position[Int]) -> None:
        self.rules = rules
        self.board = rules.board
        self.players = rules.board.players
        self.position = position
        self.pieces = position.pieces
        self.turn = position.turn

    def counter(self, name: str) -> Any:
        """Its value, or a tuple of each player's. One that the variant lacks is 0."""
        return self.position.counters.get(name, 0)

    def pieces_of(self, player: Int) -> tuple[Int, ...]:
        """A player's places, in no particular order."""
        player = self.board.wrapped(player)
        if isinstance(player, int):
            return self.pieces[player]
        return tuple(pick(player, places) for places in zip(*self.pieces, strict=True))

    def how_many(self, player: Int, test: Callable[[Int], Bool]) -> Int:
        return count(test(place) for place in self.pieces_of(player))

    def at(self, player: Int, progress: Int) -> Int:
        return self.how_many(player, lambda place: place == progress)

    def in_yard(self, player: Int) -> Int:
        return self.at(player, YARD)

    def on_track(self, player: Int) -> Int:
        return self.how_many(player, self.board.on_track)

    def in_goal(self, player: Int) -> Int:
        return self.how_many(player, self.board.in_goal)

    # The players

    def finished(self, player: Int) -> Bool:
        has_finished: Bool = pick(self.board.wrapped(player), self._finishers)
        return has_finished

    def won(self, player: Int) -> Bool:
        """Whether all of the player's side have finished."""
        has_won: Bool = pick(self.board.wrapped(player), self._winners)
        return has_won

    @cached
    def _finishers(self) -> list[Bool]:
        rule = self.rules.having("finishes")[-1]
        return [rule.finishes(self, player) for player in self.players]

    @cached
    def _winners(self) -> list[Bool]:
        if not self.rules.variant.teams:
            return self._finishers
        return [all_of(map(self.finished, self.board.side_of(p))) for p in self.players]

    @cached
    def over(self) -> Bool:
        return self.rules.having("ends")[-1].ends(self)

    def is_skipped(self, player: Int) -> Bool:
        rules = self.rules.having("skips")
        skipped: Bool = bool(rules) and pick(
            player, [any_of(rule.skips(self, p) for rule in rules) for p in self.players]
        )
        return skipped

    @cached
    def mover(self) -> Int:
        """Whose pieces are moved: the player whose turn it is, unless that plays for a partner."""
        if not (rules := self.rules.having("mover")):
            return self.turn
        mover: Int = pick(self.turn, [rules[-1].mover(self, player) for player in self.players])
        return mover

    @cached
    def is_mid_throw(self) -> Bool:
        """Whether the next step plays a bonus or a die that is left, and rolls nothing."""
        return any_of([self.counter(name) > 0 for name in self.rules.dictating])

    @property
    def pending(self) -> tuple[Int, ...]:
        """The dice left to play, the highest first, with 0 for none."""
        return tuple(map(self.counter, self.rules.pending))

    # The fields

    def own_apart(self, region: Callable[[Int], Bool]) -> Bool:
        """Whether no two pieces of one player share a field in the region."""
        return not_(
            any_of(
                (place == other)
                & (place != YARD)
                & not_(self.board.finished(place))
                & region(place)
                for places in self.pieces
                for place, other in permutations(places, 2)  # so that neither piece is special
            )
        )

    def rivals_apart(self, region: Callable[[Int], Bool], partners: bool = True) -> Bool:
        """Whether no pieces of two players share a field that is in the region for both.

        Unless `partners`, those of one side may.
        """
        return not_(
            any_of(
                self.board.meet(player, place, other, theirs) & region(place) & region(theirs)
                for player, other in combinations(self.players, 2)
                if partners or other not in self.board.side_of(player)
                for place, theirs in product(self.pieces[player], self.pieces[other])
            )
        )

    def in_pair(self, player: Int, place: Int) -> Bool:
        """Whether the player has a pair on this track place."""
        if (holds := self.holds_pairs(place)) is False:
            return False
        here = [piece == place for piece in self.pieces_of(player)]
        return holds & at_least(2, here + self.pairing_on(player, place))

    def holds_pairs(self, place: Int) -> Bool:
        """Whether two pieces on this place are a pair."""
        fields: str = self.rules.variant.pair_fields
        on_track = self.board.on_track(place)
        if fields == "with-goal":
            return (place != YARD) & not_(self.board.finished(place))
        if fields == "all" or on_track is False:
            return on_track
        return on_track & (self.rules.is_safe(place) == (fields == "safe"))

    def pairing_on(self, player: Int, place: Int) -> list[Bool]:
        """For each piece that could make a pair with one of the player's: does it stand here?"""
        return [
            self.board.are_partners(player, other) & self.board.meet(player, place, other, piece)
            for other in (self.players if self.rules.variant.partner_pairs else ())
            for piece in self.pieces[other]
        ]

    def behind(self, player: Int, place: Int, other: int, distances: Iterable[int]) -> Int:
        """How many of an opponent's pieces are this far before a place that they come by."""
        field, comes_by = self._on_way(player, place, other)
        on_track = self.board.on_track
        return count(
            comes_by & on_track(p) & among(field - p, distances) for p in self.pieces[other]
        )

    def could_enter_on(self, player: Int, place: Int, other: int) -> Bool:
        """Whether the place is the start field of an opponent who has a piece to enter."""
        field, comes_by = self._on_way(player, place, other)
        has_face = any_of(self.rules.enter_on.has(face) for face in self.rules.faces)
        enters_there = field == START
        if self.rules.variant.entry == "walk":
            enters_there = any_of(
                self.rules.enter_on.has(f) & (field == f) for f in self.rules.faces
            )
        return comes_by & enters_there & has_face & any_of(p == YARD for p in self.pieces[other])

    def threats(self, player: Int, place: Int) -> Int:
        """How many opposing pieces one roll would bring to this place, unless it is safe.

        This is a player's glance at the board: it leaves out blocks, duties, stars and bonuses.
        """
        reach = [face for face in self.rules.faces if face]
        walkers = [self.behind(player, place, other, reach) for other in self.players]
        entries = [self.could_enter_on(player, place, other) for other in self.players]
        number: Int = where(self.rules.is_safe(place), 0, total([*walkers, *entries]))
        return number

    def _on_way(self, player: Int, place: Int, other: int) -> tuple[Int, Bool]:
        """The place as the other's progress, and whether that is an opponent who comes by it."""
        board, player = self.board, self.board.wrapped(player)
        field = board.for_other(player, place, other)
        is_opponent = (player != other) & not_(board.are_partners(player, other))
        return field, is_opponent & board.on_track(place) & (field <= board.track)


def winner(rules: Rules, position: Position[int]) -> int | None:
    """The turn is with the winner, should two win at once. Where players play on, there is none."""
    scene = Scene(rules, position)
    if rules.variant.play_on:
        return None
    return next((player for player in (position.turn, *scene.players) if scene.won(player)), None)
