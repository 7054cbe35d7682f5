"""Sorting an engine's wrong answers by their root causes.

The smallest wrong answer that is left names some suspects. For each we learn when the engine does
as the suspect would, and ask it more to test that. The one that accounts for most takes its cases.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

from rulespec.conformance.comparison import Exchange, Judge
from rulespec.conformance.evidence import Evidence, Fit, View, accounts_for
from rulespec.conformance.mismatches import Cause
from rulespec.conformance.patterns import Pattern
from rulespec.conformance.record import Record, Wrong, spread
from rulespec.conformance.suspects import (
    Deviation,
    Suspect,
    moving_suspects,
    rules_with,
    usual_suspects,
)
from rulespec.oracles.suite import Case
from rulespec.support.caching import cached
from rulespec.terms.arrays import Array

_MOST_CAUSES = 24
_STUDIED = 500  # wrong answers from which a condition is learned
_ROUNDS, _ASKED_AT_ONCE = 4, 250
_MOST_SUSPECTS = 5  # for one cause
_MOST_MIXED = 150  # answers with a known fault in them, in which another is looked for
#: What an explanation without an exact condition is worth, beside one with.
_VAGUE = {Deviation.LAPSE: 0.9, Deviation.OPTION: 0.5, Deviation.HOUSE_RULE: 0.0, None: 0.1}

#: Gives questions like these, of the columns that are wanted.
Varying = Callable[[Sequence[Wrong], Callable[[Array], Array]], Iterable[Case]]


class Diagnosis(NamedTuple):
    cause: Cause
    evidence: Evidence
    fit: Fit
    #: The smallest first. Those that have another fault in them too come last.
    cases: list[Wrong]
    #: How many further questions the condition has stood.
    confirmed: int
    #: What would make our rules the engine's, as `load_variant` takes it.
    change: dict[str, Any] | None

    def owns(self, wrong: Wrong) -> bool:
        return bool(_owned(self.evidence, self.fit, [wrong]))


class _Theory(NamedTuple):
    evidence: Evidence
    fit: Fit
    owned: set[Wrong]

    @property
    def merit(self) -> float:
        suspect, pattern = self.evidence.suspect, self.fit.pattern
        kind = suspect and suspect.kind
        if not pattern.exact:
            return len(self.owned) * _VAGUE[kind]
        vagueness = {Deviation.LAPSE: 0, Deviation.OPTION: 1.5, Deviation.HOUSE_RULE: 2, None: 3}[
            kind
        ]
        return len(self.owned) * (1 - (pattern.cost + vagueness) / 100)


def _is_specific(evidence: Evidence) -> bool:
    """Whether all that it explains is one fault, whatever the condition."""
    return evidence.suspect is not None and evidence.suspect.kind is not Deviation.HOUSE_RULE


def _owned(evidence: Evidence, fit: Fit, wrongs: Sequence[Wrong]) -> list[Wrong]:
    if fit.pattern.exact and not _is_specific(evidence) and fit.view is not View.DUE:
        wrongs = evidence.meeting(fit, wrongs)
        if evidence.suspect is None and len(wrongs) > _STUDIED:
            return wrongs  # to name each one's symptom would take too long
    return [wrong for wrong in wrongs if evidence.explains(wrong)]


class Diagnostician:
    def __init__(self, record: Record, vary: Varying, report: Callable[[str], None]) -> None:
        self.record, self._vary, self._report = record, vary, report
        self._evidence: dict[str, Evidence] = {}
        self._judges: dict[str, Judge] = {}
        self._asked: set[tuple[Any, ...]] = set()
        #: The answers to further questions.
        self._more_wrong: list[Wrong] = []
        self._more_right: list[Exchange] = []

    @cached
    def _usual(self) -> list[Suspect]:
        return usual_suspects(self.record.rules)

    def diagnoses(self, wrongs: Sequence[Wrong]) -> list[Diagnosis]:
        """Some wrong answers may be left over, if there are very many causes."""
        left = sorted(wrongs, key=lambda wrong: wrong.rank)
        found: list[Diagnosis] = []
        mixed: dict[Wrong, list[Diagnosis]] = {}
        while len(found) < _MOST_CAUSES and (first := _next(left, mixed)):
            self._report(f"explaining {len(left):,} wrong answers")
            diagnosis = self._diagnosis(*first, left)
            owned = set(diagnosis.cases)
            left = [wrong for wrong in left if wrong not in owned]
            found.append(diagnosis)
            if diagnosis.evidence.suspect and diagnosis.fit.pattern.exact:
                for wrong in diagnosis.evidence.meeting(diagnosis.fit, left):
                    mixed.setdefault(wrong, []).append(diagnosis)
        for wrong in (wrong for wrong in left if wrong in mixed):
            mixed[wrong][0].cases.append(wrong)
        return _merged(found)

    def _diagnosis(self, first: Wrong, cause: Cause, left: list[Wrong]) -> Diagnosis:
        self._more_wrong, self._more_right, self._asked = [], [], set()
        studied = list(dict.fromkeys([first, *left[:40], *spread(left, _STUDIED)]))
        suspects = self._suspects(first, studied)
        tried: list[_Theory] = []
        for evidence in self._lines(suspects, cause):
            if not tried or self._may_beat(evidence, max(tried, key=lambda t: t.merit), studied):
                tried.append(self._tested(evidence, first, studied))
                tried[:-1] = [self._theory(t.evidence, first, studied) for t in tried[:-1]]
        evidence, fit, owned = max(tried, key=lambda theory: theory.merit)
        cases = list(dict.fromkeys([first, *_owned(evidence, fit, left)]))
        confirmed = sum(wrong in owned for wrong in self._more_wrong) + len(self._more_right)
        change = next(self._changes(evidence, fit, suspects, cases), None)
        cause = _blamed(evidence.suspect, cases, cause)
        return Diagnosis(cause, evidence, fit, cases, confirmed, change)

    # Who is suspected

    def _accounts_for(self, suspect: Suspect, wrong: Wrong) -> bool:
        judge = self._judges.setdefault(suspect.key, Judge(suspect.rules, few=True))
        return accounts_for(self.record, judge, wrong)

    def _suspects(self, first: Wrong, studied: list[Wrong]) -> list[Suspect]:
        """Those that explain the first answer, the likeliest first."""
        everyone = [*self._usual, *moving_suspects(self.record.rules, *first.unmatched)]
        suspects = [suspect for suspect in everyone if self._accounts_for(suspect, first)]
        sample = spread(studied, 10) if len(suspects) > 1 else []
        counts = {s.key: sum(self._accounts_for(s, wrong) for wrong in sample) for s in suspects}
        return sorted(suspects, key=lambda s: (s.kind, -counts[s.key]))

    def _of(self, suspect: Suspect) -> Evidence:
        if suspect.key not in self._evidence:
            self._evidence[suspect.key] = Evidence(self.record, suspect)
        return self._evidence[suspect.key]

    def _lines(self, suspects: list[Suspect], cause: Cause) -> Iterator[Evidence]:
        for kind in Deviation:
            some = [self._of(suspect) for suspect in suspects if suspect.kind is kind]
            if (
                kind is Deviation.OPTION
            ):  # of those, the ones that the right answers contradict least
                some = sorted(some[:_MOST_SUSPECTS], key=lambda evidence: len(evidence.passed))[:2]
            yield from some[:_MOST_SUSPECTS]
        yield Evidence(self.record, None, lambda other: other.symptom == cause.symptom)
        yield Evidence(self.record, None, cause.__eq__)

    def _may_beat(self, evidence: Evidence, best: _Theory, studied: list[Wrong]) -> bool:
        """Trying a suspect is costly, so it must explain more, or the best be unconvincing."""
        suspect, pattern = evidence.suspect, best.fit.pattern
        is_lapse = (
            best.evidence.suspect is not None and best.evidence.suspect.kind is Deviation.LAPSE
        )
        if not pattern.exact or (suspect and len(pattern.tests) > 1 + is_lapse):
            return True
        others = [w for w in [*studied, *self._more_wrong] if w not in best.owned]
        if suspect is None:
            return not _is_specific(best.evidence) and any(map(evidence.explains, others[:30]))
        return any(self._accounts_for(suspect, wrong) for wrong in spread(others, 12))

    # When the engine does so

    def _theory(self, evidence: Evidence, first: Wrong, studied: list[Wrong]) -> _Theory:
        explained = [wrong for wrong in [*studied, *self._more_wrong] if evidence.explains(wrong)]
        evidence.add_right(self._more_right)
        view, pattern = fit = evidence.fit(explained)
        if pattern.exact and not _is_specific(evidence):
            # There, each clause is a fault of its own.
            each = [Fit(view, Pattern((clause,), True)) for clause in pattern.clauses]
            fit = next((one for one in each if evidence.meeting(one, [first])), fit)
        return _Theory(evidence, fit, set(_owned(evidence, fit, explained)))

    def _tested(self, evidence: Evidence, first: Wrong, studied: list[Wrong]) -> _Theory:
        """Learns anew from further answers, until they change nothing."""
        evidence.add_doubts(None)
        theory = self._theory(evidence, first, studied)
        for _ in range(_ROUNDS):
            owned = [w for w in [*studied, *self._more_wrong] if w in theory.owned]
            evidence.add_doubts(theory.fit)
            self._ask(self._vary(spread(owned, 200) or [first], evidence.shows))
            earlier, theory = theory.fit.pattern, self._theory(evidence, first, studied)
            if theory.fit.pattern.words == earlier.words:
                break
        return theory

    def _ask(self, cases: Iterable[Case]) -> None:
        examiner = self.record.examiner
        fresh = (case for case in cases if case[:2] not in self._asked)
        for case in islice(fresh, _ASKED_AT_ONCE):
            self._asked.add(case[:2])
            plies = case.plies(examiner.engine) if examiner.steer else None
            exchange = examiner.put(case.position, case.roll, plies)
            if examiner.is_right(exchange):
                self._more_right.append(exchange)
            else:
                self._more_wrong.append(Wrong(examiner, exchange))

    # What would make it right

    def _changes(
        self, evidence: Evidence, fit: Fit, suspects: list[Suspect], cases: list[Wrong]
    ) -> Iterator[dict[str, Any]]:
        """Options, and then house rules, by which these answers are right and the right stay so."""
        sample = [wrong.exchange for wrong in spread(cases, 16)]
        for change in _proposals(self.record, evidence.suspect, fit, suspects):
            rules = rules_with(self.record.rules, change)
            if rules and all(exchange.fits(rules) for exchange in sample):
                other = Evidence(self.record, Suspect(Deviation.OPTION, "", rules))
                judge, record = self.record.judge, self.record
                right = (record.as_reported(judge, *c[:2]) for c in spread(other.passed, 30))
                if all(exchange.fits(rules) for exchange in right):
                    yield change


def _proposals(
    record: Record, suspect: Suspect | None, fit: Fit, suspects: list[Suspect]
) -> Iterator[dict[str, Any]]:
    options = [other.change for other in suspects if other.kind is Deviation.OPTION]
    if suspect and suspect.kind is Deviation.OPTION:
        yield suspect.change
    yield from options[: 2 * _MOST_SUSPECTS]
    when = fit.pattern.expression
    if suspect and when and fit.pattern.exact:
        yield from suspect.changes_for(record.rules, when)


def _next(left: list[Wrong], mixed: dict[Wrong, list[Diagnosis]]) -> tuple[Wrong, Cause] | None:
    """The smallest answer that shows a fault which is not yet known, and its symptom."""
    for wrong in (wrong for wrong in left if wrong not in mixed):
        return wrong, wrong.causes[0]
    for wrong in spread(left, _MOST_MIXED):
        samples = (case for known in mixed[wrong] for case in spread(known.cases, 12))
        symptoms = {cause.symptom for case in samples for cause in case.causes}
        for cause in (cause for cause in wrong.causes if cause.symptom not in symptoms):
            return wrong, cause
    return None


def _merged(found: list[Diagnosis]) -> list[Diagnosis]:
    """Part of a fault whose condition we cannot tell may have looked like a fault of its own."""
    kept = list(found)
    for whole in (d for d in found if _is_specific(d.evidence) and not d.fit.pattern.exact):
        for part in (d for d in found if d is not whole and d in kept and whole in kept):
            if all(map(whole.evidence.explains, spread(part.cases, 20))):
                whole.cases.extend(part.cases)
                kept.remove(part)
    return kept


def _blamed(suspect: Suspect | None, cases: list[Wrong], seen: Cause) -> Cause:
    """The commonest symptom, and the rule that explains it."""
    causes = Counter(cause for wrong in spread(cases, 12) for cause in wrong.causes)
    if suspect is None:
        causes = Counter({c: n for c, n in causes.items() if c.symptom == seen.symptom} or [seen])
    [(cause, _)] = causes.most_common(1)
    if suspect is None or (rule := suspect.rule) is None:
        return cause
    return next((other for other in causes if other.rule == rule), cause._replace(rule=rule))
