"""The mean of a stratified sample, and its interval."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from judges.result import Interval
from judges.stats import Z

# A stratum with no errors yet still has unknown variance; without imagined labels its interval collapses.
_SHARED_PRIOR = 1.0
"""The imagined labels that the strata share, at the end of the scale that a limit looks to."""
_OWN_PRIOR = 0.25
"""What each stratum gets besides. Pairs need none: their rare changes go both ways, and so offset each other."""


class Outcome(NamedTuple):
    """What the labels say of one item. An unsure one has no value, and limits at the ends of the scale."""

    value: float | None
    low: float
    high: float


@dataclass(frozen=True, slots=True)
class Cell:
    """A stratum, or a category's part of one."""

    size: int
    outcomes: Sequence[Outcome | None]
    """One for each sampled item; `None` for one that has no score to give, such as a bad item."""


def stratified_mean(cells: Sequence[Cell]) -> float | None:
    weighted = [
        (cell.size / len(cell.outcomes), outcome.value)
        for cell in cells
        for outcome in cell.outcomes
        if outcome and outcome.value is not None
    ]
    total = math.fsum(weight for weight, _ in weighted)
    return math.fsum(weight * value for weight, value in weighted) / total if weighted else None


def stratified_interval(cells: Sequence[Cell], scale: Interval, counts: Sequence[int] | None = None) -> Interval:
    """The 95% interval; with `counts`, the one to expect once the cells hold that many labels."""
    low, high = stratified_limits(cells, scale, counts)
    bottom, top = scale
    return max(bottom, low), min(top, high)


def stratified_limits(
    cells: Sequence[Cell], scale: Interval, counts: Sequence[int] | None = None, further: tuple[float, float] = (0, 0)
) -> Interval:
    """The same, not cut to the scale, and with the `further` margins below and above from an independent doubt."""
    counts = counts or [len(cell.outcomes) for cell in cells]
    low, below = _limit(cells, counts, scale, upper=False)
    high, above = _limit(cells, counts, scale, upper=True)
    further_below, further_above = further
    return low - math.hypot(below, further_below), high + math.hypot(above, further_above)


def _limit(cells: Sequence[Cell], counts: Sequence[int], scale: Interval, upper: bool) -> tuple[float, float]:
    """The mean with all that is unsure or unsampled put at one end of the scale, and its margin towards that end."""
    bottom, top = scale
    end, is_of_pairs = top if upper else bottom, bottom < 0
    sampled = [
        (cell, count, [outcome.high if upper else outcome.low for outcome in cell.outcomes if outcome])
        for cell, count in zip(cells, counts, strict=True)
        if cell.outcomes
    ]
    unsampled = sum(cell.size for cell in cells if not cell.outcomes)
    size = unsampled + math.fsum(cell.size * len(values) / len(cell.outcomes) for cell, _, values in sampled)
    total = math.fsum(cell.size / len(cell.outcomes) * value for cell, _, values in sampled for value in values)
    mean = (total + unsampled * end) / size
    unfinished = [(cell, count, values) for cell, count, values in sampled if count < cell.size]
    variance = skew = 0.0
    for cell, count, values in unfinished:
        prior = (0 if is_of_pairs else _OWN_PRIOR) + _SHARED_PRIOR / len(unfinished)
        second, third = _moments([value - mean for value in values], len(cell.outcomes), end - mean, prior)
        unseen = (cell.size - count) / count
        variance += cell.size * unseen * second
        skew += cell.size * unseen**2 * (third if upper else -third)
    # A sample that missed some rare errors also understates their variance, so the limit on their side moves out.
    return mean, (Z * math.sqrt(variance) + max(0.0, skew) / variance) / size if variance > 1e-12 else 0.0


def _moments(distances: Sequence[float], sampled: int, end: float, prior: float) -> tuple[float, float]:
    """The second and third moments of one label's distance from the mean, which is zero for an item with no score."""
    own = math.fsum(distances) / sampled
    # An imagined pair differs from the others by one verdict, not by both.
    imagined = min(own + 1, max(own - 1, end))
    masses = [*((1.0, distance) for distance in distances), (sampled - len(distances), 0.0), (prior, imagined)]
    centre = (own * sampled + prior * imagined) / (sampled + prior)
    second, third = (
        math.fsum(mass * (distance - centre) ** power for mass, distance in masses) / (sampled + prior)
        for power in (2, 3)
    )
    return second, third
