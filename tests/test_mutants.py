"""Each rule is broken in turn, and something must notice.

A mutation applies only to a variant named "mutant", so that `diff` can hold it against the
original.
"""

from functools import cache

import pytest
from msgspec.structs import replace

import rulespec
from rulespec.game import play_through
from rulespec.oracle.generated import Engine
from rulespec.properties import BUILT_IN
from rulespec.rules.bans import BANS
from rulespec.rules.duties import DUTIES
from rulespec.rules.landing import Landing
from rulespec.rules.scene import Scene
from rulespec.rules.settings import Rules
from rulespec.rules.step import Choices, Move
from rulespec.rules.throw import Throw
from rulespec.rules.turns import Handover
from rulespec.rules.walk import Walk
from rulespec.terms import is_bool, not_, where

pytestmark = pytest.mark.xdist_group("mutants")

SMALL = {"players": 2, "pieces": 3, "spacing": 4, "track": None, "goal": 4}
BOARDS = {
    "core": ("dont-be-angry", {}),
    "clamp": ("classic", {"overshoot": "clamp", "duties": ["capture", "leave-start"]}),
    "bounce": ("dutch", {"die": [1, 2, 6, 40], "missed_capture": True, "backward_capture": True}),
    "pairs": ("parchis", {"safe_fields": [1], "capture_bonus": 4, "finish_bonus": 3}),
    "stars": ("danish", {"stars": [3, 7, 15], "safe_fields": [2]}),
    "safe": ("ludo-app", {"safe_fields": [2], "safe_landing": "illegal"}),
}
#: The board on which each rule is at work; the core board for any other.
AT_WORK = {
    "clamp": ["clamp-limit", "capture", "leave-start", "Walk.clamps"],
    "bounce": ["bounce-limit", "backward-limit", "backward-capture", "Walk.bounces", "Landing.own_victims", "Move.punished"],
    "pairs": ["third-six", "finished", "pair-blocks", "own-pair-blocks", "pair-landing", "two-per-field", "open-pair", "Landing.evicts", "Throw.recalls", "Throw.distance", "Handover.bonus"],
    "stars": ["Walk.on_star", "Landing.repels", "Landing.storms"],
    "safe": ["safe-landing", "Landing.sheltered"],
}  # fmt: skip
EFFECTS = {
    Throw: ["distance", "recalls"],
    Walk: ["stop", "bounces", "clamps", "on_star"],
    Landing: ["place", "exposed", "own_victims", "sheltered", "repels", "storms", "evicts"],
    Move: ["punished"],
    Handover: ["extra_roll", "retry", "bonus", "keeps_turn"],
}
#: The mutants that break a promise, which that very property must catch.
PROMISES = {
    ("Landing.exposed", "negated"): ["piece-conservation", "goal-is-safe"],
    ("Landing.place", "off by one"): ["piece-conservation"],
    ("overshoot", "dropped"): ["piece-conservation"],
    ("clear-start", "dropped"): ["start-field-clearing"],
    ("clear-start", "negated"): ["start-field-clearing"],
    ("Landing.own_victims", "negated"): ["piece-conservation"],
    ("Move.punished", "on the core board"): ["no-self-capture"],
    ("Walk.stop", "off by one"): ["exact-entry"],
    ("own-landing", "dropped"): ["one-piece-per-field"],
    ("slot-taken", "dropped"): ["one-piece-per-field"],
    ("Landing.exposed", "dropped"): ["one-colour-per-field"],
    ("start-blocks", "negated"): ["no-deadlock", "winnable"],
    ("enter", "dropped"): ["forced-entry"],
    ("goal-jump", "dropped"): ["no-jumping-in-goal"],
    ("Handover.extra_roll", "dropped"): ["turn-order"],
    ("Handover.retry", "negated"): ["turn-order"],
    ("game-over", "dropped"): ["single-winner"],
    ("Landing.sheltered", "dropped"): ["safe-fields-protect"],
    ("pair-blocks", "dropped"): ["barriers-hold"],
    ("own-pair-blocks", "dropped"): ["barriers-hold"],
    ("third-six", "dropped"): ["limit-on-sixes"],
}


def board_of(rule):
    return next((board for board, rules in AT_WORK.items() if rule in rules), "core")


@cache
def original(board):
    preset, changes = BOARDS[board]
    return rulespec.load_variant(preset, **SMALL, **changes)


@cache
def suite(board):
    return [case[:2] for case in rulespec.generate_suite(original(board))]


def is_mutant(holder):
    return getattr(holder, "throw", holder).rules.variant.name == "mutant"


def one_further(walk):
    """The same candidate, from the next field, with the next face, or after one more six."""
    before, index = walk.throw.before.position, walk.walks.index(True)
    rows = [
        [
            where((before.turn == player) & (i == index) & (p > 0), p + 1, p)
            for i, p in enumerate(row)
        ]
        for player, row in enumerate(before.pieces)
    ]
    position = before._replace(pieces=tuple(map(tuple, rows)), sixes=before.sixes + 1)
    face = where(walk.enters, walk.throw.face + 1, walk.throw.face)
    return Walk(Choices(Scene(walk.rules, position), face), index, walk.backward)


def changed(value, how):
    if isinstance(value, list):
        return [changed(item, how) for item in value]
    if is_bool(value):
        return False if how == "dropped" else not_(value)
    return value + {"dropped": -1, "off by one": 1}[how]


def mutate(patch, rule, how):
    if "." in rule:
        mutate_effect(patch, *rule.split("."), how)
        return
    table, field = (BANS, "forbids") if rule in BANS else (DUTIES, "met_by")
    right = getattr(table[rule], field)

    def wrong(walk):
        if not is_mutant(walk):
            return right(walk)
        return right(one_further(walk)) if how == "off by one" else changed(right(walk), how)

    patch.setitem(table, rule, table[rule]._replace(**{field: wrong}))


def mutate_effect(patch, owner, name, how):
    cls = next(cls for cls in EFFECTS if cls.__name__ == owner)
    computed = vars(cls).get(name)

    def get(self):
        if name not in vars(self):
            put(self, computed.func(self))
        return vars(self)[name]

    def put(self, value):
        vars(self)[name] = changed(value, how) if is_mutant(self) else value

    patch.setattr(cls, name, property(get, put), raising=False)


NUMBERS = ("Throw.distance", "Walk.stop", "Landing.place", "Handover.bonus")
MUTANTS = [(rule, how) for rule in [*BANS, *DUTIES] for how in ("dropped", "negated", "off by one")]
MUTANTS += [
    (rule, how)
    for cls, names in EFFECTS.items()
    for rule in (f"{cls.__name__}.{name}" for name in names)
    for how in ("dropped", "off by one" if rule in NUMBERS else "negated")
]


@pytest.mark.parametrize(("rule", "how"), PROMISES)
def test_a_mutant_that_breaks_a_promise_is_caught_by_that_property(rule, how, monkeypatch):
    mutate(monkeypatch, rule, how)
    mutant = replace(original("core" if "core" in how else board_of(rule)), name="mutant")
    for result in rulespec.check(mutant, only=PROMISES[rule, how]).results:
        assert result.verdict == "violated", result.property.name
        assert play_through(Rules(mutant), result.game.plies).position == result.game.position


def test_each_property_kills_a_mutant():
    assert {name for names in PROMISES.values() for name in names} == {p.name for p in BUILT_IN}


@pytest.mark.slow
@pytest.mark.parametrize(("rule", "how"), [mutant for mutant in MUTANTS if mutant not in PROMISES])
def test_any_other_is_caught_by_the_suite_or_plays_the_same(rule, how, monkeypatch):
    variant, cases = original(board_of(rule)), suite(board_of(rule))
    mutate(monkeypatch, rule, how)
    mutant = replace(variant, name="mutant")
    right, wrong = Engine(Rules(variant)), Engine(Rules(mutant))
    is_caught = any(right.answer(*case) != wrong.answer(*case) for case in cases)
    assert is_caught or rulespec.diff(variant, mutant).verdict == "same"
