"""The strategy `expert`: it judges the position after a move by what the next rolls can do to it.

The score is a weighted sum of features, each measured in fields. `benchmarks/fit_expert.py` fits
the weights.
"""

from collections.abc import Iterator, Sequence
from functools import reduce
from math import exp
from typing import NamedTuple

from rulespec.expressions.language import MAX_NUMBER
from rulespec.game.board import START, YARD
from rulespec.game.step import Move
from rulespec.players.colour import FULL_URGE, Colour
from rulespec.players.prospects import PARTS, SURE, looked_up, prospects_of
from rulespec.support.caching import cached
from rulespec.terms import (
    Bool,
    Int,
    Value,
    all_of,
    among,
    any_of,
    as_int,
    clamp,
    count,
    is_bool,
    maximum,
    minimum,
    not_,
    total,
    where,
)

#: By feature: its weight, and what is added for each level of `stage` and of `lead`.
WEIGHTS: dict[str, tuple[float, float, float]] = {
    "progress": (1, 0, 0),
    "delay": (-0.41, -0.02, -0.03),
    "risk passed": (1.11, -0.04, 0.05),
    "middle risk passed": (0.39, -0.12, -0.01),
    "late risk passed": (1.19, -0.34, -0.04),
    "out of reach": (-0.31, 0.02, 0.01),
    "arrived": (-0.9, 0.03, 0.01),
    "lingering": (-0.58, -0.0, 0.01),
    "depth": (0.15, 0.18, -0.06),
    "packing": (1, 0, 0),
    "front piece": (1, 0, 0),
    "extra roll": (1, 0, 0),
    "bonus": (1, 0, 0),
    "dice left": (1, 0, 0),
    "in yard": (-0.2, 0, 0),
    "wait": (-1.95, -0.02, 0.06),
    "idle faces": (-0.75, -0.0, -0.03),
    "runners": (-0.22, -0.03, -0.12),
    "rivals": (-0.56, 0.03, 0.03),
    "rivals out": (0.63, -0.22, -0.01),
    "rivals stuck": (1.06, -0.07, 0.01),
    "danger": (-0.18, -0.02, 0.0),
    "danger, few runners": (-0.58, -0.03, 0.03),
    "danger, lingering": (-0.16, -0.05, 0.04),
    "danger, own turn": (0.37, 0.0, -0.02),
    "entry": (-0.58, -0.01, -0.01),
    "entry, any piece": (-0.47, -0.06, 0.03),
    "entry, own turn": (0.69, 0.04, -0.04),
    "on a start field": (-0.41, 0.02, 0.07),
    "chased": (-0.14, 0.01, 0.01),
    "chased, any piece": (-0.35, -0.04, -0.01),
    "close": (-0.44, 0.01, 0.02),
    "close, few runners": (0.52, -0.01, -0.04),
    "close, own turn": (-0.25, -0.03, 0.03),
    "sheltered": (0.3, 0, 0),
    "prey": (0.37, -0.02, -0.01),
    "prey, fleeing": (-0.21, 0.07, -0.05),
    "prey, own turn": (0.3, 0.06, -0.04),
    "prey, certain": (0.7, 0, 0),
    "chase": (0.17, 0.02, -0.03),
    "ambush": (-0.13, 0.02, -0.08),
    "ambush, fleeing": (0.59, 0.02, -0.01),
    "ambush, lingering": (0.59, -0.05, 0.02),
}
_MENACE = 10


class Feature(NamedTuple):
    name: str
    amount: Int
    #: What one of the amount is, in fields. Terms have whole numbers only, so it is kept apart.
    unit: float = 1


def score(move: Move) -> Int:
    outlook = Outlook(move)
    points = MAX_NUMBER / (30 * outlook.full_standing)  # for a field: as fine as the limit allows
    parts = []
    for name, amount, unit in outlook.features():
        factors = [round(weight * unit * points) for weight in WEIGHTS[name]]
        parts.append(amount * _dot(factors, outlook.levels))
    judged = clamp(total(parts), 1 - MAX_NUMBER, MAX_NUMBER - 1)
    unless_won = where(move.after.over, -MAX_NUMBER, judged)
    found: Int = where(move.after.won(move.mover), MAX_NUMBER, unless_won)
    return found


class Outlook:
    """The position after a move, as the mover sees it."""

    def __init__(self, move: Move) -> None:
        self.move, self.rules, self.board = move, move.rules, move.board
        self.prospects = tables = prospects_of(move.rules)
        board, turns = self.board, self.board.players
        self.own, *self.others = (Colour(move.after, move.mover, n) for n in turns)
        self._own_before, *self._others_before = (Colour(move.before, move.mover, n) for n in turns)
        #: About the standing of a player who has finished.
        self.full_standing = board.pieces * (2 * board.last + tables.entry_wait / 3 + tables.turn)
        #: The players of a side, and the opposing pieces that there are for each field.
        self._side = len(turns) / len(board.sides)
        self._crowd = (len(turns) - self._side) * board.pieces / board.ring

    def features(self) -> Iterator[Feature]:
        yield from self._race()
        yield from self._rolls()
        yield from self._rivals()
        yield from self._dangers()
        yield from self._prey()

    # Who leads. This is judged before the move, so that all moves are weighed alike.

    @cached
    def levels(self) -> tuple[Int, Int, Int]:
        """1; the stage, from -3 to 3 as the mover gets on; and its lead, from -3 to 3."""
        own = self._own_before.standing
        stage = self._level(own, [0.14, 0.23, 0.32, 0.42, 0.54, 0.68])
        lead = self._level(own - self._best, [-0.25, -0.13, -0.04, 0.06, 0.17, 0.3])
        return 1, stage - 3, lead - 3

    @cached
    def _best(self) -> Int:
        standings: list[Int] = [where(o.is_rival, o.standing, 0) for o in self._others_before]
        return reduce(maximum, standings)

    def _level(self, standing: Int, shares: Sequence[float]) -> Int:
        return count(standing >= round(share * self.full_standing) for share in shares)

    @cached
    def _menaces(self) -> list[Int]:
        """For each other player, how much its fields matter: about `_MENACE` for all together.

        It is the player's share of the opponents' chances, and more with pieces in the goal.
        """
        gaps = range(round(self.full_standing / 2))
        odds_by_gap = [round(12 * exp(-5.5 * gap / self.full_standing)) for gap in gaps]
        others, pieces = self._others_before, self.board.pieces
        is_alive = [o.is_rival & not_(o.scene.finished(o.player)) for o in others]
        odds = [
            where(counts, looked_up([*odds_by_gap, 1], self._best - other.standing), 0)
            for other, counts in zip(others, is_alive, strict=True)
        ]
        whole = maximum(total(odds), 1) * (3 * pieces)
        parts = [n * (3 * pieces + 4 * o.in_goal) for n, o in zip(odds, others, strict=True)]
        steps = range(1, 4 * _MENACE, 2)  # terms cannot divide, so the quotient is counted
        return [count(2 * _MENACE * part >= n * whole for n in steps) for part in parts]

    # The features

    def _race(self) -> Iterator[Feature]:
        """How far the mover's side has come, and how much of the risk is behind it."""
        board, tables, own = self.board, self.prospects, self.own
        partners = [where(other.is_rival, 0, other.worth) for other in self.others]
        yield Feature("progress", total([*own.places, *partners]))
        yield Feature("delay", total(looked_up(tables.delay, p) for p in own.places), 1 / PARTS)
        first, last = tables.exposed
        passed = [clamp(place, max(0, first - 1), last + 1) for place in own.places]
        for name, thirds in ("risk passed", 0), ("middle risk passed", 1), ("late risk passed", 2):
            beyond = [maximum(place - last * thirds // 3, 0) for place in passed]
            yield Feature(name, _dot(beyond, beyond), self._crowd / (last + 1))
        yield Feature("out of reach", count(p > last for p in own.places), self._crowd * last / 5)
        yield Feature("arrived", count(map(board.arrived, own.places)), tables.stride)
        yield Feature("lingering", _dot(own.lingering, own.places), self._crowd)
        if not board.has_finish:
            depth = total(maximum(place - board.track, 0) for place in own.places)
            yield Feature("depth" if self.rules.variant.goal_jump else "packing", depth)
        if tables.needed < board.pieces:
            yield Feature("front piece", reduce(maximum, own.places))

    def _rolls(self) -> Iterator[Feature]:
        """The rolls that the mover has earned, and those that it will waste."""
        tables, own, after = self.prospects, self.own, self.move.after
        yield Feature("extra roll", as_int(self.move.extra_roll), tables.turn)
        yield Feature("bonus", after.counter("bonus"))
        yield Feature("dice left", total(after.pending))
        yield Feature("in yard", count(place == YARD for place in own.places), tables.entry_wait)
        yield Feature("wait", total(looked_up(tables.wait, p) for p in own.places), 1 / PARTS)
        idle = [where(self._can_play(f), 0, round(SURE * p)) for f, p in tables.die.items()]
        yield Feature("idle faces", total(idle), tables.stride / SURE)
        yield Feature("runners", minimum(own.runners, 2), tables.stride)

    def _can_play(self, face: int) -> Bool:
        """At a glance: by a lone piece's moves, and the goal's slots that are taken."""
        board, places = self.board, self.own.places
        slots = [] if board.has_finish else [where(board.in_goal(p), p, -1) for p in places]
        return any_of(
            among(place, self.prospects.usable[face]) & all_of(s - place != face for s in slots)
            for place in places
        )

    def _rivals(self) -> Iterator[Feature]:
        """What is left to the opponents."""
        others, menaces, unit = self.others, self._menaces, self._side / _MENACE
        yield Feature("rivals", _dot(menaces, [other.worth for other in others]), unit)
        out = [other.runners for other in others]
        yield Feature("rivals out", _dot(menaces, out), unit * self.prospects.stride)
        stuck = [other.runners == 0 for other in others]
        yield Feature("rivals stuck", _dot(stuck, menaces), unit * self.prospects.entry_wait / 2)

    def _dangers(self) -> Iterator[Feature]:
        """The chance that each of the mover's pieces is captured, times what that costs."""
        own, tables = self.own, self.prospects
        threats = map(self._threat, own.places, own.sheltered)
        walks, urged, entries, on_start, chased, close, pressed = zip(*threats, strict=True)
        staying = [where(s, stake, 0) for s, stake in zip(own.lingering, own.stakes, strict=True)]
        danger, entry = _dot(walks, own.stakes), _dot(entries, own.stakes)
        goes_on, any_stake = self.move.keeps_turn, self.board.track / 3
        yield Feature("danger", danger, 1 / SURE)
        yield Feature("danger, few runners", _dot(urged, own.stakes), 1 / SURE / FULL_URGE)
        yield Feature("danger, lingering", _dot(walks, staying), 1 / SURE)
        yield Feature("danger, own turn", where(goes_on, danger, 0), 1 / SURE)
        yield Feature("entry", entry, 1 / SURE)
        yield Feature("entry, any piece", total(entries), any_stake / SURE)
        yield Feature("entry, own turn", where(goes_on, entry, 0), 1 / SURE)
        yield Feature("on a start field", _dot(on_start, staying), 1 / 10)
        unit = 1 / FULL_URGE / tables.spread**2
        yield Feature("chased", _dot(chased, own.stakes), unit)
        yield Feature("chased, any piece", total(chased), unit * any_stake)
        yield Feature("close", total(close), unit * any_stake * FULL_URGE)
        yield Feature("close, few runners", total(pressed), unit * any_stake)
        yield Feature(
            "close, own turn", where(goes_on, _dot(close, own.stakes), 0), unit * FULL_URGE
        )
        yield Feature("sheltered", _dot(own.sheltered, own.stakes), self._crowd / 3)

    def _threat(self, place: Int, is_sheltered: Bool) -> list[Int]:
        """To one piece: by a walk, the same by urge, by an entry, in two turns, and by a start."""
        overrides = self.rules.variant.entry_overrides == "always"
        rows = []
        for other in self.others:
            met = other.field_of(self.own, place, other.is_rival)
            is_open = not_(is_sheltered) | (overrides and met == START)
            field = other.field_of(self.own, place, other.is_rival & not_(is_sheltered))
            walk, entry = other.walks_to(field), where(is_open, other.enters_on(met), 0)
            chased, on_start = other.urge * other.chases(field), is_open & (met == START)
            close = total(other.ambushes(field))
            rows.append(
                [walk, other.urge * walk, entry, on_start, chased, close, other.urge * close]
            )
        return [total(column) for column in zip(*rows, strict=True)]

    def _prey(self) -> Iterator[Feature]:
        """The chance that the mover captures each opposing piece, times what that is worth."""
        rows = list(map(self._hunt, self.others))
        now, later, ambush, patient, certain = (
            [menace * loot for menace, loot in zip(self._menaces, column, strict=True)]
            for column in zip(*rows, strict=True)
        )
        urges, unit = [other.urge for other in self.others], self._side / _MENACE
        yield Feature("prey", total(now), unit / SURE)
        yield Feature("prey, fleeing", _dot(urges, now), unit / SURE / FULL_URGE)
        yield Feature("prey, own turn", where(self.move.extra_roll, total(now), 0), unit / SURE)
        yield Feature("prey, certain", total(certain), unit)
        unit /= self.prospects.spread**2
        yield Feature("chase", total(later), unit)
        yield Feature("ambush", total(ambush), unit)
        yield Feature("ambush, fleeing", _dot(urges, ambush), unit / FULL_URGE)
        yield Feature("ambush, lingering", total(patient), unit)

    def _hunt(self, other: Colour) -> list[Int]:
        """One player's stakes, by the chance of a hit: next turn, in two turns, after it has moved,
        the same by a piece that lingers, and with the bonus or the die that is played next."""
        own, after, rows = self.own, self.move.after, []
        due = where(after.counter("bonus") > 0, after.counter("bonus"), [*after.pending, 0][0])
        for place, is_sheltered in zip(other.places, other.sheltered, strict=True):
            field = own.field_of(other, place, other.is_rival & not_(is_sheltered))
            now, ambushes = own.walks_to(field) + own.enters_on(field), own.ambushes(field)
            patient, certain = _dot(own.lingering, ambushes), own.is_short_of(field, due)
            rows.append([now, own.chases(field), total(ambushes), patient, certain])
        return [_dot(column, other.stakes) for column in zip(*rows, strict=True)]


def _dot(factors: Sequence[Value], amounts: Sequence[Int]) -> Int:
    """The sum of the products. A factor may be a condition."""
    pairs = zip(factors, amounts, strict=True)
    return total(where(f, n, 0) if is_bool(f) else f * n for f, n in pairs)  # type: ignore[arg-type]
