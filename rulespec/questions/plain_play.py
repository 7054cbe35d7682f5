"""One hasty random game on the executed rules. It meets most premises before NumPy would have loaded."""

from collections.abc import Iterator
from itertools import compress
from random import Random

from rulespec.game.play import Game, Played, throw_at
from rulespec.game.position import Position
from rulespec.game.ruleset import Rules
from rulespec.game.scene import Scene
from rulespec.questions.claims import Condition
from rulespec.support.budget import checkpoint

_STEPS = 100
_HASTE = 0.75  # how often the highest roll comes


class PlainPlay:
    """It is played only as far as a question needs."""

    def __init__(self, rules: Rules, start: Position[int], seed: int) -> None:
        self._game, self._random = Game(rules, start), Random(seed)
        self._found: dict[Condition, Game | None] = {}

    def first(self, condition: Condition) -> Game | None:
        """The game up to where it meets the condition."""
        if condition not in self._found:
            meeting = (game for game in self._beginnings() if condition.ends(game))
            self._found[condition] = next(meeting, None)
        return self._found[condition]

    def _beginnings(self) -> Iterator[Game]:
        for length in range(_STEPS + 1):
            checkpoint()
            if length > len(self._game.steps) and not self._play_on():
                return
            yield self._game.cut(length)

    def _play_on(self) -> bool:
        """With the front piece. False if the game is over."""
        rules, position, random = self._game.rules, self._game.position, self._random
        if Scene(rules, position).over:
            return False
        roll = rules.rolls.all[-1] if random.random() < _HASTE else rules.rolls.thrown(random)
        throw = throw_at(rules, position, rules.dictated(position) or roll)
        choices = compress(range(len(throw.distinct)), throw.distinct)
        step = throw.play(max(choices, key=lambda n: n % rules.board.pieces, default=0))
        self._game = self._game._replace(steps=(*self._game.steps, Played.of(step)))
        return True
