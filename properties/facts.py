"""What a step shows to an onlooker: the two positions, the roll, and the move's ends.

All else is worked out from those, so that a fault in the rules cannot also blind the claims. Where
a house rule offered the move or made it jump, the move also says where the piece came down.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from rulespec.game.names import letter
from rulespec.game.rolls import roll_text
from rulespec.game.step import Step
from rulespec.game.variant import Variant
from rulespec.properties.board import START, YARD, Paths, paths_of
from rulespec.support.caching import cached
from rulespec.terms import (
    Bool,
    Int,
    all_of,
    among,
    any_of,
    at_least,
    bounds,
    count,
    maximum,
    minimum,
    not_,
    pick,
    total,
    where,
)


class Change(NamedTuple):
    """One piece, with its place before and after."""

    player: int
    is_own: Bool
    old: Int
    new: Int

    @property
    def sent_back(self) -> Bool:
        return (self.old != YARD) & (self.new == YARD)


class Facts:
    def __init__(self, step: Step) -> None:
        self.step, self.variant = step, step.rules.variant
        self.paths = paths = paths_of(step.rules)
        self.before, self.after = before, _ = step.before.position, step.after.position
        self.origin, self.target = step.origin, step.target
        self.moves = not_(step.passes)
        self.turn, self.mover = before.turn, paths.mover(step.before)
        self.own: list[Int] = [pick(self.mover, row) for row in zip(*before.pieces, strict=True)]
        self.has_waiting = any_of(place == YARD for place in self.own)

        self.is_bonus: Bool = before.bonus > 0
        self.roll: Int = where(self.is_bonus, before.bonus, step.roll)
        self.pending = step.before.pending
        self.is_rolled = not_(any_of([self.is_bonus, *(face > 0 for face in self.pending[:1])]))
        self.thrown: list[Int] = list(step.throw.thrown) if self.pending else [self.roll]
        self.is_doubles = all_of(face == self.thrown[0] for face in self.thrown[1:])
        self.is_six = all_of(
            [
                self.is_rolled,
                any_of(paths.option_has("again_on", face) for face in self.thrown),
                self.variant.again_needs == "any" or self.is_doubles,
            ]
        )
        self.limits_sixes = not_(paths.option_is("third_six", "nothing"))
        self.is_third_six: Bool = self.limits_sixes & self.is_six & (before.sixes == 2)
        self.is_one_die = not_(self.is_bonus) & (not self.pending or step.uses == 1)
        self.may_move_several = moves_several(self.variant)
        #: How many pieces went from the origin to the target, as the move says.
        self.moved: Int = step.moved if self.may_move_several else where(self.moves, 1, 0)

    @cached
    def distance(self) -> Int:
        """How far the roll dictates that a piece goes."""
        fields: Int = self.roll
        for face, walked in self.variant.distances.items():
            fields = where(self.is_one_die & (self.roll == face), walked, fields)
        counts_seven = self.paths.option("six_counts_seven") & self.is_one_die
        fields = where(counts_seven & not_(self.has_waiting) & (self.roll == 6), 7, fields)
        is_shared = self.variant.stacks_move != "singly" and self.variant.stack_pace == "shared"
        return _share(fields, self.moved) if is_shared else fields

    @cached
    def changes(self) -> list[Change]:
        rows = enumerate(zip(self.before.pieces, self.after.pieces, strict=True))
        return [
            Change(player, self.mover == player, old, new)
            for player, places in rows
            for old, new in zip(*places, strict=True)
        ]

    @cached
    def captured(self) -> Bool:
        """Whether an opposing piece was captured."""
        if self.variant.send:  # then the positions do not tell
            return self.step.captures > 0
        return any_of(not_(piece.is_own) & piece.sent_back for piece in self.changes)

    @cached
    def winners(self) -> list[Bool]:
        """Who has won after the step."""
        return self.paths.winners(self.step.after)

    @cached
    def is_over(self) -> Bool:
        return self.paths.is_over(self.step.after)

    @cached
    def must_hand_over(self) -> Bool:
        """Whether the player loses whatever would have kept the turn."""
        has_left: Bool = pick(self.turn, self.paths.resting(self.step.after))
        return has_left | self.any_house_rule("hand_over")

    def is_opponent(self, piece: Change) -> Bool:
        is_spared = self.variant.partner_landing != "capture"
        return not_(piece.is_own | (is_spared and self.paths.is_partner(self.mover, piece.player)))

    def any_house_rule(self, table: str) -> Bool:
        return any_of(holds for holds, _ in self.paths.says(table, self.step))

    def stands_on(self, piece: Change, place: Int) -> Bool:
        """Whether the piece stood, before the step, on this place of the mover."""
        rival = self.paths.same_field(self.mover, place, piece.player, piece.old)
        return rival | (piece.is_own & (piece.old == place))

    def others_on(self, place: Int) -> Int:
        """How many of the mover's pieces stood there, without those that moved."""
        left: Int = where(self.origin == place, self.moved if self.may_move_several else 1, 0)
        return count(other == place for other in self.own) - left

    # The way that the piece took

    @cached
    def travels(self) -> Bool:
        """Whether a piece went over the board. One that a third six takes back does not."""
        recalled = self.is_third_six & self.paths.option_is("third_six", "yard")
        return self.moves & not_(recalled & (self.target == YARD))

    def counted(self, origin: Int) -> Int:
        """Where counting the roll forwards from a place ends."""
        paths, last = self.paths, self.paths.last
        ahead = paths.ahead(origin, self.distance)
        turned = where(paths.option_is("overshoot", "bounce"), paths.back(last, ahead - last), last)
        end: Int = where(self._is_set_out(origin), START, where(ahead > last, turned, ahead))
        return end

    def _is_set_out(self, origin: Int) -> Bool:
        return self.variant.entry == "start" and origin == YARD

    @cached
    def _is_offered(self) -> Bool:
        return bool(self.variant.offer) and not_(self.step.candidate.walks)

    @cached
    def jumps(self) -> list[tuple[Bool, Int]]:
        """For each house rule's jump: whether it was made, and to where."""
        later = self.step.candidate.landings[1:] if self.variant.jump else []
        return [(one.happens, one.place) for one in later if one.cause in self.step.rules.house]

    @cached
    def _is_reported(self) -> Bool:
        """Whether the move's ends do not tell where the piece first came down."""
        return self._is_offered | any_of(happens for happens, _ in self.jumps)

    @cached
    def _went_back(self) -> Bool:
        end: Int = where(self._is_reported, self.step.candidate.stop, self.target)
        return (
            self.paths.option("backward_capture")
            & self.paths.on_track(self.origin)
            & not_(self._is_offered)
            & (end != YARD)
            & (end == self.paths.back(self.origin, self.distance))
        )

    @cached
    def on_star(self) -> Bool:
        place = where(self._is_offered, self.step.candidate.stop, self.counted(self.origin))
        return not_(self._went_back) & self.paths.option_has("stars", place)

    @cached
    def stop(self) -> Int:
        """Where the piece first came down: its target, unless it went on from there."""
        went_on = self.on_star | (self.target == YARD)
        seen = where(went_on, self.counted(self.origin), self.target)
        place: Int = where(self._is_reported, self.step.candidate.stop, seen)
        return place

    @cached
    def bounced(self) -> Bool:
        is_past = self.paths.ahead(self.origin, self.distance) > self.paths.last
        overshot: Bool = not_(self._is_set_out(self.origin)) & is_past
        return self.paths.option_is("overshoot", "bounce") & not_(self._went_back) & overshot

    def passed(self, place: Int) -> Bool:
        """Whether the piece stepped on this place of the mover before it came down."""
        after, before = self._between
        is_between = (after < place) & (place < before) & not_(among(place, self.paths.bypassed))
        return self.travels & not_(self._is_offered) & is_between

    def passed_over(self, piece: Change) -> Bool:
        seen = self.paths.seen_by(self.mover, piece.player, piece.old)
        rival = self.paths.on_track(piece.old) & self.paths.on_track(seen) & self.passed(seen)
        over: Bool = where(piece.is_own, self.passed(piece.old), rival)
        return over

    @cached
    def _between(self) -> tuple[Int, Int]:
        furthest = where(self.bounced, self.paths.last + 1, maximum(self.origin, self.stop))
        return minimum(self.origin, self.stop), furthest

    @cached
    def start_was_full(self) -> Bool:
        return at_least(2, [self.stands_on(piece, START) for piece in self.changes])


def _share(fields: Int, pieces: Int) -> Int:
    """0, unless it comes out even."""
    return total(where(pieces * n == fields, n, 0) for n in range(1, bounds(fields)[1] + 1))


def moves_several(variant: Variant) -> bool:
    return variant.stacks_move != "singly" or any(e.pieces for e in variant.entries("offer"))


def star_after(paths: Paths, place: Int) -> Int:
    """Where a jump from this place leads: the next star, or else the last goal field."""
    end: Int = paths.last
    for star in range(paths.track, START, -1):
        if (exists := paths.option_has("stars", star)) is not False:
            end = where(exists & (place < star), star, end)
    return end


def waits_to_enter(paths: Paths, places: Sequence[Int]) -> Bool:
    """Whether a player with these pieces is one who gets several tries."""
    off_track = not_(any_of(map(paths.on_track, places)))
    meanings = {
        "all-in-yard": all_of(place == YARD for place in places),
        "off-track": off_track,
        "stuck": off_track & paths.is_packed(places),
    }
    return paths.option("tries_when", meanings.__getitem__)


@lru_cache(maxsize=4)
def facts(step: Step) -> Facts:
    return Facts(step)


def the_move(step: Step) -> str:
    """The start of a complaint."""
    roll: Any = step.rules.dictated(step.before.position) or step.throw.face  # type: ignore[arg-type]
    got = "had a bonus of" if step.before.counter("bonus") else "rolled"
    start = f"{letter(step.before.turn)} {got} {roll_text(roll)} and"
    return (
        f"{start} passed" if step.passes else f"{start} moved from {step.origin} to {step.target}"
    )
