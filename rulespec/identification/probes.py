"""The first questions of `identify`: on the dice, the opening and the seats."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any

from rulespec.conformance.adapter import AdapterError, Ask, steering_hint
from rulespec.game.board import YARD, board_of
from rulespec.game.notation import position_json
from rulespec.game.options import MAX_FACE
from rulespec.game.ruleset import Rules
from rulespec.game.variant import Variant
from rulespec.identification.rivals import Change, applied, whole
from rulespec.support.errors import InputError, quoted
from rulespec.variants.loading import load_variant

_PLAIN_REQUESTS = 24


class Probes:
    """`variant` is the base with what they have found so far."""

    def __init__(self, base: Variant, sources: list[Variant], ask: Ask, steer: bool) -> None:
        self.variant, self.sources, self.ask, self.steer = base, sources, ask, steer
        #: What cannot be seen, and is taken from a preset.
        self.assumed = ["odds"]

    def run(self) -> None:
        if not self._find_opening():
            self.assumed.append("opening")
        self._find_dice()
        if not self.steer:
            track, v = board_of(self.variant).track, self.variant
            lone = [
                {n % v.players: track - 7 * n % max(1, track - 1)} for n in range(_PLAIN_REQUESTS)
            ]
            check_answered([self._at(places, max(v.die)) for places in lone], self.steer)
            self._find_seating()

    def _set(self, **options: Any) -> None:
        """Rules of the base that contradict what was found give way to plainer ones."""
        v = self.variant
        plain: Change = {}
        if options.get("players", v.players) != v.players:
            plain |= {"teams": [], "seating": []}
        if options.get("dice", v.dice) != v.dice:
            plain |= {"doubles_play": "once", "again_needs": "any", "sum_for": []}
        stacks = {"own_landing": "stack", "two_per_field": False, "goal_kind": "finish"}
        ways = [{}, *({key: stacks[key]} for key in stacks), stacks, whole(load_variant(), v)]
        ways.append(ways[-1] | stacks | {"start_blocks": False})
        if any(getattr(v, key) != value for key, value in options.items()):
            found = next(applied(v, (way | plain | options for way in ways)), None)
            if found is None:
                raise InputError(f"the engine does not fit the board of {v.name}: it has {options}")
            self.variant = found

    def _find_opening(self) -> bool:
        """An empty game shows it. Not every engine takes one."""
        v, moves = self.variant, []
        try:
            for dice in dict.fromkeys([v.dice, 1, 2, 3]):
                answers = [self.ask({"game": [], "roll": _roll(f, dice)}) for f in {*v.die, 1}]
                if moves := [move for answer in answers for move in answer.get("moves", ())]:
                    break
        except AdapterError:  # an adapter for positions alone may well crash
            return False
        # A first move may capture, so look at them all.
        placings = [m["next"]["pieces"] for m in moves if len(m["next"]["pieces"]) > 1]
        if placings:
            found: dict[str, Any] = {"players": len(placings[0]), "pieces": len(placings[0][0])}
            last = tuple(max((sorted(rows[-1]) for rows in placings), key=sum))
            if not v.opening or (last != Rules(v).opening.pieces[-1] and max(last) <= 1):
                out = max(row.count(1) for rows in placings for row in rows[1:])
                found |= {"start_out": out, "opening": None}
            self._set(**found)
        return bool(placings)

    def _find_dice(self) -> None:
        v, rules = self.variant, Rules(self.variant)
        where: dict[str, Any] = {"position": position_json(rules, rules.opening)}
        where = {"game": []} if self.steer else where

        def takes(face: int, dice: int) -> bool:
            return "moves" in self.ask(where | {"roll": _roll(face, dice)})

        # Only an engine that refuses impossible rolls can be asked for its die.
        if takes(MAX_FACE + 1, v.dice):
            self.assumed.append("die")
            return None
        for dice in dict.fromkeys([v.dice, 1, 2, 3]):
            if faces := [face for face in range(MAX_FACE + 1) if takes(face, dice)]:
                if faces[0] == 0 and 0 not in v.die and takes(-1, dice):
                    del faces[0]  # it only looks for rolls that are too high
                known = (s.die for s in self.sources if set(s.die) == set(faces))
                named = {"again_on": v.again_on, "enter_on": v.enter_on} if dice == 1 else {}
                kept = {key: tuple(f for f in old if f in faces) for key, old in named.items()}
                return self._set(dice=dice, die=next(known, tuple(faces)), **kept)
        error = quoted(self.ask(where | {"roll": _roll(v.die[0], v.dice)}).get("error"), 200)
        hint = steering_hint(self.steer)
        raise AdapterError(f"the engine refuses the opening with every roll: {error}.{hint}")

    def _at(self, places: dict[int, int], face: int) -> Any:
        """The answer with one piece each of some players, of whom the first is to move."""
        v = self.variant
        rows = [[YARD] * (v.pieces - 1) + [places.get(p, YARD)] for p in range(v.players)]
        position = {"pieces": rows, "turn": next(iter(places))}
        return self.ask({"position": position, "roll": _roll(face, v.dice)})

    def _find_seating(self) -> None:
        """Each player is put where player 0 would capture it, were it on this seat or that."""
        board = board_of(self.variant)
        seating = list(board.seating)
        for player in board.players[1:]:
            for seat, _ in Counter(self._seats_hit(player, seating[0])).most_common(1):
                swap = {seat: seating[player], seating[player]: seat}
                seating = [swap.get(other, other) for other in seating]
        if seating != list(board.seating):
            self._set(seating=seating)

    def _seats_hit(self, player: int, first: int) -> Iterator[int]:
        board, face = board_of(self.variant), min(filter(None, self.variant.die), default=0)
        ends = range(face + 1, board.track + 1, 1 + board.track // 8)
        for end, (seat, path) in product(ends, enumerate(board.paths)):
            if seat != first and (field := board.paths[first][end - 1]) in path:
                answer = self._at({0: end - face, player: path.index(field) + 1}, face)
                rows = [move["next"]["pieces"][player:][:1] for move in answer.get("moves", ())]
                yield from [seat] * ([[YARD] * board.pieces] in rows)

    def refuses_winner(self, guess: Variant) -> bool:
        """With two sides, all that `play_on` changes is that no position names a winner."""
        board = board_of(guess)
        if self.steer or len(board.sides) > 2:
            return False
        home = [board.last - n * (not board.has_finish) for n in range(board.pieces)]
        rows = [home if p in board.sides[0] else [YARD] * board.pieces for p in board.players]
        over = {"pieces": rows, "turn": board.sides[0][0]}
        plain, named = self._with(over, {"winner": over["turn"]}, _roll(guess.die[0], guess.dice))
        return "moves" in plain and "moves" not in named

    def bonuses(self, guess: Variant) -> Iterator[Change]:
        """If the engine plays a bonus that it does not report, that passes for another roll."""
        if guess.again_after and not (self.steer or guess.capture_bonus or guess.finish_bonus):
            rows = [[YARD] * (guess.pieces - 1) + [int(p == 0)] for p in range(guess.players)]
            for size in range(1, MAX_FACE + 1):
                plain, told = self._with({"pieces": rows, "turn": 0}, {"bonus": size}, size)
                if "moves" in told and told != plain:
                    yield from ({"capture_bonus": size}, {"finish_bonus": size})
                    return

    def _with(self, position: dict[str, Any], more: dict[str, Any], roll: Any) -> list[Any]:
        return [self.ask({"position": at, "roll": roll}) for at in (position, position | more)]


def _roll(face: int, dice: int) -> int | list[int]:
    return face if dice == 1 else [face] * dice


def check_answered(answers: Sequence[Any], steer: bool) -> None:
    """Options that were fitted to the few answers of a failing engine would mean nothing."""
    errors = [answer["error"] for answer in answers if "moves" not in answer]
    if 2 * len(errors) > len(answers):
        raise AdapterError(
            f"the engine answered {len(errors)} of {len(answers)} questions with an error, so "
            f"its rules cannot be told: {quoted(errors[0], 200)}.{steering_hint(steer)}"
        )
