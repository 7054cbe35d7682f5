"""What `--html` puts on the page for each command."""

from typing import Any

from rulespec.cli.output import plain, plural
from rulespec.conformance.comparison import unmatched
from rulespec.conformance.findings import Conformance, Finding
from rulespec.conformance.reporting import details, not_covered, title
from rulespec.drawing.answers import answer_lines
from rulespec.drawing.page import Page, Section, page_html
from rulespec.drawing.verdicts import difference_sentence, house_rule_remarks, how_short, remark
from rulespec.formats.replaying import Replay
from rulespec.game.explain import Answer
from rulespec.game.play import Game, Ply
from rulespec.game.rolls import roll_text
from rulespec.questions.checker import Report, Result
from rulespec.questions.differ import Difference
from rulespec.questions.finder import Search
from rulespec.questions.sweep import Sweep


def html(result: Report | Sweep | Search | Difference | Conformance | Replay) -> str:
    makers = {
        Report: _report,
        Sweep: _sweep,
        Search: _search,
        Difference: _difference,
        Conformance: _conformance,
        Replay: _replay,
    }
    return plain(page_html(makers[type(result)](result)))  # type: ignore[operator]


def _length(game: Game | None, at_least: int) -> list[str]:
    if not (game and game.steps):
        return []
    return [f"{plural(len(game.steps), 'roll')}; {how_short(game, at_least)}."]


def _example(heading: str, result: Result) -> Section:
    violated = result.verdict == "violated"
    notes = [result.complaint() if violated else result.property.claim]
    if result.proof and result.is_trapped():
        notes += [f"From there on, {lemma.text}." for lemma in result.proof.lemmas]
    notes += _length(result.game, result.at_least)
    return Section(heading, notes, result.game, violated and not result.property.sometimes)


def _report(report: Report) -> Page:
    rows = [
        (
            r.verdict if r in report.binding or r.verdict == "proved" else "waived",
            r.property.name,
            remark(r),
        )
        for r in report.results
    ]
    ranked = sorted(
        report.results, key=lambda r: (r.verdict != "violated", r not in report.binding)
    )
    sections = [_example(f"{r.property.name} is {r.verdict}", r) for r in ranked if r.game]
    sections += _house_rules(report)
    return Page(f"rulespec check {report.rules.variant.name}", rows, sections)


def _house_rules(result: Report | Sweep) -> list[Section]:
    remarks = list(house_rule_remarks(result.house_rules))
    return [Section("House rules", remarks)] if remarks else []


def _sweep(sweep: Sweep) -> Page:
    rows = [
        ("waived" if t.verdict == "proved" and t.waived else t.verdict, t.property.name, t.when)
        for t in sweep.results
    ]
    sections = [
        _example(f"{tally.property.name} fails {cause.phrase}", cause.example)
        for tally in sweep.results
        for cause in tally.causes
    ]
    return Page(
        f"rulespec check {sweep.family.base.name}: {plural(len(sweep.family.variants), 'variant')}",
        rows,
        sections + _house_rules(sweep),
    )


def _search(search: Search) -> Page:
    sections = [
        Section(f"Example {n}", _length(found.game, found.at_least), found.game)
        for n, found in enumerate(search.findings, 1)
        if found.game
    ]
    return Page(
        f"rulespec find {search.rules.variant.name}",
        [(search.verdict, search.wanted, "")],
        sections,
    )


def _disputed(ours: Answer, theirs: list[dict[str, Any]]) -> Ply | None:
    """A move that only one side has, or that they end differently; a pass only if there is none."""
    missing, extra = unmatched(ours.to_json()["moves"], theirs)
    plies = [Ply(ours.roll, move.get("from"), move.get("to")) for move in extra + missing]
    return min(plies, key=lambda ply: ply.origin is None, default=None)


def _at_fault(finding: Finding) -> Ply | None:
    if logged := finding.observed.get("logged"):
        return Ply(logged["roll"], logged["from"], logged["to"])
    return _disputed(finding.expected, finding.observed.get("moves") or [])


def _difference(difference: Difference) -> Page:
    names = [rules.variant.name for rules in (difference.first, difference.second)]
    notes = [
        line
        for which, answer in zip(("first", "second"), difference.answers, strict=False)
        for line in [f"{which}:", *("  " + spans[0][0] for spans in answer_lines(answer))]
    ]
    sections = []
    if difference.answers:
        ours, theirs = difference.answers
        disputed = _disputed(ours, theirs.to_json()["moves"])
        heading = f"This game, and then a roll of {roll_text(ours.roll)}"
        notes += _length(difference.game, difference.at_least)
        sections.append(Section(heading, notes, difference.game, disputed=disputed))
    return Page(
        f"rulespec diff {' '.join(names)}",
        [(difference.verdict, difference_sentence(difference), "")],
        sections,
    )


def _conformance(result: Conformance) -> Page:
    rows = [(result.verdict, plural(result.cases, "case"), "".join(not_covered(result)))]
    rows += [
        ("known" if f.known else "differs", f.cause.id, plural(f.cases, "case"))
        for f in result.findings
    ]
    sections = [
        Section(f"{title(f)}: {f.cause.id}", details(f), f.game, disputed=_at_fault(f))
        for f in result.findings
    ]
    return Page(f"rulespec conform {result.rules.variant.name}", rows, sections)


def _replay(replay: Replay) -> Page:
    game, fault = replay
    row = (
        ("illegal", f"step {fault.number}", fault.sentence())
        if fault
        else ("legal", plural(len(game.steps), "step"), "")
    )
    heading = "The game up to the illegal step" if fault else "The game"
    return Page(
        f"rulespec replay {game.rules.variant.name}",
        [row],
        [Section(heading, (), game, disputed=fault.entry.ply if fault else None)],
    )
