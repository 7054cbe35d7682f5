"""Splitting a formula about a step into cases, and dropping those that repeat.

A case fixes the mover and the choice, and renames the pieces so that the mover is player 0 and
the chosen piece its first. Renaming variables never changes whether a formula can be true, so no
symmetry is assumed: two cases merge only if they come out as the very same term.
"""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from rulespec.model import Model
from rulespec.proving.solver import Example
from rulespec.terms import Bool, Term, Value, where
from rulespec.terms.graph import Substitution, variables_of
from rulespec.terms.term import CONSTRUCTORS


def values_in(example: Example, roots: Sequence[Value]) -> Substitution:
    """Evaluates the roots. What the example leaves open takes its lowest value."""
    return Substitution((v, example.get(v.name, v.low)) for v in variables_of(roots))


class Case(NamedTuple):
    formula: Bool
    renamings: tuple[Substitution, ...] = ()

    def renamed(self, value: Value) -> Any:
        for renaming in self.renamings:
            value = renaming(value)
        return value

    def original(self, example: Example, variables: list[Term]) -> Example:
        """An example of this case, in the names of the whole formula."""
        stand_ins = [self.renamed(variable) for variable in variables]
        value = values_in(example, stand_ins)
        return {v.name: value(new) for v, new in zip(variables, stand_ins, strict=True)}


class Splitter:
    def __init__(self, model: Model) -> None:
        self.model = model
        self.movers = [self._mover(player) for player in model.rules.board.players]
        self.choices = [self._choice(choice) for choice in range(len(model.options.walks))]
        self.simplified = Substitution([], by_cases)

    def _mover(self, mover: int) -> Substitution:
        pieces = self.model.before.pieces
        rotated = pieces[-mover:] + pieces[:-mover]
        pairs = [
            pair for row in zip(pieces, rotated, strict=True) for pair in zip(*row, strict=True)
        ]
        return Substitution([(self.model.before.turn, mover), *pairs])

    def _choice(self, choice: int) -> Substitution:
        own = self.model.before.pieces[0]
        first, chosen = own[0], own[choice % len(own)]
        return Substitution([(self.model.choice, choice), (first, chosen), (chosen, first)])

    def mirror_images(self, parts: list[Bool]) -> list[list[Bool]]:
        """The parts with other pieces in the first one's role, which are as impossible."""
        swapped = [list(map(choice, parts)) for choice in self.choices]
        return [list(map(mover, image)) for image in swapped for mover in self.movers]

    def cases(self, formula: Bool) -> Iterator[Case]:
        """Different formulas, of which one can be true exactly if the whole can."""
        if not any(v is self.model.face or v is self.model.choice for v in variables_of([formula])):
            yield Case(formula)
            return
        seen: dict[int, Bool] = {}
        for mover in self.movers:
            for choice in self.choices:
                case = choice(mover(formula))
                if id(case) not in seen:
                    seen[id(case)] = case
                    yield Case(self.simplified(case), (mover, choice))


def by_cases(op: str, args: list[Any]) -> Value:
    """Compares `0 if captured else place` by cases.

    What is known of `place` before the step then appears unchanged after it, which makes
    induction over all pairs of pieces about three times faster.
    """
    shifts = op == "add" and len(args) == 2 and type(args[1]) is int
    for index, arg in enumerate(args if op in ("eq", "le") or shifts else ()):
        if type(arg) is Term and arg.op == "where":
            condition, then, otherwise = arg.args
            if type(then) is int and type(otherwise) is Term and otherwise.op in ("var", "add"):
                before, after = args[:index], args[index + 1 :]
                branches = [by_cases(op, [*before, part, *after]) for part in (then, otherwise)]
                lifted: Value = where(condition, *branches)  # type: ignore[arg-type]
                return lifted
    return CONSTRUCTORS[op](*args)
