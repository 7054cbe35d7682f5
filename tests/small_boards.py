"""Boards that are small enough to search plainly, and random questions about them."""

from hypothesis import strategies as st

from rulespec.game import moves, rolls_at
from rulespec.properties.strategies import variants
from rulespec.rules.scene import Scene

SMALL = variants(seats=2, spacing=3, pieces=2, goal=2, face=3) | variants(
    seats=3, spacing=2, pieces=1, goal=3, face=4
)

_PLAYER = st.sampled_from(["0", "1", "turn", "turn + 1"])
_SMALL = st.integers(0, 7).map(str)
_COUNT = st.one_of(
    st.builds(
        "{}({})".format, st.sampled_from(["in_yard", "on_track", "in_goal", "front"]), _PLAYER
    ),
    st.builds("at({}, {})".format, _PLAYER, _SMALL),
    st.builds("threats({}, {})".format, _PLAYER, _SMALL),
    st.sampled_from(["turn", "misses", "sum(in_yard(p) for p in players)", "progress(0) % 2"]),
)
_STEP = st.sampled_from(["roll", "origin", "target", "captures", "choices", "target - origin"])
_COMPARISON = st.sampled_from(["==", "!=", "<", ">="])
_ATOM = st.one_of(
    st.builds("{} {} {}".format, _COUNT | _STEP, _COMPARISON, st.integers(0, 3) | _COUNT),
    st.builds("after({}) {} {}".format, _COUNT, _COMPARISON, _COUNT),
    st.builds("won({})".format, _PLAYER),
    st.just("passes"),
)
EXPRESSIONS = st.recursive(
    _ATOM,
    lambda inner: (
        st.builds("({}) {} ({})".format, inner, st.sampled_from(["and", "and", "or"]), inner)
        | st.builds("not ({})".format, inner)
    ),
    max_leaves=4,
)


def shortest_length(rules, condition):
    """Plain breadth-first search on the executed rules. None if no game meets the condition."""
    seen, layer, depth = {rules.opening}, [rules.opening], 0
    while layer:
        steps = [m for p in layer for roll in rolls_at(rules, p) for m in moves(rules, p, roll)]
        subjects = (
            [m.step for m in steps] if condition.on_step else [Scene(rules, p) for p in layer]
        )
        if any(map(condition.test, subjects)):
            return depth + condition.on_step
        layer = list({m.after for m in steps} - seen)
        seen.update(layer)
        depth += 1
    return None
