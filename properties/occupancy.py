"""Claims about who shares a field."""

from rulespec.claims import every_position
from rulespec.rules.scene import Scene
from rulespec.terms import Bool, any_of, at_least, not_


def _own_share(scene: Scene, player: int) -> Bool:
    return any_of(together for _, together in scene.own_meetings(player))


def _colours_share(scene: Scene) -> Bool:
    return any_of(together for _, _, together in scene.rival_meetings())


def _sharing(scene: Scene) -> str:
    for player in scene.players:
        for place, together in scene.own_meetings(player):
            if together:
                return f"Two pieces of player {player} stand on progress {place}."
    return _colours_sharing(scene)


def _colours_sharing(scene: Scene) -> str:
    one, other = next((a, b) for a, b, together in scene.rival_meetings() if together)
    return f"Pieces of two players, on their progress {one} and {other}, stand on the same field."


def _two_colours_out(scene: Scene) -> Bool:
    return at_least(2, [any_of(map(scene.board.on_track, places)) for places in scene.pieces])


@every_position(complaint=_sharing)
def _one_piece_per_field(scene: Scene) -> Bool:
    """No field holds two pieces (yard and finish aside)."""
    own = any_of(_own_share(scene, player) for player in scene.players)
    return not_(own | _colours_share(scene))


@every_position(complaint=_colours_sharing)
def _one_colour_per_field(scene: Scene) -> Bool:
    """No field holds pieces of two players."""
    return not_(_colours_share(scene))


# These hold without a premise, which keeps their proofs small, but only say something with it.
one_piece_per_field = _one_piece_per_field.about(_two_colours_out)
one_colour_per_field = _one_colour_per_field.about(_two_colours_out)
