"""A diagnosis in sentences."""

from rulespec.conformance.explaining.evidence import Fit, View
from rulespec.conformance.explaining.record import Record
from rulespec.conformance.explaining.suspects import HOUSE_RULE, Deviation, Suspect
from rulespec.game.lapses import counters_of, sentence
from rulespec.game.rule import listed
from rulespec.game.ruleset import Rules
from rulespec.variants.naming import setting_text

_HOUSE_RULES = {
    "forbid": "It forbids moves that the rules allow.",
    "prefer": "It imposes the duty {rule} where the rules do not.",
    "again": "It lets the mover roll again.",
    "hand_over": "It ends the mover's turn.",
    "offer": "It lets a piece go to `{to}`.",
    "jump": "It takes the piece on to `{to}`.",
    "send": "It puts a piece for which `{when}` holds on progress {to}.",
}


def explanation(rules: Rules, suspect: Suspect) -> str:
    if suspect.kind is Deviation.LAPSE:
        said = sentence(rules, suspect.name).rstrip(".")
        return f"It ignores the rule {suspect.name}{f' ({said})' * bool(said)}."
    if suspect.kind is Deviation.OPTION:
        return f"It plays as with {setting_text(suspect.change)}."
    if suspect.kind is Deviation.MISCOUNT:
        return f"It walks {suspect.name}."
    entry = suspect.change[suspect.name][HOUSE_RULE]
    return _HOUSE_RULES[suspect.name].format(rule=suspect.rule, **entry)


def reminder(record: Record, suspect: Suspect) -> str:
    """An adapter that drops a counter makes its engine seem to lack the rule."""
    names = counters_of(record.rules, suspect.name) if suspect.kind is Deviation.LAPSE else []
    unseen = [name for name in names if name not in record.reported]
    return f" Does the adapter hand the engine {listed(unseen)}?" if unseen else ""


def when_words(fit: Fit) -> str:
    view, pattern = fit
    if not pattern.tests:
        return "Every time." if pattern.exact else "Only sometimes, with no simple condition."
    is_of_due = view is View.DUE and any(test.trait.of_move for test in pattern.tests)
    start = "For the move that is due, only" if is_of_due else "Only"
    return f"{start} when {pattern.words}{'' if pattern.exact else ', but not always then'}."
