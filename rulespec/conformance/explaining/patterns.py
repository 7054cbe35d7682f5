"""The shortest condition that holds for the moves which an engine gets wrong, and for no others."""

import operator
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from rulespec.conformance.explaining.traits import LAST_RESORT, Trait
from rulespec.game.names import LETTERS
from rulespec.game.rule import listed
from rulespec.terms.arrays import Array

_MOST_TESTS = 4
_BEAM = 24
#: A clause beside others must account for so many wrong moves for each of its tests. Else it is
#: more likely to fit by chance.
_SUPPORT = 6

_RELATIONS: dict[str, tuple[Any, str, float]] = {
    "==": (operator.eq, "{}", 0),
    ">=": (operator.ge, "at least {}", 0.01),
    "<=": (operator.le, "at most {}", 0.01),
    "!=": (operator.ne, "other than {}", 0.02),
    "in": (np.isin, "{}", 0),
}


class Criterion(NamedTuple):
    """A trait compared with a number, or with some."""

    #: The trait's row in a table of values.
    row: int
    trait: Trait
    relation: str
    number: Any

    def holds(self, values: Array) -> Array:
        holds: Array = _RELATIONS[self.relation][0](values[self.row], self.number)
        return holds

    @property
    def cost(self) -> float:
        if self.relation == "in":
            return 1.25 + (self.trait.rank + len(self.number)) / 10
        if self.trait.is_number:
            return 1 + self.trait.rank / 10 + _RELATIONS[self.relation][2]
        return 1 + self.trait.rank / 10 + (0.03 if self.relation == "==" else 0)  # a denial

    @property
    def words(self) -> str:
        if not self.trait.is_number:
            return self.trait.clause(self.relation == "!=")
        numbers = self.number if self.relation == "in" else [self.number]
        amount = listed([LETTERS[n] for n in numbers] if self.trait.is_player else numbers, "or")
        words = self.trait.words.replace("player {}", "{}").replace(
            "{}", _RELATIONS[self.relation][1].format(amount), 1
        )
        return words.replace(" 0 of ", " none of ") if self.relation == "==" else words

    @property
    def expression(self) -> str | None:
        if (text := self.trait.expression) is None:
            return None
        is_compound = any(word in _outside_brackets(text) for word in (" and ", " if "))
        text = (
            f"({text})" if is_compound and (self.trait.is_number or self.relation == "==") else text
        )
        if self.trait.is_number:
            return f"{text} {self.relation} {self.number}"
        return text if self.relation == "!=" else f"not {text}"


def _outside_brackets(text: str) -> str:
    depth, kept = 0, ""
    for letter in text:
        depth += (letter == "(") - (letter == ")")
        kept += letter * (depth == 0)
    return kept


Conjunction = tuple[Criterion, ...]


class Pattern(NamedTuple):
    """It holds if all tests of one of its clauses do."""

    clauses: tuple[Conjunction, ...]
    #: Whether all moves that meet it were wrong. If not, it is only what the wrong ones share.
    exact: bool

    def holds(self, values: Array) -> Array:
        """For each column of the traits' values."""
        holds: Array = np.any([_all(clause, values) for clause in self.clauses], axis=0)
        return holds

    @property
    def tests(self) -> list[Criterion]:
        return [test for clause in self.clauses for test in clause]

    @property
    def cost(self) -> float:
        return sum(test.cost for test in self.tests)

    @property
    def words(self) -> str:
        return "; or when ".join(listed(t.words for t in c) for c in self.clauses if c)

    @property
    def expression(self) -> str | None:
        if any(test.expression is None for test in self.tests):
            return None
        return " or ".join(
            " and ".join(str(t.expression) for t in c) or "true" for c in self.clauses
        )


def _all(clause: Conjunction, values: Array) -> Array:
    holds: Array = np.all([np.ones(values.shape[1], bool), *(t.holds(values) for t in clause)], 0)
    return holds


def separating(
    traits: Sequence[Trait | None], values: Array, wrong: Array, most_clauses: int
) -> Pattern:
    """`values` has a row for each trait and a column for each move. A None is not to be used."""
    if wrong.all():
        return Pattern(((),), True)
    plain = [trait if trait and trait.rank < LAST_RESORT else None for trait in traits]
    clauses = _cover(plain, values, wrong, most_clauses, _MOST_TESTS)
    if len(clauses) > 1:  # a long clause may have taken parts of two short ones
        shorter = (_cover(plain, values, wrong, most_clauses, size) for size in (2, 3))
        clauses = min([clauses, *filter(None, shorter)], key=lambda c: Pattern(c, True).cost)
    if not clauses or len(clauses) > 2:
        clauses = _cover(traits, values, wrong, most_clauses, _MOST_TESTS) or clauses
    if clauses:
        return Pattern(clauses, True)
    return Pattern((_shared(plain, values, wrong) if wrong.sum() >= _SUPPORT else (),), False)


def _cover(
    traits: Sequence[Trait | None], values: Array, wrong: Array, most_clauses: int, most_tests: int
) -> tuple[Conjunction, ...]:
    """Clauses that no right move meets, and together the wrong ones; none if there are none."""
    clauses: list[Conjunction] = []
    left = wrong.copy()
    while left.any() and len(clauses) < most_clauses:
        kept = left | ~wrong
        clause = _best_clause(traits, values[:, kept], wrong[kept], most_tests)
        met = _all(clause, values) & left
        is_alone = not clauses and met.sum() == wrong.sum()
        if not clause or not (is_alone or met.sum() >= _SUPPORT * len(clause)):
            break
        clauses.append(clause)
        left &= ~met
    # A few may be another fault's, which this one explains by chance.
    return tuple(clauses) if left.sum() <= wrong.sum() // 100 else ()


def _tests(traits: Sequence[Trait | None], values: Array, wrong: Array) -> Iterator[Criterion]:
    varies = (values != values[:, :1]).any(axis=1)
    for row, trait in enumerate(traits):
        if trait is None or not varies[row]:
            continue
        if not trait.is_number:
            yield from (Criterion(row, trait, relation, 0) for relation in ("!=", "=="))
            continue
        seen, hit = (np.unique(some).tolist() for some in (values[row], values[row, wrong]))
        if not trait.has_order:  # there, -1 is for none
            hit = [number for number in hit if number >= 0]
        yield from (Criterion(row, trait, "==", number) for number in hit)
        if trait.has_order:
            yield from (Criterion(row, trait, ">=", number) for number in hit if number > seen[0])
            yield from (Criterion(row, trait, "<=", number) for number in hit if number < seen[-1])
            yield from (Criterion(row, trait, "!=", number) for number in {*seen} - {*hit})
        if 1 < len(hit) < min(len(seen), 4 if trait.has_order else 8):
            yield Criterion(row, trait, "in", tuple(hit))


def _best_clause(
    traits: Sequence[Trait | None], values: Array, wrong: Array, most_tests: int
) -> Conjunction:
    """One that no right move meets, and as many wrong ones as can be; none if there is none.

    This is a beam search by the information gained, as in Quinlan's FOIL.
    """
    tests = sorted(_tests(traits, values, wrong), key=lambda test: test.cost)
    if not tests:
        return ()
    table = np.array([test.holds(values) for test in tests])
    costs, parts = (
        np.array([t.cost for t in tests]),
        [_packed(table[:, s]) for s in (wrong, ~wrong)],
    )
    beam: list[tuple[int, ...]] = [()]
    best, best_score = beam[0], 0.0
    for size in range(1, most_tests + 1):
        hits, slips = (np.array([_counts(part, clause) for clause in beam]) for part in parts)
        cost = costs + np.array([[costs[list(clause)].sum()] for clause in beam])
        score = np.where(slips == 0, hits * _worth(cost), 0)
        if score.max() > best_score:
            parent, test = divmod(int(score.argmax()), len(tests))
            best, best_score = (*beam[parent], test), score.max()
        if best_score >= wrong.sum() * _worth(size + 1):
            break
        if not (beam := _promising(beam, hits, slips, wrong)):
            break
    return tuple(tests[number] for number in sorted(best))


def _worth(cost: Any) -> Any:
    """Of each wrong move that a clause accounts for."""
    return 1 - cost / 50


def _packed(table: Array) -> Array:
    """Each row as a set of bits."""
    padded = np.pad(table, ((0, 0), (0, -table.shape[1] % 64)))
    return np.packbits(np.ascontiguousarray(padded), axis=1).view(np.uint64)


def _counts(bits: Array, clause: tuple[int, ...]) -> Array:
    """For each test, how many moves meet it and the clause."""
    met = np.bitwise_and.reduce(bits[list(clause)], axis=0)
    counts: Array = np.bitwise_count(bits & met).sum(axis=1, dtype=np.int32)
    return counts


def _promising(
    beam: list[tuple[int, ...]], hits: Array, slips: Array, wrong: Array
) -> list[tuple[int, ...]]:
    gain = hits * np.log((hits + 1e-9) / (hits + slips + 1e-9) / wrong.mean()) * (slips > 0)
    found: dict[frozenset[int], tuple[int, ...]] = {}
    for merit in (np.where(hits == wrong.sum(), gain, 0), gain):
        useful = np.flatnonzero(merit > 0)
        for index in useful[np.argsort(-merit.ravel()[useful], kind="stable")[:_BEAM]].tolist():
            parent, test = divmod(index, hits.shape[1])
            found.setdefault(frozenset([*beam[parent], test]), (*beam[parent], test))
    return list(found.values())


def _shared(traits: Sequence[Trait | None], values: Array, wrong: Array) -> Conjunction:
    """Tests that all wrong moves meet, each of which halves the right ones that do too."""
    tests = [test for test in _tests(traits, values, wrong) if test.holds(values)[wrong].all()]
    clause: Conjunction = ()
    right = ~wrong
    while tests and right.any() and len(clause) < 3:
        test = min(tests, key=lambda t: ((t.holds(values) & right).sum(), t.cost))
        if (test.holds(values) & right).sum() > right.sum() / 2:
            break
        clause, right = (*clause, test), right & test.holds(values)
    return clause
