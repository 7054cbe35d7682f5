"""`conform` succeeds only if every answer is right, or is a failure that was saved."""

import json
import sys
from copy import deepcopy
from pathlib import Path
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from reference import Reference

import rulespec
from rulespec.game.rules import COUNTERS
from rulespec.game.ruleset import Rules
from rulespec.oracles.server import Oracle

pytestmark = pytest.mark.xdist_group("all-clears")

TWO = rulespec.load_variant("classic", players=2)
SMALL = rulespec.load_variant("classic", players=2, pieces=2, spacing=4)
SMALL_FLAGS = ["classic", "--set", "players=2", "--set", "pieces=2", "--set", "spacing=4"]
RICH = rulespec.load_variant(
    "parchis", players=2, pieces=2, spacing=4, track=15, goal=3, safe_fields=[1], capture_bonus=4,
    finish_bonus=3, tries=2, backward_capture=True,
)  # fmt: skip
SERVE = ["--", sys.executable, "-m", "rulespec", "oracle", "serve", *SMALL_FLAGS]


@pytest.fixture(scope="module")
def suite(tmp_path_factory):
    file = tmp_path_factory.mktemp("suite") / "small.jsonl"
    rulespec.generate_suite(SMALL).write(file)
    return file


def bent(variant, bend):
    reference = Reference(variant)
    return lambda position, roll: bend(reference.moves(position, roll), position, roll)


def ids(result):
    return {finding.cause.id for finding in result.findings}


def test_a_pass_beside_every_move(suite):
    def with_a_pass(moves, position, roll):
        can_move = any(move["from"] is not None for move in moves)
        return moves + [{"from": None, "to": None, "next": position}] * can_move

    result = rulespec.conform(SMALL, bent(SMALL, with_a_pass), suite=suite)
    assert (result.verdict, ids(result)) == ("differs", {"must-move/offers-a-pass-beside-a-move"})


def test_a_piece_that_has_only_one_of_its_two_moves(tmp_path):
    variant = rulespec.load_variant(TWO, bundles=["backward-capture"])
    case = {"position": {"pieces": [[0, 0, 0, 30], [0, 0, 0, 7]], "turn": 0}, "roll": 3}
    (tmp_path / "one").write_text(f'{{"format": 1, "rules": {{}}}}\n{json.dumps(case)}')
    forwards = bent(variant, lambda moves, *_: [m for m in moves if m["to"] != 27])
    result = rulespec.conform(variant, forwards, suite=tmp_path / "one")
    assert (result.verdict, ids(result)) == ("differs", {"walk-backward/refuses-a-legal-move"})


@pytest.mark.parametrize("winner", [None, False])
def test_a_winner_that_is_there_is_compared(suite, winner):
    def says(moves, *_):
        return [
            m | {"next": m["next"] | {"winner": winner}} if "winner" in m["next"] else m
            for m in moves
        ]

    assert ids(rulespec.conform(SMALL, bent(SMALL, says), suite=suite)) == {
        "win/names-the-wrong-winner"
    }


def test_a_null_winner_is_right_until_there_is_one(suite):
    engine = bent(
        SMALL, lambda moves, *_: [m | {"next": {"winner": None} | m["next"]} for m in moves]
    )
    assert rulespec.conform(SMALL, engine, suite=suite).verdict == "conforms"


def test_an_engine_that_counts_sixes_where_the_rules_do_not(suite):
    engine = Reference(rulespec.load_variant(SMALL, third_six="void"))
    [finding] = rulespec.conform(SMALL, engine.moves, suite=suite).findings
    assert finding.option == {"third_six": "void"}


PLACE = st.integers(-1, 19)
BENDS = st.one_of(
    st.tuples(st.just("drop")),
    st.tuples(
        st.sampled_from(["add", "change"]), st.just("ends"), st.none() | st.tuples(PLACE, PLACE)
    ),
    st.tuples(st.sampled_from(["add", "change"]), st.sampled_from(["from", "to"]), PLACE),
    st.tuples(
        st.sampled_from(["add", "change"]), st.just("pieces"), st.tuples(st.integers(0, 3), PLACE)
    ),
    st.tuples(st.sampled_from(["add", "change"]), st.just("turn"), st.integers(-1, 2)),
    st.tuples(
        st.sampled_from(["add", "change"]),
        st.sampled_from(["winner", *COUNTERS]),
        st.none() | st.integers(0, 2) | st.just("left out"),
    ),
)


def altered(move, part, value):
    move = deepcopy(move)
    if part == "ends":
        move["from"], move["to"] = value or (None, None)
    elif part in ("from", "to"):
        move[part] = None if move[part] is None else value
    elif part == "pieces":
        move["next"]["pieces"][value[0] // 2][value[0] % 2] = value[1]
    elif value == "left out":
        move["next"].pop(part, None)
    else:
        move["next"][part] = value
    return move


def says_the_same(right, given):
    def is_like(ours, theirs):
        after = theirs["next"] | {"pieces": list(map(sorted, theirs["next"]["pieces"]))}
        ends = (ours["from"], ours["to"]) == (theirs["from"], theirs["to"])
        return ends and all(ours["next"].get(key) == value for key, value in after.items())

    return all(any(is_like(a, b) for b in given) for a in right) and all(
        any(is_like(a, b) for a in right) for b in given
    )


@pytest.fixture(scope="module")
def rich_cases(tmp_path_factory):
    file = tmp_path_factory.mktemp("suite") / "rich.jsonl"
    rulespec.generate_suite(RICH).write(file)
    return file, [json.loads(line) for line in file.read_text().splitlines()[1:]]


@pytest.mark.slow
@settings(max_examples=30)
@given(st.data())
def test_a_finding_exactly_when_some_answer_differed(rich_cases, data):
    file, cases = rich_cases
    chosen = [
        cases[n]
        for n in data.draw(st.lists(st.integers(0, len(cases) - 1), min_size=3, max_size=3))
    ]
    (file := file.with_name("few")).write_text(
        "\n".join(map(json.dumps, [{"format": 1, "rules": {}}, *chosen]))
    )
    victim, (how, *change) = chosen[0], data.draw(BENDS)
    answer = deepcopy(victim["moves"]) or [{"from": None, "to": None, "next": victim["position"]}]
    index = data.draw(st.integers(0, len(answer) - 1))
    if how == "drop":
        del answer[index]
    else:
        answer[index : index + (how == "change")] = [altered(answer[index], *change)]
    answer = data.draw(st.permutations(answer))

    def bend(moves, position, roll):
        return answer if (position, roll) == (victim["position"], victim["roll"]) else moves

    result = rulespec.conform(RICH, bent(RICH, bend), suite=file)
    differed = not says_the_same(victim["moves"], answer)
    assert (bool(result.findings), result.verdict) == (
        differed,
        "differs" if differed else "conforms",
    )
    assert json.dumps(result.to_json())


def without(*faults):
    """An engine that lacks the moves of which a fault holds, and passes in their place."""
    engine = Reference(SMALL)
    right = engine.candidate

    def candidate(position, roll, piece, backward):
        move = right(position, roll, piece, backward)
        return (
            None if move and any(fault(position["turn"], roll, move) for fault in faults) else move
        )

    engine.candidate = candidate
    return engine.moves


def stuck_in_the_goal(mover, roll, move):
    return mover == 1 and move["from"] > 16


def no_finish_with_a_two(mover, roll, move):
    return mover == 0 and roll == 2 and move["to"] == 20


def test_a_new_fault_under_an_old_id_fails_the_run(suite):
    first = rulespec.conform(SMALL, without(stuck_in_the_goal), suite=suite)
    known = first.to_json()["failures"]
    assert (
        rulespec.conform(SMALL, without(stuck_in_the_goal), suite=suite, known=known).verdict
        == "conforms"
    )
    second = rulespec.conform(
        SMALL, without(stuck_in_the_goal, no_finish_with_a_two), suite=suite, known=known
    )
    [new] = [finding for finding in second.findings if not finding.known]
    assert (second.verdict, new.expected.position.turn) == ("differs", 0)
    assert new.cause[:2] == first.findings[0].cause[:2]


def test_an_id_alone_excuses_nothing_and_says_so(suite):
    result = rulespec.conform(
        SMALL, without(stuck_in_the_goal), suite=suite, known=["goal/refuses-a-legal-move"]
    )
    assert (result.verdict, "--save-known" in result.remarks[0]) == ("differs", True)


@pytest.mark.slow
def test_known_failures_do_not_end_a_steered_run(monkeypatch):
    monkeypatch.setattr("rulespec.conformance.runs._STEERED_WALKS", 2)

    def steered(*faults):
        engine, right = without(*faults), Reference(SMALL)

        def moves(game, roll):
            position = {"pieces": [[0, 1], [0, 1]], "turn": 0}
            for step in game:
                legal = right.moves(position, step["roll"])
                position = next(m["next"] for m in legal if m["from"] == step["from"])
            return engine(position, roll)

        return moves

    asked = {"steer": True, "cases": 500}
    first = rulespec.conform(SMALL, steered(stuck_in_the_goal), **asked)
    known = first.failures
    assert (first.cases, len(known) > 2) == (500, True)
    assert (
        rulespec.conform(SMALL, steered(stuck_in_the_goal), known=known, **asked).verdict
        == "conforms"
    )
    both = steered(stuck_in_the_goal, no_finish_with_a_two)
    assert rulespec.conform(SMALL, both, known=known, **asked).verdict == "differs"


def test_a_known_step_of_a_log_does_not_excuse_what_follows(tmp_path):
    log, wrong = tmp_path / "log", {"roll": 2, "from": 1, "to": 4}
    log.write_text(json.dumps([wrong]))
    known = rulespec.conform_logs(TWO, [log]).failures
    assert rulespec.conform_logs(TWO, [log], known=known).verdict == "conforms"
    log.write_text(json.dumps([wrong, {"roll": 1, "from": 1, "to": 9}]))
    assert rulespec.conform_logs(TWO, [log], known=known).verdict == "differs"


def test_a_suite_that_is_cut_short(run, suite, tmp_path):
    lines = suite.read_text().splitlines(keepends=True)
    assert json.loads(lines[0])["cases"] == len(lines) - 1
    for kept in (3, -1):
        (tmp_path / "cut").write_text("".join(lines[:kept]))
        result = run("conform", *SMALL_FLAGS, "--suite", tmp_path / "cut", *SERVE)
        assert (result.exit_code, "is cut short" in result.stderr) == (2, True)


def test_a_suite_without_a_count_opens_whole_but_not_cut(tmp_path):
    stored = Path(__file__).with_name("stored")
    variant = rulespec.load_variant(stored / "variant-1.toml")
    engine = {}
    exec(rulespec.export(variant, "python"), engine)
    assert rulespec.conform(variant, engine["moves"], suite=stored / "suite-1.jsonl").cases == 12
    (tmp_path / "cut").write_text(
        "\n".join((stored / "suite-1.jsonl").read_text().splitlines()[:3])
    )
    with pytest.raises(rulespec.InputError, match="cut short"):
        rulespec.conform(variant, engine["moves"], suite=tmp_path / "cut")


@pytest.mark.parametrize(
    ("steps", "code", "message"),
    [
        ([{"roll": 3, "origin": 0, "target": 44}], 2, "'origin', 'target'"),
        ([{"roll": 6, "from": 0, "to": 1, "next": {"pieces": [[0], [0]], "player": 1}}], 2, "'player'"),
        ([{"roll": 3}], 0, "conforms"),
        ([{"roll": 3, "at": 1}, {"roll": 6, "from": 0, "to": 1, "at": 2}], 0, "do not know them: 'at'"),
        ([{"roll": 3, "next": {"pieces": [[0] * 4] * 4, "turn": 0, "misses": 1, "sixes": 2}}], 0, "do not know them: 'sixes'\n"),
        ({"format": 1, "game": [{"roll": 3}], "opening": "0,0,0,9"}, 0, "do not know them: 'opening'"),
    ],
)  # fmt: skip
def test_a_log_with_other_keys(run, tmp_path, steps, code, message):
    (tmp_path / "log").write_text(json.dumps(steps))
    result = run("conform", "dont-be-angry", "--log", tmp_path / "log")
    assert (result.exit_code, message in result.output) == (code, True)


@pytest.mark.parametrize(
    "args",
    [
        *(["conform", "classic", "--log", "log", *flag] for flag in (["--steer"], ["--suite", "s"], ["--cases", "5"], ["--seed", "1"], ["--timeout", "1"])),
        ["conform", "classic", "--suite", "s", "--cases", "0", "--", "true"],
        ["check", "--cases", "5"],
        ["find", "classic", "--position", "opening", "--count", "2"],
        ["replay", "classic", "log", "--dot", "--json"],
        ["simulate", "classic", "--jobs", "1", "--scheduler", "tcp://127.0.0.1:1"],
    ],
    ids=" ".join,
)  # fmt: skip
def test_no_flag_is_ignored(run, tmp_path, monkeypatch, args):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "log").write_text('[{"roll": 1, "from": 1, "to": 2}]')
    result = run(*args)
    assert (result.exit_code, result.stdout) == (2, "")
    assert any(words in result.stderr for words in ("no effect", "its own", "no count"))


@pytest.mark.parametrize(
    "failing",
    [
        ["--", "false"],
        ["--set", "pieces=99", *SERVE],
        ["--cases", "many", *SERVE],
        ["--nonsense", *SERVE],
    ],
)
def test_reports_tell_of_the_latest_run(run, suite, tmp_path, failing):
    junit, page = tmp_path / "j.xml", tmp_path / "page.html"
    asked = ["conform", *SMALL_FLAGS, "--suite", suite, "--junit", junit, "--html", page]
    assert run(*asked, *SERVE).exit_code == 0
    counts = {
        "name": "rulespec.classic",
        "tests": "1",
        "failures": "0",
        "errors": "0",
        "skipped": "0",
    }
    assert ElementTree.parse(junit).getroot().attrib == counts
    result = run(*asked, *failing)
    report = ElementTree.parse(junit).getroot()
    assert (result.exit_code, report.get("errors")) == (2, "1")
    assert report.find("testcase/error").get("message") in result.stderr
    assert ("no verdict" in page.read_text("utf-8"), ">conforms<" in page.read_text("utf-8")) == (
        True,
        False,
    )


@pytest.mark.slow
@pytest.mark.parametrize("is_faulty", [False, True])
def test_an_engine_that_leaves_out_zeros_is_held_to_them(is_faulty):
    variant = rulespec.load_variant("classic", players=2, pieces=2, spacing=3, capture_bonus=2)
    oracle = Oracle(Rules(variant))

    def engine(position, roll):
        moves = oracle({"position": position, "roll": roll})["moves"]
        for move in moves:
            after = move["next"]
            if is_faulty and after["again"]:  # a capture with a six earns no bonus
                after |= {"bonus": 0, "again": 0}
            move["next"] = {key: n for key, n in after.items() if n or key not in COUNTERS}
        return moves

    assert rulespec.conform(variant, engine).verdict == ("differs" if is_faulty else "conforms")
