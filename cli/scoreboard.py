"""The verdicts of `check` while it is still at work."""

from __future__ import annotations

from collections.abc import Collection
from typing import TYPE_CHECKING

from rulespec.cli.output import plain, verdict_text, wrapped

if TYPE_CHECKING:
    from rulespec.questions.claims import Property


class Scoreboard:
    def __init__(self, waived: Collection[str]) -> None:
        self._waived = waived
        self._names: dict[str, list[str]] = {"violated": [], "unknown": [], "proved": []}

    def note(self, claim: Property, verdict: str) -> None:
        if verdict == "proved" or claim.name not in self._waived:
            self._names[verdict].append(claim.name)

    def text(self) -> str:
        return "\n".join(
            f"  {verdict_text(verdict, 8)}  " + "\n".join(wrapped(plain(", ".join(names)), 12))[12:]
            for verdict, names in self._names.items()
            if names
        )
