"""Files that earlier releases wrote still open. Add a sample for each new format; change none."""

import json
from pathlib import Path

from hypothesis import given, settings
from pytest import approx

import rulespec
from rulespec.game.generated import Engine
from rulespec.game.ruleset import Rules
from rulespec.oracles.suite import read_suite
from rulespec.properties.strategies import games

STORED = Path(__file__).with_name("stored")
VARIANT = rulespec.load_variant(STORED / "variant-1.toml")


def test_a_variant():
    assert (VARIANT.tries, VARIANT.capture_bonus, list(VARIANT.prefer)) == (3, 20, ["go-in"])


def test_a_game():
    game, fault = rulespec.replay(VARIANT, STORED / "game-1.json")
    assert (fault, game.start.turn, game.steps[-1].step.captures) == (None, 1, 1)


def test_a_table():
    table = rulespec.Table.resume(STORED / "table-1.json")
    assert sorted(table.seats) == ["human", "strong"]
    assert table.game.plies == rulespec.replay(VARIANT, STORED / "table-1.json").game.plies != []
    assert "was played with" in rulespec.replay("parchis", STORED / "table-1.json").fault.reason


def test_a_table_of_odds():
    variant = rulespec.load_variant("ur", pieces=1)
    advice = rulespec.advise(variant, "opening", 4, strategies=[str(STORED / "odds-1.npz")])
    assert advice.moves[0].wins == approx(rulespec.advise(variant, "opening", 4).moves[0].wins)


def test_a_suite():
    rules, file = Rules(VARIANT), STORED / "suite-1.jsonl"
    stored = [json.loads(line)["moves"] for line in file.read_text().splitlines()[1:]]
    assert [Engine(rules).answer(*case[:2]) for case in read_suite(rules, file)] == stored


@settings(max_examples=10)
@given(games(VARIANT))
def test_any_game_survives_being_stored(tmp_path_factory, plies):
    file = tmp_path_factory.mktemp("game") / "game.json"
    rulespec.save_game(file, rulespec.replay(VARIANT, plies).game)
    assert rulespec.replay(VARIANT, file).game.plies == plies
