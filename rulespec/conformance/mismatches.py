"""Saying how each difference between an engine's answer and ours came about."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

from rulespec.conformance.comparison import Moves, ends_of, unmatched, uses_same_dice, wrong_keys
from rulespec.game.explain import Answer
from rulespec.game.notation import position_json
from rulespec.game.play import Played, Ply, refusal_of
from rulespec.game.rule import Stage
from rulespec.game.rules import COUNTERS


class Cause(NamedTuple):
    """What mismatches have in common when they are likely to be one fault."""

    symptom: str
    #: The rule that the engine gets wrong there.
    rule: str
    #: Which of a run's findings with that symptom and rule it is.
    number: int = 1

    @property
    def id(self) -> str:
        suffix = f"-{self.number}" * (self.number > 1)
        return f"{self.rule}/{re.sub('[^a-z]+', '-', self.symptom)}{suffix}"


def causes(ours: Answer, answer: Any) -> list[Cause]:
    """For a wrong answer, one for each thing that is wrong, and never none."""
    if answer.get("moves") is None:
        return [Cause("answers with an error", "protocol")]
    named = list(dict.fromkeys(_causes(ours, answer["moves"])))
    return named or [Cause("answers differently", "moves")]


def _causes(ours: Answer, observed: Moves) -> Iterator[Cause]:
    if not ours.moves or not observed:
        if ours.moves:
            passes = ours.moves[0].ply.origin is None
            yield Cause("offers nothing, not even a pass", "pass" if passes else "game-over")
        elif observed:
            yield Cause("plays on after a win", "game-over")
        return
    ours_alone, observed = unmatched(ours.to_json()["moves"], observed)
    # Of our moves with the same ends, one that the engine lacks is what it will have meant.
    lacking = [
        m for m, data in zip(ours.moves, ours.to_json()["moves"], strict=True) if data in ours_alone
    ]
    expected = {played.ply[1:]: played for played in [*ours.moves, *lacking]}
    missing = {p.ply[1:]: p for p in lacking if p.ply[1:] not in set(map(ends_of, observed))}
    unanswered, extra = dict(missing), []
    for move in observed:
        ends = ends_of(move)
        twin = expected.get(ends) or next((p for e, p in missing.items() if e[0] == ends[0]), None)
        if twin:
            unanswered.pop(twin.ply[1:], None)
            yield from _wrong_outcome(ours, twin, move)
        elif ends[0] is not None:
            extra.append(ends)
        elif not missing:
            yield Cause("offers a pass beside a move", "must-move")
    refused = [played for played in unanswered.values() if played.ply.origin is not None]
    yield from _wrong_offers(ours, extra, refused)


def _wrong_offers(ours: Answer, extra: list[Any], refused: list[Played]) -> Iterator[Cause]:
    # Where a duty's move is missing, the others are offered for that reason alone.
    duties = dict(ours.moves[0].step.throw.narrowings)
    bans = {refusal.rule for refusal in ours.refusals} - set(duties)
    for origin, target in extra:
        refusal = refusal_of(ours.rules, ours.position, Ply(ours.roll, origin, target))
        rule = refusal.rule if refusal else None
        if rule is None and origin in ours.position.pieces[ours.moves[0].mover]:
            yield Cause("offers a further move of a piece", "distance")
        elif rule in bans or not refused or rule is None:
            yield Cause("allows an illegal move", rule or "no-piece")
    if not any(r.rule in bans for r in ours.refusals if r.origin in dict(extra)):
        for played in refused:
            yield Cause("refuses a legal move", _way(played, "capture", "share"))


def _way(played: Played, *also: str) -> str:
    """The last rule that shaped where the piece ends, or else the last of `also` that applied."""
    stages, fired = {event.name: event.stage for event in played.rules.events}, played.rules_fired
    ways = [name for name in fired if stages[name] is Stage.WAY and name not in ("pass", "walk")]
    ways += [name for name in fired if name in ("repelled", "missed-capture", "third-six")]
    way = (ways or [name for name in also if name in fired] or [""])[-1]
    return way or ("goal" if played.step.board.in_goal(played.step.candidate.stop) else "walk")


def _turn_rule(played: Played) -> str:
    """The rule that decided who rolls next. A house rule's word is the last."""
    house = {rule.name for rule in played.rules.house}
    late = [
        e.name
        for e in played.rules.events
        if e.stage >= Stage.TURN and e.name in played.rules_fired
    ]
    return min(late, key=lambda name: (name != "win", name not in house))


def _sending_rule(played: Played) -> str | None:
    sends = [rule.name for rule in played.rules.house if rule.entry.table == "send"]
    return next((name for name in sends if name in played.rules_fired), None)


def _wrong_outcome(ours: Answer, played: Played, move: dict[str, Any]) -> Iterator[Cause]:
    if move.get("to") != played.ply.target:
        sent_back = move["to"] == 0
        way = _way(played)
        way = "landing" if sent_back and way != "enter" else way
        yield Cause("sends the mover to the yard" if sent_back else "ends on the wrong field", way)
        return
    wrong = wrong_keys(position_json(ours.rules, played.after), move["next"])
    turn = _turn_rule(played)
    if "pieces" in wrong and (rule := _sending_rule(played)):
        yield Cause("puts another piece in the wrong place", rule)
    elif "pieces" in wrong:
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
        yield Cause(f"{symptom} after a pass" if played.ply.origin is None else symptom, turn)
    elif wrong:
        yield Cause(f"miscounts {wrong[0]}", turn if wrong[0] in COUNTERS else wrong[0])
    elif not uses_same_dice(played.ply.to_json(), move):
        yield Cause("names the wrong dice", "uses")


def _wrong_pieces(played: Played, rows: list[list[int]]) -> Iterator[Cause]:
    board, mover = played.step.board, played.mover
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
    if step.board.are_partners(step.mover, player) and not step.throw.hostile[player]:
        return Cause("captures a partner", "partner-landing")
    if step.board.meet(step.mover, step.candidate.stop, player, place):
        return Cause(
            "captures a protected piece", "safe-field" if step.rules.is_safe(place) else "capture"
        )
    if step.board.in_goal(step.candidate.stop):
        return Cause("captures while leaving the track", "capture")
    return Cause("captures a piece on another field", "capture")
