"""Intervals for agreement where answers are not independent: those of one group, or to one question in several runs."""

import math
from collections.abc import Mapping

import numpy as np
import pandas as pd

from adjudication.auditing.resampling import Statistics
from judges.result import Interval
from judges.stats import t_critical, wilson

_RATES = ("agreement", "missed", "false_accept", "false_reject")


def group_intervals(
    frame: pd.DataFrame,
    statistics: Statistics,
    figures: Mapping[str, float | None],
    independent: Mapping[str, Interval],
    sizes: Mapping[str, int],
) -> dict[str, Interval]:
    """By the jackknife, which leaves out each group in turn. None is narrower than the `independent` interval.

    `sizes` has the number of distinct answers behind each figure that is a share.
    """
    groups, names = pd.factorize(frame["group"])
    if not 1 < len(names) < frame["item"].nunique():
        return {}
    kinds, cells = pd.MultiIndex.from_frame(frame[["judge", "people"]]).factorize()
    weights = np.zeros((len(names), len(cells)))
    np.add.at(weights, (groups, kinds), (frame["weight"] * frame["count"]).to_numpy())
    with np.errstate(divide="ignore", invalid="ignore"):
        without_each = statistics(pd.DataFrame(list(cells), columns=["judge", "people"]), weights.sum(axis=0) - weights)
    critical, found = t_critical(len(names) - 1), {}
    for name, (low, high) in independent.items():
        figure, values = figures[name] or 0.0, without_each[name]
        if not np.isfinite(values).all():  # One group holds all that the figure rests on.
            found[name] = (0.0 if name in _RATES else -1.0), 1.0
            continue
        variance = float(values.var()) * (len(names) - 1)
        if name in _RATES:
            size = min(sizes[name], figure * (1 - figure) / variance) if variance > 1e-12 else sizes[name]
            lowest, highest = wilson(figure, size, critical)
        else:
            margin = critical * math.sqrt(variance)
            lowest, highest = max(-1.0, figure - margin), min(1.0, figure + margin)
        found[name] = min(low, lowest), max(high, highest)
    return found
