"""Reachable cases in any number, and those that meet a caller's test."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache

import numpy as np

from rulespec.engines.search.tree import Pick, Tree
from rulespec.oracles.playing import LANES, SPELL, Play, Player
from rulespec.questions.asking import GameExplorer
from rulespec.support.seeds import entropy
from rulespec.terms.arrays import Array

_FILTER = 1 << 26  # bits
#: Of one batch of `endless`, and of one unit of effort.
_BATCH, _ROUNDS = 20_000, 512
#: `sampled` keeps at most so many cases of a round.
_A_ROUND = 32


class Seen:
    """A filter of fixed size against repeats. Now and then it drops a new case too."""

    def __init__(self, known: Iterable[Pick] = ()) -> None:
        self._bits = bytearray(_FILTER // 8)
        for pick in known:
            self._is_new(pick)

    def new(self, picks: Iterable[Pick]) -> Iterator[Pick]:
        return filter(self._is_new, picks)

    def _is_new(self, pick: Pick) -> bool:
        byte, bit = divmod(hash(pick.column) % _FILTER, 8)
        is_new = not self._bits[byte] >> bit & 1
        self._bits[byte] |= 1 << bit
        return is_new


@lru_cache(maxsize=1)
def _player(explorer: GameExplorer) -> Player:
    return Player(explorer.model, explorer.machine)


def endless(explorer: GameExplorer, seed: int, seen: Seen) -> Iterator[Pick]:
    """New cases from all stages of whole games, until a batch of games brings none."""
    rng = np.random.default_rng(entropy(seed, 1))
    rounds = min(2000, 100 + explorer.rules.board.total_way // 2)
    is_fruitful = True
    while is_fruitful:
        explorer.budget.report("playing random games")
        play = Play(_player(explorer), Tree(explorer.machine, rounds * LANES), rng)
        found = []
        for _ in range(rounds):
            tried = play.round()
            found.append(tried.cases(np.flatnonzero(~play.is_over)))
        cases = np.concatenate(found, axis=1)
        is_fruitful = False
        for pick in seen.new(play.tree.picks(*cases[:, rng.permutation(cases.shape[1])[:_BATCH]])):
            is_fruitful = True
            yield pick


def sampled(
    explorer: GameExplorer,
    seed: int,
    select: Callable[[Array], Array],
    near: Sequence[Pick],
    effort: int,
) -> Iterator[Pick]:
    """In a random order, so that the first few are as varied as all."""
    rng, rounds = np.random.default_rng(entropy(seed, 2)), _ROUNDS * effort
    play = Play(_player(explorer), Tree(explorer.machine, rounds * LANES, near), rng)
    found = [np.zeros((2, 0), int)]
    grafts = np.arange(1, 1 + len(near))
    for done in range(rounds):
        if done % SPELL == 0:
            explorer.budget.report("playing random games")
            accepted = rng.permutation(np.concatenate(found, axis=1)[0])[: len(near) or LANES]
            play.branch_off(np.concatenate([grafts, accepted]))
        tried = play.round()
        found.append(tried.cases(rng.permutation(np.flatnonzero(select(tried.inputs)))[:_A_ROUND]))
    cases = np.concatenate(found, axis=1)
    return Seen().new(play.tree.picks(*cases[:, rng.permutation(cases.shape[1])]))
