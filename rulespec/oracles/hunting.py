"""Looking for cases that meet goals, by play that goes back to where it met rare ones."""

import numpy as np

from rulespec.engines.search.tree import Tree
from rulespec.oracles.goals import Goals
from rulespec.oracles.playing import LANES, SPELL, TRIES, Play, Player, Tried
from rulespec.questions.asking import GameExplorer
from rulespec.terms.arrays import Array

#: A goal is sought in every spell until it has so many cases, and after that now and then.
_ENOUGH = 6
#: Among the varied cases, so many of each subject's come for one more of each pair's.
_RANDOM_A_ROUND = 80


class Hunt:
    """Cases are given as two rows: nodes of the tree, and chances."""

    def __init__(self, explorer: GameExplorer, goals: Goals, most_spells: int) -> None:
        self.goals, self.budget, self.rng = goals, explorer.budget, explorer.rng.spawn(1)[0]
        self.player = Player(explorer.model, explorer.machine, goals.observed())
        self.player.kernel.expect(most_spells * SPELL * LANES * TRIES)
        self.tree = Tree(explorer.machine, most_spells * SPELL * LANES)
        self._play, self.spells = Play(self.player, self.tree, self.rng), 0
        #: For each goal: how many cases it has, the spell of the first, and the node of the last.
        self._hits, self._found_in, self._latest = np.zeros((3, goals.size), int)
        self._firsts = np.zeros((2, goals.size), int)
        #: The cases that met a pair, each with how many had before; and random ones, by subject.
        self._of_pairs: list[Array] = []
        self._of_subjects: list[Array] = []

    @property
    def met(self) -> Array:
        """For each goal, whether it is declared and has a case."""
        is_met: Array = (self._hits > 0) & self.goals.declared
        return is_met

    def run(self, spells: int) -> None:
        for _ in range(spells):
            self.budget.report("playing games that cover the rules")
            self.spells += 1
            wanted = (self._hits < _ENOUGH) | (self.rng.random(self.goals.size) * self._hits < 0.1)
            for _ in range(SPELL):
                tried = self._play.round()
                self._keep_wanted(tried, wanted)
                self._keep_random(tried, 0)
                self._keep_random(tried, TRIES // 2)
            # What took long to find is rare, and other rare things are likely to be near it.
            met = np.flatnonzero(self._hits)
            weights = (
                (1 + 3 * self.goals.declared[met]) * self._found_in[met] ** 2 / self._hits[met]
            )
            self._play.branch_off(self._latest[met], weights)

    def _keep_wanted(self, tried: Tried, wanted: Array) -> None:
        """One case for each wanted goal that the round met, which then is wanted no longer."""
        goals, columns = self.goals.met(tried.observed, wanted)
        goals, firsts = np.unique(goals, return_index=True)
        cases, hits = tried.cases(columns[firsts]), self._hits[goals]
        self._firsts[:, goals[hits == 0]] = cases[:, hits == 0]
        self._found_in[goals[hits == 0]] = self.spells
        self._latest[goals], self._hits[goals], wanted[goals] = cases[0], hits + 1, False
        self._of_pairs.append(np.vstack([cases, hits])[:, goals >= self.goals.firsts[-1]])

    def _keep_random(self, tried: Tried, first_try: int) -> None:
        """For each subject, the first attempt with it from a random lane on."""
        start = first_try * LANES + int(self.rng.integers(LANES))
        holds = self.goals.subjects_in(tried.observed)[:, start:][:, : TRIES // 2 * LANES] != 0
        columns = holds.argmax(axis=1)
        subjects = np.flatnonzero(holds[np.arange(len(holds)), columns])
        self._of_subjects.append(np.vstack([tried.cases(start + columns[subjects]), subjects]))

    def firsts(self) -> Array:
        """A case for each declared goal that was met."""
        return self._distinct(self._firsts[:, self.met])

    def varied(self) -> Array:
        """Cases in an order in which any first few show all subjects alike, in many contexts."""
        of_pairs = np.concatenate(self._of_pairs, axis=1)
        random = self.rng.permutation(np.concatenate(self._of_subjects, axis=1), axis=1)
        random = random[:, np.argsort(random[2], kind="stable")]
        places = np.arange(random.shape[1]) - np.searchsorted(random[2], random[2])
        ranks = np.concatenate(
            [of_pairs[2] + self.rng.random(of_pairs.shape[1]), places / _RANDOM_A_ROUND]
        )
        cases = np.concatenate([of_pairs[:2], random[:2]], axis=1)
        return self._distinct(cases[:, np.argsort(ranks, kind="stable")])

    def _distinct(self, cases: Array) -> Array:
        """Several nodes may have the same state."""
        rows = np.ascontiguousarray(self.tree.columns(*cases).T)
        _, firsts = np.unique(rows.view(f"V{rows.strides[0]}"), return_index=True)
        return cases[:, np.sort(firsts)]
