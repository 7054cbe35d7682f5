"""Putting questions to an engine, and judging its answers.

An engine may play our game in other steps. Where one answer cannot show that, it is asked more.
"""

import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from rulespec.conformance.adapter import AdapterError, Ask, begin
from rulespec.conformance.comparison import Exchange, Judge, Move, Moves, agrees, ends_of
from rulespec.conformance.mismatches import Cause, causes
from rulespec.conformance.steering import Habit, Habits, Script, skipping
from rulespec.formats.logs import dice_in
from rulespec.game.explain import answer_at
from rulespec.game.idle import Onward, Stretch
from rulespec.game.notation import position_json
from rulespec.game.play import IllegalStep, Ply, named, rolls_at
from rulespec.game.position import Position
from rulespec.game.rolls import Roll, roll_json
from rulespec.game.rules import COUNTERS
from rulespec.game.ruleset import Rules
from rulespec.game.scene import Scene
from rulespec.oracles.suite import Case

#: The part of a request that says where the game stands: a "position" or a "game".
Setting = dict[str, Any]

#: So often, an engine's other steps may be looked for in vain. One that is right never has that.
_FUTILE_SEARCHES = 100


class _Asked(NamedTuple):
    position: Position[int]
    roll: Roll
    #: The game that leads there, in our steps, if the engine is steered by it.
    plies: list[Ply] | None
    setting: Setting

    @property
    def request(self) -> dict[str, Any]:
        return self.setting | {"roll": roll_json(self.roll)}


class Examiner:
    """Puts questions to an engine: by position, or steered, by a game from the opening."""

    def __init__(self, rules: Rules, ask: Ask, steer: bool) -> None:
        self.rules, self.ask, self.steer = rules, ask, steer
        self.judge = Judge(rules)
        self.engine = self.judge.engine
        #: Those under which a steered engine last answered rightly.
        self._habits: Habits = frozenset()
        self._searches_left = _FUTILE_SEARCHES
        #: Whether the engine has survived all further questions, which it may not expect.
        self._is_sturdy = True
        #: The habits that its right answers have shown it to have, and to lack.
        self._shown: dict[bool, set[Habit | None]] = {True: set(), False: set()}

    def put(self, position: Position[int], roll: Roll, plies: list[Ply] | None) -> Exchange:
        """If the engine makes the position's idle steps unasked, this is of where it stops."""
        question = self._question(position, roll, plies)
        answer = self.ask(question.request)
        try:
            return self._settled(question, answer)[0]
        except IllegalStep:  # a roll or a game that only other rules allow
            return Exchange(position, roll, answer)

    def put_all(self, cases: Iterable[Case]) -> Iterator[tuple[Case, Exchange, bool]]:
        """Each case with its exchange, and whether that is right. While one answer is judged, the
        engine works on the next. Other questions may be put in between."""
        doubtful = []
        for case, question, answer in self._answered(cases):
            exchange = Exchange(question.position, question.roll, answer)
            if self.is_right(exchange):
                self._note_habits(exchange)
                yield case, exchange, True
            elif self._may_skip(question):  # whether it ever stops there is best known at the end
                doubtful.append((case, question, answer))
            else:
                yield case, *self._settled(question, answer)
        yield from ((case, *self._settled(question, answer)) for case, question, answer in doubtful)

    def _answered(self, cases: Iterable[Case]) -> Iterator[tuple[Case, _Asked, Any]]:
        waiting: list[tuple[Case, _Asked, Callable[[], Any]]] = []  # at most one
        for case in cases:
            plies = case.plies(self.engine) if self.steer else None
            question = self._question(case.position, case.roll, plies)
            answered = [(old, asked, answer()) for old, asked, answer in waiting]
            waiting = [(case, question, begin(self.ask, question.request))]
            yield from answered
        yield from ((old, asked, answer()) for old, asked, answer in waiting)

    def expected(self, exchange: Exchange) -> Moves:
        return self.judge.expected(exchange)

    def is_right(self, exchange: Exchange) -> bool:
        return self.judge.is_right(exchange)

    def causes(self, exchange: Exchange) -> list[Cause]:
        if self.is_right(exchange):
            return []
        ours = answer_at(self.rules, self.rules.adopted(exchange.position), exchange.roll)
        return causes(ours, self.judge.aligned(exchange))

    def first_slip(self, plies: list[Ply]) -> tuple[Exchange, list[Ply]] | None:
        """Where a steered engine first leaves the game. Its later answers say nothing."""
        position = self.rules.opening
        for length, ply in enumerate(plies):
            exchange = self.put(position, ply.roll, plies[:length])
            played, twins = (
                [move for move in moves or () if ends_of(move) == ply[1:]]
                for moves in (self.expected(exchange), self.judge.aligned(exchange).get("moves"))
            )
            if exchange.position == position and not agrees(played, {"moves": twins}):
                return exchange, plies[:length]
            position = self.engine.after([ply], position)
        return None

    def _question(self, position: Position[int], roll: Roll, plies: list[Ply] | None) -> _Asked:
        if self.steer and plies is not None:
            game = plies
            with suppress(IllegalStep):
                game = self._script(plies).written(self._habits) if self._habits else plies
            return _Asked(position, roll, plies, _steering(game))
        return _Asked(position, roll, None, {"position": position_json(self.rules, position)})

    def _script(self, plies: list[Ply]) -> Script:
        return Script(self.engine, self.judge.idle, plies)

    # An engine with other steps

    def _settled(self, question: _Asked, answer: Any) -> tuple[Exchange, bool]:
        exchange = Exchange(question.position, question.roll, answer)
        if self.is_right(exchange):
            self._note_habits(exchange)
            return exchange, True
        if self._is_sturdy:
            try:
                exchange = self._looked_into(question, answer)
            except AdapterError:
                self._is_sturdy = False
        return exchange, self.is_right(exchange)

    def _note_habits(self, exchange: Exchange) -> None:
        for ours in self.expected(exchange) if self.rules.dictating else ():
            after = ours["next"]
            dropping = Habit.DROPS_BONUS if after.get("bonus") else Habit.DROPS_DICE
            is_news = not {dropping, Habit.PLAYS_ONLY_MOVE} <= self._shown[False]
            is_due = after.get("bonus") or after.get("pending")
            if is_due and is_news and (seen := self.judge.skipped(exchange, ours)):
                self._shown[seen[1]].add(skipping(self.judge.idle, seen[0]))

    def _habit_at(self, question: _Asked) -> Habit | None:
        return skipping(self.judge.idle, self.rules.adopted(question.position))

    def _may_skip(self, question: _Asked) -> bool:
        return (habit := self._habit_at(question)) is not None and habit not in self._shown[False]

    def _looked_into(self, question: _Asked, answer: Any) -> Exchange:
        """The right answer that a wrong one turns out to be, or else the wrong one."""
        exchange = self._in_our_steps(question, answer)
        if self.is_right(exchange) or question.plies is None or not self._searches_left:
            return exchange
        script = self._script(question.plies)
        rivals = list(script.rivals(self._habits))
        # The habits may have changed since the question was sent.
        is_stale = _steering(script.written(self._habits)) != question.setting
        for habits in [self._habits] * is_stale + rivals:
            again = question._replace(setting=_steering(script.written(habits)))
            if self.is_right(other := self._in_our_steps(again, self.ask(again.request))):
                self._habits = habits
                return other
        self._searches_left -= bool(rivals)
        return exchange

    def _in_our_steps(self, question: _Asked, answer: Any) -> Exchange:
        exchange = Exchange(question.position, question.roll, answer)
        if answer.get("moves") and not self.is_right(exchange):
            moves = [self._followed(question, exchange, move) for move in answer["moves"]]
            exchange = exchange._replace(answer={"moves": moves})
        if self.is_right(exchange) or not self._is_excused(question, answer):
            return exchange
        return self._further_on(question) or exchange

    def _is_excused(self, question: _Asked, answer: Any) -> bool:
        """A wrong answer for a bonus or a die is no matter only if the engine never stops there."""
        if (habit := self._habit_at(question)) is None:
            return True
        is_hinted = habit in self._shown[True] or answer.get("moves") is None
        return is_hinted and habit not in self._shown[False]

    def _further_on(self, question: _Asked) -> Exchange | None:
        """An engine that never stops at an idle step answers for the position after it. One roll
        could be right there by chance, so all must be."""
        for position in self.judge.idle.destinations(self.rules.adopted(question.position)):
            # An engine that fails to make the last move has no moves either.
            if Scene(self.rules, position).over and Habit.PLAYS_ONLY_MOVE not in self._habits:
                break
            for roll in rolls_at(self.rules, position):
                later = question._replace(position=position, roll=roll)
                exchange = Exchange(position, roll, self.ask(later.request))
                if not self.is_right(exchange):
                    break
            else:
                return exchange
        return None

    def _followed(self, question: _Asked, exchange: Exchange, move: Move) -> Move:
        """The move with the passes that follow it in the engine, if those end where we do."""
        if self.judge.has(exchange, move) or not self.judge.may_be_idle(move["next"]):
            return move
        played = named(Ply(question.roll, *ends_of(move)), uses=dice_in(move.get("uses")))

        def onward(state: str, way: list[Ply]) -> Onward[str]:
            if not self.judge.may_be_idle(position := json.loads(state)):
                return None
            if question.plies is None:
                return self._passes({"position": position}, position)
            game = question.setting["game"] + _steering([played, *way])["game"]
            return self._passes({"game": game}, position)

        twins = [ours for ours in self.expected(exchange) if ends_of(ours) == ends_of(move)]
        for ours in twins[:1]:
            start = _state(ours["next"], move["next"])
            for state in Stretch(start, onward).destinations():
                if self.judge.has(exchange, later := move | {"next": json.loads(state)}):
                    return later
        return move

    def _passes(self, setting: Setting, position: dict[str, Any]) -> Onward[str]:
        """The engine's pass for each roll in a position of its own, if it only ever passes."""
        found = []
        bonus = position["bonus"] if type(position.get("bonus")) is int else 0
        due = bonus or (self.rules.pending and dice_in(position.get("pending")))
        for roll in [due] if due else self.rules.rolls.all:
            moves = self.ask(setting | {"roll": roll_json(roll)}).get("moves") or ()
            if {ends_of(move) for move in moves} != {(None, None)}:
                return None
            found += [(Ply(roll), _state(position, move["next"])) for move in moves]
        return found


def _state(known: dict[str, Any], reported: dict[str, Any]) -> str:
    """A position of the engine's in one spelling. What it does not report is as we know it."""
    said = {key: reported[key] for key in (*known, *COUNTERS, "winner") if key in reported}
    pieces = list(map(sorted, reported["pieces"]))
    return json.dumps(known | said | {"pieces": pieces}, sort_keys=True)


def _steering(game: list[Ply]) -> Setting:
    return {"game": [ply.to_json() for ply in game]}
