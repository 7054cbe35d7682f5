"""The façade behind `import rulespec`: one call for each command.

It alone hands the built-in claims to the checker. Imports inside functions keep Z3, NumPy and
Hypothesis away from the calls that do not need them.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal

from rulespec.budget import DEFAULT_TIMEOUT, SWEEP_TIMEOUT, Budget, Progress
from rulespec.claims import Condition, Property, every_position, every_step, some_position
from rulespec.errors import InputError
from rulespec.explain import Answer, answer_at
from rulespec.files import PathLike
from rulespec.game import Game, Ply, rolls_at
from rulespec.logs import Replay, as_log, judge, read_log, save_game
from rulespec.notation import PositionLike, read_position
from rulespec.position import Position
from rulespec.rules.house import rules_for
from rulespec.rules.scene import Scene
from rulespec.rules.step import Step
from rulespec.terms import all_of, among, any_of, count, implies, not_, sort, where
from rulespec.variants.loading import DEFAULT, VariantLike, load_variant, preset_names
from rulespec.variants.options import Variant

if TYPE_CHECKING:
    from io import BufferedIOBase

    from rulespec.variants.family import Varying
    from rulespec.verify.checker import Report
    from rulespec.verify.differ import Difference
    from rulespec.verify.finder import Search
    from rulespec.verify.sweep import Sweep

__all__ = [
    "Game",
    "InputError",
    "Ply",
    "Position",
    "Property",
    "Scene",
    "Step",
    "Variant",
    "all_of",
    "among",
    "any_of",
    "check",
    "count",
    "describe",
    "diff",
    "every_position",
    "every_step",
    "find",
    "implies",
    "load_variant",
    "moves",
    "not_",
    "preset_names",
    "replay",
    "save_game",
    "serve",
    "some_position",
    "sort",
    "sweep",
    "where",
]

MAX_COUNT = 100


def check(
    variant: VariantLike = DEFAULT,
    *,
    only: Sequence[str] = (),
    properties: Iterable[Property] = (),
    engine: Literal["z3", "hypothesis"] = "z3",
    cases: int = 200,
    timeout: float = DEFAULT_TIMEOUT,
    seed: int = 0,
    progress: Progress | None = None,
) -> Report:
    """Decides the built-in properties, the variant's own, and `properties`; or `only` some."""
    budget, rules = Budget(timeout, progress), rules_for(variant)
    claims = _claims(rules.variant, only, properties)
    if engine == "hypothesis":
        from rulespec.properties.sampling import sample

        return sample(rules, claims, bool(only), budget, seed, cases)
    from rulespec.verify import checker

    return checker.check(rules, claims, bool(only), budget, seed)


def sweep(
    variant: VariantLike,
    vary: Varying,
    *,
    only: Sequence[str] = (),
    properties: Iterable[Property] = (),
    timeout: float = SWEEP_TIMEOUT,
    seed: int = 0,
    progress: Progress | None = None,
) -> Sweep:
    """As `check`, for all combinations of some options' values and bundles."""
    from rulespec.variants.family import Family
    from rulespec.verify.sweep import sweep

    budget, base = Budget(timeout, progress), rules_for(variant).variant
    return sweep(Family(base, vary), _claims(base, only, properties), bool(only), budget, seed)


def _claims(variant: Variant, only: Sequence[str], own: Iterable[Property]) -> list[Property]:
    from rulespec.properties import BUILT_IN
    from rulespec.verify.checker import chosen
    from rulespec.verify.custom import vet

    extra = [claim for claim in own if claim not in BUILT_IN]
    for claim in extra:
        vet(rules_for(variant), claim)
    return chosen(variant, [*BUILT_IN, *extra], [only] if isinstance(only, str) else only)


def find(
    variant: VariantLike,
    expression: str | None = None,
    *,
    position: PositionLike | None = None,
    start: PositionLike | None = None,
    count: int = 1,
    timeout: float = DEFAULT_TIMEOUT,
    seed: int = 0,
    progress: Progress | None = None,
) -> Search:
    """Games that meet an expression or reach a position, from the opening or from `start`."""
    if (expression is None) == (position is None):
        raise InputError("give an expression or a position to find, and not both")
    if not 1 <= count <= MAX_COUNT:
        raise InputError(f"the count must be from 1 to {MAX_COUNT}")
    budget, rules = Budget(timeout, progress), rules_for(variant)
    first = None if start is None else read_position(rules, start)
    wanted = None if position is None else read_position(rules, position)
    condition = None if expression is None else Condition.from_expression(expression)
    from rulespec.verify import finder
    from rulespec.verify.explorer import Explorer

    explorer = Explorer(rules, budget, seed, first)
    if condition:
        return finder.find(explorer, condition, count)
    assert wanted is not None
    return finder.find_position(explorer, wanted)


def diff(
    first: VariantLike,
    second: VariantLike,
    *,
    timeout: float = DEFAULT_TIMEOUT,
    seed: int = 0,
    progress: Progress | None = None,
) -> Difference:
    """A reachable position and roll at which two variants differ, or a proof that none is."""
    from rulespec.verify import differ

    return differ.diff(rules_for(first), rules_for(second), Budget(timeout, progress), seed)


def moves(variant: VariantLike, position: PositionLike, roll: int | None = None) -> list[Answer]:
    """For the roll, or for each roll: the legal moves, and why other pieces cannot move."""
    rules = rules_for(variant)
    at = read_position(rules, position)
    return [answer_at(rules, at, r) for r in (rolls_at(rules, at) if roll is None else [roll])]


def replay(
    variant: VariantLike, game: PathLike | Sequence[Ply | Mapping[str, Any]] | Mapping[str, Any]
) -> Replay:
    """Plays a stored game or a log, given as a file or as data, up to its first illegal step."""
    log = as_log(game) if isinstance(game, list | tuple | Mapping) else read_log(game)  # type: ignore[arg-type]
    return judge(rules_for(variant), log)


def describe(variant: VariantLike) -> dict[str, list[str]]:
    """The variant as a rule book: sentences under their headings."""
    from rulespec.drawing.prose import rule_book

    return rule_book(rules_for(variant))


def serve(variant: VariantLike, requests: BufferedIOBase, answers: BufferedIOBase) -> None:
    """Speaks the oracle protocol on two binary streams, until the requests end."""
    from rulespec.oracle import server

    server.serve(rules_for(variant), requests, answers)
