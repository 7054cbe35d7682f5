"""An engine that plays the same game in other steps conforms, and no other does."""

import random
import select
import sys
from itertools import combinations_with_replacement

import pytest
from reference_games import GamesReference

import rulespec
from rulespec.conformance.adapter import AdapterError, connected
from rulespec.conformance.comparison import Exchange, Judge
from rulespec.conformance.examiner import Examiner
from rulespec.game.notation import position_json, read_position
from rulespec.game.ruleset import Rules
from rulespec.oracles.suite import Case

SMALL = {"pieces": 2, "spacing": 3, "goal": 3}
BONUS = rulespec.load_variant(
    "parchis", **SMALL, players=2, track=11, safe_fields=[1], capture_bonus=9, finish_bonus=7
)
DICE = rulespec.load_variant("classic", **SMALL, players=2, dice=2, die=[1, 2, 6])
PLAY_ON = rulespec.load_variant("classic", **SMALL, play_on=True)
HELD = rulespec.load_variant(
    "classic", pieces=1, spacing=2, start_out=0, tries=2, safe_fields=[1], safe_landing="illegal"
)
TEAMS = rulespec.load_variant("classic", **SMALL, teams=[[0, 2], [1, 3]])


class Stepper:
    """The rule book in our steps. Each subclass changes what follows a step."""

    def __init__(self, variant):
        self.v, self.book, rules = variant, GamesReference(variant), Rules(variant)
        self.opening = position_json(rules, rules.opening)
        throws = combinations_with_replacement(variant.die, variant.dice)
        self.throws = [list(dice) if variant.dice > 1 else dice[0] for dice in throws]

    def rolls(self, position):
        due = position.get("bonus") or position.get("pending")
        return [due] if due else self.throws

    def plain(self, position, roll):
        return self.book.moves(position, roll)

    def then(self, before, roll, after):
        return after

    def moves(self, position, roll):
        assert roll in self.rolls(position), "not that roll"
        return [
            m | {"next": self.then(position, roll, m["next"])} for m in self.plain(position, roll)
        ]

    def steered(self, game, roll):
        position = self.opening
        for step in game:
            [position] = [
                m["next"]
                for m in self.moves(position, step["roll"])
                if all(m.get(key) == step.get(key) for key in ("from", "to", "uses"))
            ]
        return self.moves(position, roll)

    def log(self, seed, keys):
        position, rng, steps = self.opening, random.Random(seed), []
        while moves := self.moves(position, roll := rng.choice(self.rolls(position))):
            step = rng.choice(moves) | {"roll": roll, "turn": position["turn"]}
            steps.append({k: v for k, v in step.items() if k in keys or k not in ("turn", "next")})
            position = step["next"]
        return steps


class Skipper(Stepper):
    def then(self, before, roll, after):
        for _ in range(20):
            answers = [self.plain(after, roll) for roll in self.rolls(after)]
            if not (answers[0] and self.skips(after, [m for moves in answers for m in moves])):
                break
            after = answers[0][0]["next"]
        return after


class ForgetsTheSix(Stepper):
    """It stops at a bonus that cannot be played, knows it by the roll, and gets the pass wrong."""

    def moves(self, position, roll):
        if roll <= 6:
            return self.plain(position | {"bonus": 0, "again": 0}, roll)
        moves = self.plain(position, roll)
        return self.plain(position | {"again": 0}, roll) if all_pass(moves) else moves


class ThrowsOnADeadBonus(ForgetsTheSix):
    def moves(self, position, roll):
        assert roll <= 6 or not all_pass(self.plain(position, roll))
        return super().moves(position, roll)


@pytest.mark.parametrize("engine", [ForgetsTheSix, ThrowsOnADeadBonus])
def test_an_engine_that_stops_at_an_idle_step_must_get_it_right(engine, monkeypatch):
    monkeypatch.setattr("rulespec.conformance.runs.diagnoses", lambda *_: [])
    assert rulespec.conform(BONUS, engine(BONUS).moves, cases=1500).verdict == "differs"


def all_pass(moves):
    return all(move["from"] is None for move in moves)


class Drops(Skipper):
    def skips(self, position, moves):
        return len(self.rolls(position)) == 1 and all_pass(moves)


class PassesForTheStuck(Skipper):
    def skips(self, position, moves):
        return all_pass(moves) and not position.get("last_moved")


class PlaysTheOnlyMove(Skipper):
    def skips(self, position, moves):
        return len(moves) == 1


class AsksTheFinished(Stepper):
    """The turn goes to each player in order, and one who has finished passes."""

    def is_done(self, position):
        has_finished = self.book.won(position["pieces"][position["turn"]])
        return has_finished and self.book.moves(position | {"turn": self.playing(position)}, 1)

    def playing(self, position):
        order = [(position["turn"] + n) % 4 for n in range(4)]
        return next((p for p in order if not self.book.won(position["pieces"][p])), 0)

    def plain(self, position, roll):
        if self.is_done(position):
            return [{"from": None, "to": None, "next": position}]
        return super().plain(position, roll)

    def then(self, before, roll, after):
        goes_on = self.book.moves(after | {"turn": self.playing(after)}, 1)
        return after | {"turn": (before["turn"] + (roll != 6)) % 4} if goes_on else after


class ReturnsToTheFirst(Stepper):
    def then(self, before, roll, after):
        has_finished = self.book.won(after["pieces"][before["turn"]])
        return after | {"turn": 0} if has_finished and self.plain(after, 1) else after


class HangsAtTheFinished(AsksTheFinished):
    def then(self, before, roll, after):
        return before if self.is_done(before) else super().then(before, roll, after)


class DropsAPlayableBonus(Stepper):
    def then(self, before, roll, after):
        lost = {"bonus": 0, "again": 0, "turn": (after["turn"] + 1 - after["again"]) % 2}
        return after | lost if after["bonus"] else after


class ChoosesForThePlayer(Skipper):
    def skips(self, position, moves):
        return len(self.rolls(position)) == 1


class PassesIfASixIsNeeded(Skipper):
    def skips(self, position, moves):
        return len(self.rolls(position)) > 1 and all_pass(moves[:-1])


class RollsInPlaceOfTheBonus(Drops):
    def then(self, before, roll, after):
        later = super().then(before, roll, after)
        return later | {"turn": after["turn"]}


class Walked(Case):
    def plies(self, engine):
        return self.pick


def telling_cases(engine):
    """From random games: steps that the engine answers in its own way, and a few after each."""
    ours, cases = Stepper(engine.v), []
    for seed in range(40):
        log, since = ours.log(seed, ("next",)), 9
        game = rulespec.replay(engine.v, log).game
        for n, (step, played) in enumerate(zip(log, game.steps, strict=True)):
            before = log[n - 1]["next"] if n else ours.opening
            is_usual = engine.then(before, step["roll"], step["next"]) == step["next"]
            since = since + 1 if is_usual else 0
            if since < 4:
                cases.append(Walked(played.before, played.ply.roll, (), game.cut(n).plies))
        if len(cases) > 15:
            return cases[:40]
    raise AssertionError("the engine hardly differs")


def wrong(engine, steer):
    with connected(engine.steered if steer else engine.moves, 10) as ask:
        examiner = Examiner(Rules(engine.v), ask, steer)
        return [e for _, e, is_right in examiner.put_all(telling_cases(engine)) if not is_right]


SAME = [
    (BONUS, Drops),
    (DICE, Drops),
    (BONUS, PassesForTheStuck),
    (HELD, PassesForTheStuck),
    (DICE, PlaysTheOnlyMove),
    (PLAY_ON, AsksTheFinished),
    (TEAMS, AsksTheFinished),
]
OTHER = [
    (BONUS, DropsAPlayableBonus),
    (DICE, ChoosesForThePlayer),
    (BONUS, RollsInPlaceOfTheBonus),
    (PLAY_ON, PassesIfASixIsNeeded),
    (PLAY_ON, ReturnsToTheFirst),
    (PLAY_ON, HangsAtTheFinished),
]


HOW = pytest.mark.parametrize("steer", [False, pytest.param(True, marks=pytest.mark.slow)])


@HOW
@pytest.mark.parametrize(("variant", "kind"), SAME)
def test_the_same_game(variant, kind, steer):
    assert wrong(kind(variant), steer) == []


@HOW
@pytest.mark.parametrize(("variant", "kind"), OTHER)
def test_another_game(variant, kind, steer):
    assert wrong(kind(variant), steer)


@pytest.mark.slow
def test_a_steered_engine_that_drops_a_bonus_conforms():
    result = rulespec.conform(BONUS, Drops(BONUS).steered, steer=True, cases=60)
    assert result.verdict == "conforms"


@pytest.mark.parametrize("keys", [(), ("turn", "next")])
@pytest.mark.parametrize(("variant", "kind"), [s for s in SAME if s[1] is not PlaysTheOnlyMove])
def test_a_log_in_other_steps(variant, kind, keys):
    for seed in range(20):
        game, fault = rulespec.replay(variant, log := kind(variant).log(seed, keys))
        assert (fault, bool(game.ranking)) == (None, True)
        if len(game.steps) != len(log):
            assert rulespec.replay(variant, game.to_json()).game.plies == game.plies
            return
    pytest.fail("no log had other steps")


def test_a_log_is_blamed_for_its_fault_and_not_for_its_steps():
    log = PassesForTheStuck(BONUS).log(1, ())
    log[-1]["to"] -= 1
    fault = rulespec.replay(BONUS, log).fault
    assert (fault.number, fault.rule) == (len(log), "distance")


def test_a_log_may_leave_out_the_only_move_only_if_it_shows_it():
    engine = PlaysTheOnlyMove(DICE)
    assert not rulespec.replay(DICE, engine.log(1, ("next",))).fault
    assert rulespec.replay(DICE, engine.log(1, ())).fault


STUCK = {"players": 2, "pieces": 1, "forbid": {"held": "mover == 1 and origin == 5"}}
COUNTED = {"counters": {"idled": {"max": 9, "next": "idled + passes"}}}


@pytest.mark.parametrize("few", [False, True])
@pytest.mark.parametrize(
    ("options", "is_same"),
    [
        ({}, True),
        ({"third_six": "void"}, True),
        ({"third_six": "yard", "third_six_recalls": "front"}, False),
        (COUNTED, False),  # how many passes there are depends on the sixes
        (COUNTED | {"again_on": []}, True),
        ({"send": {"back": {"when": "passes and roll == 1", "to": "0"}}}, False),
    ],
)
def test_a_stuck_player_may_be_skipped_only_if_no_roll_matters(options, is_same, few):
    rules = Rules(rulespec.load_variant("classic", **STUCK, **options))
    move = {"from": 1, "to": 3, "next": {"pieces": [[3], [5]], "turn": 0}}
    exchange = Exchange(read_position(rules, "1/5"), 2, {"moves": [move]})
    assert Judge(rules, few).is_right(exchange) == is_same


def test_no_moves_do_not_stand_for_a_pass():
    rules = Rules(rulespec.load_variant("classic", **STUCK))
    assert not Judge(rules).is_right(Exchange(read_position(rules, "1/5 turn=1"), 2, {"moves": []}))


def test_nor_for_a_last_move_that_is_forced():
    rules = Rules(DICE)
    with connected(lambda *_: [], 10) as ask:
        examiner = Examiner(rules, ask, steer=False)
        exchange = examiner.put(read_position(rules, "12,15/0,0 pending=1"), (1,), None)
    assert "winner" in examiner.expected(exchange)[0]["next"]
    assert not examiner.is_right(exchange)


#: Answers with its request's roll, and with an error if the next request has come before that.
ECHO = """
import json, os, select
while line := os.read(0, 1 << 16):
    early = line.count(b"\\n") > 1 or select.select([0], [], [], 0.005)[0]
    answer = {"error": "early" if early else json.loads(line)["roll"]}
    print(json.dumps(answer), end="\\n\\n", flush=True)
"""


@pytest.fixture(params=["polled", "threaded"])
def pipes(request, monkeypatch):
    if request.param == "threaded":
        monkeypatch.setattr("rulespec.conformance.pipes.select", select.select)  # it has no poll


def test_one_request_at_a_time_even_with_questions_in_between(pipes):
    rules = Rules(PLAY_ON)
    with connected([sys.executable, "-c", ECHO], 10) as ask:
        examiner = Examiner(rules, ask, steer=False)
        for case, exchange, _ in examiner.put_all(Case(rules.opening, n) for n in range(1, 6)):
            assert exchange.answer == {"error": case.roll}
            assert examiner.put(rules.opening, 6, None).answer == {"error": 6}


def test_an_engine_that_does_not_read_a_long_request(pipes):
    with connected(["sleep", "99"], 0.1) as ask, pytest.raises(AdapterError, match="no answer"):
        ask({"game": [0] * 200_000})
