"""`judges labels import` and `judges labels export`"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from adjudication import stored_labels
from adjudication.files import export_labels
from adjudication.storage import import_labels
from judges.store import open_store
from judges_app.cli.groups import with_groups
from judges_app.cli.output import Output
from judges_app.cli.people import HalfOption, RaterOptions
from judges_app.cli.reading import Reading
from judges_app.views.labels import exported_page, imported_page


@with_groups
def import_table(
    file: Annotated[Path, Argument(metavar="FILE", help="A table of labels, a filled-in sheet, or errata.")],
    paths: Annotated[list[Path], Option("--run", metavar="RUN", help="A run that was labelled; repeat for more.")],
    raters: RaterOptions,
    reading: Reading,
    output: Output,
) -> None:
    """Add a file's labels to the store: all of them or none, and none twice."""
    [labels] = raters.read([file], reading.load_each(paths, labels=[file]), reading, strict=True)
    with open_store() as store:
        result = import_labels(store, labels)
    output.emit(result, imported_page(result))


@with_groups
def export_table(
    file: Annotated[Path, Option("-o", "--output", metavar="FILE", help="A .csv, .tsv, .xlsx or .jsonl file.")],
    reading: Reading,
    output: Output,
    paths: Annotated[list[Path] | None, Option("--run", metavar="RUN", help="Only the labels on this run.")] = None,
    history: Annotated[bool, Option("--history", help="Also the labels that were changed or withdrawn.")] = False,
    half: HalfOption = None,
) -> None:
    """Write the store's labels as a table that import reads back."""
    result = export_labels(stored_labels(), file, runs=reading.load_each(paths or []), history=history, half=half)
    output.emit(result, exported_page(result))
