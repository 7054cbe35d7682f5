"""Choosing reachable cases: the fewest that meet the coverage goals, and then varied ones.

Play finds the cases. Z3 then proves of the goals that are left that no game can meet them.
"""

import heapq
from collections.abc import Iterator
from concurrent.futures import Executor
from functools import partial

import numpy as np

from rulespec.engines.proof.refuter import Refutation
from rulespec.engines.search.tree import Pick
from rulespec.oracles import facts
from rulespec.oracles.goals import Goals
from rulespec.oracles.hunting import Hunt
from rulespec.oracles.proving import Proving, Question, of_circumstances, questions
from rulespec.questions.asking import GameExplorer
from rulespec.questions.checker import provers
from rulespec.support.caching import cached
from rulespec.terms.arrays import Array
from rulespec.terms.graph import size_of

#: Play comes in stints of at most so many spells. They are shorter where games are short, and
#: where a step has more than so many terms.
_STINT, _TERMS = 32, 14_000
#: It ends after so many stints, or after one that has met no more than this share of the goals.
_MOST_STINTS, _FEW = 9, 1 / 5000
#: The second pass of proofs takes as many groups as have so many terms in all.
_EXACT_TERMS = 60_000


class Selection:
    def __init__(self, explorer: GameExplorer) -> None:
        self.explorer, self.goals = explorer, Goals(explorer.model)
        self.uncoverable = np.zeros(self.goals.size, bool)
        affordable = 1 + _STINT * _TERMS // size_of(*self.goals.observed(), explorer.system.listed)
        self._stint = min(_STINT, affordable, 4 + explorer.rules.board.total_way // 24)
        self.hunt = hunt = Hunt(explorer, self.goals, _MOST_STINTS * self._stint)
        with provers(explorer.budget) as pool:
            hunt.run(self._stint)
            guesses = facts.guessed(explorer, hunt.tree.states[: hunt.tree.size].T)
            proved = pool.submit(facts.proved, explorer, guesses)
            hunt.run(2 * self._stint)
            met, playing = hunt.met, pool.submit(self._play_on)
            proving = Proving(explorer, proved.result())
            if isinstance(explorer.prover.range_proof, Refutation):
                self._drop_impossible_circumstances(proving, met)
                self._prove(pool, proving, list(questions(self.goals)), met, exact=False)
                playing.result()
                self._prove(pool, proving, self._most_open(), hunt.met, exact=True)
            playing.result()

    def _play_on(self) -> None:
        hunt, few = self.hunt, _FEW * self.goals.declared.sum()
        while hunt.spells < _MOST_STINTS * self._stint:
            before = hunt.met.sum()
            hunt.run(self._stint)
            if hunt.met.sum() - before <= few:
                break

    def _drop_impossible_circumstances(self, proving: Proving, met: Array) -> None:
        """Once is quicker than for each rule."""
        is_seen = self.goals.pairs(met).sum(axis=0) > 0
        never = proving.impossible(is_seen, True, of_circumstances(self.goals))
        self.goals.pairs(self.uncoverable)[:, never] = True

    def _prove(
        self, pool: Executor, proving: Proving, asked: list[Question], met: Array, exact: bool
    ) -> None:
        self.explorer.budget.report("proving that the other goals cannot be met")
        for goals in pool.map(partial(proving.impossible, met | self.uncoverable, exact), asked):
            self.uncoverable[goals] = True

    def _most_open(self) -> list[Question]:
        """By the goals that are open for all players, as only those are likely to be impossible."""
        is_open = ~(self.hunt.met | self.uncoverable)

        def gain(question: Question) -> int:
            columns = is_open[question.goals].all(axis=0)
            return len(np.unique(question.goals[:, columns]))

        ranked = sorted(filter(gain, questions(self.goals)), key=gain, reverse=True)
        return ranked[: _EXACT_TERMS // (1 + size_of(self.explorer.system.guard))]

    def fewest(self) -> Iterator[tuple[Pick, list[int]]]:
        """Greedy set cover: each pick with the goals that it adds, the most useful first."""
        nodes, chances = self.hunt.firsts()
        met, cases = self._met(nodes, chances)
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
        for at in range(0, self._varied.shape[1], 1024):
            yield from self.hunt.tree.picks(*self._varied[:, at : at + 1024])

    @cached
    def _varied(self) -> Array:
        return self.hunt.varied()

    def _met(self, nodes: Array, chances: Array) -> tuple[Array, Array]:
        """Each declared goal that any candidate of a case meets, and the number of that case."""
        columns = self.hunt.tree.columns(nodes, chances)
        tables = (
            np.vstack([columns, np.full_like(columns[:1], choice)])
            for choice in self.explorer.system.choices
        )
        found = [self.goals.met(self.hunt.player.observe(table)) for table in tables]
        goals, cases = map(np.concatenate, zip(*found, strict=True))
        return goals, cases
