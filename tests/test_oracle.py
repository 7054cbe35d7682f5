"""The server, the suite, exported source and perft."""

import json
import math
import subprocess
import sys
from functools import cache
from pathlib import Path

import jsonschema
import pytest
import z3
from faulty import FAULTS, faulty_engine
from needs import needs
from reference import Reference

import rulespec
from rulespec.conformance.comparison import agrees
from rulespec.game.explain import protocol_moves
from rulespec.game.generated import Engine
from rulespec.game.lapses import lapsed
from rulespec.game.notation import position_json
from rulespec.game.play import play_through
from rulespec.game.rules import COUNTERS
from rulespec.game.ruleset import Rules
from rulespec.oracles.hunting import Hunt
from rulespec.oracles.suite import sample
from rulespec.questions.asking import GameExplorer
from rulespec.support.budget import Budget

DOCS = Path(__file__).parents[1] / "docs"
SERVE = [sys.executable, "-m", "rulespec", "oracle", "serve"]
REQUEST = '{"position": {"pieces": [[0,0,0,5],[0,0,0,0]], "turn": 0}, "roll": 3, "unknown": 1}'
AFTER = {"pieces": [[0, 0, 0, 8], [0, 0, 0, 0]], "turn": 1, "misses": 0}

pytestmark = pytest.mark.xdist_group("suites")


@cache
def suite_of(preset):
    return rulespec.generate_suite(preset)


@cache
def answered(preset):
    suite = suite_of(preset)
    engine = Engine(suite.rules)
    return [(position_json(suite.rules, p), roll, engine.answer(p, roll)) for p, roll, *_ in suite]


def test_the_server_answers_a_client_that_waits():
    with subprocess.Popen(
        [*SERVE, "classic", "--set", "players=2"], stdin=-1, stdout=-1, text=True
    ) as server:
        for _ in range(2):
            print(REQUEST, file=server.stdin, flush=True)
            assert json.loads(server.stdout.readline()) == {
                "moves": [{"from": 5, "to": 8, "next": AFTER}]
            }
    assert server.returncode == 0


def test_a_bad_request_gets_an_error_and_the_server_goes_on(run):
    bad = [
        "nonsense",
        "[]",
        '{"roll": 3}',
        REQUEST.replace("3,", "7,"),
        REQUEST.replace("5]", "45]"),
    ]
    bad += [
        "[" * 100_000,
        "x" * (3 << 20),
        '{"game": [{"roll": 1, "from": 9, "to": 10}], "roll": 1}',
    ]
    lines = "\r\n".join([*bad, "", '{"game": [], "roll": 6}', "\ufeff" + REQUEST])
    result = run("oracle", "serve", "classic", "--set", "players=2", input=lines)
    *errors, opening, answer = map(json.loads, result.stdout.splitlines())
    assert [list(error) for error in errors] == [["error"]] * len(bad)
    assert [(move["from"], move["to"]) for move in opening["moves"]] == [(1, 7)]
    assert answer["moves"][0]["next"] == AFTER


@pytest.mark.slow
@pytest.mark.parametrize("name", FAULTS)
def test_the_default_suite_catches(name):
    cases, engine = answered(FAULTS[name][0]), faulty_engine(name)
    assert len(cases) <= 5000
    assert any(not agrees(moves, {"moves": engine.moves(at, roll)}) for at, roll, moves in cases)


@pytest.mark.slow
def test_each_case_is_reachable_and_different():
    suite = suite_of("danish")
    cases, engine = list(suite), Engine(suite.rules)
    assert len({case.id for case in cases}) == len(cases)
    assert all(engine.after(case.plies(engine)) == case.position for case in cases[::7])
    assert play_through(suite.rules, cases[-1].plies(engine)).position == cases[-1].position


@pytest.mark.slow
def test_what_is_proved_uncoverable():
    never = suite_of("dont-be-angry").uncoverable()
    assert "lands-on-pair-of-1 player=0 at=track" in never
    assert "entry-roll while own-in-goal-lane" not in never
    assert "fires-win while own-in-yard" in never


@pytest.mark.slow
def test_no_play_meets_a_goal_that_is_proved_uncoverable():
    """Three players on four seats, so that no two seats are alike."""
    suite = rulespec.generate_suite(rulespec.load_variant("ludo", players=3, pieces=2, goal=2))
    selection = suite.selection
    hunt = Hunt(GameExplorer(suite.rules, Budget(math.inf), 1), selection.goals, 60)
    hunt.run(60)
    assert hunt.met.sum() > 2000
    assert not ((hunt.met | selection.hunt.met) & selection.uncoverable).any()


@pytest.mark.slow
def test_few_goals_stay_open_and_the_suite_names_them():
    suite = suite_of("parchis")
    counts = suite.coverage().values()
    goals, left = sum(sum(n.values()) for n in counts), suite.open_goals()
    assert len(left) == sum(n["open"] for n in counts) < goals / 100
    assert not set(left) & {*suite.uncoverable(), *(tag for case in suite for tag in case.tags)}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("rule", "when"),
    [
        ("pair-blocks", "bonus == 10 and mover == 2"),
        ("two-per-field", "sixes == 2 and in_goal(mover + 1) == 2"),
        ("entry-overrides", "in_goal(mover) == 2"),
    ],
)
def test_the_questions_catch_a_rule_that_is_ignored_only_while(rule, when):
    suite = suite_of("parchis")
    right, faulty = Engine(suite.rules), Engine(lapsed(suite.rules, rule, when))
    assert any(right.rows(p, roll) != faulty.rows(p, roll) for p, roll, *_ in suite.questions())


@pytest.mark.slow
def test_the_file_has_a_bonus_step_that_leaves_a_pair_closed_after_a_six():
    """An engine might apply the duty to open a pair here too."""
    tags = {tag for case in suite_of("parchis") for tag in case.tags}
    assert {"spares-a-pair while again=1", "spares-a-pair while bonus=20"} <= tags


def test_the_questions_are_the_files_cases_and_then_as_many_as_are_wanted():
    suite = suite_of("danish")
    written, asked = list(suite), list(suite.questions())
    covering = sum(case.tags != ("random",) for case in written)
    assert asked[: len(written)] == written
    assert (
        len({(case.position, case.roll) for case in asked})
        == len(asked)
        == covering + rulespec.oracles.suite.VARIED
    )
    assert len(list(suite.questions(7))) == covering + 7


@pytest.mark.slow
def test_house_rules_may_have_the_names_of_groups():
    forbid = {"free": "origin == 3 and roll == 2", "lands-on-own": "origin == 4 and roll == 2"}
    variant = rulespec.load_variant("trouble", players=2, pieces=1, forbid=forbid)
    suite = rulespec.generate_suite(variant)
    assert {(3, 2), (4, 2)} <= {(max(c.position.pieces[c.position.turn]), c.roll) for c in suite}
    assert not (suite.selection.hunt.met & suite.selection.uncoverable).any()


def test_the_file_fits_its_schema_and_the_same_seed_gives_the_same_bytes(run, tmp_path):
    small = ["ludo", "--set", "players=2", "--set", "pieces=2", "--cases", "1500", "-o"]
    for name in "ab":
        assert run("oracle", "generate", *small, tmp_path / name).exit_code == 0
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()
    header, *cases = map(json.loads, (tmp_path / "a").read_text().splitlines())
    validator = jsonschema.Draft202012Validator(
        json.loads((DOCS / "suite.schema.json").read_text())
    )
    variant = rulespec.load_variant(**header["rules"])
    assert (len(cases), header["cases"], header["z3"]) == (1500, 1500, z3.get_version_string())
    for line in [header, *cases[::5]]:
        validator.validate(line)
    for case in cases[::5]:
        assert agrees(
            case["moves"], {"moves": Reference(variant).moves(case["position"], case["roll"])}
        )
        assert (
            case["illegal"]
            == rulespec.moves(variant, case["position"], case["roll"])[0].to_json()["illegal"]
        )


C_MAIN = r"""
#include <stdio.h>
#include "rules.c"
int main(void) {
  rulespec_position at; rulespec_move moves[RULESPEC_MAX_MOVES]; int roll;
  while (fread(&at, sizeof at, 1, stdin) && fread(&roll, sizeof roll, 1, stdin)) {
    const int count = rulespec_moves(&at, roll, moves);
    for (size_t i = 0; i < count * sizeof *moves / sizeof(int); i++)
      printf("%d ", ((int *)moves)[i]);
    puts("");
  }
}
"""
JS_MAIN = """
const { moves } = require("./rules.js");
const cases = JSON.parse(require("fs").readFileSync(0, "utf8"));
console.log(JSON.stringify(cases.map(([position, roll]) => moves(position, roll))));
"""


def numbers(position):
    return [*sum(position["pieces"], []), *(position.get(key, 0) for key in ("turn", *COUNTERS))]  # noqa: RUF017


def assert_exports_answer(variant, cases, folder):
    expected, names = [moves for _, _, moves in cases], {}
    exec(rulespec.export(variant, "python"), names)
    assert [names["moves"](at, roll) for at, roll, _ in cases] == expected

    (folder / "rules.js").write_text(rulespec.export(variant, "javascript"))
    node = subprocess.run(
        ["node", "-e", JS_MAIN], input=json.dumps(cases).encode(), cwd=folder, capture_output=True
    )
    assert json.loads(node.stdout) == expected

    (folder / "rules.c").write_text(rulespec.export(variant, "c"))
    (folder / "main.c").write_text(C_MAIN)
    subprocess.run(
        ["cc", "-std=c99", "-pedantic", "-Werror", "-o", "main", "main.c"], cwd=folder, check=True
    )
    asked = b"".join(
        n.to_bytes(4, sys.byteorder) for at, roll, _ in cases for n in [*numbers(at), roll]
    )
    lines = subprocess.run([folder / "main"], input=asked, capture_output=True).stdout.splitlines()
    for line, moves in zip(lines, expected, strict=True):
        heads = [[m["from"], m["to"], m["next"].get("winner")] for m in moves]
        rows = [
            [-1 if n is None else n for n in head] + numbers(m["next"])
            for head, m in zip(heads, moves, strict=True)
        ]
        assert list(map(int, line.split())) == [number for row in rows for number in row]


@needs("node", "cc")
@pytest.mark.parametrize("preset", ["dont-be-angry", "danish"])
def test_exported_source_answers_the_suite(preset, tmp_path):
    assert_exports_answer(preset, answered(preset), tmp_path)


@pytest.mark.slow
@needs("node", "cc")
@pytest.mark.parametrize(
    "variant",
    [
        rulespec.load_variant(
            "parchis",
            players=2,
            bundles=["backward-capture", "missed-capture"],
            forbid={"odd": "origin * roll % 11 == -(-3)"},
        ),
        rulespec.load_variant(seats=8, spacing=50, goal=32, players=8, pieces=8, start_out=1),
    ],
    ids=["all counters and a house rule", "the largest board"],
)
def test_exported_source_plays_like_the_executed_rules(variant, tmp_path):
    game = rulespec.simulate(
        variant, 1, max_rolls=400 if variant.seats == 4 else 24, seed=1
    ).first_game()
    asked = [(played.before, played.ply.roll) for played in game.steps]
    cases = [
        (position_json(game.rules, at), roll, protocol_moves(game.rules, at, roll))
        for at, roll in asked
    ]
    assert_exports_answer(variant, cases, tmp_path)


@needs("node", "cc")
def test_exported_source_does_not_overflow(tmp_path):
    rule = "((origin - 22) * 44000000) % 900000000 > 500000000"
    variant = rulespec.load_variant("classic", players=2, forbid={"odd": rule})
    rules = Rules(variant)
    asked = [rules.opening._replace(pieces=((0, 0, 0, place), (0,) * 4)) for place in range(45)]
    cases = [(position_json(rules, at), 1, protocol_moves(rules, at, 1)) for at in asked]
    assert cases[34][2][0]["from"] is None
    assert_exports_answer(variant, cases, tmp_path)


def test_perft_counts_what_the_reference_walks():
    variant = rulespec.load_variant("danish", players=2)
    reference, start = Reference(variant), {"pieces": [[3, 51, 57, 57], [0, 0, 30, 31]], "turn": 0}

    def paths(position, depth):
        moves = [move for roll in variant.die for move in reference.moves(position, roll)]
        return sum(paths(move["next"], depth - 1) for move in moves) if depth > 1 else len(moves)

    counts = rulespec.perft(variant, 3, start)
    assert counts.paths == sum(counts.by_move.values()) == paths(start, 3)


def test_a_sample_has_different_reachable_cases_that_pass_the_test():
    suite = suite_of("danish")
    turn, engine = suite.explorer.model.rows.turn, Engine(suite.rules)
    near = list(suite)[-5:]

    def select(table):
        return (table[turn] == 3) & (table[12] > 50)

    cases = list(sample(suite.explorer, 0, select, near))
    assert len({case.id for case in cases}) == len(cases) > 1000
    assert all(case.position.turn == 3 and min(case.position.pieces[3]) > 50 for case in cases)
    assert all(engine.after(case.plies(engine)) == case.position for case in cases[:40])
