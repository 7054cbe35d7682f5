"""The claim that a game never comes to where only passes follow."""

from collections.abc import Iterator
from functools import partial
from math import inf

from rulespec.engines.efforts import MOST_LISTED
from rulespec.engines.system import Goal
from rulespec.game.position import canonical
from rulespec.game.scene import Scene
from rulespec.game.step import Step
from rulespec.properties.stalling import (
    Trend,
    all_rolls,
    can_move,
    changes_in,
    few_rolls,
    first_trends,
    is_over,
    needs_confirming,
    passes_matter,
    seems_dead,
    throws_at,
)
from rulespec.questions.asking import TIMED_OUT, GameExplorer, Outcome, Question, meeting
from rulespec.questions.claims import Condition, every_position
from rulespec.support.budget import checkpoint
from rulespec.support.errors import OutOfTime
from rulespec.terms import Bool, Term, any_of, not_


def _passes_from(scene: Scene) -> Iterator[Step | None]:
    """The passes that can follow, and None as soon as a move or a win can."""
    start = canonical(scene.position)
    seen, pending = {tuple(start.flat())}, [start]
    for position in pending:
        checkpoint()
        here = Scene(scene.rules, position)
        if is_over(here) or any(map(can_move, throws := throws_at(here))):
            yield None
            return
        for step in (throw.play(0) for throw in throws):
            yield step
            after = canonical(step.after.position)
            if tuple(after.flat()) not in seen:
                seen.add(tuple(after.flat()))
                pending.append(after)


def _is_dead(scene: Scene) -> bool:
    """Exactly, for a plain position."""
    return all(step is not None for step in _passes_from(scene))


class _Deadlock(Question):
    """Asks for a game that seems dead, with trends that each such game corrects."""

    def __init__(self, explorer: GameExplorer) -> None:
        self.trends = first_trends(explorer.rules)
        self.rolls = few_rolls(explorer.rules.variant)
        super().__init__(explorer, self._condition())
        self._question = Question(explorer, self.condition)

    def _condition(self) -> Condition:
        return Condition(partial(seems_dead, trends=dict(self.trends), rolls=self.rolls), False)

    def try_plain_proof(self) -> None:
        self._question.try_plain_proof()

    def answer(self, tactics: float = inf) -> Outcome:
        while self.outcome is None:
            outcome = self._question.answer(tactics)
            if self._question.outcome is None:
                return outcome
            try:
                self.outcome = self._judged(outcome)
            except OutOfTime:
                self.outcome = TIMED_OUT
        return self.outcome

    def _judged(self, outcome: Outcome) -> Outcome | None:
        """None if there is a better question to ask."""
        rules, before = self.explorer.rules, dict(self.trends)
        if outcome.verdict != "unreachable" and not outcome.timed_out and self._takes_all_rolls():
            return None
        if outcome.game is None:
            return outcome
        end = Scene(rules, outcome.game.position)
        if _is_dead(end):
            return Outcome("found", meeting(outcome.game, Condition(_is_dead, False)))
        for step in filter(None, _passes_from(end)):
            for name in self.trends:
                for way, happens in changes_in(step, name).items():
                    self.trends[name] |= way if happens else Trend.STAYS
        if self.trends == before:
            return self._by_listing() or Outcome("unknown")
        self._ask_anew()
        return None

    def _takes_all_rolls(self) -> bool:
        """Goes over to all rolls, unless it has them."""
        rules = self.explorer.rules
        if passes_matter(rules) or self.rolls == all_rolls(rules.variant):
            return False
        self.rolls = all_rolls(rules.variant)
        self._ask_anew()
        return True

    def _ask_anew(self) -> None:
        self.condition = self._condition()
        self._question = Question(self.explorer, self.condition)

    def _by_listing(self) -> Outcome | None:
        explorer, listing = self.explorer, self.explorer.listing
        listing.grow(MOST_LISTED if explorer.is_small else 0)
        if not listing.complete:
            return None
        scene = explorer.model.before
        lively = Goal(is_over(scene) | any_of(map(can_move, throws_at(scene))), False)
        steps = listing.steps_to(explorer.machine.meets(lively, listing.states())[0])
        [dead] = (steps < 0).nonzero()
        if len(dead):
            game = explorer.confirmed(listing.path_to(int(dead[0])), Condition(_is_dead, False))
            return Outcome("found", game, at_least=len(game.steps))
        self.condition = Condition(lambda _: False, False)  # a certificate has only the list
        return Outcome("unreachable", proof=explorer.listing_proof())


@every_position(complaint=lambda _: "Nobody has won, and no piece can ever move again.")
def _no_deadlock(scene: Scene) -> Bool:
    """Until someone has won, some rolls lead to a move."""
    if not any(isinstance(number, Term) for number in scene.position.flat()):
        return not _is_dead(scene)
    return not_(seems_dead(scene, first_trends(scene.rules)))


no_deadlock = _no_deadlock.about(lambda scene: not_(is_over(scene)))._replace(
    own_question=lambda rules: _Deadlock if needs_confirming(rules) else None
)
