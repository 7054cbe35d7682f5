"""Printing positions, games, and the evidence behind a verdict."""

import textwrap
from collections.abc import Mapping

import click

from rulespec.cli.output import (
    columns,
    draw,
    fit_side_by_side,
    folded_line,
    plural,
    say,
    say_typed,
    side_by_side,
)
from rulespec.drawing.answers import answer_lines
from rulespec.drawing.grid import board_lines, legend
from rulespec.drawing.text import (
    Line,
    action,
    game_lines,
    house_rules_in,
    status,
)
from rulespec.drawing.trail import Claim
from rulespec.drawing.verdicts import how_short
from rulespec.game.explain import Answer
from rulespec.game.names import LETTERS
from rulespec.game.notation import position_text
from rulespec.game.play import Game, Played
from rulespec.game.position import Position
from rulespec.game.ruleset import Rules
from rulespec.game.variant import Variant
from rulespec.variants.naming import full_name


def show_rules(variant: Variant, label: str = "rules") -> None:
    say_typed(f"{label + ':':8}{full_name(variant)}", 2)


def show_position(
    rules: Rules, position: Position[int], played: Played | Claim | None = None
) -> None:
    """`played` is the step that led there, or one that is claimed there."""
    draw(board_lines(rules, position, played=played), 2)
    show_legend(rules, moves=played is not None)
    say(f"{position_text(position)}: {status(rules, position)}", 2)


def show_legend(*drawn: Rules, moves: bool) -> None:
    entries = dict.fromkeys(entry for rules in drawn for entry in legend(rules, moves).split(", "))
    click.echo()
    say(f"{', '.join(entries)}. Positions count A as 0.", 2, dim=True)


def show_rolls(game: Game, at_least: int | None = None) -> None:
    start = "the opening" if game.start == game.rules.opening else position_text(game.start)
    if not game.steps:
        say(f"The position is {start}.", 2)
        return
    remark = "" if at_least is None else f" ({how_short(game, at_least)})"
    say(f"{plural(len(game.steps), 'roll')} from {start}{remark}:", 2)
    for line in game_lines(game):
        draw(folded_line(line, 12))
    for text in house_rules_in(game.steps):
        say(text, 2, 2, dim=True)


def show_game(game: Game, at_least: int | None = None, last_step: bool = True) -> None:
    """The rolls, and the board with the last of them drawn on it.

    Where the `last_step` is what matters, the board before it stands beside, if there is room.
    """
    rules, last = game.rules, game.steps[-1] if game.steps else None
    show_rolls(game, at_least)
    click.echo()
    if not (last and last_step):
        show_position(rules, game.position, last)
        return
    before: list[Line] = [[(" before", None)], *board_lines(rules, last.before, played=last)]
    after: list[Line] = [[(" after", None)], *board_lines(rules, last.after, played=last)]
    draw(side_by_side(before, after) if fit_side_by_side(before, after) else after, 2)
    show_legend(rules, moves=True)
    say(f"before: {position_text(last.before)}", 2)
    say(f"after:  {position_text(last.after)}", 2)


def show_answer(answer: Answer, indent: int = 2) -> None:
    for line in answer_lines(answer):
        draw(folded_line(line, 4, indent), indent)


def show_both(boards: Mapping[str, list[Line]], *drawn: Rules) -> None:
    """The boards that two answers leave, each under its caption."""
    left, right = boards.values()
    is_beside = fit_side_by_side(left, right)
    width = (columns() - 8) // 2 if is_beside else columns() - 4
    captions = [textwrap.wrap(text, max(width, 20), break_on_hyphens=False) for text in boards]
    height = max(map(len, captions)) if is_beside else 0
    blocks = []
    for lines, board in zip(captions, (left, right), strict=True):
        head: list[Line] = [[(f" {line}", None)] for line in lines + [""] * (height - len(lines))]
        blocks.append(head + board)
    click.echo()
    draw(side_by_side(*blocks), 2)
    show_legend(*drawn, moves=True)


def outcome_board(label: str, answer: Answer, played: Played | None) -> tuple[str, list[Line]]:
    """The board after one move of an answer, with its caption."""
    rules, position = answer.rules, answer.position
    if played is None:
        return f"{label}: no move", board_lines(rules, position)
    then = status(rules, played.after)
    caption = f"{label}: {LETTERS[position.turn]} {action(played)}; {then}"
    return caption, board_lines(rules, played.after, played=played)
