"""Putting a guess of `identify` to the test, with far more questions than it took to make it."""

from collections.abc import Iterable
from itertools import islice

from rulespec.conformance.adapter import Ask
from rulespec.conformance.comparison import Exchange
from rulespec.conformance.examiner import Examiner
from rulespec.engines.shortening import BRIEF
from rulespec.game.play import Ply, rolls_at
from rulespec.game.position import Position
from rulespec.game.rolls import Roll
from rulespec.game.ruleset import Rules
from rulespec.game.scene import Scene
from rulespec.game.step import Step
from rulespec.game.throw import step
from rulespec.game.variant import Variant
from rulespec.identification.probes import check_answered
from rulespec.oracles.suite import Case, Suite, random_cases
from rulespec.questions.asking import GameExplorer, Question
from rulespec.questions.differ import PARTING, joined, joined_by_number
from rulespec.support.budget import Budget

_RANDOM = 400
_MOST_WRONG = 40


class Trial:
    def __init__(self, guess: Variant, ask: Ask, steer: bool, budget: Budget, seed: int) -> None:
        self.rules, self.budget, self.seed = Rules(guess), budget, seed
        self.examiner = Examiner(self.rules, ask, steer)
        self.explorer = GameExplorer(self.rules, budget, seed)
        #: The engine's answers, by whether the guess gives the same.
        self.right: list[Exchange] = []
        self.wrong: list[Exchange] = []

    def ask_opening(self) -> None:
        """For an engine that takes games, whose opening we have only read off one move."""
        by_game = Examiner(self.rules, self.examiner.ask, steer=True)
        for roll in rolls_at(self.rules, self.rules.opening):
            self._put(by_game, self.rules.opening, roll, [])

    def passes_suite(self) -> bool:
        """Random cases come first, since they take no time to make."""
        self._ask(islice(random_cases(self.explorer, self.seed), _RANDOM))
        if not self.wrong:
            self._ask(Suite(self.rules, None, self.budget, self.seed))
        return not self.wrong

    def _ask(self, cases: Iterable[Case]) -> None:
        for case in cases:
            plies = case.plies(self.examiner.engine) if self.examiner.steer else None
            self._put(self.examiner, case.position, case.roll, plies)
            if len(self.wrong) >= _MOST_WRONG:
                break
        check_answered([e.answer for e in self.right + self.wrong], self.examiner.steer)

    def _put(
        self, examiner: Examiner, position: Position[int], roll: Roll, plies: list[Ply] | None
    ) -> Exchange:
        exchange = examiner.put(position, roll, plies)
        if self.examiner.is_right(exchange):
            self.right.append(exchange)
        else:
            slip = self.examiner.first_slip(plies or []) if examiner.steer else None
            self.wrong.append(slip[0] if slip else exchange)
        return exchange

    def rules_out(self, rival: Variant) -> bool:
        """Whether the rival provably plays like the guess, or the engine contradicts it."""
        theirs, ask, steer = Rules(rival), self.examiner.ask, self.examiner.steer
        joint = joined(self.rules, theirs)
        question = self._parting(joint)
        easier = joined_by_number(self.rules, theirs)
        for proof in [*([self._parting(easier).engine] if easier else []), question.engine]:
            if proof.plain_proof() or proof.proof_with_lemmas(10):
                return True
        outcome = question.answer()
        self.budget.check()
        if outcome.game is None:
            return outcome.verdict == "unreachable"
        last = outcome.game.steps[-1]
        position = self.rules.adopted(last.before)
        exchange = self._put(self.examiner, position, last.ply.roll, outcome.game.plies[:-1])
        if question.explorer is self.explorer and not exchange.fits(theirs):
            return True
        # The two part in a counter that the engine does not report. That shows in later steps.
        return not Trial(rival, ask, steer, self.budget, self.seed).passes_suite()

    def _parting(self, joint: Rules) -> Question:
        if joint.counters.keys() != self.rules.counters.keys():
            return Question(GameExplorer(joint, self.budget, self.seed), PARTING, effort=BRIEF)
        # Our explorer has the same state, and the lemmas for it.
        condition = PARTING._replace(test=lambda made: PARTING.test(_again(joint, made)))
        return Question(self.explorer, condition, effort=BRIEF)


def _again(rules: Rules, made: Step) -> Step:
    """The same step by other rules."""
    return step(Scene(rules, made.before.position), made.throw.face, made.choice)
