"""The plain comparison of an engine's answer with ours, which alone decides what is right."""

from contextlib import suppress
from functools import partial
from itertools import zip_longest
from typing import Any, NamedTuple

from rulespec.formats.logs import dice_in, differing
from rulespec.game.explain import protocol_moves
from rulespec.game.generated import Engine
from rulespec.game.idle import IdleSteps
from rulespec.game.notation import PositionReader, position_json
from rulespec.game.position import Position
from rulespec.game.rolls import Roll, roll_json
from rulespec.game.rules import COUNTERS
from rulespec.game.ruleset import Rules
from rulespec.game.scene import Scene
from rulespec.support.budget import checkpoint
from rulespec.support.caching import cached
from rulespec.support.errors import InputError

Move = dict[str, Any]
Moves = list[Move]

_NO_COUNTERS = dict.fromkeys(COUNTERS, 0)
_GOING_ON = _NO_COUNTERS | {"winner": None}


class Exchange(NamedTuple):
    """A question, and the engine's answer."""

    position: Position[int]
    roll: Roll
    answer: Any

    def fits(self, rules: Rules) -> bool:
        checkpoint()
        try:
            return Judge(rules, few=True).is_right(self)
        except InputError:
            return False


class Judge:
    """Says whether an engine's answers are right by some rules.

    A move is right too if its `next` lies beyond idle steps that we would make first.
    For `few` answers it executes the rules, which spares generating code for them.
    """

    def __init__(self, rules: Rules, few: bool = False) -> None:
        self.rules = rules
        self.engine = Engine(rules)
        few = few and not self.engine.is_generated
        self.idle = IdleSteps(rules, None if few else self.engine)
        self._moves = partial(protocol_moves, rules) if few else self.engine.answer
        self._last: tuple[Position[int], Roll, Moves] | None = None

    def expected(self, exchange: Exchange) -> Moves:
        position, roll, last = exchange.position, exchange.roll, self._last
        if not (last and last[0] is position and last[1] == roll):
            last = self._last = position, roll, self._moves(self.rules.adopted(position), roll)
        return last[2]

    def is_right(self, exchange: Exchange) -> bool:
        expected = self.expected(exchange)
        return agrees(expected, exchange.answer) or agrees(expected, self.aligned(exchange))

    def aligned(self, exchange: Exchange) -> Any:
        """The engine's answer, with our own move for each that only goes on past idle steps."""
        if not (observed := exchange.answer.get("moves")):
            return exchange.answer
        expected = self.expected(exchange)
        moves: Moves = []
        for move in observed:
            same = [ours for ours in expected if _is_same(ours, move)]
            shorter = [ours for ours in expected if ours not in same and self._leads(ours, move)]
            moves += [move] * bool(same or not shorter) + shorter
        return {"moves": moves}

    def to_json(self, exchange: Exchange) -> dict[str, Any]:
        position, roll, answer = exchange
        return {
            "position": position_json(self.rules, position),
            "roll": roll_json(roll),
            "expected": self.expected(exchange),
            "observed": answer.get("moves", answer),
        }

    def unmatched(self, exchange: Exchange) -> tuple[Moves, Moves]:
        """The moves that only we have, and those that only the engine has."""
        return unmatched(self.expected(exchange), self.aligned(exchange).get("moves") or [])

    def has(self, exchange: Exchange, move: Move) -> bool:
        """Whether this one move is a right answer to the exchange's question."""
        return any(_is_same(m, move) or self._leads(m, move) for m in self.expected(exchange))

    def skipped(self, exchange: Exchange, ours: Move) -> tuple[Position[int], bool] | None:
        """Where our move leads, if that is idle, and whether the engine's move goes past it.

        None also if the engine reports too little to tell.
        """
        if not self.idle.destinations(position := self._position(ours["next"])):
            return None
        moves = exchange.answer["moves"]
        stops, skips = (any(test(ours, m) for m in moves) for test in (_is_same, self._leads))
        return None if stops == skips else (position, skips)

    def may_be_idle(self, reported: dict[str, Any]) -> bool:
        """Whether, by our rules, the player in an engine's `next` has finished or cannot move."""
        turn, players = reported["turn"], self.rules.board.players
        for player in players if turn in players else ():  # only some may have the turn
            with suppress(InputError):
                position = self._read(reported | {"turn": player})._replace(turn=turn)
                scene = Scene(self.rules, position)
                return bool(scene.is_skipped(turn) or self.idle.destinations(position))
        return False

    @cached
    def _read(self) -> PositionReader:
        return PositionReader(self.rules)

    def _position(self, shown: dict[str, Any]) -> Position[int]:
        """One of our own, unchecked: faulty rules may lead where no reader would follow."""
        dice: Any = zip_longest(self.rules.pending, shown.get("pending", [])[::-1], fillvalue=0)
        values = {name: tuple(n) if type(n) is list else n for name, n in shown.items()}
        pieces = tuple(map(tuple, shown["pieces"]))
        return self.rules.adopted(Position(pieces, shown["turn"], values | dict(dice)))

    def _leads(self, ours: Move, theirs: Move) -> bool:
        """Whether the engine's move is ours with idle steps after it."""
        return is_alike(ours, theirs) and any(
            _fits(position_json(self.rules, later), theirs["next"])
            for later in self.idle.destinations(self._position(ours["next"]))
        )


def agrees(expected: Moves, answer: Any) -> bool:
    """Whether the answer has just these moves, step for step."""
    observed = answer.get("moves")
    if observed == expected and not any("winner" in move["next"] for move in expected):
        return True  # a winner needs a closer look, since to Python false is 0
    return observed is not None and not any(unmatched(expected, observed))


def unmatched(expected: Moves, observed: Moves) -> tuple[Moves, Moves]:
    """The moves that only we have, and those that only the engine has.

    Order and repeats do not matter, nor what the engine leaves out of `next`.
    """
    fits = [[_is_same(ours, theirs) for theirs in observed] for ours in expected]
    missing = [ours for ours, row in zip(expected, fits, strict=True) if not any(row)]
    return missing, [move for n, move in enumerate(observed) if not any(row[n] for row in fits)]


def _is_same(ours: Move, theirs: Move) -> bool:
    return is_alike(ours, theirs) and _fits(ours["next"], theirs["next"])


def is_alike(ours: Move, theirs: Move) -> bool:
    has_same_ends = ours.get("from") == theirs.get("from") and ours.get("to") == theirs.get("to")
    return has_same_ends and uses_same_dice(ours, theirs)


def _fits(ours: dict[str, Any], theirs: dict[str, Any]) -> bool:
    """As `wrong_keys`, which only unusual and wrong positions need."""
    said = theirs | {"pieces": list(map(sorted, theirs["pieces"]))}
    is_plain = "winner" not in ours and said.items() <= (_GOING_ON | ours).items()
    return is_plain or not wrong_keys(ours, theirs)


def uses_same_dice(ours: dict[str, Any], theirs: dict[str, Any]) -> bool:
    """A pass may be said to use any: it loses them all."""
    if "uses" not in ours or "uses" not in theirs or ours["from"] is None:
        return True
    return tuple(ours["uses"]) == (dice_in(theirs["uses"]) or ())


def ends_of(move: dict[str, Any]) -> tuple[Any, Any]:
    return move.get("from"), move.get("to")


def wrong_keys(ours: dict[str, Any], theirs: dict[str, Any]) -> list[str]:
    """An engine that keeps a counter which the variant lacks plays by a rule that it lacks."""
    return list(differing(_NO_COUNTERS | ours, theirs))
