"""Each strategy against three of each other one on `classic`, with seats rotated."""

import rulespec
from rulespec.players.strategies import BUILT_IN

names = [entry.name for entry in BUILT_IN]
print("| one of | " + " | ".join(f"three {name}" for name in names) + " |")
print("|---" * (len(names) + 1) + "|")
for name in names:
    runs = [
        rulespec.simulate("classic", 100_000, strategies=[name, other], rotate=True)
        for other in names
    ]
    shares = [run.by_strategy[name] for run in runs]
    cells = [
        f"{s.wins / s.games:.1%}" if other != name else ""
        for s, other in zip(shares, names, strict=True)
    ]
    print(f"| {name} | " + " | ".join(cells) + " |", flush=True)
