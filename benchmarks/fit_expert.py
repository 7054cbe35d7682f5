"""Fits the weights of `expert`, and prints their table. It takes about two minutes on one core.

In each match, `strong` plays as player 0, and some of its choices are kept. Each move of those is
played out a number of times with the same dice, for some rounds, and a simple model of who wins
judges where that ends. The weights are a regression of these chances on the moves' features.
"""

from typing import NamedTuple

import numpy as np

import rulespec
from rulespec.game.ruleset import Rules
from rulespec.model.model import Model
from rulespec.players.expert import WEIGHTS, Outlook
from rulespec.players.strategies import resolved, strong
from rulespec.terms import any_of, highest, pick, variable, where
from rulespec.terms.graph import Substitution
from rulespec.terms.native.kernel import Kernel

#: A preset, its players, the opponents, how many choices are studied, and how much it counts.
MATCHES = [
    ("classic", 4, "random", 300_000, 16),
    ("classic", 4, "strong", 300_000, 6),
    ("classic", 2, "strong", 30_000, 1),
    ("dont-be-angry", 4, "strong", 20_000, 0.5),
    ("ur", 2, "strong", 20_000, 0.3),
    ("ludo-app", 4, "strong", 20_000, 0.3),
    ("parchis", 4, "strong", 20_000, 0.3),
    ("danish", 4, "strong", 20_000, 0.3),
    ("nigerian-ludo", 4, "strong", 15_000, 0.2),
    ("petits-chevaux", 4, "strong", 20_000, 0.2),
]
PLAYOUTS, ROLLS_A_PLAYER = 16, 10
#: Where the regression starts. Other weights start at 0.
GUESS = {"progress": 1, "delay": -1, "risk passed": 1, "rivals": -0.6, "danger": -0.6, "prey": 0.3}
GUESS |= {"extra roll": 1, "bonus": 1, "dice left": 1, "idle faces": -1}
#: How firmly a weight, and its changes with the levels, are held to the guess.
FIRMNESS = (0.003, 0.3, 0.3)
#: Moves count the less, the further they are behind the best. This is the scale, in fields.
TEMPERATURE = 1


class Match:
    """Many games at once. A table has a column for each game, and a row for each number."""

    def __init__(self, preset, players, opponent, random):
        model = Model(Rules(rulespec.load_variant(preset, players=players)))
        self.system, self.board, self.random = model.system, model.rules.board, random
        system, steps = model.system, model.throw.steps()
        inputs, listed = [*system.state, system.chance], [step.listed for step in steps]
        policies = [strong.scored, *[resolved(opponent).scored] * (players - 1)]
        scores = [pick(system.actor, [score(step) for score in policies]) for step in steps]
        lots = [variable(f"lot{number}", 0, 127) for number in range(len(steps))]
        choice = 0
        for number, is_best in enumerate(highest(highest(listed, scores), lots)):
            choice = where(is_best, number, choice)
        is_over = any_of(map(model.before.won, self.board.players))
        after = [where(is_over, *pair) for pair in zip(system.state, system.successor, strict=True)]
        self.plays = Kernel(
            [*inputs, *lots], list(map(Substitution([(system.choice, choice)]), after))
        )
        self.moves = Kernel([*inputs, system.choice], after)
        self.listed = Kernel(inputs, [ok & (system.actor == 0) for ok in listed])
        self.won = Kernel(system.state, list(map(model.before.won, self.board.players)))
        outlook = Outlook(model.step)
        self.features = list(outlook.features())
        amounts = [feature.amount for feature in self.features]
        self.amounts = Kernel([*inputs, system.choice], [*outlook.levels, *amounts])

    def dice(self, games):
        """A roll, and lots that break ties."""
        odds, lots = self.system.odds, len(self.system.choices)
        chances = np.repeat(list(odds), list(odds.values())).astype(np.int8)
        rolls = chances[self.random.integers(len(chances), size=games)]
        drawn = np.frombuffer(self.random.bytes(lots * games), np.int8) & 127
        return np.vstack([rolls, drawn.reshape(lots, games)])

    def sample(self, games):
        """Positions from all stages of games, and who won in the end."""
        state = np.repeat(np.array(self.system.start, np.int8)[:, None], games, axis=1)
        game, winners, kept = np.arange(games), np.full(games, -1), []
        while len(game) > games // 1000:
            chosen = np.flatnonzero(self.random.random(len(game)) < 0.5)
            kept.append((state[:, chosen], game[chosen]))
            for _ in range(7):
                state = self.plays(np.vstack([state, self.dice(len(game))]))
            won = self.won(state)
            ended = won.any(0)
            winners[game[ended]] = won[:, ended].argmax(0)
            state, game = state.compress(~ended, 1), game[~ended]
        states, winners = np.hstack([s for s, _ in kept]), winners[np.hstack([g for _, g in kept])]
        order = self.random.permutation(np.flatnonzero(winners >= 0))
        return states.take(order, 1), winners[order]

    def played_out(self, judge, table, owner):
        """Player 0's chance after each move. The moves of one `owner` get the same dice."""
        after, chances, owner = self.moves(table), 0, owner - owner[0]
        for _ in range(PLAYOUTS):
            state = after
            for _ in range(ROLLS_A_PLAYER * len(self.board.players)):
                state = self.plays(np.vstack([state, self.dice(owner[-1] + 1).take(owner, 1)]))
            won = self.won(state)
            chances += np.where(won.any(0), won[0], judge.chances(state)[0]) / PLAYOUTS
        return chances

    def study(self, choices):
        states, winners = self.sample(max(15_000, choices * 2 // 5))
        judge = Judge(self.board, states, winners)
        table = np.vstack([states, self.dice(len(winners))[0]])
        listed = self.listed(table)
        asked = np.flatnonzero(listed.sum(0) > 1)[:choices]
        owner, choice = np.nonzero(listed[:, asked].T)
        table = np.vstack([table[:, asked[owner]], choice.astype(np.int8)])
        starts = np.flatnonzero(np.diff(owner, prepend=-1))
        cuts = starts[4000::4000]  # so that a batch stays in the processor's cache
        batches = zip(np.split(table, cuts, axis=1), np.split(owner, cuts), strict=True)
        chances = np.hstack([self.played_out(judge, *batch) for batch in batches])
        levels, amounts = np.split(self.amounts(table).astype(np.float32), [3])
        rows = np.zeros((len(WEIGHTS), 3, len(owner)), np.float32)
        for feature, amount in zip(self.features, amounts, strict=True):
            rows[list(WEIGHTS).index(feature.name)] = amount * feature.unit * levels
        return Study(rows.reshape(-1, len(owner)), chances.astype(np.float32), owner, starts)


class Judge:
    """Who wins: a softmax of each player's sum over its pieces, from a table fitted by AdaGrad."""

    def __init__(self, board, states, winners, batch=1000):
        self.board, players = board, np.arange(len(board.players))[:, None]
        #: By whether it is player 0's, by its pieces in the goal, and by place.
        self.table = np.zeros(2 * (board.pieces + 1) * (board.last + 1))
        squares = 1.0
        for number, rate in enumerate(np.linspace(0.3, 0, 3000)):
            some = np.arange(number * batch, (number + 1) * batch) % len(winners)
            state = states.take(some, 1)
            errors = (winners[some] == players) - self.chances(state)
            each = np.repeat(errors, board.pieces, axis=0).ravel()
            slope = np.bincount(self._cells(state).ravel(), each, len(self.table))
            squares += slope**2
            self.table += rate * slope / np.sqrt(squares)

    def _cells(self, state):
        board, players = self.board, len(self.board.players)
        places = state[: players * board.pieces].reshape(players, board.pieces, -1)
        kind = (places > board.track).sum(1)
        kind[0] += board.pieces + 1
        return kind[:, None] * (board.last + 1) + places

    def chances(self, state):
        odds = np.exp(self.table[self._cells(state)].sum(1))
        return odds / odds.sum(0)


class Study(NamedTuple):
    """A column for each move: the factor of each weight, its chance, and its choice's number."""

    rows: np.ndarray
    chances: np.ndarray
    owner: np.ndarray
    #: The first column of each choice.
    starts: np.ndarray

    def summed(self, values):
        """Over the moves of each choice."""
        return np.add.reduceat(values, self.starts, axis=-1).take(self.owner, -1)

    @property
    def openness(self):
        """A field counts for little in a game that is all but decided."""
        mean = self.summed(self.chances) / self.summed(np.ones_like(self.chances))
        return (4 * mean * (1 - mean) + 0.02) ** 0.7

    def contrasts(self, shares):
        """How factors and chances differ from those of the other moves, weighed by `shares`."""
        mean = self.summed(shares * self.chances)
        rows = (self.rows - self.summed(shares * self.rows)) * (self.openness * np.sqrt(shares))
        return rows, (self.chances - mean) * np.sqrt(shares)

    def equations(self, weights):
        """The normal equations, in fields, for what sets the likely moves of a choice apart."""
        scores = weights.astype(np.float32) @ self.rows
        spread = scores - self.summed(scores) / self.summed(np.ones_like(scores))
        a_field = spread @ self.chances / (spread**2 @ self.openness)
        shares = np.exp(
            (scores - np.maximum.reduceat(scores, self.starts)[self.owner]) / TEMPERATURE
        )
        rows, gains = self.contrasts(shares / self.summed(shares))
        left, right = (rows @ rows.T).astype(float), rows @ gains / a_field
        return left / len(self.starts), right / len(self.starts)


def fitted(studies, importances):
    guess = np.ravel([(GUESS.get(name, 0), 0, 0) for name in WEIGHTS]).astype(float)
    firmness, weights = np.tile(FIRMNESS, len(WEIGHTS)), guess
    for _ in range(6):
        lefts, rights = zip(*(study.equations(weights) for study in studies), strict=True)
        left, right = np.tensordot(importances, lefts, 1), np.tensordot(importances, rights, 1)
        solved = np.linalg.solve(left + np.diag(firmness), right + firmness * guess)
        weights = (weights + 3 * solved) / 4
    return weights.reshape(-1, 3)


if __name__ == "__main__":
    studies = [
        Match(preset, players, opponent, np.random.default_rng(seed)).study(choices)
        for seed, (preset, players, opponent, choices, _) in enumerate(MATCHES)
    ]
    table = fitted(studies, [importance for *_, importance in MATCHES])
    for name, row in zip(WEIGHTS, table.round(2) + 0, strict=True):
        print(f'    "{name}": {tuple(row.tolist())},')
