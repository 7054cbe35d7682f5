"""Printing the answers of `check`, `find` and `diff`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

from rulespec.cli.games import (
    outcome_board,
    show_answer,
    show_both,
    show_game,
    show_position,
    show_rolls,
    show_rules,
)
from rulespec.cli.output import (
    heading,
    plain,
    plural,
    say,
    say_typed,
    say_verdict,
    styled,
    verdict_text,
    wrapped,
)
from rulespec.drawing.answers import telling_steps
from rulespec.drawing.text import got_text
from rulespec.drawing.verdicts import (
    FOLDED,
    WRONG,
    Row,
    difference_sentence,
    example_name,
    folded,
    headline,
    house_rule_remarks,
    ranked,
    ranked_tallies,
    summary,
    sweep_headline,
    sweep_summary,
    verdict_heading,
)
from rulespec.engines.proof.induction import Proof
from rulespec.game.explain import Answer
from rulespec.game.names import LETTERS
from rulespec.game.notation import position_text
from rulespec.game.pitfalls import ends_outside_after, recalls_positions_outside_after
from rulespec.game.rolls import roll_text
from rulespec.game.ruleset import Rules
from rulespec.game.vocabulary import parse
from rulespec.questions.asking import Blocker
from rulespec.questions.checker import Report, Result
from rulespec.questions.claims import Kind
from rulespec.questions.house_rules import HouseRuleUse

if TYPE_CHECKING:  # a sweep would load NumPy
    from rulespec.questions.differ import Difference
    from rulespec.questions.finder import Search
    from rulespec.questions.sweep import Sweep, Tally

_LONGEST_NAME = 24  # that has its promise beside it


def show_check(result: Report | Sweep, verbose: bool) -> None:
    _show_report(result, verbose) if isinstance(result, Report) else _show_sweep(result, verbose)


def _show_report(report: Report, verbose: bool) -> None:
    say_typed(headline(report.rules.variant), bold=True)
    pairs = ranked(report)
    width = _name_width([row for row, _ in pairs])
    wrong = [pair for pair in pairs if pair[0].standing in WRONG]
    others = pairs[len(wrong) :]
    for row, _ in wrong:
        _show_row(row, width)
    for row, result in wrong:
        _show_details(report.rules, row, result)
    _show_house_rules(report.house_rules)
    shown = [pair for pair in others if verbose or pair[0].standing not in FOLDED]
    if shown and (wrong or any(house_rule_remarks(report.house_rules))):
        click.echo()
    for row, result in shown:
        _show_row(row, width)
        _show_proof(result.proof if verbose and not result.is_trapped() else None, 12)
    for row, result in shown:
        _show_details(report.rules, row, result)
    _show_ending([] if verbose else [row for row, _ in others], summary(report))


def _show_sweep(sweep: Sweep, verbose: bool) -> None:
    say_typed(sweep_headline(sweep), bold=True)
    if impossible := sweep.family.impossible:
        example = next(iter(impossible.values())).split(": ", 1)[-1]
        say(f"Not counted: {plural(len(impossible), 'impossible combination')} ({example}).")
    pairs = ranked_tallies(sweep)
    width = _name_width([row for row, _ in pairs])
    wrong = [pair for pair in pairs if pair[0].standing in WRONG]
    others = pairs[len(wrong) :]
    for row, _ in wrong:
        _show_row(row, width)
    for _, tally in wrong:
        _show_causes(sweep, tally, verbose)
    _show_house_rules(sweep.house_rules)
    shown = [pair for pair in others if verbose or pair[0].standing not in FOLDED]
    if shown and (wrong or any(house_rule_remarks(sweep.house_rules))):
        click.echo()
    for row, _ in shown:
        _show_row(row, width)
    for _, tally in shown:
        _show_causes(sweep, tally, verbose)
    _show_ending([] if verbose else [row for row, _ in others], sweep_summary(sweep))


def _show_causes(sweep: Sweep, tally: Tally, verbose: bool) -> None:
    for cause in tally.causes if verbose or tally.verdict == "violated" else ():
        heading(f"{tally.property.name} fails {cause.phrase}")
        say_typed(f"As in {example_name(sweep, cause)}:", 2)
        _show_violation(cause.example)


def _name_width(rows: Sequence[Row]) -> int:
    return max((len(row.name) for row in rows if len(row.name) <= _LONGEST_NAME), default=0)


def _show_row(row: Row, width: int) -> None:
    """The promise and the remark are wrapped in a column of their own."""
    start = 14 + width
    lines = [line for text in (row.promise, row.remark) for line in wrapped(text, start)]
    if len(row.name) > width:
        lines.insert(0, "")
    first = f"  {standing_text(row.standing)}  {plain(row.name.ljust(width))}  "
    click.echo((first + plain(lines[0][start:])).rstrip())
    for line in lines[1:]:
        click.echo(plain(line))


def standing_text(standing: str) -> str:
    if standing in FOLDED:
        return styled(standing.ljust(8), dim=True)
    return styled(standing.ljust(8), fg="red") if standing == "fails" else verdict_text(standing, 8)


def _show_ending(rows: Sequence[Row], total: str) -> None:
    click.echo()
    for line in folded(rows):
        say(line, hang=2, dim=True)
    say(total)


def _show_house_rules(uses: Sequence[HouseRuleUse]) -> None:
    for text in house_rule_remarks(uses):
        click.echo()
        say(text, fg="yellow")


def _show_details(rules: Rules, row: Row, result: Result) -> None:
    if result.verdict == "violated" and result.game:
        heading(verdict_heading(row._replace(standing="fails") if result.waiver else row))
        _show_violation(result)
    elif result.verdict == "unknown" and result.cases is None:
        is_ranked = result.property.kind is Kind.ALWAYS_POSSIBLE
        if is_ranked or result.blocker or not result.timed_out:
            heading(verdict_heading(row))
            show = _show_unranked if is_ranked else _show_unknown
            show(rules, result.blocker, result.timed_out)


def _show_violation(result: Result) -> None:
    if result.game is None:
        say("No short game was found in time.", 2)
        return
    say(result.complaint(), 2)
    if result.is_trapped():
        _show_proof(result.proof, 2, "these lemmas, which hold from there on")
    if not result.property.sometimes:
        click.echo()
        show_game(result.game, result.at_least)


def _show_proof(proof: Proof | None, indent: int, lemmas: str = "these lemmas") -> None:
    if proof:
        ending = f", with {lemmas}:" if proof.lemmas else "."
        say(f"Proved by {proof.method}{ending}", indent, dim=True)
        for lemma in proof.lemmas:
            say(f"- {lemma.text}", indent, 2, dim=True)
        _show_ranking(proof.ranking, indent)


def _show_ranking(measures: Sequence[str], indent: int) -> None:
    if measures:
        say("Some step always gains one of these, and loses none before it:", indent, dim=True)
    for number, text in enumerate(measures, 1):
        say(f"{number}. {text}", indent, 3, dim=True)


def _show_unknown(rules: Rules, blocker: Blocker | None, timed_out: bool) -> None:
    say("Time ran out." if timed_out else "Search found no game, and induction no proof.", 2)
    if blocker:
        say(
            f"With a {roll_text(blocker.roll)}, this position blocks the proof. "
            "It may be unreachable.",
            2,
        )
        click.echo()
        show_position(rules, blocker.position)
    advice = ["a longer --timeout" if timed_out else "another --seed"]
    advice += ["`rulespec find --position` on that position"] * bool(blocker)
    _show_advice(rules, advice)


def _show_unranked(rules: Rules, blocker: Blocker | None, timed_out: bool) -> None:
    cause = "No position was found from which no game ends, and no plan that always ends one."
    say("Time ran out." if timed_out else cause, 2)
    if blocker:
        say("The best plan fails here. This may be unreachable, or need another plan.", 2)
        click.echo()
        show_position(rules, blocker.position)
    advice = ["a longer --timeout"] * timed_out
    advice += ["`rulespec find --from` that position, for `over`"] * bool(blocker)
    _show_advice(rules, advice or ["another --seed"])
    say("To go on without an answer, name always-winnable in the variant's [waives].", 2)


def _show_advice(rules: Rules, advice: list[str]) -> None:
    v = rules.variant
    smaller = ["players=2"] * (v.players > 2 and not v.teams) + ["pieces=2"] * (v.pieces > 2)
    settings = " ".join(f"--set {setting}" for setting in smaller)
    advice += [f"a smaller game ({settings}), where all positions can be listed"] * bool(smaller)
    say(f"Try {'; or '.join(advice)}.", 2)


def show_search(search: Search, on_step: bool, verbose: bool) -> None:
    never = "no game, however long, gets there." if search.verdict == "unreachable" else ""
    say_verdict(search.verdict, never)
    show_rules(search.rules.variant)
    say_typed(f"wanted: {search.wanted}", 2)
    for number, outcome in enumerate(search.findings, 1):
        if outcome.game:
            heading(f"Example {number}") if len(search.findings) > 1 else click.echo()
            show_game(outcome.game, outcome.at_least, on_step)
            continue
        if number > 1:
            click.echo()
            ending = "no other position gets there." if outcome.proof else f"example {number}."
            say_verdict(outcome.verdict, ending)
        if outcome.proof:
            _show_proof(outcome.proof if verbose else None, 2)
            if on_step and number == 1:
                _show_tense(search.wanted)
        else:
            _show_unknown(search.rules, outcome.blocker, outcome.timed_out)


def _show_tense(wanted: str) -> None:
    expression, before = parse(wanted), "Names mean the position before the step"
    if ends_outside_after(expression.tree):
        say(f"{before}. For a win by it, write after(...).", 2)
    elif recalls_positions_outside_after(expression.tree):
        say(f"{before}, also in ever and times. after(ever(...)) takes in the one after it.", 2)


def show_difference(difference: Difference, verbose: bool) -> None:
    outcome, game = difference.outcome, difference.game
    say_verdict(difference.verdict, difference_sentence(difference))
    show_rules(difference.first.variant, "first")
    show_rules(difference.second.variant, "second")
    _show_proof(outcome.proof if verbose else None, 2)
    if difference.verdict == "unknown":
        _show_unknown(difference.first, outcome.blocker, outcome.timed_out)
    elif game and difference.answers:
        click.echo()
        show_rolls(game, difference.at_least)
        say(f"position: {position_text(game.position)}", 2)
        _show_answers(*difference.answers)


def _show_answers(first: Answer, second: Answer) -> None:
    position, labels = first.position, ("first", "second")
    got = got_text(first.rules, position, first.roll)
    heading(f"Then {LETTERS[position.turn]} {got}")
    for label, answer in zip(labels, (first, second), strict=True):
        say(f"{label}:", 2)
        show_answer(answer, 4)
    boards = map(outcome_board, labels, (first, second), telling_steps(first, second))
    show_both(dict(boards), first.rules, second.rules)
