"""Printing what `identify` found."""

from collections.abc import Sequence

import click

from rulespec.cli.findings import show_comparison
from rulespec.cli.output import draw, heading, plural, say, say_typed
from rulespec.conformance.comparison import Exchange, Judge
from rulespec.conformance.findings import Finding
from rulespec.conformance.mismatches import Cause, causes
from rulespec.conformance.reporting import title
from rulespec.game.explain import answer_at
from rulespec.game.rule import listed
from rulespec.game.ruleset import Rules
from rulespec.game.variant import Variant
from rulespec.identification.inquiry import Identity, changes
from rulespec.identification.rivals import presets_like
from rulespec.variants.naming import full_name, setting_text

_ASSUMED = {
    "odds": "the odds of the faces",
    "die": "which faces the die has",
    "opening": "the opening",
}
_MOST_RIVALS = 12


def show_identity(identity: Identity) -> None:
    say(f"After {plural(identity.questions, 'question')}, the engine's rules look like:")
    say_typed(full_name(identity.variant), 2)
    _show_nearer_preset(identity)
    if identity.unexplained:
        heading(f"No option explains {plural(len(identity.unexplained), 'answer')}")
        fault = "The engine has a fault or a rule that we lack, which may have bent the options."
        say(identity.hint or fault, 2)
        _show_answers(identity.variant, identity.unexplained)
    elif identity.doubtful and not identity.timed_out:
        say("Undecided: no option explains these answers, but no game is known to lead there.")
        _show_answers(identity.variant, identity.doubtful)
    elif identity.rivals and not identity.timed_out:
        say("Undecided: its answers do not rule out these changes, which may play otherwise.")
        others = [setting_text(changes(identity.variant, rival)) for rival in identity.rivals]
        draw(([(text, None)] for text in others[:_MOST_RIVALS]), 2)
        say("An adapter that reports its counters in `next` tells more.")
    elif not identity.timed_out:
        say("Every answer fits, in all positions that were asked and that a game reaches.")
    _show_rivals(identity)
    if identity.timed_out:
        say("Undecided: time ran out, and this is the best guess so far. Try a longer --timeout.")
    assumed = "; ".join(_ASSUMED[part] for part in identity.assumed)
    say(f"Taken from a preset, as the answers cannot show it: {assumed}.")


def _show_nearer_preset(identity: Identity) -> None:
    presets = [identity.base, *presets_like(identity.base)]
    nearest = min(presets, key=lambda preset: len(changes(preset, identity.variant)))
    if nearest is not identity.base:
        say("The same, from a preset that is nearer:")
        draw([[(f"{nearest.name} {setting_text(changes(nearest, identity.variant))}", None)]], 2)


def _show_rivals(identity: Identity) -> None:
    if total := len(identity.ruled_out) + len(identity.same) + len(identity.rivals):
        left = f", and {len(identity.rivals):,} are left" * bool(identity.rivals)
        say(
            f"Of {plural(total, 'rival')} one change away, answers rule out "
            f"{len(identity.ruled_out):,}; {len(identity.same):,} provably play the same{left}. "
            "--json lists them."
        )
    telling = _options_of(identity.variant, [*identity.ruled_out, *identity.rivals])
    if idle := [
        name for name in _options_of(identity.variant, identity.same) if name not in telling
    ]:
        say(f"In this game, another value of {listed(idle, 'or')} would make no difference.")


def _options_of(variant: Variant, rivals: Sequence[Variant]) -> dict[str, None]:
    return dict.fromkeys(name for rival in rivals for name in changes(variant, rival))


def _show_answers(variant: Variant, exchanges: Sequence[Exchange]) -> None:
    """The first for each cause."""
    click.echo()
    rules, shown = Rules(variant), set[Cause]()
    judge = Judge(rules, few=True)
    for exchange in exchanges:
        ours, answer = answer_at(rules, exchange.position, exchange.roll), judge.aligned(exchange)
        for cause in [cause for cause in causes(ours, answer) if cause not in shown][:1]:
            shown.add(cause)
            finding = Finding(cause, 1, ours, answer, None)
            say(title(finding), 2)
            show_comparison(finding)
            click.echo()
