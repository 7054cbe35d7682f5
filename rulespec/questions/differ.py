"""`diff`: a position and roll that two variants answer differently, or a proof that none is met."""

from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from itertools import zip_longest
from typing import Any, Literal, NamedTuple

from rulespec.game.explain import Answer, answer_at, blame
from rulespec.game.notation import position_json
from rulespec.game.play import Game, play_through
from rulespec.game.position import Position
from rulespec.game.rolls import Roll, roll_json
from rulespec.game.rule import Counter, Rule
from rulespec.game.ruleset import Rules
from rulespec.game.scene import Scene
from rulespec.game.step import Move, Step, same_pieces
from rulespec.game.throw import Throw
from rulespec.game.vocabulary import parse, reads_way
from rulespec.questions.asking import TIMED_OUT, GameExplorer, Outcome, Question
from rulespec.questions.checker import evidence_json
from rulespec.questions.claims import Condition
from rulespec.questions.fates import proof_by_fates
from rulespec.support.budget import Budget
from rulespec.support.caching import cached, per_subject
from rulespec.support.errors import InputError, OutOfTime
from rulespec.support.notebook import notebook_html
from rulespec.terms import Bool, Int, all_of, any_of, count, implies, not_, where

_BOARD = ("seats", "spacing", "track", "goal")
_QUICK_TACTICS = 2


class Difference(NamedTuple):
    verdict: Literal["same", "different", "unknown"]
    first: Rules
    second: Rules
    #: Legal in both, it leads to where they part.
    game: Game | None = None
    roll: Roll | None = None
    answers: tuple[Answer, ...] = ()
    #: The rules responsible, or "opening" or "die".
    causes: tuple[str, ...] = ()
    outcome: Outcome = Outcome("found")

    @property
    def at_least(self) -> int:
        """It is proved that the two agree on the roll after every shorter game."""
        return max(self.outcome.at_least - 1, 0)

    @property
    def shortest(self) -> bool:
        return self.game is not None and len(self.game.steps) == self.at_least

    def _repr_html_(self) -> str | None:
        return notebook_html(self)

    def to_json(self) -> dict[str, Any]:
        game, outcome = self.game, self.outcome
        return {
            "verdict": self.verdict,
            "game": game and game.to_json(),
            "position": game and position_json(game.rules, game.position),
            "roll": None if self.roll is None else roll_json(self.roll),
            "shortest": self.shortest,
            "at_least": self.at_least,
            "causes": list(self.causes),
            "answers": [answer.to_json() for answer in self.answers],
            **evidence_json(self.first, outcome.proof, outcome.blocker, outcome.timed_out),
        }


def diff(first: Rules, second: Rules, budget: Budget, seed: int) -> Difference:
    _check_same_board(first, second)
    apart = Difference("different", first, second, Game(first, first.opening))
    if not open_alike(first, second):
        return apart._replace(causes=("opening",))
    if _odds(first) != _odds(second):
        is_alike = first.rolls.dice == second.rolls.dice
        roll: Any = min(
            set(first.rolls.all) ^ set(second.rolls.all) if is_alike else (), default=None
        )
        return apart._replace(causes=("die",), roll=roll)
    try:
        joint = joined(first, second)
        outcome = _by_number(first, second, budget, seed)
        outcome = outcome or _answer(Question(GameExplorer(joint, budget, seed), PARTING), second)
    except OutOfTime:
        outcome = TIMED_OUT
    if outcome.game is None:
        verdict: Any = "same" if outcome.verdict == "unreachable" else "unknown"
        return Difference(verdict, first, second, outcome=outcome)
    game, roll = play_through(first, outcome.game.plies[:-1]), outcome.game.steps[-1].ply.roll
    ends = game.position, joint.all[-1].their_position(outcome.game.steps[-1].before)  # type: ignore[attr-defined]
    answers = [
        answer_at(rules, end, roll) for rules, end in zip((first, second), ends, strict=True)
    ]
    causes = blame(*answers) or ("win",)
    return Difference("different", first, second, game, roll, tuple(answers), causes, outcome)


def _by_number(first: Rules, second: Rules, budget: Budget, seed: int) -> Outcome | None:
    joint = joined_by_number(first, second)
    proof = joint and Question(GameExplorer(joint, budget, seed), PARTING).engine.plain_proof()
    return Outcome("unreachable", proof=proof) if proof else None


def _answer(question: Question, second: Rules) -> Outcome:
    """Most variants that differ soon show it. For the others, a quick proof comes first."""
    outcome, explorer = question.answer(_QUICK_TACTICS), question.explorer
    if question.outcome:
        return outcome
    goal = question.engine.goal
    proof = None if explorer.playouts.first(goal) else proof_by_fates(explorer, goal, second)
    return Outcome("unreachable", proof=proof) if proof else question.answer()


def open_alike(first: Rules, second: Rules) -> bool:
    return _view(first, first.opening) == _view(second, second.opening)


def _view(rules: Rules, position: Position[int]) -> tuple[Any, ...]:
    """What players see of a position."""
    scene = Scene(rules, position)
    return (
        position.pieces,
        position.turn,
        rules.dictated(position),
        list(map(scene.won, scene.players)),
        scene.over,
    )


def _check_same_board(first: Rules, second: Rules) -> None:
    has_paths = first.variant.paths or second.variant.paths
    for name in ("track", "goal") if has_paths else _BOARD:
        one, other = getattr(first.board, name), getattr(second.board, name)
        if one != other:
            raise InputError(
                "the variants have different boards, so their positions cannot be compared: "
                f"{name} is {one} in the first and {other} in the second"
            )


def _odds(rules: Rules) -> dict[Roll, Fraction]:
    odds = rules.rolls.odds
    return {rules.rolls.of(c): Fraction(weight, sum(odds.values())) for c, weight in odds.items()}


def joined(first: Rules, second: Rules) -> Rules:
    """The first variant, keeping the second's counters too. Up to the step at which `PARTING`
    holds, its games are games of both."""
    return Rules(first.variant, extra=[partial(_Shadow, first, second)])


def joined_by_number(first: Rules, second: Rules) -> Rules | None:
    """As `joined`, but each move must be the other's move of the same number. That asks more, so it
    is good only for a proof, and a far easier one. None if `joined` does so anyway, or none can."""
    joint = joined(first, second)
    shadow: Any = joint.all[-1]
    if shadow.is_aligned or shadow.hides_ways or first.ways != second.ways:
        return None
    shadow.is_aligned = True
    return joint


class _Shadow(Rule):
    """Plays each step by the other variant's rules as well."""

    def __init__(self, ours: Rules, theirs: Rules, rules: Rules) -> None:
        super().__init__(rules)
        self.theirs = theirs
        #: The counters that both keep in the same way. They are compared, and the rest is not.
        self.shared = _shared_counters(ours, theirs)

    def counters(self) -> Iterator[Counter]:
        for name, counter in self.theirs.counters.items():
            if name not in self.shared and counter.highest:
                yield counter._replace(
                    name=_other(name),
                    next=partial(self._next, name),
                    start=self.theirs.opening.counters[name],
                    dictates=False,
                    of_throw=False,
                )

    def their_position(self, position: Position[Any]) -> Position[Any]:
        counters = {
            name: position.counters.get(name if name in self.shared else _other(name), 0)
            for name in self.theirs.counters
        }
        return Position(position.pieces, position.turn, counters)

    @per_subject
    def _throw(self, ours: Throw) -> Throw:
        return Throw(Scene(self.theirs, self.their_position(ours.before.position)), ours.face)

    @cached
    def is_aligned(self) -> bool:
        """Whether a move of one can only be the move with the same number of the other."""
        both = self.rules, self.theirs
        if self.hides_ways and any(len(rules.ways) > 1 for rules in both):
            return False
        if any(way.part or way.stacked for rules in both for way in rules.ways):
            return self.rules.ways == self.theirs.ways and not any(r.may_repeat for r in both)
        # What one does by a jump, the other may do by walking backwards.
        has_ways = any(len(rules.ways) > 1 for rules in both)
        return not (has_ways and any(rules.variant.offer or rules.variant.jump for rules in both))

    @per_subject
    def _twins(self, step: Any) -> list[Step]:
        """Their steps with the same piece that may be the same step."""
        theirs, size = self._throw(step.throw), self.board.pieces
        if not self.is_aligned:
            return [
                theirs.play(way * size + step.choice % size) for way in range(len(self.theirs.ways))
            ]
        if len(theirs.candidates) == len(step.throw.candidates):
            # The outcome matters only where the offers agree. Saying so makes most terms the same.
            theirs = Throw(theirs.before, theirs.face)
            theirs.playable, theirs.passes = step.throw.playable, step.throw.passes
        return [theirs.play(step.choice % len(theirs.candidates))]

    def _next(self, name: str, step: Step) -> Any:
        *others, first = self._twins(step)
        value = first.after.counter(name)
        for twin in others:
            fits, new = twin.allowed & self._same(step, twin), twin.after.counter(name)
            value = (
                tuple(map(partial(where, fits), new, value))
                if type(new) is tuple
                else where(fits, new, value)
            )
        return value

    @per_subject
    def _has_double(self, step: Step) -> Bool:
        """Whether another move differs only in its captures, which a send has undone."""
        rules, size = step.rules, self.board.pieces
        ways = range(len(rules.ways) if rules.may_repeat and rules.variant.send else 0)
        return any_of(
            other.allowed
            & (other.target == step.target)
            & (other.captures != step.captures)
            & same_pieces(other.pieces, step.pieces)
            for other in (step.throw.play(way * size + step.choice % size) for way in ways)
        )

    def _same(self, ours: Step, theirs: Step) -> Bool:
        looks_same = self._looks_same(ours, theirs)
        if looks_same is False or not self.hides_ways:
            return looks_same
        return looks_same & (self._rank(ours) == self._rank(theirs))

    @cached
    def hides_ways(self) -> bool:
        """Whether moves that look the same may differ in a counter that is not compared."""
        variants = self.variant, self.theirs.variant
        counters = [item for variant in variants for item in variant.counters.items()]
        return any(name not in self.shared and reads_way(c["next"]) for name, c in counters)

    @per_subject
    def _rank(self, step: Step) -> Int:
        """How many different moves that look the same are listed before this one."""
        size, is_before = self.board.pieces, not_(step.passes)
        steps = [
            step.throw.play(n * size + step.choice % size) for n in range(len(step.rules.ways))
        ]
        alike = [other.allowed & self._looks_same(other, step) for other in steps]
        earlier = []
        for n, other in enumerate(steps):
            is_before &= not_(alike[n] & other.ends_like(step))
            repeats = any_of(alike[m] & steps[m].ends_like(other) for m in range(n))
            earlier.append(is_before & alike[n] & not_(repeats))
        return count(earlier)

    def _looks_same(self, ours: Step, theirs: Step) -> Bool:
        """What players see of two steps with one piece."""
        is_choice = self._has_double(ours) | self._has_double(theirs)
        # There, "winner" does not tell all.
        has_sides = any(v.teams or v.play_on for v in (self.variant, self.theirs.variant))
        return all_of(
            [
                ours.target == theirs.target,
                is_choice is False or implies(is_choice, ours.captures == theirs.captures),
                same_pieces(ours.pieces, theirs.pieces),
                ours.next_turn == theirs.next_turn,
                ours.winner == theirs.winner,
                ours.ends_game == theirs.ends_game,
                *(
                    a == b
                    for a, b in zip(ours.used, theirs.used, strict=True)
                    if self.rules.pending
                ),
                *(a == b for a, b in zip_longest(_dictated(ours), _dictated(theirs), fillvalue=0)),
                *(
                    ours.after.won(p) == theirs.after.won(p)
                    for p in self.board.players
                    if has_sides
                ),
                *(a == b for name in self.shared for a, b in _pairs(ours, theirs, name)),
            ]
        )

    def differs(self, step: Step) -> Bool:
        """Whether they would offer other moves than the step had, or end it elsewhere."""
        ours, theirs = step.throw, self._throw(step.throw)
        if self.is_aligned:
            offers = zip_longest(ours.playable, theirs.playable, fillvalue=False)
            [twin] = self._twins(step)
            ends_elsewhere = (step.choice < len(theirs.candidates)) & not_(self._same(step, twin))
            return any_of(a != b for a, b in offers) | ends_elsewhere
        size = self.board.pieces
        # Each move of theirs must be one of ours. We see a move of ours when it is the step.
        ours_alone = not_(
            any_of(twin.allowed & self._same(step, twin) for twin in self._twins(step))
        )
        theirs_alone = any_of(
            ok
            & not_(
                any_of(
                    ours.playable[n] & self._same(ours.play(n), theirs.play(number))
                    for n in range(number % size, len(ours.candidates), size)
                )
            )
            for number, ok in enumerate(theirs.playable)
        )
        return ours_alone | theirs_alone | (ours.passes != theirs.passes)


def _other(name: str) -> str:
    """No user's counter begins like this."""
    return f"_second_{name}"


def _dictated(move: Move) -> list[Int]:
    return [move.after.counter("bonus"), *move.after.pending]


def _pairs(ours: Move, theirs: Move, name: str) -> Iterator[tuple[Int, Int]]:
    a, b = ours.after.counter(name), theirs.after.counter(name)
    return zip(a, b, strict=True) if type(a) is tuple else iter([(a, b)])


def _shared_counters(first: Rules, second: Rules) -> list[str]:
    """Built-in ones that both use, and users' that are declared alike and read no others."""
    one, other = first.variant.counters, second.variant.counters
    shared = [
        name
        for name, counter in first.counters.items()
        if name in second.counters
        and min(counter.highest, second.counters[name].highest) > 0
        and first.opening.counters[name] == second.opening.counters[name]
        and one.get(name) == other.get(name)
    ]
    apart = ({*first.counters} | {*second.counters}) - {*shared}
    while reading := {
        name for name in shared if name in one and parse(one[name]["next"]).names & apart
    }:
        shared, apart = [name for name in shared if name not in reading], apart | reading
    return shared


#: For joined rules: that the second variant would answer the step's roll differently.
PARTING = Condition(lambda step: step.rules.all[-1].differs(step), True)
