"""`judges audit`"""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Annotated

from typer import Option

from adjudication import audit, stored_holds, stored_samples
from adjudication.auditing import DEFAULT_EPSILON, DEFAULT_MAX_ERROR, Audit, judged_where_labelled, recognised_samples
from adjudication.halves import within
from adjudication.sampling import DEFAULT_PRECISION, populations
from adjudication.sampling.population import records_answers
from judges.advice import Command
from judges.errors import InputError
from judges.files import check_writable
from judges.findings import Code
from judges.findings.needs import Inputs
from judges.runs import Run
from judges.runs.grouping import regroup
from judges.runs.run import command_for
from judges.wording import listing
from judges_app.cli.calling import Calling
from judges_app.cli.groups import with_groups
from judges_app.cli.output import Gate, Output, Tables
from judges_app.cli.people import HalfOption, LabelOptions
from judges_app.cli.reading import By, Reading, RunPaths
from judges_app.views.audit import audit_page

if TYPE_CHECKING:
    from judges.rescoring.work import LeaveOut


@with_groups
def command(
    paths: RunPaths,
    people: LabelOptions,
    reading: Reading,
    calling: Calling,
    output: Tables,
    gate: Gate,
    names: Annotated[
        list[str] | None, Option("--judge", metavar="NAME", help="Audit only this judge; repeat for more.")
    ] = None,
    labelled_only: Annotated[
        bool, Option("--labelled-only", help="With --judge, call the model for the labelled answers alone.")
    ] = False,
    max_error: Annotated[
        float,
        Option(
            metavar="POINTS", min=1, max=99, help="The mistakes allowed in 100 wrong answers, and in 100 right ones."
        ),
    ] = DEFAULT_MAX_ERROR * 100,
    half: HalfOption = None,
    by: By = None,
    precision: Annotated[
        float, Option(metavar="POINTS", min=0.01, max=50, help="Say how many more labels would give ±POINTS.")
    ] = DEFAULT_PRECISION * 100,
    epsilon: Annotated[
        float, Option(metavar="SHARE", help="How far a judge may trail a rater and still count as able to replace one.")
    ] = DEFAULT_EPSILON,
    shown: Annotated[
        int | None, Option("--show", metavar="N", min=0, help="List N of each judge's disagreements with people.")
    ] = None,
) -> None:
    """Say whether each judge can be trusted, by people's labels, and which score to publish."""
    gate.start("audit")
    if labelled_only and not names:
        raise InputError("--labelled-only says which answers --judge is asked about.", fix="Add --judge NAME.")
    loaded = reading.load_each(paths, by, labels=people.files or ())
    for written in filter(None, (output.html, output.csv)):
        check_writable(written, people.files or ())
    labels, notes = people.labels(loaded, reading)
    runs = within(half, loaded) if half else [population.run for population in populations(loaded)]
    if not all(map(records_answers, loaded)) and len(runs) < len(populations(loaded, by_ids=False)):
        notes.append("Files that record no answers and have the same ids are taken as one run with several judges.")
    labels = labels.on(runs, by_ids=True)
    if others := labels.borrowed_from() - {run.name for run in loaded}:
        notes.append(
            f"Labels given on {listing(sorted(others))} are used, since the ids are the same and no answers are "
            "recorded. If that is another system, these figures are wrong."
        )
    samples = stored_samples(runs)
    if names:
        samples = recognised_samples(runs, labels, people.seed) | samples
        judge = partial(_with_only, names, calling=calling, output=output)
        runs = judged_where_labelled(runs, labels, judge) if labelled_only else judge(runs)
    runs = [regroup(run, by) for run in runs]
    reading_them = command_for("audit", *loaded)
    command = Command("audit", (*reading_them.arguments, *people.options))
    for name in names or ():
        command = command.plus("--judge", name)
    if labelled_only:
        command = command.plus("--labelled-only")
    if half:
        command = command.plus("--half", half)
    if max_error != DEFAULT_MAX_ERROR * 100:
        command = command.plus("--max-error", f"{max_error:g}")
    result = audit(
        runs,
        labels,
        samples=samples,
        seed=people.seed,
        random=people.random,
        precision=precision / 100,
        epsilon=epsilon,
        max_error=max_error / 100,
        half=half,
        details=output.needs_details or bool(shown),
        command=command,
        held={} if people.files else {key: hold.rater for hold in stored_holds() for key in hold.keys},
    )
    result.notes = notes
    output.emit(result, audit_page(result, runs, shown, command))
    gate.check(result.findings, Inputs(runs, runs, has_labels=bool(labels)), _unchecked(result))
    calling.finish()


def _unchecked(result: Audit) -> dict[Code, str | None]:
    """What this audit lacks to raise each finding."""
    if not result.fitness:
        return dict.fromkeys(("unfit-judge", "unproven-judge", "favours-system"), "no judge's verdicts are recorded")
    lacks: dict[Code, str | None] = {}
    if untested := [found.judge for found in result.fitness if not found.runs]:
        lacks["unfit-judge"] = f"no sample of labels tests {listing(list(dict.fromkeys(untested)))}"
    if not result.favours and not any(one.system for judge in result.judges.values() for one in judge.leanings):
        lacks["favours-system"] = "no judge has labels on the same questions in two runs"
    has_gap = len(result.runs) > 2 or result.gap or any(run.strengths for run in result.runs)
    if not has_gap:
        lacks["people-disagree"] = "the labels give no gap between two runs"
    return lacks


def _with_only(
    names: Sequence[str], runs: list[Run], leave_out: "LeaveOut | None" = None, *, calling: Calling, output: Output
) -> list[Run]:
    """The runs with these judges' verdicts, and with no other judge to report."""
    if calling.dry_run:
        calling.judged(runs, names, output, leave_out)
    wanted: list[set[str | None]] = [set() for _ in runs]
    for name in names:
        runs = calling.judged(runs, name, output, leave_out)
        for keys, run in zip(wanted, runs, strict=True):
            keys.add(run.primary)
    return [
        run.model_copy(update={"judges": {key: judge for key, judge in run.judges.items() if key in keys}})
        for keys, run in zip(wanted, runs, strict=True)
    ]
