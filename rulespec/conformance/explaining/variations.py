"""Further questions that are like some which an engine got wrong.

They only confirm what a fault hinges on. No verdict rests on them, so no game need be known that
leads to them.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

import numpy as np

from rulespec.conformance.comparison import Exchange
from rulespec.conformance.explaining.record import Record
from rulespec.conformance.sieve import columns, evaluator
from rulespec.game.notation import PositionReader
from rulespec.game.position import canonical
from rulespec.game.scene import Scene
from rulespec.model.model import rotated
from rulespec.oracles.suite import Case
from rulespec.support.caching import cached
from rulespec.support.errors import InputError
from rulespec.support.seeds import entropy
from rulespec.terms.arrays import Array

_LANES = 8192
_EDIT = 0.2  # how likely each kind of edit is


class Variations:
    def __init__(self, record: Record, seed: int) -> None:
        self.record, self.rules = record, record.rules
        self._rng = np.random.default_rng(entropy(seed, 2))
        self._rows = self.rules.opening.refilled(range(len(self.rules.opening.flat())))
        self._read = PositionReader(self.rules)

    def of(self, wrong: Sequence[Exchange], wanted: Callable[[Array], Array]) -> Iterator[Case]:
        """`wanted` says which columns of a table are worth asking."""
        originals = columns(self.rules, wrong)
        table = self._edited(self._drawn(originals), np.hstack([self.record.table, originals]))
        table = table[:, self._is_plausible(table)]
        for numbers in table[:, wanted(table)].T.tolist():
            with suppress(InputError):
                position = self._read(canonical(self.rules.opening.refilled(numbers))._asdict())
                yield Case(position, self.rules.roll_at(position, numbers[-1]))

    def _drawn(self, table: Array) -> Array:
        return table[:, self._rng.integers(table.shape[1], size=_LANES)]

    def _some(self, share: float = _EDIT) -> Array:
        return self._rng.random(_LANES) < share

    def _edited(self, table: Array, asked: Array) -> Array:
        """With parts of other questions, with pieces shifted, and with the seats turned."""
        rows, board = self._rows, self.rules.board
        turn, donors = rows.turn, self._drawn(asked)
        parts = [*rows.pieces, *([row] for own in rows.pieces for row in own), (-1,)]
        parts += [[row for name in rows.counters for row in rows.numbers(name)]]
        for part in map(list, parts):
            share = _EDIT if part == [-1] or len(part) != 1 else _EDIT / board.pieces
            table[part] = np.where(self._some(share), donors[part], table[part])
        pieces = table[:turn]
        together = self._rng.integers(-board.track, board.track, _LANES) * self._some()
        alone = self._rng.integers(-6, 7, pieces.shape) * (self._rng.random(pieces.shape) < 0.06)
        shifted = pieces + alone + together * (pieces <= board.track)
        pieces[:] = np.where(
            (pieces > 0) & (shifted > 0) & (shifted <= board.last), shifted, pieces
        )
        nudged = (table[-1] + alone[0]) * self._some(0.5)
        table[-1] = np.where(np.isin(nudged, list(self.rules.rolls.odds)[1:]), nudged, table[-1])
        seats = self._rng.integers(len(board.players), size=_LANES) * self._some(0.5)
        for later in board.players[1:]:
            turned = table[np.array([*rotated(rows, later).flat(), -1])]
            turned[turn] = (turned[turn] + later) % len(board.players)
            table = np.where(seats == later, turned, table)
        return table

    @cached
    def _is_plausible(self) -> Callable[[Array], Array]:
        """Whether it keeps to the rules' own guesses, of those that all real questions did."""
        scene = Scene(self.rules, self.rules.any_position())
        guesses = [test(scene) for rule in self.rules.in_force for _, test in rule.guesses()]
        holds = evaluator(scene.position.flat(), guesses)
        kept = holds(self.record.table[:-1]).all(axis=1)
        return lambda table: np.asarray(holds(table[:-1])[kept].all(axis=0))
