"""Judging a stored game or an engine's log, step by step."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

from rulespec.formats.logs import Entry, Log, differing, is_equal
from rulespec.game.generated import Recorder
from rulespec.game.idle import IdleSteps, passed_over
from rulespec.game.names import LETTERS
from rulespec.game.notation import compact, lowered, position_json, read_position
from rulespec.game.play import (
    Game,
    IllegalStep,
    NamedPly,
    Played,
    Ply,
    advance,
    is_meant,
    moves,
    named,
    throw_at,
    uses_of,
)
from rulespec.game.position import PENDING, Position
from rulespec.game.rolls import Roll, faces_of, roll_text
from rulespec.game.ruleset import Rules
from rulespec.support.errors import InputError, quoted
from rulespec.support.notebook import notebook_html
from rulespec.variants.loading import rule_changes

_LONG = 300  # steps, from which generating code for a game is faster than executing the rules
#: The rules that a step breaks merely by being meant for another position.
_OUT_OF_STEP = {"bonus", "pending", "die", "turn-order", "no-piece"}


class Fault(NamedTuple):
    """The first step of a log that the rules do not allow."""

    number: int
    entry: Entry
    rule: str
    reason: str

    def sentence(self) -> str:
        roll, origin, target = self.entry.ply
        move = "a pass" if origin is None else f"a move from {origin} to {target}"
        return f"A roll of {roll_text(roll) or 'no dice'} and {move}: {self.reason} [{self.rule}]."


class Replay(NamedTuple):
    #: The legal beginning.
    game: Game
    fault: Fault | None = None

    def _repr_html_(self) -> str | None:
        return notebook_html(self)

    def to_json(self) -> dict[str, Any]:
        data: dict[str, Any] = {
            "verdict": "illegal" if self.fault else "legal",
            "game": self.game.to_json(),
            "position": position_json(self.game.rules, self.game.position),
        }
        if self.fault:
            number, entry, rule, reason = self.fault
            data |= {"step": number, "illegal": entry.ply.to_json(), "rule": rule, "reason": reason}
        return data


def judge(rules: Rules, log: Log) -> Replay:
    """A log that is not legal step for step may still be so with other idle steps than ours."""
    recorder = Recorder(rules) if len(log.entries) > _LONG else None
    exact = _Reader(rules, recorder).replay(log)
    if not exact.fault:
        return exact
    loose = _LooseReader(rules, recorder).replay(log)
    return exact if loose.fault and loose.fault.number <= exact.fault.number else loose


class _Reading(NamedTuple):
    """One way to understand a log so far."""

    position: Position[int]
    #: The last step and the history before it, if there is one.
    history: tuple[Played, Any] | None = None
    #: The last roll.
    thrown: Roll | None = None
    #: Players who have finished, and whose passes the log may have next.
    resting: tuple[int, ...] = ()
    #: Whether the log has said that the first of them has the turn.
    waits: bool = False

    def then(self, played: Played) -> "_Reading":
        is_rolled = not played.rules.dictated(self.position)
        thrown = played.ply.roll if is_rolled else self.thrown
        return _Reading(played.after, (played, self.history), thrown)

    def steps(self) -> tuple[Played, ...]:
        steps, history = [], self.history
        while history:
            played, history = history
            steps.append(played)
        return tuple(reversed(steps))


class _Reader:
    """Takes each entry for one step of ours."""

    def __init__(self, rules: Rules, recorder: Recorder | None) -> None:
        self.rules, self.recorder = rules, recorder
        self.play = recorder.advance if recorder else partial(advance, rules)

    def replay(self, log: Log) -> Replay:
        rules = self.rules
        start = rules.opening if log.start is None else read_position(rules, log.start)
        readings = [_Reading(start)]
        for number, entry in enumerate(log.entries, 1):
            if entry.ply.roll == () and not rules.pending:
                raise InputError(f'step {number} needs a number as "roll"')
            outcomes = [outcome for old in readings for outcome in self.outcomes(old, entry)]
            if not (readings := _distinct([new for new, error in outcomes if not error])):
                errors = [(old, error) for old, error in outcomes if error]
                old, error = min(errors, key=lambda failed: failed[1].rule in _OUT_OF_STEP)
                fault = Fault(number, entry, error.rule, f"{error}{_other_rules(rules, log)}")
                return Replay(Game(rules, start, old.steps()), fault)
        return Replay(Game(rules, start, readings[0].steps()))

    def outcomes(self, old: _Reading, entry: Entry) -> list[tuple[_Reading, IllegalStep | None]]:
        """The readings after the entry, or else the old one with why it cannot go on."""
        position = old.position
        try:
            _check_turn(position.turn, entry)
            if old.thrown is not None and position.counters.get(PENDING[0]) and not position.bonus:
                _check_left(position, entry.ply.roll, old.thrown)
            new = old.then(self.play(position, self._meant(old, entry)))
            if not (fitting := self.fitting(position.turn, new, entry)):
                raise _wrong_next(self.rules, new.position, entry)
        except IllegalStep as error:
            return [(old, error)]
        return [(reading, None) for reading in fitting]

    def fitting(self, turn: int, new: _Reading, entry: Entry) -> list[_Reading]:
        """The readings that agree with the entry's `next`, after a step of the player `turn`."""
        return [new] if self.fits(new.position, entry.next) else []

    def fits(self, position: Position[int], logged: Any) -> bool:
        return logged is None or not any(differing(position_json(self.rules, position), logged))

    def _meant(self, old: _Reading, entry: Entry) -> Ply:
        """Where two moves have the same ends, the position that was logged tells them apart."""
        rules, position, ply = self.rules, old.position, entry.ply
        if isinstance(ply, NamedPly):  # "by" and "uses" may also be an engine's own keys
            has_ways = rules.may_coincide and len({way.label for way in rules.ways}) > 1
            by = ply.by if has_ways else None
            ply = named(Ply(*ply), by, ply.uses if rules.pending else None)
        for played in moves(rules, position, ply.roll) if rules.may_coincide and entry.next else ():
            if (
                played.ply[1:] == ply[1:]
                and is_meant(rules, ply, played.choice, uses_of(played.ply))
                and self.fitting(position.turn, old.then(played), entry)
            ):
                return played.ply
        return ply


class _LooseReader(_Reader):
    """Lets a log leave out idle passes, and have passes of players who have finished.

    A pass need not say whose it is, so several readings are kept until later steps decide.
    """

    def __init__(self, rules: Rules, recorder: Recorder | None) -> None:
        super().__init__(rules, recorder)
        self._idle = IdleSteps(rules, recorder)

    def outcomes(self, old: _Reading, entry: Entry) -> list[tuple[_Reading, IllegalStep | None]]:
        found: list[tuple[_Reading, IllegalStep | None]] = []
        if old.waits:
            message = f"{LETTERS[old.resting[0]]} was given the turn, but has finished"
            found.append((old, IllegalStep("turn-order", message)))
        else:
            # A move that is left out could as well be one that the engine forgot.
            for start in [old, *self._beyond(old, only_passes=True)]:
                found += super().outcomes(start, entry)
        return found + [(new, None) for new in self._rested(old, entry)]

    def fitting(self, turn: int, new: _Reading, entry: Entry) -> list[_Reading]:
        resting = tuple(passed_over(self.rules, turn, new.position))
        return self._ends(new._replace(resting=resting), entry.next)

    def _ends(self, new: _Reading, logged: Any) -> list[_Reading]:
        if logged is None:
            return [new]
        later = self._beyond(new, only_passes=False)
        found = [reading for reading in [new, *later] if self.fits(reading.position, logged)]
        for index, player in enumerate(new.resting):
            # What a player who has finished is still due makes no difference.
            shown = position_json(self.rules, new.position) | {"turn": player}
            if set(differing(shown, logged)) <= {*self.rules.turn_counters, "pending"}:
                found.append(new._replace(resting=new.resting[index:], waits=True))
        return found

    def _beyond(self, old: _Reading, only_passes: bool) -> Iterator[_Reading]:
        """After each stretch of idle steps, with rolls of our choosing."""
        for way in self._idle.destinations(old.position).values():
            if not only_passes or all(ply.origin is None for ply in way):
                new = old
                for ply in way:
                    new = new.then(self.play(new.position, ply))
                yield new

    def _rested(self, old: _Reading, entry: Entry) -> list[_Reading]:
        """The entry as the pass of a player who has finished, which is no step of ours."""
        players = old.resting[:1] if old.waits else old.resting
        whose = [p for p in players if entry.turn is None or is_equal(p, entry.turn)]
        if entry.ply.origin is not None or not whose:
            return []
        # Unless the log says whose they are, further passes need a reason.
        rolls_on = entry.turn is not None or entry.next is not None or self._is_six(entry.ply.roll)
        resting = old.resting[old.resting.index(whose[0]) + (not rolls_on) :]
        return self._ends(old._replace(resting=resting, waits=False), entry.next)

    def _is_six(self, roll: Roll) -> bool:
        rules = self.rules
        return roll in rules.rolls.all and bool(throw_at(rules, rules.opening, roll).is_six)


def _distinct(readings: list[_Reading]) -> list[_Reading]:
    """Of those that go on alike, the first, which is the nearest to the log's own steps."""
    if len(readings) < 2:
        return readings
    found: dict[Any, _Reading] = {}
    for reading in readings:
        found.setdefault(reading._replace(history=None), reading)
    return list(found.values())


def _other_rules(rules: Rules, log: Log) -> str:
    """`play` stores the rules with the game. If they are not these, that is the likely cause."""
    stored = log.header.get("rules")
    changes = rule_changes(rules.variant, stored) if isinstance(stored, dict) else ""
    return f"; the game was played with {changes}" if changes else ""


def _check_turn(turn: int, entry: Entry) -> None:
    if entry.turn is not None and not is_equal(turn, entry.turn):
        message = f"it is {LETTERS[turn]}'s roll: turn is {turn}, not {quoted(entry.turn)}"
        raise IllegalStep("turn-order", message)


def _check_left(position: Position[int], roll: Roll, thrown: Roll) -> None:
    """A step that plays a die that is left may repeat the throw, but not bring another."""
    if faces_of(roll) not in ((), position.pending, thrown):
        left = roll_text(position.pending)
        raise IllegalStep("pending", f"the dice left to play are {left}, not {roll_text(roll)}")


def _wrong_next(rules: Rules, after: Position[int], entry: Entry) -> IllegalStep:
    expected = position_json(rules, after)
    key = next(iter(differing(expected, entry.next)))
    logged = lowered(entry.next).get(key) if isinstance(entry.next, Mapping) else entry.next
    message = _discrepancy(key, expected.get(key), logged)
    return IllegalStep("turn-order" if key == "turn" else f"next-{key}", message)


def _discrepancy(key: str, expected: Any, logged: Any) -> str:
    if key == "pieces":
        with suppress(TypeError, ValueError):
            for player, (ours, theirs) in enumerate(zip(expected, logged, strict=True)):
                if sorted(theirs) != ours:
                    return (
                        f"{LETTERS[player]} should then stand on {ours}, "
                        f"not {quoted(sorted(theirs))}"
                    )
    return f"{key} should then be {compact(expected)}, not {quoted(logged)}"
