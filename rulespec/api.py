"""The façade behind `import rulespec`: one call for each command.

It alone hands the built-in claims to the checker. Imports inside functions keep Z3, NumPy and
Hypothesis away from the calls that do not need them.
"""

from __future__ import annotations

import math
import random
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal

from rulespec.formats.logs import Log, as_log, read_log, save_game
from rulespec.formats.replaying import Replay, judge
from rulespec.game.explain import Answer, answer_at
from rulespec.game.notation import PositionLike, read_position
from rulespec.game.pitfalls import refuse_pitfalls
from rulespec.game.play import Game, Ply, rolls_at
from rulespec.game.position import Position
from rulespec.game.ruleset import Rules
from rulespec.game.scene import Scene
from rulespec.game.step import Step
from rulespec.game.variant import Variant
from rulespec.game.vocabulary import parse
from rulespec.players.strategies import (
    Strategy,
    StrategyLike,
    filled,
    refuse_misleading,
    strategy,
)
from rulespec.players.table import Table
from rulespec.questions.claims import (
    Property,
    every_position,
    every_step,
    some_position,
    users_property,
)
from rulespec.support.budget import (
    ANSWER_TIMEOUT,
    DEFAULT_ERROR,
    DEFAULT_MEMORY,
    DEFAULT_TIMEOUT,
    IDENTIFY_TIMEOUT,
    SWEEP_TIMEOUT,
    Budget,
    Progress,
)
from rulespec.support.errors import InputError, OutOfTime
from rulespec.support.files import PathLike
from rulespec.support.notebook import render_with
from rulespec.terms import all_of, among, any_of, count, implies, not_, sort, where
from rulespec.variants.checking import check_expressions, rules_for
from rulespec.variants.loading import DEFAULT, VariantLike, load_variant, preset_names

if TYPE_CHECKING:
    from io import BufferedIOBase

    from rulespec.conformance.adapter import EngineLike
    from rulespec.conformance.findings import Conformance, Finding
    from rulespec.conformance.known import KnownLike
    from rulespec.identification.inquiry import Identity
    from rulespec.oracles.perft import Perft
    from rulespec.oracles.suite import Suite
    from rulespec.players.advising import Advice
    from rulespec.players.comparing import Survey, Versus
    from rulespec.players.simulation import Simulation
    from rulespec.players.solving import Solution
    from rulespec.questions.checker import Decided, Report
    from rulespec.questions.differ import Difference
    from rulespec.questions.finder import Search
    from rulespec.questions.sweep import Sweep
    from rulespec.variants.family import Varying

__all__ = [
    "Game",
    "InputError",
    "OutOfTime",
    "Ply",
    "Position",
    "Property",
    "Scene",
    "Step",
    "Strategy",
    "Table",
    "Variant",
    "advise",
    "all_of",
    "among",
    "any_of",
    "assert_conforms",
    "check",
    "conform",
    "conform_logs",
    "count",
    "describe",
    "diff",
    "draw",
    "every_position",
    "every_step",
    "export",
    "find",
    "generate_suite",
    "identify",
    "implies",
    "load_variant",
    "moves",
    "not_",
    "perft",
    "play",
    "preset_names",
    "replay",
    "save_game",
    "schema",
    "serve",
    "simulate",
    "simulate_family",
    "simulate_versus",
    "solve",
    "some_position",
    "sort",
    "strategy",
    "sweep",
    "unit_tests",
    "where",
]

MAX_COUNT = 100


def check(
    variant: VariantLike = DEFAULT,
    *,
    only: Sequence[str] = (),
    properties: Iterable[Property] = (),
    engine: Literal["z3", "hypothesis"] = "z3",
    cases: int = 200,
    certificate: PathLike | None = None,
    timeout: float = DEFAULT_TIMEOUT,
    seed: int = 0,
    progress: Progress | None = None,
    decided: Decided | None = None,
) -> Report:
    """Decides the built-in properties, the variant's own, and `properties`; or `only` some.

    `decided` is called with a property and its verdict as soon as the prover knows it.
    """
    budget, rules = Budget(timeout, progress), Rules(load_variant(variant))
    if engine not in ("z3", "hypothesis"):
        raise InputError(f"the engine is z3 or hypothesis, not {engine!r}")
    if engine == "hypothesis" and certificate is not None:
        raise InputError("random games prove nothing, so they give no certificate")
    from rulespec.questions import checker

    claims, named = _claims(rules.variant, only, properties), bool(only)
    with budget:
        try:
            check_expressions(rules)
            checker.refuse_misleading(rules, claims, named, rules.counters)
            if engine == "hypothesis":
                from rulespec.properties.sampling import sample

                return sample(rules, claims, named, budget, seed, cases)
            report = checker.check(rules, claims, named, budget, seed, decided)
        except OutOfTime:
            report = checker.out_of_time(rules, claims, named)
        if certificate is not None:
            from rulespec.questions.evidence import write_certificate

            write_certificate(report, certificate)
    return report


def sweep(
    variant: VariantLike,
    vary: Varying,
    *,
    only: Sequence[str] = (),
    properties: Iterable[Property] = (),
    timeout: float = SWEEP_TIMEOUT,
    seed: int = 0,
    progress: Progress | None = None,
) -> Sweep:
    """As `check`, for all combinations of some options' values and bundles."""
    from rulespec.variants.family import Family

    with Budget(timeout, progress) as budget:
        base = rules_for(variant).variant
        family = Family(base, vary)
        from rulespec.questions.sweep import sweep

        claims = _claims(base, only, properties, family.variants.values())
        return sweep(family, claims, bool(only), budget, seed)


def _claims(
    variant: Variant, only: Sequence[str], own: Iterable[Property], family: Collection[Variant] = ()
) -> list[Property]:
    from rulespec.properties import BUILT_IN
    from rulespec.questions.checker import chosen

    extra = [users_property(claim) for claim in dict.fromkeys(own) if claim not in BUILT_IN]
    return chosen(variant, [*BUILT_IN, *extra], [only] if isinstance(only, str) else only, family)


def find(
    variant: VariantLike,
    expression: str | None = None,
    *,
    position: PositionLike | None = None,
    start: PositionLike | None = None,
    count: int = 1,
    shortest: bool = False,
    timeout: float = DEFAULT_TIMEOUT,
    seed: int = 0,
    progress: Progress | None = None,
) -> Search:
    """Games that meet an expression or reach a position, from the opening or from `start`.

    With `shortest`, it keeps looking until no game can be shorter, or the time is up.
    """
    if (expression is None) == (position is None):
        raise InputError("give an expression or a position to find, and not both")
    if expression and (expression.strip().startswith('{"') or re.match(r"[\d, ]+/", expression)):
        raise InputError("that looks like a position, not an expression: give it with --position")
    if not 1 <= count <= MAX_COUNT:
        raise InputError(f"the count must be from 1 to {MAX_COUNT}")
    if position is not None and count > 1:
        raise InputError("all games to a position end in it, so there is no count to give")
    if shortest and count > 1:
        raise InputError("the search for a shortest game may take all the time, so give no count")
    with Budget(timeout, progress) as budget:
        rules = rules_for(variant)
        first = None if start is None else read_position(rules, start)
        wanted = _wanted(rules, expression, position)
        from rulespec.questions import finder

        return finder.search(rules, wanted, first, count, budget, seed, shortest)


def _wanted(rules: Rules, text: str | None, position: PositionLike | None) -> str | Position[int]:
    if position is not None:
        return read_position(rules, position, exactly=True)
    refuse_pitfalls(parse(text or ""), rules)
    return text or ""


def diff(
    first: VariantLike,
    second: VariantLike,
    *,
    timeout: float = DEFAULT_TIMEOUT,
    seed: int = 0,
    progress: Progress | None = None,
) -> Difference:
    """A reachable position and roll at which two variants differ, or a proof that none is."""
    with Budget(timeout, progress) as budget:
        variants = rules_for(first), rules_for(second)
        from rulespec.questions import differ

        return differ.diff(*variants, budget, seed)


def moves(
    variant: VariantLike, position: PositionLike, roll: int | Sequence[int] | None = None
) -> list[Answer]:
    """For the roll, or for each roll: the legal moves, and why other pieces cannot move."""
    rules = rules_for(variant)
    at = read_position(rules, position)
    return [answer_at(rules, at, r) for r in (rolls_at(rules, at) if roll is None else [roll])]


def replay(
    variant: VariantLike, game: PathLike | Sequence[Ply | Mapping[str, Any]] | Mapping[str, Any]
) -> Replay:
    """Plays a stored game or a log, given as a file or as data, up to its first illegal step."""
    return judge(rules_for(variant), _log(game))


def _log(game: Any) -> Log:
    return as_log(game) if isinstance(game, list | tuple | Mapping) else read_log(game)


def describe(variant: VariantLike) -> dict[str, list[str]]:
    """The variant as a rule book: sentences under their headings."""
    from rulespec.drawing.prose import rule_book

    return rule_book(rules_for(variant))


def serve(variant: VariantLike, requests: BufferedIOBase, answers: BufferedIOBase) -> None:
    """Speaks the oracle protocol on two binary streams, until the requests end."""
    from rulespec.oracles import server

    server.serve(rules_for(variant), requests, answers)


def generate_suite(
    variant: VariantLike,
    *,
    cases: int | None = None,
    timeout: float = math.inf,
    seed: int = 0,
    progress: Progress | None = None,
) -> Suite:
    """Reachable cases that cover the rules. Iterate over the suite, or `write` it to a file."""
    from rulespec.oracles.suite import Suite

    with Budget(timeout, progress) as budget:
        return Suite(rules_for(variant), cases, budget, seed)


def export(
    variant: VariantLike,
    language: str,
    *,
    strategies: Sequence[StrategyLike] = (),
    start: PositionLike | None = None,
) -> str:
    """The legal moves as one source file of python, javascript, java or c; or a prism model.

    Only the model has a `start`, and `strategies`: as in `simulate`, or "optimal".
    """
    from rulespec.oracles import exporting

    return exporting.export(rules_for(variant), language, strategies, start)


def perft(
    variant: VariantLike,
    depth: int,
    position: PositionLike = "opening",
    *,
    timeout: float = DEFAULT_TIMEOUT,
    progress: Progress | None = None,
) -> Perft:
    """How many paths of `depth` steps lead on from a position, in all and by first step."""
    from rulespec.oracles.perft import perft

    with Budget(timeout, progress) as budget:
        rules = rules_for(variant)
        return perft(rules, read_position(rules, position), depth, budget)


def conform(
    variant: VariantLike,
    engine: EngineLike,
    *,
    steer: bool = False,
    suite: PathLike | None = None,
    cases: int | None = None,
    known: KnownLike = (),
    timeout: float = ANSWER_TIMEOUT,
    seed: int = 0,
    progress: Progress | None = None,
) -> Conformance:
    """Tests an engine, given as a command or a function. `timeout` is for each of its answers."""
    from rulespec.conformance.adapter import connected
    from rulespec.conformance.known import Known
    from rulespec.conformance.runs import run_suite

    rules, excused, budget = rules_for(variant), Known(known), Budget(math.inf, progress)
    with connected(engine, timeout) as ask, budget:
        return run_suite(rules, ask, steer, suite, cases, excused, budget, seed)


def conform_logs(
    variant: VariantLike, logs: Iterable[PathLike], *, known: KnownLike = ()
) -> Conformance:
    """Tests the games that an engine played with its own dice."""
    from rulespec.conformance.known import Known
    from rulespec.conformance.logged import from_logs

    return from_logs(rules_for(variant), {str(log): _log(log) for log in logs}, Known(known))


def assert_conforms(variant: VariantLike, engine: EngineLike, **options: Any) -> None:
    """For pytest: fails with every finding. It takes the options of `conform`."""
    from rulespec.conformance.reporting import summary

    __tracebackhide__ = True
    result = conform(variant, engine, **options)
    if result.verdict != "conforms":
        raise AssertionError(summary(result))


def unit_tests(findings: Sequence[Finding], language: str, *, steer: bool = False) -> str:
    """A python or javascript file with a test for each finding, to put beside the adapter."""
    from rulespec.conformance import unit_tests

    return unit_tests.unit_tests(findings, language, steer)


def identify(
    variant: VariantLike,
    engine: EngineLike,
    *,
    steer: bool = False,
    timeout: float = IDENTIFY_TIMEOUT,
    seed: int = 0,
    progress: Progress | None = None,
) -> Identity:
    """The options that an engine on the variant's board plays by, and what none explains."""
    from rulespec.conformance.adapter import connected
    from rulespec.identification import inquiry

    with Budget(timeout, progress) as budget, connected(engine, ANSWER_TIMEOUT) as ask:
        return inquiry.identify(rules_for(variant).variant, ask, steer, budget, seed)


def simulate(
    variant: VariantLike,
    games: int = 100_000,
    *,
    strategies: Sequence[StrategyLike] = ("random",),
    start: PositionLike | None = None,
    tallies: Sequence[str] = (),
    rotate: bool = False,
    max_rolls: int | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    timeout: float = math.inf,
    seed: int = 0,
    progress: Progress | None = None,
) -> Simulation:
    """Plays games natively. The last of the strategies takes the remaining seats.

    Each of `tallies` is an expression or a rule's name, to be counted in each game.
    """
    from rulespec.players.comparing import simulate_each
    from rulespec.players.setups import Plan

    plan = Plan(games, strategies, start, tallies, rotate, max_rolls, jobs, scheduler, seed)
    with Budget(timeout, progress) as budget:
        return simulate_each([rules_for(variant)], plan, budget)[0]


def simulate_versus(
    first: VariantLike,
    second: VariantLike,
    games: int = 100_000,
    *,
    timeout: float = math.inf,
    progress: Progress | None = None,
    **options: Any,
) -> Versus:
    """Two simulations, and by how much the second differs. It takes the options of `simulate`."""
    from rulespec.players.comparing import Versus, simulate_each
    from rulespec.players.setups import Plan

    with Budget(timeout, progress) as budget:
        both = [rules_for(first), rules_for(second)]
        return Versus(*simulate_each(both, Plan(games, **options), budget))


def simulate_family(
    variant: VariantLike,
    vary: Varying,
    games: int = 100_000,
    *,
    timeout: float = math.inf,
    progress: Progress | None = None,
    **options: Any,
) -> Survey:
    """As `simulate`, for all combinations of some options' values and bundles."""
    from rulespec.players.comparing import survey
    from rulespec.players.setups import Plan
    from rulespec.variants.family import Family

    with Budget(timeout, progress) as budget:
        return survey(Family(rules_for(variant).variant, vary), Plan(games, **options), budget)


def solve(
    variant: VariantLike | None = None,
    *,
    strategies: Sequence[StrategyLike] | None = None,
    start: PositionLike | None = None,
    error: float | None = None,
    memory: float = DEFAULT_MEMORY,
    save: PathLike | None = None,
    resume: PathLike | None = None,
    jobs: int | None = None,
    timeout: float = math.inf,
    progress: Progress | None = None,
) -> Solution:
    """Each player's chance to win, within the error. By default two sides play optimally, and more
    at random. A table to `resume` brings the defaults, and is kept up to date.
    """
    from rulespec.players import solving, tables

    with Budget(timeout, progress) as budget:
        table = tables.read_table(resume) if resume else None
        rules = table.rules if table and variant is None else rules_for(variant or DEFAULT)
        error = (table.error if table else DEFAULT_ERROR) if error is None else error
        options = solving.Options(strategies, start, error, memory, jobs, save or resume)
        return solving.solve(rules, options, table, budget)


def advise(
    variant: VariantLike,
    position: PositionLike,
    roll: int | Sequence[int] | None = None,
    *,
    strategies: Sequence[StrategyLike] = (),
    seconds: float = 1,
    timeout: float = math.inf,
    seed: int = 0,
    progress: Progress | None = None,
) -> Advice:
    """The moves by the mover's chance to win: exact if that takes about `seconds`, else sampled."""
    from rulespec.players.advising import Adviser
    from rulespec.players.setups import starting_position

    with Budget(timeout, progress) as budget:
        rules = rules_for(variant)
        adviser = Adviser(rules, strategies, seconds, seed)
        return adviser.advise(starting_position(rules, position), roll, budget)


def play(
    variant: VariantLike = DEFAULT,
    seats: Sequence[str] = ("human", "strong"),
    *,
    strategies: Iterable[Strategy] = (),
    seed: int | None = None,
) -> Table:
    """A table after its roll-off. A seat is "human" or a strategy; the last takes the rest."""
    rules = rules_for(variant)
    dice = random.getrandbits(48) if seed is None else seed
    table = Table(
        Game(rules, rules.opening), filled(seats, rules.variant.players), dice, list(strategies)
    )
    refuse_misleading(rules, table.strategies.values())
    table.roll_off()
    return table


def draw(
    variant: VariantLike, position: PositionLike = "opening", form: Literal["svg", "dot"] = "svg"
) -> str:
    """A position as an SVG picture, or as a Graphviz graph of fields and pieces."""
    from rulespec.drawing import graph, svg

    rules = rules_for(variant)
    drawing = {"svg": svg.position_svg, "dot": graph.position_dot}[form]
    return drawing(rules, read_position(rules, position))


def schema(kind: str = "variant") -> dict[str, Any]:
    """The JSON Schema of a "variant" file, or of one line of a "suite"."""
    from rulespec.formats.suite_schema import suite_schema
    from rulespec.formats.variant_schema import variant_schema

    return {"variant": variant_schema, "suite": suite_schema}[kind]()


def _notebook_html(result: Any) -> str:
    from rulespec.drawing.page import fragment_html
    from rulespec.pages import page_of

    return fragment_html(page_of(result))


render_with(_notebook_html)
