"""The plain comparison of an engine's answer with ours, which alone decides what is right."""

from functools import partial
from typing import Any, NamedTuple

from rulespec.formats.logs import dice_in, differing
from rulespec.game.explain import protocol_moves
from rulespec.game.generated import Engine
from rulespec.game.position import Position
from rulespec.game.rolls import Roll
from rulespec.game.rules import COUNTERS
from rulespec.game.ruleset import Rules
from rulespec.support.budget import checkpoint
from rulespec.support.errors import InputError

Moves = list[dict[str, Any]]

_NO_COUNTERS = dict.fromkeys(COUNTERS, 0)


class Exchange(NamedTuple):
    """A question, and the engine's answer."""

    position: Position[int]
    roll: Roll
    answer: Any

    def fits(self, rules: Rules) -> bool:
        checkpoint()
        try:
            return Judge(rules, few=True).is_right(self)
        except InputError:
            return False


class Judge:
    """Says whether an engine's answers are right by some rules.

    For `few` answers it executes the rules, which spares generating code for them.
    """

    def __init__(self, rules: Rules, few: bool = False) -> None:
        self.rules = rules
        self.engine = Engine(rules)
        self._moves = partial(protocol_moves, rules) if few else self.engine.answer

    def expected(self, exchange: Exchange) -> Moves:
        return self._moves(self.rules.adopted(exchange.position), exchange.roll)

    def aligned(self, exchange: Exchange) -> Any:
        """The engine's answer, in our steps."""
        return exchange.answer

    def unmatched(self, exchange: Exchange) -> tuple[Moves, Moves]:
        """The moves that only we have, and those that only the engine has."""
        return unmatched(self.expected(exchange), self.aligned(exchange).get("moves") or [])

    def is_right(self, exchange: Exchange) -> bool:
        return agrees(self.expected(exchange), self.aligned(exchange))


def agrees(expected: Moves, answer: Any) -> bool:
    """Whether the answer has just these moves, step for step."""
    observed = answer.get("moves")
    return observed is not None and not any(unmatched(expected, observed))


def unmatched(expected: Moves, observed: Moves) -> tuple[Moves, Moves]:
    """The moves that only we have, and those that only the engine has.

    Order and repeats do not matter, nor what the engine leaves out of `next`.
    """
    fits = [[_is_same(ours, theirs) for theirs in observed] for ours in expected]
    missing = [ours for ours, row in zip(expected, fits, strict=True) if not any(row)]
    return missing, [move for n, move in enumerate(observed) if not any(row[n] for row in fits)]


def _is_same(ours: dict[str, Any], theirs: dict[str, Any]) -> bool:
    is_alike = ends_of(ours) == ends_of(theirs) and uses_same_dice(ours, theirs)
    return is_alike and not wrong_keys(ours["next"], theirs["next"])


def uses_same_dice(ours: dict[str, Any], theirs: dict[str, Any]) -> bool:
    """A pass may be said to use any: it loses them all."""
    if "uses" not in ours or "uses" not in theirs or ours["from"] is None:
        return True
    return tuple(ours["uses"]) == (dice_in(theirs["uses"]) or ())


def ends_of(move: dict[str, Any]) -> tuple[Any, Any]:
    return move.get("from"), move.get("to")


def wrong_keys(ours: dict[str, Any], theirs: dict[str, Any]) -> list[str]:
    """An engine that keeps a counter which the variant lacks plays by a rule that it lacks."""
    return list(differing(_NO_COUNTERS | ours, theirs))
