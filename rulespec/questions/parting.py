"""`diff` between one variant and many others, which share its random games and its lemmas."""

from rulespec.game.play import way_of
from rulespec.game.ruleset import Rules
from rulespec.game.scene import Scene
from rulespec.game.step import Step
from rulespec.game.throw import Throw
from rulespec.game.variant import Variant
from rulespec.questions.asking import GameExplorer, Outcome, Question
from rulespec.questions.claims import Condition
from rulespec.questions.differ import PARTING, joined, joined_by_number
from rulespec.questions.fates import proof_by_fates, refuted
from rulespec.terms import Bool, any_of


def parting(explorer: GameExplorer, second: Rules) -> Outcome:
    """Any game that ends where the second rules part from the explorer's, or a proof that none
    does."""
    first = explorer.rules
    offered = _new_offers(explorer, second)
    if offered is not None and (proof := refuted(explorer, [offered])):
        return Outcome("unreachable", proof=proof)
    joint = joined_by_number(first, second) or joined(first, second)
    if joint.counters.keys() != first.counters.keys():
        explorer = GameExplorer(joint, explorer.budget)
    goal = _parts(joint).goal(explorer.model)
    if goal.term is False:
        return Outcome("unreachable")
    if not explorer.playouts.first(goal):
        proof = proof_by_fates(explorer, goal, second)
        if proof := proof or refuted(explorer, [explorer.system.met(goal)]):
            return Outcome("unreachable", proof=proof)
    return Question(explorer, _parts(joined(first, second)), effort=0).answer()


def _new_offers(explorer: GameExplorer, second: Rules) -> Bool | None:
    """If the second rules only add offers: that one of those gives a legal move."""
    ours, theirs, model = explorer.rules.variant, second.variant, explorer.model
    added = theirs.offer.keys() - ours.offer.keys()
    kept = {name: offer for name, offer in theirs.offer.items() if name not in added}
    if not added or Variant(vars(theirs) | {"offer": kept}) != ours:
        return None
    throw = Throw(Scene(second, model.before.position), model.throw.face)
    known = explorer.rules.ways
    return any_of(ok for n, ok in enumerate(throw.legal) if way_of(second, n) not in known)


def _parts(joint: Rules) -> Condition:
    def test(made: Step) -> Bool:
        again = Throw(Scene(joint, made.before.position), made.throw.face)
        return PARTING.test(again.play(made.choice))

    return PARTING._replace(test=test)
