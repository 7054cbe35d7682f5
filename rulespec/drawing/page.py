"""A report as HTML: a self-contained page, or a part of a notebook."""

from collections.abc import Iterator, Sequence
from html import escape
from pathlib import Path
from typing import NamedTuple

from rulespec.drawing.prose import rule_book
from rulespec.drawing.text import house_rules_in
from rulespec.drawing.viewer import Frame, captioned, viewer
from rulespec.game.play import Game
from rulespec.game.ruleset import Rules
from rulespec.variants.naming import full_name

_GOOD = ("proved", "found", "same", "legal", "conforms")
_BAD = ("violated", "unreachable", "different", "illegal", "differs")
#: What a page of its own has, and a notebook decides for itself.
_PAGE_STYLE = """\
body.rulespec { --bad: #b00020; --good: #00694e; color: #222; background: #fff;
  max-width: 68rem; margin: 1.2rem auto 3rem; padding: 0 1rem; }
@media screen and (prefers-color-scheme: dark) {
  :root { color-scheme: dark; }
  body.rulespec { --bad: #ff8a8a; --good: #5fd3a5; color: #e4e4e4; background: #17191c; }
}
"""


class Panel(NamedTuple):
    """One board with a heading, such as one of two answers."""

    title: str
    rules: Rules
    frame: Frame
    notes: Sequence[str] = ()


class Section(NamedTuple):
    title: str
    paragraphs: Sequence[str] = ()
    panels: Sequence[Panel] = ()
    #: Lines that keep their spacing.
    listing: Sequence[str] = ()
    game: Game | None = None
    #: What to say before the game.
    about_game: str = ""
    #: Words for the game's last step, if that is the one at fault.
    blame: str = ""
    #: What to show after the game's last step, such as an illegal one.
    ending: Frame | None = None
    #: Paragraphs that are too long to show unasked.
    fine_print: Sequence[str] = ()


class Row(NamedTuple):
    verdict: str
    name: str
    text: str = ""
    remark: str = ""
    #: The row links to the first of these.
    sections: Sequence[Section] = ()


class Group(NamedTuple):
    """Rows, and then their sections. A folded group shows only its title until it is opened."""

    title: str
    rows: Sequence[Row]
    is_folded: bool = False


class Page(NamedTuple):
    command: str
    verdict: str
    headline: str
    #: The rules that it is about, each after a word such as "Rules" or "First".
    rules: Sequence[tuple[str, Rules]] = ()
    paragraphs: Sequence[str] = ()
    parts: Sequence[Group | Section] = ()


def page_html(page: Page) -> str:
    names = " and ".join(full_name(rules.variant) for _, rules in page.rules)
    title = f"rulespec {page.command} {names}".strip()
    return "\n".join(
        [
            '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">',
            '<meta name="viewport" content="width=device-width, initial-scale=1">',
            f"<title>{escape(title)}</title>\n<style>\n{_asset('css')}{_PAGE_STYLE}</style>",
            '<body class="rulespec">',
            *_Writer(has_links=True).page(page),
            f"<script>\n{_asset('js')}</script>\n</body>\n</html>\n",
        ]
    )


def fragment_html(page: Page) -> str:
    """It has no ids and so no links, as a notebook may show the same report twice."""
    body = "\n".join(_Writer(has_links=False).page(page))
    style, script = f"<style>\n{_asset('css')}</style>", f"<script>\n{_asset('js')}</script>"
    return f'<div class="rulespec">\n{style}\n{body}\n{script}\n</div>\n'


def _asset(kind: str) -> str:
    return Path(__file__).with_name(f"page.{kind}").read_text("utf-8")


def _tag(name: str, text: str) -> str:
    return f"<{name}>{escape(text)}</{name}>"


def _judged(tag: str, verdict: str, text: str) -> str:
    """Coloured by the verdict, with a sign that says the same."""
    tone, sign = (
        ("good", "✓") if verdict in _GOOD else ("bad", "✗") if verdict in _BAD else ("", "")
    )
    sign = "?" if verdict == "unknown" else sign
    return f'<{tag} class="{tone}">{escape(f"{sign} {text}".strip())}</{tag}>'


def _rules(label: str, rules: Rules) -> Iterator[str]:
    variant = rules.variant
    yield f"<details><summary>{label}: <b>{_tag('code', full_name(variant))}</b>"
    yield f"<small>({variant.players} players; open for the rule book)</small></summary>"
    for heading, sentences in rule_book(rules).items():
        yield f"{_tag('h3', heading)}<ul>{''.join(_tag('li', text) for text in sentences)}</ul>"
    yield "</details>"


class _Writer:
    def __init__(self, has_links: bool) -> None:
        self.has_links = has_links
        self.linked = 0

    def page(self, page: Page) -> Iterator[str]:
        yield _tag("small", f"rulespec {page.command}".strip())
        yield _judged("h1", page.verdict, page.headline)
        for label, rules in page.rules:
            yield from _rules(label, rules)
        yield from (_tag("p", text) for text in page.paragraphs)
        for part in page.parts:
            yield from self._group(part) if isinstance(part, Group) else _section(part)

    def _group(self, group: Group) -> Iterator[str]:
        if not group.rows:
            return
        anchors = [self._anchor(row) for row in group.rows]
        if group.is_folded:
            yield f"<details>{_tag('summary', group.title)}"
        else:
            yield f"<section>{_tag('h2', group.title)}" if group.title else "<div>"
        yield "<table>"
        yield from map(_row, group.rows, anchors)
        yield "</table>"
        for row, anchor in zip(group.rows, anchors, strict=True):
            for number, section in enumerate(row.sections):
                yield from _section(section, "" if number else anchor)
        yield "</details>" if group.is_folded else "</section>" if group.title else "</div>"

    def _anchor(self, row: Row) -> str:
        if not (self.has_links and row.sections):
            return ""
        self.linked += 1
        return f"section-{self.linked}"


def _row(row: Row, anchor: str) -> str:
    name = f'<a href="#{anchor}">{escape(row.name)}</a>' if anchor else escape(row.name)
    remark = f" {_tag('small', f'({row.remark})')}" if row.remark else ""
    verdict = _judged("th", row.verdict, row.verdict)
    return f"<tr>{verdict}<td>{name}</td><td>{escape(row.text)}{remark}</td></tr>"


def _section(section: Section, anchor: str = "") -> Iterator[str]:
    yield f'<section id="{anchor}">' if anchor else "<section>"
    if section.title:
        yield _tag("h2", section.title)
    yield from (_tag("p", text) for text in section.paragraphs)
    if section.panels:
        yield '<div class="answers">'
        for title, rules, frame, notes in section.panels:
            yield f"<div>{_tag('h3', title)}{captioned(rules, frame)}"
            yield "".join(_tag("p", text) for text in notes) + "</div>"
        yield "</div>"
    if section.listing:
        yield _tag("pre", "\n".join(section.listing))
    if section.fine_print:
        yield "<details><summary>The condition in full</summary>"
        yield "".join(_tag("p", text) for text in section.fine_print) + "</details>"
    if game := section.game:
        if section.panels:
            yield _tag("h3", "How a game gets there")
        yield from (_tag("p", t) for t in [section.about_game, *house_rules_in(game.steps)] if t)
        yield from viewer(game, section.blame, section.ending)
    yield "</section>"
