"""Lays out an interval chart in percentages of its width, so that it needs no script and fits any screen."""

import math
from dataclasses import dataclass

from judges.wording import percent, percent_range, points, points_range
from judges_app.views.page import Chart, Point

_STEPS = (0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.25, 0.5, 1.0, 2.0)
_MOST_TICKS = 6


@dataclass(frozen=True)
class Mark:
    at: float
    low: float
    high: float
    series: int
    figure: str
    description: str


@dataclass(frozen=True)
class ChartLayout:
    ticks: list[tuple[float, str]]
    zero: float | None
    rows: dict[str, list[Mark]]
    series: list[str]


def lay_out(chart: Chart) -> ChartLayout | None:
    """`None` if there is nothing to draw."""
    drawn = [(point, point.value) for point in chart.points if point.value is not None]
    if not drawn:
        return None
    ends = [end for point, value in drawn for end in (value, *(point.interval or ()))]
    if chart.signed:
        ends.append(0.0)
    low, high = min(ends), max(ends)
    if not chart.signed and high - low < 0.2:  # A tight axis would make small differences look large.
        low, high = max(0.0, low - 0.1), min(1.0, high + 0.1)
    step = next((step for step in _STEPS if (high - low) / step <= _MOST_TICKS), math.ceil(high - low) / _MOST_TICKS)
    first = math.floor(low / step + 1e-9)
    last = max(first + 1, math.ceil(high / step - 1e-9))

    def place(value: float) -> float:
        return round(100 * (value / step - first) / (last - first), 2)

    series = list(dict.fromkeys(point.series for point, _ in drawn))
    rows: dict[str, list[Mark]] = {}
    for point, value in drawn:
        low, high = point.interval or (value, value)
        figure = (points if chart.signed else percent)(value)
        mark = Mark(
            place(value), place(low), place(high), series.index(point.series), figure, _describe(point, figure, chart)
        )
        rows.setdefault(point.label, []).append(mark)
    ticks = [(place(n * step), _tick_label(n * step, chart)) for n in range(first, last + 1)]
    return ChartLayout(ticks, place(0) if chart.signed else None, rows, series if len(series) > 1 else [])


def _tick_label(value: float, chart: Chart) -> str:
    hundredths = round(value * 100, 1)
    if not chart.signed:
        return f"{hundredths:g}%"
    return f"{hundredths:+g}" if hundredths else "0"


def _describe(point: Point, figure: str, chart: Chart) -> str:
    interval = f" ({(points_range if chart.signed else percent_range)(point.interval)})" if point.interval else ""
    return f"{point.series or point.label}: {figure}{interval}"
