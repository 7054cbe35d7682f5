"""Lemmas found by working backwards from a goal, over the positions that lead to it.

Each example against the induction joins the excluded positions. If they run out before one
turns up that a game has reached, "never one of these" is an invariant.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial

from rulespec.position import Position
from rulespec.proving.induction import Blocked, Proof, Prover
from rulespec.proving.lemmas import Lemma
from rulespec.proving.refuter import Refutation
from rulespec.rules.scene import Scene
from rulespec.terms import Bool, Term, all_of, any_of, not_


def exclude_backwards(
    prover: Prover,
    goal: Bool,
    on_step: bool,
    cares: Sequence[bool],
    lemmas: Sequence[Lemma],
    is_seen: Callable[[Bool], bool],
    most: int,
) -> Proof | Blocked:
    """Excludes up to `most` positions, looking only at the players that the goal cares about."""
    model = prover.model
    facts = [lemma.holds(model.before) for lemma in lemmas]
    excluded: list[Position[int]] = []
    outside: Bool = True if on_step else not_(goal)
    while len(excluded) <= most and prover.at_start(outside) is True and not is_seen(not_(outside)):
        escape = prover.breach(outside) | (on_step and outside & model.allowed & goal)
        answer = prover.refuter.refute(escape, 5, facts)
        if isinstance(answer, Refutation):
            text = f"none of {len(excluded)} positions that lead to it occurs"
            found = (Lemma(text, partial(_none_of, excluded, cares)),)
            own = () if on_step else (prover.lemma("the claim itself", not_(goal)),)
            return prover.supported(Proof("induction", found, own), answer, lemmas, 5)
        if answer is None:
            break
        numbers = [answer[v.name] if isinstance(v, Term) else v for v in model.state]
        excluded.append(model.before.position.refilled(numbers))
        outside &= _none_of(excluded[-1:], cares, model.before)
    return Blocked()


def same_as(position: Position[int], cares: Sequence[bool], scene: Scene) -> Bool:
    """Equal in the turn, the counters, and the places of the players that we care about."""
    places = [
        scene.at(player, place) == number
        for player in scene.players
        if cares[player]
        for place, number in Counter(position.pieces[player]).items()
    ]
    rest = zip(scene.position[1:], position[1:], strict=True)
    return all_of([*places, *(mine == theirs for mine, theirs in rest)])


def _none_of(positions: Sequence[Position[int]], cares: Sequence[bool], scene: Scene) -> Bool:
    return not_(any_of(same_as(position, cares, scene) for position in positions))
