from pathlib import Path
from typing import Annotated

from typer import Argument

from adjudication.files.mapping import is_label_file, mapped_labels
from judges.errors import InputError
from judges.reading.mapped import mapped_run, remember
from judges_app.cli.groups import with_groups
from judges_app.cli.output import Output
from judges_app.cli.reading import Reading
from judges_app.views.mapping import mapping_page


@with_groups
def command(
    file: Annotated[Path, Argument(metavar="FILE", help="A run, or a file of labels.", show_default=False)],
    reading: Reading,
    output: Output,
) -> None:
    """Show how each column of a file is read. Reading options are saved in judges.toml, for all files of its shape."""
    if reading.only or reading.skip or reading.where or reading.axis:
        raise InputError(
            "--only, --skip, --where and --axis choose what to report, so they are not saved.",
            fix="Give them to the command that reports.",
        )
    if file.is_dir():
        raise InputError(
            "is a folder.", file=file, fix="Give one of its files. The mapping then serves the others too."
        )
    loader = reading.beside_labels([file])
    of_labels = is_label_file(file, loader)
    read = mapped_labels if of_labels else mapped_run
    result = read(file, loader)
    if reading != Reading():
        result = remember(result, loader)
    output.emit(result, mapping_page(result))
