"""Looking for cases that meet goals, by play that goes back to where it met rare ones."""

import numpy as np

from rulespec.engines.search.tree import Tree
from rulespec.oracles.goals import Goals
from rulespec.oracles.playing import LANES, SPELL, Play, Player, Tried
from rulespec.questions.asking import GameExplorer
from rulespec.terms.arrays import Array

#: A goal is sought in every spell until it has so many cases.
_ENOUGH = 6


class Hunt:
    def __init__(self, explorer: GameExplorer, goals: Goals, spells: int) -> None:
        self.goals, self.budget, self.rng = goals, explorer.budget, explorer.rng.spawn(1)[0]
        self.player = Player(explorer.model, explorer.machine, goals.observed())
        self.player.kernel.compile()
        self.tree = Tree(explorer.machine, spells * SPELL * LANES)
        self._play = Play(self.player, self.tree, self.rng)
        #: For each goal: in how many spells a case was kept for it, and the node of the last.
        self.hits, self._latest = np.zeros(goals.size, int), np.zeros(goals.size, int)
        #: The node and the chance of each goal's first case, and those of all that were kept.
        self._firsts = np.zeros((2, goals.size), int)
        self._kept: list[Array] = []

    def run(self, spells: int) -> None:
        for _ in range(spells):
            self.budget.report("playing games that cover the rules")
            is_due = self.rng.random(self.goals.size) * self.hits < 0.1
            wanted = (self.hits < _ENOUGH) | is_due
            for _ in range(SPELL):
                self._keep(self._play.round(), wanted)
            met = np.flatnonzero(self.hits)
            weights = (1 + 3 * self.goals.declared[met]) / self.hits[met] ** 3.0
            self._play.branch_off(self._latest[met], weights)

    def _keep(self, tried: Tried, wanted: Array) -> None:
        """One case for each wanted goal that the round met."""
        goals, columns = self.goals.met(tried.observed, wanted)
        goals, firsts = np.unique(goals, return_index=True)
        cases = tried.cases(columns[firsts])
        is_new = self.hits[goals] == 0
        self._firsts[:, goals[is_new]], self._latest[goals] = cases[:, is_new], cases[0]
        self._kept.append(cases)
        wanted[goals] = False
        self.hits[goals] += 1

    def firsts(self) -> Array:
        """A case for each declared goal that was met: a row of nodes, and one of chances."""
        return self._distinct(self._firsts[:, (self.hits > 0) & self.goals.declared])

    def kept(self) -> Array:
        return self._distinct(np.concatenate(self._kept, axis=1))

    def _distinct(self, cases: Array) -> Array:
        """Several nodes may have the same state."""
        rows = np.ascontiguousarray(self.tree.columns(*cases).T)
        _, firsts = np.unique(rows.view(f"V{rows.strides[0]}"), return_index=True)
        return cases[:, np.sort(firsts)]
