"""Claims about the course of play: duties, turns, and the end of the game."""

from collections.abc import Iterator, Sequence

from rulespec.board import START, YARD
from rulespec.claims import every_position, every_step, some_position
from rulespec.position import COUNTERS, Position
from rulespec.properties.changes import changes, opponent_sent_back, the_move
from rulespec.rules.scene import Scene
from rulespec.rules.step import Choices, Step
from rulespec.rules.turns import waits_to_enter
from rulespec.terms import Bool, Int, all_of, any_of, at_least, implies, not_, where


def _could_play_from(step: Step, place: int) -> Bool:
    options = step.options
    return any_of(
        legal & (walk.origin == place)
        for legal, walk in zip(options.legal, options.walks, strict=True)
    )


@every_step(
    given=lambda step: step.throw.has_waiting & _could_play_from(step, START),
    complaint=lambda step: f"{the_move(step)}, though the start field could have been cleared.",
)
def start_field_clearing(step: Step) -> Bool:
    """While a piece waits in the yard, the piece on the start field moves if it can."""
    return step.origin == START


@every_step(
    given=lambda step: _could_play_from(step, YARD),
    complaint=lambda step: f"{the_move(step)}, though a piece could have entered.",
)
def forced_entry(step: Step) -> Bool:
    """When a piece could enter with this roll, one does."""
    return step.origin == YARD


@every_position(
    given=lambda scene: not_(scene.over),
    complaint=lambda _: "Nobody has won, and no player can move with any roll.",
)
def no_deadlock(scene: Scene) -> Bool:
    """Until someone has won, some player has a legal move for some roll."""
    return any_of(
        occurs & any_of(Choices(Scene(scene.rules, position), face).legal)
        for occurs, position, faces in _chances(scene)
        for face in faces
    )


def _chances(scene: Scene) -> Iterator[tuple[Bool, Position[Int], Sequence[int]]]:
    """The rolls that players get while nothing moves: whether, in which position, and which."""
    rules, turns = scene.rules, [Position(scene.pieces, player) for player in scene.players]
    yield from ((True, turn, rules.faces) for turn in turns)
    # Counters bear on what is legal only through a bonus, or through a house rule.
    if "bonus" in rules.counters:
        yield scene.position.bonus > 0, scene.position, rules.faces[:1]
    if not any(name in text.lower() for text in rules.variant.forbid.values() for name in COUNTERS):
        return
    yield True, scene.position, rules.faces
    sixes = [rules.again_on.has(face) for face in rules.faces]
    counts_sixes = any_of(sixes) & not_(rules.third_six.is_("nothing"))
    for turn in turns:
        retries = not_(all_of(sixes)) & waits_to_enter(Choices(Scene(rules, turn), 0))
        for misses in range(1, rules.counters["misses"] + 1):
            yield retries & (misses < rules.tries.value), turn._replace(misses=misses), rules.faces
        for number in range(1, rules.counters.get("sixes", 0) + 1):
            yield counts_sixes, turn._replace(sixes=number), rules.faces


def _is_six(step: Step) -> Bool:
    return (step.before.position.bonus == 0) & step.rules.again_on.has(step.roll)


def _is_third_six(step: Step) -> Bool:
    return _is_six(step) & (step.before.position.sixes == 2)


def _another_step_is_due(step: Step) -> Bool:
    rules, before, arrived = step.rules, step.before.position, step.board.arrived
    finished = not_(arrived(step.origin)) & arrived(step.target)
    has_tries = (before.bonus == 0) & (before.misses + 1 < rules.tries.value)
    limited = not_(rules.third_six.is_("nothing"))
    return any_of(
        [
            _is_six(step) & not_(limited & _is_third_six(step)),
            opponent_sent_back(step) & (rules.again_after.has("capture") | rules.capture_bonus.on),
            finished & (rules.again_after.has("finish") | rules.finish_bonus.on),
            (before.bonus > 0) & (before.again == 1),
            step.passes & not_(_is_six(step)) & has_tries & waits_to_enter(step.throw),
        ]
    )


@every_step(complaint=lambda step: f"{the_move(step)}, and then player {step.after.turn} rolls.")
def turn_order(step: Step) -> Bool:
    """The turn stays only for an extra roll or a retry that is due, and else goes to the next."""
    stays = step.after.won(step.mover) | _another_step_is_due(step)
    next_player = (step.mover + 1) % len(step.board.players)
    right: Bool = where(stays, step.after.turn == step.mover, step.after.turn == next_player)
    return right


@every_step(
    given=lambda step: step.before.over | step.after.over,
    complaint=lambda step: f"{the_move(step)}, though another win had already decided the game.",
)
def single_winner(step: Step) -> Bool:
    """At most one player has won, and nothing moves after that."""
    winners = [step.after.won(player) for player in step.board.players]
    return not_(step.before.over | at_least(2, winners))


@some_position()
def winnable(scene: Scene) -> Bool:
    """Some game ends in a win."""
    return scene.over


@every_step(
    given=lambda step: _is_six(step) & not_(step.rules.third_six.is_("nothing")),
    complaint=lambda step: f"{the_move(step)}, against the limit on sixes.",
)
def limit_on_sixes(step: Step) -> Bool:
    """Where sixes are limited, each counts, and the third advances nothing and ends the turn."""
    before, after = step.before.position, step.after.position
    nothing_advances = all_of((p.new == p.old) | (p.is_own & p.sent_back) for p in changes(step))
    ends = nothing_advances & (after.turn != step.mover) & (after.sixes == 0)
    counted = step.after.over | (after.sixes == before.sixes + 1)
    return implies(_is_third_six(step), ends) & implies(not_(_is_third_six(step)), counted)
