"""`previous`, `ever` and `times`."""

import json
from random import Random

import pytest
from histories import FORMULAS, atom, combined, continued, first_met, random_game, subjects, times
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from test_certificates import assert_confirmed

import rulespec
from rulespec import Game, InputError, load_variant
from rulespec.game.memory import holds, remembering
from rulespec.game.play import play_through
from rulespec.game.ruleset import Rules
from rulespec.game.vocabulary import parse

TINY = load_variant("classic", seats=2, players=2, spacing=3, pieces=1, goal=2, die=[1, 2],
                    enter_on=[2], again_on=[2], start_out=0, tries=1)  # fmt: skip
RULES = Rules(TINY)
CLAIMS = {
    "goal-by-track": "implies(in_goal(0), ever(on_track(0)))",
    "two-again": "implies(previous(roll) == 2, mover == previous(mover))",
    "no-revenge": "not any(times(captures and mover == p) >= 2 for p in players)",
    "idle": "implies(times(roll == 3) >= 4, false)",
}
CLAIMING = load_variant(TINY, properties=CLAIMS)


def extended(formula):
    try:
        return remembering(RULES, [parse(formula.text)])
    except InputError as error:
        assert "no counter of up to" in str(error)
        assume(False)


@settings(max_examples=60)
@given(FORMULAS, st.integers(0, 1000))
def test_capped_counters_agree_with_whole_histories(formula, seed):
    rules, expression = extended(formula), parse(formula.text)
    game = random_game(Game(RULES, RULES.opening), Random(seed), 14)
    past = subjects(game, expression.on_step)
    counted = subjects(play_through(rules, game.plies), expression.on_step)
    expected = [bool(formula.value(past[: n + 1])) for n in range(len(past))]
    assert [holds(expression, subject) for subject in counted] == expected


def assert_verdict_agrees(formula, depth):
    extended(formula)
    search = rulespec.find(TINY, formula.text)
    games = [Game(RULES, RULES.opening)]
    for _ in range(depth):
        games = [longer for game in games for longer in continued(game) or [game]]
    games += [random_game(games[0].cut(0), Random(seed), 20) for seed in range(depth)]
    lengths = [n for game in games if (n := first_met(formula, game)) is not None]
    if search.verdict == "found":
        length = len(search.game.steps)
        assert first_met(formula, play_through(RULES, search.game.plies)) == length
        assert not search.findings[0].shortest or length <= min(lengths, default=length)
    else:
        assert (search.verdict, lengths) == ("unreachable", [])


@settings(max_examples=12)
@given(FORMULAS)
def test_verdicts_agree_with_whole_histories(formula):
    assert_verdict_agrees(formula, 4)


@pytest.mark.slow
@settings(max_examples=200)
@given(FORMULAS)
def test_many_verdicts_agree_with_whole_histories(formula):
    assert_verdict_agrees(formula, 6)


@pytest.mark.parametrize(
    ("expression", "length"),
    [
        ("previous(roll) == 0", 1),
        ("previous(origin) == -1", 2),
        ("previous(previous(roll)) == 2", 3),
        ("ever(in_yard(0) == 1)", 0),
        ("ever(in_yard(0) == 0)", 1),
        ("times(true) == 5", 5),
        ("times(passes) == 150", 150),
        ("previous(times(passes)) == 3", 4),
        ("after(ever(on_track(0)))", 1),
        ("after(previous(on_track(0)))", 2),
        ("after(times(turn == 1)) == 2", 2),
        ("after(times(roll == 2) == 2)", 2),
        ("all(ever(on_track(p)) for p in players)", 3),
        ("ever(any(x == 3 for x in places(0)))", 2),
        ("ever(won(0)) and not won(0)", None),
        ("times(passes) >= 2 and not ever(passes)", None),
        ("times(true) % 2 == 0 and previous(times(true)) % 2 == 0", None),
    ],
)
def test_meanings(expression, length):
    search = rulespec.find(TINY, expression)
    assert search.verdict == ("unreachable" if length is None else "found")
    assert length is None or len(search.game.steps) == length


@pytest.mark.parametrize(
    ("expression", "message"),
    [
        ("times(captures) > times(passes)", "no counter of up to"),
        ("previous(times(captures)) == times(passes)", "no counter of up to"),
        ("times(captures) == 5000000", "no counter of up to"),
        ("times(captures) * 1000000000 * 1000000000 > 0", "limit on numbers"),
        ("any(ever(at(0, x)) for x in places(1))", "values that change"),
        ("any(previous(roll == d) for d in dice)", "values that change"),
        ("any(ever(roll == n) for n in range(100))", "more than 64"),
        ("after(previous(roll)) == 1", "does not reach the next step"),
        ("won(0) and not ever(captures)", r"write after\(won\(0\)\)"),
        ("ever(captures, 2)", "takes one expression"),
        ("times > 2", "is a function"),
        ("ever(captures) and _past0", "unknown name"),
    ],
)
def test_refusals(expression, message):
    with pytest.raises(InputError, match=message):
        rulespec.find(TINY, expression)


@pytest.mark.parametrize(
    "house",
    [
        {"forbid": {"twice": "previous(roll) == roll"}},
        {"win": "ever(in_goal(p))"},
        {"counters": {"n": {"max": 2, "next": "times(captures)"}}},
    ],
)
def test_rules_are_told_to_use_counters(house):
    with pytest.raises(InputError, match=r"keep what they need in \[counters\]"):
        rulespec.moves(load_variant(TINY, **house), "opening")


def test_strategies_are_told_to_use_counters():
    with pytest.raises(InputError, match=r"\[counters\]"):
        rulespec.simulate(TINY, 10, strategies=["times(captures)"])


def test_own_counters_and_loops_keep_these_names():
    counters = {
        "times": {"max": 3, "per": "player", "next": "times(p) + (mover == p)"},
        "previous": {"max": 2, "next": "roll"},
    }
    variant = load_variant(TINY, counters=counters)
    expression = "times(1) == 2 and previous == 1 and any(ever == turn for ever in players)"
    position = rulespec.find(variant, expression).game.position
    assert (position.times[1], position.previous) == (2, 1)
    assert rulespec.find(variant, "previous(roll) != previous").verdict == "unreachable"


def test_a_count_gives_visibly_different_ends_and_memory_begins_at_the_start():
    search = rulespec.find(TINY, "times(passes) >= 2 and in_yard(0) + in_yard(1) == 2", count=20)
    ends = [game.position for game in search.games]
    assert len(ends) == len(set(ends)) == 4
    assert search.findings[-1].verdict == "unreachable"
    formula = combined("{} == 2", times(atom("on_track(0)")))
    game = rulespec.find(TINY, formula.text, start="3/0").game
    assert first_met(formula, game) == len(game.steps) == 1
    assert game.start.counters == RULES.opening.counters


def test_properties_with_witnesses_and_certificates(tmp_path):
    report = assert_confirmed(CLAIMING, tmp_path, only=[*CLAIMS, "no-deadlock"])
    results = [report.result(name) for name in CLAIMS]
    assert [result.verdict for result in results] == ["proved", "proved", "violated", "proved"]
    assert [result.vacuous for result in results] == [False, False, False, True]
    assert results[1].witness.plies[-2].roll == 2
    assert "_past" not in (tmp_path / "no-deadlock" / "step.smt2").read_text()
    for file in tmp_path.glob("*/*.json"):
        assert "_past" not in file.read_text()
        assert rulespec.replay(TINY, file).fault is None
    assert "_past" not in json.dumps(report.to_json())


def test_a_property_without_a_cap_is_refused_by_name():
    variant = load_variant(TINY, properties={"more": "times(passes) >= times(captures)"})
    assert rulespec.moves(variant, "opening")
    with pytest.raises(InputError, match=r"more in \[properties\]: no counter"):
        rulespec.check(variant)


@pytest.mark.slow
def test_random_games():
    names = ["goal-is-safe", "two-again"]
    report = rulespec.check(CLAIMING, only=names, engine="hypothesis", cases=30)
    assert [result.verdict for result in report.results] == ["unknown", "unknown"]
    # Hypothesis draws on the constants of whatever is imported, so this leaves much room.
    report = rulespec.check(CLAIMING, only=["no-revenge"], engine="hypothesis", cases=2000)
    assert report.verdict == "violated"
    game = report.result("no-revenge").game
    assert game.position == play_through(RULES, game.plies).position


def test_sweeps_agree_with_single_checks():
    names = ["two-again", "no-revenge", "goal-is-safe"]
    sweep = rulespec.sweep(CLAIMING, ["again_on=[[],[2]]", "goal=[1,2]"], only=names)
    for point, variant in sweep.family.variants.items():
        report = rulespec.check(variant, only=names)
        for tally in sweep.results:
            assert not tally.unknown[point]
            assert tally.violated[point] == (report.result(tally.property.name).verdict != "proved")
    assert [int(tally.violated.sum()) for tally in sweep.results] == [0, 2, 4]


def test_output_shows_no_hidden_counter(run, tmp_path):
    page, game = tmp_path / "page.html", tmp_path / "game.json"
    found = run("find", "classic", "times(captures) == 2", "--json", "--html", page, "--save", game)
    proved = run("find", "classic", "after(in_goal(0)) == 2 and not ever(roll == 6)", "-v")
    assert found.data["verdict"] == "found"
    assert "[ever(roll == 6) before now]" in proved.stdout
    assert run("replay", "classic", game).exit_code == 0
    assert "_past" not in found.stdout + proved.stdout + page.read_text() + game.read_text()


@pytest.mark.parametrize(
    "expression",
    [
        "after(won(0)) and times(roll == 6) < 3",
        "after(in_goal(0)) == 2 and times(origin <= track and target > track) < 2",
        "previous(target) > 0 and at(previous(mover), previous(target)) == 0",
    ],
)
def test_lemmas_tie_the_past_to_the_pieces_at_full_size(run, expression):
    result = run("find", "classic", expression)
    assert result.stdout.startswith("unreachable: no game, however long, gets there.")


def test_an_unreachable_says_which_positions_ever_has_seen(run):
    result = run("find", "classic", "after(won(0)) and ever(in_goal(0) == 4)")
    assert "also in ever and times" in result.stdout
