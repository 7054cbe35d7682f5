"""The entry point, and the one place where errors become messages and exit codes."""

import gc
import io
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, NoReturn

import click
from click.exceptions import Exit

from rulespec.cli import identifying, looking, odds, oracles, playing, questions
from rulespec.cli.output import BAD_INPUT, UNDECIDED, plain
from rulespec.cli.outputs import with_near_guess
from rulespec.support.errors import InputError, OutOfTime

INTERRUPTED = 130
CLOSED_PIPE = 141
INTERNAL_ERROR = 70


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        with _as_exit_code():
            code = super().invoke(ctx)
            sys.stdout.flush()
        ctx.exit(code or 0)

    def make_context(self, *arguments: Any, **options: Any) -> click.Context:
        with _as_exit_code():  # --help and --version print here
            return super().make_context(*arguments, **options)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)


@contextmanager
def _as_exit_code() -> Iterator[None]:
    # Left to click, the first two would exit with 1, which means "violated".
    try:
        yield
    except KeyboardInterrupt:
        raise Exit(INTERRUPTED) from None
    except BrokenPipeError:
        raise Exit(CLOSED_PIPE) from None
    except click.NoSuchOption as error:
        raise with_near_guess(error) from None
    except InputError as error:
        raise _saying(f"Error: {error}", BAD_INPUT) from None
    except OutOfTime:
        raise _saying("Undecided: time ran out. Try a longer --timeout.", UNDECIDED) from None
    except OSError as error:
        cause = error.strerror or error
        raise _saying(f"Error: input or output failed: {cause}", BAD_INPUT) from None


def _saying(message: str, code: int) -> Exit:
    with suppress(OSError):
        click.echo(plain(message), err=True)
    return Exit(code)


@click.group(
    cls=_Commands,
    commands=[
        *questions.COMMANDS,
        *looking.COMMANDS,
        *oracles.COMMANDS,
        *identifying.COMMANDS,
        *odds.COMMANDS,
        *playing.COMMANDS,
    ],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="rulespec")
def rulespec() -> None:
    """Prove things about the rules of Ludo-family games, and test programs that play them.

    VARIANT is a preset (see `rulespec variants`) or a TOML file. Exit codes: 0 holds, 1 does not
    hold, 2 bad input, 3 undecided.
    """


def main() -> NoReturn:
    # Tracing makes many small objects and few cycles; proof threads need the lock only briefly.
    gc.set_threshold(100_000, 50, 100)
    sys.setswitchinterval(0.0005)
    if not {"conform", "identify"} & {*sys.argv}:  # users' engines would inherit it
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its idle threads only slow the start
    if sys.stdout is None or sys.stderr is None:  # closed by the caller
        os._exit(CLOSED_PIPE)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    _unwind_on_signals()
    try:
        rulespec.main(prog_name="rulespec")
    except KeyboardInterrupt:
        _leave(INTERRUPTED)
    except SystemExit as stop:
        _leave(stop.code if isinstance(stop.code, int) else INTERNAL_ERROR)
    except _Signalled as stop:
        _leave(128 + stop.args[0])
    except OSError:  # a usage message could not be printed
        _leave(BAD_INPUT)
    except Exception:
        import traceback

        traceback.print_exc()
        click.echo(
            "Error: this is a fault in rulespec, and no verdict. Please report it.", err=True
        )
    _leave(INTERNAL_ERROR)


class _Signalled(BaseException):
    """Not `SystemExit`, which from users' code is an error of theirs."""


def _unwind_on_signals() -> None:
    """So that engines are ended, drafts removed and games saved. `nohup` keeps its effect."""

    def unwind(number: int, _: object) -> None:
        raise _Signalled(number)

    for name in ("SIGTERM", "SIGHUP", "SIGQUIT"):
        with suppress(AttributeError, ValueError):  # Windows lacks some; only the main thread may
            if signal.getsignal(getattr(signal, name)) != signal.SIG_IGN:
                signal.signal(getattr(signal, name), unwind)


def _leave(code: int) -> NoReturn:
    """Exits at once. Python's own exit would wait for a compiler, and free each term singly."""
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError):
            stream.flush()
    os._exit(code)
