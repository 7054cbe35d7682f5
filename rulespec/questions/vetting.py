"""Refusing users' Python that does not mean, once traced, what it means on plain numbers."""

import dis
import os
import sys
from collections.abc import Callable, Iterator
from functools import lru_cache
from types import CodeType, FrameType
from typing import Any

import numpy as np

from rulespec.engines.proof.refuter import Refutation, Refuter
from rulespec.engines.search.machine import MOVE, Machine
from rulespec.engines.search.playouts import Playouts
from rulespec.game.events import fired
from rulespec.game.notation import position_text
from rulespec.game.rolls import roll_text
from rulespec.game.ruleset import Rules
from rulespec.game.scene import Scene
from rulespec.game.throw import step
from rulespec.model.model import Model
from rulespec.questions.claims import Property
from rulespec.support.budget import Budget
from rulespec.support.caching import cached
from rulespec.support.errors import InputError
from rulespec.support.plugins import traced_wrongly
from rulespec.terms import Bool, Term, Value, all_of, as_int, bounds, is_bool, not_, pick, where
from rulespec.terms.arrays import Array, Interpreter, in_table
from rulespec.terms.graph import Substitution, walk

_RANDOM_STEPS = 200
_PATTERNS = 40
_LARGEST = 2**62


class Vetting:
    """Compares functions with their traces, for one variant or for a family on one board.

    `starts` has a lane for each variant, and `rules_of` gives the rules for a lane's selectors.
    """

    def __init__(
        self,
        model: Model,
        machine: Machine,
        starts: Array,
        rules_of: Callable[[tuple[int, ...]], Rules],
        budget: Budget,
    ) -> None:
        self.model, self.system, self.machine, self.budget = model, model.system, machine, budget
        self.starts, self.rules_of = starts, rules_of
        self._selectors = slice(len(model.start.flat()), len(self.system.state))

    @cached
    def refuter(self) -> Refuter:
        return Refuter(self.system, self.budget)

    def vet_property(self, claim: Property) -> None:
        for condition in filter(None, (claim.condition, claim.premise)):
            if condition.user_code:
                self.vet(condition.test, condition.on_step, condition.user_code)

    def vet(self, function: Callable[[Any], Value], on_step: bool, what: str) -> None:
        """Raises unless the trace treats a player's pieces alike, and agrees with plain runs."""
        model = self.model
        term, dropped = _traced(function, model.step if on_step else model.before, what)
        numbers = [number for part in walk([term]) for number in bounds(part)]
        if max(map(abs, numbers), default=0) > _LARGEST:
            raise InputError(f"{what} computes with numbers beyond the limit, 2**62")
        in_family = in_table(model.selectors, self.starts[self._selectors])
        possible = in_family & (not on_step or self.system.allowed)
        self._check_order(term, possible, what)
        samples = self._steps if on_step else self._positions
        table = np.hstack([samples, *self._telling([term, *dropped], possible) * bool(dropped)])
        [values] = Interpreter(self.system.inputs, [as_int(term)])(table)
        for column, traced in zip(table.T, np.broadcast_to(values, table.shape[1]), strict=True):
            self.budget.check()
            rules = self.rules_of(tuple(column[self._selectors].tolist()))
            position, (chance, choice) = (
                model.start.refilled(column.tolist()),
                column[MOVE].tolist(),
            )
            scene = Scene(rules, rules.adopted(position))
            rolled = rules.roll_at(position, chance)
            if function(step(scene, rolled, choice) if on_step else scene) != traced:
                roll = f" with a roll of {roll_text(rolled)}" if on_step else ""
                raise traced_wrongly(what, f"at {position_text(position)}{roll}")

    def _check_order(self, term: Value, possible: Bool, what: str) -> None:
        for shuffled in self._shuffles():
            differs = (term != shuffled(term)) & possible
            if not isinstance(self.refuter.refute(differs, 20), Refutation):
                raise InputError(
                    f"{what} may depend on the order of a player's pieces, "
                    "which means nothing; count them, or put them in order with sort(pieces)"
                )

    def _shuffles(self) -> Iterator[Substitution]:
        """A swap and a rotation of each player's pieces. Together they give every order."""
        model, size = self.model, self.model.rules.board.pieces
        orders = [[1, 0, *range(2, size)], [*range(1, size), 0]][: size - 1]
        for player, places in enumerate(model.before.pieces):
            for order in orders:
                choices, choice = self.system.choices, self.system.choice
                follows = pick(choice, [n - n % size + order.index(n % size) for n in choices])
                moved = zip(places, [places[i] for i in order], strict=True)
                is_mover = model.before.mover == player
                yield Substitution([*moved, (choice, where(is_mover, follows, choice))])

    @cached
    def _attempts(self) -> Array:
        rng = np.random.default_rng(0)
        playouts = Playouts(self.machine, self.starts, rng, self.budget)
        return playouts.columns(playouts.shuffled(rng, 60_000))

    @cached
    def _steps(self) -> Array:
        made = self.model.step
        features = [made.roll, made.mover, made.origin, made.target, made.captures, made.choices]
        return self._varied(self.system.allowed, [*features, *fired(made).values()])

    @cached
    def _positions(self) -> Array:
        scene = self.model.before
        return self._varied(
            True, [*map(scene.won, scene.players), *self.system.state[self.model.rows.turn :]]
        )

    def _varied(self, wanted: Bool, features: list[Value]) -> Array:
        """Some lanes of random play, among them one for each value of each feature."""
        outputs = [wanted, *features, *self.model.selectors]
        is_wanted, *rows = self.machine.kernel(outputs, True)(self._attempts)
        lanes = np.flatnonzero(is_wanted)
        firsts = [lanes[np.unique(row[lanes], return_index=True)[1]] for row in rows]
        return self._attempts[:, np.unique(np.concatenate([lanes[:_RANDOM_STEPS], *firsts]))]

    def _telling(self, terms: list[Value], possible: Bool) -> list[Array]:
        """A step for each way in which the conditions can come out, however rare."""
        conditions: list[Any] = [term for term in terms if is_bool(term)]
        columns: list[Array] = []
        while len(columns) < _PATTERNS:
            example = self.refuter.refute(possible, 2)
            if not isinstance(example, dict):
                break
            column = self.machine.column(example)
            values = Interpreter(self.system.inputs, conditions)(column)
            possible &= not_(all_of(c == bool(v) for c, v in zip(conditions, values, strict=True)))
            columns.append(column[:, None])
        return columns


def _traced(function: Callable[[Any], Value], subject: Any, what: str) -> tuple[Value, list[Term]]:
    """The trace, and the conditions that the user's code was given but that left no mark on it.

    `x is False` drops `x` like that, and then goes wrong only where `x` has the other value.
    """
    handled: dict[int, Term] = {}
    identities: list[str] = []

    def watch(frame: FrameType, event: str, value: Any) -> None:
        if event == "return" and _is_users(frame):
            identities.extend(_identity_tests(frame))
        is_condition = event == "return" and type(value) is Term and value.is_bool
        if is_condition and frame.f_back and _is_users(frame.f_back):
            handled[id(value)] = value.args[0] if value.op == "not" else value

    profiler = sys.getprofile()
    sys.setprofile(watch)
    try:
        term = function(subject)
    finally:
        sys.setprofile(profiler)
    for place in identities:
        raise traced_wrongly(what, place)
    used = set(map(id, walk([term])))
    return term, [condition for condition in handled.values() if id(condition) not in used]


def _identity_tests(frame: FrameType) -> Iterator[str]:
    """Where the code has `is True` or `is False` after a game value, or one made from it."""
    code = frame.f_code
    for operand, constant, line in _before_identities(code):
        name = operand.argval[-1] if isinstance(operand.argval, tuple) else operand.argval
        is_game_value = {
            "LOAD_FAST": type(frame.f_locals.get(name)) is Term,
            "LOAD_DEREF": type(frame.f_locals.get(name)) is Term,
            "LOAD_ATTR": name in ("passes", "over"),
            "BINARY_OP": True,
            "COMPARE_OP": True,
            "CALL": not {"is_", "has"} & {*code.co_names},
        }
        if any(is_game_value[kind] for kind in is_game_value if operand.opname.startswith(kind)):
            yield f"at `is {constant}` in line {line} of {os.path.basename(code.co_filename)}"


@lru_cache(maxsize=256)
def _before_identities(code: CodeType) -> list[tuple[dis.Instruction, bool, int | None]]:
    ops = list(dis.get_instructions(code))
    return [
        (operand, constant.argval, test.positions and test.positions.lineno)
        for operand, constant, test in zip(ops, ops[1:], ops[2:], strict=False)
        if test.opname == "IS_OP"
        and constant.opname == "LOAD_CONST"
        and type(constant.argval) is bool
    ]


def _is_users(frame: FrameType) -> bool:
    package = frame.f_globals.get("__name__", "").partition(".")[0]
    return package != "rulespec" and package not in sys.stdlib_module_names


def vetting_for(model: Model, machine: Machine, budget: Budget) -> Vetting:
    """For the one variant of the model."""
    return Vetting(model, machine, machine.start, lambda _: model.rules, budget)
