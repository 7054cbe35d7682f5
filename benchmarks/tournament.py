"""Each strategy against three of each other one on `classic`, with seats rotated."""

import rulespec
from rulespec.players.strategies import BUILT_IN


def games_for(*pair):
    """`expert` is slow to simulate, so it gets fewer games where the margin is wide."""
    return 5_000 if "expert" in pair and pair not in CLOSE else 100_000


CLOSE = [("expert", "random"), ("expert", "strong")]
names = [entry.name for entry in BUILT_IN]
print("| one of | " + " | ".join(f"three {name}" for name in names) + " |")
print("|---" * (len(names) + 1) + "|")
for name in names:
    runs = [
        rulespec.simulate("classic", games_for(name, other), strategies=[name, other], rotate=True)
        for other in names
    ]
    shares = [run.by_strategy[name] for run in runs]
    cells = [
        f"{s.wins / s.games:.1%}" if other != name else ""
        for s, other in zip(shares, names, strict=True)
    ]
    print(f"| {name} | " + " | ".join(cells) + " |", flush=True)
