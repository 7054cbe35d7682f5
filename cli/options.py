"""The options that commands share."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import reduce, wraps
from typing import TYPE_CHECKING, Any

import click

import rulespec
from rulespec.budget import DEFAULT_TIMEOUT

if TYPE_CHECKING:
    from rulespec.game import Game
    from rulespec.variants.options import Variant

Command = Callable[..., Any]
Decorator = Callable[[Command], Command]

FILE = click.Path(dir_okay=False, readable=False)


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
verbose = click.option("-v", "--verbose", is_flag=True, help="Show more, such as a proof's lemmas.")
save = click.option("--save", type=FILE, help="Store the game, for `replay`.")
html = click.option("--html", type=FILE, help="Write a page on which to step through the games.")


def timeout(default: float | None = DEFAULT_TIMEOUT, shown: str | bool = True) -> Decorator:
    return click.option(
        "--timeout",
        type=click.FloatRange(min=0),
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

        return stacked(click.argument("variant", required=required), changes)(run)

    return decorate


def save_first(path: str | None, games: Sequence[Game]) -> None:
    """Does what `--save` asks."""
    if path and games:
        rulespec.save_game(path, games[0])
    elif path:
        click.echo("There is no game to save.", err=True)


def write_page(path: str | None, result: Any) -> None:
    """Does what `--html` asks."""
    if path:
        from rulespec.cli import pages

        pages.write(path, result)
