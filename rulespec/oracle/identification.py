"""`identify`: which variant does an engine play?"""

from typing import Any, NamedTuple

from rulespec.budget import Budget
from rulespec.errors import quoted
from rulespec.explain import protocol_moves
from rulespec.notation import position_json
from rulespec.oracle.adapter import AdapterError, Ask
from rulespec.oracle.alternatives import Exchange, changed, other_boards
from rulespec.oracle.learner import Learner
from rulespec.oracle.probes import probed
from rulespec.position import COUNTERS
from rulespec.rules.settings import Rules
from rulespec.variants.loading import load_variant
from rulespec.variants.options import OPTIONS, Variant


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
    if (better := _better_board(board, variant, learner.exchanges)) is not None:
        second = Learner(better, counted, steer, budget, seed, learner.exchanges)
        # A fault can make a wrong board look better, so another board must explain everything.
        if not _unexplained(candidate := second.run(), second.exchanges):
            return Identity(base, candidate, questions, [])
    if all(exchange.answer.get("moves") is None for exchange in learner.exchanges):
        refusal = quoted(learner.exchanges[0].answer["error"], 200)
        raise AdapterError(f"the engine refused every question: {refusal}")
    return Identity(base, variant, questions, _unexplained(variant, learner.exchanges))


def _unexplained(variant: Variant, exchanges: list[Exchange]) -> list[Exchange]:
    rules = Rules(variant)
    lacking: dict[str, Any] = {name: 0 for name in COUNTERS if name not in rules.counters}
    return [
        e._replace(position=e.position._replace(**lacking)) for e in exchanges if not e.fits(rules)
    ]


def _better_board(base: Variant, guess: Variant, exchanges: list[Exchange]) -> Variant | None:
    """The board is not symbolic, so others are tried one by one on the answers so far."""

    def misfits(rules: Rules) -> int:
        return sum(not exchange.fits(rules) for exchange in exchanges)

    fewest, best = misfits(Rules(guess)), None
    for variant in (guess, base) if fewest else ():
        for change, rules in changed(variant, other_boards(base)):
            if (number := misfits(rules)) < fewest:
                fewest, best = number, change
    return None if best is None else load_variant(base, **best)
