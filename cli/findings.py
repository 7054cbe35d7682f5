"""Printing what the oracle commands found."""

import click

from rulespec.cli.games import show_game, show_position
from rulespec.cli.output import draw, heading, plural, say, table, verdict_text
from rulespec.conformance.findings import Conformance, Finding
from rulespec.conformance.reporting import comparison, diagnosis, not_covered, title
from rulespec.oracles.suite import Suite

_COLUMNS = ("covered", "uncoverable", "open")


def show_coverage(suite: Suite, verbose: bool) -> None:
    coverage = suite.coverage()
    covered, never, left = (sum(counts[key] for counts in coverage.values()) for key in _COLUMNS)
    say(f"Coverage goals: {covered:,} covered, {never:,} proved uncoverable, {left:,} left open.")
    if verbose:
        table(
            [("group", *_COLUMNS), *((name, *counts.values()) for name, counts in coverage.items())]
        )


def show_conformance(result: Conformance, verbose: bool) -> None:
    shown = [finding for finding in result.findings if verbose or not finding.known]
    for number, finding in enumerate(shown, 1):
        heading(f"{number}. {title(finding)}, in {_cases(finding)}")
        for sentence in diagnosis(finding):
            say(sentence, 2)
        show_comparison(finding)
        click.echo()
        if finding.game:
            show_game(finding.game, last_step=False)
        else:
            show_position(result.rules, finding.expected.position)
    if result.findings:
        click.echo()
    counts = f"{plural(result.cases, 'case')}, {plural(len(result.findings), 'finding')}"
    click.echo(f"{verdict_text(result.verdict)}: {counts}.")
    table((finding.cause.id, _cases(finding)) for finding in result.findings)
    for remark in [*result.remarks, *not_covered(result, verbose)]:
        say(remark, 2)


def _cases(finding: Finding) -> str:
    known = ", known" if finding.known else f", {finding.excused:,} of them known"
    return plural(finding.cases, "case") + (known if finding.excused else "")


def show_comparison(finding: Finding) -> None:
    draw(([(line, None)] for line in comparison(finding)), 2)
