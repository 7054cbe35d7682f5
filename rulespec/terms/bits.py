"""Terms as fixed-width machine arithmetic: what SMT-LIB and LLVM have in common."""

from abc import ABC, abstractmethod
from functools import reduce

from rulespec.support.budget import checkpoint
from rulespec.terms.term import Term, Value, bounds


def bits_for(low: int, high: int) -> int:
    """The width that holds a range: unsigned, or two's complement if it has negative values."""
    if low >= 0:
        return max(high.bit_length(), 1)
    return max((-low - 1).bit_length(), max(high, 0).bit_length()) + 1


class BitWriter(ABC):
    """Writes terms in a language of bit-vectors, each as wide as its range needs.

    Sums and products are computed modulo the width of their result. That is exact, because the
    result fits; comparisons and remainders widen their operands.
    """

    def __init__(self) -> None:
        self.names: dict[int, str] = {}

    def width_for(self, low: int, high: int) -> int:
        return bits_for(low, high)

    def width(self, value: Value) -> int:
        return self.width_for(*bounds(value))

    @abstractmethod
    def constant(self, value: int, width: int) -> str: ...

    @abstractmethod
    def resize(self, name: str, old: int, new: int, signed: bool) -> str: ...

    @abstractmethod
    def operation(self, op: str, width: int, *operands: str) -> str:
        """One of not, and, or, where, add, sub, mul, mod, eq, ule and sle."""

    def sized(self, value: Value, width: int) -> str:
        if not isinstance(value, Term):
            return self.constant(value, width)
        name, own = self.names[id(value)], self.width(value)
        return name if own == width else self.resize(name, own, width, value.low < 0)

    def expression(self, term: Term) -> str:
        """A term whose operands already have names."""
        checkpoint()
        op, args, width = term.op, term.args, self.width(term)
        if op in ("not", "and", "or"):
            return self.operation(op, 1, *[self.names[id(a)] for a in args])
        if op == "where":
            branches = [self.sized(a, width) for a in args[1:]]
            return self.operation(op, width, self.names[id(args[0])], *branches)
        if op in ("add", "sub", "mul"):
            operands = [self.sized(a, width) for a in args]
            return reduce(lambda a, b: self.operation(op, width, a, b), operands)
        low, high = min(bounds(a)[0] for a in args), max(bounds(a)[1] for a in args)
        common = self.width_for(low, high)
        if op == "le":
            op = "sle" if self.compares_signed(low, high, common) else "ule"
        result = self.operation(op, common, *[self.sized(a, common) for a in args])
        narrows = not term.is_bool and common != width
        return self.resize(result, common, width, False) if narrows else result

    def compares_signed(self, low: int, high: int, width: int) -> bool:
        return low < 0
