"""The `identify` command."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import click

import rulespec
from rulespec.cli import options
from rulespec.cli.oracles import ENGINE
from rulespec.cli.output import exit_code, print_json, working
from rulespec.cli.outputs import Command
from rulespec.support.budget import IDENTIFY_TIMEOUT
from rulespec.support.files import write_text

if TYPE_CHECKING:
    from rulespec.game.variant import Variant


@click.command(cls=Command)
@ENGINE
@click.option("-o", "--output", type=options.OUTPUT, help="Write the variant as a TOML file.")
@options.timeout(IDENTIFY_TIMEOUT)
def identify(
    variant: Variant, command: Sequence[str], output: str | None, as_json: bool, **rest: Any
) -> int:
    """Find out which options an engine on VARIANT's board plays by."""
    with working(rest["timeout"]) as report_progress:
        identity = rulespec.identify(variant, command, progress=report_progress, **rest)
    from rulespec.cli.identities import show_identity
    from rulespec.variants.loading import to_toml

    if output:
        write_text(output, to_toml(identity.variant))
    print_json(identity.to_json()) if as_json else show_identity(identity)
    return exit_code(identity.verdict)


COMMANDS = [identify]
