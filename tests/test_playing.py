"""Strategies, `simulate` and `play`."""

import json
import sys

import numpy as np
import pexpect
import pytest
from distributed import LocalCluster
from presets import PLAIN

import rulespec
from rulespec.game.ruleset import Rules
from rulespec.game.scene import winner
from rulespec.model.model import Model
from rulespec.players.strategies import BUILT_IN, aggressive
from rulespec.players.workers import play_jobs
from rulespec.terms import variable
from rulespec.terms.native.loop import Automaton, Loop

SMALL = rulespec.load_variant("classic", players=2, pieces=2, spacing=4)
SMALL_FLAGS = ["classic", "--set", "players=2", "--set", "pieces=2", "--set", "spacing=4"]


@pytest.mark.parametrize(
    ("players", "mean", "sd", "games"), [(2, 152.3, 30.3, 40_000), (4, 436.1, 106.2, 30_000)]
)
def test_random_games_last_as_long_as_openspiels(players, mean, sd, games):
    length = rulespec.simulate(
        rulespec.load_variant("classic", start_out=0, players=players), 300_000
    ).length()
    assert length["mean"] == pytest.approx(mean, abs=3 * sd / games**0.5)
    assert length["sd"] == pytest.approx(sd, rel=0.02)


@pytest.mark.parametrize("preset", PLAIN)
def test_native_games_replay_through_the_executed_rules(preset):
    run = rulespec.simulate(preset, 1, seed=3)
    game = run.first_game()
    assert (len(game.steps), sum(step.step.captures for step in game.steps)) == (
        run.rolls,
        run.captures,
    )
    assert run.by_seat[winner(game.rules, game.position)].wins == 1


def test_results_depend_on_the_seed_alone():
    one, two = (rulespec.simulate(SMALL, 20_001, jobs=jobs, seed=7) for jobs in (1, 2))
    assert one.to_json() == two.to_json() != rulespec.simulate(SMALL, 20_001, seed=8).to_json()
    assert one.to_json()["games"] == 20_001
    code = one.setup.code()
    for lanes in (8, 16, 64):
        assert (
            play_jobs(one.setup, range(3), (code, code.simulator.results(lanes))).to_json()
            == one.to_json()
        )


def test_a_dask_cluster_gives_the_same_results():
    own = rulespec.Strategy("far", lambda move: move.target)
    asked = {"games": 20_000, "start": "0,3/0,2", "tallies": ["ever(captures)", "extra-roll"]}
    with LocalCluster(n_workers=1, host="127.0.0.1", dashboard_address=None) as cluster:
        address = cluster.scheduler_address
        far = rulespec.simulate(SMALL, strategies=[own, "random"], scheduler=address, **asked)
    near = rulespec.simulate(SMALL, strategies=["target", "random"], **asked)
    assert far.to_json() == near.to_json() | {"strategies": far.to_json()["strategies"]}


def test_the_generator_is_xoshiro256_plus_plus():
    left, byte = variable("left", 0, 4), variable("byte", 0, 255)
    loop = Loop(Automaton([(left, left - (left > 0))], [byte], [byte], left > 0, left > 0), lanes=8)
    drawn = loop(np.full((1, 8), 3), np.array([[1], [2], [3], [4]]), 3)
    # The reference implementation's first outputs from the state 1, 2, 3, 4.
    assert drawn.astype(np.uint8).ravel().view("u8").tolist() == [
        41943041,
        58720359,
        3588806011781223,
    ]


def test_faces_and_choices_are_equally_likely():
    variant = rulespec.load_variant("got-angry", players=2, die=[1, 2, 3, 3, 4, 5, 6])
    games = rulespec.simulate(variant, 1).setup.traced()
    choices = games.drawn(Model(Rules(variant)).step.choices)
    logged = [games.chance, choices, games.choice]
    faces, choices, chosen = games.run(Loop(games.automaton(logged, games.plays)), 0, 0, 6400, 2000)
    assert np.bincount(faces)[1:] / len(faces) == pytest.approx(
        np.array([1, 1, 2, 1, 1, 1]) / 7, abs=0.002
    )
    assert np.bincount(chosen[choices == 4]) / (choices == 4).sum() == pytest.approx(
        [0.25] * 4, abs=0.005
    )


def test_games_that_cannot_end_are_counted_apart(run):
    result = run(
        "simulate",
        *SMALL_FLAGS,
        "--set",
        "die=[2,4,6]",
        "--set",
        "goal=2",
        "--games",
        "70",
        "--max-rolls",
        "300",
        "--json",
    )
    assert (result.data["cut_off"], result.data["wins"], result.data["rolls"]) == (
        70,
        [0, 0],
        21_000,
    )


def test_the_strong_mix_beats_every_simple_strategy():
    shares = {
        entry.name: rulespec.simulate(
            "classic", 8000, strategies=[entry, "random"], rotate=True
        ).by_strategy[entry.name]
        for entry in BUILT_IN[1:]
        if entry.name != "expert"
    }
    low, _ = shares.pop("strong").interval
    assert low > 0.6
    assert all(share.interval[1] < low - 0.05 for share in shares.values())


def test_aggressive_captures_whenever_it_can():
    game = rulespec.simulate("classic", 1, strategies=[aggressive]).first_game()
    chances = [played for played in game.steps if any(played.step.throw.could_capture)]
    assert chances
    assert all(played.step.captures for played in chances)


def test_own_strategies_and_two_variants_side_by_side(run, tmp_path):
    (tmp_path / "own.py").write_text(
        "import rulespec\n@rulespec.strategy\ndef rash(move): return move.captures\n"
    )
    asked = [
        "--strategies",
        tmp_path / "own.py",
        "--strategy",
        "rash",
        "--strategy",
        "-origin",
        "--games",
        "500",
    ]
    result = run("simulate", *SMALL_FLAGS, *asked, "--versus-set", "tries=3")
    assert all(
        part in result.stdout for part in ("rash wins", "-origin wins", " --set tries=3", "█")
    )
    assert "did you mean 'strong'" in run("simulate", "classic", "--strategy", "strnog").stderr


def play(*args, folder):
    command = ["-m", "rulespec", "play", "--pause", "0", *args]
    return pexpect.spawn(sys.executable, command, cwd=folder, encoding="utf-8", timeout=60)


def test_a_whole_game_in_a_terminal_with_undo_and_ctrl_c(tmp_path):
    terminal = play(*SMALL_FLAGS, "--set", "duties=[]", "--seed", "4", folder=tmp_path)
    terminal.expect("Roll-off")
    for typed in ("nonsense", "1", "u"):
        terminal.expect("q to quit: ")
        terminal.sendline(typed)
    terminal.expect("Undone(.|\n)*q to quit: ")
    terminal.sendintr()
    terminal.expect("--resume rulespec-game.json")
    terminal.expect(pexpect.EOF)
    assert terminal.wait() == 130
    before = json.loads((tmp_path / "rulespec-game.json").read_text())["game"]

    terminal = play("--resume", "rulespec-game.json", folder=tmp_path)
    while terminal.expect(["q to quit: ", "wins, after"]) == 0:
        terminal.sendline("2")
    terminal.expect(pexpect.EOF)
    assert terminal.wait() == 0
    game, fault = rulespec.replay(
        rulespec.load_variant(SMALL, duties=[]), tmp_path / "rulespec-game.json"
    )
    assert (fault, game.to_json()[: len(before)]) == (None, before)
    assert winner(game.rules, game.position) is not None


def test_the_highest_roll_begins():
    for seed in range(20):
        table = rulespec.play("classic", ["human", "strong", "random", "defensive"], seed=seed)
        *ties, last = table.opening_rolls
        assert max(last, key=last.get) == 0
        assert all(list(faces.values()).count(faces[0]) > 1 for faces in ties)
        assert "human,strong,random,defensive" in ",".join(table.seats * 2)
