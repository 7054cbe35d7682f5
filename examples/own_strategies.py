"""A strategy in Python.

rulespec simulate classic --strategies examples/own_strategies.py --strategy wary --strategy random
"""

from rulespec import strategy, where


@strategy
def wary(move):
    """Captures first, and otherwise keeps out of reach."""
    return where(move.captures > 0, 10, -move.before.threats(move.mover, move.target))
