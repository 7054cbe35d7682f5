"""Reading and evaluating expressions: a subset of Python's syntax that never reaches `eval`.

Evaluation takes no short cuts, so one run on any position finds every mistake in the text.
"""

from __future__ import annotations

import ast
import operator
import warnings
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import reduce
from typing import Any, NamedTuple

from rulespec.support.errors import InputError, unknown_name
from rulespec.terms import (
    Bool,
    Int,
    Value,
    all_of,
    any_of,
    as_bool,
    as_int,
    bounds,
    implies,
    maximum,
    minimum,
    not_,
    total,
    where,
)

MAX_LENGTH = 4000
MAX_DEPTH = 100
MAX_WORK = 50_000
MAX_NUMBER = 10**9

_ARITHMETIC = {ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul}
_COMPARISONS = {
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}
_Items = list[tuple[Bool, Value]]  # each with the condition under which it takes part
_FOLDS: dict[str, Callable[[_Items], Value]] = {
    "any": lambda items: any_of([counts & as_bool(item) for counts, item in items]),
    "all": lambda items: all_of([not_(counts) | as_bool(item) for counts, item in items]),
    "sum": lambda items: total([where(counts, as_int(item), 0) for counts, item in items]),
}
_EXTREMES = {"min": minimum, "max": maximum}


class Function(NamedTuple):
    parameters: tuple[str, ...]
    call: Callable[..., Any]
    #: What a call counts for, against the limit on work.
    work: int = 1


_LOGIC = {
    "implies": Function(("a", "b"), lambda a, b: implies(as_bool(a), as_bool(b))),
    "abs": Function(("number",), lambda number: maximum(number, -number)),
}
#: The names that the language itself has.
KEYWORDS = (*_FOLDS, *_EXTREMES, *_LOGIC, "after", "range")
#: The functions that look back on a game. A scope's own function of such a name comes first.
MEMORY = ("previous", "ever", "times")


class Misuse(Exception):
    """A scope's objection to a name. The evaluation adds where it stands."""


class Recall(NamedTuple):
    """A call of one of `MEMORY`, in one round of the loops around it."""

    kind: str
    argument: ast.expr
    #: The variables of those loops that the argument uses.
    bound: Mapping[str, Int]
    #: Gives the argument's value in a scope.
    value_in: Callable[[Scope], Value]


class Scope(ABC):
    """What names mean. A value or a function's result is a number, a condition or a sequence."""

    largest: float = MAX_NUMBER

    @abstractmethod
    def value(self, name: str) -> Any:
        """None if there is no such value."""

    @abstractmethod
    def function(self, name: str) -> Function | None: ...

    @abstractmethod
    def constant(self, written: str) -> int | None:
        """What a name means that has no other meaning."""

    @abstractmethod
    def names(self) -> Iterable[str]:
        """Of all values and functions, to suggest one."""

    @abstractmethod
    def check_literal(self, parameter: str, number: int) -> None:
        """Raises `Misuse` if this number, written out, must be a slip."""

    @abstractmethod
    def later(self) -> Scope:
        """The scope inside `after`."""

    @abstractmethod
    def recall(self, call: Recall) -> Value: ...


class Expression:
    def __init__(self, text: str) -> None:
        if len(text) > MAX_LENGTH:
            raise InputError(f"the expression is longer than the limit of {MAX_LENGTH} characters")
        self.text = " ".join(text.split())
        self.tree = self._parsed()
        self.names = names_in(self.tree)

    def evaluate(self, scope: Scope) -> Value:
        return _Evaluation(self).value(self.tree, _Frame(scope, {}))

    def evaluate_argument(self, call: Recall, scope: Scope) -> Value:
        """That of one of its calls, apart from the evaluation which came across the call."""
        return _Evaluation(self).value(call.argument, _Frame(scope, {**call.bound}))

    def premise(self) -> str | None:
        """The `a` of an expression that is `implies(a, b)`."""
        match self.tree:
            case ast.Call(args=[premise, _]) if called(self.tree) == "implies":
                return ast.get_source_segment(self.text, premise)
        return None

    def error(self, node: ast.expr, message: str) -> InputError:
        encoded = self.text.encode()  # the parser counts bytes
        start, end = (len(encoded[:at].decode()) for at in (node.col_offset, node.end_col_offset))
        return self._pointing(message, start, end)

    def _pointing(self, message: str, start: int, end: int) -> InputError:
        left = max(0, start - 50)
        shown = self.text[left : start + 70]
        marks = "^" * max(1, min(end, start + 70) - start)
        return InputError(f"{message}\n  {shown}\n  {' ' * (start - left)}{marks}")

    def _parsed(self) -> ast.expr:
        too_deep = InputError(f"the expression is nested more than {MAX_DEPTH} levels deep")
        if not self.text:
            raise InputError("the expression is empty")
        if "#" in self.text:  # it would hide the lines that follow
            at = self.text.index("#")
            raise self._pointing("an expression cannot hold a comment", at, at + 1)
        try:
            with warnings.catch_warnings(action="ignore"):
                tree = ast.parse(self.text, mode="eval").body
        except (RecursionError, MemoryError):
            raise too_deep from None
        except (SyntaxError, ValueError) as error:
            at = (getattr(error, "offset", 0) or len(self.text) + 1) - 1
            hint = " (to compare, write ==)" if self.text[at : at + 1] == "=" else ""
            cause = getattr(error, "msg", str(error))
            raise self._pointing(f"cannot read the expression: {cause}{hint}", at, at + 1) from None
        level: list[ast.AST] = [tree]
        for _ in range(MAX_DEPTH):
            level = [child for node in level for child in ast.iter_child_nodes(node)]
        if level:
            raise too_deep
        return tree


def names_in(node: ast.AST) -> set[str]:
    return {part.id.lower() for part in ast.walk(node) if isinstance(part, ast.Name)}


def free_names(node: ast.AST) -> set[str]:
    """Those that no loop gives their meaning."""
    if isinstance(node, ast.Name):
        return {node.id.lower()}
    if not isinstance(node, ast.GeneratorExp | ast.ListComp):
        return set[str]().union(*map(free_names, ast.iter_child_nodes(node)))
    names = free_names(node.elt)
    for loop in reversed(node.generators):
        names = names.union(*map(free_names, loop.ifs)) - free_names(loop.target)
        names |= free_names(loop.iter)
    return names


def called(node: ast.AST) -> str | None:
    """The name of the function, if the node is a call."""
    match node:
        case ast.Call(func=ast.Name(id=name)):
            return name.lower()
    return None


class _Frame(NamedTuple):
    scope: Scope
    #: The variables of the loops.
    bound: dict[str, Int]


class _Evaluation:
    def __init__(self, expression: Expression) -> None:
        self.error = expression.error
        self.work = 0

    def value(self, node: ast.expr, frame: _Frame) -> Value:
        self._spend(node, 1)
        result: Value = self._anything(node, frame)
        if isinstance(result, Sequence):
            hint = f"any(... for x in {ast.unparse(node)})"
            raise self.error(node, f"{ast.unparse(node)} is for loops, as in {hint}")
        if max(map(abs, bounds(result))) > frame.scope.largest:
            raise self.error(node, f"this can exceed the limit on numbers, {MAX_NUMBER:,}")
        return result

    def _anything(self, node: ast.expr, frame: _Frame) -> Any:
        try:
            return self._value(node, frame)
        except Misuse as misuse:
            raise self.error(node, str(misuse)) from None

    def number(self, node: ast.expr, frame: _Frame) -> Int:
        return as_int(self.value(node, frame))

    def truth(self, node: ast.expr, frame: _Frame) -> Bool:
        return as_bool(self.value(node, frame))

    def _spend(self, node: ast.expr, work: int) -> None:
        self.work += work
        if self.work > MAX_WORK:
            raise self.error(node, f"the loops here unroll to more than {MAX_WORK:,} operations")

    def _value(self, node: ast.expr, frame: _Frame) -> Any:
        match node:
            case ast.Constant(value=int(number)):
                return number
            case ast.Name():
                return self._name(node, frame)
            case ast.Call(func=ast.Name() as name, keywords=[]):
                return self._call(name, node, frame)
            case ast.BoolOp(op=op, values=operands):
                connect = all_of if isinstance(op, ast.And) else any_of
                return connect([self.truth(operand, frame) for operand in operands])
            case ast.UnaryOp(op=ast.Not(), operand=operand):
                return not_(self.truth(operand, frame))
            case ast.UnaryOp(op=ast.USub(), operand=operand):
                return -self.number(operand, frame)
            case ast.BinOp(op=ast.Mod(), left=left, right=right):
                divisor = self._constant(right, frame)
                if divisor < 1:
                    raise self.error(right, "% needs a positive number on its right")
                return self.number(left, frame) % divisor
            case ast.BinOp(op=op, left=left, right=right) if type(op) in _ARITHMETIC:
                return _ARITHMETIC[type(op)](self.number(left, frame), self.number(right, frame))
            case ast.Compare():
                return self._comparison(node, frame)
            case ast.IfExp(test=test, body=then, orelse=otherwise):
                branches = self.value(then, frame), self.value(otherwise, frame)
                return where(self.truth(test, frame), *branches)
        hint = "whole numbers, names, calls, + - * %, comparisons, and, or, not, and if-else"
        raise self.error(node, f"this is not part of the language, which has {hint}")

    def _name(self, node: ast.Name, frame: _Frame) -> Any:
        name = node.id.lower()
        if name in frame.bound:
            return frame.bound[name]
        if (value := frame.scope.value(name)) is not None:
            return value
        if function := _LOGIC.get(name) or frame.scope.function(name):
            raise Misuse(f"{name} is a function: write {_signature(name, function)}")
        if name in MEMORY:
            raise Misuse(f"{name} is a function: write {name}(expression)")
        if (constant := frame.scope.constant(node.id)) is not None:
            return constant
        raise Misuse(unknown_name("name", name, [*frame.bound, *frame.scope.names()]))

    def _comparison(self, node: ast.Compare, frame: _Frame) -> Bool:
        left, links = self.number(node.left, frame), []
        for op, operand in zip(node.ops, node.comparators, strict=True):
            if isinstance(op, ast.In | ast.NotIn) and operand is node.comparators[-1]:
                found = any_of([left == item for item in self._sequence(operand, frame)])
                links.append(found if isinstance(op, ast.In) else not_(found))
            elif type(op) in _COMPARISONS:
                right = self.number(operand, frame)
                links.append(_COMPARISONS[type(op)](left, right))
                left = right
            else:
                raise self.error(node, "compare with == != < <= > >=, or end on `in`")
        return all_of(links)

    def _call(self, function: ast.Name, node: ast.Call, frame: _Frame) -> Any:
        name, args = function.id.lower(), node.args
        if name == "after":
            if len(args) != 1:
                raise Misuse("after takes one expression")
            return self.value(args[0], frame._replace(scope=frame.scope.later()))
        if name == "range" and len(args) in (1, 2):
            return range(*[self._constant(end, frame) for end in args])
        if name in _FOLDS:
            if len(args) != 1:
                raise self.error(node, f"write {name}(... for p in players)")
            return _FOLDS[name](self._items(args[0], frame))
        if name in _EXTREMES:
            return reduce(_EXTREMES[name], self._contenders(node, frame))
        known = _LOGIC.get(name) or frame.scope.function(name)
        if known is None and name in MEMORY:
            return self._recall(name, args, frame)
        if known is None:
            if name in frame.scope.names():
                raise Misuse(f"{name} takes no arguments: write it without brackets")
            raise self.error(
                function, unknown_name("function", name, [*frame.scope.names(), *KEYWORDS, *MEMORY])
            )
        if len(args) != len(known.parameters):
            raise Misuse(f"write {_signature(name, known)}")
        self._spend(node, known.work)
        pairs = zip(known.parameters, args, strict=True)
        return known.call(*[self._argument(*pair, frame) for pair in pairs])

    def _recall(self, kind: str, args: list[ast.expr], frame: _Frame) -> Value:
        if len(args) != 1:
            raise Misuse(f"{kind} takes one expression")

        def value_in(scope: Scope) -> Value:
            return self.value(args[0], frame._replace(scope=scope))

        bound = {name: frame.bound[name] for name in sorted(free_names(args[0]) & {*frame.bound})}
        return frame.scope.recall(Recall(kind, args[0], bound, value_in))

    def _contenders(self, node: ast.Call, frame: _Frame) -> list[Int]:
        if len(node.args) != 1:
            values = [self.number(arg, frame) for arg in node.args]
        elif any(
            isinstance(n, ast.comprehension) and n.ifs for n in ast.iter_child_nodes(node.args[0])
        ):
            values = []
        else:
            values = [as_int(item) for _, item in self._items(node.args[0], frame)]
        if not values:
            raise self.error(node, "min and max need values, and their loops take no `if`")
        return values

    def _argument(self, parameter: str, node: ast.expr, frame: _Frame) -> Int:
        number = self.number(node, frame)
        if isinstance(getattr(node, "operand", node), ast.Constant) and isinstance(number, int):
            try:
                frame.scope.check_literal(parameter, number)
            except Misuse as misuse:
                raise self.error(node, str(misuse)) from None
        return number

    def _constant(self, node: ast.expr, frame: _Frame) -> int:
        value = self.number(node, frame)
        if not isinstance(value, int):
            raise self.error(node, "this must be a constant, not a value from the game")
        return value

    def _items(self, node: ast.expr, frame: _Frame) -> _Items:
        if not isinstance(node, ast.GeneratorExp | ast.ListComp):
            return [(True, item) for item in self._sequence(node, frame)]
        rounds = self._rounds(node.generators, frame, True)
        return [(counts, self.value(node.elt, inner)) for counts, inner in rounds]

    def _rounds(
        self, loops: Sequence[ast.comprehension], frame: _Frame, counts: Bool
    ) -> Iterator[tuple[Bool, _Frame]]:
        if not loops:
            yield counts, frame
            return
        loop = loops[0]
        if not isinstance(loop.target, ast.Name) or len(loops) > 8:
            raise self.error(loop.target, "a loop takes one name, and at most 8 loops nest")
        for item in self._sequence(loop.iter, frame):
            inner = frame._replace(bound={**frame.bound, loop.target.id.lower(): item})
            tests = [self.truth(test, inner) for test in loop.ifs]
            yield from self._rounds(loops[1:], inner, all_of([counts, *tests]))

    def _sequence(self, node: ast.expr, frame: _Frame) -> Sequence[Int]:
        if isinstance(node, ast.Tuple | ast.List | ast.Set):
            items: Any = [self.number(element, frame) for element in node.elts]
        elif not isinstance(items := self._anything(node, frame), Sequence):
            raise self.error(node, "expected players, places(p), range(a, b) or a list")
        self._spend(node, len(items))
        return list(items)


def _signature(name: str, function: Function) -> str:
    return f"{name}({', '.join(function.parameters)})"
