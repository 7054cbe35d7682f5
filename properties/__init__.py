"""The built-in claims. Each is one predicate, which serves the prover and Hypothesis alike.

A claim may use other rules and read options as parameters, but never calls the rule it judges.
"""

from rulespec.properties import barriers, goal, occupancy, pieces, play

BUILT_IN = (
    pieces.piece_conservation,
    play.start_field_clearing,
    pieces.no_self_capture,
    goal.exact_entry,
    occupancy.one_piece_per_field,
    occupancy.one_colour_per_field,
    goal.goal_is_safe,
    play.no_deadlock,
    play.forced_entry,
    goal.no_jumping_in_goal,
    play.turn_order,
    play.single_winner,
    play.winnable,
    barriers.safe_fields_protect,
    barriers.barriers_hold,
    play.limit_on_sixes,
)
