"""Asking the engines about a game. What they find is played again by the executed rules."""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from math import inf
from typing import TYPE_CHECKING, Literal, NamedTuple

from rulespec.engines.efforts import BRIEF, ENDLESS, PLAIN_PROOF, USUAL
from rulespec.engines.explorer import Explorer
from rulespec.engines.proof.induction import Blocked, Proof
from rulespec.engines.system import Goal, Path
from rulespec.game.play import Game, follow
from rulespec.game.position import Position
from rulespec.game.rolls import Roll
from rulespec.game.ruleset import Rules
from rulespec.game.scene import Scene
from rulespec.model.model import Model
from rulespec.questions.claims import Condition
from rulespec.questions.plain_play import PlainPlay
from rulespec.support.budget import Budget, checkpoint
from rulespec.support.caching import cached
from rulespec.support.errors import OutOfTime

if TYPE_CHECKING:
    from rulespec.engines.reachability import Conclusion, Reachability

_EARLY_TACTICS = 5  # for a witness, before the hard questions get the rest of the time
NEARLY_ALL = 0.95  # of the time. Witnesses are yet to be played through


class Blocker(NamedTuple):
    """A position and roll that stand in the way of a proof. No game may reach them."""

    position: Position[int]
    roll: Roll


class Outcome(NamedTuple):
    verdict: Literal["found", "unreachable", "unknown"]
    game: Game | None = None
    proof: Proof | None = None
    blocker: Blocker | None = None
    timed_out: bool = False
    #: It is proved that no game which meets the condition has fewer steps than this.
    at_least: int = 0

    @property
    def shortest(self) -> bool:
        """Whether it is proved that no shorter game meets the condition."""
        return self.game is not None and len(self.game.steps) == self.at_least


TIMED_OUT = Outcome("unknown", timed_out=True)


class GameExplorer(Explorer):
    """What is known of one variant's games."""

    def __init__(
        self, rules: Rules, budget: Budget, seed: int = 0, start: Position[int] | None = None
    ) -> None:
        self.rules, self.model = rules, Model(rules, start)
        super().__init__(self.model.system, budget, seed)
        #: What witnesses were asked for, each with the search for one.
        self.witnessing: dict[Condition, Question] = {}
        #: The games found so far.
        self.games: list[Game] = []
        self.plain_play = PlainPlay(rules, self.model.start, seed)

    def starting_at(self, position: Position[int]) -> GameExplorer:
        """For the games from another position. It shares the compiled step."""
        other = GameExplorer(self.rules, self.budget, int(self.rng.integers(1 << 31)), position)
        other.machine.stepper = self.machine.stepper
        return other

    def confirmed(self, path: Path, condition: Condition) -> Game:
        """The path as a game, up to where it first meets the condition, by the executed rules."""
        game = meeting(follow(self.rules, self.model.start, path), condition)
        if game is None:
            raise condition.disagreement("at the end of the game that the search found")
        self.games.append(game)
        return game


def meeting(game: Game, condition: Condition) -> Game | None:
    """The shortest beginning of the game that ends by meeting the condition."""
    if not condition.on_step and condition.test(Scene(game.rules, game.start)):
        return game.cut(0)
    for length, played in enumerate(game.steps, 1):
        checkpoint()
        if condition.test(played.step if condition.on_step else played.step.after):
            return game.cut(length)
    return None


class Question:
    """Can a game meet the condition? `target` is a position known to meet it, if there is one.

    A `short` question is one whose game people will read, and that gets the usual `effort` for
    making it shorter. With `shortest`, that goes on until no game is shorter, or time is up.
    """

    def __init__(
        self,
        explorer: GameExplorer,
        condition: Condition,
        target: Position[int] | None = None,
        short: bool = True,
        shortest: bool = False,
        effort: float | None = None,
    ) -> None:
        self.explorer, self.condition, self.short, self._target = explorer, condition, short, target
        effort = (USUAL if short else BRIEF) if effort is None else effort
        self.effort = ENDLESS if shortest else effort
        #: Hears of the answer as soon as it is known: maybe on another thread, and more than once.
        self.listener: Callable[[Outcome], None] = lambda _: None
        self._outcome: Outcome | None = None
        self._plain: Proof | Blocked | None = None

    @property
    def outcome(self) -> Outcome | None:
        """The answer, once there is one. It is "unknown" when tactics or time have run out."""
        return self._outcome

    @outcome.setter
    def outcome(self, outcome: Outcome | None) -> None:
        self._outcome = outcome
        if outcome:
            self.listener(outcome)

    @cached
    def goal(self) -> Goal:
        return self.condition.goal(self.explorer.model)

    @cached
    def engine(self) -> Reachability:
        from rulespec.engines.reachability import Reachability

        explorer = self.explorer
        target = explorer.system.exactly(tuple(self._target.flat())) if self._target else None
        engine = Reachability(explorer, self.goal, target, self.short, self.effort)
        engine.plain = self._plain
        return engine

    def try_plain_proof(self) -> None:
        """Work that threads may do ahead. `answer` takes it up, even if it ended badly."""
        with self.explorer.budget.share():
            self.explorer.budget.report("proving")
            self._plain = self.explorer.prover.exclude(self.goal, PLAIN_PROOF)
        if isinstance(self._plain, Proof):
            self.listener(Outcome("unreachable", proof=self._plain))

    def answer(self, tactics: float = inf) -> Outcome:
        """After up to so many more tactics. If that is not all, they get a share of the time."""
        if self.outcome is None and isinstance(self._plain, Proof):
            self.outcome = Outcome("unreachable", proof=self._plain)
        if self.outcome is None:
            budget = self.explorer.budget
            try:
                with budget.share() if tactics < inf else nullcontext():
                    conclusion = self.engine.conclude(tactics)
                outcome = self._as_outcome(conclusion)
                if self.engine.conclusion is None and not (outcome.timed_out and budget.left <= 0):
                    return outcome
            except OutOfTime:
                outcome = TIMED_OUT
            self.outcome = outcome
        return self.outcome

    def _as_outcome(self, conclusion: Conclusion) -> Outcome:
        explorer = self.explorer
        if conclusion.path is not None:
            with Budget(inf):  # a game that was found in time is not lost to the deadline
                game = explorer.confirmed(conclusion.path, self.condition)
            return Outcome("found", game, at_least=conclusion.at_least)
        blocker = None
        if conclusion.blocker:
            from rulespec.engines.search.machine import CHANCE

            column = explorer.machine.column(conclusion.blocker)
            position = explorer.model.position(column.tolist())
            blocker = Blocker(position, explorer.rules.roll_at(position, int(column[CHANCE])))
        return Outcome(conclusion.verdict, None, conclusion.proof, blocker, conclusion.timed_out)


def settle(questions: Sequence[Question]) -> None:
    """Answers the questions side by side. One that has had its share of the time waits for the
    others, and for their witnesses. Unless time gets short, the clock has no say in the order."""
    used = dict.fromkeys(questions, 0.0)
    budget = questions[0].explorer.budget
    while len(open_ones := _open(questions)) > 1:
        if not (modest := [q for q in open_ones if used[q] <= budget.fair_share * budget.left]):
            break
        for question in modest:
            began = time.monotonic()
            question.answer(tactics=1)
            used[question] += time.monotonic() - began
    if not _open(questions):
        return
    for explorer in dict.fromkeys(question.explorer for question in questions):
        for condition in list(explorer.witnessing):
            witness(explorer, condition, _EARLY_TACTICS)
    with budget.share(NEARLY_ALL):
        while open_ones := _open(questions):
            for question in open_ones:
                question.answer(tactics=1)


def _open(questions: Sequence[Question]) -> list[Question]:
    return [question for question in questions if question.outcome is None]


def witness(explorer: GameExplorer, condition: Condition, tactics: int) -> Outcome:
    """Any game that meets the condition, within so many more tactics. One often serves many."""
    question = explorer.witnessing.get(condition)
    question = question or Question(explorer, condition, short=False, effort=0)
    try:
        known = [found for game in explorer.games if (found := meeting(game, condition))]
        if not (known or explorer.has_machine):
            known = list(filter(None, [explorer.plain_play.first(condition)]))
    except OutOfTime:
        return question.outcome or TIMED_OUT
    if known:
        return Outcome("found", min(known, key=lambda game: len(game.steps)))
    explorer.witnessing[condition] = question
    return question.answer(tactics)
