"""How far a position is from a target: the estimate that guides the beam.

It is traced and compiled like the rules. A poor estimate costs time, never a wrong answer.
"""

from collections.abc import Sequence
from functools import reduce
from random import Random
from typing import NamedTuple

from rulespec.board import YARD
from rulespec.model import Model
from rulespec.native.kernel import Kernel
from rulespec.position import Position
from rulespec.terms import (
    Bool,
    Int,
    any_of,
    as_int,
    maximum,
    pick,
    total,
    variable,
    where,
)

#: Entering takes a roll of its own, so it counts as this many fields more.
ENTRY = 5
_CAPTURE = 24
_HOPELESS = 300


class Target(NamedTuple):
    position: Position[int]
    #: For each player, whether it matters where its pieces stand.
    cares: tuple[bool, ...]


class Style(NamedTuple):
    """Restarts vary these, because no one setting suits every target."""

    #: A player is hurried if it has less than 1/pace of the longest way left.
    pace: int
    #: What each field of such a shortfall costs.
    hurry: int
    #: The beam spreads over at least this many scores, which keeps slower games alive.
    tiers: int = 1


def worth(place: Int) -> Int:
    value: Int = where(place == YARD, 0, place + ENTRY)
    return value


class Distance:
    """A kernel that gives each lane a score, and a hash by which repeats are dropped."""

    def __init__(self, model: Model) -> None:
        self.board = board = model.rules.board
        self.pieces = model.before.pieces
        wanted = model.rules.any_position("target_").pieces
        cares = [variable(f"cares{player}", 0, 1) for player in board.players]
        pace, hurry = variable("pace", 1, 8), variable("hurry", 0, 4)
        score = self._score(wanted, [care == 1 for care in cares], pace, hurry)
        factors = Random(0)
        limit = (1 << 30) // (len(model.state) * max(board.last, 60))
        digest = total(number * factors.randrange(limit // 2, limit) for number in model.state)
        uniforms = [*(place for row in wanted for place in row), *cares, pace, hurry]
        self.kernel = Kernel(model.state, [score, digest], uniforms)

    @staticmethod
    def uniforms(target: Target, style: Style) -> list[int]:
        return [
            *(place for row in target.position.pieces for place in row),
            *target.cares,
            *style[:2],
        ]

    def _score(
        self, wanted: Sequence[Sequence[Int]], cares: list[Bool], pace: Int, hurry: Int
    ) -> Int:
        ways, captures = zip(*(self._way(p, wanted[p]) for p in self.board.players), strict=True)
        ways = tuple(where(care, way, 0) for care, way in zip(cares, ways, strict=True))
        longest = reduce(maximum, ways)
        scores = []
        for pieces, care, way, capture in zip(self.pieces, cares, ways, captures, strict=True):
            # A player on the track must move each turn. With too little way left, it would
            # run past its target before the others reach theirs.
            must_move = any_of(map(self.board.on_track, pieces))
            shortfall = where(must_move, maximum(0, longest - pace * way), 0)
            drift = total(place != YARD for place in pieces)
            scores.append(where(care, 4 * (way + capture) + hurry * shortfall, drift))
        return total(scores)

    def _way(self, player: int, wanted: Sequence[Int]) -> tuple[Int, Int]:
        """The fields that a player has to go, and the cost of the captures that it needs.

        Pieces are matched to targets from the front. One that is past its target has to be
        captured and start again.
        """
        surplus: Int = 0
        covered, costs = [], []
        for index, place in reversed(list(enumerate(self.pieces[player]))):
            too_far = place > pick(surplus, wanted[index:])
            covered.append(where(too_far, 0, worth(place)))
            cost = where(self.board.in_goal(place), _HOPELESS, _CAPTURE)
            costs.append(where(too_far, cost, 0))
            surplus += as_int(too_far)
        return total(map(worth, wanted)) - total(covered), total(costs)
