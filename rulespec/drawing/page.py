"""One self-contained HTML page: verdicts, and boards on which to step through games."""

from collections.abc import Iterator, Sequence
from html import escape
from pathlib import Path
from typing import NamedTuple

from rulespec.drawing.svg import Picture
from rulespec.drawing.text import marks, status, step_text
from rulespec.game import Game
from rulespec.notation import position_text


class Section(NamedTuple):
    title: str
    #: Lines that keep their spacing.
    notes: Sequence[str] = ()
    game: Game | None = None
    #: Whether the game's last step is the one at fault.
    offends: bool = False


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
        yield from _viewer(section.game, section.offends)
    yield "</section>"


def _viewer(game: Game, offends: bool) -> Iterator[str]:
    rules, picture = game.rules, Picture(game.rules)
    frames, captions = [picture.pieces(game.start)], ["The start"]
    for played in game.steps:
        is_offence = offends and played is game.steps[-1]
        arrows = [
            picture.arrow(*ends, is_offence) for ends in zip(*marks(rules, played), strict=True)
        ]
        frames.append(picture.pieces(played.after) + "".join(arrows))
        captions.append(step_text(played) + " ✗ the offending step" * is_offence)
    yield '<div class="game" tabindex="0">'
    yield picture.framed(
        "".join(f'<g class="frame">{frame}</g>\n' for frame in frames), "The board"
    )
    yield '<div class="side"><nav>'
    for key, label in (
        ("Home", "⇤ First"),
        ("ArrowLeft", "← Back"),
        ("ArrowRight", "Next →"),
        ("End", "Last ⇥"),
    ):
        yield f'<button data-key="{key}">{label}</button>'
    yield '</nav>\n<p class="now" aria-live="polite"></p>\n<ol start="0">'
    for caption, position in zip(
        captions, [game.start, *(s.after for s in game.steps)], strict=True
    ):
        about = f"{position_text(position)}: {status(rules, position)}"
        yield f'<li data-position="{escape(about)}">{escape(caption)}</li>'
    yield "</ol>\n<small>Keys: ← → Home End."
    yield "Small letters mark start fields, and squares the goals.</small>"
    yield "</div></div>"
