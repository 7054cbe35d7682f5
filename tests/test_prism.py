"""Storm's answers on the PRISM export equal exact arithmetic on the executed rules."""

import os
from fractions import Fraction
from importlib import import_module
from random import Random

import pytest
from exact import TooLarge, chances
from small_games import TINY, random_game

import rulespec

stormpy = import_module("stormpy") if os.environ.get("CI") else pytest.importorskip("stormpy")

BOARD = {"players": 2, "seats": 2, "spacing": 2, "goal": 2, "pieces": 2, "start_out": 0}
DIE = {"die": [1, 2, 2], "enter_on": [1], "again_on": [], "duties": []}
#: Its names are words of PRISM, and its text would end a comment.
HOUSE = {
    "counters": {"module": {"max": 1, "next": "(module + roll) % 2"}},
    "forbid": {"init": {"when": "module == 1 and captures", "says": "one\nendmodule"}},
}
SINGLE = {"pieces": 1, "goal": 1, "goal_kind": "finish"}
THREE = SINGLE | {"players": 3, "seats": 3, "spacing": 1}


def tiny(**options):
    return rulespec.load_variant("classic", **BOARD | DIE | options)


@pytest.fixture
def built(tmp_path):
    def build(variant, strategies, start=None):
        source = rulespec.export(variant, "prism", strategies=strategies, start=start)
        (tmp_path / "game.prism").write_text(source)
        program = stormpy.parse_prism_program(tmp_path / "game.prism")
        options = stormpy.BuilderOptions(build_full=True)
        options.set_exploration_checks(True)  # ranges, and that chances add up to 1
        return program, stormpy.build_model[stormpy.Rational](program, options=options)

    return build


def answer(program, model, question):
    result = stormpy.model_checking(model, stormpy.parse_properties(question, program)[0])
    return Fraction(str(result.get_value(model.initial_states[0])))


def assert_agrees(built, variant, strategies, start=None, most=2000):
    exact, model = chances(variant, strategies, start, most), built(variant, strategies, start)
    assert [answer(*model, f'P=? [F "won{p}"]') for p in range(variant.players)] == exact.wins
    assert answer(*model, 'P=? [F "over"]') == 1 - exact.endless
    if exact.steps is not None:
        assert answer(*model, 'R{"rolls"}=? [F "over"]') == exact.steps


@pytest.mark.parametrize(
    ("options", "strategies", "start"),
    [
        ({}, ["front-runner", "-target % 3"], "2,5/3,5"),
        (HOUSE | SINGLE, [rulespec.Strategy("far\nendmodule", lambda move: move.target)], None),
        (SINGLE | {"dice": 2, "capture_bonus": 2}, ["random"], None),
        (THREE | {"play_on": True}, ["random"], None),
        (THREE | {"teams": [[0, 2], [1]]}, ["random"], "1/2/0 turn=1"),
        (SINGLE | {"die": [2, 3], "enter_on": [2]}, ["random"], None),
    ],
    ids=["strategies", "house-rules", "dice-and-bonus", "play-on", "teams", "endless"],
)
def test_storm_agrees(built, options, strategies, start):
    assert_agrees(built, tiny(**options), strategies, start)


def test_storm_agrees_where_a_step_takes_stages(built, monkeypatch):
    monkeypatch.setattr("rulespec.oracles.prism._LARGEST_AT_ONCE", 0)
    assert "reg0" in rulespec.export(tiny(), "prism", strategies=["strong"])
    assert_agrees(built, tiny(), ["strong"], "4,5/3,4")


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(8))
def test_storm_agrees_on_random_games(built, seed):
    random = Random(seed)
    while True:
        strategy = random.choice(["random", "aggressive", "defensive", "strong"])
        try:
            return assert_agrees(built, random_game(random, TINY), [strategy, "random"], most=200)
        except TooLarge:
            continue


def test_an_optimal_seat_gives_an_mdp(built):
    seats, start = ["random", "optimal"], "3,5/2,4"
    best = chances(tiny(), seats, start).wins[1]
    assert answer(*built(tiny(), seats, start), 'Pmax=? [F "won1"]') == best
    assert best > chances(tiny(), ["random"], start).wins[1]


def test_two_optimal_sides_give_a_game(built):
    """stormpy builds such a model, but has no solver for it."""
    start = "4,5/3,4"
    _, model = built(tiny(), ["optimal"], start)
    choices = [
        [[(to.column, float(to.value)) for to in action.transitions] for action in state.actions]
        for state in model.states
    ]
    values = [float("won0" in state.labels) for state in model.states]
    for _ in range(80):
        for state in reversed(range(len(values))):
            means = [sum(share * values[to] for to, share in choice) for choice in choices[state]]
            values[state] = (max, min)[model.get_player_of_state(state)](means)
    exact = chances(tiny(), ["optimal"], start).wins[0]
    assert values[model.initial_states[0]] == pytest.approx(float(exact), abs=1e-6)


def test_the_command_and_what_it_refuses(run, monkeypatch):
    ur = ["export", "ur", "--set", "pieces=1"]
    source = run(*ur, "--lang", "prism", "--strategy", "optimal", "--from", "3/5").stdout
    assert all(part in source for part in ("\nsmg\n", "p0_0 : [0..15] init 3;"))
    assert "only a prism model" in run(*ur, "--lang", "c", "--strategy", "strong").stderr
    assert "did you mean 'optimal'" in run(*ur, "--lang", "prism", "--strategy", "optimul").stderr
    monkeypatch.setattr("rulespec.oracles.prism.MAX_SIZE", 100)
    assert "try fewer pieces" in run(*ur, "--lang", "prism").stderr
