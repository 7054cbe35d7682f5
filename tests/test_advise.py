"""`advise`, and the hint in `play`."""

import pytest
from exact import chances

import rulespec

THREE = rulespec.load_variant(
    "classic", players=3, seats=3, spacing=3, pieces=2, goal=2, goal_kind="finish", die=[1, 2, 3],
    enter_on=[3], again_on=[], duties=[],
)  # fmt: skip


@pytest.mark.parametrize(
    ("variant", "position", "roll", "strategy"),
    [
        (rulespec.load_variant("ur", pieces=2), "13,15/9,12 turn=1", 2, "optimal"),
        (rulespec.load_variant(THREE, track=8), "9,10/7,9/9,10 turn=1", 1, "strong"),
    ],
)
def test_exact_advice_has_the_exact_chances(variant, position, roll, strategy):
    advice = rulespec.advise(variant, position, roll)
    assert advice.exact and set(advice.strategies) == {strategy} and len(advice.moves) == 2
    assert advice.moves[0].wins > advice.moves[1].wins
    for move, wins, error in advice.moves:
        assert abs(chances(variant, [strategy], move.after).wins[1] - wins) <= error <= 1e-6


def test_playouts_come_near_the_exact_chances(monkeypatch):
    question = THREE, "2,6/0,1/11,4 turn=0", 2
    exact = rulespec.advise(*question, strategies=["front-runner"], seconds=100)
    monkeypatch.setattr("rulespec.players.advising._SOLVING", 0)
    sampled = rulespec.advise(*question, strategies=["front-runner"], seconds=0.85)
    assert exact.exact and not sampled.exact
    for move, wins, error in sampled.moves:
        [truth] = [one.wins for one in exact.moves if one.move.ply == move.ply]
        assert abs(wins - truth) <= 1.5 * error < 0.03


def test_where_players_play_on_it_is_about_finishing_next(run):
    variant = rulespec.load_variant(THREE, play_on=True)
    [only] = rulespec.advise(variant, "11,11/10,11/10,11 turn=1", 1).moves
    assert (only.wins, only.error) == (1, 0)
    [passing] = rulespec.advise(variant, "11,11/10,11/10,11 turn=1", 2).moves
    assert passing.wins == pytest.approx(0.4)


def test_a_won_position_has_no_advice(run):
    result = run("advise", "ur", "--set", "pieces=1", "15/3", 2)
    assert result.exit_code == 2 and "already won" in result.stderr


def test_play_gives_a_hint(run, tmp_path):
    flags = ["ur", "--set", "pieces=2", "--seed", 1, "--save", tmp_path / "game.json"]
    assert "Exact, for optimal play" in run("play", *flags, input="h\nq\n").stdout


def test_games_that_are_too_long_to_solve_or_play_are_left_open():
    back = {"back": {"when": "roll == 1", "to": "0"}}
    rules = {"pieces": 1, "spacing": 15, "die": [1, 2], "enter_on": [2], "jump": back}
    variant = rulespec.load_variant("classic", players=2, again_on=[], track=59, **rules)
    advice = rulespec.advise(variant, "3/3", 2, seconds=0.05)
    assert not advice.exact and advice.cut_off == 1 and advice.moves[0].error >= 0.5
