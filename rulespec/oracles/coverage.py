"""What a suite has to show: the situations in which each rule decides a move, either way.

A group is a condition on one candidate move and some features of it. Each combination of the
features' values, for each mover, is a goal. Opponents are counted from the mover: 1 sits next.
"""

from collections.abc import Iterator, Sequence
from functools import reduce
from math import prod
from typing import NamedTuple

from rulespec.game.board import START, YARD, Ring
from rulespec.game.candidate import FORWARD
from rulespec.game.events import fired
from rulespec.game.rules import COUNTERS
from rulespec.game.rules.moving import BACKWARD
from rulespec.oracles.judging import Judged
from rulespec.terms import (
    Bool,
    Int,
    Value,
    any_of,
    as_int,
    at_least,
    count,
    maximum,
    minimum,
    not_,
    pick,
    total,
    where,
)

#: Counters whose values are places or distances, of which only "some" matters.
_PLACES = ("last_moved", "bonus")


class Feature(NamedTuple):
    value: Int
    size: int
    #: What tags call its values, if not by their numbers.
    labels: Sequence[object] = ()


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
        for value, size, _ in self.features.values():
            key = key * size + value
        return key

    def tag(self, mover: int, key: int) -> str:
        parts = []
        for name, feature in reversed(self.features.items()):
            key, value = divmod(key, feature.size)
            parts.append(f"{name}={feature.labels[value] if feature.labels else value}")
        return " ".join([self.name, f"player={mover}", *reversed(parts)])


def groups(judged: Judged) -> list[Group]:
    """The groups for the candidate that the step chose, whether it may be played or not."""
    found = _Groups(judged)
    listed = [
        *found.rules(),
        *found.walks(),
        *found.rivals(),
        *found.endgames(),
        *found.turns(),
        *found.dice(),
        *found.stacks(),
        *found.sides(),
        *found.house_rules(),
    ]
    return [group for group in listed if group.applies is not False]


def _up_to(highest: int, value: Value) -> Feature:
    """Values beyond the range count as its ends."""
    number = as_int(value)
    return Feature(where(number < 0, 0, minimum(number, highest)), highest + 1)


def _named(labels: Sequence[object], value: Value) -> Feature:
    return _up_to(len(labels) - 1, value)._replace(labels=labels)


class _Groups:
    def __init__(self, judged: Judged) -> None:
        self.step, self.candidate, self.board = (
            judged.step,
            judged.step.candidate,
            judged.step.board,
        )
        self.plays, self.decides, self.shows = judged.plays, judged.decides, judged.shows
        self.rolls = self.candidate.may_enter | not_(self.candidate.enters & self.candidate.walks)
        self.stop = _up_to(self.board.last + 1, self.candidate.stop)

    def _zone(self, place: Int) -> Feature:
        """The yard, the start field, the track, its last field, each goal field, and beyond."""
        board = self.board
        on_track = where(place == board.track, 3, minimum(place, 2))
        goal = [f"goal-{number}" for number in range(1, board.goal + 1)]
        labels = ["yard", "start", "track", "track-end", *goal, "beyond"]
        return _named(labels, where(board.in_goal(place), place - board.track + 3, on_track))

    def _face(self) -> Feature:
        throw, faces = self.step.throw, self.step.rules.faces
        part = self.candidate.part
        number = total(part.face > face for face in faces[:-1])
        return _named(
            [*faces, "bonus-or-sum"], where(throw.is_bonus | part.is_sum, len(faces), number)
        )

    def rules(self) -> Iterator[Group]:
        zones = {"from": self._zone(self.candidate.origin), "to": self._zone(self.candidate.stop)}
        for name, decides in self.decides.items():
            yield Group(name, decides, zones)
        waiting = _up_to(2, self.step.before.in_yard(self.step.mover))
        chosen, throw = self.candidate, self.step.throw
        has_other = any_of(
            ok & ((one.origin != chosen.origin) | (one.stop != chosen.stop))
            for ok, one in zip(throw.playable, throw.candidates, strict=True)
        )
        features = {"from": zones["from"], "waiting": waiting, "others": _up_to(1, has_other)}
        yield Group("free", self.plays, features | {"enters": _up_to(1, self.candidate.may_enter)})

    def walks(self) -> Iterator[Group]:
        candidate, shows = self.candidate, self.shows & self.rolls
        origin = _up_to(self.board.last, candidate.origin)
        yield Group(
            "roll", self.shows & candidate.goes(FORWARD), {"from": origin, "face": self._face()}
        )
        yield Group("backward", self.shows & candidate.goes(BACKWARD), {"from": origin})
        on_own = [other & (place == candidate.stop) for place, other in candidate.others]
        yield Group(
            "lands-on-own",
            shows & any_of(on_own),
            {"at": self.stop, "pair": _up_to(1, at_least(2, on_own))},
        )
        for back in (1, 2):
            passed = [
                o & (place == candidate.stop - back) & candidate.steps_on(place)
                for place, o in candidate.others
            ]
            pair = _up_to(1, at_least(2, passed))
            at = self.stop if back == 1 else self._zone(candidate.stop)
            yield Group(f"passes-own-by-{back}", shows & any_of(passed), {"to": at, "pair": pair})
        stack = any_of(other & (place == candidate.origin) for place, other in candidate.others)
        yield Group("leaves-own", shows & stack, {"from": self._zone(candidate.origin)})

    def rivals(self) -> Iterator[Group]:
        candidate, shows, zone = (
            self.candidate,
            self.shows & self.rolls,
            self._zone(self.candidate.stop),
        )
        for offset in self.board.players[1:]:
            here, behind, ahead = (self._rival_on(offset, candidate.stop + d) for d in (0, -1, 1))
            passes = candidate.steps_on(candidate.stop - 1)
            yield Group(f"lands-on-{offset}", shows & any_of(here), {"at": self.stop})
            yield Group(f"lands-on-pair-of-{offset}", shows & at_least(2, here), {"at": zone})
            yield Group(f"passes-{offset}", shows & passes & any_of(behind), {"to": self.stop})
            yield Group(
                f"passes-pair-of-{offset}", shows & passes & at_least(2, behind), {"to": zone}
            )
            yield Group(f"stops-before-{offset}", shows & any_of(ahead), {"to": zone})
            yield Group(
                f"leaves-{offset}", shows & any_of(self._rival_on(offset, candidate.origin)), {}
            )
            yield from self._lookalikes(offset, shows)
            jumped_on = any_of(
                landing.happens & any_of(self._rival_on(offset, landing.place))
                for landing in candidate.landings[1:]
            )
            yield Group(f"jumps-on-{offset}", shows & jumped_on, {"from": self.stop})

    def _later(self, offset: int) -> list[int]:
        """For each player, who sits so many seats on."""
        return [(player + offset) % len(self.board.players) for player in self.board.players]

    def _rival(self, offset: int) -> tuple[Int, ...]:
        return self.step.before.pieces_of(pick(self.step.mover, self._later(offset)))

    def _rival_on(self, offset: int, place: Int) -> list[Bool]:
        mover, others = self.step.mover, self._later(offset)
        return [self.board.meet_one_of(mover, place, others, p) for p in self._rival(offset)]

    def _lookalikes(self, offset: int, shows: Bool) -> Iterator[Group]:
        """An opponent on another field, which an engine's numbering could take for this one."""
        board, stop, places = self.board, self.candidate.stop, self._rival(offset)
        zone = {"at": self._zone(stop)}
        yield Group(f"same-progress-as-{offset}", shows & any_of(p == stop for p in places), zone)
        if not isinstance(board, Ring):
            return
        lead = board.lead_of(self.step.mover, self._later(offset))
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
            other & not_(board.arrived(p)) & (p == YARD) for p, other in step.candidate.others
        )
        yield Group("nearly-wins", last_two, nearly | {"waiting": _up_to(1, for_other)})
        yield Group(
            "wins",
            self.plays & step.after.over,
            {"from": self._zone(step.origin), "face": self._face()},
        )
        for offset in board.players[1:]:
            places = self._rival(offset)
            theirs = _up_to(board.pieces - 1, count(map(board.arrived, places)))
            hits = self.plays & any_of(self._rival_on(offset, self.candidate.stop))
            yield Group(
                f"hits-{offset}",
                hits,
                {"theirs": theirs, "last": _up_to(1, arrived == board.pieces - 1)},
            )

    def turns(self) -> Iterator[Group]:
        step, board, before = self.step, self.board, self.step.before
        counters = {
            name: _up_to(
                min(
                    step.rules.counters[name].highest,
                    1 if name in _PLACES or name not in COUNTERS else 20,
                ),
                before.counter(name),
            )
            for name in step.rules.turn_counters
            if name in (*COUNTERS, *step.rules.dictating)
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

    def dice(self) -> Iterator[Group]:
        step, throw = self.step, self.step.throw
        if not step.rules.pending:
            return
        high = step.rules.faces[-1]
        roll = {"high": _up_to(high, throw.hand[0]), "next": _up_to(high, throw.hand[1])}
        how = {"uses": _up_to(len(throw.thrown), step.uses), "rolled": _up_to(1, throw.is_rolled)}
        yield Group("dice", step.allowed & not_(throw.is_bonus), roll | how)
        left = {"left": _up_to(len(step.after.pending), count(f > 0 for f in step.after.pending))}
        for name, decides in self.decides.items():
            yield Group(
                f"{name}-with-dice",
                decides,
                {"sum": _up_to(1, self.candidate.part.is_sum)} | {"rolled": how["rolled"]},
            )
        yield Group("hits-with-dice-left", step.allowed & step.has_captured, left)

    def stacks(self) -> Iterator[Group]:
        step, candidate = self.step, self.candidate
        size = {"pieces": _up_to(self.board.pieces, candidate.moved)}
        many = self.shows & (candidate.moved > 1)
        yield Group("stack", many, size | {"to": self._zone(candidate.stop), "face": self._face()})
        yield Group("stack-hits", many & step.has_captured, size)

    def sides(self) -> Iterator[Group]:
        step, before = self.step, self.step.before
        if not (step.rules.variant.teams or step.rules.variant.play_on):
            return
        done = {
            f"finished-{offset}": _up_to(1, before.finished(before.turn + offset))
            for offset in self.board.players[:4]
        }
        features = done | {"six": _up_to(1, step.throw.is_six), "passes": _up_to(1, step.passes)}
        yield Group("among-finished", step.allowed, features)
        finishes = step.after.finished(step.mover)
        yield Group("finishes", step.allowed & finishes, features)

    def house_rules(self) -> Iterator[Group]:
        step, events = self.step, fired(self.step)
        ends = {"from": _up_to(self.board.last, step.origin), "face": self._face()}
        for rule in step.rules.house:
            if rule.name in events and rule.stage is not None:
                yield Group(f"applies-{rule.name}", step.allowed & events[rule.name], ends)
        yield from self._sendings()
        yield from self._counters(events)
        if not step.rules.only_mover_can_win:
            winner = {"winner": _up_to(self.board.players[-1], step.winner)}
            yield Group(
                "ends-the-game",
                step.allowed & step.ends_game,
                winner | {"passes": _up_to(1, step.passes)},
            )

    def _sendings(self) -> Iterator[Group]:
        step = self.step
        for rule in (rule for rule in step.rules.house if rule.entry.table == "send"):
            for player, rows in enumerate(step.sendings):
                sent = [
                    (applies, to) for row in rows for cause, applies, to in row if cause is rule
                ]
                to = reduce(maximum, [where(applies, to, 0) for applies, to in sent])
                applies = step.allowed & any_of(applies for applies, _ in sent)
                yield Group(f"{rule.name}-sends-{player}", applies, {"to": self._zone(to)})

    def _counters(self, events: dict[str, Bool]) -> Iterator[Group]:
        """Each value of a user's counter, with each way to change and with each rule at work."""
        step = self.step
        for name, counter in step.rules.counters.items():
            if name not in step.rules.variant.counters:
                continue
            old, new = step.before.counter(name), step.after.counter(name)
            for label, before, after in (
                [(f"{name}-of-{p}", *pair) for p, pair in enumerate(zip(old, new, strict=True))]
                if counter.per_player
                else [(name, old, new)]
            ):
                change = _up_to(2, as_int(after > before) + as_int(after >= before))
                features = {"was": _level(counter.highest, before), "change": change}
                yield Group(
                    f"counts-{label}", step.allowed, features | {"passes": _up_to(1, step.passes)}
                )
            level = {
                "was": _level(counter.highest, pick(step.mover, old) if counter.per_player else old)
            }
            for rule in step.rules.house:
                at_work = self.decides.get(rule.name, False) | (
                    step.allowed & events.get(rule.name, False)
                )
                yield Group(f"{rule.name}-with-{name}", at_work, level)
            yield Group(f"plays-with-{name}", self.plays, level | {"to": self._zone(step.target)})


def _level(highest: int, value: Int) -> Feature:
    """The first few values of a counter, those after them as one, and the last two."""
    if highest <= 8:
        return _up_to(highest, value)
    labels = [*range(6), "more", highest - 1, highest]
    return _named(labels, where(value >= highest - 1, value - highest + 8, minimum(value, 6)))
