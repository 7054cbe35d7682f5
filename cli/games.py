"""Printing positions, games, and the evidence behind a verdict."""

import click

from rulespec.cli.output import draw, plural, say, side_by_side
from rulespec.drawing.grid import board_lines, legend, marks
from rulespec.drawing.text import (
    Line,
    game_lines,
    house_rules_in,
    status,
)
from rulespec.drawing.verdicts import how_short
from rulespec.game.notation import position_text
from rulespec.game.play import Game
from rulespec.game.position import Position
from rulespec.game.ruleset import Rules


def show_position(rules: Rules, position: Position[int]) -> None:
    draw(board_lines(rules, position), 2)
    click.echo()
    say(legend(rules), 2, dim=True)
    say(f"{position_text(position)}: {status(rules, position)}", 2)


def show_game(game: Game, at_least: int | None = None, last_step: bool = True) -> None:
    """The rolls, then the board before and after the last of them, or only after."""
    rules = game.rules
    start = "the opening" if game.start == rules.opening else position_text(game.start)
    if not game.steps:
        say(f"The position is {start}.", 2)
    else:
        remark = "" if at_least is None else f" ({how_short(game, at_least)})"
        say(f"{plural(len(game.steps), 'roll')} from {start}{remark}:", 2)
        draw(game_lines(game))
        for text in house_rules_in(game.steps):
            say(text, 2, 2, dim=True)
    click.echo()
    if not (game.steps and last_step):
        show_position(rules, game.position)
        return
    last = game.steps[-1]
    origin, target = marks(rules, last.before, last.ply)
    before: list[Line] = [[(" before", None)], *board_lines(rules, last.before, origin)]
    after: list[Line] = [[(" after", None)], *board_lines(rules, last.after, target)]
    draw(side_by_side(before, after), 2)
    click.echo()
    say(f"{legend(rules)}, > moves", 2, dim=True)
    say(f"before: {position_text(last.before)}", 2)
    say(f"after:  {position_text(last.after)}", 2)
