"""What a simulation plays, and the statistics that come of it."""

from collections.abc import Sequence
from math import sqrt
from typing import Any, NamedTuple
from uuid import uuid4

import numpy as np

from rulespec.errors import InputError
from rulespec.game import Game, follow, sorted_choice
from rulespec.players.games import Games
from rulespec.players.strategies import Strategy, vet_strategy
from rulespec.rules.settings import Rules
from rulespec.rules.step import step
from rulespec.terms.arrays import Array
from rulespec.variants.options import Variant

MAX_ROLLS = 2_000_000


class Setup(NamedTuple):
    """All that a worker needs. It pickles."""

    variant: Variant
    lineup: tuple[Strategy, ...]
    rotate: bool
    max_rolls: int
    games: int
    seed: int
    #: Tells a worker whether the code that it has compiled is for this setup.
    token: str

    def traced(self) -> Games:
        return Games(Rules(self.variant), self.lineup, self.rotate, self.max_rolls)


def setup(
    rules: Rules,
    lineup: Sequence[Strategy],
    rotate: bool,
    max_rolls: int | None,
    games: int,
    seed: int,
) -> Setup:
    board = rules.board
    if max_rolls is None:
        max_rolls = max(10_000, 30 * board.total_way)
    if games < 1 or not 2 <= max_rolls <= MAX_ROLLS:
        raise InputError(f"simulate at least 1 game, and cut it off after 2 to {MAX_ROLLS:,} rolls")
    for entry in dict.fromkeys(lineup):
        vet_strategy(rules, entry)
    return Setup(rules.variant, tuple(lineup), rotate, max_rolls, games, seed, uuid4().hex)


class Share(NamedTuple):
    wins: int
    #: Of this many finished games.
    games: int

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95% confidence interval of the chance to win."""
        z, n = 1.959964, self.games
        centre = self.wins + z * z / 2
        spread = z * sqrt(self.wins * (n - self.wins) / max(n, 1) + z * z / 4)
        return (centre - spread) / (n + z * z), (centre + spread) / (n + z * z)


class Simulation(NamedTuple):
    setup: Setup
    #: Wins by player and shift.
    wins: Array
    #: How many finished games had each length.
    lengths: Array
    captures: int = 0
    cut_off: int = 0

    @property
    def finished(self) -> int:
        return int(self.wins.sum())

    @property
    def rolls(self) -> int:
        return (
            int(self.lengths @ np.arange(len(self.lengths))) + self.cut_off * self.setup.max_rolls
        )

    @property
    def by_seat(self) -> list[Share]:
        return [Share(int(wins), self.finished) for wins in self.wins.sum(axis=1)]

    @property
    def by_strategy(self) -> dict[str, Share]:
        """The games that each strategy won, in whichever of its seats."""
        names = [entry.name for entry in self.setup.lineup]
        wins = dict.fromkeys(names, 0)
        for (player, shift), number in np.ndenumerate(self.wins):
            wins[names[(player + shift) % len(names)]] += int(number)
        return {name: Share(number, self.finished) for name, number in wins.items()}

    def length(self) -> dict[str, float]:
        """Of the finished games, in rolls."""
        if not self.finished:
            return {}
        rolls, running = np.arange(len(self.lengths)), np.cumsum(self.lengths)
        mean = np.average(rolls, weights=self.lengths)
        ranks = {"min": 1, "median": (self.finished + 1) // 2, "max": self.finished}
        spread = {
            "mean": float(mean),
            "sd": sqrt(np.average((rolls - mean) ** 2, weights=self.lengths)),
        }
        return spread | {name: int(np.searchsorted(running, rank)) for name, rank in ranks.items()}

    def first_game(self) -> Game:
        """The first of the games, played natively once more and then by the executed rules."""
        games = self.setup.traced()
        log = games.run(games.steps(), self.setup.seed, 0, 1, self.setup.max_rolls)
        return _followed(games.rules, list(zip(*log.tolist(), strict=True)))

    def plus(self, other: "Simulation") -> "Simulation":
        shorter, longer = sorted((self.lengths, other.lengths), key=len)
        lengths = longer + np.pad(shorter, (0, len(longer) - len(shorter)))
        sums = self.captures + other.captures, self.cut_off + other.cut_off
        return Simulation(self.setup, self.wins + other.wins, lengths, *sums)

    def to_json(self) -> dict[str, Any]:
        strategies = {
            n: {"wins": s.wins, "interval": s.interval} for n, s in self.by_strategy.items()
        }
        return {
            "variant": self.setup.variant.name,
            "games": self.finished + self.cut_off,
            "rolls": self.rolls,
            "wins": [share.wins for share in self.by_seat],
            "intervals": [share.interval for share in self.by_seat],
            "strategies": strategies,
            "captures": self.captures,
            "cut_off": self.cut_off,
            "length": self.length(),
            "lengths": {
                str(rolls): int(self.lengths[rolls]) for rolls in np.flatnonzero(self.lengths)
            },
        }


def _followed(rules: Rules, path: list[tuple[int, int]]) -> Game:
    """Native pieces keep their index, where a game's choices count them in ascending order."""
    pieces: Any = rules.opening
    ordered = []
    for face, choice in path:
        ordered.append((face, sorted_choice(pieces.pieces[pieces.turn], choice)))
        pieces = step(rules, pieces, face, choice).after.position
    return follow(rules, rules.opening, ordered)
