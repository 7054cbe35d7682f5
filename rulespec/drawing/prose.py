"""A variant as a rule book in plain prose."""

from collections.abc import Iterable, Iterator

from rulespec.rules.events import reason
from rulespec.rules.settings import Rules
from rulespec.variants.options import Variant

_TRIES = {
    "all-in-yard": "with all pieces in the yard",
    "off-track": "with no piece on the track",
    "stuck": "with no piece on the track, and none that could move up in the goal,",
}
_OWN_LANDING = {
    "illegal": "A piece cannot land on one of its own colour.",
    "stack": "Pieces of one colour may share a field. They still move one at a time.",
    "capture": "A piece that lands on one of its own colour captures that too.",
}
_OVERSHOOT = {
    "illegal": "A piece cannot move if the roll would take it past the last goal field.",
    "bounce": "A piece that reaches the last goal field walks the rest of the roll back.",
    "clamp": "A piece that would pass the last goal field stops on it.",
}
_LANDING = {
    "illegal": "cannot be landed on",
    "share": "shares its field with whoever lands there",
    "yard": "sends whoever lands on it back to the yard",
}
_ENTRY = {
    "always": "Entering captures whoever stands on the start field, even if safe or in a pair.",
    "when-full": "Entering on a full start field evicts the opponent who came least far.",
}
_THIRD = {
    "void": "The third of those in a row is void, and the turn passes.",
    "yard": "The third of those in a row ends the turn, and sends the last moved piece back to the "
    "yard unless it is in the goal.",
}


def rule_book(rules: Rules) -> dict[str, list[str]]:
    """Sentences under their headings."""
    variant = rules.variant
    sections = {
        "The board": _board(rules),
        "A turn": _turn(variant),
        "Moving": _moving(rules),
        "Meeting other pieces": _meeting(variant),
        "The goal": _goal(variant),
        "House rules": (f"{name}: {reason(rules, name)}" for name in variant.forbid),
        "Further promises": (f"{name}: {text}" for name, text in variant.properties.items()),
        "Not promised": (f"{name}: {why}" for name, why in variant.waives.items()),
    }
    return {heading: text for heading, sentences in sections.items() if (text := list(sentences))}


def _listed(items: Iterable[object], last: str = "and") -> str:
    *others, final = map(str, items)
    return f"{', '.join(others)} {last} {final}" if others else final


def _board(rules: Rules) -> Iterator[str]:
    board, v = rules.board, rules.variant
    yield f"The ring has {board.ring} fields, with {v.seats} start fields {v.spacing} apart."
    yield f"{v.players} play, from seats {_listed(board.seating)}, with {v.pieces} pieces each."
    yield f"A piece visits {board.track} ring fields, and then its own {v.goal} goal fields."
    if v.start_out:
        yield f"Each player opens with {v.start_out} on the start field, and the rest in the yard."
    else:
        yield "All pieces open in the yard."


def _turn(v: Variant) -> Iterator[str]:
    yield f"Player 0 rolls first. The die shows {_listed(v.die, 'or')}."
    yield "A player must move if any move is legal, and passes otherwise."
    if v.again_on:
        yield f"After a {_listed(v.again_on, 'or')} the player rolls again, even after a pass."
        if v.third_six in _THIRD:
            yield _THIRD[v.third_six]
    if v.again_after:
        deeds = [{"capture": "a capture", "finish": "finishing a piece"}[d] for d in v.again_after]
        yield f"The player also rolls again after {_listed(deeds, 'or')}."
    for deed, bonus in (("A capture", v.capture_bonus), ("Finishing a piece", v.finish_bonus)):
        if bonus:
            yield f"{deed} earns a bonus move of {bonus} fields, if a piece can play it."
    if v.tries > 1:
        yield f"A player {_TRIES[v.tries_when]} gets {v.tries} rolls to enter."


def _moving(rules: Rules) -> Iterator[str]:
    v = rules.variant
    if v.enter_on:
        yield f"A {_listed(v.enter_on, 'or')} brings a piece from the yard to the start field."
    yield "A piece that is out walks as many fields as the die shows."
    if v.six_counts_seven:
        yield "Once the yard is empty, a 6 walks 7."
    if v.backward_capture:
        yield "It may walk backwards to capture, but never onto or across its own start field."
    if v.stars:
        yield (
            f"Stars lie on progress {_listed(sorted(set(v.stars)))}. A piece that lands on "
            "one jumps to the next, capturing at both ends; the last leads to the last goal field."
        )
    if v.start_blocks:
        yield "A piece of any colour on any start field cannot be jumped."
    duties = [*v.duties, *(name for name in v.prefer if name not in v.duties)]
    for rank, duty in enumerate(duties, 1):
        yield f"Duty {rank}, {duty}: {reason(rules, duty)}."
    if not duties:
        yield "The player chooses freely among the legal moves."


def _meeting(v: Variant) -> Iterator[str]:
    yield "Opposing pieces on the field where a piece lands go back to their yard."
    yield _OWN_LANDING[v.own_landing]
    if v.safe_fields:
        yield f"Safe for all, counted from each start field as 1: {_listed(v.safe_fields)}."
    if v.own_safe_fields:
        yield f"Safe for a player alone: its own progress {_listed(v.own_safe_fields)}."
    if v.safe_fields or v.own_safe_fields:
        yield f"A safe piece {_LANDING[v.safe_landing]}."
    if v.two_per_field:
        yield "No field holds more than two pieces, yard and finish aside."
    if v.pair_landing != "capture":
        yield f"An opponent's pair on the track {_LANDING[v.pair_landing]}."
    if v.pair_blocks != "nobody":
        who = "opponents" if v.pair_blocks == "opponents" else "anyone, its owner included"
        yield f"A pair of one colour on the track cannot be passed by {who}."
    if v.entry_overrides in _ENTRY:
        yield _ENTRY[v.entry_overrides]
    if v.missed_capture:
        yield "If a move captures nothing, each piece that could have captured goes to the yard."


def _goal(v: Variant) -> Iterator[str]:
    yield f"Own pieces in the goal {'can' if v.goal_jump else 'cannot'} be jumped."
    yield _OVERSHOOT[v.overshoot]
    if v.goal_kind == "slots":
        yield "A goal field holds one piece. The first with all pieces in the goal wins."
    else:
        yield "The last goal field is the finish. The first with all pieces there wins."
