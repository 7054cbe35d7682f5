"""The suite of each preset, or of the variants named: its goals, its cases and its time."""

import sys
import time
from pathlib import Path

import rulespec

print("| variant | goals | covered | open | cases in the file | questions | seconds | CPU |")
print("|---|--:|--:|--:|--:|--:|--:|--:|")
for variant in sys.argv[1:] or rulespec.preset_names():
    wall, cpu = time.perf_counter(), time.process_time()
    suite = rulespec.generate_suite(variant)
    questions = sum(1 for _ in suite.questions())
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    groups = suite.coverage().values()
    goals, covered = sum(sum(n.values()) for n in groups), sum(n["covered"] for n in groups)
    left = len(suite.open_goals())
    counts = f"{goals:,} | {covered:,} | {left} ({left / goals:.2%})"
    cases = f"{sum(1 for _ in suite):,} | {questions:,}"
    print(f"| {Path(variant).stem} | {counts} | {cases} | {wall:.1f} | {cpu:.1f} |", flush=True)
