"""Where an engine sides with a suspect and where with us, move by move, and what tells which."""

from collections.abc import Callable, Iterable, Sequence
from enum import Enum
from itertools import compress
from typing import Any, NamedTuple

import numpy as np

from rulespec.conformance.comparison import Exchange, Judge, Move, Moves, ends_of, is_alike
from rulespec.conformance.explaining.patterns import Pattern, separating
from rulespec.conformance.explaining.record import Record, Traits, Wrong
from rulespec.conformance.explaining.suspects import Deviation, Suspect
from rulespec.conformance.sieve import column
from rulespec.game.generated import CHOICE
from rulespec.oracles.suite import Case
from rulespec.support.budget import checkpoint
from rulespec.support.caching import cached
from rulespec.support.errors import InputError
from rulespec.support.sampling import spread
from rulespec.terms.arrays import Array

_RIGHT_AT_ONCE = 400  # right answers that are added to the evidence
_MOST_LOOKED_AT = 12_000  # to find those


class View(Enum):
    """Which moves of an answer a condition speaks of."""

    #: Those that only our rules have; that only the suspect's have.
    OURS, THEIRS = "ours", "theirs"
    #: The only one that both have, as where a duty demands it.
    DUE = "due"
    #: None: it speaks of the position and the roll.
    QUESTION = "question"


class Sides(NamedTuple):
    """For each view, the moves as columns, each with whether the engine gets it wrong."""

    moves: dict[View, list[tuple[list[int], bool]]]
    #: Whether the suspect accounts for all that is wrong.
    explained: bool


class Fit(NamedTuple):
    view: View
    pattern: Pattern


def contrary(record: Record, other: Judge, wrong: Wrong) -> list[int]:
    """The places from which the engine moves a piece as we do, and the other rules never would.

    That speaks against those, however wrong the move is otherwise.
    """
    try:
        lists = [judge.expected(wrong.exchange) for judge in (record.judge, other)]
    except InputError:
        return []
    answered = wrong.exchange.answer.get("moves") or ()
    ours, theirs, engines = ({m.get("from") for m in moves} for moves in (*lists, answered))
    return [origin for origin in (ours & engines) - theirs if origin is not None]


def accounts_for(record: Record, other: Judge, wrong: Wrong) -> bool:
    """Whether each of the engine's moves is ours or the other's, and it has all that both have."""
    missing, extra = wrong.unmatched
    if wrong.exchange.answer.get("moves") is None:
        return False
    checkpoint()
    try:
        lacks, adds = other.unmatched(wrong.exchange)
    except InputError:
        return False
    if {*map(ends_of, extra)} & {*map(ends_of, adds)}:
        return False
    if not wrong.exchange.answer["moves"]:
        return not lacks
    # Where the other drops a move for one that is due, so would the engine.
    ours = {None, *(move["from"] for move in record.judge.expected(wrong.exchange))}
    if not extra and other.rules.duty_order and any(move["from"] not in ours for move in lacks):
        return False
    answered = {*map(ends_of, wrong.exchange.answer["moves"])}
    return not ({*map(ends_of, missing)} & {*map(ends_of, lacks)}) - answered


class Evidence:
    """With no suspect, any of our moves may be wrong, in the answers that are `alike`."""

    def __init__(
        self, record: Record, suspect: Suspect | None, alike: Callable[[Wrong], bool] = bool
    ) -> None:
        self.record, self.suspect, self._alike = record, suspect, alike
        self._judge = suspect and Judge(suspect.rules)
        self._sides: dict[Wrong, Sides] = {}
        self._right: dict[tuple[Any, ...], Sides] = {}

    @cached
    def shows(self) -> Callable[[Array], Array]:
        """In which columns the suspect may make a difference."""
        if self.suspect is None:
            return lambda table: np.ones(table.shape[1], bool)
        return self.record.sieve.differences(self.suspect.rules)

    @cached
    def passed(self) -> list[Case]:
        """The questions that the engine answered as we do, where the suspect may not."""
        return list(compress(self.record.passed, self.shows(self.record.table).tolist()))

    def explains(self, wrong: Wrong) -> bool:
        if self._judge is None:
            return self._alike(wrong)
        return self.sides(wrong).explained

    def sides(self, wrong: Wrong) -> Sides:
        if wrong not in self._sides:
            explained = self._judge is None or accounts_for(self.record, self._judge, wrong)
            self._sides[wrong] = Sides(self._moves(wrong.exchange, wrong.unmatched), explained)
        return self._sides[wrong]

    def _moves(
        self, question: Case | Exchange, unmatched: tuple[Moves, Moves] | None
    ) -> dict[View, list[tuple[list[int], bool]]]:
        checkpoint()
        judge, is_wrong = self.record.judge, unmatched is not None
        ours = _numbered(judge, question)
        moves = {View.QUESTION: [([*column(judge.rules, *question[:2]), 0], is_wrong)]}
        lacks, extra = unmatched or ([], [])
        missing = set(map(_key, lacks))
        if self._judge is None:
            return moves | {View.OURS: [(at, key in missing) for key, at in ours.items()]}
        try:
            theirs = _numbered(self._judge, question)
            differing = judge.unmatched(self.record.as_reported(self._judge, *question[:2]))
        except InputError:
            return {}
        # The engine may have been found right by the idle steps that it makes next.
        if not is_wrong and any(map(judge.may_be_idle, _outcomes(*differing))):
            return {}
        lost, gained = ({_key(move): move for move in some} for some in differing)
        taken = {key for key, move in gained.items() if any(is_alike(move, m) for m in extra)}
        both = [at for key, at in ours.items() if key not in lost]
        return (moves if lost or gained else {}) | {
            View.OURS: [(ours[key], key in missing) for key in lost if key in ours],
            View.THEIRS: [(theirs[key], key in taken) for key in gained if key in theirs],
            View.DUE: [(at, is_wrong) for at in both if len(both) == 1 and (lost or gained)],
        }

    def add_right(self, questions: Iterable[Case | Exchange]) -> None:
        for question in questions:
            if question[:2] not in self._right:
                self._right[question[:2]] = Sides(self._moves(question, None), True)

    def add_contrary(self, wrongs: Iterable[Wrong]) -> None:
        for wrong in wrongs:
            if (
                self._judge
                and (origins := contrary(self.record, self._judge, wrong))
                and not self.explains(wrong)
            ):
                ours = _numbered(self.record.judge, wrong.exchange).items()
                moves = [(at, False) for (origin, *_), at in ours if origin in origins]
                self._right[wrong.exchange[:2]] = Sides({View.OURS: moves}, True)

    def add_doubts(self, fit: Fit | None) -> None:
        """Adds right answers that may refute the fit."""
        fresh = spread([c for c in self.passed if c[:2] not in self._right], _MOST_LOOKED_AT)
        if fit and fit.pattern.tests and len(fresh) > _RIGHT_AT_ONCE:
            fresh = list(compress(fresh, self._may_meet(fit, fresh).tolist()))
        self.add_right(spread(fresh, _RIGHT_AT_ONCE))

    def _may_meet(self, fit: Fit, questions: Sequence[Case]) -> Array:
        traits, tests = self._traits(fit.view), fit.pattern.tests
        values, rules = traits.some([test.row for test in tests]), traits.rules
        table = np.array([[*column(rules, *question[:2]), 0] for question in questions]).T
        meets = np.zeros(len(questions), bool)
        choices = len(rules.ways) * rules.board.pieces
        for table[-1] in range(choices if any(test.trait.of_move for test in tests) else 1):
            meets |= fit.pattern.holds(values(table))
        return meets

    def _traits(self, view: View) -> Traits:
        return self._their_traits if view is View.THEIRS else self.record.traits

    @cached
    def _their_traits(self) -> Traits:
        return Traits((self.suspect or self.record).rules)

    def fit(self, explained: Sequence[Wrong], most_clauses: int) -> Fit:
        """The best condition, of the first view that gives a short and exact one."""
        fits: list[Fit] = []
        for view in self._views(explained):
            sides = [*map(self.sides, explained), *self._right.values()]
            moves = [move for side in sides for move in side.moves.get(view, ())]
            traits, wrong = self._traits(view), np.array([is_wrong for _, is_wrong in moves])
            usable = [None if t.of_move and view is View.QUESTION else t for t in traits.all]
            values = traits.values(np.array([at for at, _ in moves]).T)
            fits.append(Fit(view, separating(usable, values, wrong, most_clauses)))
            if fits[-1].pattern.exact and len(fits[-1].pattern.tests) < 2:
                break
        exact = [fit for fit in fits if fit.pattern.exact]
        nothing = Fit(View.QUESTION, Pattern(((),), False))
        return min(exact, key=lambda fit: fit.pattern.cost) if exact else [*fits, nothing][0]

    def _views(self, explained: Sequence[Wrong]) -> list[View]:
        """Those in which the wrong answers show."""

        def share(view: View) -> float:
            return sum(bool(self.wrong_moves(view, w)) for w in explained) / len(explained)

        has_due = self.suspect is not None and self.suspect.is_about_duties and share(View.DUE) > 0
        # A miscount moves most pieces elsewhere, and makes a few moves legal or illegal.
        enough = 0.5 if self.suspect and self.suspect.kind is Deviation.MISCOUNT else 0.95
        views = [View.DUE] * has_due + [v for v in (View.OURS, View.THEIRS) if share(v) > enough]
        if self.suspect and self.suspect.name in ("forbid", "prefer"):
            return views[:1]  # a house rule's `when` is asked of just these
        return views or [View.QUESTION] * (share(View.QUESTION) > 0)

    def wrong_moves(self, view: View, wrong: Wrong) -> list[list[int]]:
        return [at for at, is_wrong in self.sides(wrong).moves.get(view, ()) if is_wrong]

    def meeting(self, fit: Fit, wrongs: Sequence[Wrong]) -> list[Wrong]:
        """Those with a wrong move that meets the condition."""
        moves = [(wrong, at) for wrong in wrongs for at in self.wrong_moves(fit.view, wrong)]
        if not moves:
            return []
        values = self._traits(fit.view).some([test.row for test in fit.pattern.tests])
        meets = fit.pattern.holds(values(np.array([at for _, at in moves]).T))
        return list(dict.fromkeys(wrong for wrong, _ in compress(moves, meets.tolist())))


def _outcomes(lost: Moves, gained: Moves) -> list[dict[str, Any]]:
    """Where the other's moves lead, of those that we have with another outcome."""
    return [move["next"] for move in gained if ends_of(move) in map(ends_of, lost)]


def _numbered(judge: Judge, question: Case | Exchange) -> dict[tuple[Any, ...], list[int]]:
    """The column of each of the judge's moves."""
    position, roll = judge.rules.adopted(question.position), question.roll
    start = column(judge.rules, position, roll)
    moves = judge.expected(Exchange(question.position, roll, None))
    pairs = list(zip(moves, judge.engine.rows(position, roll), strict=True))
    return {_key(move): [*start, row[CHOICE]] for move, row in pairs[::-1]}


def _key(move: Move) -> tuple[Any, ...]:
    """Of a move that we have worked out. Two with the same ends may play different dice."""
    return *ends_of(move), *move.get("uses", ())
