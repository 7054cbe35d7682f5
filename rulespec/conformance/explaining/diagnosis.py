"""Sorting an engine's wrong answers by their root causes.

The smallest wrong answer that is left gets a theory, which then takes all that it accounts for.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import permutations
from typing import Any, NamedTuple

from rulespec.conformance.comparison import Judge
from rulespec.conformance.explaining.evidence import Evidence, contrary
from rulespec.conformance.explaining.record import Record, Wrong
from rulespec.conformance.explaining.suspects import Deviation, Suspect, rules_with
from rulespec.conformance.explaining.theories import Investigation, Investigator, Theory, Varying
from rulespec.conformance.mismatches import Cause
from rulespec.support.sampling import spread

_MOST_CAUSES = 24
_MOST_MIXED = 150  # answers with a known fault in them, in which another is looked for


class Diagnosis(NamedTuple):
    cause: Cause
    theory: Theory
    #: The smallest first. Those that have another fault in them too come last.
    cases: list[Wrong]
    #: What would make our rules the engine's, as `load_variant` takes it.
    remedy: dict[str, Any] | None

    def shows_in(self, wrongs: Sequence[Wrong]) -> list[Wrong]:
        """Those in which this fault must show, whatever else is wrong with them."""
        evidence, fit, _ = self.theory
        return evidence.meeting(fit, wrongs) if fit.pattern.exact else []


def diagnoses(
    record: Record, wrongs: Sequence[Wrong], vary: Varying, report: Callable[[str], None]
) -> list[Diagnosis]:
    """Some wrong answers may be left over, if there are very many causes."""
    record.failed = wrongs
    investigator, left = Investigator(record, vary), sorted(wrongs, key=lambda wrong: wrong.rank)
    found: list[Diagnosis] = []
    mixed: dict[Wrong, list[Diagnosis]] = {}
    while len(found) < _MOST_CAUSES and (first := _next(left, mixed)):
        report(f"explaining {len(left):,} wrong answers")
        found.append(diagnosis := _diagnosis(investigator, *first, left))
        owned = set(diagnosis.cases)
        left = [wrong for wrong in left if wrong not in owned]
        for wrong in diagnosis.shows_in(left):
            mixed.setdefault(wrong, []).append(diagnosis)
    for wrong in (wrong for wrong in left if wrong in mixed):
        mixed[wrong][0].cases.append(wrong)
    return _merged(found)


def _next(left: list[Wrong], mixed: dict[Wrong, list[Diagnosis]]) -> tuple[Wrong, Cause] | None:
    """The smallest answer that shows a fault which is not yet known, and its symptom."""
    for wrong in (wrong for wrong in left if wrong not in mixed):
        return wrong, wrong.causes[0]
    for wrong in spread(left, _MOST_MIXED):
        samples = (case for known in mixed[wrong] for case in spread(known.cases, 12))
        symptoms = {symptom for case in samples for symptom in case.symptoms}
        for cause in (cause for cause in wrong.causes if cause.symptom not in symptoms):
            return wrong, cause
    return None


def _diagnosis(
    investigator: Investigator, first: Wrong, seen: Cause, left: list[Wrong]
) -> Diagnosis:
    investigation = Investigation(investigator, first, left)
    theory = investigation.best_theory()
    investigator.settled.append(theory)
    cases = list(dict.fromkeys([first, *theory.owned(left)]))
    proposals = _proposals(theory, investigation.suspects(Deviation.OPTION))
    remedy = next((one for one in proposals if _mends(investigator.record, one, cases)), None)
    return Diagnosis(_blamed(theory.evidence.suspect, cases, seen), theory, cases, remedy)


def _blamed(suspect: Suspect | None, cases: list[Wrong], seen: Cause) -> Cause:
    """The commonest symptom, and the rule that explains it."""
    causes = Counter(cause for wrong in spread(cases, 12) for cause in wrong.causes)
    if suspect is None:
        causes = Counter({c: n for c, n in causes.items() if c.symptom == seen.symptom} or [seen])
    [(cause, _)] = causes.most_common(1)
    if suspect is None or (rule := suspect.rule) is None:
        return cause
    return next((other for other in causes if other.rule == rule), cause._replace(rule=rule))


def _proposals(theory: Theory, options: list[Suspect]) -> Iterator[dict[str, Any]]:
    """Options first, and then house rules."""
    suspect, pattern = theory.evidence.suspect, theory.fit.pattern
    yield from (other.change for other in sorted(options, key=lambda other: other is not suspect))
    if suspect and pattern.exact and pattern.expression:
        yield from suspect.changes_for(theory.evidence.record.rules, pattern.expression)


def _mends(record: Record, change: dict[str, Any], cases: list[Wrong]) -> bool:
    """Whether these answers are right by it, and the right ones stay so."""
    rules = rules_with(record.rules, change)
    if not (rules and all(wrong.exchange.fits(rules) for wrong in spread(cases, 16))):
        return False
    other = Evidence(record, Suspect(Deviation.OPTION, "", rules))
    right = (record.as_reported(record.judge, *case[:2]) for case in spread(other.passed, 30))
    judge, wrongs = Judge(rules, few=True), spread(record.failed, 30)
    return all(e.fits(rules) for e in right) and not any(contrary(record, judge, w) for w in wrongs)


def _merged(found: list[Diagnosis]) -> list[Diagnosis]:
    found = sorted(found, key=lambda diagnosis: -len(diagnosis.cases))
    kept = dict(enumerate(found))
    for whole, part in permutations(range(len(found)), 2):
        if whole in kept and part in kept and _includes(found[whole], found[part]):
            found[whole].cases.extend(kept.pop(part).cases)
    return list(kept.values())


def _includes(whole: Diagnosis, part: Diagnosis) -> bool:
    """Whether the part only looked like a fault of its own."""
    theirs, ours, theory = spread(part.cases, 20), spread(whole.cases, 20), whole.theory
    if theory.kind is Deviation.MISCOUNT or (theory.is_specific and not theory.fit.pattern.exact):
        return all(map(theory.evidence.explains, theirs))
    # Symptoms that show in just the same places have one cause.
    is_symptom = None in (theory.kind, part.theory.kind) and bool(theory.fit.pattern.tests)
    return is_symptom and whole.shows_in(theirs) == theirs and part.shows_in(ours) == ours
