"""The pages of `check`, for one variant and for a family."""

from collections.abc import Sequence

from rulespec.drawing import verdicts
from rulespec.drawing.page import Group, Page, Row, Section
from rulespec.game.rule import listed
from rulespec.game.ruleset import Rules
from rulespec.pages.games import length_text
from rulespec.questions.checker import Report, Result
from rulespec.questions.house_rules import HouseRuleUse
from rulespec.questions.sweep import Sweep, Tally
from rulespec.support.words import plural

_Entry = tuple[verdicts.Row, Sequence[Section]]
_NAMED_IN_HEADLINE = 3


def report_page(report: Report) -> Page:
    entries = [(row, _evidence(row, result)) for row, result in verdicts.ranked(report)]
    return Page(
        "check",
        report.verdict,
        _headline([row for row, _ in entries]),
        [("Rules", report.rules)],
        [verdicts.summary(report)],
        _parts(entries, report.house_rules),
    )


def sweep_page(sweep: Sweep) -> Page:
    entries = [(row, _causes(sweep, row, tally)) for row, tally in verdicts.ranked_tallies(sweep)]
    return Page(
        "check",
        sweep.verdict,
        _headline([row for row, _ in entries]),
        [("Rules", Rules(sweep.family.base))],
        [f"{verdicts.sweep_headline(sweep)}.", verdicts.sweep_summary(sweep)],
        _parts(entries, sweep.house_rules),
    )


def _headline(rows: Sequence[verdicts.Row]) -> str:
    """The rows have what is wrong first."""
    first = rows[0]
    if first.standing not in verdicts.WRONG:
        return "Every promise that was checked holds"
    names = [row.name for row in rows if row.standing == first.standing]
    if len(names) == 1:
        return verdicts.verdict_heading(first)
    subject = listed(names) if len(names) <= _NAMED_IN_HEADLINE else plural(len(names), "promise")
    states = {"fails": "waived, and do not hold", "unknown": "undecided"}
    return f"{subject} are {states.get(first.standing, first.standing)}"


def _parts(entries: Sequence[_Entry], uses: Sequence[HouseRuleUse]) -> list[Group | Section]:
    def rows(*standings: str) -> list[Row]:
        return [
            Row(r.standing, r.name, r.promise, r.remark, sections)
            for r, sections in entries
            if r.standing in standings
        ]

    parts: list[Group | Section] = [Group("", rows(*verdicts.WRONG))]
    if remarks := list(verdicts.house_rule_remarks(uses)):
        parts.append(Section("House rules", remarks))
    parts.append(Group("What holds", rows("proved")))
    for standing in verdicts.FOLDED:
        lines = verdicts.folded([row for row, _ in entries if row.standing == standing])
        parts += [Group(line, rows(standing), is_folded=True) for line in lines]
    return parts


def _evidence(row: verdicts.Row, result: Result) -> list[Section]:
    if result.verdict == "unknown" and result.cases is None and not result.timed_out:
        said = "Neither a proof nor a game that breaks it was found, so it may or may not hold."
        return [Section(verdicts.verdict_heading(row), [row.promise, said])]
    if not result.game:
        return []
    if result.verdict == "proved":
        about = length_text(result.game, result.at_least)
        return [Section(f"A game that shows {row.name}", [row.promise, about], game=result.game)]
    return [_failure(verdicts.verdict_heading(row), result, row.standing == "violated")]


def _causes(sweep: Sweep, row: verdicts.Row, tally: Tally) -> list[Section]:
    return [
        _failure(
            f"{row.name} fails {cause.phrase}",
            cause.example,
            row.standing == "violated" and not cause.example.waiver,
            f"Rules of this example: {verdicts.example_name(sweep, cause)}",
        )
        for cause in tally.causes
    ]


def _failure(title: str, result: Result, is_promised: bool, *first: str) -> Section:
    said = [*first]
    if is_promised:
        said.append(f"The promise: {verdicts.promise(result.property)}")
    elif result.waiver:
        said.append(f"Not promised: {result.waiver}")
    if not result.game:
        return Section(title, [*said, "No short game was found in time."])
    said.append(f"What happens: {result.complaint()}")
    if result.proof and result.is_trapped():
        said += [f"From there on, {lemma.text}." for lemma in result.proof.lemmas]
    if result.property.sometimes:
        return Section(title, said)
    about = length_text(result.game, result.at_least)
    blame = "the offending step" * is_promised
    return Section(title, said, game=result.game, about_game=about, blame=blame)
