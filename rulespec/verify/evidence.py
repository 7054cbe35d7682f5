"""`check --certificate`: a folder for each property, with its proof or its game."""

import re
from pathlib import Path

from rulespec.errors import InputError
from rulespec.files import PathLike, write_text
from rulespec.logs import save_game
from rulespec.model import Model
from rulespec.proving.certificate import obligations
from rulespec.verify.checker import Report, goal_of

_OURS = re.compile(r"(opening|step|claim|neighbours|case-\d+)\.smt2|(game|witness)\.json")


def write_certificate(report: Report, folder: PathLike) -> None:
    model = Model(report.rules)
    for result in report.results:
        own = Path(folder, re.sub(r"[^\w-]", "_", result.property.name))
        goal, files = goal_of(result.property), {}
        if result.proof:
            files = dict(
                obligations(
                    model, report.rules.opening, model.trace(goal), goal.on_step, result.proof
                )
            )
        _emptied(own)
        for name, text in files.items():
            write_text(own / f"{name}.smt2", text)
        for name, game in (("game", result.game), ("witness", result.witness)):
            if game:
                save_game(own / f"{name}.json", game)


def _emptied(folder: Path) -> None:
    """An earlier run's proof must not stand beside this run's counterexample."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for file in folder.iterdir():
            if _OURS.fullmatch(file.name):
                file.unlink()
    except OSError as error:
        raise InputError(f"cannot write {folder}: {error.strerror}") from None
