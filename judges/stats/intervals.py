"""95% intervals for a mean score."""

import math
import operator
from collections.abc import Hashable, Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from judges.result import Interval
from judges.stats.distributions import t_critical

Floats = NDArray[np.float64]

Z = 1.959963984540054


def mean(values: Sequence[float]) -> float | None:
    """The mean, summed exactly so that the items' order cannot change it."""
    return math.fsum(values) / len(values) if values else None


def weighted_mean(values: Sequence[float], weights: Sequence[float]) -> float | None:
    return math.fsum(map(operator.mul, values, weights)) / math.fsum(weights) if values else None


def weighted_interval(share: float, weights: Sequence[float]) -> Interval:
    """Wilson's interval for a weighted mean, on the number of equal items that would be as precise (Kish, 1965)."""
    return wilson(share, math.fsum(weights) ** 2 / math.fsum(weight**2 for weight in weights))


def wilson(share: float, size: float, critical: float = Z) -> Interval:
    """Wilson's interval, which keeps its width at 0% and 100%. The size may be an effective one."""
    pull = critical**2 / size
    centre = (share + pull / 2) / (1 + pull)
    half = math.sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
    return max(0.0, min(share, centre - half)), min(1.0, max(share, centre + half))


def newcombe(a: float, a_interval: Interval, b: float, b_interval: Interval) -> Interval:
    """For `b` minus `a`, two independent scores, from their own intervals (Newcombe, 1998, method 10)."""
    (a_low, a_high), (b_low, b_high) = a_interval, b_interval
    below = math.hypot(b - b_low, a_high - a)
    above = math.hypot(b_high - b, a - a_low)
    return b - a - below, b - a + above


def score_interval(scores: Sequence[float]) -> Interval | None:
    """Wilson's interval; graded scores count as the number of passes and fails that would vary as little."""
    share = mean(scores)
    return None if share is None or share < 0 else wilson(share, _effective_size(scores, share))


def group_interval(scores: Sequence[float], groups: Sequence[Hashable]) -> Interval | None:
    """The interval when items of one group are not independent. It is never narrower than the plain one."""
    share = mean(scores)
    if share is None or share < 0 or len(set(groups)) < 2:
        return None
    variance, degrees = clustered_variance(scores, groups)
    size = _effective_size(scores, share)
    if variance > 0:
        size = min(size, share * (1 - share) / variance)
    return wilson(share, size, t_critical(degrees))


def interval_if_grouped(scores: Sequence[float], groups: Sequence[Hashable]) -> Interval | None:
    """As `group_interval`, but `None` where every score is a group of its own."""
    return group_interval(scores, groups) if len(set(groups)) < len(groups) else None


def clustered_variance(values: ArrayLike, groups: Sequence[Hashable]) -> tuple[float, float]:
    """The variance of the mean over two or more groups, and its degrees of freedom.

    This is Bell and McCaffrey's correction: with ten conversations of unequal size, the usual sandwich is too small.
    """
    numbers = np.asarray(values, dtype=float)
    codes = group_codes(groups)
    shares = np.bincount(codes) / len(numbers)
    residuals = np.bincount(codes, numbers - numbers.mean())
    variance = float(np.sum(residuals**2 / (1 - shares))) / len(numbers) ** 2
    cross = shares**2 / (1 - shares)
    return variance, 1 / float(np.sum(shares**2) + cross.sum() ** 2 - np.sum(cross**2))


def group_codes(groups: Sequence[Hashable]) -> NDArray[np.intp]:
    codes: dict[Hashable, int] = {}
    return np.fromiter((codes.setdefault(group, len(codes)) for group in groups), np.intp, len(groups))


def _effective_size(scores: Sequence[float], share: float) -> float:
    # Two imagined items at the ends of the scale keep a few equal grades from passing for certainty.
    spread = math.fsum((score - share) ** 2 for score in scores) + 1
    return len(scores) * (len(scores) * share * (1 - share) + 1) / spread
