"""Choosing reachable cases: the fewest that meet the coverage goals, and then varied ones.

Play finds the cases. Z3 then proves of the goals that are left that no game can meet them.
"""

import heapq
from collections.abc import Iterator
from functools import partial

import numpy as np

from rulespec.engines.proof.refuter import Refutation
from rulespec.engines.search.tree import Pick
from rulespec.oracles.goals import Goals
from rulespec.oracles.hunting import Hunt
from rulespec.oracles.proving import Proving
from rulespec.questions.asking import GameExplorer
from rulespec.questions.checker import provers
from rulespec.terms import Bool
from rulespec.terms.arrays import Array

_SPELLS = 200


class Selection:
    def __init__(self, explorer: GameExplorer) -> None:
        self.explorer, self.goals = explorer, Goals(explorer.model)
        self.uncoverable = np.zeros(self.goals.size, bool)
        with provers(explorer.budget) as pool:
            explorer.plausible  # noqa: B018  (it draws random numbers, which threads must not)
            facts = pool.submit(self._facts)
            self.hunt = Hunt(explorer, self.goals, _SPELLS)
            self.hunt.run(_SPELLS)
            proving = Proving(explorer, self.goals, self.hunt.player, facts.result())
            if isinstance(explorer.prover.range_proof, Refutation):
                ask = partial(proving.impossible, self.hunt.hits > 0)
                for goals in pool.map(ask, proving.questions()):
                    self.uncoverable[goals] = True

    def _facts(self) -> list[Bool]:
        return [lemma.fact() for lemma in self.explorer.lemmas]

    def fewest(self) -> Iterator[tuple[Pick, list[int]]]:
        """Greedy set cover: each pick with the goals that it adds, the most useful first."""
        nodes, chances = self.hunt.firsts()
        met, cases = self._met(nodes, chances, self.goals.declared)
        goals: list[set[int]] = [set() for _ in nodes]
        for goal, case in zip(met.tolist(), cases.tolist(), strict=True):
            goals[case].add(goal)
        picks = self.hunt.tree.picks(nodes, chances)
        queue = [(-len(mine), number) for number, mine in enumerate(goals)]
        heapq.heapify(queue)
        covered: set[int] = set()
        while queue:
            promised, number = heapq.heappop(queue)
            goals[number] -= covered
            if len(goals[number]) == -promised:
                covered |= goals[number]
                yield picks[number], sorted(goals[number])
            elif goals[number]:
                heapq.heappush(queue, (-len(goals[number]), number))

    def varied(self) -> Iterator[Pick]:
        """All cases that play has kept. First come those that give each goal one, then a second."""
        nodes, chances = self.hunt.kept()
        order = self.explorer.rng.permutation(len(nodes))
        for at in range(0, len(order), 1024):
            some = order[at : at + 1024]
            yield from self.hunt.tree.picks(nodes[some], chances[some])

    def _met(self, nodes: Array, chances: Array, wanted: Array) -> tuple[Array, Array]:
        """Each wanted goal that any candidate of a case meets, and the number of that case."""
        columns = self.hunt.tree.columns(nodes, chances)
        tables = (
            np.vstack([columns, np.full_like(columns[:1], choice)])
            for choice in self.explorer.system.choices
        )
        found = [self.goals.met(self.hunt.player.observe(table), wanted) for table in tables]
        goals, cases = map(np.concatenate, zip(*found, strict=True))
        return goals, cases
