"""The errors that reach users."""

from collections.abc import Iterable, Sequence


class InputError(ValueError):
    """Bad input. The message is complete: it names the cause and, where it can, the fix."""


class OutOfTime(Exception):
    """A search passed its deadline. Callers turn this into the verdict "unknown"."""


def quoted(value: object, limit: int = 60) -> str:
    """A user's value for a message: escaped, and cut so that it cannot flood the terminal."""
    text = repr(value)
    return text if len(text) <= limit else text[: limit - 3] + "..."


def unknown_name(kind: str, name: str, known: Iterable[str]) -> str:
    """The message for a name that we lack, with the nearest that we have."""
    names = list(known)
    near = nearest(name, names)
    hint = f"did you mean {near!r}?" if near else f"choose from: {', '.join(names)}"
    return f"unknown {kind} {quoted(name)}; {hint}"


def nearest(name: str, known: Sequence[str]) -> str | None:
    """One that a slip or two would turn into this name, or else the only one with it as a word."""
    typed = _spelling(name[:80])
    allowed = 0 if len(typed) < 3 else 1 if len(typed) < 8 else 2
    slips = {other: _slips(typed, _spelling(other)) for other in known}
    if close := [other for other in slips if slips[other] <= allowed]:
        return min(close, key=slips.__getitem__)
    longer = [other for other in slips if f"-{typed}-" in f"-{_spelling(other)}-"]
    return longer[0] if len(longer) == 1 and len(typed) >= 4 else None


def _spelling(name: str) -> str:
    return name.lower().replace("_", "-")


def _slips(one: str, other: str) -> int:
    """The edit distance, in which swapping two neighbours counts once."""
    rows = [list(range(len(other) + 1))]
    for i, letter in enumerate(one, 1):
        row = [i]
        for j, wanted in enumerate(other, 1):
            ways = [rows[-1][j] + 1, row[-1] + 1, rows[-1][j - 1] + (letter != wanted)]
            if i > 1 and j > 1 and (letter, wanted) == (other[j - 2], one[i - 2]):
                ways.append(rows[-2][j - 2] + 1)
            row.append(min(ways))
        rows.append(row)
    return rows[-1][-1]
