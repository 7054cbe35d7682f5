"""A case split that bit-level solvers cannot find: the pieces are too few to fill the ring.

If every piece on the track had another right before it, all ring fields would be taken. By the
pigeonhole principle they are not, so the track is empty or some piece leads a queue. Case by
case, "somebody can move" is easy to prove even where barriers can stand in a row.
"""

from rulespec.board import YARD, Board
from rulespec.proving.simplifying import by_cases
from rulespec.rules.scene import Scene
from rulespec.terms import Bool, Int, all_of, any_of, not_, variable, where
from rulespec.terms.graph import Substitution


def applies(board: Board) -> bool:
    return len(board.players) * board.pieces < board.ring


def queue_cases(scene: Scene) -> list[tuple[Bool, Substitution]]:
    """Conditions of which one holds in every position, if `misjudged_neighbour` is impossible.

    Each comes with a substitution that narrows places to where the condition puts them anyway,
    so that the rules fold to their plainest form.
    """
    board = scene.board
    everyone = [(player, place) for player in board.players for place in scene.pieces[player]]
    leader = variable("leader", 1, board.track)
    cases = []
    for player, place in everyone:
        blocked = any_of(_right_before(board, player, place, *other) for other in everyone)
        cases.append((board.on_track(place) & not_(blocked), Substitution([(place, leader)])))
    empty = all_of(not_(board.on_track(place)) for _, place in everyone)
    off_track = [(place, _off_track(board, index)) for index, (_, place) in enumerate(everyone)]
    return [*cases, (empty, Substitution(off_track, by_cases))]


def _off_track(board: Board, piece: int) -> Int:
    waits = variable(f"waits{piece}", 0, 1) == 0
    place: Int = where(waits, YARD, variable(f"goal_field{piece}", board.track + 1, board.last))
    return place


def misjudged_neighbour(board: Board) -> Bool:
    """A piece counts as right before another, but is not on the next ring field."""
    place, other_place = variable("place", 1, board.track), variable("other", 0, board.last)
    return any_of(
        _right_before(board, player, place, other, other_place)
        & not_(
            board.on_track(other_place)
            & (board.ring_field(other, other_place) == board.ring_field(player, place + 1))
        )
        for player in board.players
        for other in board.players
    )


def _right_before(board: Board, player: int, place: Int, other: int, other_place: Int) -> Bool:
    if player == other:
        return board.on_track(other_place) & (other_place == place + 1)
    return board.meet(player, place + 1, other, other_place)
