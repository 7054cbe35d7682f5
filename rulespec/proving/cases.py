"""Splitting a formula about a step into cases, and dropping those that repeat.

A case fixes the mover and the choice, and renames the pieces so that the mover is player 0 and
the chosen piece its first. Renaming variables never changes whether a formula can be true, so no
symmetry is assumed: two cases merge only if they come out as the very same term.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from rulespec.model import Model
from rulespec.proving.simplifying import by_cases, is_wide, without_untouched
from rulespec.proving.solver import Example
from rulespec.terms import Bool, Term, Value, all_of, not_
from rulespec.terms.graph import Substitution, conjuncts, variables_of


def values_in(example: Example, roots: Sequence[Value]) -> Substitution:
    """Evaluates the roots. What the example leaves open takes its lowest value."""
    return Substitution((v, example.get(v.name, v.low)) for v in variables_of(roots))


class Case(NamedTuple):
    formula: Bool
    renamings: tuple[Substitution, ...] = ()
    #: More of the formula, which is seldom needed to show it impossible.
    rest: Bool = True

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

    def in_order(self, parts: list[Bool]) -> Bool:
        """That pieces which the parts treat alike stand in ascending order.

        Any solution can be brought into that order, so it loses none. Without it, Z3 tries every
        order of eight pieces in the goal.
        """
        known, links = set(map(id, parts)), []
        for places in self.model.before.pieces:
            for one, other in pairwise(places):
                swap = Substitution([(one, other), (other, one)])
                if all(id(swap(part)) in known for part in parts):
                    links.append(one <= other)
        return all_of(links)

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
                    passes = choice(mover(self.model.options.passes))
                    for part in _moving_or_passing(case, passes):
                        core, rest = without_untouched(part)
                        yield Case(self.simplified(core), (mover, choice), rest)


def _moving_or_passing(formula: Bool, passes: Bool) -> list[Bool]:
    """Apart, the moved piece simply stands on its target, and a pass changes nothing.

    That is worth a second question only for an invariant over many pieces.
    """
    if not isinstance(passes, Term) or not any(map(is_wide, conjuncts(formula))):
        return [formula]
    return [
        Substitution([(passes, value), (not_(passes), not value)])(formula) & (passes == value)
        for value in (False, True)
    ]
