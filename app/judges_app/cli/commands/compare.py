from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import adjudication
from judges.findings.needs import Inputs
from judges.runs.axes import axes_out_of_100, chosen_axis, under_chosen_axis, unknown_direction
from judges_app.cli.calling import Calling
from judges_app.cli.groups import with_groups
from judges_app.cli.output import Gate, MinScore, Tables
from judges_app.cli.people import with_label_counts
from judges_app.cli.reading import By, Percent, Reading
from judges_app.views.compare import compare_page


@with_groups
def command(
    a: Annotated[Path, Argument(metavar="A", help="The earlier run: a file or a folder.", show_default=False)],
    b: Annotated[Path, Argument(metavar="B", help="The later run.", show_default=False)],
    names: Annotated[
        list[str] | None,
        Option("--judge", metavar="NAME", help="Score both runs under this judge; repeat for judges of several axes."),
    ] = None,
    by: By = None,
    flips: Annotated[int, Option(metavar="N", min=0, help="Show this many items that passed in one run only.")] = 0,
    max_drop: Annotated[
        float | None,
        Option(metavar="POINTS", min=0, help="Count a larger drop as a regression, even if it may be noise."),
    ] = None,
    min_score: MinScore = None,
    percent: Percent = False,
    *,
    gate: Gate,
    reading: Reading,
    calling: Calling,
    output: Tables,
) -> None:
    """Compare B with A on the same items, and tell whether the system or the judge made the gap."""
    recorded = reading.load_each([a, b], by)
    gate.start("compare")
    minimum = gate.minimum(min_score)
    gate.refuse("in-window", "Use judges show --window DAYS.")
    if max_drop is None and not all(run.items for run in recorded):
        gate.refuse("regression", "A summary has no items to test: add --max-drop POINTS.")
    names = list(dict.fromkeys(names or ()))
    is_one_judge = len(names) == 1
    judged = (
        calling.judged(recorded, names, output) if len(names) < 2 else calling.on_each_axis(recorded, names, output)
    )
    if percent and not any(map(chosen_axis, judged)):
        judged = [axes_out_of_100(run) for run in judged]
    labels = adjudication.stored_labels().on(recorded)
    first, second = recorded if is_one_judge else judged
    result = adjudication.compare(
        first,
        second,
        labels,
        rescored=judged if is_one_judge else (),
        samples=adjudication.stored_samples(recorded) if labels else None,
        by=by,
        max_drop=None if max_drop is None else max_drop / 100,
        min_score=minimum,
        flips=bool(flips or output.html),
    )
    page = compare_page(result, judged, flips, result.corrected, percent_axes=percent)
    output.emit(result, with_label_counts(page, [adjudication.decisions_on(run, labels) for run in judged]))
    scored = under_chosen_axis(judged)
    lacks = {"regression": result.untested}
    if result.corrected is None:
        lacks["people-disagree"] = "the labels do not yet give a gap"
    gate.check(result.findings, Inputs(scored, scored[1:], has_labels=bool(labels)), lacks)
    if result.undirected and gate.asks_for("regression"):
        raise unknown_direction(result.undirected, "so a regression cannot be told from a gain")
    calling.finish()
