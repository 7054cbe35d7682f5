"""One step of a game: a roll, and its move or pass."""

from functools import cached_property

from rulespec.board import YARD
from rulespec.expressions.language import parse
from rulespec.position import Position
from rulespec.rules.bans import BANS
from rulespec.rules.duties import DUTIES, narrowed
from rulespec.rules.scene import Scene
from rulespec.rules.settings import Rules
from rulespec.rules.throw import Throw
from rulespec.rules.turns import Handover
from rulespec.rules.walk import Walk
from rulespec.terms import Bool, Int, all_of, any_of, count, not_, pick, where

#: The origin and the target of a pass.
NOWHERE = -1


def step(rules: Rules, position: Position[Int], face: Int, choice: Int) -> "Step":
    """The transition function. `choice` numbers the candidates; a pass takes any number."""
    return Choices(Scene(rules, position), face).play(choice)


class Choices(Throw):
    """A roll with all its candidate moves, and each rule's verdict on each of them."""

    @cached_property
    def walks(self) -> list[Walk]:
        pieces = range(self.board.pieces)
        return [Walk(self, piece, back) for back in self.rules.directions for piece in pieces]

    @cached_property
    def bans(self) -> list[dict[str, Bool]]:
        """For each candidate: by the name of each rule, whether that rule forbids it."""
        in_force = [(name, ban.applies(self.rules), ban.forbids) for name, ban in BANS.items()]
        in_force = [rule for rule in in_force if rule[1] is not False]
        return [
            {name: applies & forbids(walk) for name, applies, forbids in in_force}
            | {name: _house(text, walk) for name, text in self.rules.variant.forbid.items()}
            for walk in self.walks
        ]

    @cached_property
    def legal(self) -> list[Bool]:
        """Which candidates could play the roll, duties aside."""
        return [not_(any_of(verdicts.values())) for verdicts in self.bans]

    @cached_property
    def narrowings(self) -> list[tuple[str, list[Bool]]]:
        """Each duty in order, with the candidates that are left after it."""
        house = self.rules.variant.prefer
        stages, allowed = [], self.legal
        orders = [
            (applies, [*listed, *(name for name in house if name not in listed)])
            for applies, listed in self.rules.duties.cases
        ]
        for applies, order in orders:
            for name in order:
                allowed = narrowed(allowed, [applies & self.meets(name, w) for w in self.walks])
                stages.append((name, allowed))
        return stages

    def meets(self, duty: str, walk: Walk) -> Bool:
        house = self.rules.variant.prefer
        return _house(house[duty], walk) if duty in house else DUTIES[duty].met_by(walk)

    @cached_property
    def playable(self) -> list[Bool]:
        """The candidates among which the player chooses."""
        allowed = self.narrowings[-1][1] if self.narrowings else self.legal
        recalls, last_moved = self.recalls & not_(self.before.over), self.before.position.last_moved
        return [
            ok | (recalls & not_(walk.backward) & (walk.origin == last_moved))
            for ok, walk in zip(allowed, self.walks, strict=True)
        ]

    @cached_property
    def passes(self) -> Bool:
        return not_(any_of(self.playable))

    @cached_property
    def distinct(self) -> list[Bool]:
        """The playable candidates, counting pieces on one place once."""
        own = self.own
        first = [all_of(place != other for other in own[:i]) for i, place in enumerate(own)]
        return [ok & first[index % len(own)] for index, ok in enumerate(self.playable)]

    @cached_property
    def could_capture(self) -> list[Bool]:
        """For each of the mover's pieces: has it a playable move that captures?"""
        hits = [ok & walk.captures for ok, walk in zip(self.playable, self.walks, strict=True)]
        return [any_of(hits[piece :: self.board.pieces]) for piece in range(self.board.pieces)]

    def play(self, choice: Int) -> "Step":
        if isinstance(choice, int):
            walk = self.walks[choice]
        else:
            walk = Walk(self, choice % self.board.pieces, choice >= self.board.pieces)
        return Step(self, walk, choice)


class Move:
    """A walk carried out, if it `happens`, and the position that it leads to."""

    def __init__(self, walk: Walk, happens: Bool, punished: list[Bool]) -> None:
        self.walk = walk
        self.throw = throw = walk.throw
        self.rules, self.board, self.before = throw.rules, throw.board, throw.before
        self.mover, self.roll = throw.mover, throw.roll
        self.passes = not_(happens)
        #: Whether a piece goes along its walk. One that a third six recalls does not.
        self.travels = happens & not_(throw.recalls)
        self.punished = punished
        self.origin: Int = where(happens, walk.origin, NOWHERE)
        own_fault = any_of(walks & hit for walks, hit in zip(walk.walks, punished, strict=True))
        self._end = where(own_fault, YARD, walk.target)
        self.target: Int = where(happens, self._end, NOWHERE)

    @staticmethod
    def tried(walk: Walk) -> "Move":
        """The move as house rules judge it: as if it were played, before any penalty."""
        return Move(walk, True, [False] * walk.board.pieces)

    @cached_property
    def victims(self) -> list[list[Bool]]:
        return [[not_(self.passes) & hit for hit in row] for row in self.walk.victims]

    @property
    def captures(self) -> Int:
        """How many opposing pieces go back to their yards."""
        return count(hit for row in self.victims for hit in row)

    @cached_property
    def own_after(self) -> list[Int]:
        moves, walk = not_(self.passes), self.walk
        return [
            where(moves & walks, self._end, where((moves & hit) | punished, YARD, place))
            for place, walks, hit, punished in zip(
                self.throw.own, walk.walks, walk.own_victims, self.punished, strict=True
            )
        ]

    @cached_property
    def handover(self) -> Handover:
        moves, arrived = not_(self.passes), self.board.arrived
        return Handover(
            self.throw,
            self.passes,
            self._end,
            captures=moves & self.walk.captures,
            finishes=moves & arrived(self._end) & not_(arrived(self.walk.origin)),
            wins=all_of(map(arrived, self.own_after)),
        )

    @cached_property
    def after(self) -> Scene:
        """The position after the step. Each piece keeps its index."""
        pieces = tuple(
            tuple(
                where(hostile, where(hit, YARD, place), own)
                for place, hit, own in zip(places, hits, self.own_after, strict=True)
            )
            for places, hits, hostile in zip(
                self.before.pieces, self.victims, self.throw.hostile, strict=True
            )
        )
        return Scene(self.rules, self.handover.position(pieces))


class Step(Move):
    """The move that a player chose, or the pass that was forced."""

    def __init__(self, options: Choices, walk: Walk, choice: Int) -> None:
        super().__init__(walk, not_(options.passes), _missed_captures(options, walk))
        self.options, self.choice = options, choice
        must_pass = options.passes & not_(self.before.over)
        #: Whether the rules allow this step.
        self.allowed: Bool = pick(choice, options.playable) | must_pass
        #: As `allowed`, but true for only one of the choices that amount to the same step.
        self.listed: Bool = pick(choice, options.distinct) | (must_pass & (choice == 0))

    @property
    def choices(self) -> Int:
        """How many different moves the player had."""
        return count(self.options.distinct)


def _missed_captures(options: Choices, walk: Walk) -> list[Bool]:
    """When the move captures nothing, each piece that could have captured goes to the yard."""
    penalty = options.rules.missed_capture.on
    if penalty is False:
        return [False] * options.board.pieces
    return [penalty & not_(walk.captures) & could for could in options.could_capture]


def _house(expression: str, walk: Walk) -> Bool:
    return parse(expression).holds(Move.tried(walk))
