"""Beam search: step by step, keep the positions that look nearest to a target."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from rulespec.budget import Budget
from rulespec.search.distance import Distance, Style, Target
from rulespec.search.machine import Machine, Path, root
from rulespec.terms.arrays import Array

#: Gives the first lane of a table that meets a goal, and the step with which it does, if any.
Arrival = Callable[[Array], tuple[int, Path] | None]

_TABLE = 1 << 20


class Beam:
    def __init__(self, machine: Machine, start: Array, budget: Budget) -> None:
        self.machine, self.start, self.budget = machine, start, budget
        variant = machine.model.rules.variant
        board = machine.model.rules.board
        self._typical_work = 5000 * board.pieces * board.last
        #: Steps without coming nearer after which a search gives up.
        self.patience = 40 + 2 * variant.players * variant.tries

    @cached_property
    def distance(self) -> Distance:
        return Distance(self.machine.model)

    def search(
        self,
        arrived: Arrival,
        target: Target,
        width: int,
        style: Style,
        salt: int,
        shorter_than: float = np.inf,
    ) -> Path | None:
        """A path to any position on the way that meets the goal. `salt` breaks ties."""
        uniforms = Distance.uniforms(target, style)
        for kernel in (self.machine.stepper, self.distance.kernel):
            kernel.expect(self._typical_work)
        layers = [root(self.start)]
        visited = np.zeros(_TABLE, np.uint32)
        best, stalled = np.inf, 0
        while stalled < self.patience and len(layers) <= shorter_than:
            self.budget.report(f"searching {width:,} games abreast, at roll {len(layers)}")
            if hit := arrived(layers[-1].states):
                return self.machine.path_to(layers, hit[0]) + hit[1]
            found = self.machine.successors(layers[-1].states)
            scores, digests = self.distance.kernel(found.states, uniforms)
            lanes = _nearest(scores, _mixed(digests, salt), visited, width, width // style.tiers)
            if not len(lanes):
                break
            layers.append(found.only(lanes))
            nearest = scores[lanes[0]]
            best, stalled = min(best, nearest), 0 if nearest < best else stalled + 1
        return None


def arrival_at(column: Array, states: Array) -> tuple[int, Path] | None:
    """The `Arrival` for one position."""
    lanes = np.flatnonzero((states == column).all(axis=0))
    return (int(lanes[0]), []) if len(lanes) else None


def _nearest(scores: Array, digests: Array, visited: Array, width: int, tier: int) -> Array:
    """The lanes of the best new positions, at most `tier` of one score. It marks them visited."""
    new = np.flatnonzero(visited[digests % _TABLE] != digests)
    if not len(new):
        return new
    keys = scores[new].astype(np.int64) << 32 | digests[new]
    order = np.argsort(keys)
    # Equal keys are equal positions. Taking the lowest lane keeps the answer the same on
    # processors that sort them differently.
    firsts = np.flatnonzero(np.diff(keys[order], prepend=-1 << 62))
    lanes: Array = new[np.minimum.reduceat(order, firsts)]
    ranks = np.arange(len(lanes)) - np.searchsorted(scores[lanes], scores[lanes])
    lanes = lanes[ranks < tier][:width]
    visited[digests[lanes] % _TABLE] = digests[lanes]
    return lanes


def _mixed(digests: Array, salt: int) -> Array:
    mixed: Array = (digests.astype(np.uint32) + np.uint32(salt)) * np.uint32(0x9E3779B1)
    mixed ^= mixed >> 15
    return mixed
