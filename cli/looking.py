"""The commands that look at one variant, position or game."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING

import click

import rulespec
from rulespec.cli import options
from rulespec.cli.output import (
    exit_code,
    heading,
    plural,
    print_json,
    say,
    say_typed,
    say_verdict,
    table,
)
from rulespec.cli.outputs import Command, write_page
from rulespec.support.errors import InputError

if TYPE_CHECKING:
    from rulespec.formats.replaying import Replay
    from rulespec.game.variant import Variant


@click.command()
@options.as_json
def variants(as_json: bool) -> None:
    """List the presets, and the bundles that --with switches on."""
    from rulespec.variants.loading import bundle, bundle_names, resolved_rules

    presets = [rulespec.load_variant(name) for name in rulespec.preset_names()]
    bundles = {name: bundle(name, described=True) for name in bundle_names()}
    if as_json:
        listed = [
            {
                "name": v.name,
                "description": v.description,
                "options": resolved_rules(v),
                "waives": v.waives,
            }
            for v in presets
        ]
        print_json({"variants": listed, "bundles": bundles})
        return
    say("Presets", bold=True)
    for preset in presets:
        _entry(preset.name, preset.description)
    heading("Bundles, for --with and --vary")
    for name, layer in bundles.items():
        _entry(name, layer["description"])


def _entry(name: str, description: str) -> None:
    say(f"{name:18}{description}", 2, 18)


@click.command()
@options.variant()
@click.argument("position", required=False)
@click.option("--svg", is_flag=True, help="Print the board as SVG.")
@click.option("--dot", is_flag=True, help="Print it as a Graphviz graph.")
@options.as_json
def show(variant: Variant, position: str | None, svg: bool, dot: bool, as_json: bool) -> None:
    """Print the rules in prose and the board; or the board with POSITION on it."""
    from rulespec.cli.games import show_position
    from rulespec.game.notation import position_json, read_position
    from rulespec.variants.checking import rules_for
    from rulespec.variants.loading import resolved_rules

    if svg + dot + as_json > 1:
        raise InputError("give only one of --svg, --dot and --json")
    if svg or dot:
        picture = rulespec.draw(variant, position or "opening", "svg" if svg else "dot")
        click.echo(picture.encode(), nl=False)
        return
    rules = rules_for(variant)
    shown = read_position(rules, position or "opening")
    if as_json:
        about = {"name": variant.name, "description": variant.description, "waives": variant.waives}
        book = {"options": resolved_rules(variant), "rules": rulespec.describe(variant)}
        print_json({**about, **book, "position": position_json(rules, shown)})
        return
    if position is None:
        _show_rule_book(variant)
    show_position(rules, shown)


def _show_rule_book(variant: Variant) -> None:
    from rulespec.variants.naming import full_name

    say_typed(name := full_name(variant), bold=True)
    if variant.description:
        is_changed = " --" in name
        say("Before these changes: " * is_changed + variant.description)
    for title, sentences in rulespec.describe(variant).items():
        heading(title)
        for sentence in sentences:
            say(f"- {sentence}", 2, 2)
    click.echo()


@click.command()
@options.variant()
@click.argument("position")
@click.argument("roll", required=False)
@options.as_json
def moves(variant: Variant, position: str, roll: str | None, as_json: bool) -> None:
    """List the legal moves, and why each other piece cannot move.

    POSITION is JSON, text such as '0,0,5,41/0,0,0,1 turn=0', or 'opening'.
    ROLL is a face, or for several dice like 3,5.
    """
    from rulespec.cli.games import show_answer, show_position
    from rulespec.game.notation import position_json
    from rulespec.game.rolls import parse_roll, roll_text

    answers = rulespec.moves(variant, position, None if roll is None else parse_roll(roll))
    rules, at = answers[0].rules, answers[0].position
    if as_json:
        rolls = [answer.to_json() for answer in answers]
        asked = {"rolls": rolls} if roll is None else rolls[0]
        print_json({"position": position_json(rules, at), **asked})
        return
    show_position(rules, at)
    for answer in answers:
        kind = "Bonus" if at.bonus else "Left to play:" if at.pending else "Roll"
        heading(f"{kind} {roll_text(answer.roll)}")
        show_answer(answer)


@click.command(cls=Command)
@options.variant()
@click.argument("file", type=options.INPUT)
@click.option("--dot", is_flag=True, help="Print a Graphviz graph for each step.")
@click.option("-v", "--verbose", is_flag=True, help="Name each step's rules and rewritten edges.")
@options.stacked(options.as_json, options.html)
def replay(
    variant: Variant, file: str, dot: bool, verbose: bool, as_json: bool, html: str | None
) -> int:
    """Play a stored game or a log, and name its first illegal step."""
    from rulespec.drawing.graph import game_dot, rewrites

    if dot:
        options.refuse_unused("with --dot", "as_json", "verbose")
    result = rulespec.replay(variant, file)
    write_page(html, result)
    if as_json:
        steps = [
            {"rules": r.rules, "removed": r.removed, "added": r.added}
            for r in rewrites(result.game)
        ]
        print_json(result.to_json() | {"rewrites": steps})
    elif dot:
        for graph in game_dot(result.game):
            click.echo(graph, nl=False)
    else:
        show_replay(result)
        if verbose:
            heading("Rules and edges")
            table((n, rewrite.text()) for n, rewrite in enumerate(rewrites(result.game), 1))
    return exit_code("illegal" if result.fault else "legal")


def show_replay(result: Replay) -> None:
    from rulespec.cli.games import show_position, show_rolls, show_rules
    from rulespec.drawing.trail import Claim

    game, fault = result
    if fault is None:
        say_verdict("legal", f"{plural(len(game.steps), 'step')}.")
    else:
        say_verdict("illegal", f"step {fault.number}.")
        say(fault.sentence(), 2)
    show_rules(game.rules.variant)
    click.echo()
    show_rolls(game)
    click.echo()
    last = game.steps[-1] if game.steps else None
    shown = Claim(game.position, fault.entry.ply) if fault else last
    show_position(game.rules, game.position, shown)


@click.command()
@click.argument("kind", type=click.Choice(["variant", "suite"]))
def schema(kind: str) -> None:
    """Print the JSON Schema of variant files, or of a suite's lines."""
    click.echo(json.dumps(rulespec.schema(kind), indent=2))


COMMANDS = [variants, show, moves, replay, schema]
