"""The traced step, run on tables of positions: a row for each number, a lane for each position."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from rulespec.model import Model
from rulespec.native.kernel import ALIGN, Kernel
from rulespec.position import Position
from rulespec.terms import Bool, Term, Value, sort
from rulespec.terms.arrays import Array, dtype_for

#: The face and the choice of each step. A choice counts pieces in ascending order.
Path = list[tuple[int, int]]

_CHUNK = 1 << 17  # lanes at a time, which bounds memory


class Goal(NamedTuple):
    """A traced condition."""

    term: Bool
    on_step: bool


class Layer(NamedTuple):
    """Positions, each with the lane of the layer before that it came from, and by which move."""

    states: Array
    parents: Array
    moves: Array

    def only(self, lanes: Array) -> "Layer":
        return Layer(self.states.take(lanes, axis=1), self.parents[lanes], self.moves[lanes])


class Machine:
    def __init__(self, model: Model) -> None:
        self.model = model
        self.rows = [*model.state, *model.selectors]
        self.inputs = [*self.rows, model.face, model.choice]
        self.dtype = dtype_for(self.inputs)
        choices = range(len(model.options.walks))
        self.moves = [(face, choice) for face in model.rules.faces for choice in choices]
        self.move_rows = np.array(self.moves, self.dtype).T
        #: Whether a step has led out of the variables' ranges. Such positions are dropped.
        self.left_range = False
        self._kernels: dict[tuple[int, ...], Kernel] = {}

    @cached_property
    def stepper(self) -> Kernel:
        """The successor's rows, then whether the step is listed, then whether it is in range."""
        model = self.model
        after = model.step.after.position
        after = after._replace(pieces=tuple(map(sort, after.pieces)))
        outputs = [*after.flat(), *model.selectors, model.step.listed, model.stays_in_range]
        return Kernel(self.inputs, outputs)

    def kernel(self, outputs: Sequence[Value], on_step: bool) -> Kernel:
        key = (on_step, *map(id, outputs))  # the kernel keeps the outputs alive
        if key not in self._kernels:
            self._kernels[key] = Kernel(self.inputs if on_step else self.rows, outputs)
        return self._kernels[key]

    def table(self, positions: Sequence[Position[int]]) -> Array:
        return np.array([position.flat() for position in positions], self.dtype).T.copy()

    def column(self, values: Mapping[str, int]) -> Array:
        """The inputs, from the values of their variables by name."""
        numbers = [values[v.name] if isinstance(v, Term) else v for v in self.inputs]
        return np.array(numbers, self.dtype)

    def position(self, column: Array) -> Position[int]:
        return self.model.rules.opening.refilled(column.tolist())

    def fan_out(self, states: Array) -> Array:
        """Every move from every position, as an array of row, move and padded lane."""
        rows, lanes = states.shape
        padded = -(-lanes // ALIGN) * ALIGN
        table = np.zeros((rows + 2, len(self.moves), padded), self.dtype)
        table[:rows, :, :lanes] = states[:, None, :]
        table[rows:] = self.move_rows[:, :, None]
        return table

    def successors(self, states: Array) -> Layer:
        table = self.fan_out(states)
        result = self.stepper(table.reshape(len(table), -1))
        listed, in_range = result[-2:].reshape(2, *table.shape[1:])[:, :, : states.shape[1]] != 0
        self.left_range |= bool((listed & ~in_range).any())
        moves, parents = np.nonzero(listed & in_range)
        after = result[:-2].take(moves * table.shape[2] + parents, axis=1)
        return Layer(after.astype(self.dtype, copy=False), parents, moves)

    def chunks(self, lanes: int) -> list[slice]:
        """Slices of positions whose fan-out is of a comfortable size."""
        size = max(ALIGN, _CHUNK // len(self.moves) // ALIGN * ALIGN)
        return [slice(at, at + size) for at in range(0, lanes, size)]

    def meets(self, goal: Goal, states: Array) -> Array:
        """By move and lane, whether the goal is met. A goal on positions has one row."""
        if not goal.on_step:
            return np.not_equal(self.kernel([goal.term], False)(states), 0)
        kernel, table = (
            self.kernel([goal.term & self.model.step.listed], True),
            self.fan_out(states),
        )
        met = kernel(table.reshape(len(table), -1)).reshape(table.shape[1:])
        return np.not_equal(met[:, : states.shape[1]], 0)

    def first_hit(self, goal: Goal, states: Array) -> tuple[int, Path] | None:
        """The first lane that meets the goal, and the step with which it does."""
        for chunk in self.chunks(states.shape[1]):
            met = self.meets(goal, states[:, chunk])
            if met.any():
                lane = int(met.any(axis=0).argmax())
                last_step = [self.moves[met[:, lane].argmax()]] if goal.on_step else []
                return chunk.start + lane, last_step
        return None

    def path_to(self, layers: Sequence[Layer], lane: int) -> Path:
        """How the last layer's lane came about from the first layer."""
        path = []
        for layer in reversed(layers[1:]):
            path.append(self.moves[layer.moves[lane]])
            lane = layer.parents[lane]
        return path[::-1]


def root(state: Array) -> Layer:
    return Layer(state, np.zeros(1, int), np.zeros(1, int))
