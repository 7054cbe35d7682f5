"""Guesses at what always holds. Random play discards most wrong ones, and Z3 the rest."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from rulespec.board import YARD
from rulespec.position import COUNTERS
from rulespec.rules.scene import Scene
from rulespec.rules.settings import Rules
from rulespec.rules.throw import Throw
from rulespec.rules.turns import waits_to_enter
from rulespec.terms import Bool, Int, all_of, among, any_of, at_least, implies, not_


class Lemma(NamedTuple):
    text: str
    holds: Callable[[Scene], Bool]
    #: The places that it says no piece stands on, if that is all it says.
    avoided: tuple[int, ...] = ()


def guesses(rules: Rules) -> Iterator[Lemma]:
    """Most treat all players alike, which keeps their proofs to one case."""
    yield from _sharing(rules)
    yield from _counters(rules)
    yield from _places(rules)
    yield from _numbers(rules)


def uncrowded(scene: Scene) -> Bool:
    return _own_apart(lambda _: True, scene) & _rivals_apart(lambda _: True, scene)


def _own_apart(region: Callable[[Int], Bool], scene: Scene) -> Bool:
    meetings = [meeting for player in scene.players for meeting in scene.own_meetings(player)]
    return not_(any_of(together & region(place) for place, together in meetings))


def _rivals_apart(region: Callable[[Int], Bool], scene: Scene) -> Bool:
    meetings = scene.rival_meetings()
    return not_(any_of(together & region(one) & region(other) for one, other, together in meetings))


def _places_of_all(scene: Scene) -> list[Int]:
    return [place for row in scene.pieces for place in row]


def _sharing(rules: Rules) -> Iterator[Lemma]:
    board = rules.board
    yield Lemma("no two pieces share a goal field", partial(_own_apart, board.in_goal))
    yield Lemma("no two own pieces share a track field", partial(_own_apart, board.on_track))
    yield Lemma("no two colours share a field", partial(_rivals_apart, lambda _: True))
    if rules.safe_fields.on is not False or rules.own_safe_fields.on is not False:
        yield Lemma(
            "two colours share only safe fields",
            lambda s: _rivals_apart(lambda place: not_(s.rules.is_safe(place)), s),
        )
    if rules.two_per_field.on is not False:
        yield Lemma(
            "no field holds three pieces",
            lambda s: all_of(s.crowd(p, place) <= 2 for p in s.players for place in s.pieces[p]),
        )


def _counters(rules: Rules) -> Iterator[Lemma]:
    yield Lemma(
        "the turn stays with the winner",
        lambda s: all_of(implies(s.won(player), s.turn == player) for player in s.players),
    )
    yield Lemma(
        "a finished game has no counters",
        lambda s: implies(s.over, all_of(getattr(s.position, name) == 0 for name in COUNTERS)),
    )
    yield Lemma(
        "only a player who waits to enter has misses",
        lambda s: implies(s.position.misses > 0, waits_to_enter(Throw(s, 0))),
    )
    yield Lemma("misses stay below tries", lambda s: s.position.misses < s.rules.tries.value)
    yield Lemma(
        "a player with misses has no sixes and no bonus",
        lambda s: implies(s.position.misses > 0, (s.position.sixes == 0) & (s.position.bonus == 0)),
    )
    yield Lemma(
        "a roll is owed only during a bonus",
        lambda s: implies(s.position.again > 0, s.position.bonus > 0),
    )
    yield Lemma(
        "a bonus is one of those that the rules give",
        lambda s: any_of(
            s.position.bonus == size
            for size in (0, s.rules.capture_bonus.value, s.rules.finish_bonus.value)
        ),
    )
    yield Lemma(
        "the last moved piece is the mover's, after a six",
        lambda s: implies(
            s.position.last_moved > 0,
            (s.position.sixes > 0) & (s.at(s.turn, s.position.last_moved) > 0),
        ),
    )
    for name in rules.counters:
        yield Lemma(f"{name} is always 0", partial(_counter_unused, name))
    yield Lemma("player 0 keeps the turn", lambda s: s.turn == 0)


def _counter_unused(name: str, scene: Scene) -> Bool:
    value: Int = getattr(scene.position, name)
    return value == 0


def _places(rules: Rules) -> Iterator[Lemma]:
    return (_avoiding([place]) for place in range(rules.board.last + 1))


def _avoiding(places: list[int]) -> Lemma:
    return Lemma(
        f"no piece stands on progress {', '.join(map(str, places))}",
        lambda scene: not_(any_of(among(place, places) for place in _places_of_all(scene))),
        tuple(places),
    )


def merged(lemmas: list[Lemma]) -> list[Lemma]:
    """The same knowledge, with all avoided places in one lemma."""
    places = [place for lemma in lemmas for place in lemma.avoided]
    others = [lemma for lemma in lemmas if not lemma.avoided]
    return [_avoiding(places), *others] if places else others


def _numbers(rules: Rules) -> Iterator[Lemma]:
    board = rules.board
    yield Lemma("some piece is out", lambda s: any_of(p != YARD for p in _places_of_all(s)))
    regions = {
        "out of the yard": range(1, board.last + 1),
        "on the track": range(1, board.track + 1),
        "in the goal": range(board.track + 1, board.last + 1),
        "on the start field": range(1, 2),
    }
    for name, places in regions.items():
        for number in range(2, board.pieces + 1):
            yield Lemma(f"no player has {number} pieces {name}", partial(_fewer, number, places))


def _fewer(number: int, places: range, scene: Scene) -> Bool:
    return not_(any_of(at_least(number, [among(p, places) for p in row]) for row in scene.pieces))
