"""Where two rules meet: what may decide a step, and what else may be the case meanwhile.

All are conditions on the candidate that a step chose, whether it may be played or not.
"""

from collections.abc import Iterator
from functools import reduce
from itertools import pairwise

from rulespec.game.board import START, YARD
from rulespec.game.events import fired
from rulespec.game.landing import flat
from rulespec.game.step import Step
from rulespec.oracles.judging import Judged
from rulespec.terms import (
    Bool,
    Int,
    all_of,
    among,
    any_of,
    at_least,
    count,
    maximum,
    minimum,
    not_,
    pick,
    total,
)

Named = Iterator[tuple[str, Bool]]
#: On a longer way, places that are so far apart count as one.
_PLACES = 75


def deciders(judged: Judged) -> Named:
    """Each rule, where the answer would be another without it."""
    step = judged.step
    yield from judged.decides.items()
    for name, happens in (*fired(step).items(), *_silent_effects(step)):
        yield f"fires-{name}", step.allowed & happens


def _silent_effects(step: Step) -> Named:
    """Those that have no event of their own, or one that has several causes."""
    rules, throw, first = step.rules, step.throw, step.candidate.landings[0]
    is_guarded = any_of(flat(first.protected)) | at_least(2, first.own + flat(first.rivals))
    yield "entry-override", step.travels & first.is_forced & is_guarded & step.has_captured
    yield "withdrawal", throw.withdraws
    yield "finish", step.finishes
    if rules.variant.again_after:
        is_earned = step.extra_roll & not_(throw.is_six)
        yield "roll-for-capture", is_earned & step.has_captured
        yield "roll-for-finish", is_earned & step.finishes
    if "bonus" in rules.counters:
        yield "bonus-for-finish", (step.after.counter("bonus") > 0) & step.finishes
    if "again" in rules.counters:
        yield "owed-roll", step.extra_roll & not_(throw.is_rolled)
    if len(throw.hand) > len(throw.thrown):
        yield "four-dice", throw.is_rolled & step.travels & (throw.hand[-1] > 0)
    if rules.having("skips"):
        hands_on = not_(step.keeps_turn | step.ends_game)
        yield "skip", hands_on & (step.next_turn != step.board.following(step.before.turn, 1))
    for name in rules.counters:
        if name not in (*rules.dictating, *rules.pending, "again"):
            old, new = (scene.position.numbers(name) for scene in (step.before, step.after))
            yield f"change-of-{name}", any_of(a != b for a, b in zip(old, new, strict=True))


def near_misses(judged: Judged) -> Named:
    """Moves that may be played, though a rule of this or another variant could object."""
    step, candidate, board = judged.step, judged.step.candidate, judged.step.board
    before, throw, first = step.before, step.throw, step.candidate.landings[0]
    staying = [(place, stays & (place != YARD)) for place, stays in candidate.others]
    passed_own = [stays & candidate.steps_on(place) for place, stays in staying]
    passed = [
        is_other & step.passes_over(other, place)
        for other, is_other in enumerate(throw.foreign)
        for place in before.pieces[other]
    ]
    pairs = list(zip(throw.legal, throw.candidates, strict=True))
    standing = first.own + flat(first.rivals) + first.partners
    moves = {
        "lands-on-own": any_of(first.own),
        "lands-on-rival": any_of(flat(first.rivals)),
        "lands-on-two": not step.rules.variant.two_per_field and at_least(2, standing),
        "lands-on-safe": step.rules.is_safe(candidate.stop),
        "passes-own": any_of(passed_own),
        "passes-own-in-goal": any_of(
            over & board.in_goal(place)
            for over, (place, _) in zip(passed_own, staying, strict=True)
        ),
        "passes-rival": any_of(passed),
        "passes-two": at_least(2, passed + passed_own),
        "walks-in-goal": board.in_goal(candidate.stop),
        "spares-a-pair": any_of(
            ok & before.in_pair(step.mover, one.origin) & (one.origin != candidate.origin)
            for ok, one in pairs
        ),
        "stays-on-start": any_of(stays & (place == START) for place, stays in staying),
        "declines-entry": not_(candidate.enters) & any_of(ok & one.enters for ok, one in pairs),
        "declines-capture": not_(candidate.captures) & any_of(throw.could_capture),
    }
    return ((name, judged.plays & holds) for name, holds in moves.items())


def circumstances(judged: Judged) -> Named:
    """The other rules that are in play, the counters, and the kinds of field that are occupied."""
    step = judged.step
    for name in judged.objections[0]:
        others = [(step.choice != n) & one[name] for n, one in enumerate(judged.objections)]
        yield f"{name}-bars-another", any_of(others)
    for name, happens in fired(step).items():
        yield f"fires-{name}", step.allowed & happens
    yield from _counters(step)
    yield from _occupied(step)


def _counters(step: Step) -> Named:
    rules, before = step.rules, step.before
    for name, counter in rules.counters.items():
        value = before.counter(name)
        value = pick(step.mover, value) if counter.per_player else value
        if name == "bonus":
            sizes = {0, rules.variant.capture_bonus, rules.variant.finish_bonus}
            yield from ((f"bonus={size}", value == size) for size in sorted(sizes))
        elif counter.highest > 8 and name not in rules.pending:
            yield from ((f"{name}=0", value == 0), (f"{name}>0", value > 0))
        elif name not in rules.pending:
            yield from _values(name, value, counter.highest)
    yield from _values("dice-left", count(face > 0 for face in before.pending), len(rules.pending))


def _occupied(step: Step) -> Named:
    board, rules = step.board, step.rules
    starts = board.from_any_start([START])
    kinds = {
        "in-yard": lambda _, at: at == YARD,
        "on-start": lambda _, at: at == START,
        "on-other-start": lambda _, at: among(at, starts[1:]),
        "on-safe": lambda _, at: rules.is_safe(at),
        "on-star": lambda _, at: among(at, rules.variant.stars),
        "in-pair": lambda row, at: board.on_track(at) & at_least(2, [at == one for one in row]),
        "in-goal-lane": lambda _, at: board.in_goal(at) & (at < board.last),
        "on-last-field": lambda _, at: at == board.last,
    }
    for whose, rows in _sides(step).items():
        for kind, test in kinds.items():
            yield f"{whose}-{kind}", any_of(is_so & test(r, at) for is_so, r in rows for at in r)  # type: ignore[no-untyped-call]
    if (rules.having("protects") and rules.variant.safe_landing == "share") or rules.variant.teams:
        own = step.throw.own
        shared = [any_of(flat(step.throw.standing_on(at, step.throw.foreign))) for at in own]
        yield "own-beside-another", any_of(shared)


def _sides(step: Step) -> dict[str, list[tuple[Bool, tuple[Int, ...]]]]:
    """The mover, its opponents and its partners: for each player, is it one, and its places."""
    partners = [step.board.are_partners(step.mover, other) for other in step.board.players]
    opponents = [a & not_(b) for a, b in zip(step.throw.foreign, partners, strict=True)]
    return {
        "own": [(True, step.throw.own)],
        "opponent": list(zip(opponents, step.before.pieces, strict=True)),
        "partner": list(zip(partners, step.before.pieces, strict=True)),
    }


def details(judged: Judged) -> Named:
    """More on which an engine's fault could hinge. These make cases varied, but are no goals."""
    step, throw = judged.step, judged.step.throw
    yield from _values("player", step.before.turn, step.board.players[-1])
    for face in step.rules.faces:
        yield f"plays={face}", not_(throw.is_bonus) & (step.candidate.part.face == face)
    yield from (("six", throw.is_six), ("doubles", throw.is_doubles))
    yield from _values("choices", minimum(step.choices, 4), 4)
    yield "could-capture", any_of(throw.could_capture)
    yield from _material(step)
    yield from _route(step)


def _material(step: Step) -> Named:
    board, before = step.board, step.before
    regions = {"yard": lambda at: at == YARD, "track": board.on_track, "goal": board.in_goal}
    for region, is_inside in (regions | {"home": board.arrived}).items():
        numbers = [before.how_many(player, is_inside) for player in board.players]
        yield from _values(f"own-{region}", pick(step.mover, numbers), board.pieces)
        others = list(zip(step.throw.foreign, numbers, strict=True))
        for n in range(board.pieces + 1):
            yield f"other-{region}={n}", any_of(other & (has == n) for other, has in others)
        for n in (0, board.pieces):
            yield f"others-{region}={n}", all_of(not_(other) | (has == n) for other, has in others)
        everyone, everything = total(numbers), board.pieces * len(numbers)
        yield f"all-{region}-few", everyone <= everything // 8
        yield f"all-{region}-many", everyone > everything * 5 // 8
        following = pick(board.following(step.mover, 1), numbers)
        for n in (board.pieces - 1, board.pieces):
            yield f"next-{region}={n}", following == n
    ways = [total(row) for row in before.pieces]
    yield "leads", pick(step.mover, ways) >= reduce(maximum, ways)
    yield "trails", pick(step.mover, ways) <= reduce(minimum, ways)


def _route(step: Step) -> Named:
    board, candidate, throw = step.board, step.candidate, step.throw
    quarters = [START + 1 + (board.track - START - 1) * n // 4 for n in range(5)]
    edges = sorted({YARD, START, *quarters, board.track + 1, board.last, board.last + 1})
    starts = board.from_any_start([START])[1:]
    for end, place in (("from", candidate.origin), ("to", candidate.stop)):
        for low, high in pairwise(edges):
            yield f"{end}>={low}", (place >= low) & (place < high)
        yield from _values(end, maximum(place, 0) % _PLACES, min(board.last, _PLACES - 1))
        yield f"{end}-safe", step.rules.is_safe(place)
        yield f"{end}-star", among(place, step.rules.variant.stars)
        yield f"{end}-other-start", among(place, starts)
        yield f"{end}-own", any_of(stays & (at == place) for at, stays in candidate.others)
        yield f"{end}-rival", any_of(flat(throw.standing_on(place, throw.foreign)))
    yield "is-front", all_of(place <= candidate.origin for place in throw.own)
    yield "is-rear", all_of(place >= candidate.origin for place in throw.own)
    for name, gap in (("rival-behind", -1), ("rival-ahead", 1)):
        yield name, any_of(flat(throw.standing_on(candidate.origin + gap, throw.foreign)))


def _values(name: str, value: Int, highest: int) -> Named:
    return ((f"{name}={number}", value == number) for number in range(highest + 1))
