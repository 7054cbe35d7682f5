"""Who rolls next, and what the counters remember until then."""

from rulespec.board import YARD
from rulespec.position import Position
from rulespec.rules.throw import Throw
from rulespec.terms import Bool, Int, all_of, any_of, as_int, count, implies, not_, pick, where


def waits_to_enter(throw: Throw) -> Bool:
    """Whether the mover is one who gets several tries."""
    board, when = throw.board, throw.rules.tries_when
    all_in_yard = all_of(place == YARD for place in throw.own)
    off_track = not_(any_of(map(board.on_track, throw.own)))
    room = 1 if board.has_finish else count(map(board.in_goal, throw.own))
    packed = all_of(implies(board.in_goal(place), place + room > board.last) for place in throw.own)
    return (
        (when.is_("all-in-yard") & all_in_yard)
        | (when.is_("off-track") & off_track)
        | (when.is_("stuck") & off_track & packed)
    )


class Handover:
    """The end of a step, once the pieces have moved."""

    def __init__(
        self, throw: Throw, passes: Bool, target: Int, captures: Bool, finishes: Bool, wins: Bool
    ) -> None:
        self.throw, self.passes, self.target = throw, passes, target
        rules, before = throw.rules, throw.before.position
        self.goes_on = goes_on = not_(wins)

        earned = where(finishes, rules.finish_bonus.value, 0)
        earned = where(captures & rules.capture_bonus.on, rules.capture_bonus.value, earned)
        self.bonus: Int = where(goes_on, earned, 0)

        self.extra_roll = goes_on & any_of(
            [
                throw.is_six & not_(throw.is_third_six),
                captures & rules.again_after.has("capture"),
                finishes & rules.again_after.has("finish"),
                throw.is_bonus & (before.again == 1),
            ]
        )
        has_tries = before.misses + 1 < rules.tries.value
        in_vain = passes & not_(throw.is_six | throw.is_bonus)
        self.retry = has_tries is not False and in_vain & has_tries & waits_to_enter(throw)
        self.keeps_turn = wins | (self.bonus > 0) | self.extra_roll | self.retry

    def position(self, pieces: tuple[tuple[Int, ...], ...]) -> Position[Int]:
        throw, before = self.throw, self.throw.before.position
        players = throw.board.players
        next_player = pick(throw.mover, [(player + 1) % len(players) for player in players])
        sixes = self._sixes()
        return Position(
            pieces,
            turn=where(self.keeps_turn, throw.mover, next_player),
            misses=where(self.retry, before.misses + 1, 0),
            sixes=sixes,
            last_moved=self._last_moved(sixes),
            bonus=self.bonus,
            again=as_int((self.bonus > 0) & self.extra_roll),
        )

    def _sixes(self) -> Int:
        throw, sixes = self.throw, self.throw.before.position.sixes
        counted = not_(throw.rules.third_six.is_("nothing")) & self.extra_roll
        in_a_row: Int = where(
            counted, where(throw.is_six, sixes + 1, where(throw.is_bonus, sixes, 0)), 0
        )
        return in_a_row

    def _last_moved(self, sixes: Int) -> Int:
        """Only a piece on the track can be sent back, so no other is remembered."""
        throw = self.throw
        place = where(self.passes, throw.before.position.last_moved, self.target)
        at_risk = throw.rules.third_six.is_("yard") & (sixes > 0) & throw.board.on_track(place)
        remembered: Int = where(at_risk, place, 0)
        return remembered
