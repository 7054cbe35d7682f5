"""Mending a guess, one change at a time, until it explains the answers that it got wrong."""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain, product

from rulespec.game.rules import OPTIONS
from rulespec.game.variant import Variant
from rulespec.identification.hypotheses import Hypothesis, Observation, Sifter
from rulespec.identification.rivals import (
    Change,
    applied,
    bears_on_turn,
    bold_changes,
    changes,
    is_idle,
    may_explain,
    other_boards,
    whole,
)
from rulespec.support.budget import Budget

_LESSONS = 8  # wrong answers that are learned from at once
_PATIENCE = 150  # further questions after a wrong answer, in search of more
_CHECKS = 40  # right answers that a change must keep right
_CLUES = 3  # wrong answers for which each kind of change is tried
_MOST_TRIED = 5  # of the changes that explain one answer
_NOISE = 0.05


class Learner:
    """It `is_seated` if the seats of the `start` were probed."""

    def __init__(
        self, start: Variant, sources: list[Variant], is_seated: bool, budget: Budget
    ) -> None:
        self.start, self.sources, self.is_seated, self.budget = start, sources, is_seated, budget
        self.guess = Hypothesis(start)
        #: The answers that some guess got wrong, and the latest that one got right.
        self.lessons: list[Observation] = []
        self.right: list[Observation] = []
        self._misfits: dict[Observation, float] = {}
        #: The lessons for which no change was found.
        self._stubborn: set[Observation] = set()
        #: By option, the answers that were explained better when it was changed.
        self._reasons: dict[str, list[Observation]] = {}

    @property
    def is_lost(self) -> bool:
        """Whether so many answers are unexplained that further changes would only chase faults."""
        return sum(map(self.guess.is_wrong, self.lessons)) > 4 * _LESSONS

    def practise(self, answers: Iterable[Observation], most: int) -> bool:
        """Takes answers until a few are wrong. Says whether there is more to learn."""
        wrong, self.right = list[Observation](), []
        for number, seen in enumerate(answers):
            (wrong if self.guess.is_wrong(seen) else self.right).append(seen)
            most = min(most, number + _PATIENCE) if wrong else most
            if number >= most or len(wrong) >= _LESSONS:
                break
        return self.learn(wrong) or bool(wrong)

    def learn(self, wrong: list[Observation]) -> bool:
        """Without new wrong answers, it returns to old ones. Says whether the guess is better."""
        before, wrong = self.guess, sorted(wrong, key=_size)
        new = wrong[:: max(1, len(wrong) // _LESSONS)]
        self.lessons += [seen for seen in new if seen not in self.lessons]
        checks = self.right[:: 1 + len(self.right) // _CHECKS]
        self._misfits = {e: before.misfit(e) or 0 for e in [*new, *self.lessons[::-1], *checks]}
        while any(map(self.guess.is_wrong, new or self.lessons)):
            # New answers come cheaper than a long search, so that waits until nothing else helps.
            if not (better := self._better(thorough=self.guess is before)):
                break
            misfits = {e: self._misfit(better, e) for e in self._misfits}
            reasons = [e for e in misfits if misfits[e] < self._misfits[e]]
            self._reasons |= dict.fromkeys(_changed(self.guess.variant, better.variant), reasons)
            self.guess, self._misfits = better, misfits
        return self.guess is not before

    def simplify(self) -> None:
        """Takes back each change that no answer calls for."""
        guess, sifted = self.guess, Sifter(self.guess, self.right)

        def answers(name: str, plainer: Hypothesis) -> Iterator[Observation]:
            yield from chain(self._reasons.get(name, ()), self.lessons)
            yield from sifted(plainer)

        for name in _changed(self.start, guess.variant):
            for plainer in self._made(self.guess, [{name: getattr(self.start, name)}]):
                if is_idle(self.guess.variant, name) or (
                    not plainer.counts_more_than(guess)
                    and all(_is_as_good(plainer, guess, one) for one in answers(name, plainer))
                ):
                    self.guess = plainer

    def _better(self, thorough: bool) -> Hypothesis | None:
        self.budget.report("looking for rules that fit the answers")
        wrong, hopeful = list(filter(self.guess.is_wrong, self._misfits)), []
        searches = product((False, True), wrong[:_CLUES])
        fresh = [clue for clue in wrong if clue not in self._stubborn]
        for is_bold, clue in searches if thorough else product([False], fresh[:2]):
            for rank, other in enumerate(self._explaining(self.guess, clue, wrong, is_bold)):
                if (setback := self._setback(other, wrong)) is None:
                    return other
                hopeful += [(other, setback)] * (rank < 2)
            self._stubborn.add(clue)
        # An earlier change may have been wrong, so that the right one must take its place.
        old = (
            {name: getattr(self.start, name)} for name in _changed(self.start, self.guess.variant)
        )
        undone = ((other, wrong[0]) for other in self._made(self.guess, old))
        for first, clue in chain(hopeful[: 2 * _CLUES], undone) if thorough else ():
            for other in self._explaining(first, clue, wrong, False):
                if self._setback(other, wrong) is None:
                    return other
        return None

    def _explaining(
        self, guess: Hypothesis, clue: Observation, wrong: list[Observation], is_bold: bool
    ) -> list[Hypothesis]:
        """The changes that bring the guess nearer to one answer, the best for all of them first."""
        v, (now, is_about_turn) = guess.variant, guess.at_first_sight(clue)
        presets = (whole(source, v) for source in self.sources)
        single = chain(changes(v, self.sources, clue.exchange), presets)
        some = bold_changes(v, clue.exchange) if is_bold else single
        if self.is_seated and not is_bold:
            some = (change for change in some if "seating" not in change)
        if now is not None and "moves" in clue.exchange.answer:
            ours = guess.judge.expected(guess.as_read(clue))
            some = filter(partial(may_explain, clue.exchange, ours), some)
        nearer = [
            other
            for other in self._made(guess, filter(bears_on_turn, some) if is_about_turn else some)
            for misfit, _ in [other.at_first_sight(clue)]
            if (is_bold if misfit is None else misfit < (now or 0) - _NOISE)
        ]
        # Another board changes so much that it often seems nearer, so it must be just right.
        boards = self._made(guess, other_boards(self.start, clue.exchange))
        nearer += [other for other in boards if other.at_first_sight(clue)[0] == 0]

        def rank(other: Hypothesis) -> tuple[float, bool]:
            misfits = ((other.at_first_sight(e)[0], self._misfits[e]) for e in wrong[:_LESSONS])
            total = sum(old if new is None else new for new, old in misfits)
            return total, other.counts_more_than(guess)

        return sorted(nearer, key=rank)[:_MOST_TRIED] if len(nearer) > 1 else nearer

    def _made(self, guess: Hypothesis, some: Iterable[Change]) -> Iterator[Hypothesis]:
        return map(Hypothesis, applied(guess.variant, some))

    def _misfit(self, other: Hypothesis, seen: Observation) -> float:
        """To call a question impossible helps a little with a wrong answer, and spoils a right one
        a little: the engine may not check its questions."""
        misfit = other.misfit(seen)
        if misfit is None and self.guess.misfit(seen) is None:
            return self._misfits[seen]
        return 0.2 + 0.8 * self._misfits[seen] if misfit is None else misfit

    def _setback(self, other: Hypothesis, wrong: list[Observation]) -> Observation | None:
        """None if the other fits better on the whole, and else an answer that it fits worse."""
        gain, worse = 0.0, wrong[0]
        for number, seen in enumerate(dict.fromkeys([*wrong, *self._misfits]), 1):
            change = self._misfits[seen] - self._misfit(other, seen)
            gain, worse = gain + change, seen if change < -_NOISE else worse
            if number >= len(wrong) and gain <= _NOISE:
                return worse
        return None


def _changed(old: Variant, new: Variant) -> list[str]:
    return [name for name in OPTIONS if getattr(old, name) != getattr(new, name)]


def _is_as_good(one: Hypothesis, other: Hypothesis, seen: Observation) -> bool:
    """Whether the first fits the answer no worse, if the question is possible by the second."""
    ours, theirs = one.misfit(seen), other.misfit(seen)
    return theirs is None or (ours is not None and ours <= theirs)


def _size(seen: Observation) -> tuple[bool, int]:
    position, _, answer = seen.exchange
    return "moves" not in answer, sum(len(set(row)) for row in position.pieces)
