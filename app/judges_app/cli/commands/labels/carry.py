"""`judges labels carry`"""

from typing import Annotated

from typer import Option

from adjudication.storage import Carried, carry_labels
from judges.runs.run import command_for
from judges.store import find_store
from judges_app.cli.groups import with_groups
from judges_app.cli.output import Output
from judges_app.cli.reading import Reading, RunPaths
from judges_app.views.labels import carried_page


@with_groups
def carry(
    paths: RunPaths,
    reading: Reading,
    output: Output,
    dry_run: Annotated[bool, Option("--dry-run", help="Show the differences, and store nothing.")] = False,
    everything: Annotated[bool, Option("--all", help="Also carry the labels of answers that were replaced.")] = False,
) -> None:
    """Show how labelled items have changed, and attach their labels again."""
    runs, result = reading.load_each(paths), Carried(dry_run=dry_run)
    if store := find_store():
        with store:
            result = carry_labels(store, runs, everything=everything, dry_run=dry_run)
    output.emit(result, carried_page(result, command_for("labels carry", *runs)))
