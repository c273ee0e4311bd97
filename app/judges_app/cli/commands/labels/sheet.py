"""`judges labels sheet`, `held` and `release`"""

from datetime import timedelta
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from adjudication import storage, stored_holds
from adjudication.labels import rater_name
from adjudication.queue import DEFAULT_OVERLAP, Filters, Queue, check_sheet, write_sheet
from adjudication.sampling import DEFAULT_SEED
from judges.errors import InputError
from judges.store import open_store
from judges.wording import listing, quoted, shell_words
from judges_app.cli.groups import options_in, with_groups
from judges_app.cli.opening import last_opening
from judges_app.cli.output import Output
from judges_app.cli.reading import Reading, RunPaths
from judges_app.views.labels import held_page, released_page, sheet_page

_option = options_in("The queue")


@with_groups
def sheet(
    paths: RunPaths,
    rater: Annotated[str, Option(metavar="NAME", help="Who will fill it in.")],
    file: Annotated[Path, Option("-o", "--output", metavar="FILE", help="The .xlsx file to write; .csv works too.")],
    reading: Reading,
    output: Output,
    number: Annotated[int, Option("-n", "--number", metavar="N", min=1, max=100_000, help="How many items.")] = 100,
    days: Annotated[int, Option(metavar="N", min=1, max=365, help="How long its items are kept from others.")] = 7,
    model: Annotated[bool, Option("--model", help="The rater is a model.")] = False,
    overlap: Annotated[
        float | None, _option("--overlap", "The share that two raters see; by default the review's.", metavar="SHARE")
    ] = None,
    seed: Annotated[int, _option("--seed", "Shuffles a sample that is not stored yet.", metavar="N")] = DEFAULT_SEED,
    gap_first: Annotated[bool, _option("--gap-first", "Of two runs, begin with the answers that differ.")] = False,
    category: Annotated[str | None, _option("--category", "Only this category.", metavar="NAME")] = None,
    said: Annotated[bool, _option("--said-not-verbatim", "Only answers said in other words.")] = False,
    disagree: Annotated[bool, _option("--judges-disagree", "Only answers on which judges differ.")] = False,
    rungs: Annotated[bool, _option("--rungs", "Memories and contexts, instead of answers.")] = False,
) -> None:
    """Reserve the queue's next items for a rater, and write them as a spreadsheet that shows no verdicts."""
    runs = reading.load_each(paths)
    check_sheet(file, [source for run in runs for source in run.source.files])
    with open_store() as store:
        name, opening = storage.known_name(store, rater), last_opening(store)
        overlap = (opening.overlap if opening else DEFAULT_OVERLAP) if overlap is None else overlap
        queue = Queue(store, runs, overlap=overlap, seed=seed, gap_first=gap_first)
        if category is not None and category not in queue.categories:
            raise InputError(
                f"no item has the category {quoted(category)}.",
                fix=f"There are: {listing(queue.categories, 20) or 'none'}.",
            )
        filters = Filters(category, said, disagree, rungs)
        result = write_sheet(queue, file, name, number, hold=timedelta(days), filters=filters, model=model)
    options = [word for path in paths for word in ("--run", str(path))]
    command = " ".join([shell_words("judges", "labels", "import", file, *options), *runs[0].source.options])
    output.emit(result, sheet_page(result, command))


@with_groups
def held(output: Output) -> None:
    """List the sheets that are out, whose items are kept from other raters."""
    found = storage.Holds(held=stored_holds())
    output.emit(found, held_page(found.held))


@with_groups
def release(
    name: Annotated[str, Argument(metavar="NAME", help="Whose items.", show_default=False)], output: Output
) -> None:
    """Give the items on a rater's sheets back to the queue. A sheet that comes back later can still be imported."""
    found = stored_holds()
    alike = (one for one in found if one.rater.casefold() == rater_name(name).casefold())
    hold = max(alike, key=lambda one: one.rater == name, default=None)
    if hold is None:
        names = listing([quoted(one.rater) for one in found], 12)
        raise InputError(
            f"{quoted(name)} has no sheet out.", fix=f"These have one: {names}." if names else "Nobody has one."
        )
    with open_store() as store:
        hold.items = storage.release(store, hold.rater)
    output.emit(hold, released_page(hold))
