"""`check` on each preset, as a whole process with nothing cached."""

import json

import timing

import rulespec

for preset in rulespec.preset_names():
    seconds, output = timing.rulespec("check", preset, "--json", runs=5)
    assert all(result["verdict"] != "unknown" for result in json.loads(output)["results"])
    print(f"{preset}: {seconds:.2f} s", flush=True)
