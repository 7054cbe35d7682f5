"""The largest games that `solve` is measured on, and how far strategies are from optimal play.

python benchmarks/odds.py ur                 seven pieces
python benchmarks/odds.py classic TABLE      two players with three pieces each, unless TABLE exists
"""

import os
import sys

from timing import RULESPEC, measured

import rulespec
from rulespec.players.strategies import BUILT_IN, resolved

GAMES = 400_000


def classic(table):
    if not os.path.exists(table):
        flags = ["--set=players=2", "--set=pieces=3", "--save", table, "--json"]
        measured("classic", [*RULESPEC, "solve", "classic", *flags])
    variant, optimal = rulespec.load_variant("classic", players=2, pieces=3), resolved(table)
    for strategy in BUILT_IN:
        games = rulespec.simulate(variant, GAMES, strategies=[strategy, optimal], rotate=True)
        print(
            f"{strategy.name} wins {games.by_strategy[strategy.name].wins / GAMES:.1%}", flush=True
        )


if __name__ == "__main__":
    if sys.argv[1:] == ["ur"]:
        measured("ur", [*RULESPEC, "solve", "ur", "--json"])
    else:
        classic(sys.argv[2])
