"""The game as a model in the PRISM language, for Storm, PRISM and PRISM-games.

The step is traced for each player and roll, so that both fold away. Where the result is small and
nobody chooses, a step of the game is one of the model. Otherwise the roll is kept in `face`,
registers are filled in stages, and then the move is made.
"""

from collections.abc import Iterator, Mapping, Sequence
from math import inf
from typing import NamedTuple

from rulespec.game.position import Position
from rulespec.game.ruleset import Rules
from rulespec.game.scene import Scene
from rulespec.game.step import Step
from rulespec.game.throw import Throw
from rulespec.oracles.staging import Staging, staged
from rulespec.players.strategies import Strategy
from rulespec.support.errors import InputError
from rulespec.terms import (
    Bool,
    Int,
    Term,
    Value,
    any_of,
    as_int,
    bounds,
    count,
    highest,
    maximum,
    sort,
    variable,
    where,
)
from rulespec.terms.graph import Substitution, assuming, walk
from rulespec.terms.source import PRISM, Scope

#: In operators and operands, with every formula expanded: of a model, and of a case in one step.
MAX_SIZE = 1_000_000
_LARGEST_AT_ONCE = 20_000
_LARGEST_SHARED = 40

#: A strategy, or None for a player whose choices are left open.
Seat = Strategy | None


class _Branch(NamedTuple):
    condition: Bool
    #: By the name of each variable that changes.
    updates: Mapping[str, Int]


class _Case(NamedTuple):
    """What may follow one roll of one player."""

    chance: int
    branches: list[_Branch]
    #: How many branches are open.
    ties: Int
    staging: Staging


class _Game:
    """The model's variables, and what a step does to them."""

    def __init__(self, rules: Rules, start: Position[int]) -> None:
        self.rules, self.position, self.sides = rules, rules.any_position(), rules.board.sides
        #: With `play_on` a position does not tell who won: the side's number from 1, or 0.
        self.first = variable("first_home", 0, len(self.sides) * rules.variant.play_on)
        values = [*start.flat(), self._first_after(0, Scene(rules, start))]
        pairs = zip([*self.position.flat(), self.first], values, strict=True)
        self.variables = [(name, value) for name, value in pairs if isinstance(name, Term)]

    def _first_after(self, so_far: Int, scene: Scene) -> Int:
        if not self.rules.variant.play_on:
            return 0
        now: Int = 0
        for number, side in reversed(list(enumerate(self.sides, 1))):
            now = where(scene.won(side[0]), number, now)
        first: Int = where(so_far > 0, so_far, now)
        return first

    def won(self, player: int) -> Bool:
        side, scene = self.rules.board.side_of(player), Scene(self.rules, self.position)
        if self.rules.variant.play_on:
            return self.first == self.sides.index(side) + 1
        return scene.over & any_of(scene.turn == member for member in side)  # the winner has it

    def case(self, turn: int, chance: int, seat: Seat) -> _Case:
        before = Scene(self.rules, self.position._replace(turn=turn))
        throw = Throw(before, self.rules.rolls.of(chance))
        scores = [seat.scored(step) if seat else 0 for step in throw.steps()]
        best = highest(throw.distinct, scores)
        options = [(ok, step, False) for ok, step in zip(best, throw.steps(), strict=True)]
        knowing = [Substitution(assuming(throw.passes, passes)) for passes in (False, True)]
        branches = [
            _Branch(condition, self._updates(step, knowing[passes]))
            for condition, step, passes in [*options, (throw.passes, throw.play(0), True)]
            if condition is not False
        ]
        ties = maximum(count(best), 1) if seat else 1
        roots = [part for ok, updates in branches for part in (ok, ties, *updates.values())]
        _refuse_foreign(roots)
        staging = staged(roots, inf)
        cases = len(self.rules.rolls.odds) * len(self.position.pieces)
        if staging.size > min(_LARGEST_AT_ONCE, MAX_SIZE // cases):
            staging = staged(roots, _LARGEST_SHARED)
        return _Case(chance, branches, ties, staging)

    def _updates(self, step: Step, known: Substitution) -> dict[str, Int]:
        after = step.after.position
        after = after.refilled(list(map(known, after.flat())))
        pieces = tuple(
            old if all(a is b for a, b in zip(old, new, strict=True)) else sort(new)
            for old, new in zip(self.position.pieces, after.pieces, strict=True)
        )
        first = known(self._first_after(self.first, step.after))
        olds = [*self.position.flat(), self.first]
        pairs = zip(olds, [*after._replace(pieces=pieces).flat(), first], strict=True)
        return {v.name: as_int(new) for v, new in pairs if isinstance(v, Term) and new is not v}


def _refuse_foreign(roots: Sequence[Value]) -> None:
    for term in walk(roots):
        if term.op not in ("var", "not", "where", *PRISM.infix):
            raise InputError("a saved table cannot be exported; give optimal for its seats")
        if max(map(abs, bounds(term))) >= 2**31:
            raise InputError("an expression here can exceed the 32-bit numbers that PRISM has")


def _cases(game: _Game, seats: Sequence[Seat]) -> list[list[_Case]]:
    """By player. It stops as soon as the model is too large."""
    cases, size = [list[_Case]() for _ in seats], 0
    for turn, seat in enumerate(seats):
        for chance in game.rules.rolls.odds:
            cases[turn].append(game.case(turn, chance, seat))
            size += cases[turn][-1].staging.size
            _refuse_large(size)
    return cases


def _refuse_large(size: int) -> None:
    if size > MAX_SIZE:
        raise InputError(
            f"the PRISM model would have more than {MAX_SIZE:,} operators and operands, the "
            "limit; try fewer pieces, players or dice, or plainer strategies"
        )


class _Writer:
    def __init__(self, game: _Game, seats: Sequence[Seat]) -> None:
        self.game, self.seats, self.cases = game, seats, _cases(game, seats)
        self.odds, self.root = game.rules.rolls.odds, Scope(PRISM)
        self.formulas: list[str] = []
        #: By player, the names of its commands.
        self.actions = [dict[str, None]() for _ in seats]
        self.stagings = [case.staging for row in self.cases for case in row]
        self.has_stages = None in seats or any(staging.registers for staging in self.stagings)

    def expressions(self, roots: Sequence[Value], scope: Scope | None = None) -> list[str]:
        scope = scope or Scope(PRISM, self.root)
        texts = scope.compute(roots)
        self.formulas += scope.statements
        scope.statements.clear()
        return texts

    def declarations(self) -> Iterator[str]:
        for name, value in self.game.variables:
            yield f"{name.name} : [{name.low}..{name.high}] init {value};"
        if not self.has_stages:
            return
        yield f"face : [0..{max(*self.odds, 1)}] init 0;"
        yield f"stage : [0..{max(staging.stages for staging in self.stagings) + 1}] init 0;"
        for number in range(max(len(staging.registers) for staging in self.stagings)):
            held = [r.term for s in self.stagings for r in s.registers[number : number + 1]]
            low, high = min(0, *(t.low for t in held)), max(1, *(t.high for t in held))
            yield f"reg{number} : [{low}..{high}] init 0;"

    def commands(self, turn: int) -> Iterator[str]:
        whole, outcomes, later = sum(self.odds.values()), [], list[str]()
        for case in self.cases[turn]:
            weight = self.odds[case.chance]
            if self.seats[turn] and not case.staging.registers:
                outcomes += _outcomes(self._branches(case, None, []), weight, whole)
            else:
                outcomes.append(f"{weight}/{whole} : (face'={case.chance}) & (stage'=1)")
                later += self._stages(turn, case)
        guard = f"turn={turn} & !over" + " & stage=0" * self.has_stages
        yield self._command(turn, "roll", guard, outcomes)
        yield from later

    def _stages(self, turn: int, case: _Case) -> Iterator[str]:
        scope, last = Scope(PRISM, self.root), case.staging.stages + 1
        guard = f"turn={turn} & face={case.chance} & stage="
        updates = {stage: [f"(stage'={stage + 1})"] for stage in range(1, last)}
        resets = ["(face'=0)", "(stage'=0)"]
        for number, (term, stage) in enumerate(case.staging.registers):
            [text] = self.expressions([as_int(term)], scope)
            updates[stage].append(f"(reg{number}'={text})")
            scope.rename(term, f"(reg{number}=1)" if term.is_bool else f"reg{number}")
            resets.append(f"(reg{number}'=0)")
        for stage, parts in updates.items():
            yield self._command(turn, "work", f"{guard}{stage}", [" & ".join(parts)])
        branches = self._branches(case, scope, resets)
        if self.seats[turn]:
            yield self._command(turn, "move", f"{guard}{last}", _outcomes(branches, 1, 1))
            return
        for condition, _, update in branches:
            yield self._command(turn, "move", f"{guard}{last} & {condition}", [update])

    def _branches(
        self, case: _Case, scope: Scope | None, resets: Sequence[str]
    ) -> list[tuple[str, str, str]]:
        """The condition of each, how many are open, and its update."""
        roots = [part for ok, new in case.branches for part in (ok, case.ties, *new.values())]
        texts, found = iter(self.expressions(roots, scope)), []
        for _, updates in case.branches:
            condition, ties = next(texts), next(texts)
            parts = [*(f"({name}'={next(texts)})" for name in updates), *resets]
            found.append((condition, ties, " & ".join(parts) or "true"))
        return found

    def _command(self, turn: int, kind: str, guard: str, outcomes: Sequence[str]) -> str:
        self.actions[turn][f"[{kind}{turn}]"] = None
        return f"[{kind}{turn}] {guard} ->\n      " + "\n    + ".join(outcomes) + ";"

    def players(self) -> Iterator[str]:
        for number, side in enumerate(self.game.sides):
            actions = [action for player in side for action in self.actions[player]]
            yield f"player side{number} {', '.join(actions + ['[rest]'] * (number == 0))} endplayer"


def _outcomes(branches: Sequence[tuple[str, str, str]], weight: int, whole: int) -> list[str]:
    return [f"({ok} ? {weight}/({whole}*{ties}) : 0) : {update}" for ok, ties, update in branches]


_HEAD = """\
// The variant {title}, generated by rulespec. Do not edit.
//
// pA_B is the progress of a piece of player A; a player's pieces are kept in ascending order.
// c_NAME is a counter, and cA_NAME is one of player A. Any other variable serves within a step.
// "wonA": the side of player A is the first to finish. "over": the game has ended.
// "rolls": each step of the game counts 1.
{seats}

{kind}
"""


def prism_source(rules: Rules, title: str, seats: Sequence[Seat], start: Position[int]) -> str:
    game, players = _Game(rules, start), rules.board.players
    writer = _Writer(game, seats)
    conditions = [Scene(rules, game.position).over, *map(game.won, players)]
    _refuse_foreign(conditions)
    _refuse_large(staged(conditions, inf).size)
    over, *won = writer.expressions(conditions)
    commands = [command for player in players for command in writer.commands(player)]
    choosing = sum(any(seats[player] is None for player in side) for side in game.sides)
    # As text, a name can hold nothing that would end the comment.
    names = [f"// Player {p}: {ascii(s.name) if s else 'chooses'}" for p, s in enumerate(seats)]
    kind = ("dtmc", "mdp", "smg")[min(choosing, 2)]
    parts = [
        [_HEAD.format(title=title, seats="\n".join(names), kind=kind).rstrip()],
        list(writer.players()) if kind == "smg" else [],
        [*writer.formulas, f"formula over = {over};"],
        [
            "module game",
            *(f"  {line}" for line in [*writer.declarations(), *commands, "[rest] over -> true;"]),
            "endmodule",
        ],
        ['label "over" = over;', *(f'label "won{p}" = {won[p]};' for p in players)],
        ['rewards "rolls"', *(f"  [roll{player}] true : 1;" for player in players), "endrewards"],
    ]
    return "\n\n".join("\n".join(part) for part in parts if part) + "\n"
