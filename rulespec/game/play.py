"""Playing on plain values: the moves of a position, and games as lists of steps."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import compress
from typing import Any, NamedTuple

from rulespec.game.candidate import FORWARD
from rulespec.game.events import fired, objections
from rulespec.game.names import LETTERS
from rulespec.game.position import Position, canonical
from rulespec.game.rolls import Roll, faces_of, in_hand, read_roll, roll_json, roll_text
from rulespec.game.rule import Way
from rulespec.game.rules.dice import can_leave
from rulespec.game.ruleset import Rules
from rulespec.game.scene import Scene
from rulespec.game.step import Step
from rulespec.game.throw import Throw
from rulespec.support.budget import checkpoint
from rulespec.support.errors import InputError, quoted
from rulespec.support.notebook import notebook_html


class Ply(NamedTuple):
    """One step of a game. `origin` and `target` are None for a pass."""

    roll: Roll
    origin: int | None = None
    target: int | None = None

    def to_json(self) -> dict[str, Any]:
        return {"roll": roll_json(self.roll), "from": self.origin, "to": self.target}


class NamedPly(Ply):
    """A step that says more than its ends."""

    #: Which way the piece went, as an earlier way has the same ends.
    by: str | None = None
    #: Which of several dice it played.
    uses: tuple[int, ...] | None = None

    def to_json(self) -> dict[str, Any]:
        more = {"uses": None if self.uses is None else list(self.uses), "by": self.by}
        return super().to_json() | {key: value for key, value in more.items() if value is not None}


def named(ply: Ply, by: str | None = None, uses: tuple[int, ...] | None = None) -> Ply:
    if by is None and uses is None:
        return ply
    ply = NamedPly(*ply)
    ply.by, ply.uses = by, uses
    return ply


def uses_of(ply: Ply) -> tuple[int, ...] | None:
    return ply.uses if isinstance(ply, NamedPly) else None


def is_meant(rules: Rules, ply: Ply, choice: int, uses: tuple[int, ...] | None) -> bool:
    """Whether a choice with the ply's ends also fits what else the ply says."""
    if not isinstance(ply, NamedPly):
        return True
    return ply.by in (None, way_of(rules, choice).label) and ply.uses in (None, uses)


def way_of(rules: Rules, choice: int) -> Way:
    return rules.ways[choice // rules.board.pieces]


def dice_used(rules: Rules, slots: Any) -> tuple[int, ...] | None:
    """Only with several dice do steps say which they use."""
    return in_hand(slots) if rules.pending else None


@dataclass(slots=True, unsafe_hash=True)
class Played:
    """A step with all that it led to."""

    rules: Rules = field(repr=False, compare=False)
    before: Position[int]
    ply: Ply
    after: Position[int]
    choice: int = field(repr=False, compare=False)
    #: The places after the step, with each piece at the index that it had before.
    places: tuple[tuple[int, ...], ...] = field(repr=False, compare=False)
    _fired: tuple[str, ...] | None = field(default=None, repr=False, compare=False)
    _step: Step | None = field(default=None, repr=False, compare=False)

    @staticmethod
    def of(step: Step) -> "Played":
        plain: Any = step
        rules, before, after = step.rules, plain.before.position, plain.after.position
        roll = rules.dictated(before) or plain.throw.face
        ply = Ply(roll) if step.passes else Ply(roll, plain.origin, plain.target)
        if rules.may_coincide:
            earlier = compress(range(plain.choice), step.throw.distinct)
            is_second = any(
                (other.origin, other.target, other.used) == (*ply[1:], step.used)
                for other in map(step.throw.play, earlier)
            )
            by = way_of(rules, plain.choice).label if is_second else None
            ply = named(ply, by, dice_used(rules, step.used))
        return Played(
            step.rules,
            canonical(before),
            ply,
            canonical(after),
            plain.choice,
            after.pieces,
            None,
            step,
        )

    @property
    def step(self) -> Step:
        """The executed step, for properties and explanations. Long games do not keep theirs."""
        return self._step or Throw(Scene(self.rules, self.before), self.ply.roll).play(self.choice)

    @property
    def mover(self) -> int:
        return mover_at(self.rules, self.before)

    @property
    def rules_fired(self) -> list[str]:
        if self._fired is None:
            self._fired = tuple(name for name, fires in fired(self.step).items() if fires)
        return list(self._fired)


class Game(NamedTuple):
    """A game that the rules allow, step by step."""

    rules: Rules
    start: Position[int]
    steps: tuple[Played, ...] = ()

    @property
    def position(self) -> Position[int]:
        return self.steps[-1].after if self.steps else self.start

    @property
    def plies(self) -> list[Ply]:
        return [played.ply for played in self.steps]

    @property
    def ranking(self) -> list[tuple[int, ...]]:
        """The sides that have finished, the first first. At the end of `play_on`, all of them."""
        sides, order = list(map(tuple, self.rules.board.sides)), list[tuple[int, ...]]()
        has_order = self.rules.variant.play_on
        positions = [self.start, *(played.after for played in self.steps)] if has_order else []
        for position in [*positions, self.position]:
            scene = Scene(self.rules, position)
            order = [side for side in dict.fromkeys([*order, *sides]) if scene.won(side[0])]
        return list(dict.fromkeys([*order, *sides])) if has_order and scene.over else order

    def cut(self, length: int) -> "Game":
        return self._replace(steps=self.steps[:length])

    def _repr_html_(self) -> str | None:
        return notebook_html(self)

    def to_json(self) -> list[dict[str, Any]]:
        return [ply.to_json() for ply in self.plies]


class Refusal(NamedTuple):
    """Why a piece cannot make a move: the first rule against it."""

    origin: int
    backward: bool
    rule: str
    reason: str
    #: The house rule that offered the move, if it is no walk.
    offer: str | None = None
    #: Whether the move is that of a stack, where the player has the choice.
    stack: bool = False
    #: Which of several dice it would play.
    uses: tuple[int, ...] | None = None

    def to_json(self) -> dict[str, Any]:
        data = {"from": self.origin, "backward": self.backward, "rule": self.rule}
        more = {"offer": self.offer, "stack": self.stack, "uses": list(self.uses or ())}
        return data | {"reason": self.reason} | {key: value for key, value in more.items() if value}


class IllegalStep(InputError):
    def __init__(self, rule: str, message: str) -> None:
        super().__init__(message)
        self.rule = rule


def mover_at(rules: Rules, position: Position[int]) -> int:
    mover: Any = Scene(rules, position).mover
    return int(mover)


def rolls_at(rules: Rules, position: Position[int]) -> tuple[Roll, ...]:
    """All rolls, or else the bonus or the dice that the position dictates."""
    return (due,) if (due := rules.dictated(position)) else rules.rolls.all


def checked_roll(rules: Rules, position: Position[int], given: Any) -> Roll:
    """The roll in its one spelling. While dice are left, it may also be their throw, or None."""
    roll, due = read_roll(given), rules.dictated(position)
    if roll is None and given is not None:
        raise IllegalStep(
            "die", f"a roll is a whole number, or a list of them, not {quoted(given)}"
        )
    faces = faces_of(() if roll is None else roll)
    if due and rules.pending and (not faces or _covers(rules, faces, due)):
        return due
    if due and tuple(faces) == (due,):
        return due
    if isinstance(due, tuple):
        message = f"the dice left to play are {roll_text(due)}, not {roll_text(faces)}"
        raise IllegalStep("pending", message)
    if due:
        raise IllegalStep("bonus", f"a bonus step of {due} is due, not {roll_text(faces)}")
    if len(faces) != (dice := rules.rolls.dice):
        wanted = f"{dice} faces, such as {list(faces_of(rules.rolls.all[-1]))}"
        raise IllegalStep(
            "die", f"a roll is {wanted if dice > 1 else 'one face'}, not {quoted(given)}"
        )
    for face in set(faces) - set(rules.faces):
        shown = ", ".join(map(str, rules.faces))
        raise IllegalStep("die", f"the die has no face {face}; it shows {shown}")
    return faces[0] if dice == 1 else tuple(faces)


def _covers(rules: Rules, faces: Sequence[int], due: Roll) -> bool:
    """Whether the faces are the dice left, or a throw that can have left them."""
    if isinstance(due, int) or tuple(faces) not in (due, *rules.rolls.all):
        return False
    return tuple(faces) == due or can_leave(rules.variant, faces, due)


def throw_at(rules: Rules, position: Position[int], roll: Roll) -> Throw:
    return Throw(Scene(rules, canonical(position)), checked_roll(rules, position, roll))


def moves(rules: Rules, position: Position[int], roll: Roll) -> list[Played]:
    """Each different move, or the one pass. A finished game has none."""
    throw = throw_at(rules, position, roll)
    numbers = [number for number, ok in enumerate(throw.distinct) if ok] or [0]
    return [Played.of(step) for step in map(throw.play, numbers) if step.listed]


def refusals(rules: Rules, position: Position[int], roll: Roll) -> list[Refusal]:
    """For each place and way that gives no move, why not."""
    throw = throw_at(rules, position, roll)
    found = [
        _first_refusal(throw, number)
        for number, candidate in enumerate(throw.candidates)
        if candidate.exists and not throw.playable[number]
    ]
    return list(dict.fromkeys(found))


def _first_refusal(throw: Throw, choice: int) -> Refusal:
    rule = next(name for name, objects in objections(throw, choice).items() if objects)
    position: Any = throw.before.position
    return refusal(throw.rules, position, choice, rule, throw.candidates[choice].used)


def refusal(rules: Rules, position: Position[int], choice: int, rule: str, used: Any) -> Refusal:
    way, own = way_of(rules, choice), sorted(position.pieces[mover_at(rules, position)])
    return Refusal(
        origin=own[choice % len(own)],
        backward=way.walks and way.name != FORWARD.name,
        rule=rule,
        reason=rules.reason(rule),
        offer=None if way.walks else way.name,
        stack=way.stacked,
        uses=dice_used(rules, used),
    )


def refusal_of(rules: Rules, position: Position[int], ply: Ply) -> Refusal | None:
    """Why the move that a step seems to mean cannot be made: the one that ends as it says, or else
    the walk forwards, unless that is legal."""
    throw = throw_at(rules, position, ply.roll)
    own = [
        number
        for number, one in enumerate(throw.candidates)
        if one.exists
        and one.origin == ply.origin
        and uses_of(ply) in (None, dice_used(rules, one.used))
    ]
    ending = [
        n for n in own if ply.target in (throw.candidates[n].stop, throw.candidates[n].target)
    ]
    for number in (ending or own)[:1]:
        if not throw.playable[number]:
            return _first_refusal(throw, number)
    return None


def advance(rules: Rules, position: Position[int], ply: Ply) -> Played:
    """Plays one step, or raises `IllegalStep` with the rule that it breaks."""
    legal = moves(rules, position, ply.roll)
    for played in legal:
        if played.ply[1:] == ply[1:] and is_meant(rules, ply, played.choice, uses_of(played.ply)):
            return played
    raise _objection(rules, position, ply, legal)


def _objection(rules: Rules, position: Position[int], ply: Ply, legal: list[Played]) -> IllegalStep:
    if not legal:
        return IllegalStep("game-over", rules.reason("game-over"))
    if ply.origin is None and legal[0].ply.origin is None:
        return IllegalStep("uses", "a pass uses no dice")
    if ply.origin is None:
        return IllegalStep("must-move", f"the piece on {legal[0].ply.origin} can move, so no pass")
    if ply.origin not in position.pieces[mover := mover_at(rules, position)]:
        return IllegalStep("no-piece", f"{LETTERS[mover]} has no piece on {ply.origin}")
    if refused := refusal_of(rules, position, ply):
        return IllegalStep(refused.rule, refused.reason)
    if isinstance(ply, NamedPly) and (twins := [p for p in legal if p.ply[1:] == ply[1:]]):
        if ply.uses not in (None, *(uses_of(twin.ply) for twin in twins)):
            dice = roll_text(ply.uses or ()) or "no dice"
            return IllegalStep("uses", f"the piece on {ply.origin} does not get there with {dice}")
        return IllegalStep("way", f"the piece on {ply.origin} does not get there by {ply.by}")
    ends = dict.fromkeys(str(p.ply.target) for p in legal if p.ply.origin == ply.origin)
    targets = " or ".join(ends) or "no field"
    return IllegalStep("distance", f"the piece on {ply.origin} goes to {targets}, not {ply.target}")


def play_through(rules: Rules, plies: Iterable[Ply], start: Position[int] | None = None) -> Game:
    start = position = start or rules.opening
    steps = []
    for number, ply in enumerate(plies, 1):
        try:
            steps.append(advance(rules, position, ply))
        except IllegalStep as error:
            raise IllegalStep(error.rule, f"step {number} is illegal: {error}") from None
        position = steps[-1].after
    return Game(rules, start, tuple(steps))


def follow(rules: Rules, start: Position[int], path: Sequence[tuple[int, int]]) -> Game:
    """Plays the chances and choices that a search found. The rules must agree with every one."""
    position, steps = start, []
    for chance, choice in path:
        checkpoint()
        step = Throw(Scene(rules, position), rules.roll_at(position, chance)).play(choice)
        if not step.allowed:
            raise RuntimeError(f"the search made a step that the rules refuse, at {position}")
        steps.append(Played.of(step))
        position = steps[-1].after
    return Game(rules, start, tuple(steps))


def sorted_choice(own: Sequence[int], choice: int) -> int:
    """The same choice, once the mover's pieces are in ascending order."""
    piece = choice % len(own)
    return choice - piece + sorted(own).index(own[piece])
