"""The gap between two runs on each of their axes."""

from judges.comparing.comparison import AxisGap, ComparedAxis
from judges.comparing.gaps import Gap, paired_gap, scored_pairs, unpaired_gap
from judges.runs import Run
from judges.runs.axes import as_recorded, axis_names, find_axis, under_axis
from judges.runs.pairing import pair_items
from judges.scoring.show import axis_score
from judges.scoring.tally import measure, tally


def compared_axes(a: Run, b: Run, *, paired: bool) -> list[ComparedAxis]:
    compared = []
    for name in [] if a.axis else axis_names([a, b]):
        axis = find_axis([a, b], name)
        first, second = under_axis(a, axis), under_axis(b, axis)
        if paired:
            gap = paired_gap(scored_pairs(pair_items(first, second).pairs, first, second))
        else:
            gap = unpaired_gap(*(tally(measure(run.by_id().values(), run.primary)) for run in (first, second)))
        compared.append(ComparedAxis(axis, first, second, gap))
    return compared


def scorecard_row(compared: ComparedAxis) -> AxisGap:
    axis, gap = compared.axis, as_recorded(compared.gap, compared.a)
    if axis.is_scale_guessed:
        gap = _in_grades(gap, *axis.ends)
    if axis.is_scale_guessed or not axis.better:
        gap = without_passes(gap)
    runs = axis_score(compared.a), axis_score(compared.b)
    return AxisGap(**dict(gap), better=axis.better, in_grades=axis.is_scale_guessed, runs=runs)


def without_passes(gap: Gap) -> Gap:
    return gap.model_copy(update={"gained": None, "lost": None, "p": None})


def _in_grades(gap: Gap, low: float, high: float) -> Gap:
    if gap.a is None or gap.b is None or gap.gap is None or gap.interval is None:
        return gap
    width = high - low
    figures = {"a": low + gap.a * width, "b": low + gap.b * width, "gap": gap.gap * width}
    interval = tuple(end * width for end in gap.interval)
    return gap.model_copy(update={**figures, "interval": interval, "group_interval": None, "detectable": None})
