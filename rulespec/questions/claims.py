"""The `Property` type: a named claim about every game of a variant."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from enum import Enum
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from rulespec.game.memory import holds, remembering
from rulespec.game.scene import Scene
from rulespec.game.step import Step
from rulespec.game.vocabulary import GameExpression, parse
from rulespec.support.errors import InputError
from rulespec.support.plugins import guarded, traced_wrongly
from rulespec.terms import Bool, is_bool, not_

if TYPE_CHECKING:
    from rulespec.engines.system import Goal
    from rulespec.game.play import Game
    from rulespec.game.ruleset import Rules
    from rulespec.game.variant import Variant
    from rulespec.model.model import Model
    from rulespec.questions.asking import GameExplorer, Question


class Condition(NamedTuple):
    """Something that is true or false of a step, or else of a position."""

    test: Callable[[Any], Bool]
    on_step: bool
    #: What a user wrote it for, if in Python, where tracing can go wrong: "the property x".
    user_code: str = ""

    @staticmethod
    def from_expression(text: str) -> Condition:
        expression = parse(text)
        return Condition(partial(holds, expression), expression.on_step)

    def negated(self) -> Condition:
        return self._replace(test=lambda subject: not_(self.test(subject)))

    def disagreement(self, where: str) -> Exception:
        """What to raise when plain execution contradicts the traced condition."""
        if self.user_code:
            return traced_wrongly(self.user_code, where)
        return RuntimeError(f"the executed rules contradict the traced ones {where}")

    def goal(self, model: Model) -> Goal:
        """The condition, traced."""
        from rulespec.engines.system import Goal

        return Goal(self.at(model.step), self.on_step)

    def ends(self, game: Game) -> bool:
        """Whether the game's last step meets it, or else the position that the game ends in."""
        if not game.steps:
            return not self.on_step and bool(self.test(Scene(game.rules, game.start)))
        last = game.steps[-1].step
        return bool(self.test(last if self.on_step else last.after))

    def at(self, step: Step) -> Bool:
        """Its value for a step, or for the position before it."""
        return self.test(step if self.on_step else step.before)


class Kind(Enum):
    """What a property claims of its condition."""

    ALWAYS = "it holds throughout every game"
    SOMETIMES = "some game meets it"
    ALWAYS_POSSIBLE = "from every reachable position, some game goes on to meet it"


class Property(NamedTuple):
    name: str
    #: What it promises, in a sentence.
    claim: str
    condition: Condition
    #: The situation that the claim is about. A proof comes with a game in which it occurs.
    premise: Condition | None = None
    kind: Kind = Kind.ALWAYS
    #: Says what went wrong in a step or position that breaks the claim.
    complaint: Callable[[Any], str] | None = None
    #: For a claim that looks ahead, which under some rules no traced condition can say exactly:
    #: given such rules, what makes the question that decides it, and otherwise None. The traced
    #: condition then still implies the claim, and on plain values the condition is exact.
    own_question: Callable[[Rules], Callable[[GameExplorer], Question] | None] = lambda _: None
    #: Whether a variant has what it is about, such as teams. If not, it is checked only by name.
    concerns: Callable[[Variant], bool] = lambda _: True
    #: The condition and the premise as they are written, if they are expressions.
    expressions: tuple[GameExpression, ...] = ()

    @property
    def sometimes(self) -> bool:
        return self.kind is Kind.SOMETIMES

    def looks_back(self, variant: Variant) -> bool:
        return any(expression.recalls(variant) for expression in self.expressions)

    def rules_from(self, rules: Rules) -> Rules:
        """The rules that it is decided on: these, with counters for whatever it looks back on."""
        try:
            return remembering(rules, self.expressions)
        except InputError as error:
            raise InputError(f"{rules.variant.located('properties', self.name)}: {error}") from None

    def about(self, premise: Callable[[Any], Bool]) -> Property:
        """The same claim, which has something to say only where the premise holds."""
        return self._replace(premise=Condition(premise, self.condition.on_step))


def users_property(claim: Property) -> Property:
    """The claim, marked as a user's, and with a clear message for each way in which it can fail."""
    what = f"the property {claim.name}"

    def checked(condition: Condition) -> Condition:
        def test(subject: Any) -> Bool:
            if not is_bool(value := guarded(condition.test, what)(subject)):
                raise InputError(f"{what} must return a condition, not {value!r}")
            return value

        return Condition(test, condition.on_step, what)

    return claim._replace(
        condition=checked(claim.condition),
        premise=claim.premise and checked(claim.premise),
        complaint=claim.complaint and guarded(claim.complaint, what),
    )


def _declared(
    test: Callable[[Any], Bool],
    on_step: bool,
    premise: Callable[[Any], Bool] | None,
    complaint: Callable[[Any], str] | None = None,
) -> Property:
    name = test.__name__.strip("_<>").lower().replace("_", "-")
    claim = " ".join((test.__doc__ or name).split("\n\n")[0].split())
    if premise is None:
        return Property(name, claim, Condition(test, on_step), complaint=complaint)
    condition = Condition(lambda subject: not_(premise(subject)) | test(subject), on_step)
    return Property(name, claim, condition, Condition(premise, on_step), complaint=complaint)


def every_step(
    *, given: Callable[[Step], Bool] | None = None, complaint: Callable[[Step], str] | None = None
) -> Callable[[Callable[[Step], Bool]], Property]:
    """Declares that a predicate holds of every step for which `given` holds.

    The function's name is the property's, and its docstring is the claim.
    """
    return lambda test: _declared(test, True, given, complaint)


def every_position(
    *, given: Callable[[Scene], Bool] | None = None, complaint: Callable[[Scene], str] | None = None
) -> Callable[[Callable[[Scene], Bool]], Property]:
    """Declares that a predicate holds of every reachable position for which `given` holds."""
    return lambda test: _declared(test, False, given, complaint)


def some_position() -> Callable[[Callable[[Scene], Bool]], Property]:
    """Declares that some game reaches a position of which the predicate holds."""
    return lambda test: _declared(test, False, None)._replace(kind=Kind.SOMETIMES)


def from_expression(name: str, text: str) -> Property:
    """A property from a variant file. In `implies(a, b)`, `a` is its premise."""
    whole = parse(text)
    parts = (whole, parse(premise)) if (premise := whole.premise()) else (whole,)
    condition, *premises = (Condition(partial(holds, part), whole.on_step) for part in parts)
    return Property(name, whole.text, condition, next(iter(premises), None), expressions=parts)


def grouped(claims: Sequence[Property], variant: Variant) -> list[list[int]]:
    """The claims' numbers, by the rules that decide them. One that looks back has its own, so that
    its counters burden no other."""
    alone = [number for number, claim in enumerate(claims) if claim.looks_back(variant)]
    others = [number for number in range(len(claims)) if number not in alone]
    return [group for group in [others, *([number] for number in alone)] if group]
