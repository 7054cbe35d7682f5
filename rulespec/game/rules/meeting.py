"""What happens where a piece comes down on others."""

from collections.abc import Iterator
from itertools import combinations

from rulespec.game.board import START, YARD, board_of, track_of
from rulespec.game.candidate import Candidate
from rulespec.game.landing import Landing, flat
from rulespec.game.names import LETTERS
from rulespec.game.options import PROGRESS, one_of, some_of, switch
from rulespec.game.rule import (
    Crowd,
    Guess,
    Rule,
    Section,
    Sentences,
    Stage,
    ban,
    built_in,
    event,
    listed,
)
from rulespec.game.scene import Scene
from rulespec.game.step import Move
from rulespec.game.variant import Variant
from rulespec.support.caching import cached, per_subject
from rulespec.terms import Bool, Int, all_of, among, any_of, as_int, at_least, count, implies, not_

_OWN_LANDING = {
    "illegal": "A piece cannot land on one of its own colour.",
    "stack": "Pieces of one colour may share a field. They still move one at a time.",
    "capture": "A piece that lands on one of its own colour captures that too.",
}
_LANDING = {
    "illegal": "cannot be landed on",
    "share": "shares its field with whoever lands there",
    "yard": "sends whoever lands on it back to the yard",
}
_ENTRY = {
    "always": "Entering captures whoever stands on the start field, even if safe or in a pair.",
    "when-full": "Entering on a full start field evicts the opponent who came least far.",
}


@built_in
class Capturing(Rule):
    def sentences(self) -> Sentences:
        text = "Opposing pieces on the field where a piece lands go back to their yard."
        yield Section.MEETING, text

    @event(Stage.LANDING)
    def capture(self, move: Move) -> Bool:
        return move.has_captured

    def crowding(self, crowd: Crowd) -> Iterator[str]:
        colours, v = dict(crowd), self.variant
        side = self.board.side_of(crowd[0][0])
        if v.partner_landing == "share" and colours.keys() <= set(side):
            return
        may_share = v.safe_landing == "share" or v.entry_overrides == "when-full"
        if len(colours) > 1 and not (may_share and any(map(self.rules.is_safe, colours.values()))):
            (player, place), (other, other_place) = list(colours.items())[:2]
            yield (
                f"{LETTERS[player]} on progress {place} and {LETTERS[other]} on progress "
                f"{other_place} stand on the same field"
            )


@built_in
class OwnLanding(Rule):
    options = {"own_landing": one_of("Landing on an own piece.", *_OWN_LANDING)}

    @staticmethod
    def contradictions(variant: Variant) -> Iterator[str]:
        if variant.start_out > 1 and variant.own_landing != "stack":
            needs = 'which needs own_landing = "stack"'
            yield f"start_out = {variant.start_out} stacks pieces, {needs}"

    def sentences(self) -> Sentences:
        text = _OWN_LANDING[self.variant.own_landing]
        is_single = self.variant.stacks_move == "singly"
        yield Section.MEETING, text if is_single else text.partition(" They")[0]

    def crowding(self, crowd: Crowd) -> Iterator[str]:
        player, place = max(crowd, key=crowd.count)
        stacks = self.variant.own_landing == "stack" or self.rules.having("takes_along")
        holds_one = not stacks or self._is_slot(place)
        if crowd.count((player, place)) > 1 and holds_one:
            yield f"{LETTERS[player]} has two pieces on progress {place}, which holds one"

    def _is_slot(self, place: Int) -> Bool:
        return not self.board.has_finish and self.board.in_goal(place)

    def hits_own(self, landing: Landing) -> Bool:
        return self.rules.own_landing.is_("capture") & not_(self._is_slot(landing.place))

    @ban("a goal field holds one piece", when=lambda r: not r.board.has_finish)
    def slot_taken(self, candidate: Candidate) -> Bool:
        return any_of(
            self._is_slot(at.place) & (any_of(at.own) | (at.happens & (at.moved > 1)))
            for at in candidate.landings
        )

    @ban("a piece cannot land on an own piece", when=lambda r: r.own_landing.is_("illegal"))
    def own_landing(self, candidate: Candidate) -> Bool:
        return any_of(not_(self._is_slot(at.place)) & any_of(at.own) for at in candidate.landings)

    @event(Stage.LANDING)
    def self_capture(self, move: Move) -> Bool:
        return move.travels & any_of(move.candidate.own_victims)


@built_in
class SafeFields(Rule):
    options = {
        "safe_fields": some_of(
            "Fields safe for everyone, counted from each start field (1).",
            PROGRESS,
            64,
            lambda v: v.safe_fields if v.paths else range(1, v.spacing + 1),
        ),
        "own_safe_fields": some_of(
            "Progress values on which only that player's pieces are safe.",
            PROGRESS,
            64,
            lambda v: [START, *v.own_safe_fields],
        ),
        "safe_landing": one_of("Landing on an opponent who is safe.", *_LANDING, default="share"),
    }

    @property
    def in_force(self) -> Bool:
        return self.rules.safe_fields.on | self.rules.own_safe_fields.on

    @staticmethod
    def contradictions(variant: Variant) -> Iterator[str]:
        v, track = variant, track_of(variant)
        if v.paths and any(field > track for field in v.safe_fields):
            yield f"safe_fields must be on the track, from 1 to {track}"
        elif v.paths and not board_of(v).is_even(v.safe_fields):
            yield "the paths meet the safe_fields at different progress; use own_safe_fields"
        elif not v.paths and any(field > v.spacing for field in v.safe_fields):
            yield f"safe_fields repeat from every start field, so they end at spacing = {v.spacing}"
        if any(place > track for place in v.own_safe_fields):
            yield f"own_safe_fields must be on the track, from 1 to {track}"

    def sentences(self) -> Sentences:
        v = self.variant
        if v.safe_fields:
            fields = listed(v.safe_fields)
            yield Section.MEETING, f"All are safe on anyone's progress {fields}."
        if v.own_safe_fields:
            places = listed(v.own_safe_fields)
            yield Section.MEETING, f"A piece is safe on its own progress {places}."
        if self.in_force:
            yield Section.MEETING, f"A safe piece {_LANDING[v.safe_landing]}."

    def protects(self, place: Int) -> Bool:
        for_all = any_of([applies & among(place, places) for applies, places in self._safe_places])
        return for_all | self.rules.own_safe_fields.has(place)

    @cached
    def _safe_places(self) -> list[tuple[Bool, list[int]]]:
        cases = self.rules.safe_fields.cases
        return [(applies, self.board.from_any_start(fields)) for applies, fields in cases]

    def _is_met(self, landing: Landing) -> Bool:
        return any_of(map(any_of, landing.protected)) & not_(landing.is_forced)

    def repels(self, landing: Landing) -> Bool:
        does = self.rules.safe_landing.is_("yard")
        return does is not False and does & self._is_met(landing)

    @ban(
        "an opponent on a safe field cannot be landed on",
        when=lambda r: r.safe_landing.is_("illegal"),
    )
    def safe_landing(self, candidate: Candidate) -> Bool:
        return any_of(map(self._is_met, candidate.landings))

    @event(Stage.LANDING)
    def share(self, move: Move) -> Bool:
        return move.travels & self.safe_landing(move.candidate) & not_(move.candidate.is_repelled)

    def guesses(self) -> Iterator[Guess]:
        yield (
            "two colours share only safe fields",
            lambda s: s.rivals_apart(lambda place: not_(self.protects(place))),
        )


@built_in
class PairLanding(Rule):
    options = {
        "pair_landing": one_of(
            "Landing on an opponent's pair.", "capture", "illegal", "yard", default="capture"
        )
    }

    def sentences(self) -> Sentences:
        if what := _LANDING.get(self.variant.pair_landing):
            yield Section.MEETING, f"An opponent's pair on the track {what}."

    def _is_met(self, landing: Landing) -> Bool:
        rows, before = landing.rivals, landing.throw.before
        if self.variant.pair_fields in ("safe", "unsafe") or self.variant.partner_pairs:
            is_pair = any_of(
                here & before.in_pair(player, place)
                for player, row in enumerate(rows)
                for here, place in zip(row, before.pieces[player], strict=True)
                if here is not False
            )
        else:
            is_pair = any_of(at_least(2, row) for row in rows)
        return is_pair & not_(landing.is_forced)

    def repels(self, landing: Landing) -> Bool:
        does = self.rules.pair_landing.is_("yard")
        return does is not False and does & self._is_met(landing)

    @ban("an opponent's pair cannot be landed on", when=lambda r: r.pair_landing.is_("illegal"))
    def pair_landing(self, candidate: Candidate) -> Bool:
        return any_of(map(self._is_met, candidate.landings))

    @event(Stage.LANDING)
    def repelled(self, move: Move) -> Bool:
        """By a pair or by a safe piece."""
        return move.travels & move.candidate.is_repelled


@built_in
class TwoPerField(Rule):
    options = {"two_per_field": switch("No field holds more than two pieces.")}

    @property
    def in_force(self) -> Bool:
        return self.rules.two_per_field.on

    @staticmethod
    def contradictions(variant: Variant) -> Iterator[str]:
        if variant.start_out > 2 and variant.two_per_field:
            yield f"start_out = {variant.start_out} breaks two_per_field"

    def sentences(self) -> Sentences:
        if self.in_force:
            yield Section.MEETING, "No field holds more than two pieces, yard and finish aside."

    def crowding(self, crowd: Crowd) -> Iterator[str]:
        if len(crowd) > 2:
            player, place = crowd[0]
            yield f"three pieces stand where {LETTERS[player]} has progress {place}"

    def _overfills(self, landing: Landing) -> Bool:
        here = landing.own + flat(landing.rivals)
        leaving = landing.own_victims + flat(landing.exposed)
        staying = [stands & not_(leaves) for stands, leaves in zip(here, leaving, strict=True)]
        staying += landing.partners
        makes_room = landing.is_forced & any_of(flat(landing.rivals))
        # For one piece and no partners, this says the same in far fewer terms.
        if isinstance(landing.moved, int) and landing.moved == 1 and not landing.partners:
            return not_(landing.repels | makes_room) & at_least(2, staying)
        is_field = (landing.place != YARD) & not_(self.board.finished(landing.place))
        evicted = any_of(
            a & not_(b) for a, b in zip(*map(flat, (landing.victims, landing.exposed)), strict=True)
        )
        is_over = count(staying) + landing.moved > 2 + as_int(evicted)
        return landing.happens & is_field & not_(landing.repels) & is_over

    @ban("a field holds at most two pieces", when=lambda r: r.two_per_field.on)
    def two_per_field(self, candidate: Candidate) -> Bool:
        return any_of(map(self._overfills, candidate.landings))

    def guesses(self) -> Iterator[Guess]:
        yield "no field holds three pieces", self._no_three

    def _no_three(self, scene: Scene) -> Bool:
        """Triple by triple, which Z3 proves ten times as fast as a count for each field."""
        board, pieces = self.board, [(p, x) for p in scene.players for x in scene.pieces[p]]

        def share(player: int, place: Int, other: int, theirs: Int) -> Bool:
            if player != other:
                return board.meet(player, place, other, theirs)
            on_fields = [(x != YARD) & not_(board.finished(x)) for x in (place, theirs)]
            return all_of([place == theirs, *on_fields])

        shared = {(i, j): share(*a, *b) for (i, a), (j, b) in combinations(enumerate(pieces), 2)}
        triples = combinations(range(len(pieces)), 3)
        return not_(any_of(all_of(shared[pair] for pair in combinations(t, 2)) for t in triples))


@built_in
class EntryOverrides(Rule):
    options = {
        "entry_overrides": one_of(
            "Whether entering captures in spite of safe fields and pairs.",
            *("never", *_ENTRY),
            default="never",
        )
    }

    @property
    def in_force(self) -> Bool:
        return not_(self.rules.entry_overrides.is_("never"))

    def sentences(self) -> Sentences:
        if self.in_force:
            yield Section.MEETING, _ENTRY[self.variant.entry_overrides]

    def strips(self, landing: Landing) -> Bool:
        return landing.enters & self.rules.entry_overrides.is_("always")

    @per_subject
    def _makes_room(self, landing: Landing) -> Bool:
        may = landing.enters & self.rules.entry_overrides.is_("when-full")
        here = landing.own + landing.partners + flat(landing.rivals) if may is not False else []
        return may & at_least(2, here)

    def forces(self, landing: Landing) -> Bool:
        return self.strips(landing) | self._makes_room(landing)

    def evicts(self, landing: Landing, player: int) -> list[Bool]:
        """One piece, of the player for whom this field comes soonest."""
        board, here, does = self.board, landing.rivals[player], self._makes_room(landing)
        if does is False:
            return [False] * board.pieces
        progress = [board.for_other(landing.throw.mover, START, other) for other in board.players]
        is_soonest = all_of(
            implies(any_of(row), progress[player] <= theirs)
            for row, theirs in zip(landing.rivals, progress, strict=True)
        )
        return [does & is_soonest & h & not_(any_of(here[:i])) for i, h in enumerate(here)]
