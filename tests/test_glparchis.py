"""The differences that examples/adapters/README.md traces in glParchis, and no false alarm."""

import math
import sys
from importlib.util import find_spec
from itertools import islice
from pathlib import Path

import pytest

import rulespec
from rulespec.conformance.adapter import connected
from rulespec.conformance.examiner import Examiner
from rulespec.game.notation import read_position
from rulespec.game.ruleset import Rules
from rulespec.oracles.suite import random_cases
from rulespec.questions.asking import GameExplorer
from rulespec.support.budget import Budget

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not find_spec("glparchis"), reason="pip install --no-deps glparchis"),
]

ADAPTERS = Path(__file__).parents[1] / "examples" / "adapters"
EMPTY = "0,0,0,0"
OTHERS = "/".join([EMPTY] * 3)


@pytest.fixture(scope="module")
def examiners():
    """By `parchis`, and by the rules that the program means to play."""
    variants = map(rulespec.load_variant, ["parchis", ADAPTERS / "glparchis.toml"])
    with connected([sys.executable, ADAPTERS / "glparchis_adapter.py"], 60) as ask:
        yield [Examiner(Rules(variant), ask, steer=False) for variant in variants]


@pytest.mark.parametrize(
    ("position", "roll", "verdicts"),
    [
        (f"0,64,66,66/{OTHERS}", 3, [False, True]),
        (f"{EMPTY}/{EMPTY}/{EMPTY}/0,0,18,18", 5, [False, True]),
        (f"0,0,0,47/{EMPTY}/{EMPTY}/0,0,1,1 sixes=2 last_moved=47", 6, [False, False]),
        (f"0,8,8,26/{OTHERS} sixes=1 last_moved=26 bonus=20 again=1", 20, [False, False]),
        ("0,0,1,5/0,0,0,59/0,0,0,42/0,0,0,18", 3, [False, False]),
        # It drops this bonus at once, and never stands in the position that follows.
        (f"0,0,0,70/{OTHERS}", 2, [True, True]),
        (f"0,0,0,72/{OTHERS} bonus=10", 10, [True, True]),
    ],
)  # fmt: skip
def test_what_is_traced(examiners, position, roll, verdicts):
    exchanges = [one.put(read_position(one.rules, position), roll, None) for one in examiners]
    assert all(exchange.answer.get("moves") for exchange in exchanges)
    assert list(map(Examiner.is_right, examiners, exchanges)) == verdicts


def may_be_traced(rules, position, roll):
    path = rules.board.path
    colours = sum(
        any(field == path(position.turn)[0] and n in row for n, field in enumerate(path(player), 1))
        for player, row in enumerate(position.pieces)
    )
    return (position.sixes, roll) == (2, 6) or position.again or colours == 2


def test_nothing_else_differs(examiners):
    examiner, rules = examiners[1], examiners[1].rules
    cases = islice(random_cases(GameExplorer(rules, Budget(math.inf), 0), 0), 3000)
    wrong = [case for case, _, is_right in examiner.put_all(cases) if not is_right]
    assert [case for case in wrong if not may_be_traced(rules, case.position, case.roll)] == []
