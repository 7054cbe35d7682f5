"""Look-ups in arrays, and the few machine operations that indexing needs.

They run on plain numbers, on NumPy and natively. No proof or exported source can have them.
"""

from typing import TYPE_CHECKING, Any

from rulespec.terms.helpers import clamp
from rulespec.terms.term import CONSTRUCTORS, Int, Term, _node, bounds

if TYPE_CHECKING:
    from rulespec.terms.arrays import Array


def table_of(array: "Array", highest: int | None = None) -> Term:
    """A flat array of numbers from 0. If it will change, give the `highest` that it may hold."""
    highest = int(array.max()) if highest is None else highest
    table = _node("table", (), (0, highest), f"table{id(array)}")
    table.array = array
    return table


def lookup(table: Term, index: Int) -> Int:
    """An index beyond the table gives its nearest end, as lanes of no interest may have any."""
    index = clamp(index, 0, len(table.array) - 1)
    if isinstance(index, Term):
        return _node("lookup", (table, index), bounds(table))
    return int(table.array[index])


def divided(value: Int, divisor: int) -> Int:
    """Rounded down. Here and below, no number is negative."""
    low, high = (bound // divisor for bound in bounds(value))
    if divisor == 1 or low == high:
        return value if divisor == 1 else low
    return _node("div", (value, divisor), (low, high))


def shifted_right(value: Int, places: Int) -> Int:
    if isinstance(places, int):
        return divided(value, 1 << places)
    return _node("shr", (value, places), (0, bounds(value)[1]))


def bit_count(value: Int) -> Int:
    if isinstance(value, int):
        return value.bit_count()
    return _node("ones", (value,), (0, value.high.bit_length()))


def flipped(value: Any, bit: Any) -> Int:
    """With its lowest bit changed if `bit` is 1."""
    if isinstance(bit, int) and (not bit or isinstance(value, int)):
        return int(value ^ bit) if bit else value
    return _node("xor", (value, bit), (0, bounds(value)[1] | 1))


CONSTRUCTORS.update(lookup=lookup, div=divided, shr=shifted_right, ones=bit_count, xor=flipped)
