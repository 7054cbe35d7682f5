"""rulespec against ABC, Spacer, hand-written Z3 and OpenSpiel, side by side.

Usage: compare.py [SECONDS], the limit for each peer on each row (30). It needs Debian's
berkeley-abc. The peers' input files are written before their clock starts.
"""

import json
import shutil
import sys
import tempfile
import time
from pathlib import Path

import pyspiel
import timing
from outcomes import lead, outcome_of
from peers import blif, horn, steps_of

import rulespec
from rulespec.game.ruleset import Rules
from rulespec.model.model import Model
from rulespec.properties import BUILT_IN
from rulespec.questions.claims import Condition
from rulespec.terms import any_of

LIMIT = float(sys.argv[1]) if len(sys.argv) > 1 else 30
ABC = shutil.which("berkeley-abc") or shutil.which("abc") or sys.exit("install berkeley-abc")
SPACER = "import sys, z3; s = z3.SolverFor('HORN'); s.from_file(sys.argv[1]); print(s.check())"
RUNS = 5
FIVE = [claim.name for claim in BUILT_IN[:5]]
RARE = "all(in_goal(p) == 3 and at(p, track) == 1 for p in players)"
IN_A_ROW = "all(at(0, track - n) == 1 for n in range(0, 4))"

# The label, the preset, its changes, and properties to check or an expression to find.
ROWS = [
    ("prove one-piece-per-field", "dont-be-angry", {}, ["one-piece-per-field"]),
    ("the same, six players", "dont-be-angry-6", {}, ["one-piece-per-field"]),
    ("prove the first five properties", "dont-be-angry", {}, FIVE),
    ("prove exact-entry alone", "dont-be-angry", {}, ["exact-entry"]),
    ("break exact-entry with a bounce", "dont-be-angry", {"overshoot": "bounce"}, ["exact-entry"]),
    ("find a win", "classic", {"start_out": 0}, "won(0)"),
    ("find all players one step from the goal", "classic", {}, RARE),
    ("find four pieces in a row before the goal", "classic", {}, IN_A_ROW),
]


def ours(preset, changes, asked):
    settings = [part for key, value in changes.items() for part in ("--set", f"{key}={value}")]
    args = (
        ["find", preset, asked]
        if isinstance(asked, str)
        else ["check", preset, *(f"-p{n}" for n in asked)]
    )
    seconds, output = timing.rulespec(*args, *settings, "--json", runs=RUNS)
    data = json.loads(output)
    assert data["verdict"] != "unknown"
    return seconds, data.get("results", [data])[0]["game"]


def theirs(variant, asked, is_proof, folder):
    """The outcome of each peer that can do the job."""
    model = Model(Rules(variant))
    goals = (
        [Condition.from_expression(asked)]
        if isinstance(asked, str)
        else [c.condition.negated() for c in BUILT_IN if c.name in asked]
    )
    bad = any_of(model.system.met(goal.goal(model)) for goal in goals)
    (folder / "game.blif").write_text(blif(model.system, bad))
    (folder / "game.smt2").write_text(horn(model.system, bad))
    right = (
        ("Networks are equivalent", "Property proved") if is_proof else ("was asserted in frame",)
    )
    # Left alone, sim3 stops after 20 frames. It gets frames for whole games, and all the time.
    for engine in (
        ["ind -F 4", "pdr"] if is_proof else ["bmc3", "pdr", f"sim3 -F 1000 -W 4 -R {10**9}"]
    ):
        script = f"read {folder}/game.blif; strash; {engine}; write_cex -a {folder}/cex"
        run = timing.repeated([ABC, "-c", script], RUNS, LIMIT)
        outcome = outcome_of(run, any(text in run.output for text in right))
        if outcome.kind == "answered" and not is_proof:
            outcome = outcome._replace(
                steps=steps_of(model, goals[0], (folder / "cex").read_text())
            )
        yield f"ABC {engine.split()[0]}", outcome
    run = timing.repeated([sys.executable, "-c", SPACER, folder / "game.smt2"], RUNS, LIMIT)
    yield "Spacer", outcome_of(run, run.output.strip() == ("sat" if is_proof else "unsat"))
    if is_proof:
        script = Path(__file__).with_name("by_hand.py")
        run = timing.repeated(
            [sys.executable, script, variant.seats, variant.spacing, *asked], RUNS, LIMIT
        )
        yield "Z3 by hand", outcome_of(run, run.output.strip() == "proved")


def simulation():
    game = pyspiel.load_game("maedn", {"players": 4})
    bots = [pyspiel.make_uniform_random_bot(player, player) for player in range(4)]
    start, steps = time.perf_counter(), 0
    for seed in range(20_000):
        state = game.new_initial_state()
        pyspiel.evaluate_bots(state, bots, seed)
        steps += state.move_number() // 2  # a roll and a move are two actions there
    peer = steps / (time.perf_counter() - start)
    print(f"simulate: OpenSpiel {peer / 1e6:.2f} M steps a second")
    for jobs in (1, 2):
        seconds, output = timing.rulespec(
            "simulate",
            "classic",
            "--set",
            "start_out=0",
            "--games",
            10**7,
            "--jobs",
            jobs,
            "--json",
            runs=1,
        )
        rate = json.loads(output)["rolls"] / seconds
        print(
            f"  rulespec on {jobs} core(s), whole process: {rate / 1e6:.0f} M, {rate / peer:.0f}x"
        )


for label, preset, changes, asked in ROWS:
    seconds, game = ours(preset, changes, asked)
    is_proof = game is None
    with tempfile.TemporaryDirectory() as folder:
        peers = dict(
            theirs(rulespec.load_variant(preset, **changes), asked, is_proof, Path(folder))
        )
    mine = f"{seconds:.2f} s" + ("" if is_proof else f" ({len(game)} steps)")
    times = ", ".join(f"{name} {outcome}" for name, outcome in peers.items())
    print(f"{label}: rulespec {mine}, {lead(seconds, peers.values())}; {times}", flush=True)
simulation()
