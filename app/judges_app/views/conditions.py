"""The blocks of `judges rank --across`: the same items under several conditions."""

import math
from collections.abc import Iterator, Sequence

from judges.comparing import Gap
from judges.ranking import BaselineGap, Ranking, Slope, Trend
from judges.result import Interval
from judges.runs.grouping import natural_order
from judges.runs.keys import as_number
from judges.stats import ALPHA
from judges.wording import (
    MISSING,
    count,
    listing,
    p_value,
    percent,
    points,
    points_range,
    signed,
    signed_range,
    starred,
    whole,
)
from judges_app.views.gaps import verdict_cells
from judges_app.views.page import Block, Grid

_MOST_IN_WORDS = 4


def findings_in_words(result: Ranking) -> list[str]:
    """The first sentence can stand as the headline; there is none where no trend or baseline gives one."""
    if len(result.trends) == 1:
        return list(_trend_in_words(result, result.trends[0]))
    if result.trends:
        return _trends_in_words(result)
    ranked_by = {system.name: (system.judge.signature, system.judge.name) for system in result.systems}
    own = [gap for gap in result.baselines if gap.judge in ranked_by[gap.name]] or result.baselines
    gaps = [gap for gap in own if gap.gap is not None]
    if not gaps:
        return []
    base = next(system.condition for system in result.systems if system.name == gaps[0].baseline)
    if len(gaps) > _MOST_IN_WORDS:
        sure = [gap.gap or 0 for gap in gaps if gap.beyond_noise]
        gains, losses = sum(gap > 0 for gap in sure), sum(gap < 0 for gap in sure)
        verdict = f"of {len(gaps)} gaps, {count(gains, 'is a clear gain', 'are clear gains')} and "
        verdict += count(losses, "is a clear loss", "are clear losses")
        return [
            f"Against {result.across} {base}, {verdict if any(gap.paired for gap in gaps) else 'see the gaps below'}."
        ]
    return [f"Against {result.across} {base}, {listing([f'{gap.name} {_change(gap)}' for gap in gaps])}."]


def _trends_in_words(result: Ranking) -> list[str]:
    """For several groups: in which the score moves, and in which it does so at the very first step."""
    courses: dict[str, list[str]] = {"falls": [], "rises": [], "shows no clear trend": []}
    first_steps: dict[str, list[str]] = {"falls": [], "rises": []}
    for trend in result.trends:
        courses[_direction(trend)].append(str(trend.within))
        if trend.step and trend.after and trend.step.beyond_noise:
            first_steps["falls" if (trend.step.gap or 0) < 0 else "rises"].append(str(trend.within))

    def in_words(groups: dict[str, list[str]]) -> str:
        return ", and ".join(f"{course} for {listing(names)}" for course, names in groups.items() if names)

    sentences = [f"As {result.across} grows, the score {in_words(courses)}."]
    if any(first_steps.values()):
        sentences.append(f"At the first step alone, it {in_words(first_steps)}.")
    return sentences


def _change(gap: Gap) -> str:
    value = gap.gap or 0
    size = f"{'gains' if value > 0 else 'loses'} {abs(value) * 100:.1f} points" if value else "is level"
    if not gap.paired:
        return size
    interval = gap.quoted_interval
    doubt = _doubt(interval, gap.p_mean) or ("" if gap.beyond_noise else ", within noise")
    return f"{size} ({points_range(interval)}{doubt})"


def _doubt(interval: Interval | None, p: float | None) -> str:
    """What to add where the interval and the test disagree on whether a figure is more than noise."""
    if interval is None or p is None:
        return ""
    low, high = interval
    if (low > 0 or high < 0) == (p < ALPHA):
        return ""
    return f", borderline, and counted as {'real' if p < ALPHA else 'noise'}"


def _direction(slope: Slope) -> str:
    if not slope.beyond_noise:
        return "shows no clear trend"
    return "rises" if slope.slope > 0 else "falls"


def _unit(trend: Trend) -> int:
    """The power of ten that makes a slope readable, as doses may count tokens."""
    span = (as_number(trend.end) or 0) - (as_number(trend.start) or 0)
    return int(10 ** max(0, math.ceil(math.log10(span / 200))))


def _figures(slope: Slope, unit: int) -> list[str]:
    low, high = (end * 100 * unit for end in slope.interval)
    return [signed(slope.slope * 100 * unit), signed_range((low, high))]


def _per(unit: int, across: str | None) -> str:
    return f"points for each {'unit' if unit == 1 else f'{unit:,}'} of {across}"


def _trend_in_words(result: Ranking, trend: Trend) -> Iterator[str]:
    unit = _unit(trend)

    def course(slope: Slope) -> str:
        value, interval = _figures(slope, unit)
        interval += _doubt(slope.interval, slope.p)
        return f"the score {_direction(slope)}: {value} {_per(unit, result.across)} ({interval})"

    whose = f" for {trend.within}" if len({system.within for system in result.systems}) > 1 else ""
    yield f"From {result.across} {trend.start} to {trend.end}{whose}, {course(trend)}, on {count(trend.items, 'item')}."
    if (step := trend.step) and step.gap is not None and (trend.after or step.start != trend.start):
        yield f"The first step, from {step.start} to {step.end}, {_change(step)}."
    if trend.after and trend.after.start != trend.start:
        yield f"After it, {course(trend.after)}."


def condition_blocks(result: Ranking) -> Iterator[Block]:
    yield _two_way(result)
    if not result.trends:
        return
    unit = max(map(_unit, result.trends))
    several = len({system.within for system in result.systems}) > 1
    rows = []
    for trend in result.trends:
        parts = [["slope", f"{trend.start} to {trend.end}", *_cells(trend, unit)]]
        if (step := trend.step) and step.gap is not None:
            figures = whole(step.paired), points(step.gap), points_range(step.quoted_interval), *verdict_cells(step)
            parts.append(["first step", f"{step.start} to {step.end}", *figures])
        if after := trend.after:
            parts.append(["slope after", f"{after.start} to {after.end}", *_cells(after, unit)])
        rows += [[trend.within or "", *part] if several else part for part in parts]
    names = [*([result.within or ""] if several else []), "trend", result.across or ""]
    yield Grid(
        [*names, "items", "points", "95% interval", "sure", "p"],
        rows,
        f"Trend with {result.across}",
        text_columns=len(names),
        note=f"A slope is in {_per(unit, result.across)}, on the items judged at every value.",
        method="It is sure if p is under 0.05.",
        test_columns=1,
        is_detail=True,
    )


def _cells(slope: Slope, unit: int) -> list[str]:
    return [whole(slope.items), *_figures(slope, unit), "yes" if slope.beyond_noise else "no", p_value(slope.p)]


def _two_way(result: Ranking) -> Grid:
    scores = {(system.within or "", system.condition or ""): system.score for system in result.systems}
    groups = list(dict.fromkeys(group for group, _ in scores))
    values = sorted({value for _, value in scores}, key=natural_order)
    rows = [[group, *(percent(scores.get((group, value))) for value in values)] for group in groups]
    return Grid(
        [result.within or "", *values], rows if len(rows) > 1 else [], f"Scores by {result.across}", is_detail=True
    )


def gaps_by_category(gaps: dict[str, BaselineGap], heading: str, by: str) -> Grid:
    """One table where a table for each gap would be too many."""
    names: Sequence[str] = sorted({name for gap in gaps.values() for name in gap.categories}, key=natural_order)

    def cell(gap: Gap | None) -> str:
        return MISSING if gap is None or gap.gap is None else starred(points(gap.gap), gap.beyond_noise)

    rows = [[label, *(cell(gap.categories.get(name)) for name in names)] for label, gap in gaps.items()]
    note = "* Chance is unlikely to explain this gap (Holm-corrected along the row)."
    return Grid([heading, *names], rows if len(names) > 1 else [], f"Gaps by {by}, in points", note=note)
