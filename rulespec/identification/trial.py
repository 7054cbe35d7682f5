"""Putting a guess to the test: with many cases that games reach, and against each rival."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cache, partial
from itertools import islice
from random import Random

from rulespec.conformance.adapter import Ask
from rulespec.game.play import Ply, rolls_at
from rulespec.game.position import Position
from rulespec.game.rolls import Roll
from rulespec.game.variant import Variant
from rulespec.identification.hypotheses import Hypothesis, Observation, Sifter
from rulespec.identification.probes import check_answered
from rulespec.identification.rivals import PLACES
from rulespec.identification.walks import Walker
from rulespec.oracles.goals import Goals
from rulespec.oracles.hunting import Hunt
from rulespec.oracles.suite import Case, case_of
from rulespec.questions.asking import GameExplorer, Outcome
from rulespec.questions.finder import position_question
from rulespec.questions.parting import Parting, settled
from rulespec.support.budget import Budget

_CASES, _STEERED_CASES = 6000, 800
_SPELLS = 24
_MOST_WRONG = 40
_OWN_STEPS = 600  # of a rival that has other counters
_MOST_TO_REACH = 8
_LIKELY = 12  # answers that a rival meets before its rules are traced


class Trial:
    def __init__(self, guess: Hypothesis, ask: Ask, steer: bool, budget: Budget, seed: int) -> None:
        self.guess, self.ask, self.steer, self.budget, self.seed = guess, ask, steer, budget, seed
        self.walker = Walker(guess, ask, steer, Random(seed))
        self.explorer = GameExplorer(guess.rules, budget, seed)
        #: On a large board, play takes longer to get everywhere.
        self._scale = min(4, 1 + guess.rules.board.total_way // 1500)
        #: Answers to questions that a game reaches, by whether the guess gives the same.
        self.right: list[Observation] = []
        self.wrong: list[Observation] = []
        #: Wrong answers to questions that no game is known to reach.
        self.doubts: list[Observation] = []
        #: A rival that gives an answer step for step, which the guess gives only in other steps.
        self.better: Hypothesis | None = None
        self.ruled_out: list[Variant] = []
        self.same: list[Variant] = []
        #: The rivals that are neither.
        self.open: list[Variant] = []

    def ask_opening(self) -> None:
        """For an engine that takes games, whose opening we have only read off one move."""
        by_game, opening = Walker(self.guess, self.ask, True, Random(0)), self.guess.rules.opening
        for roll in rolls_at(self.guess.rules, opening):
            self._note(by_game.put(opening, roll, []))

    def ask_cases(self) -> None:
        engine = self.guess.judge.engine
        for case in islice(self._cases(), _STEERED_CASES if self.steer else _CASES * self._scale):
            self._put(case.position, case.roll, case.plies(engine) if self.steer else None)
            if len(self.wrong) >= _MOST_WRONG:
                break
        check_answered([e.exchange.answer for e in self.right + self.wrong], self.steer)

    def _cases(self) -> Iterator[Case]:
        """One for each coverage goal that a short hunt meets, and then varied ones."""
        spells, most = _SPELLS * self._scale, _CASES * self._scale
        rules, hunt = self.guess.rules, Hunt(self.explorer, Goals(self.explorer.model), spells)
        hunt.run(spells)
        for cases in self.explorer.rng.permutation(hunt.firsts(), axis=1), hunt.varied():
            yield from (case_of(rules, pick, ()) for pick in hunt.tree.picks(*cases[:, :most]))

    def _put(self, position: Position[int], roll: Roll, plies: list[Ply] | None) -> Observation:
        seen = self.walker.put(position, roll, plies)
        is_off = self.steer and self.guess.is_wrong(seen)
        if is_off and (slip := self.walker.examiner.first_slip(plies or [])):
            seen = self.walker.put(slip[0].position, slip[0].roll, slip[1])
        return self._note(seen)

    def _note(self, seen: Observation) -> Observation:
        (self.wrong if self.guess.is_wrong(seen) else self.right).append(seen)
        return seen

    def reach(self, doubts: list[Observation]) -> None:
        """A wrong answer in a position that we made up counts only if a game leads there."""
        self.doubts = doubts[_MOST_TO_REACH:]
        for seen in doubts[:_MOST_TO_REACH]:
            position, roll, _ = self.guess.as_read(seen)
            outcome = position_question(self.explorer, position).answer()
            self.budget.check()
            if outcome.game:
                self._put(position, roll, outcome.game.plies)
            if self.wrong:
                return
            self.doubts += [seen] * (outcome.verdict != "unreachable")

    def face(self, rivals: Iterable[Variant]) -> None:
        """Settles each rival, until an answer shows that the guess is wrong.

        Only answers in positions that a game reaches count: elsewhere an engine may do anything.
        """
        self.open = list(rivals)
        answers, left = _Answers(self.guess, self.right[:]), {}
        for rival in map(Hypothesis, self.open[:]):
            self.budget.report(f"ruling out rivals: {len(self.open)} left")
            if answers.refute(rival) or self._fails_own_steps(rival, _OWN_STEPS):
                self._settle(rival.variant, self.ruled_out)
            elif self.doubts:
                return
            elif answers.refute_sifted(rival):
                self._settle(rival.variant, self.ruled_out)
            else:
                left[Parting(self.explorer, rival.rules)] = rival
        for parting, outcome in settled(left):
            self._ask_parting(rival := left[parting], outcome)
            # They may part in who has won, or in a counter, which shows only in later answers.
            if rival.variant in self.open and (
                self._fails_own_steps(rival, _CASES) or answers.refute_with(rival, self.right)
            ):
                self._settle(rival.variant, self.ruled_out)
            if self.wrong or self.doubts or self.better:
                return

    def _settle(self, rival: Variant, fate: list[Variant]) -> None:
        self.open = [other for other in self.open if other is not rival]
        fate.append(rival)

    def _fails_own_steps(self, rival: Hypothesis, steps: int) -> bool:
        """A counter that the engine does not report shows in the steps that read it."""
        if not rival.counts_more_than(self.guess):
            return False
        walker = Walker(rival, self.ask, self.steer, Random(self.seed))
        for seen in islice(walker.games(), steps):
            if self.guess.is_wrong(seen):
                self.doubts.append(seen)
                return False
            if rival.is_wrong(seen):
                return True
        return False

    def _ask_parting(self, rival: Hypothesis, outcome: Outcome) -> None:
        if outcome.verdict == "unreachable":
            self._settle(rival.variant, self.same)
        elif outcome.game:
            *plies, last = outcome.game.plies
            if rival.counts_more_than(self.guess):  # the engine is told the rival's counters
                walker = Walker(rival, self.ask, self.steer, Random(self.seed))
                seen = walker.put(rival.judge.engine.after(plies), last.roll, plies)
                self.doubts += [seen] * self.guess.is_wrong(seen)
            else:
                seen = self._put(self.guess.judge.engine.after(plies), last.roll, plies)
            if _tells_against(rival, self.guess, seen):
                self._settle(rival.variant, self.ruled_out)
            elif rival.misfit(seen) == 0 and not self.wrong and self.guess.misfit(seen):
                self.better = rival
        self.budget.check()


def _tells_against(rival: Hypothesis, guess: Hypothesis, seen: Observation) -> bool:
    theirs = rival.misfit(seen)
    return bool(theirs and (ours := guess.misfit(seen)) is not None and theirs > ours)


class _Answers:
    """The engine's answers so far, in an order in which a rival soon meets one that it fails."""

    def __init__(self, guess: Hypothesis, answers: list[Observation]) -> None:
        self.guess, self._sifter = guess, cache(partial(Sifter, guess, answers))
        #: Those that have refuted a rival come first.
        self._likely = answers[:: 1 + len(answers) // _LIKELY]
        self._by_place: dict[tuple[bool, int], list[Observation]] = defaultdict(list)
        for seen in answers:
            for key in set(_places(seen)):
                self._by_place[key].append(seen)

    def refute(self, rival: Hypothesis) -> bool:
        near = [
            seen
            for name in PLACES
            for place in {*getattr(rival.variant, name)} ^ {*getattr(self.guess.variant, name)}
            for seen in self._by_place["safe" in name, place][:12]
        ]
        is_refuted = any(_tells_against(rival, self.guess, seen) for seen in near)
        return is_refuted or self.refute_with(rival, self._likely[:_LIKELY])

    def refute_sifted(self, rival: Hypothesis) -> bool:
        ours, theirs = self.guess.rules.board, rival.rules.board
        turn = next((p for p in ours.players if ours.side_of(p) != theirs.side_of(p)), 0)
        some = self._sifter(turn)(rival)
        return self.refute_with(rival, some[:: 1 + len(some) // _LIKELY])

    def refute_with(self, rival: Hypothesis, answers: Iterable[Observation]) -> bool:
        found = next((e for e in answers if _tells_against(rival, self.guess, e)), None)
        self._likely = list(dict.fromkeys([found, *self._likely])) if found else self._likely
        return found is not None


def _places(seen: Observation) -> Iterator[tuple[bool, int]]:
    """Where its moves end, and, marked as true, where they capture."""
    position, _, answer = seen.exchange
    for move in answer.get("moves", ()):
        yield False, move.get("to")
        for player, rows in enumerate(zip(position.pieces, move["next"]["pieces"], strict=False)):
            if player != position.turn and list(rows[0]) != rows[1]:
                yield from ((True, place) for place in Counter(rows[0]) - Counter(rows[1]))
