"""An adapter's first mistakes are named, and a fault in a rule is not taken for one."""

from functools import cache
from random import Random

import pytest
from faulty import FAULTS, faulty_engine

import rulespec
from rulespec.conformance.comparison import Exchange, Judge
from rulespec.conformance.first_mistakes import first_mistake
from rulespec.game.notation import position_json
from rulespec.game.position import Position
from rulespec.game.ruleset import Rules

pytestmark = pytest.mark.xdist_group("first mistakes")


@cache
def judge_of(preset, **options):
    return Judge(Rules(rulespec.load_variant(preset, **options)))


@cache
def questions(judge, count):
    """From random games."""
    rules, random, asked = judge.rules, Random(1), []
    position = rules.opening
    while len(asked) < 9 * count:
        roll = rules.dictated(position) or random.choice(rules.rolls.all)
        asked.append((position, roll))
        rows = judge.engine.rows(position, roll)
        position = judge.engine.position(random.choice(rows)) if rows else rules.opening
    return asked[::9]


def engine_of(preset, **options):
    judge = judge_of(preset, **options)

    def moves(position, roll):
        counters = {key: value for key, value in position.items() if key not in ("pieces", "turn")}
        pieces = tuple(tuple(sorted(row)) for row in position["pieces"])
        if not all(0 <= place <= judge.rules.board.last for row in pieces for place in row):
            raise IndexError(pieces)
        return judge.expected(Exchange(Position(pieces, position["turn"], counters), roll, None))

    return moves


def diagnosis(judge, moves, count=240):
    """The mistake, and the share of the wrong answers that it explains."""
    wrong, right = [], []
    for position, roll in questions(judge, count):
        try:
            answer = {"moves": moves(position_json(judge.rules, position), roll)}
        except LookupError as error:
            answer = {"error": repr(error)}
        exchange = Exchange(position, roll, answer)
        (right if judge.is_right(exchange) else wrong).append(exchange)
    mistake = first_mistake(judge.rules, wrong, right)
    return mistake, mistake and sum(map(mistake.explains, wrong)) / len(wrong)


def recoded(number, requests=True, answers=True):
    """An adapter whose number for a player's progress is `number(player, progress)`."""

    def adapter(engine, at, roll):
        def each(position, change):
            rows = [[change(p, x) for x in row] for p, row in enumerate(position["pieces"])]
            return position | {"pieces": rows}

        codes = [{number(player, place): place for place in range(45)} for player in range(4)]
        moves = engine(each(at, lambda p, x: codes[p][x]) if requests else at, roll)
        for move in moves if answers else ():
            move["next"] = each(move["next"], number)
            if move["from"] is not None:
                move |= {end: number(at["turn"], move[end]) for end in ("from", "to")}
        return moves

    return adapter


def editing(edit):
    """An adapter that changes each move by `edit(move, position)`."""
    return lambda engine, at, roll: [move | edit(move, at) for move in engine(at, roll)]


def editing_next(edit):
    return editing(lambda move, at: {"next": move["next"] | edit(move["next"], at)})


def absolute(player, place):
    return (10 * player + place - 1) % 40 + 1 if 0 < place <= 40 else place


def turn_from_1(engine, at, roll):
    later = editing_next(lambda after, _: {"turn": after["turn"] + 1})
    return later(engine, at | {"turn": (at["turn"] - 1) % 4}, roll)


def backwards(after, at):
    return {"turn": (2 * at["turn"] - after["turn"]) % 4}


def index(move, at):
    own = at["pieces"][at["turn"]]
    return {} if move["from"] is None else {"from": own.index(move["from"])}


def rotated(rows, first):
    return {"pieces": rows[first:] + rows[:first]}


# fmt: off
ADAPTERS = [
    ("wrong-end", recoded(lambda _, x: 44 - x)),
    ("wrong-end", recoded(lambda _, x: x and 45 - x)),
    ("wrong-end", recoded(lambda _, x: x and 45 - x, requests=False)),
    ("wrong-end", recoded(lambda _, x: 41 - x if 0 < x <= 40 else x, answers=False)),
    ("goal-wrong-end", recoded(lambda _, x: 85 - x if x > 40 else x)),
    ("off-by-one", recoded(lambda _, x: x - 1)),
    ("off-by-one", recoded(lambda _, x: x - 1, requests=False)),
    ("off-by-one", recoded(lambda _, x: x + 1, requests=False)),
    ("yard-code", recoded(lambda _, x: x or -1, requests=False)),
    ("finish-code", recoded(lambda _, x: 99 if x == 44 else x, requests=False)),
    ("absolute-fields", recoded(absolute)),
    ("absolute-fields", recoded(lambda p, x: absolute(p, x) - 1, requests=False)),
    ("turn-from-1", turn_from_1),
    ("turn-from-1", editing_next(lambda after, _: {"turn": after["turn"] + 1})),
    ("turn-order", editing_next(backwards)),
    ("mover-first", editing_next(lambda after, at: rotated(after["pieces"], at["turn"]))),
    ("mover-first", editing_next(lambda after, _: rotated(after["pieces"], after["turn"]))),
    ("piece-index", editing(index)),
    ("move-not-played", editing(lambda _, at: {"next": at})),
    ("move-not-played", editing(lambda move, at: {"to": move["from"], "next": at})),
    ("turn-not-handed-on", editing_next(lambda _, at: {"turn": at["turn"]})),
    ("missing-pass", lambda engine, *asked: [m for m in engine(*asked) if m["from"] is not None]),
    ("pass-code", editing(lambda move, _: {"from": -1, "to": -1} if move["to"] is None else {})),
    ("yard-left-out", editing_next(lambda n, _: {"pieces": [[*filter(None, r)] for r in n["pieces"]]})),  # noqa: E501
    ("number-of-players", editing_next(lambda after, _: {"pieces": after["pieces"][:2]})),
    ("number-of-pieces", editing_next(lambda n, _: {"pieces": [[0, *r] for r in n["pieces"]]})),
]
# fmt: on


@pytest.mark.parametrize(("id", "adapter"), ADAPTERS, ids=[id for id, _ in ADAPTERS])
def test_a_misread_protocol_is_named(id, adapter):
    engine = engine_of("classic")
    mistake, share = diagnosis(judge_of("classic"), lambda *asked: adapter(engine, *asked), 120)
    assert (mistake.id, share) == (id, pytest.approx(1, abs=0.01))


def test_a_start_field_that_has_the_number_of_the_yard():
    engine, adapter = engine_of("classic"), recoded(lambda _, x: x - (0 < x <= 40), requests=False)
    mistake, _ = diagnosis(judge_of("classic"), lambda *asked: adapter(engine, *asked))
    assert mistake.id == "off-by-one"


@pytest.mark.slow
@pytest.mark.parametrize(("id", "adapter"), ADAPTERS[::4], ids=[id for id, _ in ADAPTERS[::4]])
def test_it_is_named_though_the_engine_has_other_options_too(id, adapter):
    engine = engine_of("classic", tries=3, start_blocks=True)
    mistake, _ = diagnosis(judge_of("classic"), lambda *asked: adapter(engine, *asked))
    assert mistake.id == id


@pytest.mark.slow
@pytest.mark.parametrize(
    ("preset", "ours", "theirs", "words"),
    [
        ("ludo", {}, {"seating": (0, 3, 2, 1)}, "against the direction of travel"),
        ("classic", {}, {"seating": (0, 1, 3, 2), "tries": 3}, "--set 'seating=[0,1,3,2]'."),
        ("classic", {"players": 2}, {"seating": (0, 1)}, "side by side"),
        ("classic", {"players": 2, "seating": (0, 1)}, {"seating": (0, 2)}, "opposite"),
        ("ludo", {"pieces": 1}, {"goal": 5}, "--set goal=5."),
        ("ludo", {}, {"track": 52}, "52 track fields"),
        ("classic", {}, {"spacing": 13, "track": 51, "goal": 6}, "--set spacing=13"),
        ("ludo", {}, {"spacing": 10, "track": 40, "goal": 4}, "spacing=10 --set track=40"),
    ],
)
def test_another_table_is_named(preset, ours, theirs, words):
    mistake, _ = diagnosis(judge_of(preset, **ours), engine_of(preset, **ours | theirs), 700)
    assert words in mistake.message


@pytest.mark.slow
def test_another_preset_on_another_board_is_named():
    mistake, _ = diagnosis(judge_of("classic"), engine_of("ludo-app"))
    assert mistake.message.endswith("The nearest is ludo-app.")


@pytest.mark.parametrize("more", [1, 6])
def test_a_missing_check_for_overshooting_is_no_other_board(more):
    assert diagnosis(judge_of("classic"), engine_of("classic", goal=4 + more))[0] is None


def test_a_real_fault_beside_the_mistake_is_left_unexplained():
    engine = engine_of("classic", start_blocks=True)
    mistake, share = diagnosis(judge_of("classic"), lambda *asked: editing(index)(engine, *asked))
    assert mistake.id == "piece-index"
    assert 0.8 < share < 1


@pytest.mark.parametrize(
    "options",
    [{}, {"overshoot": "clamp"}, {"tries": 3}, {"enter_on": (1, 6)}, {"again_on": ()}],
    ids=str,
)
def test_another_option_is_no_first_mistake(options):
    assert diagnosis(judge_of("classic"), engine_of("classic", **options))[0] is None


@pytest.mark.slow
@pytest.mark.parametrize("name", FAULTS)
def test_a_seeded_fault_is_no_first_mistake(name):
    mistake, _ = diagnosis(judge_of(FAULTS[name][0]), faulty_engine(name).moves)
    assert (mistake and mistake.id) == ("seating" if name == "two seats swapped" else None)
