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

#: All play, in spells times terms. A spell's other work counts as so many terms more.
_PLAY, _OVERHEAD = 5_800_000, 8000
#: Play comes in stints of at most so many spells.
_STINT = 32
#: As shares of all goals: what a stint must meet for play to go on, and what may then stay open.
_FEW, _OPEN = 1 / 5000, 1 / 250
#: If the third stint meets more new goals, play is far from done.
_MANY = 2000
#: The second pass of proofs takes as many groups as have so many terms in all.
_EXACT_TERMS = 45_000


class Selection:
    def __init__(self, explorer: GameExplorer) -> None:
        self.explorer, self.goals = explorer, Goals(explorer.model)
        self.uncoverable = np.zeros(self.goals.size, bool)
        terms = size_of(*self.goals.observed(), explorer.system.listed)
        self._most_spells = max(9, _PLAY // (terms + _OVERHEAD))
        self._stint = min(_STINT, self._most_spells // 9, 4 + explorer.rules.board.total_way // 24)
        self.hunt = Hunt(explorer, self.goals, self._most_spells)
        with provers(explorer.budget) as pool:
            self._play_and_prove(pool)
        if self._is_open.sum() > _OPEN * self.goals.declared.sum():
            self._play_on(3 * self._stint, 0)

    @property
    def _is_open(self) -> Array:
        is_open: Array = self.goals.declared & ~self.hunt.met & ~self.uncoverable
        return is_open

    def _play_and_prove(self, pool: Executor) -> None:
        """Side by side. Each takes the other's results at fixed points, so that suites repeat."""
        explorer, hunt = self.explorer, self.hunt
        hunt.run(self._stint)
        guesses = facts.guessed(explorer, hunt.tree.states[: hunt.tree.size].T)
        proved = pool.submit(facts.proved, explorer, guesses)
        hunt.run(self._stint)
        before = hunt.met.sum()
        hunt.run(self._stint)
        met = hunt.met
        # While play still meets goals by the thousand, Z3 would only give examples of more.
        effort = 0.05 if met.sum() - before > _MANY else 1
        playing = pool.submit(self._play_on, self._stint, _FEW * self.goals.declared.sum())
        proving = Proving(explorer, proved.result(), effort)
        if isinstance(explorer.prover.range_proof, Refutation):
            self._drop_impossible_circumstances(proving, met)
            self._prove(pool, proving, list(questions(self.goals, met)), met, exact=False)
            playing.result()
            self._prove(pool, proving, self._most_open(), hunt.met, exact=True)
        playing.result()

    def _play_on(self, spells: int, few: float) -> None:
        """Until so many spells meet only so few new goals."""
        hunt = self.hunt
        while hunt.spells < self._most_spells:
            before = hunt.met.sum()
            hunt.run(min(spells, self._most_spells - hunt.spells))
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
        is_open = self._is_open

        def gain(question: Question) -> int:
            columns = is_open[question.goals].all(axis=0)
            return len(np.unique(question.goals[:, columns]))

        ranked = sorted(filter(gain, questions(self.goals, self.hunt.met)), key=gain, reverse=True)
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
