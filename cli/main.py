"""The entry point, and the one place where errors become messages and exit codes."""

import gc
import io
import os
import signal
import sys
from contextlib import suppress
from typing import Any, NoReturn

import click

from rulespec.cli import looking, oracles, playing, questions
from rulespec.cli.output import BAD_INPUT, UNDECIDED, plain
from rulespec.errors import InputError, OutOfTime

INTERRUPTED = 130
CLOSED_PIPE = 141
INTERNAL_ERROR = 70


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        # Left to click, the first two would exit with 1, which means "violated".
        try:
            code = super().invoke(ctx)
            sys.stdout.flush()
        except KeyboardInterrupt:
            code = INTERRUPTED
        except BrokenPipeError:
            code = CLOSED_PIPE
        except InputError as error:
            code = _failed(str(error))
        except OutOfTime:
            click.echo("Undecided: time ran out. Try a longer --timeout.", err=True)
            code = UNDECIDED
        except OSError as error:
            code = _failed(f"input or output failed: {error.strerror or error}")
        ctx.exit(code or 0)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)


def _failed(message: str) -> int:
    click.echo(f"Error: {plain(message)}", err=True)
    return BAD_INPUT


@click.group(
    cls=_Commands,
    commands=[*questions.COMMANDS, *looking.COMMANDS, *oracles.COMMANDS, *playing.COMMANDS],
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
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    with suppress(ValueError):  # only the main thread may
        signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        rulespec.main(prog_name="rulespec")
    except KeyboardInterrupt:
        _leave(INTERRUPTED)
    except SystemExit as stop:
        _leave(stop.code if isinstance(stop.code, int) else 0)
    except Exception:
        import traceback

        traceback.print_exc()
        click.echo(
            "Error: this is a fault in rulespec, and no verdict. Please report it.", err=True
        )
    _leave(INTERNAL_ERROR)


def _leave(code: int) -> NoReturn:
    """Exits at once. Python's own exit would wait for a compiler, and free each term singly."""
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError):
            stream.flush()
    os._exit(code)
