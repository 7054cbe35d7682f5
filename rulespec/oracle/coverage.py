"""What a suite has to show: the situations in which each rule decides a move, either way.

A group is a condition on one candidate move and some features of it. Each combination of the
features' values, for each mover, is a goal. Opponents are counted from the mover: 1 sits next.
"""

from collections.abc import Iterator
from math import prod
from typing import NamedTuple

from rulespec.board import START, YARD
from rulespec.rules.events import fired, objections
from rulespec.rules.step import Step
from rulespec.terms import (
    Bool,
    Int,
    Value,
    any_of,
    as_int,
    at_least,
    count,
    minimum,
    not_,
    pick,
    total,
    where,
)


class Feature(NamedTuple):
    value: Int
    size: int


class Group(NamedTuple):
    name: str
    applies: Bool
    features: dict[str, Feature]

    @property
    def size(self) -> int:
        """How many goals it has for each mover."""
        return prod(feature.size for feature in self.features.values())

    @property
    def key(self) -> Int:
        """The number of the goal that the candidate meets, if the group applies."""
        key: Int = 0
        for value, size in self.features.values():
            key = key * size + value
        return key

    def tag(self, mover: int, key: int) -> str:
        parts = []
        for name, feature in reversed(self.features.items()):
            key, value = divmod(key, feature.size)
            parts.append(f"{name}={value}")
        return " ".join([self.name, f"player={mover}", *reversed(parts)])


def groups(step: Step) -> list[Group]:
    """The groups for the candidate that the step chose, whether it may be played or not."""
    found = _Groups(step)
    listed = [*found.rules(), *found.walks(), *found.rivals(), *found.endgames(), *found.turns()]
    return [group for group in listed if group.applies is not False]


def _up_to(highest: int, value: Value) -> Feature:
    """Values beyond the range count as its ends."""
    number = as_int(value)
    return Feature(where(number < 0, 0, minimum(number, highest)), highest + 1)


class _Groups:
    def __init__(self, step: Step) -> None:
        self.step, self.walk, self.board = step, step.walk, step.board
        options = step.options
        each = [objections(options, index) for index in range(len(options.walks))]
        against = {name: pick(step.choice, [one[name] for one in each]) for name in each[0]}
        self.plays: Bool = pick(step.choice, options.playable)
        binds = [
            options.meets(name, w) & ok
            for name, _ in options.narrowings
            for w, ok in zip(options.walks, options.legal, strict=True)
        ]
        no_duty = not_(any_of(binds))
        sole = not_(at_least(2, against.values()))
        #: For each rule, whether it alone keeps the candidate from the answer.
        self.decides = {
            name: objects & sole & (name not in options.bans[0] or no_duty)
            for name, objects in against.items()
        }
        #: Whether the answer would change if the engine judged this candidate otherwise.
        self.shows = self.plays | any_of(self.decides[name] for name in options.bans[0])
        self.rolls = options.may_enter | not_(self.walk.enters)
        self.stop = _up_to(self.board.last + 1, self.walk.stop)

    def _zone(self, place: Int) -> Feature:
        """The yard, the start field, the track, its last field, each goal field, and beyond."""
        board = self.board
        on_track = where(place == board.track, 3, minimum(place, 2))
        return _up_to(
            board.goal + 4, where(board.in_goal(place), place - board.track + 3, on_track)
        )

    def _face(self) -> Feature:
        throw, faces = self.step.throw, self.step.rules.faces
        number = total(throw.face > face for face in faces[:-1])
        return _up_to(len(faces), where(throw.is_bonus, len(faces), number))

    def rules(self) -> Iterator[Group]:
        zones = {"from": self._zone(self.walk.origin), "to": self._zone(self.walk.stop)}
        for name, decides in self.decides.items():
            yield Group(name, decides, zones)
        waiting = _up_to(2, self.step.before.in_yard(self.step.mover))
        features = {
            "from": zones["from"],
            "waiting": waiting,
            "choices": _up_to(2, self.step.choices),
        }
        yield Group("free", self.plays, features | {"enters": _up_to(1, self.step.throw.may_enter)})

    def walks(self) -> Iterator[Group]:
        walk, shows = self.walk, self.shows & self.rolls
        origin = _up_to(self.board.last, walk.origin)
        yield Group(
            "roll", self.shows & not_(walk.backward), {"from": origin, "face": self._face()}
        )
        yield Group("backward", self.shows & walk.backward, {"from": origin})
        on_own = [other & (place == walk.stop) for place, other in walk.others]
        yield Group(
            "lands-on-own",
            shows & any_of(on_own),
            {"at": self.stop, "pair": _up_to(1, at_least(2, on_own))},
        )
        for back in (1, 2):
            passed = [
                o & (place == walk.stop - back) & walk.passes(place) for place, o in walk.others
            ]
            pair = _up_to(1, at_least(2, passed))
            at = self.stop if back == 1 else self._zone(walk.stop)
            yield Group(f"passes-own-by-{back}", shows & any_of(passed), {"to": at, "pair": pair})
        stack = any_of(other & (place == walk.origin) for place, other in walk.others)
        yield Group("leaves-own", shows & stack, {"from": self._zone(walk.origin)})

    def rivals(self) -> Iterator[Group]:
        walk, shows, zone = self.walk, self.shows & self.rolls, self._zone(self.walk.stop)
        for offset in self.board.players[1:]:
            here, behind, ahead = (self._rival_on(offset, walk.stop + d) for d in (0, -1, 1))
            passes = walk.passes(walk.stop - 1)
            yield Group(f"lands-on-{offset}", shows & any_of(here), {"at": self.stop})
            yield Group(f"lands-on-pair-of-{offset}", shows & at_least(2, here), {"at": zone})
            yield Group(f"passes-{offset}", shows & passes & any_of(behind), {"to": self.stop})
            yield Group(
                f"passes-pair-of-{offset}", shows & passes & at_least(2, behind), {"to": zone}
            )
            yield Group(f"stops-before-{offset}", shows & any_of(ahead), {"to": zone})
            yield Group(f"leaves-{offset}", shows & any_of(self._rival_on(offset, walk.origin)), {})
            yield from self._lookalikes(offset, shows)
            jumped_on = walk.jumps & any_of(self._rival_on(offset, walk.landings[-1].place))
            yield Group(f"jumps-on-{offset}", shows & jumped_on, {"from": self.stop})

    def _rival(self, offset: int) -> tuple[tuple[Int, ...], Int]:
        """The opponent's places, and how far its start field lies ahead."""
        board, mover = self.board, self.step.mover
        others = [(player + offset) % len(board.players) for player in board.players]
        lead = pick(mover, [board.lead(player, other) for player, other in enumerate(others)])
        return self.step.before.pieces_of(pick(mover, others)), lead

    def _rival_on(self, offset: int, place: Int) -> list[Bool]:
        places, lead = self._rival(offset)
        return [self.board.meet_across(lead, place, other) for other in places]

    def _lookalikes(self, offset: int, shows: Bool) -> Iterator[Group]:
        """An opponent on another field, which an engine's numbering could take for this one."""
        board, stop = self.board, self.walk.stop
        places, lead = self._rival(offset)
        zone = {"at": self._zone(stop)}
        yield Group(f"same-progress-as-{offset}", shows & any_of(p == stop for p in places), zone)
        unrolled = [
            (p != YARD) & ((stop == p + lead) | (p == stop + (board.ring - lead))) for p in places
        ]
        in_goal = any_of(same & board.in_goal(p) for same, p in zip(unrolled, places, strict=True))
        yield Group(f"beside-goal-of-{offset}", shows & in_goal, {"at": self.stop})
        yield Group(
            f"turns-off-before-{offset}", shows & board.in_goal(stop) & any_of(unrolled), zone
        )

    def endgames(self) -> Iterator[Group]:
        step, board = self.step, self.board
        arrived = count(map(board.arrived, step.throw.own))
        nearly = {"arrived": _up_to(board.pieces - 1, arrived), "to": self._zone(step.target)}
        yield Group("advances", self.plays, nearly | {"six": _up_to(1, step.throw.is_six)})
        last_two = self.plays & (arrived >= board.pieces - 2) & board.in_goal(step.target)
        for_other = any_of(
            other & not_(board.arrived(p)) & (p == YARD) for p, other in step.walk.others
        )
        yield Group("nearly-wins", last_two, nearly | {"waiting": _up_to(1, for_other)})
        yield Group(
            "wins",
            self.plays & step.after.over,
            {"from": self._zone(step.origin), "face": self._face()},
        )
        for offset in board.players[1:]:
            places, _ = self._rival(offset)
            theirs = _up_to(board.pieces - 1, count(map(board.arrived, places)))
            hits = self.plays & any_of(self._rival_on(offset, self.walk.stop))
            yield Group(
                f"hits-{offset}",
                hits,
                {"theirs": theirs, "last": _up_to(1, arrived == board.pieces - 1)},
            )

    def turns(self) -> Iterator[Group]:
        step, board, before = self.step, self.board, self.step.before
        counters = {
            name: _up_to(
                1 if name in ("last_moved", "bonus") else highest, getattr(before.position, name)
            )
            for name, highest in step.rules.counters.items()
        }
        six = _up_to(1, step.throw.is_six)
        for name, fires in fired(step).items():
            yield Group(f"fires-{name}", step.allowed & fires, counters | {"six": six})
        own = step.throw.own
        far_end = range(max(board.track + 1, board.last - 3), board.last + 1)
        pattern = {f"on-{place}": _up_to(1, any_of(p == place for p in own)) for place in far_end}
        out = _up_to(1, any_of(map(board.on_track, own)))
        yield Group(
            "must-pass", step.allowed & step.passes, pattern | {"on-track": out, "six": six}
        )
        yield Group(
            "on-start",
            step.allowed & any_of(p == START for p in own),
            {"face": self._face(), "passes": _up_to(1, step.passes)},
        )
        yield Group("game-is-over", before.over, {})
