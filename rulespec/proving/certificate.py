"""A proof as plain SMT-LIB 2, for another solver to confirm. Every file must be unsatisfiable.

The files state the induction whole: for all movers and pieces at once, with none of the case
splits and symmetry that make our own proofs fast.
"""

from collections.abc import Iterator, Sequence

from rulespec.model import Model
from rulespec.position import Position
from rulespec.proving import counting
from rulespec.proving.induction import Proof
from rulespec.terms import Bool, Term, Value, all_of
from rulespec.terms.graph import walk
from rulespec.terms.smtlib import SmtWriter


def obligations(
    model: Model, start: Position[int], goal: Bool, on_step: bool, proof: Proof
) -> Iterator[tuple[str, str]]:
    """The name and the text of each file."""
    invariant = all_of(lemma.holds(model.before) for lemma in proof.invariant)

    file = _File(model, invariant, "The opening meets the invariant.")
    yield "opening", file.asserting(f"(not {file.invariant(start.flat())})")

    file = _File(model, invariant, "Every step keeps the invariant.")
    allowed, in_range = (
        file.named("allowed", model.allowed),
        file.named("in-range", model.stays_in_range),
    )
    kept = f"(and {in_range} {file.invariant(model.successor)})"
    yield "step", file.asserting(file.invariant(model.state), allowed, f"(not {kept})")

    file = _File(model, invariant, "Where the invariant holds, the claim does.")
    given = [file.invariant(model.state), file.named("breaks-claim", goal)]
    given += [file.named("allowed", model.allowed)] if on_step else []
    if not proof.cases:
        yield "claim", file.asserting(*given)
        return
    needs = file.named("needs", all_of(part for _, parts in proof.cases for part in parts))
    file.about = "A position that breaks the claim meets all that the case files assume of it."
    yield "claim", file.asserting(*given, f"(not {needs})")
    yield from _cases(model, proof.cases)


def _cases(model: Model, cases: Sequence[tuple[Bool, Sequence[Bool]]]) -> Iterator[tuple[str, str]]:
    for number, (case, parts) in enumerate(cases, 1):
        about = "One piece leads a queue, or the track is empty. By pigeonhole, one case holds."
        file = _File(
            model, True, about if case is not True else "Those assumptions are impossible."
        )
        yield (
            f"case-{number}",
            file.asserting(file.named("case", case), file.named("needs", all_of(parts))),
        )
    if len(cases) > 1:
        file = _File(model, True, "The cases take `right before` to mean the next ring field.")
        misjudged = counting.misjudged_neighbour(model.rules.board)
        yield "neighbours", file.asserting(file.named("misjudged", misjudged))


class _File:
    def __init__(self, model: Model, invariant: Bool, about: str) -> None:
        self.about, self.state, self.writer = about, model.state, SmtWriter()
        self.parts = [self.writer.define(model.state), self._function(invariant)]

    def _function(self, invariant: Bool) -> str:
        """The invariant takes a position's numbers, and includes their ranges."""
        inner, variables = SmtWriter(), [v for v in self.state if isinstance(v, Term)]
        inner.names = {id(v): v.name for v in variables}
        lets: list[str] = []
        for term in walk([invariant], inner.names):
            inner.names[id(term)] = f"i{len(lets)}"
            lets.append(f"  (let (({inner.names[id(term)]} {inner.expression(term)}))\n")
        parameters = " ".join(f"({v.name} {inner.sort(v)})" for v in variables)
        body = f"(and {' '.join(map(inner.in_range, variables))} {inner.formula(invariant)})"
        head = f"(define-fun invariant ({parameters}) Bool\n"
        return f"{head}{''.join(lets)}  {body}{')' * len(lets)})\n"

    def invariant(self, numbers: Sequence[Value]) -> str:
        self.parts.append(self.writer.define(numbers))
        pairs = [(v, n) for v, n in zip(self.state, numbers, strict=True) if isinstance(v, Term)]
        return (
            f"(invariant {' '.join(self.writer.sized(n, self.writer.width(v)) for v, n in pairs)})"
        )

    def named(self, name: str, condition: Bool) -> str:
        self.parts.append(self.writer.define([condition]))
        self.parts.append(f"(define-fun {name} () Bool {self.writer.formula(condition)})\n")
        return name

    def asserting(self, *formulas: str) -> str:
        head = f"; {self.about}\n(set-logic QF_BV)\n"
        return "".join([head, *self.parts, *(f"(assert {f})\n" for f in formulas), "(check-sat)\n"])
