"""The best theory of one wrong answer: a suspect, and when the engine does as that would."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, partial
from itertools import islice, permutations
from typing import Any, NamedTuple

from rulespec.conformance.adapter import AdapterError
from rulespec.conformance.comparison import Exchange, Judge
from rulespec.conformance.explaining.evidence import Evidence, Fit, View, accounts_for
from rulespec.conformance.explaining.patterns import Pattern
from rulespec.conformance.explaining.record import Record, Wrong
from rulespec.conformance.explaining.suspects import (
    Deviation,
    Suspect,
    moving_suspects,
    usual_suspects,
)
from rulespec.oracles.suite import Case
from rulespec.support.sampling import spread
from rulespec.terms.arrays import Array

_STUDIED = 500  # wrong answers from which a pattern is learned
_ROUNDS, _ASKED_AT_ONCE = 5, 250
_MOST_SUSPECTS = 5  # of one kind, for one answer


class _Odds(NamedTuple):
    """How likely a kind of suspect is."""

    #: What it adds to the cost of a pattern.
    cost: float
    #: What share of its answers counts if it has no exact pattern.
    vague_share: float
    #: With more, other suspects are tried too.
    most_tests: int


#: The most that is added to a pattern with no tests. A lapse with two is still the likelier.
_PLAIN_COST = 2.5
_ODDS = {
    Deviation.LAPSE: _Odds(0, 0.9, 2),
    Deviation.OPTION: _Odds(3.2, 0.5, 0),
    Deviation.MISCOUNT: _Odds(2.5, 0.5, 1),
    Deviation.HOUSE_RULE: _Odds(2, 0, 1),
    None: _Odds(3, 0.4, 1),
}

#: Gives questions like these, of the columns that are wanted.
Varying = Callable[[Sequence[Wrong], Callable[[Array], Array]], Iterable[Case]]


class Theory(NamedTuple):
    evidence: Evidence
    fit: Fit
    #: How many questions it has stood that were asked after it was formed.
    confirmed: int = 0

    @property
    def kind(self) -> Deviation | None:
        return self.evidence.suspect and self.evidence.suspect.kind

    @property
    def is_specific(self) -> bool:
        """Whether all that the suspect explains is one fault, whatever the pattern."""
        return self.kind not in (Deviation.HOUSE_RULE, None)

    @property
    def is_convincing(self) -> bool:
        pattern, most = self.fit.pattern, _ODDS[self.kind].most_tests
        return pattern.exact and len(pattern.tests) <= most

    def owned(self, wrongs: Sequence[Wrong]) -> list[Wrong]:
        """Those that it accounts for."""
        evidence, fit = self.evidence, self.fit
        if fit.pattern.exact and fit.pattern.tests:
            meeting = set(evidence.meeting(fit, wrongs))
            # In some answers the view has no move, and then the suspect's word is enough.
            is_lenient = self.is_specific or fit.view is View.DUE
            wrongs = [
                w
                for w in wrongs
                if w in meeting or (is_lenient and not evidence.wrong_moves(fit.view, w))
            ]
            if evidence.suspect is None and len(wrongs) > _STUDIED:
                return wrongs  # to name each one's symptom would take too long
        return [wrong for wrong in wrongs if evidence.explains(wrong)]

    def merit(self, owned: int) -> float:
        pattern, odds = self.fit.pattern, _ODDS[self.kind]
        cost = pattern.cost + (odds.cost if pattern.tests else min(odds.cost, _PLAIN_COST))
        return owned * (1 - cost / 100 if pattern.exact else odds.vague_share)


class Investigator:
    """What is kept from one wrong answer to the next."""

    def __init__(self, record: Record, vary: Varying) -> None:
        self.record, self.vary = record, vary
        # A bonus that is not reported looks like another roll, which is all that we can say.
        seen = {*record.rules.dictating, *record.reported}
        self._usual = [s for s in usual_suspects(record.rules) if {*s.rules.dictating} <= seen]
        self._evidence: dict[str, Evidence] = {}
        self._judges: dict[str, Judge] = {}
        self._is_sturdy = True
        #: The theories of earlier answers.
        self.settled: list[Theory] = []

    def accounts_for(self, suspect: Suspect, wrong: Wrong) -> bool:
        judge = self._judges.setdefault(suspect.key, Judge(suspect.rules, few=True))
        return accounts_for(self.record, judge, wrong)

    def suspects(self, first: Wrong, kind: Deviation) -> list[Suspect]:
        """Those of a kind that explain the answer."""
        everyone = [*self._usual, *moving_suspects(self.record.rules, *first.unmatched)]
        return [s for s in everyone if s.kind is kind and self.accounts_for(s, first)]

    def _score(self, suspect: Suspect, sample: Sequence[Wrong]) -> float:
        """How many it explains; then, how many are just its own answers."""
        explained = [wrong.exchange for wrong in sample if self.accounts_for(suspect, wrong)]
        return len(explained) + sum(map(self._judges[suspect.key].is_right, explained)) / 100

    def leads(self, suspects: list[Suspect], wrongs: Sequence[Wrong]) -> list[Evidence]:
        """The suspects that are worth a look, the likeliest first."""
        # Another board would be so all the time.
        suspects = [s for s in suspects if not (s.is_board and self._on(s).passed)]
        sample = spread(wrongs, 10) if len(suspects) > 1 else []
        ranked = sorted(suspects, key=lambda suspect: -self._score(suspect, sample))
        some = list(map(self._on, ranked[:_MOST_SUSPECTS]))
        if len(some) > 1 and ranked[0].kind is Deviation.OPTION:
            # Those that the right answers contradict least.
            return sorted(some, key=lambda evidence: len(evidence.passed))[:2]
        return some

    def _on(self, suspect: Suspect) -> Evidence:
        if suspect.key not in self._evidence:
            self._evidence[suspect.key] = Evidence(self.record, suspect)
        return self._evidence[suspect.key]

    def answers(self, cases: Iterable[Case]) -> Iterator[Exchange]:
        """If the engine crashes on one of these, the findings are not lost for that."""
        examiner = self.record.examiner
        for case in cases if self._is_sturdy else ():
            plies = case.plies(examiner.engine) if examiner.steer else None
            try:
                yield examiner.put(case.position, case.roll, plies)
            except AdapterError:
                self._is_sturdy = False
                return


class Investigation:
    def __init__(self, investigator: Investigator, first: Wrong, left: Sequence[Wrong]) -> None:
        self._by, self._first = investigator, first
        #: Some wrong answers of the run, and those to further questions.
        self._wrong = list(dict.fromkeys([first, *left[:40], *spread(left, _STUDIED)]))
        self._right: list[Exchange] = []
        self._asked: set[tuple[Any, ...]] = set()
        self.suspects = cache(partial(investigator.suspects, first))

    def best_theory(self) -> Theory:
        leads = self._leads()
        best = self._tested(next(leads))
        while not self._is_complete(best) and (evidence := next(leads, None)):
            if self._may_beat(evidence, best):
                rival = self._tested(evidence)
                best = self._better(self._revised(best, 0), rival)
        # The same symptom in other rules is the same fault only if one pattern holds for all.
        wider = Evidence(self._by.record, None, lambda w: w.symptoms <= self._first.symptoms)
        if not self._is_complete(best) and self._is_wider(wider, best):
            rival = self._tested(wider)
            best = self._better(self._revised(best, 0), rival) if rival.fit.pattern.exact else best
        return best

    def _leads(self) -> Iterator[Evidence]:
        """The suspects, and then the mere symptoms."""
        for kind in Deviation:
            yield from self._by.leads(self.suspects(kind), self._wrong)
        yield Evidence(self._by.record, None, lambda w: {*w.causes} <= {*self._first.causes})

    def _is_complete(self, theory: Theory) -> bool:
        return theory.is_convincing and len(theory.owned(self._wrong)) == len(self._wrong)

    def _better(self, *both: Theory) -> Theory:
        """Several clauses may be several faults, of which a plain house rule is just one."""
        for one, other in permutations(both):
            is_loose = other.kind is not Deviation.LAPSE and len(other.fit.pattern.clauses) > 1
            suspect = one.evidence.suspect if one.kind is Deviation.HOUSE_RULE else None
            if is_loose and suspect and not suspect.has_place and one.fit.pattern.exact:
                return one
        return max(both, key=self._merit)

    def _merit(self, theory: Theory) -> float:
        return theory.merit(len(theory.owned(self._wrong)))

    def _may_beat(self, evidence: Evidence, best: Theory) -> bool:
        """Trying a suspect is costly, so it must explain more, or the best be unconvincing."""
        suspect, pattern = evidence.suspect, best.fit.pattern
        if suspect is None:
            is_odd = not pattern.exact or (best.kind is Deviation.OPTION and bool(pattern.tests))
            return is_odd or self._is_wider(evidence, best)
        others = self._others(best, 12) if best.is_convincing else None
        return others is None or any(self._by.accounts_for(suspect, wrong) for wrong in others)

    def _is_wider(self, symptoms: Evidence, best: Theory) -> bool:
        """A place or an option that was read off one answer may be just one of many."""
        suspect = best.evidence.suspect
        is_guess = suspect is None or suspect.has_place or best.kind is Deviation.OPTION
        is_plain = best.kind is Deviation.OPTION and best.is_convincing
        return is_guess and not is_plain and any(map(symptoms.explains, self._others(best, 30)))

    def _others(self, theory: Theory, most: int) -> list[Wrong]:
        owned = set(theory.owned(self._wrong))
        return spread([wrong for wrong in self._wrong if wrong not in owned], most)

    def _theory(self, evidence: Evidence, most_clauses: int = 4) -> Theory:
        evidence.add_right(self._right)
        fit = evidence.fit(list(filter(evidence.explains, self._wrong)), most_clauses)
        theory = Theory(evidence, fit)
        if fit.pattern.exact and theory.kind is Deviation.HOUSE_RULE:  # each clause is one fault
            each = [Fit(fit.view, Pattern((clause,), True)) for clause in fit.pattern.clauses]
            fit = next((one for one in each if evidence.meeting(one, [self._first])), fit)
        return Theory(evidence, fit)

    def _revised(self, theory: Theory, asked: int) -> Theory:
        new = self._theory(theory.evidence, 4 if theory.fit.pattern.exact or asked else 1)
        is_same = new.fit.pattern.words == theory.fit.pattern.words
        return new._replace(confirmed=(theory.confirmed + asked) * is_same)

    def _tested(self, evidence: Evidence) -> Theory:
        """Learns anew from further answers, until they change nothing."""
        evidence.add_doubts(None)
        evidence.add_contrary(spread(self._by.record.failed, 200))
        theory = self._theory(evidence)
        for _ in range(_ROUNDS):
            evidence.add_doubts(theory.fit)
            like = spread(theory.owned(self._wrong), 200) or [self._first]
            asked = self._ask(self._by.vary(like, evidence.shows))
            theory = self._revised(theory, asked)
            if theory.confirmed or not (asked and theory.fit.pattern.exact):
                return theory
        # Several clauses that never settle only trace the answers so far.
        return self._theory(evidence, 1)

    def _ask(self, cases: Iterable[Case]) -> int:
        examiner, before = self._by.record.examiner, len(self._asked)
        fresh = (case for case in cases if case[:2] not in self._asked)
        wrongs = []
        for exchange in self._by.answers(islice(fresh, _ASKED_AT_ONCE)):
            self._asked.add(exchange[:2])
            if examiner.is_right(exchange):
                self._right.append(exchange)
            else:
                wrongs.append(Wrong(examiner, exchange))
        exact = (theory for theory in self._by.settled if theory.fit.pattern.exact)
        old = {wrong for theory in exact for wrong in theory.evidence.meeting(theory.fit, wrongs)}
        self._wrong += [wrong for wrong in wrongs if wrong not in old]
        return len(self._asked) - before
