"""How results draw themselves in a notebook, though drawing is a layer above theirs.

`api.py` hands the renderer down, and a result's `_repr_html_` asks for it here.
"""

from collections.abc import Callable
from typing import Any

_renderer: Callable[[Any], str] | None = None


def render_with(renderer: Callable[[Any], str]) -> None:
    global _renderer
    _renderer = renderer


def notebook_html(result: object) -> str | None:
    """None makes a notebook fall back on `repr`."""
    return _renderer(result) if _renderer else None
