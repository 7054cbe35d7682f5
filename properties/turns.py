"""Claims about who rolls next, and about the end of the game."""

from rulespec.game.names import letter
from rulespec.game.scene import Scene
from rulespec.game.step import Step
from rulespec.properties.board import first_of, paths_of
from rulespec.properties.facts import Facts, facts, the_move, waits_to_enter
from rulespec.questions.claims import Kind, Property, every_step, some_position
from rulespec.questions.endless import for_ever
from rulespec.terms import Bool, Int, all_of, any_of, at_least, implies, not_, pick, where


def _finishes(f: Facts) -> Bool:
    return not_(f.paths.is_home(f.origin)) & f.paths.is_home(f.target)


def _bonus_earned(f: Facts) -> Int:
    for_finishing = where(_finishes(f), f.paths.number("finish_bonus"), 0)
    pays = f.paths.option("capture_bonus") & f.captured
    distance: Int = where(pays, f.paths.number("capture_bonus"), for_finishing)
    return distance


def _roll_earned(f: Facts) -> Bool:
    return any_of(
        [
            f.is_six & not_(f.is_third_six),
            f.captured & f.paths.option("again_after", lambda deeds: "capture" in deeds),
            _finishes(f) & f.paths.option("again_after", lambda deeds: "finish" in deeds),
            not_(f.is_rolled) & (f.before.again == 1),
            f.any_house_rule("again"),
        ]
    )


def _may_retry(f: Facts) -> Bool:
    in_vain = f.is_rolled & not_(f.moves | f.is_six)
    has_tries: Bool = f.before.misses + 1 < f.paths.number("tries")
    return in_vain & has_tries & waits_to_enter(f.paths, f.own)


def _turn_complaint(step: Step) -> str:
    after = step.after.position
    counters = f"misses={after.misses}, bonus={after.bonus} and again={after.again}"
    return f"{the_move(step)}, and then {letter(after.turn)} rolls, with {counters}."


@every_step(complaint=_turn_complaint)
def turn_order(step: Step) -> Bool:
    """The turn stays only for a die, a bonus, a roll or a retry that is due; else it goes on."""
    f = facts(step)
    kept = not_(f.must_hand_over)
    bonus, again, retries = (
        where(kept, _bonus_earned(f), 0),
        kept & _roll_earned(f),
        kept & _may_retry(f),
    )
    is_unfinished = any_of([bonus > 0, *(face > 0 for face in step.after.pending[:1])])
    # Later steps go by the counters, so a wrong count would give or take a roll unseen.
    counted = [
        f.after.misses == where(retries, f.before.misses + 1, 0),
        f.after.bonus == bonus,
        (f.after.again == 1) == (is_unfinished & again),
    ]
    stays = is_unfinished | again | retries
    goes_on = all_of([f.after.turn == where(stays, f.turn, _next_player(f)), *counted])
    is_with_winner = any_of(won & (f.after.turn == player) for player, won in enumerate(f.winners))
    is_last = f.is_over if f.variant.play_on else pick(f.turn, f.winners)
    others_may_win = bool(f.variant.win or f.variant.send) and f.is_over
    right: Bool = where(
        is_last, f.after.turn == f.turn, where(others_may_win, is_with_winner, goes_on)
    )
    return right


def _next_player(f: Facts) -> Int:
    resting, players = f.paths.resting(f.step.after), list(f.paths.players)
    orders = [players[player + 1 :] + players[:player] for player in players]
    following: Int = pick(f.turn, [first_of([(not_(resting[p]), p) for p in o]) for o in orders])
    return following


def _is_decided(step: Step) -> Bool:
    f = facts(step)
    return f.paths.is_over(step.before) | any_of(f.winners)


@every_step(
    given=_is_decided,
    complaint=lambda step: f"{the_move(step)}, and more than one win decides the game.",
)
def single_winner(step: Step) -> Bool:
    """No two sides win at once, and nothing moves once the game is over."""
    f = facts(step)
    earlier = f.paths.winners(step.before) if f.variant.play_on else [False] * len(f.winners)
    new = [f.winners[player] & not_(earlier[player]) for player, *_ in f.paths.sides]
    return not_(f.paths.is_over(step.before) | at_least(2, new))


@some_position()
def winnable(scene: Scene) -> Bool:
    """Some game ends in a win."""
    return paths_of(scene.rules).is_over(scene)


always_winnable = Property(
    "always-winnable",
    "From every position that a game can reach, some game goes on to its end.",
    winnable.condition,
    kind=Kind.ALWAYS_POSSIBLE,
    complaint=lambda scene: for_ever(scene.rules, scene.position),
)


@every_step(complaint=lambda step: f"{the_move(step)}, against the limit on sixes.")
def _limit_on_sixes(step: Step) -> Bool:
    """Where sixes are limited, each counts, and the third advances nothing and ends the turn."""
    f = facts(step)
    before, after = f.before.sixes, f.after.sixes
    nothing_advances = all_of((p.new == p.old) | (p.is_own & p.sent_back) for p in f.changes)
    is_over = f.is_over
    ends = nothing_advances & (is_over | (f.after.turn != f.turn)) & (after == 0)
    in_a_row = where(f.is_six, before + 1, where(not_(f.is_rolled) & _roll_earned(f), before, 0))
    counted = is_over | (after == where(f.must_hand_over, 0, in_a_row))
    return implies(f.limits_sixes, where(f.is_third_six, ends, counted))


limit_on_sixes = _limit_on_sixes.about(lambda step: facts(step).limits_sixes & facts(step).is_six)
