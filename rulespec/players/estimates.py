"""Means and shares of simulated games, with their 95% confidence intervals."""

from math import hypot, sqrt
from typing import Any, NamedTuple

import numpy as np

from rulespec.terms.arrays import Array

Z = 1.959964
_FEWEST_LANES = 4


class Share(NamedTuple):
    wins: int
    #: Of this many finished games.
    games: int

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95% confidence interval of the chance to win."""
        z, n = Z, self.games
        centre = self.wins + z * z / 2
        spread = z * sqrt(self.wins * (n - self.wins) / max(n, 1) + z * z / 4)
        return (centre - spread) / (n + z * z), (centre + spread) / (n + z * z)


class Estimate(NamedTuple):
    value: float
    #: None if there are too few games to tell.
    interval: tuple[float, float] | None

    def to_json(self, key: str) -> dict[str, Any]:
        return {key: self.value, f"{key}_interval": self.interval}


class Mean(NamedTuple):
    """A mean over games, kept by the lane that played them.

    Lanes have dice of their own, so they are independent samples. Two runs with one seed share
    each lane's dice, and nothing else: compared lane by lane, that cannot mislead an interval.
    """

    sums: Array
    games: Array
    is_share: bool = False

    @property
    def value(self) -> float:
        return float(self.sums.sum() / self.games.sum())

    @property
    def share(self) -> Share:
        return Share(int(self.sums.sum()), int(self.games.sum()))

    @property
    def _residuals(self) -> Any:
        return (self.sums - self.value * self.games) / self.games.sum()

    def estimate(self) -> Estimate:
        if self.is_share:
            return Estimate(self.value, self.share.interval)
        value, margin = self.value, _margin(self._residuals, self.games)
        if margin is None:
            return Estimate(value, None)
        low = max(value - margin, 0.0) if (self.sums >= 0).all() else value - margin
        return Estimate(value, (low, value + margin))

    def minus(self, other: "Mean") -> Estimate:
        value, games = self.value - other.value, np.minimum(self.games, other.games)
        margin = _margin(self._residuals - other._residuals, games)
        if margin is None:
            return Estimate(value, None)
        if self.is_share:  # as in Wilson's interval: what was never seen may still happen
            margin = hypot(margin, Z * Z / (int(games.sum()) + Z * Z))
        return Estimate(value, (value - margin, value + margin))


def _margin(residuals: Array, games: Array) -> float | None:
    lanes = int(np.count_nonzero(games))
    if lanes < _FEWEST_LANES:
        return None
    return _student(lanes - 1) * sqrt(float((residuals**2).sum()) * lanes / (lanes - 1))


def _student(freedom: int) -> float:
    """The 97.5% quantile of Student's t, by the Cornish-Fisher expansion."""
    terms = (Z, 2.372272, 2.822499, 2.555850, 1.589534)
    return sum(term / freedom**power for power, term in enumerate(terms))
