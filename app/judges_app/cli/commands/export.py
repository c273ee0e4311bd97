from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Option

from adjudication import decisions_on, stored_labels
from judges.errors import InputError
from judges.exporting import export, export_longmemeval
from judges.files import check_writable
from judges.findings import Finding
from judges.result import Result
from judges.wording import count
from judges_app.cli.calling import Calling, JudgeName
from judges_app.cli.groups import with_groups
from judges_app.cli.output import Output
from judges_app.cli.reading import Reading, RunPath
from judges_app.views.page import Conclusion, Findings, Page


class Shape(StrEnum):
    FLAT = "flat"
    LONGMEMEVAL = "longmemeval"


class ExportedRun(Result):
    file: str
    rows: int
    findings: list[Finding]


@with_groups
def command(
    path: RunPath,
    file: Annotated[
        Path, Option("--output", "-o", metavar="FILE", help=".jsonl, .csv, .tsv, .xlsx, or .json for a native run.")
    ],
    judge: JudgeName = None,
    shape: Annotated[
        Shape,
        Option(
            "--format",
            metavar="flat|longmemeval",
            help="longmemeval writes what that benchmark's metrics script reads.",
        ),
    ] = Shape.FLAT,
    *,
    reading: Reading,
    calling: Calling,
    output: Output,
) -> None:
    """Write a run with one row per item and seed."""
    run = reading.load(path)
    if not run.items:
        raise InputError("is a summary, with no items to export.", file=path, fix="Give the file of answers.")
    check_writable(file, run.source.files)
    [run] = calling.judged([run], judge, output)
    if shape is Shape.LONGMEMEVAL:
        result = ExportedRun(file=str(file), rows=export_longmemeval(run, file), findings=[])
    else:
        labels = stored_labels().on([run])
        rows = export(run, file, decisions_on(run, labels))
        result = ExportedRun(file=str(file), rows=rows, findings=labels.findings())
    written = Conclusion(f"Wrote {count(result.rows, 'row')} to {file}.")
    output.emit(result, Page("Export", [written, Findings(result.findings)]))
    calling.finish()
