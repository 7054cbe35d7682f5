"""A variant as a rule book in plain prose."""

from rulespec.drawing.phrases import condition_words, number_words
from rulespec.game.rule import Rule, Section, Sentences
from rulespec.game.rules.house import HouseCounter, HouseRule, HouseWin
from rulespec.game.ruleset import Rules
from rulespec.game.variant import Entry

#: For a house rule that does not say what it does.
_TEMPLATES = {
    "offer": "A piece may go straight to {to}{if_}.",
    "jump": "A piece that has landed goes on to {to}{if_}.",
    "forbid": "A move is forbidden{if_}.",
    "prefer": "A move is a duty{if_}.",
    "send": "Another piece goes to {to}{if_}.",
    "again": "The player rolls again{if_}.",
    "hand_over": "The turn passes to the next player{if_}.",
}


def rule_book(rules: Rules) -> dict[str, list[str]]:
    """Sentences under their headings."""
    book: dict[str, list[str]] = {section.value: [] for section in Section}
    for rule in sorted(rules.all, key=lambda rule: isinstance(rule, HouseCounter)):
        for section, sentence in _sentences(rule):
            book[section.value].append(sentence)
    book["Further promises"] = [
        f"{name}: {promise_words(text)}" for name, text in rules.variant.properties.items()
    ]
    book["Not promised"] = [f"{name}: {why}" for name, why in rules.variant.waives.items()]
    return {heading: sentences for heading, sentences in book.items() if sentences}


def promise_words(expression: str) -> str:
    words = condition_words(expression)
    start = words[0].upper() if words.startswith(("whenever ", "for ")) else f"Always, {words[0]}"
    return f"{start}{words[1:]}."


def _sentences(rule: Rule) -> Sentences:
    if isinstance(rule, HouseRule):
        sentence = _house_sentence(rule.entry)
        if rule.entry.table != "prefer" or sentence != rule.says:  # the duties have said it
            yield Section.HOUSE, f"{rule.name}: {sentence}"
    elif isinstance(rule, HouseWin):
        v = rule.variant
        verb = "has finished" if v.teams or v.play_on else "wins"
        yield Section.GOAL, f"A player p {verb} as soon as {condition_words(v.win)}."
    else:
        yield from rule.sentences()


def _house_sentence(entry: Entry) -> str:
    if entry.when.lower() == "false":
        return "This rule is switched off."
    if entry.says:
        return " ".join(entry.says.split())
    to = entry.to and number_words(entry.to)
    sentence = _TEMPLATES[entry.table].format(
        to=f"progress {to}" if to[:1] in "`0123456789" else to,
        if_="" if entry.when.lower() == "true" else f" if {condition_words(entry.when)}",
    )
    together = entry.pieces and f" Up to {number_words(entry.pieces)} pieces go together."
    return sentence + together
