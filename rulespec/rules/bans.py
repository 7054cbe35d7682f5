"""The rules that make a move illegal. Each has a name, and a reason that users read."""

from collections.abc import Callable
from typing import NamedTuple

from rulespec.board import START
from rulespec.rules.settings import Rules
from rulespec.rules.walk import Walk
from rulespec.terms import Bool, any_of, at_least, not_

Test = Callable[[Walk], Bool]


class Ban(NamedTuple):
    reason: str
    #: Whether a variant has this rule at all.
    applies: Callable[[Rules], Bool]
    forbids: Test


BANS: dict[str, Ban] = {}


def ban(reason: str, when: Callable[[Rules], Bool] = lambda _: True) -> Callable[[Test], Test]:
    def register(forbids: Test) -> Test:
        BANS[forbids.__name__.replace("_", "-")] = Ban(reason, when, forbids)
        return forbids

    return register


@ban("the game is over")
def game_over(walk: Walk) -> Bool:
    return walk.throw.before.over


@ban("a third six in a row moves nothing", when=lambda r: not_(r.third_six.is_("nothing")))
def third_six(walk: Walk) -> Bool:
    return walk.throw.is_third_six


@ban("this roll brings no piece out of the yard")
def entry_roll(walk: Walk) -> Bool:
    return walk.enters & not_(walk.throw.may_enter)


@ban("a piece on the finish moves no more", when=lambda r: r.board.has_finish)
def finished(walk: Walk) -> Bool:
    return walk.board.finished(walk.origin)


@ban(
    "a piece walks backwards only on the track, and stays beyond its start field",
    when=lambda r: len(r.directions) > 1,
)
def backward_limit(walk: Walk) -> Bool:
    allowed = walk.rules.backward_capture.on & not_(walk.throw.is_bonus)
    return walk.backward & not_(allowed & walk.board.on_track(walk.origin) & (walk.stop > START))


@ban("a piece walks backwards only to capture", when=lambda r: len(r.directions) > 1)
def backward_capture(walk: Walk) -> Bool:
    return walk.backward is not False and walk.backward & not_(walk.captures)


@ban("the roll goes past the last goal field", when=lambda r: r.overshoot.is_("illegal"))
def overshoot(walk: Walk) -> Bool:
    return walk.overshoots


@ban("the piece is already on the last goal field", when=lambda r: r.overshoot.is_("clamp"))
def clamp_limit(walk: Walk) -> Bool:
    return walk.overshoots & (walk.origin == walk.board.last)


@ban("the bounce would end before the start field", when=lambda r: r.overshoot.is_("bounce"))
def bounce_limit(walk: Walk) -> Bool:
    return walk.bounces & (walk.stop < START)


@ban("a piece on a start field cannot be jumped", when=lambda r: r.start_blocks.on)
def start_blocks(walk: Walk) -> Bool:
    return any_of(
        walk.passes(start) & (rival | any_of(other & (p == start) for p, other in walk.others))
        for start, rival in walk.throw.rival_starts.items()
    )


@ban("an own piece in the goal cannot be jumped", when=lambda r: not_(r.goal_jump.on))
def goal_jump(walk: Walk) -> Bool:
    board = walk.board
    return any_of(
        other & board.in_goal(place) & not_(board.finished(place)) & walk.passes(place)
        for place, other in walk.others
    )


@ban("an opponent's pair cannot be passed", when=lambda r: not_(r.pair_blocks.is_("nobody")))
def pair_blocks(walk: Walk) -> Bool:
    return any_of(
        paired & (place <= walk.board.track) & walk.passes(place)
        for place, paired in walk.throw.rival_pairs
    )


@ban("an own pair cannot be passed", when=lambda r: r.pair_blocks.is_("everyone"))
def own_pair_blocks(walk: Walk) -> Bool:
    return any_of(
        walk.board.on_track(place)
        & walk.passes(place)
        & at_least(2, [other & (piece == place) for piece, other in walk.others])
        for place, is_other in walk.others
        if is_other is not False
    )


@ban("a goal field holds one piece", when=lambda r: not r.board.has_finish)
def slot_taken(walk: Walk) -> Bool:
    return any_of(landing.is_slot & any_of(landing.own) for landing in walk.landings)


@ban("a piece cannot land on an own piece", when=lambda r: r.own_landing.is_("illegal"))
def own_landing(walk: Walk) -> Bool:
    return any_of(not_(landing.is_slot) & any_of(landing.own) for landing in walk.landings)


@ban(
    "an opponent on a safe field cannot be landed on", when=lambda r: r.safe_landing.is_("illegal")
)
def safe_landing(walk: Walk) -> Bool:
    return any_of(landing.on_sheltered for landing in walk.landings)


@ban("an opponent's pair cannot be landed on", when=lambda r: r.pair_landing.is_("illegal"))
def pair_landing(walk: Walk) -> Bool:
    return any_of(landing.on_pair for landing in walk.landings)


@ban("a field holds at most two pieces", when=lambda r: r.two_per_field.on)
def two_per_field(walk: Walk) -> Bool:
    return any_of(landing.overfills for landing in walk.landings)
