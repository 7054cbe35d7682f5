"""Bad input gets one clear message, and files as people save them read like clean ones."""

import json
import tomllib
from contextlib import suppress
from pathlib import Path

import jsonschema
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from packaging.requirements import Requirement

import rulespec
from rulespec import InputError, load_variant
from rulespec.formats.logs import as_log
from rulespec.formats.replaying import judge
from rulespec.game.notation import position_text, read_position
from rulespec.game.rules import OPTIONS
from rulespec.game.ruleset import Rules
from rulespec.game.vocabulary import FUNCTIONS, POSITION_VALUES, STEP_VALUES, parse
from rulespec.model.model import Model
from rulespec.oracles.server import Oracle
from rulespec.properties.strategies import positions
from rulespec.terms import is_bool
from rulespec.variants.loading import parse_setting, to_toml

ROOT = Path(__file__).parents[1]
TWO = Rules(load_variant("parchis", players=2, pieces=2))
MOVES = ["moves", "classic", "--set", "players=2"]


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["check", "clasic"], "did you mean 'classic'?"),
        (["check", "--set", "overshot=bounce"], "did you mean 'overshoot'?"),
        (["check", "--set", "overshoot=bonce"], "did you mean 'bounce'?"),
        (["check", "--set", "pieces=5"], "pieces = 5 do not fit in goal = 4"),
        (["check", "--set", "seats=9"], "<= 8"),
        (["check", "--set", "spacing=101"], "the limit is 400"),
        (["check", "--set", "players=two"], "expected int"),
        (["check", "--set", "die=[1,"], "not valid TOML"),
        (["check", "--set", "tries"], "KEY=VALUE"),
        (["check", "--set", 'duties=["entr"]'], "did you mean 'enter'?"),
        (["check", "--set", 'waives={no-dedlock="why"}'], "did you mean 'no-deadlock'?"),
        (["check", "--set", 'forbid={finished="true"}'], "name of a built-in rule"),
        (["check", "--set", 'forbid={overshoot="bounce"}'], "options go above the first table"),
        (["find", "classic", "on_field(0, 40)"], "fields are 0 to 39"),
        (["check", "--set", 'forbid={few="choices < 2"}'], "few in [forbid]: a house rule cannot use choices"),
        (["check", "--with", "barrier"], "did you mean 'barriers'?"),
        (["check", "-p", "exact"], "unknown property"),
        (["check", "missing.toml"], "cannot read missing.toml"),
        ([*MOVES, "0,0,5,5/0,0,0,0"], "two pieces on progress 5"),
        ([*MOVES, "0,0,0,25/0,0,0,5"], "stand on the same field"),
        ([*MOVES, "0,0,0,45/0,0,0,0"], "from 0 to 44"),
        ([*MOVES, "0,0,0/0,0,0,0"], "each player has 4 pieces"),
        ([*MOVES, "41,42,43,44/41,42,43,44"], "have both won"),
        ([*MOVES, "0,0,0,0/0,0,0,0 winner=1"], "who has not won"),
        ([*MOVES, "0,0,0,0/0,0,0,0 misses=1"], "misses must be from 0 to 0"),
        ([*MOVES, '{"pieces": [[0'], "not valid JSON"),
        ([*MOVES, "opening", "7"], "no face 7"),
        (["find", "classic", "won(0) and in_gaol(1)"], "did you mean 'in_goal'?\n  won(0) and in_gaol(1)\n             ^^^^^^^"),
        (["find", "classic", "turn = 1"], "to compare, write =="),
        (["find", "classic", "won(4)"], "there is no player 4"),
        (["find", "classic", "__import__('os').getcwd()"], "not part of the language"),
        (["find", "classic", "roll % turn"], "must be a constant"),
        (["find", "classic", "-" * 200 + "1"], "nested more than 100 levels"),
        (["find", "classic", "any(a == b for a in range(999) for b in range(999))"], "more than 50,000"),
        (["find", "classic", "any(won(mover) for mover in players)"], "give the loop another"),
        (["find", "classic", "--set", "players=2", "--position", "0,0,0,1/0,0,0,1 bonus=20"], "no such counter"),
        (["find", "classic"], "give an expression or a position"),
    ],
)  # fmt: skip
def test_bad_input_exits_2_and_names_the_cause(run, args, message):
    result = run(*args[:-1], *["--"] * args[-1].startswith("-"), args[-1])
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"# nothing", "is empty"),
        (b"tries = ", "not valid TOML"),
        (b'extends = "own.toml"', "extends itself"),
        (b"tries = 1\nTries = 2", "given twice"),
        (b"format = 2", "format 2 is unknown"),
        ("tries = 1".encode("utf-16"), "save it as UTF-8"),
        (b"die = " + b"[" * 5000, "nested too deeply"),
        (b"#" * 300_000, "larger than the limit"),
    ],
    ids=range(8),
)
def test_bad_variant_files(tmp_path, content, message):
    (tmp_path / "own.toml").write_bytes(content)
    with pytest.raises(InputError, match=message):
        load_variant(tmp_path / "own.toml")


def test_a_variant_file_from_another_system(tmp_path):
    (tmp_path / "base.toml").write_text('extends = "classic"\nwith = ["barriers"]')
    text = '\ufeff\r\nExtends = "base.toml"\r\n\r\nGoal-Jump = false\r\nOVERSHOOT = "Bounce"\r\n'
    (tmp_path / "own.toml").write_bytes(text.encode())
    expected = load_variant("classic", bundles=["barriers"], goal_jump=False, overshoot="bounce")
    assert to_toml(load_variant(tmp_path / "own.toml")) == to_toml(expected)


@pytest.mark.parametrize(
    "text",
    [
        '[{"roll": 2, "from": 1, "to": 3}, {"roll": 1, "from": 1, "to": 2}]',
        '\ufeff{"roll": 2, "from": 1, "to": 3}\r\n\r\n{"Roll": 1, "FROM": 1, "to": 2, "turn": 1}\r\n',
        '{\n "format": 1,\n "game": [{"roll": 2, "from": 1, "to": 3},\n{"roll": 1, "from": 1, "to": 2}]}',
    ],
)
def test_a_game_in_each_form(tmp_path, text):
    (tmp_path / "game").write_bytes(text.encode())
    game, fault = rulespec.replay("classic", tmp_path / "game")
    assert (game.plies, fault) == ([(2, 1, 3), (1, 1, 2)], None)


@pytest.mark.parametrize(
    ("step", "rule"),
    [
        ({"roll": 6, "from": 0, "to": 1}, "own-landing"),
        ({"roll": 2, "from": None, "to": None}, "must-move"),
        ({"roll": 2, "from": 1, "to": 4}, "distance"),
        ({"roll": 2, "from": 9, "to": 11}, "no-piece"),
        ({"roll": 9, "from": 1, "to": 10}, "die"),
        ({"roll": 2, "from": 1, "to": 3, "turn": 1}, "turn-order"),
        ({"roll": 2, "from": 1, "to": 3, "next": {"pieces": [[3]], "turn": 1}}, "next-pieces"),
    ],
)
def test_replay_names_the_broken_rule(step, rule):
    assert rulespec.replay("classic", [step]).fault.rule == rule


def test_the_published_schemas_are_current_and_accept_our_files():
    for kind in ("variant", "suite"):
        assert json.loads((ROOT / "docs" / f"{kind}.schema.json").read_text()) == rulespec.schema(
            kind
        )
    validator = jsonschema.Draft202012Validator(rulespec.schema())
    for file in [*ROOT.glob("rulespec/variants/*/*.toml"), *ROOT.glob("examples/**/*.toml")]:
        validator.validate(tomllib.loads(file.read_text("utf-8")))
    assert not validator.is_valid({"overshoot": "bonce"})


@pytest.mark.parametrize(
    ("line", "is_valid"),
    [
        ('own-landing = "Stack"', True),
        ('Overshoot = "Bounce"', True),
        ('TRIES_WHEN = "All_In_Yard"', True),
        ('With = ["Three_Tries"]', True),
        ('again-after = ["Capture"]', True),
        ('goal-jump = "False"', True),
        ('track = "Unset"', True),
        ('Own-Landing = "stak"', False),
        ("own-landings = 1", False),
        ("Tries = 99", False),
    ],
)
def test_the_schema_takes_the_spellings_that_the_loader_does(line, is_valid, tmp_path):
    (tmp_path / "own.toml").write_text(line)
    loaded = None
    with suppress(InputError):
        loaded = load_variant(tmp_path / "own.toml")
    validator = jsonschema.Draft202012Validator(rulespec.schema())
    assert (loaded is not None, validator.is_valid(tomllib.loads(line))) == (is_valid, is_valid)


def test_intel_macs_get_a_release_of_llvmlite_that_has_a_wheel():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    mac = {"sys_platform": "darwin", "platform_machine": "x86_64"}
    wanted = [r for r in map(Requirement, project["dependencies"]) if r.name == "llvmlite"]
    specifiers = [r.specifier for r in wanted if not r.marker or r.marker.evaluate(mac)]
    assert [all(v in s for s in specifiers) for v in ("0.45.1", "0.46.0")] == [True, False]


@given(positions(TWO.variant))
def test_a_position_survives_its_text_form(position):
    assert read_position(TWO, position_text(position)) == position


# Fuzzing: whatever comes in, the only exception is a refusal.

KEYS = st.sampled_from(
    ["pieces", "turn", "winner", "bonus", "roll", "from", "to", "next", "game", "start", "position"]
)
JSON = st.recursive(
    st.none()
    | st.booleans()
    | st.integers(-1, 7)
    | st.integers()
    | st.floats()
    | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=4),
    max_leaves=12,
)
NEARLY_POSITIONS = st.fixed_dictionaries(
    {
        "pieces": st.lists(
            st.lists(st.integers(-1, 73), min_size=2, max_size=2), min_size=2, max_size=2
        )
        | JSON,
        "turn": st.integers(0, 1) | JSON,
    },
    optional={"winner": JSON, "bonus": st.just(20) | JSON},
)
NEARLY_STEPS = st.fixed_dictionaries(
    {"roll": st.integers(0, 7)},
    optional={"from": JSON, "to": JSON, "turn": JSON, "next": NEARLY_POSITIONS | JSON},
)
ATOMS = st.sampled_from(
    [*POSITION_VALUES, *STEP_VALUES, "players", "p", "0", "1", "99999", "'x'", "1.5", "[]", "é"]
)
CALLED = st.sampled_from([*FUNCTIONS, "any", "sum", "min", "after", "places", "range"])
NEARLY_EXPRESSIONS = st.recursive(
    ATOMS,
    lambda e: (
        st.builds(
            "({} {} {})".format,
            e,
            st.sampled_from(["+", "*", "%", "/", "<", "in", "is", "and", ","]),
            e,
        )
        | st.builds(
            lambda name, args: f"{name}({', '.join(args)})", CALLED, st.lists(e, max_size=3)
        )
        | st.builds("{}({} for p in {} if {})".format, CALLED, e, e | st.just("players"), e)
        | st.builds("(not {} if {} else -{})".format, e, e, e)
    ),
    max_leaves=6,
)
MODEL = Model(TWO)


@settings(max_examples=400)
@given(NEARLY_EXPRESSIONS | st.text())
def test_fuzzed_expressions(text):
    with suppress(InputError):
        assert is_bool(parse(text).holds(MODEL.step))


@settings(max_examples=300)
@given(NEARLY_POSITIONS | JSON.map(json.dumps) | st.text("0123456789,/= turnsixe-"))
def test_fuzzed_positions(given):
    with suppress(InputError):
        position = read_position(TWO, given)
        assert read_position(TWO, position) == position


@settings(max_examples=300)
@given(JSON | st.lists(NEARLY_STEPS, max_size=3))
def test_fuzzed_games(data):
    with suppress(InputError):
        assert judge(TWO, as_log(data)).to_json()["verdict"] in ("legal", "illegal")


ORACLE = Oracle(TWO)
REQUESTS = st.fixed_dictionaries(
    {"roll": st.integers(0, 21)},
    optional={"position": NEARLY_POSITIONS, "game": st.lists(NEARLY_STEPS, max_size=2)},
)


@settings(max_examples=300)
@given((REQUESTS | JSON).map(lambda data: json.dumps(data).encode()) | st.binary())
def test_fuzzed_protocol_lines(line):
    assert list(ORACLE.answer_line(line)) in (["moves"], ["error"])


@settings(max_examples=300)
@given(st.sampled_from([*OPTIONS, "waives", "forbid"]), JSON.map(json.dumps) | st.text())
def test_fuzzed_settings(option, value):
    with suppress(InputError):
        assert rulespec.describe(load_variant(**dict([parse_setting(f"{option}={value}")])))
