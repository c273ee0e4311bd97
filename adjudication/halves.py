"""The two halves of all questions: one to improve a judge on, and one to measure it on."""

import hashlib
import unicodedata
from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from adjudication.labels import Labels, Subject
from adjudication.sampling import Population, pairs_of, populations
from adjudication.sampling.basis import Sampling, coverage_of
from judges.errors import InputError
from judges.runs import Item, Run

Half = Literal["tune", "test"]

FEWEST_TO_TUNE = 15
"""The labels that tuning needs in each half. With fewer, only a lead of some 30 points could be told from noise."""


def asked(item: Item | Subject) -> str:
    """The question up to case and spacing, or the id of an item that has none."""
    return " ".join(unicodedata.normalize("NFKC", item.question or "").casefold().split()) or item.id


def half_of(item: Item | Subject) -> Half:
    """The same in every run, store and release: a change would put tuned judges' examples among the test labels."""
    digest = hashlib.sha256(f"half {asked(item)}".encode(errors="surrogatepass")).digest()
    return "test" if digest[0] % 2 else "tune"


def within(half: Half, runs: Sequence[Run]) -> list[Run]:
    """Each run's slice in that half. Like any slice, it keeps the whole run's labels and sample."""
    slices = []
    for run in (population.run for population in populations(runs)):
        items = [item for repeats in run.by_id().values() if half_of(repeats[0]) == half for item in repeats]
        if not items:
            fix = "Give a run with more questions."
            if len(run.by_id()) > len(set(map(asked, run.items))) == 1:
                fix = (
                    "Items are split by their question, and all of these have the same one. Add each item's id or "
                    "subject to its question, or leave the question out with --map question= if it has a context."
                )
            raise InputError(f"has no question in the {half} half.", file=run.location, fix=fix)
        slices.append(run.with_items(items))
        slices[-1].source = run.source.model_copy(update={"whole": run.whole})
    return slices


def for_slices(sampling: Sampling, parts: Sequence[Population], labels: Labels) -> Sampling:
    """Gives each half its whole run's sample, since half of the labels may be too few to recognise it by."""
    samples = dict(sampling.samples)
    for part in filter(None, (*parts, pairs_of(parts))):
        found = coverage_of(part.whole, part.whole.outcomes(labels), sampling)
        if found.sample and found.basis == "sample":
            samples.setdefault(part.key, found.sample)
    return replace(sampling, samples=samples)
