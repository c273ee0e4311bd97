"""Draws a sample: splits into strata, shuffles each by a seed, and interleaves them."""

import hashlib
import weakref
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import takewhile
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from adjudication.sampling.strata import Subset, item_forecast, pair_forecast, split
from judges.display import Displayed
from judges.loops import each
from judges.runs import Item, Run
from judges.runs.pairing import pair_items

METHOD_VERSION = 1
DEFAULT_SEED = 1

_DOUBTFUL_SHARE = 0.52
_LEAST_SHARE = 0.02
_TITLE = "Drawing the sample"


@dataclass(frozen=True)
class Stratum:
    name: str
    ids: Sequence[str]
    """In random order."""


@dataclass(frozen=True, repr=False)
class Sample(Displayed):
    """Wherever the review stops, each stratum's labelled items are a simple random sample of it."""

    strata: Sequence[Stratum] = field(repr=False)
    turns: Sequence[int] = field(repr=False)
    """For each place in the order, the index of the stratum whose next item comes there."""
    seed: int
    method: int = METHOD_VERSION
    identical: Sequence[str] | None = field(default=None, repr=False)
    """Set in a sample of pairs: the items that both runs answered alike, which add zero to the gap unlabelled."""
    categories: Mapping[str, str] = field(default_factory=dict, repr=False, compare=False)

    @cached_property
    def order(self) -> list[str]:
        """Item ids as the queue serves them."""
        remaining = [iter(stratum.ids) for stratum in self.strata]
        return [next(remaining[turn]) for turn in self.turns]

    def within(self, ids: Container[str]) -> "Sample":
        """The sample of some of its items. What is left of a random order is a random order."""
        kept = [Stratum(stratum.name, [one for one in stratum.ids if one in ids]) for stratum in self.strata]
        places = {old: new for new, old in enumerate(index for index, stratum in enumerate(kept) if stratum.ids)}
        turns = [places[turn] for turn, item_id in zip(self.turns, self.order, strict=True) if item_id in ids]
        return replace(self, strata=[stratum for stratum in kept if stratum.ids], turns=turns)

    def extended(self, ids: Iterable[str]) -> "Sample":
        """With those of these items that it lacks as a further stratum, whose turns are spread among the others'."""
        new = sorted(set(ids).difference(self.order))
        if not new:
            return self
        added = Stratum("added", _in_random_order(new, _numbers(new), self.seed))
        places = np.linspace(0, len(self.turns), len(new), endpoint=False).astype(int)
        turns = np.insert(np.array(self.turns, dtype=int), places, len(self.strata)).tolist()
        return replace(self, strata=[*self.strata, added], turns=turns)

    def prefixes(self, labelled: Container[str]) -> list[list[str]]:
        """In each stratum, the longest unbroken run of labelled items. Labels beyond it may have been chosen."""
        return [list(takewhile(labelled.__contains__, stratum.ids)) for stratum in self.strata]


@dataclass(frozen=True)
class _Plan:
    """All of a sample that does not depend on the seed."""

    parts: list[Subset]
    numbers: list[NDArray[np.uint64]]
    turns: list[int]
    categories: dict[str, str]
    identical: Sequence[str] | None

    def shuffled(self, seed: int) -> Sample:
        strata = [
            Stratum(part.name, _in_random_order(part.ids, numbers, seed))
            for part, numbers in zip(self.parts, self.numbers, strict=True)
        ]
        return Sample(strata, list(self.turns), int(seed), identical=self.identical, categories=self.categories)


class _KeptPlan(NamedTuple):
    state: object
    """What the runs held when the plan was made."""
    plan: _Plan


_plans: dict[tuple[int, ...], _KeptPlan] = {}


def draw(run: Run, seed: int = DEFAULT_SEED) -> Sample:
    """The run's items in an order that favours the doubtful ones, yet is a stratified random sample at every length."""
    return _remembered(_item_plan, run).shuffled(seed)


def draw_pairs(a: Run, b: Run, seed: int = DEFAULT_SEED) -> Sample:
    """A sample for the gap between two runs: the items whose answers differ, by their ids in `a`."""
    return _remembered(_pair_plan, a, b).shuffled(seed)


def _remembered(make: Callable[..., _Plan], *runs: Run) -> _Plan:
    """Matching and the offline judge take far longer than a shuffle, so runs keep their plan while they live."""
    key = tuple(map(id, runs))
    state = [(item.id, item.category, item.answer, len(item.verdicts)) for run in runs for item in run.items]
    known = _plans.get(key)
    if known is None:
        for run in runs:
            weakref.finalize(run, _plans.pop, key, None)
    if known is None or known.state != state:
        known = _plans[key] = _KeptPlan(state, make(*runs))
    return known.plan


def _item_plan(run: Run) -> _Plan:
    items = run.by_id()
    found = each(lambda repeats: item_forecast(repeats, _chances(repeats)), list(items.values()), _TITLE)
    forecasts = dict(zip(items, found, strict=True))
    return _plan(split(forecasts), {item.id: item.category for item in run.items if item.category})


def _pair_plan(a: Run, b: Run) -> _Plan:
    pairs = pair_items(a, b).pairs
    differing = [pair for pair in pairs if not pair.identical]
    found = each(lambda pair: pair_forecast(pair, (_chances(pair.a), _chances(pair.b))), differing, _TITLE)
    forecasts = {pair.id: own for pair, own in zip(differing, found, strict=True)}
    categories = {pair.id: pair.category for pair in pairs if pair.category}
    return _plan(split(forecasts), categories, sorted(pair.id for pair in pairs if pair.id not in forecasts))


def _chances(repeats: Sequence[Item]) -> list[float | None]:
    from judges.offline import probability  # Only drawing needs its weights.

    if repeats[0].rival:
        return [None] * len(repeats)
    held = (item.semantic_verdict() for item in repeats)
    # A seed must give the order that it gave, so the strata keep to the first version of the offline judge.
    return [
        verdict.probability if verdict else probability(item, version=1)
        for item, verdict in zip(repeats, held, strict=True)
    ]


def _plan(parts: list[Subset], categories: dict[str, str], identical: Sequence[str] | None = None) -> _Plan:
    return _Plan(parts, [_numbers(part.ids) for part in parts], _turns(parts) if parts else [], categories, identical)


def _turns(parts: list[Subset]) -> list[int]:
    """Adams's apportionment: every stratum has a turn at once, and from then on turns follow the shares."""
    sizes = [len(part.ids) for part in parts]
    due = np.concatenate([np.arange(size) / share for size, share in zip(sizes, _shares(parts), strict=True)])
    return [int(turn) for turn in np.repeat(np.arange(len(parts)), sizes)[np.argsort(due, kind="stable")]]


def _shares(parts: list[Subset]) -> NDArray[np.float64]:
    """Neyman's allocation, tilted so that the doubtful strata get most of the turns and none goes without."""
    shares = np.array([len(part.ids) * part.spread for part in parts])
    doubtful = np.array([part.doubtful for part in parts])
    shares /= shares.sum()
    if 0 < (share := shares[doubtful].sum()) < _DOUBTFUL_SHARE:
        shares *= np.where(doubtful, _DOUBTFUL_SHARE / share, (1 - _DOUBTFUL_SHARE) / (1 - share))
    return np.asarray(np.maximum(shares, _LEAST_SHARE))


def _in_random_order(ids: Sequence[str], numbers: NDArray[np.uint64], seed: int) -> list[str]:
    return [ids[index] for index in np.argsort(_mixed(numbers ^ _numbers([f"seed {seed}"]))).tolist()]


def _numbers(ids: Sequence[str]) -> NDArray[np.uint64]:
    """An item's rank rests on its id and the seed alone, so two runs put the same items first and share labels."""
    digests = (hashlib.blake2b(text.encode(errors="surrogatepass"), digest_size=8).digest() for text in ids)
    return np.frombuffer(b"".join(digests), dtype="<u8")


def _mixed(numbers: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """SplitMix64's finaliser. NumPy's generators do not promise the same stream in every version."""
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        numbers = (numbers ^ (numbers >> np.uint64(shift))) * np.uint64(factor)
    return numbers ^ (numbers >> np.uint64(31))
