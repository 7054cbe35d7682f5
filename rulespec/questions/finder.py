"""`find`: games that meet an expression or reach a position."""

from functools import partial
from typing import Any, Literal, NamedTuple

from rulespec.engines.efforts import BRIEF
from rulespec.engines.system import Target
from rulespec.game.memory import plain_position, remembering
from rulespec.game.notation import position_json, position_text
from rulespec.game.play import Game
from rulespec.game.position import Position
from rulespec.game.ruleset import Rules
from rulespec.game.scene import Scene
from rulespec.game.vocabulary import parse
from rulespec.questions.asking import TIMED_OUT, GameExplorer, Outcome, Question
from rulespec.questions.checker import evidence_json
from rulespec.questions.claims import Condition
from rulespec.questions.forgetting import plain_outcome
from rulespec.support.budget import Budget
from rulespec.support.errors import OutOfTime
from rulespec.support.notebook import notebook_html
from rulespec.terms import Bool, any_of, not_


class Search(NamedTuple):
    rules: Rules
    #: The expression or the position, as text.
    wanted: str
    #: The games found, then, if those were fewer than asked for, why there are no more.
    findings: list[Outcome]

    @property
    def verdict(self) -> Literal["found", "unreachable", "unknown"]:
        return self.findings[0].verdict

    @property
    def game(self) -> Game | None:
        return self.findings[0].game

    @property
    def games(self) -> list[Game]:
        return [outcome.game for outcome in self.findings if outcome.game]

    def _repr_html_(self) -> str | None:
        return notebook_html(self)

    def to_json(self) -> dict[str, Any]:
        first, last = self.findings[0], self.findings[-1]
        return {
            "verdict": self.verdict,
            **self._example(first),
            "examples": [self._example(outcome) for outcome in self.findings if outcome.game],
            "exhausted": last.verdict == "unreachable",
            **evidence_json(self.rules, first.proof, first.blocker, last.timed_out),
        }

    def _example(self, outcome: Outcome) -> dict[str, Any]:
        game = outcome.game
        return {
            "game": game and game.to_json(),
            "position": game and position_json(self.rules, game.position),
            "shortest": outcome.shortest,
            "at_least": outcome.at_least,
        }


def position_question(
    explorer: GameExplorer,
    position: Position[int],
    shortest: bool = False,
    effort: float | None = None,
) -> Question:
    condition = Condition(partial(_is_at, explorer, position), False)
    return Question(explorer, condition, position, shortest=shortest, effort=effort)


def _is_at(explorer: GameExplorer, position: Position[int], scene: Scene) -> Bool:
    """Whatever the hidden counters say, which come last."""
    state, shown = position.flat(), plain_position(explorer.rules, position).flat()
    target = Target(tuple(state), tuple(row < len(shown) for row in range(len(state))))
    return explorer.system.is_like(scene.position.flat(), target)


def search(
    rules: Rules,
    wanted: str | Position[int],
    start: Position[int] | None,
    count: int,
    budget: Budget,
    seed: int,
    shortest: bool = False,
) -> Search:
    text = wanted if isinstance(wanted, str) else position_text(wanted)
    try:
        asked = remembering(rules, [parse(wanted)] if isinstance(wanted, str) else [])
        explorer = GameExplorer(asked, budget, seed, start and asked.adopted(start))
    except OutOfTime:
        return Search(rules, text, [TIMED_OUT])
    if isinstance(wanted, str):
        findings = _findings(explorer, wanted, count, shortest)
        return Search(rules, text, [plain_outcome(asked, outcome) for outcome in findings])
    return Search(rules, text, [position_question(explorer, wanted, shortest).answer()])


def _findings(explorer: GameExplorer, expression: str, count: int, shortest: bool) -> list[Outcome]:
    """Up to `count` games, each ending in a position of its own."""
    condition = Condition.from_expression(expression)
    findings = [Question(explorer, condition, shortest=shortest).answer()]
    while len(findings) < count and findings[-1].game:
        ends = [outcome.game.position for outcome in findings if outcome.game]
        elsewhere = condition._replace(test=partial(_elsewhere, explorer, condition, ends))
        other = Question(explorer, elsewhere, effort=BRIEF).answer()
        # Only the first question's bound holds of all games that meet the expression.
        findings.append(other._replace(at_least=findings[0].at_least))
    return findings


def _elsewhere(
    explorer: GameExplorer, condition: Condition, ends: list[Position[int]], subject: Any
) -> Bool:
    scene = subject.after if condition.on_step else subject
    return condition.test(subject) & not_(any_of(_is_at(explorer, end, scene) for end in ends))
