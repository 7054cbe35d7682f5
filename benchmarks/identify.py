"""Does `identify` recover a hidden variant, as `diff` confirms, and how long does it take?

    python benchmarks/identify.py pairs [PRESET ...]    each preset from each other on its board
    python benchmarks/identify.py presets [PRESET ...]  each preset from itself
    python benchmarks/identify.py random FIRST COUNT    random variants, by their seeds
    python benchmarks/identify.py wild FIRST COUNT      the same, with every option drawn anew

Each run is a whole process, with `oracle serve` as the engine.
"""

import json
import resource
import sys
from contextlib import suppress
from pathlib import Path
from random import Random
from statistics import median
from tempfile import TemporaryDirectory

import timing

import rulespec
from rulespec.game.board import track_of
from rulespec.game.rules import DUTIES, OPTIONS
from rulespec.identification.rivals import presets_like
from rulespec.variants.loading import to_toml

BASES = ["classic", "classic", "ludo", "ludo", "parchis", "trouble"]
DIES = [[1, 2, 3, 4], [0, 1, 2, 3, 4], [1, 2, 3, 4, 8], [1, 2, 3, 4, 5, 6, 7, 8], [1, 3, 4, 6]]
TEAMS = {
    3: [[[0, 2], [1]], [[0], [1, 2]]],
    4: [[[0, 2], [1, 3]], [[0, 1], [2, 3]], [[0, 3], [1], [2]]],
}


def random_variant(seed, share):
    """A preset, and a variant on its board in which this share of the options is drawn anew.

    Values that contradict earlier ones are left out.
    """
    random = Random(seed)
    base = rulespec.load_variant(random.choice(BASES))
    players = random.randint(2, 4)
    plain = {"own_landing": "illegal", "duties": []} if share == 1 else {}
    variant = rulespec.load_variant(base, players=players, **plain)
    die = random.choice(DIES) if random.random() < 0.3 * share else list(base.die)
    places = range(2, track_of(base) + 1)

    def some(values, most, least=0):
        return random.sample(list(values), random.randint(least, most))

    always = {name: random.choice(o.choices) for name, o in OPTIONS.items() if o.choices}
    always |= {
        "pieces": random.choice([2, 3, 4, 4]),
        "start_out": random.choice([0, 0, 1, 2]),
        "die": die,
        "enter_on": some(filter(None, die), 2, 1),
        "again_on": some(die, 2),
        "again_after": some(["capture", "finish"], 2),
        "tries": random.randint(1, 4),
        "duties": some([duty for duty in DUTIES if duty not in ("whole-throw", "higher-die")], 3),
        "safe_fields": some(range(1, base.spacing + 1), 2),
        "own_safe_fields": some([1, *places], 2),
        "capture_bonus": random.choice([0, 0, 7, 20]),
        "finish_bonus": random.choice([0, 0, 3, 10]),
        "stack_size": random.choice([2, 3, 8]),
        "sum_for": some(["enter", "walk"], 2),
    }
    sometimes = {
        "dice": 2,
        "seating": some(range(4), players, players),
        "teams": random.choice(TEAMS.get(players, [[]])),
        "stars": some(places, 4, 1),
        "bypassed": some(places, 1, 1),
        "distances": {random.choice(die): random.randint(1, 12)},
    }
    options = {name: value for name, value in sometimes.items() if random.random() < 0.3} | always
    if "dice" in options and random.random() < 0.4:
        options["duties"] += random.choice([["whole-throw"], ["whole-throw", "higher-die"]])
    faces = ["die", "enter_on", "again_on"] if die != list(base.die) else []
    options = {name: v for name, v in options.items() if name in faces or random.random() < share}
    for name, value in [*options.items()] * 2:
        with suppress(rulespec.InputError):
            variant = rulespec.load_variant(variant, **{name: value})
    return base, variant


def cases(kind, *words):
    if kind in ("random", "wild"):
        first, number = map(int, words)
        for seed in range(first, first + number):
            yield f"seed {seed}", *random_variant(seed, 1 if kind == "wild" else 0.25)
        return
    for hidden in map(rulespec.load_variant, words or rulespec.preset_names()):
        for base in presets_like(hidden):
            if (base.name == hidden.name) == (kind == "presets"):
                yield hidden.name, base, hidden


def cpu_seconds():
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def recovered(base, hidden, folder):
    """The verdicts of `identify` and of `diff`, the seconds, and those of the processor."""
    named, played, found = (folder / f"{name}.toml" for name in ("base", "hidden", "found"))
    named.write_text(to_toml(base))
    played.write_text(to_toml(hidden))
    engine, before = [*timing.RULESPEC, "oracle", "serve", played], cpu_seconds()
    options = ["--json", "--timeout", 120, "-o", found]
    run = timing.once([*timing.RULESPEC, "identify", named, *options, "--", *engine])
    cpu = cpu_seconds() - before
    if run.code not in (0, 1, 3):
        return "failed", "none", run.seconds, cpu
    return json.loads(run.output)["verdict"], rulespec.diff(hidden, found).verdict, run.seconds, cpu


def main():
    results = []
    with TemporaryDirectory() as folder:
        for name, base, hidden in cases(*sys.argv[1:] or ["pairs"]):
            results.append(result := recovered(base, hidden, Path(folder)))
            text = "{}, diff: {}, {:.1f} s, {:.1f} s of CPU".format(*result)
            print(f"{name} from {base.name}, {hidden.players} players: {text}", flush=True)
    verdicts, answers, _, seconds = zip(*results, strict=True)
    print(f"of {len(results)}: {answers.count('same')} the same, {verdicts.count('fits')} fit")
    quick = sum(one < 10 for one in seconds)
    print(f"CPU: median {median(seconds):.1f} s, most {max(seconds):.1f} s, {quick} under 10 s")


if __name__ == "__main__":
    main()
