"""A variant with one of its rules ignored, as a faulty engine would play it."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from rulespec.game.candidate import Candidate
from rulespec.game.landing import Landing
from rulespec.game.position import PENDING
from rulespec.game.rule import Counter, Rule, Verdict
from rulespec.game.rules.house import HouseCounter, HouseRule
from rulespec.game.rules.meeting import Capturing, SafeFields
from rulespec.game.ruleset import Rules
from rulespec.game.step import Move
from rulespec.game.vocabulary import parse
from rulespec.support.caching import cached
from rulespec.support.errors import InputError
from rulespec.terms import Bool, minimum, not_, where

#: The phases in which a rule does something to a move, and which can do nothing instead.
_EFFECTS = (
    *("voids", "withdraws", "takes_along", "distance", "jump", "forces", "strips", "repels"),
    *("hits_own", "evicts", "punishes", "send", "rolls_again", "keeps_turn", "hands_over"),
)

#: Whether the rule is ignored for a throw, a candidate, a landing or a move.
_Lapses = Callable[[Any], Bool]


def rule_names(rules: Rules) -> list[str]:
    """Each ban, duty and effect that can be ignored. Some never matter in this variant."""
    verdicts = [*rules.bans, *(duty for _, duty in rules.duty_order)]
    return list(dict.fromkeys([*(v.name for v in verdicts), *(n for n, _ in _effects(rules))]))


def sentence(rules: Rules, name: str) -> str:
    """What one of `rule_names` says."""
    for effect, rule in _effects(rules):
        if effect == name and isinstance(rule, HouseRule):
            return rule.says
        if effect == name and (said := " ".join(text for _, text in rule.sentences())):
            return said.partition(": ")[2] if isinstance(rule, HouseCounter) else said
    is_effect = name in dict(_effects(rules))
    return "" if is_effect else rules.reason(name)


def counters_of(rules: Rules, name: str) -> list[str]:
    """Those that one of `rule_names` keeps, as users see them."""
    kept = [c.name for effect, rule in _effects(rules) if effect == name for c in rule.counters()]
    return list(dict.fromkeys("pending" if counter in PENDING else counter for counter in kept))


def lapsed(rules: Rules, name: str, when: str = "true") -> Rules:
    """The variant with this rule ignored wherever the expression holds.

    For a duty, `when` is asked of the move that the duty would demand. A rule that acts before a
    move is complete knows only `origin` of it, and one that voids a roll not even that.
    """
    lapses = partial(_holds, when)
    faulty = Rules(rules.variant, extra=[partial(_Lapse, name, lapses)])
    excuse = partial(_excused, lapses)
    lifted = {name}
    for effect, rule in _effects(faulty):
        if effect == name:
            _idle(rule, lapses)
            lifted |= {ban.name for ban in rule.bans() if isinstance(rule, SafeFields)}
    faulty.bans = [excuse(ban) if ban.name in lifted else ban for ban in faulty.bans]
    faulty.duty_order = [(on, excuse(d) if d.name == name else d) for on, d in faulty.duty_order]
    return faulty


def _holds(when: str, subject: Any) -> Bool:
    try:
        return parse(when).holds(subject.candidate if isinstance(subject, Landing) else subject)
    except AttributeError as error:
        raise InputError(f"this rule acts before {error.name} is known") from None


def _effects(rules: Rules) -> Iterator[tuple[str, Rule]]:
    """The rules that do more than ban or prefer, each by the name that explanations give it."""
    for rule in rules.in_force:
        acts = any(rule in rules.having(phase) for phase in (*_EFFECTS, "ways"))
        if isinstance(rule, HouseCounter) or (acts and isinstance(rule, HouseRule)):
            yield rule.name, rule
        elif (acts or isinstance(rule, Capturing)) and not isinstance(rule, _Lapse):
            events = [] if isinstance(rule, SafeFields) else [e.name for e in rule.events()]
            words = re.findall("[A-Z][a-z]*", type(rule).__name__)
            yield events[-1] if events else "-".join(words).lower(), rule


def _excused(lapses: _Lapses, verdict: Verdict) -> Verdict:
    def test(candidate: Candidate) -> Bool:
        holds = verdict.test(candidate)
        return holds is not False and holds & not_(lapses(candidate.tried))

    return verdict._replace(test=test)


def _idle(rule: Rule, lapses: _Lapses) -> None:
    """Changes the object itself, as a rule's methods call each other and landings name it."""

    def phase(name: str, usual: Callable[..., Any], subject: Any, *rest: Any) -> Any:
        idle = getattr(Rule, name)(rule, subject, *rest)
        return _either(lapses(subject), idle, usual(subject, *rest))

    for name in _EFFECTS:
        if rule in rule.rules.having(name):
            setattr(rule, name, partial(phase, name, getattr(rule, name)))
    counters = [c._replace(next=partial(_counted, rule, lapses, c)) for c in rule.counters()]
    vars(rule)["counters"] = counters.__iter__


def _counted(rule: Rule, lapses: _Lapses, counter: Counter, move: Move) -> Any:
    """A user's counter stands still, and a rule that keeps no turn has nothing to remember."""
    usual = counter.next(move)
    if isinstance(rule, HouseCounter):
        return _either(lapses(move), move.before.counter(counter.name), usual)
    is_idle = rule in rule.rules.having("keeps_turn") and lapses(move)
    return where(is_idle, 0, minimum(usual, counter.highest))


def _either(condition: Bool, one: Any, other: Any) -> Any:
    if isinstance(one, list | tuple):
        return type(one)(map(partial(where, condition), one, other))
    return where(condition, one, other)


class _Lapse(Rule):
    """For the rules that are ignored by doing something: offers, captures and safe fields."""

    def __init__(self, name: str, lapses: _Lapses, rules: Rules) -> None:
        super().__init__(rules)
        self._name, self._lapses = name, lapses

    @cached
    def _ignored(self) -> Rule | None:
        return dict(_effects(self.rules)).get(self._name)

    def exists(self, candidate: Candidate) -> Bool:
        rule = self._ignored
        ways = {way.name for way in rule.ways()} if rule else set()
        goes = candidate.goes_any(lambda way: way.name in ways)
        return goes is False or not_(goes & self._lapses(candidate))

    def spares(self, landing: Landing) -> Bool:
        return isinstance(self._ignored, Capturing) and self._lapses(landing)

    def strips(self, landing: Landing) -> Bool:
        return isinstance(self._ignored, SafeFields) and self._lapses(landing)
