"""What a file of unit tests needs in each language, beside the tests."""

from string import Template
from typing import NamedTuple


class Harness(NamedTuple):
    suffixes: tuple[str, ...]
    #: Patterns that the source of an adapter has if a test can import it.
    signs: tuple[str, ...]
    #: All before the tests, and the two ways in which it may come by `moves`.
    head: Template
    importing: Template
    running: Template
    test: Template
    skip: str
    comment: str
    indent: str
    null: str
    #: The lines round the readings of a question.
    check: tuple[str, str]
    gap: str
    tail: str


_PYTHON_HEAD = '''\
"""What `rulespec conform` found, as tests for pytest."""

import copy
import json
$adapter

# What `next` may say of a winner or a counter that the expected one does not have.
UNSET = $unset


def check(*readings):
    """Each reading lists requests with their moves. Engines may differ in the steps that they
    make without a choice, so it is enough to answer one reading as it says."""
    __tracebackhide__ = True
    faults = [next(filter(None, map(fault, reading)), None) for reading in readings]
    if all(faults):
        pytest.fail(faults[0])


def fault(request):
    """The order of moves and pieces does not matter, nor do repeats or left-out counters."""
    start, expected = request.get("position", request.get("game")), request["moves"]
    try:
        observed = moves(copy.deepcopy(start), request["roll"])
    except Exception:
        return traceback.format_exc()
    observed = json.loads(json.dumps(observed, default=lambda value: value.tolist()))
    missing = [f"missing: {a}" for a in expected if not any(fits(a, b) for b in observed)]
    wrong = [f"wrong:   {b}" for b in observed if not any(fits(a, b) for a in expected)]
    return "\\n".join(missing + wrong)


def fits(ours, theirs):
    if (ours["from"], ours["to"]) != (theirs.get("from"), theirs.get("to")):
        return False
    if ours.get("uses") is not None and ours["from"] is not None and "uses" in theirs:
        if ours["uses"] != dice(theirs["uses"]):
            return False
    said = {**theirs["next"], "pieces": [sorted(row) for row in theirs["next"]["pieces"]]}
    if "pending" in said:
        said["pending"] = dice(said["pending"])
    return not isinstance(said.get("winner"), bool) and any(
        all(said.get(key, value) == value for key, value in {**UNSET, **after}.items())
        for after in [ours["next"], *ours.get("or", [])]
    )


def dice(given):
    return sorted(filter(None, given if isinstance(given, list) else [given]))'''

_PYTHON_IMPORT = """\
import sys
import traceback
from importlib import import_module
from pathlib import Path

import pytest

sys.path.insert(0, str(Path(__file__).parent / $folder))
moves = import_module($stem).moves"""

_PYTHON_RUN = """\
import subprocess
import traceback

import pytest

# Run the tests from the folder in which you ran `conform`.
COMMAND = $command


def moves(start, roll):
    request = {"game" if isinstance(start, list) else "position": start, "roll": roll}
    line = json.dumps(request).encode() + b"\\n"
    output = subprocess.run(COMMAND, input=line, stdout=subprocess.PIPE, timeout=60).stdout
    answer = json.loads(output.strip().splitlines()[0])
    if answer.get("moves") is None:
        raise RuntimeError(answer)
    return answer["moves"]
"""

_JAVASCRIPT_HEAD = """\
// What `rulespec conform` found, as tests for `node --test`.
// The imports are dynamic, so that the file runs both as CommonJS and as an ES module.
(async () => {
const { test } = await import("node:test");
const { isDeepStrictEqual } = await import("node:util");
$adapter

// What `next` may say of a winner or a counter that the expected one does not have.
const UNSET = $unset;
const sorted = (numbers) => [...numbers].sort((a, b) => a - b);
const dice = (given) => sorted([given].flat().filter(Boolean));
const copy = (data) => JSON.parse(JSON.stringify(data));

// Each reading lists requests with their moves. Engines may differ in the steps that they make
// without a choice, so it is enough to answer one reading as it says.
async function check(...readings) {
  let first;
  for (const reading of readings) {
    let found;
    for (const request of reading) found ||= await fault(request).catch((e) => e || "error");
    if (!found) return;
    first ??= found;
  }
  throw first instanceof Error ? first : new Error(first);
}

// The order of moves and pieces does not matter, nor do repeats or left-out counters.
async function fault({ position, game, roll, moves: expected }) {
  const observed = copy(await moves(copy(position ?? game), roll));
  const missing = expected.filter((a) => !observed.some((b) => fits(a, b)));
  const wrong = observed.filter((b) => !expected.some((a) => fits(a, b)));
  const lines = (label, list) => list.map((move) => label + JSON.stringify(move));
  return [...lines("missing: ", missing), ...lines("wrong:   ", wrong)].join("\\n");
}

function fits(ours, theirs) {
  if (ours.from !== (theirs.from ?? null) || ours.to !== (theirs.to ?? null)) return false;
  const saysDice = ours.uses && ours.from !== null && "uses" in theirs;
  if (saysDice && !isDeepStrictEqual(ours.uses, dice(theirs.uses))) return false;
  const said = new Map(Object.entries({ ...theirs.next, pieces: theirs.next.pieces.map(sorted) }));
  if (said.has("pending")) said.set("pending", dice(said.get("pending")));
  // A counter may be a switch, but false is not player 0.
  const counted = (n) => (Array.isArray(n) ? n.map(counted) : typeof n === "boolean" ? +n : n);
  const value = (key) => (/^(turn|winner)$$/.test(key) ? said.get(key) : counted(said.get(key)));
  const agrees = ([key, expected]) => !said.has(key) || isDeepStrictEqual(value(key), expected);
  const allowed = [ours.next, ...(ours.or ?? [])];
  return allowed.some((after) => Object.entries({ ...UNSET, ...after }).every(agrees));
}"""

_JAVASCRIPT_IMPORT = """\
const adapter = await import($url);
const moves = adapter.moves ?? adapter.default.moves;"""

_JAVASCRIPT_RUN = """\
const { spawnSync } = await import("node:child_process");

// Run the tests from the folder in which you ran `conform`.
const [PROGRAM, ...ARGUMENTS] = $command;

function moves(start, roll) {
  const request = { [Array.isArray(start) ? "game" : "position"]: start, roll };
  const input = JSON.stringify(request) + "\\n";
  const result = spawnSync(PROGRAM, ARGUMENTS, { input, encoding: "utf8", timeout: 60000 });
  if (!result.stdout) throw result.error ?? new Error(result.stderr);
  const answer = JSON.parse(result.stdout.trim().split("\\n")[0]);
  if (!answer.moves) throw new Error(JSON.stringify(answer));
  return answer.moves;
}"""

_NO_DICE = '"An adapter is told the roll, so no test of it can show a fault in the die."'

HARNESSES = {
    "python": Harness(
        suffixes=(".py",),
        signs=(r"^def moves\(", r"^if __name__ =="),
        head=Template(_PYTHON_HEAD),
        importing=Template(_PYTHON_IMPORT),
        running=Template(_PYTHON_RUN.rstrip()),
        test=Template("def test_$name():\n$body"),
        skip=f"pytest.skip({_NO_DICE})",
        comment="#",
        indent="    ",
        null="None",
        check=("check(", ")"),
        gap="\n\n\n",
        tail="",
    ),
    "javascript": Harness(
        suffixes=(".js", ".cjs", ".mjs"),
        signs=(
            r"^(export (async )?function moves\b|module\.exports = \{ ?moves\b)",
            r"require\.main|import\.meta\.(url|main)",
        ),
        head=Template(_JAVASCRIPT_HEAD),
        importing=Template(_JAVASCRIPT_IMPORT),
        running=Template(_JAVASCRIPT_RUN),
        test=Template("test($title, async (t) => {\n$body\n});"),
        skip=f"return t.skip({_NO_DICE});",
        comment="//",
        indent="  ",
        null="null",
        check=("await check(", ");"),
        gap="\n\n",
        tail="})();\n",
    ),
}
