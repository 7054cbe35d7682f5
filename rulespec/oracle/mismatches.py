"""Comparing an engine's answer with ours, and saying how each difference came about."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

from rulespec.explain import Answer
from rulespec.game import Played
from rulespec.logs import differing
from rulespec.notation import position_json

# The events that shape where a piece ends, and those that decide who rolls next.
_WAYS = (
    "enter",
    "walk-backward",
    "six-counts-seven",
    "bounce",
    "clamp",
    "star",
    "repelled",
    "missed-capture",
    "third-six",
)
_TURNS = ("win", "third-six", "bonus", "retry", "extra-roll", "next-player")


class Cause(NamedTuple):
    """What mismatches have in common when they are likely to be one fault."""

    symptom: str
    #: The rule that the engine gets wrong there.
    rule: str

    @property
    def id(self) -> str:
        return f"{self.rule}/{re.sub('[^a-z]+', '-', self.symptom)}"


def agrees(expected: list[dict[str, Any]], answer: Any) -> bool:
    """Order and repeats do not matter, nor counters that the engine lacks."""
    observed = answer.get("moves")
    if observed is None or observed == expected:
        return observed is not None
    ours = {(move["from"], move["to"]): move["next"] for move in expected}
    ends = [(move.get("from"), move.get("to")) for move in observed]
    return set(ends) == ours.keys() and not any(
        any(differing(ours[end], move["next"])) for end, move in zip(ends, observed, strict=True)
    )


def causes(ours: Answer, answer: Any) -> list[Cause]:
    """One for each thing that is wrong, so that a loud fault does not hide a quiet one."""
    if answer.get("moves") is None:
        return [Cause("answers with an error", "protocol")]
    return list(dict.fromkeys(_causes(ours, answer["moves"])))


def _causes(ours: Answer, observed: list[dict[str, Any]]) -> Iterator[Cause]:
    if not ours.moves or not observed:
        if ours.moves:
            passes = ours.moves[0].ply.origin is None
            yield Cause("offers nothing, not even a pass", "pass" if passes else "game-over")
        elif observed:
            yield Cause("plays on after a win", "game-over")
        return
    expected = {played.ply[1:]: played for played in ours.moves}
    theirs = {(move.get("from"), move.get("to")) for move in observed}
    missing = [played for ends, played in expected.items() if ends not in theirs]
    extra: list[tuple[Any, Any]] = []
    for move in observed:
        ends = move.get("from"), move.get("to")
        twin = expected.get(ends) or next((p for p in missing if p.ply.origin == ends[0]), None)
        if twin:
            yield from _wrong_outcome(ours, twin, move)
        elif ends[0] is not None:
            extra.append(ends)
    missing = [p for p in missing if p.ply.origin not in {None, *(end[0] for end in theirs)}]
    # Where a duty's move is missing, the others are offered for that reason alone.
    bans = {refusal.rule for refusal in ours.refusals} - set(
        dict(ours.moves[0].step.options.narrowings)
    )
    for origin, target in extra:
        backward = len(ours.rules.directions) > 1 and target == origin - ours.roll
        rule = next((r.rule for r in ours.refusals if r[:2] == (origin, backward)), "no-piece")
        if rule in bans or not missing or rule == "no-piece":
            yield Cause("allows an illegal move", rule)
    if not any(r.rule in bans for r in ours.refusals if r.origin in dict(extra)):
        yield from (
            Cause("refuses a legal move", _way(played, "capture", "share")) for played in missing
        )


def _way(played: Played, *also: str) -> str:
    events = played.rules_fired
    way = next((event for event in reversed((*also, *_WAYS)) if event in events), None)
    return way or ("goal" if played.step.board.in_goal(played.step.walk.stop) else "walk")


def _wrong_outcome(ours: Answer, played: Played, move: dict[str, Any]) -> Iterator[Cause]:
    if move.get("to") != played.ply.target:
        sent_back = move["to"] == 0
        way = _way(played)
        way = "landing" if sent_back and way != "enter" else way
        yield Cause("sends the mover to the yard" if sent_back else "ends on the wrong field", way)
        return
    wrong = list(differing(position_json(ours.rules, played.after), move["next"]))
    turn = next(event for event in _TURNS if event in played.rules_fired)
    if "pieces" in wrong:
        yield from _wrong_pieces(played, move["next"]["pieces"])
    elif "winner" in wrong:
        yield Cause("names the wrong winner", "win")
    elif "turn" in wrong:
        keeps, should = (
            player == played.before.turn for player in (move["next"]["turn"], played.after.turn)
        )
        symptom = (
            "keeps the turn"
            if keeps
            else "passes the turn on"
            if should
            else "picks the wrong next player"
        )
        yield Cause(symptom + " after a pass" * (played.ply.origin is None), turn)
    elif wrong:
        yield Cause(f"miscounts {wrong[0]}", turn)


def _wrong_pieces(played: Played, rows: list[list[int]]) -> Iterator[Cause]:
    board, mover = played.step.board, played.before.turn
    if list(map(len, rows)) != list(map(len, played.after.pieces)):
        yield Cause("has the wrong number of pieces", "piece-conservation")
        return
    for player, (expected, row) in enumerate(zip(played.after.pieces, rows, strict=True)):
        lost, kept = Counter(expected) - Counter(row), Counter(row) - Counter(expected)
        if lost and player == mover:
            yield Cause("misplaces an own piece", _way(played, "self-capture"))
        elif set(lost) == {0}:
            yield Cause("misses a capture", "enter" if played.ply.origin == 0 else "capture")
        elif set(kept) == {0}:
            yield _wrong_capture(played, player, max(lost), board.in_goal(max(lost)))
        elif lost:
            yield Cause("moves another player's piece", "piece-conservation")


def _wrong_capture(played: Played, player: int, place: int, in_goal: Any) -> Cause:
    step = played.step
    if in_goal:
        return Cause("captures a piece in its goal", "capture")
    if step.board.meet(step.mover, step.walk.stop, player, place):
        return Cause(
            "captures a protected piece", "safe-field" if step.rules.is_safe(place) else "capture"
        )
    if step.board.in_goal(step.walk.stop):
        return Cause("captures while leaving the track", "capture")
    return Cause("captures a piece on another field", "capture")
