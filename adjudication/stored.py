"""Reads the store, if there is one. Nothing here creates a store or adds to one."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from adjudication.labels import Labels
from adjudication.sampling import Sample, pairs_of, populations
from judges.runs import Run
from judges.store import find_store

if TYPE_CHECKING:
    from adjudication.storage import Hold


def stored_labels() -> Labels:
    store = find_store()
    if store is None:
        return Labels()
    from adjudication.storage import Ledger

    with store, Ledger(store).reading() as labels:
        return Labels(labels.as_given)


def stored_holds() -> "list[Hold]":
    """The sheets that are out."""
    store = find_store()
    if store is None:
        return []
    from adjudication.storage import holds

    with store:
        return holds(store)


def stored_samples(runs: Sequence[Run]) -> dict[str, Sample]:
    """The samples that were drawn for these runs, and for their pairs if there are two."""
    store = find_store()
    if store is None:
        return {}
    from adjudication.storage import stored_sample

    with store:
        found = populations([run for run in runs if run.items])
        samples = {one.key: stored_sample(store, one) for one in (*found, pairs_of(found)) if one}
    return {key: sample for key, sample in samples.items() if sample}
