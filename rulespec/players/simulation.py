"""The statistics that come of a simulation."""

from collections.abc import Sequence
from math import sqrt
from typing import Any, NamedTuple

import numpy as np

from rulespec.game.board import board_of
from rulespec.game.generated import CHOICE, Recorder
from rulespec.game.notation import position_json
from rulespec.game.play import Game, Played, mover_at, sorted_choice
from rulespec.game.position import Position
from rulespec.game.ruleset import Rules
from rulespec.players.estimates import Mean, Share
from rulespec.players.setups import Setup
from rulespec.support.budget import checkpoint, in_background
from rulespec.terms.arrays import Array

#: The first rows of `Simulation.by_lane`. Each side's wins follow, then two rows for each tally.
GAMES, FINISHED, LENGTH, CAPTURES, TURNS, CHOICES, _SIDES = range(7)


class Tallied(NamedTuple):
    """Of all games, also those that were cut off."""

    per_game: Mean
    #: Of the games in which it held at all.
    share: Mean


class Simulation(NamedTuple):
    setup: Setup
    #: How many games there were by place, side and shift.
    ranks: Array
    #: How many finished games had each length.
    lengths: Array
    #: Sums over the games that each lane played.
    by_lane: Array

    @property
    def games(self) -> int:
        return int(self.by_lane[GAMES].sum())

    @property
    def cut_off(self) -> int:
        return self.games - self.finished

    @property
    def captures(self) -> int:
        return int(self.by_lane[CAPTURES].sum())

    @property
    def turns(self) -> Mean:
        """Of one player in one game. A turn lasts until the dice go to the next."""
        return Mean(self.by_lane[TURNS], self.by_lane[GAMES] * self.setup.variant.players)

    @property
    def choices(self) -> Mean:
        """Likewise, the steps that had more than one different move."""
        return self.turns._replace(sums=self.by_lane[CHOICES])

    @property
    def mean_captures(self) -> Mean:
        return Mean(self.by_lane[CAPTURES], self.by_lane[GAMES])

    @property
    def mean_length(self) -> Mean:
        return Mean(self.by_lane[LENGTH], self.by_lane[FINISHED])

    @property
    def mean_wins(self) -> list[Mean]:
        """By player. A side's win counts for each of its players."""
        rows = {p: _SIDES + number for number, side in enumerate(self.sides) for p in side}
        return [Mean(self.by_lane[rows[p]], self.by_lane[FINISHED], True) for p in sorted(rows)]

    @property
    def tallies(self) -> dict[str, Tallied]:
        games, rows = self.by_lane[GAMES], self.by_lane[_SIDES + len(self.sides) :]
        return {
            subject.text: Tallied(Mean(sums, games), Mean(held, games, True))
            for subject, sums, held in zip(self.setup.subjects, rows[::2], rows[1::2], strict=True)
        }

    @property
    def finished(self) -> int:
        return int(self.ranks[0].sum())

    @property
    def sides(self) -> Sequence[Sequence[int]]:
        return board_of(self.setup.variant).sides

    @property
    def wins(self) -> Array:
        """By player and shift. A side's win counts for each of its players."""
        return self._by_player[0]  # type: ignore[no-any-return]

    @property
    def places(self) -> list[list[int]]:
        """By player, how often it came first, second and so on."""
        return self._by_player.sum(axis=2).T.tolist()  # type: ignore[no-any-return]

    @property
    def _by_player(self) -> Array:
        number = {player: n for n, side in enumerate(self.sides) for player in side}
        return self.ranks[:, [number[player] for player in sorted(number)]]

    @property
    def by_side(self) -> list[Share]:
        return [Share(int(wins), self.finished) for wins in self.ranks[0].sum(axis=1)]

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
        for (side, shift), number in np.ndenumerate(self.ranks[0]):
            for name in {names[(player + shift) % len(names)] for player in self.sides[side]}:
                wins[name] += int(number)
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
        """The first of the games, played once more."""
        games = self.setup.traced()
        loop = games.moves()
        try:
            log = in_background(
                lambda: games.run(loop, self.setup.seed, 0, 1, self.setup.max_rolls)
            )
        finally:
            loop.stop()
        path = list(zip(*log.tolist(), strict=True))
        return _followed(Rules(self.setup.variant), self.setup.start, path)

    def plus(self, other: "Simulation") -> "Simulation":
        shorter, longer = sorted((self.lengths, other.lengths), key=len)
        lengths = longer + np.pad(shorter, (0, len(longer) - len(shorter)))
        by_lane = self.by_lane + other.by_lane
        return Simulation(self.setup, self.ranks + other.ranks, lengths, by_lane)

    def to_json(self) -> dict[str, Any]:
        strategies = {
            n: {"wins": s.wins, "interval": s.interval} for n, s in self.by_strategy.items()
        }
        variant, more = self.setup.variant, dict[str, Any]()
        if self.setup.start != (rules := Rules(variant)).opening:
            more["start"] = position_json(rules, self.setup.start)
        if variant.play_on:
            more["places"] = self.places
        if variant.teams:
            more["sides"] = [
                {"players": list(side), "wins": share.wins, "interval": share.interval}
                for side, share in zip(self.sides, self.by_side, strict=True)
            ]
        return {
            "variant": variant.name,
            "games": self.games,
            "rolls": self.rolls,
            "wins": [share.wins for share in self.by_seat],
            "intervals": [share.interval for share in self.by_seat],
            **more,
            "strategies": strategies,
            "captures": self.captures,
            **self.turns.estimate().to_json("turns_per_player"),
            **self.choices.estimate().to_json("choices_per_player"),
            "tallies": {
                text: per_game.estimate().to_json("per_game") | share.estimate().to_json("share")
                for text, (per_game, share) in self.tallies.items()
            },
            "cut_off": self.cut_off,
            "length": self.length(),
            "lengths": {
                str(rolls): int(self.lengths[rolls]) for rolls in np.flatnonzero(self.lengths)
            },
        }


def _followed(rules: Rules, start: Position[int], path: list[tuple[int, int]]) -> Game:
    """Native pieces keep their index, where a game's choices count them in ascending order."""
    recorder, position = Recorder(rules), start
    native = position.pieces
    steps: list[Played] = []
    for chance, choice in path:
        checkpoint()
        rows = recorder.rows(position, roll := rules.roll_at(position, chance))
        wanted = sorted_choice(native[mover_at(rules, position)], choice)
        [row] = rows if len(rows) == 1 else [row for row in rows if row[CHOICE] == wanted]
        steps.append(recorder.played(position, recorder.ply(roll, row, rows), row))
        native = tuple(map(_in_order_of, native, steps[-1].places))
        position = steps[-1].after
    return Game(rules, start, tuple(steps))


def _in_order_of(unsorted: tuple[int, ...], places: tuple[int, ...]) -> tuple[int, ...]:
    """`places` has what became of each of the unsorted pieces, taken in ascending order."""
    indices = sorted(range(len(unsorted)), key=unsorted.__getitem__)
    return tuple(place for _, place in sorted(zip(indices, places, strict=True)))
