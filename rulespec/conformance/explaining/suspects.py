"""What an engine may be doing in place of our rules, each as a variant that always does it."""

import re
from collections.abc import Iterator
from contextlib import suppress
from enum import IntEnum
from functools import partial
from itertools import chain
from typing import Any, NamedTuple

from rulespec.conformance.alternatives import changed, option_changes
from rulespec.conformance.comparison import Moves
from rulespec.game.candidate import Candidate
from rulespec.game.lapses import lapsed, rule_names
from rulespec.game.rule import Rule
from rulespec.game.ruleset import Rules
from rulespec.game.variant import RULE_TABLES
from rulespec.support.errors import InputError
from rulespec.terms import Int, maximum
from rulespec.variants.checking import rules_for
from rulespec.variants.loading import load_variant

HOUSE_RULE = "as-the-engine"
_PLAIN_TABLES = ("forbid", "again", "hand_over")
_WINS = [
    {"win": text}
    for text in ("in_goal(p) == pieces", "in_goal(p) >= pieces - 1", "at(p, last) >= pieces - 1")
]
#: What a duty may ask for, and the duty's name. Where one of ours is meant, it is that one's.
DEMANDS = {
    "captures": "capture",
    "origin == 0": "enter",
    "origin == 1": "leave-start",
    "0 < origin <= track and at(mover, origin) > 1": "open-pair",
    "target > track": "move-in-goal",
    "target == last": "finish",
    "origin == front(mover)": "move-front-piece",
}


class Deviation(IntEnum):
    """From the likeliest explanation to the vaguest."""

    LAPSE, OPTION, MISCOUNT, HOUSE_RULE = range(4)


class Suspect(NamedTuple):
    kind: Deviation
    #: The rule that is ignored, the option, the miscount in words, or the house rule's table.
    name: str
    rules: Rules
    #: What makes these rules of ours, as `load_variant` takes it.
    change: dict[str, Any] = {}

    @property
    def key(self) -> str:
        return f"{self.kind} {self.name} {self.change}"

    @property
    def rule(self) -> str | None:
        """The one to blame, if it tells."""
        if self.kind is Deviation.MISCOUNT:
            return None
        if self.kind is not Deviation.HOUSE_RULE:
            return self.name if self.kind is Deviation.LAPSE else self.name.replace("_", "-")
        return DEMANDS[self.change["prefer"][HOUSE_RULE]["when"]] if self.name == "prefer" else None

    @property
    def has_place(self) -> bool:
        return self.kind is Deviation.HOUSE_RULE and RULE_TABLES[self.name].moves

    @property
    def is_board(self) -> bool:
        return self.kind is Deviation.OPTION and self.name in ("seating", "track", "goal")

    @property
    def is_about_duties(self) -> bool:
        duties = {duty.name for _, duty in self.rules.duty_order}
        return self.name in (duties if self.kind is Deviation.LAPSE else ("duties", "prefer"))

    def changes_for(self, rules: Rules, when: str) -> Iterator[dict[str, Any]]:
        """House rules that may make our rules do as the suspect does, where `when` holds."""
        if self.kind is Deviation.HOUSE_RULE:
            entry = self.change[self.name][HOUSE_RULE]
            yield {self.name: {HOUSE_RULE: entry | {"when": _both(when, entry["when"])}}}
        elif self.kind is Deviation.LAPSE:
            for entry in (rule.entry for rule in rules.house if rule.name == self.name):
                less = "false" if when == "true" else _both(entry.when, f"not ({when})")
                parts = {key: text for key in ("to", "pieces") if (text := getattr(entry, key))}
                yield {entry.table: {entry.name: {"when": less, **parts}}}
        if self.kind <= Deviation.OPTION:
            is_six = " or ".join(f"roll == {face}" for face in rules.variant.again_on) or "true"
            for text in (when, _both(when, is_six), _both(when, "passes")):
                yield from ({table: {HOUSE_RULE: {"when": text}}} for table in _PLAIN_TABLES)


def _both(one: str, other: str) -> str:
    texts = [text for text in (one, other) if text != "true"] or ["true"]
    is_loose = re.compile(" (or|if) ").search
    return " and ".join(f"({t})" if len(texts) > 1 and is_loose(t) else t for t in texts)


def usual_suspects(rules: Rules) -> list[Suspect]:
    """Those that any wrong answer may be due to."""
    variant = rules.variant
    return [
        *(Suspect(Deviation.LAPSE, name, lapsed(rules, name)) for name in rule_names(rules)),
        *(
            Suspect(Deviation.OPTION, next(iter(change)), other, change)
            for change, other in changed(variant, chain(option_changes(variant), _WINS))
            if other.variant != variant
        ),
        *(s for when in DEMANDS for s in _house_rule(rules, "prefer", when=when)),
        *(s for table in _PLAIN_TABLES for s in _house_rule(rules, table)),
        *_house_rule(rules, "send", when="passed and owner != mover", to="0"),
    ]


class _Miscount(Rule):
    def __init__(self, more: int, rules: Rules) -> None:
        super().__init__(rules)
        self._more = more

    def distance(self, candidate: Candidate, so_far: Int) -> Int:
        return maximum(so_far + self._more, 0)


def moving_suspects(rules: Rules, missing: Moves, extra: Moves) -> Iterator[Suspect]:
    """Rules that take pieces to where the engine's wrong moves do."""
    for move in [move for move in extra if move.get("from") is not None][:1]:
        origin, target = move["from"], move["to"]
        ours = next((m for m in missing if m["from"] == origin), None)
        if ours is None:
            for to in (str(target), _plus("origin", target - origin)):
                yield from _house_rule(rules, "offer", to=to)
        elif ours["to"] != target:
            for more, words in ((1, "one field too far"), (-1, "one field too few")):
                miscounting = Rules(rules.variant, extra=[partial(_Miscount, more)])
                yield Suspect(Deviation.MISCOUNT, words, miscounting)
            for to in (str(target), _plus("target", target - ours["to"])):
                yield from _house_rule(rules, "jump", to=to)
        else:
            rows = zip(ours["next"]["pieces"], move["next"]["pieces"], strict=False)
            for place in [p for mine, theirs in rows for p in {*theirs} - {*mine}][:1]:
                yield from _house_rule(rules, "send", when="captured", to=str(place))


def _plus(name: str, number: int) -> str:
    return f"{name} {'-' if number < 0 else '+'} {abs(number)}"


def _house_rule(rules: Rules, table: str, when: str = "true", **parts: str) -> Iterator[Suspect]:
    change: dict[str, Any] = {table: {HOUSE_RULE: {"when": when, **parts}}}
    with suppress(InputError):
        yield Suspect(
            Deviation.HOUSE_RULE, table, Rules(load_variant(rules.variant, **change)), change
        )


def rules_with(rules: Rules, change: dict[str, Any]) -> Rules | None:
    """None if the change cannot be made, as where a house rule may not use a name."""
    try:
        return rules_for(load_variant(rules.variant, **change))
    except InputError:
        return None
