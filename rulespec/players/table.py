"""A game between people and strategies: the dice, the record, and storing it."""

from collections.abc import Iterable, Sequence
from math import inf
from random import Random
from typing import TYPE_CHECKING, cast

from rulespec.formats.logs import read_log, save_game
from rulespec.formats.replaying import judge
from rulespec.game.play import Game, Played, throw_at
from rulespec.game.rolls import Roll
from rulespec.game.scene import Scene, winner
from rulespec.game.variant import Variant
from rulespec.players.strategies import Strategy, resolved, vet_strategy
from rulespec.support.budget import Budget
from rulespec.support.caching import cached
from rulespec.support.errors import InputError
from rulespec.support.files import PathLike
from rulespec.terms import highest
from rulespec.variants.checking import rules_for
from rulespec.variants.loading import DEFAULT, resolved_rules, varied
from rulespec.variants.validation import name_of

if TYPE_CHECKING:
    from rulespec.players.advising import Advice, Adviser

HUMAN = "human"


class Table:
    """`seats` has, for each player, "human" or a strategy's name or expression.

    Each roll follows from the seed and its number, so undoing a move does not change the dice.
    """

    def __init__(
        self, game: Game, seats: Sequence[str], seed: int, own: Iterable[Strategy] = ()
    ) -> None:
        self.game, self.rules, self.seed = game, game.rules, seed
        self.seats = [HUMAN if name_of(seat) == HUMAN else seat for seat in seats]
        #: Each round of the roll-off: the faces, by player.
        self.opening_rolls: list[dict[int, int]] = []
        own = list(own)
        self.strategies = {
            seat: resolved(seat, own, [HUMAN]) for seat in self.seats if seat != HUMAN
        }
        for entry in self.strategies.values():
            vet_strategy(self.rules, entry, game.start)

    def roll_off(self) -> None:
        """All roll, and the highest again until one is left, who becomes the one to begin."""
        dice, rounds = Random(f"{self.seed} roll-off"), []
        left = list(range(len(self.seats)))
        while len(left) > 1 and len(self.rules.faces) > 1:
            rounds.append({seat: dice.choice(self.rules.variant.die) for seat in left})
            left = [seat for seat in left if rounds[-1][seat] == max(rounds[-1].values())]
        shift = left[0] - self.game.start.turn
        self.seats = self.seats[shift:] + self.seats[:shift]
        renumbered = [
            {(seat - shift) % len(self.seats): face for seat, face in r.items()} for r in rounds
        ]
        self.opening_rolls = renumbered

    @property
    def winner(self) -> int | None:
        """Once the game is over. Where players play on, it is the first to have finished."""
        if self.rules.variant.play_on and self.is_over:
            return self.game.ranking[0][0]
        return winner(self.rules, self.game.position)

    @property
    def is_over(self) -> bool:
        return bool(Scene(self.rules, self.game.position).over)

    @property
    def is_humans_turn(self) -> bool:
        return self.seats[self.game.position.turn] == HUMAN

    @property
    def roll(self) -> Roll:
        due = self.rules.dictated(self.game.position)
        return due or self.rules.rolls.thrown(self._random("roll"))

    def _random(self, purpose: str) -> Random:
        return Random(f"{self.seed} {purpose} {len(self.game.steps)}")

    def computers_move(self) -> Played:
        throw = throw_at(self.rules, self.game.position, self.roll)
        steps = throw.steps()
        score = self.strategies[self.seats[self.game.position.turn]].scored
        is_best = highest(throw.distinct, list(map(score, steps)))
        best = [step for step, ok in zip(steps, is_best, strict=True) if ok]
        return Played.of(self._random("choice").choice(best or steps))

    def hint(self) -> "Advice":
        """The moves for the roll, the best first. An opponent's saved table is used for it too."""
        with Budget(inf) as budget:
            return self._adviser.advise(self.game.position, self.roll, budget)

    @cached
    def _adviser(self) -> "Adviser":
        from rulespec.players.advising import Adviser

        tables = [entry for entry in self.strategies.values() if entry.table]
        return Adviser(self.rules, tables[:1], 1, self.seed)

    def play(self, played: Played) -> None:
        self.game = self.game._replace(steps=(*self.game.steps, played))

    def undo(self) -> bool:
        """Goes back to the last choice that a person had, if there was one."""
        for length, played in reversed(list(enumerate(self.game.steps))):
            if self.seats[played.before.turn] == HUMAN and cast(int, played.step.choices) > 1:
                self.game = self.game.cut(length)
                return True
        return False

    def save(self, path: PathLike) -> None:
        variant = self.rules.variant
        about = {"variant": variant.name, "rules": resolved_rules(variant)}
        save_game(path, self.game, **about, seats=self.seats, seed=self.seed)

    @staticmethod
    def resume(path: PathLike, own: Iterable[Strategy] = ()) -> "Table":
        log = read_log(path)
        name, options, seats, seed = map(log.header.get, ("variant", "rules", "seats", "seed"))
        if not (isinstance(options, dict) and isinstance(seats, list) and type(seed) is int):
            raise InputError(f"{path} was not saved by `play`; to look at it, use `replay`")
        rules = rules_for(Variant(vars(varied(DEFAULT, (), options)) | {"name": str(name)}))
        if len(seats) != len(rules.board.players) or not all(isinstance(s, str) for s in seats):
            raise InputError(f"{path} must name one seat for each player")
        game, fault = judge(rules, log)
        if fault:
            raise InputError(f"step {fault.number} of {path} is illegal. {fault.sentence()}")
        return Table(game, seats, seed, own)
