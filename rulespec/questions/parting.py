"""`diff` between one variant and many others, which share its random games and its lemmas."""

from collections.abc import Iterator

from rulespec.engines.proof.induction import Proof
from rulespec.engines.proof.refuter import Refutation
from rulespec.engines.system import Goal
from rulespec.game.candidate import Candidate
from rulespec.game.landing import flat
from rulespec.game.play import way_of
from rulespec.game.ruleset import Rules
from rulespec.game.scene import Scene
from rulespec.game.step import Step
from rulespec.game.throw import Throw
from rulespec.game.variant import Variant
from rulespec.questions.asking import GameExplorer, Outcome, Question
from rulespec.questions.claims import Condition
from rulespec.questions.differ import PARTING, joined, joined_by_number
from rulespec.terms import Bool, any_of, not_
from rulespec.terms.graph import Substitution

_EFFORT = 2


def parting(explorer: GameExplorer, second: Rules) -> Outcome:
    """Any game that ends where the second rules part from the explorer's, or a proof that none
    does."""
    first = explorer.rules
    offered = _new_offers(explorer, second)
    if offered is not None and (proof := _refuted(explorer, offered)):
        return Outcome("unreachable", proof=proof)
    joint = joined_by_number(first, second) or joined(first, second)
    if joint.counters.keys() != first.counters.keys():
        explorer = GameExplorer(joint, explorer.budget)
    goal = _parts(joint).goal(explorer.model)
    if goal.term is False:
        return Outcome("unreachable")
    if not explorer.playouts.first(goal):
        for formula in _formulas(explorer, goal, second):
            if proof := _refuted(explorer, formula):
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


def _refuted(explorer: GameExplorer, formula: Bool) -> Proof | None:
    prover, lemmas = explorer.prover, explorer.system.hints.merged(explorer.plausible)
    answer = prover.refuter.refute(formula, _EFFORT, [lemma.fact() for lemma in lemmas])
    if not isinstance(answer, Refutation):
        return None
    proof = prover.supported(Proof("induction"), answer, lemmas, _EFFORT)
    return proof if isinstance(proof, Proof) else None


def _formulas(explorer: GameExplorer, goal: Goal, second: Rules) -> Iterator[Bool]:
    """Formulas that hold wherever the two part, the easiest to refute first."""
    ours = explorer.model.step
    if explorer.rules.ways == second.ways:
        position = second.adopted(ours.before.position)
        theirs = Throw(Scene(second, position), ours.throw.face).play(ours.choice)
        candidates = [[step.candidate, *step.throw.candidates] for step in (theirs, ours)]
        chosen, *others = map(_paired, *candidates)
        pairs = [
            pair for parts in (chosen, *others) for key, pair in parts.items() if key in chosen
        ]
        alike = Substitution(
            p for a, b in pairs if a is not b for p in ((a, b), (not_(a), not_(b)))
        )
        # If the two part only where a candidate's fate does, that is far less for Z3 to read.
        # With no guard, the chosen candidate stands for each of them.
        if alike(goal.term) is False:
            yield any_of(a != b for a, b in chosen.values())
    yield explorer.system.met(goal)


def _paired(one: Candidate, other: Candidate) -> dict[object, tuple[Bool, Bool]]:
    first, second = _fate(one), _fate(other)
    return {key: (first[key], second[key]) for key in first if key in second}


def _fate(candidate: Candidate) -> dict[object, Bool]:
    """Whether it is legal, and what happens where it lands."""
    is_banned = any_of(ban.test(candidate) for ban in candidate.rules.bans)
    fate: dict[object, Bool] = {"legal": candidate.exists & not_(is_banned)}
    for at in candidate.landings:
        cause = getattr(at.cause, "entry", type(at.cause))
        parts = [at.repels, *flat(at.victims), *at.own_victims]
        fate |= {(cause, number): part for number, part in enumerate(parts)}
    return fate
