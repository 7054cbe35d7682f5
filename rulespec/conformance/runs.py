"""`conform`: running an engine through a suite, and turning its wrong answers into findings."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import count

from rulespec.conformance.adapter import AdapterError, Ask, steering_hint
from rulespec.conformance.comparison import Exchange
from rulespec.conformance.examiner import Examiner
from rulespec.conformance.explaining.diagnosis import Diagnosis, diagnoses
from rulespec.conformance.explaining.record import Record, Wrong
from rulespec.conformance.explaining.shrinking import shrunk
from rulespec.conformance.explaining.variations import Variations
from rulespec.conformance.explaining.wording import explanation, reminder, when_words
from rulespec.conformance.findings import Conformance, Finding, When
from rulespec.conformance.first_mistakes import FirstMistake, first_mistake
from rulespec.conformance.known import Failure, Known, digest_of, mistake
from rulespec.conformance.mismatches import Cause
from rulespec.engines.search.machine import CHOICE
from rulespec.game.explain import answer_at
from rulespec.game.notation import position_text
from rulespec.game.play import Ply, play_through, rolls_at
from rulespec.game.rolls import roll_text
from rulespec.game.rules import COUNTERS
from rulespec.game.ruleset import Rules
from rulespec.oracles.suite import Case, Suite, read_suite, sample
from rulespec.questions.asking import GameExplorer
from rulespec.support.budget import Budget
from rulespec.support.errors import InputError, quoted
from rulespec.support.files import PathLike
from rulespec.terms.arrays import Array

# To explain a steered failure costs a walk along its game. So many new ones get that, and as many
# known ones.
_STEERED_WALKS = 300
_VARIED_STEERED = 1000  # as each of those questions is a whole game
_EARLY = 3000  # cases, after which the adapter is looked at
_SPOILED = 0.01  # an adapter's mistake gives at least so many wrong answers for each right one
_MOST_PASSED = 100_000  # that are kept, to test explanations against
_UNEXPLAINED = "other/not-looked-into"


def run_suite(
    rules: Rules,
    ask: Ask,
    steer: bool,
    stored: PathLike | None,
    cases: int | None,
    known: Known,
    budget: Budget,
    seed: int,
) -> Conformance:
    if stored is not None and (steer or cases is not None):
        raise InputError("a stored suite has its own cases, and no games to steer by")
    examiner = Examiner(rules, ask, steer)
    # A broken adapter need not wait for a suite.
    first = examiner.put(rules.opening, rolls_at(rules, rules.opening)[0], [])
    if stored is not None:
        run = Run(examiner, GameExplorer(rules, budget, seed), known, seed)
        return run.of(first, read_suite(rules, stored))
    suite = Suite(rules, cases, budget, seed)
    questions = suite.questions(_VARIED_STEERED if steer else None)
    result = Run(examiner, suite.explorer, known, seed).of(first, questions)
    return result._replace(open_goals=suite.open_goals())


class Run:
    def __init__(self, examiner: Examiner, explorer: GameExplorer, known: Known, seed: int) -> None:
        self.examiner, self.explorer, self.known = examiner, explorer, known
        self.rules, self.record = examiner.rules, Record(examiner)
        self._variations, self._seeds = Variations(self.record, seed), count(seed)
        #: By digest, each failure with the wrong answer that it comes of, if that was looked for.
        self._failed: dict[str, tuple[Failure, Wrong | None]] = {}
        self._walks = Counter[bool]()

    def of(self, first: Exchange, cases: Iterable[Case]) -> Conformance:
        asked, slip = self._ask(cases)
        if not self.examiner.is_right(first):
            self._note_failure(first, list)
        findings = sorted(self._findings(slip), key=lambda f: (-f.cases, f.cause))
        findings = _with_own_ids(findings)
        ids = {wrong: finding.cause.id for finding in findings for wrong in finding.all_cases}
        failures = [
            failure._replace(id=ids[wrong]) if wrong in ids else failure
            for failure, wrong in self._failed.values()
        ]
        remarks = self.known.remarks({*ids.values(), *(failure.id for failure in failures)})
        if left := sum(failure.id == _UNEXPLAINED for failure in failures):
            remarks.append(f"{left:,} more wrong answers were not looked into.")
        return Conformance(self.rules, asked, findings, failures, remarks)

    def _ask(self, cases: Iterable[Case]) -> tuple[int, FirstMistake | None]:
        """It stops early for an adapter's mistake, which would spoil all further answers."""
        examiner, asked, errors = self.examiner, 0, 0
        for asked, (case, exchange, is_right) in enumerate(examiner.put_all(cases), 1):
            if asked % 256 == 1:
                self.explorer.budget.report(f"asking the engine: {asked:,} cases so far")
            errors += exchange.answer.get("moves") is None
            if is_right:
                self._note_pass(case, exchange)
            else:
                self._note_failure(exchange, partial(case.plies, examiner.engine))
            if asked == _EARLY and (slip := self._first_mistake()):
                return asked, slip
        if not asked:
            raise InputError("there were no cases to ask")
        if errors == asked:
            error, hint = quoted(exchange.answer["error"], 200), steering_hint(examiner.steer)
            raise AdapterError(f"the engine refused every request: {error}.{hint}")
        return asked, self._first_mistake()

    def _first_mistake(self) -> FirstMistake | None:
        record = self.record
        wrong = [w.exchange for _, w in self._failed.values() if w and not w.known]
        if len(wrong) < _SPOILED * len(record.passed):
            return None
        stride = 1 + (len(wrong) + len(record.passed)) // (_EARLY + 1)
        right = [record.as_reported(record.judge, *case[:2]) for case in record.passed[::stride]]
        return first_mistake(self.rules, wrong[::stride], right)

    def _note_pass(self, case: Case, exchange: Exchange) -> None:
        if len(self.record.passed) < _EARLY:
            self.record.note(exchange)
        if len(self.record.passed) < _MOST_PASSED:
            self.record.passed.append(case)

    def _note_failure(self, exchange: Exchange, plies: Callable[[], list[Ply] | None]) -> None:
        examiner, case = self.examiner, Case(exchange.position, exchange.roll)
        counters = [*COUNTERS, *self.rules.opening.shown_counters()]
        digest = digest_of(case.id, mistake(examiner.expected(exchange), exchange.answer, counters))
        if digest in self._failed:  # it was asked twice
            return
        self.record.note(exchange)
        question = f"{position_text(case.position)}, roll {roll_text(case.roll)}"
        failure = Failure(_UNEXPLAINED, digest, question, digest in self.known)
        wrong = Wrong(examiner, exchange, plies, failure.known)
        self._failed[digest] = failure, self._traced(wrong) if examiner.steer else wrong

    def _traced(self, wrong: Wrong) -> Wrong | None:
        """Back to where a steered engine left the game."""
        self._walks[wrong.known] += 1
        if self._walks[wrong.known] > _STEERED_WALKS:
            return None
        slip = self.examiner.first_slip(wrong.plies() or [])
        return Wrong(self.examiner, slip[0], slip[1].copy, wrong.known) if slip else wrong

    def _findings(self, slip: FirstMistake | None) -> Iterator[Finding]:
        wrongs = sorted((w for _, w in self._failed.values() if w), key=lambda wrong: wrong.rank)
        if slip:
            first = next((w for w in wrongs if slip.explains(w.exchange)), wrongs[0])
            finding = self._finding(
                Cause(slip.id, "adapter"), wrongs, first.exchange, first.plies()
            )
            yield finding._replace(explanation=slip.message)
        elif wrongs:
            found = diagnoses(self.record, wrongs, self._vary, self.explorer.budget.report)
            yield from map(self._diagnosed, found)

    def _vary(self, wrongs: Sequence[Wrong], wanted: Callable[[Array], Array]) -> Iterable[Case]:
        if self.examiner.steer:  # it takes games, so those must be played
            return sample(self.explorer, next(self._seeds), lambda table: wanted(table[:CHOICE]))
        return self._variations.of([wrong.exchange for wrong in wrongs], wanted)

    def _diagnosed(self, diagnosis: Diagnosis) -> Finding:
        cause, theory, cases, remedy = diagnosis
        evidence, fit, confirmed = theory
        self.explorer.budget.report(f"shrinking {cause.id}")
        first = next((wrong for wrong in cases[:20] if cause.symptom in wrong.symptoms), cases[0])
        if len({wrong.known for wrong in cases}) > 1:  # a new one could shrink into a known one
            example = cases[0].exchange, cases[0].plies()
        else:
            example = shrunk(
                self.examiner,
                self.explorer,
                first,
                lambda wrong: wrong.symptoms == first.symptoms and bool(theory.owned([wrong])),
            )
        finding = self._finding(cause, cases, *example).with_remedy(remedy)
        said = evidence.suspect and explanation(self.rules, evidence.suspect)
        if said and evidence.suspect and fit.pattern.exact and not fit.pattern.tests:
            said += reminder(self.record, evidence.suspect)
        return finding._replace(
            explanation=said,
            when=When(when_words(fit), fit.pattern.expression, fit.pattern.exact, confirmed),
        )

    def _finding(
        self, cause: Cause, cases: list[Wrong], example: Exchange, plies: list[Ply] | None
    ) -> Finding:
        expected = answer_at(self.rules, example.position, example.roll)
        game = None if plies is None else play_through(self.rules, plies)
        excused = sum(wrong.known for wrong in cases)
        return Finding(
            cause, len(cases), expected, example.answer, game, excused=excused, all_cases=cases
        )


def _with_own_ids(findings: list[Finding]) -> list[Finding]:
    """Two faults may have one symptom in one rule."""
    seen, renamed = Counter[Cause](), []
    for finding in findings:
        seen[finding.cause] += 1
        renamed.append(finding._replace(cause=finding.cause._replace(number=seen[finding.cause])))
    return renamed
