"""No output costs an input or a saved game, and none is lost to a closed pipe."""

import json
import os
import subprocess
import sys
import tracemalloc
from random import Random

import pytest

import rulespec
from rulespec.game.generated import Engine
from rulespec.game.play import play_through
from rulespec.game.ruleset import Rules

COMMAND = [sys.executable, "-m", "rulespec"]
GAME = '[{"roll": 1, "from": 1, "to": 2}]'


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "base.toml").write_text('extends = "classic"\nplayers = 2\npieces = 2\nspacing = 4')
    (tmp_path / "mine.toml").write_text('Extends = "base.toml"')
    (tmp_path / "g.json").write_text(GAME)
    (tmp_path / "own.py").write_text("# code")
    (tmp_path / "link").symlink_to("mine.toml")
    os.link("mine.toml", "hard")
    rulespec.play("mine.toml", seed=1).save("table.json")
    return tmp_path


@pytest.mark.parametrize(
    "line",
    [
        "find mine.toml won(0) --save mine.toml",
        "find mine.toml won(0) --html base.toml",
        "find mine.toml won(0) --save link",
        "find mine.toml won(0) --save hard",
        "find mine.toml won(0) --save table.json",
        "find mine.toml won(0) --html g.json",
        "check link --html ./mine.toml",
        "check --properties own.py --html own.py",
        "diff classic mine.toml --save base.toml",
        "conform mine.toml --log g.json --save g.json",
        "conform mine.toml --known own.py --save-known own.py -- true",
        "conform mine.toml --suite own.py --junit own.py -- true",
        "conform mine.toml --junit own.py -- python own.py",
        "identify mine.toml -o mine.toml -- true",
        "oracle export mine.toml --lang c -o mine.toml",
        "oracle generate mine.toml -o base.toml",
        "replay mine.toml g.json --html g.json",
        "simulate classic --versus mine.toml --save base.toml",
        "play mine.toml --save mine.toml",
        "play mine.toml --save table.json",
        "play --resume table.json --save g.json",
    ],
)
def test_an_output_that_would_replace_something_is_refused(run, folder, line):
    before = {file: file.read_bytes() for file in folder.iterdir()}
    result = run(*line.split())
    assert (result.exit_code, result.stdout, "would replace" in result.stderr) == (2, "", True)
    assert {file: file.read_bytes() for file in folder.iterdir()} == before


@pytest.mark.parametrize(("module", "file"), [("own", "own.py"), ("game.engine", "game/engine.py")])
@pytest.mark.parametrize("line", ["conform mine.toml --junit", "identify mine.toml -o"])
def test_nor_an_engine_that_is_run_as_a_module(run, folder, line, module, file):
    (folder / "game").mkdir()
    (folder / file).write_text("# code")
    result = run(*line.split(), file, "--", sys.executable, "-m", module)
    assert (result.exit_code, "would replace" in result.stderr) == (2, True)
    assert (folder / file).read_text() == "# code"


@pytest.mark.parametrize(("flag", "text"), [("--junit", 'errors="1"'), ("--html", "no verdict")])
def test_a_failure_is_reported_in_an_empty_file_but_not_over_other_text(run, folder, flag, text):
    (folder / "empty").touch()
    for file in ("empty", "own.py"):
        assert run("conform", "mine.toml", flag, file, "--", "false").exit_code == 2
    assert text in (folder / "empty").read_text("utf-8")
    assert (folder / "own.py").read_text() == "# code"


def test_two_outputs_need_two_names(run, folder):
    assert "are both" in run("find", "mine.toml", "won(0)", "--save", "x", "--html", "./x").stderr


def test_an_earlier_counterexample_is_kept_once(run, folder):
    for _ in range(2):
        assert run("find", "mine.toml", "won(0)", "--save", "g.json").exit_code == 0
    assert sorted(file.name for file in folder.glob("g.*")) == ["g.1.json", "g.json"]
    assert (folder / "g.1.json").read_text() == GAME != (folder / "g.json").read_text()


def test_a_game_may_be_saved_where_it_was_resumed_from(run, folder):
    assert (
        run("play", "--resume", "table.json", "--save", "./table.json", input="q\n").exit_code == 0
    )


@pytest.mark.parametrize(
    "line",
    [
        "find mine.toml won(0) --save out",
        "check mine.toml -p winnable --html out",
        "diff mine.toml mine.toml --set tries=2 --save out",
        "replay mine.toml g.json --html out",
        "conform mine.toml --log g.json --junit out",
        "simulate mine.toml --games 1 --save out",
    ],
)
def test_files_are_written_before_anything_is_printed(folder, line):
    read, write = os.pipe()
    os.close(read)
    result = subprocess.run([*COMMAND, *line.split()], stdout=write)
    os.close(write)
    assert result.returncode == 141
    assert "did not finish" not in (folder / "out").read_text("utf-8")


def test_half_a_surrogate_pair_from_an_engine(run, folder):
    engine = r"""
import json, sys
for n, line in enumerate(sys.stdin):
    print('{"error": "\\ud800"}' if n % 2 else '{"moves": []}', flush=True)
"""
    files = ["--html", "page", "--junit", "junit", "--cases", "6"]
    command = [*COMMAND, "conform", "mine.toml", *files, "--", sys.executable, "-c", engine]
    assert subprocess.run(command, capture_output=True).returncode == 1
    assert r"\ud800" in (folder / "page").read_text("utf-8")


@pytest.mark.slow
def test_a_long_game_replays_in_little_memory(run, tmp_path):
    variant = rulespec.load_variant(
        "parchis", forbid={"endless": "target == last"}, overshoot="bounce"
    )
    rules, random, plies = Rules(variant), Random(0), []
    engine, position = Engine(rules), rules.opening
    for _ in range(10_000):
        roll = position.bonus or random.choice(rules.faces)
        rows = engine.rows(position, roll)
        row = random.choice(rows)
        plies.append(engine.ply(roll, row, rows))
        position = engine.position(row)
    tracemalloc.start()
    game, fault = rulespec.replay(variant, plies)
    # The table of all terms may just then grow, by as much as earlier tests have left in it.
    traces = tracemalloc.take_snapshot().filter_traces([tracemalloc.Filter(False, "*/term.py")])
    kept = sum(trace.size for trace in traces.traces)
    tracemalloc.stop()
    assert (fault, game.position, kept / len(plies) < 1000) == (None, position, True)
    executed = play_through(rules, plies[:500]).steps
    assert [(s, s.rules_fired, s.places) for s in executed] == [
        (s, s.rules_fired, s.places) for s in game.steps[:500]
    ]
    (tmp_path / "log").write_text(json.dumps([*game.cut(400).to_json(), {"roll": 61}]))
    flags = ["--set", 'forbid={endless="target == last"}', "--set", "overshoot=bounce"]
    assert run("replay", "parchis", *flags, tmp_path / "log", "--json").data["step"] == 401
