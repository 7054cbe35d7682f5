"""What the boards before and after a step show, for the claims to share."""

from collections.abc import Iterator
from typing import NamedTuple

from rulespec.board import YARD
from rulespec.rules.step import Step
from rulespec.terms import Bool, Int, any_of, not_


class Change(NamedTuple):
    """One piece, with its place before and after."""

    player: int
    index: int  # type: ignore[assignment]
    is_own: Bool
    old: Int
    new: Int

    @property
    def sent_back(self) -> Bool:
        return (self.old != YARD) & (self.new == YARD)


def changes(step: Step) -> Iterator[Change]:
    for player, places in enumerate(zip(step.before.pieces, step.after.pieces, strict=True)):
        for index, (old, new) in enumerate(zip(*places, strict=True)):
            yield Change(player, index, step.mover == player, old, new)


def moves(step: Step) -> Bool:
    return not_(step.passes)


def opponent_sent_back(step: Step) -> Bool:
    return any_of(not_(piece.is_own) & piece.sent_back for piece in changes(step))


def the_move(step: Step) -> str:
    """The start of a complaint."""
    if step.passes:
        return f"Player {step.mover} rolled {step.roll} and passed"
    return f"Player {step.mover} rolled {step.roll} and moved from {step.origin} to {step.target}"
