"""Printing what the oracle commands found."""

from collections.abc import Collection

import click

from rulespec.cli.games import show_game, show_position
from rulespec.cli.output import draw, heading, plural, say, table, verdict_text
from rulespec.explain import answer_at
from rulespec.oracle.conformance import Conformance, Finding
from rulespec.oracle.identification import Identity
from rulespec.oracle.mismatches import Cause, causes
from rulespec.oracle.reporting import comparison, setting_text, title
from rulespec.oracle.suite import Suite
from rulespec.rules.settings import Rules

_COLUMNS = ("covered", "uncoverable", "open")


def show_coverage(suite: Suite, verbose: bool) -> None:
    coverage = suite.coverage()
    covered, never, left = (sum(counts[key] for counts in coverage.values()) for key in _COLUMNS)
    say(f"Coverage goals: {covered:,} covered, {never:,} proved uncoverable, {left:,} left open.")
    if verbose:
        table(
            [("group", *_COLUMNS), *((name, *counts.values()) for name, counts in coverage.items())]
        )


def show_conformance(result: Conformance, known: Collection[str], verbose: bool) -> None:
    for number, finding in enumerate(result.findings, 1):
        if verbose or not finding.known:
            heading(f"{number}. {title(finding)}, in {plural(finding.cases, 'case')}")
            _show_comparison(finding)
            click.echo()
            if finding.game:
                show_game(finding.game, last_step=False)
            else:
                show_position(result.rules, finding.expected.position)
    if result.findings:
        click.echo()
    counts = f"{plural(result.cases, 'case')}, {plural(len(result.findings), 'finding')}"
    click.echo(f"{verdict_text(result.verdict)}: {counts}.")
    table((f.cause.id, plural(f.cases, "case"), "known" * f.known) for f in result.findings)
    for stale in sorted(set(known) - {finding.cause.id for finding in result.findings}):
        say(f"Listed as known, but not found: {stale}", 2)


def _show_comparison(finding: Finding) -> None:
    draw(([(line, None)] for line in comparison(finding)), 2)


def show_identity(identity: Identity) -> None:
    changes = setting_text(identity.options)
    say(f"After {plural(identity.questions, 'question')}, the engine's rules look like:")
    draw([[(f"{identity.base.name} {changes}", None)]], 2)
    if not identity.unexplained:
        say("Every answer fits. So few questions miss most bugs: run `rulespec conform` for those.")
        return
    heading(f"No option explains {plural(len(identity.unexplained), 'answer')}")
    say("The engine has a fault or a rule that we lack, which may have bent the options above.", 2)
    click.echo()
    rules, shown = Rules(identity.variant), set[Cause]()
    for position, roll, answer in identity.unexplained:
        ours = answer_at(rules, position, roll)
        for cause in [cause for cause in causes(ours, answer) if cause not in shown][:1]:
            shown.add(cause)
            finding = Finding(cause, 1, ours, answer, None)
            say(title(finding), 2)
            _show_comparison(finding)
            click.echo()
