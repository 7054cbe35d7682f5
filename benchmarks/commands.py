"""Every command and its API call, on the smallest and the largest everyday game."""

import sys
import tempfile
import time
from pathlib import Path

import timing

import rulespec

SIZES = {
    "2 players": {"players": 2},
    "8 seats, 8 pieces": {"seats": 8, "players": 8, "pieces": 8, "goal": 8},
}


def jobs(variant, flags, folder):
    """For each command, its arguments and the same work through the API."""
    serve, game = [*timing.RULESPEC, "oracle", "serve", "classic", *flags], folder / "game.json"
    rulespec.save_game(game, rulespec.simulate(variant, 1, max_rolls=150).first_game())
    other, file = rulespec.load_variant(variant, goal_jump=False), folder / "first.toml"
    file.write_text('extends = "classic"\n' + "\n".join(flags[1::2]))
    return {
        "moves": (["moves", file, "opening", 6], lambda: rulespec.moves(variant, "opening", 6)),
        "show": (["show", file], lambda: rulespec.describe(variant)),
        "replay": (["replay", file, game], lambda: rulespec.replay(variant, game)),
        "perft": (["perft", file, 5], lambda: rulespec.perft(variant, 5)),
        "check": (["check", file], lambda: rulespec.check(variant)),
        "find": (["find", file, "won(0)"], lambda: rulespec.find(variant, "won(0)")),
        "diff": (
            ["diff", file, file, "--set", "goal_jump=false"],
            lambda: rulespec.diff(variant, other),
        ),
        "simulate": (
            ["simulate", file, "--games", 10_000],
            lambda: rulespec.simulate(variant, 10_000),
        ),
        "export": (
            ["oracle", "export", file, "--lang", "c"],
            lambda: rulespec.export(variant, "c"),
        ),
        "generate": (
            ["oracle", "generate", file, "-o", folder / "a"],
            lambda: rulespec.generate_suite(variant).write(folder / "b"),
        ),
        "conform": (
            ["conform", file, "--suite", folder / "a", "--", *serve],
            lambda: rulespec.conform(variant, serve, suite=folder / "a"),
        ),
        "identify": (
            ["identify", file, "--timeout", 600, "--", *serve],
            lambda: rulespec.identify(variant, serve, timeout=600),
        ),
    }


print(f"--help: {timing.rulespec('--help', runs=9)[0]:.3f} s")
for size, options in SIZES.items():
    flags = [part for key, value in options.items() for part in ("--set", f"{key}={value}")]
    with tempfile.TemporaryDirectory() as folder:
        for name, (args, call) in jobs(
            rulespec.load_variant("classic", **options), flags, Path(folder)
        ).items():
            if name in sys.argv[1:] or not sys.argv[1:]:
                seconds, output = timing.rulespec(*args, runs=9 if name in ("moves", "show") else 1)
                assert output, name
                start = time.perf_counter()
                call()
                print(
                    f"{size}, {name}: CLI {seconds:.2f} s, API {time.perf_counter() - start:.2f} s",
                    flush=True,
                )
