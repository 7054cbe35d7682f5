"""Engines with one seeded fault each. The suite generator knows nothing of them.

A fault wraps one method of the reference engine: it gets the engine, the right method, and that
method's arguments.
"""

from functools import partial

from reference import Reference

from rulespec import load_variant

FAULTS = {}
DEFAULT, APP = "dont-be-angry", "ludo-app"


def fault(name, preset, method, wrong):
    FAULTS[name] = preset, method, wrong


def faulty_engine(name):
    preset, method, wrong = FAULTS[name]
    engine = Reference(load_variant(preset))
    setattr(engine, method, partial(wrong, engine, getattr(engine, method)))
    return engine


def other_option(name, preset, **options):
    other = Reference(load_variant(preset, **options))
    fault(name, preset, "moves", lambda e, right, *args: other.moves(*args))


def mine(position):
    return position["pieces"][position["turn"]]


def in_goal(engine, row):
    return sum(place > engine.track for place in row)


def landing(name, preset, wrong):
    """`wrong(engine, pieces, me, place, hit)` changes whom a legal landing hits."""

    def land(e, right, pieces, me, piece, place, enters):
        hit = right(pieces, me, piece, place, enters)
        return wrong(e, pieces, me, place, hit) if isinstance(hit, list) else hit

    fault(name, preset, "land", land)


def rivals(pieces, me):
    return [(p, i, x) for p, row in enumerate(pieces) if p != me for i, x in enumerate(row) if x]


def unrolled(e, player, place):
    return (e.seat(player) * e.v.spacing + place - 1) % e.ring


# fmt: off
# The kinds that users have reported, and those found in published engines.
other_option("overshoot accepted", DEFAULT, overshoot="clamp")
other_option("capture on a safe start field", APP, safe_fields=[9])
other_option("safe fields off by one", APP, safe_fields=[1, 8])
other_option("no limit on sixes", APP, third_six="nothing")
other_option("no extra roll after finishing", APP, again_after=["capture"])
other_option("no extra roll after a capture", APP, again_after=["finish"])
other_option("four tries", DEFAULT, tries=4)
other_option("tries with a loose goal", DEFAULT, tries_when="off-track")
other_option("no tries with a packed goal", DEFAULT, tries_when="all-in-yard")
other_option("jumping in the goal", DEFAULT, goal_jump=True)
other_option("entry is optional", DEFAULT, duties=["clear-start"])
other_option("the start is cleared with an empty yard", DEFAULT, duties=["leave-start", "enter"])
other_option("entering spares a pair", "danish", entry_overrides="never")
other_option("a pair blocks its owner", "ludo", pair_blocks="everyone")
fault("the turn hangs on an overshoot", DEFAULT, "moves", lambda e, right, p, r: [] if not e.legal(p, r) and any(x + r > e.last for x in mine(p)) else right(p, r))
fault("tries with a piece on the track", DEFAULT, "waits", lambda e, right, row: row.count(0) >= 3 or right(row))
fault("a win with a piece still out", DEFAULT, "won", lambda e, right, row: in_goal(e, row) >= 3 and 0 not in row)
fault("a win with a piece in the yard", DEFAULT, "won", lambda e, right, row: in_goal(e, row) == 3 and 0 in row or right(row))
fault("two seats swapped", DEFAULT, "seat", lambda e, right, player: [0, 1, 3, 2][player])
fault("one colour turns in late", DEFAULT, "path", lambda e, right, me, at, by: right(me, at, by - 1) if me == 2 and at <= e.track < at + by and by > 1 else right(me, at, by))
fault("the last track field is skipped", APP, "path", lambda e, right, me, at, by: right(me, at, by + (at + by == e.track)))
fault("the bounce counts from the origin", "danish", "path", lambda e, right, me, at, by: [e.last - by] if at + by > e.last else right(me, at, by))
fault("a pass keeps the turn", APP, "rolls_again", lambda e, right, p, r, move, done: right(p, r, move, done) or (not move and r != 6))
fault("the turn is lost on a six that cannot move", DEFAULT, "rolls_again", lambda e, right, p, r, move, done: bool(move) and right(p, r, move, done))
fault("a stack moves as one", APP, "moved", lambda e, right, p, move, legal: [[move["to"] if who == p["turn"] and x == move["from"] != 0 else x for x in row] for who, row in enumerate(right(p, move, legal))])
fault("play goes on after a win", DEFAULT, "moves", lambda e, right, p, r: right(p, r) or [{"from": None, "to": None, "next": p}])
landing("a goal piece is hit from the track", APP, lambda e, ps, me, at, hit: hit + [(p, i) for p, i, x in rivals(ps, me) if e.last > x > e.track >= at and unrolled(e, p, x) == unrolled(e, me, at)])
landing("turning in captures on the track", APP, lambda e, ps, me, at, hit: hit + [(p, i) for p, i, x in rivals(ps, me) if at > e.track >= x and unrolled(e, p, x) == unrolled(e, me, at)])
landing("goal fields of the same number collide", DEFAULT, lambda e, ps, me, at, hit: hit + [(p, i) for p, i, x in rivals(ps, me) if x == at > e.track])
landing("the wrong colour is sent back", DEFAULT, lambda e, ps, me, at, hit: [((me + 1) % 4, i) for _, i in hit])
landing("only one of a stack is captured", APP, lambda e, ps, me, at, hit: hit[:1])

# Rare ones: they need one pair of seats, one field, or a nearly finished game.
landing("player 3 spares player 1", DEFAULT, lambda e, ps, me, at, hit: [h for h in hit if (me, h[0]) != (3, 1)])
landing("player 3 misses player 0 at the wrap", DEFAULT, lambda e, ps, me, at, hit: [h for h in hit if (me, h[0], at) != (3, 0, 11)])
landing("player 1 misses player 2 on its last track field", DEFAULT, lambda e, ps, me, at, hit: [h for h in hit if (me, h[0], at) != (1, 2, 40)])
landing("player 2 misses player 0 on that one's last field", DEFAULT, lambda e, ps, me, at, hit: [(p, i) for p, i in hit if (me, p, ps[p][i]) != (2, 0, 40)])
landing("entering spares one neighbour", DEFAULT, lambda e, ps, me, at, hit: [h for h in hit if (me, h[0], at) != (2, 1, 1)])
landing("a last piece cannot be captured", DEFAULT, lambda e, ps, me, at, hit: [(p, i) for p, i in hit if in_goal(e, ps[p]) < 3])
landing("two last pieces of one pair of seats miss", DEFAULT, lambda e, ps, me, at, hit: [(p, i) for p, i in hit if (me, p, in_goal(e, ps[me]), in_goal(e, ps[p])) != (0, 3, 3, 3)])
landing("player 1 hits the last goal field of player 2", DEFAULT, lambda e, ps, me, at, hit: hit + [(p, i) for p, i, x in rivals(ps, me) if (me, p, x) == (1, 2, 44) and at <= 40 and unrolled(e, p, x) == unrolled(e, me, at)])
landing("player 0 hits one safe piece of player 3", APP, lambda e, ps, me, at, hit: hit + [(p, i) for p, i, x in rivals(ps, me) if (me, p, at, x) == (0, 3, 48, 9)])
fault("player 2 jumps the start field at the wrap", DEFAULT, "blocked", lambda e, right, ps, me, i, at: (me, at) != (2, 21) and right(ps, me, i, at))
fault("player 0 jumps player 2 on the start of player 1", DEFAULT, "blocked", lambda e, right, ps, me, i, at: not ((me, at) == (0, 11) and 31 in ps[2]) and right(ps, me, i, at))
fault("player 3 jumps its third goal field", DEFAULT, "blocked", lambda e, right, ps, me, i, at: (me, at) != (3, 43) and right(ps, me, i, at))
fault("player 1 overshoots by one from one field", DEFAULT, "path", lambda e, right, me, at, by: right(me, at, by - ((me, at, by) == (1, 43, 2))))
fault("player 2 cannot reach the last field with a six", DEFAULT, "path", lambda e, right, me, at, by: None if (me, at, by) == (2, 38, 6) else right(me, at, by))
fault("a winning six of player 3 is not noticed", DEFAULT, "successor", lambda e, right, p, r, move, ps: right(p, r, move, ps) | ({"turn": 0} if r == 6 and p["turn"] == 3 and e.won(ps[3]) else {}))
fault("three packed pieces get no tries", DEFAULT, "waits", lambda e, right, row: in_goal(e, row) < 3 and right(row))
fault("a gap in the goal counts as packed", DEFAULT, "waits", lambda e, right, row: sorted(row) == [0, 41, 43, 44] or right(row))
fault("player 3 skips player 0 after the last try", DEFAULT, "next_player", lambda e, right, p: 1 if (p["turn"], p.get("misses")) == (3, 2) else right(p))
fault("a third six of player 2 that could finish counts", APP, "third_six", lambda e, right, p, r: right(p, r) and not (p["turn"] == 2 and 51 in mine(p)))
