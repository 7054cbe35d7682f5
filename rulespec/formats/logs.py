"""Stored games and engines' logs: reading and writing them."""

import json
import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from rulespec.game.notation import lowered, position_json
from rulespec.game.play import (
    Game,
    Ply,
    named,
)
from rulespec.game.position import BUILT_IN_COUNTERS
from rulespec.game.rolls import faces_of, in_hand, read_roll
from rulespec.game.ruleset import Rules
from rulespec.support.errors import InputError, quoted
from rulespec.support.files import PathLike, parse_json, read_text, write_text

FORMAT = 1
MAX_STEPS = 100_000

_KEYS = {"roll", "from", "to", "turn", "next", "by", "uses"}
_HEADER_KEYS = {"format", "start", "game", "variant", "rules", "seats", "seed"}
_NO_SUCH_DICE = (-1,)  # stands for a malformed list, and equals none that the rules give


class Entry(NamedTuple):
    """A step, and what the engine that logged it says besides."""

    ply: Ply
    turn: Any = None
    next: Any = None
    #: Its keys beside ours, and those of `next` beside the pieces, the turn and the winner.
    unread: tuple[str, ...] = ()

    def to_json(self) -> dict[str, Any]:
        extras = {"turn": self.turn, "next": self.next}
        return self.ply.to_json() | {
            key: value for key, value in extras.items() if value is not None
        }


class Log(NamedTuple):
    entries: list[Entry]
    #: The position that the game starts from, unless that is the opening.
    start: Any = None
    #: Whatever else the file's header holds.
    header: Mapping[str, Any] = {}

    def unread(self, rules: Rules) -> set[str]:
        """The keys that judging it by these rules passes over."""
        keys = {key for entry in self.entries for key in entry.unread}
        keys -= {*rules.counters, *(("uses", "pending") if rules.pending else ())}
        return keys | self.header.keys() - _HEADER_KEYS


def read_log(path: PathLike) -> Log:
    """A JSON list of steps, an object with that list as "game", or one step a line."""
    text = read_text(path)
    lines = [(number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip()]
    if not lines:
        raise InputError(f"{path} is empty; a game with no steps is []")
    first = lines[0][1].strip()
    if len(lines) > 1 and first.startswith("{") and first.endswith("}"):
        return as_log([parse_json(line, f"line {number} of {path}") for number, line in lines])
    return as_log(parse_json(text, str(path)))


def as_log(data: Any) -> Log:
    if not isinstance(data, Mapping):
        return Log(read_entries(data))
    header = lowered(data)
    if "roll" in header and "game" not in header:
        return Log(read_entries([header]))
    if header.get("format", FORMAT) != FORMAT:
        raise InputError(f"game format {quoted(header['format'])} is unknown; we read {FORMAT}")
    return Log(read_entries(header.get("game")), header.get("start"), header)


def read_entries(steps: Any) -> list[Entry]:
    if not isinstance(steps, list | tuple):
        raise InputError('a game is a list of steps, such as [{"roll": 6, "from": 0, "to": 1}]')
    if len(steps) > MAX_STEPS:
        raise InputError(f"the game is longer than the limit of {MAX_STEPS:,} steps")
    objects = [lowered(step) if isinstance(step, Mapping) else step for step in steps]
    known = _KEYS.union(*(step for step in objects if isinstance(step, dict) and "from" in step))
    return [_entry(number, step, known) for number, step in enumerate(objects, 1)]


def _entry(number: int, step: Any, known: set[str]) -> Entry:
    """A pass may leave its ends out. `known` has the keys that stand beside them in other steps."""
    if isinstance(step, Ply):
        return Entry(step)
    data = step if isinstance(step, dict) else {}
    if "from" not in data and (foreign := data.keys() - known):
        raise _in_place_of(f"step {number}", foreign, '"from" and "to" (both null for a pass)')
    # With several dice, a step that plays one that is left rolls nothing.
    is_unrolled = data.get("roll") is None and ("roll" in data or "uses" in data)
    roll = () if is_unrolled else read_roll(data.get("roll"))
    origin, target = data.get("from"), data.get("to")
    if roll is None or {type(origin), type(target)} not in ({int}, {type(None)}):
        raise InputError(
            f'step {number} needs a number or a list of dice as "roll", and as "from" and "to" '
            f"two numbers or two nulls; found {quoted(step)}"
        )
    unread = data.keys() - (_KEYS - {"uses"})
    if isinstance(data.get("next"), Mapping):
        keys = lowered(data["next"]).keys()
        unread |= keys - {"pieces", "turn", "winner"}
        foreign = keys - {"pieces", "turn", "winner", "pending", *BUILT_IN_COUNTERS}
        if foreign and not keys >= {"pieces", "turn"}:
            raise _in_place_of(f'"next" of step {number}', foreign, '"pieces" and "turn"')
    by = data["by"] if isinstance(data.get("by"), str) else None
    ply = named(Ply(roll, origin, target), by, dice_in(data.get("uses")))
    return Entry(ply, data.get("turn"), data.get("next"), tuple(unread))


def dice_in(given: Any) -> tuple[int, ...] | None:
    """A list of dice as an engine reports it."""
    if given is None:
        return None
    dice = read_roll(given)
    return _NO_SUCH_DICE if dice is None else in_hand(faces_of(dice))


def _in_place_of(what: str, keys: Iterable[str], ours: str) -> InputError:
    named = ", ".join(map(quoted, sorted(keys)[:6]))
    return InputError(f"{what} has keys that we do not know, {named}, where it needs {ours}")


def stored_game(path: PathLike) -> Log | None:
    """The game in a file that may hold anything, or not exist."""
    with suppress(InputError):
        return read_log(path) if os.path.isfile(path) else None
    return None


def save_game(path: PathLike, game: Game, **header: Any) -> None:
    write_text(path, game_text(game, **header))


def game_text(game: Game, **header: Any) -> str:
    """A game from the opening is a plain list, with one step a line."""
    steps = "[" + ",".join(f"\n  {json.dumps(step)}" for step in game.to_json()) + "\n]"
    if game.start != game.rules.opening:
        header["start"] = position_json(game.rules, game.start)
    if header:
        steps = f'{json.dumps({"format": FORMAT, **header})[:-1]}, "game": {steps}}}'
    return steps + "\n"


def differing(expected: Mapping[str, Any], reported: Any) -> Iterable[str]:
    """The parts in which a reported position is wrong. Only its pieces must be there."""
    data = lowered(reported) if isinstance(reported, Mapping) else {}
    try:
        if [sorted(places) for places in data["pieces"]] != expected["pieces"]:
            yield "pieces"
    except (KeyError, TypeError):
        yield "pieces"
    for key in dict.fromkeys(["winner", *expected]):
        if key != "pieces" and key in data and not is_equal(expected.get(key), data[key], key):
            yield key


def is_equal(expected: object, reported: Any, key: str = "turn") -> bool:
    """A counter may be a switch, but false is not player 0. Dice may come in any order."""
    if key == "pending":
        return expected == list(dice_in(reported) or ())
    return expected == reported and not (key in ("turn", "winner") and isinstance(reported, bool))
