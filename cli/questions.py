"""The commands that ask about all games of a variant: `check`, `find` and `diff`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import click

import rulespec
from rulespec.cli import options
from rulespec.cli.output import exit_code, print_json, progress

if TYPE_CHECKING:
    from rulespec.game import Game
    from rulespec.variants.options import Variant

_ANSWERING = options.stacked(options.as_json, options.verbose, options.save, options.seed)


@click.command()
@options.variant(required=False)
@click.option(
    "-p", "--property", "only", multiple=True, metavar="NAME", help="Check only this one."
)
@click.option(
    "--properties", "files", multiple=True, type=options.FILE, help="A Python file of more."
)
@click.option(
    "--engine",
    type=click.Choice(["z3", "hypothesis"], case_sensitive=False),
    default="z3",
    help="hypothesis tests random games, and proves nothing.",
)
@click.option(
    "--cases", type=click.IntRange(min=1), default=200, help="Games for --engine hypothesis."
)
@_ANSWERING
@options.timeout()
def check(
    variant: Variant,
    files: Sequence[str],
    as_json: bool,
    verbose: bool,
    save: str | None,
    **rest: Any,
) -> int:
    """Prove each property, or show a game that breaks it."""
    from rulespec.cli.verdicts import show_report
    from rulespec.verify.custom import load_objects

    properties = [claim for file in files for claim in load_objects(file, rulespec.Property)]
    with progress() as report_progress:
        report = rulespec.check(variant, properties=properties, progress=report_progress, **rest)
    ranked = sorted(report.binding, key=lambda result: result.verdict != "violated")
    games = [r.game for r in ranked if r.game and (r.verdict == "violated" or report.named)]
    print_json(report.to_json()) if as_json else show_report(report, verbose)
    save_first(save, games)
    return exit_code(report.verdict)


@click.command()
@options.variant()
@click.argument("expression", required=False)
@click.option("--position", metavar="POSITION", help="Reach this position, in place of EXPRESSION.")
@click.option("--from", "start", metavar="POSITION", help="Start here, not at the opening.")
@click.option("--count", type=int, default=1, help="Find this many, each ending elsewhere.")
@_ANSWERING
@options.timeout()
def find(
    variant: Variant,
    expression: str | None,
    as_json: bool,
    verbose: bool,
    save: str | None,
    **rest: Any,
) -> int:
    """Find a game in which EXPRESSION comes true, or prove there is none.

    \b
    rulespec find classic 'won(0)'
    rulespec find classic 'captures and origin == 0'
    rulespec find classic --position '0,0,0,9/0,0,0,4/0,0,0,2/0,0,0,3 turn=0'
    """
    from rulespec.cli.verdicts import show_search
    from rulespec.expressions.language import parse

    with progress() as report_progress:
        search = rulespec.find(variant, expression, progress=report_progress, **rest)
    on_step = expression is not None and parse(expression).on_step
    print_json(search.to_json()) if as_json else show_search(search, on_step, verbose)
    save_first(save, search.games)
    return exit_code(search.verdict)


@click.command()
@click.argument("first")
@click.argument("second")
@options.changes
@_ANSWERING
@options.timeout()
def diff(
    first: str,
    second: str,
    settings: Sequence[str],
    bundles: Sequence[str],
    as_json: bool,
    verbose: bool,
    save: str | None,
    **rest: Any,
) -> int:
    """Show where two variants part, or prove that they play the same.

    --set and --with change the second.
    """
    from rulespec.cli.verdicts import show_difference

    variants = options.loaded(first), options.loaded(second, settings, bundles)
    with progress() as report_progress:
        difference = rulespec.diff(*variants, progress=report_progress, **rest)
    print_json(difference.to_json()) if as_json else show_difference(difference, verbose)
    save_first(save, [difference.game] if difference.game else [])
    return exit_code(difference.verdict)


def save_first(path: str | None, games: Sequence[Game]) -> None:
    if path and games:
        rulespec.save_game(path, games[0])
    elif path:
        click.echo("There is no game to save.", err=True)


COMMANDS = [check, find, diff]
