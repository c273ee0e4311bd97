"""Attaches stranded labels to their items as these are now, by adding rows."""

import uuid
from collections.abc import Sequence
from dataclasses import replace

from adjudication.labels import Label, target_text
from adjudication.labels.differences import ItemChange
from adjudication.labels.stranded import Stranded
from adjudication.storage.ledger import Ledger
from judges.result import Result
from judges.runs import Run, Seed
from judges.store.database import Store


class ChangedItem(Result):
    run: str
    id: str
    seed: Seed
    differences: list[ItemChange]
    labels: int
    carried: bool


class Carried(Result):
    carried: int = 0
    """The labels that were attached again, or that would be."""
    left: int = 0
    """Those on an answer that is a new one, or that marked a reference as faulty which has been replaced."""
    dry_run: bool = False
    items: list[ChangedItem] = []


def carry_labels(store: Store, runs: Sequence[Run], *, everything: bool = False, dry_run: bool = False) -> Carried:
    """Unless `everything`, a label stays behind where what its rater decided on is gone."""
    ledger, batch = Ledger(store, runs), uuid.uuid4().hex
    with ledger.writing() as additions:
        stranded = ledger.labels.stranded()
        carried = [one for one in stranded if everything or not one.is_outdated]
        left = [one for one in stranded if not everything and one.is_outdated]
        if not dry_run:
            additions.labels += [_carried(one, batch) for one in carried]
    items = [*_by_item(carried, carried=True), *_by_item(left, carried=False)]
    return Carried(carried=len(carried), left=len(left), dry_run=dry_run, items=items)


def _carried(stranded: Stranded, batch: str) -> Label:
    """It keeps its rater and its time, and errata stay errata."""
    label, home = stranded.label, stranded.home
    moved = label.moved_to(home.subject, target_text(home.item, home.subject.target))
    return replace(moved, origin="errata" if label.origin == "errata" else "carry", batch=batch)


def _by_item(stranded: Sequence[Stranded], *, carried: bool) -> list[ChangedItem]:
    items: dict[int, ChangedItem] = {}
    for home in (one.home for one in stranded):
        blank = ChangedItem(
            run=home.run.name, id=home.item.id, seed=home.item.seed, differences=[], labels=0, carried=carried
        )
        item = items.setdefault(id(home.item), blank)
        item.differences += [change for change in home.changes if change not in item.differences]
        item.labels += 1
    return list(items.values())
