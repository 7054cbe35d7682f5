"""Verdicts in words, for the terminal and the page alike."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from rulespec.drawing.prose import promise_words
from rulespec.game.notation import position_text
from rulespec.game.play import Game
from rulespec.game.variant import Variant
from rulespec.questions.claims import Kind, Property
from rulespec.support.words import plural
from rulespec.variants.naming import full_name

if TYPE_CHECKING:  # they would load the prover for every command
    from rulespec.questions.checker import Report, Result
    from rulespec.questions.differ import Difference
    from rulespec.questions.house_rules import HouseRuleUse
    from rulespec.questions.sweep import Circumstance, Sweep, Tally

#: In the order in which they are shown. "fails" is a waived property that was asked for by name.
STANDINGS = ("violated", "fails", "unknown", "proved", "vacuous", "waived")
WRONG = ("violated", "fails", "unknown")
#: The standings that share a line, with its start.
FOLDED = {
    "vacuous": "Vacuous, as no game comes to what they are about",
    "waived": "Waived, as these rules do not promise them",
}


class Row(NamedTuple):
    """How one property stands."""

    standing: str
    name: str
    promise: str
    remark: str
    #: What is kept of the remark where the row is folded.
    brief: str = ""


def headline(variant: Variant) -> str:
    size = f"{variant.players} players, {plural(variant.pieces, 'piece')} each"
    return f"{full_name(variant)}: {size}"


def promise(claim: Property) -> str:
    """That of a variant file is an expression, for which words are found."""
    return promise_words(claim.claim) if claim.expressions else claim.claim


def standing(report: Report, result: Result) -> str:
    if result.waiver and result.verdict != "proved":
        if not report.named:
            return "waived"
        return "fails" if result.verdict == "violated" else "unknown"
    return "vacuous" if result.vacuous else result.verdict


def ranked(report: Report) -> list[tuple[Row, Result]]:
    """What is wrong comes first."""
    rows = [
        (Row(standing(report, r), r.property.name, promise(r.property), remark(r)), r)
        for r in report.results
    ]
    return sorted(rows, key=lambda pair: STANDINGS.index(pair[0].standing))


def folded(rows: Sequence[Row]) -> Iterator[str]:
    for kind, start in FOLDED.items():
        some = [row for row in rows if row.standing == kind]
        if names := [row.name + f" ({row.brief})" * bool(row.brief) for row in some]:
            yield f"{start}: {', '.join(names)}."


def remark(result: Result) -> str:
    """What there is to add to the promise, as a sentence."""
    if result.waiver and result.verdict == "proved":
        return "Waived, but it holds after all."
    if result.waiver:
        return f"Waived: {result.waiver}"
    if result.cases is not None:
        cases = plural(result.cases, "case")
        if result.property.kind is Kind.ALWAYS_POSSIBLE:
            return "Random games cannot judge this."
        if result.property.sometimes:
            return f"Met in {'one' if result.witness else 'none'} of {cases}."
        return f"No failure in {cases}."
    if result.vacuous:
        return "Its premise never occurs."
    if result.verdict == "proved" and result.game:
        return f"One takes {plural(len(result.game.steps), 'roll')}."
    if result.verdict == "proved" and not result.witness:
        return "But no game was found in which its premise occurs."
    return "Time ran out." if result.timed_out else ""


def summary(report: Report) -> str:
    rows = [row for row, _ in ranked(report)]
    text = _counted(rows)
    if any(result.cases is not None for result in report.results):
        return f"{text} Random games can find a failure, but prove nothing."
    if report.verdict == "proved":
        return f"{text} Proved means in every game that can ever be played."
    return text + " Try a longer --timeout." * any(r.timed_out for r in report.binding)


def _counted(rows: Sequence[Row]) -> str:
    counts = Counter(row.standing for row in rows)
    counts["proved"] += counts["vacuous"]
    words = {"fails": "waived and not holding", "vacuous": "of them vacuous"}
    return ", ".join(f"{counts[s]} {words.get(s, s)}" for s in STANDINGS if counts[s]) + "."


def verdict_heading(row: Row) -> str:
    endings = {"fails": "is waived, and does not hold", "unknown": "is undecided"}
    return f"{row.name} {endings.get(row.standing, f'is {row.standing}')}"


def sweep_headline(sweep: Sweep) -> str:
    family = sweep.family
    varied = ", ".join(axis.name for axis in family.axes)
    return f"{full_name(family.base)}: {plural(len(family.variants), 'variant')} of {varied}"


def ranked_tallies(sweep: Sweep) -> list[tuple[Row, Tally]]:
    rows = [(_tally_row(tally), tally) for tally in sweep.results]
    return sorted(rows, key=lambda pair: STANDINGS.index(pair[0].standing))


def _tally_row(tally: Tally) -> Row:
    failing, unknown = int(tally.violated.sum()), int(tally.unknown.sum())
    kind: str = tally.verdict
    if failing == tally.waived and kind == "violated":
        kind = "fails"
    elif kind == "proved" and (failing or unknown):
        kind = "waived"
    remarks = []
    if failing:
        waived = "all" if failing == tally.waived else f"{tally.waived:,}"
        among = f", {waived} of which waive it" * bool(tally.waived)
        remarks.append(f"It {tally.when}: {plural(failing, 'variant')}{among}.")
    if unknown:
        remarks.append(f"Undecided in {plural(unknown, 'variant')}.")
    brief = tally.when if any(cause.when for cause in tally.causes) else ""
    return Row(kind, tally.property.name, promise(tally.property), " ".join(remarks), brief)


def sweep_summary(sweep: Sweep) -> str:
    text = _counted([row for row, _ in ranked_tallies(sweep)])
    return text + " Proved means in every game of every variant." * (sweep.verdict == "proved")


def example_name(sweep: Sweep, cause: Circumstance) -> str:
    """The full name of the variant whose game shows the cause."""
    family = sweep.family
    point = tuple(axis.labels.index(cause.options[axis.name]) for axis in family.axes)
    return full_name(family.variants[point])


def house_rule_remarks(uses: Sequence[HouseRuleUse]) -> Iterator[str]:
    if late := [use.name for use in uses if use.timed_out]:
        yield f"Time ran out before it was known whether these ever apply: {', '.join(late)}."
    for name, applies, doubts, is_counter, timed_out in uses:
        kind, does = ("counter", "changes") if is_counter else ("house rule", "applies")
        if applies is None and not timed_out:
            yield f"No game was found in which the {kind} {name} {does}."
        elif applies is False:
            yield f"The {kind} {name} never {does}, in any game."
        yield from (f"In the {kind} {name}, {doubt}" for doubt in doubts)


def how_short(game: Game, at_least: int) -> str:
    """What is proved of the length of any game that would do as well."""
    if at_least >= len(game.steps):
        return "no game is shorter"
    return f"it takes at least {at_least} to get there" if at_least else "a shorter game may exist"


def sides(difference: Difference) -> dict[str, str]:
    """Which rules the words "first" and "second" stand for."""
    first, second = difference.first.variant, difference.second.variant
    return {"first": full_name(first), "second": full_name(second)}


def difference_sentence(difference: Difference) -> str:
    one, other = difference.first.variant, difference.second.variant
    if difference.verdict == "same":
        return "they answer every roll alike, in every position of every game."
    if difference.verdict == "unknown":
        return "no difference was found, and none was ruled out."
    if difference.causes == ("opening",):
        openings = [position_text(rules.opening) for rules in (difference.first, difference.second)]
        if openings[0] == openings[1]:
            return "they differ in who has won in the opening, or in whether that ends the game."
        return f"the openings differ ({' and '.join(openings)})."
    if difference.causes == ("die",):
        if one.dice != other.dice:
            return f"the first rolls {one.dice} at a time, and the second {other.dice}."
        dice = (str(list(v.die)) for v in (one, other))
        return f"the dice differ ({' and '.join(dice)})."
    return f"because of {', '.join(difference.causes)}."
