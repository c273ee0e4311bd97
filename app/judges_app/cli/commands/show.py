from typing import Annotated

from typer import Option

import adjudication
from adjudication.scoring import labelled_scorecard
from judges.findings.needs import Inputs
from judges.runs.axes import axes_out_of_100, chosen_axis, on_axis_named, under_chosen_axis
from judges.runs.grouping import regroup
from judges.scoring import show
from judges_app.cli.calling import Calling, JudgeName
from judges_app.cli.groups import with_groups
from judges_app.cli.output import Gate, MinScore, Tables
from judges_app.cli.people import with_label_counts
from judges_app.cli.reading import By, Percent, Reading, RunPath
from judges_app.views.show import show_page


@with_groups
def command(
    path: RunPath,
    judge: JudgeName = None,
    by: By = None,
    window: Annotated[
        float | None,
        Option(
            metavar="DAYS", min=0, help="Warn of memory probes that a transcript of the last DAYS days could answer."
        ),
    ] = None,
    min_score: MinScore = None,
    percent: Percent = False,
    *,
    gate: Gate,
    reading: Reading,
    calling: Calling,
    output: Tables,
) -> None:
    """Score a run per category, and say how it was read."""
    gate.start("show")
    minimum = gate.minimum(min_score)
    if window is None:
        gate.refuse("in-window", "Add --window DAYS.")
    recorded = reading.load(path, by)
    [judged] = calling.judged([recorded], judge, output)
    labels = adjudication.stored_labels().on([recorded])
    if axis := chosen_axis(judged):
        recorded = on_axis_named(recorded, axis)
    # A further judge would change the strata of a sample that is not stored.
    samples = adjudication.stored_samples([recorded]) if labels else None
    people = adjudication.people_score(regroup(recorded, by), labels, samples) if labels else None
    run = regroup(axes_out_of_100(judged) if percent and not axis else judged, by)
    [run] = under_chosen_axis([run], labels.grades())
    decisions = adjudication.decisions_on(run, labels)
    scores = show(run, decisions=decisions, window=window, min_score=minimum)
    scores.scorecard = labelled_scorecard(scores.scorecard, judged, labels, samples)
    scores.findings = labels.on([run]).findings(scores.findings)
    page = with_label_counts(show_page(scores, run, people, percent_axes=percent), [decisions])
    output.emit(adjudication.LabelledScores(**dict(scores), people=people), page)
    gate.check(scores.findings, Inputs([run], [run], has_labels=bool(labels)))
    calling.finish()
