"""What the dice hold in store for a piece: tables that are worked out once for a variant."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import combinations

from rulespec.game.board import START, YARD
from rulespec.game.position import Position
from rulespec.game.rolls import faces_of
from rulespec.game.ruleset import Rules
from rulespec.game.scene import Scene
from rulespec.game.throw import Throw
from rulespec.terms import Int, as_int, maximum, minimum, variable, where

#: Chances are whole numbers, and this one is certainty.
SURE = 72
#: Delays are counted in this many parts of a field.
PARTS = 4
#: Rounds of value iteration. One is enough unless a piece can go backwards.
_SWEEPS = 12
#: Of opposing pieces, over all of a throw's candidates.
_MOST_PAIRS = 1600

#: By place and face, each move of a lone piece: its target, and the fields that it uses up.
Moves = dict[tuple[int, int], list[tuple[int, float]]]


class Prospects:
    """Places are as the first player's path has them."""

    def __init__(self, rules: Rules) -> None:
        self.rules, self.board = rules, rules.board
        variant = rules.variant
        #: The chance of each face of one die.
        self.die = {face: n / len(variant.die) for face, n in Counter(variant.die).items()}
        #: The fields that one die walks, on average.
        self.stride = sum(chance * self._walk(f) for f, chance in self.die.items()) or 1
        #: Those of a turn, and about how far the sum of two turns can be from its mean.
        self.turn = self.stride * variant.dice
        self.spread = max(1, round(2 * self.turn) - 1)
        entering = sum(self.die.get(face, 0) for face in set(variant.enter_on))
        #: The fields that are rolled in vain, on average, before a piece can enter.
        self.entry_wait = self.stride * (1 / entering - 1) if entering else 0

        #: Whether there are too many pairs of pieces to compile more than the next turn's dangers.
        self.is_crowded = len(rules.ways) * variant.pieces**3 * (variant.players - 1) > _MOST_PAIRS

        #: By distance, the chance that a piece can land there within one turn.
        self.hits = _whole(self._landings(without=()))
        #: The same while the faces that can enter a piece must do so.
        self.hits_if_waiting = _whole(self._landings(without=variant.enter_on))
        #: By place, the chance that a piece from the yard can land there within one turn.
        self.entries = _whole(self._entries())

        moves = self._lone_moves()
        #: By place, what the rest of the way costs beyond its length. Short cuts make it less.
        self.delay = self._delays(moves, idle_cost=self.stride / 4)
        alone = self._delays(moves, idle_cost=self.stride)
        #: What it costs further if no other piece can use the rolls that this one cannot.
        self.wait = [a - b for a, b in zip(alone, self.delay, strict=True)]
        self.wait[YARD] = self.wait[START]
        places = range(self.board.last + 1)
        #: By face, the places from which it moves a piece.
        self.usable = {face: [p for p in places if moves[p, face]] for face in self.die}
        exposed = [p for p in places if self._is_exposed(p)] or [YARD]
        #: The first and the last place on which a piece can be captured.
        self.exposed = exposed[0], exposed[-1]
        #: How many pieces must arrive for a win.
        self.needed = next(filter(self._suffice, range(1, variant.pieces)), variant.pieces)

    def stake(self, place: Int) -> Int:
        """What a capture costs. The second half of the way counts double: few pieces get there."""
        fields = place + maximum(place - self.board.track // 2, 0) + round(self.entry_wait / 3)
        stake: Int = where(place == YARD, 0, fields)
        return stake

    def closeness(self, offset: Int) -> Int:
        """The chance that two turns add up to their mean plus `offset`, or differ by `offset`.

        It is in parts of `spread` squared. For one plain die it is exact.
        """
        if self.is_crowded:
            return 0
        return maximum(minimum(self.spread + offset, self.spread - offset), 0)

    def _walk(self, face: int) -> int:
        fields: int = self.rules.variant.distances.get(face, face)
        return fields

    def _landings(self, without: Collection[int]) -> dict[int, float]:
        """Of several dice, any may be played in a row. One die may earn a second roll."""
        rolls, once = self.rules.rolls, dict[int, float]()
        for chance, weight in rolls.odds.items():
            walks = [self._walk(f) for f in faces_of(rolls.of(chance)) if f not in without]
            sums = {sum(some) for n in range(len(walks)) for some in combinations(walks, n + 1)}
            for distance in sums - {0}:
                once[distance] = once.get(distance, 0) + weight / sum(rolls.odds.values())
        landings = dict(once)
        for face in set(self.rules.variant.again_on if rolls.dice == 1 else ()) - set(without):
            for distance, then in once.items():
                both = self._walk(face) + distance
                landings[both] = landings.get(both, 0) + self.die.get(face, 0) * then
        return landings

    def _entries(self) -> dict[int, float]:
        variant, entries = self.rules.variant, dict[int, float]()
        for face in self.die.keys() & set(variant.enter_on):
            place = START if variant.entry == "start" else self._walk(face)
            entries[place] = entries.get(place, 0) + self.die[face] * variant.dice
            if face in variant.again_on or variant.dice > 1:
                for second, then in self.die.items():
                    later = place + self._walk(second)
                    entries[later] = entries.get(later, 0) + self.die[face] * variant.dice * then
        return entries

    def _is_exposed(self, place: int) -> bool:
        board = self.board
        others = (other for other in board.players if other not in board.side_of(0))
        is_met = any(board.for_other(0, place, other) <= board.track for other in others)
        return bool(board.on_track(place) and is_met and not self.rules.is_safe(place))

    def _suffice(self, arrived: int) -> bool:
        board = self.board
        own = [board.last - (0 if board.has_finish else n) for n in range(arrived)]
        return bool(self._scene(own, {}).finished(0))

    def _scene(self, own: Sequence[Int], counters: Mapping[str, object]) -> Scene:
        """The first player is to move, and all pieces but these are in their yards."""
        yard = (YARD,) * self.board.pieces
        pieces = ((*own, *yard[len(own) :]), *[yard] * (len(self.board.players) - 1))
        return Scene(self.rules, Position(pieces, 0, {**self.rules.opening.counters, **counters}))

    def _lone_moves(self) -> Moves:
        """By the rules themselves. They are traced once, as a large board has many cases."""
        from rulespec.terms.arrays import Interpreter

        place = variable("place", YARD, self.board.last)
        face = variable("face", min(self.die), max(self.die))
        moves: Moves = {(p, f): [] for p in range(self.board.last + 1) for f in self.die}
        for outputs in self._traced_moves(place, face):
            columns = Interpreter([place, face], outputs)(list(zip(*moves, strict=True)))
            rows = [c.tolist() if getattr(c, "ndim", 0) else [int(c)] * len(moves) for c in columns]
            for found, is_legal, target, walked, again in zip(moves.values(), *rows, strict=True):
                if is_legal:
                    found.append((target, walked - again * self.stride))
        return moves

    def _traced_moves(self, place: Int, face: Int) -> Iterator[list[Int]]:
        """A house rule's counter may bar the way until it has risen, so both ends are tried."""
        rules = self.rules
        risen = {
            name: counter._replace(start=counter.highest).first(self.board.players)
            for name, counter in rules.counters.items()
            if name in rules.variant.counters and not counter.of_throw
        }
        one_die = dict.fromkeys(rules.pending[:1], face)
        for counters in [{}, risen] if risen else [{}]:
            throw = Throw(self._scene([place], counters | one_die), face)
            for number in range(0, len(throw.candidates), self.board.pieces):
                step = throw.play(number)
                is_legal = step.candidate.is_legal & (not one_die or face > 0)
                again = where(throw.is_six, 0, as_int(step.extra_roll))
                yield [as_int(is_legal), step.target, step.candidate.distance, again]

    def _delays(self, moves: Moves, idle_cost: float) -> list[int]:
        """By value iteration. A piece may leave a roll to the others, at `idle_cost` fields."""
        last = self.board.last
        to_go: list[float] = [last - place for place in range(last + 1)]
        on_the_way = [place for place in range(last, -1, -1) if not self.board.arrived(place)]
        if not self._can_arrive(moves):
            return [0] * len(to_go)
        for _ in range(_SWEEPS):
            for place in on_the_way:
                options = [
                    (min(cost + to_go[to] for to, cost in moves[place, face]), chance)
                    for face, chance in self.die.items()
                    if moves[place, face]
                ]
                to_go[place] = max(-last, min([4 * last, *_by_patience(options, idle_cost)]))
        return [round(PARTS * (fields - (last - place))) for place, fields in enumerate(to_go)]

    def _can_arrive(self, moves: Moves) -> bool:
        """If a lone piece cannot, its future says nothing about the game."""
        reached = [START]
        for place in reached:
            targets = {to for face in self.die for to, _ in moves[place, face]}
            reached += targets.difference(reached)
        return any(map(self.board.arrived, reached))


@lru_cache(maxsize=4)
def prospects_of(rules: Rules) -> Prospects:
    return Prospects(rules)


def _by_patience(options: list[tuple[float, float]], idle_cost: float) -> Iterator[float]:
    """The expected cost of waiting for the cheapest face, for one of the two cheapest, and so on.

    `options` has each face's cost and chance.
    """
    spent = taken = 0.0
    for cost, chance in sorted(options):
        spent, taken = spent + cost * chance, taken + chance
        yield (spent + (1 - taken) * idle_cost) / taken


def _whole(chances: Mapping[int, float]) -> list[int]:
    """As a table that begins and ends with 0."""
    indices = range(1, max(chances, default=0) + 1)
    return [0, *(round(SURE * min(1, chances.get(index, 0))) for index in indices), 0]


def looked_up(table: Sequence[int], index: Int) -> Int:
    """The entry, or beyond an end the one at that end. A run of equal entries is one test."""
    found: Int = table[-1]
    for at in reversed(range(len(table) - 1)):
        if table[at] != table[at + 1]:
            found = where(index <= at, table[at], found)
    return found
