"""What reports say, and in which order."""

import re
import shlex
from pathlib import Path

import click
import pytest

import rulespec
from rulespec.cli.findings import show_conformance
from rulespec.cli.options import loaded
from rulespec.cli.scoreboard import Scoreboard
from rulespec.conformance.findings import Conformance, Finding
from rulespec.conformance.known import Failure
from rulespec.conformance.mismatches import Cause
from rulespec.drawing.answers import telling_moves
from rulespec.drawing.phrases import condition_words
from rulespec.game.rules import OPTIONS
from rulespec.game.scene import Scene
from rulespec.game.variant import Variant
from rulespec.game.vocabulary import parse
from rulespec.properties import BUILT_IN
from rulespec.support.errors import nearest
from rulespec.variants.checking import rules_for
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
        ("ur", {"paths": ["a b c d e f g h", "b c d e f g h i", "c d e f g h i j"], "players": 2}),
        ("classic", {"forbid": {"shy": {"when": "captures", "says": "no 🎲"}}}),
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


SMALL = ["--set", "players=2", "--set", "pieces=2"]


def test_check_leads_with_what_is_wrong_and_folds_the_rest(run):
    lines = run("check", "classic", *SMALL, "--set", "own_landing=capture").stdout.splitlines()
    assert lines[0].startswith("classic --set players=2 --set pieces=2 --set own_landing=capture")
    assert lines[1].split()[:4] == ["violated", "no-self-capture", "No", "move"]
    [waived] = [line for line in lines if "no-jumping-in-goal" in line]
    assert waived.startswith("Waived")
    assert any(line.startswith("Vacuous") for line in lines)


@pytest.mark.slow
@pytest.mark.parametrize("more", [["-v"], ["--vary", "goal_jump"]])
def test_nothing_waived_is_called_a_violation(run, more):
    result = run("check", "classic", *SMALL, "-p", "no-jumping-in-goal", *more)
    assert (result.exit_code, "violat" in result.stdout) == (1, False)
    assert "waive" in result.stdout


def test_the_scoreboard_puts_violations_first_and_leaves_out_waived_ones():
    board = Scoreboard({BUILT_IN[2].name})
    for claim, verdict in zip(BUILT_IN, ["proved", "violated", "violated"], strict=False):
        board.note(claim, verdict)
    words = click.unstyle(board.text()).split()
    assert words == ["violated", BUILT_IN[1].name, "proved", BUILT_IN[0].name]


def test_diff_names_its_sides_and_draws_both_within_80_columns(run, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    lines = run("diff", "classic", "classic", "--set", "enter_on=[1,6]").stdout.splitlines()
    assert lines[1:3] == ["  first:  classic", "  second: classic --set 'enter_on=[1,6]'"]
    assert any("first: " in line and "second: " in line for line in lines)
    assert max(map(len, lines)) <= 80


def test_the_telling_moves_are_those_that_the_other_side_lacks():
    def move(origin, target, turn=0):
        return {"from": origin, "to": target, "next": {"pieces": [[target]], "turn": turn}}

    both = move(1, 2)
    assert telling_moves([both, move(5, 6)], [move(5, 6, turn=1), both]) == (1, 0)
    assert telling_moves([both], [both, move(7, 8)]) == (0, 1)
    assert telling_moves([both], []) == (0, None)


@pytest.mark.parametrize("pieces", [[[0, 1], [0, 2]], [[0, 999], [-1, 2]], [[0], [0, 1, 2]]])
def test_conform_counts_what_differs_and_shows_a_game_only_if_asked(pieces, capsys):
    variant = rulespec.load_variant("classic", players=2, pieces=2)
    game = rulespec.replay(variant, [rulespec.Ply(3, 1, 4)]).game
    [ours] = rulespec.moves(variant, game.position, 1)
    theirs = {"moves": [{"from": 1, "to": 2, "next": {"pieces": pieces, "turn": 0}}]}
    finding = Finding(Cause("errs", "walk"), 82, ours, theirs, game)
    result = Conformance(ours.rules, 1107, [finding], [Failure("", "", "", False)] * 82, [])
    for verbose in (False, True):
        show_conformance(result, verbose)
        shown = capsys.readouterr().out
        assert shown.startswith("differs: 82 of 1,107 differ")
        assert ("A rolls 3 and moves 1 to 4" in shown) == verbose
        assert ("observed: B moves 1 to 2" in shown) == (pieces == [[0, 1], [0, 2]])


def value(text, **options):
    rules = rules_for(rulespec.load_variant("classic", **options))
    return parse(text).value(Scene(rules, rules.opening))


def test_letters_are_players_unless_the_name_is_taken():
    assert [value(text) for text in ("A", "d", "at(B, 1) + C")] == [0, 3, 3]
    assert value("sum(B for b in (5, 6))") == 11
    assert value("A + B", counters={"a": {"max": 9, "start": 7, "next": "a"}}) == 8
    with pytest.raises(rulespec.InputError, match="no player C: players are A to B"):
        value("won(C)", players=2)
    with pytest.raises(rulespec.InputError, match="compared with nothing"):
        rulespec.find("classic", "mover == A or B")


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("overshot", "overshoot"),
        ("palyers", "players"),
        ("backward", "backward_capture"),
        *((far, None) for far in ("colour", "speed", "size_of_board", "timer", "x")),
    ],
)
def test_only_a_near_name_is_suggested(typed, meant):
    assert nearest(typed, list(OPTIONS)) == meant


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("not (captures or roll < 3)", "the move does not capture and the roll is at least 3"),
        ("won(1) or over and passes", "B has won or (the game is over and the player passes)"),
        ("not any(at(p, 5) for p in players)", "for every player p, p has no piece on progress 5"),
        ("not 1 < roll < 4", "`1 < roll < 4` does not hold"),
    ],
)
def test_expressions_in_words(text, words):
    assert condition_words(text) == words


@pytest.mark.slow
def test_every_rule_book_names_its_house_rules_and_no_player_by_number():
    for source in [*rulespec.preset_names(), *EXAMPLES.glob("*.toml")]:
        variant = rulespec.load_variant(source)
        book = str(rulespec.describe(variant))
        assert all(entry.name in book for entry in variant.entries()), source
        assert not re.search(r"[Pp]layers? \d", book), source


def test_a_house_rule_that_is_off_is_not_stated():
    book = rulespec.describe(rulespec.load_variant("ur", rosette="off"))
    assert book["House rules"] == ["rosette: This rule is switched off."]


@pytest.mark.parametrize("wanted", ["any(in_goal(a) > in_goal(A) for a in players)", "turn == B"])
def test_a_name_that_hides_a_player_is_refused(wanted):
    variant = rulespec.load_variant("classic", counters={"b": {"max": 1, "next": "b"}})
    with pytest.raises(rulespec.InputError, match="and no player"):
        rulespec.find(variant, wanted)
