"""A roll with all its candidate moves, and each rule's verdict on each of them."""

from __future__ import annotations

from typing import Any

from rulespec.game.board import YARD, Board
from rulespec.game.candidate import Candidate
from rulespec.game.rule import Part, Way
from rulespec.game.scene import Scene
from rulespec.game.step import Step
from rulespec.support.caching import cached
from rulespec.terms import Bool, Int, all_of, any_of, implies, not_, sort, where


class Throw:
    """A position and the roll that came up. Where the position dictates what is played, the roll
    plays no part. Candidates are numbered by their way, and then by their piece."""

    def __init__(self, before: Scene, face: Any) -> None:
        self.before: Scene = before
        self.rules = rules = before.rules
        self.board: Board = before.board
        #: The face of the one die, or those of several.
        self.face = face = face if _fits(face, rules.rolls.dice) else rules.rolls.all[0]
        #: The same, the highest first.
        self.thrown: tuple[Int, ...] = sort(face)[::-1] if rules.rolls.dice > 1 else (face,)
        self.mover = before.mover
        self.own = before.pieces_of(self.mover)
        self.has_waiting = any_of([place == YARD for place in self.own])
        #: For each player: is it another than the mover?
        self.foreign: list[Bool] = [self.mover != player for player in before.players]

        self.bonus: Int = before.counter("bonus") if "bonus" in rules.counters else 0
        self.is_bonus: Bool = self.bonus > 0
        self.is_rolled: Bool = not_(before.is_mid_throw)
        self.hand: tuple[Int, ...] = self.thrown
        for rule in rules.having("hand"):
            self.hand = rule.hand(self, self.hand)
        self.parts = [Part(self.hand[0])]
        for rule in rules.having("parts"):
            self.parts = rule.parts(self, self.parts)
        #: The bonus, or else the highest die.
        self.roll: Int = where(self.is_bonus, self.bonus, self.hand[0])
        #: A "six" is any roll that earns another.
        self.is_six: Bool = self.is_rolled & self._earns_another()
        self.is_void = any_of([rule.voids(self) for rule in rules.having("voids")])
        #: For each of the mover's pieces: is its return to the yard the only move?
        self.withdrawn = [
            any_of([rule.withdraws(self, place) for rule in rules.having("withdraws")])
            for place in (self.own if self.is_void is not False else ())
        ]
        self.withdraws: Bool = any_of(self.withdrawn)
        self._steps: dict[int, Step] = {}

    @cached
    def is_doubles(self) -> Bool:
        """Whether several dice have just been rolled, and all show the same."""
        return len(self.thrown) > 1 and self.is_rolled & (self.thrown[0] == self.thrown[-1])

    def _earns_another(self) -> Bool:
        shows = any_of([self.rules.again_on.has(face) for face in self.thrown])
        return shows & self.is_doubles if self.rules.variant.again_needs == "doubles" else shows

    @cached
    def hostile(self) -> list[Bool]:
        """For each player: does the mover meet its pieces as an opponent's?"""
        if self.rules.variant.partner_landing == "capture" or not self.rules.variant.teams:
            return self.foreign
        are_partners = self.board.are_partners
        return [other & not_(are_partners(self.mover, p)) for p, other in enumerate(self.foreign)]

    def standing_on(self, place: Int, whose: list[Bool]) -> list[list[Bool]]:
        """For each piece of each player who is meant: is it on this place of the mover?"""
        return [
            [
                meant is not False and meant & self.board.meet(self.mover, place, other, piece)
                for piece in self.before.pieces[other]
            ]
            for other, meant in enumerate(whose)
        ]

    @cached
    def candidates(self) -> list[Candidate]:
        return [Candidate(self, n) for n in range(len(self.rules.ways) * self.board.pieces)]

    @cached
    def bans(self) -> list[dict[str, Bool]]:
        """For each candidate: by the name of each ban, whether it forbids the candidate."""
        return [
            {ban.name: one.is_banned(ban) for ban in self.rules.bans} for one in self.candidates
        ]

    @cached
    def legal(self) -> list[Bool]:
        """Which candidates could play the roll, duties aside."""
        return [candidate.is_legal for candidate in self.candidates]

    @cached
    def narrowings(self) -> list[tuple[str, list[Bool]]]:
        """Each duty in order, with the candidates left: those that meet it, if any does."""
        stages, allowed = [], self.legal
        for applies, duty in self.rules.duty_order:
            pairs = zip(allowed, self.candidates, strict=True)
            meets = [ok is not False and applies & duty.test(one) for ok, one in pairs]
            binds = any_of(ok & met for ok, met in zip(allowed, meets, strict=True))
            allowed = [ok & implies(binds, met) for ok, met in zip(allowed, meets, strict=True)]
            stages.append((duty.name, allowed))
        return stages

    @cached
    def playable(self) -> list[Bool]:
        """The candidates among which the player chooses."""
        allowed = self.narrowings[-1][1] if self.narrowings else self.legal
        if self.withdraws is False:
            return allowed
        goes_on, walks = not_(self.before.over), allowed[: self.board.pieces]
        first = [ok | (goes_on & must) for ok, must in zip(walks, self.withdrawn, strict=True)]
        return first + allowed[len(first) :]

    @cached
    def passes(self) -> Bool:
        if self.rules.pending:  # duties always leave a move, and those that look ahead are costly
            return not_(any_of(self.legal) | (self.withdraws & not_(self.before.over)))
        return not_(any_of(self.playable))

    @cached
    def distinct(self) -> list[Bool]:
        """The playable candidates, counting those with the same origin and outcome once."""
        own, size = self.own, self.board.pieces
        first = [all_of(place != other for other in own[:i]) for i, place in enumerate(own)]
        return [
            (is_new := ok & first[number % size]) is not False
            and is_new & not_(self._repeats(number))
            for number, ok in enumerate(self.playable)
        ]

    def _repeats(self, number: int) -> Bool:
        """Whether an earlier way does the same with this piece."""
        ways, size = self.rules.ways, self.board.pieces
        return self.rules.may_repeat and any_of(
            self.playable[other] & self.play(other).ends_like(self.play(number))
            for other in range(number % size, number, size)
            if self.playable[other] is not False
            and self._may_be_alike(ways[other // size], ways[number // size])
        )

    def _may_be_alike(self, one: Way, other: Way) -> bool:
        has_groups = len(self.rules.having("takes_along")) > 1
        return one.part == other.part and (one.stacked == other.stacked or has_groups)

    @cached
    def could_capture(self) -> list[Bool]:
        """For each of the mover's pieces: has it a playable move that captures?"""
        hits = [ok & one.captures for ok, one in zip(self.playable, self.candidates, strict=True)]
        return [any_of(hits[piece :: self.board.pieces]) for piece in range(self.board.pieces)]

    def play(self, choice: Int) -> Step:
        if not isinstance(choice, int):
            return Step(Candidate(self, choice), choice)
        if choice not in self._steps:
            self._steps[choice] = Step(self.candidates[choice], choice)
        return self._steps[choice]

    def steps(self) -> list[Step]:
        """For each candidate, the step that choosing it would be."""
        return list(map(self.play, range(len(self.candidates))))


def _fits(roll: Any, dice: int) -> bool:
    """What a position dictates may have another shape than a roll."""
    return len(roll) == dice > 1 if type(roll) is tuple else dice == 1


def step(scene: Scene, face: Any, choice: Int) -> Step:
    """The transition function. `choice` numbers the candidates; a pass takes any number."""
    return Throw(scene, face).play(choice)
