"""The strategy `expert`."""

import pytest

import rulespec
from rulespec.game.play import throw_at
from rulespec.game.position import Position
from rulespec.game.ruleset import Rules
from rulespec.model.model import Model
from rulespec.players.prospects import SURE, prospects_of
from rulespec.players.strategies import expert
from rulespec.terms.arrays import Interpreter

YARD = (0, 0, 0, 0)


def rules_of(preset, **options):
    return Rules(rulespec.load_variant(preset, **options))


def origin_chosen(rules, pieces, roll):
    throw = throw_at(rules, rules.adopted(Position(pieces)), roll)
    steps = [step for step, ok in zip(throw.steps(), throw.distinct, strict=True) if ok]
    assert len(steps) > 1
    return max(steps, key=expert.scored).origin


def test_it_takes_a_win_by_a_house_rule_before_a_capture():
    rules = rules_of("classic", players=2, win="at(p, 5) > 0")
    assert origin_chosen(rules, ((0, 0, 2, 15), (0, 0, 0, 38)), 3) == 2


def test_it_captures_an_opponent_but_not_a_partner():
    pieces = ((0, 0, 15, 25), YARD, (0, 0, 0, 38), YARD)
    teams = rules_of("classic", teams=[[0, 2], [1, 3]], partner_landing="capture")
    assert origin_chosen(rules_of("classic"), pieces, 3) == 15
    assert origin_chosen(teams, pieces, 3) == 25


def test_its_tables_follow_the_die_and_the_house_rules():
    ur = prospects_of(rules_of("ur"))
    assert ur.hits[1:4] == [SURE * ways // 16 for ways in (4, 6, 4)]
    assert ur.exposed == (5, 12)
    assert prospects_of(rules_of("petits-chevaux")).needed == 1
    danish = prospects_of(rules_of("danish"))
    assert danish.delay[1] < danish.delay[45] < 0  # the stars ahead shorten the way


@pytest.mark.parametrize(
    ("preset", "options"),
    [("classic", {"players": 3, "pieces": 2, "spacing": 2, "goal": 2}), ("ur", {"pieces": 2})],
)
def test_plain_and_traced_scores_agree(preset, options):
    table = rulespec.play(rulespec.load_variant(preset, **options), ["expert"], seed=1)
    model = Model(table.rules)
    scores = list(map(expert.scored, model.throw.steps()))
    traced = Interpreter([*model.before.position.flat(), model.chance], scores)
    while not table.is_over and len(table.game.steps) < 15:
        position = table.game.position
        plain = map(expert.scored, throw_at(table.rules, position, table.roll).steps())
        assert list(map(int, traced([*position.flat(), table.roll]))) == list(plain)
        table.play(table.computers_move())


@pytest.mark.slow
@pytest.mark.parametrize(
    ("players", "opponent", "games", "least"),
    [(4, "random", 20_000, 0.64), (2, "strong", 8000, 0.52)],
)
def test_it_does_better_than_strong(players, opponent, games, least):
    variant = rulespec.load_variant("classic", players=players)
    run = rulespec.simulate(variant, games, strategies=["expert", opponent], rotate=True)
    assert run.by_strategy["expert"].interval[0] > least
