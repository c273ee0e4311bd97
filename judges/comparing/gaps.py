"""Paired gaps, overall, per category and per axis; and a gap split into the system's part and the judges'."""

import math
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import ClassVar, NamedTuple, TypeVar

from judges.result import Figure, Interval, Names, Result
from judges.runs import Run, passes
from judges.runs.pairing import Pair, mean_score, weight_of
from judges.scoring.tally import Tally, by_category, mean_axes
from judges.stats import ALPHA, Difference, holm, mcnemar, mean_difference, weighted_difference, weighted_mean
from judges.stats.intervals import Z, newcombe

K = TypeVar("K")
G = TypeVar("G", bound="Gap")


class Scored(NamedTuple):
    """A pair that has a score in both runs."""

    pair: Pair
    a: float
    b: float
    weight: float = 1.0

    @property
    def flipped(self) -> bool:
        return passes(self.a) != passes(self.b)


class Gap(Result):
    """B minus A, on the items judged in both."""

    SCORES: ClassVar[Names] = ("a", "b")
    GAPS: ClassVar[Names] = ("gap", "interval", "group_interval")

    paired: int = 0
    unpaired: tuple[int, int] | None = None
    """How many items each run's score rests on, where they share none."""
    a: float | None = None
    b: float | None = None
    gap: float | None = None
    interval: Interval | None = None
    group_interval: Interval | None = None
    gained: int | None = 0
    """The items that pass in B alone; `None` on an axis with no direction."""
    lost: int | None = 0
    p: float | None = None
    """McNemar's exact test, on passes."""
    p_mean: float | None = None
    """The test of the mean difference, clustered by group."""
    p_holm: float | None = None
    """`p_mean`, corrected for the number of categories or axes."""
    detectable: float | None = None
    """The smallest true gap that this many items would show four times in five."""

    @property
    def deciding_p(self) -> float | None:
        return self.p_mean if self.p_holm is None else self.p_holm

    @property
    def beyond_noise(self) -> bool:
        return self.deciding_p is not None and self.deciding_p < ALPHA

    @property
    def size(self) -> int:
        return sum(self.unpaired) if self.unpaired else self.paired

    @property
    def quoted_interval(self) -> Interval | None:
        """The one to show, which respects groups where there are any."""
        return self.group_interval or self.interval

    @property
    def excludes_zero(self) -> bool:
        return self.quoted_interval is not None and math.prod(self.quoted_interval) > 0


class Fall(Result):
    """One of the regression gate's tests."""

    gap: float
    p: float
    """One-sided, and Holm-corrected over the whole, the categories and the axes."""
    tests: int

    @property
    def beyond_noise(self) -> bool:
        return self.p < ALPHA


def scored_pairs(pairs: Iterable[Pair], a: Run, b: Run) -> list[Scored]:
    scores = ((pair, mean_score(pair.a, a.primary), mean_score(pair.b, b.primary)) for pair in pairs)
    return [
        Scored(pair, first, second, (weight_of(pair.a, a.primary) + weight_of(pair.b, b.primary)) / 2)
        for pair, first, second in scores
        if first is not None and second is not None
    ]


def groups_of(scored: Iterable[Scored]) -> list[Hashable]:
    return [entry.pair.group for entry in scored]


def difference(scored: Sequence[Scored], limit: float = 1.0) -> Difference:
    changes, weights = [entry.b - entry.a for entry in scored], [entry.weight for entry in scored]
    if len(set(weights)) > 1:
        return weighted_difference(changes, weights, groups_of(scored))
    return mean_difference(changes, groups_of(scored), limit)


def weighted_changes(scored: Sequence[Scored]) -> list[float]:
    """What each item adds to the gap, which is the mean of these."""
    usual = math.fsum(entry.weight for entry in scored) / len(scored)
    return [(entry.b - entry.a) * entry.weight / usual for entry in scored]


def paired_gap(scored: Sequence[Scored]) -> Gap:
    if not scored:
        return Gap()
    gap = _mean_gap(scored, 1.0)
    gained = sum(entry.flipped and passes(entry.b) for entry in scored)
    lost = sum(entry.flipped and passes(entry.a) for entry in scored)
    gap.gained, gap.lost, gap.p = gained, lost, mcnemar(gained, lost)
    return gap


def unpaired_gap(a: Tally, b: Tally) -> Gap:
    """Between the scores of two different sets of items."""
    if a.score is None or b.score is None or not (a.interval and b.interval):
        return Gap()
    interval = newcombe(a.score, a.interval, b.score, b.interval)
    grouped = newcombe(a.score, a.group_interval or a.interval, b.score, b.group_interval or b.interval)
    gap = b.score - a.score
    # The test is the interval's own: its limit on the side of zero lies 1.96 standard errors from the gap.
    low, high = grouped
    error = (gap - low if gap > 0 else high - gap) / Z
    return Gap(
        unpaired=(a.judged, b.judged),
        a=a.score,
        b=b.score,
        gap=gap,
        interval=interval,
        group_interval=None if grouped == interval else grouped,
        p_mean=math.erfc(abs(gap) / error / math.sqrt(2)) if error else 1.0,
    )


def unpaired_gaps(a: Mapping[str, Tally], b: Mapping[str, Tally]) -> dict[str, Gap]:
    return corrected({name: unpaired_gap(a[name], b[name]) for name in a if name in b})


def _mean_gap(scored: Sequence[Scored], limit: float) -> Gap:
    found, weights = difference(scored, limit), [entry.weight for entry in scored]
    return Gap(
        paired=len(scored),
        a=weighted_mean([entry.a for entry in scored], weights),
        b=weighted_mean([entry.b for entry in scored], weights),
        gap=found.value,
        interval=found.interval,
        group_interval=found.group_interval,
        p_mean=found.p,
        detectable=found.detectable,
    )


def category_gaps(scored: Sequence[Scored]) -> dict[str, Gap]:
    parts = by_category((entry.pair.category, entry) for entry in scored)
    return corrected({name: paired_gap(part) for name, part in parts.items()})


def axis_gaps(pairs: Iterable[Pair], a: Run, b: Run) -> dict[str, Gap]:
    """In the judges' own scale."""
    axes: dict[str, list[Scored]] = {}
    for pair in pairs:
        if first := mean_axes(pair.a, a.primary):
            second = mean_axes(pair.b, b.primary)
            for axis in (axis for axis in first if axis in second):
                axes.setdefault(axis, []).append(Scored(pair, first[axis], second[axis]))
    return corrected({axis: _mean_gap(scored, _range(scored)) for axis, scored in axes.items()})


def _range(scored: Sequence[Scored]) -> float:
    values = [value for entry in scored for value in (entry.a, entry.b)]
    return max(1.0, max(values) - min(values))


def corrected(gaps: dict[str, G]) -> dict[str, G]:
    """Gives each gap its `p_holm`."""
    for gap, p in zip(gaps.values(), holm([1.0 if g.p_mean is None else g.p_mean for g in gaps.values()]), strict=True):
        gap.p_holm = p
    return gaps


def stated_gap(a: float | None, b: float | None) -> Gap:
    """The gap between two figures with no items behind them, which has no interval and no test."""
    return Gap(a=a, b=b, gap=None if a is None or b is None else round(b - a, 12))


def falls(gaps: Mapping[str, Gap]) -> dict[str, float]:
    return {name: fall.gap for name, fall in fall_tests(gaps).items() if fall.beyond_noise}


def fall_tests(gaps: Mapping[K, Gap]) -> dict[K, Fall]:
    """Whether each gap is below zero: a one-sided test, Holm-corrected over all of them."""
    tested = {
        name: (gap.gap, gap.p_mean) for name, gap in gaps.items() if gap.gap is not None and gap.p_mean is not None
    }
    one_sided = holm([p / 2 if value < 0 else 1 - p / 2 for value, p in tested.values()])
    return {
        name: Fall(gap=value, p=p, tests=len(tested))
        for (name, (value, _)), p in zip(tested.items(), one_sided, strict=True)
    }


class Part(Figure):
    GAPS: ClassVar[Names] = ("value", "interval")

    beyond_noise: bool = False

    @staticmethod
    def of(difference: Difference) -> "Part":
        interval = difference.group_interval or difference.interval
        return Part(value=difference.value, interval=interval, beyond_noise=difference.beyond_noise)


class Split(Result):
    recorded: Part = Part()
    system: Part = Part()
    judge: Part = Part()
    categories: dict[str, "Split"] = {}
