"""The oracle suite: reachable cases with their whole answers, and its file format."""

import shutil
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from hashlib import blake2b
from itertools import chain, islice
from math import inf
from tempfile import TemporaryFile
from typing import Any, NamedTuple

import msgspec
import numpy as np
import z3

from rulespec.engines.search.tree import Pick
from rulespec.formats.suite_schema import FORMAT
from rulespec.game.events import objections
from rulespec.game.generated import Engine
from rulespec.game.notation import PositionReader, lowered, position_json, position_text
from rulespec.game.play import Ply, checked_roll, refusal
from rulespec.game.position import Position
from rulespec.game.rolls import Roll, roll_json, roll_text
from rulespec.game.ruleset import Rules
from rulespec.oracles.sampling import Seen, endless, sampled
from rulespec.oracles.selection import Selection
from rulespec.questions.asking import GameExplorer
from rulespec.support.budget import Budget
from rulespec.support.errors import InputError, quoted
from rulespec.support.files import PathLike, parse_json, read_lines, writing
from rulespec.terms import Int, where
from rulespec.terms.arrays import Array
from rulespec.variants.loading import resolved_rules, rule_changes

DEFAULT_MOST = 5000
#: How many varied cases follow the covering ones: in a file, and in all that an engine is asked.
_VARIED_IN_FILE, VARIED = 500, 25_000


class Case(NamedTuple):
    position: Position[int]
    roll: Roll
    tags: tuple[str, ...] = ()
    #: How the generator got there. Cases read from a file have none.
    pick: Pick | None = None

    @property
    def id(self) -> str:
        """The same for the same position and roll, in every suite."""
        return blake2b(
            f"{position_text(self.position)} {roll_text(self.roll)}".encode(), digest_size=6
        ).hexdigest()

    def plies(self, engine: Engine) -> list[Ply] | None:
        return self.pick and engine.plies(self.pick.path())


class Suite:
    """`cases` is how many to make; by default the covering ones and some random ones."""

    def __init__(self, rules: Rules, cases: int | None, budget: Budget, seed: int) -> None:
        if cases is not None and cases < 1:
            raise InputError("a suite needs at least one case")
        self.rules, self.seed = rules, seed
        self.explorer = GameExplorer(rules, budget, seed)
        self.selection = Selection(self.explorer)
        self._cases, self._engine = cases, Engine(rules)
        self._covering = list(islice(self.selection.fewest(), cases))
        self._covered = np.zeros_like(self.selection.uncoverable)
        self._covered[[goal for _, goals in self._covering for goal in goals]] = True

    def __iter__(self) -> Iterator[Case]:
        """The cases of the suite's file."""
        return self.questions(max(0, min(_VARIED_IN_FILE, DEFAULT_MOST - len(self._covering))))

    def questions(self, count: int | None = None) -> Iterator[Case]:
        """The covering cases, the simplest first, and then `count` varied ones.

        A suite that was made for a number of cases gives that many in all.
        """
        tag = self.selection.goals.tag
        covering = [case_of(self.rules, p, tuple(map(tag, goals))) for p, goals in self._covering]
        covering.sort(
            key=lambda case: (sum(map(sum, case.position.pieces)), case.position.flat(), case.roll)
        )
        seen = Seen(pick for pick, _ in self._covering)
        more = chain(seen.new(self.selection.varied()), endless(self.explorer, self.seed, seen))
        size = self._cases or len(covering) + (VARIED if count is None else count)
        return islice(chain(covering, _varied(self.rules, more)), size)

    def coverage(self) -> dict[str, dict[str, int]]:
        """For each group of goals: how many are covered, proved uncoverable, and left open."""
        kinds = {"covered": self._covered, "uncoverable": self.selection.uncoverable}
        kinds["open"] = self._open
        report: dict[str, dict[str, int]] = {}
        for name, goals in self.selection.goals.by_group():
            counts = report.setdefault(name, dict.fromkeys(kinds, 0))
            for kind, flags in kinds.items():
                counts[kind] += int(flags[goals].sum())
        return report

    @property
    def _open(self) -> Array:
        is_open: Array = (
            self.selection.goals.declared & ~self._covered & ~self.selection.uncoverable
        )
        return is_open

    def uncoverable(self) -> list[str]:
        """The goals that no game can meet."""
        return self._tags(self.selection.uncoverable)

    def open_goals(self) -> list[str]:
        """The goals that have neither a covering case, nor a proof that there can be none."""
        return self._tags(self._open)

    def _tags(self, flags: Array) -> list[str]:
        return list(map(self.selection.goals.tag, np.flatnonzero(flags).tolist()))

    def write(self, path: PathLike) -> int:
        """Streams the suite to a file of JSON Lines, and returns the number of cases."""
        written, cases, encode = 0, iter(self), msgspec.json.Encoder().encode_lines
        # The header says how many cases follow, and that is known only at the end.
        with writing(path) as file, TemporaryFile("w+", encoding="utf-8", newline="\n") as body:
            while batch := list(islice(cases, 1024)):
                self.explorer.budget.report(f"writing cases: {written:,} so far")
                body.write(encode(self._records(batch)).decode())
                written += len(batch)
            file.write(encode([self._header(written)]).decode())
            body.seek(0)
            shutil.copyfileobj(body, file)
        return written

    def _header(self, cases: int) -> dict[str, Any]:
        variant = self.rules.variant
        about = {"format": FORMAT, "variant": variant.name, "rules": resolved_rules(variant)}
        made = {"cases": cases, "seed": self.seed, "z3": z3.get_version_string()}
        return about | made | {"coverage": self.coverage()}

    def _records(self, cases: list[Case]) -> Iterator[dict[str, Any]]:
        machine, throw = self.explorer.machine, self.explorer.model.throw
        names = list(objections(throw, 0))
        columns = [[*case.pick.column, 0] for case in cases if case.pick]
        choices, dice = len(throw.candidates), len(throw.thrown)
        outputs = [self._objection(index) for index in range(choices)]
        outputs += [face for one in throw.candidates for face in one.used if self.rules.pending]
        answers = machine.kernel(outputs, True)(np.array(columns, machine.dtype).T).T.tolist()
        for case, row in zip(cases, answers, strict=True):
            verdicts, used = row[:choices], row[choices:]
            illegal = dict.fromkeys(
                refusal(self.rules, case.position, n, names[verdict], used[n * dice :][:dice])
                for n, verdict in enumerate(verdicts)
                if verdict >= 0
            )
            yield {
                "id": case.id,
                "position": position_json(self.rules, case.position),
                "roll": roll_json(case.roll),
                "moves": self._engine.answer(case.position, case.roll),
                "illegal": [refused.to_json() for refused in illegal],
                "tags": case.tags,
            }

    def _objection(self, index: int) -> Int:
        """The number of the first rule against a candidate, or -1 if it may be played."""
        throw, first = self.explorer.model.throw, -1
        for number, objects in reversed(list(enumerate(objections(throw, index).values()))):
            first = where(objects, number, first)
        verdict: Int = where(throw.playable[index], -1, first)
        return verdict


def case_of(rules: Rules, pick: Pick, tags: tuple[str, ...]) -> Case:
    position = rules.opening.refilled(pick.column)
    return Case(position, rules.roll_at(position, pick.column[-1]), tags, pick)


def random_cases(explorer: GameExplorer, seed: int) -> Iterator[Case]:
    """Different cases from random play, until it brings no more."""
    return _varied(explorer.rules, endless(explorer, seed, Seen()))


def sample(
    explorer: GameExplorer,
    seed: int,
    select: Callable[[Array], Array],
    near: Sequence[Case] = (),
    effort: int = 1,
) -> Iterator[Case]:
    """Different reachable cases that `select` accepts, from a fixed amount of play.

    `select` judges each column of a table of the machine's inputs, whose choice need not be
    allowed. Play goes on from the opening, from the cases `near`, and from those it has accepted.
    """
    picks = [case.pick for case in near if case.pick]
    return _varied(explorer.rules, sampled(explorer, seed, select, picks, effort))


def _varied(rules: Rules, picks: Iterable[Pick]) -> Iterator[Case]:
    return (case_of(rules, pick, ("random",)) for pick in picks)


def read_suite(rules: Rules, path: PathLike) -> Iterator[Case]:
    """The cases of a stored suite, which must have been made for these rules."""
    read = PositionReader(rules)
    records = _records_in(path)
    _, header = next(records, (0, {}))
    if header.get("format") != FORMAT or not isinstance(header.get("rules"), dict):
        raise InputError(f"{path} is no suite of format {FORMAT}; `oracle generate` makes one")
    if changes := rule_changes(rules.variant, header["rules"]):
        raise InputError(f"{path} was made for other rules: {changes}")
    cases, goals = 0, 0.0
    for number, record in records:
        cases, goals = cases + 1, goals + _goals_in(record)
        try:
            position = read(record.get("position"))
            roll = checked_roll(rules, position, record.get("roll"))
        except InputError as error:
            raise InputError(f"line {number} of {path}: {error}") from None
        yield Case(position, roll)
    _check_whole(path, header, cases, goals)


def _goals_in(record: dict[str, Any]) -> float:
    """How many coverage goals a case was chosen for. Without tags, it could be any number."""
    tags = record.get("tags")
    return sum(tag != "random" for tag in tags) if isinstance(tags, list) else inf


def _check_whole(path: PathLike, header: dict[str, Any], cases: int, goals: float) -> None:
    """Suites of release 0.1 do not count their cases, but they do count the goals of those."""
    said, advice = header.get("cases", cases), "`oracle generate` makes it anew"
    if said != cases:
        state = "is cut short" if type(said) is int and said > cases else "was changed"
        raise InputError(f"{path} {state}: it has {cases:,} of {quoted(said)} cases; {advice}")
    with suppress(AttributeError, KeyError, TypeError):
        if "cases" not in header and goals < sum(n["covered"] for n in header["coverage"].values()):
            raise InputError(f"{path} is cut short: it lacks cases for its coverage; {advice}")


def _records_in(path: PathLike) -> Iterator[tuple[int, dict[str, Any]]]:
    for number, line in read_lines(path):
        record = parse_json(line, f"line {number} of {path}")
        if not isinstance(record, dict):
            raise InputError(f"line {number} of {path} is not a JSON object")
        yield number, lowered(record)
