"""Labels that no longer count, because their items have changed."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from adjudication.labels.differences import ItemChange, is_edit, is_misreading, is_rewording
from adjudication.labels.label import Label
from adjudication.labels.placing import Home
from adjudication.labels.sides import is_recognised
from judges.advice import Step
from judges.findings import Finding
from judges.runs import Run
from judges.runs.run import command_for
from judges.text import match
from judges.wording import count, listing


@dataclass(frozen=True, slots=True)
class Stranded:
    label: Label
    home: Home
    """The item as it is now, with its changes."""

    @property
    def is_outdated(self) -> bool:
        """Whether what the rater decided on is gone: the item is a new one, or the faulty reference is replaced."""
        return self.home.is_guess or any(map(self._outdates, self.home.changes))

    def _outdates(self, change: ItemChange) -> bool:
        if self.label.decision == "bad-item":
            return change.part == "reference" and change.then is not None
        if change.part not in ("question", "answer") or change.then is None or change.now is None:
            return False
        if change.part == "question":
            return not is_rewording(change.then, change.now)
        item = self.home.item
        if item.rival:
            is_small = is_edit(change.then, change.now) and is_recognised(change.then, change.now)
            return not (is_small or is_misreading(change.then, change.now))
        was, is_now = (match(text, item.references, item.requires).kind for text in (change.then, change.now))
        return not is_edit(change.then, change.now) or (was == "verbatim" and is_now != "verbatim")


def stranded_labels(stranded: Sequence[Stranded]) -> Iterator[Finding]:
    for run in {id(one.home.run): one.home.run for one in stranded}.values():
        own = [one for one in stranded if one.home.run is run]
        ids = list(dict.fromkeys(one.home.item.id for one in own))
        if len(ids) == 1:
            items = f"the item {ids[0]} of {run.name} has changed since it was labelled"
        else:
            items = f"{len(ids):,} items of {run.name} have changed since they were labelled ({listing(ids, 3)})"
        yield Finding(
            code="stranded-labels",
            message=f"{count(len(own), 'label does', 'labels do')} not count, because {items}. {_what_differs(own)}",
            next_step=_next_step(run, own),
            items=ids,
        )


def _what_differs(stranded: Sequence[Stranded]) -> str:
    changed = {(one.home.item.id, change.part) for one in stranded for change in one.home.changes}
    parts = Counter(part for _, part in sorted(changed))
    if len(parts) == 1:
        return f"What differs is the {next(iter(parts))}."
    return f"What differs is {listing([f'the {part} in {items:,}' for part, items in parts.most_common()])}."


def _next_step(run: Run, stranded: Sequence[Stranded]) -> str:
    if all(one.is_outdated for one in stranded):
        return Step.run(
            "These items need new labels. To see the differences", command_for("labels carry", run).plus("--dry-run")
        )
    return Step.run("To see the differences and attach the labels again", command_for("labels carry", run))
