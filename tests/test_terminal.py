"""`play` in a terminal of 80 by 24."""

import re
import sys
from random import Random

import pytest

import rulespec
from rulespec.cli.terminal import Terminal, keyed
from rulespec.game.notation import read_position
from rulespec.game.play import moves
from rulespec.players.advising import Advice, Ranked


def even_advice(table):
    """Real advice takes seconds, and is no longer than this."""
    legal = moves(table.rules, table.game.position, table.roll)
    ranked = [Ranked(move, 0.25, 0.1) for move in legal]
    return Advice(table.rules, table.game.position, table.roll, ranked, ["strong"], 10_000, 0.125)


@pytest.fixture
def screens(monkeypatch, capsys, tmp_path):
    """Plays at a table with what `typist` types, and gives each screen as it was left."""

    def play(table, typist):
        seen = []

        def ask(prompt):
            seen.append(capsys.readouterr().out.split("\f")[-1] + prompt)
            return next(typist)

        monkeypatch.setenv("COLUMNS", "80")
        monkeypatch.setenv("LINES", "24")
        monkeypatch.setenv("NO_COLOR", "1")
        monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
        monkeypatch.setattr("click.clear", lambda: print(end="\f"))
        monkeypatch.setattr("builtins.input", ask)
        monkeypatch.setattr(rulespec.Table, "hint", even_advice)
        Terminal(table, str(tmp_path / "game.json"), 0, "Hello.").run()
        seen.append(capsys.readouterr().out.split("\f")[-1])
        for screen in seen:
            lines = screen.split("\n")
            assert len(lines) <= 24 and max(map(len, lines)) <= 80, screen
        return seen

    return play


def seated(variant, position, roll):
    """A table of people, with a seed that gives this roll."""
    rules = rulespec.play(variant).rules
    game = rulespec.Game(rules, read_position(rules, position))
    tables = (rulespec.Table(game, ["human"] * rules.variant.players, n) for n in range(999))
    return next(table for table in tables if table.roll == roll)


def curious(table, choices):
    """Asks for everything, and then plays at random."""
    chance = Random(0)
    for _ in range(choices):
        yield from ("h", "w", "?", "l", "x", "")
        yield chance.choice(list(keyed(moves(table.rules, table.game.position, table.roll))))
    yield "q"


@pytest.mark.slow
@pytest.mark.parametrize("preset", rulespec.preset_names())
def test_every_preset_fits(screens, preset):
    table = rulespec.play(preset, ["human"], seed=1)
    first, *others = screens(table, curious(table, 3))
    assert len(others) > 20
    assert all(re.search(rf"{piece}[A-H]", first) for piece in re.findall(r"(\d)[a-z]?\) ", first))


def test_the_end_of_a_game_fits_with_its_places(screens):
    table = seated("eile-mit-weile", "71,72,72,72/72,72,72,72/72,72,72,72/1,2,3,4", 1)
    [end] = screens(table, iter(()))
    assert "Places: 1." in end


def test_many_moves_are_all_shown_with_their_pieces_labelled(screens):
    table = seated("american-pachisi", "3,9,20,30/6,14,40,57/0,0,0,0/0,0,0,0", (3, 3))
    keys = list(keyed(moves(table.rules, table.game.position, table.roll)))
    first, hint, *_ = screens(table, iter(["h", "", "q"]))
    assert len(keys) > 4
    assert all(f"{key}) " in first and f"{key}) wins" in hint for key in keys)
    assert sorted(re.findall(r"(\d)A", first)) == sorted({key[0] for key in keys})


@pytest.mark.slow
def test_moves_that_overflow_the_screen_come_on_further_pages(screens):
    variant = rulespec.load_variant("nigerian-ludo", pieces=8, dice=3, duties=[])
    table = seated(variant, "2,9,16,20,24,30,36,42" + "/0,0,0,0,0,0,0,0" * 3, (1, 2, 3))
    keys = list(keyed(moves(table.rules, table.game.position, table.roll)))
    shown = screens(table, iter(["", "", "h", "", "q"]))
    assert "Enter shows more" in shown[0]
    assert all(f"{key}) " in "".join(shown[:3]) for key in keys)


def test_reasons_and_help_come_only_on_request(screens):
    table = seated("classic", "0,5,8,20" + "/0,0,0,0" * 3, 3)
    first, why, helped, *_ = screens(table, iter(["w", "?", "2", "q"]))
    assert "not from 5" in why and "not from" not in first
    assert "undoes" in helped and "undoes" not in first
    assert table.game.plies[0] == (3, 20, 23)
