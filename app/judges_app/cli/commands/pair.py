"""`judges pair`"""

from pathlib import Path
from typing import Annotated

from typer import Option

from judges.advice import Command, Step
from judges.exporting import export
from judges.files import check_writable
from judges.result import Result
from judges.runs.matchups import pair
from judges.runs.preferences import judging_step, systems_in
from judges.wording import count, listing
from judges_app.cli.groups import with_groups
from judges_app.cli.output import Output
from judges_app.cli.reading import Reading, RunPaths
from judges_app.views.page import Conclusion, Notes, Page


class PairedRuns(Result):
    file: str
    pairs: int
    systems: list[str]
    notes: list[str]


@with_groups
def command(
    paths: RunPaths,
    file: Annotated[
        Path, Option("--output", "-o", metavar="FILE", help=".jsonl, .csv, .tsv, .xlsx, or .json for a native run.")
    ],
    *,
    reading: Reading,
    output: Output,
) -> None:
    """Set the answers of two or more runs side by side, for a judge or a person to choose between."""
    loader = reading.loader
    paired = pair(loader.checked([run for path in paths for run in loader.systems(path)]))
    check_writable(file, paired.source.files)
    export(paired.model_copy(update={"name": file.stem}), file)
    systems = list(dict.fromkeys(str(system) for item in paired.items for system in systems_in(item)))
    result = PairedRuns(file=str(file), pairs=len(paired.items), systems=systems, notes=list(paired.source.notes))
    steps = [
        judging_step(),
        Step.run("To choose between them yourself", Command("review").plus(file)),
    ]
    written = f"Wrote {count(result.pairs, 'pair')} of {listing(systems)} to {file}."
    output.emit(result, Page("Pairs", [Conclusion(written, result.notes), Notes(steps)]))
