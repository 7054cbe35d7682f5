"""What a simulation counts in each game: an expression, or the part that a rule has."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from rulespec.engines.simulator import Tally
from rulespec.engines.system import System
from rulespec.game.events import objections
from rulespec.game.memory import holds, remembering
from rulespec.game.pitfalls import pitfalls
from rulespec.game.position import Position
from rulespec.game.rules import BANS, DUTIES
from rulespec.game.ruleset import Rules
from rulespec.game.scene import Scene
from rulespec.game.step import Step
from rulespec.game.vocabulary import GameExpression, parse
from rulespec.model.model import Model
from rulespec.support.errors import InputError, quoted, unknown_name
from rulespec.terms import Bool, Int, Value, any_of, as_bool, as_int, bounds, not_
from rulespec.variants.validation import name_of


class Subject(NamedTuple):
    """What is tallied, as the user wrote it."""

    text: str
    is_rule: bool


def subjects(texts: Iterable[str], family: Sequence[Rules]) -> tuple[Subject, ...]:
    """A rule that only some variants of the family have counts 0 in the others."""
    texts = list(dict.fromkeys([texts] if isinstance(texts, str) else texts))
    if not texts:
        return ()
    names = dict.fromkeys(name for rules in family for name in _rule_names(rules))
    counters = {name for rules in family for name in rules.counters}
    known = set(map(name_of, names))
    found = tuple(Subject(text, name_of(text.strip()) in known) for text in texts)
    for text in (subject.text for subject in found if not subject.is_rule):
        try:
            for rules in family:
                _vet(text, rules, counters)
        except InputError as error:
            if re.fullmatch(r"[A-Za-z][\w.-]*", text) and _seems_a_rule(text, error):
                raise InputError(unknown_name("rule", text, names)) from None
            raise InputError(f"the tally {quoted(text)}: {error}") from None
    return found


def _seems_a_rule(word: str, error: InputError) -> bool:
    is_unknown = str(error).startswith("unknown") and "did you mean" not in str(error)
    return is_unknown or "-" in word or "." in word


def _rule_names(rules: Rules) -> list[str]:
    events = [event.name for rule in rules.all for event in rule.events()]
    house = [name for rule in rules.house for name in (rule.name, rule.entry.key)]
    return [*events, *BANS, *DUTIES, *house]


def _vet(text: str, rules: Rules, counters: set[str]) -> None:
    expression = parse(text)
    for error in pitfalls(expression, rules, counters):
        raise error
    if not expression.recalls(rules.variant):
        expression.value(Model(rules).step)
        return
    remembering(rules, [expression])
    # Hidden counters keep only what decides whether it holds, so a number would come out wrong.
    is_number = parse(f"({expression.text}) < 0 or ({expression.text}) > 1")
    if holds(is_number, Model(remembering(rules, [is_number])).step) is not False:
        raise InputError(
            "what looks back must be a condition, such as times(captures) >= 3; "
            "to count how often e holds, tally e itself"
        )


def has_part(name: str, step: Step) -> Bool:
    """Whether the rule fired, or is the reason why some piece cannot move."""
    rules, name = step.rules, name_of(name.strip())
    parts = [event.happens(step) for event in rules.events if name_of(event.name) == name]
    house = [r for r in rules.house if name in (name_of(r.name), name_of(r.entry.key))]
    parts += [rule.happens(step) | rule.objects(step) for rule in house]
    if name in (*BANS, *DUTIES):
        parts += [_refuses(name, step, number) for number in range(len(step.throw.candidates))]
    return any_of(parts)


def _refuses(name: str, step: Step, number: int) -> Bool:
    """Explanations name only the first rule against a move."""
    is_open = not_(step.throw.playable[number])
    for rule, objects in objections(step.throw, number).items():
        if rule == name:
            return is_open & objects
        is_open &= not_(objects)
    return False


class Counting(NamedTuple):
    """How native code adds a value up. Its sums are never negative."""

    #: Of the value less `lowest`; and if that is not 0, of the steps in which it held.
    tallies: list[Tally]
    lowest: int
    #: The value at a game's first position, which no step leads to.
    first: int

    def of_games(self, sums: Sequence[Any], steps: Any) -> tuple[Any, Any]:
        """For each game, the total and whether it held at all."""
        return sums[0] + self.lowest * steps + self.first, (sums[-1] > 0) | bool(self.first)


def _counting(value: Value, first: Any, max_rolls: int) -> Counting:
    lowest = min(bounds(as_int(value))[0], 0)
    terms = [as_int(value) - lowest, *[as_int(as_bool(value))] * bool(lowest)]
    return Counting([Tally(t, max_rolls * bounds(t)[1]) for t in terms], lowest, int(first))


def traced(
    model: Model, wanted: Sequence[Subject], max_rolls: int
) -> tuple[System, list[Counting]]:
    """The model's system, with the hidden counters of what looks back, and how each is counted."""
    plain = Rules(model.rules.variant)
    rules = remembering(plain, [parse(text) for text, is_rule in wanted if not is_rule])
    start: Position[int] = rules.adopted(model.start)
    recalling = model if rules is plain else Model(rules, start)
    countings = []
    for text, is_rule in wanted:
        if is_rule:
            value, first = has_part(text, model.step), 0
        elif (expression := parse(text)).on_step:
            value, first = _value(expression, recalling.step), 0
        else:
            value = _value(expression, recalling.step.after)
            first = _value(expression, Scene(rules, start))
        countings.append(_counting(value, first, max_rolls))
    shown = len(plain.opening.flat())
    return model.system if rules is plain else _joined(model, recalling, shown), countings


def _value(expression: GameExpression, subject: Any) -> Any:
    looks_back = expression.recalls(subject.rules.variant)
    return holds(expression, subject) if looks_back else expression.value(subject)


def _joined(model: Model, recalling: Model, shown: int) -> System:
    """Both play by the same variables, and hidden counters come after those that are shown."""
    ours, theirs = model.system, recalling.system
    state: list[Int] = [*ours.state, *theirs.state[shown:]]
    successor = [*ours.successor, *theirs.successor[shown:]]
    return replace(ours, state=state, successor=successor, start=ours.start + theirs.start[shown:])
