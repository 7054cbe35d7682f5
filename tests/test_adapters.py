"""The templates conform, and a finding's unit test fails until the engine is mended."""

import json
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

import pytest
from needs import needs

import rulespec
from rulespec import load_variant
from rulespec.conformance.unit_tests import language_of, unit_tests

ADAPTERS = Path(__file__).parents[1] / "examples" / "adapters"
TINY = {"players": 2, "seats": 2, "spacing": 6, "track": None, "goal": 2, "pieces": 2}
MEANT = load_variant("got-angry", **TINY, capture_bonus=9)
FAULTY = load_variant(MEANT, overshoot="bounce")
#: Each template's program, and the language and file of the rules that stand in for an engine.
TEMPLATES = {
    "template.py": (sys.executable, "python", "rules.py"),
    "template_steer.py": (sys.executable, "python", "rules.py"),
    "template.js": ("node", "javascript", "rules.js"),
    "template.mjs": ("node", "javascript", "rules.cjs"),
}
# An engine that logs, is slow at first, throws on a 5 and leaves a timer running.
UNRULY = """
console.log("loading");
setInterval(() => {}, 1000);
exports.moves = async (position, roll) => {
  console.log("thinking");
  await new Promise((done) => setTimeout(done, roll === 1 ? 50 : 0));
  if (roll === 5) throw new Error("no fives");
  return [roll];
};
"""
# The same game in another form: reordered, repeated, with no counters, and no pass for a bonus.
RESTATED = {
    "python": """
exact = moves
def moves(position, roll):
    found = exact(position, roll)
    for move in found:
        after = move["next"]
        if after["bonus"] and (bonus := exact(after, after["bonus"]))[0]["from"] is None:
            after = bonus[0]["next"]
        move["next"] = {"pieces": [row[::-1] for row in after["pieces"]], "turn": after["turn"]}
    return found[::-1] * 2
""",
    "javascript": """
const exact = module.exports.moves;
module.exports.moves = (position, roll) => {
  const found = exact(position, roll).map(({ from, to, next }) => {
    const [bonus] = next.bonus ? exact(next, next.bonus) : [];
    const { pieces, turn } = bonus?.from === null ? bonus.next : next;
    return { from, to, next: { pieces: pieces.map((row) => row.reverse()), turn } };
  });
  return [...found, ...found].reverse();
};
""",
}

pytestmark = [needs("node"), pytest.mark.xdist_group("adapters")]


def install(template, variant, folder, more=""):
    program, language, rules = TEMPLATES[template]
    (folder / rules).write_text(rulespec.export(variant, language) + more)
    return [program, str(shutil.copy(ADAPTERS / template, folder))]


@cache
def findings(steer):
    engine = {}
    exec(rulespec.export(FAULTY, "python"), engine)

    def steered(game, roll):
        position = engine["OPENING"]
        for step in game:
            moves = engine["moves"](position, step["roll"])
            position = {(m["from"], m["to"]): m["next"] for m in moves}[step["from"], step["to"]]
        return engine["moves"](position, roll)

    found = rulespec.conform(MEANT, steered if steer else engine["moves"], steer=steer, cases=200)
    assert found.findings
    return found.findings


def logged(folder):
    """The finding of a log in which the turn is lost after a six."""
    log = [{"roll": 6, "from": 0, "to": 1}, {"roll": 2, "from": None, "to": None, "turn": 1}]
    (folder / "log.json").write_text(json.dumps(log))
    return rulespec.conform_logs(MEANT, [folder / "log.json"]).findings[0]


def outcome(file, source):
    """How many tests pass, and how many fail."""
    file.write_text(source, "utf-8")
    if file.suffix == ".py":
        runner = [sys.executable, "-B", "-m", "pytest", "-p", "no:cacheprovider", "-rA"]
        words, env = ("\nPASSED ", "\nFAILED "), {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    else:
        runner = [shutil.which("node"), "--test-reporter=tap"]
        words, env = ("\nok ", "\nnot ok "), {}
    result = subprocess.run([*runner, file], cwd=file.parent, env=env, capture_output=True)
    return tuple(map(result.stdout.decode().count, words))


@pytest.mark.slow
def test_the_asynchronous_template_conforms(tmp_path):
    """The examples in the docs do this for the steered template and for Java."""
    rulespec.assert_conforms(MEANT, install("template.mjs", MEANT, tmp_path), cases=200)


def test_the_asynchronous_template_keeps_order_and_output_clean(tmp_path):
    command = install("template.mjs", MEANT, tmp_path)
    (tmp_path / "rules.cjs").write_text(UNRULY)
    requests = "".join(f'{{"roll": {roll}}}\n' for roll in (1, 5, 2))
    result = subprocess.run(command, input=requests, capture_output=True, text=True, timeout=60)
    answers = list(map(json.loads, result.stdout.splitlines()))
    assert answers == [{"moves": [1]}, {"error": "Error: no fives"}, {"moves": [2]}]


def test_the_steered_template_starts_anew_after_a_game_that_failed_halfway(tmp_path):
    command = install("template_steer.py", MEANT, tmp_path)
    enter, illegal = {"roll": 6, "from": 0, "to": 1}, {"roll": 1, "from": 7, "to": 8}
    games = [[enter], [enter, enter, illegal], [enter], [enter, enter]]
    requests = "".join(json.dumps({"game": game, "roll": 1}) + "\n" for game in games)
    lines = subprocess.run(command, input=requests, capture_output=True, text=True).stdout
    first, failed, again, longer = map(json.loads, lines.splitlines())
    assert (again, list(failed)) == (first, ["error"])
    assert longer["moves"][0]["next"]["pieces"][0] == [1, 2]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("template", "file"),
    [
        ("template.mjs", "found.test.cjs"),
        ("template.js", "found.test.mjs"),
        ("template_steer.py", "test_found.py"),
        ("template.js", "test_found.py"),
        ("template_steer.py", "found.test.js"),
    ],
)
def test_unit_tests_fail_until_the_engine_is_mended(template, file, tmp_path):
    steer, path = "steer" in template, tmp_path / "my tests" / file
    path.parent.mkdir()
    found = findings(steer)
    command = install(template, FAULTY, tmp_path)
    command[0] = shutil.which(command[0])
    source = unit_tests(found, language_of(path), steer, command, path)
    assert ("subprocess" in source or "spawnSync" in source) == (
        language_of(path) != TEMPLATES[template][1]
    )
    assert outcome(path, source) == (0, len(found))
    install(template, MEANT, tmp_path)
    assert outcome(path, source) == (len(found), 0)


@pytest.mark.parametrize("suffix", ["py", "js"])
def test_a_unit_test_accepts_the_same_game_in_another_form(suffix, tmp_path):
    path = tmp_path / f"test_found.{suffix}"
    found = logged(tmp_path)._replace(observed={"moves": []})
    at = {"pieces": [[0, 8], [0, 4]], "turn": 0}  # the capture on 10 leaves no room for a bonus
    found = found._replace(expected=rulespec.moves(MEANT, at, 2)[0])
    source = rulespec.unit_tests([found], language_of(path))
    adapter = install(f"template.{suffix}", MEANT, tmp_path, RESTATED[language_of(path)])[1]
    shutil.move(adapter, tmp_path / f"adapter.{suffix}")
    assert outcome(path, source) == (1, 0)


def test_a_log_with_the_wrong_turn_tests_the_step_before(tmp_path):
    found = [logged(tmp_path)]
    for variant, passed in ((load_variant(MEANT, again_on=[]), 0), (MEANT, 1)):
        source = unit_tests(found, "javascript", command=install("template.js", variant, tmp_path))
        assert outcome(tmp_path / "found.test.js", source) == (passed, 1 - passed)


def test_an_engines_words_stay_text(tmp_path):
    words = '"""\\\nraise SystemExit\r*/\u2028throw 1\x00\ud800`${1}$name'
    found = logged(tmp_path)._replace(observed={"error": words})
    found = found._replace(cause=found.cause._replace(rule=words))
    compile(unit_tests([found, found], "python"), "tests", "exec")
    source = unit_tests([found], "javascript", command=install("template.js", MEANT, tmp_path))
    assert outcome(tmp_path / "found.test.js", source) == (1, 0)


def test_an_unknown_language_is_refused():
    with pytest.raises(rulespec.InputError, match=r"\.py, \.js"):
        language_of("tests.rb")
