"""What reports say, and in which order."""

import shlex
from pathlib import Path

import pytest

import rulespec
from rulespec.cli.options import loaded
from rulespec.game.variant import Variant
from rulespec.variants.naming import full_name

EXAMPLES = Path(__file__).parents[1] / "examples"


def typed_again(name):
    source, *words = shlex.split(name)
    pairs = list(zip(words[::2], words[1::2], strict=True))
    return loaded(source, *([v for k, v in pairs if k == flag] for flag in ("--set", "--with")))


@pytest.mark.parametrize(
    ("source", "changes"),
    [
        ("classic", {"bundles": ["barriers", "three-tries"], "tries": 2, "enter_on": [1, 6]}),
        ("parchis", {"distances": {"6": 8}, "track": None, "seating": [0, 2]}),
        ("ur", {"win": "in_goal(p) >= 2", "forbid": {"shy": {"when": "captures", "says": "it's"}}}),
        ("ludo", {"players": 2, "opening": {"pieces": [[0, 0, 0, 5], [0, 0, 0, 1]]}}),
        (EXAMPLES / "back_ten.toml", {"properties": {"calm": "not captures"}}),
    ],
)
def test_a_full_name_can_be_typed_again(source, changes):
    variant = rulespec.load_variant(source, **changes)
    assert typed_again(full_name(variant)) == variant


def test_a_full_name_has_only_what_was_changed():
    small = rulespec.load_variant("Classic", players=2, pieces=4)
    both = rulespec.load_variant(small, bundles=["barriers"])
    assert full_name(both) == "classic --with barriers --set players=2"
    assert full_name(Variant(vars(small) | {"basis": None})) == "classic --set players=2"
    swap = rulespec.load_variant(EXAMPLES / "swap.toml")
    rule = next(swap.entries())
    off = rulespec.load_variant(swap, **{rule.name: "off"})
    assert full_name(off).endswith(f" --set {rule.key}=off")
    assert typed_again(full_name(off)) == off


def test_each_verdict_is_told_once_as_it_is_decided():
    told = []
    variant = rulespec.load_variant(players=2, pieces=2, own_landing="capture")
    only = ["no-self-capture", "winnable", "no-deadlock", "turn-order"]
    report = rulespec.check(variant, only=only, decided=lambda p, v: told.append((p.name, v)))
    assert sorted(told) == sorted((r.property.name, r.verdict) for r in report.results)
    assert {verdict for _, verdict in told} == {"proved", "violated"}
