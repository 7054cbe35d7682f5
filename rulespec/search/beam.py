"""Beam search: step by step, keep the positions that look nearest to a target."""

from functools import cached_property

import numpy as np

from rulespec.budget import Budget
from rulespec.search.distance import Distance, Style, Target
from rulespec.search.machine import Goal, Machine, Path, root
from rulespec.terms.arrays import Array

_TABLE = 1 << 20


class Beam:
    def __init__(self, machine: Machine, start: Array, budget: Budget) -> None:
        self.machine, self.start, self.budget = machine, start, budget
        variant = machine.model.rules.variant
        #: Steps without coming nearer after which a search gives up.
        self.patience = 40 + 2 * variant.players * variant.tries

    @cached_property
    def distance(self) -> Distance:
        return Distance(self.machine.model)

    def search(
        self, goal: Goal, target: Target, width: int, style: Style, salt: int, shorter_than: float
    ) -> Path | None:
        """A path to any position on the way that meets the goal. `salt` breaks ties."""
        uniforms = Distance.uniforms(target, style)
        layers = [root(self.start)]
        visited = np.zeros(_TABLE, np.uint32)
        best, stalled = np.inf, 0
        while stalled < self.patience and len(layers) + goal.on_step <= shorter_than:
            self.budget.report(f"searching {width:,} games abreast, at roll {len(layers)}")
            if hit := self.machine.first_hit(goal, layers[-1].states):
                return self.machine.path_to(layers, hit[0]) + hit[1]
            found = self.machine.successors(layers[-1].states)
            scores, digests = self.distance.kernel(found.states, uniforms)
            lanes = _nearest(scores, digests, visited, width, salt)
            if not len(lanes):
                break
            layers.append(found.only(lanes))
            nearest = scores[lanes[0]]
            best, stalled = min(best, nearest), 0 if nearest < best else stalled + 1
        return None


def _nearest(scores: Array, digests: Array, visited: Array, width: int, salt: int) -> Array:
    """The lanes of the best new positions, best first. It marks them as visited."""
    mixed = (digests.astype(np.uint32) + np.uint32(salt)) * np.uint32(0x9E3779B1)
    mixed ^= mixed >> 15
    new = np.flatnonzero(visited[mixed % _TABLE] != mixed)
    keys = scores[new].astype(np.int64) << 32 | mixed[new]
    order = np.argsort(keys)
    is_first = np.diff(keys[order], prepend=-1 << 62) != 0
    # Equal keys are equal positions. Taking the lowest lane keeps the answer the same on
    # processors that sort them differently.
    lanes: Array = (
        new[np.minimum.reduceat(order, np.flatnonzero(is_first))[:width]] if len(new) else new
    )
    visited[mixed[lanes] % _TABLE] = mixed[lanes]
    return lanes
