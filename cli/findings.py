"""Printing what the oracle commands found."""

import click

from rulespec.cli.games import (
    outcome_board,
    show_both,
    show_position,
    show_rolls,
    show_rules,
)
from rulespec.cli.output import (
    draw,
    folded_line,
    heading,
    plain,
    plural,
    say,
    say_verdict,
    table,
)
from rulespec.conformance.findings import Conformance, Finding
from rulespec.conformance.reporting import (
    comparison,
    diagnosis,
    extent,
    finding_extent,
    not_covered,
    title,
)
from rulespec.drawing.answers import Move, reported_position, telling_moves
from rulespec.drawing.grid import board_lines
from rulespec.drawing.text import Line
from rulespec.drawing.trail import Claim
from rulespec.game.explain import Answer
from rulespec.game.names import LETTERS
from rulespec.game.play import Game, Ply
from rulespec.oracles.suite import Suite

_COLUMNS = ("covered", "uncoverable", "open")


def show_coverage(suite: Suite, verbose: bool) -> None:
    coverage = suite.coverage()
    covered, never, left = (sum(counts[key] for counts in coverage.values()) for key in _COLUMNS)
    say(f"Coverage goals: {covered:,} covered, {never:,} proved uncoverable, {left:,} left open.")
    if verbose:
        table(
            [("group", *_COLUMNS), *((name, *counts.values()) for name, counts in coverage.items())]
        )


def show_conformance(result: Conformance, verbose: bool) -> None:
    say_verdict(result.verdict, f"{extent(result)}.")
    show_rules(result.rules.variant)
    table((plain(finding.cause.id), finding_extent(finding)) for finding in result.findings)
    for remark in result.remarks:
        say(remark, 2)
    shown = [finding for finding in result.findings if verbose or not finding.known]
    for number, finding in enumerate(shown, 1):
        heading(f"{number}. {title(finding)}, in {finding_extent(finding)}")
        for sentence in diagnosis(finding):
            say(sentence, 2)
        show_comparison(finding)
        _show_boards(finding)
        _show_way_there(finding.game, verbose)
    if shown:
        click.echo()
        say_verdict(result.verdict, f"{extent(result)}.")
    for remark in not_covered(result, verbose):
        say(remark, 2)


def show_comparison(finding: Finding) -> None:
    for line in comparison(finding):
        is_prose = line.startswith(("rule ", "It would"))
        draw(folded_line([(line, None)], 10, 2) if is_prose else [[(line, None)]], 2)


def _show_boards(finding: Finding) -> None:
    ours = finding.expected
    rules, theirs = ours.rules, finding.observed.get("moves")
    if logged := finding.observed.get("logged"):
        click.echo()
        ply = Ply(ours.roll, logged["from"], logged["to"])
        show_position(rules, ours.position, Claim(ours.position, ply))
        return
    mine, other = telling_moves(ours.to_json()["moves"], theirs or [])
    expected = outcome_board("expected", ours, None if mine is None else ours.moves[mine])
    observed = None if other is None else _observed_board(ours, theirs[other])
    if observed:
        show_both(dict([expected, observed]), rules)
    else:  # the engine gave nothing that can be drawn
        click.echo()
        show_position(rules, ours.position)


def _observed_board(ours: Answer, move: Move) -> tuple[str, list[Line]] | None:
    rules, before = ours.rules, ours.position
    if (after := reported_position(rules, before, move["next"])) is None:
        return None
    ply = Ply(ours.roll, move.get("from"), move.get("to"))
    did = "passes" if ply.origin is None else f"moves {ply.origin} to {ply.target}"
    caption = f"observed: {LETTERS[before.turn]} {did}; {LETTERS[after.turn]} is next"
    for played in ours.moves:  # only of a move that the rules know is the path known
        if (played.ply, played.after.pieces) == (ply, after.pieces):
            return caption, board_lines(rules, played.after, played=played)
    drawn = before._replace(pieces=after.pieces)
    return caption, board_lines(rules, drawn, played=Claim(before, ply, after))


def _show_way_there(game: Game | None, verbose: bool) -> None:
    if game and game.steps and verbose:
        click.echo()
        show_rolls(game)
    elif game and game.steps:
        say(f"A game of {plural(len(game.steps), 'roll')} leads there; -v shows it.", 2, dim=True)
