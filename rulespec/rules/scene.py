"""What can be said about a position, for rules, properties and expressions alike."""

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from itertools import combinations

from rulespec.board import START, YARD
from rulespec.position import Position
from rulespec.rules.settings import Rules
from rulespec.terms import Bool, Int, all_of, among, any_of, at_least, count, not_, pick, where


class Scene:
    """A position together with its rules."""

    def __init__(self, rules: Rules, position: Position[Int]) -> None:
        self.rules = rules
        self.board = rules.board
        self.players = rules.board.players
        self.position = position
        self.pieces = position.pieces
        self.turn = position.turn

    def pieces_of(self, player: Int) -> tuple[Int, ...]:
        """A player's places, in no particular order."""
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

    def won(self, player: Int) -> Bool:
        has_won: Bool = pick(player, self._winners)
        return has_won

    @cached_property
    def _winners(self) -> list[Bool]:
        return [all_of(map(self.board.arrived, places)) for places in self.pieces]

    @property
    def over(self) -> Bool:
        return any_of(self._winners)

    def own_meetings(self, player: int) -> Iterator[tuple[Int, Bool]]:
        """For each two of a player's pieces: the place of one, and whether they share a field."""
        for place, other in combinations(self.pieces[player], 2):
            for one in (place, other):  # both, so that neither piece is special
                yield one, (place == other) & (one != YARD) & not_(self.board.finished(one))

    def rival_meetings(self) -> Iterator[tuple[Int, Int, Bool]]:
        """For each two pieces of different players: their places, and whether they meet."""
        for player, other in combinations(self.players, 2):
            for place in self.pieces[player]:
                for other_place in self.pieces[other]:
                    yield place, other_place, self.board.meet(player, place, other, other_place)

    def in_pair(self, player: Int, place: Int) -> Bool:
        """Whether two or more of the player's pieces stand on this track place."""
        here = [piece == place for piece in self.pieces_of(player)]
        return self.board.on_track(place) & at_least(2, here)

    def crowd(self, player: int, place: Int) -> Int:
        """How many pieces of any colour stand on the field that is this place of the player."""
        rivals = count(
            self.board.meet(player, place, other, piece)
            for other in self.players
            if other != player
            for piece in self.pieces[other]
        )
        is_field = (place != YARD) & not_(self.board.finished(place))
        standing: Int = where(is_field, self.at(player, place) + rivals, 0)
        return standing

    def pursuers(self, player: Int, place: Int, distances: Iterable[int]) -> Int:
        """How many opposing pieces have this place on their way, at one of these distances."""
        pieces = [
            on_way & self.board.on_track(piece) & among(field - piece, distances)
            for other, field, on_way in self._on_rivals_ways(player, place)
            for piece in self.pieces[other]
        ]
        return count(pieces)

    def threats(self, player: Int, place: Int) -> Int:
        """How many opposing pieces one roll would bring to this place, unless it is safe.

        This is a player's glance at the board: it leaves out blocks, duties, stars and bonuses.
        """
        rules = self.rules
        can_enter = any_of(rules.enter_on.has(face) for face in rules.faces)
        entries = count(
            on_way & (field == START) & can_enter & any_of(p == YARD for p in self.pieces[other])
            for other, field, on_way in self._on_rivals_ways(player, place)
        )
        number: Int = where(
            rules.is_safe(place), 0, self.pursuers(player, place, rules.faces) + entries
        )
        return number

    def _on_rivals_ways(self, player: Int, place: Int) -> Iterator[tuple[int, Int, Bool]]:
        """For each player: the place as its progress, and whether it is an opponent who comes by."""
        board = self.board
        for other in self.players:
            field = (place - board.lead(player, other) - 1) % board.ring + 1
            yield other, field, (player != other) & board.on_track(place) & (field <= board.track)
