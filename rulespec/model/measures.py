"""What rankings are made of. Most treat all players alike, which keeps a proof to one case."""

from collections.abc import Callable, Sequence

from rulespec.engines.system import Measure
from rulespec.game.board import START, YARD
from rulespec.game.scene import Scene
from rulespec.model.queues import is_queued
from rulespec.support.caching import cached
from rulespec.terms import Bool, Int, among, any_of, as_int, maximum, not_, pick, where


class Group:
    """Measures of the pieces of those players for whom `counts` holds. `who` names them."""

    def __init__(self, scene: Scene, counts: Sequence[Bool], who: str = "") -> None:
        self.scene, self.board, self.counts, self.who = scene, scene.board, counts, who
        self._of = f" of {who}" if who else ""

    def _each(self, text: str, value: Callable[[Int], Int]) -> Measure:
        rows = [
            pair
            for pair in zip(self.counts, self.scene.pieces, strict=True)
            if pair[0] is not False
        ]
        values = [where(counts, value(place), 0) for counts, row in rows for place in row]
        return Measure(text.format(self._of), values)

    @cached
    def in_goal(self) -> Measure:
        track = self.board.track
        return self._each("pieces{} are further into the goal", lambda p: maximum(p, track))

    @cached
    def on_last(self) -> Measure:
        last = self.board.last
        return self._each("more pieces{} are on the last field", lambda p: as_int(p == last))

    @cached
    def out(self) -> Measure:
        return self._each("more pieces{} have left the yard", lambda p: as_int(p != YARD))

    @cached
    def progress(self) -> Measure:
        return self._each("pieces{} are further on", lambda place: place)

    @cached
    def present(self) -> Measure:
        rows = zip(self.counts, self.scene.pieces, strict=True)
        is_out = any_of(counts & self.board.on_track(p) for counts, row in rows for p in row)
        return Measure(f"some piece{self._of} is on the track", [as_int(is_out)])

    @cached
    def sparse(self) -> Measure:
        on_track = self.board.on_track
        return self._each("fewer pieces{} are on the track", lambda p: as_int(not_(on_track(p))))

    @cached
    def runner(self) -> Measure:
        on_track = self.board.on_track
        text = "the foremost piece{} on the track is further on"
        return self._each(text, lambda p: where(on_track(p), p, YARD))._replace(by_highest=True)

    @cached
    def start_clear(self) -> Measure:
        return self._each("fewer pieces{} are on the start field", lambda p: as_int(p != START))

    @cached
    def off_starts(self) -> Measure:
        starts = [place for place in self.board.from_any_start([START]) if place != START]
        text = "fewer pieces{} are on others' start fields"
        return self._each(text, lambda p: as_int(not_(among(p, starts))))

    @cached
    def next_up(self) -> Measure:
        return turn_nearer(self.scene, self.counts, self.who)


def turn_nearer(scene: Scene, wanted: Sequence[Bool], who: str) -> Measure:
    """To the next of the players who are wanted."""
    rounds = [[*wanted[turn:], *wanted[:turn]] for turn in scene.players]
    within = [
        any_of((scene.turn == turn) & any_of(order[:turns]) for turn, order in enumerate(rounds))
        for turns in range(1, len(wanted))
    ]
    return Measure(f"the turn is nearer to {who}", list(map(as_int, within)))


def turn_to_track(scene: Scene) -> Measure:
    is_out = [any_of(map(scene.board.on_track, row)) for row in scene.pieces]
    return _turn_to_mover(scene, is_out, "a player with a piece on the track")


def _turn_to_mover(scene: Scene, wanted: list[Bool], who: str) -> Measure:
    """While the track is empty, a house rule may keep all from moving who have none to enter."""
    if not scene.rules.variant.forbid:
        return turn_nearer(scene, wanted, who)
    is_empty = not_(any_of(scene.board.on_track(place) for row in scene.pieces for place in row))
    wanted = [ok | (is_empty & (scene.in_yard(p) > 0)) for p, ok in enumerate(wanted)]
    return turn_nearer(scene, wanted, f"{who}, or if the track is empty, to one who can enter")


def turn_to_leader(scene: Scene) -> Measure:
    """Where pieces can jam, one that leads a queue still has a way out."""
    on_track = scene.board.on_track
    leads = [
        [on_track(place) & not_(is_queued(scene, player, place)) for place in row]
        for player, row in enumerate(scene.pieces)
    ]
    is_empty = not_(any_of(on_track(place) for row in scene.pieces for place in row))
    who = "a player whose piece has a free field before it"
    pivots = [*(pick(scene.turn, column) for column in zip(*leads, strict=True)), is_empty]
    return _turn_to_mover(scene, list(map(any_of, leads)), who)._replace(pivots=pivots)


def tame_dice(scene: Scene) -> Measure:
    """Dice that are left may force a piece to enter, so those are got rid of first."""
    dice, enters = scene.pending, scene.rules.enter_on.has
    is_wild = any_of([*map(enters, dice[:1]), *(face > 0 for face in dice[1:])])
    values = [where(is_wild, -face, 0) for face in dice]
    return Measure("less is left of the throw, but for one die that enters no piece", values)


def fresh_turn(scene: Scene) -> Measure:
    names = [name for name in scene.rules.turn_counters if name != "misses"]
    values = [-number for name in names for number in scene.position.numbers(name)]
    return Measure("the counters of the turn are lower", values)


def retries(scene: Scene) -> Measure:
    return Measure("more tries are used up", [scene.counter("misses")])


def own_progress(scene: Scene) -> Measure:
    """For a player who keeps the turn whatever it does."""
    return Group(scene, [scene.turn == p for p in scene.players], "the player to move").progress


class Chase:
    """Player 0 goes after one piece of player 1, which comes out into the open and waits."""

    def __init__(self, scene: Scene) -> None:
        self.scene, self.board, self.prey = scene, scene.board, scene.pieces[1][0]
        self._seen = seen = self.board.seen_by(0, 1, self.prey)
        is_met = self.board.on_track(self.prey) & (seen <= self.board.track)
        self._is_exposed = is_met & not_(scene.rules.is_safe(self.prey)) & (scene.at(0, seen) == 0)

    @cached
    def closeness(self) -> Measure:
        track, seen = self.board.track, self._seen
        values = [
            where(
                self._is_exposed & self.board.on_track(own),
                where(own < seen, track + 1, 1) + own - seen,
                0,
            )
            for own in self.scene.pieces[0]
        ]
        return Measure("A is closer behind one piece of B", values, by_highest=True)

    @cached
    def room(self) -> Measure:
        values = [self._is_exposed | (place != self.prey + 1) for place in self.scene.pieces[1]]
        return Measure("that piece is in the open, or free to go there", list(map(as_int, values)))

    @cached
    def turn(self) -> Measure:
        hunts = self._is_exposed | (self.scene.in_yard(0) > 0)
        wanted = [hunts, not_(hunts), *[False] * (len(self.scene.players) - 2)]
        return turn_nearer(self.scene, wanted, "A, or to B while that piece is out of reach")
