"""Simulating several variants alike: two with their differences, or a whole family."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from rulespec.game.ruleset import Rules
from rulespec.players.estimates import Estimate
from rulespec.players.setups import Plan, setup
from rulespec.players.simulation import Simulation
from rulespec.players.tallies import subjects
from rulespec.players.workers import simulate
from rulespec.support.budget import Budget
from rulespec.support.errors import InputError
from rulespec.variants.checking import rules_for
from rulespec.variants.family import Family, Point

#: Each is compiled on its own.
MAX_VARIANTS = 1000


def simulate_each(
    family: Sequence[Rules], plan: Plan, budget: Budget, names: Sequence[str] = ()
) -> list[Simulation]:
    """Whatever is refused is refused before any game. `names` say for which variant."""
    wanted, setups = subjects(plan.tallies, family), []
    for rules, name in zip(family, names or [""] * len(family), strict=True):
        with _blaming(name):
            setups.append(setup(rules, plan, wanted, budget))
    return [simulate(one, plan.jobs, plan.scheduler, budget) for one in setups]


@contextmanager
def _blaming(name: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        if not name:
            raise
        raise InputError(f"with {name}: {error}") from None


class Versus(NamedTuple):
    """Each difference is the second's figure less the first's."""

    first: Simulation
    second: Simulation

    @property
    def length(self) -> Estimate | None:
        """None unless both have finished games."""
        first, second = self
        has_both = first.finished and second.finished
        return second.mean_length.minus(first.mean_length) if has_both else None

    @property
    def wins(self) -> list[Estimate]:
        """By player. Empty unless both have finished games, and the same sides."""
        first, second = self
        if not self.length or list(map(tuple, first.sides)) != list(map(tuple, second.sides)):
            return []
        return [new.minus(old) for old, new in zip(first.mean_wins, second.mean_wins, strict=True)]

    @property
    def turns(self) -> Estimate:
        return self.second.turns.minus(self.first.turns)

    @property
    def choices(self) -> Estimate:
        return self.second.choices.minus(self.first.choices)

    @property
    def captures(self) -> Estimate:
        return self.second.mean_captures.minus(self.first.mean_captures)

    @property
    def tallies(self) -> dict[str, tuple[Estimate, Estimate]]:
        """Of the mean, and of the share of games."""
        old = self.first.tallies
        return {
            text: (new.per_game.minus(old[text].per_game), new.share.minus(old[text].share))
            for text, new in self.second.tallies.items()
        }

    def to_json(self) -> dict[str, Any]:
        length, wins = self.length, self.wins
        difference = {
            "wins": [estimate.value for estimate in wins],
            "intervals": [estimate.interval for estimate in wins],
            **(length.to_json("length") if length else {"length": None, "length_interval": None}),
            **self.turns.to_json("turns_per_player"),
            **self.choices.to_json("choices_per_player"),
            **self.captures.to_json("captures_per_game"),
            "tallies": {
                text: per_game.to_json("per_game") | share.to_json("share")
                for text, (per_game, share) in self.tallies.items()
            },
        }
        return self.first.to_json() | {"versus": self.second.to_json(), "difference": difference}


class Survey(NamedTuple):
    family: Family
    #: For each possible variant of the family.
    runs: dict[Point, Simulation]

    def to_json(self) -> dict[str, Any]:
        labels, impossible = self.family.labels, self.family.impossible
        return {
            "variants": len(self.runs),
            "impossible": len(impossible),
            "results": [{"options": labels(at), **run.to_json()} for at, run in self.runs.items()],
        }


def survey(family: Family, plan: Plan, budget: Budget) -> Survey:
    if (size := len(family.variants)) > MAX_VARIANTS:
        raise InputError(f"that is {size:,} variants; the limit for simulate is {MAX_VARIANTS:,}")
    names, each = [], []
    for point, variant in family.variants.items():
        names.append(", ".join(f"{key}={value}" for key, value in family.labels(point).items()))
        with _blaming(names[-1]):
            each.append(rules_for(variant))
    runs = simulate_each(each, plan, budget, names)
    return Survey(family, dict(zip(family.variants, runs, strict=True)))
