"""What the HTML of each kind of result says. `drawing/page.py` writes it."""

from collections.abc import Callable
from typing import Any

from rulespec.conformance.findings import Conformance
from rulespec.drawing.page import Page
from rulespec.formats.replaying import Replay
from rulespec.game.play import Game
from rulespec.pages.checks import report_page, sweep_page
from rulespec.pages.disputes import conformance_page, difference_page
from rulespec.pages.games import game_page, replay_page, search_page
from rulespec.questions.checker import Report
from rulespec.questions.differ import Difference
from rulespec.questions.finder import Search
from rulespec.questions.sweep import Sweep

_MAKERS: dict[type, Callable[[Any], Page]] = {
    Report: report_page,
    Sweep: sweep_page,
    Search: search_page,
    Difference: difference_page,
    Conformance: conformance_page,
    Replay: replay_page,
    Game: game_page,
}


def page_of(result: Report | Sweep | Search | Difference | Conformance | Replay | Game) -> Page:
    return _MAKERS[type(result)](result)
