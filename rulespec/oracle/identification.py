"""`identify`: which variant does an engine play?

We hold one guess. Each question is the reachable one that tells it from the most of its
neighbours that still fit. When an answer contradicts the guess, Z3 finds the nearest that fits.
"""

from typing import Any, NamedTuple

import numpy as np

from rulespec.budget import Budget
from rulespec.errors import quoted
from rulespec.explain import protocol_moves
from rulespec.notation import position_json
from rulespec.oracle.adapter import AdapterError, Ask
from rulespec.oracle.alternatives import Exchange, changed, other_boards
from rulespec.oracle.examiner import Examiner
from rulespec.oracle.hypotheses import Guess, Hypotheses
from rulespec.oracle.probes import probed
from rulespec.position import COUNTERS
from rulespec.proving.solver import solve
from rulespec.rules.scene import Scene
from rulespec.rules.settings import Rules
from rulespec.rules.step import NOWHERE, Choices, Step
from rulespec.search.machine import Machine
from rulespec.search.playouts import Playouts
from rulespec.terms import Bool, all_of, any_of, count, implies, not_
from rulespec.terms.arrays import Array, Interpreter
from rulespec.variants.loading import load_variant
from rulespec.variants.options import OPTIONS, Variant

MOST_QUESTIONS = 200
_LANES = 1 << 17  # the size of one comparison of guesses


class Identity(NamedTuple):
    base: Variant
    variant: Variant
    questions: int
    #: The answers that no option explains.
    unexplained: list[Exchange]

    @property
    def options(self) -> dict[str, Any]:
        """What to set on the base to get the engine's rules."""
        values = {option: getattr(self.variant, option) for option in OPTIONS}
        return {
            option: value for option, value in values.items() if value != getattr(self.base, option)
        }

    def to_json(self) -> dict[str, Any]:
        rules = Rules(self.variant)
        unexplained = [
            {
                "position": position_json(rules, position),
                "roll": roll,
                "expected": protocol_moves(rules, position, position.bonus or roll),
                "observed": answer.get("moves", answer),
            }
            for position, roll, answer in self.unexplained
        ]
        return {"options": self.options, "questions": self.questions, "unexplained": unexplained}


def identify(base: Variant, ask: Ask, steer: bool, budget: Budget, seed: int) -> Identity:
    questions = 0

    def counted(request: dict[str, Any]) -> Any:
        nonlocal questions
        questions += 1
        budget.report(f"asking question {questions}")
        return ask(request)

    board = probed(base, counted, steer)
    learner = _Learner(board, counted, steer, budget, seed, [])
    variant = learner.run()
    if (better := _better_board(board, variant, learner.exchanges)) is not None:
        learner = _Learner(better, counted, steer, budget, seed, learner.exchanges)
        variant = learner.run()
    answered = [
        exchange for exchange in learner.exchanges if exchange.answer.get("moves") is not None
    ]
    if not answered:
        refusal = quoted(learner.exchanges[0].answer["error"], 200)
        raise AdapterError(f"the engine refused every question: {refusal}")
    rules = Rules(variant)
    return Identity(base, variant, questions, [e for e in learner.exchanges if not e.fits(rules)])


def _better_board(base: Variant, guess: Variant, exchanges: list[Exchange]) -> Variant | None:
    """The board is not symbolic, so others are tried one by one on the answers so far."""

    def misfits(rules: Rules) -> int:
        return sum(not exchange.fits(rules) for exchange in exchanges)

    fewest, best = misfits(Rules(guess)), None
    for variant in (guess, base) if fewest else ():
        for change, rules in changed(variant, other_boards(base)):
            if (number := misfits(rules)) < fewest:
                fewest, best = number, change
    return None if best is None else load_variant(base, **best)


class _Learner:
    def __init__(
        self, base: Variant, ask: Ask, steer: bool, budget: Budget, seed: int, known: list[Exchange]
    ) -> None:
        self.ask, self.steer, self.budget = ask, steer, budget
        self.space = Hypotheses(base)
        self.machine = Machine(self.space.model)
        self.rng = np.random.default_rng(seed % 2**64)
        self.home = self.guess = self.space.guess(base)
        self.exchanges: list[Exchange] = []
        self.fits: list[Bool] = []
        self._judges: list[Interpreter] = []
        self._reported: set[str] = set()
        self._asked: set[tuple[int, ...]] = set()
        for exchange in known:
            self._learn(exchange)

    def run(self) -> Variant:
        seen = set()
        while self.guess not in seen and len(self.exchanges) < MOST_QUESTIONS:
            guess = self.guess
            if self._defended():
                seen.add(guess)
                self.guess = self._plainest(guess)
        return self.space.variant(self.guess)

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
        """Gives each option its value in the base, where the answers allow."""
        options = [option for option, _ in self.space.selectors]
        for option in dict.fromkeys(options):
            plainer = tuple(
                h if o == option else g for o, g, h in zip(options, guess, self.home, strict=True)
            )
            if plainer != guess and self._rivals([plainer]):
                guess = plainer
        return guess

    def _defended(self) -> bool:
        """Asks until no question tells the guess from a rival, or until an answer changes it."""
        guess = self.guess
        start = np.array([[*self.space.rules.opening.flat(), *guess]], self.machine.dtype).T
        playouts = Playouts(self.machine, start, self.rng, self.budget)
        rivals, lanes = (
            self._rivals(self.space.neighbours(guess)),
            playouts.shuffled(self.rng, 60_000),
        )
        while rivals and len(lanes) and len(self.exchanges) < MOST_QUESTIONS:
            size = max(64, _LANES // (len(rivals) + 1) // len(self.space.model.options.walks))
            questions = self._questions(playouts.columns(lanes[:size]))
            splits = self._told_apart(questions, rivals).sum(axis=0)
            splits[[tuple(q) in self._asked for q in questions.T.tolist()]] = 0
            if splits.any():
                best = int(splits.argmax())
                self._put(questions[:, best], playouts.path_to(lanes[best]))
                if self.guess != guess:
                    return False
                rivals = self._rivals(rivals)
            lanes = lanes[size:]
        return True

    def _questions(self, columns: Array) -> Array:
        """Positions and faces. Some get two sixes: the engine may count them, though we do not."""
        state = len(self.space.model.state)
        questions = np.vstack([columns[:state], columns[-2:-1]])
        if not self.steer and self.space.variant(self.guess).third_six == "nothing":
            sixes = state - len(COUNTERS) + COUNTERS.index("sixes")
            questions[sixes, ::8] = 2 * (
                questions[state - len(COUNTERS) :, ::8][: len(COUNTERS)].sum(axis=0) == 0
            )
        return questions

    def _told_apart(self, questions: Array, rivals: list[Guess]) -> Array:
        """By rival and question, whether the answer would differ from that of our guess."""
        guesses = np.array([self.guess, *rivals], self.machine.dtype).T
        state, choices = len(questions) - 1, len(self.space.model.options.walks)
        table = np.empty(
            (len(self.machine.inputs), len(rivals) + 1, choices, questions.shape[1]), guesses.dtype
        )
        table[:state], table[-2] = questions[:-1, None, None, :], questions[-1]
        table[state:-2], table[-1] = guesses[:, :, None, None], np.arange(choices)[:, None]
        self.budget.check()
        outcomes = self.machine.stepper(table.reshape(len(table), -1)).reshape(-1, *table.shape[1:])
        shown = [
            *range(state - len(COUNTERS)),
            *(state - len(COUNTERS) + COUNTERS.index(n) for n in self._reported),
        ]
        listed = outcomes[-2]
        answers = np.concatenate([outcomes[shown] * listed, listed[None]])
        return np.asarray(np.any(answers[:, 1:] != answers[:, :1], axis=(0, 2)))

    def _put(self, question: Array, path: list[tuple[int, int]]) -> None:
        self._asked.add(tuple(question.tolist()))
        rules = Rules(self.space.variant(self.guess))
        position = rules.opening.refilled(question.tolist())
        roll = position.bonus or int(question[-1])
        examiner = Examiner(rules, self.ask, self.steer)
        plies = examiner.engine.plies(path) if self.steer else None
        exchange = examiner.put(position, roll, plies)
        if plies and not examiner.is_right(exchange):
            exchange = (examiner.first_slip(plies) or [exchange])[0]
        self._learn(exchange)

    def _learn(self, exchange: Exchange) -> None:
        self.exchanges.append(exchange)
        moves = exchange.answer.get("moves")
        if moves is None:
            return
        self._reported.update(name for move in moves for name in COUNTERS if name in move["next"])
        before = self._misfits([self.guess])[0]
        self.fits.append(_fits(self.space.rules, exchange))
        self._judges.append(Interpreter(self.space.model.selectors, self.fits[-1:]))
        if self._misfits([self.guess])[0] > before:
            self.guess = self._nearest(int(before)) or self.guess

    def _nearest(self, misfits: int) -> Guess | None:
        """A guess near ours under which no more answers are wrong than were before this one."""
        near = self.space.neighbours(self.guess)
        is_possible = Interpreter(self.space.model.selectors, [self.space.possible])
        good = (self._misfits(near) <= misfits) & is_possible(np.array(near).T)[0]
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


def _fits(rules: Rules, exchange: Exchange) -> Bool:
    """Under which options the engine's answer is right."""
    options = Choices(Scene(rules, exchange.position), exchange.roll)
    steps = [options.play(choice) for choice in range(len(options.walks))]
    matches = [
        [step.allowed & _is(step, move) for step in steps] for move in exchange.answer["moves"]
    ]
    every_move_is_ours = all_of(map(any_of, matches))
    offered = [
        implies(step.allowed, any_of(row[i] for row in matches)) for i, step in enumerate(steps)
    ]
    return every_move_is_ours & all_of(offered)


def _is(step: Step, move: dict[str, Any]) -> Bool:
    after, theirs = step.after, move["next"]
    if list(map(len, theirs["pieces"])) != list(map(len, after.pieces)):
        return False
    ends = [NOWHERE if move.get(end) is None else move[end] for end in ("from", "to")]
    counters = [name for name in ("turn", *COUNTERS) if type(theirs.get(name)) is int]
    return all_of(
        [
            step.origin == ends[0],
            step.target == ends[1],
            *(getattr(after.position, name) == theirs[name] for name in counters),
            *(
                after.at(p, place) == row.count(place)
                for p, row in enumerate(theirs["pieces"])
                for place in set(row)
            ),
        ]
    )
