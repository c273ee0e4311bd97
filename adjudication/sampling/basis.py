"""Whether some labels stand for a whole run, and with what weights."""

import bisect
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from adjudication.sampling.drawing import DEFAULT_SEED, Sample
from adjudication.sampling.estimation import counted, represents
from adjudication.sampling.population import Population

LabelBasis = Literal["complete", "sample", "declared-random", "not-a-sample", "unlabelled"]

_RECOGNISED = 0.9
_BEYOND_CHANCE = 30
"""So many labels in order are a sample even with as many hand-picked ones beside them."""


@dataclass(frozen=True)
class Sampling:
    """How the labels came about."""

    samples: Mapping[str, Sample] = field(default_factory=dict)
    """Stored samples, by their population's key."""
    seed: int = DEFAULT_SEED
    """Where none is stored, labels are recognised as a sample if they follow the order that this seed draws."""
    random: bool = False
    """The user declares the labelled items a random sample of their run."""


class LabelledStratum(NamedTuple):
    size: int
    ids: Sequence[str]
    """The labelled items that stand for all `size` of them."""


@dataclass(frozen=True)
class Coverage:
    """How far some labels stand for a whole population."""

    basis: LabelBasis
    strata: Sequence[LabelledStratum]
    sample: Sample | None = None
    """Set only if the labels can give a score for the whole."""
    wanted: int | None = None
    """Where they are no sample: how many more items, labelled in the queue's order, would make them one."""


def coverage_of(population: Population, labelled: Mapping[str, object | None], sampling: Sampling) -> Coverage:
    """Finds out whether the labelled items are the whole population, a sample of it, or neither.

    `labelled` has `None` for an item with no score to give, so that errata neither make nor spoil a sample.
    """
    scored = {item_id for item_id, outcome in labelled.items() if outcome is not None}
    as_they_are = [LabelledStratum(len(labelled), sorted(labelled))]
    if len(labelled) == len(population.answers):
        return Coverage("complete", as_they_are, population.census())
    if not scored:
        return Coverage("unlabelled", [])
    stored = sampling.samples.get(population.key)
    sample = population.adopt(stored) if stored else population.draw(sampling.seed)
    strata = [LabelledStratum(len(ids), found) for ids, found in counted(sample, labelled, sampling.random)]
    if sampling.random:
        return Coverage("declared-random", strata, sample)
    if _is_sample(sample, labelled.keys(), scored, is_stored=bool(stored)):
        return Coverage("sample", strata, sample)
    waiting = [item_id for item_id in sample.order if item_id not in labelled]

    def is_enough(more: int) -> bool:
        added = set(waiting[:more])
        return _is_sample(sample, labelled.keys() | added, scored | added, is_stored=bool(stored))

    wanted = bisect.bisect_left(range(len(waiting)), True, key=is_enough)
    return Coverage("not-a-sample", as_they_are, wanted=wanted)


def _is_sample(sample: Sample, labelled: Set[str], scored: Set[str], *, is_stored: bool) -> bool:
    strata = counted(sample, labelled, random=False)
    # Labels that were chosen in some other way fall at the head of a fresh order by chance alone.
    in_order = sum(item_id in scored for _, found in strata for item_id in found)
    is_recognised = is_stored or in_order >= min(_RECOGNISED * len(scored), max(_BEYOND_CHANCE, len(scored) / 2))
    return is_recognised and represents([(len(ids), len(found)) for ids, found in strata])
