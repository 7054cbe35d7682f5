"""`conform`: running an engine through a suite, and turning its mismatches into findings."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import islice
from typing import Any, NamedTuple

from rulespec.budget import Budget
from rulespec.errors import InputError, quoted
from rulespec.explain import Answer, answer_at
from rulespec.files import PathLike
from rulespec.game import Game, Ply, play_through
from rulespec.logs import Replay
from rulespec.notation import PositionReader, position_json
from rulespec.oracle.adapter import AdapterError, Ask, steering_hint
from rulespec.oracle.alternatives import Exchange, explanation
from rulespec.oracle.examiner import Examiner
from rulespec.oracle.mismatches import Cause
from rulespec.oracle.suite import Case, Suite, read_suite
from rulespec.position import Position, settled
from rulespec.rules.settings import Rules
from rulespec.verify.explorer import Explorer
from rulespec.verify.finder import position_question

_EXAMPLES = 6  # mismatches kept of each cause
_AGREEING = 600  # right answers kept, against which an explanation is tested
_STEERED_MISMATCHES = 300  # each costs a walk along its game, so the run ends there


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
    known: bool = False

    def to_json(self) -> dict[str, Any]:
        ours = self.expected
        return {
            "id": self.cause.id,
            "cause": self.cause.symptom,
            "rule": self.cause.rule,
            "cases": self.cases,
            "position": position_json(ours.rules, ours.position),
            "roll": ours.roll,
            "expected": ours.to_json()["moves"],
            "observed": self.observed.get("moves", self.observed),
            "game": self.game and self.game.to_json(),
            "option": self.option,
            "known": self.known,
        }


class Conformance(NamedTuple):
    rules: Rules
    cases: int
    findings: list[Finding]

    @property
    def verdict(self) -> str:
        return "conforms" if all(finding.known for finding in self.findings) else "differs"

    def excusing(self, known: Collection[str]) -> "Conformance":
        return self._replace(
            findings=[f._replace(known=f.cause.id in known) for f in self.findings]
        )

    def to_json(self) -> dict[str, Any]:
        findings = [finding.to_json() for finding in self.findings]
        return {"verdict": self.verdict, "cases": self.cases, "findings": findings}


class _Example(NamedTuple):
    exchange: Exchange
    plies: list[Ply] | None


def run_suite(
    rules: Rules,
    ask: Ask,
    steer: bool,
    stored: PathLike | None,
    cases: int | None,
    budget: Budget,
    seed: int,
) -> Conformance:
    if stored is not None and (steer or cases):
        raise InputError("a stored suite has its own cases, and no games to steer by")
    examiner = Examiner(rules, ask, steer)
    examiner.put(rules.opening, rules.faces[0], [])  # a broken adapter need not wait for a suite
    if stored is not None:
        return examine(examiner, Explorer(rules, budget, seed), read_suite(rules, stored))
    suite = Suite(rules, cases, budget, seed)
    return examine(examiner, suite.explorer, suite)


def examine(examiner: Examiner, explorer: Explorer, cases: Iterable[Case]) -> Conformance:
    examples: dict[Cause, list[_Example]] = defaultdict(list)
    counts: dict[Cause, int] = defaultdict(int)
    right: list[Exchange] = []
    asked = wrong = errors = 0
    for example in _asked(examiner, explorer, cases):
        asked, exchange = asked + 1, example.exchange
        found = examiner.causes(exchange)
        if not found and len(right) < 20 * _AGREEING:
            right.append(exchange)
        for cause in found:
            counts[cause] += 1
            examples[cause] = sorted([*examples[cause], example], key=_size)[:_EXAMPLES]
        wrong, errors = wrong + bool(found), errors + (exchange.answer.get("moves") is None)
        if examiner.steer and wrong >= _STEERED_MISMATCHES:
            break
    if not asked:
        raise InputError("there were no cases to ask")
    if errors == asked:
        hint = steering_hint(examiner.steer)
        raise AdapterError(
            f"the engine refused every request: {quoted(exchange.answer['error'], 200)}.{hint}"
        )
    sample = right[:: 1 + len(right) // _AGREEING]
    findings = [
        _finding(examiner, explorer, cause, counts[cause], examples[cause], sample)
        for cause in counts
    ]
    return Conformance(examiner.rules, asked, sorted(findings, key=lambda f: (-f.cases, f.cause)))


def _asked(examiner: Examiner, explorer: Explorer, cases: Iterable[Case]) -> Iterator[_Example]:
    for number, case in enumerate(cases):
        explorer.budget.report(f"asking the engine: {number:,} cases so far")
        plies = case.plies(examiner.engine) if examiner.steer else None
        exchange = examiner.put(case.position, case.roll, plies)
        if examiner.is_right(exchange):
            yield _Example(exchange, plies)
        elif plies is not None:
            yield _Example(*examiner.first_slip(plies) or (exchange, plies))
        else:
            yield _Example(exchange, case.plies(examiner.engine))


def _size(example: _Example) -> tuple[int, int]:
    places = [place for row in example.exchange.position.pieces for place in row if place]
    return len(places), sum(places)


def _finding(
    examiner: Examiner,
    explorer: Explorer,
    cause: Cause,
    count: int,
    examples: list[_Example],
    right: list[Exchange],
) -> Finding:
    rules = examiner.rules
    explorer.budget.report(f"shrinking {cause.id}")
    exchange, plies = _shrunk(examiner, explorer, cause, examples[0])
    # Cases with two faults in them say nothing about an option that would explain one.
    pure = [e.exchange for e in examples if examiner.causes(e.exchange) == [cause]]
    option = explanation(rules, [exchange, *pure], right)
    game = None if plies is None else play_through(rules, plies)
    return Finding(cause, count, answer_at(rules, *exchange[:2]), exchange.answer, game, option)


def _shrunk(examiner: Examiner, explorer: Explorer, cause: Cause, example: _Example) -> _Example:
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


def _short_game(explorer: Explorer, position: Position[int]) -> list[Ply] | None:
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
    options.append(Position(rows, position.turn, bonus=position.bonus))
    for option in dict.fromkeys(map(settled, options)):
        if option != position:
            with suppress(InputError):
                yield read(option._asdict())


def from_logs(rules: Rules, replays: Mapping[str, Replay]) -> Conformance:
    """Each log's first illegal step is a case of the rule that it breaks."""
    faulty = defaultdict(list)
    for file, replay in replays.items():
        if replay.fault:
            faulty[Cause("logs a step against the rules", replay.fault.rule)].append((file, replay))
    findings = []
    for cause, group in faulty.items():
        file, (game, fault) = min(group, key=lambda entry: len(entry[1].game.steps))
        assert fault is not None
        roll = game.position.bonus or (
            fault.entry.ply.roll if cause.rule != "die" else rules.faces[0]
        )
        observed = {
            "log": file,
            "step": fault.number,
            "logged": fault.entry.to_json(),
            "reason": fault.reason,
        }
        findings.append(
            Finding(cause, len(group), answer_at(rules, game.position, roll), observed, game)
        )
    steps = sum(len(replay.game.steps) + bool(replay.fault) for replay in replays.values())
    if not steps:
        raise InputError("the logs hold no steps to check")
    return Conformance(rules, steps, findings)
