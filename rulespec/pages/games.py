"""The pages of `find` and `replay`, and of a game alone."""

from rulespec.drawing.page import Group, Page, Row, Section
from rulespec.drawing.text import status
from rulespec.drawing.trail import Claim
from rulespec.drawing.verdicts import how_short
from rulespec.drawing.viewer import Frame, ply_text
from rulespec.formats.replaying import Replay
from rulespec.game.play import Game
from rulespec.questions.asking import Outcome
from rulespec.questions.finder import Search
from rulespec.support.words import plural


def length_text(game: Game | None, at_least: int) -> str:
    if not (game and game.steps):
        return ""
    return f"The game has {plural(len(game.steps), 'roll')}; {how_short(game, at_least)}."


def game_page(game: Game) -> Page:
    headline = f"A game of {plural(len(game.steps), 'roll')}: {status(game.rules, game.position)}"
    return Page("", "", headline, [("Rules", game.rules)], parts=[Section("", game=game)])


def replay_page(replay: Replay) -> Page:
    game, fault = replay
    rules = [("Rules", game.rules)]
    if not fault:
        headline = f"The game is legal: {plural(len(game.steps), 'step')}"
        return Page("replay", "legal", headline, rules, parts=[Section("", game=game)])
    end, ply = game.position, fault.entry.ply
    caption = f"{ply_text(end, ply)} ✗ the illegal step"
    ending = Frame(end, caption, Claim(end, ply), fault.sentence(), True)
    section = Section("", game=game, ending=ending)
    headline = f"Step {fault.number} is illegal"
    return Page("replay", "illegal", headline, rules, [fault.sentence()], [section])


def search_page(search: Search) -> Page:
    rules, headline = [("Rules", search.rules)], f"{search.verdict.capitalize()}: {search.wanted}"
    if len(search.findings) > 1:
        rows = [_example(number, found) for number, found in enumerate(search.findings, 1)]
        return Page("find", search.verdict, headline, rules, parts=[Group("", rows)])
    sections = [Section("", game=game) for game in search.games]
    return Page("find", search.verdict, headline, rules, [_said(search.findings[0])], sections)


def _example(number: int, found: Outcome) -> Row:
    name = f"Example {number}"
    if not found.game:
        return Row("" if found.proof else "unknown", name, _said(found, "other position"))
    return Row("found", name, _said(found), sections=[Section(name, game=found.game)])


def _said(outcome: Outcome, what: str = "game, however long,") -> str:
    if outcome.game:
        return length_text(outcome.game, outcome.at_least) or "It holds from the start."
    if outcome.proof:
        return f"It is proved that no {what} gets there."
    return "Time ran out." if outcome.timed_out else "Neither a game nor a proof was found."
