"""The kinds of move that a player may be bound to prefer."""

from collections.abc import Callable
from typing import NamedTuple

from rulespec.board import START
from rulespec.rules.walk import Walk
from rulespec.terms import Bool, any_of, implies


class Duty(NamedTuple):
    reason: str
    met_by: Callable[[Walk], Bool]


def clear_start(walk: Walk) -> Bool:
    return leave_start(walk) & walk.throw.has_waiting


def leave_start(walk: Walk) -> Bool:
    return walk.origin == START


def enter(walk: Walk) -> Bool:
    return walk.enters


def capture(walk: Walk) -> Bool:
    return walk.captures


def open_pair(walk: Walk) -> Bool:
    throw = walk.throw
    return throw.is_six & throw.before.in_pair(throw.mover, walk.origin)


DUTIES = {
    "clear-start": Duty("the start field must be cleared while a piece waits", clear_start),
    "leave-start": Duty("the piece on the start field must move", leave_start),
    "enter": Duty("a piece must enter when it can", enter),
    "capture": Duty("a capture must be made when one is possible", capture),
    "open-pair": Duty("a six must open a pair when it can", open_pair),
}


def narrowed(allowed: list[Bool], meets: list[Bool]) -> list[Bool]:
    """Of the allowed moves, those that meet a duty, if any does."""
    binding = any_of(ok & met for ok, met in zip(allowed, meets, strict=True))
    return [ok & implies(binding, met) for ok, met in zip(allowed, meets, strict=True)]
