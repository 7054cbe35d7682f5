"""Terms evaluated on NumPy arrays, or on plain numbers, with nothing to compile."""

import operator
from collections.abc import Sequence
from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rulespec.support.budget import checkpoint
from rulespec.terms.graph import walk
from rulespec.terms.term import Bool, Int, Term, Value, any_of, bounds

Array = NDArray[Any]

_OPERATORS = {
    "and": operator.and_,
    "or": operator.or_,
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "mod": operator.mod,
    "eq": operator.eq,
    "le": operator.le,
    "div": operator.floordiv,
    "shr": operator.rshift,
    "xor": operator.xor,
}


def dtype_for(values: Sequence[Value]) -> np.dtype[Any]:
    """The narrowest signed type that holds all the values."""
    largest = max((max(high, -low - 1) for low, high in map(bounds, values)), default=0)
    return np.min_scalar_type(-largest - 1)


class Interpreter:
    def __init__(self, inputs: Sequence[Value], outputs: Sequence[Value]) -> None:
        self.inputs, self.outputs = inputs, outputs
        self.order = [term for term in walk(outputs) if term.op != "var"]
        kept = {*map(id, outputs)}
        #: For each term, the operands that no later one needs.
        self._spent: list[list[int]] = []
        low = high = 0
        for term in reversed(self.order):
            self._spent.append(spent := [])
            for arg in term.args:
                if isinstance(arg, int):
                    low, high = min(low, arg), max(high, arg)
                elif id(arg) not in kept:
                    kept.add(id(arg))
                    spent.append(id(arg))
        self._spent.reverse()
        self._dtype = dtype_for([*inputs, low, high, *(t for t in self.order if not t.is_bool)])

    def __call__(self, rows: Sequence[Any] | Array) -> list[Any]:
        """Each output, given an array or a number for each input."""
        values = {
            id(name): np.asarray(row, self._dtype)
            for name, row in zip(self.inputs, rows, strict=True)
        }
        for term, spent in zip(self.order, self._spent, strict=True):
            checkpoint()
            args = [values[id(a)] if type(a) is Term else a for a in term.args]
            values[id(term)] = term.array if term.op == "table" else self._apply(term.op, args)
            for key in spent:
                del values[key]
        return [values[id(out)] if isinstance(out, Term) else out for out in self.outputs]

    def _apply(self, op: str, args: list[Any]) -> Any:
        if op == "not":
            return ~args[0]
        if op in ("lookup", "ones"):
            found = args[0][args[1]] if op == "lookup" else np.bitwise_count(args[0])
            return found.astype(self._dtype)
        if op == "where":
            # Faster than np.where. If the difference wraps around, the sum wraps back.
            condition, then, otherwise = args
            gap = np.subtract(then, otherwise, dtype=self._dtype)
            return np.add(np.multiply(condition, gap), otherwise, dtype=self._dtype)
        return reduce(_OPERATORS[op], args)


def in_table(numbers: Sequence[Int], table: Array) -> Bool:
    """That the numbers are a column of the table. Shared terms make it a decision diagram."""
    if not numbers:
        return True
    return any_of(
        (numbers[0] == value) & in_table(numbers[1:], table[1:, table[0] == value])
        for value in np.unique(table[0]).tolist()
    )
