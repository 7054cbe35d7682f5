"""Properties that users write in Python: loading them, and refusing those that cannot be judged."""

import traceback
from collections.abc import Iterator
from math import inf
from pathlib import Path
from typing import Any

from rulespec.budget import Budget
from rulespec.claims import Property
from rulespec.errors import InputError
from rulespec.files import PathLike, read_text
from rulespec.model import Model
from rulespec.proving.refuter import Refutation, Refuter
from rulespec.rules.settings import Rules
from rulespec.terms import is_bool, pick, where
from rulespec.terms.graph import Substitution


def load_objects(path: PathLike, kind: type) -> list[Any]:
    """Runs a Python file, and gives the objects of this kind that it names."""
    source = read_text(path)
    names: dict[str, Any] = {"__name__": Path(path).stem, "__file__": str(path)}
    try:
        exec(compile(source, str(path), "exec"), names)
    except (Exception, SystemExit) as error:
        raise InputError(f"{path} failed: {described(error)}") from None
    found = {id(value): value for value in names.values() if isinstance(value, kind)}
    if not found:
        raise InputError(f"{path} defines no {kind.__name__.lower()}")
    return list(found.values())


def described(error: BaseException) -> str:
    """An error in users' code, with the last line of theirs that it passed through."""
    frames = traceback.extract_tb(error.__traceback__)
    ours = str(Path(__file__).parents[1])
    theirs = [
        f for f in frames if not f.filename.startswith(ours) and "functools" not in f.filename
    ]
    line = f" (line {theirs[-1].lineno} of {Path(theirs[-1].filename).name})" if theirs else ""
    return f"{type(error).__name__}: {error}{line}"


def vet(rules: Rules, claim: Property) -> None:
    """Raises unless the claim can be traced, and treats a player's pieces alike."""
    model = Model(rules)
    refuter = Refuter(model, Budget(inf))
    for condition in filter(None, (claim.condition, claim.premise)):
        try:
            term = model.trace(condition)
        except Exception as error:
            raise InputError(f"the property {claim.name} failed: {described(error)}") from None
        if not is_bool(term):
            raise InputError(f"the property {claim.name} must return a condition, not {term!r}")
        for shuffled in _shuffles(model):
            differs = (term != shuffled(term)) & (not condition.on_step or model.allowed)
            if not isinstance(refuter.refute(differs, 20), Refutation):
                raise InputError(
                    f"the property {claim.name} may depend on the order of a player's pieces, which "
                    "means nothing; count them, or put them in order with sort(pieces)"
                )


def _shuffles(model: Model) -> Iterator[Substitution]:
    """A swap and a rotation of each player's pieces. Together they give every order."""
    size = model.rules.board.pieces
    orders = [[1, 0, *range(2, size)], [*range(1, size), 0]][: size - 1]
    for player, places in enumerate(model.before.pieces):
        for order in orders:
            follows = [base + order.index(i) for base in (0, size) for i in range(size)]
            choice = pick(model.choice, follows[: len(model.options.walks)])
            moved = zip(places, [places[i] for i in order], strict=True)
            is_mover = model.before.turn == player
            yield Substitution([*moved, (model.choice, where(is_mover, choice, model.choice))])
