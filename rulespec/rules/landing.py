"""What happens on the field where a piece comes down."""

from functools import cached_property

from rulespec.board import START
from rulespec.rules.throw import Throw
from rulespec.terms import Bool, Int, all_of, any_of, at_least, implies, not_

ByPiece = list[list[Bool]]


class Landing:
    """A piece comes down on `place`, provided that this landing `happens`."""

    def __init__(
        self, throw: Throw, place: Int, happens: Bool, enters: Bool, others: list[tuple[Int, Bool]]
    ) -> None:
        self.throw = throw
        self.rules = throw.rules
        self.place = place
        self.happens = happens
        self.enters = enters
        self.is_slot = not throw.board.has_finish and throw.board.in_goal(place)
        is_field = happens & not_(throw.board.finished(place))
        #: For each of the mover's pieces: is it another one, and already here?
        self.own = [is_field & is_other & (piece == place) for piece, is_other in others]

    @cached_property
    def rivals(self) -> ByPiece:
        """For each piece of each player: is it an opponent's, and here?"""
        return [[self.happens & here for here in row] for row in self.throw.rivals_on(self.place)]

    @cached_property
    def sheltered(self) -> ByPiece:
        """Those of the rivals for whom this field is safe."""
        return [
            [
                here is not False and here & self.rules.is_safe(p)
                for here, p in zip(*row, strict=True)
            ]
            for row in zip(self.rivals, self.throw.before.pieces, strict=True)
        ]

    @cached_property
    def storms(self) -> Bool:
        """An entry that captures whoever stands on the start field."""
        return self.enters & self.rules.entry_overrides.is_("always")

    @cached_property
    def evicts(self) -> Bool:
        """An entry that makes room for itself on a full start field."""
        may = self.enters & self.rules.entry_overrides.is_("when-full")
        return may is not False and may & at_least(2, self.own + _flat(self.rivals))

    @cached_property
    def on_sheltered(self) -> Bool:
        return any_of(map(any_of, self.sheltered)) & not_(self.storms | self.evicts)

    @cached_property
    def on_pair(self) -> Bool:
        pair = any_of(at_least(2, row) for row in self.rivals)
        return pair & not_(self.storms | self.evicts)

    @cached_property
    def repels(self) -> Bool:
        """Whether the piece that lands is sent to its own yard."""
        by_safety, by_pair = (
            self.rules.safe_landing.is_("yard"),
            self.rules.pair_landing.is_("yard"),
        )
        return (by_safety is not False and by_safety & self.on_sheltered) | (
            by_pair is not False and by_pair & self.on_pair
        )

    @cached_property
    def exposed(self) -> ByPiece:
        """Every opposing piece here goes back to its yard, unless something protects it."""
        return [
            [
                here & not_(self.repels) & (not_(safe) | self.storms)
                for here, safe in zip(*row, strict=True)
            ]
            for row in zip(self.rivals, self.sheltered, strict=True)
        ]

    @cached_property
    def victims(self) -> ByPiece:
        if self.evicts is False:
            return self.exposed
        return [
            [hit | evicted for hit, evicted in zip(row, self._evicted(player), strict=True)]
            for player, row in enumerate(self.exposed)
        ]

    def _evicted(self, player: int) -> list[Bool]:
        """An eviction hits one piece, of the player for whom this field comes soonest."""
        board, here = self.throw.board, self.rivals[player]
        progress = [board.for_other(self.throw.mover, START, other) for other in board.players]
        is_soonest = all_of(
            implies(any_of(row), progress[player] <= theirs)
            for row, theirs in zip(self.rivals, progress, strict=True)
        )
        return [self.evicts & is_soonest & h & not_(any_of(here[:i])) for i, h in enumerate(here)]

    @cached_property
    def own_victims(self) -> list[Bool]:
        captures = self.rules.own_landing.is_("capture") & not_(self.is_slot)
        return [captures is not False and captures & here & not_(self.repels) for here in self.own]

    @property
    def overfills(self) -> Bool:
        """Whether the piece would be the third on this field."""
        here = self.own + _flat(self.rivals)
        leaving = self.own_victims + _flat(self.exposed)
        staying = [stands & not_(leaves) for stands, leaves in zip(here, leaving, strict=True)]
        makes_room = self.evicts & any_of(_flat(self.rivals))
        return not_(self.repels | makes_room) & at_least(2, staying)


def _flat(rows: ByPiece) -> list[Bool]:
    return [item for row in rows for item in row]
