"""`judges stress`"""

from typing import Annotated

from typer import Option

from judges.errors import InputError
from judges.frozen import UnknownJudgeError, find_judge
from judges.frozen.both_orders import check_suits, is_preference_judge
from judges.runs import JudgeRecord, Run
from judges.runs.axes import check_grades
from judges.runs.grouping import regroup
from judges.stress import measure, measure_pairs, plant, plant_pairs
from judges.wording import quoted
from judges_app.cli.calling import Calling
from judges_app.cli.groups import with_groups
from judges_app.cli.output import Report
from judges_app.cli.reading import By, Reading, RunPath
from judges_app.views.pair_stress import pair_stress_page
from judges_app.views.stress import stress_page


@with_groups
def command(
    path: RunPath,
    reading: Reading,
    calling: Calling,
    output: Report,
    name: Annotated[str, Option("--judge", metavar="NAME", help="A frozen judge, verbatim, offline or semantic.")],
    limit: Annotated[int, Option(metavar="N", min=1, help="Build at most N test answers of each kind.")] = 200,
    seed: Annotated[int, Option(metavar="N", min=0, help="Another seed builds other test answers.")] = 0,
    by: By = None,
) -> None:
    """Test a judge on answers that are known to be right or wrong, built from the run's own items."""
    run = reading.load(path, by)
    judge = _callable(name, run)
    regroup(run, by)  # A key that no item has is refused before any call is paid for.
    if is_preference_judge(judge):
        (judged,) = calling.judged([plant_pairs(run, limit=limit, seed=seed)], name, output)
        on_pairs = measure_pairs(regroup(judged, by))
        output.emit(on_pairs, pair_stress_page(on_pairs, judged, limit=limit, seed=seed))
    else:
        check_suits(judge, run)
        check_grades(judge, None, or_main=True)
        (judged,) = calling.judged([plant(run, limit=limit, seed=seed)], name, output)
        result = measure(regroup(judged, by))
        output.emit(result, stress_page(result, judged, limit=limit, seed=seed))
    calling.finish()


def _callable(name: str, run: Run) -> JudgeRecord:
    try:
        return find_judge(name, [run]).record
    except UnknownJudgeError:
        if run.find_judge(name) is None:
            raise
        raise InputError(
            f"{quoted(name)} is known only by its verdicts in the run, so it cannot be asked about new answers.",
            fix="Freeze its prompt and model: judges freeze NAME --prompt FILE --model PROVIDER/MODEL",
        ) from None
