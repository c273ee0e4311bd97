"""Intervals by resampling within strata.

A frame has a row for each comparison, with its `stratum`, the number of items `drawn` there, the `count` of items
that the row stands for (a share of one, where an item has several rows) and the sampling `weight` of each.
An empty `people` is a tie or an `unsure`: it is left out of the figures, and widens their intervals.
Rows with equal values are resampled together, so the work does not grow with the labels and their order cannot matter.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence

import numpy as np
import pandas as pd

from judges.result import Interval
from judges.runs import passes
from judges.stats import Floats

DESIGN = ["stratum", "drawn", "weight"]

Statistics = Callable[[pd.DataFrame, Floats], Mapping[str, Floats]]
"""Gives figures from cells, and from their weights in each of a number of samples."""

_RESAMPLES = 2000
_MOST_NUMBERS = 4_000_000


def cells_of(frame: pd.DataFrame, columns: Sequence[str]) -> pd.DataFrame:
    return frame.groupby([*DESIGN, *columns], dropna=False)["count"].sum().round(9).reset_index()


def weights_of(cells: pd.DataFrame) -> Floats:
    return np.asarray(cells["weight"] * cells["count"], dtype=float)


def observed(cells: pd.DataFrame, statistics: Statistics) -> dict[str, float | None]:
    cells = cells.dropna(subset="people")
    with np.errstate(divide="ignore", invalid="ignore"):
        figures = statistics(cells, weights_of(cells)[None, :])
    return {name: float(values[0]) if np.isfinite(values[0]) else None for name, values in figures.items()}


def resampled(cells: pd.DataFrame, statistics: Statistics, prior: float = 0.0) -> list[Mapping[str, Floats]]:
    """The figures under Rubin's Bayesian bootstrap, and again with a prior if one is given.

    A stratum in which people never overruled the judge would never do so in a resample either. The prior adds that
    many imagined passes and fails by people to each of its verdicts.
    """
    variants = [cells.assign(real=cells["count"])]
    if prior:
        variants.append(pd.concat([variants[0], _imagined(cells, prior)], ignore_index=True))
    with np.errstate(divide="ignore", invalid="ignore"):
        drawn = ((variant, _weights(variant)) for variant in variants)
        return [statistics(settled, weights) for variant, weights in drawn for settled in _settlements(variant)]


def intervals(figures: Mapping[str, float | None], variants: Sequence[Mapping[str, Floats]]) -> dict[str, Interval]:
    """For each figure that is defined, the range that holds it and the middle 95% of every variant."""
    found = {}
    for name, figure in figures.items():
        draws = [values[np.isfinite(values)] for values in (variant[name] for variant in variants)]
        if figure is not None and all(values.size for values in draws):
            limits = [figure, *np.concatenate([np.quantile(values, (0.025, 0.975)) for values in draws]).tolist()]
            found[name] = min(limits), max(limits)
    return found


def _settlements(cells: pd.DataFrame) -> Iterator[pd.DataFrame]:
    """The furthest that the open items could move a figure: all one way, or all for or against a judge."""
    if cells["people"].notna().all():
        yield cells
        return
    grades = cells.drop(columns=[*DESIGN, "count", "real"])
    low, high = float(grades.min().min()), float(grades.max().max())
    low, high = (0.0, 1.0) if low >= 0 and high <= 1 else (low, high)
    judges = [grades[name].fillna(low) for name in grades if name != "people"]
    opposites = [pd.Series(np.where(judge <= (low + high) / 2, high, low), cells.index) for judge in judges]
    ends = [pd.Series(end, cells.index) for end in (low, high)]
    for verdicts in (*ends, *judges, *opposites):
        yield cells.assign(people=cells["people"].fillna(verdicts))


def _imagined(cells: pd.DataFrame, prior: float) -> pd.DataFrame:
    judges = cells.drop(columns=[*DESIGN, "count", "people"])
    kinds: pd.DataFrame = cells[~pd.concat([cells["stratum"], passes(judges).mask(judges.isna())], axis=1).duplicated()]
    if "judge" in cells and passes(cells["judge"]).nunique() == 1:
        # Nor would a judge that gave one verdict throughout ever give the other.
        kinds = pd.concat([kinds, kinds.head(1).assign(judge=float(not passes(float(cells["judge"].iloc[0]))))])
    return pd.concat([kinds.assign(people=score, count=prior, real=0.0) for score in (0.0, 1.0)])


def _weights(cells: pd.DataFrame) -> Floats:
    generator = np.random.default_rng(0)
    resamples = int(np.clip(_MOST_NUMBERS // len(cells), 200, _RESAMPLES))
    draws = generator.gamma(cells["count"].to_numpy(), size=(resamples, len(cells)))
    sampled = bool((cells["weight"] > 1).any())
    for places in cells.groupby("stratum").indices.values():
        drawn = float(cells["drawn"].iloc[places[0]])
        # The stratum's other items, such as those of other categories, are resampled too, and then left aside.
        others = generator.gamma(max(0.0, drawn - float(cells["real"].iloc[places].sum())), size=(resamples, 1))
        draws[:, places] *= drawn / (draws[:, places].sum(axis=1, keepdims=True) + others)
        if sampled:
            # Other items would fill the strata differently. Held fixed, a sample would look surer than all the labels.
            size = drawn * float(cells["weight"].iloc[places[0]])
            draws[:, places] *= generator.gamma(size, size=(resamples, 1)) / size
    return np.asarray(draws * cells["weight"].to_numpy())
