"""Intervals and tests. `docs/statistics.md` gives each method's assumptions."""

from judges.stats.distributions import t_critical, t_tail
from judges.stats.intervals import (
    Floats,
    Z,
    group_interval,
    interval_if_grouped,
    mean,
    score_interval,
    weighted_interval,
    weighted_mean,
    wilson,
)
from judges.stats.paired import ALPHA, Difference, holm, mcnemar, mean_difference, weighted_difference

__all__ = [
    "ALPHA",
    "Difference",
    "Floats",
    "Z",
    "group_interval",
    "holm",
    "interval_if_grouped",
    "mcnemar",
    "mean",
    "mean_difference",
    "score_interval",
    "t_critical",
    "t_tail",
    "weighted_difference",
    "weighted_interval",
    "weighted_mean",
    "wilson",
]
