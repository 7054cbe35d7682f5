"""`identify`: which variant does an engine play?"""

from collections.abc import Sequence
from contextlib import suppress
from random import Random
from typing import Any, Literal, NamedTuple

from rulespec.conformance.adapter import Ask
from rulespec.conformance.comparison import Exchange, Judge
from rulespec.conformance.first_mistakes import first_mistake
from rulespec.game.rules import OPTIONS
from rulespec.game.ruleset import Rules
from rulespec.game.variant import HOUSE_KEYS, RULE_TABLES, Variant
from rulespec.identification import rivals
from rulespec.identification.hypotheses import Hypothesis, Observation
from rulespec.identification.learner import Learner
from rulespec.identification.probes import Probes
from rulespec.identification.trial import Trial
from rulespec.identification.walks import Walker
from rulespec.support.budget import Budget
from rulespec.support.errors import OutOfTime
from rulespec.variants.loading import load_variant

_TRIALS = 12
_ATTEMPTS = 3  # to learn from one trial
_SAME_GUESS = 2  # rounds of practice, each of which may end in a long search
_FIRST_PRACTICE, _PRACTICE = 1500, 600  # right answers in a row, before a trial


class Identity(NamedTuple):
    base: Variant
    variant: Variant
    questions: int
    #: What the answers cannot show, and a preset gave: "odds", "opening" or "die".
    assumed: Sequence[str] = ()
    #: The answers that no option explains.
    unexplained: Sequence[Exchange] = ()
    #: Such answers in positions of which it is not known whether a game reaches them.
    doubtful: Sequence[Exchange] = ()
    #: Of the variants one change away: those that may play otherwise and are not ruled out, those
    #: that an answer contradicts, and those that provably play the same.
    rivals: Sequence[Variant] = ()
    ruled_out: Sequence[Variant] = ()
    same: Sequence[Variant] = ()
    timed_out: bool = False
    #: What the unexplained answers say of the adapter, such as that it counts from the wrong end.
    hint: str | None = None

    @property
    def verdict(self) -> Literal["fits", "differs", "unknown"]:
        if self.timed_out:
            return "unknown"
        if self.unexplained:
            return "differs"
        return "unknown" if self.rivals or self.doubtful else "fits"

    @property
    def options(self) -> dict[str, Any]:
        """What to set on the base to get the engine's rules."""
        return changes(self.base, self.variant)

    def to_json(self) -> dict[str, Any]:
        judge = Judge(Rules(self.variant), few=True)
        answers = {
            key: list(map(judge.to_json, getattr(self, key))) for key in ("unexplained", "doubtful")
        }
        others = {
            key: [changes(self.variant, other) for other in getattr(self, key)]
            for key in ("rivals", "ruled_out", "same")
        }
        head = {"verdict": self.verdict, "options": self.options, "questions": self.questions}
        rest = {"assumed": self.assumed, "timed_out": self.timed_out, "hint": self.hint}
        return head | answers | others | rest


def changes(base: Variant, variant: Variant) -> dict[str, Any]:
    """As `--set` takes them."""
    values = {key: getattr(variant, key) for key in (*OPTIONS, *HOUSE_KEYS)}
    found = {key: value for key, value in values.items() if value != getattr(base, key)}
    for table in (*RULE_TABLES, "counters"):
        old, new = getattr(base, table), getattr(variant, table)
        if added := {name: entry for name, entry in new.items() if entry != old.get(name)}:
            found[table] = added
        found |= {f"{table}.{n}": "off" for n in old if n not in new and table != "counters"}
    return found


def identify(base: Variant, ask: Ask, steer: bool, budget: Budget, seed: int) -> Identity:
    inquiry, timed_out = _Inquiry(base, ask, steer, budget, seed), True
    with suppress(OutOfTime):
        inquiry.run()
        timed_out = False
    if not inquiry.questions:  # with no answer at all, there is no guess either
        raise OutOfTime
    return inquiry.identity()._replace(timed_out=timed_out)


class _Inquiry:
    def __init__(self, base: Variant, ask: Ask, steer: bool, budget: Budget, seed: int) -> None:
        self.base, self._ask, self.steer, self.budget, self.seed = base, ask, steer, budget, seed
        self.questions, self.random = 0, Random(seed)
        self.sources = [base, *rivals.presets_like(base)]
        self.probes = Probes(base, self.sources, self.ask, steer)
        self.learner: Learner | None = None
        self.trial: Trial | None = None
        self.hint: str | None = None

    def ask(self, request: dict[str, Any]) -> Any:
        self.budget.report(f"asking question {self.questions + 1:,}")
        answer = self._ask(request)
        self.questions += 1
        return answer

    def run(self) -> None:
        """Guesses, and puts the guess to the test. What it gets wrong there leads to the next."""
        self.probes.run()
        self.learner = learner = Learner(
            self.probes.variant, self.sources, not self.steer, self.budget
        )
        self._practise(learner)
        for left in reversed(range(_TRIALS)):
            trial = self._tried(learner)
            if not (left and self._improves(learner, trial)):
                learner.guess = trial.guess
                break
        if trial.wrong:
            self.hint = _hint([Hypothesis(learner.start), trial.guess], trial.right + trial.wrong)
        else:
            trial.reach(list(filter(trial.guess.is_wrong, learner.lessons)))

    def _improves(self, learner: Learner, trial: Trial) -> bool:
        if trial.better:
            learner.guess = trial.better
            return True
        wrong, learner.right = trial.wrong + trial.doubts, trial.right
        answers, before = trial.right + wrong, len(wrong)
        for _ in range(_ATTEMPTS):
            if not (wrong and learner.learn(wrong)):
                break
            self._practise(learner)
            # A fault of the engine can pass for an option in a few answers, but not in all.
            if len(wrong := list(filter(learner.guess.is_wrong, answers))) < before:
                return True
        return False

    def _practise(self, learner: Learner) -> None:
        """With one player's turns first, as code is generated for each player of each guess."""
        for is_first in (False,) if self.steer else (True, False):
            seen: list[Variant] = []
            while seen.count(learner.guess.variant) < _SAME_GUESS and not learner.is_lost:
                seen.append(learner.guess.variant)
                walker = Walker(learner.guess, self.ask, self.steer, self.random)
                players = [0] if is_first else learner.guess.rules.board.players
                walks = walker.games() if self.steer else walker.turns(players)
                if not learner.practise(walks, _FIRST_PRACTICE if is_first else _PRACTICE):
                    break
        learner.simplify()
        if self.probes.refuses_winner(learner.guess.variant):
            learner.guess = Hypothesis(load_variant(learner.guess.variant, play_on=True))

    def _tried(self, learner: Learner) -> Trial:
        guess = learner.guess
        self.trial = trial = Trial(guess, self.ask, self.steer, self.budget, self.seed)
        if "opening" not in self.probes.assumed:
            trial.ask_opening()
        trial.ask_cases()
        if not trial.wrong:
            near = list(rivals.changes(guess.variant, self.sources))
            near += self.probes.bonuses(guess.variant)
            trial.face(rivals.applied(guess.variant, near))
        return trial

    def identity(self) -> Identity:
        guess, trial = self.learner and self.learner.guess, self.trial
        variant = guess.variant if guess else self.probes.variant
        identity = Identity(self.base, variant, self.questions, self.probes.assumed)
        if trial is None or trial.guess is not guess:
            return identity
        if trial.wrong:
            unexplained = list(map(trial.guess.as_read, trial.wrong))
            return identity._replace(unexplained=unexplained, hint=self.hint)
        doubtful = list(map(trial.guess.as_read, trial.doubts))
        return identity._replace(
            doubtful=doubtful, rivals=trial.open, ruled_out=trial.ruled_out, same=trial.same
        )


def _hint(hypotheses: list[Hypothesis], answers: list[Observation]) -> str | None:
    for one in hypotheses:
        possible = [e for e in answers if one.can_read(e)]
        wrong = [one.as_read(e) for e in possible if one.is_wrong(e)]
        right = [one.as_read(e) for e in possible if not one.is_wrong(e)]
        if mistake := first_mistake(one.rules, wrong, right):
            return mistake.message
    return None
