"""The board, the players and the die; and the end of the game."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Annotated, Any

from msgspec import Meta

from rulespec.game.candidate import Candidate
from rulespec.game.names import LETTERS, side_name
from rulespec.game.options import (
    FACE,
    MAX_RING,
    PROGRESS,
    Option,
    by_face,
    number,
    one_of,
    some_of,
)
from rulespec.game.rule import Guess, Rule, Section, Sentences, Stage, ban, built_in, event, listed
from rulespec.game.scene import Scene
from rulespec.game.step import Move
from rulespec.game.variant import Variant
from rulespec.support.errors import InputError, quoted
from rulespec.support.words import plural
from rulespec.terms import Bool, all_of, any_of, implies, not_

MAX_FACES = 30
MAX_WEIGHT = 1000


def _weighted(die: Any) -> Any:
    """A table of weights is a list in which faces repeat."""
    if not isinstance(die, Mapping):
        return die
    weights = by_face("die", die)
    if (
        not all(type(w) is int and w > 0 for w in weights.values())
        or sum(weights.values()) > MAX_WEIGHT
    ):
        raise InputError(
            f"die cannot be {quoted(die)}: weights are whole numbers from 1, "
            f"with a sum of at most {MAX_WEIGHT:,}"
        )
    return [face for face, weight in sorted(weights.items()) for _ in range(weight)]


@built_in
class Setup(Rule):
    options = {
        "seats": number("Start fields on the board.", 2, 8),
        "spacing": number("Fields from one start field to the next.", 1, 200),
        "track": Option("Ring fields that one piece visits; unset, all.", PROGRESS | None),
        "goal": number("Goal fields.", 1, 32),
        "goal_kind": one_of(
            "slots: one piece a goal field. finish: all pieces gather on the last one.",
            *("slots", "finish"),
        ),
        "players": number("How many play, at most one a seat.", 2, 8),
        "seating": some_of(
            "Each player's seat; empty, spread evenly.", Annotated[int, Meta(ge=0, le=7)], 8
        ),
        "pieces": number("Pieces per player.", 1, 8),
        "start_out": number("Pieces that open on the start field.", 0, 8),
        "die": some_of(
            "The die's faces, or a table of their weights.", FACE, MAX_WEIGHT, default=None, least=1
        )._replace(reader=_weighted),
    }

    @staticmethod
    def contradictions(variant: Variant) -> Iterator[str]:
        v, ring = variant, variant.seats * variant.spacing
        if ring > MAX_RING:
            yield f"seats * spacing makes a ring of {ring} fields, and the limit is {MAX_RING}"
        if len(set(v.die)) > MAX_FACES:
            yield f"the die has {len(set(v.die))} different faces, and the limit is {MAX_FACES}"
        if (v.track or ring) > ring and not v.paths:
            yield f"track = {v.track} is longer than the ring of {ring} fields (seats * spacing)"
        if v.players > v.seats:
            yield f"players = {v.players} is more than seats = {v.seats}"
        if v.seating and len(v.seating) != v.players:
            yield f"seating names {len(v.seating)} seats for {v.players} players"
        if len(set(v.seating)) < len(v.seating) or any(seat >= v.seats for seat in v.seating):
            yield f"seating needs different seats from 0 to {v.seats - 1}"
        if v.goal_kind == "slots" and v.pieces > v.goal and not v.win:
            yield f"pieces = {v.pieces} do not fit in goal = {v.goal} slots"
        if v.start_out > v.pieces:
            yield f"start_out = {v.start_out} is more than pieces = {v.pieces}"

    def sentences(self) -> Sentences:
        board, v = self.board, self.variant
        ring = f"The ring has {board.ring} fields, with {v.seats} start fields {v.spacing} apart."
        seats = f", from seats {listed(board.seating)}" * (list(board.seating) != [*range(v.seats)])
        kind, goal = "track" if v.paths else "ring", plural(v.goal, "goal field")
        for text in (
            f"{side_name(board.players)} play{seats}, with {plural(v.pieces, 'piece')} each.",
            f"The board has {board.ring} track fields, and {v.seats} seats." if v.paths else ring,
            f"A piece visits {board.track} {kind} fields, and then {goal} of its own.",
            "A piece's progress counts the fields of its way: 0 in the yard, 1 on its start field, "
            f"and {board.last} on its last goal field.",
            *([] if v.opening else [_opening_sentence(v)]),
        ):
            yield Section.BOARD, text
        yield Section.TURN, f"{LETTERS[self.rules.opening.turn]} rolls first. {_die_sentence(v)}"
        yield Section.TURN, "A player must move if any move is legal, and passes otherwise."


def _opening_sentence(variant: Variant) -> str:
    if variant.start_out in (0, variant.pieces):
        return f"All pieces open {'on their start field' if variant.start_out else 'in the yard'}."
    out = plural(variant.start_out, "piece")
    return f"Each player opens with {out} on the start field, and the rest in the yard."


def _die_sentence(variant: Variant) -> str:
    weights = Counter(variant.die)
    text = f"{'The' if variant.dice == 1 else 'Each'} die shows {listed(weights, 'or')}"
    if len(set(weights.values())) == 1:
        return f"{text}."
    return f"{text}, in {listed(weights.values())} of {len(variant.die)} rolls."


@built_in
class Winning(Rule):
    def sentences(self) -> Sentences:
        finish = self.board.has_finish
        yield (
            Section.GOAL,
            "The last goal field is the finish." if finish else "A goal field holds one piece.",
        )
        if self.variant.win:
            return
        where = "there" if finish else "in the goal"
        if self.variant.teams or self.variant.play_on:
            yield Section.GOAL, f"A player with all pieces {where} has finished."
        else:
            yield Section.GOAL, f"The first with all pieces {where} wins."

    def finishes(self, scene: Scene, player: int) -> Bool:
        return all_of(map(self.board.arrived, scene.pieces[player]))

    def ends(self, scene: Scene) -> Bool:
        return any_of(map(scene.won, scene.players))

    @ban("the game is over")
    def game_over(self, candidate: Candidate) -> Bool:
        return candidate.before.over

    @event(Stage.END)
    def next_player(self, move: Move) -> Bool:
        return not_(move.keeps_turn | move.ends_game)

    @event(Stage.END)
    def win(self, move: Move) -> Bool:
        return move.ends_game

    def guesses(self) -> Iterator[Guess]:
        yield (
            "the turn stays with the winner",
            lambda s: all_of(implies(s.won(player), s.turn == player) for player in s.players),
        )
        if not self.rules.only_mover_can_win and not self.variant.play_on:
            yield "a winner has the turn", lambda s: implies(s.over, s.won(s.turn))
        yield (
            "a finished game has no counters",
            lambda s: implies(s.over, all_of(s.counter(c) == 0 for c in self.rules.turn_counters)),
        )
