"""The commands and the code in the docs and the examples run, and print what is shown."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from needs import needs

import rulespec
from rulespec.game.rules import OPTIONS
from rulespec.game.vocabulary import FUNCTIONS, POSITION_VALUES, STEP_VALUES
from rulespec.properties import BUILT_IN

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"^```(console|python|toml)\n(.*?)^```", re.S | re.M)
ENV = {
    **os.environ,
    "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
    "COLUMNS": "100",
}


def assert_prints(command, shown, folder):
    """The lines that are shown must come in that order. `...` stands for what is left out."""
    result = subprocess.run(
        command, shell=True, cwd=folder, env=ENV, capture_output=True, text=True
    )
    output = result.stdout + result.stderr
    assert result.returncode in (0, 1, 3) or "Error" in shown, output
    at = 0
    for part in filter(None, map(str.strip, re.split(r"\n|\.\.\.", shown))):
        assert part in output[at:], f"{command}\n{output}"
        at = output.index(part, at) + len(part)


def marks(name, text):
    if "node " in text:
        yield needs("node")
    if "javac " in text:
        yield from (needs("javac", "java"), pytest.mark.slow)
    walks = ("designing", "testing", "identify", "oracles", "rule-books", "properties", "proofs")
    if name.removesuffix(".md") in (*walks, "odds"):
        yield pytest.mark.slow


@pytest.mark.parametrize(
    "page",
    [
        pytest.param(page, id=page.name, marks=[*marks(page.name, text)])
        for page in PAGES
        if BLOCK.search(text := page.read_text("utf-8"))
    ],
)
def test_page(page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    names = {}
    for language, text in BLOCK.findall(page.read_text("utf-8")):
        if named := re.match(r"# (\S+\.(?:toml|py))\n", text):
            (tmp_path / named[1]).write_text(text)
        elif language == "python":
            exec(text, names)
        elif language == "console":
            for entry in re.split(r"^\$ ", text, flags=re.M)[1:]:
                command, _, shown = entry.partition("\n")
                assert_prints(command, shown, tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("story", "surprise"), [("bounce", "goal-is-safe"), ("mercy", "nobody-is-locked-in")]
)
def test_each_story_has_its_surprise_and_its_repair(story, surprise):
    report = rulespec.check(ROOT / "examples" / f"{story}.toml")
    assert [r.property.name for r in report.binding if r.verdict != "proved"] == [surprise]
    repaired = ROOT / "examples" / f"{story}_repaired.toml"
    assert rulespec.check(repaired).verdict == "proved"
    assert rulespec.replay(repaired, report.result(surprise).game.plies).fault


@pytest.mark.parametrize(
    ("page", "names"),
    [
        ("rules", [*(n for n in OPTIONS if not OPTIONS[n].structural), *rulespec.preset_names()]),
        ("games", [name for name, option in OPTIONS.items() if option.structural]),
        (
            "properties",
            [*(claim.name for claim in BUILT_IN), *FUNCTIONS, *POSITION_VALUES, *STEP_VALUES],
        ),
        ("api", rulespec.__all__),
    ],
)
def test_every_name_is_documented(page, names):
    text = (ROOT / "docs" / f"{page}.md").read_text("utf-8")
    assert [name for name in names if f"`{name}" not in text] == []


def test_dutch_says_where_editions_differ():
    assert "first piece needs a 6" in rulespec.load_variant("dutch").description


def test_links_lead_somewhere():
    for page in PAGES:
        for link in re.findall(r"\]\(([^)#:]+)[)#]", BLOCK.sub("", page.read_text("utf-8"))):
            assert (page.parent / link).exists(), (page.name, link)
