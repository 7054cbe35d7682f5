"""Claims about what may happen to the pieces in one step."""

from functools import reduce

from rulespec.game.step import Step
from rulespec.properties.board import YARD
from rulespec.properties.facts import Change, Facts, facts, moves_several, star_after, the_move
from rulespec.questions.claims import every_step
from rulespec.terms import (
    Bool,
    Int,
    all_of,
    any_of,
    at_least,
    clamp,
    count,
    implies,
    maximum,
    minimum,
    not_,
    where,
)


def _was_hit(f: Facts, piece: Change) -> Bool:
    """It stood where the move came down, or where a jump took it."""
    star = [(f.on_star, star_after(f.paths, f.stop))] if f.on_star is not False else []
    landings = [(True, f.stop), *star, *f.jumps]
    return f.travels & any_of(happens & f.stands_on(piece, place) for happens, place in landings)


def _was_sent(f: Facts, piece: Change) -> Bool:
    """The first house rule that holds of it names its new place. Safe pieces are hit in vain."""

    def fits(captured: bool) -> Bool:
        names = {"owner": piece.player, "place": piece.old, "passed": f.passed_over(piece)}
        found: Bool = False
        for holds, to in reversed(
            f.paths.says("send", f.step.without_sends, captured=captured, **names)
        ):
            found = where(holds, piece.new == clamp(to, YARD, f.paths.last), found)
        return found

    return bool(f.variant.send) and fits(False) | (_was_hit(f, piece) & fits(True))


def _has_rival_in_reach(f: Facts, place: Int) -> Bool:
    if f.variant.offer or f.variant.jump or f.pending or f.may_move_several:  # many ways to reach
        return any_of(f.step.throw.could_capture)
    ahead = f.counted(place)
    ends = [
        (True, ahead),
        (f.paths.option_has("stars", ahead), star_after(f.paths, ahead)),
        (f.paths.option("backward_capture"), f.paths.back(place, f.distance)),
    ]
    return any_of(
        reaches & f.paths.same_field(f.mover, end, piece.player, piece.old)
        for reaches, end in ends
        if reaches is not False
        for piece in f.changes
    )


def _missed_a_capture(f: Facts, piece: Change) -> Bool:
    penalty = f.paths.option("missed_capture") & piece.is_own
    return penalty is not False and penalty & not_(f.captured) & _has_rival_in_reach(f, piece.old)


@every_step(complaint=lambda step: f"{the_move(step)}, and the pieces do not add up after it.")
def piece_conservation(step: Step) -> Bool:
    """A piece changes its place only if it moves, or is captured, punished or sent."""
    f = facts(step)
    pieces = f.changes
    walked = [f.moves & p.is_own & (p.old == f.origin) & (p.new == f.target) for p in pieces]
    excused = [
        (p.new == p.old)
        | ((p.new == YARD) & (_was_hit(f, p) | _missed_a_capture(f, p)))
        | _was_sent(f, p)
        for p in pieces
    ]
    moved = [p.is_own & not_(ok) for p, ok in zip(pieces, excused, strict=True)]
    return all_of(
        [
            *((p.new >= YARD) & (p.new <= f.paths.last) for p in pieces),
            *(ok | walker for ok, walker in zip(excused, walked, strict=True)),
            not_(_more_than_moved(f, moved)),
            count(walked) >= f.moved if f.may_move_several else implies(f.moves, any_of(walked)),
        ]
    )


def _more_than_moved(f: Facts, pieces: list[Bool]) -> Bool:
    return count(pieces) > f.moved if f.may_move_several else at_least(2, pieces)


def _moves_with_another_out(step: Step) -> Bool:
    f = facts(step)
    out = [place != YARD for place in f.own]
    return f.moves & (at_least(2, out) | ((f.origin == YARD) & any_of(out)))


@every_step(
    given=_moves_with_another_out,
    complaint=lambda step: f"{the_move(step)}, which sent another own piece back to the yard.",
)
def no_self_capture(step: Step) -> Bool:
    """No move sends another of the mover's own pieces to the yard."""
    f = facts(step)
    lost = [(piece.is_own & piece.sent_back, piece.old) for piece in f.changes]
    is_another = any_of(back & not_((old == f.origin) & (f.target == YARD)) for back, old in lost)
    return not_(is_another | _more_than_moved(f, [back for back, _ in lost]))


def _offered_group(f: Facts) -> Int:
    """The most pieces that an offer which applies would take."""
    offers = f.paths.group_sizes(f.step)
    sizes: list[Int] = [1, *(where(holds, size, 1) for holds, size in offers)]
    return reduce(maximum, sizes)


@every_step(
    given=lambda step: facts(step).moves & (count(p == step.origin for p in facts(step).own) > 1),
    complaint=lambda step: f"{the_move(step)}, with {step.moved} of the pieces there.",
)
def _stacks_move_as_one(step: Step) -> Bool:
    """Pieces on one place move together exactly where the rules allow or demand it."""
    f, how = facts(step), step.rules.variant.stacks_move
    there = count(place == f.origin for place in f.own)
    is_field = (f.origin != YARD) & not_(f.paths.on_finish(f.origin))
    stack: Int = where(is_field & (how != "singly"), minimum(there, f.variant.stack_size), 1)
    is_plain = (f.moved == stack) | (how != "together" and f.moved == 1)
    return is_plain | (
        (f.moved > 1) & (f.moved <= maximum(stack, _offered_group(f))) & step.offered
    )


stacks_move_as_one = _stacks_move_as_one._replace(concerns=moves_several)
