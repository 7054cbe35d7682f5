"""The term graph: one node class, and constructors that fold what is already known.

Equal terms are the same object, and every number knows its range. Back ends derive their bit
widths from those ranges, so nothing can overflow.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import lru_cache, partial
from operator import attrgetter
from threading import RLock
from typing import Any, NoReturn, TypeAlias
from weakref import ref
from zlib import crc32

from rulespec.support.budget import checkpoint


class Term:
    """A number or truth value that depends on variables."""

    __slots__ = (
        "__weakref__",
        "args",
        "array",
        "high",
        "is_bool",
        "low",
        "mask",
        "name",
        "op",
        "rank",
    )

    op: str
    args: tuple[Value, ...]
    name: str
    low: int
    high: int
    is_bool: bool
    # A hash of the structure. Operands are ordered by it, so that a formula looks the same in
    # every run, and the same as its mirror image under a renaming of players or pieces.
    rank: int
    #: A bit for each variable under it. Variables may share one.
    mask: int
    #: Only a table has this.
    array: Any

    def __add__(self, other: Int) -> Int:
        return total((self, other))

    def __sub__(self, other: Int) -> Int:
        return subtract(self, other)

    def __rsub__(self, other: Int) -> Int:
        return subtract(other, self)

    def __neg__(self) -> Int:
        return subtract(0, self)

    def __mul__(self, other: Int) -> Int:
        return multiply(self, other)

    def __mod__(self, divisor: int) -> Int:
        return modulo(self, divisor)

    def __eq__(self, other: Value) -> Bool:  # type: ignore[override]
        return equal(self, other)

    def __ne__(self, other: Value) -> Bool:  # type: ignore[override]
        return not_(equal(self, other))

    def __le__(self, other: Int) -> Bool:
        return at_most(self, other)

    def __ge__(self, other: Int) -> Bool:
        return at_most(other, self)

    def __lt__(self, other: Int) -> Bool:
        return not_(at_most(other, self))

    def __gt__(self, other: Int) -> Bool:
        return not_(at_most(self, other))

    def __and__(self, other: Bool) -> Bool:
        return all_of((self, other))

    def __or__(self, other: Bool) -> Bool:
        return any_of((self, other))

    __radd__, __rmul__, __rand__, __ror__ = __add__, __mul__, __and__, __or__

    # `x in {1, 2}` would be silently false if terms could be hashed; tables use `id(term)`.
    __hash__ = None  # type: ignore[assignment]

    def __bool__(self) -> NoReturn:
        raise TypeError(
            "a game value has no single truth value: in place of `and`, `or`, `not`, `if` and "
            "`in`, write &, |, not_(x), where(c, a, b) and among(x, values)"
        )

    def __invert__(self) -> NoReturn:
        raise TypeError("write not_(x) in place of ~x, which is -2 for a plain True")

    def __repr__(self) -> str:
        return self.name or f"<{self.op} term>"


Int: TypeAlias = int | Term
Bool: TypeAlias = bool | Term
Value: TypeAlias = int | Term

_interned: dict[tuple[Any, ...], ref[Term]] = {}
_interning = RLock()  # proofs run in threads, and must agree on the one term
_rank = attrgetter("rank")
_MASK_BITS = 239


@lru_cache(1024)
def _rank_of(op: str, name: str) -> int:
    return crc32((op + name).encode())


def _forget(key: tuple[Any, ...], dead: ref[Term]) -> None:
    with _interning:
        if _interned.get(key) is dead:
            del _interned[key]


def _node(op: str, args: tuple[Value, ...], span: tuple[int, int] | None, name: str = "") -> Term:
    """The one term with these parts. `span` is its range, or None for a truth value.

    Tracing spends most of its time here, which is why the table is no `WeakValueDictionary`.
    """
    key = (op, name, span, *[id(a) if type(a) is Term else (a,) for a in args])
    if (known := _interned.get(key)) is not None and (term := known()) is not None:
        return term
    checkpoint()
    new = Term()
    new.op, new.args, new.name, new.is_bool = op, args, name, span is None
    new.low, new.high = span or (0, 1)
    ranks, mask = [_rank_of(op, name)], 1 << _rank_of(op, name) % _MASK_BITS if name else 0
    for arg in args:
        if type(arg) is Term:
            ranks.append(arg.rank)
            mask |= arg.mask
        else:
            ranks.append(arg)  # type: ignore[arg-type]
    new.rank, new.mask = hash(tuple(ranks)), mask
    with _interning:
        if (known := _interned.get(key)) is not None and (term := known()) is not None:
            return term
        _interned[key] = ref(new, partial(_forget, key))
    return new


def variable(name: str, low: int, high: int) -> Int:
    """An unknown number from `low` to `high`."""
    return low if low == high else _node("var", (), (low, high), name)


def bounds(value: Value) -> tuple[int, int]:
    return (value.low, value.high) if isinstance(value, Term) else (value, value)


def is_bool(value: Value) -> bool:
    return value.is_bool if isinstance(value, Term) else isinstance(value, bool)


def _number(value: Value) -> Int:
    """As in Python, a truth value counts as 0 or 1."""
    if isinstance(value, Term):
        return where(value, 1, 0) if value.is_bool else value
    if not isinstance(value, int):
        raise TypeError(f"a game value is a whole number, and cannot be combined with {value!r}")
    return int(value)


def _not_a_condition(value: object) -> TypeError:
    return TypeError(f"expected a condition such as `x > 0`, found {value!r}")


def not_(value: Bool) -> Bool:
    if isinstance(value, bool):
        return not value
    if not is_bool(value):
        raise _not_a_condition(value)
    return value.args[0] if value.op == "not" else _node("not", (value,), None)  # type: ignore[return-value]


def _connect(op: str, decisive: bool, values: Iterable[Bool]) -> Bool:
    operands: dict[int, Term] = {}
    for value in values:
        if value is decisive:
            return decisive
        if type(value) is not bool:
            if type(value) is not Term or not value.is_bool:
                raise _not_a_condition(value)
            operands[id(value)] = value
    if len(operands) < 2:
        return operands.popitem()[1] if operands else not decisive
    if any(term.op == "not" and id(term.args[0]) in operands for term in operands.values()):
        return decisive
    return _node(op, tuple(sorted(operands.values(), key=_rank)), None)


def all_of(conditions: Iterable[Bool]) -> Bool:
    return _connect("and", False, conditions)


def any_of(conditions: Iterable[Bool]) -> Bool:
    return _connect("or", True, conditions)


def where(condition: Bool, then: Any, otherwise: Any) -> Any:
    """`then if condition else otherwise`, for numbers and for truth values."""
    if isinstance(condition, bool):
        return then if condition else otherwise
    if not is_bool(condition):
        raise _not_a_condition(condition)
    if condition.op == "not":
        return where(not_(condition), otherwise, then)
    if is_bool(then) and is_bool(otherwise):
        return _either(condition, then, otherwise)
    if type(otherwise) is Term and otherwise.op == "where" and otherwise.args[0] is condition:
        otherwise = otherwise.args[2]
    if type(then) is Term and then.op == "where" and then.args[0] is condition:
        then = then.args[1]
    then, otherwise = _number(then), _number(otherwise)
    (low, high), (other_low, other_high) = bounds(then), bounds(otherwise)
    if then is otherwise or low == high == other_low == other_high:
        return then
    if condition.op == "le":  # so that the range of a minimum or a maximum is tight
        high = min(high, _limit_on(then, condition, high))
        other_low = max(other_low, _limit_on(otherwise, condition, other_low - 1) + 1)
    span = min(low, other_low), max(high, other_high)
    return _node("where", (condition, then, otherwise), span)


def _limit_on(value: Int, comparison: Term, default: int) -> int:
    """The n for which the comparison says `value <= n`, if there is one."""
    left, right = comparison.args
    if type(right) is not int or type(value) is not Term:
        return default
    if value.op == "add" and len(value.args) == 2 and type(shift := value.args[1]) is int:
        return right + shift if value.args[0] is left else default
    return right if value is left else default


def _either(condition: Term, then: Bool, otherwise: Bool) -> Bool:
    if then is otherwise:
        return then
    if then is True:
        return condition | otherwise
    if otherwise is True:
        return not_(condition) | then
    return (condition & then) | (not_(condition) & otherwise)


def total(values: Iterable[Value]) -> Int:
    """The sum. Unlike a chain of `+`, it does not depend on the order of the values."""
    constant = 0
    terms: list[Term] = []
    for value in values:
        number = value if type(value) is int else _number(value)
        if isinstance(number, Term):
            terms.append(number)
        else:
            constant += number
    if len(terms) < 2 and not (terms and constant):
        return terms[0] if terms else constant
    span = constant + sum(t.low for t in terms), constant + sum(t.high for t in terms)
    terms.sort(key=_rank)
    return _node("add", (*terms, constant) if constant else tuple(terms), span)


def subtract(left: Int, right: Int) -> Int:
    left, right = _number(left), _number(right)
    if not isinstance(right, Term):
        return left + -right
    if left is right:
        return 0
    low, high = bounds(left)
    return _node("sub", (left, right), (low - right.high, high - right.low))


def multiply(left: Int, right: Int) -> Int:
    left, right = _number(left), _number(right)
    corners = [a * b for a in bounds(left) for b in bounds(right)]
    if min(corners) == max(corners):
        return corners[0]
    return _node("mul", (left, right), (min(corners), max(corners)))


def modulo(value: Int, divisor: int) -> Int:
    if type(divisor) is not int or divisor < 1:
        raise TypeError("% takes a positive constant on its right")
    value = _number(value)
    low, high = bounds(value)
    laps = low // divisor
    value = value - laps * divisor  # back ends disagree on negative operands, so we have none
    if high // divisor == laps:
        return value
    if high // divisor == laps + 1:
        wrapped: Int = where(value < divisor, value, value - divisor)
        return wrapped
    return 0 if divisor == 1 else _node("mod", (value, divisor), (0, divisor - 1))


def equal(left: Value, right: Value) -> Bool:
    if is_bool(left) and is_bool(right):
        return where(left, right, not_(right))  # type: ignore[arg-type,no-any-return]
    left, right = _number(left), _number(right)
    (low, high), (other_low, other_high) = bounds(left), bounds(right)
    if high < other_low or other_high < low:
        return False
    if left is right or low == high == other_low == other_high:
        return True
    if not isinstance(left, Term) or (isinstance(right, Term) and right.rank < left.rank):
        left, right = right, left
    return _compare("eq", equal, left, right)


def at_most(left: Int, right: Int) -> Bool:
    left, right = _number(left), _number(right)
    (low, high), (other_low, other_high) = bounds(left), bounds(right)
    if high <= other_low or left is right:
        return True
    if low > other_high:
        return False
    if not isinstance(left, Term):
        return not_(at_most(right, left - 1))
    if not isinstance(right, Term) and right == low:
        return equal(left, right)
    return _compare("le", at_most, left, right)


def _compare(op: str, again: Callable[[Int, Int], Bool], left: Any, right: Int) -> Bool:
    """Against a constant, look through what only shifts a value or chooses between constants."""
    if not isinstance(right, Term):
        if left.op == "add" and len(left.args) == 2 and type(left.args[1]) is int:
            return again(left.args[0], right - left.args[1])
        if left.op == "where" and type(left.args[1]) is type(left.args[2]) is int:
            condition, then, otherwise = left.args
            return _either(condition, again(then, right), again(otherwise, right))
    return _node(op, (left, right), None)


#: How to build each kind of term from new operands.
CONSTRUCTORS: dict[str, Callable[..., Value]] = {
    "not": not_,
    "and": lambda *args: all_of(args),
    "or": lambda *args: any_of(args),
    "where": where,
    "add": lambda *args: total(args),
    "sub": subtract,
    "mul": multiply,
    "mod": modulo,
    "eq": equal,
    "le": at_most,
}
