"""Findings as unit tests for pytest or node:test, which need no rulespec.

A test compares as `conform` does, so it lists what an engine with other steps may answer too.
"""

import json
import os
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any
from urllib.parse import quote

from rulespec.conformance.comparison import Exchange, Judge, Move, Moves
from rulespec.conformance.findings import Finding
from rulespec.conformance.harnesses import HARNESSES, Harness
from rulespec.conformance.reporting import comparison, title
from rulespec.conformance.steering import Script
from rulespec.game.idle import passed_over
from rulespec.game.notation import PositionReader, position_json
from rulespec.game.play import Game, rolls_at
from rulespec.game.position import Position
from rulespec.game.rolls import Roll, roll_json
from rulespec.game.rules import COUNTERS
from rulespec.support.errors import InputError, quoted, unknown_name
from rulespec.support.files import PathLike

_SPELLINGS = 8  # of one game, for steered engines with other steps

#: Requests of the protocol, each with its "moves". An engine must answer all of them so.
Reading = list[dict[str, Any]]


def language_of(path: PathLike) -> str:
    """By the file's suffix."""
    for language, harness in HARNESSES.items():
        if Path(path).suffix.lower() in harness.suffixes:
            return language
    suffixes = ", ".join(suffix for harness in HARNESSES.values() for suffix in harness.suffixes)
    raise InputError(f"a file of tests ends in one of {suffixes}, unlike {quoted(str(path))}")


def unit_tests(
    findings: Sequence[Finding],
    language: str,
    steer: bool = False,
    command: Sequence[str] = (),
    path: PathLike | None = None,
) -> str:
    """A file with a test for each finding. `path` is where it will be, if not beside the adapter.

    It imports `moves` from the adapter in the engine's `command`. If that is in another language,
    or cannot be imported, it runs the command.
    """
    if language.lower() not in HARNESSES:
        raise InputError(unknown_name("language", language, HARNESSES))
    harness = HARNESSES[language.lower()]
    unset = _literal(harness, {"winner": None} | dict.fromkeys(COUNTERS, 0))
    blocks = [harness.head.substitute(adapter=_adapter(harness, command, path), unset=unset)]
    names: set[str] = set()
    for finding in findings:
        name = re.sub("[^a-z0-9]+", "_", finding.cause.id.lower()).strip("_")
        while name in names:
            name += "_again"
        names.add(name)
        blocks.append(_test(harness, finding, name, steer))
    return harness.gap.join(blocks) + "\n" + harness.tail


def _adapter(harness: Harness, command: Sequence[str], path: PathLike | None) -> str:
    """The source that defines `moves`."""
    files = [Path(word) for word in command if _can_import(harness, Path(word))]
    if command and not files:
        return harness.running.substitute(command=json.dumps(list(command), ensure_ascii=False))
    file = files[-1] if files else Path(f"adapter{harness.suffixes[0]}")
    folder = os.path.relpath(file.parent, Path(path).parent) if files and path else "."
    url = f"./{quote(Path(folder, file.name).as_posix())}"
    parts = {"folder": Path(folder).as_posix(), "stem": file.stem, "url": url}
    return harness.importing.substitute(
        {key: json.dumps(text, ensure_ascii=False) for key, text in parts.items()}
    )


def _can_import(harness: Harness, file: Path) -> bool:
    """Whether it looks like a template: an import gives `moves`, and does not start the loop."""
    if file.suffix not in harness.suffixes or "." in file.stem or not os.path.isfile(file):
        return False
    source = file.read_text("utf-8", errors="replace")
    return all(re.search(sign, source, re.M) for sign in harness.signs)


def _test(harness: Harness, finding: Finding, name: str, steer: bool) -> str:
    lines = [f"{harness.comment} {_text(line)}" for line in [title(finding), *comparison(finding)]]
    if "logged" in finding.observed and finding.cause.rule == "die":
        lines.append(harness.skip)
    for game, position, roll in _questions(finding):
        readings = _readings(finding, game if steer else None, position, roll)
        shown = [harness.indent + line for one in readings for line in _shown(harness, one)]
        lines += [harness.check[0], *shown, harness.check[1]]
    body = "\n".join(f"{harness.indent}{line}" for line in lines)
    return harness.test.substitute(name=name, title=json.dumps(title(finding)), body=body)


def _text(line: str) -> str:
    """Nothing in it can end a comment."""
    return "".join(character if character.isprintable() else " " for character in line)


def _questions(finding: Finding) -> Iterator[tuple[Game | None, Position[int], Roll]]:
    game = finding.game
    # A log may show a wrong turn or counter only at the step after the one that set it.
    if "logged" in finding.observed and game and game.steps:
        yield game.cut(-1), game.steps[-1].before, game.steps[-1].ply.roll
    yield game, finding.expected.position, finding.expected.roll


def _readings(
    finding: Finding, game: Game | None, position: Position[int], roll: Roll
) -> Iterator[Reading]:
    """One for each way in which an engine with other steps may take the question."""
    judge = Judge(finding.expected.rules, few=True)
    later = judge.idle.destinations(position)
    stops = [(position, [roll]), *((at, list(rolls_at(judge.rules, at))) for at in later)]
    for setting in _settings(judge, game, position):
        for at, rolls in stops:
            yield [
                setting | {"roll": roll_json(r), "moves": _moves(judge, finding, at, r)}
                for r in rolls
            ]


def _settings(judge: Judge, game: Game | None, position: Position[int]) -> list[dict[str, Any]]:
    if game is None or game.start != judge.rules.opening:
        return [{"position": position_json(judge.rules, position)}]
    script = Script(judge.engine, judge.idle, game.plies)
    others = map(script.written, islice(script.rivals(frozenset()), _SPELLINGS - 1))
    return [{"game": [ply.to_json() for ply in plies]} for plies in [game.plies, *others]]


def _moves(judge: Judge, finding: Finding, position: Position[int], roll: Roll) -> Moves:
    """Each has in "or" what else its `next` may be."""
    rules, read = judge.rules, PositionReader(judge.rules)
    # `conform` has followed a finished player's passes, so a turn that is left there is a fault.
    faulty = {move["next"]["turn"] for move in finding.observed.get("moves") or ()}

    def widened(move: Move) -> Move:
        after = read(move["next"])
        others = [position_json(rules, later) for later in judge.idle.destinations(after)]
        finished = set(passed_over(rules, position.turn, after)) - faulty
        others += [move["next"] | {"turn": player} for player in sorted(finished)]
        return move | {"or": others} if others else move

    return list(map(widened, judge.expected(Exchange(position, roll, None))))


def _shown(harness: Harness, reading: Reading) -> Iterator[str]:
    """With one move or step a line."""
    one, two = harness.indent, 2 * harness.indent
    for number, question in enumerate(reading):
        yield "{" if number else "[{"
        for key, value in question.items():
            if key in ("game", "moves") and value:
                items = (f"{two}{_literal(harness, item)}," for item in value)
                yield from [f'{one}"{key}": [', *items, f"{one}],"]
            else:
                yield f'{one}"{key}": {_literal(harness, value)},'
        yield "}]," if number == len(reading) - 1 else "},"


def _literal(harness: Harness, data: Any) -> str:
    """The only text in the data is the names of counters and ways, which have no colon."""
    return json.dumps(data, ensure_ascii=False).replace(": null", f": {harness.null}")
