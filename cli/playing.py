"""The commands that play whole games: `simulate` and `play`."""

from __future__ import annotations

import os
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import click

import rulespec
from rulespec.cli import options
from rulespec.cli.output import print_json, working
from rulespec.cli.outputs import save_first
from rulespec.cli.varying import VaryingCommand
from rulespec.support.budget import Budget
from rulespec.support.errors import InputError
from rulespec.support.files import is_same_file

if TYPE_CHECKING:
    from rulespec.game.variant import Variant
    from rulespec.players.comparing import Survey, Versus
    from rulespec.players.simulation import Simulation


@click.command(cls=VaryingCommand)
@options.variant()
@click.option("--games", type=int, default=100_000, show_default=True, help="How many to play.")
@options.strategies(
    "random, aggressive, defensive, front-runner, rear-guard, strong, expert, an expression, "
    "or a table of `solve --save`."
)
@click.option("--from", "start", metavar="POSITION", help="Start here, not at the opening.")
@click.option(
    "--tally",
    "tallies",
    multiple=True,
    metavar="EXPRESSION",
    help="Count this, or the rule of this name, in each game. Repeatable.",
)
@click.option(
    "--vary",
    multiple=True,
    metavar="OPTION...",
    help="A row for each combination of these options, bundles or house rules, "
    "as in overshoot 'tries=[1,3]'.",
)
@click.option("--rotate", is_flag=True, help="Give each strategy each seat in turn.")
@click.option(
    "--versus", type=options.VARIANT, metavar="VARIANT", help="Set another variant beside it."
)
@click.option(
    "--versus-set",
    multiple=True,
    metavar="KEY=VALUE",
    help="Set it beside itself, or --versus, with this change.",
)
@click.option("--max-rolls", type=int, help="Cut a game off after this many.")
@click.option("--jobs", type=int, help="Threads; by default one for each core.")
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")
@options.stacked(options.as_json, options.save, options.seed, options.timeout(float("inf"), False))
def simulate(
    variant: Variant,
    names: Sequence[str],
    files: Sequence[str],
    vary: Sequence[str],
    versus: str | None,
    versus_set: Sequence[str],
    as_json: bool,
    save: str | None,
    timeout: float,
    **rest: Any,
) -> None:
    """Play many games, and report on fairness and length."""
    from rulespec.cli import statistics

    if vary and (versus or versus_set or save):
        raise InputError("--vary cannot go with --versus, --versus-set or --save")
    other = options.loaded(versus or variant, versus_set) if versus or versus_set else None
    result: Simulation | Versus | Survey
    with Budget(timeout) as budget, working(timeout) as rest["progress"]:
        rest["strategies"], games = options.chosen(names or ["random"], files), []
        rest["timeout"] = max(budget.left, 0)
        if vary:
            result = rulespec.simulate_family(variant, vary, **rest)
            show = partial(statistics.show_survey, result)
        elif other:
            result = rulespec.simulate_versus(variant, other, **rest)
            show = partial(statistics.show_versus, result)
            games = [result.first.first_game()] if save else []
        else:
            result = rulespec.simulate(variant, **rest)
            show = partial(statistics.show_simulation, result)
            games = [result.first_game()] if save else []
    save_first(save, games)
    print_json(result.to_json()) if as_json else show()


@click.command()
@click.argument("variant", required=False)
@options.changes
@click.option(
    "--player",
    "seats",
    type=options.STRATEGY,
    multiple=True,
    metavar="WHO",
    help="human, or a strategy. One for each player; the last fills the other seats. "
    "By default you play against strong.",
)
@options.strategy_files
@click.option("--resume", type=options.INPUT, help="Go on with a saved game.")
@click.option("--save", type=options.OUTPUT, help="Keep the game here, after every step.")
@click.option("--seed", type=int, help="The same seed gives the same dice.")
@click.option(
    "--pause", type=options.Seconds(0, 60), default=0.4, help="Seconds to look at each step."
)
def play(
    variant: str | None,
    settings: Sequence[str],
    bundles: Sequence[str],
    seats: Sequence[str],
    files: Sequence[str],
    resume: str | None,
    save: str | None,
    seed: int | None,
    pause: float,
) -> int:
    """Play in the terminal, with any mix of people and strategies."""
    from rulespec.cli.terminal import Terminal, roll_off_text

    if resume and (variant or settings or bundles or seats or seed is not None):
        raise InputError("a saved game brings its own variant, players and seed")
    is_taken = save and os.path.isfile(save) and os.path.getsize(save)
    if save and is_taken and not (resume and is_same_file(save, resume)):
        advice = f"go on with --resume {save} if it holds a game, or choose another name"
        raise InputError(f"--save would replace {save}; {advice}")
    if resume:
        table = rulespec.Table.resume(resume, options.own_strategies(files))
        return Terminal(table, save or resume, pause, f"Resumed from {resume}.").run()
    chosen = options.loaded(variant, settings, bundles)
    table = rulespec.play(
        chosen, seats or ("human", "strong"), strategies=options.own_strategies(files), seed=seed
    )
    return Terminal(table, save, pause, roll_off_text(table)).run()


COMMANDS = [simulate, play]
