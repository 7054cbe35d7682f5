"""Properties in Python: rulespec check classic --properties examples/own_properties.py"""

from rulespec import every_position, every_step, not_, some_position


@every_step(given=lambda step: not_(step.passes))
def one_capture_at_most(step):
    """No move captures more than one piece."""
    return step.captures <= 1


@every_position()
def somebody_is_out(scene):
    """The board is never empty."""
    return sum(scene.in_yard(player) for player in scene.players) < 4 * len(scene.players)


@some_position()
def shutout(scene):
    """A player can win while the next one has every piece in the yard."""
    return scene.won(0) & (scene.in_yard(1) == 4)
