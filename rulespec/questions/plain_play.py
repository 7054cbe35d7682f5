"""One hasty random game on the executed rules. It meets most premises before NumPy has loaded."""

from collections.abc import Iterator
from itertools import chain, compress, islice
from random import Random

from rulespec.game.play import Game, Played, moves, rolls_at, throw_at
from rulespec.game.position import Position
from rulespec.game.ruleset import Rules
from rulespec.game.scene import Scene
from rulespec.questions.claims import Condition
from rulespec.support.budget import checkpoint

_STEPS, _SIDE_STEPS = 100, 300
#: How often the highest roll comes, for the first player and for the others.
_HASTE = 0.85, 0.4


class PlainPlay:
    """It is played only as far as a question needs."""

    def __init__(self, rules: Rules, start: Position[int], seed: int) -> None:
        self._game, self._random = Game(rules, start), Random(seed)
        self._found: dict[Condition, Game | None] = {}

    def first(self, condition: Condition) -> Game | None:
        """The game up to where it meets the condition."""
        if condition not in self._found:
            games = chain(self._beginnings(), islice(self._side_steps(), _SIDE_STEPS))
            meeting = (game for game in games if condition.ends(game))
            self._found[condition] = next(meeting, None)
        return self._found[condition]

    def _beginnings(self) -> Iterator[Game]:
        for length in range(_STEPS + 1):
            checkpoint()
            if length > len(self._game.steps) and not self._play_on():
                return
            yield self._game.cut(length)

    def _side_steps(self) -> Iterator[Game]:
        """What other rolls and moves would have done, the latest first."""
        rules, steps = self._game.rules, self._game.steps
        for length, position in reversed(list(enumerate(played.before for played in steps))):
            checkpoint()
            for roll in rolls_at(rules, position):
                for played in moves(rules, position, roll):
                    yield self._game._replace(steps=(*steps[:length], played))

    def _play_on(self) -> bool:
        """With the front piece. False if the game is over."""
        rules, position, random = self._game.rules, self._game.position, self._random
        if Scene(rules, position).over:
            return False
        is_hasty = random.random() < _HASTE[position.turn > 0]
        roll = rules.rolls.all[-1] if is_hasty else rules.rolls.thrown(random)
        throw = throw_at(rules, position, rules.dictated(position) or roll)
        choices = compress(range(len(throw.distinct)), throw.distinct)
        step = throw.play(max(choices, key=lambda n: n % rules.board.pieces, default=0))
        self._game = self._game._replace(steps=(*self._game.steps, Played.of(step)))
        return True
