"""Claims about safe fields and pairs."""

from rulespec.board import YARD
from rulespec.claims import every_step
from rulespec.properties.changes import Change, changes, the_move
from rulespec.rules.step import Step
from rulespec.terms import Bool, all_of, any_of, at_least, implies, not_


def _entry_overrides(step: Step) -> Bool:
    return (step.origin == YARD) & not_(step.rules.entry_overrides.is_("never"))


def _is_safe_rival(step: Step, piece: Change) -> Bool:
    return not_(piece.is_own) & step.rules.is_safe(piece.old)


@every_step(
    given=lambda step: any_of(_is_safe_rival(step, piece) for piece in changes(step)),
    complaint=lambda step: f"{the_move(step)}, and captured a piece on a safe field.",
)
def safe_fields_protect(step: Step) -> Bool:
    """No opponent captures a piece on a safe field, but by an entry that the variant lets do so."""
    return _entry_overrides(step) | all_of(
        implies(_is_safe_rival(step, piece), piece.new == piece.old) for piece in changes(step)
    )


def _is_rival_barrier(step: Step, piece: Change) -> Bool:
    rules = step.rules
    matters = not_(rules.pair_blocks.is_("nobody") & rules.pair_landing.is_("capture"))
    rival = matters & not_(piece.is_own)
    return rival is not False and rival & step.before.in_pair(piece.player, piece.old)


def _barrier_holds(step: Step, piece: Change) -> Bool:
    rules, board = step.rules, step.board
    field = board.seen_by(step.mover, piece.player, piece.old)
    passed = step.travels & board.on_track(field) & step.walk.passes(field)
    may_fall = rules.pair_landing.is_("capture") | _entry_overrides(step)
    return implies(passed, rules.pair_blocks.is_("nobody")) & (may_fall | (piece.new == piece.old))


def _own_barriers(step: Step) -> list[tuple[Bool, Bool]]:
    """For each own piece: is it in a pair that blocks the walker, and is it passed?"""
    blocks = step.rules.pair_blocks.is_("everyone") & step.travels
    others = [] if blocks is False else step.walk.others
    return [
        (
            blocks
            & step.board.on_track(place)
            & at_least(2, [o & (p == place) for p, o in others]),
            step.walk.passes(place),
        )
        for place, _ in others
    ]


@every_step(
    given=lambda step: (
        any_of(_is_rival_barrier(step, piece) for piece in changes(step))
        | any_of(stands for stands, _ in _own_barriers(step))
    ),
    complaint=lambda step: f"{the_move(step)}, and passed or captured a barrier.",
)
def barriers_hold(step: Step) -> Bool:
    """No move passes a pair that blocks it, or captures a pair that cannot be landed on."""
    rivals = [(_is_rival_barrier(step, piece), piece) for piece in changes(step)]
    return all_of(
        implies(stands, _barrier_holds(step, piece))
        for stands, piece in rivals
        if stands is not False
    ) & all_of(not_(stands & passed) for stands, passed in _own_barriers(step))
