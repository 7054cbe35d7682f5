"""What an engine's fault may hinge on: facts about a position, its roll and one move."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from rulespec.game.board import START
from rulespec.game.events import objections
from rulespec.game.names import LETTERS
from rulespec.game.position import PENDING
from rulespec.game.ruleset import Rules
from rulespec.game.step import Step
from rulespec.game.vocabulary import parse
from rulespec.terms import Bool, Value, any_of, as_int


class Trait(NamedTuple):
    """A number, whose words have `{}`, or a truth value, whose words have `{if true|if false}`."""

    words: str
    value: Callable[[Step], Value]
    #: None if the language has no way to say it.
    expression: str | None
    #: Of two that explain as much, the one of the lower rank is the likelier cause.
    rank: int
    of_move: bool

    @property
    def is_number(self) -> bool:
        return "{}" in self.words

    @property
    def is_player(self) -> bool:
        return "player {}" in self.words

    @property
    def has_order(self) -> bool:
        """Players and ring fields go round."""
        return not self.is_player and "ring field {}" not in self.words

    def clause(self, holds: bool) -> str:
        return re.sub(r"\{([^{}|]*)\|([^{}|]*)\}", r"\1" if holds else r"\2", self.words)


_OTHERS = "for q in players if q != mover"
_BESIDE = f"field(q, x) == field(mover, target) {_OTHERS} for x in places(q)"
_FROM_0 = " (the first seat's start field is 0)"
LAST_RESORT = 12
_ON_TRACK = "0 < x <= track"

#: Each is an expression and its words, and each list is less likely than the one before.
_OF_POSITION = [
    {
        "mover": "the mover is player {}",
        "roll": "the roll is {}",
        "bonus > 0": "it {is|is not} a bonus step",
        "pending > 0": "the step plays {a die that is left|a fresh roll}",
        "doubles": "the roll {is|is not} doubles",
        "over": "the game {is|is not} over",
    },
    {
        "in_yard(mover)": "the mover has {} of its pieces in the yard",
        "on_track(mover)": "the mover has {} of its pieces on the track",
        "in_goal(mover)": "the mover has {} of its pieces in the goal",
        "at(mover, last)": "the mover has {} of its pieces on the last goal field",
        "at(mover, 1)": "the mover has {} of its pieces on its start field",
        "turn": "it is the turn of player {}",
        "pending": "{} of the dice are left",
        "roll % 2 == 1": "the roll is {odd|even}",
    },
    {
        f"any({_ON_TRACK} and at(mover, x) > 1 for x in places(mover))": (
            "the mover has {a|no} pair on the track"
        ),
        "any(track < x < last for x in places(mover))": (
            "the mover has {a|no} piece in the goal, short of its last field"
        ),
        f"any({_ON_TRACK} and safe(x) for x in places(mover))": (
            "the mover has {a|no} piece on a safe field"
        ),
        "at(mover, track) > 0": "the mover has {a|no} piece on its last track field",
        "front(mover)": "the progress of the mover's front piece is {}",
        "rear(mover)": "the progress of the mover's rear piece is {}",
        f"any(on_field(q, field(mover, 1)) {_OTHERS})": (
            "{another|no other} player stands on the mover's start field"
        ),
        "sum(on_field(q, field(mover, 1)) > 0 for q in players)": (
            "the number of colours on the mover's start field is {}"
        ),
        f"any(at(q, 1) {_OTHERS})": "{another|no other} player stands on its own start field",
        f"any(at(q, last) {_OTHERS})": "{another|no other} player stands on its last goal field",
        f"any({_ON_TRACK} and at(q, x) > 1 {_OTHERS} for x in places(q))": (
            "{another|no other} player has a pair on the track"
        ),
        f"any({_ON_TRACK} and safe(x) {_OTHERS} for x in places(q))": (
            "{another|no other} player stands on a safe field"
        ),
        f"any(track < x < last {_OTHERS} for x in places(q))": (
            "{another|no other} player has a piece in the goal, short of its last field"
        ),
        f"any(finished(q) {_OTHERS})": "{another|no other} player has finished",
        "max(dice)": "the highest die is {}",
        "min(d if d else 99 for d in dice)": "the lowest die is {}",
        "sum(dice)": "the dice add up to {}",
    },
    {
        "progress(mover)": "the progress of the mover's pieces adds up to {}",
        f"any(progress(q) > progress(mover) {_OTHERS})": "{another|no} player leads the mover",
        f"any(progress(q) < progress(mover) {_OTHERS})": "{another|no} player is behind the mover",
        "choices": "the number of legal moves is {}",
    },
]
_OF_MOVE = [
    {
        "passes": "the step {is|is not} a pass",
        "origin == 0": "the piece {comes|does not come} from the yard",
        "origin > track": "the piece {is|is not} in the goal already",
        "target > track": "the move {ends|does not end} in the goal",
        "target == last": "the move {ends|does not end} on the last goal field",
        "captures": "the move captures {} of the others' pieces",
    },
    {
        "origin": "the piece starts from progress {}",
        "target": "the move ends on progress {}",
        "origin <= track < target": "the move {turns|does not turn} into the goal",
        "safe(target)": "the move {ends|does not end} on a safe field",
        "safe(origin)": "the piece {starts|does not start} on a safe field",
        "origin > 0 and at(mover, origin) > 1": "the piece {stands|does not stand} with an own one",
        "target > 0 and at(mover, target) > 0": "{an|no} own piece stands where the move ends",
        f"any(seen_by(q, target) and at(q, seen_by(q, target)) {_OTHERS})": (
            "{another|no other} player stands where the move ends"
        ),
        f"sum(at(q, seen_by(q, target)) {_OTHERS} and seen_by(q, target))": (
            "the others have {} of their pieces where the move ends"
        ),
        "moved": "the number of pieces that move is {}",
        "uses": "the move plays {} of the dice",
        "offered": "{a|no} house rule offers the move",
    },
    {
        "any(seen_by(q, target) and at(q, seen_by(q, target)) for q in players)": (
            "{a|no} piece stands on the track field where the move ends"
        ),
        f"any(seen_by(q, target) and at(q, seen_by(q, target)) > 1 {_OTHERS})": (
            "{another|no other} player has a pair where the move ends"
        ),
        f"any(seen_by(q, origin) and at(q, seen_by(q, origin)) {_OTHERS})": (
            "{another|no other} player stands with the piece"
        ),
        "any(passes_over(mover, x) for x in places(mover))": "the move goes over {an|no} own piece",
        f"any(passes_over(q, x) {_OTHERS} for x in places(q))": (
            "the move goes over {another|no other} player's piece"
        ),
        "any(passes_over(mover, x) and at(mover, x) > 1 for x in places(mover))": (
            "the move goes over {an|no} own pair"
        ),
        f"any(passes_over(q, x) and at(q, x) > 1 {_OTHERS} for x in places(q))": (
            "the move goes over {another|no other} player's pair"
        ),
        "any(seen_by(q, target) == 1 for q in players)": (
            "the move {ends|does not end} on a start field"
        ),
        "any(seen_by(q, origin) == 1 for q in players)": (
            "the piece {starts|does not start} on a start field"
        ),
        f"target <= track and any(x > track and {_BESIDE})": (
            "{a|no} piece in another's goal would be on the target, had it gone on round the ring"
        ),
        f"target > track and any({_ON_TRACK} and {_BESIDE})": (
            "the move into the goal {would|would not} meet a piece, had it gone on round the ring"
        ),
        "origin == front(mover)": "the piece {is|is not} the mover's front one",
        "origin == rear(mover)": "the piece {is|is not} the mover's rear one",
        "origin % 2 == 1": "the piece starts from an {odd|even} progress",
        "target % 2 == 1": "the move ends on an {odd|even} progress",
        "0 < origin < target <= track and field(mover, target) < field(mover, origin)": (
            "the move {goes|does not go} round from the last ring field to field 0"
        ),
        "max(origin + roll - last, 0)": "the roll goes past the last goal field by {}",
    },
    {
        f"any(at(q, target) {_OTHERS})": "{another|no other} player has the target's progress",
        "target - origin": "the move gains a progress of {}",
        "threats(mover, origin) > 0": "the piece {is|is not} under threat",
        "threats(mover, target) > 0": "the move {ends|does not end} under threat",
        "after(finished(mover))": "the move {brings|does not bring} the mover's last piece home",
    },
]
#: Each stands for a mover and a progress, which are plainer where they will do.
_ON_RING = {
    "field(mover, origin) if 0 < origin <= track else -1": "the piece starts on ring field {}"
    + _FROM_0,
    "field(mover, target) if 0 < target <= track else -1": "the move ends on ring field {}"
    + _FROM_0,
}
#: Of the other player P who stands where the move ends.
_OF_VICTIM = {
    "seen_by(P, target)": "the progress of the piece that it lands on is {}",
    "in_goal(P)": "the player that it lands on has {} of its pieces in the goal",
    "in_yard(P)": "the player that it lands on has {} of its pieces in the yard",
}
#: Of any player P, which words call WHO.
_OF_PLAYER = {
    "at(P, 1)": "WHO has {} of its pieces on its start field",
    "at(P, last)": "WHO has {} of its pieces on the last goal field",
    f"any({_ON_TRACK} and at(P, x) > 1 for x in places(P))": "WHO has {a|no} pair on the track",
    f"any({_ON_TRACK} and safe(x) for x in places(P))": "WHO has {a|no} piece on a safe field",
    "front(P)": "the progress of the front piece of WHO is {}",
    "progress(P) > progress(mover)": "WHO {has|has not} come further than the mover",
    "progress(P) < progress(mover)": "the mover {has|has not} come further than WHO",
}
_ZONES = {"in_yard": "in the yard", "on_track": "on the track", "in_goal": "in the goal"}


def traits_of(rules: Rules) -> list[Trait]:
    said = [
        *((item, rank, False) for rank, some in enumerate(_OF_POSITION) for item in some.items()),
        *((item, rank, True) for rank, some in enumerate(_OF_MOVE) for item in some.items()),
        *((item, 1, False) for item in _counters(rules)),
        *((item, 2, False) for item in _players(rules)),
        *((item, 2, True) for item in _victims(rules)),
        *((item, 4, True) for item in _passed_places(rules)),
        *((item, LAST_RESORT, True) for item in _ON_RING.items()),
    ]
    traits = [
        Trait(words, parse(text).value, text, rank, of_move)
        for (text, words), rank, of_move in said
    ]
    return [*traits, *_rules_at_work(rules), *_taken_places(rules)]


def _counters(rules: Rules) -> Iterator[tuple[str, str]]:
    for name, counter in rules.counters.items():
        if counter.per_player:
            yield f"{name}(mover)", f"the mover's {name} is {{}}"
            for player in rules.board.players:
                yield f"{name}({player})", f"{name} of {LETTERS[player]} is {{}}"
        elif name not in PENDING:
            yield name, f"{name} is {{}}"


def _each_player(rules: Rules) -> Iterator[tuple[str, str]]:
    """By number, and counted from the mover."""
    players = rules.board.players
    for later in players[1:]:
        who = "the next player" if later == 1 else f"the player {later} after the mover"
        yield f"mover + {later}", who
    yield from ((str(player), LETTERS[player]) for player in players)


def _players(rules: Rules) -> Iterator[tuple[str, str]]:
    for count, zone in _ZONES.items():
        yield f"sum({count}(q) {_OTHERS})", f"the others have {{}} of their pieces {zone}"
        for most, word in (("max", "most"), ("min", "fewest")):
            each = ", ".join(f"{count}(mover + {n})" for n in rules.board.players[1:])
            if len(rules.board.players) > 2:
                yield f"{most}({each})", f"the other player with the {word} pieces {zone} has {{}}"
        for player, who in _each_player(rules):
            yield f"{count}({player})", f"{who} has {{}} of its pieces {zone}"
        for number in range(rules.board.pieces + 1):
            words = f"{{another|no other}} player has just {number} of its pieces {zone}"
            yield f"any({count}(q) == {number} {_OTHERS})", words
        yield f"sum({count}(q) for q in players)", f"{{}} of all pieces are {zone}"
    for player, who in _each_player(rules):
        for text, words in _OF_PLAYER.items():
            yield text.replace("P", player), words.replace("WHO", who)


def _victims(rules: Rules) -> Iterator[tuple[str, str]]:
    others = [f"mover + {later}" for later in rules.board.players[1:]]
    for value, words in _OF_VICTIM.items():
        met = f"{value} if seen_by(P, target) and at(P, seen_by(P, target)) else -1"
        yield f"max({', '.join([*(met.replace('P', other) for other in others), '-1'])})", words
    for player, who in _each_player(rules):
        place = f"seen_by({player}, target)"
        yield f"{place} and at({player}, {place})", f"{who} {{stands|is not}} where the move ends"


def _passed_places(rules: Rules) -> Iterator[tuple[str, str]]:
    for place in range(START + 1, rules.board.last):
        yield f"passes_over(mover, {place})", f"the move {{goes|does not go}} over progress {place}"


def _rules_at_work(rules: Rules) -> Iterator[Trait]:
    for event in rules.events:
        words = f"the rule {_text(event.name)} {{applies|does not apply}} to the move"
        yield Trait(words, event.happens, None, 3, True)
    for name in dict.fromkeys(v.name for v in [*rules.bans, *(d for _, d in rules.duty_order)]):
        words = f"the rule {_text(name)} stops {{some|no}} move"
        yield Trait(words, partial(_stops, name), None, 3, False)
    yield Trait("{some|no} legal move captures", _can_capture, None, 3, False)


def _taken_places(rules: Rules) -> Iterator[Trait]:
    for player, who in [("mover", "the mover"), *_each_player(rules)]:
        for place in range(START + 1, rules.board.last):
            words, text = f"{who} has {{a|no}} piece on progress {place}", f"at({player}, {place})"
            yield Trait(words, partial(_has_piece, player, place), text, 4, False)


def _has_piece(player: str, place: int, step: Step) -> Bool:
    """As its expression says, of which there are too many to parse each."""
    pieces = step.before.pieces_of(as_int(parse(player).value(step)))
    return any_of([piece == place for piece in pieces])


def _text(name: str) -> str:
    return re.sub("[{|}]", "", name)


def _stops(name: str, step: Step) -> Bool:
    return any_of(objections(step.throw, n)[name] for n in range(len(step.throw.candidates)))


def _can_capture(step: Step) -> Bool:
    return any_of(step.throw.could_capture)
