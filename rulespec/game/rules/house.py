"""House rules: users' expressions, in the same phases as the built-in rules."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any, ClassVar

from rulespec.expressions.language import Misuse
from rulespec.game.board import START, YARD
from rulespec.game.candidate import Candidate, Route
from rulespec.game.events import objections
from rulespec.game.notation import position_text
from rulespec.game.rule import Counter, Event, Rule, Section, Sentences, Stage, Verdict, Way
from rulespec.game.scene import Scene
from rulespec.game.step import Move
from rulespec.game.variant import Entry
from rulespec.game.vocabulary import GameScope, parse
from rulespec.support.caching import cached
from rulespec.support.errors import InputError
from rulespec.terms import Bool, Int, Value, any_of, as_bool, as_int, clamp, not_, where

if TYPE_CHECKING:
    from rulespec.game.ruleset import Rules

_in_progress: ContextVar[frozenset[tuple[int, int]]] = ContextVar("formulas", default=frozenset())


class RuleError(InputError):
    """A mistake in a house rule, which the message names."""


class Formula:
    """One of a house rule's expressions, with where it stands."""

    def __init__(self, rules: Rules, text: str, table: str, name: str = "", part: str = "") -> None:
        self.text, self._table = text, table
        self._key = f"{name} in [{table}]" if name else table
        self.location = rules.variant.located(table, name, part)

    def __call__(self, subject: Any, **extras: Callable[[], Value]) -> Value:
        """Its value. `extras` give the names that only this table has."""
        outer, me = _in_progress.get(), (id(self), id(subject))
        if me in outer:
            raise Misuse(
                f"this depends on what {self._key} itself decides; "
                "say it with the position before the step, and the step's own names"
            )
        token = _in_progress.set(outer | {me})
        try:
            return parse(self.text).evaluate(GameScope(subject, extras, self._table))
        except RuleError as error:
            raise RuleError(f"{error}\nThat is needed for {self.location}.") from None
        except InputError as error:
            raise RuleError(f"{self.location}: {error}") from None
        finally:
            _in_progress.reset(token)


class HouseRule(Rule):
    """An entry of one of the tables. `--vary` may leave open whether it is `on`."""

    #: Its sentence, if it brings none.
    template: ClassVar[str]
    stage: ClassVar[Stage | None] = None

    def __init__(self, rules: Rules, entry: Entry) -> None:
        super().__init__(rules)
        self.entry = entry
        switch = rules.open_options.get(entry.key)
        self.on = switch.on if switch else True
        self.when = Formula(rules, entry.when, entry.table, entry.name, "when" if entry.to else "")
        self.to = Formula(rules, entry.to, entry.table, entry.name, "to")

    @cached
    def name(self) -> str:
        """As it is written, unless that would be another rule's."""
        is_taken = self.stage is not None and self.entry.name in self.rules.ambiguous_names
        return self.entry.key if is_taken else self.entry.name

    @property
    def says(self) -> str:
        return " ".join((self.entry.says or self.template.format(**self.entry._asdict())).split())

    def sentences(self) -> Sentences:
        yield Section.HOUSE, f"{self.name}: {self.says}"

    def holds(self, subject: Any, **extras: Callable[[], Value]) -> Bool:
        return self.on & as_bool(self.when(subject, **extras))

    def happens(self, move: Move) -> Bool:
        """Whether it had a part in the move."""
        return self.objects(move)

    def objects(self, move: Move) -> Bool:
        """Whether it stopped another move that the game's own bans allow."""
        house = {rule.name for rule in self.rules.house}
        return any_of(
            objections(move.throw, number).get(self.name, False)
            & not_(any_of(forbids for ban, forbids in bans.items() if ban not in house))
            for number, bans in enumerate(move.throw.bans)
        )

    def events(self) -> Iterator[Event]:
        if self.stage is not None:
            yield Event(self.name, self.stage, self.happens, self.says)


class Offer(HouseRule):
    template = "a piece may go straight to {to} where {when}"
    stage = Stage.WAY

    @cached
    def way(self) -> Way:
        return Way(self.name, walks=False)

    def ways(self) -> list[Way]:
        return [self.way]

    def _place(self, candidate: Candidate) -> Int:
        return clamp(as_int(self.to(candidate)), YARD, self.board.last + 1)

    def route(self, candidate: Candidate, so_far: Route) -> Route:
        is_mine = candidate.goes(self.way)
        return (
            so_far
            if is_mine is False
            else so_far.unless(is_mine, Route(self._place(candidate), 0, 0))
        )

    def exists(self, candidate: Candidate) -> Bool:
        if (is_mine := candidate.goes(self.way)) is False:
            return True
        is_place = (candidate.stop >= START) & (candidate.stop <= self.board.last)
        return not_(is_mine) | (self.holds(candidate) & is_place)

    def happens(self, move: Move) -> Bool:
        return move.travels & move.candidate.goes(self.way)


class GroupOffer(Offer):
    """An offer for several of the pieces on one place."""

    template = "up to {pieces} pieces may go straight to {to} where {when}"

    def takes_along(self, candidate: Candidate) -> Int:
        if (is_mine := candidate.goes(self.way)) is False:
            return 0
        entry = self.entry
        wanted = as_int(Formula(self.rules, entry.pieces, "offer", entry.name, "pieces")(candidate))
        more: Int = where(is_mine, clamp(wanted, 1, self.board.pieces) - 1, 0)
        return more


class Jump(HouseRule):
    template = "the piece goes on to {to} where {when}"
    stage = Stage.WAY

    def jump(self, so_far: Candidate) -> tuple[Bool, Int]:
        move = Move.tried(so_far)
        return self.holds(move), clamp(as_int(self.to(move)), YARD - 1, self.board.last + 1)

    def _leaves_board(self, candidate: Candidate) -> Bool:
        return any_of(
            landing.happens & ((landing.place < YARD) | (landing.place > self.board.last))
            for landing in candidate.landings
            if landing.cause is self
        )

    def bans(self) -> Iterator[Verdict]:
        yield Verdict(self.name, f"the jump would leave the board: {self.says}", self._leaves_board)

    def happens(self, move: Move) -> Bool:
        return move.travels & move.candidate.jumped_by(self)


class Forbid(HouseRule):
    template = "the house rule forbids a move where {when}"

    def bans(self) -> Iterator[Verdict]:
        yield Verdict(self.name, self.says, lambda candidate: self.holds(candidate.tried))


class Prefer(HouseRule):
    template = "the house duty prefers a move where {when}"

    def sentences(self) -> Sentences:
        """It stands among the duties."""
        return iter(())

    def duties(self) -> Iterator[Verdict]:
        yield Verdict(self.name, self.says, lambda candidate: self.holds(candidate.tried))


class Send(HouseRule):
    template = "another piece goes to {to} where {when}"
    stage = Stage.LANDING

    def send(self, move: Move, player: int, piece: int) -> tuple[Bool, Int]:
        return self.asked(
            move,
            owner=lambda: player,
            place=lambda: move.before.pieces[player][piece],
            captured=lambda: move.is_captured(player, piece),
            passed=lambda: move.is_passed(player, piece),
        )

    def asked(self, move: Move, **about: Callable[[], Value]) -> tuple[Bool, Int]:
        """`after` sees the position as it would be if no piece were sent."""
        subject = move.without_sends
        place = clamp(as_int(self.to(subject, **about)), YARD, self.board.last)
        return self.holds(subject, **about), place

    def happens(self, move: Move) -> Bool:
        return any_of(
            applies
            for row in move.sendings
            for own in row
            for rule, applies, _ in own
            if rule is self
        )


class Again(HouseRule):
    template = "the player rolls again after a step where {when}"
    stage = Stage.TURN

    def rolls_again(self, move: Move) -> Bool:
        return self.holds(move)

    def happens(self, move: Move) -> Bool:
        return move.may_go_on & self.holds(move)


class HandOver(HouseRule):
    template = "the next player rolls after a step where {when}"
    stage = Stage.TURN

    def hands_over(self, move: Move) -> Bool:
        return self.holds(move)

    def happens(self, move: Move) -> Bool:
        return not_(move.ends_game) & self.holds(move)


class HouseCounter(Rule):
    def __init__(self, rules: Rules, name: str, about: dict[str, Any]) -> None:
        super().__init__(rules)
        self.name, self.about = name, about
        self.per_player, self.of_throw = about["per"] == "player", about["per"] == "throw"
        self.next = Formula(rules, about["next"], "counters", name, "next")

    def sentences(self) -> Sentences:
        about, whose = self.about, " for each player" * self.per_player
        text = "It goes from 0 to {max}, starts at {start}, and after each step is `{next}`."
        text += " It is 0 again when the dice are next rolled." * self.of_throw
        yield (
            Section.HOUSE,
            f"{self.name} (a counter{whose}): {about.get('says') or text.format(**about)}",
        )

    def _value(self, move: Move, **whose: Callable[[], Value]) -> Int:
        return clamp(as_int(self.next(move, **whose)), 0, self.about["max"])

    def _after(self, move: Move) -> Any:
        if self.of_throw:
            return where(move.after.is_mid_throw, self._value(move), 0)
        if not self.per_player:
            return self._value(move)
        return tuple(self._value(move, p=player.__int__) for player in self.board.players)

    def counters(self) -> Iterator[Counter]:
        most, start = self.about["max"], self.about["start"]
        yield Counter(self.name, most, self._after, start, self.per_player, of_throw=self.of_throw)


class HouseWin(Rule):
    def __init__(self, rules: Rules) -> None:
        super().__init__(rules)
        self.formula = Formula(rules, self.variant.win, "win")

    def finishes(self, scene: Scene, player: int) -> Bool:
        return as_bool(self.formula(scene, p=lambda: player))


class HouseOpening(Rule):
    def sentences(self) -> Sentences:
        yield Section.BOARD, f"Games start from {position_text(self.rules.opening)}."


_TABLES: dict[str, type[HouseRule]] = {
    "offer": Offer,
    "jump": Jump,
    "forbid": Forbid,
    "prefer": Prefer,
    "send": Send,
    "again": Again,
    "hand_over": HandOver,
}


def house_rules(rules: Rules) -> Iterator[Rule]:
    variant = rules.variant
    yield from (HouseCounter(rules, *declared) for declared in variant.counters.items())
    for entry in variant.entries():
        yield (GroupOffer if entry.pieces else _TABLES[entry.table])(rules, entry)
    if variant.win:
        yield HouseWin(rules)
    if variant.opening:
        yield HouseOpening(rules)
