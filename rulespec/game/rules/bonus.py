"""What a roll or a move earns: a bonus step, or another roll."""

from collections.abc import Iterator
from typing import Literal

from rulespec.game.options import FACE, number, one_of, some_of, structural
from rulespec.game.rule import (
    Guess,
    Rule,
    Section,
    Sentences,
    Stage,
    built_in,
    counter,
    event,
    listed,
)
from rulespec.game.scene import Scene
from rulespec.game.step import Move
from rulespec.game.variant import Variant
from rulespec.terms import Bool, Int, all_of, any_of, as_bool, as_int, bounds, implies, not_, where

_DEEDS = {"capture": "a capture", "finish": "finishing a piece"}
_NO_BONUS = "there is one only where capture_bonus or finish_bonus is set"


@built_in
class Bonus(Rule):
    options = {
        "capture_bonus": number("The bonus move after a capture.", 0, 60, 0, usual=(0, 10, 20)),
        "finish_bonus": number("The bonus move after finishing.", 0, 60, 0, usual=(0, 10, 20)),
    }

    @property
    def in_force(self) -> Bool:
        return self.rules.capture_bonus.on | self.rules.finish_bonus.on

    def sentences(self) -> Sentences:
        v = self.variant
        for deed, size in zip(_DEEDS.values(), (v.capture_bonus, v.finish_bonus), strict=True):
            if size:
                text = f"earns a bonus move of {size} fields, if a piece can play it."
                yield Section.TURN, f"{deed.capitalize()} {text}"

    @counter(
        lambda rules: max(
            bounds(rules.capture_bonus.value)[1], bounds(rules.finish_bonus.value)[1]
        ),
        _NO_BONUS,
        dictates=True,
    )
    def bonus(self, move: Move) -> Int:
        """The distance of the bonus step that is due."""
        rules = self.rules
        earned = where(move.finishes, rules.finish_bonus.value, 0)
        earned = where(
            move.has_captured & rules.capture_bonus.on, rules.capture_bonus.value, earned
        )
        distance: Int = where(move.may_go_on, earned, 0)
        return distance

    @event(Stage.TURN, "bonus")
    def keeps_turn(self, move: Move) -> Bool:
        return as_bool(move.after.counter("bonus"))

    def _is_given(self, scene: Scene) -> Bool:
        sizes = 0, self.rules.capture_bonus.value, self.rules.finish_bonus.value
        return any_of(scene.counter("bonus") == size for size in sizes)

    def miscounts(self, scene: Scene) -> Iterator[str]:
        if not self._is_given(scene):
            yield f"these rules give no bonus of {scene.counter('bonus')}"

    def guesses(self) -> Iterator[Guess]:
        yield (
            "a roll is owed only during a bonus",
            lambda s: implies(s.counter("again") > 0, s.counter("bonus") > 0),
        )
        yield "a bonus is one of those that the rules give", self._is_given


@built_in
class RollOwed(Rule):
    """An extra roll waits until the bonus and the dice have been played."""

    @property
    def in_force(self) -> Bool:
        has_bonus = self.rules.capture_bonus.on | self.rules.finish_bonus.on
        return self.variant.dice > 1 or has_bonus

    @counter(lambda _: 1, "for a step that earns another roll, write after(turn) == mover")
    def again(self, move: Move) -> Int:
        """1 if another roll follows."""
        return as_int(move.after.is_mid_throw & move.extra_roll)

    def rolls_again(self, move: Move) -> Bool:
        return all_of([not_(move.throw.is_rolled), move.before.counter("again") == 1])


@built_in
class ExtraRolls(Rule):
    options = {
        "again_on": some_of(
            "Faces that roll again, even after a pass.", FACE, 30, lambda v: v.die, default=None
        ),
        "again_after": some_of(
            "Moves that earn another roll.", Literal["capture", "finish"], 2, lambda _: _DEEDS
        ),
        "again_needs": structural(
            one_of(
                "Of several dice, any must show such a face, or all the same one.",
                *("any", "doubles"),
                default="any",
            )
        ),
    }

    @staticmethod
    def contradictions(variant: Variant) -> Iterator[str]:
        if variant.again_needs == "doubles" and variant.dice == 1:
            yield 'again_needs = "doubles" needs several dice'

    def sentences(self) -> Sentences:
        v = self.variant
        if v.again_on:
            faces = listed(v.again_on, "or")
            roll = f"doubles of {faces}" if v.again_needs == "doubles" else f"a {faces}"
            roll = "doubles" if v.again_needs == "doubles" and {*v.die} <= {*v.again_on} else roll
            yield Section.TURN, f"After {roll} the player rolls again, even after a pass."
        if v.again_after:
            deeds = listed(map(_DEEDS.get, v.again_after), "or")
            yield Section.TURN, f"The player also rolls again after {deeds}."

    def rolls_again(self, move: Move) -> Bool:
        deeds = self.rules.again_after
        return any_of(
            [
                move.throw.is_six & not_(move.throw.is_void),
                deeds.has("capture") is not False and deeds.has("capture") & move.has_captured,
                deeds.has("finish") is not False and deeds.has("finish") & move.finishes,
            ]
        )

    @event(Stage.TURN)
    def extra_roll(self, move: Move) -> Bool:
        return move.extra_roll
