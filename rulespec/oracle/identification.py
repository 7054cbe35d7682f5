"""`identify`: which variant does an engine play?"""

from typing import Any, NamedTuple

from rulespec.budget import Budget
from rulespec.errors import InputError, quoted
from rulespec.explain import protocol_moves
from rulespec.game import rolls_at
from rulespec.notation import position_json, read_position
from rulespec.oracle.adapter import AdapterError, Ask
from rulespec.oracle.alternatives import Exchange, changed, other_boards
from rulespec.oracle.learner import Learner
from rulespec.oracle.probes import probed
from rulespec.position import COUNTERS
from rulespec.rules.settings import Rules
from rulespec.variants.loading import load_variant
from rulespec.variants.options import OPTIONS, Variant

_OTHER_BOARDS = 3


class Identity(NamedTuple):
    base: Variant
    variant: Variant
    questions: int
    #: The answers that no option explains.
    unexplained: list[Exchange]

    @property
    def options(self) -> dict[str, Any]:
        """What to set on the base to get the engine's rules."""
        values = {option: getattr(self.variant, option) for option in OPTIONS}
        return {
            option: value for option, value in values.items() if value != getattr(self.base, option)
        }

    def to_json(self) -> dict[str, Any]:
        rules = Rules(self.variant)
        unexplained = [
            {
                "position": position_json(rules, position),
                "roll": roll,
                "expected": protocol_moves(rules, position, position.bonus or roll),
                "observed": answer.get("moves", answer),
            }
            for position, roll, answer in self.unexplained
        ]
        return {"options": self.options, "questions": self.questions, "unexplained": unexplained}


def identify(base: Variant, ask: Ask, steer: bool, budget: Budget, seed: int) -> Identity:
    questions = 0

    def counted(request: dict[str, Any]) -> Any:
        nonlocal questions
        questions += 1
        budget.report(f"asking question {questions}")
        return ask(request)

    board = probed(base, counted, steer)
    learner = Learner(board, counted, steer, budget, seed, [])
    variant = learner.run()
    exchanges, tried = learner.exchanges, [board]
    while len(tried) <= _OTHER_BOARDS and (
        better := _better_board(board, variant, exchanges, tried)
    ):
        other = Learner(better, counted, steer, budget, seed, exchanges)
        candidate, exchanges = other.run(), other.exchanges
        tried.append(better)
        # A fault can make a wrong board look better, so another board must explain everything,
        # and without new safe fields.
        if not _unexplained(_as_safe_as(board, candidate), exchanges):
            return Identity(base, candidate, questions, [])
    if all(exchange.answer.get("moves") is None for exchange in learner.exchanges):
        refusal = quoted(learner.exchanges[0].answer["error"], 200)
        raise AdapterError(f"the engine refused every question: {refusal}")
    return Identity(base, variant, questions, _unexplained(variant, exchanges))


def _unexplained(variant: Variant, exchanges: list[Exchange]) -> list[Exchange]:
    rules = Rules(variant)
    lacking: dict[str, Any] = {name: 0 for name in COUNTERS if name not in rules.counters}
    wrong = [e for e in exchanges if not e.fits(rules) and _is_possible(rules, e)]
    return [e._replace(position=e.position._replace(**lacking)) for e in wrong]


def _is_possible(rules: Rules, exchange: Exchange) -> bool:
    """An earlier guess may have asked what these rules make impossible."""
    try:
        return exchange.roll in rolls_at(rules, read_position(rules, exchange.position))
    except InputError:
        return False


def _as_safe_as(base: Variant, guess: Variant) -> Variant:
    """Captures that a wrong seating expects in vain look just like safe fields."""
    return load_variant(guess, safe_fields=base.safe_fields, own_safe_fields=base.own_safe_fields)


def _better_board(
    base: Variant, guess: Variant, exchanges: list[Exchange], tried: list[Variant]
) -> Variant | None:
    """The board is not symbolic, so others are tried one by one on the answers so far."""
    guess = _as_safe_as(base, guess)
    fewest, best = len(_unexplained(guess, exchanges)), None
    for change, rules in changed(base, other_boards(base)) if fewest else ():
        if rules.variant not in tried:
            versions = [rules.variant, *(r.variant for _, r in changed(guess, iter([change])))]
            if (number := min(len(_unexplained(v, exchanges)) for v in versions)) < fewest:
                fewest, best = number, rules.variant
    return best
