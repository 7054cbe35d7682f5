"""The command as scripts rely on it: JSON, exit codes, signals and pipes."""

import os
import subprocess
import sys

import pexpect
import pytest

COMMAND = [sys.executable, "-m", "rulespec"]
TWO = ["--set", "players=2"]
LONG_JOBS = [
    ["check", "parchis", "--set", "seats=8", "--set", "players=8", "--set", "pieces=6"],
    ["simulate", "classic", "--games", "10000000000"],
    [
        "oracle",
        "generate",
        "classic",
        *TWO,
        "--set",
        "pieces=2",
        "--cases",
        "100000000",
        "-o",
        "suite",
    ],
]


def test_check_lists_the_four_headline_properties_first(run):
    result = run("check", *TWO, "--json")
    names = [entry["property"] for entry in result.data["results"][:4]]
    assert names == ["piece-conservation", "start-field-clearing", "no-self-capture", "exact-entry"]
    assert result.exit_code == 0
    assert result.data["results"][0].keys() >= {"verdict", "waived", "vacuous", "game"}


def test_a_waiver_excuses_a_property_unless_it_is_named(run):
    assert run("check", "classic", *TWO).exit_code == 0
    assert run("check", "classic", *TWO, "-p", "no-jumping-in-goal").exit_code == 1
    holds = run("check", "classic", *TWO, "-p", "no-jumping-in-goal", "--set", "goal_jump=false")
    assert (holds.exit_code, "holds after all" in holds.stdout) == (0, True)


def test_a_counterexample_is_shown_saved_and_replayed(run, tmp_path):
    broken, game = [*TWO, "--set", "own_landing=capture"], tmp_path / "game.json"
    result = run("check", *broken, "-p", "no-self-capture", "--save", game)
    assert result.exit_code == 1
    assert all(
        part in result.stdout for part in ("sent another own piece", "before", ">A", "4 rolls")
    )
    assert run("replay", "dont-be-angry", *broken, game).exit_code == 0
    repaired = run("replay", "dont-be-angry", *TWO, game, "--json")
    assert (repaired.exit_code, repaired.data["step"], repaired.data["rule"]) == (
        1,
        4,
        "own-landing",
    )


def test_a_game_from_a_later_position_replays(run, tmp_path):
    run(
        "find",
        "classic",
        *TWO,
        "won(1)",
        "--from",
        "0,0,0,0/40,42,43,44",
        "--save",
        tmp_path / "game",
    )
    assert (
        run("replay", "classic", *TWO, tmp_path / "game", "--json").data["position"]["winner"] == 1
    )


@pytest.mark.parametrize(
    "args",
    [
        ["check"],
        ["find", "classic", "won(0)"],
        ["diff", "classic", "classic", "--set", "tries=2"],
        ["perft", "classic", "9"],
    ],
)
def test_no_time_exits_3(run, args):
    assert run(*args, "--timeout", "0").exit_code == 3


def test_random_games_are_no_proof(run):
    result = run("check", *TWO, "--engine", "hypothesis", "--cases", "5")
    assert (
        result.exit_code,
        "No failure in 5 cases" in result.stdout,
        "proved" in result.stdout,
    ) == (3, True, False)


def test_unknown_shows_what_blocks_the_proof(run, monkeypatch):
    monkeypatch.setattr(
        "rulespec.engines.reachability.Reachability._plan", lambda self: iter([self.plain_proof])
    )
    result = run("find", "classic", "won(0)")
    assert result.exit_code == 3
    assert all(
        part in " ".join(result.stdout.split())
        for part in ("may be unreachable", "Try another --seed")
    )


PROPERTIES = """
from rulespec import every_position, every_step, not_

@every_step(given=lambda step: not_(step.passes))
def only_forwards(step):
    return step.target > step.origin

@every_position()
def short_track(scene):
    return {}
"""


@pytest.mark.parametrize(
    ("claim", "code", "message"),
    [
        ("scene.at(0, 45) == 0", 0, "2 proved"),
        ("scene.at(0, 9) == 0", 1, "short-track is violated"),
        ("scene.turn > 0 and True", 2, "line 10 of own.py"),
        ("scene.pieces[0][0] < 9", 2, "order of a player's pieces"),
        ("scene.turn", 2, "must return a condition"),
        ("(", 2, "SyntaxError"),
    ],
)
def test_properties_in_python(run, tmp_path, claim, code, message):
    (tmp_path / "own.py").write_text(PROPERTIES.format(claim))
    result = run(
        "check",
        *TWO,
        "--properties",
        tmp_path / "own.py",
        "-p",
        "only-forwards",
        "-p",
        "short_track",
    )
    assert (result.exit_code, message in result.output) == (code, True)


def test_a_premise_that_never_occurs_is_marked(run):
    own = ["--set", 'properties={far="implies(roll > 6, false)"}']
    [entry] = run("check", *TWO, *own, "-p", "far", "--json").data["results"]
    assert (entry["verdict"], entry["vacuous"]) == ("proved", True)


def test_users_text_cannot_drive_the_terminal(run):
    shown = run("show", "classic", "--set", r'description="\u001b]0;x\u0007[bold]"').stdout
    assert r"\x1b]0;x\x07[bold]" in shown


@pytest.mark.parametrize("args", LONG_JOBS, ids=lambda args: args[0])
def test_ctrl_c_stops_at_once_and_leaves_nothing_half_written(args, tmp_path):
    (tmp_path / "suite").write_text("old")
    terminal = pexpect.spawn(
        COMMAND[0],
        [*COMMAND[1:], *args],
        cwd=tmp_path,
        env={**os.environ, "TERM": "xterm"},
        timeout=60,
    )
    terminal.expect("writing cases" if "-o" in args else "working|proving|games|search|choosing")
    terminal.sendintr()
    assert b"Traceback" not in terminal.read()
    assert terminal.wait() == 130
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("suite", "old")]


def test_a_closed_pipe_is_quiet():
    read, write = os.pipe()
    os.close(read)
    result = subprocess.run([*COMMAND, "variants"], stdout=write, stderr=subprocess.PIPE)
    os.close(write)
    assert (result.returncode, result.stderr) == (141, b"")


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
def test_a_full_disk_is_one_message(run):
    with open("/dev/full", "w") as full:
        result = subprocess.run(
            [*COMMAND, "variants"], stdout=full, stderr=subprocess.PIPE, text=True
        )
    assert (result.returncode, result.stderr) == (
        2,
        "Error: input or output failed: No space left on device\n",
    )
    assert (
        "No space left"
        in run("oracle", "export", "classic", "--lang", "c", "-o", "/dev/full").stderr
    )


def test_quick_commands_load_no_solver():
    code = "from rulespec.cli.main import rulespec as c; import sys;"
    code += "c(['moves', 'classic', 'opening'], standalone_mode=False); print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True
    ).stdout.split()
    assert "rulespec.game.step" in loaded
    assert not {"z3", "numpy", "llvmlite", "hypothesis", "rich"} & set(loaded)


def test_a_plain_proof_loads_neither_numpy_nor_llvm():
    command = [sys.executable, "-X", "importtime", "-m", "rulespec", "check", "-p", "exact-entry"]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert " z3\n" in imports and "numpy" not in imports and "llvmlite" not in imports
