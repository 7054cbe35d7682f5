"""Claims about the goal fields."""

from rulespec.board import YARD
from rulespec.claims import every_step
from rulespec.properties.changes import changes, the_move
from rulespec.rules.step import Step
from rulespec.terms import Bool, Int, all_of, any_of, implies, not_, where


def _dictated(step: Step) -> Int:
    """The roll, or 7 where a 6 counts 7."""
    before = step.before
    all_out = all_of(place != YARD for place in before.pieces_of(step.mover))
    counts_seven = step.rules.six_counts_seven.on & all_out & (before.position.bonus == 0)
    distance: Int = where(counts_seven & (step.roll == 6), 7, step.roll)
    return distance


@every_step(
    given=lambda step: step.board.in_goal(step.target),
    complaint=lambda step: (
        f"{the_move(step)}, in the goal, though the roll leads to {step.origin + _dictated(step)}."
    ),
)
def exact_entry(step: Step) -> Bool:
    """A move that ends in the goal went forward by exactly the distance that the roll dictates."""
    return step.target == step.origin + _dictated(step)


@every_step(
    given=lambda step: any_of(step.board.in_goal(piece.old) for piece in changes(step)),
    complaint=lambda step: f"{the_move(step)}, which took a piece out of the goal.",
)
def goal_is_safe(step: Step) -> Bool:
    """A piece in the goal is never captured and never returns to the track."""
    in_goal = step.board.in_goal
    return all_of(implies(in_goal(piece.old), in_goal(piece.new)) for piece in changes(step))


def _others_in_goal(step: Step) -> list[tuple[Int, Bool]]:
    board = step.board
    return [
        (place, is_other & board.in_goal(place) & not_(board.finished(place)))
        for place, is_other in step.walk.others
    ]


@every_step(
    given=lambda step: step.travels & (step.board.in_goal(step.walk.stop) | step.walk.bounces),
    complaint=lambda step: f"{the_move(step)}, jumping an own piece in the goal.",
)
def no_jumping_in_goal(step: Step) -> Bool:
    """No move passes an own piece in the goal."""
    return not_(any_of(there & step.walk.passes(place) for place, there in _others_in_goal(step)))
