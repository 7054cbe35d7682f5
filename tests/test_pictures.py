"""Boards in the terminal, as SVG and as graphs."""

from itertools import pairwise
from math import dist
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings

import rulespec
from rulespec.drawing.graph import rewrites
from rulespec.drawing.grid import board_lines
from rulespec.drawing.layout import cross, fields, point_of, wheel
from rulespec.game.ruleset import Rules
from rulespec.properties.strategies import variants


@pytest.mark.parametrize("preset", ["classic", "ludo", "parchis"])
def test_the_cross_is_one_path_from_each_start_to_its_goal(preset):
    board = Rules(rulespec.load_variant(preset)).board
    layout = cross(board)
    for seat, start in enumerate(board.starts):
        way = [*(layout.ring * 2)[start : start + board.track], *layout.goals[seat]]
        assert all(1 <= dist(a, b) < 1.5 for a, b in pairwise(way))


@settings(max_examples=60)
@given(variants(seats=8, spacing=30, pieces=8, goal=9))
def test_every_board_shows_every_field_apart(variant):
    rules = Rules(variant)
    layout = cross(rules.board) or wheel(rules.board)
    assert len({point_of(rules.board, layout, key) for key in fields(rules)}) == len(fields(rules))
    text = "".join(text for line in board_lines(rules, rules.opening) for text, _ in line)
    assert text.count("B") == variant.pieces - max(0, variant.start_out - 1)
    assert ElementTree.fromstring(rulespec.draw(variant)).tag.endswith("svg")


def test_each_step_names_its_rules_and_rewritten_edges():
    game = rulespec.find(rulespec.load_variant("classic", players=2), "captures").game
    last = list(rewrites(game))[-1]
    assert "capture" in last.rules
    assert [target for _, _, target in last.added if target.startswith("yard")] in (
        ["yard_A"],
        ["yard_B"],
    )
    assert {source for source, _, _ in last.removed} == {source for source, _, _ in last.added}
    assert 'A4 -> field0 [label="at"' in rulespec.draw("classic", form="dot")
