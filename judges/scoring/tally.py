"""Counts and scores over a set of items."""

import statistics
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager
from typing import ClassVar, NamedTuple, TypeVar

from judges.loops import in_background
from judges.result import Interval, Names, Result
from judges.runs import Item, Run, Stated, passes
from judges.runs.grouping import natural_order
from judges.runs.pairing import mean_score, weight_of
from judges.stats import (
    interval_if_grouped,
    mean,
    score_interval,
    weighted_interval,
    weighted_mean,
    wilson,
)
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


class TextFigures(NamedTuple):
    """What the words of an item's answers show. Each figure is the mean over its seeds."""

    words: float | None = None
    f1: float | None = None
    recall: float | None = None
    matches: tuple[str, ...] = ()
    """The kind of match in each seed."""


def measure(items: Iterable[Repeats], judge: str | None) -> list[Measured]:
    return [
        Measured(repeats[0], mean_score(repeats, judge), mean_axes(repeats, judge), weight_of(repeats, judge))
        for repeats in items
    ]


def measuring_texts(items: Sequence[Repeats], *, matched: bool = False) -> AbstractContextManager[list[TextFigures]]:
    """Measures the answers while the `with` block runs. The list is complete once the block has ended."""

    def of_item(repeats: Repeats) -> TextFigures:
        seeds = [_text_figures(item, matched) for item in repeats]
        return seeds[0] if len(seeds) == 1 else _merged(seeds)

    return in_background(of_item, items, "Matching answers")


def _text_figures(item: Item, matched: bool) -> TextFigures:
    if item.answer is None or item.rival:
        return TextFigures()
    text, references = item.text, item.references
    # Overlap with a secret, or with a note that there is no answer, says nothing of quality.
    f1, recall = overlap(text, references) if references and item.expect in ("answer", "verbatim") else (None, None)
    matches = (item.match().kind,) if matched and (references or item.requires) else ()
    return TextFigures(len(words(text)), f1, recall, matches)


def _merged(found: Sequence[TextFigures]) -> TextFigures:
    return TextFigures(
        words=_known_mean(one.words for one in found),
        f1=_known_mean(one.f1 for one in found),
        recall=_known_mean(one.recall for one in found),
        matches=tuple(kind for one in found for kind in one.matches),
    )


def add_text_figures(counts: Tally, found: Sequence[TextFigures]) -> Tally:
    merged = _merged(found)
    counts.answer_words, counts.f1, counts.recall = merged.words, merged.f1, merged.recall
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
        group_interval=interval_if_grouped(scores, groups) if is_even else None,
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


def count_matches(found: Sequence[TextFigures]) -> dict[str, int]:
    counted = Counter(kind for entry in found for kind in entry.matches)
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
