"""Idle steps: those in which nobody has a choice, and that lead to one place whatever is rolled.

Programs differ in which of them they make. One drops a bonus that no piece can play at once, and
another waits for a pass, yet both play the same game.
"""

from collections.abc import Callable, Hashable, Iterator
from functools import lru_cache
from typing import Generic, TypeVar

from rulespec.game.generated import Engine
from rulespec.game.play import Ply, moves, rolls_at
from rulespec.game.position import Position
from rulespec.game.rolls import Roll
from rulespec.game.ruleset import Rules
from rulespec.game.scene import Scene

S = TypeVar("S", bound=Hashable)
#: For each roll, its one step and where that leads. None where someone can choose or move.
Onward = list[tuple[Ply, S]] | None

_MOST_STATES = 200  # a counter of passes can make a stretch of idle steps very long
_REMEMBERED = 4096


class Stretch(Generic[S]):
    """The states that follow a start for as long as nobody has a choice.

    `onward` is given a state and the shortest way there.
    """

    def __init__(self, start: S, onward: Callable[[S, list[Ply]], Onward[S]]) -> None:
        self._start, self._ways = start, {start: list[Ply]()}
        self._successors: dict[S, set[S]] = {}
        waiting = [start]
        for state in waiting:
            steps = onward(state, self._ways[state]) if len(waiting) <= _MOST_STATES else None
            for ply, after in steps or ():
                self._successors.setdefault(state, set()).add(after)
                if after not in self._ways:
                    self._ways[after] = [*self._ways[state], ply]
                    waiting.append(after)

    def destinations(self) -> dict[S, list[Ply]]:
        """The states that play comes to whatever is rolled, the nearest first, each with a way."""
        return {state: way for state, way in self._ways.items() if way and self._is_certain(state)}

    def _is_certain(self, goal: S) -> bool:
        """Whether the goal stays within reach until play gets there."""
        before = self._reach(self._start, goal) - {goal}
        return before <= self._successors.keys() and all(
            goal in self._reach(state, goal) for state in before
        )

    def _reach(self, start: S, stop: S) -> set[S]:
        seen, fresh = {start}, {start}
        while fresh := {s for old in fresh - {stop} for s in self._successors.get(old, ())} - seen:
            seen |= fresh
        return seen


class IdleSteps:
    """A variant's idle steps: the passes of a player who cannot move with any roll, and the step
    for a bonus or for dice that are left, if it is a pass or the only move.

    Without an `engine`, it executes the rules.
    """

    def __init__(self, rules: Rules, engine: Engine | None = None) -> None:
        self.rules, self._engine = rules, engine
        #: Where a position's idle steps lead, as in `Stretch`. Empty if its step is not idle.
        self.destinations = lru_cache(_REMEMBERED)(self._destinations)

    def _destinations(self, position: Position[int]) -> dict[Position[int], list[Ply]]:
        return Stretch(position, lambda state, _: self._onward(state)).destinations()

    def _onward(self, position: Position[int]) -> Onward[Position[int]]:
        found = []
        # The highest roll is the likeliest to enter a piece, which settles the matter.
        for roll in reversed(rolls_at(self.rules, position)):
            steps = self._steps(position, roll)
            if len(steps) != 1 or not (steps[0][0].origin is None or self.rules.dictated(position)):
                return None
            found += steps
        return found[::-1]

    def _steps(self, position: Position[int], roll: Roll) -> list[tuple[Ply, Position[int]]]:
        if not (engine := self._engine):
            return [(played.ply, played.after) for played in moves(self.rules, position, roll)]
        rows = engine.rows(position, roll)
        return [(engine.ply(roll, row, rows), engine.position(row)) for row in rows]


def passed_over(rules: Rules, turn: int, after: Position[int]) -> Iterator[int]:
    """The players who have finished, and whom a step of `turn` therefore takes the turn past.

    That player comes first, if the step has finished it. Some programs have them all pass.
    """
    if not rules.having("skips") or (scene := Scene(rules, after)).over:
        return
    count = len(rules.board.players)
    for later in range((after.turn - turn) % count):
        if scene.is_skipped(player := (turn + later) % count):
            yield player
