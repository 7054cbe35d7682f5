"""The variants that are one change away from a guess."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from itertools import product
from typing import Any

from rulespec.conformance.comparison import Exchange, Moves, ends_of
from rulespec.game.board import YARD, board_of, track_of
from rulespec.game.rolls import faces_of
from rulespec.game.rules import OPTIONS
from rulespec.game.ruleset import Rules
from rulespec.game.variant import HOUSE_KEYS, RULE_TABLES, Variant
from rulespec.game.vocabulary import parse
from rulespec.support.errors import InputError
from rulespec.variants.loading import DRAWING_KEYS, build, checked_layer, load_variant, preset_names

#: New values for options, and for whole tables of house rules.
Change = dict[str, Any]

HOUSE = (*RULE_TABLES, "counters", "win")
#: The options that list places.
PLACES = ("safe_fields", "own_safe_fields", "stars", "bypassed")
#: What the first questions settle, and what belongs to the board.
_SETTLED = ("seats", "spacing", "track", "goal", "paths", *DRAWING_KEYS)
_SETTLED += ("players", "pieces", "start_out", "die", "dice")  # type: ignore[assignment]
#: Options that say how another works, by that other. Without it they mean nothing.
_DETAILS = {
    "tries": ["tries_when"],
    "safe_fields": ["safe_landing"],
    "own_safe_fields": ["safe_landing"],
    "teams": ["partner_landing", "partner_moves", "partner_pairs"],
    "stacks_move": ["stack_pace", "stack_size"],
    "dice": ["sum_for"],
    "again_on": ["again_needs", "third_six"],
}
#: Options whose first effect may be right only together.
_COMPANIONS = _DETAILS | {
    "pair_landing": ["pair_fields", "entry_overrides"],
    "pair_blocks": ["pair_fields", "partner_pairs"],
    "third_six": ["third_six_recalls"],
    "play_on": ["teams"],
    "again_after": ["capture_bonus", "finish_bonus"],
    "enter_on": ["entry", "sum_for"],
    "own_landing": ["two_per_field"],
    "overshoot": ["goal_jump"],
}
#: What has a say only in who rolls next and in the counters; what has a say in those too; and what
#: matters only where two pieces are on the board.
_ONLY_TURN = {"tries", "tries_when", "again_after", "capture_bonus", "finish_bonus"}
_TURN = {*_ONLY_TURN, "again_on", "again_needs", "third_six", "third_six_recalls", "goal_kind"}
_TURN |= {"doubles_play", "sum_for", "teams", "partner_moves", "play_on", *HOUSE}
_MEETING = {"safe_fields", "own_safe_fields", "safe_landing", "two_per_field", "entry_overrides"}
_MEETING |= {"pair_blocks", "pair_landing", "pair_fields", "backward_capture", "missed_capture"}
_MEETING |= {"seating", "start_blocks", "goal_jump", "stack_size", "stack_pace", "partner_pairs"}
_OFF = {"tries": 1, "dice": 1, "again_on": ()}


def presets_like(base: Variant) -> list[Variant]:
    """Those on the same board."""

    def board(v: Variant) -> tuple[Any, ...]:
        return v.seats, v.spacing, track_of(v), v.goal, v.paths

    return [v for v in map(load_variant, preset_names()) if board(v) == board(base)]


def applied(variant: Variant, changes: Iterable[Change]) -> Iterator[Variant]:
    """The other variants that the changes give, as far as those are possible."""
    seen = {repr(variant)}
    for change in changes:
        house = {key: value for key, value in change.items() if key in (*HOUSE, *HOUSE_KEYS)}
        with suppress(InputError):
            options = checked_layer({key: change[key] for key in change if key not in house})
            other = build(vars(variant) | _implied(options) | options | house)
            if (text := repr(other)) not in seen and (not other.opening or Rules(other).opening):
                seen.add(text)
                yield other


def _implied(change: Change) -> Change:
    """What must go along with a change."""
    if change.get("own_landing", "stack") != "stack":
        return {"stacks_move": "singly"}
    if change.get("stacks_move", "singly") != "singly":
        return {"own_landing": "stack"}
    return {"partner_pairs": False} if change.get("partner_landing", "share") != "share" else {}


def changes(v: Variant, sources: list[Variant], clue: Exchange | None = None) -> Iterator[Change]:
    """Each single change, the more general first. With a clue, those that may explain it."""
    for name in sorted(OPTIONS, key=lambda name: name in (*PLACES, "teams", "distances")):
        # With two sides, playing on is the same game.
        is_moot = name == "play_on" and not clue and len(board_of(v).sides) == 2
        if not (name in _SETTLED or is_moot or is_idle(v, name)):
            yield from ({name: value} for value in _values(v, name, clue))
    yield from _house_rules(v, sources)
    for field in v.safe_fields if clue else ():  # it may be safe from one seat alone
        rest = [other for other in v.safe_fields if other != field]
        for places in _toggled(v.own_safe_fields, board_of(v).from_any_start([field])):
            yield {"safe_fields": rest, "own_safe_fields": places}


def is_idle(v: Variant, name: str) -> bool:
    """Whether the option is about something that the variant lacks."""
    if name == "third_six_recalls":
        return v.third_six != "yard" or not v.again_on
    if name == "six_counts_seven":
        return 6 not in v.die and v.dice == 1  # doubles may give a 6 that no face shows
    if name == "entry":
        return {*v.enter_on} <= {1} and 1 not in v.distances
    owners = [owner for owner, details in _DETAILS.items() if name in details]
    return bool(owners) and all(getattr(v, o) == _OFF.get(o, OPTIONS[o].default) for o in owners)


def may_explain(clue: Exchange, ours: Moves, change: Change) -> bool:
    """Whether the change is worth a try, given the guess's moves."""
    theirs = clue.answer.get("moves", ())
    if _MEETING.issuperset(change):
        return sum(place != YARD for row in clue.position.pieces for place in row) > 1
    if {*map(ends_of, ours)} == {*map(ends_of, theirs)}:
        return change.keys() != {"duties"}
    return not _ONLY_TURN.issuperset(change)


def bears_on_turn(change: Change) -> bool:
    return not _TURN.isdisjoint(change)


def bold_changes(v: Variant, clue: Exchange) -> Iterator[Change]:
    """Two options at once, or other seats."""
    for name, others in _COMPANIONS.items():
        for value, other in product(_values(v, name, clue), others):
            yield from ({name: value, other: detail} for detail in _values(v, other, clue))
    if v.stars:  # they may have been taken for a place that is bypassed
        yield from ({"stars": [], "bypassed": places} for places in _places(v, "bypassed", clue))
    yield from ({"seating": seats} for seats in _seatings(v))
    for duties in _values(v, "duties", clue):
        yield from ({"duties": more} for more in _duties(v, duties))


def other_boards(base: Variant, clue: Exchange) -> Iterator[Change]:
    """With a track or a goal that is one field off, which shows only near the goal."""
    reach = max(clue.position.pieces[clue.position.turn]) + sum(faces_of(clue.roll))
    is_near = max([reach, *(end for _, end in _walks(clue))]) >= track_of(base) - 1
    for track, goal in product((0, -1, 1), repeat=2) if is_near and not base.paths else ():
        yield {"track": track_of(base) + track if track else base.track, "goal": base.goal + goal}


def whole(source: Variant, v: Variant) -> Change:
    """All of another variant's rules that the first questions have left open."""
    kept = [*_SETTLED, "seating"]
    kept += ["teams"] * (source.players != v.players)
    kept += ["doubles_play", "again_needs"] * (source.dice != v.dice)
    return {key: getattr(source, key) for key in (*OPTIONS, *HOUSE) if key not in kept}


def _values(v: Variant, name: str, clue: Exchange | None) -> Iterable[Any]:
    option, current = OPTIONS[name], getattr(v, name)
    if option.choices or name in _SETTLED:
        return option.choices
    if name in PLACES:
        return _places(v, name, clue)
    if name == "stack_size":
        return [size for size in range(2, v.pieces + 1) if size != min(current, v.pieces)]
    if option.span:
        usual = [n for n in option.usual if "bonus" not in name or n < board_of(v).last]
        told = [m["next"].get("bonus") for m in clue.answer.get("moves", ())] if clue else []
        near = [current - 1, current + 1] * bool(current) if "bonus" not in name or clue else []
        return [*filter(None, told if "bonus" in name else ()), *near, *usual]
    if name == "distances":
        return _distances(v, clue)
    if name == "duties":
        return _duties(v, current)
    if name in ("seating", "teams"):
        return _seatings(v) if name == "seating" else _teams(v)
    members = option.members(v) if option.members else ["enter", "walk", "offer"]
    sums = map(sum, product(set(v.die), repeat=v.dice)) if name == "enter_on" else ()
    values = _toggled(current, [*members, *(sums if "enter" in v.sum_for else ())])
    if clue and name in ("again_on", "enter_on") and v.dice == 1:
        return [faces for faces in values if {*faces} ^ {*current} == {clue.roll}]
    return values


def _toggled(current: Collection[Any], members: Iterable[Any]) -> list[list[Any]]:
    return [sorted({*current} ^ {member}) for member in dict.fromkeys([*current, *members])]


def _walks(clue: Exchange) -> list[tuple[int, int]]:
    moves = clue.answer.get("moves", ())
    return [(move["from"], move["to"]) for move in moves if move.get("to") is not None]


def _places(v: Variant, name: str, clue: Exchange | None) -> Iterator[list[int]]:
    current, places = getattr(v, name), list(range(1, track_of(v) + 1))
    if clue:
        faces = [*faces_of(clue.roll), sum(faces_of(clue.roll))]
        origins = [*clue.position.pieces[clue.position.turn], *(at for at, _ in _walks(clue))]
        steps = [*faces, *(v.distances.get(f, f + (f == 6 and v.six_counts_seven)) for f in faces)]
        ends = [origin + step + more for origin in origins for step in steps for more in (0, 1)]
        taken = [place for row in clue.position.pieces for place in row]
        passed = [at for origin, end in _walks(clue) for at in range(origin + 1, end)[:20]]
        near = {"stars": [*ends, *(end for _, end in _walks(clue))], "bypassed": passed}
        places = [at for at in places if at in near.get(name, taken)]
        if name == "bypassed":  # an earlier answer may have fitted the place beside it too
            yield from ([*current[:-1], at] for at in places if at not in current)
        for at, (_, end) in product(places, _walks(clue)) if name == "stars" else ():
            if at < end:
                yield sorted({*current, at, end})
    if name == "safe_fields" and not v.paths:
        places = [(at - 1) % v.spacing + 1 for at in places]
    if name == "own_safe_fields":
        places = sorted({*places} - {*board_of(v).from_any_start(v.safe_fields)})
    yield from _toggled(current, places)
    yield []


def _distances(v: Variant, clue: Exchange | None) -> Iterator[dict[int, int]]:
    for face in sorted({*v.die} & {*faces_of(clue.roll)} if clue else {*v.die}):
        now = v.distances.get(face, face)
        seen = [end - origin for origin, end in _walks(clue)] if clue else [now + 1]
        for fields in (face, *seen):
            table = v.distances | {face: fields}
            yield {face: fields for face, fields in sorted(table.items()) if face != fields}


def _duties(v: Variant, current: list[str]) -> Iterator[list[str]]:
    """With one duty left out, or put in at any rank."""
    members: Any = OPTIONS["duties"].members
    for duty in dict.fromkeys([*current, *members(v), *v.prefer]):
        rest = [other for other in current if other != duty]
        yield [other for other in rest if (duty, other) != ("whole-throw", "higher-die")]
        yield from ([*rest[:rank], duty, *rest[rank:]] for rank in range(len(rest) + 1))


def _seatings(v: Variant) -> Iterator[list[int]]:
    """Against the direction of travel, or with one player on another seat."""
    now = list(board_of(v).seating)
    others = [[-seat % v.seats for seat in now]]
    for old, new in product(now, range(v.seats)):
        others.append([{old: new, new: old}.get(seat, seat) for seat in now])
    for seats in others:  # a ring looks the same from every seat
        turned = seats if v.paths else [(s - seats[0] + now[0]) % v.seats for s in seats]
        if turned != now:
            yield turned


def _teams(v: Variant) -> Iterator[list[list[int]]]:
    """None, every other player, or with one player on another side."""
    players, board = range(v.players), board_of(v)
    now = [min(board.side_of(player)) for player in players]
    moved = [[*now[:p], side, *now[p + 1 :]] for p in players for side in (*now, v.players)]
    for labels in (list(players), [player % 2 for player in players], *moved):
        sides = sorted([p for p in players if labels[p] == label] for label in set(labels))
        yield sides if len(sides) < v.players else []


def _house_rules(v: Variant, sources: list[Variant]) -> Iterator[Change]:
    """Each house rule of the sources, switched on or off, with the counters that it reads."""
    for source in sources:
        if source.dice != v.dice and source is not sources[0]:
            continue  # its rules speak of other throws
        yield from ({"win": win} for win in (None, source.win))
        for entry in source.entries():
            ours, theirs = getattr(v, entry.table), getattr(source, entry.table)
            names = [n for n in theirs | ours if (n in ours) != (n == entry.name)]
            table = {entry.table: {name: (theirs | ours)[name] for name in names}}
            duties = [duty for duty in v.duties if duty != entry.name]
            counters = _read_by(Variant(vars(v) | table), source.counters | v.counters)
            yield table | {"counters": counters, "duties": duties}


def _read_by(v: Variant, counters: dict[str, Any]) -> dict[str, Any]:
    texts = [v.win, *(text for e in v.entries() for text in (e.when, e.to, e.pieces))]
    read: set[str] = set()
    while more := {n for t in texts if t for n in parse(t).names if n in counters} - read:
        read, texts = read | more, [counters[name]["next"] for name in more]
    return {name: counter for name, counter in counters.items() if name in read}
