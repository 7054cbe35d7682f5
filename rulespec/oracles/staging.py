"""Keeping a term graph small for a reader that expands each shared part wherever it is used.

Large shared parts are worked out beforehand, in stages, and kept in registers.
"""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from rulespec.terms import Term, Value
from rulespec.terms.graph import walk

_DEEPEST = 80  # Storm's evaluator limits how far expressions nest


class Register(NamedTuple):
    term: Term
    #: From 1. It reads only registers of earlier stages.
    stage: int


class Staging(NamedTuple):
    #: Each after those that it reads.
    registers: list[Register]
    #: How many operators and operands there are, when all is expanded.
    size: int

    @property
    def stages(self) -> int:
        return max((register.stage for register in self.registers), default=0)


class _Tree(NamedTuple):
    size: int = 1
    depth: int = 0
    #: The last stage whose registers it reads.
    stage: int = 0


def staged(roots: Sequence[Value], largest_shared: float) -> Staging:
    order = walk(roots)
    uses = Counter(map(id, [*roots, *(arg for term in order for arg in term.args)]))
    trees: dict[int, _Tree] = {}
    registers, size = [], 0
    for term in (term for term in order if term.args):
        sizes, depths, stages = zip(*(trees.get(id(a), _Tree()) for a in term.args), strict=True)
        tree = _Tree(1 + sum(sizes), len(term.args) + max(depths) - 1, max(stages))
        if tree.depth > _DEEPEST or (uses[id(term)] > 1 and tree.size > largest_shared):
            registers.append(Register(term, tree.stage + 1))
            size += tree.size
            tree = _Tree(stage=tree.stage + 1)
        trees[id(term)] = tree
    return Staging(registers, size + sum(trees.get(id(root), _Tree()).size for root in roots))
