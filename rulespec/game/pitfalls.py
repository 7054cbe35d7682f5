"""Expressions that evaluate, but cannot mean what they seem to.

A question that has one is refused. Rules keep their meaning, so that stored variants still play.
"""

import ast
from collections.abc import Collection, Iterator

from rulespec.expressions.language import called, names_in
from rulespec.game.board import Board
from rulespec.game.names import LETTERS
from rulespec.game.rules import COUNTERS
from rulespec.game.ruleset import Rules
from rulespec.game.vocabulary import (
    EXTRAS,
    FUNCTIONS,
    STEP_VALUES,
    GameExpression,
    is_about_step,
    parse,
)
from rulespec.support.errors import InputError

_Found = Iterator[tuple[ast.expr, str]]

#: The functions that read a position.
_READERS = {*FUNCTIONS} - {"field", "safe", "seen_by", "partners", "passes_over"}
_CHANGING = {"turn", "over", "pending", *COUNTERS, *_READERS}
#: These say where on the board, so they may well be compared with the position after the step.
_LOCATING = {"mover", "origin", "target"}
_CONSTANTS = ("pieces", "track", "goal", "last", "ring", "spacing")


def pitfalls(
    expression: GameExpression, rules: Rules, counters: Collection[str]
) -> Iterator[InputError]:
    """`counters` are those that the variant has, or any variant of its family."""
    nodes = [node for node in ast.walk(expression.tree) if isinstance(node, ast.expr)]
    loops = {
        loop.target.id.lower(): loop.iter
        for loop in ast.walk(expression.tree)
        if isinstance(loop, ast.comprehension) and isinstance(loop.target, ast.Name)
    }
    recalls = expression.recalls(rules.variant)
    if recalls and expression.on_step:
        ends = _end_before_step(expression.tree, recalls, rules.variant.play_on)
        yield from (
            expression.error(*pitfall) for pitfall in ends if _name(pitfall[0]) not in loops
        )
    letters = {*LETTERS.lower()} - {*counters, *loops}
    bound = {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
    hiding = {*LETTERS} & {name.upper() for name in (*counters, *bound)} - bound
    for node in nodes:
        found = [
            *_lacking_counter(node, {*counters, *loops}),
            *_step_inside_after(node, loops, {*rules.variant.counters}, recalls),
            *_number_as_condition(node, letters),
            *_unwrapped_player(node, loops, letters, len(rules.board.players)),
            *_field_off_the_track(node, rules.board),
            *_ring_word(node, rules, loops),
            *_hidden_letter(node, hiding),
        ]
        yield from (expression.error(*pitfall) for pitfall in found)


def refuse_pitfalls(expression: GameExpression, rules: Rules) -> None:
    for error in pitfalls(expression, rules, rules.counters):
        raise error


def _name(node: ast.AST) -> str | None:
    return node.id.lower() if isinstance(node, ast.Name) else None


def _number(node: ast.AST) -> int | None:
    is_number = isinstance(node, ast.Constant) and type(node.value) is int
    return getattr(node, "value") if is_number else None  # noqa: B009


def _lacking_counter(node: ast.expr, known: set[str]) -> _Found:
    if (name := _name(node)) in COUNTERS and name not in known:
        yield node, f"these rules have no counter {name}: {COUNTERS[name or '']}"


def _end_before_step(tree: ast.expr, recalls: Collection[ast.AST], play_on: bool) -> _Found:
    """`won(0) and not ever(captures)` looks like a position, but no step begins in it."""
    if any(is_about_step(node) for node in _outside(tree, recalls) if isinstance(node, ast.Name)):
        return
    for node in ends_outside_after(tree):
        if _name(node) == "over" or not play_on:
            why = "this looks back on steps, so names mean the position before a step"
            yield node, f"{why}: write after({ast.unparse(node)})"


def ends_outside_after(tree: ast.expr) -> list[ast.expr]:
    """Each `over` and `won(p)` that, of a step, means the position before it."""
    afters = [node for node in ast.walk(tree) if called(node) == "after"]
    return [n for n in _outside(tree, afters) if _name(n) == "over" or called(n) == "won"]


def recalls_positions_outside_after(tree: ast.expr) -> bool:
    """Whether an `ever` or `times` looks at positions, and so, of a step, not at that after it."""
    afters = [node for node in ast.walk(tree) if called(node) == "after"]
    return any(
        called(node) in ("ever", "times") and not parse(ast.unparse(node)).on_step
        for node in _outside(tree, afters)
    )


def _outside(node: ast.AST, calls: Collection[ast.AST]) -> Iterator[ast.expr]:
    """The parts that are in none of the calls."""
    if node not in calls:
        yield from [node] if isinstance(node, ast.expr) else ()
        for child in ast.iter_child_nodes(node):
            yield from _outside(child, calls)


def _step_inside_after(
    node: ast.expr, loops: dict[str, ast.expr], counters: set[str], recalls: Collection[ast.AST]
) -> _Found:
    """`after` changes the position, and not the step: there is no next roll to speak of."""
    if not (isinstance(node, ast.Call) and called(node) == "after"):
        return
    places = {name for name, over in loops.items() if called(over) == "places"}
    changing = _CHANGING | counters | places
    for part in (part for argument in node.args for part in _conditions(argument)):
        names = names_in(part)
        allowed = (
            _LOCATING if names & changing else {"mover"} if names & {*loops, *EXTRAS} else set()
        )
        allowed = allowed | {"roll"} if "origin" in names & allowed else allowed
        for name in _outside_readers(part, recalls):
            if _name(name) in {*STEP_VALUES} - allowed:
                instead = "write it outside"
                instead += "; for who rolls next, write after(turn)" * (_name(name) == "mover")
                yield name, f"after(...) does not reach the next step's {_name(name)}: {instead}"


def _conditions(node: ast.expr) -> Iterator[ast.expr]:
    """The parts that `and`, `or` and their kin connect."""
    parts: list[ast.expr]
    match node:
        case ast.BoolOp(values=parts):
            pass
        case ast.UnaryOp(op=ast.Not(), operand=operand):
            parts = [operand]
        case ast.IfExp(test=test, body=then, orelse=otherwise):
            parts = [test, then, otherwise]
        case ast.GeneratorExp() | ast.ListComp():
            parts = [node.elt, *(test for loop in node.generators for test in loop.ifs)]
        case ast.Call(args=parts) if called(node) in ("implies", "any", "all"):
            pass
        case _:
            yield node
            return
    for part in parts:
        yield from _conditions(part)


def _outside_readers(node: ast.AST, recalls: Collection[ast.AST]) -> Iterator[ast.Name]:
    if isinstance(node, ast.Name):
        yield node
    elif called(node) not in _READERS and node not in recalls:
        for child in ast.iter_child_nodes(node):
            yield from _outside_readers(child, recalls)


def _number_as_condition(node: ast.expr, letters: set[str]) -> _Found:
    for operand in node.values if isinstance(node, ast.BoolOp) else ():
        if _number(operand) is not None or _name(operand) in _CONSTANTS:
            yield operand, "this number is compared with nothing: write x in (5, 6), true or false"
        elif _name(operand) in letters:
            yield operand, "this player is compared with nothing: write mover in (A, B)"


def _unwrapped_player(
    node: ast.expr, loops: dict[str, ast.expr], letters: set[str], players: int
) -> _Found:
    """As an argument a computed player wraps around, but in a comparison it is a plain number."""

    def is_player(part: ast.expr) -> bool:
        if isinstance(part, ast.Call) and called(part) == "after":
            return all(map(is_player, part.args))
        name = _name(part) or ""
        return (
            _name(loops[name]) == "players"
            if name in loops
            else name in ("turn", "mover", *letters)
        )

    def is_shifted(part: ast.expr) -> bool:
        match part:
            case ast.BinOp(left=a, op=ast.Add() | ast.Sub(), right=b):
                return bool((is_player(a) and _number(b)) or (is_player(b) and _number(a)))
        return False

    match node:
        case ast.Compare(left=left, ops=[ast.Eq() | ast.NotEq() | ast.In() | ast.NotIn()]):
            for right in getattr(node.comparators[0], "elts", node.comparators):
                for one, other in ((left, right), (right, left)):
                    if is_shifted(one) and is_player(other):
                        instead = f"({ast.unparse(one)}) % {players}"
                        yield one, f"here a player does not wrap around: write {instead}"


def _field_off_the_track(node: ast.expr, board: Board) -> _Found:
    match node:
        case ast.Call(args=[_, place]) if called(node) == "field":
            if _name(place) == "last" or _number(place) not in (None, *range(1, board.track + 1)):
                yield place, f"only progress 1 to {board.track} is on a ring field"


def _hidden_letter(node: ast.expr, hiding: Collection[str]) -> _Found:
    """Names ignore letter case, so a counter or a loop of the user's can hide a player."""
    is_call = isinstance(node, ast.Call) and called(node) in FUNCTIONS
    parameters = FUNCTIONS[called(node) or ""].parameters if is_call else ()
    players = [
        a for p, a in zip(parameters, getattr(node, "args", ()), strict=False) if p == "player"
    ]
    if isinstance(node, ast.Compare) and {"turn", "mover"} & names_in(node):
        players = [node.left, *node.comparators]
    for name in (part for part in players if isinstance(part, ast.Name) and part.id in hiding):
        own = name.id.lower()
        yield (
            name,
            f"this is your own {own}, and no player: write {LETTERS.index(name.id)}, or {own}",
        )


def _ring_word(node: ast.expr, rules: Rules, loops: Collection[str]) -> _Found:
    if rules.variant.paths and _name(node) == "spacing" and "spacing" not in loops:
        yield node, "a board of paths has no spacing: write the number, or use seen_by"
