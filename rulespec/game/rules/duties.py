"""The kinds of move that a player is bound to prefer, and the price of not capturing."""

from collections.abc import Iterator

from rulespec.game.board import START
from rulespec.game.candidate import Candidate
from rulespec.game.options import some_of, switch
from rulespec.game.rule import BUILT_IN, Rule, Section, Sentences, Stage, built_in, duty, event
from rulespec.game.rules.dice import DiceDuties
from rulespec.game.step import Move
from rulespec.game.variant import Variant
from rulespec.terms import Bool, any_of, not_


def _built_in_duties(variant: Variant) -> list[str]:
    """Those that can matter."""
    rules = [rule for rule in BUILT_IN if rule is not DiceDuties]
    rules += [DiceDuties] * (variant.dice == 2)
    return [name.replace("_", "-") for rule in rules for name in rule.declared["duty"]]


@built_in
class Duties(Rule):
    options = {
        "duties": some_of(
            "Kinds of move that must be preferred, in order.", str, 16, _built_in_duties, None
        )._replace(ordered=True)
    }

    @staticmethod
    def contradictions(variant: Variant) -> Iterator[str]:
        if len(set(variant.duties)) < len(variant.duties):
            yield "duties names a duty twice"

    def sentences(self) -> Sentences:
        for rank, (_, due) in enumerate(self.rules.duty_order, 1):
            yield Section.MOVING, f"Duty {rank}, {due.name}: {due.reason.rstrip('.')}."
        if len(self.rules.duty_order) > 1:
            yield Section.MOVING, "Where duties clash, the earlier one comes first."
        if not self.rules.duty_order:
            yield Section.MOVING, "The player chooses freely among the legal moves."

    @duty("the start field must be cleared while a piece waits")
    def clear_start(self, candidate: Candidate) -> Bool:
        return self.leave_start(candidate) & candidate.throw.has_waiting

    @duty("the piece on the start field must move")
    def leave_start(self, candidate: Candidate) -> Bool:
        return candidate.origin == START

    @duty("a piece must enter when it can")
    def enter(self, candidate: Candidate) -> Bool:
        return candidate.enters

    @duty("a capture must be made when one is possible")
    def capture(self, candidate: Candidate) -> Bool:
        return candidate.captures

    @duty("a six must open a pair when it can")
    def open_pair(self, candidate: Candidate) -> Bool:
        return candidate.throw.is_six & candidate.before.in_pair(candidate.mover, candidate.origin)


@built_in
class MissedCapture(Rule):
    options = {"missed_capture": switch("A piece that could have captured goes to the yard.")}

    @property
    def in_force(self) -> Bool:
        return self.rules.missed_capture.on

    def sentences(self) -> Sentences:
        if self.in_force:
            text = (
                "If a move captures nothing, each piece that could have captured goes to the yard."
            )
            yield Section.MEETING, text

    def punishes(self, candidate: Candidate) -> list[Bool]:
        # A pass misses nothing anyway. To say so lets the terms show that it moves no piece.
        missed = self.in_force & not_(candidate.captures | candidate.throw.passes)
        return [missed & could for could in candidate.throw.could_capture]

    @event(Stage.LANDING)
    def missed_capture(self, move: Move) -> Bool:
        return any_of(move.punished)
