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
from peers import blif, horn

import rulespec
from rulespec.claims import Condition
from rulespec.model import Model
from rulespec.properties import BUILT_IN
from rulespec.rules.settings import Rules
from rulespec.terms import any_of

LIMIT = float(sys.argv[1]) if len(sys.argv) > 1 else 30
ABC = shutil.which("berkeley-abc") or shutil.which("abc") or sys.exit("install berkeley-abc")
SPACER = "import sys, z3; s = z3.SolverFor('HORN'); s.from_file(sys.argv[1]); print(s.check())"
FIVE = [claim.name for claim in BUILT_IN[:5]]
RARE = "all(in_goal(p) == 3 and at(p, track) == 1 for p in players)"

# The label, the preset, its changes, and properties to check or an expression to find.
ROWS = [
    ("prove one-piece-per-field", "dont-be-angry", {}, ["one-piece-per-field"]),
    ("the same, six players", "dont-be-angry-6", {}, ["one-piece-per-field"]),
    ("prove the first five properties", "dont-be-angry", {}, FIVE),
    ("prove exact-entry alone", "dont-be-angry", {}, ["exact-entry"]),
    ("break exact-entry with a bounce", "dont-be-angry", {"overshoot": "bounce"}, ["exact-entry"]),
    ("find a win", "classic", {"start_out": 0}, "won(0)"),
    ("find all players one step from the goal", "classic", {}, RARE),
]


def ours(preset, changes, asked):
    settings = [part for key, value in changes.items() for part in ("--set", f"{key}={value}")]
    if isinstance(asked, str):
        seconds, output = timing.rulespec("find", preset, asked, *settings, "--json")
    else:
        seconds, output = timing.rulespec(
            "check", preset, *(f"-p{n}" for n in asked), *settings, "--json"
        )
    verdict = json.loads(output)["verdict"]
    assert verdict != "unknown"
    return seconds, verdict == "proved"


def theirs(variant, asked, is_proof, folder):
    """For each peer, its seconds if it gave the right answer."""
    model = Model(Rules(variant))
    goals = (
        [Condition.from_expression(asked)]
        if isinstance(asked, str)
        else [c.condition.negated() for c in BUILT_IN if c.name in asked]
    )
    bad = any_of(model.trace(goal) & (not goal.on_step or model.allowed) for goal in goals)
    (folder / "game.blif").write_text(blif(model, bad))
    (folder / "game.smt2").write_text(horn(model, bad))
    right = (
        ("Networks are equivalent", "Property proved") if is_proof else ("was asserted in frame",)
    )
    for engine in ("ind -F 4" if is_proof else "bmc3", "pdr"):
        seconds, output = timing.once(
            [ABC, "-c", f"read {folder}/game.blif; strash; {engine}"], LIMIT
        )
        yield f"ABC {engine.split()[0]}", seconds if any(text in output for text in right) else None
    seconds, output = timing.once([sys.executable, "-c", SPACER, folder / "game.smt2"], LIMIT)
    yield "Spacer", seconds if output.strip() == ("sat" if is_proof else "unsat") else None
    if is_proof:
        script = Path(__file__).with_name("by_hand.py")
        seconds, output = timing.once(
            [sys.executable, script, variant.seats, variant.spacing, *asked], LIMIT
        )
        yield "Z3 by hand", seconds if output.strip() == "proved" else None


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
    seconds, is_proof = ours(preset, changes, asked)
    with tempfile.TemporaryDirectory() as folder:
        peers = dict(
            theirs(rulespec.load_variant(preset, **changes), asked, is_proof, Path(folder))
        )
    best = min((s for s in peers.values() if s), default=None)
    ratio = f"{best / seconds:.1f}x" if best else f"over {LIMIT / seconds:.0f}x"
    times = ", ".join(f"{name} {f'{s:.2f} s' if s else 'no answer'}" for name, s in peers.items())
    print(f"{label}: rulespec {seconds:.2f} s, {ratio}; {times}", flush=True)
simulation()
