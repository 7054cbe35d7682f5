"""`solve` against exact fractions and published figures, and its tables."""

import zipfile
from fractions import Fraction
from random import Random

import numpy as np
import pytest
from exact import TooLarge, chances
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from small_games import TINY, random_game

import rulespec
from rulespec import InputError

UR = rulespec.load_variant("ur", pieces=2)
UR_FLAGS = ["ur", "--set", "pieces=2"]
BOARD = {"players": 2, "seats": 2, "spacing": 2, "goal": 2, "pieces": 2, "start_out": 0}
DIE = {"die": [1, 2, 2], "enter_on": [1], "again_on": [], "duties": []}
SINGLE = {"pieces": 1, "goal": 1, "goal_kind": "finish"}
STRATEGIES = ["random", "aggressive", "front-runner", "strong", "-target % 3", "mover * origin"]
HOUSE_RULES = [
    {},
    {"win": "in_goal(p) >= 1"},
    {"send": {"back": {"when": "passed", "to": "place - 1"}}},
    {"forbid": {"unfair": "mover == 0 and captures"}},
]


def tiny(**options):
    return rulespec.load_variant("classic", **BOARD | DIE | options)


def assert_within_bounds(variant, strategies, start=None, most=700, error=1e-6):
    exact = chances(variant, strategies, start, most)
    found = rulespec.solve(variant, strategies=strategies, start=start, error=error)
    for ours, theirs in zip(found.wins, exact.wins, strict=True):
        assert abs(Fraction(ours) - theirs) <= found.error
    if "optimal" not in strategies:
        assert found.verdict == "solved" and found.error <= error
        assert found.can_be_endless == (exact.steps is None) == (found.length is None)
        assert not found.length or abs(found.length.mean - exact.steps) <= found.length.error
    return found


def check_random_case(seed):
    random = Random(seed)
    variant = rulespec.load_variant(random_game(random, TINY), **random.choice(HOUSE_RULES))
    names = STRATEGIES + ["optimal"] * 8 * (len(variant.teams or range(variant.players)) == 2)
    strategies = random.choices(names, k=random.choice([1, variant.players]))
    table = rulespec.play(variant, ["random"], seed=seed)
    for _ in range(random.choice([0, 5, 20])):
        if not table.is_over:
            table.play(table.computers_move())
    start = None if table.game.ranking else table.game.position
    assert_within_bounds(
        variant, strategies, start, error=random.choice([1e-2, 1e-6, 1e-10]), most=150
    )


@pytest.mark.slow
@settings(max_examples=20)
@given(st.integers(0, 10**6))
def test_exact_fractions_lie_within_the_bounds(seed):
    try:
        check_random_case(seed)
    except TooLarge:
        assume(False)


@pytest.mark.parametrize(
    ("options", "strategies"),
    [
        ({"goal": 1, "goal_kind": "finish", "track": 3}, ["optimal"]),
        (SINGLE | {"dice": 2, "capture_bonus": 2}, ["optimal", "random"]),
        (SINGLE | {"players": 3, "seats": 3, "spacing": 1, "play_on": True}, ["random"]),
    ],
)
def test_some_kinds_of_game(options, strategies):
    assert assert_within_bounds(tiny(**options), strategies).verdict == "solved"


@pytest.mark.parametrize("strategy", ["random", "optimal"])
def test_a_game_that_can_go_on_for_ever(strategy):
    variant = tiny(**SINGLE, die=[2, 3], enter_on=[2])
    found = assert_within_bounds(variant, [strategy])
    assert found.verdict == "solved" and found.can_be_endless and found.length is None
    assert found.endless == pytest.approx(chances(variant, [strategy]).endless, abs=2e-6)
    assert found.endless > 0.01


@pytest.mark.slow
@pytest.mark.parametrize(
    "rules", [{"die": [2, 3], "enter_on": [2]}, {"win": "at(p, 2) or in_goal(p)"}], ids=str
)
def test_the_first_to_finish_wins_whatever_becomes_of_the_others(rules):
    variant = tiny(**SINGLE | {"players": 3, "seats": 3, "spacing": 1, "play_on": True} | rules)
    assert_within_bounds(variant, ["random"])


def test_players_who_would_rather_stall_leave_it_undecided(run, tmp_path):
    """Nobody has to leave the start, and who does wins only one time in three."""
    (tmp_path / "stall.toml").write_text("""
        extends = "classic"
        paths = ["a b c d", "e f g h"]
        pieces = 1
        die = [1, 2, 2]
        enter_on = [1]
        again_on = []
        win = "at(p, 3) or at(p + 1, 4)"
        offer.stay = {when = "origin == 1", to = "1"}
        forbid.leap = "origin == 1 and target > 2"
    """)
    result = run("solve", tmp_path / "stall.toml", "--json")
    assert (result.exit_code, result.data["verdict"]) == (3, "unknown")
    assert abs(result.data["wins"][0] - 1 / 3) <= result.data["error"]


@pytest.fixture(scope="module")
def ur_table(tmp_path_factory):
    path = tmp_path_factory.mktemp("tables") / "ur.npz"
    return path, rulespec.solve(UR, error=1e-11, save=path)


def test_ur_has_its_published_odds(ur_table):
    _, found = ur_table
    assert f"{found.wins[0]:.10f}" == "0.5185729075" and found.error <= 1e-11


def test_a_table_plays_as_well_as_it_says(ur_table):
    path, found = ur_table
    games = rulespec.simulate(UR, 20_000, strategies=[str(path)])
    assert games.by_seat[0].wins / 20_000 == pytest.approx(found.wins[0], abs=0.012)
    assert games.length()["mean"] == pytest.approx(found.length.mean, abs=0.4)
    table = rulespec.play(UR, [str(path)], seed=1)
    while not table.is_over:
        move, advice = table.computers_move(), table.hint()
        chosen = next(one for one in advice.moves if one.move == move)
        assert advice.exact and chosen.wins == pytest.approx(advice.moves[0].wins, abs=1e-8)
        table.play(move)


def test_a_table_has_every_position_that_a_game_reaches():
    """Also those in which both players stand alike, of which it keeps one for two."""
    kills = {"per": "player", "max": 1, "next": "kills(p) + (p == mover and captures > 0)"}
    variant = tiny(**SINGLE, counters={"kills": kills})
    table = rulespec.solve(variant).table
    positions = [table.start]
    for position in positions:
        assert table.values.has(tuple(position.flat()))
        played = [move for answer in rulespec.moves(variant, position) for move in answer.moves]
        positions += {move.after for move in played if not move.step.ends_game} - {*positions}
    assert len(positions) > table.values.numbering.size > 20


def test_a_table_is_refused_where_it_would_mislead(ur_table, tmp_path):
    def refused(path, variant=UR):
        with pytest.raises(InputError) as error:
            rulespec.simulate(variant, 10, strategies=[str(path)])
        return str(error.value)

    assert "other rules" in refused(ur_table[0], rulespec.load_variant(UR, own_safe_fields=[]))
    rulespec.solve(UR, start="13,14/13,14", save=tmp_path / "end.npz")
    assert "only what can follow from 13,14/13,14" in refused(tmp_path / "end.npz")
    rulespec.solve(UR, start="13,14/13,14", strategies=["random"], save=tmp_path / "random.npz")
    assert "not solved for optimal play" in refused(tmp_path / "random.npz")
    data = ur_table[0].read_bytes()
    for name, damaged in ("cut", data[:-999]), ("changed", data[:-9999] + b"x" + data[-9998:]):
        (tmp_path / name).write_bytes(damaged)
        assert "damaged" in refused(tmp_path / name)
    with np.load(ur_table[0]) as arrays:
        header = np.bytes_(arrays["header"].item().replace(b'"version": 1', b'"version": 9'))
        np.savez(tmp_path / "later.npz", **dict(arrays) | {"header": header})
        np.savez(tmp_path / "short.npz", **dict(arrays) | {"wins": arrays["wins"][:-1]})
    assert "format version 9" in refused(tmp_path / "later.npz")
    assert zipfile.is_zipfile(tmp_path / "short.npz") and "damaged" in refused(
        tmp_path / "short.npz"
    )


def test_an_interrupted_run_is_resumed(run, tmp_path):
    path, sweeps = tmp_path / "ur.npz", []

    def interrupt(activity):
        sweeps.append(activity.startswith("solving"))
        if sum(sweeps) == 25:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        rulespec.solve(UR, save=path, jobs=1, progress=interrupt)
    assert "unfinished" in run("simulate", *UR_FLAGS, "--strategy", path).stderr
    assert "would replace" in run("solve", *UR_FLAGS, "--save", path).stderr
    assert "other rules" in run("solve", "ur", "--resume", path).stderr
    assert "optimal" in run("solve", "--resume", path, "--strategy", "random").stderr
    result = run("solve", "--resume", path, "--json")
    assert result.data["wins"][0] == pytest.approx(0.5185729075, abs=result.data["error"] + 1e-10)
    sweeps.clear()
    with pytest.raises(KeyboardInterrupt):  # what was solved stays so
        rulespec.solve(resume=path, error=1e-12, jobs=1, progress=interrupt)
    assert run("advise", *UR_FLAGS, "opening", 2, "--strategy", path, "--json").data["exact"]


def test_a_strategy_that_has_changed_is_not_resumed(tmp_path):
    def mine(sign):
        return [rulespec.Strategy("mine", lambda move: sign * move.origin)]

    rulespec.solve(tiny(), strategies=mine(1), save=tmp_path / "t.npz")
    with pytest.raises(InputError, match="as they were"):
        rulespec.solve(strategies=mine(-1), resume=tmp_path / "t.npz")


@pytest.mark.slow
def test_an_endgame_needs_only_what_it_can_reach():
    start = "39,42,43,44/40,41,43,44/40,42,43,44/41,42,43,38"
    assert assert_within_bounds("classic", ["strong"], start).positions < 700


def test_a_large_game_is_refused_with_what_would_fit(run):
    result = run("solve", "classic")
    assert result.exit_code == 2
    assert "2e21 positions" in result.stderr and "--set players=2 --set pieces=3" in result.stderr
    assert "players=2" not in run("solve", "team-ludo").stderr
    assert "two sides" in run("solve", "classic", "--strategy", "optimal").stderr


@pytest.mark.slow
def test_coarse_entries_and_edges_made_anew_give_the_same_odds(monkeypatch, tmp_path):
    """As for the largest games."""
    variant = rulespec.load_variant("classic", players=2, pieces=2, spacing=4)
    fine = rulespec.solve(variant, error=1e-9, jobs=1)
    assert fine.wins == rulespec.solve(variant, error=1e-9, jobs=3).wins
    monkeypatch.setattr("rulespec.engines.odds.solver._MANY", 0)
    monkeypatch.setattr("rulespec.engines.odds.sweeps.KEPT_EDGES", 2_000_000)
    monkeypatch.setattr("rulespec.players.solving._MOST_FOR_LENGTH", 0)
    coarse = rulespec.solve(variant, save=tmp_path / "t.npz")
    assert abs(coarse.wins[0] - fine.wins[0]) <= coarse.error + fine.error
    assert abs(coarse.length.mean - fine.length.mean) <= 2 * coarse.length.error
    assert not coarse.length.is_exact
    refined = rulespec.solve(resume=tmp_path / "t.npz", error=1e-9)
    assert refined.verdict == "solved" and abs(refined.wins[0] - fine.wins[0]) <= 2e-9


@pytest.mark.slow
def test_two_piece_classic_has_the_odds_that_storm_finds():
    variant = rulespec.load_variant("classic", players=2, pieces=2, start_out=0)
    assert f"{rulespec.solve(variant, strategies=['random']).wins[0]:.6f}" == "0.514808"
