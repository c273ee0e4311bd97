"""How the score moves with a numeric condition, such as a dose."""

from collections.abc import Hashable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from judges.ranking.ranking import FirstStep, Slope, Trend
from judges.ranking.systems import System, gap_between, shared_scores
from judges.runs.keys import as_number
from judges.stats import mean_difference


def in_order(group: Sequence[System], baseline: System | None) -> list[System] | None:
    """Numeric conditions in their order, after a baseline that is no number, such as `none`; else `None`."""
    doses = {system: dose for system in group if (dose := as_number(system.condition)) is not None}
    others = [system for system in group if system not in doses]
    if len(set(doses.values())) < max(2, len(doses)) or others not in ([], [baseline]):
        return None
    return [*others, *sorted(doses, key=doses.__getitem__)]


def trend(ordered: Sequence[System], baseline: System | None) -> Trend | None:
    """The slope over all doses. The first step is often the largest, so it and the slope after it are given too."""
    whole = _slope([system for system in ordered if as_number(system.condition) is not None])
    if whole is None:
        return None
    found = Trend(**dict(whole), within=ordered[0].within)
    base = baseline or ordered[0]
    if later := ordered[ordered.index(base) + 1 :]:
        gap = gap_between(base.run, later[0].run)
        found.step = FirstStep(**dict(gap), start=str(base.condition), end=str(later[0].condition))
        found.after = _slope(later)
    return found


def _slope(systems: Sequence[System]) -> Slope | None:
    """On the items judged at every dose, so that a change of items cannot pass for a trend."""
    if len(systems) < 2:
        return None
    first, *others = systems
    columns = [{entry.pair.id: entry for entry in shared_scores(first.run, other.run)} for other in others]
    complete = [entry for item_id, entry in columns[0].items() if all(item_id in column for column in columns)]
    if not complete:
        return None
    scores = [[entry.a, *(column[entry.pair.id].b for column in columns)] for entry in complete]
    doses = [as_number(system.condition) or 0 for system in systems]
    value, interval, p = paired_slope(doses, scores, [entry.pair.group for entry in complete])
    ends = {"start": str(first.condition), "end": str(others[-1].condition)}
    return Slope(slope=value, interval=interval, p=p, items=len(complete), **ends)


def paired_slope(
    doses: ArrayLike, scores: ArrayLike, groups: Sequence[Hashable] | None = None
) -> tuple[float, tuple[float, float], float]:
    """The mean of the items' own least-squares slopes, with its interval and p. `scores` has a row for each item.

    An item's slope is a weighted difference of its scores, so it is tested as a gap is; with two doses it is one.
    """
    centred = np.asarray(doses, dtype=float) - np.mean(np.asarray(doses, dtype=float))
    weights = centred / np.sum(centred**2)
    steepest = float(np.sum(weights[weights > 0]))
    found = mean_difference(np.round(np.asarray(scores, dtype=float) @ weights / steepest, 12).tolist(), groups)
    low, high = found.group_interval or found.interval
    return found.value * steepest, (low * steepest, high * steepest), found.p
