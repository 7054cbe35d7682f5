import json
import os

import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, settings

from rulespec.cli.main import rulespec as command

# Tests start the CLI hundreds of times. Without bytecode, each start compiles it anew.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)

settings.register_profile(
    "rulespec",
    deadline=None,
    database=None,
    derandomize=True,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("rulespec")


@pytest.fixture(autouse=True)
def brief_shortening(request, monkeypatch):
    """To make each game short takes about a second, which only some tests are about."""
    if request.path.name not in ("test_short_games.py", "test_docs.py"):
        monkeypatch.setattr("rulespec.engines.shortening._WORK", 500_000)


@pytest.fixture(autouse=True)
def brief_suites(request, monkeypatch):
    """Likewise for the varied cases of `conform`, and the last goals of a suite."""
    if not request.node.get_closest_marker("slow"):
        monkeypatch.setattr("rulespec.oracles.suite.VARIED", 500)
        monkeypatch.setattr("rulespec.oracles.selection._PLAY", 400_000)


@pytest.fixture
def run():
    """Runs the CLI in this process. With --json, the result has the document as `data`."""

    def invoke(*args, input=None):
        result = CliRunner().invoke(
            command, list(map(str, args)), input=input, catch_exceptions=False
        )
        result.data = json.loads(result.stdout) if "--json" in args and result.stdout else None
        return result

    return invoke
