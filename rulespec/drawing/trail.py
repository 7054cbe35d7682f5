"""A move as it is drawn: the fields that the piece goes over, and the pieces that it displaces."""

from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

from rulespec.drawing.layout import Key, key_of
from rulespec.game.board import YARD, Board
from rulespec.game.candidate import FORWARD
from rulespec.game.play import Played, Ply, mover_at
from rulespec.game.position import Position
from rulespec.game.rolls import faces_of
from rulespec.game.ruleset import Rules


class Leg(NamedTuple):
    """A walk in one direction, with every field, or a leap, with its two ends."""

    keys: list[Key]
    walks: bool


class Victim(NamedTuple):
    """A piece that the step captures or sends elsewhere."""

    player: int
    origin: Key
    target: Key


class Trail(NamedTuple):
    mover: int
    #: Each begins where the last ends. A pass has none.
    legs: list[Leg]
    victims: list[Victim]


class Claim(NamedTuple):
    """A step that an engine or a log reports, with the pieces after it if those are known."""

    before: Position[int]
    ply: Ply
    after: Position[int] | None = None


def trail_of(rules: Rules, played: Played | Claim | None) -> Trail:
    if played is None:
        return Trail(0, [], [])
    before, ply = played.before, played.ply
    legs = _legs(played) if isinstance(played, Played) else _claimed_legs(rules.board, ply)
    board, mover = rules.board, mover_at(rules, before)
    waiting = before.pieces[mover].count(YARD)
    # A piece leaves from the last taken spot of its yard, and comes back to the first free one.
    spot = max(0, min(waiting - (ply.origin == YARD), board.pieces - 1))
    drawn = [Leg([key_of(board, mover, p, spot) for p in places], walks) for places, walks in legs]
    victims = _victims(played) if isinstance(played, Played) else _claimed_victims(rules, played)
    return Trail(mover, drawn, list(victims))


def _claimed_legs(board: Board, ply: Ply) -> Iterator[tuple[list[int], bool]]:
    """Its way is not known, so only a move by just what was rolled is taken for a walk."""
    ends = [end for end in ply[1:] if isinstance(end, int) and 0 <= end <= board.last]
    if ends[:1] == [ply.origin]:
        origin, target = ends[0], ends[-1]
        walks = origin not in (YARD, target) and target - origin in faces_of(ply.roll)
        yield (_walk(board, origin, target) if walks else [origin, target]), walks


def _claimed_victims(rules: Rules, claim: Claim) -> Iterator[Victim]:
    """The pieces that are missing from their fields, as far as their yards have filled."""
    board, mover, (before, ply, after) = rules.board, mover_at(rules, claim.before), claim
    for player, (was, now) in enumerate(
        zip(before.pieces, after.pieces if after else (), strict=False)
    ):
        expected = Counter(was)
        if player == mover and ply.origin is not None and ply.target is not None:
            expected = expected - Counter([ply.origin]) + Counter([ply.target])
        gone = (expected - Counter(now)).elements()
        for place, spot in zip(gone, range(expected[YARD], now.count(YARD)), strict=False):
            yield Victim(player, key_of(board, player, place, 0), key_of(board, player, YARD, spot))


def _legs(played: Played) -> Iterator[tuple[list[int], bool]]:
    origin, target, board = played.ply.origin, played.ply.target, played.rules.board
    if origin is None or target is None:
        return
    step: Any = played.step
    move, stops = step.candidate, []
    if step.travels:
        if move.goes(FORWARD) and not move.is_set_out and move.ahead > board.last:
            stops.append((board.last, True))
        stops.append((move.stop, move.walks and not move.is_set_out))
        stops += [(landing.place, False) for landing in move.landings[1:] if landing.happens]
    here, has_left = origin, False
    for place, walks in [*stops, (target, False)]:
        if place != here:
            yield (_walk(board, here, place) if walks else [here, place]), walks
            here, has_left = place, True
    if not has_left:
        yield [origin, origin], False


def _walk(board: Board, first: int, last: int) -> list[int]:
    way = 1 if first < last else -1
    return [first, *(p for p in range(first + way, last, way) if p not in board.bypassed), last]


def _victims(played: Played) -> Iterator[Victim]:
    board = played.rules.board
    step: Any = played.step
    for player, (was, now) in enumerate(zip(step.before.pieces, step.pieces, strict=True)):
        has_moved = player == step.mover and not step.passes
        leaving, spot = was.count(YARD), now.count(YARD)
        for piece, (old, new) in enumerate(zip(was, now, strict=True)):
            if old != new and not (has_moved and step.candidate.is_moved[piece]):
                leaving, spot = leaving - (old == YARD), spot - (new == YARD)
                origin = key_of(board, player, old, leaving)
                yield Victim(player, origin, key_of(board, player, new, spot))
