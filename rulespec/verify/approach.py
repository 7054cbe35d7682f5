"""The last steps of a game, found backwards from its end."""

from collections.abc import Iterator

from rulespec.game import sorted_choice
from rulespec.position import Position, settled
from rulespec.proving.backward import same_as
from rulespec.search.machine import Path
from rulespec.terms import Bool, not_
from rulespec.verify.explorer import Explorer

_QUESTIONS = 24


def approaches(explorer: Explorer, end: Position[int]) -> Iterator[tuple[Position[int], Path]]:
    """Plausible positions with no counters, each with the steps from there to the end."""
    model = explorer.model
    everyone = (True,) * len(end.pieces)
    hints = [lemma.holds(model.before) for lemma in explorer.plausible]
    refute, rolled = explorer.prover.refuter.refute, not_(model.options.is_bonus)
    # Each capture or bonus that a step does not need makes the position before it harder.
    plainest_first = [rolled & (model.step.captures == 0), rolled, True]
    trail: list[tuple[Position[int], Path]] = [(end, [])]
    unseen: Bool = not_(same_as(end, everyone, model.before))
    for _ in range(_QUESTIONS):
        if not trail:
            return
        position, path = trail[-1]
        leads_there = model.allowed & same_as(position, everyone, model.step.after)
        asked = (refute(leads_there & unseen & kind, 5, hints) for kind in plainest_first)
        answer = next((answer for answer in asked if isinstance(answer, dict)), None)
        if answer is None:
            trail.pop()
            continue
        column = explorer.machine.column(answer)
        earlier = explorer.machine.position(column)
        own, (face, choice) = earlier.pieces[earlier.turn], column[-2:].tolist()
        entry = settled(earlier), [(face, sorted_choice(own, choice)), *path]
        unseen &= not_(same_as(entry[0], everyone, model.before))
        if any(earlier[2:]):
            trail.append(entry)
        else:
            yield entry
