"""The legal moves and their successors as straight-line source, generated from the rules."""

from collections.abc import Callable, Iterator, Sequence
from itertools import compress
from typing import Any, NamedTuple, TypeVar
from weakref import WeakKeyDictionary

from rulespec.game.events import fired
from rulespec.game.play import (
    IllegalStep,
    Played,
    Ply,
    advance,
    checked_roll,
    dice_used,
    is_meant,
    named,
    way_of,
)
from rulespec.game.position import Position
from rulespec.game.rolls import Roll, in_hand
from rulespec.game.ruleset import Rules
from rulespec.game.scene import Scene
from rulespec.game.step import NOBODY, NOWHERE
from rulespec.game.throw import Throw
from rulespec.terms import Term, not_, variable
from rulespec.terms.graph import Substitution, assuming
from rulespec.terms.source import PYTHON, Dialect, Scope

#: A move as generated code gives it: these, then the next position's numbers. The first two are
#: -1 for a pass, and the winner is -1 until there is one. With several dice, those used follow.
Row = tuple[int, ...]
ORIGIN, TARGET, CHOICE, WINNER, HEAD = range(5)
T = TypeVar("T")


class Block(NamedTuple):
    """If the condition holds: these statements, and then a move with this row."""

    condition: str
    statements: list[str]
    row: list[str]


class Listing(NamedTuple):
    """The function for one mover. It takes a position's numbers, and then each die's face."""

    parameters: list[str]
    statements: list[str]
    blocks: list[Block]


def listing(rules: Rules, mover: int, dialect: Dialect, events: bool = False) -> Listing:
    """With `events`, each row ends with whether each rule of `fired` did."""
    position = rules.any_position()._replace(turn=mover)
    names = ["face"] if rules.rolls.dice == 1 else [f"face{n}" for n in range(rules.rolls.dice)]
    faces = tuple(variable(name, rules.faces[0], rules.faces[-1]) for name in names)
    throw = Throw(Scene(rules, position), faces if rules.pending else faces[0])
    scope = Scope(dialect)
    must_pass = throw.passes & not_(throw.before.over)
    conditions = scope.compute([*throw.distinct, must_pass])
    blocks = []
    knowing = [Substitution(assuming(throw.passes, passes)) for passes in (False, True)]
    for index, condition in enumerate(conditions):
        is_pass = index == len(throw.candidates)
        step = throw.play(0 if is_pass else index)
        row = [step.origin, step.target, step.choice, step.winner, *step.after.position.flat()]
        row += step.used if rules.pending else ()
        row += fired(step).values() if events else ()
        inner, known = Scope(dialect, scope), knowing[is_pass]
        blocks.append(Block(condition, inner.statements, inner.compute(list(map(known, row)))))
    state = [v.name if isinstance(v, Term) else f"unused{i}" for i, v in enumerate(position.flat())]
    return Listing([*state, *names], scope.statements, blocks)


def python_function(name: str, code: Listing) -> Iterator[str]:
    yield f"def {name}({', '.join(code.parameters)}):"
    yield from (f"    {statement}" for statement in ["rows = []", *code.statements])
    for condition, statements, row in code.blocks:
        yield f"    if {condition}:"
        yield from (f"        {line}" for line in [*statements, f"rows.append(({', '.join(row)}))"])
    yield "    return rows"


_ByMover = dict[int, Callable[..., list[Row]]]
#: Without events and with them. All engines for the same rules share these.
_GENERATED: WeakKeyDictionary[Rules, tuple[_ByMover, _ByMover]] = WeakKeyDictionary()


class Engine:
    """The rules as generated Python, some fifty times faster than executing them directly."""

    def __init__(self, rules: Rules, events: bool = False) -> None:
        self.rules, self._events = rules, events
        self._functions = _GENERATED.setdefault(rules, ({}, {}))[events]
        size, players = rules.board.pieces, rules.board.players
        self._slices = [slice(HEAD + p * size, HEAD + (p + 1) * size) for p in players]
        self._turn = HEAD + size * len(players)
        self._end = HEAD + len(rules.opening.flat())
        self._used = slice(self._end, self._end + rules.rolls.dice * bool(rules.pending))
        self._faces = frozenset(() if rules.pending else rules.faces)
        #: For each counter, its index or slice in a row.
        self._counters = {
            name: slice(at[0], at[-1] + 1) if type(at) is tuple else at
            for name, at in rules.opening.refilled(range(HEAD, self._end)).counters.items()
        }

    @property
    def is_generated(self) -> bool:
        return len(self._functions) == len(self._slices)

    def rows(self, position: Position[int], roll: Any) -> list[Row]:
        """The moves of a position whose pieces are in order."""
        function = self._functions.get(position.turn) or self._generate(position.turn)
        if type(roll) is int and roll in self._faces and not position.counters.get("bonus"):
            return function(*position.flat(), roll)
        rules = self.rules
        thrown = rules.rolls.of(rules.chance_at(position, checked_roll(rules, position, roll)))
        return function(*position.flat(), *(thrown if rules.pending else [thrown]))

    def _generate(self, mover: int) -> Callable[..., list[Row]]:
        names: dict[str, Any] = {}
        exec(
            "\n".join(python_function("moves", listing(self.rules, mover, PYTHON, self._events))),
            names,
        )
        self._functions[mover] = names["moves"]
        return self._functions[mover]

    def position(self, row: Row) -> Position[int]:
        pieces = tuple([tuple(sorted(row[own])) for own in self._slices])
        return Position(pieces, row[self._turn], {n: row[at] for n, at in self._counters.items()})

    def answer(self, position: Position[int], roll: Any) -> list[dict[str, Any]]:
        """The moves as the protocol has them."""
        moves, pending = [], self.rules.pending
        for row in self.rows(position, roll):
            after: dict[str, Any] = {
                "pieces": [sorted(row[s]) for s in self._slices],
                "turn": row[self._turn],
            }
            for name, at in self._counters.items():
                after[name] = list(row[at]) if type(at) is slice else row[at]
            if row[WINNER] != NOBODY:
                after["winner"] = row[WINNER]
            origin, target = (None, None) if row[ORIGIN] == NOWHERE else row[:CHOICE]
            if pending:
                after["pending"] = list(in_hand(map(after.pop, pending)))
                uses = list(in_hand(row[self._used]))
                moves.append({"from": origin, "to": target, "uses": uses, "next": after})
            else:
                moves.append({"from": origin, "to": target, "next": after})
        return moves

    def ply(self, roll: Roll, row: Row, rows: list[Row]) -> Ply:
        """The step of one of a roll's rows."""
        ply, used = _ends(roll, row), row[self._used]
        if not self.rules.may_coincide:
            return ply
        is_second = any(
            (_ends(roll, r), r[self._used]) == (ply, used) for r in rows[: rows.index(row)]
        )
        by = way_of(self.rules, row[CHOICE]).label if is_second else None
        return named(ply, by, dice_used(self.rules, used))

    def row_of(self, ply: Ply, rows: list[Row]) -> Row | None:
        for row in rows:
            uses = dice_used(self.rules, row[self._used])
            if _ends(ply.roll, row) == ply and is_meant(self.rules, ply, row[CHOICE], uses):
                return row
        return None

    def plies(self, path: Sequence[tuple[int, int]]) -> list[Ply]:
        """A search's chances and choices as a game from the opening."""
        position, plies = self.rules.opening, []
        for chance, choice in path:
            rows = self.rows(position, roll := self.rules.roll_at(position, chance))
            row = next(row for row in rows if row[CHOICE] == choice)
            plies.append(self.ply(roll, row, rows))
            position = self.position(row)
        return plies

    def after(self, plies: list[Ply], start: Position[int] | None = None) -> Position[int]:
        """Where a game leads."""
        position = start or self.rules.opening
        for number, ply in enumerate(plies, 1):
            try:
                row = self.row_of(ply, self.rows(position, ply.roll))
                # The executed rules say why a step is illegal.
                position = self.position(row) if row else advance(self.rules, position, ply).after
            except IllegalStep as error:
                raise IllegalStep(error.rule, f"step {number} is illegal: {error}") from None
        return position


class Recorder(Engine):
    """Plays long games: quickly, and into steps that take little memory."""

    def __init__(self, rules: Rules) -> None:
        super().__init__(rules, events=True)
        self._names = [event.name for event in rules.events]
        self._shared: dict[Any, Any] = {}

    def advance(self, position: Position[int], ply: Ply) -> Played:
        """As `play.advance`, which is also what says why a step is illegal."""
        rows = self.rows(position, roll := checked_roll(self.rules, position, ply.roll))
        if row := self.row_of(ply, rows):
            return self.played(position, self.ply(roll, row, rows), row)
        return advance(self.rules, position, ply)

    def played(self, position: Position[int], ply: Ply, row: Row) -> Played:
        after, rest = self.position(row), row[self._turn + 1 : self._end]
        counters = self._shared.setdefault(("counters", rest), after.counters)
        after = Position(tuple(map(self._share, after.pieces)), after.turn, counters)
        places = tuple([self._share(row[own]) for own in self._slices])
        events = self._share(tuple(compress(self._names, row[self._used.stop :])))
        return Played(self.rules, position, ply, after, row[CHOICE], places, events)

    def _share(self, value: T) -> T:
        same: T = self._shared.setdefault(value, value)
        return same


def _ends(roll: Roll, row: Row) -> Ply:
    return Ply(roll) if row[ORIGIN] == NOWHERE else Ply(roll, row[ORIGIN], row[TARGET])
