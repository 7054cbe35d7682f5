"""The commands for authors of other Ludo programs."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING, Any, cast

import click

import rulespec
from rulespec.cli import options

if TYPE_CHECKING:
    from rulespec.variants.options import Variant


@click.group()
def oracle() -> None:
    """The legal moves as a server, as test cases, or as source code."""


@oracle.command()
@options.variant()
def serve(variant: Variant) -> None:
    """Answer requests for moves: JSON Lines on standard input and output."""
    rulespec.serve(variant, cast(Any, sys.stdin.buffer), cast(Any, sys.stdout.buffer))


COMMANDS = [oracle]
