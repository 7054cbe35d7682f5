"""Lemmas that are learned: from the start position, from remainders, and from blocking examples."""

from random import Random

import pytest
from small_boards import random_options
from test_certificates import answer

from rulespec import load_variant
from rulespec.engines.features import spans
from rulespec.engines.proof.certificate import obligations
from rulespec.engines.proof.induction import stated
from rulespec.engines.proof_tactics import ProofTactics
from rulespec.game.notation import read_position
from rulespec.game.play import moves, rolls_at
from rulespec.game.ruleset import Rules
from rulespec.questions.asking import GameExplorer
from rulespec.questions.claims import Condition
from rulespec.support.budget import Budget
from rulespec.terms import all_of


def forbidding(when):
    return {"forbid": {"rule": {"when": when}}}


def counting(**counters):
    return {"counters": {name: {"per": "player", **about} for name, about in counters.items()}}


LIVES = counting(lives={"max": 3, "start": 3, "next": "lives(p) - (p == mover and origin == 0)"})
KILLS = counting(kills={"max": 1, "next": "kills(p) + (p == mover and captures > 0)"})
NEVER_BACK = {"safe_fields": list(range(1, 11))}

#: By name: a preset, options, the start, what is impossible, and part of a lemma that says why.
CASES = {
    "parity": (
        "danish",
        {"die": [2, 4, 6]},
        "0,0,0,56/0,0,0,56",
        "over",
        "B always has at least 1 of its pieces on progress 52, 54 or 56",
    ),
    "a piece stuck in the slots": (
        "classic",
        {"die": [2, 3, 4, 5, 6], "goal_jump": False},
        "0,0,5,43/0,0,0,43",
        "over",
        "A always has at least 1 of its pieces on progress 43",
    ),
    "a block that never opens": (
        "ludo",
        forbidding("origin == 5 and at(mover, 5) >= 2"),
        "0,0,5,5/0,0,0,2",
        "over",
        "B always has all of its pieces on progress 0 to 30",
    ),
    "a turn that never ends": (
        "classic",
        {"again": {"stays": {"when": "at(mover, 20) > 0"}}, **forbidding("origin == 20")},
        "0,0,0,7/0,0,3,20 turn=1",
        "over",
        "B keeps the turn",
    ),
    "a counter that runs out": (
        "classic",
        LIVES | forbidding("origin == 0 and lives(mover) == 0"),
        "0,0,0,3/0,0,3,5 lives=1,1",
        "over",
        "in_yard(1) - lives(1)",
    ),
    "the remainder of a sum": (
        "got-angry",
        {"die": [3, 6], "safe_fields": list(range(1, 14))},
        "1,2,3,4/1,1,1,1",
        "progress(0) == 101",
        "progress(0) leaves 1 when divided by 3",
    ),
    "the only places for pairs": (
        "fia",
        {},
        None,
        "at(0, 12) == 2 and in_yard(1) == 2",
        "2 pieces of a player stand together only on progress 0 or 1",
    ),
    "a clause on a counter": (
        "classic",
        KILLS | forbidding("target > track - 10 and kills(mover) == 0"),
        None,
        "front(0) == 35 and kills(0) == 0",
        "never kills(p) == 0 and front(p) >= 31",
    ),
    "a clause on the pieces": (
        "classic",
        NEVER_BACK | forbidding("target > track and rear(mover) == 0 and in_goal(mover) == 0"),
        None,
        "in_goal(0) == 2 and in_yard(0) == 1",
        "never in_goal(p) >= 1 and in_yard(p) >= 1",
    ),
}


def learned(rules, start, condition):
    """The system, the goal, and a proof that neither a search nor a listing had a part in."""
    explorer = GameExplorer(rules, Budget(), 0, start)
    goal = condition.goal(explorer.model)
    tactics = ProofTactics(explorer, goal)
    return explorer.system, goal, tactics.with_guesses() or tactics.with_clauses(12)


def answers(system, goal, proof):
    return {answer(text) for _, text in obligations(system, goal, proof)}


@pytest.mark.parametrize("name", CASES)
def test_a_readable_lemma_gives_a_proof_that_a_second_solver_confirms(name):
    preset, options, start, expression, reason = CASES[name]
    rules = Rules(load_variant(preset, players=2, **options))
    start = start and read_position(rules, start)
    system, goal, proof = learned(rules, start, Condition.from_expression(expression))
    assert any(reason in lemma.text for lemma in proof.lemmas), [m.text for m in proof.lemmas]
    assert answers(system, goal, proof) == {"unsat"}
    others = [lemma.fact() for lemma in proof.lemmas if reason not in lemma.text]
    assert "sat" in answers(system, goal, proof._replace(lemmas=(stated("", all_of(others)),)))


@pytest.mark.parametrize(
    ("values", "text"),
    [
        ([7], "7"),
        ([58, 60, 61, 62], "58 or 60 to 62"),
        ([0, *range(1, 20, 2), 30], "0, 1, 3, 5, ..., 19 or 30"),
    ],
)
def test_values_in_words(values, text):
    assert spans(values) == text


def random_game(random):
    die = random.choice([[1, 2, 3], [2, 4], [2, 3], [3]])
    board = load_variant(
        seats=2, players=2, spacing=3, pieces=2, goal=2, die=die, enter_on=die[-1:], again_on=[]
    )
    bans = ["origin == 3", "target > track and kills(mover) == 0", "target > rear(mover) + 4"]
    house = random.choice([{}, KILLS | forbidding(random.choice(bans))])
    rules = Rules(load_variant(board, **random_options(random, board), **house))
    position = rules.opening
    for _ in range(random.randrange(25)):
        ways = moves(rules, position, random.choice(rolls_at(rules, position) or [die[0]]))
        position = random.choice(ways).after if ways else position
    return rules, position


def random_expression(random):
    player, number = random.choice(["0", "1", "turn"]), random.randint(0, 8)
    atoms = [
        "over", f"at({player}, {number})", f"in_yard({player}) == {number % 3}", "captures",
        f"front({player}) == {number}", f"progress({player}) == {number + 5}", "passes",
        f"rear(1) > {number}", f"in_goal({player}) == {number % 3}", f"target == {number}",
    ]  # fmt: skip
    return " and ".join(random.sample(atoms, random.randint(1, 3)))


@pytest.mark.parametrize(
    "seed", [0, *(pytest.param(n, marks=pytest.mark.slow) for n in range(1, 16))]
)
def test_what_is_proved_agrees_with_plain_search(seed, monkeypatch):
    """Random play sees next to nothing here, so that most guesses are false."""
    monkeypatch.setattr("rulespec.engines.search.playouts.Playouts.LANES", 1)
    monkeypatch.setattr("rulespec.engines.proof_tactics._ROUNDS", 2)
    random, proofs = Random(seed), 0
    while proofs < 2:
        rules, start = random_game(random)
        plain = GameExplorer(rules, Budget(), 0, start)
        plain.listing.grow(10**6)
        assert plain.listing.complete
        for expression in [random_expression(random) for _ in range(4)]:
            condition = Condition.from_expression(expression)
            if proof := learned(rules, start, condition)[2]:
                assert plain.listing.shortest(condition.goal(plain.model)) is None, expression
                proofs += bool(proof.lemmas)
