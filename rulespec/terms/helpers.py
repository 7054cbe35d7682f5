"""Everyday operations, built from the few operators that back ends know."""

from collections.abc import Iterable, Sequence
from functools import reduce
from typing import Any

from rulespec.terms.term import Bool, Int, Term, Value, any_of, bounds, is_bool, not_, total, where


def implies(premise: Bool, conclusion: Bool) -> Bool:
    return not_(premise) | conclusion


def count(conditions: Iterable[Bool]) -> Int:
    """How many of the conditions hold."""
    return total(conditions)


def at_least(number: int, conditions: Iterable[Bool]) -> Bool:
    return any_of(conditions) if number == 1 else count(conditions) >= number


def among(value: Int, options: Iterable[int]) -> Bool:
    """`value in options`. A run of three or more costs two comparisons."""
    if type(value) is int:
        return value in options
    runs: list[list[int]] = []
    for option in sorted(set(options)):
        if runs and runs[-1][-1] == option - 1:
            runs[-1].append(option)
        else:
            runs.append([option])
    return any_of(
        (value >= run[0]) & (value <= run[-1]) if len(run) > 2 else any_of(value == v for v in run)
        for run in runs
    )


def pick(index: Int, options: Sequence[Value]) -> Any:
    """`options[index]`, for an index that is in range."""
    if not isinstance(index, Term):
        return options[index]
    chosen = options[-1]
    for place in range(len(options) - 2, -1, -1):
        chosen = where(index == place, options[place], chosen)
    return chosen


def minimum(left: Int, right: Int) -> Int:
    smaller: Int = where(left <= right, left, right)
    return smaller


def maximum(left: Int, right: Int) -> Int:
    larger: Int = where(left <= right, right, left)
    return larger


def clamp(value: Int, low: int, high: int) -> Int:
    """The value, kept within the two."""
    capped = where(value <= high, value, high)
    inside: Int = where(capped < low, low, capped)
    return inside


def highest(eligible: Sequence[Bool], scores: Sequence[Value]) -> list[Bool]:
    """Which of the eligible ones have the top score."""
    numbers = list(map(as_int, scores))
    if all(isinstance(number, int) and number == numbers[0] for number in numbers):
        return list(eligible)
    floor = min(bounds(number)[0] for number in numbers)
    top = reduce(maximum, (where(ok, n, floor) for ok, n in zip(eligible, numbers, strict=True)))
    return [ok & (number == top) for ok, number in zip(eligible, numbers, strict=True)]


def sort(values: Iterable[Int]) -> tuple[Int, ...]:
    """Ascending order, by a fixed network of comparisons."""
    row = list(values)
    for sweep in range(len(row)):
        for i in range(sweep % 2, len(row) - 1, 2):
            row[i], row[i + 1] = minimum(row[i], row[i + 1]), maximum(row[i], row[i + 1])
    return tuple(row)


def as_bool(value: Value) -> Bool:
    """As in Python, every number but 0 is true."""
    return value if is_bool(value) else value != 0  # type: ignore[return-value]


def as_int(value: Value) -> Int:
    return total((value,))
