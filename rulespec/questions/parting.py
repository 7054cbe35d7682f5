"""`diff` between one variant and many others, which share its random games and its lemmas."""

from collections import deque
from collections.abc import Iterable, Iterator

from rulespec.engines.proof.induction import Proof
from rulespec.engines.system import Goal
from rulespec.game.play import way_of
from rulespec.game.rules.dice import LOOKING_AHEAD
from rulespec.game.ruleset import Rules
from rulespec.game.scene import Scene
from rulespec.game.step import Step
from rulespec.game.throw import Throw
from rulespec.game.variant import Variant
from rulespec.questions.asking import GameExplorer, Outcome, Question
from rulespec.questions.claims import Condition
from rulespec.questions.differ import PARTING, joined, joined_by_number, open_alike
from rulespec.questions.fates import proof_by_fates, refuted
from rulespec.support.caching import cached
from rulespec.terms import Bool, any_of
from rulespec.terms.native.kernel import Kernel

_RANDOM_STEPS = 40_000


class Parting:
    """Where do the second rules part from the explorer's?"""

    def __init__(self, explorer: GameExplorer, second: Rules) -> None:
        self.first, self.second, self.explorer = explorer.rules, second, explorer
        self._joint = joined_by_number(self.first, second) or joined(self.first, second)
        if self._joint.counters.keys() != self.first.counters.keys():
            self.explorer = GameExplorer(self._joint, explorer.budget)

    @cached
    def goal(self) -> Goal:
        """It is met wherever they part, and perhaps elsewhere."""
        return _parts(self._joint).goal(self.explorer.model)

    def attempts(self) -> Iterator[Outcome | None]:
        """None for each that fails. Then a game that ends there, or a proof that none does."""
        if not open_alike(self.first, self.second):  # they part with no step to ask about
            yield Outcome("unknown")
        if self.goal.term is False:
            yield Outcome("unreachable")
        explorer, playouts = self.explorer, self.explorer.playouts
        steps = playouts.columns(playouts.shuffled(explorer.rng, _RANDOM_STEPS))
        parts = Kernel(explorer.system.inputs, [self.goal.term])
        if not parts(steps[:, explorer.machine.step(steps).played != 0]).any():
            yield None
            if proof := self._quick_proof():
                yield Outcome("unreachable", proof=proof)
        joint = joined(self.first, self.second)
        if explorer.rules is not self.first:  # its counters followed the moves by their numbers
            explorer = GameExplorer(joint, explorer.budget)
        question = Question(explorer, _parts(joint), short=False, effort=0)
        while True:
            with explorer.budget.share(1):  # the clock must not decide whose turn it is
                question.answer(tactics=1)
            yield question.outcome

    def _quick_proof(self) -> Proof | None:
        explorer, goal = self.explorer, self.goal
        offered = _new_offers(explorer, self.second) if explorer.rules is self.first else None
        return (
            (None if offered is None else refuted(explorer, [offered]))
            or proof_by_fates(explorer, goal, self.second)
            or refuted(explorer, [explorer.system.met(goal)])
        )


def settled(partings: Iterable[Parting]) -> Iterator[tuple[Parting, Outcome]]:
    """They take turns, so that a hard one holds up no other."""
    waiting = deque((parting, parting.attempts()) for parting in partings)
    while waiting:
        parting, attempts = waiting.popleft()
        parting.explorer.budget.report(f"ruling out rivals: {len(waiting) + 1} left")
        if outcome := next(attempts):
            yield parting, outcome
        else:
            waiting.append((parting, attempts))


def _new_offers(explorer: GameExplorer, second: Rules) -> Bool | None:
    """If the second rules only add offers: that one of those gives a legal move."""
    ours, theirs, model = explorer.rules.variant, second.variant, explorer.model
    added = theirs.offer.keys() - ours.offer.keys()
    kept = {name: offer for name, offer in theirs.offer.items() if name not in added}
    if not added or LOOKING_AHEAD & {*ours.duties}:  # it asks in positions that no game reaches
        return None
    if Variant(vars(theirs) | {"offer": kept}) != ours:
        return None
    throw = Throw(Scene(second, model.before.position), model.throw.face)
    known = explorer.rules.ways
    return any_of(ok for n, ok in enumerate(throw.legal) if way_of(second, n) not in known)


def _parts(joint: Rules) -> Condition:
    def test(made: Step) -> Bool:
        again = Throw(Scene(joint, made.before.position), made.throw.face)
        return PARTING.test(again.play(made.choice))

    return PARTING._replace(test=test)
