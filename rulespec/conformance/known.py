"""Known failures: wrong answers that were saved, and that no longer fail a run."""

import json
import os
from collections.abc import Collection, Iterable
from hashlib import blake2b
from typing import Any, NamedTuple

from rulespec.conformance.comparison import Moves, unmatched
from rulespec.game.notation import lowered
from rulespec.support.files import PathLike, read_lines

#: A file, or its lines.
KnownLike = PathLike | Collection[str]


class Failure(NamedTuple):
    """One wrong answer."""

    #: That of a finding in which it counts.
    id: str
    #: Of the question and of what is wrong with the answer. It alone decides what is excused.
    digest: str
    question: str
    known: bool

    def __str__(self) -> str:
        return f"{self.id} {self.digest}  # {self.question}"


class Known:
    """Lines of a finding's id and a failure's digest. What follows a # is a comment."""

    def __init__(self, given: KnownLike = ()) -> None:
        is_file = isinstance(given, str | os.PathLike)
        lines: Iterable[Any] = (line for _, line in read_lines(given)) if is_file else given  # type: ignore[arg-type,assignment]
        entries = [
            words for line in lines if (words := str(line).partition("#")[0].lower().split())
        ]
        self._ids = {words[0] for words in entries}
        self._with_failures = {words[0] for words in entries if len(words) > 1}
        self._digests = {digest for words in entries for digest in words[1:]}

    def __contains__(self, digest: str) -> bool:
        return digest in self._digests

    def remarks(self, found: Collection[str]) -> list[str]:
        """What in the list is of no use, given the ids of a run's findings."""
        stale = [f"Listed as known, but not found: {id}" for id in sorted(self._ids - {*found})]
        return stale + [
            f"{id} is listed without its failures, so it excuses none. Save them with --save-known."
            for id in sorted((self._ids - self._with_failures) & {*found})
        ]


def digest_of(*parts: Any) -> str:
    text = json.dumps(parts, sort_keys=True, default=repr)
    return blake2b(text.encode(), digest_size=8).hexdigest()


def mistake(expected: Moves, answer: Any, counters: Collection[str]) -> Any:
    """What is wrong with an answer, in one spelling. An error's text may vary from run to run."""
    if answer.get("moves") is None:
        return "error"
    return [
        sorted({_spelling(move, counters) for move in moves})
        for moves in unmatched(expected, answer["moves"])
    ]


def _spelling(move: dict[str, Any], counters: Collection[str]) -> str:
    after = lowered(move["next"])
    rest = {key: after[key] for key in ("turn", "winner", *counters) if key in after}
    rest |= {"uses": move["uses"]} if "pending" in counters and "uses" in move else {}
    return digest_of(
        move.get("from"), move.get("to"), list(map(sorted, move["next"]["pieces"])), rest
    )
