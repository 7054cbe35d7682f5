"""Findings as text, as JUnit XML, and as a list of known failures."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any
from xml.etree import ElementTree

from rulespec.conformance.findings import Conformance, Finding
from rulespec.game.notation import compact, counter_texts, position_text
from rulespec.game.rolls import roll_text
from rulespec.game.rule import listed
from rulespec.support.words import plural
from rulespec.variants.naming import full_name, setting_text

_NOT_XML = re.compile("[^\t\n\x20-\x7e\xa0-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")


def extent(result: Conformance) -> str:
    """Such as "82 of 1,107 differ, in 2 findings"."""
    wrong, known = len(result.failures), sum(failure.known for failure in result.failures)
    if not wrong:
        return f"{plural(result.cases, 'case')}, and none differs"
    # The opening question is not among the cases, but may be among the failures.
    text = f"{wrong:,} of {max(result.cases, wrong):,} differ"
    text += f" ({'all' if known == wrong else f'{known:,}'} known)" * bool(known)
    return f"{text}, in {plural(len(result.findings), 'finding')}"


def finding_extent(finding: Finding) -> str:
    known = ", known" if finding.known else f", {finding.excused:,} of them known"
    return plural(finding.cases, "case") + (known if finding.excused else "")


def title(finding: Finding) -> str:
    if finding.cause.rule == "adapter" and finding.explanation and not finding.when:
        return f"The adapter seems to have a mistake [{finding.cause.symptom}]"
    return f"The engine {finding.cause.symptom} [{finding.cause.rule}]"


def diagnosis(finding: Finding) -> Iterator[str]:
    """What the engine does and when, in sentences."""
    if finding.option and setting_text(finding.option) in (finding.explanation or ""):
        return  # the comparison ends with just that
    if finding.explanation:
        yield finding.explanation
    if when := finding.when:
        yield when.words
        if when.expression not in (None, "true"):
            yield f"As an expression: {when.expression}"
        if when.confirmed and when.exact:
            yield f"That held for {when.confirmed:,} further questions."


def details(finding: Finding) -> list[str]:
    return [*diagnosis(finding), *comparison(finding)]


def comparison(finding: Finding) -> Iterator[str]:
    """The question, both answers, and the rule that would make the engine's right."""
    ours, observed = finding.expected, finding.observed
    yield f"position  {position_text(ours.position)}, roll {roll_text(ours.roll)}"
    yield from _moves("expected", ours.to_json()["moves"])
    if observed.get("moves") is not None:
        yield from _moves("observed", observed["moves"], any(m.step.after.over for m in ours.moves))
        offered = {move.get("from") for move in observed["moves"]} - {
            m.ply.origin for m in ours.moves
        }
        yield from (
            f"rule      {r.origin} cannot move: {r.reason}"
            for r in ours.refusals
            if r.origin in offered
        )
    elif "logged" in observed:
        yield f"in        {observed['log']}, step {observed['step']}"
        yield f"logged    {compact(observed['logged'])[:300]}"
        yield f"rule      {observed['reason']}"
    else:
        yield f"observed  error: {str(observed['error'])[:300]}"
    house = {rule.name: rule.says for rule in ours.rules.house}
    is_said = finding.explanation or finding.cause.rule in {r.rule for r in ours.refusals}
    if finding.cause.rule in house and not is_said:
        yield f"rule      {finding.cause.rule}: {house[finding.cause.rule]}"
    if finding.option:
        yield f"It would be right with {setting_text(finding.option)}: a house rule?"
    if finding.house_rule:
        yield "It would be right with this in your variant file: a house rule?"
        yield from (f"  {line}" for line in finding.house_rule.splitlines())


def _shows_winner(after: dict[str, Any], won: bool) -> bool:
    return after.get("winner") is not None or (won and "winner" in after)


def _moves(label: str, moves: list[dict[str, Any]], won: bool = False) -> Iterator[str]:
    """`won` says that a winner is expected, so that a null in its place is worth showing."""
    lines = []
    for move in moves[:20]:
        after = move["next"]
        pieces = "/".join(",".join(map(str, sorted(row))) for row in after["pieces"])
        rest = counter_texts(
            {k: v for k, v in after.items() if k not in ("pieces", "turn", "winner")}
        )
        rest += [f"winner={compact(after['winner'])}"] if _shows_winner(after, won) else []
        what = "pass" if move.get("from") is None else f"{move['from']} to {move['to']}"
        what += f" with {compact(move['uses'])}" if move.get("uses") else ""
        lines.append(
            f"{what + ': ':10}{' '.join([pieces, 'turn=' + str(after['turn']), *rest])}"[:300]
        )
    for line in dict.fromkeys(lines) or ["no moves"]:
        yield f"{label:10}{line}"
        label = ""


def not_covered(result: Conformance, verbose: bool = False) -> Iterator[str]:
    """The goals that stayed open: all of them, or their commonest groups."""
    if not (goals := result.open_goals):
        return
    groups = Counter(goal.split()[0] for goal in goals)
    named = [f"{group} ({size:,})" for group, size in groups.most_common(3)]
    named += ["others"] * (len(groups) > 3)
    number = "1 goal" if len(goals) == 1 else f"{len(goals):,} goals"
    start = f"Not covered: {number} that a game might meet, in {listed(named)}"
    yield from [f"{start}:", *goals] if verbose else [f"{start}. -v lists them."]


def summary(result: Conformance) -> str:
    """All new findings, for the message of a failed test."""
    new = [finding for finding in result.findings if not finding.known]
    blocks = ["\n  ".join([f"{title(f)} ({f.cause.id})", *details(f)]) for f in new]
    head = f"The engine differs from {full_name(result.rules.variant)}:"
    return "\n\n".join([head, *blocks, *result.remarks])


def junit(result: Conformance) -> str:
    """One test for each finding; a known one is skipped."""
    name = f"rulespec.{result.rules.variant.name}"
    suite = ElementTree.Element("testsuite", name=name)
    ElementTree.SubElement(suite, "testcase", classname=name, name="speaks the protocol")
    for finding in result.findings:
        case = ElementTree.SubElement(suite, "testcase", classname=name, name=finding.cause.id)
        outcome = ElementTree.SubElement(
            case, "skipped" if finding.known else "failure", message=title(finding)
        )
        game = [f"game      {compact(finding.game.to_json())}"] if finding.game else []
        outcome.text = "\n".join([*details(finding), *game])
    return _counted(suite)


def junit_error(message: str) -> str:
    """The report of a run that gave no verdict."""
    suite = ElementTree.Element("testsuite", name="rulespec")
    case = ElementTree.SubElement(suite, "testcase", classname="rulespec", name="gives a verdict")
    ElementTree.SubElement(case, "error", message=message.partition("\n")[0]).text = message
    return _counted(suite)


def _counted(suite: ElementTree.Element) -> str:
    tags = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}
    for attribute, tag in tags.items():
        suite.set(attribute, str(len(list(suite.iter(tag)))))
    ElementTree.indent(suite)
    return _NOT_XML.sub("\ufffd", ElementTree.tostring(suite, "unicode")) + "\n"


def known_text(result: Conformance) -> str:
    return "".join(f"{failure}\n" for failure in sorted(result.failures))
