"""`identify`: which variant does an engine play?"""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

from rulespec.conformance.adapter import Ask
from rulespec.conformance.alternatives import changed, other_boards
from rulespec.conformance.comparison import Exchange
from rulespec.game.explain import protocol_moves
from rulespec.game.notation import position_json, read_position
from rulespec.game.play import rolls_at
from rulespec.game.rolls import roll_json
from rulespec.game.rules import OPTIONS
from rulespec.game.ruleset import Rules
from rulespec.game.variant import Variant
from rulespec.identification.learner import Learner
from rulespec.identification.probes import probed, takes_games
from rulespec.identification.trial import Trial
from rulespec.support.budget import Budget, checkpoint
from rulespec.support.errors import InputError, OutOfTime
from rulespec.variants.loading import load_variant

_OTHER_BOARDS = 3
_GUESSES = 8
_LESSONS = 6  # wrong answers of one trial that the learner is given


class Identity(NamedTuple):
    base: Variant
    variant: Variant
    questions: int
    #: The answers that no option explains.
    unexplained: list[Exchange]
    #: Variants that may play otherwise, and that the answers do not rule out.
    rivals: Sequence[Variant] = ()
    #: Whether time ran out while the guess was put to the test.
    timed_out: bool = False

    @property
    def verdict(self) -> Literal["fits", "differs", "unknown"]:
        if self.unexplained:
            return "differs"
        return "unknown" if self.rivals or self.timed_out else "fits"

    @property
    def options(self) -> dict[str, Any]:
        """What to set on the base to get the engine's rules."""
        return changes(self.base, self.variant)

    def to_json(self) -> dict[str, Any]:
        rules = Rules(self.variant)
        unexplained = [
            {
                "position": position_json(rules, position),
                "roll": roll_json(roll),
                "expected": protocol_moves(rules, position, rules.dictated(position) or roll),
                "observed": answer.get("moves", answer),
            }
            for position, roll, answer in self.unexplained
        ]
        return {
            "verdict": self.verdict,
            "options": self.options,
            "questions": self.questions,
            "unexplained": unexplained,
            "rivals": [changes(self.variant, rival) for rival in self.rivals],
            "timed_out": self.timed_out,
        }


def changes(base: Variant, variant: Variant) -> dict[str, Any]:
    values = {option: getattr(variant, option) for option in OPTIONS}
    return {option: value for option, value in values.items() if value != getattr(base, option)}


def identify(base: Variant, ask: Ask, steer: bool, budget: Budget, seed: int) -> Identity:
    """Guesses, and puts the guess to the test. What it gets wrong there leads to the next."""
    inquiry = _Inquiry(base, ask, steer, budget, seed)
    identity = Identity(base, inquiry.guess(), 0, [])
    try:
        for left in reversed(range(_GUESSES)):
            identity = inquiry.tested(identity)
            better = inquiry.better_than(identity) if identity.unexplained and left else None
            if better is None:
                break
            identity = Identity(base, better, 0, [])
    except OutOfTime:
        identity = identity._replace(timed_out=True)
    return identity._replace(questions=inquiry.questions)


class _Inquiry:
    def __init__(self, base: Variant, ask: Ask, steer: bool, budget: Budget, seed: int) -> None:
        self._ask, self.steer, self.budget, self.seed = ask, steer, budget, seed
        self.questions = 0
        self.board = probed(base, self.ask, steer)
        self.learner = Learner(self.board, self.ask, steer, budget, seed, [])
        #: The answers of the last trial.
        self.evidence: list[Exchange] = []

    def ask(self, request: dict[str, Any]) -> Any:
        self.questions += 1
        self.budget.report(f"asking question {self.questions:,}")
        return self._ask(request)

    def guess(self) -> Variant:
        variant = self.learner.run()
        if self.evidence or _unexplained(variant, self.learner.exchanges):
            return self._on_another_board(variant) or variant
        return variant

    def _on_another_board(self, variant: Variant) -> Variant | None:
        exchanges, tried = self.learner.exchanges, [self.board]
        while len(tried) <= _OTHER_BOARDS and (
            better := _better_board(self.board, variant, exchanges, tried)
        ):
            other = Learner(better, self.ask, self.steer, self.budget, self.seed, exchanges)
            candidate, exchanges = other.run(), other.exchanges
            tried.append(better)
            # A fault can make a wrong board look better, so another board must explain
            # everything, and without new safe fields.
            if not _unexplained(_as_safe_as(self.board, candidate), exchanges):
                self.learner = other
                return candidate
        return None

    def tested(self, identity: Identity) -> Identity:
        trial = Trial(identity.variant, self.ask, self.steer, self.budget, self.seed)
        trial.wrong += _unexplained(identity.variant, self.learner.exchanges)
        if self.steer or takes_games(self.ask, self.board):
            trial.ask_opening()
        rivals = []
        for rival in self.learner.survivors(trial.right) if trial.passes_suite() else ():
            if not trial.wrong and not trial.rules_out(rival):
                rivals.append(rival)
        self.evidence = trial.right + trial.wrong
        return identity._replace(unexplained=trial.wrong, rivals=() if trial.wrong else rivals)

    def better_than(self, identity: Identity) -> Variant | None:
        new = [e for e in identity.unexplained if e not in self.learner.exchanges]
        self.learner.consider(new[:: 1 + len(new) // _LESSONS])
        candidate = self.guess()
        if candidate == identity.variant:
            return None
        wrong = _unexplained(candidate, self.evidence)
        return candidate if len(wrong) < len(identity.unexplained) else None


def _unexplained(variant: Variant, exchanges: list[Exchange]) -> list[Exchange]:
    rules = Rules(variant)
    checkpoint()
    as_read = [e._replace(position=rules.adopted(e.position)) for e in exchanges]
    return [e for e in as_read if not e.fits(rules) and _is_possible(rules, e)]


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
