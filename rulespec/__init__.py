"""A model checker and test oracle for the rules of Ludo-family games.

This is the public API, described in docs/api.md. Its names load on first use, so that a command
which needs no solver does not wait for one.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rulespec.api import *  # noqa: F403
else:

    def __getattr__(name):
        api = None if name.startswith("_") and name != "__all__" else import_module("rulespec.api")
        if api and (name == "__all__" or name in api.__all__):
            return getattr(api, name)
        raise AttributeError(f"module 'rulespec' has no attribute {name!r}")

    def __dir__():
        return import_module("rulespec.api").__all__
