"""Printing what `identify` found."""

import click

from rulespec.cli.findings import show_comparison
from rulespec.cli.output import draw, heading, plural, say
from rulespec.conformance.findings import Finding
from rulespec.conformance.mismatches import Cause, causes
from rulespec.conformance.reporting import title
from rulespec.conformance.wording import setting_text
from rulespec.game.explain import answer_at
from rulespec.game.ruleset import Rules
from rulespec.identification.inquiry import Identity, changes


def show_identity(identity: Identity) -> None:
    say(f"After {plural(identity.questions, 'question')}, the engine's rules look like:")
    draw([[(f"{identity.base.name} {setting_text(identity.options)}", None)]], 2)
    if identity.unexplained:
        _show_unexplained(identity)
    elif identity.timed_out:
        say("Undecided: time ran out while this guess was tested. Try a longer --timeout.")
    elif identity.rivals:
        say("Undecided: its answers do not rule out these changes, which may play otherwise.")
        draw(([(setting_text(changes(identity.variant, v)), None)] for v in identity.rivals), 2)
        say("An adapter that reports its counters in `next` tells more.")
    else:
        say("Every answer fits. The engine passes the whole suite of these rules.")


def _show_unexplained(identity: Identity) -> None:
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
            show_comparison(finding)
            click.echo()
