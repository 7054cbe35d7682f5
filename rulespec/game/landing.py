"""What happens on the field where a piece comes down."""

from __future__ import annotations

from typing import TYPE_CHECKING

from rulespec.game.board import YARD
from rulespec.support.caching import cached
from rulespec.terms import Bool, Int, any_of, not_

if TYPE_CHECKING:
    from rulespec.game.candidate import Candidate
    from rulespec.game.rule import Rule

#: A condition for each piece of each player.
ByPiece = list[list[Bool]]


class Landing:
    """A piece comes down on `place`, provided that this landing `happens`.

    It `enters` if it comes from the yard to the start field. `cause` is the rule that made it jump.
    """

    def __init__(
        self,
        candidate: Candidate,
        place: Int,
        happens: Bool,
        enters: Bool,
        cause: Rule | None = None,
    ) -> None:
        self.candidate = candidate
        self.throw, self.rules, self.moved = candidate.throw, candidate.rules, candidate.moved
        self.place, self.happens, self.enters, self.cause = place, happens, enters, cause
        is_field = happens & (place != YARD) & not_(candidate.board.finished(place))
        #: For each of the mover's pieces: is it another one, and already here?
        self.own = [is_field & is_other & (piece == place) for piece, is_other in candidate.others]

    @cached
    def rivals(self) -> ByPiece:
        """Is it an opponent's, and here?"""
        return self._here(self.throw.hostile)

    @cached
    def partners(self) -> list[Bool]:
        """For each piece that the mover does not capture, being a partner's: is it here?"""
        throw = self.throw
        if throw.hostile is throw.foreign:
            return []
        return flat(
            self._here([a & not_(b) for a, b in zip(throw.foreign, throw.hostile, strict=True)])
        )

    def _here(self, whose: list[Bool]) -> ByPiece:
        rows = self.throw.standing_on(self.place, whose)
        return [[self.happens & here for here in row] for row in rows]

    @cached
    def protected(self) -> ByPiece:
        """Those of the rivals for whom this field is safe."""
        return [
            [
                here is not False and here & self.rules.is_safe(p)
                for here, p in zip(*row, strict=True)
            ]
            for row in zip(self.rivals, self.throw.before.pieces, strict=True)
        ]

    @cached
    def is_forced(self) -> Bool:
        return any_of([rule.forces(self) for rule in self.rules.having("forces")])

    @cached
    def repels(self) -> Bool:
        return any_of([rule.repels(self) for rule in self.rules.having("repels")])

    @cached
    def exposed(self) -> ByPiece:
        """Every opposing piece here is captured, unless something protects it."""
        stripped = any_of([rule.strips(self) for rule in self.rules.having("strips")])
        spared = [rule.spares(self) for rule in self.rules.having("spares")]
        lands = not_(any_of([self.repels, *spared]))
        return [
            [
                here is not False and here & lands & (not_(safe) | stripped)
                for here, safe in zip(*row, strict=True)
            ]
            for row in zip(self.rivals, self.protected, strict=True)
        ]

    @cached
    def victims(self) -> ByPiece:
        hit = self.exposed
        for rule in self.rules.having("evicts"):
            hit = [
                [one | other for one, other in zip(row, rule.evicts(self, player), strict=True)]
                for player, row in enumerate(hit)
            ]
        return hit

    @cached
    def own_victims(self) -> list[Bool]:
        hits = any_of([rule.hits_own(self) for rule in self.rules.having("hits_own")])
        return [hits is not False and hits & here & not_(self.repels) for here in self.own]


def flat(rows: ByPiece) -> list[Bool]:
    return [item for row in rows for item in row]
