"""Terms as SMT-LIB 2. Z3 reads the same text that certificates hold."""

from collections.abc import Sequence

from rulespec.terms.bits import BitWriter
from rulespec.terms.graph import walk
from rulespec.terms.term import Bool, Term, Value

_COMMON = {"where": "ite", "eq": "=", "not": "not", "and": "and", "or": "or"}


class SmtWriter(BitWriter):
    def __init__(self) -> None:
        super().__init__()
        self._roots: list[Value] = []  # names go by `id`, so their terms must stay alive

    def sort(self, term: Term) -> str:
        return "Bool" if term.is_bool else f"(_ BitVec {self.width(term)})"

    def constant(self, value: int, width: int) -> str:
        return f"(_ bv{value % (1 << width)} {width})"

    def resize(self, name: str, old: int, new: int, signed: bool) -> str:
        if new < old:
            return f"((_ extract {new - 1} 0) {name})"
        return f"((_ {'sign' if signed else 'zero'}_extend {new - old}) {name})"

    def operation(self, op: str, width: int, *operands: str) -> str:
        return f"({_COMMON.get(op, 'bvurem' if op == 'mod' else 'bv' + op)} {' '.join(operands)})"

    def declaration(self, variable: Term) -> str:
        name = self.names[id(variable)] = variable.name
        return f"(declare-const {name} {self.sort(variable)})\n(assert {self.in_range(variable)})\n"

    def in_range(self, variable: Term) -> str:
        width, at_most = self.width(variable), "sle" if variable.low < 0 else "ule"
        above = self.operation(at_most, width, self.constant(variable.low, width), variable.name)
        below = self.operation(at_most, width, variable.name, self.constant(variable.high, width))
        return f"(and {above} {below})"

    def define(self, roots: Sequence[Value]) -> str:
        """The commands that introduce whatever is new under the roots."""
        self._roots += roots
        return "".join(map(self._definition, walk(roots, self.names)))

    def _definition(self, term: Term) -> str:
        if term.op == "var":
            return self.declaration(term)
        name = self.names[id(term)] = f"t{len(self.names)}"
        return f"(define-fun {name} () {self.sort(term)} {self.expression(term)})\n"

    def formula(self, condition: Bool) -> str:
        return self.names[id(condition)] if isinstance(condition, Term) else str(condition).lower()


def script(formula: Bool) -> str:
    """The commands that assert a formula, with its variables in their ranges."""
    writer = SmtWriter()
    definitions = writer.define([formula])
    return f"(set-logic QF_BV)\n{definitions}(assert {writer.formula(formula)})\n"
