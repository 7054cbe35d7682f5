"""A variant that the engine may play, and how far the engine's answers are from it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from copy import copy
from dataclasses import dataclass
from functools import lru_cache
from math import sqrt
from typing import Any

from rulespec.conformance.comparison import Exchange, Judge, Moves, agrees
from rulespec.game.explain import protocol_moves
from rulespec.game.generated import Row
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
_WORTH_GENERATING = 50  # answers for one player


@dataclass(eq=False)
class Evidence:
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
        self._misfits: dict[Evidence, float | None] = {}
        self._sights: dict[Evidence, tuple[float | None, bool]] = {}
        self._rows: dict[Evidence, list[Row]] = {}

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

    def sifted(self, other: "Hypothesis", answers: Iterable[Evidence]) -> Iterator[Evidence]:
        """Those for which the other may have other moves. Generated code tells that quickly."""
        is_alike = list(self.rules.counters) == list(other.rules.counters)
        for evidence in answers:
            checkpoint()
            position, roll, _ = evidence.exchange
            if is_alike and evidence not in self._rows:
                self._rows[evidence] = self.judge.engine.rows(position, roll)
            if not is_alike or other.judge.engine.rows(position, roll) != self._rows[evidence]:
                yield evidence

    def can_read(self, evidence: Evidence) -> bool:
        return "moves" in evidence.exchange.answer and self.misfit(evidence) is not None

    def own(self, answers: Iterable[Evidence]) -> list[Evidence]:
        """Those whose questions it could have asked as they stand, player by player."""
        names = list(self.rules.counters)
        some = (e for e in answers if list(e.exchange.position.counters) == names)
        return sorted(filter(self.can_read, some), key=lambda e: e.exchange.position.turn)

    def is_wrong(self, evidence: Evidence) -> bool:
        return (self.misfit(evidence) or 0) > WRONG

    def misfit(self, evidence: Evidence) -> float | None:
        """None if the engine answered a question that is impossible by these rules."""
        if evidence not in self._misfits:
            misfit, is_about_turn = self.at_first_sight(evidence)
            # Idle steps move no piece, and looking for them takes time.
            is_right = is_about_turn and self.judge.is_right(self.as_read(evidence))
            self._misfits[evidence] = _OTHER_STEPS if is_right else misfit
        return self._misfits[evidence]

    def at_first_sight(self, evidence: Evidence) -> tuple[float | None, bool]:
        """The misfit step for step, and whether only the turn and the counters are wrong."""
        if evidence not in self._sights:
            try:
                self._sights[evidence] = self._compared(self.as_read(evidence))
            except InputError:
                self._sights[evidence] = None if "moves" in evidence.exchange.answer else 0, False
        return self._sights[evidence]

    def as_read(self, evidence: Evidence) -> Exchange:
        position, roll, answer = evidence.exchange
        if evidence.turn and self.rules.counters.keys() - position.counters.keys():
            start, plies = evidence.turn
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
