"""Positions as users write them: JSON, and a line of text."""

from __future__ import annotations

import json
import re
from collections import defaultdict
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from rulespec.game.board import YARD
from rulespec.game.names import LETTERS
from rulespec.game.position import BUILT_IN_COUNTERS, PENDING, Position
from rulespec.game.scene import Scene, winner
from rulespec.support.errors import InputError, quoted, unknown_name
from rulespec.support.files import parse_json

if TYPE_CHECKING:
    from rulespec.game.rule import Counter
    from rulespec.game.ruleset import Rules

PositionLike = Position[int] | Mapping[str, Any] | str

_EXAMPLE = "0,0,5,41/0,0,0,1 turn=0"
_NUMBER = re.compile(r"-?[0-9]{1,9}")


def position_json(rules: Rules, position: Position[int]) -> dict[str, Any]:
    data = {"pieces": [list(places) for places in position.pieces], "turn": position.turn}
    data |= counters_json(rules.adopted(position).shown_counters())
    won = winner(rules, position) if _may_be_won(rules, position) else None
    return data if won is None else {**data, "winner": won}


def counters_json(counters: Mapping[str, Any]) -> dict[str, Any]:
    return {name: list(n) if type(n) is tuple else n for name, n in counters.items()}


def _may_be_won(rules: Rules, position: Position[int]) -> bool:
    """A quick look, which spares most positions a closer one."""
    return bool(rules.variant.win) or max(map(min, position.pieces)) > rules.board.track


def position_text(position: Position[int]) -> str:
    pieces = "/".join(",".join(map(str, places)) for places in position.pieces)
    return " ".join([pieces, f"turn={position.turn}", *counter_texts(position.shown_counters())])


def counter_texts(counters: Mapping[str, Any]) -> list[str]:
    """A built-in counter goes without saying while it is 0."""
    return [
        f"{name}={','.join(map(str, value)) if isinstance(value, tuple | list) else value}"
        for name, value in counters.items()
        if (value != 0 or name not in BUILT_IN_COUNTERS) and (value or name != "pending")
    ]


def lowered(data: Mapping[str, Any]) -> dict[str, Any]:
    return {str(key).strip().lower().replace("-", "_"): value for key, value in data.items()}


def read_position(rules: Rules, given: PositionLike, exactly: bool = False) -> Position[int]:
    """A position from JSON, its text form or an object, checked against the rules.

    Counters that the variant lacks are ignored, or with `exactly`, refused.
    """
    data: Any = given
    if isinstance(given, Position):
        data = given._asdict()
    elif isinstance(given, str):
        text = given.strip("\ufeff \t\r\n")
        if text.lower() == "opening":
            return rules.opening
        data = parse_json(text, "the position") if text[:1] in "{[" else _from_text(rules, text)
    data = lowered(data) if isinstance(data, Mapping) else data
    position = PositionReader(rules)(data)
    if rules.variant.counters.keys() - data.keys() and not isinstance(given, Position):
        # The missing counter would take its start, though it may only be misspelt.
        known = ["pieces", "turn", "winner", *_shown_names(rules), *BUILT_IN_COUNTERS]
        for name in data.keys() - set(known):
            raise InputError(unknown_name("part of a position", name, known))
    for name in data.keys() - {"pieces", "turn", "winner", *_shown_names(rules)} if exactly else ():
        if data[name] and (name in (*BUILT_IN_COUNTERS, "pending") or rules.variant.counters):
            raise _impossible(
                f"{name} is {quoted(data[name])}, but these rules have no such counter"
            )
    return position


def _shown_names(rules: Rules) -> list[str]:
    return [name for name in rules.counters if name not in PENDING] + ["pending"] * bool(
        rules.pending
    )


def _from_text(rules: Rules, text: str) -> dict[str, Any]:
    pieces, *settings = re.sub(r"\s*([,/=])\s*", r"\1", " ".join(text.split())).split() or [""]
    pairs = lowered(dict(setting.partition("=")[::2] for setting in settings))
    rows, lists = (
        [part.split(",") for part in parts] for parts in (pieces.split("/"), pairs.values())
    )
    if not all(_NUMBER.fullmatch(number) for row in rows + lists for number in row):
        hint = " (here, A is 0, B is 1, and so on)" * str(pairs.get("turn", "")).isalpha()
        how = f"write JSON, or {_EXAMPLE}{hint}"
        raise InputError(f"cannot read the position {quoted(text)}: {how}")
    known = list(dict.fromkeys(["turn", *_shown_names(rules), *BUILT_IN_COUNTERS]))
    for name in pairs.keys() - {"winner", *known}:
        raise InputError(unknown_name("part of a position", name, known))
    values = [int(row[0]) if len(row) == 1 else list(map(int, row)) for row in lists]
    named = dict(zip(pairs, values, strict=True))
    return {"pieces": [list(map(int, row)) for row in rows], "turn": 0, **named}


class PositionReader:
    """Checks positions. The oracle does so for every request, hence the tables."""

    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self.board = board = rules.board
        # For each player and place: the field, or None where any number of pieces may stand.
        self._fields = [
            {place: self._field(player, place) for place in range(board.last + 1)}
            for player in board.players
        ]
        self._counters = [(n, c.start, c.highest, c.per_player) for n, c in rules.counters.items()]
        self._miscounts = rules.having("miscounts")
        self._may_skip = bool(rules.having("skips"))
        # A piece that is sent somewhere does not land there, so then any may share a field.
        self._crowding = [] if rules.having("send") else rules.having("crowding")

    def _field(self, player: int, place: int) -> object:
        if place == YARD or self.board.finished(place):
            return None
        return (player, place) if self.board.in_goal(place) else self.board.path(player)[place - 1]

    def __call__(self, data: Any) -> Position[int]:
        if type(data) is not dict or "pieces" not in data or "turn" not in data:
            raise InputError('a position is a JSON object with "pieces" and "turn"')
        turn = _number("turn", data["turn"], len(self._fields) - 1)
        if self.rules.pending:
            data = data | self._pending(data.get("pending"))
        counters = {}
        for name, start, highest, per_player in self._counters:
            value = data.get(name, start)
            is_plain = type(value) is int and 0 <= value <= highest and not per_player
            counters[name] = value if is_plain else self._counter(self.rules.counters[name], data)
        pieces, fields = self._pieces(data["pieces"])
        position = Position(pieces, turn, counters)
        # Most positions have no two pieces on a field and no winner, and need no closer look.
        if len(set(fields)) < len(fields):
            self._check_sharing(position)
        if "winner" in data or max(pieces)[0] > self.board.track:
            self._check_winner(position, data.get("winner"))
        for rule in self._miscounts if self._may_skip or any(counters.values()) else ():
            for problem in rule.miscounts(Scene(self.rules, position)):
                raise _impossible(problem)
        return position

    def _pending(self, given: Any) -> dict[str, int]:
        slots, dice = self.rules.pending, [given] if type(given) is int else given or []
        highest = self.rules.faces[-1]
        if (
            type(dice) not in (list, tuple)
            or len(dice) > len(slots)
            or not all(type(face) is int and 0 <= face <= highest for face in dice)
        ):
            most = "one die" if len(slots) == 1 else f"{len(slots)} dice"
            raise _impossible(
                f"pending lists at most {most}, such as [{highest}], not {quoted(given)}"
            )
        return dict(zip(slots, sorted(dice, reverse=True) + [0] * len(slots), strict=False))

    def _counter(self, counter: Counter, data: dict[str, Any]) -> Any:
        name, players = counter.name, len(self._fields)
        if not counter.per_player:
            return _number(name, data.get(name, counter.start), counter.highest)
        values = data.get(name, counter.first(self.board.players))
        if type(values) not in (list, tuple) or len(values) != players:
            raise _impossible(f"{name} must list a number for each of {players} players")
        return tuple([_number(name, value, counter.highest) for value in values])

    def _pieces(self, rows: Any) -> tuple[tuple[tuple[int, ...], ...], list[object]]:
        board = self.board
        if type(rows) not in (list, tuple) or len(rows) != len(self._fields):
            hint = f" (for {len(rows)}, set players={len(rows)})" if type(rows) is list else ""
            raise _impossible(f"pieces must list {len(self._fields)} players{hint}")
        pieces, fields = [], []
        for table, row in zip(self._fields, rows, strict=True):
            if type(row) not in (list, tuple) or len(row) != board.pieces:
                raise _impossible(f"each player has {board.pieces} pieces, not {quoted(row)}")
            for place in row:
                if type(place) is not int or place not in table:
                    raise _impossible(f"progress runs from 0 to {board.last}, not {quoted(place)}")
                if (field := table[place]) is not None:
                    fields.append(field)
            pieces.append(tuple(sorted(row)))
        return tuple(pieces), fields

    def _check_sharing(self, position: Position[int]) -> None:
        standing = defaultdict(list)
        for player, places in enumerate(position.pieces):
            for place in places:
                standing[self._fields[player][place]].append((player, place))
        for field, crowd in standing.items():
            for rule in self._crowding if field is not None and len(crowd) > 1 else ():
                for problem in rule.crowding(crowd):
                    raise _impossible(problem)

    def _check_winner(self, position: Position[int], claimed: Any) -> None:
        scene = Scene(self.rules, position)
        winners = [player for player in scene.players if scene.won(player)]
        v, firsts = self.rules.variant, [side[0] for side in self.board.sides if side[0] in winners]
        if len(firsts) > 1 and not (v.win or v.send or v.play_on):
            raise _impossible(f"{LETTERS[firsts[0]]} and {LETTERS[firsts[1]]} have both won")
        if claimed is not None and self.rules.variant.play_on:
            raise _impossible("where players play on, a position has no winner")
        if claimed is not None and (type(claimed) is not int or claimed not in winners):
            raise _impossible(f"winner is {quoted(claimed)}, who has not won")


def _number(name: str, value: Any, highest: int) -> int:
    if type(value) is not int or not 0 <= value <= highest:
        raise _impossible(f"{name} must be from 0 to {highest}, not {quoted(value)}")
    return value


def _impossible(problem: str) -> InputError:
    return InputError(f"impossible position: {problem}")


def compact(data: Any) -> str:
    return json.dumps(data, separators=(",", ":"))
