"""Fits the weights of `expert` by natural policy gradient, and prints their table.

The learner draws its moves by the softmax of their scores. For each game we add up how the features
of the moves drawn differ from those expected. A regression of the wins on these sums gives the
direction in which to change the weights. It starts from the present weights.
"""

import argparse
import sys

import numpy as np

import rulespec
from rulespec.game.ruleset import Rules
from rulespec.model.model import Model
from rulespec.players.expert import WEIGHTS, Outlook
from rulespec.players.strategies import resolved
from rulespec.terms import highest, pick
from rulespec.terms.native.kernel import Kernel

#: Each match: a preset, its changed options, the opponents, and the games in a round.
MATCHES = [
    ("classic", {}, "random", 80_000),
]
NAMES = list(WEIGHTS)
#: How far a weight, and its change with a level, may be expected to be off.
DOUBT = (0.4, 0.1, 0.1)
MEMORY = 0.8


class Match:
    """Many games at once. The rules run natively, and the features only where there is a choice."""

    def __init__(self, preset, options, opponent, games):
        model = Model(Rules(rulespec.load_variant(preset, **options)))
        self.name, self.games = f"{preset} {opponent}", games
        self.system, self.board = system, board = model.system, model.rules.board
        steps, inputs = model.throw.steps(), [*system.state, system.chance]
        listed = [step.listed for step in steps]
        best = highest(listed, [resolved(opponent).scored(step) for step in steps])
        self.moves = Kernel(inputs, [system.actor, *listed, *best])
        won = [model.step.after.won(player) for player in board.players]
        seat = rulespec.terms.variable("seat", 0, len(won) - 1)
        ends = [sum(won) > 0, pick(seat, won)]
        self.step = Kernel([*inputs, system.choice, seat], [*system.successor, *ends])
        features = [list(Outlook(step).features()) for step in steps]
        amounts = [feature.amount for row in features for feature in row]
        self.features = Kernel(inputs, [*Outlook(steps[0]).levels, *amounts])
        self.rows = [NAMES.index(feature.name) for feature in features[0]]
        self.units = np.array([feature.unit for feature in features[0]], np.float32)
        for kernel in (self.moves, self.step, self.features):
            kernel.compile()

    def play(self, weights, temperature, random):
        """For each game: whether the learner won, and its sum for each weight."""
        odds = self.system.odds
        chances = np.repeat(list(odds), list(odds.values())).astype(np.int8)
        state = np.repeat(np.array(self.system.start, np.int8)[:, None], self.games, axis=1)
        game = np.arange(self.games)
        seat = (game % len(self.board.players)).astype(np.int8)
        wins, sums = np.zeros(self.games), np.zeros((self.games, len(self.rows), 3), np.float32)
        is_on = np.ones(self.games, bool)
        while is_on.sum() > self.games // 1000:
            table = np.vstack([state, chances[random.integers(len(chances), size=len(game))]])
            moves = self.moves(table)
            listed, best = np.split(moves[1:], 2)
            choice = drawn(best, random)
            asked = np.flatnonzero(is_on & (moves[0] == seat) & (listed.sum(0, np.int8) > 1))
            if len(asked):
                view = table.take(asked, 1), listed.take(asked, 1)
                choice[asked], surprise = self.choose(*view, weights / temperature, random)
                sums[game[asked]] += surprise
            after = self.step(np.vstack([table, choice, seat]))
            state, ends = after[:-2], is_on & (after[-2] > 0)
            wins[game[ends]] = after[-1][ends]
            is_on &= ~ends
            if is_on.mean() < 0.8:
                state, game, seat, is_on = (
                    a.compress(is_on, -1) for a in (state, game, seat, is_on)
                )
        whole = np.zeros((self.games, *weights.shape), np.float32)
        whole[:, self.rows] = sums * self.units[:, None]
        return wins, whole.reshape(self.games, -1)

    def choose(self, table, listed, weights, random):
        found = self.features(table)
        levels = found[:3].astype(np.float32)
        amounts = found[3:].reshape(len(listed), len(self.rows), -1).astype(np.float32)
        factors = (weights[self.rows] * self.units[:, None]).astype(np.float32) @ levels
        scores = np.where(listed > 0, np.einsum("cfn,fn->cn", amounts, factors), -np.inf)
        shares = np.exp(scores - scores.max(0))
        shares /= shares.sum(0)
        choice = drawn(shares, random)
        shares[choice, np.arange(len(choice))] -= 1
        surprise = -np.einsum("cfn,cn->fn", amounts, shares)
        return choice, (surprise[:, None] * levels).transpose(2, 0, 1)


def drawn(shares, random):
    """For each column, a row, with chances in proportion to its entries."""
    left = random.random(shares.shape[1], np.float32) * shares.sum(0, shares.dtype)
    choice = np.zeros(len(left), np.int8)
    for row in shares[:-1]:
        left -= row
        choice += left >= 0
    return choice


def evidence(match, weights, temperature, random):
    """The normal equations of one round. A field is worth more in one game than in another, so
    the sums are first scaled to chances of winning."""
    wins, sums = match.play(weights, temperature, random)
    print(f"{match.name} {wins.mean():.1%}", end="; ", file=sys.stderr, flush=True)
    luck, judged = wins - wins.mean(), sums @ weights.ravel()
    scale = max(0, judged @ luck / (judged @ judged))
    sums = sums * np.float32(scale / wins.std())
    return sums.T @ sums, sums.T @ luck / wins.std()


def fitted(matches, rounds, temperature, seed):
    """Old rounds count less and less. What the games say little about stays as it was."""
    random, weights = np.random.default_rng(seed), np.array(list(WEIGHTS.values()), float)
    prior = np.tile(1 / np.array(DOUBT) ** 2, len(weights))
    first, left, right = weights.ravel(), 0, 0
    for _ in range(rounds):
        found = [evidence(match, weights, temperature, random) for match in matches]
        left = MEMORY * left + sum(one for one, _ in found)
        right = MEMORY * right + sum(other for _, other in found)
        weights = np.linalg.solve(left + np.diag(prior), right + prior * first).reshape(-1, 3)
        print(file=sys.stderr)
    return weights


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=8)
    parser.add_argument("--temperature", type=float, default=2, help="in fields")
    parser.add_argument("--seed", type=int, default=1)
    table = fitted([Match(*match) for match in MATCHES], **vars(parser.parse_args()))
    for name, row in zip(NAMES, table.round(2) + 0, strict=True):
        print(f'    "{name}": {tuple(row.tolist())},')
