"""Putting one question to an engine, and judging its answer."""

from typing import Any

from rulespec.conformance.adapter import Ask
from rulespec.conformance.comparison import Exchange, Judge, Moves, agrees
from rulespec.conformance.mismatches import Cause, causes
from rulespec.game.explain import answer_at
from rulespec.game.notation import position_json
from rulespec.game.play import Ply
from rulespec.game.position import Position
from rulespec.game.rolls import Roll, roll_json
from rulespec.game.ruleset import Rules


class Examiner:
    """Puts questions to an engine: by position, or steered, by a game from the opening."""

    def __init__(self, rules: Rules, ask: Ask, steer: bool) -> None:
        self.rules, self.ask, self.steer = rules, ask, steer
        self.judge = Judge(rules)
        self.engine = self.judge.engine

    def put(self, position: Position[int], roll: Roll, plies: list[Ply] | None) -> Exchange:
        if self.steer and plies is not None:
            request: dict[str, Any] = {"game": [ply.to_json() for ply in plies]}
        else:
            # `identify` also asks with sixes that the rules it has guessed do not count.
            sixes = {"sixes": position.sixes} if position.sixes else {}
            request = {"position": position_json(self.rules, position) | sixes}
        return Exchange(position, roll, self.ask(request | {"roll": roll_json(roll)}))

    def expected(self, exchange: Exchange) -> Moves:
        return self.judge.expected(exchange)

    def is_right(self, exchange: Exchange) -> bool:
        return self.judge.is_right(exchange)

    def causes(self, exchange: Exchange) -> list[Cause]:
        return (
            []
            if self.is_right(exchange)
            else causes(
                answer_at(self.rules, self.rules.adopted(exchange.position), exchange.roll),
                self.judge.aligned(exchange),
            )
        )

    def first_slip(self, plies: list[Ply]) -> tuple[Exchange, list[Ply]] | None:
        """Where a steered engine first leaves the game. Its later answers say nothing."""
        position = self.rules.opening
        for length, ply in enumerate(plies):
            exchange = self.put(position, ply.roll, plies[:length])
            ours, theirs = (
                self.engine.answer(position, ply.roll),
                self.judge.aligned(exchange).get("moves") or (),
            )
            played, twins = (
                [m for m in moves if (m.get("from"), m.get("to")) == ply[1:]]
                for moves in (ours, theirs)
            )
            if not agrees(played, {"moves": twins}):
                return exchange, plies[:length]
            position = self.engine.after([ply], position)
        return None
