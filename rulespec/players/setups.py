"""What a simulation plays and counts, checked and then traced."""

from collections.abc import Sequence
from typing import NamedTuple
from uuid import uuid4

from rulespec.engines.simulator import Simulator, Tally
from rulespec.game.notation import PositionLike, read_position
from rulespec.game.position import Position
from rulespec.game.ruleset import Rules
from rulespec.game.scene import Scene
from rulespec.game.variant import Variant
from rulespec.model.model import Model
from rulespec.players import tallies
from rulespec.players.places import Places, outcome
from rulespec.players.strategies import (
    Strategy,
    StrategyLike,
    filled,
    named_apart,
    refuse_misleading,
    resolved,
    vet_strategy,
)
from rulespec.players.tallies import Counting, Subject
from rulespec.support.budget import Budget
from rulespec.support.errors import InputError
from rulespec.terms import as_int, bounds, not_

MAX_ROLLS = 2_000_000


class Plan(NamedTuple):
    """The options of `simulate`, which may go with several variants."""

    games: int = 100_000
    strategies: Sequence[StrategyLike] = ("random",)
    start: PositionLike | None = None
    tallies: Sequence[str] = ()
    rotate: bool = False
    max_rolls: int | None = None
    jobs: int | None = None
    scheduler: str | None = None
    seed: int = 0


class Code(NamedTuple):
    simulator: Simulator
    #: One for each of the setup's subjects.
    countings: list[Counting]


class Setup(NamedTuple):
    """All that a worker needs. It pickles."""

    variant: Variant
    start: Position[int]
    lineup: tuple[Strategy, ...]
    subjects: tuple[Subject, ...]
    rotate: bool
    max_rolls: int
    games: int
    seed: int
    #: Tells a worker whether the code that it has compiled is for this setup.
    token: str

    def traced(self) -> Simulator:
        return self.code().simulator

    def code(self) -> Code:
        """Its simulator sums captures, turns, real choices, and then what each subject needs."""
        rules = Rules(self.variant, extra=[Places])
        model = Model(rules, rules.adopted(self.start))
        step, rolls = model.step, self.max_rolls
        scores = {
            s.name: list(map(s.scored, model.throw.steps())) for s in dict.fromkeys(self.lineup)
        }
        policies = [scores[entry.name] for entry in self.lineup]
        # A captured piece has to enter again, unless a house rule puts it somewhere.
        is_many = self.variant.send or rules.having("takes_along")
        captures = Tally(step.captures, rolls * bounds(step.captures)[1] if is_many else rolls + 64)
        system, countings = tallies.traced(model, self.subjects, rolls)
        further = [
            Tally(as_int(step.ends_game | not_(step.keeps_turn)), rolls),
            Tally(as_int(step.choices > 1), rolls),
            *(tally for counting in countings for tally in counting.tallies),
        ]
        games = Simulator(system, policies, self.rotate, rolls, captures, outcome(step), further)
        return Code(games, countings)


def setup(rules: Rules, plan: Plan, subjects: tuple[Subject, ...], budget: Budget) -> Setup:
    rolls = max(10_000, 30 * rules.board.total_way) if plan.max_rolls is None else plan.max_rolls
    if plan.games < 1 or not 2 <= rolls <= MAX_ROLLS:
        raise InputError(f"simulate at least 1 game, and cut it off after 2 to {MAX_ROLLS:,} rolls")
    start = starting_position(rules, plan.start)
    lineup = filled(list(map(resolved, plan.strategies)), rules.variant.players)
    vet_lineup(rules, lineup, start, budget)
    counts = plan.rotate, rolls, plan.games, plan.seed
    return Setup(rules.variant, start, tuple(named_apart(lineup)), subjects, *counts, uuid4().hex)


def starting_position(rules: Rules, given: PositionLike | None) -> Position[int]:
    start = rules.opening if given is None else read_position(rules, given)
    if Scene(rules, start).over:
        what = "opening" if start == rules.opening else "position"
        raise InputError(f"the {what} is already won, so there is nothing to play")
    return start


def vet_lineup(
    rules: Rules, lineup: Sequence[Strategy], start: Position[int], budget: Budget
) -> None:
    for entry in dict.fromkeys(lineup):
        vet_strategy(rules, entry, start)
    refuse_misleading(rules, lineup)
    _compare_with_traces(rules, [s for s in dict.fromkeys(lineup) if s.is_users_python], budget)


def _compare_with_traces(rules: Rules, entries: Sequence[Strategy], budget: Budget) -> None:
    if entries:  # else nobody need wait for Z3 to load
        from rulespec.engines.search.machine import Machine
        from rulespec.questions.vetting import vetting_for

        model = Model(rules)
        vetting = vetting_for(model, Machine(model.system), budget)
        for entry in entries:
            vetting.vet(entry.scored, True, f"the strategy {entry.name}")
