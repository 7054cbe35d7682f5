"""The commands for authors of other Ludo programs."""

from __future__ import annotations

import math
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, cast

import click

import rulespec
from rulespec.cli import options
from rulespec.cli.output import exit_code, plural, print_json, progress, say, table, working
from rulespec.cli.outputs import Command, EngineWord, Report, save_first, write_page, write_report
from rulespec.support.budget import ANSWER_TIMEOUT
from rulespec.support.errors import InputError
from rulespec.support.files import write_text

if TYPE_CHECKING:
    from rulespec.game.variant import Variant


@click.group()
def oracle() -> None:
    """The legal moves as a server, as test cases, or as source code."""


@oracle.command()
@options.variant()
def serve(variant: Variant) -> None:
    """Answer requests for moves: JSON Lines on standard input and output."""
    rulespec.serve(variant, cast(Any, sys.stdin.buffer), cast(Any, sys.stdout.buffer))


@oracle.command(cls=Command)
@options.variant()
@click.option("-o", "--output", type=options.OUTPUT, required=True, help="The file of JSON Lines.")
@click.option("--cases", type=int, help="How many; by default all that cover, and a few more.")
@options.stacked(options.as_json, options.verbose, options.seed, options.timeout(math.inf, False))
def generate(variant: Variant, output: str, as_json: bool, verbose: bool, **rest: Any) -> None:
    """Write a suite of reachable cases that cover every rule."""
    with working(rest["timeout"]) as report_progress:
        suite = rulespec.generate_suite(variant, progress=report_progress, **rest)
        written = suite.write(output)
    from rulespec.cli.findings import show_coverage

    if as_json:
        print_json(
            {"cases": written, "coverage": suite.coverage(), "uncoverable": suite.uncoverable()}
        )
    else:
        say(f"{plural(written, 'case')} written to {output}.")
        show_coverage(suite, verbose)


@oracle.command(cls=Command)
@options.variant()
@click.option(
    "--lang", required=True, metavar="python|javascript|java|c|prism", help="The language."
)
@options.strategies("For prism: as in simulate, or optimal to leave the choices open.")
@click.option("--from", "start", metavar="POSITION", help="For prism: start here.")
@click.option("-o", "--output", type=options.OUTPUT, help="The file; by default standard output.")
def export(
    variant: Variant,
    lang: str,
    names: Sequence[str],
    files: Sequence[str],
    start: str | None,
    output: str | None,
) -> None:
    """Write the legal moves as one source file, or the game as a PRISM model."""
    source = rulespec.export(variant, lang, strategies=options.chosen(names, files), start=start)
    write_text(output, source) if output else click.echo(source, nl=False)


@click.command()
@options.variant()
@click.argument("depth", type=int)
@click.argument("position", default="opening")
@options.stacked(options.as_json, options.timeout())
def perft(variant: Variant, as_json: bool, **rest: Any) -> None:
    """Count the paths of DEPTH steps from POSITION, by first step."""
    from rulespec.game.rolls import roll_text

    with working(rest["timeout"]) as report_progress:
        counts = rulespec.perft(variant, progress=report_progress, **rest)
    if as_json:
        print_json(counts.to_json())
        return
    table(
        (f"roll {roll_text(roll)}", "pass" if origin is None else f"{origin} to {target}", paths)
        for (roll, origin, target), paths in counts.by_move.items()
    )
    say(f"{plural(counts.paths, 'path')} of {plural(counts.depth, 'step')}")


ENGINE = options.stacked(
    options.variant(),
    click.argument("command", type=EngineWord(), nargs=-1),
    click.option("--steer", is_flag=True, help="Send games from the opening, not positions."),
    options.as_json,
    options.seed,
)


def _failed_junit(cause: str) -> str:
    from rulespec.conformance.reporting import junit_error

    return junit_error(cause)


@click.command(cls=Command)
@ENGINE
@click.option(
    "--log", "logs", multiple=True, type=options.INPUT, help="Check a log, with no COMMAND."
)
@click.option("--suite", type=options.INPUT, help="Ask the cases of a stored suite.")
@click.option("--cases", type=int, help="How many cases to ask.")
@click.option("--known", type=options.INPUT, help="Saved failures, which do not fail the run.")
@click.option("--save-known", type=options.OUTPUT, help="Write all failures, for --known.")
@click.option("--junit", type=Report(_failed_junit), help="Write JUnit XML.")
@click.option("--tests", type=options.OUTPUT, help="Write the findings as tests, in .py or .js.")
@options.stacked(options.save, options.html, options.verbose)
@click.option(
    "--timeout",
    type=options.Seconds(min=0, min_open=True),
    default=ANSWER_TIMEOUT,
    show_default=True,
    metavar="SECONDS",
    help="How long to wait for each answer.",
)
def conform(
    variant: Variant,
    command: Sequence[str],
    logs: Sequence[str],
    known: str | None,
    save_known: str | None,
    junit: str | None,
    tests: str | None,
    save: str | None,
    html: str | None,
    as_json: bool,
    verbose: bool,
    **rest: Any,
) -> int:
    """Test an engine that speaks the oracle protocol.

    \b
    rulespec conform classic -- node adapter.js
    rulespec conform classic --log game.jsonl
    """
    from rulespec.cli.findings import show_conformance
    from rulespec.conformance import reporting
    from rulespec.conformance.unit_tests import language_of, unit_tests

    excused = () if known is None else known
    language = tests and language_of(tests)
    if logs and command:
        raise InputError("give a command or logs, and not both; repeat --log for each file")
    with progress() as report_progress:
        if logs:
            reason = "with --log, which asks no engine"
            options.refuse_unused(reason, "steer", "suite", "cases", "seed", "timeout")
            result = rulespec.conform_logs(variant, logs, known=excused)
        else:
            result = rulespec.conform(
                variant, command, known=excused, progress=report_progress, **rest
            )
    if junit:
        write_report(junit, reporting.junit(result))
    if tests and language and (new := [f for f in result.findings if not f.known]):
        # With no findings an old file stays: its tests now pass, and guard the repairs.
        write_text(tests, unit_tests(new, language, rest["steer"], command, tests))
    if save_known:
        write_text(save_known, reporting.known_text(result))
    write_page(html, result)
    new_first = sorted(result.findings, key=lambda finding: finding.known)
    save_first(save, [finding.game for finding in new_first if finding.game])
    print_json(result.to_json()) if as_json else show_conformance(result, verbose)
    return exit_code(result.verdict)


COMMANDS = [oracle, export, perft, conform]
