"""`judges tune`"""

from dataclasses import dataclass
from typing import Annotated

from typer import Argument, Exit, Option

from adjudication import stored_samples
from adjudication.sampling import populations
from adjudication.tuning import Study, carry_out, plan_study
from judges.frozen.freezing import check_name
from judges_app.cli.calling import Calling
from judges_app.cli.groups import options_in, with_groups
from judges_app.cli.output import Detailed
from judges_app.cli.people import LabelOptions
from judges_app.cli.reading import Reading, RunPaths
from judges_app.views.tune import tune_page


@dataclass(frozen=True)
class TuneReading(Reading):
    """Here `--from` names the judge."""

    file_format: Annotated[
        str | None, options_in("Reading runs")("--format", "The runs' format (--from in other commands).", "FORMAT")
    ] = None


@with_groups
def command(
    name: Annotated[str, Argument(metavar="NEW", help="The name of the tuned judge.", show_default=False)],
    paths: RunPaths,
    parent: Annotated[str, Option("--from", metavar="NAME", help="The frozen judge to improve.")],
    people: LabelOptions,
    reading: TuneReading,
    calling: Calling,
    output: Detailed,
    writer: Annotated[
        str | None, Option(metavar="PROVIDER/MODEL", help="Also try rules that this model drafts from the mistakes.")
    ] = None,
    others: Annotated[
        list[str] | None, Option("--try", metavar="NAME", help="Also try this frozen judge or panel; repeat for more.")
    ] = None,
    keep: Annotated[
        bool, Option("--keep", help="Freeze the chosen candidate even if it is not shown to be better.")
    ] = False,
) -> None:
    """Improve a judge from half of people's labels, and measure it on the other half."""
    check_name(name)
    loaded = reading.load_each(paths, labels=people.files or ())
    labels, notes = people.labels(loaded, reading)
    runs = [population.run for population in populations(loaded)]
    study = Study(
        runs,
        labels,
        parent,
        writer=writer,
        others=others or (),
        samples=stored_samples(runs),
        seed=people.seed,
        random=people.random,
        settings=calling.settings,
    )
    if calling.dry_run:
        calling.stop_with(plan_study(study), output)
    result = carry_out(study, name, keep=keep, ask=calling.rescored)
    result.cautions += notes
    if people.files and result.held_out and 0 < (result.held_out.needed or 0) <= result.unlabelled:
        result.cautions.append(
            "New labels from judges review go to the store, which is not read when you give --labels. To use both, "
            "import this file with judges labels import, and then tune without --labels."
        )
    output.emit(result, tune_page(result, loaded))
    if result.stopped:
        raise Exit(3)
    calling.finish()
