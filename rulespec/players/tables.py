"""The odds of all positions of a game: as a file, and as a strategy."""

import json
import zipfile
from dataclasses import dataclass
from typing import Any

import msgspec
import numpy as np

from rulespec.engines.odds.backups import ONE, first_slot
from rulespec.engines.odds.contest import mirror_rows
from rulespec.engines.odds.exploring import shape_of
from rulespec.engines.odds.numbering import WORD, Grid, Numbering
from rulespec.engines.odds.solver import Bounded, Values
from rulespec.engines.odds.sweeps import edge_to
from rulespec.game.notation import position_json, position_text, read_position
from rulespec.game.position import Position
from rulespec.game.ruleset import Rules
from rulespec.game.step import Step
from rulespec.game.variant import Variant
from rulespec.model.model import Model
from rulespec.players.contests import decided, side_numbers
from rulespec.players.strategies import OPTIMAL, Strategy
from rulespec.support.errors import InputError, quoted
from rulespec.support.files import PathLike, writing
from rulespec.terms import Int, pick, where
from rulespec.terms.tables import divided, flipped, lookup, table_of
from rulespec.variants.checking import rules_for
from rulespec.variants.loading import DEFAULT, resolved_rules, rule_changes, varied

FORMAT, VERSION = "rulespec-table", 1
_TOP_SCORE = 2**29


class _Header(msgspec.Struct):
    variant: str
    rules: dict[str, Any]
    start: dict[str, Any]
    strategies: list[str]
    error: float
    is_solved: bool
    digest: int
    is_mirrored: bool
    lowered: int


@dataclass(eq=False)
class OddsTable:
    rules: Rules
    start: Position[int]
    #: Each player's, by name.
    strategies: list[str]
    values: Values
    #: That was asked for, and whether the start's chances are within it.
    error: float
    is_solved: bool
    #: As `Solver.digest`.
    digest: int
    #: Where it was read from.
    path: str = ""

    def __reduce__(self) -> tuple[Any, ...]:
        """The workers of a cluster read the file themselves."""
        return read_table, (self.path,)

    def chances(self, position: Position[int]) -> list[Bounded]:
        """By side."""
        return self.values.chances(tuple(self.rules.adopted(position).flat()))

    def check_rules(self, rules: Rules) -> None:
        stored = json.loads(json.dumps(resolved_rules(self.rules.variant)))
        if changes := rule_changes(rules.variant, stored):
            raise InputError(f"the table {self.path} was solved for other rules: {changes}")

    def check_use(self, rules: Rules, position: Position[int]) -> None:
        """Raises unless it knows the best move in all that can follow."""
        self.check_rules(rules)
        if set(self.strategies) != {OPTIMAL}:
            raise InputError(f"the table {self.path} was not solved for optimal play by all")
        if not self.is_solved:
            how = "if its run was interrupted, go on with `solve --resume`"
            raise InputError(f"the table {self.path} is unfinished or undecided; {how}")
        if not self.values.has(tuple(self.rules.adopted(position).flat())):
            raise InputError(
                f"the table {self.path} lacks {position_text(position)}: it has only what can "
                f"follow from {position_text(self.start)}"
            )

    def strategy(self, name: str) -> Strategy:
        return Strategy(name, self._score)

    def _score(self, move: Step) -> Int:
        """The chance that the mover's side then has. With none, it keeps the other's low."""
        wins, side = self.values.wins, pick(move.before.turn, side_numbers(move.board))
        one, after = ONE[wins.itemsize], self.rules.adopted(move.after.position)
        edge = edge_to(self.values.numbering, 2, after.flat(), is_sorted=False)
        table = table_of(wins.reshape(-1), one)
        ours, theirs = (lookup(table, flipped(edge, whose)) for whose in (side, 1 - side))
        ends, winner = decided(move)
        unit = one // _TOP_SCORE + 1
        worth = where(ours > 0, divided(ours, unit) + 1, -divided(theirs, unit))
        score: Int = where(ends, where(winner == side, _TOP_SCORE + 1, -_TOP_SCORE - 1), worth)
        return score

    def save(self, path: PathLike) -> None:
        v, values, numbering = self.rules.variant, self.values, self.values.numbering
        header = _Header(
            variant=v.name,
            rules=resolved_rules(v),
            start=position_json(self.rules, self.start),
            strategies=self.strategies,
            error=self.error,
            is_solved=self.is_solved,
            digest=self.digest,
            is_mirrored=numbering.grid.shape.mirror is not None,
            lowered=numbering.lowered,
        )
        text = json.dumps({"format": FORMAT, "version": VERSION} | msgspec.structs.asdict(header))
        arrays = {f"part{n}": c.columns for n, c in enumerate(numbering.grid.catalogs)}
        arrays |= {"bits": numbering.bits, "wins": values.wins}
        arrays |= {key: a for key in ("steps", "holds") if (a := getattr(values, key)) is not None}
        with writing(path) as file:
            np.savez(file.buffer, allow_pickle=False, header=np.bytes_(text.encode()), **arrays)


def read_table(path: PathLike) -> OddsTable:
    try:
        with open(path, "rb") as file, np.lib.npyio.NpzFile(file) as arrays:
            # We write none that is packed, and such a one could be of any size.
            if any(member.compress_type for member in zipfile.ZipFile(file).infolist()):
                raise ValueError
            return _table(str(path), arrays)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror or error}") from None
    except (zipfile.BadZipFile, msgspec.ValidationError, *_DAMAGE):
        raise InputError(
            f"{path} is not a table that `solve --save` wrote, or is damaged"
        ) from None


_DAMAGE = (ValueError, LookupError, TypeError, EOFError, MemoryError, RecursionError)


def _table(path: str, arrays: Any) -> OddsTable:
    data = json.loads(arrays["header"].item())
    if data["format"] == FORMAT and data["version"] != VERSION:
        version = quoted(data["version"])
        raise InputError(f"it has format version {version}, and this rulespec reads {VERSION}")
    header = msgspec.convert(data, _Header)
    rules = rules_for(Variant(vars(varied(DEFAULT, (), header.rules)) | {"name": header.variant}))
    start = read_position(rules, header.start)
    system = Model(rules, start).system
    shape = shape_of(system, mirror_rows(system) if header.is_mirrored else None)
    grid = Grid(shape, [arrays[f"part{n}"] for n in range(len(shape.parts))])
    numbering = Numbering(grid, arrays["bits"], header.lowered)
    values = Values(numbering, arrays["wins"], arrays.get("steps"), arrays.get("holds"))
    _check_sizes(values, len(rules.board.sides))
    about = header.error, header.is_solved, header.digest
    return OddsTable(rules, start, header.strategies, values, *about, path)


def _check_sizes(values: Values, sides: int) -> None:
    """Native code reads and writes these."""
    numbering, wins = values.numbering, values.wins
    slots = first_slot(sides) + numbering.size
    expected = [
        (numbering.bits, (numbering.grid.size // WORD,), np.uint32),
        (wins, (slots, sides), np.uint32 if wins.itemsize == 4 else np.uint64),
        (values.holds, wins.shape, wins.dtype),
        (values.steps, (slots,), np.uint64),
    ]
    for array, shape, dtype in expected:
        if array is not None and not (
            (array.shape, array.dtype) == (shape, dtype) and array.flags.c_contiguous
        ):
            raise ValueError
