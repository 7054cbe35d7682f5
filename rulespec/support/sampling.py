"""Looking at some of many, with no chance in it."""

from collections.abc import Sequence
from typing import TypeVar

T = TypeVar("T")


def spread(items: Sequence[T], most: int) -> list[T]:
    """So many, evenly from the first to the last."""
    if len(items) <= most:
        return list(items)
    return [items[n * len(items) // most] for n in range(most)]
