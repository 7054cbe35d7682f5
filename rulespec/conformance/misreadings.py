"""Ways to misread the protocol, each as a translation that undoes it."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

from rulespec.conformance.comparison import Exchange, Judge, Moves, ends_of
from rulespec.game.board import YARD, Board
from rulespec.game.notation import PositionReader
from rulespec.game.play import mover_at
from rulespec.game.position import Position, canonical
from rulespec.game.rolls import Roll
from rulespec.game.ruleset import Rules
from rulespec.support.budget import checkpoint
from rulespec.support.errors import InputError

#: From the number that an adapter uses to the protocol's.
Code = Mapping[int, int]
Mend = Callable[[Judge, Exchange], Moves]


class RecallingJudge(Judge):
    """Many suspicions ask the same few questions."""

    def __init__(self, rules: Rules) -> None:
        super().__init__(rules, few=True)
        self.read = PositionReader(rules)
        self._known: dict[tuple[Position[int], Roll], Moves] = {}

    def expected(self, exchange: Exchange) -> Moves:
        if (question := exchange[:2]) not in self._known:
            self._known[question] = super().expected(exchange)
        return self._known[question]


def _same(position: Position[int]) -> Position[int]:
    return position


def _as_given(_: Judge, exchange: Exchange) -> Moves:
    moves: Moves = exchange.answer["moves"]
    return moves


class Misreading(NamedTuple):
    """`understood` and `meant` raise `LookupError` at what makes no sense in their reading."""

    id: str
    message: str
    judge: RecallingJudge
    #: The position that the engine took a request's for.
    understood: Callable[[Position[int]], Position[int]] = _same
    #: The engine's moves as the protocol has them. It gets the position as understood.
    meant: Mend = _as_given

    @property
    def garbles(self) -> bool:
        return self.understood is not _same

    def fits(self, exchange: Exchange) -> bool | None:
        """Whether the translated answer is right. None if the engine got an impossible position,
        for which any answer will do."""
        checkpoint()
        try:
            asked = exchange._replace(position=canonical(self.understood(exchange.position)))
        except LookupError:
            return None
        try:
            if exchange.answer.get("moves") is not None and self._is_right(asked):
                return True
            self.judge.read(asked.position._asdict())
        except InputError:
            return None
        return False

    def _is_right(self, asked: Exchange) -> bool:
        try:
            moves = self.meant(self.judge, asked)
        except LookupError:
            return False
        # Most suspicions fail this, which is far cheaper than the rules.
        origins = {None, *sum(asked.position.pieces, ())}
        if not all(move.get("from") in origins for move in moves):
            return False
        return self.judge.is_right(asked._replace(answer={"moves": moves}))


def misreadings(rules: Rules, wrong: Sequence[Exchange]) -> Iterator[Misreading]:
    judge, board = RecallingJudge(rules), rules.board
    for id, message, mend in _MENDS:
        yield Misreading(id, message, judge, meant=mend)
    progress = (
        f"Translate to and from each player's own progress: 0 in the yard, 1 on its start field, "
        f"{board.track} on its last track field, and {board.last} at the end of its goal."
    )
    for id, symptom, codes in _numberings(board, wrong):
        recoded = Misreading(id, f"{symptom} {progress}", judge, partial(_read, codes))
        yield from _each_way(recoded._replace(meant=partial(_decoded, codes)))
    message = "Players seem to be counted from 1. In `turn` and `winner`, A is 0."
    turns = {player + 1: player for player in board.players}
    yield from _each_way(renamed(Misreading("turn-from-1", message, judge), turns, rows=False))
    message = (
        "The lists in `pieces` seem to be rotated, so that the player to roll comes first. "
        "List 0 is always A's, whoever has the turn."
    )
    rotated = Misreading("mover-first", message, judge, _mover_first, _rotated_back)
    yield from _each_way(rotated)
    yield rotated._replace(understood=_same, meant=partial(_rotated_back, by_next=True))


def _each_way(misreading: Misreading) -> Iterator[Misreading]:
    """An adapter translates twice, and may get either wrong, or both."""
    message = misreading.message
    yield misreading
    yield misreading._replace(understood=_same, message=f"{message} Requests are read correctly.")
    yield misreading._replace(meant=_as_given, message=f"{message} Only requests are misread.")


# Other numbers for the fields


def _numberings(board: Board, wrong: Sequence[Exchange]) -> Iterator[tuple[str, str, list[Code]]]:
    """Each with a code for every player."""
    track, last = board.track, board.last

    def alike(number: Callable[[int], int]) -> list[Code]:
        return [{number(place): place for place in range(last + 1)}] * len(board.players)

    for id, what, number in (
        ("wrong-end", "Fields", lambda p: last - p),
        ("wrong-end", "Fields", lambda p: p and last + 1 - p),
        ("wrong-end", "Track fields", lambda p: track + 1 - p if 0 < p <= track else p),
        ("goal-wrong-end", "Goal fields", lambda p: last + track + 1 - p if p > track else p),
    ):
        yield id, f"{what} seem to be counted from the wrong end.", alike(number)
    for start, number in ((0, lambda p: p - 1), (2, lambda p: p + 1)):
        symptom = f"Progress seems to be off by one, with the start field as {start}."
        yield "off-by-one", symptom, alike(number)
    for first in (1, 0):
        symptom = f"Fields seem to be numbered round the board from {first}, alike for all players."
        yield "absolute-fields", symptom, [_absolute(board, p, first) for p in board.players]
    strange = Counter(n for exchange in wrong for n in _places(exchange) if not 0 <= n <= last)
    for code, _ in strange.most_common(1):
        for id, place, where in (("yard-code", YARD, "yard"), ("finish-code", last, "finish")):
            codes = alike(partial(_replaced, place, code))
            yield id, f"The adapter seems to write {code} for a piece in the {where}.", codes


def _replaced(old: int, new: int, place: int) -> int:
    return new if place == old else place


def _absolute(board: Board, player: int, first: int) -> Code:
    """The yard comes before the ring's numbers, and the goal after them."""
    goal = range(board.ring, board.ring + board.goal)
    fields = [-1, *board.path(player), *goal]
    return {field + first: place for place, field in enumerate(fields)}


def _places(exchange: Exchange) -> set[int]:
    moves = exchange.answer["moves"]
    return {place for move in moves for row in move["next"]["pieces"] for place in row}


def _rows(codes: Sequence[Code], rows: Sequence[Sequence[int]]) -> Any:
    return [[codes[player][number] for number in row] for player, row in enumerate(rows)]


def _read(codes: Sequence[Code], position: Position[int]) -> Position[int]:
    return position._replace(pieces=_rows(codes, position.pieces))


def _decoded(codes: Sequence[Code], judge: Judge, asked: Exchange) -> Moves:
    own = codes[mover_at(judge.rules, asked.position)]
    return [
        _with(move, pieces=_rows(codes, move["next"]["pieces"]))
        | {end: own[move[end]] for end in ("from", "to") if move.get(end) is not None}
        for move in asked.answer["moves"]
    ]


def _with(move: dict[str, Any], /, **parts: Any) -> dict[str, Any]:
    return move | {"next": move["next"] | parts}


# Other numbers for the players


def renamed(misreading: Misreading, players: Code, rows: bool) -> Misreading:
    """With other numbers for the players. With `rows`, their lists are in that order too."""
    counters = misreading.judge.rules.counters
    lists = ["pieces", *(name for name in counters if counters[name].per_player)] if rows else []
    order = sorted(players, key=players.__getitem__)

    def changes(data: Mapping[str, Any]) -> dict[str, Any]:
        named = {key: players[data[key]] for key in ("turn", "winner") if _is_number(data, key)}
        listed = (key for key in lists if isinstance(data.get(key), list | tuple))
        return named | {key: tuple(data[key][player] for player in order) for key in listed}

    def meant(_: Judge, asked: Exchange) -> Moves:
        return [_with(move, **_listed(changes(move["next"]))) for move in asked.answer["moves"]]

    return misreading._replace(
        understood=lambda position: position._replace(**changes(position._asdict())), meant=meant
    )


def _is_number(data: Mapping[str, Any], key: str) -> bool:
    return type(data.get(key)) is int


def _listed(parts: Mapping[str, Any]) -> dict[str, Any]:
    return {key: list(value) if type(value) is tuple else value for key, value in parts.items()}


def _rotated(rows: Any, first: int) -> Any:
    """The first row becomes that player's."""
    return [rows[(player - first) % len(rows)] for player in range(len(rows))]


def _mover_first(position: Position[int]) -> Position[int]:
    return position._replace(pieces=_rotated(position.pieces, position.turn))


def _rotated_back(_: Judge, asked: Exchange, by_next: bool = False) -> Moves:
    moves = asked.answer["moves"]
    firsts = [move["next"]["turn"] if by_next else asked.position.turn for move in moves]
    return [
        _with(move, pieces=_rotated(move["next"]["pieces"], first))
        for move, first in zip(moves, firsts, strict=True)
    ]


# Other meanings of a move's parts


def _from_index(first: int, judge: Judge, asked: Exchange) -> Moves:
    own = dict(enumerate(asked.position.pieces[mover_at(judge.rules, asked.position)], first))
    return [
        move if move.get("from") is None else move | {"from": own[move["from"]]}
        for move in asked.answer["moves"]
    ]


def _completed(stale: str, kept: Sequence[str], judge: Judge, asked: Exchange) -> Moves:
    """Where each `next` has the part `stale` as it was, ours with only the engine's `kept`."""
    moves, before = asked.answer["moves"], _plain(asked.position._asdict())
    if any(_plain(move["next"])[stale] != before[stale] for move in moves):
        raise LookupError(stale)
    ours = judge.expected(asked)
    if not {*map(ends_of, moves)} <= {*map(ends_of, ours)}:
        raise LookupError("from")
    parts = before.keys() - {*kept}
    if all(_plain(move["next"])[part] == before[part] for move in ours for part in parts):
        return list(moves)  # those parts rightly stay, so this mends nothing
    return [
        _with(twin, **{key: move["next"][key] for key in kept})
        for move in moves
        for twin in ours
        if ends_of(twin) == ends_of(move)
    ]


def _plain(position: Mapping[str, Any]) -> dict[str, Any]:
    return {"pieces": list(map(sorted, position["pieces"])), "turn": position["turn"]}


def _with_pass(is_pass: Callable[[Moves], bool], judge: Judge, asked: Exchange) -> Moves:
    """Our pass, where the engine says in its own way that no piece moves."""
    moves: Moves = asked.answer["moves"]
    if any(move.get("from") is None for move in moves):
        raise LookupError("from")
    return [m for m in judge.expected(asked) if m["from"] is None] if is_pass(moves) else moves


def _stays_off_board(moves: Moves) -> bool:
    return len(moves) == 1 and moves[0]["from"] == moves[0]["to"] <= YARD


def _padded(judge: Judge, asked: Exchange) -> Moves:
    size, moves = judge.rules.board.pieces, asked.answer["moves"]
    if any(YARD in row for move in moves for row in move["next"]["pieces"]):
        raise LookupError("pieces")
    return [
        _with(move, pieces=[row + [YARD] * (size - len(row)) for row in move["next"]["pieces"]])
        for move in moves
    ]


_INDEX = "`from` seems to be the index of a piece. Give the piece's progress before the move."
_PASS = 'Give one move, {"from": null, "to": null, "next": ...}, with the position after the pass.'
_MENDS: list[tuple[str, str, Mend]] = [
    ("piece-index", _INDEX, partial(_from_index, 0)),
    ("piece-index", _INDEX, partial(_from_index, 1)),
    (
        "move-not-played",
        "`next` seems to be the position before the move. Play each move on a copy of the game, "
        "end the step, and give the position of that copy.",
        partial(_completed, "pieces", ()),
    ),
    (
        "turn-not-handed-on",
        "`turn` never changes in `next`. Let the engine end the step before you read its position, "
        "so that `turn` is the player who rolls next.",
        partial(_completed, "turn", ["pieces"]),
    ),
    (
        "missing-pass",
        f"Where no piece can move, the list of moves is empty. {_PASS}",
        partial(_with_pass, lambda moves: not moves),
    ),
    (
        "pass-code",
        f"A pass has numbers as `from` and `to`. {_PASS}",
        partial(_with_pass, _stays_off_board),
    ),
    ("yard-left-out", "`pieces` leaves out the pieces in the yard. Give a 0 for each.", _padded),
]
