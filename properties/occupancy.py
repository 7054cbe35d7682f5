"""Claims about who shares a field."""

from collections.abc import Iterator
from itertools import combinations, permutations, product

from rulespec.game.names import LETTERS
from rulespec.game.scene import Scene
from rulespec.properties.board import YARD, paths_of
from rulespec.questions.claims import every_position
from rulespec.terms import Bool, Int, any_of, at_least, not_


def _own_meetings(scene: Scene, player: int) -> Iterator[tuple[Int, Bool]]:
    """Each two pieces both ways round, so that neither is special."""
    paths = paths_of(scene.rules)
    for place, other in permutations(scene.position.pieces[player], 2):
        yield place, (place == other) & (place != YARD) & not_(paths.on_finish(place))


def _rival_meetings(scene: Scene) -> Iterator[tuple[Int, Int, Bool]]:
    paths, pieces = paths_of(scene.rules), scene.position.pieces
    for player, other in combinations(paths.players, 2):
        for place, other_place in product(pieces[player], pieces[other]):
            yield place, other_place, paths.same_field(player, place, other, other_place)


def _colours_share(scene: Scene) -> Bool:
    return any_of(together for _, _, together in _rival_meetings(scene))


def _sharing(scene: Scene) -> str:
    for player in paths_of(scene.rules).players:
        for place, together in _own_meetings(scene, player):
            if together:
                return f"Two pieces of {LETTERS[player]} stand on progress {place}."
    return _colours_sharing(scene)


def _colours_sharing(scene: Scene) -> str:
    one, other = next((a, b) for a, b, together in _rival_meetings(scene) if together)
    return f"Pieces of two players, on their progress {one} and {other}, stand on the same field."


def _two_colours_out(scene: Scene) -> Bool:
    on_track = paths_of(scene.rules).on_track
    return at_least(2, [any_of(map(on_track, places)) for places in scene.position.pieces])


@every_position(complaint=_sharing)
def _one_piece_per_field(scene: Scene) -> Bool:
    """No field holds two pieces (yard and finish aside)."""
    own = any_of(
        any_of(together for _, together in _own_meetings(scene, player))
        for player in paths_of(scene.rules).players
    )
    return not_(own | _colours_share(scene))


@every_position(complaint=_colours_sharing)
def _one_colour_per_field(scene: Scene) -> Bool:
    """No field holds pieces of two players."""
    return not_(_colours_share(scene))


# These hold without a premise, which keeps their proofs small, but only say something with it.
one_piece_per_field = _one_piece_per_field.about(_two_colours_out)
one_colour_per_field = _one_colour_per_field.about(_two_colours_out)
