"""Tests and intervals for the difference between two runs on the same items."""

import math
from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np

from judges.result import Interval
from judges.stats.distributions import coin_tail, t_critical, t_tail
from judges.stats.intervals import Z, clustered_variance

ALPHA = 0.05
_Z_POWER = 0.8416212335729143


class Difference(NamedTuple):
    value: float
    interval: Interval
    """Treats items as independent."""
    group_interval: Interval | None
    p: float
    """Two-sided, for a mean of zero, clustered by group."""
    detectable: float
    """The smallest true difference that the test would find four times in five."""

    @property
    def beyond_noise(self) -> bool:
        return self.p < ALPHA


def mean_difference(
    differences: Sequence[float], groups: Sequence[Hashable] | None = None, limit: float = 1.0
) -> Difference:
    """The mean of one or more paired differences, each between `-limit` and `limit`."""
    size = len(differences)
    value = math.fsum(differences) / size
    squares = math.fsum(difference**2 for difference in differences)
    # Agresti and Min's half a pair in each cell: with no flips at all, the gap is still not known to be zero.
    centre = value * size / (size + 2)
    error = math.sqrt(((squares + limit**2) / (size + 2) - centre**2) / (size + 2))
    interval = _around(value, centre, Z * error, limit)
    p = _independent_p(differences, value, squares)
    if groups is None or not 1 < len(set(groups)) < size:
        return Difference(value, interval, None, p, min(limit, (Z + _Z_POWER) * error))

    variance, degrees = clustered_variance(differences, groups)
    # A few groups can agree by luck, so respecting them may weaken the evidence but never strengthen it.
    error = max(error, math.sqrt(variance))
    if variance > 1e-24:
        p = max(p, _t_test(value, variance, degrees))
    critical = t_critical(degrees)
    grouped = _around(value, centre, critical * error, limit)
    return Difference(value, interval, grouped, p, min(limit, (critical + _Z_POWER) * error))


def weighted_difference(
    differences: Sequence[float], weights: Sequence[float], groups: Sequence[Hashable]
) -> Difference:
    """The weighted mean of differences between scores: the plain mean of each times its weight over the mean weight."""
    usual = math.fsum(weights) / len(weights)
    scaled = [difference * weight / usual for difference, weight in zip(differences, weights, strict=True)]
    found = mean_difference(scaled, groups, max(weights) / usual)

    def possible(interval: Interval) -> Interval:
        low, high = interval
        return max(-1.0, low), min(1.0, high)

    grouped = found.group_interval and possible(found.group_interval)
    return Difference(found.value, possible(found.interval), grouped, found.p, min(1.0, found.detectable))


def mcnemar(gained: int, lost: int) -> float:
    """McNemar's exact test, two-sided."""
    return 1.0 if gained == lost else min(1.0, 2 * coin_tail(min(gained, lost), gained + lost))


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's correction for testing several things at once, in the order given."""
    corrected = [1.0] * len(p_values)
    highest = 0.0
    for rank, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        highest = max(highest, min(1.0, (len(p_values) - rank) * p_values[index]))
        corrected[index] = highest
    return corrected


def _independent_p(differences: Sequence[float], value: float, squares: float) -> float:
    """The sign-flip test: exact when all changes are of one size, else a t-test that is bounded by it."""
    changes = np.array([difference for difference in differences if abs(difference) > 1e-12])
    if not changes.size or np.ptp(np.abs(changes)) < 1e-12:
        return mcnemar(int(np.sum(changes > 0)), int(np.sum(changes < 0)))
    size = len(differences)
    variance = (squares - size * value**2) / (size - 1) / size
    return min(1.0, max(_t_test(value, variance, size - 1) if variance > 0 else 0.0, 2 * 0.5**changes.size))


def _t_test(value: float, variance: float, degrees: float) -> float:
    return 2 * t_tail(value / math.sqrt(variance), degrees)


def _around(value: float, centre: float, half: float, limit: float) -> Interval:
    return max(-limit, min(value, centre - half)), min(limit, max(value, centre + half))
