"""`judges list`"""

from typing import Annotated

from typer import Argument

from judges.frozen import catalogue
from judges_app.cli.groups import with_groups
from judges_app.cli.output import Output
from judges_app.views.catalogue import catalogue_page


@with_groups
def command(
    output: Output,
    names: Annotated[
        list[str] | None, Argument(metavar="NAME", help="Judges, prompts or prompt files.", show_default=False)
    ] = None,
) -> None:
    """List the judges and the shipped prompts. Name one to see it in full, or two to see how they differ."""
    result = catalogue(names or ())
    output.emit(result, catalogue_page(result))
