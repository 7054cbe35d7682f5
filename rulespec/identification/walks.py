"""Cheap questions for learning: a few steps by a hypothesis, while the engine goes along."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import count
from random import Random

from rulespec.conformance.adapter import Ask
from rulespec.conformance.comparison import Exchange, ends_of
from rulespec.conformance.examiner import Examiner
from rulespec.game.board import START, YARD
from rulespec.game.play import Ply, named
from rulespec.game.position import Position
from rulespec.game.rolls import Roll, faces_of
from rulespec.game.scene import Scene
from rulespec.identification.hypotheses import Hypothesis, Observation
from rulespec.support.errors import InputError

_LONGEST_TURN = 24
_GROWTH = 10  # positions after which one more piece may be on the board


class Walker:
    def __init__(self, leader: Hypothesis, ask: Ask, steer: bool, random: Random) -> None:
        self.leader, self.rules, self.random = leader, leader.rules, random
        self.examiner = Examiner(leader.rules, ask, steer)
        self.examiner.judge, self.examiner.engine = leader.judge, leader.judge.engine

    def put(self, position: Position[int], roll: Roll, plies: list[Ply] | None) -> Observation:
        seen = Observation(self.examiner.put(position, roll, plies))
        if self.examiner.steer and plies and self.leader.is_wrong(seen):
            at = self.rules.opening
            seen.turn = at, []
            for ply in plies:
                at = self.examiner.engine.after([ply], at)
                seen.turn[1].append(ply)
                if at.turn != seen.turn[0].turn:
                    seen.turn = at, []
        return seen

    def games(self) -> Iterator[Observation]:
        while True:
            yield from self._walk(self.rules.opening, None, 4 * self.rules.board.total_way)

    def turns(self, players: Sequence[int]) -> Iterator[Observation]:
        """Single turns of these players from made-up positions, the simplest first."""
        for number in count():
            roll = self.random.choice(self.rules.rolls.all)
            start = self.rules.opening
            with suppress(InputError):
                start = self._made_up(
                    self.random.choice(players),
                    roll,
                    self.random.randint(0, min(7, number // _GROWTH)),
                )
            if start is not self.rules.opening or number % 50 == 0:
                yield from self._walk(start, roll, _LONGEST_TURN)

    def _walk(
        self, start: Position[int], thrown: Roll | None, length: int
    ) -> Iterator[Observation]:
        position, plies, random, is_game = start, list[Ply](), self.random, thrown is None
        while len(plies) < length and (is_game or position.turn == start.turn):
            # Rolls repeat often, so that third sixes and last tries come up.
            if thrown is None or (plies and random.random() < 0.3):
                thrown = random.choice(self.rules.rolls.all)
            roll = self.rules.dictated(position) or thrown
            if not (moves := self.examiner.expected(Exchange(position, roll, None))):
                return
            seen = self.put(position, roll, plies)
            # An engine may refuse a position that we made up.
            if "moves" in seen.exchange.answer or plies or start is self.rules.opening:
                yield seen
            if self.leader.is_wrong(seen):
                return
            move = random.choice(moves)
            if self.examiner.steer:  # of moves with the same ends, a step means the first
                move = next(other for other in moves if ends_of(other) == ends_of(move))
            uses = tuple(move["uses"]) if "uses" in move else None
            plies.append(named(Ply(roll, *ends_of(move)), uses=uses))
            try:
                after = self.leader.read(move["next"])
            except InputError:
                return
            position, thrown = after, thrown if after.turn == position.turn else None

    def _made_up(self, turn: int, roll: Roll, others: int) -> Position[int]:
        """A piece to move, and others where they matter to it. No game need reach this."""
        board, random = self.rules.board, self.random
        face = random.choice(faces_of(roll))
        rows = [self._idle() for _ in board.players]
        anywhere = [random.randint(START, board.last) for _ in range(4)]
        last_free = board.last if board.has_finish else board.last - board.pieces + 1
        late = [board.last - random.randint(0, 8), max(START, last_free - face)]
        origin = random.choice([YARD, START, *late, *anywhere])
        end = origin + face if origin or self.rules.variant.entry == "walk" else START
        spots = [origin, origin, end, end, end, end, end - 1, origin - face, START, anywhere[0]]
        placed = [(turn, origin)]
        for _ in range(others):
            player, spot = random.choice([turn, *board.players]), random.choice(spots)
            if player != turn and board.on_track(spot):
                path, field = board.path(player), board.path(turn)[spot - 1]
                spot = path.index(field) + 1 if field in path else YARD
            placed.append(random.choice([(player, spot), (player, spot), placed[-1]]))
        for player, place in placed:
            before = rows[player]
            rows[player] = [*before[1:], place]
            try:
                self.leader.read({"pieces": rows, "turn": turn})
            except InputError:
                rows[player] = before
        position = self.leader.read({"pieces": rows, "turn": turn})
        return self.rules.opening if Scene(self.rules, position).over else position

    def _idle(self) -> list[int]:
        """A player's pieces, in the yard or home."""
        board = self.rules.board
        home = self.random.choice([0, 0, 0, self.random.randint(0, board.pieces), board.pieces])
        if home == board.pieces and not (self.rules.variant.teams or self.rules.variant.play_on):
            home -= 1
        places = [board.last - (0 if board.has_finish else n) for n in range(home)]
        return [YARD] * (board.pieces - home) + places[::-1]
