"""The pages of `judges labels`."""

from collections.abc import Iterator, Sequence

from rapidfuzz.distance import Postfix, Prefix

from adjudication.files import Exported
from adjudication.labels.differences import ItemChange
from adjudication.queue import Sheet
from adjudication.storage import Carried, Hold, Imported
from adjudication.storage.carrying import ChangedItem
from judges.advice import Command, Step
from judges.wording import count, listing
from judges_app.views.page import Conclusion, Example, Examples, Findings, Grid, Listing, Notes, Page, Quote

_CHANGES_SHOWN = 20


def imported_page(result: Imported) -> Page:
    known = result.labels - result.added
    headline = f"Imported {count(result.added, 'label')} from {result.file}"
    headline += f"; the store already had {known:,}." if known else "."
    return Page(
        "Labels", [Conclusion(headline, list(_import_details(result))), Notes(result.notes), Findings(result.findings)]
    )


def _import_details(result: Imported) -> Iterator[str]:
    if people := [rater for rater in result.raters if rater not in result.models]:
        yield f"By {listing(people)}."
    if result.axes:
        yield f"On the {'axis' if len(result.axes) == 1 else 'axes'} {listing(result.axes, 12)}."
    if result.models:
        yield f"Model-labelled by {listing(result.models)}."
    if result.reversed:
        yield (
            f"{count(result.reversed, 'label reverses', 'labels reverse')} what the same rater had said, on "
            f"{listing(result.reversed_items)}. To see the earlier labels: "
            "judges labels export --history -o history.csv"
        )
    if result.without_excerpt:
        labels = count(result.without_excerpt, "label has", "labels have")
        yield f"{labels} no supporting quote from the answer, which is optional."
    if result.bad_items:
        items = count(result.bad_items, "item is", "items are")
        yield f"{items} marked as faulty. Scores are now given with and without such items."
    if result.returned:
        yield f"{count(result.returned, 'item was', 'items were')} left blank, and went back to the queue."


def exported_page(result: Exported) -> Page:
    details = [f"Model-labelled: {result.model_labelled:,}."] if result.model_labelled else []
    written = Conclusion(f"Wrote {count(result.labels, 'label')} to {result.file}.", details)
    return Page("Labels", [written, Findings(result.findings)])


def carried_page(result: Carried, command: Command) -> Page:
    """`command` is the one that was given, without its own flags."""
    if not result.items:
        return Page("Labels", [Conclusion("No labelled item has changed, so there is nothing to carry.")])
    labels, details = count(result.carried, "label"), []
    if not result.carried:
        headline = "No label can be carried."
    elif result.dry_run:
        headline = f"{labels} can be carried. Nothing was stored; to carry, run: {command}"
    else:
        headline = f"Carried {labels}, which {'counts' if result.carried == 1 else 'count'} again."
    if result.left:
        details.append(
            f"{count(result.left, 'label stays', 'labels stay')} behind, because the item is a new one, or the "
            "reference that was marked as faulty is replaced. Label such items again, or carry every label "
            f"regardless: {command} --all"
        )
    titles = {True: "To be carried" if result.dry_run else "Carried", False: "Left behind"}
    lists = [
        Examples(title, [_changes(item) for item in items], _CHANGES_SHOWN)
        for carried, title in titles.items()
        if (items := [item for item in result.items if item.carried == carried])
    ]
    unseen = (
        [f"The first {_CHANGES_SHOWN} items are shown; --json has all."] if len(result.items) > _CHANGES_SHOWN else []
    )
    return Page("Labels", [Conclusion(headline, details), *lists, Notes(unseen)])


def _changes(item: ChangedItem) -> Example:
    seed = "" if item.seed is None else f", seed {item.seed}"
    quotes = [quote for difference in item.differences for quote in _then_and_now(difference)]
    return Example(f"{item.id}{seed} of {item.run}: {count(item.labels, 'label')}", quotes)


def _then_and_now(difference: ItemChange) -> list[Quote]:
    part, then, now = difference.part, difference.then, difference.now
    if then is None and now is None:
        return [Quote(part, "(recorded on one side only)" if difference.is_lack else "(changed)")]
    if then is None or now is None:
        unknown = "(none)" if difference.is_lack else "(another, which the label does not record)"
        return [Quote(f"{part} was", then or unknown), Quote("is now", now or "(none)")]
    start = Prefix.similarity(then, now)
    end = Postfix.similarity(then[start:], now[start:])
    return [Quote(f"{part} was", then, (start, len(then) - end)), Quote("is now", now, (start, len(now) - end))]


def sheet_page(result: Sheet, command: str) -> Page:
    """`command` imports the sheet once it is back."""
    headline = f"Wrote {count(result.items, 'item')} for {result.rater} to {result.file}."
    details = [f"They are kept for this rater until {result.until:%Y-%m-%d}. A few may also get a second opinion."]
    if result.again:
        details.append(f"{result.again:,} of them were on {result.rater}'s earlier sheet too.")
    if result.left_held:
        details.append(f"An earlier sheet of theirs still holds {result.left_held:,} more. {_to_release(result.rater)}")
    if result.without_question:
        details.append(
            f"The run records no question for {result.without_question:,} of them. If the questions are in the "
            "benchmark's own file, write the sheet again with --reference and that file."
        )
    return Page(
        "Sheet", [Conclusion(headline, details), Listing(command, "When it comes back"), Findings(result.findings)]
    )


def held_page(holds: Sequence[Hold]) -> Page:
    if not holds:
        return Page("Held", [Conclusion("No sheet is out.")])
    rows = [[hold.rater, f"{hold.until:%Y-%m-%d}", f"{hold.items:,}"] for hold in holds]
    advice = _to_release(holds[0].rater)
    return Page("Held", [Grid(["rater", "held until", "items"], rows, text_columns=2), Notes([advice])])


def released_page(hold: Hold) -> Page:
    return Page("Release", [Conclusion(f"Back in the queue: {count(hold.items, 'item')} that {hold.rater} held.")])


def _to_release(rater: str) -> str:
    return Step.run("To give all of a rater's items back to the queue", Command("labels release").plus(rater))
