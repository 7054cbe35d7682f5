"""Writing a game in a steered engine's own steps."""

from collections.abc import Iterator
from enum import Enum, auto
from itertools import combinations

from rulespec.game.generated import Engine
from rulespec.game.idle import IdleSteps, passed_over
from rulespec.game.play import Ply, named, throw_at
from rulespec.game.position import Position


class Habit(Enum):
    """A way in which an engine's steps can differ from ours, though its game does not."""

    DROPS_BONUS = auto()
    DROPS_DICE = auto()
    PLAYS_ONLY_MOVE = auto()
    SKIPS_STUCK_PLAYER = auto()
    #: As the last, for a player who has just moved, and would roll again.
    SKIPS_STUCK_MOVER = auto()
    ASKS_FINISHED_PLAYER = auto()
    #: As the last, for a player who has just finished, and would roll again.
    ASKS_FINISHED_MOVER = auto()


Habits = frozenset[Habit]
_ADDING = {Habit.ASKS_FINISHED_PLAYER, Habit.ASKS_FINISHED_MOVER}


def skipping(idle: IdleSteps, position: Position[int]) -> Habit | None:
    """The habit that leaves out the step for a position's bonus or dice, if that is idle."""
    if not (idle.rules.dictated(position) and (ways := idle.destinations(position))):
        return None
    if next(iter(ways.values()))[0].origin is not None:
        return Habit.PLAYS_ONLY_MOVE
    return Habit.DROPS_BONUS if position.bonus else Habit.DROPS_DICE


class Script:
    """A game from the opening, with the steps that a habit would leave out or add."""

    def __init__(self, engine: Engine, idle: IdleSteps, plies: list[Ply]) -> None:
        self._rules, self._idle = engine.rules, idle
        self._steps: list[tuple[Ply, Habit | None]] = []
        position, last_to_move = self._rules.opening, None
        for ply in plies:
            self._steps.append((ply, self._leaving_out(position, ply, last_to_move)))
            after = engine.after([ply], position)
            self._steps += self._added(position, ply, after)
            if after.turn != position.turn:
                last_to_move = None
            elif ply.origin is not None:
                last_to_move = position.turn
            position = after

    def _leaving_out(
        self, position: Position[int], ply: Ply, last_to_move: int | None
    ) -> Habit | None:
        if self._rules.dictated(position):
            return skipping(self._idle, position)
        if ply.origin is not None or not self._idle.destinations(position):
            return None
        return Habit.SKIPS_STUCK_PLAYER if last_to_move is None else Habit.SKIPS_STUCK_MOVER

    def _added(
        self, before: Position[int], ply: Ply, after: Position[int]
    ) -> Iterator[tuple[Ply, Habit]]:
        rules = self._rules
        for player in passed_over(rules, before.turn, after):
            plain = (r for r in rules.rolls.all if not throw_at(rules, rules.opening, r).is_six)
            idle = named(Ply(next(plain, rules.rolls.all[0])), uses=() if rules.pending else None)
            if player != before.turn:
                yield idle, Habit.ASKS_FINISHED_PLAYER
            elif before.again or throw_at(rules, before, ply.roll).is_six:
                yield idle, Habit.ASKS_FINISHED_MOVER

    def written(self, habits: Habits) -> list[Ply]:
        return [ply for ply, habit in self._steps if (habit in habits) == (habit in _ADDING)]

    def rivals(self, habits: Habits) -> Iterator[Habits]:
        """The other habits under which the game reads differently, the most alike first."""
        present = {habit for _, habit in self._steps}
        telling = [habit for habit in Habit if habit in present]
        for size in range(1, len(telling) + 1):
            yield from (habits ^ set(changed) for changed in combinations(telling, size))
