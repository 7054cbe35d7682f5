"""How many cases it takes to catch the seeded faults: the default suite against random play."""

import sys
import time
from pathlib import Path
from random import Random
from statistics import median

import rulespec
from rulespec.conformance.comparison import agrees
from rulespec.game.generated import Engine
from rulespec.game.notation import position_json
from rulespec.game.play import rolls_at
from rulespec.game.ruleset import Rules

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from faulty import FAULTS, faulty_engine

MOST_RANDOM = 1_000_000


def random_play(engine, seed):
    random, position = Random(seed), engine.rules.opening
    for _ in range(MOST_RANDOM):
        roll = random.choice(rolls_at(engine.rules, position))
        yield position, roll
        rows = engine.rows(position, roll)
        position = engine.position(random.choice(rows)) if rows else engine.rules.opening


def cases_needed(engine, names, cases):
    """For each fault that is caught, the number of the first case that catches it."""
    uncaught, needed = {name: faulty_engine(name) for name in names}, {}
    for number, (position, roll) in enumerate(cases, 1):
        asked, expected = position_json(engine.rules, position), engine.answer(position, roll)
        for name, faulty in list(uncaught.items()):
            if not agrees(expected, {"moves": faulty.moves(asked, roll)}):
                needed[name] = number
                del uncaught[name]
        if not uncaught:
            break
    return needed


def main(seeds):
    for preset in dict.fromkeys(preset for preset, _, _ in FAULTS.values()):
        names = [name for name, entry in FAULTS.items() if entry[0] == preset]
        engine, start = Engine(Rules(rulespec.load_variant(preset))), time.perf_counter()
        suite = [case[:2] for case in rulespec.generate_suite(preset)]
        seconds = time.perf_counter() - start
        missed = set(names) - set(cases_needed(engine, names, suite))
        runs = [cases_needed(engine, names, random_play(engine, seed)) for seed in range(seeds)]
        needed = median(max(run.get(name, MOST_RANDOM) for name in names) for run in runs)
        print(
            f"{preset}: {len(suite):,} cases in {seconds:.1f} s catch "
            f"{len(names) - len(missed)} of {len(names)} faults {sorted(missed) or ''}; "
            f"random play needs {needed:,.0f} "
            f"({needed / len(suite):.1f}x)",
            flush=True,
        )


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 3)
