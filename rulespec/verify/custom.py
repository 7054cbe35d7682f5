"""Refusing properties in Python that cannot be judged."""

from collections.abc import Iterator
from math import inf

from rulespec.budget import Budget
from rulespec.claims import Property
from rulespec.errors import InputError
from rulespec.model import Model
from rulespec.plugins import described
from rulespec.proving.refuter import Refutation, Refuter
from rulespec.rules.settings import Rules
from rulespec.terms import is_bool, pick, where
from rulespec.terms.graph import Substitution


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
                    f"the property {claim.name} may depend on the order of a player's pieces, "
                    "which means nothing; count them, or put them in order with sort(pieces)"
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
