"""The names that an expression may use, and what they mean in a game."""

from __future__ import annotations

import ast
import keyword
from collections.abc import Callable, Collection, Iterator, Mapping
from copy import copy
from functools import lru_cache, partial, reduce
from typing import Any

from rulespec.expressions.language import (
    KEYWORDS,
    MEMORY,
    Expression,
    Function,
    Misuse,
    Recall,
    Scope,
    called,
    free_names,
)
from rulespec.game.board import START, YARD, Ring
from rulespec.game.names import LETTERS
from rulespec.game.position import BUILT_IN_COUNTERS, PENDING
from rulespec.game.scene import Scene
from rulespec.game.variant import Variant
from rulespec.terms import Bool, Int, Value, as_bool, count, maximum, minimum, pick, total, where

POSITION_VALUES: dict[str, Callable[[Scene], Any]] = {
    "turn": lambda scene: scene.turn,
    "over": lambda scene: scene.over,
    "players": lambda scene: scene.players,
    "pieces": lambda scene: scene.board.pieces,
    "track": lambda scene: scene.board.track,
    "goal": lambda scene: scene.board.goal,
    "last": lambda scene: scene.board.last,
    "ring": lambda scene: scene.board.ring,
    "spacing": lambda scene: scene.board.spacing,
    "pending": lambda scene: count(face > 0 for face in scene.pending),
    "true": lambda _: True,
    "false": lambda _: False,
}

#: Each is the attribute of that name on a step.
STEP_VALUES = (
    "roll",
    "mover",
    "origin",
    "target",
    "passes",
    "captures",
    "choices",
    "dice",
    "doubles",
    "uses",
    "moved",
    "offered",
)

_OF_STEPS = {*STEP_VALUES, "passes_over", "after"}
#: A loop of such a name is most likely a slip.
_NEVER_LOOPS = ("roll", "mover", "origin", "target", "passes", "captures", "choices")

#: The names that only some house rules have, and which those are.
EXTRAS = {
    "p": 'win, and in a counter with per = "player"',
    **dict.fromkeys(("owner", "place", "captured", "passed"), "[send]"),
}

_PLACES = {"yard": YARD, "start": START}
_OFFER_HAS = "an offer knows only the position, mover, origin, and the roll with its dice"
_NOT_IN_OFFERS = (
    "target",
    "passes",
    "captures",
    "choices",
    "moved",
    "offered",
    "passes_over",
    "after",
)
_WIN_HAS = "win knows only the pieces, p and your own counters"


def _on_field(scene: Scene, player: Int, field: Int) -> Int:
    board = scene.board
    if not isinstance(board, Ring):
        return scene.how_many(
            player, lambda p: board.on_track(p) & (board.field(player, p) == field)
        )
    wanted = (field - board.field(player, START)) % board.ring + START
    exists = (field >= 0) & (field < board.ring) & (wanted <= board.track)
    found: Int = where(exists, scene.how_many(player, lambda place: place == wanted), 0)
    return found


def _seen_by(scene: Scene, mover: Int, player: Int, place: Int) -> Int:
    board = scene.board
    places = [board.for_other(mover, place, other) for other in board.players]
    seen = pick(board.wrapped(player), places)
    known: Int = where(board.on_track(place) & (seen <= board.track), seen, 0)
    return known


def _are_partners(scene: Scene, player: Int, other: Int) -> Bool:
    board = scene.board
    by_other = [board.are_partners(board.wrapped(player), p) for p in board.players]
    are: Bool = pick(board.wrapped(other), by_other)
    return are


def _passes_over(scene: Scene, move: Any, player: Int, place: Int) -> Bool:
    by_player = [move.passes_over(other, place) for other in scene.players]
    does: Bool = pick(scene.board.wrapped(player), by_player)
    return does


#: Each is given the scene first; `seen_by` then the mover, and `passes_over` the move.
FUNCTIONS = {
    "in_yard": Function(("player",), lambda scene, p: scene.in_yard(p)),
    "on_track": Function(("player",), lambda scene, p: scene.on_track(p)),
    "in_goal": Function(("player",), lambda scene, p: scene.in_goal(p)),
    "at": Function(("player", "progress"), lambda scene, p, place: scene.at(p, place)),
    "won": Function(("player",), lambda scene, p: scene.won(p)),
    "finished": Function(("player",), lambda scene, p: scene.finished(p)),
    "partners": Function(("player", "player"), _are_partners),
    "places": Function(("player",), lambda scene, p: scene.pieces_of(p)),
    "progress": Function(("player",), lambda scene, p: total(scene.pieces_of(p))),
    "front": Function(("player",), lambda scene, p: reduce(maximum, scene.pieces_of(p))),
    "rear": Function(("player",), lambda scene, p: reduce(minimum, scene.pieces_of(p))),
    "field": Function(("player", "progress"), lambda scene, p, at: scene.board.field(p, at)),
    "on_field": Function(("player", "field"), _on_field),
    "safe": Function(("progress",), lambda scene, place: scene.rules.is_safe(place)),
    "threats": Function(("player", "progress"), lambda scene, p, at: scene.threats(p, at)),
    "seen_by": Function(("player", "progress"), _seen_by),
    "passes_over": Function(("player", "progress"), _passes_over),
}


def is_reserved(name: str) -> bool:
    """Whether a counter of this name would be mistaken for something else."""
    known = (*POSITION_VALUES, *STEP_VALUES, *EXTRAS, *FUNCTIONS, *KEYWORDS, *BUILT_IN_COUNTERS)
    return name in (
        *known,
        "winner",
        "counters",
        "flat",
        "refilled",
        "shown_counters",
    ) or keyword.iskeyword(name)


class GameScope(Scope):
    """The subject is a scene, a move, or for an offer a candidate.

    `table` is that of the house rule which asks, and `extras` are that table's own names.
    """

    def __init__(
        self, subject: Any, extras: Mapping[str, Callable[[], Value]] = {}, table: str = ""
    ) -> None:
        self.step = None if isinstance(subject, Scene) else subject
        self.scene: Scene = subject.before if self.step else subject
        self.extras, self.table = extras, table

    def value(self, name: str) -> Any:
        if name in self.extras:
            return self.extras[name]()
        self._check_known_here(name)
        counter = None if name in PENDING else self.scene.rules.counters.get(name)
        if name in BUILT_IN_COUNTERS or (counter and not counter.per_player):
            return self.scene.counter(name)
        if name in POSITION_VALUES:
            return POSITION_VALUES[name](self.scene)
        if name in _PLACES:
            raise Misuse(f"a place is a number: for {name}, write {_PLACES[name]}")
        if self.step and name in (
            "dice",
            "doubles",
        ):  # an offer has them too, before there is a move
            return self.step.throw.hand if name == "dice" else self.step.throw.is_doubles
        return getattr(self.step, name) if name in STEP_VALUES else None

    def _check_known_here(self, name: str) -> None:
        is_circular = name in (
            "turn",
            "over",
            "won",
            "finished",
            "pending",
            "seen_by",
            *BUILT_IN_COUNTERS,
        )
        if self.table == "win" and (is_circular or name in _OF_STEPS):
            raise Misuse(f"{name} has no meaning here: {_WIN_HAS}")
        if self.table == "offer" and name in _NOT_IN_OFFERS:
            raise Misuse(f"{name} has no meaning here: {_OFFER_HAS}; [forbid] can judge the move")
        if name in EXTRAS:
            instead = "; here, write mover, or loop over players" * (name in ("p", "owner"))
            instead += "; here, write captures" * (name == "captured")
            raise Misuse(f"{name} is known only in {EXTRAS[name]}{instead}")

    def function(self, name: str) -> Function | None:
        self._check_known_here(name)
        scene, counter = self.scene, self.scene.rules.counters.get(name)
        if counter and counter.per_player:
            return Function(
                ("player",), lambda p: pick(scene.board.wrapped(p), scene.counter(name))
            )
        if name not in FUNCTIONS:
            return None
        mover = [self.step.mover if self.step else scene.mover] if name == "seen_by" else []
        mover += [self.step] * (name == "passes_over")
        parameters, call, _ = FUNCTIONS[name]
        return Function(parameters, partial(call, scene, *mover), scene.board.pieces)

    def constant(self, written: str) -> int | None:
        """A player's letter. It is asked last, so a counter or a loop of that name comes first."""
        players = LETTERS[: len(self.scene.players)]
        if len(written) == 1 and written.upper() in players:
            return players.index(written.upper())
        if len(written) == 1 and (written.isupper() or written.upper() in LETTERS):
            raise Misuse(f"there is no player {written.upper()}: players are A to {players[-1]}")
        return None

    def names(self) -> Iterator[str]:
        yield from (
            *self.extras,
            *self.scene.rules.opening.shown_counters(),
            *POSITION_VALUES,
            *STEP_VALUES,
        )
        yield from FUNCTIONS

    def check_literal(self, parameter: str, number: int) -> None:
        board = self.scene.board
        size = {"player": len(board.players), "field": board.ring}.get(parameter)
        if size and number not in range(size):
            known = f"{parameter}s are 0 to {size - 1}"
            known += f", or A to {LETTERS[size - 1]}" if parameter == "player" else ""
            raise Misuse(f"there is no {parameter} {number}: {known}")

    def later(self) -> GameScope:
        self._check_known_here("after")
        if self.step is None or self.scene is not self.step.before:
            raise Misuse("after cannot be nested")
        later = copy(self)
        later.scene = self.step.after
        return later

    def recall(self, call: Recall) -> Value:
        raise Misuse(
            f"{call.kind}(...) is known only in find and in [properties]; "
            "rules and strategies see only the position, so keep what they need in [counters]"
        )


def is_about_step(node: ast.AST, bound: Collection[str] = ()) -> bool:
    """Whether it speaks of a step, and not of a position alone. `times(true)` counts steps."""
    counted = [call for call in ast.walk(node) if called(call) == "times"]
    counts_steps = any(ast.unparse(call).lower() == "times(true)" for call in counted)
    return counts_steps or bool(free_names(node) & _OF_STEPS - {*bound})


class GameExpression(Expression):
    def __init__(self, text: str) -> None:
        super().__init__(text)
        loops = [loop.target for loop in ast.walk(self.tree) if isinstance(loop, ast.comprehension)]
        bound = {name.id.lower(): name for name in loops if isinstance(name, ast.Name)}
        for name in bound.keys() & {*_NEVER_LOOPS, "after"}:
            raise self.error(bound[name], "this name belongs to a step; give the loop another")
        self.on_step = is_about_step(self.tree)

    def recalls(self, variant: Variant) -> list[ast.Call]:
        """Its calls that look back. The variant's own counters may have taken those names."""
        taken = {name for name, about in variant.counters.items() if about["per"] == "player"}
        calls = (node for node in ast.walk(self.tree) if isinstance(node, ast.Call))
        return [call for call in calls if called(call) in {*MEMORY} - taken]

    def value(self, subject: Any) -> Value:
        return self.evaluate(GameScope(subject))

    def holds(self, subject: Any) -> Bool:
        return as_bool(self.value(subject))


@lru_cache(maxsize=4096)
def parse(text: str) -> GameExpression:
    return GameExpression(text)


def reads_way(text: str) -> bool:
    """Whether an expression can tell apart two moves that leave all pieces in the same places."""
    return bool(parse(text).names & {"offered", "passes_over", "moved"})
