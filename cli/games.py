"""Printing positions, games, and the evidence behind a verdict."""

import click

from rulespec.cli.output import draw, plural, say, side_by_side
from rulespec.drawing.grid import board_lines, legend, marks
from rulespec.drawing.text import (
    LETTERS,
    Line,
    action,
    game_lines,
    house_rules_in,
    status,
    with_dice,
)
from rulespec.game.explain import Answer
from rulespec.game.notation import position_text
from rulespec.game.play import Game, Refusal
from rulespec.game.position import Position
from rulespec.game.ruleset import Rules


def show_position(rules: Rules, position: Position[int]) -> None:
    draw(board_lines(rules, position), 2)
    click.echo()
    say(legend(rules), 2, dim=True)
    say(f"{position_text(position)}: {status(rules, position)}", 2)


def how_short(game: Game, at_least: int) -> str:
    """What is proved of the length of any game that would do as well."""
    if at_least >= len(game.steps):
        return "no game is shorter"
    return f"any game takes at least {at_least}" if at_least else "a shorter game may exist"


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


def answer_lines(answer: Answer) -> list[Line]:
    mover = answer.position.turn
    lines: list[Line] = []
    for played in answer.moves:
        lines.append([(f"{LETTERS[mover]} {action(played)}", mover)])
        lines.append([(f"    then {position_text(played.after)}", None)])
    said: list[Line] = [[(text, None)] for text in house_rules_in(answer.moves)]
    return lines + refusal_lines(answer) + said


def refusal_lines(answer: Answer, but: str = "") -> list[Line]:
    return [
        [(f"not from {no.origin or 'the yard'}{_how(no)}: {no.reason} [{no.rule}]", None)]
        for no in answer.refusals
        if no.rule != but
    ]


def _how(refusal: Refusal) -> str:
    way = " backwards" if refusal.backward else f" by {refusal.offer}" if refusal.offer else ""
    return way + " as a stack" * refusal.stack + with_dice(refusal.uses)
