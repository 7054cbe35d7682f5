"""That a game can always end: rankings, traps, and both against a plain backward search."""

from collections import Counter
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from random import Random
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from test_certificates import answer, assert_confirmed
from test_house_random import RANDOMS, any_variant, small_game

import rulespec
from rulespec import InputError, load_variant
from rulespec.engines.search.breadth_first import BreadthFirst
from rulespec.engines.system import Measure, Stage
from rulespec.model.ranks import Plans

NAME = "always-winnable"
EXAMPLES = Path(__file__).parents[1] / "examples"
EVEN = {"players": 2, "die": [2, 4, 6]}
TINY = {"players": 2, "seats": 2, "spacing": 2, "pieces": 1, "goal": 2}


def result_of(variant, **options):
    return rulespec.check(variant, only=[NAME], **options).result(NAME)


def listing(is_on):
    return nullcontext() if is_on else patch.object(BreadthFirst, "complete", False)


def with_rankings(make):
    return patch.object(Plans, "rankings", lambda plans: iter(make(plans)))


def assert_agrees(games, is_listed):
    with listing(is_listed):
        result = result_of(games.variant)
    doomed = games.doomed()
    right = "violated" if games.shortest(doomed) is not None else "proved"
    assert result.verdict == right or (result.verdict == "unknown" and not is_listed)
    if result.verdict == "violated":
        games.assert_meets(result.game, doomed, result.shortest)
        assert result.at_least <= games.shortest(doomed)
        assert "never ends" in result.complaint()
    return result.verdict


def checkable(random):
    """Rules whose opening is not already won."""
    while True:
        games = small_game(partial(any_variant, random))
        if games.steps[games.rules.opening]:
            return games


@pytest.mark.parametrize("is_listed", [True, False])
@settings(max_examples=5)
@given(RANDOMS)
def test_random_rules_against_a_backward_search(is_listed, random):
    assert_agrees(checkable(random), is_listed)


@pytest.mark.slow
def test_most_random_rules_are_decided_without_listing():
    verdicts = Counter(assert_agrees(checkable(Random(seed)), False) for seed in range(60))
    assert min(verdicts["proved"], verdicts["violated"]) >= 15
    assert verdicts["unknown"] <= 24


def test_the_ranking_is_shown(run):
    shown = run("check", "classic", "-p", NAME, "-v")
    assert shown.exit_code == 0
    assert "1. pieces are further into the goal" in shown.stdout
    [result] = run("check", "classic", "-p", NAME, "--json").data["results"]
    assert result["ranking"][0] == "pieces are further into the goal"
    assert rulespec.replay("classic", result["witness"]).game.steps[-1].step.ends_game


def test_a_game_that_can_go_on_for_ever_fails_the_default_check(run):
    shown = run("check", "danish", "--set", "players=2", "--set", "die=[2,4,6]")
    assert shown.exit_code == 1
    assert "for ever: A moves on progress 56" in " ".join(shown.stdout.split())
    assert "1 violated, " in shown.stdout


def test_no_game_ends_after_the_one_that_is_shown(tmp_path):
    variant = load_variant("danish", **EVEN)
    result = assert_confirmed(variant, tmp_path, only=[NAME]).result(NAME)
    assert rulespec.replay(variant, result.game.to_json()).game.position == result.game.position
    assert rulespec.find(variant, "over", start=result.game.position).verdict == "unreachable"
    assert {"opening.smt2", "step.smt2", "claim.smt2"} < {f.name for f in tmp_path.glob("*/*")}


def test_a_waiver_gives_the_old_exit_code():
    variant = load_variant("danish", **EVEN, pieces=1, waives={NAME: "Games may go on for ever."})
    report = rulespec.check(variant)
    assert (report.result(NAME).verdict, report.verdict) == ("violated", "proved")


def test_passing_for_ever():
    result = result_of(load_variant(EXAMPLES / "capture_first.toml", players=2, pieces=1))
    assert result.complaint().endswith("for ever: everybody passes.")


def test_a_trap_after_the_first_win():
    board = TINY | {"players": 3, "seats": 3, "play_on": True}
    result = result_of(load_variant(**board, forbid={"closed": "won(0)"}))
    assert result.game.steps[-1].step.after.won(0)
    assert result.complaint().endswith("everybody passes.")
    assert "Nobody" not in result.complaint()


def test_a_round_that_is_too_long_to_describe():
    clock = {"max": 2000, "next": "(clock + 1) % 2001"}
    result = result_of(load_variant(**TINY, forbid={"all": "true"}, counters={"clock": clock}))
    assert result.complaint().endswith("the dice are rolled for ever.")


def test_a_game_that_nobody_can_win_is_lost_at_the_opening():
    result = result_of(load_variant("classic", players=2, forbid={"closed": "target > track"}))
    assert (result.verdict, len(result.game.steps), result.shortest) == ("violated", 0, True)


@pytest.mark.parametrize(
    ("base", "ban"),
    [
        ({"players": 2}, "target > track and target != last - in_goal(mover)"),
        (
            {"extends": "team-ludo", "pieces": 1},
            "target == last and at(mover, last) == pieces - 1 and in_yard(mover + 2) > 0",
        ),
    ],
)
def test_house_rules_that_make_pieces_wait(base, ban):
    variant = load_variant(base.pop("extends", "classic"), **base, forbid={"wait": ban})
    with listing(False):
        assert result_of(variant).verdict == "proved"


def test_an_unknown_shows_where_the_plan_fails(run):
    with listing(False), with_rankings(lambda plans: [[Stage([plans.everyone.progress])]] * 2):
        shown = run("check", "classic", "--set", "players=2", "-p", NAME)
    assert shown.exit_code == 3
    assert "The best plan fails here" in shown.stdout
    assert "[waives]" in shown.stdout


def test_random_games_do_not_pretend_to_judge_it(run):
    shown = run("check", "classic", "-p", NAME, "--engine", "hypothesis", "--cases", 2)
    assert shown.exit_code == 3
    assert "cannot judge" in shown.stdout


# Hints cannot change a verdict.


@pytest.mark.parametrize(
    "make",
    [
        lambda plans: [[Stage([plans.everyone.progress])]],
        lambda plans: [[Stage([Measure("turn", [plans.scene.turn])])]],
        # Two regions that hand a game back and forth, each rising as it is left.
        lambda plans: [
            [
                Stage([Measure("later", [plans.scene.turn])], plans.scene.turn == 0),
                Stage([Measure("earlier", [-plans.scene.turn])], plans.scene.turn == 1),
                Stage([]),
            ]
        ],
        lambda plans: [[Stage([], region=False)]],
    ],
)
def test_a_wrong_ranking_proves_nothing(make):
    variant = load_variant("danish", **EVEN, pieces=1)
    with listing(False), with_rankings(make), patch("rulespec.questions.finishing._SUSPECTS", 0):
        assert result_of(variant).verdict == "unknown"


# Certificates


@pytest.mark.parametrize("preset", ["classic", "dutch", "parchis"])
def test_a_second_solver_confirms_the_ranking(preset, tmp_path):
    variant = load_variant(preset, players=2, pieces=2)
    assert assert_confirmed(variant, tmp_path, only=[NAME]).result(NAME).proof.method == "a ranking"


def test_a_second_solver_confirms_a_listing(tmp_path):
    with with_rankings(lambda _: []):
        result = assert_confirmed(load_variant(**TINY), tmp_path, only=[NAME]).result(NAME)
    assert (result.verdict, result.proof.is_listing) == ("proved", True)


def test_a_corrupted_ranking_is_rejected(tmp_path):
    result_of(load_variant("classic", players=2), certificate=tmp_path)
    text, cases = ((tmp_path / NAME / f"{n}.smt2").read_text() for n in ("rank-1", "ranks"))
    upside_down = text.replace("(old_", "(was_").replace("(new_", "(old_").replace("(was_", "(new_")
    any_turn = cases.replace("(assert (not some-case))", "(assert some-case)")
    assert [answer(t) for t in (text, upside_down, cases, any_turn)] == ["unsat", "sat"] * 2


# Families


def test_a_family_that_can_always_end():
    [tally] = rulespec.sweep("classic", ["barriers", "three-tries"], only=[NAME]).results
    assert (tally.verdict, tally.when) == ("proved", "never fails")


@pytest.mark.slow
def test_a_family_in_which_some_cannot():
    base = load_variant("danish", **EVEN, pieces=2)
    [tally] = rulespec.sweep(base, ["overshoot", "tries=[1,3]", "third_six"], only=[NAME]).results
    assert not tally.unknown.any()
    assert tally.when == "fails exactly when overshoot is illegal or bounce"


# Full size


def player_counts(preset):
    for players in range(2, 9):
        try:
            yield load_variant(preset, players=players)
        except InputError:
            continue


@pytest.mark.slow
@pytest.mark.parametrize("preset", rulespec.preset_names())
def test_each_preset_at_each_player_count(preset):
    assert {result_of(variant).verdict for variant in player_counts(preset)} == {"proved"}
