"""The order in which sides finish. Positions do not hold it, so it is read off the game."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from rulespec.game.board import board_of
from rulespec.game.rule import Counter, Rule
from rulespec.game.step import Move
from rulespec.game.variant import Variant
from rulespec.terms import Int, count, maximum, pick, total, where
from rulespec.terms.arrays import Array


class Places(Rule):
    """For native games: counters with each side's place, from 1, or 0 until it has finished."""

    def counters(self) -> Iterator[Counter]:
        sides = range(len(self.board.sides) if self.variant.play_on else 0)
        yield from (Counter(f"_place{n}", len(sides), partial(self._next, n)) for n in sides)

    def _next(self, side: int, move: Move) -> Int:
        before, player = move.before, self.board.sides[side][0]
        kept = maximum(before.counter(f"_place{side}"), 1)  # it may have won in the opening
        ahead = count(before.won(other[0]) for other in self.board.sides if player not in other)
        place: Int = where(move.after.won(player), where(before.won(player), kept, ahead + 1), 0)
        return place


def outcome(move: Move) -> Int:
    """Of a game's last step: the winning side, or with `play_on` each side's place as a digit."""
    sides = move.board.sides
    if not move.rules.variant.play_on:
        numbers = [sides.index(move.board.side_of(player)) for player in move.board.players]
        side: Int = pick(move.winner, numbers)
        return side
    base = len(sides) + 1
    return total(move.after.counter(f"_place{n}") * base**n for n in range(len(sides)))


def ranked(variant: Variant, outcomes: Array) -> Array:
    """The side by place and game. Only `play_on` has more than one place."""
    if not variant.play_on:
        return outcomes[None]
    sides = len(board_of(variant).sides)
    digits = outcomes // (sides + 1) ** np.arange(sides)[:, None] % (sides + 1)
    return np.argsort(np.where(digits > 0, digits, sides + 1), axis=0, kind="stable")


def tally_places(variant: Variant, order: Array, shifts: Array) -> Array:
    """The number of games by place, side and shift, given how they are `ranked`."""
    sides, players = len(board_of(variant).sides), variant.players
    counts = [np.bincount(row * players + shifts, minlength=sides * players) for row in order]
    return np.array(counts).reshape(len(order), sides, players)
