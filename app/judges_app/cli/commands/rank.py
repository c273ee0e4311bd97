from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from judges.errors import InputError
from judges.findings.needs import Inputs
from judges.ranking import rank
from judges.ranking.run_table import read_run_table, runs_of
from judges.reading import Loader
from judges.runs import Run
from judges.runs.axes import axes_out_of_100, chosen_axis, under_chosen_axis
from judges.runs.grouping import regroup
from judges.wording import listing, quoted
from judges_app.cli.calling import Calling
from judges_app.cli.groups import with_groups
from judges_app.cli.output import Gate, Tables
from judges_app.cli.reading import By, Percent, Reading
from judges_app.views.rank import rank_page


@with_groups
def command(
    paths: Annotated[
        list[Path],
        Argument(
            metavar="RUN", help="Runs, or a table of path, system, reader, variant and source.", show_default=False
        ),
    ],
    judges: Annotated[
        list[str] | None,
        Option("--judge", metavar="NAME", help="Rank under this judge; repeat to set others beside it."),
    ] = None,
    across: Annotated[
        str | None,
        Option(metavar="KEY", help="Compare the same items under each value of this column, such as a dose."),
    ] = None,
    baseline: Annotated[
        str | None, Option(metavar="NAME", help="Compare the others with this system, or with this value of --across.")
    ] = None,
    within: Annotated[
        list[str] | None, Option(metavar="KEY", help="Rank separately for each value of this column. Can be repeated.")
    ] = None,
    by: By = None,
    percent: Percent = False,
    *,
    gate: Gate,
    reading: Reading,
    calling: Calling,
    output: Tables,
) -> None:
    """Rank many systems, or one system's conditions, and say which cannot be told apart."""
    gate.start("rank")
    gate.refuse("in-window", "Use judges show --window DAYS.")
    if not baseline and not across:
        gate.refuse("below-baseline", "Add --baseline SYSTEM.")
    loader = replace(reading.loader, keys=[*filter(None, [across]), *(within or ()), *(by or ())], paths=paths)
    runs = loader.checked([run for path in paths for run in _load(path, loader)], optional=True)
    if not runs:
        raise InputError("lists no run.", file=paths[0], fix="Add a row for each run.")
    names = list(dict.fromkeys(judges or ()))
    # The ranking is by the judge that is named first, and a run reports the one that judged last.
    measured = [run for run in runs if run.items]
    measured = calling.judged(measured, names[::-1], output) if measured else []
    measured = [regroup(axes_out_of_100(run) if percent and not chosen_axis(run) else run, by) for run in measured]
    runs = measured + _stated([run for run in runs if not run.items], [] if measured else names)
    result = rank(runs, baseline=baseline, within=within, across=across)
    if across and not result.baselines:
        gate.refuse("below-baseline", "Add --baseline VALUE.")
    output.emit(result, rank_page(result, under_chosen_axis(runs), percent_axes=percent))
    scored = under_chosen_axis(runs)
    untested = [gap.name for gap in result.baselines if gap.gap is None and not gap.axes]
    lack = f"{listing(untested)} cannot be compared with the baseline without verdicts" if untested else None
    gate.check(
        result.findings, Inputs(scored, [run for run in scored if run.items] or scored), {"below-baseline": lack}
    )
    calling.finish()


def _load(path: Path, loader: Loader) -> list[Run]:
    table = read_run_table(path)
    return runs_of(table, path, loader.conditions) if table else loader.systems(path)


def _stated(runs: list[Run], names: list[str]) -> list[Run]:
    """The runs that only state a score, under each named judge in turn."""
    if unknown := [quoted(name) for name in names if not any(run.find_judge(name) for run in runs)]:
        held = listing(list(dict.fromkeys(judge.name for run in runs for judge in run.judges.values()))) or "none"
        raise InputError(f"no figure is stated for the judge {listing(unknown)}.", fix=f"The judges are: {held}.")
    return [run.under(name) for name in names for run in runs if run.find_judge(name)] if names else runs
