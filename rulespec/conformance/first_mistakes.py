"""An adapter's first mistakes, each of which would otherwise show as hundreds of findings.

Each suspicion is put to the engine's answers. Nothing here changes a verdict.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from itertools import islice
from typing import NamedTuple

from rulespec.conformance.comparison import Exchange
from rulespec.conformance.misreadings import Misreading, misreadings
from rulespec.conformance.other_tables import other_tables
from rulespec.game.board import YARD
from rulespec.game.explain import protocol_moves
from rulespec.game.ruleset import Rules
from rulespec.support.sampling import spread

_GLANCE = 16  # wrong answers, of which a suspicion must mend one to get a closer look
_SAMPLE = 240  # wrong answers, and as many right ones, for the closer look
_FEWEST = 4  # mended answers that are no accident
_ODDS = 20  # answers that it must mend for each one that it spoils


class FirstMistake(NamedTuple):
    id: str
    #: What it looks like, and what to change.
    message: str
    #: Whether a wrong answer comes of it.
    explains: Callable[[Exchange], bool]


def first_mistake(
    rules: Rules, wrong: Sequence[Exchange], right: Sequence[Exchange]
) -> FirstMistake | None:
    """The mistake in the adapter that best accounts for the wrong answers, if any does."""
    # An error does not show how the engine read the question.
    wrong = [exchange for exchange in wrong if exchange.answer.get("moves") is not None]
    if len(wrong) < _FEWEST:
        return None
    if mistake := _other_shape(rules, wrong, right):
        return mistake
    suspects = [*misreadings(rules, wrong), *other_tables(rules, wrong, right)]
    gains = [_gain(rules, suspect, wrong, right) for suspect in suspects]
    if not any(gains):
        return _going_nowhere(wrong, right)
    best = suspects[gains.index(max(gains))]
    return FirstMistake(best.id, best.message, lambda exchange: best.fits(exchange) is not False)


def _gain(
    rules: Rules, suspect: Misreading, wrong: Sequence[Exchange], right: Sequence[Exchange]
) -> float:
    """About how many more answers are right if the suspicion is true; 0 if it is refuted.

    It must mend most of the wrong answers on which it bears, as the engine may have real faults
    too. It may spoil hardly any right ones: that is what tells it from a fault in one rule.
    """
    if not _is_promising(suspect, wrong):
        return 0
    loss = _loss(suspect, right, len(wrong) / _ODDS)
    if _ODDS * loss > len(wrong):
        return 0
    wrongs = spread(wrong, _SAMPLE)
    verdicts = [suspect.fits(exchange) for exchange in wrongs]
    mended = verdicts.count(True)
    gain = mended * len(wrong) / len(wrongs)
    if mended < _FEWEST or _ODDS * loss > gain:
        return 0
    unmended = [e for e, verdict in zip(wrongs, verdicts, strict=True) if verdict is False]
    return gain - loss if sum(_bears_on(rules, suspect, e) for e in unmended) <= mended else 0


def _is_promising(suspect: Misreading, wrong: Sequence[Exchange]) -> bool:
    # Further rounds make up for questions that the engine cannot have understood.
    some = spread(wrong, 4 * _GLANCE)
    verdicts = (suspect.fits(exchange) for first in range(4) for exchange in some[first::4])
    return any(islice((verdict for verdict in verdicts if verdict is not None), _GLANCE))


def _loss(suspect: Misreading, right: Sequence[Exchange], enough: float) -> float:
    """About how many right answers it would spoil. Counting stops beyond `enough`."""
    rights, loss = spread(right, _SAMPLE), 0.0
    for exchange in rights:
        verdict = suspect.fits(exchange)
        # A right answer to a question that it garbled counts against it too, though far less.
        is_odd = verdict is None and suspect.garbles
        loss += (1 if verdict is False else is_odd / (2 * _ODDS)) * len(right) / len(rights)
        if loss > enough:
            break
    return loss


def _bears_on(rules: Rules, suspect: Misreading, exchange: Exchange) -> bool:
    """Whether it would lead to another answer than ours."""
    ours = protocol_moves(rules, rules.adopted(exchange.position), exchange.roll)
    return not suspect.fits(exchange._replace(answer={"moves": ours}))


def _shape(exchange: Exchange) -> tuple[int, ...]:
    """How many pieces the answer gives each player."""
    moves = exchange.answer.get("moves")
    return tuple(map(len, moves[0]["next"]["pieces"])) if moves else ()


def _other_shape(
    rules: Rules, wrong: Sequence[Exchange], right: Sequence[Exchange]
) -> FirstMistake | None:
    """Nearly all answers have one and the same other number of players or pieces."""
    shapes = Counter(filter(None, map(_shape, [*wrong, *right])))
    shape = max(shapes, key=shapes.__getitem__, default=())
    if len(set(shape)) != 1 or shapes[shape] < 0.9 * shapes.total():
        return None
    theirs = {"players": len(shape), "pieces": shape[0]}
    ours = {"players": rules.variant.players, "pieces": rules.variant.pieces}
    if not (names := [name for name in ours if ours[name] != theirs[name]]):
        return None
    message = (
        f"The answers have {len(shape)} lists of {shape[0]} pieces, where the rules have "
        f"{ours['players']} players with {ours['pieces']} each. Give one list for each player in "
        "the request, with one number for each piece. If the engine plays only so, add "
        f"{' '.join(f'--set {name}={theirs[name]}' for name in names)}."
    )
    return FirstMistake(f"number-of-{names[0]}", message, lambda e: _shape(e) == shape)


def _going_nowhere(wrong: Sequence[Exchange], right: Sequence[Exchange]) -> FirstMistake | None:
    """Many of the moves from the yard end there. No translation undoes that."""

    def entries(exchange: Exchange) -> list[int]:
        moves = exchange.answer.get("moves") or ()
        return [move["to"] for move in moves if move.get("from") == YARD]

    ends = [to for exchange in [*wrong, *right] for to in entries(exchange)]
    if ends.count(YARD) < max(_FEWEST, 0.3 * len(ends)):
        return None
    if all(move.get("from") == move.get("to") for e in wrong for move in e.answer["moves"]):
        id, cause = "move-not-played", "No piece moves at all. Is an `await` missing?"
    else:
        id, cause = "off-by-one", "The start field seems to be 0, like the yard. It must be 1."
    message = f"Pieces that enter go from 0 to 0. {cause}"
    return FirstMistake(id, message, lambda e: id != "off-by-one" or YARD in entries(e))
