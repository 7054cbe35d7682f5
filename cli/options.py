"""The options that commands share."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import reduce, wraps
from typing import TYPE_CHECKING, Any

import click

from rulespec.cli import outputs
from rulespec.support.budget import DEFAULT_TIMEOUT
from rulespec.support.errors import InputError

if TYPE_CHECKING:
    from rulespec.game.variant import Variant
    from rulespec.players.strategies import Strategy, StrategyLike

Command = Callable[..., Any]
Decorator = Callable[[Command], Command]

INPUT, OUTPUT, VARIANT = outputs.Input(), outputs.Output(), outputs.VariantSource()
STRATEGY = outputs.StrategySource()


class Seconds(click.FloatRange):
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        seconds = super().convert(value, param, ctx)
        return (
            self.fail("nan is no number of seconds.", param, ctx)
            if math.isnan(seconds)
            else seconds
        )


def _failed_page(cause: str) -> str:
    from rulespec.cli.output import plain
    from rulespec.drawing.page import Page, Section, page_html

    why = Section("Why", listing=cause.splitlines())
    return plain(page_html(Page("", "unknown", "There is no verdict", parts=[why])))


def stacked(*decorators: Decorator) -> Decorator:
    return lambda command: reduce(lambda inner, wrap: wrap(inner), reversed(decorators), command)


changes = stacked(
    click.option(
        "--set",
        "settings",
        multiple=True,
        metavar="KEY=VALUE",
        help="Change an option. Repeatable.",
    ),
    click.option(
        "--with", "bundles", multiple=True, metavar="NAME", help="Switch on a bundle of options."
    ),
)
as_json = click.option("--json", "as_json", is_flag=True, help="Print one JSON document.")
seed = click.option("--seed", type=int, default=0, help="The same seed gives the same answer.")
verbose = click.option("-v", "--verbose", is_flag=True, help="Show the details too.")
save = click.option("--save", type=outputs.SavedGame(), help="Store the game, for `replay`.")
html = click.option(
    "--html",
    type=outputs.Report(_failed_page),
    help="Write a page on which to step through the games.",
)


strategy_files = click.option(
    "--strategies", "files", multiple=True, type=INPUT, help="More strategies, in Python."
)


def strategies(which: str) -> Decorator:
    """Passed on as `names` and `files`."""
    about = f"{which} One for each player; the last fills the other seats."
    named = click.option(
        "--strategy", "names", multiple=True, type=STRATEGY, metavar="NAME", help=about
    )
    return stacked(named, strategy_files)


def own_strategies(files: Sequence[str]) -> list[Strategy]:
    from rulespec.players.strategies import Strategy
    from rulespec.support.plugins import load_objects

    return [entry for file in files for entry in load_objects(file, Strategy)]


def chosen(names: Sequence[str], files: Sequence[str]) -> list[StrategyLike]:
    """`optimal` stays a name."""
    from rulespec.players.strategies import OPTIMAL, is_optimal, resolved

    own = own_strategies(files)
    known = {
        name: name if is_optimal(name) else resolved(name, own, [OPTIMAL])
        for name in dict.fromkeys(names)
    }
    return [known[name] for name in names]


def timeout(default: float | None = DEFAULT_TIMEOUT, shown: str | bool = True) -> Decorator:
    return click.option(
        "--timeout",
        type=Seconds(min=0),
        default=default,
        show_default=shown,
        metavar="SECONDS",
        help="Then give up, with exit code 3.",
    )


def loaded(
    source: str | Variant | None, settings: Sequence[str] = (), bundles: Sequence[str] = ()
) -> Variant:
    from rulespec.variants.loading import DEFAULT, parse_setting, varied

    options = dict(map(parse_setting, settings))
    return varied(DEFAULT if source is None else source, bundles, options)


def variant(required: bool = True) -> Decorator:
    """The VARIANT argument with `--set` and `--with`, passed on as one loaded `variant`."""

    def decorate(command: Command) -> Command:
        @wraps(command)
        def run(variant: str, settings: Sequence[str], bundles: Sequence[str], **rest: Any) -> Any:
            return command(variant=loaded(variant, settings, bundles), **rest)

        return stacked(click.argument("variant", type=VARIANT, required=required), changes)(run)

    return decorate


def refuse_unused(reason: str, *names: str) -> None:
    """Raises if one of these options was given, since it would have no effect."""
    ctx = click.get_current_context()
    for parameter in ctx.command.params:
        source = ctx.get_parameter_source(parameter.name or "")
        if parameter.name in names and source is not click.core.ParameterSource.DEFAULT:
            raise InputError(f"{parameter.opts[-1]} has no effect {reason}")
