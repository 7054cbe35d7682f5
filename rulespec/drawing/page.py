"""One self-contained HTML page: verdicts, and boards on which to step through games."""

from collections.abc import Iterator, Sequence
from html import escape
from pathlib import Path
from typing import NamedTuple

from rulespec.drawing.svg import Picture
from rulespec.drawing.text import LETTERS, house_rules_in, status, step_text
from rulespec.game.notation import position_text
from rulespec.game.play import Game, Ply
from rulespec.game.position import Position
from rulespec.game.rolls import roll_text

#: A page draws the board for each step, so of a longer game it shows the end.
MOST_STEPS = 2000


class Section(NamedTuple):
    title: str
    #: Lines that keep their spacing.
    notes: Sequence[str] = ()
    game: Game | None = None
    #: Whether the game's last step is the one at fault.
    offends: bool = False
    #: A further step that is in dispute. It is marked on the board, but not played.
    disputed: Ply | None = None


class Page(NamedTuple):
    title: str
    #: Rows of a verdict, what it is about, and a remark.
    verdicts: Sequence[tuple[str, str, str]]
    sections: Sequence[Section] = ()


def page_html(page: Page) -> str:
    style, script = (
        Path(__file__).with_name(f"page.{kind}").read_text("utf-8") for kind in ("css", "js")
    )
    rows = [
        f'<tr><th class="{escape(verdict)}">{escape(verdict)}</th>'
        f"<td>{escape(name)}</td><td>{escape(remark)}</td></tr>"
        for verdict, name, remark in page.verdicts
    ]
    return "\n".join(
        [
            '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">',
            '<meta name="viewport" content="width=device-width, initial-scale=1">',
            f"<title>{escape(page.title)}</title>\n<style>\n{style}</style>",
            f"<h1>{escape(page.title)}</h1>\n<table>",
            *rows,
            "</table>",
            *(line for section in page.sections for line in _section(section)),
            f"<script>\n{script}</script>\n</html>\n",
        ]
    )


def _section(section: Section) -> Iterator[str]:
    yield f"<section>\n<h2>{escape(section.title)}</h2>"
    if section.notes:
        yield "<pre>" + "\n".join(map(escape, section.notes)) + "</pre>"
    if section.game:
        yield from (f"<p>{escape(text)}</p>" for text in house_rules_in(section.game.steps))
        yield from _viewer(section.game, section)
    yield "</section>"


def _frames(
    picture: Picture, game: Game, section: Section
) -> Iterator[tuple[str, str, Position[int]]]:
    """For each step: what is drawn, its caption, and the position."""

    steps, skipped = game.steps[-MOST_STEPS:], _skipped(game)
    start = steps[0].before if steps else game.start
    yield picture.layer(start), f"After {skipped:,} rolls" if skipped else "The start", start
    for played in steps:
        offends = section.offends and played is game.steps[-1]
        caption = step_text(played) + " ✗ the offending step" * offends
        yield picture.layer(played.after, played, offends), caption, played.after
    if ply := section.disputed:
        end = game.position
        move = "a pass" if ply.origin is None else f"{ply.origin} to {ply.target}"
        caption = f"{LETTERS[end.turn]} rolls {roll_text(ply.roll)}: {move} ✗ the step in dispute"
        yield picture.layer(end, ply, True), caption, end


def _skipped(game: Game) -> int:
    return max(0, len(game.steps) - MOST_STEPS)


def _viewer(game: Game, section: Section) -> Iterator[str]:
    rules, picture = game.rules, Picture(game.rules)
    frames = list(_frames(picture, game, section))
    yield '<div class="game" tabindex="0">'
    yield picture.framed(
        "".join(f'<g class="frame">{frame[0]}</g>\n' for frame in frames), "The board"
    )
    yield '<div class="side"><nav>'
    for key, label in (
        ("Home", "⇤ First"),
        ("ArrowLeft", "← Back"),
        ("ArrowRight", "Next →"),
        ("End", "Last ⇥"),
    ):
        yield f'<button data-key="{key}">{label}</button>'
    yield f'</nav>\n<p class="now" aria-live="polite"></p>\n<ol start="{_skipped(game)}">'
    for _, caption, position in frames:
        about = f"{position_text(position)}: {status(rules, position)}"
        yield f'<li data-position="{escape(about)}">{escape(caption)}</li>'
    yield "</ol>\n<small>Keys: ← → Home End."
    yield "Small letters mark start fields, and squares the goals.</small>"
    yield "</div></div>"
