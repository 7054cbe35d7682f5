"""The strategy `expert`: it judges the position after a move by what the next rolls can do to it.

The score is a weighted sum of features, each measured in fields. In their names, "any piece" leaves
out what is at stake, "few runners" counts an opponent by how likely it is to move a given piece,
and "own turn" counts only if the mover goes on. `benchmarks/fit_expert.py` fits the weights.
"""

from collections.abc import Callable, Iterator, Sequence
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
    "progress": (1.69, 0.01, 0.05),
    "delay": (-3.81, -0.04, 0.2),
    "risk passed": (0.7, -0.02, 0.03),
    "late risk passed": (1.91, -0.22, 0.11),
    "out of reach": (-0.66, 0.07, 0.08),
    "arrived": (-1.07, 0.08, 0.02),
    "lingering": (-1.32, 0.01, 0.03),
    "straggling": (-0.75, -0.13, 0.06),
    "depth": (0.52, 0.11, 0.01),
    "packing": (4.43, 0.07, 0.02),
    "front piece": (1.11, 0.05, -0.04),
    "extra roll": (2.82, -0.03, 0.11),
    "bonus": (1.49, -0.02, 0.0),
    "dice left": (1.83, -0.01, 0.03),
    "in yard": (0.91, 0.05, -0.23),
    "wait": (-0.08, -0.19, 0.16),
    "idle faces": (1.45, 0.0, -0.14),
    "runners": (-0.23, -0.1, -0.06),
    "rivals": (-0.27, -0.03, 0.03),
    "rivals far on": (-1.06, 0.1, 0.02),
    "rivals out": (-0.91, -0.04, -0.02),
    "rivals stuck": (0.84, -0.15, 0.03),
    "danger": (-0.45, -0.01, 0.02),
    "danger, few runners": (-0.72, -0.04, -0.02),
    "danger, lingering": (-0.23, -0.01, -0.03),
    "danger, own turn": (0.62, 0.0, -0.01),
    "entry": (-0.7, -0.01, -0.05),
    "entry, any piece": (-0.75, 0.01, -0.01),
    "entry, own turn": (0.91, 0.0, 0.04),
    "on a start field": (-0.8, 0.04, 0.04),
    "chased": (-0.76, 0.0, -0.06),
    "close": (-0.14, 0.03, -0.02),
    "close, few runners": (0.59, 0.0, -0.03),
    "close, own turn": (-0.27, 0.0, 0.01),
    "sheltered": (0.55, 0.07, -0.04),
    "prey": (0.64, 0.01, -0.03),
    "prey, few runners": (-0.44, 0.04, -0.05),
    "prey, own turn": (0.69, 0.01, -0.05),
    "prey, certain": (2.77, -0.03, -0.02),
    "chase": (0.23, 0.04, -0.02),
    "chase, any piece": (-0.13, -0.04, -0.03),
    "ambush, few runners": (1.19, -0.02, 0.0),
    "ambush, own turn": (-0.5, 0.04, -0.03),
    "ambush, any piece": (-1.15, -0.1, 0.0),
    "lurking": (0.42, -0.02, 0.01),
    "lurking, any piece": (0.68, 0.0, 0.01),
}
#: What the opponents' menaces add up to while none has a piece in the goal.
_MENACE = 10


class Feature(NamedTuple):
    name: str
    amount: Int
    #: What one of the amount is, in fields. Terms have whole numbers only, so it is kept apart.
    unit: float = 1


class Hunt(NamedTuple):
    """How likely the mover is to capture one opposing piece."""

    #: In its next turn.
    now: Int
    #: With the bonus or the die that it plays next.
    is_certain: Bool
    #: In two turns.
    chase: Int
    #: After the piece has moved on.
    ambush: Int
    #: The same, with a piece that lingers.
    lurking: Int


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
        self._any_stake = board.track / 3

    def features(self) -> Iterator[Feature]:
        yield from self._race()
        yield from self._rolls()
        yield from self._rivals()
        yield from self._dangers()
        if not self.prospects.is_crowded:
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
        late = [maximum(place - last // 3, 0) for place in passed]
        yield Feature("risk passed", _dot(passed, passed), self._crowd / (last + 1))
        yield Feature("late risk passed", _dot(late, late), self._crowd / (last + 1))
        yield Feature("out of reach", count(p > last for p in own.places), self._crowd * last / 5)
        yield Feature("arrived", count(map(board.arrived, own.places)), tables.stride)
        yield Feature("lingering", _dot(own.lingering, own.places), self._crowd)
        yield Feature("straggling", _dot(own.straggling, own.places), self._crowd)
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
        squares = [_dot(other.places, other.places) for other in others]
        yield Feature("rivals far on", _dot(menaces, squares), unit / self.board.last)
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
        goes_on, any_stake = self.move.keeps_turn, self._any_stake
        yield Feature("danger", danger, 1 / SURE)
        yield Feature("danger, few runners", _dot(urged, own.stakes), 1 / SURE / FULL_URGE)
        yield Feature("danger, lingering", _dot(walks, staying), 1 / SURE)
        yield Feature("danger, own turn", where(goes_on, danger, 0), 1 / SURE)
        yield Feature("entry", entry, 1 / SURE)
        yield Feature("entry, any piece", total(entries), any_stake / SURE)
        yield Feature("entry, own turn", where(goes_on, entry, 0), 1 / SURE)
        yield Feature("on a start field", _dot(on_start, staying), 1 / 10)
        unit = 1 / FULL_URGE / tables.spread**2
        yield Feature("chased", total(chased), unit * any_stake)
        yield Feature("close", total(close), unit * any_stake * FULL_URGE)
        yield Feature("close, few runners", total(pressed), unit * any_stake)
        at_risk = where(goes_on, _dot(close, own.stakes), 0)
        yield Feature("close, own turn", at_risk, unit * FULL_URGE)
        yield Feature("sheltered", _dot(own.sheltered, own.stakes), self._crowd / 3)

    def _threat(self, place: Int, is_sheltered: Bool) -> list[Int]:
        """To one piece: a walk, the same by urge, an entry, a start field, a walk of two turns,
        opponents close by, and those by urge."""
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
        hunts = [[self._hunt(other, n) for n in range(self.board.pieces)] for other in self.others]
        urges, again = [other.urge for other in self.others], self.move.extra_roll

        def loot(chance: Callable[[Hunt], Value]) -> list[Int]:
            rows = zip(self._menaces, self.others, hunts, strict=True)
            return [menace * _dot(list(map(chance, row)), o.stakes) for menace, o, row in rows]

        def hits(chance: Callable[[Hunt], Value]) -> Int:
            return total(chance(hunt) for row in hunts for hunt in row)

        now, unit = loot(lambda hunt: hunt.now), self._side / _MENACE
        yield Feature("prey", total(now), unit / SURE)
        yield Feature("prey, few runners", _dot(urges, now), unit / SURE / FULL_URGE)
        yield Feature("prey, own turn", where(again, total(now), 0), unit / SURE)
        yield Feature("prey, certain", total(loot(lambda hunt: hunt.is_certain)), unit)
        ambush, any_stake = (
            loot(lambda hunt: hunt.ambush),
            self._any_stake / self.prospects.spread**2,
        )
        unit /= self.prospects.spread**2
        yield Feature("chase", total(loot(lambda hunt: hunt.chase)), unit)
        yield Feature("chase, any piece", hits(lambda hunt: hunt.chase), any_stake)
        yield Feature("ambush, few runners", _dot(urges, ambush), unit / FULL_URGE)
        yield Feature("ambush, own turn", where(again, total(ambush), 0), unit)
        yield Feature("ambush, any piece", hits(lambda hunt: hunt.ambush), any_stake)
        yield Feature("lurking", total(loot(lambda hunt: hunt.lurking)), unit)
        yield Feature("lurking, any piece", hits(lambda hunt: hunt.lurking), any_stake)

    def _hunt(self, other: Colour, piece: int) -> Hunt:
        own, after = self.own, self.move.after
        is_prey = other.is_rival & not_(other.sheltered[piece])
        field = own.field_of(other, other.places[piece], is_prey)
        due = where(after.counter("bonus") > 0, after.counter("bonus"), [*after.pending, 0][0])
        ambushes = own.ambushes(field)
        return Hunt(
            now=own.walks_to(field) + own.enters_on(field),
            is_certain=own.is_short_of(field, due),
            chase=own.chases(field),
            ambush=total(ambushes),
            lurking=_dot(own.lingering, ambushes),
        )


def _dot(factors: Sequence[Value], amounts: Sequence[Int]) -> Int:
    """The sum of the products. A factor may be a condition."""
    pairs = zip(factors, amounts, strict=True)
    return total(where(f, n, 0) if is_bool(f) else f * n for f, n in pairs)  # type: ignore[arg-type]
