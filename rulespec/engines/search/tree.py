"""Many runs that branch off each other, kept so that any of them can be taken up again."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rulespec.engines.search.machine import Machine
from rulespec.engines.system import Path
from rulespec.terms.arrays import Array


class Tree:
    """Nodes are numbered, and each is a state. The start is node 0, and `grafts` come next."""

    def __init__(self, machine: Machine, room: int, grafts: Sequence["Pick"] = ()) -> None:
        self.grafts, self.size = grafts, 1 + len(grafts)
        room += self.size
        #: A row for each node.
        self.states = np.zeros((room, len(machine.start)), machine.dtype)
        self.states[: self.size] = [machine.system.start, *(pick.column[:-1] for pick in grafts)]
        #: The move that led to each node, and from which. A root is its own parent.
        self.moves = np.zeros((room, 2), machine.dtype)
        self.parents = np.arange(room, dtype=np.int32)
        self.depths = np.zeros(room, np.int32)

    def add(self, parents: Array, moves: Array, states: Array) -> Array:
        """The new nodes, given a column for each."""
        new = slice(self.size, self.size + len(parents))
        self.states[new], self.moves[new] = states.T, moves.T
        self.parents[new], self.depths[new] = parents, self.depths[parents] + 1
        self.size = new.stop
        return np.arange(new.start, new.stop)

    def earlier(self, nodes: Array, steps: Array) -> Array:
        """Each node's ancestor so many steps before it, or its root."""
        for done in range(steps.max(initial=0)):
            nodes = np.where(steps > done, self.parents[nodes], nodes)
        return nodes

    def columns(self, nodes: Array, chances: Array) -> Array:
        """The states with the chances: a machine's inputs, but for the choice."""
        return np.vstack([self.states[nodes].T, chances.astype(self.states.dtype)])

    def picks(self, nodes: Array, chances: Array) -> list["Pick"]:
        columns = map(tuple, self.columns(nodes, chances).T.tolist())
        return [Pick(column, self, n) for column, n in zip(columns, nodes.tolist(), strict=True)]

    def path(self, node: int) -> Path:
        """From the start."""
        nodes = []
        for _ in range(self.depths[node]):
            nodes.append(node)
            node = self.parents.item(node)
        before = self.grafts[node - 1].path() if node else []
        return before + list(map(tuple, self.moves[nodes[::-1]].tolist()))


class Pick(NamedTuple):
    """A state and a chance, as a column of the machine's rows, and how a run gets there."""

    column: tuple[int, ...]
    tree: Tree
    node: int

    def path(self) -> Path:
        return self.tree.path(self.node)
