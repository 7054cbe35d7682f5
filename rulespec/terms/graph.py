"""Walking and rewriting term graphs."""

from collections.abc import Callable, Container, Iterable, Iterator
from functools import reduce
from operator import is_, or_
from typing import Any

from rulespec.support.budget import checkpoint
from rulespec.terms.term import CONSTRUCTORS, Bool, Term, Value, not_


def walk(roots: Iterable[Value], known: Container[int] = (), mask: int = -1) -> list[Term]:
    """Every term under the roots, operands first, but for those whose `id` is known, and those that
    have no variable of the mask."""
    checkpoint()
    order: list[Term] = []
    seen: set[int] = set()
    stack: list[tuple[Term, Iterator[Value]]] = []
    rest = iter(roots)
    while True:
        for term in rest:
            if type(term) is not Term or not term.mask & mask:
                continue
            if (key := id(term)) not in seen and key not in known:
                seen.add(key)
                stack.append((term, rest))
                rest = iter(term.args)
                break
        else:
            if not stack:
                return order
            done, rest = stack.pop()
            order.append(done)


def size_of(*roots: Value) -> int:
    """How many terms are under the roots. It is much quicker than a walk."""
    seen: set[int] = set()
    level = {id(root): root for root in roots if type(root) is Term}
    while level:
        seen.update(level)
        level = {
            key: arg
            for term in level.values()
            for arg in term.args
            if type(arg) is Term and (key := id(arg)) not in seen
        }
    return len(seen)


def variables_of(roots: Iterable[Value]) -> list[Term]:
    return [term for term in walk(roots) if term.op == "var"]


class Substitution:
    """Puts values in the place of variables. Shared parts are rewritten only once.

    `rebuild`, if given, makes each term anew from its operator and its new operands.
    """

    def __init__(
        self,
        pairs: Iterable[tuple[Value, Value]],
        rebuild: Callable[[str, list[Any]], Value] | None = None,
    ) -> None:
        self.pairs = [(old, new) for old, new in pairs if isinstance(old, Term)]
        self._rebuild = rebuild
        self._new: dict[int, Value] = {id(old): new for old, new in self.pairs}
        self._mask = -1 if rebuild else reduce(or_, (old.mask for old, _ in self.pairs), 0)
        self._old: list[Term] = []  # so that no `id` is reused

    def __call__(self, root: Value) -> Any:
        new, rebuild = self._new, self._rebuild
        if type(root) is not Term or id(root) in new or not root.mask & self._mask:
            return new.get(id(root), root) if type(root) is Term else root
        order = walk([root], new, self._mask)
        self._old += order
        for term in order:
            args = [new.get(id(a), a) for a in term.args]
            if rebuild and args:
                new[id(term)] = rebuild(term.op, args)
            elif all(map(is_, args, term.args)):
                new[id(term)] = term
            else:
                new[id(term)] = CONSTRUCTORS[term.op](*args)
        return new[id(root)]


def assuming(part: Any, value: int) -> list[tuple[Value, Value]]:
    """The pairs that give a term a value. That of a condition also decides its opposite."""
    return [(part, value), *([(not_(part), not value)] if isinstance(value, bool) else [])]


def conjuncts(condition: Bool) -> list[Bool]:
    """The smallest parts whose conjunction is the condition."""
    parts: dict[int, Bool] = {}
    pending: list[Any] = [condition]
    while pending:
        part = pending.pop()
        if part is True or id(part) in parts:
            continue
        if part is not False and part.op == "and":
            pending.extend(part.args)
        elif part is not False and part.op == "not" and part.args[0].op == "or":
            pending.extend(map(not_, part.args[0].args))
        else:
            parts[id(part)] = part
    return list(parts.values())
