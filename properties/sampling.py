"""`check --engine hypothesis`: the same predicates, tested on random games. It proves nothing."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from random import Random
from warnings import catch_warnings

import numpy as np
from hypothesis import HealthCheck, Phase, Verbosity, find, settings
from hypothesis.errors import HypothesisWarning, NoSuchExample

from rulespec.budget import Budget
from rulespec.claims import Condition, Property
from rulespec.errors import OutOfTime
from rulespec.game import follow
from rulespec.model import Model
from rulespec.oracle.generated import Engine
from rulespec.properties.strategies import Trace, traces
from rulespec.rules.settings import Rules
from rulespec.search.machine import Machine
from rulespec.verify.checker import Report, Result, goal_of
from rulespec.verify.explorer import meeting


class _Sampler:
    """Judges each game at all its steps at once, and keeps the shortest that meets each goal."""

    def __init__(self, rules: Rules, goals: list[Condition], budget: Budget) -> None:
        self.engine, self.budget = Engine(rules), budget
        self.machine = Machine(Model(rules))
        self.terms = [self.machine.model.trace(goal) for goal in goals]
        self.goals = goals
        self.shortest: dict[int, Trace] = {}
        self.games = 0

    def met(self, trace: Trace, watched: Sequence[int]) -> bool:
        rules = self.engine.rules
        end = self.engine.position(trace[-1][2]) if trace else rules.opening
        face = rules.faces[0]
        columns = [[*p.flat(), face if p.bonus else roll, row[2]] for p, roll, row in trace]
        table = np.array([*columns, [*end.flat(), face, 0]], self.machine.dtype).T
        hits = self.machine.kernel([self.terms[index] for index in watched], True)(table)
        any_met = False
        for index, row in zip(watched, hits, strict=True):
            on_step = self.goals[index].on_step
            steps = np.flatnonzero(row[: len(row) - on_step])
            if len(steps):
                found = trace[: steps[0] + on_step]
                self.shortest[index] = min(self.shortest.get(index, found), found, key=len)
                any_met = True
        return any_met

    def count(self, trace: Trace) -> bool:
        self.budget.report(f"testing random games: {self.games} so far")
        self.met(trace, range(len(self.goals)))
        self.games += 1
        return False

    def shrinker(self, index: int) -> Callable[[Trace], bool]:
        def fails(trace: Trace) -> bool:
            self.budget.report("shrinking a failure")
            return self.met(trace, [index])

        return fails


class _Stop(BaseException):
    """Ends a run at the deadline. Hypothesis would take an `Exception` for a failure."""


def sample(
    rules: Rules, claims: Sequence[Property], named: bool, budget: Budget, seed: int, cases: int
) -> Report:
    goals = list(map(goal_of, claims))
    sampler = _Sampler(rules, goals, budget)
    _run(sampler, sampler.count, seed, cases)
    for index in list(sampler.shortest):
        if not claims[index].sometimes:
            _run(sampler, sampler.shrinker(index), seed, cases)
    results = []
    for index, claim in enumerate(claims):
        result = Result(claim, "unknown", rules.variant.waives.get(claim.name))
        if index in sampler.shortest:
            path = [(roll, row[2]) for _, roll, row in sampler.shortest[index]]
            game = meeting(follow(rules, rules.opening, path), goals[index])
            if game is None:
                raise RuntimeError(f"the executed rules do not confirm a failure of {claim.name}")
            if not claim.sometimes:
                results.append(result._replace(verdict="violated", game=game))
                continue
            result = result._replace(witness=game)
        results.append(result._replace(cases=sampler.games))
    return Report(rules, results, named)


def _run(sampler: _Sampler, test: Callable[[Trace], bool], seed: int, cases: int) -> None:
    def in_time(trace: Trace) -> bool:
        try:
            return test(trace)
        except OutOfTime:
            raise _Stop from None

    config = settings(
        max_examples=cases,
        database=None,
        deadline=None,
        derandomize=False,
        phases=[Phase.generate, Phase.shrink],
        suppress_health_check=list(HealthCheck),
        verbosity=Verbosity.quiet,
    )
    with (
        suppress(NoSuchExample, _Stop),
        catch_warnings(action="ignore", category=HypothesisWarning),
    ):
        find(traces(sampler.engine), in_time, settings=config, random=Random(seed))
