"""Programs that only some tests need. CI must have them; elsewhere those tests are skipped."""

import os
import shutil

import pytest


def needs(*programs):
    missing = [program for program in programs if not shutil.which(program)]
    return pytest.mark.skipif(bool(missing) and not os.environ.get("CI"), reason=f"needs {missing}")
