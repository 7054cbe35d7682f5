"""Guesses at a ranking: an order of positions in which some roll and move always lead higher.

The dice are on our side, so a ranking is a plan for ending the game. Sampled positions discard
most wrong plans, and Z3 the rest.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations, product

from rulespec.engines.system import Measure, Ranking, Stage
from rulespec.game.names import LETTERS
from rulespec.game.scene import Scene
from rulespec.game.vocabulary import parse
from rulespec.model import measures
from rulespec.model.measures import Chase, Group
from rulespec.support.caching import cached
from rulespec.terms import Bool, Term, any_of, as_int, not_, where

_Measures = tuple[Measure, ...]


class Plans:
    """`can_jam` is whether pieces can keep each other from moving at all."""

    def __init__(self, scene: Scene, can_jam: bool) -> None:
        self.scene, self.can_jam, rules = scene, can_jam, scene.rules
        self.everyone = Group(scene, [True] * len(scene.players))
        self.players = [
            Group(scene, [player == own for player in scene.players], LETTERS[own])
            for own in scene.players
        ]
        self._lasting = [name for name in rules.counters if name not in rules.turn_counters]
        #: Whether a captured piece leaves the track.
        sends = rules.variant.entries("send")
        self._thins = not any("captured" in parse(send.when).names for send in sends)
        self._tame, self._fresh = measures.tame_dice(scene), measures.fresh_turn(scene)
        self._retries, self._onwards = measures.retries(scene), measures.own_progress(scene)

    def rankings(self) -> Iterator[Ranking]:
        """The plainest first. Where one player's plans fail, the others' mostly fail alike."""
        yield from ([Stage(plan)] for plan in self._for_all() if self._thins)
        for name in self._lasting:
            yield from self._hunts(name) if self.scene.rules.counters[name].per_player else ()
        first, *others = self._heroes
        plans = [*self._for_one(first), *self._for_all(), self._racing]
        for counters in (0, 1):
            yield from self._with_counters(plans, first, counters)
        for counters, hero in product((0, 1), others):
            yield from self._with_counters(self._for_one(hero), hero, counters)
        yield from self._with_counters(plans, first, 2)

    def _plan(self, pieces: Sequence[Measure], turn: Measure, *rest: Measure) -> _Measures:
        """What the pieces are to do, and where the turn is to go while they cannot."""
        parts = [self._tame, *pieces, self._fresh, turn, self._retries, *rest]
        return tuple(m for m in parts if any(isinstance(value, Term) for value in m.values))

    # All players advance.

    def _for_all(self) -> Iterator[_Measures]:
        if not self.can_jam:
            yield self._plan(_thinning(self.everyone), self._to_track)
        yield self._plan(_thinning(self.everyone), self._to_leader)

    @cached
    def _racing(self) -> _Measures:
        """For rules under which a capture can always be avoided."""
        return self._plan([self.everyone.progress], self._to_leader)

    @cached
    def _to_track(self) -> Measure:
        return measures.turn_to_track(self.scene)

    @cached
    def _to_leader(self) -> Measure:
        return measures.turn_to_leader(self.scene)

    # One player runs for the win, and the others only hand the turn on.

    @cached
    def _finished(self) -> list[Bool]:
        """For each player, if the game goes on after one has finished."""
        scene, variant = self.scene, self.scene.rules.variant
        return list(map(scene.finished, scene.players)) if variant.play_on or variant.teams else []

    @cached
    def _heroes(self) -> list[Group]:
        first = _first([not_(flag) for flag in self._finished])
        who = "the first player who has not finished"
        return [Group(self.scene, first, who)] if first else self.players

    def _for_one(self, hero: Group) -> list[_Measures]:
        places = Measure("more players have finished", list(map(as_int, self._finished)))
        firsts = [[], [self.everyone.in_goal], [self.everyone.on_last], [hero.off_starts]]
        return [plan for first in firsts for plan in self._runs(hero, [places, *first])]

    def _runs(self, hero: Group, first: Sequence[Measure] = ()) -> list[_Measures]:
        running = [hero.in_goal, hero.runner]
        runs = [running, [*running, hero.start_clear], [hero.progress]]
        runs.insert(0 if self._thins else len(runs), _thinning(hero))
        return [self._plan([*first, *run], hero.next_up, self._onwards) for run in runs]

    # Users' counters

    def _with_counters(self, plans: list[_Measures], hero: Group, number: int) -> Iterator[Ranking]:
        """So many counters come in, each before or after all else."""
        trends = [self._trends(name, hero) for name in self._lasting]
        for ways in combinations(trends, number):
            for cut, chosen, plan in product(range(number + 1), product(*ways), plans):
                yield [Stage((*chosen[cut:], *plan, *chosen[:cut]))]

    def _trends(self, name: str, hero: Group) -> list[Measure]:
        rows = {name: list(self.scene.position.numbers(name))}
        if self.scene.rules.counters[name].per_player:
            pairs = zip(hero.counts, rows[name], strict=True)
            rows[f"{name} of {hero.who}"] = [where(counts, n, 0) for counts, n in pairs]
        return [
            *(Measure(f"{what} is lower", [-n for n in row]) for what, row in rows.items()),
            *(Measure(f"{what} is higher", row) for what, row in rows.items()),
        ]

    def _hunts(self, name: str) -> Iterator[Ranking]:
        """A player's counter may have to change before it can win, as by a capture. So player 0
        chases player 1 until some player's has, and then that player runs."""
        scene, firsts = self.scene, self.scene.rules.opening.numbers(name)
        chase = self._chase
        chasing = self._plan([self.everyone.out, chase.closeness, chase.room], chase.turn)
        last = Stage(chasing, text="otherwise")
        rows = zip(scene.players, scene.position.numbers(name), firsts, strict=True)
        regions = [(now != was, f"where {name}({p}) is not {was}") for p, now, was in rows]
        for plans in zip(*map(self._runs, self.players), strict=True):
            yield *(Stage(plan, *region) for plan, region in zip(plans, regions, strict=True)), last

    @cached
    def _chase(self) -> Chase:
        return Chase(self.scene)


def _thinning(group: Group) -> list[Measure]:
    """No piece enters while another is on the track, so that even a capture is a gain."""
    return [group.in_goal, group.present, group.sparse, group.progress]


def _first(flags: Sequence[Bool]) -> list[Bool]:
    return [flag & not_(any_of(flags[:number])) for number, flag in enumerate(flags)]
