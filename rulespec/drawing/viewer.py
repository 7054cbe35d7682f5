"""Boards with captions in HTML: one alone, or a game to step through."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from html import escape
from typing import NamedTuple

from rulespec.drawing.svg import Picture
from rulespec.drawing.text import status, step_text, with_dice
from rulespec.drawing.trail import Claim
from rulespec.game.board import YARD, Board
from rulespec.game.names import LETTERS
from rulespec.game.notation import position_text
from rulespec.game.play import Game, Played, Ply, mover_at, uses_of
from rulespec.game.position import Position
from rulespec.game.rolls import roll_text
from rulespec.game.ruleset import Rules

#: Of a longer game, a page shows the end.
MOST_STEPS = 2000
_NOTATION = (
    "Each player counts fields from their own start field, which is 1; the yard is 0. "
    "A position lists the fields of A's pieces, then of B's, and so on."
)
_TAG = re.compile(r"<(/?)[^>]*?(/?)>")


class Frame(NamedTuple):
    """What a board shows, and its caption."""

    position: Position[int]
    caption: str
    #: The step that led to the position, or a ply that is claimed there.
    step: Played | Claim | None = None
    #: Which piece went where.
    changes: str = ""
    offends: bool = False
    #: How the game stands, if the position does not say.
    standing: str = ""


def frame_of(played: Played, blame: str = "") -> Frame:
    caption = step_text(played) + (f" ✗ {blame}" if blame else "")
    changes = changes_text(played.rules, played)
    return Frame(played.after, caption, played, changes, bool(blame))


def ply_text(position: Position[int], ply: Ply) -> str:
    """For a step that the rules may not allow."""
    return f"{LETTERS[position.turn]} rolls {roll_text(ply.roll)} and {claim_text(ply)}"


def claim_text(ply: Ply) -> str:
    ends = "passes" if ply.origin is None else f"moves {ply.origin} to {ply.target}"
    return ends + with_dice(uses_of(ply))


def changes_text(rules: Rules, step: Played | Claim) -> str:
    """Each piece that changed its place, the one that was played first."""
    mover = mover_at(rules, step.before)
    changes = _known_changes(step) if isinstance(step, Played) else _likely_changes(step, mover)
    said = Counter(sorted(changes, key=lambda change: change != (mover, *step.ply[1:])))
    sentences, named = [], set()
    for (player, start, end), number in said.items():
        one = "Another piece of {} goes" if player in named else "{}'s piece goes"
        who = (one if number == 1 else f"{number} pieces of {{}} go").format(LETTERS[player])
        here, there = (_place(rules.board, player, place, mover) for place in (start, end))
        sentences.append(f"{who} from {here} to {there}.")
        named.add(player)
    return " ".join(sentences)


def _known_changes(played: Played) -> Iterator[tuple[int, int, int]]:
    """Each with its player and its two places."""
    for player, rows in enumerate(zip(played.before.pieces, played.places, strict=True)):
        yield from ((player, old, new) for old, new in zip(*rows, strict=True) if old != new)


def _likely_changes(claim: Claim, mover: int) -> Iterator[tuple[int, int, int]]:
    before, (_, origin, target), after = claim
    old, new = ([Counter(row) for row in at.pieces] for at in (before, after or before))
    if origin is not None and target is not None and old[mover][origin] and new[mover][target]:
        yield mover, origin, target
        old[mover][origin] -= 1
        new[mover][target] -= 1
    for player, (was, now) in enumerate(zip(old, new, strict=True)):
        left, reached = (sorted(places.elements()) for places in (was - now, now - was))
        yield from ((player, *ends) for ends in zip(left, reached, strict=True))


def _place(board: Board, player: int, place: int, mover: int) -> str:
    """The board shows the mover's numbers, so another player's field gets that one too."""
    if place == YARD:
        return "the yard"
    if place > board.track:
        return f"{place} (goal)"
    field, path = board.path(player)[place - 1], board.path(mover)
    if player == mover or field not in path:
        return str(place)
    return f"its {place} ({LETTERS[mover]}'s {path.index(field) + 1})"


def _standing(rules: Rules, frame: Frame) -> str:
    return frame.standing or f"{status(rules, frame.position)}: {position_text(frame.position)}"


def captioned(rules: Rules, frame: Frame) -> str:
    return _figure(Picture(rules), frame) + _caption(rules, frame)


def _figure(picture: Picture, frame: Frame) -> str:
    layer = picture.layer(frame.position, frame.step, frame.offends)
    board = picture.framed(f'<g class="frame">{layer}</g>', "The board")
    return f'<figure style="max-width:36em">{board}</figure>'  # some notebooks strip style sheets


def _caption(rules: Rules, frame: Frame) -> str:
    return (
        f'<div class="caption" aria-live="polite"><div{_tone(frame)}>{escape(frame.caption)}</div>'
        f"<div>{escape(frame.changes)}</div><div>{escape(_standing(rules, frame))}</div></div>"
    )


def _tone(frame: Frame) -> str:
    return ' class="bad"' * frame.offends


def viewer(game: Game, blame: str = "", ending: Frame | None = None) -> Iterator[str]:
    """The last position and all steps in words. A script draws the other positions."""
    rules, picture = game.rules, Picture(game.rules)
    steps, skipped = game.steps[-MOST_STEPS:], max(0, len(game.steps) - MOST_STEPS)
    start = steps[0].before if steps else game.start
    frames = [Frame(start, f"After {skipped:,} rolls" if skipped else "The start")]
    frames += [*map(frame_of, steps[:-1]), *(frame_of(last, blame) for last in steps[-1:])]
    frames += [ending] if ending else []
    yield f'<div class="game">{_figure(picture, frames[-1])}'
    yield f'<div class="side">{_caption(rules, frames[-1])}<ol start="{skipped}">'
    yield from (f"<li{_tone(frame)}>{escape(frame.caption)}</li>" for frame in frames)
    yield f"</ol><small>{_NOTATION}</small>"
    yield f'</div><script type="application/json">{_film(picture, frames)}</script></div>'


def _film(picture: Picture, frames: list[Frame]) -> str:
    """Most shapes stay from step to step, so each is stored once, and a frame has their numbers."""
    shapes: dict[str, int] = {}
    rows = []
    for frame in frames:
        layer = picture.layer(frame.position, frame.step, frame.offends)
        numbers = [shapes.setdefault(shape, len(shapes)) for shape in _elements(layer)]
        rows.append([numbers, frame.changes, _standing(picture.rules, frame)])
    text = json.dumps({"shapes": list(shapes), "frames": rows}, separators=(",", ":"))
    return text.replace("</", "<\\/").replace("<!", "\\u003c!")  # so that nothing ends the script


def _elements(markup: str) -> Iterator[str]:
    """The outermost ones."""
    depth = start = 0
    for tag in _TAG.finditer(markup):
        depth += -1 if tag[1] else 0 if tag[2] else 1
        if depth == 0:
            yield markup[start : tag.end()].strip()
            start = tag.end()
