"""Guesses at what always holds. Random play discards most wrong ones, and Z3 the rest."""

import ast
import operator
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import combinations
from typing import Any

from rulespec.engines.features import spans
from rulespec.engines.system import Lemma
from rulespec.game.board import YARD
from rulespec.game.names import LETTERS
from rulespec.game.position import Position
from rulespec.game.rule import Counter, Guess
from rulespec.game.ruleset import Rules
from rulespec.game.scene import Scene
from rulespec.game.vocabulary import parse
from rulespec.terms import Bool, Int, Value, all_of, among, any_of, at_least, implies, minimum, not_
from rulespec.terms.graph import Substitution, conjuncts
from rulespec.terms.term import CONSTRUCTORS

#: Something about one player in a position.
_OfPlayer = Callable[[Scene, int], Int]


@dataclass
class _Avoiding:
    """The fact that no piece stands on these places."""

    scene: Scene
    places: tuple[int, ...]

    def __call__(self) -> Bool:
        return not_(any_of(among(place, self.places) for row in self.scene.pieces for place in row))

    def lemma(self) -> Lemma:
        return Lemma(f"no piece stands on progress {spans(self.places)}", self)


def guesses(scene: Scene, start: Position[int]) -> list[Lemma]:
    """Most treat all players alike, which keeps their proofs to one case."""
    rules = scene.rules
    of_rules = [guess for rule in rules.having("guesses") for guess in rule.guesses()]
    first = [*_sharing(scene), *of_rules, *_counters(scene, start)]
    places = [_Avoiding(scene, (place,)).lemma() for place in range(rules.board.last + 1)]
    return [*_lemmas(scene, first), *places, *_lemmas(scene, list(_numbers(scene)))]


def _lemmas(scene: Scene, guessed: list[Guess]) -> list[Lemma]:
    facts = [(text, _flattened(holds(scene))) for text, holds in guessed]
    distinct = {id(fact): (text, fact) for text, fact in reversed(facts)}
    return [Lemma(text, partial(all_of, [fact])) for text, fact in reversed(distinct.values())]


def _flattened(fact: Bool) -> Bool:
    """`a & b & c` depends on its order, which would keep the players' cases from merging."""

    def rebuild(op: str, args: list[Any]) -> Value:
        if op != "and":
            return CONSTRUCTORS[op](*args)
        return all_of(part for arg in args for part in conjuncts(arg))

    flat: Bool = Substitution([], rebuild)(fact)
    return flat


def merged(scene: Scene, lemmas: list[Lemma]) -> list[Lemma]:
    """The same knowledge, with all avoided places in one lemma."""
    places = [p for _, fact in lemmas if isinstance(fact, _Avoiding) for p in fact.places]
    others = [lemma for lemma in lemmas if not isinstance(lemma.fact, _Avoiding)]
    return [_Avoiding(scene, tuple(places)).lemma(), *others] if places else others


def _sharing(scene: Scene) -> Iterator[Guess]:
    yield "no two pieces share a goal field", lambda s: s.own_apart(s.board.in_goal)
    yield "no two own pieces share a track field", lambda s: s.own_apart(s.board.on_track)
    yield "no two colours share a field", lambda s: s.rivals_apart(lambda _: True)


def _numbers(scene: Scene) -> Iterator[Guess]:
    board = scene.board
    yield "some piece is out", lambda s: any_of(p != YARD for row in s.pieces for p in row)
    yield "the goal fills from its end", partial(_for_all, _is_packed)
    regions = {
        "out of the yard": range(1, board.last + 1),
        "on the track": range(1, board.track + 1),
        "in the goal": range(board.track + 1, board.last + 1),
        "on the start field": range(1, 2),
    }
    for name, places in regions.items():
        for number in range(2, board.pieces + 1):
            yield f"no player has {number} pieces {name}", partial(_fewer, number, places)


def _is_packed(scene: Scene, player: int) -> Bool:
    board, row = scene.board, scene.pieces[player]
    return all_of(
        implies(board.in_goal(place) & (place < board.last), any_of(p == place + 1 for p in row))
        for place in row
    )


def _fewer(number: int, places: range, scene: Scene) -> Bool:
    return not_(any_of(at_least(number, [among(p, places) for p in row]) for row in scene.pieces))


# Counters


def _counters(scene: Scene, start: Position[int]) -> Iterator[Guess]:
    rules = scene.rules
    for name in rules.turn_counters:
        yield f"{name} is always 0", partial(_is_zero, name)
        if rules.counters[name].of_throw and name in rules.variant.counters:
            yield f"{name} is 0 when the dice are rolled", partial(_is_zero_at_rolls, name)
    yield f"{LETTERS[start.turn]} keeps the turn", lambda s: s.turn == start.turn
    own = [
        counter._replace(start=max(start.numbers(name)))
        for name, counter in rules.counters.items()
        if name not in rules.turn_counters
    ]
    for counter in own:
        yield from _bounds(counter)
        yield from _relations(counter)
        yield from _gates(counter, rules)
    for one, other in combinations(rules.counters.values(), 2):
        if one.highest and other.name not in rules.turn_counters:
            yield from _comparisons(one, other)


def _is_zero(name: str, scene: Scene) -> Bool:
    return all_of([scene.counter(name) == 0])


def _is_zero_at_rolls(name: str, scene: Scene) -> Bool:
    return scene.is_mid_throw | _is_zero(name, scene)


def _for_all(test: Callable[[Scene, int], Bool], scene: Scene) -> Bool:
    return all_of(test(scene, player) for player in scene.players)


def _value(counter: Counter, scene: Scene, player: int) -> Int:
    value: Int = (
        scene.counter(counter.name)[player] if counter.per_player else scene.counter(counter.name)
    )
    return value


def _label(counter: Counter) -> str:
    return f"{counter.name}(p)" if counter.per_player else counter.name


def _guess(text: str, test: Callable[..., Bool], *parts: _OfPlayer) -> Guess:
    return text, partial(_for_all, lambda scene, p: test(*(part(scene, p) for part in parts)))


def _bounds(counter: Counter) -> Iterator[Guess]:
    value, label = partial(_value, counter), _label(counter)
    for number in sorted({*range(min(counter.highest, 8) + 1), counter.highest}):
        yield _guess(f"{label} is never {number}", partial(operator.ne, number), value)
    yield _guess(f"{label} is at most {counter.start}", partial(operator.ge, counter.start), value)
    yield _guess(f"{label} is at least {counter.start}", partial(operator.le, counter.start), value)
    for step in (2, 3):
        text = f"{label} changes in steps of {step}"
        yield _guess(text, lambda n, step=step: n % step == counter.start % step, value)


_AMOUNTS: dict[str, _OfPlayer] = {
    "in_goal(p)": Scene.in_goal,
    "on_track(p)": Scene.on_track,
    "in_yard(p)": Scene.in_yard,
    "pieces - in_yard(p)": lambda scene, p: scene.board.pieces - scene.in_yard(p),
    "turn == p": lambda scene, p: scene.how_many(0, lambda _: scene.turn == p),
}


def _relations(counter: Counter) -> Iterator[Guess]:
    """Whether a counter has left its start, or is at its end, may go with where pieces stand."""
    value, label = partial(_value, counter), _label(counter)
    for name, amount in _AMOUNTS.items():
        for number in sorted({0, counter.start, counter.highest}):
            for has, word in ((operator.ne, "is not 0"), (operator.eq, "is 0")):
                for relation, sign in ((operator.eq, "is"), (operator.ne, "is not")):
                    yield _guess(
                        f"where {name} {word}, {label} {sign} {number}",
                        lambda a, n, has=has, rel=relation, k=number: implies(has(a, 0), rel(n, k)),
                        amount,
                        value,
                    )
        if counter.highest > 1 and name != "turn == p":
            yield _guess(f"{label} is at most {name}", operator.le, value, amount)
            at_least_capped = partial(_at_least_capped, counter.highest)
            yield _guess(f"{label} is at least {name}, or full", at_least_capped, value, amount)


def _gates(counter: Counter, rules: Rules) -> Iterator[Guess]:
    """A ban that reads a counter may keep pieces before a place that it names."""
    bans = [parse(entry.when) for entry in rules.variant.entries("forbid")]
    nodes = [node for ban in bans if counter.name in ban.names for node in ast.walk(ban.tree)]
    numbers = {node.value for node in nodes if isinstance(node, ast.Constant)}
    for place in (n for n in range(2, rules.board.last) if {n, n + 1} & numbers):
        yield _guess(
            f"where front(p) is above {place}, {_label(counter)} is not {counter.start}",
            implies,
            lambda s, p, place=place: any_of(own > place for own in s.pieces[p]),  # type: ignore[misc]
            lambda s, p: _value(counter, s, p) != counter.start,
        )


def _at_least_capped(highest: int, value: Int, amount: Int) -> Bool:
    return value >= minimum(amount, highest)


def _comparisons(one: Counter, other: Counter) -> Iterator[Guess]:
    for first, second in ((one, other), (other, one)):
        values, labels = (
            (partial(_value, first), partial(_value, second)),
            (_label(first), _label(second)),
        )
        yield _guess(
            "{} is at least {}, or full".format(*labels),
            partial(_at_least_capped, first.highest),
            *values,
        )
        yield _guess(
            "where {} is not 0, nor is {}".format(*labels),
            lambda a, b: implies(a > 0, b > 0),
            *values,
        )
