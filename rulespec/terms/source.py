"""Terms as statements of Python, JavaScript, C, Java or PRISM."""

from collections import Counter
from collections.abc import Sequence
from itertools import count
from math import inf
from typing import NamedTuple

from rulespec.terms.graph import walk
from rulespec.terms.term import Term, Value, bounds

_DEEPEST = 16  # parsers limit how far brackets nest


class Dialect(NamedTuple):
    truth: tuple[str, str]
    negation: str
    conditional: str
    assignment: str
    infix: dict[str, str]
    #: For a language whose plain integers have 32 bits: a cast to a wider type, and its assignment.
    wide: tuple[str, str] | None = None
    #: How to write a variable, a named number, a named truth value, and a number beyond 32 bits.
    variable: str = "{}"
    names: tuple[str, str] = ("t{}", "t{}")
    large: str = "{}"
    #: For a language that limits a function's size: about how long an expression may get.
    longest: float = inf
    #: For a language that has no operator for it.
    modulo: str = ""


_INFIX = {"add": "+", "sub": "-", "mul": "*", "mod": "%", "eq": "==", "le": "<="}
_CURLY = _INFIX | {"and": "&&", "or": "||"}

PYTHON = Dialect(
    ("False", "True"),
    "(not {})",
    "({1} if {0} else {2})",
    "{} = {}",
    _INFIX | {"and": "and", "or": "or"},
)
JAVASCRIPT = Dialect(
    ("false", "true"), "!{}", "({} ? {} : {})", "const {} = {};", _CURLY | {"eq": "==="}
)
C = Dialect(
    ("0", "1"),
    "(!{})",
    "({} ? {} : {})",
    "const int {} = {};",
    _CURLY,
    ("(long long){}", "const long long {} = {};"),
)
#: Its values are in an object `s`, so that the statements may be spread over many methods.
JAVA = Dialect(
    ("false", "true"),
    "!{}",
    "({} ? {} : {})",
    "{} = {};",
    _CURLY,
    ("(long) {}", "{} = {};"),
    variable="s.{}",
    names=("s.n[{}]", "s.b[{}]"),
    large="{}L",
    longest=1500,
)
#: Its formulas are macros, so naming a term saves text, and no work.
PRISM = Dialect(
    ("false", "true"),
    "(!{})",
    "({} ? {} : {})",
    "formula {} = {};",
    _INFIX | {"eq": "=", "and": "&", "or": "|"},
    modulo="mod({}, {})",
)


class Scope:
    """A block of source. What is used twice gets a name; the rest is written where it is used,
    so that `and`, `or` and the conditional skip what they do not need."""

    def __init__(self, dialect: Dialect, outer: "Scope | None" = None) -> None:
        self.dialect = dialect
        self._names: dict[int, str] = dict(outer._names) if outer else {}
        self._serial: count[int] = outer._serial if outer else count()
        self.statements: list[str] = []

    def compute(self, roots: Sequence[Value]) -> list[str]:
        """An expression for each root, valid after `statements`."""
        order = walk(roots, self._names)
        uses = Counter(map(id, [*roots, *(arg for term in order for arg in term.args)]))
        inline: dict[int, tuple[str, int]] = {}

        def take(value: Value) -> tuple[str, int]:
            if isinstance(value, Term):
                return inline.get(id(value)) or (self._names[id(value)], 0)
            return self._constant(value), 0

        for term in order:
            if term.op == "var":
                self._names[id(term)] = self.dialect.variable.format(term.name)
                continue
            # The shortest first, where that cannot change the meaning: it may spare the rest.
            operands = list(map(take, term.args))
            if term.op in ("and", "or"):
                operands.sort(key=lambda operand: len(operand[0]))
            texts, assignment = [text for text, _ in operands], self.dialect.assignment
            if self.dialect.wide and _overflows_32_bits(term):
                cast, assignment = self.dialect.wide
                texts[0] = cast.format(texts[0])
            text = self._operation(term.op, self._shortened(term, texts, assignment))
            depth = 1 + max(depth for _, depth in operands)
            if uses[id(term)] > 1 or depth > _DEEPEST or len(text) > self.dialect.longest:
                self._names[id(term)] = self._named(term, text, assignment)
            else:
                inline[id(term)] = text, depth
        return [take(root)[0] for root in roots]

    def rename(self, term: Term, text: str) -> None:
        """From now on, this text stands for the term."""
        self._names[id(term)] = text

    def _constant(self, value: int) -> str:
        if isinstance(value, bool):
            return self.dialect.truth[value]
        text = self.dialect.large.format(value) if abs(value) >= 2**31 else str(value)
        return f"({text})" if value < 0 else text

    def _named(self, term: Term, text: str, assignment: str) -> str:
        name = self.dialect.names[term.is_bool].format(next(self._serial))
        self.statements.append(assignment.format(name, text))
        return name

    def _shortened(self, term: Term, operands: list[str], assignment: str) -> list[str]:
        """A chain that is too long, with its beginning worked out in statements of their own."""
        if term.op not in ("and", "or", "add"):
            return operands
        chain, length = list[str](), 0
        for operand in operands:
            if length > self.dialect.longest:
                chain, length = [self._named(term, self._operation(term.op, chain), assignment)], 0
            chain.append(operand)
            length += len(operand)
        return chain

    def _operation(self, op: str, operands: list[str]) -> str:
        if op == "not":
            return self.dialect.negation.format(*operands)
        if op == "where":
            return self.dialect.conditional.format(*operands)
        if op == "mod" and self.dialect.modulo:
            return self.dialect.modulo.format(*operands)
        return "(" + f" {self.dialect.infix[op]} ".join(operands) + ")"


def _overflows_32_bits(term: Term) -> bool:
    """A sum can do so halfway, though its result fits."""
    parts = term.args if term.op == "add" else [term]
    return sum(max(map(abs, bounds(part))) for part in parts) >= 2**31
