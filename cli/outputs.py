"""The files that a command writes: none replaces an input, and a report is of the latest run."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import rulespec
from rulespec.support.errors import InputError, OutOfTime, nearest
from rulespec.support.files import is_same_file, write_text

if TYPE_CHECKING:
    from rulespec.game.play import Game

_PENDING = "rulespec.pending_reports"
_UNFINISHED = "The run did not finish."


class File(click.Path):
    def __init__(self) -> None:
        super().__init__(dir_okay=False, readable=False)


class Input(File):
    """A file that the command reads."""


class Output(File):
    """A file that the command writes."""


class SavedGame(Output):
    """A game that can be made again, and so may take the name of an earlier one."""


class Report(Output):
    """`of_failure` gives its text for a run that ended without a verdict."""

    def __init__(self, of_failure: Callable[[str], str]) -> None:
        super().__init__()
        self.of_failure = of_failure


class VariantSource(click.types.StringParamType):
    """A preset, or a file with all that it extends."""


class StrategySource(click.types.StringParamType):
    """A name, an expression, or the file of a table."""


class EngineWord(click.types.StringParamType):
    """A word of an engine's command, which may well be its source file."""


class Command(click.Command):
    """Looks after the files that the types of its parameters tell it of."""

    def make_context(
        self,
        info_name: str | None,
        args: list[str],
        parent: click.Context | None = None,
        **rest: Any,
    ) -> click.Context:
        try:
            return super().make_context(info_name, list(args), parent, **rest)
        except click.UsageError as error:
            with suppress(InputError):
                rest |= {"resilient_parsing": True, "ignore_unknown_options": True}
                ctx = super().make_context(info_name, args, parent, **rest)
                _report_failure(_reports(ctx), with_near_guess(error).format_message())
            raise

    def invoke(self, ctx: click.Context) -> Any:
        pending = ctx.meta[_PENDING] = _reports(ctx)
        try:
            _check_outputs(ctx)
            # In case we are killed.
            _report_failure(
                {path: r for path, r in pending.items() if _is_report(path)}, _UNFINISHED
            )
            return super().invoke(ctx)
        except BaseException as error:
            _report_failure(pending, _cause(error))
            raise


def with_near_guess(error: click.UsageError) -> click.UsageError:
    """Click's own guesses at a mistyped option are often far off."""
    if not isinstance(error, click.NoSuchOption):
        return error
    guesses = {name.lstrip("-"): name for name in error.possibilities or ()}
    near = nearest(error.option_name.lstrip("-"), list(guesses))
    kept = [guesses[near]] if near else []
    return click.NoSuchOption(error.option_name, error.message, kept, error.ctx)


def _given(ctx: click.Context, kind: type) -> Iterator[tuple[click.Parameter, str]]:
    for parameter in ctx.command.params:
        value = ctx.params.get(parameter.name or "")
        if isinstance(parameter.type, kind):
            values = value if isinstance(value, tuple | list) else [value]
            yield from ((parameter, one) for one in values if isinstance(one, str))


def _inputs(ctx: click.Context) -> list[str]:
    from rulespec.variants.loading import source_files

    files = [path for _, path in _given(ctx, Input)]
    words = [word for _, word in _given(ctx, EngineWord)]
    modules = [f"{word.replace('.', os.sep)}.{kind}" for word in words for kind in ("py", "js")]
    tables = [name for _, name in _given(ctx, StrategySource)]
    files += filter(os.path.isfile, [*words, *modules, *tables])
    return files + [
        str(file) for _, name in _given(ctx, VariantSource) for file in source_files(name)
    ]


def _check_outputs(ctx: click.Context) -> None:
    outputs = list(_given(ctx, Output))
    inputs = _inputs(ctx) if outputs else []
    for number, (parameter, path) in enumerate(outputs):
        flag = parameter.opts[-1]
        for file in (file for file in inputs if is_same_file(path, file)):
            raise InputError(f"{flag} {path} would replace {file}, which this command reads")
        for other, _ in (entry for entry in outputs[:number] if is_same_file(path, entry[1])):
            raise InputError(f"{other.opts[-1]} and {flag} are both {path}")
        if not os.path.isdir(os.path.dirname(os.path.realpath(path))):
            raise InputError(f"cannot write {path}: No such file or directory")
        if _holds_game(path, only_played=isinstance(parameter.type, SavedGame)):
            raise InputError(f"{flag} {path} would replace a saved game; choose another name")


def _holds_game(path: str, only_played: bool = False) -> bool:
    from rulespec.formats.logs import stored_game

    log = stored_game(path)
    return log is not None and (not only_played or "seats" in log.header)


def _is_report(path: str) -> bool:
    with suppress(OSError):
        if os.path.isfile(path):
            with open(path, "rb") as file:
                return file.read(1) in (b"<", b"")
    return False


def _reports(ctx: click.Context) -> dict[str, Any]:
    """Those that a failure may write: what is there is nothing, or an earlier report."""
    return {
        path: parameter.type
        for parameter, path in _given(ctx, Report)
        if (_is_report(path) or not os.path.exists(path))
        and not any(is_same_file(path, file) for file in _inputs(ctx))
    }


def _report_failure(reports: dict[str, Report], cause: str) -> None:
    for path, report in reports.items():
        with suppress(InputError, OSError):  # the first failure is the one to tell of
            write_text(path, report.of_failure(cause))


def _cause(error: BaseException) -> str:
    if isinstance(error, InputError):
        return f"Error: {error}"
    return "Time ran out." if isinstance(error, OutOfTime) else _UNFINISHED


def write_report(path: str, text: str) -> None:
    write_text(path, text)
    click.get_current_context().meta[_PENDING].pop(path, None)


def write_page(path: str | None, result: Any) -> None:
    """Does what `--html` asks."""
    if path:
        from rulespec.cli.output import plain
        from rulespec.drawing.page import page_html
        from rulespec.pages import page_of

        write_report(path, plain(page_html(page_of(result))))


def save_first(path: str | None, games: Sequence[Game]) -> None:
    """Does what `--save` asks. Another game under that name is kept, under a numbered one."""
    from rulespec.formats.logs import game_text

    if not path:
        return
    kept = None
    if games and _holds_game(path) and Path(path).read_bytes() != game_text(games[0]).encode():
        kept = _free_name(Path(path))
        write_text(kept, Path(path).read_bytes().decode())
    if games:
        rulespec.save_game(path, games[0])
    if kept or not games:
        note = (
            f"The game that was in {path} is now in {kept}."
            if kept
            else "There is no game to save."
        )
        click.echo(note, err=True)


def _free_name(path: Path) -> Path:
    names = (path.with_stem(f"{path.stem}.{number}") for number in count(1))
    return next(name for name in names if not os.path.lexists(name))
