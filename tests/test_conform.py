"""`conform`, on published engines, on seeded faults and on broken adapters."""

import shutil
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
from needs import needs
from reference import Reference

import rulespec

ADAPTERS = Path(__file__).parents[1] / "examples" / "adapters"
SMALL = rulespec.load_variant("classic", players=2, pieces=2, spacing=4)
SMALL_FLAGS = ["classic", "--set", "players=2", "--set", "pieces=2", "--set", "spacing=4"]
SERVE = [sys.executable, "-m", "rulespec", "oracle", "serve"]


def pieces_out(finding):
    return sum(place > 0 for row in finding.expected.position.pieces for place in row)


@pytest.mark.slow
def test_openspiel_conforms():
    variant = rulespec.load_variant("classic", start_out=0, players=3)
    result = rulespec.conform(
        variant, [sys.executable, ADAPTERS / "openspiel_adapter.py", "3"], steer=True, cases=1200
    )
    assert (result.findings, result.cases > 1000) == ([], True)


@pytest.mark.slow
def test_the_faults_of_ludopy_come_apart():
    result = rulespec.conform(
        "danish", [sys.executable, ADAPTERS / "ludopy_adapter.py"], cases=6000, timeout=60
    )
    assert {finding.cause.id for finding in result.findings} >= {
        "bounce/ends-on-the-wrong-field",
        "capture/captures-a-piece-in-its-goal",
        "capture/captures-while-leaving-the-track",
        "entry-overrides/sends-the-mover-to-the-yard",
    }
    for finding in result.findings:
        # A lone case may be one in which two faults meet, and that takes more pieces.
        assert pieces_out(finding) <= (3 if finding.cases > 1 else 4)
        assert finding.game.position == finding.expected.position


def test_the_log_of_ludopy_shows_its_fourth_try(run, tmp_path):
    with open(tmp_path / "log", "w") as log:
        subprocess.run(
            [sys.executable, ADAPTERS / "ludopy_adapter.py", "--log"], stdout=log, check=True
        )
    result = run("conform", "danish", "--log", tmp_path / "log", "--json")
    [finding] = result.data["findings"]
    assert (result.exit_code, finding["rule"], finding["position"]["misses"]) == (
        1,
        "turn-order",
        2,
    )


def test_ludo_king_lands_on_a_pair_only_where_it_is_safe():
    variant = rulespec.load_variant(ADAPTERS / "ludo_king.toml", players=2, pieces=2)
    for rival, targets in ((8, [34]), (7, [None])):
        [answer] = rulespec.moves(variant, f"0,31/{rival},{rival}", rival - 5)
        assert [move.ply.target for move in answer.moves] == targets


@pytest.mark.slow
def test_ludo_king_skips_the_last_track_field():
    result = rulespec.conform(
        ADAPTERS / "ludo_king.toml", [sys.executable, ADAPTERS / "ludo_king_adapter.py"], cases=3000
    )
    finding = next(f for f in result.findings if f.cause.id == "walk/ends-on-the-wrong-field")
    assert pieces_out(finding) == 1
    assert max(map(max, finding.expected.position.pieces)) + finding.expected.roll == 51


@pytest.mark.parametrize(
    ("language", "suffix", "program"),
    [
        ("python", "py", sys.executable),
        pytest.param("javascript", "js", "node", marks=needs("node")),
    ],
)
def test_the_templates_conform(language, suffix, program, tmp_path):
    (tmp_path / f"rules.{suffix}").write_text(rulespec.export(SMALL, language))
    rulespec.assert_conforms(
        SMALL, [program, shutil.copy(ADAPTERS / f"template.{suffix}", tmp_path)]
    )


def test_the_pytest_helper_names_the_option_that_would_explain_it():
    engine = Reference(rulespec.load_variant(SMALL, overshoot="bounce"))
    with pytest.raises(
        AssertionError, match=r"(?s)illegal move \[overshoot\].*--set overshoot=bounce"
    ):
        rulespec.assert_conforms(SMALL, engine.moves)


def test_an_engine_need_not_report_counters():
    variant = rulespec.load_variant(SMALL, tries=3)

    def moves(position, roll):
        answers = Reference(variant).moves(position, roll)
        return [m | {"next": {key: m["next"][key] for key in ("pieces", "turn")}} for m in answers]

    assert rulespec.conform(variant, moves).findings == []


def test_a_steered_engine_is_blamed_where_it_first_slips(run):
    result = run(
        "conform",
        *SMALL_FLAGS,
        "--steer",
        "--json",
        "--",
        *SERVE,
        *SMALL_FLAGS,
        "--set",
        "again_on=[]",
    )
    assert {finding["rule"] for finding in result.data["findings"]} == {"extra-roll"}
    assert result.data["findings"][0]["option"] == {"again_on": []}


def test_junit_and_known_failures(run, tmp_path):
    suite, known, junit = (tmp_path / name for name in ("suite", "known", "junit"))
    run("oracle", "generate", *SMALL_FLAGS, "-o", suite)
    engine = [
        "--suite",
        suite,
        "--junit",
        junit,
        "--",
        *SERVE,
        *SMALL_FLAGS,
        "--set",
        "goal_jump=false",
    ]
    assert run("conform", *SMALL_FLAGS, "--save-known", known, *engine).exit_code == 1
    assert ElementTree.parse(junit).find("testcase/failure") is not None
    known.write_text("\ufeff# accepted\r\n\r\n" + known.read_text().upper(), encoding="utf-8")
    assert run("conform", *SMALL_FLAGS, "--known", known, *engine).exit_code == 0
    assert ElementTree.parse(junit).find("testcase/failure") is None
    assert "other rules: spacing = 4" in run("conform", "classic", *engine).stderr
    suite.write_text(suite.read_text().splitlines()[0])
    assert run("conform", *SMALL_FLAGS, *engine).exit_code == 2


@pytest.mark.parametrize(
    ("program", "message"),
    [
        ("import sys; sys.exit('no board')", "exited with code 1 before it answered"),
        ("import os; os.write(1, b'{\"moves\": []}'); os.read(0, 999); os.read(0, 1)", "flush"),
        ("print('Welcome!', flush=True); input()", "'Welcome!', which is not JSON"),
        ("while True: print('x' * 9999, end='')", "longer than"),
        (
            "input(); print('{\"moves\": [1]}', flush=True)",
            "malformed: Expected `object`, got `int` - at `$.moves[0]`",
        ),
        ('while input(): print(\'{"error": "no"}\', flush=True)', "refused every request"),
    ],
)
def test_a_broken_adapter_gets_one_clear_message(run, program, message):
    result = run("conform", *SMALL_FLAGS, "--timeout", "2", "--", sys.executable, "-c", program)
    assert result.exit_code == 2
    assert message in result.stderr


def test_a_hanging_adapter_leaves_no_process(run, tmp_path):
    script = f"sleep 300 & echo $! > '{tmp_path}/pid'; wait"
    assert run("conform", "classic", "--timeout", "0.5", "--", "sh", "-c", script).exit_code == 2
    pid = (tmp_path / "pid").read_text().strip()
    state = subprocess.run(["ps", "-o", "stat=", "-p", pid], capture_output=True, text=True).stdout
    assert state.strip()[:1] in ("", "Z")
