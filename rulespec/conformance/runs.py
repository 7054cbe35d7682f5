"""`conform`: running an engine through a suite, and turning its mismatches into findings."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any, NamedTuple

from rulespec.conformance.adapter import AdapterError, Ask, steering_hint
from rulespec.conformance.alternatives import explanation
from rulespec.conformance.comparison import Exchange
from rulespec.conformance.examiner import Examiner
from rulespec.conformance.known import Failure, Known, digest_of, mistake
from rulespec.conformance.mismatches import Cause
from rulespec.formats.logs import Log
from rulespec.formats.replaying import Fault, judge
from rulespec.game.explain import Answer, answer_at
from rulespec.game.notation import PositionReader, position_json, position_text
from rulespec.game.play import Game, Ply, play_through, rolls_at
from rulespec.game.position import Position, canonical
from rulespec.game.rolls import roll_json, roll_text
from rulespec.game.rules import COUNTERS
from rulespec.game.ruleset import Rules
from rulespec.oracles.suite import Case, Suite, read_suite
from rulespec.questions.asking import GameExplorer
from rulespec.questions.finder import position_question
from rulespec.support.budget import Budget
from rulespec.support.errors import InputError, quoted
from rulespec.support.files import PathLike

_EXAMPLES = 6  # mismatches kept of each cause
_AGREEING = 600  # right answers kept, against which an explanation is tested
# To explain a steered failure costs a walk along its game. So many new ones get that, and as many
# known ones.
_STEERED_WALKS = 300


class Finding(NamedTuple):
    cause: Cause
    #: How many cases showed it.
    cases: int
    #: Our answer to the smallest of them, and the engine's.
    expected: Answer
    observed: Any
    #: A game that leads there. None only if a stored case could not be reached.
    game: Game | None
    #: The options under which the engine would be right.
    option: dict[str, Any] | None = None
    #: How many of its cases are known failures.
    excused: int = 0

    @property
    def known(self) -> bool:
        return self.excused == self.cases

    def to_json(self) -> dict[str, Any]:
        ours = self.expected
        return {
            "id": self.cause.id,
            "cause": self.cause.symptom,
            "rule": self.cause.rule,
            "cases": self.cases,
            "position": position_json(ours.rules, ours.position),
            "roll": roll_json(ours.roll),
            "expected": ours.to_json()["moves"],
            "observed": self.observed.get("moves", self.observed),
            "game": self.game and self.game.to_json(),
            "option": self.option,
            "known": self.known,
            "excused": self.excused,
        }


class Conformance(NamedTuple):
    rules: Rules
    cases: int
    findings: list[Finding]
    #: Each answer that differed. They decide the verdict; the findings only explain them.
    failures: list[Failure]
    remarks: list[str]

    @property
    def verdict(self) -> str:
        return "conforms" if all(failure.known for failure in self.failures) else "differs"

    def to_json(self) -> dict[str, Any]:
        return {
            "verdict": self.verdict,
            "cases": self.cases,
            "findings": [finding.to_json() for finding in self.findings],
            "failures": [f"{failure.id} {failure.digest}" for failure in self.failures],
            "remarks": self.remarks,
        }


class _Example(NamedTuple):
    exchange: Exchange
    plies: list[Ply] | None
    known: bool = False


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
        return _Run(examiner, GameExplorer(rules, budget, seed), known).of(
            first, read_suite(rules, stored)
        )
    suite = Suite(rules, cases, budget, seed)
    return _Run(examiner, suite.explorer, known).of(first, suite)


class _Run:
    def __init__(self, examiner: Examiner, explorer: GameExplorer, known: Known) -> None:
        self.examiner, self.explorer, self.known = examiner, explorer, known
        self.failures: list[Failure] = []
        self.right: list[Exchange] = []
        self.examples: dict[Cause, list[_Example]] = defaultdict(list)
        self.counts, self.excused = Counter[Cause](), Counter[Cause]()
        self._walks = Counter[bool]()
        self._digests: set[str] = set()

    def of(self, first: Exchange, cases: Iterable[Case]) -> Conformance:
        examiner, asked, errors = self.examiner, 0, 0
        for asked, case in enumerate(cases, 1):
            self.explorer.budget.report(f"asking the engine: {asked:,} cases so far")
            plies = case.plies(examiner.engine) if examiner.steer else None
            exchange = examiner.put(case.position, case.roll, plies)
            errors += exchange.answer.get("moves") is None
            if not examiner.is_right(exchange):
                self._failed(exchange, case.plies(examiner.engine))
            elif len(self.right) < 20 * _AGREEING:
                self.right.append(exchange)
        if not asked:
            raise InputError("there were no cases to ask")
        if errors == asked:
            error, hint = quoted(exchange.answer["error"], 200), steering_hint(examiner.steer)
            raise AdapterError(f"the engine refused every request: {error}.{hint}")
        if not examiner.is_right(first):
            self._failed(first, [])
        findings = sorted(map(self._finding, self.counts), key=lambda f: (-f.cases, f.cause))
        remarks = self.known.remarks({f.cause.id for f in findings} | {f.id for f in self.failures})
        return Conformance(examiner.rules, asked, findings, self.failures, remarks)

    def _failed(self, exchange: Exchange, plies: list[Ply] | None) -> None:
        examiner, case = self.examiner, Case(exchange.position, exchange.roll)
        counters = [*COUNTERS, *examiner.rules.opening.shown_counters()]
        digest = digest_of(case.id, mistake(examiner.expected(exchange), exchange.answer, counters))
        if digest in self._digests:  # it was asked twice
            return
        self._digests.add(digest)
        example = _Example(exchange, plies, digest in self.known)
        causes = self._explained(example)
        question = f"{position_text(case.position)}, roll {roll_text(case.roll)}"
        id = causes[0].id if causes else "steered/not-looked-into"
        self.failures.append(Failure(id, digest, question, example.known))

    def _explained(self, example: _Example) -> list[Cause]:
        if self.examiner.steer:
            self._walks[example.known] += 1
            if self._walks[example.known] > _STEERED_WALKS:
                return []
            if slip := self.examiner.first_slip(example.plies or []):
                example = _Example(*slip, example.known)
        causes = self.examiner.causes(example.exchange)
        for cause in causes:
            self.counts[cause] += 1
            self.excused[cause] += example.known
            self.examples[cause] = sorted([*self.examples[cause], example], key=_rank)[:_EXAMPLES]
        return causes

    def _finding(self, cause: Cause) -> Finding:
        examiner, rules, examples = self.examiner, self.examiner.rules, self.examples[cause]
        self.explorer.budget.report(f"shrinking {cause.id}")
        exchange, plies, _ = examples[0]
        # Beside known failures, a new one could shrink into one of those.
        if self.excused[cause] in (0, self.counts[cause]):
            exchange, plies, _ = _shrunk(examiner, self.explorer, cause, examples[0])
        # Cases with two faults in them say nothing about an option that would explain one.
        pure = [e.exchange for e in examples if examiner.causes(e.exchange) == [cause]]
        option = explanation(
            rules, [exchange, *pure], self.right[:: 1 + len(self.right) // _AGREEING]
        )
        game = None if plies is None else play_through(rules, plies)
        expected = answer_at(rules, exchange.position, exchange.roll)
        return Finding(
            cause, self.counts[cause], expected, exchange.answer, game, option, self.excused[cause]
        )


def _rank(example: _Example) -> tuple[bool, int, int]:
    """New ones first, and then the smallest."""
    places = [place for row in example.exchange.position.pieces for place in row if place]
    return example.known, len(places), sum(places)


def _shrunk(
    examiner: Examiner, explorer: GameExplorer, cause: Cause, example: _Example
) -> _Example:
    """Takes pieces off the board while the fault stays, and a game can still get there."""
    chain, tries = [example.exchange], 30 if examiner.steer else 1000
    index = 0
    while tries and (
        smaller := next(islice(_smaller(examiner.rules, chain[-1].position), index, None), None)
    ):
        tries, index = tries - 1, index + 1
        plies = _short_game(explorer, smaller) if examiner.steer else None
        if plies is not None or not examiner.steer:
            exchange = examiner.put(smaller, example.exchange.roll, plies)
            found = examiner.causes(exchange)
            if cause in found and not (plies and examiner.first_slip(plies)):
                chain, index = [*chain, exchange], 0
    for exchange in [*chain[:0:-1][:4], chain[0]]:
        plies = _short_game(explorer, exchange.position)
        if plies is not None and not (examiner.steer and exchange is chain[0]):
            return _Example(exchange, plies)
    return example


def _short_game(explorer: GameExplorer, position: Position[int]) -> list[Ply] | None:
    game = position_question(explorer, position).answer(tactics=3).game
    return game and game.plies


def _smaller(rules: Rules, position: Position[int]) -> Iterator[Position[int]]:
    """With one player's pieces, or one piece, back in the yard; or with a piece further back."""
    read, rows = PositionReader(rules), position.pieces
    edits = [(p, (0,) * len(row)) for p, row in enumerate(rows)]
    for shift in (10**6, 16, 4):
        edits += [
            (p, (*row[:i], max(0, place - shift), *row[i + 1 :]))
            for p, row in enumerate(rows)
            for i, place in enumerate(row)
            if place > shift or shift > rules.board.last
        ]
    options = [position._replace(pieces=(*rows[:p], row, *rows[p + 1 :])) for p, row in edits]
    idle = [name for name in rules.turn_counters if name not in (*rules.dictating, *rules.pending)]
    options.append(position._replace(**dict.fromkeys(idle, 0)))
    for option in dict.fromkeys(map(canonical, options)):
        if option != position:
            with suppress(InputError):
                yield read(option._asdict())


def from_logs(rules: Rules, logs: Mapping[str, Log], known: Known) -> Conformance:
    """Each log's first illegal step is a case of the rule that it breaks."""
    by_cause: dict[Cause, list[Finding]] = defaultdict(list)
    failures, steps = [], 0
    for file, log in logs.items():
        game, fault = judge(rules, log)
        steps += len(game.steps) + bool(fault)
        if fault:
            cause = Cause("logs a step against the rules", fault.rule)
            # Nothing after the step can be judged, so it is known only if all that is the same.
            rest = [entry.to_json() for entry in log.entries[fault.number - 1 :]]
            digest = digest_of(position_text(game.position), rest)
            failures.append(Failure(cause.id, digest, f"step {fault.number}", digest in known))
            by_cause[cause].append(_logged(cause, file, game, fault, digest in known))
    if not steps:
        raise InputError("the logs hold no steps to check")
    findings = list(map(_merged, by_cause.values()))
    remarks = known.remarks([cause.id for cause in by_cause])
    if unread := sorted({key for log in logs.values() for key in log.unread(rules)}):
        remarks.append(
            f"Not checked, as these rules do not know them: {', '.join(map(quoted, unread[:9]))}"
        )
    return Conformance(rules, steps, findings, failures, remarks)


def _logged(cause: Cause, file: str, game: Game, fault: Fault, is_known: bool) -> Finding:
    rolls, logged = rolls_at(game.rules, game.position), fault.entry
    roll = logged.ply.roll if logged.ply.roll in rolls else rolls[0]
    observed = {
        "log": file,
        "step": fault.number,
        "logged": logged.to_json(),
        "reason": fault.reason,
    }
    expected = answer_at(game.rules, game.position, roll)
    return Finding(cause, 1, expected, observed, game, excused=int(is_known))


def _merged(findings: Sequence[Finding]) -> Finding:
    earliest = min(findings, key=lambda finding: (finding.known, finding.observed["step"]))
    return earliest._replace(cases=len(findings), excused=sum(f.excused for f in findings))
