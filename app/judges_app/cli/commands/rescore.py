"""`judges rescore`"""

from pathlib import Path
from typing import Annotated

from typer import Option

from judges.errors import InputError
from judges.files import check_writable
from judges.formats.native import save_run
from judges.frozen import LOCK, find_judge
from judges.rescoring import some_items, with_headline
from judges.rescoring.judging import check_can_judge
from judges.runs.axes import check_grades
from judges.scoring import show
from judges_app.cli.calling import Calling
from judges_app.cli.groups import with_groups
from judges_app.cli.output import Output
from judges_app.cli.reading import Reading, RunPath
from judges_app.views.rescore import RescoredScores, rescore_page


@with_groups
def command(
    path: RunPath,
    names: Annotated[
        list[str],
        Option("--judge", metavar="NAME", help="A frozen judge, verbatim, offline or semantic; repeat for more."),
    ],
    reading: Reading,
    calling: Calling,
    output: Output,
    file: Annotated[
        Path | None, Option("-o", "--output", metavar="FILE", help="Where to write the rescored run, as JSON.")
    ] = None,
    limit: Annotated[
        int | None, Option(metavar="N", min=1, help="Judge only N items, picked from all over the run.")
    ] = None,
) -> None:
    """Judge a run's stored answers again under frozen judges, keeping its earlier verdicts."""
    run = reading.load(path)
    judges = list({judge.record.hash: judge for judge in (find_judge(name, [run]) for name in names)}.values())
    for judge in judges:
        check_grades(judge.record, run.source.axis)
    run = some_items(run, limit) if limit else run
    calling.stop_if_dry([run], judges, output)
    if file is None:
        raise InputError(
            "the rescored run needs a file to go to.",
            fix="Add -o rescored.json, or see what it would cost with --dry-run.",
        )
    _check_output(file, [*run.source.files, str(LOCK)])
    # What would stop a later judge must not come to light after an earlier one is paid for.
    for judge in judges[1:]:
        check_can_judge([run], judge, calling.settings)
    effort = calling.rescored([run], judges[0])
    run = effort.run
    for judge in judges[1:]:
        rescored = calling.rescored([run], judge)
        run, effort.stopped = rescored.run, effort.stopped or rescored.stopped
        effort.add(rescored)
    judged = with_headline(run) if any(judge.record.main for judge in judges) else run
    save_run(judged, file)
    # Advice must name the file that holds the new verdicts.
    judged.source = judged.source.model_copy(update={"path": str(file), "options": []})
    result = RescoredScores.of(show(judged), effort, file)
    output.emit(result, rescore_page(result, judged))
    calling.finish()


def _check_output(file: Path, inputs: list[str]) -> None:
    check_writable(file, inputs)
    if file.suffix.lower() not in (".json", ".jsonl", ""):
        raise InputError(
            "a rescored run can only be written as JSON.",
            file=file,
            fix="End the name in .json. To get a table from it afterwards, use judges export.",
        )
