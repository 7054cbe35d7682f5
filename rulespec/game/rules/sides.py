"""Who plays with whom, and what follows once a player has finished."""

from collections.abc import Iterator
from typing import Annotated

from msgspec import Meta

from rulespec.game.candidate import Candidate
from rulespec.game.names import letter, side_name
from rulespec.game.options import one_of, some_of, structural, switch
from rulespec.game.rule import Guess, Rule, Section, Sentences, Stage, ban, built_in, event, listed
from rulespec.game.scene import Scene
from rulespec.game.step import Move
from rulespec.game.variant import Variant
from rulespec.terms import Bool, Int, any_of, at_least, not_, where

_PARTNER_LANDING = {
    "share": "Partners share a field, and never capture each other.",
    "illegal": "A piece cannot land on a partner's.",
    "capture": "Partners capture and block each other like opponents.",
}
_TEAM = Annotated[tuple[Annotated[int, Meta(ge=0, le=7)], ...], Meta(min_length=1, max_length=7)]


@built_in
class Teams(Rule):
    options = {
        "teams": structural(some_of("The players of each side.", _TEAM, 8)),
        "partner_landing": structural(
            one_of("Landing on a partner's piece.", *_PARTNER_LANDING, default="share")
        ),
        "partner_pairs": structural(switch("Two partners' pieces on one field are a pair.")),
    }

    @property
    def in_force(self) -> Bool:
        return bool(self.variant.teams)

    @staticmethod
    def contradictions(variant: Variant) -> Iterator[str]:
        v = variant
        if v.teams and sorted(p for team in v.teams for p in team) != list(range(v.players)):
            yield f"teams must name each of the players 0 to {v.players - 1} once (A is 0)"
        if len(v.teams) == 1:
            yield "teams needs at least two sides"
        if v.partner_pairs and v.partner_landing != "share":
            yield 'partner_pairs needs partner_landing = "share"'

    def sentences(self) -> Sentences:
        if self.in_force:
            sides = listed(map(side_name, self.board.sides), "against")
            yield Section.BOARD, f"The sides are {sides}."
            yield Section.MEETING, _PARTNER_LANDING[self.variant.partner_landing]
            if self.variant.partner_pairs:
                yield Section.MEETING, "Two partners' pieces on one field are a pair."
            verb = "has finished" if self.variant.play_on else "wins"
            yield Section.GOAL, f"A side {verb} when all its players have finished."

    def _meets_partner(self, candidate: Candidate) -> Bool:
        return any_of(any_of(landing.partners) for landing in candidate.landings)

    @ban("a piece cannot land on a partner's", when=lambda r: r.partner_landing.is_("illegal"))
    def partner_landing(self, candidate: Candidate) -> Bool:
        return self._meets_partner(candidate)

    @event(Stage.LANDING)
    def joins_partner(self, move: Move) -> Bool:
        return move.travels & self._meets_partner(move.candidate)

    def guesses(self) -> Iterator[Guess]:
        yield (
            "two sides share only safe fields",
            lambda s: s.rivals_apart(lambda place: not_(s.rules.is_safe(place)), partners=False),
        )


@built_in
class PartnerMoves(Rule):
    options = {
        "partner_moves": structural(switch("A player who has finished moves a partner's pieces."))
    }

    @property
    def in_force(self) -> Bool:
        return bool(self.variant.partner_moves and self.variant.teams)

    def sentences(self) -> Sentences:
        if self.in_force:
            yield Section.TURN, "A player who has finished rolls on, and moves a partner's pieces."

    def mover(self, scene: Scene, player: int) -> Int:
        """The first of the side, from the player on, who has not finished."""
        *sooner, last = player, *self.board.partners_of(player)
        found: Int = last
        for other in reversed(sooner):
            found = where(scene.finished(other), found, other)
        return found

    @event(Stage.WAY)
    def for_partner(self, move: Move) -> Bool:
        return not_(move.passes) & (move.mover != move.before.turn)


@built_in
class PlayOn(Rule):
    options = {"play_on": structural(switch("After the first win, the others play on for places."))}

    @property
    def in_force(self) -> Bool:
        return bool(self.variant.play_on)

    def sentences(self) -> Sentences:
        if self.in_force:
            text = "The first to finish wins, and the others play on for places until one is left."
            yield Section.GOAL, text

    def ends(self, scene: Scene) -> Bool:
        sides = self.board.sides
        return at_least(len(sides) - 1, [scene.won(side[0]) for side in sides])


@built_in
class Skipping(Rule):
    @property
    def in_force(self) -> Bool:
        v = self.variant
        return bool(v.play_on or (v.teams and not v.partner_moves))

    def sentences(self) -> Sentences:
        if self.in_force and not self.rules.having("mover"):
            yield Section.TURN, "A player who has finished is skipped."

    def skips(self, scene: Scene, player: int) -> Bool:
        return scene.won(player) if self.variant.partner_moves else scene.finished(player)

    @ban("the player has finished")
    def player_finished(self, candidate: Candidate) -> Bool:
        before = candidate.before
        return before.is_skipped(before.turn)

    @event(Stage.END)
    def player_finishes(self, move: Move) -> Bool:
        return move.after.finished(move.mover) & not_(move.before.finished(move.mover))

    def miscounts(self, scene: Scene) -> Iterator[str]:
        if scene.is_skipped(scene.turn) and not scene.over:
            yield f"{letter(scene.turn)} has finished, so it cannot be that player's turn"

    def guesses(self) -> Iterator[Guess]:
        yield "a player who has finished has no turn", lambda s: s.over | not_(s.is_skipped(s.turn))
