"""Proving that two variants play alike, by way of what becomes of each candidate move.

Where the two agree on that, most of their steps are the very same terms, and Z3 is spared them.
"""

from collections.abc import Sequence

from rulespec.engines.proof.induction import Proof
from rulespec.engines.proof.refuter import Refutation
from rulespec.engines.system import Goal
from rulespec.game.candidate import Candidate
from rulespec.game.landing import flat
from rulespec.game.ruleset import Rules
from rulespec.game.scene import Scene
from rulespec.game.throw import Throw
from rulespec.questions.asking import GameExplorer
from rulespec.terms import Bool, any_of, not_
from rulespec.terms.graph import Substitution

_EFFORT = 2


def refuted(explorer: GameExplorer, formulas: Sequence[Bool]) -> Proof | None:
    """A proof that none of the formulas holds where a game leads."""
    prover, lemmas = explorer.prover, explorer.system.hints.merged(explorer.plausible)
    used: set[int] = set()
    for formula in formulas:
        answer = prover.refuter.refute(formula, _EFFORT, [lemma.fact() for lemma in lemmas])
        if not isinstance(answer, Refutation):
            return None
        used.update(answer.used)
    proof = prover.supported(Proof("induction"), Refutation(used=tuple(used)), lemmas, _EFFORT)
    return proof if isinstance(proof, Proof) else None


def proof_by_fates(explorer: GameExplorer, parting: Goal, second: Rules) -> Proof | None:
    """That no candidate's fate differs by the second rules, and that the two do not part then."""
    if explorer.rules.ways != second.ways:
        return None
    ours = explorer.model.step
    theirs = Throw(Scene(second, second.adopted(ours.before.position)), ours.throw.face)
    steps = theirs.play(ours.choice), ours
    chosen, *others = map(_paired, *([step.candidate, *step.throw.candidates] for step in steps))
    pairs = [pair for parts in (chosen, *others) for key, pair in parts.items() if key in chosen]
    alike = Substitution(p for a, b in pairs if a is not b for p in ((a, b), (not_(a), not_(b))))
    # With no guard, the chosen candidate stands for each of them.
    differs = any_of(a != b for a, b in chosen.values())
    rest = explorer.system.met(parting._replace(term=alike(parting.term)))
    return None if differs is False else refuted(explorer, [differs, rest])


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
