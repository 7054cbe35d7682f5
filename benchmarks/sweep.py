"""A sweep over a family, against checking a sample of its variants one by one."""

import time
from random import Random

import rulespec

VARY = [
    *("overshoot", "own_landing", "start_blocks", "goal_jump", "tries_when", "tries=[1,3]"),
    *("third_six", 'duties=[[],["clear-start","enter"]]'),
]
SAMPLE = 12

start = time.perf_counter()
sweep = rulespec.sweep("dont-be-angry", VARY)
together, variants = time.perf_counter() - start, sweep.family.variants
assert not any(tally.unknown.any() for tally in sweep.results)

start = time.perf_counter()
for point in Random(0).sample(list(variants), SAMPLE):
    for tally, result in zip(sweep.results, rulespec.check(variants[point]).results, strict=True):
        assert tally.violated[point] == (result.verdict == "violated")
apart = (time.perf_counter() - start) / SAMPLE * len(variants)
print(
    f"{len(variants):,} variants: {together:.1f} s together,",
    f"{apart:,.0f} s apart, {apart / together:.0f}x",
)
