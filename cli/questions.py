"""The commands that ask about all games of a variant: `check`, `find` and `diff`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Literal

import click

import rulespec
from rulespec.cli import options
from rulespec.cli.output import exit_code, print_json, working
from rulespec.cli.outputs import Command, save_first, write_page
from rulespec.cli.scoreboard import Scoreboard
from rulespec.cli.varying import VaryingCommand
from rulespec.support.budget import DEFAULT_TIMEOUT, SWEEP_TIMEOUT, Budget
from rulespec.support.errors import InputError

if TYPE_CHECKING:
    from rulespec.game.variant import Variant
    from rulespec.questions.checker import Report
    from rulespec.questions.sweep import Sweep

_ANSWERING = options.stacked(
    options.as_json, options.verbose, options.save, options.html, options.seed
)


@click.command(cls=VaryingCommand)
@options.variant(required=False)
@click.option("-p", "--property", "only", multiple=True, metavar="NAME", help="Check only this.")
@click.option("--properties", "files", multiple=True, type=options.INPUT, help="More, in Python.")
@click.option(
    "--vary",
    multiple=True,
    metavar="OPTION...",
    help="Check all combinations of these options, bundles or house rules, "
    "as in overshoot 'tries=[1,3]'.",
)
@click.option(
    "--engine",
    type=click.Choice(["z3", "hypothesis"], case_sensitive=False),
    default="z3",
    help="hypothesis tests random games, and proves nothing.",
)
@click.option("--cases", type=click.IntRange(min=1), default=200, help="How many random games.")
@click.option(
    "--certificate", metavar="DIR", help="Write each proof as SMT-LIB, for other solvers."
)
@_ANSWERING
@options.timeout(None, f"{DEFAULT_TIMEOUT:.0f}; {SWEEP_TIMEOUT:.0f} with --vary")
def check(
    variant: Variant,
    files: Sequence[str],
    vary: Sequence[str],
    engine: Literal["z3", "hypothesis"],
    cases: int,
    as_json: bool,
    verbose: bool,
    save: str | None,
    html: str | None,
    certificate: str | None,
    timeout: float | None,
    **asked: Any,
) -> int:
    """Prove each property, or show a game that breaks it."""
    from rulespec.support.plugins import load_objects

    if vary and (engine != "z3" or certificate):
        raise InputError("--vary cannot go with --engine hypothesis or --certificate")
    if engine == "z3":
        options.refuse_unused("without --engine hypothesis", "cases")
    budget = Budget(timeout if timeout is not None else SWEEP_TIMEOUT if vary else DEFAULT_TIMEOUT)
    result: Report | Sweep
    board = Scoreboard(variant.waives)
    with working(budget.left, board.text) as asked["progress"]:
        asked["properties"] = [p for file in files for p in load_objects(file, rulespec.Property)]
        asked["timeout"] = max(budget.left, 0)
        if vary:
            result = rulespec.sweep(variant, vary, **asked)
            results = [cause.example for tally in result.results for cause in tally.causes]
        else:
            result = rulespec.check(
                variant,
                engine=engine,
                cases=cases,
                certificate=certificate,
                decided=board.note,
                **asked,
            )
            results = result.results
    from rulespec.cli.verdicts import show_check

    ranked = sorted(results, key=lambda r: (r.verdict != "violated", r.waiver is not None))
    wanted = [r for r in ranked if asked["only"] or (r.verdict == "violated" and not r.waiver)]
    write_page(html, result)
    save_first(save, [r.game for r in wanted if r.game])
    print_json(result.to_json()) if as_json else show_check(result, verbose)
    return exit_code(result.verdict)


@click.command(cls=Command)
@options.variant()
@click.argument("expression", required=False)
@click.option("--position", metavar="POSITION", help="Reach this position, in place of EXPRESSION.")
@click.option("--from", "start", metavar="POSITION", help="Start here, not at the opening.")
@click.option("--count", type=int, default=1, help="Find this many, each ending elsewhere.")
@click.option("--shortest", is_flag=True, help="Go on until no game is shorter, or time is up.")
@_ANSWERING
@options.timeout()
def find(
    variant: Variant,
    expression: str | None,
    as_json: bool,
    verbose: bool,
    save: str | None,
    html: str | None,
    **rest: Any,
) -> int:
    """Find a game in which EXPRESSION comes true, or prove there is none.

    \b
    rulespec find classic 'won(A)'
    rulespec find classic 'captures and origin == 0'
    rulespec find classic --position '0,0,0,9/0,0,0,4/0,0,0,2/0,0,0,3 turn=0'
    """
    with working(rest["timeout"]) as report_progress:
        search = rulespec.find(variant, expression, progress=report_progress, **rest)
    from rulespec.cli.verdicts import show_search
    from rulespec.game.vocabulary import parse

    write_page(html, search)
    save_first(save, search.games)
    on_step = expression is not None and parse(expression).on_step
    print_json(search.to_json()) if as_json else show_search(search, on_step, verbose)
    return exit_code(search.verdict)


@click.command(cls=Command)
@click.argument("first", type=options.VARIANT)
@click.argument("second", type=options.VARIANT)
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
    html: str | None,
    **rest: Any,
) -> int:
    """Show where two variants part, or prove that they play the same.

    --set and --with change the second.
    """
    variants = options.loaded(first), options.loaded(second, settings, bundles)
    with working(rest["timeout"]) as report_progress:
        difference = rulespec.diff(*variants, progress=report_progress, **rest)
    from rulespec.cli.verdicts import show_difference

    write_page(html, difference)
    save_first(save, [difference.game] if difference.game else [])
    print_json(difference.to_json()) if as_json else show_difference(difference, verbose)
    return exit_code(difference.verdict)


COMMANDS = [check, find, diff]
