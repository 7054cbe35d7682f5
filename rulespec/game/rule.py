"""What a rule is: its options, counters and sentences, and its part in each phase of a step.

Built-in rules and house rules are alike in this. Nothing in them branches on a game value, so the
same code runs on ints and on terms. An `if` only ever skips what the variant does not have.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from enum import Enum, IntEnum
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, TypeVar

from rulespec.game.position import BUILT_IN_COUNTERS
from rulespec.terms import Bool, Int

if TYPE_CHECKING:
    from rulespec.game.board import Board
    from rulespec.game.candidate import Candidate, Route
    from rulespec.game.landing import Landing
    from rulespec.game.options import Option
    from rulespec.game.ruleset import Rules
    from rulespec.game.scene import Scene
    from rulespec.game.step import Move
    from rulespec.game.throw import Throw
    from rulespec.game.variant import Variant

F = TypeVar("F", bound=Callable[..., Any])

#: The pieces on one field, each as its player and its progress.
Crowd = Sequence[tuple[int, int]]
#: What may always hold, in words and of a position. It is used only if it is proved.
Guess = tuple[str, Callable[["Scene"], Bool]]


class Section(Enum):
    """The headings of a rule book."""

    BOARD = "The board"
    TURN = "A turn"
    MOVING = "Moving"
    MEETING = "Meeting other pieces"
    GOAL = "The goal"
    HOUSE = "House rules"


Sentences = Iterator[tuple[Section, str]]


class Stage(IntEnum):
    """When in a step an event happens."""

    WAY, LANDING, TURN, END = range(4)


class Counter(NamedTuple):
    """A number that positions carry, from 0 to `highest`."""

    name: str
    highest: int
    #: Its value after a move. For a counter per player, a tuple.
    next: Callable[[Move], Any]
    #: For a counter per player, it may be a tuple too.
    start: Any = 0
    per_player: bool = False
    #: Whether it is what the next step plays, so that nothing is rolled unless it is 0.
    dictates: bool = False
    #: Whether it is 0 whenever the dice are rolled.
    of_throw: bool = False

    def first(self, players: range) -> Any:
        is_for_all = self.per_player and type(self.start) is int
        return (self.start,) * len(players) if is_for_all else self.start


class Verdict(NamedTuple):
    """A ban, and `test` says whether it forbids a candidate; or a duty, and whether it is met."""

    name: str
    reason: str
    test: Callable[[Candidate], Bool]


class Event(NamedTuple):
    """A rule's part in a step, by name, for explanations and coverage."""

    name: str
    stage: Stage
    happens: Callable[[Move], Bool]
    says: str = ""


class Way(NamedTuple):
    """How a piece may go. Each gives one candidate for each piece."""

    name: str
    #: Whether it counts the roll field by field.
    walks: bool = True
    #: Whether the piece takes those on its field along, by the player's choice.
    stacked: bool = False
    #: The number of the part of the roll that it plays.
    part: int = 0

    @property
    def label(self) -> str:
        """What a stored step calls it."""
        return f"{self.name} stack".removeprefix("forward ") if self.stacked else self.name


class Part(NamedTuple):
    """What one step may play of a roll: a die, or the sum of the dice."""

    face: Int
    is_sum: Bool = False


def _marking(kind: str, **about: Any) -> Callable[[F], F]:
    def mark(method: F) -> F:
        vars(method)["declares"] = kind, about
        return method

    return mark


def ban(reason: str, when: Callable[[Rules], Bool] = lambda _: True) -> Callable[[F], F]:
    """Declares a method that says whether a candidate is illegal, in variants that meet `when`."""
    return _marking("ban", reason=reason, when=when)


def duty(reason: str) -> Callable[[F], F]:
    """Declares a method that says whether a candidate meets a duty that `duties` may list."""
    return _marking("duty", reason=reason)


def event(stage: Stage, name: str = "") -> Callable[[F], F]:
    """Declares a method that says whether the rule had a part in a move."""
    return _marking("event", stage=stage, name=name)


def counter(
    highest: Callable[[Rules], int | None], lacking: str = "", dictates: bool = False
) -> Callable[[F], F]:
    """Declares a method that gives a counter's value after a move.

    A variant lacks the counter if `highest` gives None, and `lacking` then tells users why.
    """
    return _marking("counter", highest=highest, lacking=lacking, dictates=dictates)


class Rule:
    """A subclass overrides the phases in which it has a part. They stand in the order of a step."""

    options: ClassVar[dict[str, Option]] = {}
    #: By kind, the name of each declared method, and what its decorator was told.
    declared: ClassVar[dict[str, dict[str, dict[str, Any]]]] = {}

    def __init_subclass__(cls) -> None:
        cls.declared = {"ban": {}, "duty": {}, "event": {}, "counter": {}}
        for name, member in vars(cls).items():
            if mark := getattr(member, "declares", None):
                cls.declared[mark[0]][name] = mark[1]
        BUILT_IN_COUNTERS.extend(cls.declared["counter"])

    def __init__(self, rules: Rules) -> None:
        self.rules: Rules = rules
        self.board: Board = rules.board
        self.variant: Variant = rules.variant

    @property
    def in_force(self) -> Bool:
        """If this is plainly false, the rule has no counters and no part in a step."""
        return True

    # What the rule says of a variant and its positions

    @staticmethod
    def contradictions(variant: Variant) -> Iterable[str]:
        """Why the variant's options cannot go together."""
        return ()

    def sentences(self) -> Iterable[tuple[Section, str]]:
        return ()

    def crowding(self, crowd: Crowd) -> Iterable[str]:
        """Why no landing can have brought these pieces together."""
        return ()

    def miscounts(self, scene: Scene) -> Iterable[str]:
        """Why counters that are in range are still impossible."""
        return ()

    def guesses(self) -> Iterable[Guess]:
        return ()

    # The roll

    def mover(self, scene: Scene, player: int) -> Int:
        """Whose pieces the player moves. The last rule that has this phase decides."""
        return player

    def hand(self, throw: Throw, so_far: tuple[Int, ...]) -> tuple[Int, ...]:
        """The dice that are to be played, the highest first, with 0 for none."""
        return so_far

    def parts(self, throw: Throw, so_far: list[Part]) -> list[Part]:
        return so_far

    def voids(self, throw: Throw) -> Bool:
        """Whether the roll earns nothing."""
        return False

    def withdraws(self, throw: Throw, place: Int) -> Bool:
        """Whether a void roll sends the mover's piece on this place back, as the only move."""
        return False

    # The candidates

    def ways(self) -> Iterable[Way]:
        """Further ways, beside walking forwards."""
        return ()

    def variations(self, ways: list[Way]) -> list[Way]:
        """The ways, and those that follow from them."""
        return ways

    def takes_along(self, candidate: Candidate) -> Int:
        """How many more of the pieces on its place go with the piece, at most."""
        return 0

    def distance(self, candidate: Candidate, so_far: Int) -> Int:
        return so_far

    def exists(self, candidate: Candidate) -> Bool:
        """A candidate that does not is no move, and needs no reason."""
        return True

    def route(self, candidate: Candidate, so_far: Route) -> Route:
        return so_far

    def jump(self, so_far: Candidate) -> tuple[Bool, Int]:
        """Whether the piece goes on from where it has landed, and to where."""
        return False, 0

    # A landing

    def forces(self, landing: Landing) -> Bool:
        """Whether the piece lands, whoever stands there."""
        return False

    def strips(self, landing: Landing) -> Bool:
        """Whether nothing protects the opponents there."""
        return False

    def spares(self, landing: Landing) -> Bool:
        """Whether the opponents there stay, though nothing protects them."""
        return False

    def protects(self, place: Int) -> Bool:
        """Whether a piece on this progress of its own is safe from capture."""
        return False

    def repels(self, landing: Landing) -> Bool:
        """Whether the piece that lands goes to its own yard."""
        return False

    def hits_own(self, landing: Landing) -> Bool:
        """Whether it captures the mover's own pieces there."""
        return False

    def evicts(self, landing: Landing, player: int) -> list[Bool]:
        """Which of the player's pieces it captures though they are protected."""
        return [False] * self.board.pieces

    # The choice

    def bans(self) -> Iterator[Verdict]:
        for name, about in self.declared["ban"].items():
            if (applies := about["when"](self.rules)) is not False:
                test = getattr(self, name)
                yield Verdict(_dashed(name), about["reason"], _only_if(applies, test))

    def duties(self) -> Iterator[Verdict]:
        for name, about in self.declared["duty"].items():
            yield Verdict(_dashed(name), about["reason"], getattr(self, name))

    # The pieces after the move

    def punishes(self, candidate: Candidate) -> list[Bool]:
        """Which of the mover's pieces go to the yard for this choice."""
        return [False] * self.board.pieces

    def send(self, move: Move, player: int, piece: int) -> tuple[Bool, Int]:
        """Whether the step puts a piece other than the moved one elsewhere, and where."""
        return False, 0

    def finishes(self, scene: Scene, player: int) -> Bool:
        """Whether the player has finished. The last rule that has this phase decides."""
        return False

    def ends(self, scene: Scene) -> Bool:
        """Whether the game is over. Likewise."""
        return False

    # The turn

    def rolls_again(self, move: Move) -> Bool:
        return False

    def keeps_turn(self, move: Move) -> Bool:
        """Whether the mover takes another step for a reason other than an extra roll."""
        return False

    def skips(self, scene: Scene, player: int) -> Bool:
        """Whether the turn goes past the player."""
        return False

    def hands_over(self, move: Move) -> Bool:
        """This beats `rolls_again` and `keeps_turn`."""
        return False

    def counters(self) -> Iterator[Counter]:
        for name, about in self.declared["counter"].items():
            if (highest := about["highest"](self.rules)) is not None:
                yield Counter(name, highest, getattr(self, name), dictates=about["dictates"])

    def events(self) -> Iterator[Event]:
        for name, about in self.declared["event"].items():
            yield Event(about["name"] or _dashed(name), about["stage"], getattr(self, name))


def _dashed(name: str) -> str:
    return name.rstrip("_").replace("_", "-")


def _only_if(applies: Bool, test: Callable[[Candidate], Bool]) -> Callable[[Candidate], Bool]:
    return test if applies is True else lambda candidate: applies & test(candidate)


#: The built-in rules, in the order in which they are asked.
BUILT_IN: list[type[Rule]] = []


def built_in(rule: type[Rule]) -> type[Rule]:
    BUILT_IN.append(rule)
    return rule


def listed(items: Iterable[object], last: str = "and") -> str:
    """For sentences: a, b and c."""
    *others, final = map(str, items)
    return f"{', '.join(others)} {last} {final}" if others else final
