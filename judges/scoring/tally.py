"""Counts and scores over a set of items."""

import statistics
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager
from itertools import chain
from operator import itemgetter
from typing import ClassVar, NamedTuple, TypeVar

from judges.loops import in_background
from judges.result import Interval, Names, Result
from judges.runs import Item, Run, Stated, passes
from judges.runs.grouping import natural_order
from judges.runs.pairing import mean_score, weight_of
from judges.stats import group_interval, mean, score_interval, weighted_interval, weighted_mean, wilson
from judges.text import overlap, words

T = TypeVar("T")
Repeats = Sequence[Item]

UNCATEGORISED = "(none)"


class Tally(Result):
    SCORES: ClassVar[Names] = ("score", "interval", "group_interval", "bounds")

    items: int = 0
    judged: int = 0
    score: float | None = None
    interval: Interval | None = None
    group_interval: Interval | None = None
    bounds: Interval | None = None
    """The score of all items if every unjudged one failed, and if every one passed."""
    f1: float | None = None
    recall: float | None = None
    answer_words: float | None = None
    axes: dict[str, float] = {}

    @property
    def quoted_interval(self) -> Interval | None:
        """The one to show, which respects groups where there are any."""
        return self.group_interval or self.interval


class Seeds(Result):
    SCORES: ClassVar[Names] = ("scores", "mean")

    scores: dict[str, float | None]
    mean: float | None
    spread: float | None
    """The standard deviation of the seeds' scores."""
    flips: list[str]
    """The items that pass in one seed and fail in another."""


class Measured(NamedTuple):
    """One distinct item with its figures, each the mean over its seeds."""

    item: Item
    score: float | None
    axes: dict[str, float]
    weight: float = 1.0


Wording = tuple[float | None, float | None, float | None, tuple[str, ...]]
"""An item's words, F1 and recall, each the mean over its seeds, and each seed's kind of match."""


def measure(items: Iterable[Repeats], judge: str | None) -> list[Measured]:
    return [
        Measured(repeats[0], mean_score(repeats, judge), mean_axes(repeats, judge), weight_of(repeats, judge))
        for repeats in items
    ]


def wordings(items: Sequence[Repeats], *, matched: bool = False) -> AbstractContextManager[list[Wording]]:
    """The list is complete once the block has ended."""
    return in_background(lambda repeats: _wording(repeats, matched), items, "Matching answers")


def _wording(repeats: Repeats, matched: bool) -> Wording:
    if len(repeats) > 1:
        *figures, matches = zip(*(_wording([item], matched) for item in repeats), strict=True)
        length, f1, recall = map(_known_mean, figures)
        return length, f1, recall, tuple(chain.from_iterable(matches))
    item = repeats[0]
    if item.answer is None or item.rival:
        return None, None, None, ()
    text, references = item.text, item.references
    # Overlap with a secret, or with a note that there is no answer, says nothing of quality.
    f1, recall = overlap(text, references) if references and item.expect in ("answer", "verbatim") else (None, None)
    return len(words(text)), f1, recall, (item.match().kind,) if matched and (references or item.requires) else ()


def add_wording(counts: Tally, found: Sequence[Wording]) -> Tally:
    counts.answer_words, counts.f1, counts.recall = (_known_mean(map(itemgetter(n), found)) for n in range(3))
    return counts


def _known_mean(values: Iterable[float | None]) -> float | None:
    return mean([value for value in values if value is not None])


def mean_axes(repeats: Repeats, judge: str | None) -> dict[str, float]:
    if len(repeats) == 1 and not ((only := repeats[0].verdict(judge)) and only.axes):
        return {}
    return _axis_means(verdict.axes for item in repeats if (verdict := item.verdict(judge)) and verdict.axes)


def _axis_means(entries: Iterable[dict[str, float]]) -> dict[str, float]:
    values: dict[str, list[float]] = {}
    for axes in entries:
        for axis, value in axes.items():
            values.setdefault(axis, []).append(value)
    return {axis: statistics.fmean(scores) for axis, scores in values.items()}


def tally(measured: Sequence[Measured]) -> Tally:
    scores = [entry.score for entry in measured if entry.score is not None]
    groups = [entry.item.group or (entry.item.id,) for entry in measured if entry.score is not None]
    weights = [entry.weight for entry in measured if entry.score is not None]
    score, unjudged = weighted_mean(scores, weights), len(measured) - len(scores)
    is_even = len(set(weights)) < 2
    lowest = (score or 0.0) * len(scores) / max(1, len(measured))
    return Tally(
        items=len(measured),
        judged=len(scores),
        score=score,
        interval=score_interval(scores) if is_even else weighted_interval(score or 0.0, weights),
        group_interval=group_interval(scores, groups) if is_even and len(set(groups)) < len(groups) else None,
        bounds=(lowest, min(1.0, lowest + unjudged / len(measured))) if unjudged else None,
        axes=_axis_means(entry.axes for entry in measured if entry.axes),
    )


def stated_tally(stated: Stated) -> Tally:
    interval = wilson(stated.score, stated.items) if stated.items and stated.score is not None else None
    return Tally(items=stated.items or 0, judged=stated.items or 0, score=stated.score, interval=interval, f1=stated.f1)


def by_category(entries: Iterable[tuple[str | None, T]]) -> dict[str, list[T]]:
    """The entries under their categories, in natural order; nothing if none has a category."""
    found: dict[str, list[T]] = {}
    for category, entry in entries:
        found.setdefault(category or UNCATEGORISED, []).append(entry)
    return {} if found.keys() == {UNCATEGORISED} else {name: found[name] for name in sorted(found, key=natural_order)}


def count_matches(found: Sequence[Wording]) -> dict[str, int]:
    counted = Counter(kind for entry in found for kind in entry[3])
    return {kind: counted[kind] for kind in ("verbatim", "near", "none")} if counted else {}


def over_seeds(run: Run) -> Seeds | None:
    if len(run.seeds) < 2:
        return None
    by_seed: dict[str, list[Repeats]] = {name: [] for name in sorted(map(str, run.seeds), key=natural_order)}
    outcomes: dict[str, set[bool]] = {}
    for item in run.items:
        if (score := item.score(run.primary)) is not None:
            by_seed[str(item.seed)].append([item])
            outcomes.setdefault(item.id, set()).add(passes(score))
    scores = {seed: _score(items, run.primary) for seed, items in by_seed.items()}
    means = [score for score in scores.values() if score is not None]
    return Seeds(
        scores=scores,
        mean=mean(means),
        spread=statistics.stdev(means) if len(means) > 1 else None,
        flips=sorted((item_id for item_id, seen in outcomes.items() if len(seen) > 1), key=natural_order),
    )


def overall_score(run: Run) -> float | None:
    """The score alone, where the other figures are not needed."""
    if not run.items:
        return run.summary.score if run.summary else None
    return _score(run.by_id().values(), run.primary)


def _score(items: Iterable[Repeats], judge: str | None) -> float | None:
    judged = [(score, repeats) for repeats in items if (score := mean_score(repeats, judge)) is not None]
    return weighted_mean([score for score, _ in judged], [weight_of(repeats, judge) for _, repeats in judged])
