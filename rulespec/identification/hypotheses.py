"""A variant that the engine may play, and how far the engine's answers are from it."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from copy import copy
from dataclasses import dataclass
from functools import lru_cache
from itertools import compress
from math import sqrt
from typing import Any

from rulespec.conformance.comparison import Exchange, Judge, Moves, agrees
from rulespec.conformance.sieve import Sieve, columns
from rulespec.game.explain import protocol_moves
from rulespec.game.notation import PositionReader, counters_json
from rulespec.game.play import Ply, checked_roll, play_through
from rulespec.game.position import Position
from rulespec.game.rolls import Roll
from rulespec.game.rules import COUNTERS
from rulespec.game.ruleset import Rules
from rulespec.game.variant import Variant
from rulespec.support.budget import checkpoint
from rulespec.support.caching import cached
from rulespec.support.errors import InputError

#: A misfit is 0 for our very answer, tiny for the same game in other steps, and else over this.
WRONG = 1.0
_OTHER_STEPS = 0.01
_LACKING = 8  # a move that only one side has counts as so many wrong parts
_WORTH_GENERATING = 120  # answers for one player


@dataclass(eq=False)
class Observation:
    exchange: Exchange
    #: For a steered engine: where the turn began, and its steps so far. They give the counters
    #: that the rules which asked did not keep.
    turn: tuple[Position[int], list[Ply]] | None = None


class _ThriftyJudge(Judge):
    """Most hypotheses fall after a few answers, so code is generated only for the others."""

    def __init__(self, rules: Rules) -> None:
        super().__init__(rules, few=True)
        # Repeated moves do not matter here, and finding them can take most of the time.
        self._repeating = copy(rules)
        vars(self._repeating)["may_repeat"] = False
        self._uses = Counter[int]()
        self._moves = lru_cache(1)(self._worked_out)

    def _worked_out(self, position: Position[int], roll: Roll) -> Moves:
        checkpoint()
        self._uses[position.turn] += 1
        if self._uses[position.turn] > _WORTH_GENERATING:
            return self.engine.answer(position, roll)
        return protocol_moves(self._repeating, position, roll)


class Hypothesis:
    def __init__(self, variant: Variant) -> None:
        self.variant, self.rules = variant, Rules(variant)
        self._misfits: dict[Observation, float | None] = {}
        self._sights: dict[Observation, tuple[float | None, bool]] = {}

    @cached
    def read(self) -> PositionReader:
        return PositionReader(self.rules)

    @cached
    def judge(self) -> Judge:
        return _ThriftyJudge(self.rules)

    def counts_more_than(self, other: "Hypothesis") -> bool:
        """Whether it has counters, or values of them, that the other's questions never have."""
        theirs = {name: counter.highest for name, counter in other.rules.counters.items()}
        return any(c.highest > theirs.get(name, 0) for name, c in self.rules.counters.items())

    def can_read(self, seen: Observation) -> bool:
        return "moves" in seen.exchange.answer and self.misfit(seen) is not None

    def is_wrong(self, seen: Observation) -> bool:
        return (self.misfit(seen) or 0) > WRONG

    def misfit(self, seen: Observation) -> float | None:
        """None if the engine answered a question that is impossible by these rules."""
        if seen not in self._misfits:
            misfit, is_about_turn = self.at_first_sight(seen)
            # Idle steps move no piece, and looking for them takes time.
            is_right = is_about_turn and self.judge.is_right(self.as_read(seen))
            self._misfits[seen] = _OTHER_STEPS if is_right else misfit
        return self._misfits[seen]

    def at_first_sight(self, seen: Observation) -> tuple[float | None, bool]:
        """The misfit step for step, and whether only the turn and the counters are wrong."""
        if seen not in self._sights:
            try:
                self._sights[seen] = self._compared(self.as_read(seen))
            except InputError:
                self._sights[seen] = None if "moves" in seen.exchange.answer else 0, False
        return self._sights[seen]

    def as_read(self, seen: Observation) -> Exchange:
        position, roll, answer = seen.exchange
        if seen.turn and self.rules.counters.keys() - position.counters.keys():
            start, plies = seen.turn
            position = play_through(self.rules, plies, self.rules.adopted(start)).position
        counters = counters_json(position.shown_counters())
        position = self.read({"pieces": position.pieces, "turn": position.turn, **counters})
        return Exchange(position, checked_roll(self.rules, position, roll), answer)

    def _compared(self, exchange: Exchange) -> tuple[float, bool]:
        ours, theirs = self.judge.expected(exchange), exchange.answer.get("moves") or []
        if agrees(ours, exchange.answer):
            return 0, False
        reported = {key for move in theirs for key in move["next"]}
        known = {*COUNTERS, *(key for move in ours for key in move["next"])}
        distance = _distance(ours, theirs, reported & known)
        return WRONG + sqrt(1 + distance), not _distance(ours, theirs, set())


class Sifter:
    """Picks those of one player's answers that other rules may judge otherwise."""

    def __init__(self, guess: Hypothesis, answers: Iterable[Observation], turn: int = 0) -> None:
        rules = guess.rules
        self._answers = [
            one
            for one in answers
            if one.exchange.position.turn == turn
            and one.exchange.position.counters.keys() == rules.counters.keys()
            and guess.can_read(one)
        ]
        self._table = columns(rules, [one.exchange for one in self._answers])
        self._sieve = Sieve(rules, rules.counters, turn)

    def __call__(self, other: Hypothesis) -> list[Observation]:
        return list(compress(self._answers, self._sieve.differences(other.rules)(self._table)))


def _distance(ours: Moves, theirs: Moves, keys: set[str]) -> int:
    """How many parts of two answers differ. It lets options be found one at a time."""
    one, other = _parts(ours, keys), _parts(theirs, keys)
    return _LACKING * len(one.keys() ^ other.keys()) + sum(
        min(2, len(values ^ other[origin][part]))
        for origin in one.keys() & other.keys()
        for part, values in one[origin].items()
    )


def _parts(moves: Moves, keys: set[str]) -> dict[Any, dict[str, set[str]]]:
    """By the place that moves start from, the values of each part of them."""
    found: dict[Any, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for move in moves:
        after = {key: move["next"].get(key) or 0 for key in keys}
        after |= {"to": move.get("to"), "pieces": list(map(sorted, move["next"]["pieces"]))}
        for part, value in after.items():
            found[move.get("from")][part].add(str(value))
    return found
