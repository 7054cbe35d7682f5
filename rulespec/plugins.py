"""Loading the properties and strategies that users write in Python."""

import traceback
from pathlib import Path
from typing import Any

from rulespec.errors import InputError
from rulespec.files import PathLike, read_text


def load_objects(path: PathLike, kind: type) -> list[Any]:
    """Runs a Python file, and gives the objects of this kind that it names."""
    source = read_text(path)
    names: dict[str, Any] = {"__name__": Path(path).stem, "__file__": str(path)}
    try:
        exec(compile(source, str(path), "exec"), names)
    except (Exception, SystemExit) as error:
        raise InputError(f"{path} failed: {described(error)}") from None
    found = {id(value): value for value in names.values() if isinstance(value, kind)}
    if not found:
        raise InputError(f"{path} defines no {kind.__name__.lower()}")
    return list(found.values())


def described(error: BaseException) -> str:
    """An error in users' code, with the last line of theirs that it passed through."""
    frames = traceback.extract_tb(error.__traceback__)
    ours = str(Path(__file__).parent)
    theirs = [
        f for f in frames if not f.filename.startswith(ours) and "functools" not in f.filename
    ]
    line = f" (line {theirs[-1].lineno} of {Path(theirs[-1].filename).name})" if theirs else ""
    return f"{type(error).__name__}: {error}{line}"
