"""The pages of `diff` and `conform`, which draw two answers to one roll."""

from collections.abc import Iterator, Sequence

from rulespec.conformance.findings import Conformance, Finding
from rulespec.conformance.reporting import (
    comparison,
    diagnosis,
    extent,
    finding_extent,
    not_covered,
    title,
)
from rulespec.drawing.answers import (
    Move,
    refusal_lines,
    reported_position,
    telling_moves,
    telling_steps,
)
from rulespec.drawing.page import Group, Page, Panel, Row, Section
from rulespec.drawing.text import action, got_text, house_rules_in
from rulespec.drawing.trail import Claim
from rulespec.drawing.verdicts import difference_sentence, sides
from rulespec.drawing.viewer import Frame, changes_text, claim_text, frame_of, ply_text
from rulespec.game.explain import Answer
from rulespec.game.names import LETTERS
from rulespec.game.notation import position_text
from rulespec.game.play import Played, Ply, named
from rulespec.pages.games import length_text
from rulespec.questions.differ import Difference

_HEADLINES = {
    "same": "The two rule sets play the same",
    "different": "The two rule sets differ",
    "unknown": "It is not known whether the two rule sets differ",
}
_MOST_LISTED = 20
_LONG_SENTENCE = 300


def difference_page(difference: Difference) -> Page:
    both = difference.first, difference.second
    titles = [f"{which.capitalize()}: {name}" for which, name in sides(difference).items()]
    sentence, sections = difference_sentence(difference), []
    if difference.answers:
        steps = telling_steps(*difference.answers)
        panels = list(map(_panel, titles, difference.answers, steps, reversed(steps)))
        about = length_text(difference.game, difference.at_least)
        asked = [_question(difference.answers[0])]
        sections = [Section("Where they part", asked, panels, (), difference.game, about)]
    elif difference.causes == ("opening",):
        openings = [Frame(rules.opening, "The opening") for rules in both]
        sections = [Section("", panels=list(map(Panel, titles, both, openings)))]
    return Page(
        "diff",
        difference.verdict,
        _HEADLINES[difference.verdict],
        list(zip(("First", "Second"), both, strict=True)),
        [sentence[0].upper() + sentence[1:]],
        sections,
    )


def _question(answer: Answer) -> str:
    position = answer.position
    got = got_text(answer.rules, position, answer.roll)
    return (
        f"{LETTERS[position.turn]} {got} in the position {position_text(position)}. "
        "Each board shows one side's answer."
    )


def _panel(
    heading: str, answer: Answer, played: Played | None, rival: Played | Ply | None
) -> Panel:
    """One move of an answer, its other moves, and why it lacks the rival's."""
    if not played:
        return Panel(heading, answer.rules, Frame(answer.position, "No move: the game is over"))
    notes = _others([action(move) for move in answer.moves if move is not played])
    ply = rival.ply if isinstance(rival, Played) else rival
    if ply and ply[1:] not in [move.ply[1:] for move in answer.moves]:
        against = answer._replace(refusals=[r for r in answer.refusals if r.origin == ply.origin])
        notes += [f"No move {line[0][0].removeprefix('not ')}" for line in refusal_lines(against)]
    return Panel(heading, answer.rules, frame_of(played), notes + house_rules_in([played]))


def _others(moves: Sequence[str]) -> list[str]:
    if not moves:
        return ["That is the only choice."]
    more = ["..."] * (len(moves) > _MOST_LISTED)
    return [f"The other choices: {'; '.join([*moves[:_MOST_LISTED], *more])}."]


def conformance_page(result: Conformance) -> Page:
    new, known = (
        [_finding(finding) for finding in result.findings if finding.known == is_known]
        for is_known in (False, True)
    )
    folded = Group(f"Known: {', '.join(row.name for row in known)}", known, is_folded=True)
    remarks = [*result.remarks, *not_covered(result)]
    return Page(
        "conform",
        result.verdict,
        f"The engine {result.verdict}: {extent(result)}",
        [("Rules", result.rules)],
        parts=[Group("", new), folded, *([Section("Remarks", remarks)] if remarks else [])],
    )


def _finding(finding: Finding) -> Row:
    sentences = list(diagnosis(finding))
    long = [text for text in sentences if len(text) > _LONG_SENTENCE]
    said = [*(text for text in sentences if text not in long), _question(finding.expected)]
    panels, listing = list(_answers(finding)), list(comparison(finding))
    section = Section(title(finding), said, panels, listing, finding.game, fine_print=long)
    verdict = "known" if finding.known else "differs"
    return Row(verdict, finding.cause.id, title(finding), finding_extent(finding), [section])


def _answers(finding: Finding) -> Iterator[Panel]:
    ours, observed = finding.expected, finding.observed
    moves = observed.get("moves") or []
    own, other = telling_moves(ours.to_json()["moves"], moves)
    if logged := observed.get("logged"):
        frame = _claimed(ours, logged, Ply(logged["roll"], logged["from"], logged["to"]))
        origins = [played.ply.origin for played in ours.moves]
        own = origins.index(logged["from"]) if logged["from"] in origins else own
        notes = [observed["reason"]]
    elif other is None:
        nothing = (
            "An error in place of an answer" if "error" in observed else "No move, and no pass"
        )
        frame, notes = Frame(ours.position, nothing, offends=True), []
    else:
        frame = _claimed(ours, moves[other], _ply(ours, moves[other]))
        notes = _others([claim_text(_ply(ours, move)) for move in moves if move != moves[other]])
    claim = frame.step if isinstance(frame.step, Ply) else None
    yield _panel("Expected, by the rules", ours, None if own is None else ours.moves[own], claim)
    yield Panel("Observed, from the engine", ours.rules, frame, notes)


def _ply(ours: Answer, move: Move) -> Ply:
    uses = move.get("uses")
    ply = Ply(ours.roll, move.get("from"), move.get("to"))
    return named(ply, uses=tuple(uses) if isinstance(uses, list) else None)


def _claimed(ours: Answer, move: Move, ply: Ply) -> Frame:
    """The engine's move, on the board that it reports if that can be drawn."""
    rules, before = ours.rules, ours.position
    caption, after = ply_text(before, ply), reported_position(rules, before, move.get("next"))
    if after is None:
        return Frame(
            before, f"{caption}, drawn on the board before it", Claim(before, ply), offends=True
        )
    # Only a move of ours has a known path.
    alike = (m for m in ours.moves if m.ply[1:] == ply[1:] and m.after.pieces == after.pieces)
    drawn, step = before._replace(pieces=after.pieces), next(alike, Claim(before, ply, after))
    standing = f"{LETTERS[after.turn]} has the turn: {position_text(after)}"
    return Frame(drawn, caption, step, changes_text(rules, step), True, standing)
