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
from rulespec.terms import Bool, all_of, any_of, not_
from rulespec.terms.graph import Substitution

_EFFORT = 2


def refuted(explorer: GameExplorer, formulas: Sequence[Bool]) -> Proof | None:
    """A proof that none of the formulas holds where a game leads."""
    prover, lemmas = explorer.prover, explorer.system.hints.merged(explorer.plausible)
    # Similar questions need the same lemmas, which are then neither looked for nor proved again.
    known = {id(lemma.fact()): lemma for lemma in explorer.known}
    given, facts = all_of(m.fact() for m in known.values()), [lemma.fact() for lemma in lemmas]
    used: set[int] = set()
    for formula in formulas:
        answer = prover.refuter.refute(formula & given, _EFFORT, facts)
        if not isinstance(answer, Refutation):
            return None
        used.update(answer.used)
    proof = prover.supported(Proof("induction"), Refutation(used=tuple(used)), lemmas, _EFFORT)
    if not isinstance(proof, Proof):
        return None
    explorer.known += [lemma for lemma in proof.lemmas if id(lemma.fact()) not in known]
    return proof._replace(lemmas=tuple(explorer.known))


def proof_by_fates(explorer: GameExplorer, parting: Goal, second: Rules) -> Proof | None:
    """That no candidate's fate differs by the second rules, and that the two do not part then."""
    if explorer.rules.ways != second.ways:
        return None
    ours = explorer.model.step
    theirs = Throw(Scene(second, second.adopted(ours.before.position)), ours.throw.face)
    steps = theirs.play(ours.choice), ours
    chosen, *others = map(_paired, *([step.candidate, *step.throw.candidates] for step in steps))
    pairs = [pair for parts in (chosen, *others) for key, pair in parts.items() if key in chosen]
    # With no guard, the chosen candidate stands for each of them.
    differs = any_of(a != b for a, b in chosen.values())

    def rest(pairs: list[tuple[Bool, Bool]]) -> Bool:
        return explorer.system.met(parting._replace(term=_identifying(pairs)(parting.term)))

    by_duty = _duties_differ(*(step.candidate for step in steps)) & chosen["legal"][1]
    if differs is False and by_duty is False:
        return None
    if _common_duties(second, explorer.rules) == _common_duties(explorer.rules, second):
        left = zip(*(_after_duties(step.throw) for step in steps), strict=True)
        if proof := refuted(explorer, [differs, by_duty, rest([*pairs, *left])]):
            return proof
    return None if differs is False else refuted(explorer, [differs, rest(pairs)])


def _identifying(pairs: list[tuple[Bool, Bool]]) -> Substitution:
    """Makes one value of each pair. What stays is not rewritten, or the two would part again."""
    pairs = [(b, a) if isinstance(a, bool) else (a, b) for a, b in pairs if a is not b]
    pairs = [(b, b) for _, b in pairs] + pairs
    return Substitution(p for a, b in pairs for p in ((a, b), (not_(a), not_(b))))


def _duties_differ(one: Candidate, other: Candidate) -> Bool:
    """Whether just one meets a duty. A duty that no legal move meets is as good as none."""
    first, second = ({d.name: d.test(c) for _, d in c.rules.duty_order} for c in (one, other))
    return any_of(first.get(name, False) != second.get(name, False) for name in first | second)


def _common_duties(one: Rules, other: Rules) -> list[str]:
    known = {duty.name for _, duty in other.duty_order}
    return [duty.name for _, duty in one.duty_order if duty.name in known]


def _after_duties(throw: Throw) -> list[Bool]:
    return throw.narrowings[-1][1] if throw.narrowings else throw.legal


def _paired(one: Candidate, other: Candidate) -> dict[object, tuple[Bool, Bool]]:
    first, second = _fate(one), _fate(other)
    return {key: (first.get(key, False), second.get(key, False)) for key in first | second}


def _fate(candidate: Candidate) -> dict[object, Bool]:
    """Whether it is legal, and what happens where it lands."""
    fate: dict[object, Bool] = {"legal": candidate.is_legal}
    for at in candidate.landings:
        cause = getattr(at.cause, "entry", type(at.cause))
        parts = [at.happens, at.repels, *flat(at.victims), *at.own_victims]
        fate |= {(cause, number): part for number, part in enumerate(parts)}
    return fate
