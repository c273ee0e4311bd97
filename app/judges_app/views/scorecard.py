"""The scorecard, which has a row for each axis. A report on one axis alone looks like that on the main score."""

from collections.abc import Callable, Iterator, Mapping, Sequence

from adjudication.auditing import Audit
from judges.advice import Command, Step
from judges.comparing import Comparison
from judges.comparing.comparison import AxisGap
from judges.result import Interval
from judges.runs import Axis
from judges.scoring.scores import AxisScore
from judges.wording import (
    MISSING,
    Numeral,
    decimal,
    listing,
    percent,
    percent_range,
    points,
    points_range,
    signed_range,
    with_interval,
)
from judges_app.views.gaps import grade_cells, p_note, sure_note, verdict_cells, verdict_headings
from judges_app.views.page import Grid

STRENGTHS_LEGEND = "A system that is 1 stronger than another would win 73 of 100 pairs against it. Intervals are 95%."
SCORECARD = "Scorecard"


def _score(row: AxisScore) -> str:
    return percent(row.score) if row.mean is None else decimal(row.mean)


def _people(row: AxisScore) -> str:
    return percent(row.people) if row.people_mean is None else decimal(row.people_mean)


# A column appears only if some row has something for it.
_COLUMNS: dict[str, Callable[[AxisScore], str]] = {
    "judge": lambda row: row.judge.name or MISSING,
    "score": _score,
    "95% interval": lambda row: percent_range(row.group_interval or row.interval),
    "people": _people,
    "their interval": lambda row: percent_range(row.people_full_interval),
    "agree": lambda row: percent(row.agreement),
    "correlation": lambda row: decimal(row.spearman),
}


def scorecard(rows: Mapping[str, AxisScore], command: Command | None = None) -> Grid:
    """`command` is the one that was given, which `--axis` would narrow."""
    return _grid(
        [([name], row) for name, row in rows.items()], ["axis"], _notes(rows), _in_full(_weakest_first(rows), command)
    )


def audit_scorecard(audit: Audit, command: Command | None = None) -> Grid:
    if len(audit.runs) == 1:
        return scorecard(audit.scorecard, command)
    rows = [([name, run], own) for name, row in audit.scorecard.items() for run, own in row.runs.items()]
    each = {name: own for (name, _), own in rows}
    return _grid(rows, ["axis", "run"], _notes(each), _in_full(_weakest_first(each), command))


def comparison_scorecard(result: Comparison, command: Command | None = None) -> Iterator[Grid]:
    rows = result.scorecard
    lines = [[name, *_gap_cells(row)] for name, row in rows.items()]
    most_fallen = sorted(rows, key=lambda name: _gain(rows[name]))
    later = {}
    for name in most_fallen:
        _, later[name] = rows[name].runs
    judges = list(dict.fromkeys(run.judge.signature for row in rows.values() for run in row.runs if run.judge.name))
    note = " ".join([sure_note(rows.values()), f"Judged by {listing(judges, 12)}.", *_notes(later)])
    yield Grid(
        ["axis", "A", "B", "gap", "95% interval", *verdict_headings(rows)],
        lines,
        SCORECARD,
        note=note,
        step=_in_full(later, command),
        method=p_note(rows, {}),
        test_columns=1,
    )
    if any(run.labelled for row in rows.values() for run in row.runs):
        sides = [([name, side], own) for name, row in rows.items() for side, own in zip("AB", row.runs, strict=True)]
        yield _grid(sides, ["axis", "run"], [], None, "Scorecard of each run, with its labels")


def grades_table(heading: str, rows: Mapping[str, Mapping[str, float]], *, out_of_100: bool, total: str = "") -> Grid:
    """Mean grades, with a column for each axis. The row named `total` is set off below the others."""
    axes = list(dict.fromkeys(axis for grades in rows.values() for axis in grades))
    lines = {name: [name, *(decimal(grades.get(axis)) for axis in axes)] for name, grades in rows.items() if grades}
    totals = [lines.pop(total)] if total in lines else []
    title = "Axes, on 0 to 100" if out_of_100 else "Axes, in the judge's own scale"
    return Grid([heading, *axes], list(lines.values()), title, totals)


def axis_lines(axis: Axis | None) -> list[str]:
    """What a reader of figures under an axis must be told first."""
    if axis is None:
        return []
    directions = {"higher": "", "lower": ", where lower is better", None: ". Nothing says whether higher is better"}
    return [f"These figures are for {axis.name}{directions[axis.better]}."]


def _grid(
    rows: Sequence[tuple[list[str], AxisScore]],
    names: list[str],
    notes: list[str],
    step: Step | None,
    title: str = SCORECARD,
) -> Grid:
    columns = {name: cell for name, cell in _COLUMNS.items() if any(cell(row) != MISSING for _, row in rows)}
    if any(row.agreement is not None for _, row in rows):
        columns.pop("correlation", None)
    headings = [
        "labels" if name == "people" and any(row.model_labelled for _, row in rows) else name for name in columns
    ]
    lines = [[*opening, *(cell(row) for cell in columns.values())] for opening, row in rows]
    return Grid(
        [*names, *headings],
        lines,
        title,
        text_columns=len(names) + ("judge" in columns),
        note=" ".join(notes),
        step=step,
    )


def _gap_cells(row: AxisGap) -> list[str]:
    in_points = [percent(row.a), percent(row.b), points(row.gap), points_range(row.quoted_interval)]
    return [*(grade_cells(row) if row.in_grades else in_points), *verdict_cells(row)]


def _weakest_first(rows: Mapping[str, AxisScore]) -> dict[str, AxisScore]:
    agreement = {name: 1 if row.agreement is None else row.agreement for name, row in rows.items()}
    return {name: rows[name] for name in sorted(rows, key=agreement.__getitem__)}


def _gain(row: AxisGap) -> float:
    gap = row.gap or 0.0
    return -gap if row.better == "lower" else gap


def _notes(rows: Mapping[str, AxisScore]) -> list[str]:
    notes = []
    if lower := [name for name, row in rows.items() if row.better == "lower"]:
        notes.append(f"Lower is better on {listing(lower, 12)}.")
    if unknown := [name for name, row in rows.items() if row.better is None]:
        notes.append(f"Nothing says whether higher is better on {listing(unknown, 12)}. Declare it in judges.toml.")
    if unscaled := [name for name, row in rows.items() if (row.mean, row.people_mean) != (None, None)]:
        notes.append(f"With no scale in judges.toml, figures without a % on {listing(unscaled, 12)} are mean grades.")
    return notes


def _in_full(rows: Mapping[str, AxisScore], command: Command | None) -> Step | None:
    """The command that reports on one axis alone: the first that has a scale and a direction."""
    sound = [name for name, row in rows.items() if row.better and (row.mean, row.people_mean) == (None, None)]
    return Step.run("For one axis in full", command.plus("--axis", sound[0])) if command and sound else None


def strength_cell(strength: float | None, interval: Interval | None = None) -> str:
    if strength is None:
        return MISSING
    figure = Numeral(f"{strength:+z.2f}", {"value": f"{strength:z.2f}"})
    return with_interval(figure, signed_range(interval))
