"""A smaller position with the same fault, and a short game that leads there."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice

from rulespec.conformance.adapter import AdapterError
from rulespec.conformance.comparison import Exchange
from rulespec.conformance.examiner import Examiner
from rulespec.conformance.explaining.record import Wrong
from rulespec.engines.efforts import BRIEF
from rulespec.game.notation import PositionReader
from rulespec.game.play import Ply
from rulespec.game.position import Position, canonical
from rulespec.game.ruleset import Rules
from rulespec.questions.asking import GameExplorer
from rulespec.questions.finder import position_question
from rulespec.support.errors import InputError


def shrunk(
    examiner: Examiner, explorer: GameExplorer, wrong: Wrong, is_same: Callable[[Wrong], bool]
) -> tuple[Exchange, list[Ply] | None]:
    """Takes pieces off the board while the fault stays, and a game can still get there."""
    chain, tries = [wrong.exchange], 30 if examiner.steer else 1000
    index = 0
    while tries and (
        smaller := next(islice(_smaller(examiner.rules, chain[-1].position), index, None), None)
    ):
        tries, index = tries - 1, index + 1
        plies = _short_game(explorer, smaller) if examiner.steer else None
        if plies is not None or not examiner.steer:
            try:
                exchange = examiner.put(smaller, wrong.exchange.roll, plies)
            except AdapterError:  # no game need reach it, so that is no finding
                break
            stays = not examiner.is_right(exchange) and is_same(Wrong(examiner, exchange))
            if stays and not (plies and examiner.first_slip(plies)):
                chain, index = [*chain, exchange], 0
    for exchange in [*chain[:0:-1][:4], chain[0]]:
        plies = _short_game(explorer, exchange.position)
        if plies is not None and not (examiner.steer and exchange is chain[0]):
            return exchange, plies
    return wrong.exchange, wrong.plies()


def _short_game(explorer: GameExplorer, position: Position[int]) -> list[Ply] | None:
    game = position_question(explorer, position, effort=BRIEF).answer(tactics=3).game
    return game and game.plies


def _smaller(rules: Rules, position: Position[int]) -> Iterator[Position[int]]:
    """With one player's pieces, or one piece, back in the yard; or with a piece further back."""
    read, rows = PositionReader(rules), position.pieces
    edits = [(p, (0,) * len(row)) for p, row in enumerate(rows)]
    for shift in (10**6, 16, 4):
        edits += [
            (p, (*row[:i], max(0, place - shift), *row[i + 1 :]))
            for p, row in enumerate(rows)
            for i, place in enumerate(row)
            if place > shift or shift > rules.board.last
        ]
    options = [position._replace(pieces=(*rows[:p], row, *rows[p + 1 :])) for p, row in edits]
    idle = [name for name in rules.turn_counters if name not in (*rules.dictating, *rules.pending)]
    options.append(position._replace(**dict.fromkeys(idle, 0)))
    for option in dict.fromkeys(map(canonical, options)):
        if option != position:
            with suppress(InputError):
                yield read(option._asdict())
