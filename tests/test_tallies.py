"""`simulate` from a position, with tallies, and for several variants."""

from itertools import pairwise

import numpy as np
import pytest
from exact import chances

import rulespec
from rulespec.game.play import refusals
from rulespec.players.estimates import Mean

SMALL = rulespec.load_variant("classic", players=2, pieces=2, spacing=4)
FLAGS = ["classic", "--set", "players=2", "--set", "pieces=1", "--set", "spacing=2"]
HOUSE = {
    "counters": {"hits": {"max": 3, "next": "hits + captures"}},
    "forbid": {"no-seven": {"when": "target == 7"}},
    "again": {"lucky": {"when": "target == 5"}},
}


def stopped(played, rule):
    return any(r.rule == rule for r in refusals(played.rules, played.before, played.ply.roll))


def by_hand(game):
    """For each tally, its value at each step or position."""
    steps = [played.step for played in game.steps]
    positions = [game.start, *(played.after for played in game.steps)]
    sixes = np.cumsum([step.roll == 6 for step in steps])
    return {
        "captures": [step.captures for step in steps],
        "roll - 3": [step.roll - 3 for step in steps],
        "roll * 100000000": [step.roll * 10**8 for step in steps],
        "hits": [position.hits for position in positions],
        "true": [1] * len(positions),
        "won(0) or won(1)": [rulespec.Scene(game.rules, p).over for p in positions],
        "previous(turn) == 1": [0, *(position.turn for position in positions[:-1])],
        "previous(roll) == roll": [a.roll == b.roll for a, b in pairwise(steps)],
        "times(roll == 6) >= 2": sixes >= 2,
        "extra-roll": ["extra-roll" in played.rules_fired for played in game.steps],
        "lucky": ["lucky" in played.rules_fired for played in game.steps],
        **{
            rule: [stopped(played, rule) for played in game.steps]
            for rule in ("overshoot", "clear-start", "no-seven", "bounce-limit")
        },
    }


@pytest.mark.parametrize("max_rolls", [None, 9])
def test_tallies_equal_those_of_the_executed_game(max_rolls):
    variant = rulespec.load_variant(SMALL, **HOUSE)
    asked = {"start": "0,3/2,9 turn=1 hits=1", "max_rolls": max_rolls, "seed": 5}
    game = rulespec.simulate(variant, 1, **asked).first_game()
    expected = by_hand(game)
    data = rulespec.simulate(variant, 1, tallies=list(expected), **asked).to_json()
    assert {text: (one["per_game"], one["share"]) for text, one in data["tallies"].items()} == {
        text: (sum(values), any(values)) for text, values in expected.items()
    }
    turns = [p.before.turn != p.after.turn or p.step.ends_game for p in game.steps]
    assert data["turns_per_player"] == sum(turns) / 2
    assert data["choices_per_player"] == sum(p.step.choices > 1 for p in game.steps) / 2
    assert (data["cut_off"], game.start.hits) == (bool(max_rolls), 1)


@pytest.mark.parametrize("sides", [{"play_on": True}, {"teams": [[0, 2], [1]]}])
def test_games_from_a_position_meet_the_exact_odds(sides):
    board = {"players": 3, "seats": 3, "spacing": 1, "pieces": 1, "goal": 1, "start_out": 0}
    variant = rulespec.load_variant("classic", **board, die=[1, 2], enter_on=[1], again_on=[])
    variant, start = rulespec.load_variant(variant, **sides), "3/0/2 turn=1"
    exact = chances(variant, ["random"], start)
    run = rulespec.simulate(variant, 50_000, start=start, tallies=["ever(captures)", "roll > 0"])
    assert [wins.value for wins in run.mean_wins] == pytest.approx(exact.wins, abs=0.008)
    assert [wins.share for wins in run.mean_wins] == run.by_seat
    low, high = run.tallies["roll > 0"].per_game.estimate().interval
    assert low < exact.steps < high < low + 0.2


def test_a_saved_game_replays_from_its_position(run, tmp_path):
    saved = tmp_path / "game.json"
    result = run("simulate", *FLAGS, "--from", "7/2", "--games", 1, "--save", saved, "--json")
    game, fault = rulespec.replay(rulespec.load_variant(SMALL, pieces=1, spacing=2), saved)
    assert (fault, game.start.pieces, len(game.steps)) == (None, ((7,), (2,)), result.data["rolls"])


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--from", "9/0"], "already won"),
        (["--tally", "extra-rol"], "did you mean 'extra-roll'"),
        (["--tally", "captres"], "did you mean 'captures'"),
        (["--tally", "times(captures)"], "must be a condition"),
        (["--tally", "won(0) and not ever(captures)"], "write after(won(0))"),
        (["--vary", "pieces=[1,2]", "--from", "0/0"], "with pieces=2:"),
        (["--vary", "overshoot", "--versus", "ludo"], "cannot go with"),
    ],
)
def test_what_is_refused(run, flags, cause):
    result = run("simulate", *FLAGS, *flags)
    assert (result.exit_code, cause in result.stderr) == (2, True)


def test_each_row_is_its_variants_simulation():
    variant = rulespec.load_variant(SMALL, pieces=1, spacing=2, again=HOUSE["again"])
    off, on = rulespec.simulate_family(variant, ["lucky"], 99, tallies=["lucky"]).to_json()[
        "results"
    ]
    alone = rulespec.simulate(variant, 99, tallies=["lucky"]).to_json()
    assert on == {"options": {"lucky": "on"}} | alone
    assert off["tallies"]["lucky"]["share"] == 0 < on["tallies"]["lucky"]["share"]


def test_a_difference_allows_for_the_dice_that_both_runs_share():
    """Here one run's wins are the other's losses, so the difference varies twice as much."""
    first = rulespec.load_variant(SMALL, pieces=1, spacing=2)
    second = rulespec.load_variant(first, opening="1/1 turn=1")
    versus = rulespec.simulate_versus(first, second, 10_000, tallies=["captures"])
    difference, wins = versus.to_json()["difference"], versus.first.mean_wins[0].value
    low, high = difference["intervals"][0]
    assert difference["wins"][0] == pytest.approx(1 - 2 * wins)
    assert high - low == pytest.approx(4 * 1.96 * (wins * (1 - wins) / 10_000) ** 0.5, rel=0.2)
    assert difference["length"] == difference["tallies"]["captures"]["per_game"] == 0


@pytest.mark.parametrize("lanes", [5, 64])
def test_intervals_cover_the_truth_19_times_in_20(lanes):
    random, games = np.random.default_rng(0), np.full(lanes, 100)
    estimates = [Mean(random.poisson(3 * games), games).estimate() for _ in range(2000)]
    covers = [low < 3 < high for _, (low, high) in estimates]
    assert np.mean(covers) == pytest.approx(0.95, abs=0.015)
