"""Learning the options of an engine on a known board.

We hold one guess. Each question is the reachable one that tells it from the most of its
neighbours that still fit. When an answer contradicts the guess, Z3 finds the nearest that fits.
"""

from collections.abc import Collection, Iterator
from itertools import islice
from typing import Any

import numpy as np

from rulespec.conformance.adapter import Ask
from rulespec.conformance.comparison import Exchange
from rulespec.conformance.examiner import Examiner
from rulespec.engines.proof.solver import solve
from rulespec.engines.search.machine import CHANCE, CHOICE, Machine
from rulespec.engines.search.playouts import Playouts
from rulespec.engines.system import Path
from rulespec.formats.logs import dice_in
from rulespec.game.position import Position
from rulespec.game.rules import COUNTERS
from rulespec.game.ruleset import Rules
from rulespec.game.scene import Scene
from rulespec.game.step import NOWHERE, Step
from rulespec.game.throw import Throw
from rulespec.game.variant import Variant
from rulespec.identification.hypotheses import Guess, Hypotheses
from rulespec.identification.probes import check_answered
from rulespec.support.budget import Budget
from rulespec.support.seeds import entropy
from rulespec.terms import Bool, all_of, any_of, count, implies, not_, where
from rulespec.terms.arrays import Array, Interpreter

MOST_QUESTIONS = 200
_CONFIRMATIONS = 3
_ENOUGH_TO_JUDGE = 12
_LANES = 1 << 17  # the size of one comparison of guesses


class Learner:
    def __init__(
        self, base: Variant, ask: Ask, steer: bool, budget: Budget, seed: int, known: list[Exchange]
    ) -> None:
        self.ask, self.steer, self.budget = ask, steer, budget
        self.space = Hypotheses(base)
        self.machine = Machine(self.space.model.system)
        self._rows = self.space.model.rows
        self._size = len(self._rows.flat())
        self.rng = np.random.default_rng(entropy(seed))
        self.home = self.guess = self.space.guess(base)
        self.exchanges: list[Exchange] = []
        self.fits: list[Bool] = []
        self._judges: list[Interpreter] = []
        self._reported: set[str] = set()
        self._asked: set[tuple[int, ...]] = set()
        self._most = MOST_QUESTIONS
        self.consider(known)

    def consider(self, exchanges: list[Exchange]) -> None:
        """Takes in answers to questions that others asked."""
        self._most += len(exchanges)
        for exchange in exchanges:
            self._refit(self._note(exchange))

    def survivors(self, agreed: list[Exchange]) -> list[Variant]:
        """The variants near the guess that fit our answers, and those on which it was right."""
        near = self.space.neighbours(self.guess)
        silent = self._fitting(near, agreed)
        both = [
            self._combined(one, other) for one in silent for other in near if other not in silent
        ]
        guesses = [*silent, *self._fitting(list(dict.fromkeys(both)), agreed)]
        return [self.space.variant(guess) for guess in dict.fromkeys(guesses)]

    def _fitting(self, guesses: list[Guess], agreed: list[Exchange]) -> list[Guess]:
        """Only what the engine really said counts here."""
        rules = self.space.rules
        rivals = [guess for guess in guesses if self.space.is_possible(guess)]
        agreed = [
            *(e for e in self.exchanges if e.fits(Rules(self.space.variant(self.guess)))),
            *agreed,
        ]
        positions = [rules.adopted(exchange.position) for exchange in agreed]
        columns = [
            [*p.flat(), rules.chance_at(p, e.roll)] for p, e in zip(positions, agreed, strict=True)
        ]
        for at in range(0, len(columns), 256):
            questions = np.array(columns[at : at + 256], self.machine.dtype).T
            if rivals:
                told_apart = self._told_apart(questions, rivals, self._reported)
                rivals = [r for r, row in zip(rivals, told_apart, strict=True) if not row.any()]
        return rivals

    def run(self) -> Variant:
        seen = set()
        while self.guess not in seen and len(self.exchanges) < self._most:
            if self._defended():
                seen.add(self.guess)
                self.guess = self._plainest(self.guess)
        self._cross_examine()
        return self.space.variant(self.guess)

    def _cross_examine(self) -> None:
        """One faulty answer can pass for a house rule, so each change must hold up a few times."""
        playouts = self._playouts()
        for plainer in self.space.reversions(self.guess, self.home):
            rival = _reverted(self.guess, plainer)
            if rival != self.guess and self.space.is_possible(rival):
                for question in islice(self._telling(playouts, [rival]), _CONFIRMATIONS):
                    self._put(*question)
                rows = np.array([self.guess, rival]).T
                fits = [tuple(np.broadcast_to(judge(rows)[0], 2)) for judge in self._judges]
                support, against = fits.count((True, False)), fits.count((False, True))
                if against > 0 and support <= _CONFIRMATIONS * against:
                    self.guess = rival

    def _misfits(self, guesses: list[Guess]) -> Array:
        """For each guess, how many of the answers it gets wrong."""
        rows, wrong = np.array(guesses).T, np.zeros(len(guesses), int)
        for judge in self._judges:
            wrong += np.logical_not(judge(rows)[0])
        return wrong

    def _rivals(self, guesses: list[Guess]) -> list[Guess]:
        """Those that fit the answers as well as ours."""
        ours, *theirs = self._misfits([self.guess, *guesses])
        return [guess for guess, misfits in zip(guesses, theirs, strict=True) if misfits <= ours]

    def _plainest(self, guess: Guess) -> Guess:
        """Takes back each change to the base that the answers do not call for."""
        for plainer in self.space.reversions(guess, self.home):
            rival = _reverted(guess, plainer)
            if self.space.is_possible(rival) and self._rivals([rival]):
                guess = rival
        return guess

    def _defended(self) -> bool:
        """Asks until no question tells the guess from a rival, or until an answer changes it."""
        playouts, near = self._playouts(), self.space.neighbours(self.guess)
        rivals = self._rivals(near)
        if not self._outlasts(playouts, rivals):
            return False
        # An option that changes nothing by itself may be why another seemed ruled out: three
        # tries with all in the yard, say, once a player with a packed goal got only one.
        ruled_out = [guess for guess in near if guess not in rivals]
        both = [self._combined(silent, other) for silent in rivals for other in ruled_out]
        return self._outlasts(playouts, self._rivals(list(dict.fromkeys(both))))

    def _combined(self, one: Guess, other: Guess) -> Guess:
        return tuple(
            b if a == ours else a for ours, a, b in zip(self.guess, one, other, strict=True)
        )

    def _outlasts(self, playouts: Playouts, rivals: list[Guess]) -> bool:
        """Asks what tells the guess from the rivals, and drops those that no longer fit."""
        for question in self._telling(playouts, rivals):
            if self._refit(self._put(*question)):
                return False
            rivals[:] = self._rivals(rivals)
        return True

    def _playouts(self) -> Playouts:
        start = self.machine.table([[*self.space.rules.opening.flat(), *self.guess]])
        return Playouts(self.machine, start, self.rng, self.budget)

    def _telling(self, playouts: Playouts, rivals: list[Guess]) -> Iterator[tuple[Array, Path]]:
        """New questions, each the best of a batch at telling our guess from the rivals left."""
        lanes = playouts.shuffled(self.rng, 60_000)
        while rivals and len(lanes) and len(self.exchanges) < self._most:
            size = max(64, _LANES // (len(rivals) + 1) // len(self.machine.system.choices))
            questions = self._questions(playouts.columns(lanes[: min(size, 2048)]))
            counters = self._reported | lacking_counters(self._reported)
            splits = self._told_apart(questions, rivals, counters).sum(axis=0)
            splits[[tuple(q) in self._asked for q in questions.T.tolist()]] = 0
            if splits.any():
                yield questions[:, splits.argmax()], playouts.path_to(lanes[splits.argmax()])
            else:
                lanes = lanes[len(splits) :]

    def _questions(self, columns: Array) -> Array:
        """Positions and faces. Some get two sixes: the engine may count them, though we do not."""
        questions = np.vstack([columns[: self._size], columns[CHANCE]])
        if not self.steer and self.space.variant(self.guess).third_six == "nothing":
            counters = [self._rows.counters[name] for name in self.space.rules.turn_counters]
            questions[self._rows.sixes, ::8] = 2 * (questions[counters, ::8].sum(axis=0) == 0)
        return questions

    def _told_apart(self, questions: Array, rivals: list[Guess], counters: set[str]) -> Array:
        """By rival and question, whether the answer would differ from that of our guess."""
        system, guesses = self.machine.system, self.machine.table([self.guess, *rivals])
        shape = len(system.inputs), len(rivals) + 1, len(system.choices), questions.shape[1]
        table = np.empty(shape, guesses.dtype)
        table[: self._size], table[CHANCE] = questions[:-1, None, None, :], questions[-1]
        table[self._size : CHANCE] = guesses[:, :, None, None]
        table[CHOICE] = np.array(system.choices)[:, None]
        self.budget.check()
        successors, listed, *_ = self.machine.step(table)
        counters = (counters & self._rows.counters.keys()) | {*self.space.rules.pending}
        shown = Position(
            self._rows.pieces, self._rows.turn, {n: self._rows.counters[n] for n in counters}
        )
        answers = np.concatenate([successors[shown.flat()] * listed, listed[None]])
        return np.asarray(np.any(answers[:, 1:] != answers[:, :1], axis=(0, 2)))

    def _put(self, question: Array, path: Path) -> int:
        self._asked.add(tuple(question.tolist()))
        rules = Rules(self.space.variant(self.guess))
        asked = self.space.rules.opening.refilled(question.tolist())
        # The sixes are sent even where the guess does not count them.
        position, roll = rules.adopted(asked), rules.roll_at(asked, int(question[-1]))
        position = position._replace(sixes=asked.sixes) if asked.sixes else position
        examiner = Examiner(rules, self.ask, self.steer)
        plies = examiner.engine.plies(path) if self.steer else None
        exchange = examiner.put(position, roll, plies)
        if plies and not examiner.is_right(exchange):
            exchange = (examiner.first_slip(plies) or [exchange])[0]
        return self._note(exchange)

    def _note(self, exchange: Exchange) -> int:
        """Records an answer. Returns how many the guess got wrong before it."""
        before = int(self._misfits([self.guess])[0])
        self.exchanges.append(exchange)
        if len(self.exchanges) >= _ENOUGH_TO_JUDGE and self.steer:
            check_answered([exchange.answer for exchange in self.exchanges], self.steer)
        if (moves := exchange.answer.get("moves")) is not None:
            self._reported.update(n for m in moves for n in self._rows.counters if n in m["next"])
            self.fits.append(_fits(self.space.rules, exchange))
            self._judges.append(Interpreter(self.space.model.selectors, self.fits[-1:]))
        return before

    def _refit(self, misfits: int) -> bool:
        """Changes the guess, if another gets no more than so many wrong where it does."""
        better = self._nearest(misfits) if self._misfits([self.guess])[0] > misfits else None
        self.guess = self._fewest_tries(better) if better else self.guess
        return better is not None

    def _fewest_tries(self, guess: Guess) -> Guess:
        """Too many would lead to positions that the engine refuses, which teaches nothing."""
        at = list(self.space.selectors).index(("tries", None))
        fewer = [(*guess[:at], tries, *guess[at + 1 :]) for tries in range(1, guess[at] + 1)]
        return fewer[int(self._misfits(fewer).argmin())]

    def _nearest(self, misfits: int) -> Guess | None:
        """A guess near ours under which no more answers are wrong than were before this one."""
        near = self.space.neighbours(self.guess)
        good = (self._misfits(near) <= misfits) & np.array(list(map(self.space.is_possible, near)))
        if good.any():
            return near[int(good.argmax())]
        selectors = list(self.space.selectors.values())
        fit = self.space.possible & (
            count(map(not_, self.fits)) <= misfits if misfits else all_of(self.fits)
        )
        changes = count(s != value for s, value in zip(selectors, self.guess, strict=True))
        for most in (2, 4, 12):
            self.budget.report("looking for rules that fit the answers")
            if isinstance(answer := solve(fit & (changes <= most), self.budget, 5), dict):
                return tuple(answer[selector.name] for selector in selectors)
        return None


def _reverted(guess: Guess, values: dict[int, int]) -> Guess:
    return tuple(values.get(index, value) for index, value in enumerate(guess))


def lacking_counters(reported: Collection[str]) -> set[str]:
    """An engine that reports any counter most likely reports these too, if it has them."""
    if not any(name in reported for name in COUNTERS):
        return set()
    return {"last_moved", "bonus"} - {*reported}


def _fits(rules: Rules, exchange: Exchange) -> Bool:
    """Under which options the engine's answer is right."""
    # An earlier guess may have asked with a bonus, which an engine without any ignores.
    bonus = where(rules.capture_bonus.on | rules.finish_bonus.on, exchange.position.bonus, 0)
    position = rules.adopted(exchange.position._replace(bonus=bonus))
    steps = Throw(Scene(rules, position), exchange.roll).steps()
    matches = [
        [step.allowed & _is(step, move) for step in steps] for move in exchange.answer["moves"]
    ]
    every_move_is_ours = all_of(map(any_of, matches))
    offered = [
        implies(step.allowed, any_of(row[i] for row in matches)) for i, step in enumerate(steps)
    ]
    return every_move_is_ours & all_of(offered)


def _is(step: Step, move: dict[str, Any]) -> Bool:
    after, theirs = step.after, dict.fromkeys(lacking_counters(move["next"]), 0) | move["next"]
    if list(map(len, theirs["pieces"])) != list(map(len, after.pieces)):
        return False
    ends = [NOWHERE if move.get(end) is None else move[end] for end in ("from", "to")]
    counters = [name for name in COUNTERS if type(theirs.get(name)) is int]
    if "pending" in theirs:
        left = [*(dice_in(theirs["pending"]) or ())[::-1], *[0] * len(step.rules.pending)]
        theirs |= dict(zip(step.rules.pending, left, strict=False))
        counters += step.rules.pending
    return all_of(
        [
            step.origin == ends[0],
            step.target == ends[1],
            after.turn == theirs["turn"],
            *(after.counter(name) == theirs[name] for name in counters),
            *(
                after.at(p, place) == row.count(place)
                for p, row in enumerate(theirs["pieces"])
                for place in set(row)
            ),
        ]
    )
