"""How a frame's `judge` column agrees with its `people` column."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Literal

import pandas as pd

from adjudication.auditing import formulas
from adjudication.auditing.grouping import group_intervals
from adjudication.auditing.resampling import Statistics, cells_of, intervals, observed, resampled
from adjudication.auditing.results import Agreement, AxisAgreement, Confusion
from judges.runs import Axis, passes
from judges.runs.preferences import SHARES, preference_of
from judges.stats import Floats, wilson
from judges.wording import count

Measurement = Literal["nominal", "ordinal", "preference"]
"""What is compared: passes and fails, grades, or choices between two answers."""
Error = Literal["missed", "false_accept", "false_reject"]

PRIOR = 0.5
FEW_ITEMS = 10

_BOTH = ["judge", "people"]
_FORMULAS = {"nominal": formulas.pass_fail, "ordinal": formulas.graded, "preference": formulas.preferences}


def statistics_of(measurement: Measurement, column: str = "judge") -> Statistics:
    def statistics(cells: pd.DataFrame, weights: Floats) -> Mapping[str, Floats]:
        formula = _FORMULAS[measurement]
        return formula(cells[column].to_numpy(float), cells["people"].to_numpy(float), weights)

    return statistics


def measurement_of(frame: pd.DataFrame) -> Measurement:
    """Whether the frame's labels are choices between two answers, or passes and fails."""
    has_pairs = "answer" in frame and not frame.empty and frame["answer"].iloc[0].item.rival
    return "preference" if has_pairs else "nominal"


def open_to_errors(frame: pd.DataFrame) -> dict[Error, "pd.Series[bool]"]:
    """For each kind of error, the rows on which a judge could make it."""
    people = frame["people"]
    if measurement_of(frame) == "nominal":
        return {"false_accept": ~passes(people), "false_reject": passes(people)}
    return {
        "missed": people != SHARES["tie"],
        "false_accept": people == SHARES["a"],
        "false_reject": people == SHARES["b"],
    }


def mistakes(frame: pd.DataFrame) -> "pd.Series[bool]":
    """The rows on which the judge differs from people, or gave no verdict."""
    judge, people = frame["judge"], frame["people"]
    differs: pd.Series[bool] = (
        judge != people if measurement_of(frame) == "preference" else passes(judge) != passes(people)
    )
    return differs | judge.isna()


def agreement(frame: pd.DataFrame) -> Agreement:
    judged, frame = frame.dropna(subset="judge"), frame.dropna(subset=_BOTH)
    if frame.empty:
        return Agreement(note="No item has both a verdict and a label, so agreement is undefined.")
    items, cells, statistics = frame["item"].nunique(), cells_of(judged, _BOTH), statistics_of(measurement_of(frame))
    figures = observed(cells, statistics)
    if items < 2:
        figures |= dict.fromkeys(("kappa", "alpha", "ac1"))
    limits = intervals(figures, resampled(cells, statistics, PRIOR))
    answers = frame["key" if "key" in frame else "item"]
    errors = open_to_errors(frame)
    sizes: dict[str, int] = {
        name: min(frame["item"][rows].nunique(), answers[rows].nunique()) for name, rows in errors.items()
    }
    for name in errors:
        # A dozen answers with no mistake would otherwise clear a judge that errs on one in five.
        if (rate := figures[name]) is not None and name in limits:
            ends = (*limits[name], *wilson(rate, sizes[name]))
            limits[name] = min(ends), max(ends)
    behind = {"agreement": min(items, answers.nunique()), **sizes}
    by_group = group_intervals(frame, statistics, figures, limits, behind) if "group" in frame else {}
    found = Agreement(items=items, intervals=by_group or limits, independent_intervals=limits if by_group else {})
    found = found.model_copy(update=figures)
    if measurement_of(frame) == "preference":
        counts = Counter(zip(frame["people"].map(preference_of), frame["judge"].map(preference_of), strict=True))
        found.choices = {people: {judge: counts[people, judge] for judge in SHARES} for people in SHARES}
        found.note = _too_few(items)
        return found
    judge, people = passes(frame["judge"]), passes(frame["people"])
    found.confusion = Confusion(
        both_pass=(judge & people).sum(),
        false_accept=(judge & ~people).sum(),
        false_reject=(~judge & people).sum(),
        both_fail=(~judge & ~people).sum(),
    )
    found.note = _note(items, set(judge), set(people))
    return found


def in_grades(frame: pd.DataFrame, axis: Axis, columns: Sequence[str] = _BOTH) -> pd.DataFrame:
    """The frame with these columns of merits put on the axis's own scale."""
    grades = {name: frame[name].map(lambda merit: axis.grade(axis.turned(merit))).astype(float) for name in columns}
    return frame.assign(**{name: column.round(9) for name, column in grades.items()})


def grade_agreement(frame: pd.DataFrame, axis: Axis | None) -> dict[str, AxisAgreement]:
    """What the order of the grades adds to passes and fails, by the axis's name; nothing for the main axis."""
    if axis is None or measurement_of(frame) == "preference":
        return {}
    grades = in_grades(frame, axis)
    found = _ordinal(grades)
    if is_on_another_scale(grades, axis):
        found.alpha = found.leniency = None
        found.intervals = {
            name: limits for name, limits in found.intervals.items() if name not in ("alpha", "leniency")
        }
        found.note = "One side's grades run from 0 to 1 and the other's do not, so only their order can be compared."
    return {axis.name: found} if found.items else {}


def is_on_another_scale(grades: pd.DataFrame, axis: Axis) -> bool:
    """Where no scale is declared, a tool's 0 to 1 may stand beside people's 1 to 4."""
    return axis.is_scale_guessed and (grades["judge"].max() <= 1) != (grades["people"].max() <= 1)


def _ordinal(frame: pd.DataFrame) -> AxisAgreement:
    judged, frame = frame.dropna(subset="judge"), frame.dropna(subset=_BOTH)
    if frame.empty:
        return AxisAgreement(note="No item has both grades, so agreement is undefined.")
    items, statistics = frame["item"].nunique(), statistics_of("ordinal")
    figures = observed(cells_of(frame, _BOTH), statistics)
    cells = cells_of(judged.round(dict.fromkeys(_BOTH, 2)), _BOTH)
    note = None
    if items < 2:
        figures |= dict.fromkeys(("alpha", "spearman"))
        note = "One item is too few: alpha and Spearman's correlation are undefined."
    elif figures["spearman"] is None:
        note = "One side gave every item the same grade, so their correlation is undefined."
    # A handful of grades cannot show how they vary, and would give an interval that is far too narrow.
    limits = intervals(figures, resampled(cells, statistics)) if items >= FEW_ITEMS else {}
    return AxisAgreement(items=items, **figures, intervals=limits, note=note)


def _note(items: int, judge: set[bool], people: set[bool]) -> str | None:
    def all_of(side: set[bool]) -> str:
        return "passes" if True in side else "fails"

    if items < 2:
        return "One item is too few: kappa, alpha and AC1 are undefined."
    if len(judge | people) == 1:
        return f"Both sides give only {all_of(judge)}, so kappa and alpha are undefined: chance would agree as often."
    if len(people) == 1:
        unknown = "false accepts" if True in people else "false rejects"
        return (
            f"The labels are all {all_of(people)}, so kappa is 0 whatever the agreement, and {unknown} are undefined."
        )
    if len(judge) == 1:
        return f"The judge gave only {all_of(judge)} here, so ignore kappa, which is then always 0."
    return _too_few(items)


def _too_few(items: int) -> str | None:
    return f"{count(items, 'item is', 'items are')} too few to rely on." if items < FEW_ITEMS else None
