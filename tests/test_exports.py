"""The Java export, asked through the Java template, answers as the executed rules do."""

import json
import shutil
import subprocess
from pathlib import Path
from random import Random

import pytest
from needs import needs
from test_games_state import GAMES

import rulespec
from rulespec import load_variant
from rulespec.game.explain import protocol_moves
from rulespec.game.notation import position_json
from rulespec.game.play import moves, rolls_at
from rulespec.game.rolls import roll_json
from rulespec.game.ruleset import Rules
from rulespec.game.variant import Variant

ROOT = Path(__file__).parents[1]
QUICK_START = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"]
OPENING = """
class Opening {
  public static void main(String[] arguments) {
    Rules.Position at = Rules.opening();
    System.out.println(Adapter.json(Adapter.object("pieces", at.pieces, "turn", at.turn)));
  }
}
"""

pytestmark = [needs("javac", "java"), pytest.mark.slow]


def played(rules, steps):
    """The questions of random games."""
    random, position = Random(0), rules.opening
    for _ in range(steps):
        roll = random.choice(rolls_at(rules, position))
        yield position, roll
        options = moves(rules, position, roll)
        position = random.choice(options).after if options else rules.opening


def compile_java(variant, folder, *more):
    (folder / "Rules.java").write_text(rulespec.export(variant, "java"))
    shutil.copy(ROOT / "examples/adapters/template.java", folder)
    options = [f"-J{option}" for option in QUICK_START]
    files = ["Rules.java", "template.java", *more]
    subprocess.run(["javac", *options, *files], cwd=folder, check=True)


def run_java(folder, name, text=""):
    command = ["java", *QUICK_START, "-cp", folder, name]
    output = subprocess.run(command, input=text, text=True, capture_output=True, check=True).stdout
    return list(map(json.loads, output.splitlines()))


def assert_java_answers(variant, folder, asked=None, steps=300):
    rules = Rules(variant)
    asked = asked or list(played(rules, steps))
    compile_java(variant, folder)
    requests = [{"position": position_json(rules, at), "roll": roll_json(r)} for at, r in asked]
    answers = run_java(folder, "Adapter", "\n".join(map(json.dumps, requests)))
    for (position, roll), answer in zip(asked, answers, strict=True):
        assert answer["moves"] == [
            {"uses": []} | move | {"next": {"winner": None, "pending": []} | move["next"]}
            for move in protocol_moves(rules, position, roll)
        ]


def test_several_dice_with_bonuses_counters_and_offers(tmp_path):
    assert_java_answers(GAMES["doubles"], tmp_path)


def test_the_largest_board(tmp_path):
    variant = load_variant(seats=8, spacing=50, goal=32, players=8, pieces=8, start_out=1)
    assert_java_answers(variant, tmp_path, steps=40)


def test_large_numbers_and_a_house_rule_too_long_for_one_method(tmp_path):
    rule = "(origin * {0} + roll) % 997 + origin * {0} * 7 % 991 + origin * {0} * 3 % 983 == 900"
    forbid = {f"r{n}": rule.format(n) for n in range(1000, 1500)}
    forbid["odd"] = "((origin - 22) * 44000000) % 900000000 > 500000000"
    variant = load_variant("classic", players=2, pieces=1, start_out=0, forbid=forbid)
    opening = Rules(variant).opening
    asked = [(opening._replace(pieces=((n,), (0,))), r) for n in range(41) for r in (1, 2)]
    assert len(rulespec.export(variant, "java")) > 2 * 65536
    assert_java_answers(variant, tmp_path, asked)


def test_an_opening_and_a_name_that_java_would_read_in_a_comment(tmp_path):
    variant = load_variant(players=2, opening="0,0,3,5/0,0,0,9 turn=1")
    variant = Variant(vars(variant) | {"name": "\\u000a class */"})
    (tmp_path / "Opening.java").write_text(OPENING)
    compile_java(variant, tmp_path, "Opening.java")
    assert run_java(tmp_path, "Opening") == [{"pieces": [[0, 0, 3, 5], [0, 0, 0, 9]], "turn": 1}]
    assert [list(a) for a in run_java(tmp_path, "Adapter", '"é\\"\n{"roll": 1}')] == [["error"]] * 2
