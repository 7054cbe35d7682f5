"""Native play in many styles, which comes by positions that fair dice seldom bring.

In each round a lane tries several rolls and choices, and plays the one that its player likes
best. So it chooses its dice too: one player races home while another never leaves the yard.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rulespec.engines.search.machine import CHANCE, MOVE, STATE, Machine
from rulespec.engines.search.tree import Tree
from rulespec.game.board import START, YARD
from rulespec.game.events import fired
from rulespec.game.step import Step
from rulespec.model.model import Model
from rulespec.terms import Bool, Value, all_of, any_of, total, variable, where
from rulespec.terms.arrays import Array
from rulespec.terms.native.kernel import Kernel

LANES, TRIES = 512, 12
#: The rounds between two calls of `branch_off`.
SPELL = 8
_WHOLE_GAMES = LANES // 4
_STEPS_BACK = (0, 0, 0, 1, 1, 2, 3, 4, 6, 8, 12, 16, 24)
_STRONGEST = 4  # weight of a trait

#: Styles that random weights would seldom give, as the weight of each trait.
_TEMPERS: Sequence[dict[str, int]] = (
    {},
    {},
    {"long": 2, "keeps-turn": 3, "enter": 4, "pass": -4, "arrives": 4},
    {"long": 2, "keeps-turn": 3, "front": 2, "enter": -2, "arrives": 4},
    {"pass": 4, "enter": -4, "short": 2, "keeps-turn": -3},
    {"pass": 3, "enter": 1, "short": 2, "rear": 1, "keeps-turn": -1},
    {"joins": 4, "parts": -4, "enter": 2, "short": 1, "pass": 2},
    {"joins": 4, "parts": -4, "enter": 3, "rear": 1, "keeps-turn": 2},
    {"capture": 4, "nears": 2, "enter": 2, "keeps-turn": 1},
)


def _traits(step: Step) -> dict[str, Bool]:
    """What a player may like or dislike about a step."""
    board, candidate, moves = step.board, step.candidate, step.travels
    origin, target = candidate.origin, candidate.target
    staying = [
        (place, stays & (place != YARD) & (place != board.last))
        for place, stays in candidate.others
    ]
    rivals = [
        (board.seen_by(step.mover, other, place), is_other & board.on_track(place))
        for other, is_other in enumerate(step.throw.foreign)
        for place in step.before.pieces[other]
    ]
    of_moves = {
        "short": target <= origin + 2,
        "long": target >= origin + 5,
        "front": all_of(where(stays, place <= origin, True) for place, stays in staying),
        "rear": all_of(where(stays, place >= origin, True) for place, stays in staying),
        "joins": any_of(stays & (place == target) for place, stays in staying),
        "parts": any_of(stays & (place == origin) for place, stays in staying),
        "nears": any_of(is_out & (at > target) & (at <= target + 6) for at, is_out in rivals),
        "leaves-start": origin == START,
        "turns-in": board.in_goal(target),
        "arrives": board.arrived(target),
        "is-safe": step.rules.is_safe(target),
    }
    of_steps = {"keeps-turn": step.keeps_turn, "ends-game": step.ends_game}
    return fired(step) | of_steps | {name: moves & holds for name, holds in of_moves.items()}


class Tried(NamedTuple):
    """The attempts of one round, which need not be allowed. Each has a column of the tables."""

    inputs: Array
    observed: Array
    #: For each lane. Attempt n was made in lane n % LANES.
    nodes: Array

    def cases(self, columns: Array) -> Array:
        """Those of some attempts: a row of nodes, and one of chances."""
        return np.stack([self.nodes[columns % LANES], self.inputs[CHANCE, columns]])


class Player:
    """The compiled step. It also gives what is `observed` of each attempt."""

    def __init__(self, model: Model, machine: Machine, observed: Sequence[Value] = ()) -> None:
        self.model, self.machine = model, machine
        system, step = machine.system, model.step
        self.traits = {name: t for name, t in _traits(step).items() if not isinstance(t, bool)}
        weights = [variable(f"w{n}", -_STRONGEST, _STRONGEST) for n in range(len(self.traits))]
        pairs = zip(self.traits.values(), weights, strict=True)
        liking = total(where(trait, weight, 0) for trait, weight in pairs)
        liking += _STRONGEST * len(weights) + 1
        is_step = where(step.passes, step.allowed, system.listed) & system.stays_in_range
        own = [where(is_step, liking, 0), where(step.passes, 0, step.choice), model.before.over]
        successor = system.canonical(system.successor)
        self.kernel = Kernel([*system.inputs, *weights], [*own, *successor, *observed])

    def observe(self, inputs: Array) -> Array:
        """For a table of the machine's inputs."""
        weights = np.zeros((len(self.traits), inputs.shape[1]), inputs.dtype)
        return self.kernel(np.vstack([inputs, weights]))[3 + len(self.machine.start) :]

    def styles(self, lanes: int, rng: np.random.Generator) -> Array:
        """The weights by lane, player and trait. The players of a lane share some likings."""
        players, traits = len(self.model.rules.board.players), len(self.traits)
        tempers = np.array([[temper.get(name, 0) for name in self.traits] for temper in _TEMPERS])
        whims = np.array([-4, -2, -1, 1, 2, 4, *[0] * 34])
        weights = tempers[rng.integers(len(tempers), size=(lanes, players))]
        weights += whims[rng.integers(len(whims), size=(lanes, players, traits))]
        weights += whims[rng.integers(len(whims), size=(lanes, 1, traits))]
        return weights.clip(-_STRONGEST, _STRONGEST).astype(np.int8)


class Play:
    """`LANES` games at once, which all begin at the opening. Every step goes into the tree."""

    def __init__(self, player: Player, tree: Tree, rng: np.random.Generator) -> None:
        self.player, self.tree, self.rng = player, tree, rng
        self.nodes = np.zeros(LANES, int)
        #: Whether each lane's game had ended before the last round.
        self.is_over = np.zeros(LANES, bool)
        self._styles = player.styles(LANES, rng)
        self._lanes = np.arange(LANES)
        rows = player.model.rows
        self._turn = rows.turn
        self._dictating = [rows.counters[name] for name in player.model.rules.dictating]

    def branch_off(self, nodes: Array, weights: Array | None = None) -> None:
        """Some lanes go back to these nodes, or to a few steps before, and play in new styles.

        The first lanes play whole games instead, as do all if there are no nodes.
        """
        rng = self.rng
        stays = (self._lanes < _WHOLE_GAMES) | (len(nodes) == 0)
        lanes = np.flatnonzero(self.is_over | (rng.random(LANES) < np.where(stays, 0.03, 0.4)))
        self.nodes = np.where(self.is_over, 0, self.nodes)
        self._styles[lanes] = self.player.styles(len(lanes), rng)
        if len(lanes := lanes[~stays[lanes]]):
            chosen = rng.choice(
                nodes, len(lanes), p=None if weights is None else weights / weights.sum()
            )
            self.nodes[lanes] = self.tree.earlier(chosen, rng.choice(_STEPS_BACK, len(lanes)))

    def round(self) -> Tried:
        table, nodes = self._attempts(), self.nodes
        result = self.player.kernel(table)
        end = 3 + len(self.player.machine.start)
        liking, choices, is_over = result[:3]
        best = liking.reshape(TRIES, LANES).argmax(axis=0) * LANES + self._lanes
        lanes = np.flatnonzero(liking[best])
        best = best[lanes]
        moves = np.stack([table[end - 3, best], choices[best]])
        self.nodes, self.is_over = nodes.copy(), is_over[:LANES] != 0
        self.nodes[lanes] = self.tree.add(nodes[lanes], moves, result[3:end].take(best, axis=1))
        return Tried(table[: end - 1], result[end:], nodes)

    def _attempts(self) -> Array:
        machine, states = self.player.machine, self.tree.states[self.nodes].T
        table = np.empty((len(self.player.kernel.inputs), TRIES, LANES), machine.dtype)
        inputs, weights = table[: len(states) + 2], table[len(states) + 2 :]
        inputs[STATE] = np.ascontiguousarray(states)[:, None]
        drawn = self.rng.integers(len(machine.moves), size=(TRIES, LANES))
        inputs[MOVE] = machine.move_rows.take(drawn, axis=1)
        # Where nothing is rolled all chances are one case, so only the first is used.
        inputs[CHANCE][:, states[self._dictating].any(axis=0)] = machine.moves[0][0]
        weights[:] = self._styles[self._lanes, states[self._turn]].T.copy()[:, None]
        return table.reshape(len(table), -1)
