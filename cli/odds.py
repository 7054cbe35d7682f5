"""The commands on chances: `solve` and `advise`."""

from __future__ import annotations

import math
import os
import shlex
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import click

import rulespec
from rulespec.cli import options
from rulespec.cli.output import exit_code, plain, plural, print_json, say, say_typed, table, working
from rulespec.cli.outputs import Command
from rulespec.support.budget import DEFAULT_ERROR, DEFAULT_MEMORY
from rulespec.support.errors import InputError, OutOfTime

if TYPE_CHECKING:
    from rulespec.game.variant import Variant
    from rulespec.players.advising import Advice, Ranked
    from rulespec.players.solving import Solution


@click.command(cls=Command)
@click.argument("variant", type=options.VARIANT, required=False)
@options.changes
@click.option("--from", "start", metavar="POSITION", help="Begin here, and not at the opening.")
@options.strategies("optimal, or as in simulate. By default optimal for two sides, else random.")
@click.option(
    "--error",
    type=float,
    help=f"How far a chance may be from the truth; by default {DEFAULT_ERROR:g}.",
)
@click.option(
    "--memory",
    type=float,
    default=DEFAULT_MEMORY,
    show_default=True,
    metavar="GB",
    help="Refuse a game that needs more.",
)
@click.option("--save", type=options.OUTPUT, help="Keep the table here, also if it is unfinished.")
@click.option("--resume", type=click.Path(dir_okay=False), help="Go on with a saved table.")
@click.option("--jobs", type=int, help="Threads; by default one for each core.")
@options.stacked(options.as_json, options.timeout(math.inf, False))
def solve(
    variant: str | None,
    settings: Sequence[str],
    bundles: Sequence[str],
    names: Sequence[str],
    files: Sequence[str],
    as_json: bool,
    **rest: Any,
) -> int:
    """Work out each player's exact chance to win, and the expected length."""
    if not (variant or (rest["resume"] and not (settings or bundles))):
        raise InputError("name a variant, such as: rulespec solve ur --set pieces=3")
    rules = options.loaded(variant, settings, bundles) if variant else None
    save = rest["save"] or rest["resume"]
    # The alarm would cut the saving short.
    with working(math.inf if save else rest["timeout"]) as rest["progress"]:
        lineup = options.chosen(names, files) or None
        try:
            solution = rulespec.solve(rules, strategies=lineup, **rest)
        except (OutOfTime, KeyboardInterrupt):
            if save and os.path.exists(save):
                click.echo(f"\nTo go on: rulespec solve --resume {shlex.quote(save)}", err=True)
            raise
    print_json(solution.to_json()) if as_json else _show_solution(solution)
    return exit_code(solution.verdict)


def _show_solution(solution: Solution) -> None:
    from rulespec.game.names import side_name
    from rulespec.game.notation import position_text
    from rulespec.variants.naming import full_name

    saved, digits = solution.table, _digits(solution.table.error)
    rules, start = saved.rules, saved.start
    origin = "the opening" if start == rules.opening else position_text(start)
    say_typed(f"{full_name(rules.variant)}, from {origin}", bold=True)
    rows = [
        [
            f"{side_name(side)} {'win' if side[1:] else 'wins'}",
            f"{solution.wins[side[0]]:.{digits}f}",
            plain(", ".join(dict.fromkeys(saved.strategies[player] for player in side))),
        ]
        for side in rules.board.sides
    ]
    if solution.endless:
        rows.append(["nobody wins", f"{solution.endless:.{digits}f}", ""])
    if length := solution.length:
        places = max(0, _digits(length.error + 1e-9) - 1)
        error = f"within {_rounded_up(length.error + 10.0**-places / 2)}"
        error += ", at 95%, by sampling" * (not length.is_exact)
        rows.append(["rolls a game", f"{length.mean:.{places}f}", error])
    table(rows)
    click.echo()
    count = plural(solution.positions, "position")
    count += ", counting mirror images once" * bool(saved.values.numbering.grid.shape.mirror)
    error = _rounded_up(solution.error + 10.0**-digits / 2)  # as it is printed
    say(f"Each chance is within {error} of the truth. It took {count}.")
    if solution.can_be_endless:
        say("A game can go on for ever, so there is no expected length.")
    elif solution.verdict == "solved" and not solution.length:
        say("Some games are too long to tell the expected length.")
    if solution.verdict == "unknown":
        why = "The players may be able to put off the end for ever, or games are very long."
        say(f"Undecided: the error does not fall to {saved.error:g}. {why}")


def _digits(error: float) -> int:
    return math.ceil(-math.log10(error) - 1e-9) + 1


def _rounded_up(error: float) -> str:
    unit = 10.0 ** math.floor(math.log10(error))
    return f"{math.ceil(error / unit) * unit:.1g}".replace("e-0", "e-").replace("e+0", "e")


@click.command(cls=Command)
@options.variant()
@click.argument("position")
@click.argument("roll", required=False)
@options.strategies("How all play after the move, as in solve; or a saved table.")
@click.option("--seconds", type=float, default=1, show_default=True, help="About how long to work.")
@options.stacked(options.as_json, options.seed, options.timeout(math.inf, False))
def advise(
    variant: Variant,
    position: str,
    roll: str | None,
    names: Sequence[str],
    files: Sequence[str],
    as_json: bool,
    **rest: Any,
) -> None:
    """Rank the moves of a position by the mover's chance to win.

    POSITION and ROLL are as for `moves`.
    """
    from rulespec.cli.games import show_position, show_rules
    from rulespec.drawing.text import action
    from rulespec.game.rolls import parse_roll

    thrown = None if roll is None else parse_roll(roll)
    with working(rest["timeout"]) as rest["progress"]:
        lineup = options.chosen(names, files)
        advice = rulespec.advise(variant, position, thrown, strategies=lineup, **rest)
    if as_json:
        print_json(advice.to_json())
        return
    show_rules(variant)
    click.echo()
    show_position(advice.rules, advice.position)
    click.echo()
    table([plain(action(one.move)), chance_text(advice, one)] for one in advice.moves)
    click.echo()
    say(basis(advice), dim=True)


def chance_text(advice: Advice, one: Ranked) -> str:
    if advice.exact or not one.error:
        return f"wins {one.wins:.3%}" + f" ± {one.error:.3%}" * (one.error > 1e-5)
    return f"wins {one.wins:.1%} ± {one.error:.1%}"


def basis(advice: Advice) -> str:
    """What the chances rest on."""
    play = f"{' and '.join(dict.fromkeys(advice.strategies))} play from then on"
    if advice.exact:
        return f"Exact, for {play}."
    cut_off = f" {advice.cut_off:.1%} were cut off, and may go either way." * bool(advice.cut_off)
    return f"From {advice.games:,} games after each move, with {play}; ± is at 95%.{cut_off}"


COMMANDS = [solve, advise]
