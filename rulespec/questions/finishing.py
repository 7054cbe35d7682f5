"""The question whether a game can always still come to its end.

If it cannot, there is a trap: positions that no step leaves, and in which no game is over. The
proof that no game ends from one position gives such a set, and then any game into it will do.
"""

from collections.abc import Callable, Generator, Iterator
from contextlib import nullcontext, suppress
from functools import partial
from math import inf
from typing import NamedTuple, TypeVar

import numpy as np

from rulespec.engines.efforts import MOST_LISTED
from rulespec.engines.liveness import Doomed, Liveness
from rulespec.engines.proof.induction import Proof, stated
from rulespec.engines.proof_tactics import ProofTactics
from rulespec.game.play import Game, follow
from rulespec.game.position import Position
from rulespec.game.scene import Scene
from rulespec.questions.asking import TIMED_OUT, Blocker, GameExplorer, Outcome, Question
from rulespec.questions.claims import Condition
from rulespec.support.caching import cached
from rulespec.support.errors import OutOfTime
from rulespec.terms import Bool, all_of, not_
from rulespec.terms.arrays import Array

_SOON_LISTED = 100_000
_RANKINGS = 24  # attempts with Z3
_SUSPECTS = 3  # positions of one kind that are looked into
_TACTICS = 8  # for a question about a position that may not even matter

_FROM_THERE = "listing the positions that can follow"

T = TypeVar("T")
#: Work that pauses after each tactic, so that other questions get their turn.
_Work = Generator[None, None, T]


class _Trapped(NamedTuple):
    game: Game
    #: That none ends from there.
    proof: Proof
    #: For all traps, where only a listing can tell: a shorter game may lead into another.
    at_least: int = 0


class Finishing(Question):
    """Can a game come to where none goes on to meet the condition?

    Such a game is "found", with the proof that none ends from there.
    """

    def __init__(self, explorer: GameExplorer, condition: Condition, effort: float | None) -> None:
        super().__init__(explorer, condition, effort=effort)
        self.liveness = Liveness(explorer.forked(), condition.goal(explorer.model).term)
        self._steps, self._looked_into = self._work(), 0

    @cached
    def _early_proof(self) -> Proof | None:
        """By the likeliest rankings. It leaves the other questions' explorer alone."""
        liveness = self.liveness
        if (proof := liveness.plain_proof()) or self.explorer.is_small:
            return proof
        ranking = liveness.next_ranking()
        return liveness.proof_of(ranking) if ranking else None

    def try_plain_proof(self) -> None:
        with self.explorer.budget.share():
            _ = self._early_proof

    def answer(self, tactics: float = inf) -> Outcome:
        budget = self.explorer.budget
        try:
            with budget.share() if tactics < inf else nullcontext():
                while self.outcome is None and tactics > 0:
                    tactics -= 1
                    next(self._steps)
        except StopIteration as end:
            self.outcome = end.value
        except OutOfTime:
            # If only its share is over, it begins again with all that it has learned.
            self._steps, self.outcome = self._work(), TIMED_OUT if budget.left <= 0 else None
        return self.outcome or Outcome("unknown")

    def _work(self) -> _Work[Outcome]:
        for tactic in self._plan():
            result = yield from tactic
            if isinstance(result, Proof):
                return Outcome("unreachable", proof=result)
            if result:
                return Outcome("found", result.game, result.proof, at_least=result.at_least)
            yield
        return Outcome("unknown", blocker=self._blocker())

    def _blocker(self) -> Blocker | None:
        """Where the first ranking that fitted all random games failed."""
        for sample in self.liveness.plausibly_stuck()[:1]:
            [position], rules = self._positions(sample.states), self.explorer.rules
            return Blocker(position, rules.roll_at(position, min(rules.rolls.odds)))
        return None

    def _plan(self) -> Iterator[_Work[Proof | _Trapped | None]]:
        is_small = self.explorer.is_small
        yield _at_once(lambda: self._early_proof)
        if is_small:
            yield self._by_listing(_SOON_LISTED)
        yield self._among(self._ends_of_games())
        yield self._by_rankings(3)
        if is_small:
            yield self._by_listing(MOST_LISTED)
        yield self._by_rankings(_RANKINGS)

    def _by_rankings(self, most: int) -> _Work[Proof | _Trapped | None]:
        """A position that is stuck under a ranking may well be in a trap."""
        liveness = self.liveness
        for _ in range(most):
            ranking = liveness.next_ranking()
            if ranking and (proof := liveness.proof_of(ranking)):
                return proof
            fresh = liveness.stuck[self._looked_into :]
            if not (ranking or fresh):
                break
            yield
            for sample in fresh:
                if trapped := (yield from self._among(sample.states)):
                    return trapped
                self._looked_into += 1
        return None

    def _by_listing(self, most: int) -> _Work[Proof | _Trapped | None]:
        result = self.liveness.by_listing(most)
        if not isinstance(result, Doomed):
            return result
        game = follow(self.explorer.rules, self.explorer.model.start, result.path)
        proof = yield from self._never_ends(game.position, inf)
        return proof and _Trapped(game, proof, len(game.steps))

    def _ends_of_games(self) -> Array:
        """Of those that other questions found, and of random ones."""
        explorer = self.explorer
        found = [explorer.machine.table([game.position.flat()]) for game in explorer.games]
        return np.concatenate([*found, self.liveness.explorer.playouts.ends()], axis=1)

    def _among(self, states: Array) -> _Work[_Trapped | None]:
        """Looks for a trap around any of these states."""
        for position in self._positions(self.liveness.hopeless(states))[:_SUSPECTS]:
            if trapped := (yield from self._around(position)):
                return (yield from self._earlier(trapped))
        return None

    def _earlier(self, trapped: _Trapped) -> _Work[_Trapped]:
        """A game is often lost to its end well before the trap that was proved. The trap around
        the first such position is mostly wider, and so nearer to the opening."""
        with suppress(OutOfTime):
            while lost := (yield from self._lost_in(trapped.game)):
                trapped = lost
                wider = yield from self._into_trap(lost.proof)
                if not (wider and len(wider.game.steps) < len(lost.game.steps)):
                    break
                trapped = wider
        return trapped

    def _lost_in(self, game: Game) -> _Work[_Trapped | None]:
        """A shorter beginning of the game, after which it is proved that none ends."""
        if not game.steps:
            return None
        positions = [played.before for played in game.steps]
        table = self.explorer.machine.table([position.flat() for position in positions])
        suspects = self._positions(self.liveness.hopeless(table))
        for position in suspects[:: 1 + len(suspects) // _SUSPECTS]:
            if proof := (yield from self._never_ends(position, _TACTICS)):
                return _Trapped(game.cut(positions.index(position)), proof)
        return None

    def _positions(self, states: Array) -> list[Position[int]]:
        return list(dict.fromkeys(map(self.explorer.model.position, states.T.tolist())))

    def _around(self, position: Position[int]) -> _Work[_Trapped | None]:
        proof = yield from self._never_ends(position, _TACTICS)
        return proof and (yield from self._into_trap(proof))

    def _never_ends(self, position: Position[int], tactics: float) -> _Work[Proof | None]:
        """Lemmas come before a listing: they say why, and make a wider trap."""
        explorer = self.explorer.starting_at(position)
        if proof := ProofTactics(explorer, self.condition.goal(explorer.model)).with_guesses():
            return proof
        question = Question(explorer, self.condition, short=False, effort=0)
        proof = (yield from _stepwise(question, tactics)).proof
        return proof._replace(method=_FROM_THERE) if proof and proof.is_listing else proof

    def _into_trap(self, proof: Proof) -> _Work[_Trapped | None]:
        """A game into the invariant of the proof. That there is none is a lemma for rankings."""
        trap = all_of(lemma.fact() for lemma in proof.invariant)
        condition = Condition(partial(self._is_in, trap), False)
        question = Question(self.explorer, condition, effort=self.effort)
        outcome = yield from _stepwise(question, 2 * _TACTICS)
        if outcome.game:
            return _Trapped(outcome.game, proof)
        if outcome.proof:
            text = " and ".join(lemma.text for lemma in proof.lemmas) or "it could never end"
            never = stated(f"no game gets to certain positions in which {text}", not_(trap))
            self.liveness.learned += [never, *outcome.proof.lemmas]
        return None

    def _is_in(self, trap: Bool, scene: Scene) -> Bool:
        is_in: Bool = self.explorer.system.at(scene.position.flat())(trap)
        return is_in


def _at_once(tactic: Callable[[], T]) -> _Work[T]:
    yield from ()
    return tactic()


def _stepwise(question: Question, tactics: float) -> _Work[Outcome]:
    outcome = question.answer(tactics=1)
    while question.outcome is None and tactics > 1:
        yield
        outcome, tactics = question.answer(tactics=1), tactics - 1
    if outcome.timed_out and question.explorer.budget.left <= 0:
        raise OutOfTime
    return outcome
