"""One finding for each root cause, with the rule and the condition that explain it."""

import sys
import tomllib
from functools import cache

import numpy as np
import pytest
from reference import Reference

import rulespec
from rulespec.conformance.explaining.patterns import separating
from rulespec.conformance.explaining.traits import Trait, traits_of
from rulespec.game.explain import protocol_moves
from rulespec.game.lapses import lapsed, rule_names
from rulespec.game.vocabulary import parse
from rulespec.oracles.server import Oracle
from rulespec.variants.checking import rules_for

pytestmark = pytest.mark.xdist_group("findings")

PLAIN = rulespec.load_variant("dont-be-angry", players=3, pieces=2, spacing=4)
RICH = rulespec.load_variant(
    "parchis", players=2, pieces=3, spacing=5, track=18, goal=5, safe_fields=[1, 3],
    capture_bonus=4, finish_bonus=3,
)  # fmt: skip


@pytest.fixture(scope="module")
def conform(tmp_path_factory):
    @cache
    def suite(name):
        file = tmp_path_factory.mktemp("suite") / name
        rulespec.generate_suite({v.name: v for v in (PLAIN, RICH)}[name], cases=2500).write(file)
        return file

    return lambda variant, engine: rulespec.conform(variant, engine, suite=suite(variant.name))


def sometimes(variant, test, **options):
    """The reference engine, with other options where the test holds."""
    usual, other = Reference(variant), Reference(rulespec.load_variant(variant, **options))
    return lambda position, roll: (other if test(position, roll) else usual).moves(position, roll)


def playing(variant, **changes):
    oracle = Oracle(rules_for(rulespec.load_variant(variant, **changes)))
    return lambda position, roll: oracle({"position": position, "roll": roll})["moves"]


def said(result):
    return {(f.cause.rule, f.when.expression) for f in result.findings}


@pytest.mark.parametrize(
    ("test", "options", "rule", "when"),
    [
        (lambda p, r: p["turn"] == 2, {"goal_jump": True}, "goal-jump", "mover == 2"),
        (lambda p, r: r == 4, {"start_blocks": False}, "start-blocks", "roll == 4"),
        (lambda p, r: 1 in p["pieces"][0], {"again_on": []}, "extra-roll", "at(0, 1) == 1"),
        (lambda p, r: r == 2, {"own_landing": "capture"}, "own-landing", "roll == 2"),
    ],
)
def test_a_finding_names_the_rule_and_the_condition(conform, test, options, rule, when):
    result = conform(PLAIN, sometimes(PLAIN, test, **options))
    [finding] = result.findings
    assert said(result) == {(rule, when)}
    assert (finding.when.exact, finding.when.confirmed > 0) == (True, True)
    assert finding.cases == len(result.failures) == len(finding.to_json()["all_cases"])
    assert (finding.option, finding.game.position) == (None, finding.expected.position)


def test_only_one_player_and_only_in_the_goal(conform):
    result = conform(PLAIN, playing(PLAIN, forbid={"bug": "mover == 2 and origin > track"}))
    [finding] = result.findings
    assert finding.when.words == ("Only when the mover is C and the piece is in the goal already.")


def test_two_faults_with_one_symptom_come_apart(conform):
    bugs = {"a": "mover == 2 and origin > track", "b": "mover == 0 and origin == 7"}
    result = conform(PLAIN, playing(PLAIN, forbid=bugs))
    assert {when for _, when in said(result)} == set(bugs.values())
    assert len({finding.cause.id for finding in result.findings}) == 2


def test_answers_with_two_faults_in_them_make_no_third_finding(conform):
    result = conform(PLAIN, playing(PLAIN, again_on=[], start_blocks=False))
    assert said(result) == {("extra-roll", "true"), ("start-blocks", "true")}
    assert sum(finding.cases for finding in result.findings) == len(result.failures)


@pytest.mark.slow
def test_one_option_with_several_symptoms_is_one_finding(conform):
    [finding] = conform(RICH, playing(RICH, pair_fields="with-goal")).findings
    assert (finding.cause.rule, finding.option) == ("pair-fields", {"pair_fields": "with-goal"})


@pytest.mark.parametrize(
    ("variant", "house"),
    [
        (PLAIN, {"hand_over": {"x": "passes and roll == 6"}}),
        (PLAIN, {"again": {"x": "target == 5"}}),
        (PLAIN, {"jump": {"x": {"when": "target == 3", "to": "8"}}}),
        (PLAIN, {"send": {"x": {"when": "captured and roll == 2", "to": "1"}}}),
        (RICH, {"prefer": {"x": "bonus > 0 and 0 < origin <= track and at(mover, origin) > 1"}}),
    ],
    ids=lambda value: next(iter(value)) if isinstance(value, dict) else "",
)
@pytest.mark.slow
def test_the_house_rule_that_is_suggested_plays_as_the_engine(conform, variant, house):
    [finding] = conform(variant, playing(variant, **house)).findings
    suggested = rulespec.load_variant(variant, **tomllib.loads(finding.house_rule))
    assert rulespec.diff(suggested, rulespec.load_variant(variant, **house)).verdict == "same"


def test_errors_have_their_condition_too(conform):
    def fragile(position, roll):
        assert roll != 3 or position["turn"] != 1
        return Reference(PLAIN).moves(position, roll)

    assert said(conform(PLAIN, fragile)) == {("protocol", "mover == 1 and roll == 3")}


@pytest.mark.slow
def test_a_condition_that_is_not_known_is_not_made_up(conform):
    def test(position, roll):
        return position["turn"] == 1 and sum(map(sum, position["pieces"])) % 3 == 0

    [finding] = conform(PLAIN, sometimes(PLAIN, test, again_on=[])).findings
    assert (finding.cause.rule, finding.house_rule) == ("extra-roll", None)
    assert finding.when.words == "Only when the mover is B, but not always then."


def test_the_verdict_says_what_was_not_covered(run):
    flags = ["classic", "--set", "players=2", "--set", "pieces=2", "--set", "spacing=4"]
    serve = ["--cases", "5", "--", sys.executable, "-m", "rulespec", "oracle", "serve", *flags]
    goals = run("conform", *flags, "--json", *serve).data["open_goals"]
    assert f"Not covered: {len(goals):,} goals" in run("conform", *flags, *serve).stdout


def test_the_shortest_condition_is_chosen():
    values = np.random.default_rng(0).integers(6, size=(4, 3000))
    traits = [Trait(f"{name} is {{}}", None, name, 0, False) for name in "abcd"]
    a, b, c, _ = values
    assert separating(traits, values, (a == 2) & (c > 3), 4).expression == "a == 2 and c >= 4"
    assert separating(traits, values, (a == 2) | (b == 0), 4).expression in (
        "a == 2 or b == 0",
        "b == 0 or a == 2",
    )


def test_a_trait_is_what_its_expression_says():
    step = rulespec.simulate(PLAIN, 1).first_game().steps[20].step
    for trait in (trait for trait in traits_of(step.rules) if trait.expression):
        assert bool(trait.value(step)) == parse(trait.expression).holds(step), trait.expression


def test_a_rule_that_never_lapses_is_the_rule():
    rules = rules_for(RICH)
    steps = rulespec.simulate(RICH, 1).first_game().steps

    def answers(rules):
        return [protocol_moves(rules, step.before, step.ply.roll) for step in steps]

    usual = answers(rules)
    assert all(answers(lapsed(rules, name, "false")) == usual for name in rule_names(rules))
    assert answers(lapsed(rules, "extra-roll")) != usual


@pytest.mark.slow
def test_another_roll_is_not_taken_for_a_bonus_that_the_engine_never_reports(conform):
    [finding] = conform(PLAIN, playing(PLAIN, again_after=["capture"])).findings
    assert finding.option == {"again_after": ["capture"]}


@pytest.mark.slow
def test_a_wrong_counter_is_one_finding_and_no_option(conform):
    def forgetful(position, roll):
        moves = Reference(PLAIN).moves(position, roll)
        return [move | {"next": move["next"] | {"misses": 0}} for move in moves]

    [finding] = conform(PLAIN, forgetful).findings
    assert (finding.cause.id, finding.option) == ("retry/miscounts-misses", None)


@pytest.mark.slow
def test_an_option_that_other_wrong_answers_refute_is_not_suggested(conform):
    engine = playing(PLAIN, jump={"x": {"when": "origin == 0", "to": "2"}})
    assert [finding.option for finding in conform(PLAIN, engine).findings if finding.option] == []
