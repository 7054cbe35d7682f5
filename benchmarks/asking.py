"""Questions that `conform` asks and judges a second: python benchmarks/asking.py [VARIANT...]"""

import math
import sys
import time
from itertools import islice

import rulespec
from rulespec.conformance.adapter import connected
from rulespec.conformance.examiner import Examiner
from rulespec.game.ruleset import Rules
from rulespec.oracles.suite import random_cases
from rulespec.questions.asking import GameExplorer
from rulespec.support.budget import Budget

CASES, WARMING = 20_000, 200


def measure(rules, engine, cases):
    """Questions a second, and our own microseconds of CPU for each."""
    with connected(engine, 30) as ask:
        examiner = Examiner(rules, ask, steer=False)
        list(examiner.put_all(cases[:WARMING]))
        wall, cpu = time.perf_counter(), time.process_time()
        assert all(is_right for _, _, is_right in examiner.put_all(cases))
        wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    return len(cases) / wall, 1e6 * cpu / len(cases)


for name in sys.argv[1:] or ["classic", "parchis", "team-ludo"]:
    rules, exported = Rules(rulespec.load_variant(name)), {}
    exec(rulespec.export(name, "python"), exported)
    cases = list(islice(random_cases(GameExplorer(rules, Budget(math.inf), 0), 0), CASES))
    server = [sys.executable, "-m", "rulespec", "oracle", "serve", name]
    for kind, engine in (("process", server), ("function", exported["moves"])):
        rate, cpu = measure(rules, engine, cases)
        print(f"{name:12} {kind:9} {rate:7,.0f} a second {cpu:4.0f} µs of our CPU each")
