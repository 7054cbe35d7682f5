"""The seating, the order of turns and the board that an engine's answers point to."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from math import ceil
from typing import Any, NamedTuple

from rulespec.conformance.comparison import Exchange
from rulespec.conformance.misreadings import Misreading, RecallingJudge, renamed
from rulespec.game.board import Board
from rulespec.game.notation import compact
from rulespec.game.play import mover_at
from rulespec.game.ruleset import Rules
from rulespec.support.errors import InputError
from rulespec.variants.loading import load_variant, preset_names

_MOST = 600  # answers that are searched for captures


class _Capture(NamedTuple):
    mover: int
    target: int
    victim: int
    place: int


def other_tables(
    rules: Rules, wrong: Sequence[Exchange], right: Sequence[Exchange]
) -> Iterator[Misreading]:
    seating = _seating(rules, wrong[:: 1 + len(wrong) // _MOST])
    if seating != list(rules.board.seating):
        yield from _changed(rules, "seating", _seating_text(rules.board, seating), seating=seating)
    order = _turn_order(rules.board, [*wrong, *right])
    if sorted(order) == list(rules.board.players) != order:
        yield from _reordered(rules, order, seating)
    yield from _other_boards(rules, [*wrong, *right])


def _changed(rules: Rules, id: str, text: str, **change: Any) -> Iterator[Misreading]:
    with suppress(InputError):
        judge = RecallingJudge(Rules(load_variant(rules.variant, **change)))
        words = [f"{name}={compact(value)}" for name, value in change.items()]
        settings = " ".join(f"--set '{w}'" if "[" in w else f"--set {w}" for w in words)
        yield Misreading(id, f"{text} As it is, the engine fits {settings}.", judge)


# Seats


def _captures(rules: Rules, exchange: Exchange) -> Iterator[_Capture]:
    before, on_track = exchange.position.pieces, rules.board.on_track
    mover = mover_at(rules, exchange.position)
    for move in exchange.answer["moves"]:
        for victim, (old, new) in enumerate(zip(before, move["next"]["pieces"], strict=False)):
            if victim != mover and on_track(move.get("to") or 0):
                for place in filter(on_track, set(old) - set(new)):
                    yield _Capture(mover, move["to"], victim, place)


def _seating(rules: Rules, wrong: Sequence[Exchange]) -> list[int]:
    """The seats at which most of the engine's captures are on one field. Player 0 keeps its own.

    Only captures count that we would not make, or else an engine that misses some would look as
    if it sat elsewhere.
    """
    board = rules.board
    captures = [capture for exchange in wrong for capture in _captures(rules, exchange)]

    def meetings(seats: dict[int, int]) -> int:
        return sum(
            board.paths[seats[mover]][target - 1] == board.paths[seats[victim]][place - 1]
            for mover, target, victim, place in captures
            if mover in seats and victim in seats
        )

    ours = dict(enumerate(board.seating))
    seats = {0: ours[0]}
    while len(seats) < len(ours):
        free = [seat for seat in range(board.seats) if seat not in seats.values()]
        options = [{p: seat} for p in board.players if p not in seats for seat in free]
        seats |= max(options, key=lambda o: (meetings(seats | o), o.items() <= ours.items()))
    is_better = meetings(seats) >= meetings(ours) + 3
    return [(seats if is_better else ours)[player] for player in board.players]


def _seating_text(board: Board, seating: list[int]) -> str:
    mirrored = [(2 * board.seating[0] - seat) % board.seats for seat in board.seating]
    seats = f"The players seem to sit at seats {seating}, where the rules have {[*board.seating]}"
    if len(seating) == 2:
        apart = (seating[1] - seating[0]) % board.seats
        if 2 * apart == board.seats or apart in (1, board.seats - 1):
            seats += ": opposite each other" if 2 * apart == board.seats else ": side by side"
    elif seating == mirrored:
        seats += ": the turn goes against the direction of travel, or the offsets are mirrored"
    return f"{seats}. Check which of the engine's colours the adapter takes for each player."


def _turn_order(board: Board, exchanges: Sequence[Exchange]) -> list[int]:
    """Player 0, the one to whom it mostly hands the turn, and so on."""
    handed = Counter(
        (exchange.position.turn, move["next"]["turn"])
        for exchange in exchanges
        for move in exchange.answer.get("moves") or ()
    )
    order = [0]
    for _ in board.players[1:]:
        others = [p for p in (*board.players[order[-1] :], *board.players) if p != order[-1]]
        order.append(max(others, key=lambda player: handed[order[-1], player]))
    return order


def _reordered(rules: Rules, order: list[int], seating: list[int]) -> Iterator[Misreading]:
    text = (
        f"The turn seems to go round in the order {order}. Players are numbered in the order in "
        "which they roll, so renumber them in the adapter, in `pieces` and in `turn`."
    )
    numbers = {player: number for number, player in enumerate(order)}
    teams = [sorted(numbers[player] for player in team) for team in rules.variant.teams]
    change: dict[str, Any] = {"seating": [seating[player] for player in order]}
    change |= {"teams": teams} if sorted(teams) != sorted(map(list, rules.variant.teams)) else {}
    for misreading in _changed(rules, "turn-order", text, **change):
        if change == {"seating": list(rules.board.seating)}:
            misreading = misreading._replace(message=text)
        else:
            message = misreading.message.replace("As it is,", "Then")
            misreading = misreading._replace(message=message)
        yield renamed(misreading, numbers, rows=True)


# Boards


def _other_boards(rules: Rules, exchanges: Sequence[Exchange]) -> Iterator[Misreading]:
    """If the engine's pieces get further than ours, or less far."""
    moves = (move for exchange in exchanges for move in exchange.answer.get("moves") or ())
    furthest = max((move.get("to") or 0 for move in moves), default=rules.board.last)
    if furthest == rules.board.last:
        return
    presets = [other for other in _plain_presets(rules) if other.board.last >= furthest]
    for change in _sizes(rules, furthest, [other.board for other in presets]):
        with suppress(InputError):
            board = Rules(load_variant(rules.variant, **change)).board
            yield from _changed(rules, "other-board", _board_text(rules.board, board), **change)
    # With another board mostly come other rules.
    for other in presets:
        if other.board.ring != rules.board.ring:
            text = f"{_board_text(rules.board, other.board)} The nearest is {other.variant.name}."
            yield Misreading("other-board", text, RecallingJudge(other))


def _plain_presets(rules: Rules) -> Iterator[Rules]:
    """Those on a ring and without house rules, for our players and dice."""
    v = rules.variant
    for name in () if v.paths else preset_names():
        with suppress(InputError):
            other = Rules(load_variant(name, players=v.players, pieces=v.pieces))
            is_alike = (other.variant.seats, other.variant.dice) == (v.seats, v.dice)
            if is_alike and not (other.house or other.variant.paths):
                yield other


def _sizes(rules: Rules, furthest: int, usual: Sequence[Board]) -> Iterator[dict[str, Any]]:
    board = rules.board
    sizes = [(other.spacing, other.track, other.goal) for other in usual]
    # More goal slots look just like a missing check for overshooting, which is the likelier.
    if board.has_finish or furthest < board.last:
        sizes.append((board.spacing, board.track, furthest - board.track))
    if not rules.variant.paths:
        sizes.append((board.spacing, furthest - board.goal, board.goal))
        for goal in range(max(1, board.goal - 2), board.goal + 3):
            spacing = ceil((furthest - goal) / board.seats)
            sizes += [(spacing, furthest - goal, goal)] * (spacing != board.spacing)
    for spacing, track, goal in dict.fromkeys(sizes):
        change = {"spacing": spacing, "track": track} if spacing != board.spacing else {}
        change |= {"track": track} if track != board.track else {}
        change |= {"goal": goal} if goal != board.goal else {}
        if change:
            yield change


def _board_text(ours: Board, theirs: Board) -> str:
    return (
        f"The engine seems to play on another board: a piece visits {theirs.track} of "
        f"{theirs.ring} track fields and then {theirs.goal} goal fields, where the rules have "
        f"{ours.track} of {ours.ring} and {ours.goal}. Check how the adapter counts, or name a "
        "preset with the engine's board."
    )
