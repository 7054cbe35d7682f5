"""`identify` says that rules fit only if they play like the engine."""

import sys
from random import Random

import pytest
from reference import Reference
from small_boards import random_options

import rulespec
from rulespec.game.ruleset import Rules
from rulespec.identification import rivals
from rulespec.identification.probes import Probes
from rulespec.oracles.server import Oracle
from rulespec.questions.asking import GameExplorer
from rulespec.questions.fates import proof_by_fates
from rulespec.questions.parting import Parting, settled
from rulespec.support.budget import Budget

SMALL = rulespec.load_variant("classic", players=2, pieces=2, spacing=4)
TINY = rulespec.load_variant(SMALL, spacing=3, goal=2)
SMALL_FLAGS = ["classic", "--set", "players=2", "--set", "pieces=2", "--set", "spacing=4"]
SERVE = [sys.executable, "-m", "rulespec", "oracle", "serve"]


def without_counters(engine, but=()):
    def moves(position, roll):
        answers, keys = engine(position, roll), ("pieces", "turn", *but)
        return [m | {"next": {key: m["next"][key] for key in keys}} for m in answers]

    return moves


def exported(variant):
    names = {}
    exec(rulespec.export(variant, "python"), names)
    return names["moves"]


def served(variant):
    """Unlike exported rules, it refuses what is impossible, and takes games."""
    oracle = Oracle(Rules(variant))

    def moves(at, roll):
        answer = oracle({"game" if isinstance(at, list) else "position": at, "roll": roll})
        return answer["moves"]

    return moves


def assert_recovers(base, hidden, engine, **how):
    identity = rulespec.identify(base, engine, **how)
    assert identity.verdict == "fits"
    assert rulespec.diff(hidden, identity.variant).verdict == "same"
    return identity


@pytest.mark.slow
def test_it_recovers_a_random_variant():
    base = rulespec.load_variant("classic", seats=2, spacing=6, players=2, pieces=2, start_out=0)
    hidden = rulespec.load_variant(base, **random_options(Random(0), base))
    assert_recovers(base, hidden, Reference(hidden).moves)


@pytest.mark.slow
@pytest.mark.parametrize(
    "options",
    [
        {"dice": 2, "sum_for": ["walk"], "again_needs": "doubles"},
        {"players": 4, "pieces": 1, "teams": [[0, 2], [1, 3]], "partner_moves": True},
        {"own_landing": "stack", "stacks_move": "together", "distances": {2: 5}, "play_on": True},
    ],
    ids=["dice", "teams", "stacks"],
)
def test_it_finds_the_options_that_shape_a_step(options):
    hidden = rulespec.load_variant(SMALL, **options)
    assert_recovers(SMALL, hidden, served(hidden))


@pytest.mark.slow
def test_it_takes_house_rules_from_other_presets_and_drops_the_named_one_s():
    base, hidden = (rulespec.load_variant(name, players=2, pieces=2) for name in ("fia", "dutch"))
    hidden = rulespec.load_variant(hidden, forbid=base.forbid)
    options = assert_recovers(base, hidden, served(hidden)).options
    assert rulespec.diff(hidden, rulespec.load_variant(base, **options)).verdict == "same"


@pytest.mark.slow
def test_a_steered_engine_that_reports_no_counters():
    hidden = rulespec.load_variant(TINY, third_six="void", seating=[0, 1])
    assert_recovers(TINY, hidden, without_counters(served(hidden)), steer=True)


def test_a_six_that_is_only_the_bottom_of_a_die_may_count_seven():
    guess = rulespec.load_variant(
        TINY, die=[1, 2], enter_on=[1], again_on=[], dice=2, doubles_play="with-bottoms"
    )
    assert {"six_counts_seven": True} in rivals.changes(guess, [])


def test_it_gives_its_best_guess_when_time_runs_out():
    engine, asked = served(rulespec.load_variant(TINY, enter_on=[1, 6])), []

    def moves(position, roll):
        asked.append(roll)
        if len(asked) > 900:
            raise rulespec.OutOfTime
        return engine(position, roll)

    identity = rulespec.identify(TINY, moves)
    assert (identity.verdict, identity.timed_out) == ("unknown", True)
    assert identity.options == {"enter_on": (1, 6)}


@pytest.mark.parametrize(
    ("change", "verdict"),
    [
        ({"pair_landing": "yard"}, "unreachable"),
        ({"duties": [*TINY.duties, "open-pair"]}, "unreachable"),
        ({"duties": [*TINY.duties, "capture"]}, "found"),
        ({"offer": {"never": {"when": "roll == 7", "to": "2"}}}, "unreachable"),
        ({"offer": {"seldom": {"when": "roll == 5 and origin == 9", "to": "2"}}}, "found"),
        ({"own_safe_fields": [7], "safe_landing": "yard"}, "found"),
    ],
)
def test_a_rival_is_proved_the_same_or_told_apart(change, verdict):
    explorer = GameExplorer(Rules(TINY), Budget())
    [(_, outcome)] = settled([Parting(explorer, Rules(rulespec.load_variant(TINY, **change)))])
    assert outcome.verdict == verdict


@pytest.mark.slow
def test_no_rival_that_parts_in_some_game_has_a_proof_by_fates():
    ours = rulespec.load_variant(TINY, duties=["capture", "enter"], stars=[3, 6], safe_fields=[2])
    explorer, parted = GameExplorer(Rules(ours), Budget()), 0
    for rival in map(Rules, rivals.applied(ours, rivals.changes(ours, []))):
        parting = Parting(explorer, rival)
        if parting.explorer is explorer and explorer.playouts.first(parting.goal, 2000):
            assert proof_by_fates(explorer, parting.goal, rival) is None
            parted += 1
    assert parted > 40


@pytest.mark.slow
def test_another_roll_is_not_taken_for_a_bonus(run):
    result = run("identify", "ludo", "--json", "--", *SERVE, "ludo-app")
    assert result.data["options"] == {
        "safe_fields": [1, 9],
        "pair_landing": "capture",
        "pair_blocks": "nobody",
        "again_after": ["capture", "finish"],
    }
    assert (result.exit_code, result.data["rivals"]) == (0, [])
    assert {"pair_landing": "yard"} in result.data["ruled_out"]
    assert {"pair_fields": "with-goal"} in result.data["same"]


def test_nor_on_a_small_board_where_the_engine_reports_no_counters():
    hidden = rulespec.load_variant(SMALL, again_after=["capture", "finish"])
    identity = rulespec.identify(SMALL, without_counters(exported(hidden)))
    assert (identity.verdict, identity.options) == ("fits", {"again_after": ("capture", "finish")})


@pytest.mark.slow
def test_it_writes_a_variant_file(run, tmp_path):
    options = {"seating": [0, 1], "start_out": 0, "die": [1, 2, 3, 4, 6, 7], "tries": 2}
    hidden = [part for key, value in options.items() for part in ("--set", f"{key}={value}")]
    found, waiver = tmp_path / "found.toml", ["--set", r'waives={winnable="a\u007fb"}']
    asked = [*SMALL_FLAGS, *waiver, "--json", "-o", found, "--", *SERVE, *SMALL_FLAGS, *hidden]
    assert run("identify", *asked).data["options"] == options
    assert run("diff", found, *SMALL_FLAGS, *hidden).exit_code == 0
    assert rulespec.load_variant(found).waives["winnable"] == "a\x7fb"


@pytest.mark.slow
def test_options_that_only_show_together():
    hidden = rulespec.load_variant(SMALL, tries=2, tries_when="all-in-yard")
    options = rulespec.identify(SMALL, Reference(hidden).moves).options
    assert options == {"tries": 2, "tries_when": "all-in-yard"}


@pytest.mark.slow
def test_a_limit_on_sixes_that_the_engine_does_not_report():
    hidden = exported(rulespec.load_variant(SMALL, third_six="void"))
    identity = rulespec.identify(SMALL, without_counters(hidden))
    assert (identity.options, identity.verdict) == ({"third_six": "void"}, "fits")


@pytest.mark.slow
@pytest.mark.parametrize("engine_of", [exported, served])
def test_a_bonus_that_it_cannot_see_leaves_it_undecided(engine_of):
    hidden = engine_of(rulespec.load_variant(SMALL, capture_bonus=7))
    assert rulespec.identify(SMALL, without_counters(hidden)).verdict == "unknown"


@pytest.mark.slow
def test_a_rare_fault_is_no_fit():
    right = exported(TINY)

    def moves(position, roll):
        is_odd = position["turn"] == 1 and 10 in position["pieces"][1] and roll == 3
        return right(position, 2 if is_odd else roll)

    identity = rulespec.identify(TINY, moves)
    assert (identity.verdict, {exchange.roll for exchange in identity.unexplained}) == (
        "differs",
        {3},
    )


MOSTLY_ERRORS = """
import json, sys
for line in sys.stdin:
    at = json.loads(line).get("position", {"pieces": [[0, 9]]})
    is_plain = max(map(max, at["pieces"])) < 2
    print(json.dumps({"moves": [{"next": at}]} if is_plain else {"error": "no"}), flush=True)
"""


def test_an_engine_that_mostly_fails_gets_no_variant(run, tmp_path):
    result = run(
        "identify", "classic", "-o", tmp_path / "out", "--", sys.executable, "-c", MOSTLY_ERRORS
    )
    assert (result.exit_code, list(tmp_path.iterdir())) == (2, [])
    assert "24 of 24 questions with an error" in result.stderr


def test_a_counter_that_the_engine_does_not_report_may_still_be_there():
    hidden = exported(rulespec.load_variant(TINY, third_six="yard"))
    identity = rulespec.identify(TINY, without_counters(hidden, but=["misses", "sixes"]))
    assert (identity.verdict, identity.options) == ("fits", {"third_six": "yard"})


@pytest.mark.parametrize("opening", ["0,5/0,1", "0,1/0,1 turn=1"])
def test_another_opening_is_no_fit(opening):
    identity = rulespec.identify(SMALL, [*SERVE, *SMALL_FLAGS, "--set", f'opening="{opening}"'])
    assert identity.verdict == "differs"
    assert identity.unexplained[0].position == Rules(identity.variant).opening


@pytest.mark.parametrize(
    "hidden",
    [{"die": [1, 2, 3, 4, 5, 6, 12]}, {"start_out": 1, "seating": [0, 1], "spacing": 1}],
    ids=["a gap in the die", "the first move captures"],
)
def test_the_first_questions_find_the_die_and_the_opening(hidden):
    played = rulespec.load_variant(TINY, **hidden)
    base = rulespec.load_variant(played, die=TINY.die, start_out=0)
    probes = Probes(base, [base], Oracle(Rules(played)), False)
    probes.run()
    assert (probes.variant.die, probes.variant.start_out) == (played.die, played.start_out)


@pytest.mark.parametrize("seating", [[0, 3, 2, 1], [0, 5, 1, 7, 3, 2]])
def test_and_any_seating(seating):
    base = rulespec.load_variant("ludo", seats=max(seating) + 1, players=len(seating))
    probes = Probes(
        base, [base], Oracle(Rules(rulespec.load_variant(base, seating=seating))), False
    )
    probes.run()
    assert list(probes.variant.seating) == seating


@pytest.mark.slow
def test_an_offer_that_only_a_look_ahead_sees_is_not_proved_idle():
    ours = rulespec.load_variant(
        SMALL,
        seats=2,
        spacing=4,
        goal=2,
        pieces=1,
        start_out=1,
        dice=2,
        again_on=[],
        duties=["whole-throw"],
        offer={"stay": {"when": "origin != 3", "to": "origin if origin else 1"}},
        forbid={"trap": "target == 3 and 0 in dice", "stuck": "origin == 3 and not offered"},
    )
    theirs = rulespec.load_variant(ours, offer={"escape": {"when": "origin == 3", "to": "4"}})
    [(_, outcome)] = settled([Parting(GameExplorer(Rules(ours), Budget()), Rules(theirs))])
    assert outcome.verdict == "found"
