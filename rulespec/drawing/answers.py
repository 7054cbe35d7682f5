"""One answer to a roll in words, and which moves show best how two answers differ."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from rulespec.drawing.text import Line, action, house_rules_in, with_dice
from rulespec.game.explain import Answer
from rulespec.game.names import LETTERS
from rulespec.game.notation import position_text
from rulespec.game.play import Played, Refusal
from rulespec.game.position import Position
from rulespec.game.ruleset import Rules

#: A move as the oracle protocol writes it.
Move = Mapping[str, Any]


def telling_moves(first: Sequence[Move], second: Sequence[Move]) -> tuple[int | None, int | None]:
    """The number of a move on each side: one that the other lacks, and of one piece if possible.

    A side that has no move of its own shows what it does instead. None is for no moves at all.
    """
    own: list[list[int]] = [[], []]
    for key in (_outline, _whole):
        if not any(own):
            own = [_lacking(first, second, key), _lacking(second, first, key)]
    ones, others = (own[0] or range(len(first)), own[1] or range(len(second)))
    pairs = [(a, b) for a in ones for b in others if first[a].get("from") == second[b].get("from")]
    return pairs[0] if pairs else (next(iter(ones), None), next(iter(others), None))


def _lacking(
    moves: Sequence[Move], others: Sequence[Move], key: Callable[[Move], Any]
) -> list[int]:
    theirs = list(map(key, others))
    return [number for number, move in enumerate(moves) if key(move) not in theirs]


def _outline(move: Move) -> Any:
    after = move["next"]
    return move.get("from"), move.get("to"), list(map(sorted, after["pieces"])), after["turn"]


def _whole(move: Move) -> Any:
    counters = {name: value for name, value in move["next"].items() if value and name != "pieces"}
    return _outline(move), move.get("uses"), counters


def telling_steps(first: Answer, second: Answer) -> list[Played | None]:
    numbers = telling_moves(first.to_json()["moves"], second.to_json()["moves"])
    pairs = zip((first, second), numbers, strict=True)
    return [None if number is None else answer.moves[number] for answer, number in pairs]


def reported_position(rules: Rules, before: Position[int], data: Any) -> Position[int] | None:
    """An engine's `next`, if it can be drawn. It need not be a position that the rules allow."""
    board = rules.board
    try:
        pieces, turn = tuple(tuple(sorted(row)) for row in data["pieces"]), data["turn"]
    except (KeyError, TypeError):
        return None
    is_whole = list(map(len, pieces)) == list(map(len, before.pieces))
    is_on_board = all(type(p) is int and 0 <= p <= board.last for row in pieces for p in row)
    if not (is_whole and is_on_board and type(turn) is int and turn in board.players):
        return None
    return Position(pieces, turn)


def answer_lines(answer: Answer) -> list[Line]:
    mover = answer.position.turn
    lines: list[Line] = []
    for played in answer.moves:
        lines.append([(f"{LETTERS[mover]} {action(played)}", mover)])
        lines.append([(f"    then {position_text(played.after)}", None)])
    said: list[Line] = [[(text, None)] for text in house_rules_in(answer.moves)]
    return lines + refusal_lines(answer) + said


def refusal_lines(answer: Answer, but: str = "") -> list[Line]:
    return [
        [(f"not from {no.origin or 'the yard'}{_how(no)}: {no.reason} [{no.rule}]", None)]
        for no in answer.refusals
        if no.rule != but
    ]


def _how(refusal: Refusal) -> str:
    way = " backwards" if refusal.backward else f" by {refusal.offer}" if refusal.offer else ""
    return way + " as a stack" * refusal.stack + with_dice(refusal.uses)
