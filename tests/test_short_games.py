"""Games are short, and the bounds on their length hold: against a plain breadth-first search."""

import json
import time
from contextlib import ExitStack, suppress
from functools import partialmethod
from random import Random
from unittest.mock import patch

import numpy as np
import pytest
from test_house_random import any_variant, changed, condition, planned, small_game

import rulespec
from rulespec import InputError, load_variant
from rulespec.engines.lower_bound import LowerBound
from rulespec.engines.reachability import Reachability
from rulespec.engines.search import transitions
from rulespec.engines.shortening import Shortening
from rulespec.game.ruleset import Rules
from rulespec.questions.asking import GameExplorer, Question
from rulespec.questions.claims import Condition
from rulespec.support.budget import Budget
from rulespec.variants.checking import rules_for

RACE = load_variant("classic", seats=2, players=2, pieces=1, spacing=15)


def without_listing():
    stack = ExitStack()
    stack.enter_context(planned(listing=False))
    stack.enter_context(patch.object(Shortening, "_consult_listing"))
    return stack


def ask(rules, wanted, **how):
    return Question(GameExplorer(rules, Budget()), wanted, **how).answer()


def is_at(position):
    def test(scene):
        ours, theirs = scene.pieces_of(0), position.pieces[0]
        return (sum(ours) == sum(theirs)) & (scene.turn == position.turn)

    return Condition(test, False)


@pytest.mark.parametrize("listing", [True, False])
@pytest.mark.parametrize(
    "seed", [1, *(pytest.param(n, marks=pytest.mark.slow) for n in range(2, 14))]
)
def test_bounds_and_shortest_games_agree_with_a_plain_search(seed, listing):
    random = Random(seed)
    games = small_game(lambda: any_variant(random))
    conditions = [is_at(list(games.depth)[-1])]
    with suppress(InputError):
        wanted = Condition.from_expression(condition(random, "find", games.variant.counters))
        conditions += [wanted] * (games.shortest(wanted) is not None)
    for wanted in conditions:
        with ExitStack() if listing else without_listing():
            usual, best = ask(games.rules, wanted), ask(games.rules, wanted, shortest=True)
        assert usual.at_least <= games.shortest(wanted) <= len(usual.game.steps)
        assert best.shortest and best.at_least == games.shortest(wanted)
        games.assert_meets(best.game, wanted, is_shortest=True)


@pytest.mark.parametrize(
    "seed", [0, *(pytest.param(n, marks=pytest.mark.slow) for n in range(1, 15))]
)
def test_bounds_hold_on_a_long_track_with_house_rules(seed):
    random, variant = Random(seed), RACE
    for _ in range(3):
        with suppress(InputError):
            variant = rules_for(changed(random, variant)).variant
    explorer = GameExplorer(Rules(variant), Budget())
    wanted = Condition.from_expression(random.choice(["won(1)", "over", "target > 25"]))
    explorer.listing.grow(10**6)
    right = explorer.listing.shortest(wanted.goal(explorer.model))
    with without_listing():
        outcome = ask(explorer.rules, wanted)
    assert outcome.game is None or outcome.at_least <= len(right) <= len(outcome.game.steps)


def test_the_bound_needs_no_listing():
    with without_listing():
        outcome = ask(Rules(RACE), Condition.from_expression("won(1)"))
    assert outcome.at_least == len(outcome.game.steps) == 6


def test_a_step_that_sampling_missed_does_not_raise_the_bound():
    leap = {"when": "target == 3 and at(1, 3) == 1", "to": "30"}
    rules, edges_of = rules_for(load_variant(RACE, jump={"leap": leap})), transitions.edges_of

    def short_ones(machine, inputs):
        graphs = edges_of(machine, inputs)
        return [transitions.Edges(*np.array(e)[:, e.new <= e.old + 6]) for e in graphs]

    wanted = Condition.from_expression("won(0)")
    # Without offers, no short game caps the bound.
    with (
        without_listing(),
        patch.object(transitions, "edges_of", short_ones),
        patch.object(Shortening, "_offer"),
    ):
        outcome = ask(rules, wanted)
    assert 1 < outcome.at_least <= len(ask(rules, wanted, shortest=True).game.steps)


def test_the_estimate_of_the_steps_left_is_admissible():
    explorer = GameExplorer(Rules(RACE), Budget())
    question = Question(explorer, Condition.from_expression("won(1)"))
    planner, path = question.engine._planner, question.engine.conclude().path
    planner.choose_ends(explorer.machine.inputs_along(path)[:, -1:])
    bound = LowerBound(planner)
    bound.tighten(0, 100, 5)
    explorer.listing.grow(10**6)
    states = explorer.listing.states()
    right = explorer.listing.steps_to(explorer.machine.meets(question.engine.goal, states)[0])
    left = bound.steps_left(states)
    assert left.max() > 4 and (left <= right)[right >= 0].all()


def test_the_quickest_win_is_found_and_proved_the_quickest():
    answer = rulespec.find("classic", "won(0)").to_json()
    assert (answer["at_least"], answer["shortest"]) == (38, True)


def test_the_bounce_takes_twelve_rolls():
    report = rulespec.check(load_variant("classic", overshoot="bounce"), only=["exact-entry"])
    assert len(report.results[0].game.steps) <= 12


@pytest.mark.slow
@pytest.mark.parametrize(
    ("preset", "expression", "most"),
    [
        ("dont-be-angry", "at(0, 1) == 1 and in_yard(0) == 3 and turn == 1", 14),
        ("parchis", "passes and on_track(mover) == 4 and roll == 1", 51),
        ("classic", "previous(target) == 31 and origin == 31 and previous(origin) == 25", 9),
    ],
)
def test_captures_and_blocks_are_planned(preset, expression, most):
    assert len(rulespec.find(preset, expression).game.steps) <= most


def test_a_search_for_the_shortest_game_keeps_its_best_when_time_is_up(monkeypatch):
    monkeypatch.setattr(Shortening, "_exhaust", lambda self, _: self.explorer.budget.cancel())
    search = rulespec.find("ludo", "times(roll == 5) == 4 and in_goal(0) == 1", shortest=True)
    assert search.verdict == "found"
    assert 0 < search.findings[0].at_least < len(search.game.steps)


def test_each_answer_says_how_short_a_game_can_be(run, tmp_path):
    page, asked = tmp_path / "page.html", ("find", "ludo", "in_goal(0) == 2")
    at_least = json.loads(run(*asked, "--json").stdout)["at_least"]
    remark = f"it takes at least {at_least} to get there"
    assert at_least > 15 and remark in run(*asked, "--html", str(page)).stdout
    assert remark in page.read_text("utf-8")
    difference = rulespec.diff("classic", load_variant("classic", again_on=[5, 6])).to_json()
    assert (difference["at_least"], difference["shortest"]) == (0, True)


def test_a_shortest_game_is_one_game():
    with pytest.raises(InputError, match="give no count"):
        rulespec.find(RACE, "won(0)", count=2, shortest=True)


@pytest.mark.slow
def test_a_hard_property_leaves_time_for_the_easy_ones(monkeypatch):
    variant = load_variant("classic", players=2, properties={"hard": "progress(0) != 77"})
    hard = Condition.from_expression("progress(0) != 77").negated()
    term = hard.goal(GameExplorer(Rules(variant), Budget()).model).term

    def endless(engine, usual):
        while engine.goal.term is term:
            engine.explorer.budget.check()
            time.sleep(0.01)
        return usual(engine)

    for name in ("plain_proof", "_quick_proof"):
        monkeypatch.setattr(Reachability, name, partialmethod(endless, getattr(Reachability, name)))
    results = rulespec.check(variant, timeout=20).results
    assert [r.property.name for r in results if r.verdict == "unknown"] == ["hard"]
    assert all(r.witness or r.game or r.vacuous for r in results if r.verdict == "proved")
