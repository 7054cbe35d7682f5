"""The commands that take `--vary`."""

import click

import rulespec
from rulespec.cli.outputs import Command


class VaryingCommand(Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Reads `--vary a b` as `--vary a --vary b`."""
        spelt: list[str] = []
        for arg in args:
            if spelt[-2:-1] == ["--vary"] and not arg.startswith("-") and not _is_variant(arg):
                spelt.append("--vary")
            spelt.append(arg)
        return super().parse_args(ctx, spelt)


def _is_variant(arg: str) -> bool:
    return arg.lower() in rulespec.preset_names() or arg.lower().endswith(".toml")
