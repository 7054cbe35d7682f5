"""Boards in the terminal and as SVG: their shapes, their pieces, and the moves drawn on them."""

import json
import random
import re
from collections import Counter
from itertools import combinations, pairwise
from math import dist
from xml.etree import ElementTree

import pytest

import rulespec
from rulespec.drawing.grid import board_lines
from rulespec.drawing.layout import fields, key_of, layout_of, point_of
from rulespec.drawing.svg import Picture, position_svg
from rulespec.drawing.trail import Claim, trail_of
from rulespec.game.names import LETTERS
from rulespec.game.notation import read_position
from rulespec.game.play import Ply, advance, moves, rolls_at
from rulespec.game.ruleset import Rules
from rulespec.variants.loading import resolved_rules, rule_changes

QUICK = ("classic-6", "parchis", "ur")
PRESETS = [
    name if name in QUICK else pytest.param(name, marks=pytest.mark.slow)
    for name in rulespec.preset_names()
]


def rules_of(preset, **options):
    return Rules(rulespec.load_variant(preset, **options))


def text_of(*args, **options):
    return ["".join(text for text, _ in line) for line in board_lines(*args, **options)]


def random_steps(rules, length):
    chance, position = random.Random(1), rules.opening
    for _ in range(length):
        if legal := moves(rules, position, chance.choice(rolls_at(rules, position))):
            yield (played := chance.choice(legal))
            position = played.after


def pieces_in(svg):
    found = Counter()
    for element in ElementTree.fromstring(svg).iter():
        if "letter" in element.get("class", ""):
            for letter, number in re.findall(r"([A-H])(\d?)", element.text):
                found[letter] += int(number or 1)
    return found


def assert_apart(rules):
    layout = layout_of(rules)
    finishes = [goal[-1] for goal in layout.goals] * rules.board.has_finish
    points = [*(Counter(layout.points) - Counter(finishes)).elements(), *set(finishes)]
    assert min(dist(a, b) for a, b in combinations(points, 2)) > 0.99


def assert_drawn(rules, played):
    board, trail = rules.board, trail_of(rules, played)
    everyone = Counter({LETTERS[player]: board.pieces for player in board.players})
    hit = Counter(LETTERS[victim.player] for victim in trail.victims)
    assert pieces_in(position_svg(rules, played.after, played)) == everyone + hit
    assert len(trail.victims) >= played.step.captures
    if played.ply.origin is not None:
        ends = trail.legs[0].keys[0], trail.legs[-1].keys[-1]
        for end, place in zip(ends, played.ply[1:], strict=True):
            assert end == key_of(board, played.mover, place, end[2])
        assert all(a.keys[-1] == b.keys[0] for a, b in pairwise(trail.legs))
        assert "".join(text_of(rules, played.after, played=played)).count(">") == 1


@pytest.mark.parametrize("preset", PRESETS)
def test_each_preset_draws_whole_and_fits_a_terminal(preset):
    rules = rules_of(preset)
    assert_apart(rules)
    lines = text_of(rules, rules.opening)
    assert len(lines) <= 19
    assert max(map(len, lines)) <= 57
    for number, played in enumerate(random_steps(rules, 150)):
        if number % 15 == 0 or played.step.captures:
            assert_drawn(rules, played)
    assert len(Picture(rules).layer(played.after, played)) < 4000


def random_board(chance):
    seats, pieces = chance.choice([4, chance.randint(2, 8)]), chance.randint(1, 8)
    options = {"pieces": pieces, "goal": chance.randint(1, chance.choice([6, 32])), "start_out": 0}
    options["goal_kind"] = (
        "finish" if pieces > options["goal"] else chance.choice(["slots", "finish"])
    )
    if chance.random() < 0.7:
        spacing = chance.randint(1, chance.choice([12, 30]))
        options |= {"seats": seats, "spacing": spacing, "track": chance.randint(1, seats * spacing)}
        options["direction"] = chance.choice(["clockwise", "anticlockwise"])
    else:
        paths = [[str(n) for n in chance.sample(range(30), 8)] for _ in range(seats)]
        scale = chance.choice([0, 0.1, 1, 1.5, 40])
        points = {n: [int(n) % 6 * scale, int(n) // 6 * scale] for path in paths for n in path}
        options |= {"paths": paths, "coordinates": chance.choice([points, points, {}])}
    return rules_of("classic", players=chance.randint(2, seats), **options)


@pytest.mark.parametrize(
    "seed", [0, *(pytest.param(n, marks=pytest.mark.slow) for n in range(1, 15))]
)
def test_any_board_shows_every_field_apart_and_every_piece(seed):
    chance = random.Random(seed)
    for rules in (random_board(chance) for _ in range(8)):
        assert_apart(rules)
        assert "".join(text_of(rules, rules.opening)).count(" B ") >= rules.board.pieces
        *_, played = random_steps(rules, 12)
        assert_drawn(rules, played)


@pytest.mark.parametrize("preset", ["classic", "classic-6", "ludo", "parchis", "petits-chevaux"])
def test_a_ring_is_one_path_from_each_start_to_its_goal_in_its_direction(preset):
    rules = rules_of(preset)
    board, layout = rules.board, layout_of(rules)
    for player in board.players:
        keys = [key_of(board, player, place) for place in range(1, board.last + 1)]
        way = [point_of(board, layout, key) for key in keys]
        assert all(0.99 < dist(a, b) < 1.5 for a, b in pairwise(way))
    area = sum(a[0] * b[1] - a[1] * b[0] for a, b in pairwise(layout.ring))
    assert (area < 0) == (preset == "parchis")


@pytest.mark.parametrize(
    ("options", "pieces", "ply", "legs"),
    [
        ({}, "0,0,0,0/0,0,0,0", (6, 0, 1), [([0, 1], False)]),
        ({}, "0,0,0,55/0,0,0,0", (5, 55, 54), [([55, 56, 57], True), ([57, 56, 55, 54], True)]),
        ({}, "0,0,0,3/0,0,0,0", (2, 3, 12), [([3, 4, 5], True), ([5, 12], False)]),
        ({}, "0,0,0,33/0,0,0,9", (2, 33, 0), [([33, 34, 35], True), ([35, 0], False)]),
        ({"backward_capture": True}, "0,0,0,32/0,0,0,4", (2, 32, 30), [([32, 31, 30], True)]),
        ({"bypassed": [3]}, "0,0,0,2/0,0,0,0", (1, 2, 4), [([2, 4], True)]),
    ],
)
def test_a_move_is_drawn_along_its_way(options, pieces, ply, legs):
    rules = rules_of("danish", players=2, **options)
    played = advance(rules, read_position(rules, f"{pieces} turn=0"), Ply(*ply))
    expected = [([key_of(rules.board, 0, p, 3) for p in places], walks) for places, walks in legs]
    assert trail_of(rules, played).legs == expected


def test_the_terminal_shows_marks_under_pieces_labels_and_victims():
    rules = rules_of("ur")
    before = read_position(rules, "0,0,0,0,0,3,8/0,0,0,0,0,0,6 turn=0")
    played = advance(rules, before, Ply(3, 3, 6))
    assert text_of(rules, before, labels={key_of(rules.board, 0, 3): "1"})[2].startswith(" # 1A ")
    assert text_of(rules, played.after, played=played)[2:4] == [
        " •# •  ·  a←    @  #  · ",
        " • >Ax ·  A# ·  10 ·  · ",
    ]
    assert text_of(rules, played.after, played=played)[-1].count("xB") == 1


def test_a_claimed_move_is_drawn_like_the_real_one():
    rules = rules_of("classic", players=2, pieces=2)
    played = advance(rules, read_position(rules, "0,20/0,3 turn=0"), Ply(3, 20, 23))
    trail = trail_of(rules, Claim(played.before, played.ply, played.after))
    assert trail == trail_of(rules, played) and trail.victims


def test_drawing_keys_are_no_rules():
    plain = rulespec.load_variant("classic")
    drawn = rulespec.load_variant(plain, direction="anticlockwise", rosettes=[3, 99])
    assert not rule_changes(plain, json.loads(json.dumps(resolved_rules(drawn))))
    assert not rule_changes(drawn, json.loads(json.dumps(resolved_rules(plain))))
    assert sum("rosette" in field.marks for field in fields(Rules(drawn)).values()) == 4


def test_a_wrong_direction_is_named():
    with pytest.raises(rulespec.InputError, match="clockwise or anticlockwise, not 'left'"):
        rulespec.load_variant(direction="left")
    with pytest.raises(rulespec.InputError, match="without coordinates"):
        rulespec.load_variant("ur", direction="anticlockwise")


def test_text_stays_text_and_a_claim_off_the_board_still_draws():
    markup = '"><script>&'
    rules = rules_of("classic", paths=[[markup, "b"], ["c", "b"]])
    picture, claim = Picture(rules), Claim(rules.opening, Ply(2, 1, 99))
    svg = picture.framed(picture.layer(rules.opening, claim, offends=True), markup)
    assert ElementTree.fromstring(svg).get("aria-label") == markup
    assert "<script" not in svg
