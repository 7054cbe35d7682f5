"""Claims about what may happen to the pieces in one step."""

from rulespec.board import YARD
from rulespec.claims import every_step
from rulespec.properties.changes import Change, changes, moves, opponent_sent_back, the_move
from rulespec.rules.step import Step
from rulespec.terms import Bool, Int, all_of, any_of, at_least, implies, not_, where


def _stood_on(step: Step, piece: Change, place: Int) -> Bool:
    rival = step.board.meet(step.mover, place, piece.player, piece.old)
    stood: Bool = where(piece.is_own, piece.old == place, rival)
    return stood


def _was_hit(step: Step, piece: Change) -> Bool:
    """It stood where the move ended, or on the star from which the move jumped."""
    stop = step.walk.stop
    on_star = step.rules.stars.has(stop) & _stood_on(step, piece, stop)
    return moves(step) & (_stood_on(step, piece, step.target) | on_star)


def _was_punished(step: Step, piece: Change) -> Bool:
    penalty = step.rules.missed_capture.on
    return penalty is not False and all_of(
        [
            penalty,
            piece.is_own,
            step.options.could_capture[piece.index],
            not_(opponent_sent_back(step)),
        ]
    )


@every_step(complaint=lambda step: f"{the_move(step)}, and the pieces do not add up after it.")
def piece_conservation(step: Step) -> Bool:
    """No piece appears or vanishes: one moves; any other was captured, or missed a capture."""
    pieces = list(changes(step))
    walked = [p.is_own & (p.old == step.origin) & (p.new == step.target) for p in pieces]
    excused = [
        (p.new == p.old) | ((p.new == YARD) & (_was_hit(step, p) | _was_punished(step, p)))
        for p in pieces
    ]
    return all_of(
        [
            *((p.new >= YARD) & (p.new <= step.board.last) for p in pieces),
            *(ok | walker for ok, walker in zip(excused, walked, strict=True)),
            not_(at_least(2, [p.is_own & not_(ok) for p, ok in zip(pieces, excused, strict=True)])),
            implies(moves(step), any_of(walked)),
        ]
    )


@every_step(
    given=lambda step: moves(step) & any_of(o & (p != YARD) for p, o in step.walk.others),
    complaint=lambda step: f"{the_move(step)}, which sent another own piece back to the yard.",
)
def no_self_capture(step: Step) -> Bool:
    """No move sends another of the mover's own pieces to the yard."""
    return not_(
        any_of(p.is_own & p.sent_back & not_(step.walk.walks[p.index]) for p in changes(step))
    )
