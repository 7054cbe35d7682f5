"""Boards that are small enough to search plainly, and random questions about them."""

from hypothesis import strategies as st

from rulespec import load_variant
from rulespec.game.play import moves, rolls_at
from rulespec.game.rules import DUTIES, GEOMETRY, OPTIONS
from rulespec.game.scene import Scene
from rulespec.properties.strategies import variants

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


# Cases for tests of what is not promised for every input, such as that a search succeeds. They
# follow from a seed alone, where Hypothesis's examples change with its version and with our source.


def random_options(random, board):
    """A value for each option that leaves the shape of a position as it is."""
    track = board.track or board.seats * board.spacing

    def some(values, most, least=0):
        return random.sample(list(values), min(len(values), random.randint(least, most)))

    switches = {
        o: random.choice(OPTIONS[o].choices)
        for o in OPTIONS
        if OPTIONS[o].choices and o not in GEOMETRY
    }
    return switches | {
        "enter_on": some(board.die, 2, 1),
        "again_on": some(board.die, 2),
        "tries": random.randint(1, 3),
        "duties": some([duty for duty in DUTIES if duty not in ("whole-throw", "higher-die")], 3),
        "safe_fields": some(range(1, board.spacing + 1), 2),
        "stars": some(range(2, track + 1), 2),
        "again_after": some(["capture", "finish"], 2),
        "capture_bonus": random.choice([0, 0, 2, 20]),
        "finish_bonus": random.choice([0, 0, 3, 10]),
    }


def random_question(random):
    board = load_variant(seats=2, players=2, spacing=3, pieces=2, goal=2, die=[1, 2, 3])
    player, number = random.choice(["0", "1", "turn"]), random.randint(0, 7)
    atoms = [
        f"at({player}, {number})", f"won({player})", f"in_yard({player}) == {number % 3}",
        f"front({player}) == {number}", "captures", "passes", f"target == {number}",
        f"choices == {number % 3}", f"misses == {number % 3}", f"after(in_goal({player})) == 1",
    ]  # fmt: skip
    return load_variant(board, **random_options(random, board)), " and ".join(
        random.sample(atoms, 2)
    )
