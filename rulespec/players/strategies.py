"""Strategies: a score for a move. The best move is played, and the dice break ties.

Like the rules, a score is written once and runs on plain values and on terms.
"""

import os
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from rulespec.expressions.language import MAX_NUMBER
from rulespec.game.pitfalls import refuse_pitfalls
from rulespec.game.position import Position
from rulespec.game.ruleset import Rules
from rulespec.game.scene import Scene
from rulespec.game.step import Step
from rulespec.game.throw import Throw
from rulespec.game.vocabulary import GameExpression, parse
from rulespec.support.errors import InputError, unknown_name
from rulespec.support.plugins import guarded
from rulespec.terms import Int, Value, any_of, as_int, bounds, total, where
from rulespec.variants.validation import name_of

if TYPE_CHECKING:
    from rulespec.players.tables import OddsTable


class Strategy(NamedTuple):
    name: str
    score: Callable[[Step], Value]

    @property
    def is_users_python(self) -> bool:
        return self not in BUILT_IN and self.expression is None and self.table is None

    @property
    def expression(self) -> GameExpression | None:
        owner = getattr(self.score, "__self__", None)
        return owner if isinstance(owner, GameExpression) else None

    @property
    def table(self) -> "OddsTable | None":
        table: OddsTable | None = getattr(self.score, "__self__", None)
        return table if hasattr(table, "strategy") else None

    def scored(self, move: Step) -> Int:
        """The score as a number, or a clear message."""
        return guarded(lambda: as_int(self.score(move)), f"the strategy {self.name}")()


def strategy(score: Callable[[Step], Value]) -> Strategy:
    """Declares a strategy, which has the name of its function."""
    return Strategy(name_of(score.__name__), score)


@strategy
def random(move: Step) -> Value:
    """Any of the different moves."""
    return 0


@strategy
def aggressive(move: Step) -> Value:
    """Captures whenever it can."""
    return move.candidate.captures


@strategy
def defensive(move: Step) -> Value:
    """Flees threats, and avoids new ones."""
    return _threats(move, move.candidate.origin) - _threats(move, move.candidate.target)


@strategy
def front_runner(move: Step) -> Value:
    """Moves the piece that has come furthest."""
    return move.candidate.origin


@strategy
def rear_guard(move: Step) -> Value:
    """Moves the piece that has come least far."""
    return -move.candidate.origin


@strategy
def strong(move: Step) -> Value:
    """Weighs what a move captures, risks and gains. The weights were fitted on `classic`."""
    candidate = move.candidate
    haste = where(
        move.board.in_goal(candidate.origin), 300, candidate.origin * (11 + 14 * move.roll)
    )
    blunder = where(any_of(candidate.own_victims) | candidate.is_repelled, 9000, 0)
    gain = _comfort(move, candidate.target) - _comfort(move, candidate.origin)
    return total([_loot(move), gain, haste, -blunder])


@strategy
def expert(move: Step) -> Value:
    """Judges the position after the move by what the next rolls can do to it."""
    from rulespec.players.expert import score

    return score(move)


def _loot(move: Step) -> Int:
    """A capture is worth the more, the further the piece had come, and its owner."""
    worth = []
    for other, hits in enumerate(move.candidate.victims):
        lost = total(
            where(hit, p, 0) for hit, p in zip(hits, move.before.pieces[other], strict=True)
        )
        lead = move.before.in_goal(other)
        worth.append(where(any_of(hits), lost * (184 + 18 * lead) + 550 * lead - 340, 0))
    return total(worth)


def _comfort(move: Step, place: Int) -> Int:
    """How good a place is for a piece. The further it has come, the more it has to lose."""
    before, board, reach = move.before, move.board, move.rules.faces[-1]
    danger = total(_danger(move, place, other) for other in board.players)
    stake = where(move.rules.is_safe(place), 0, 3 * place + 5 * before.in_goal(move.mover) + 1)
    prey = total(
        before.behind(move.mover, place, other, range(-reach, 0))
        * (29 + 37 * before.in_goal(other) + 13 * board.for_other(move.mover, place, other))
        for other in board.players
    )
    goal = where(board.in_goal(place), 860, where(place > board.track - reach, 65, 0))
    return total([goal, prey, -danger * stake])


def _danger(move: Step, place: Int, other: int) -> Int:
    """An opponent with few pieces out has little else to move, and one who enters moves none."""
    before, rules = move.before, move.rules
    reach, out = rules.faces[-1], before.on_track(other)
    walking = [face for face in rules.faces if face not in rules.variant.enter_on]
    near = where(
        before.in_yard(other) > 0,
        before.behind(move.mover, place, other, walking),
        before.behind(move.mover, place, other, rules.faces),
    )
    far = before.behind(move.mover, place, other, range(reach + 1, 2 * reach + 1))
    entering = where(before.could_enter_on(move.mover, place, other), 31, 0)
    return total([near * where(out == 1, 27, where(out == 2, 18, 13)), far, entering])


def _threats(move: Step, place: Int) -> Int:
    return move.before.threats(move.mover, place)


BUILT_IN = (random, aggressive, defensive, front_runner, rear_guard, strong, expert)

OPTIMAL = "optimal"

StrategyLike = Strategy | str
T = TypeVar("T")


def resolved(
    given: StrategyLike, own: Iterable[Strategy] = (), also: Sequence[str] = ()
) -> Strategy:
    """A strategy from its name, or from an expression for the score."""
    if isinstance(given, Strategy):
        return given
    own = list(dict.fromkeys(own))
    if sum(entry.name == name_of(given) for entry in own) > 1:
        raise InputError(f"two strategies have the name {name_of(given)}")
    known = {entry.name: entry for entry in (*BUILT_IN, *own)}
    if name_of(given) in known:
        return known[name_of(given)]
    if is_optimal(given):
        how = "run `rulespec solve VARIANT --save table.npz`, and name that file as the strategy"
        raise InputError(f"optimal play needs a table: {how}")
    if given.lower().endswith(".npz") or (os.path.isfile(given) and _is_file_name(given)):
        from rulespec.players.tables import read_table

        return read_table(given).strategy(given)
    if name_of(given).replace("-", "").isalpha() and not parse(given).on_step:
        raise InputError(unknown_name("strategy", given, [*also, *known]))
    return Strategy(given, parse(given).value)


def _is_file_name(text: str) -> bool:
    """A stray file must not take the place of an expression such as `target`."""
    with suppress(InputError):
        return not parse(text).on_step
    return True


def is_optimal(given: StrategyLike) -> bool:
    return isinstance(given, str) and name_of(given) == OPTIMAL


def vet_strategy(rules: Rules, entry: Strategy, start: Position[int]) -> None:
    """Raises unless the score can be traced, and is a number of a workable size."""
    if entry.table:
        entry.table.check_use(rules, start)
    move = Throw(Scene(rules, rules.any_position()), rules.any_roll()).play(0)
    if max(map(abs, bounds(entry.scored(move)))) > MAX_NUMBER:
        raise InputError(f"the scores of {entry.name} can exceed the limit, {MAX_NUMBER:,}")


def refuse_misleading(rules: Rules, entries: Iterable[Strategy]) -> None:
    for expression in filter(None, (entry.expression for entry in entries)):
        refuse_pitfalls(expression, rules)


def named_apart(lineup: Sequence[Strategy]) -> list[Strategy]:
    """Results go by name, so different strategies of one name are numbered."""
    renamed: dict[Strategy, Strategy] = {}
    for entry in dict.fromkeys(lineup):
        taken = {other.name for other in renamed.values()}
        names = (f"{entry.name} ({number})" for number in range(2, len(lineup) + 2))
        name = next(name for name in [entry.name, *names] if name not in taken)
        renamed[entry] = entry._replace(name=name)
    return [renamed[entry] for entry in lineup]


def filled(names: Sequence[T], players: int) -> list[T]:
    """One for each player: the last that is named takes the remaining seats."""
    if not 0 < len(names) <= players:
        raise InputError(f"name from 1 to {players} strategies, one for each player")
    return [*names, *[names[-1]] * (players - len(names))]
