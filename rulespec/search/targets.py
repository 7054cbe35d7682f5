"""Turning any position that meets a goal into one that a short game can reach."""

from collections.abc import Callable
from itertools import combinations

import numpy as np

from rulespec.budget import Budget
from rulespec.position import settled
from rulespec.search.distance import ENTRY, Target
from rulespec.search.machine import Goal, Machine
from rulespec.terms.arrays import Array

_TRIALS = 64


def simplest(
    machine: Machine, wanted: Callable[[Array], Array], example: Array, budget: Budget
) -> Array:
    """Moves pieces towards the yard for as long as `wanted` holds of the position and step.

    `example` is a column of the machine's inputs.
    """
    board = machine.model.rules.board
    pieces = len(board.players) * board.pieces
    while True:
        budget.report("choosing a position to aim at")
        tried = _lowered(machine, example, pieces)
        tried = tried[:, wanted(tried) != 0]
        if not tried.shape[1]:
            return example
        places = tried[:pieces].astype(int)
        example = tried[:, (places + ENTRY * (places > 0)).sum(axis=0).argmin()]


def _lowered(machine: Machine, example: Array, pieces: int) -> Array:
    """The example with one or two pieces, or all that are out, further back."""
    out = np.flatnonzero(example[:pieces]).tolist()
    size = machine.model.rules.board.pieces
    by_player = [[i for i in out if i // size == player] for player in range(pieces // size)]
    groups = [*([i] for i in out), *map(list, combinations(out[:16], 2)), *by_player, out]
    tables = [np.empty((len(example), 0), example.dtype)]
    for group in filter(None, groups):
        shifts = np.arange(1, example[group].max() + 1, dtype=example.dtype)
        faces = machine.model.rules.faces if len(group) == 1 else example[-2:-1]
        for face in faces:
            table = np.repeat(example[:, None], len(shifts), axis=1)
            table[group] = np.maximum(table[group] - shifts, 0)
            table[-2] = face
            tables.append(table)
    return np.concatenate(tables, axis=1)


def as_target(machine: Machine, goal: Goal, example: Array, rng: np.random.Generator) -> Target:
    """The example, without the players whose pieces could stand almost anywhere."""
    board = machine.model.rules.board
    table = np.tile(example[:, None, None], (1, len(board.players), _TRIALS))
    for player in board.players:
        rows = slice(player * board.pieces, (player + 1) * board.pieces)
        table[rows, player] = rng.integers(board.last + 1, size=(board.pieces, _TRIALS))
    wanted = goal.term & machine.model.allowed if goal.on_step else goal.term
    holds = machine.kernel([wanted], True)(table.reshape(len(table), -1)).reshape(-1, _TRIALS)
    cares = holds.mean(axis=1) < 0.5
    return Target(settled(machine.position(example)), tuple(cares.tolist()))
