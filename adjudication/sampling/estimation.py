"""The score that people would give a whole run, from the labels of a sample."""

import bisect
import math
from collections.abc import Container, Mapping, Sequence
from numbers import Real
from typing import ClassVar

import numpy as np
from pydantic import Field

from adjudication.labels import DECISIONS, SCORES
from adjudication.sampling.drawing import Sample
from adjudication.sampling.stratified import Cell, Outcome, stratified_interval, stratified_mean
from judges.errors import InputError
from judges.result import Interval, Names, Result
from judges.runs.grouping import natural_order
from judges.wording import listing, quoted

DEFAULT_PRECISION = 0.03

_LABELS_PER_CATEGORY = 10
_UNSAMPLED_SHARE = 0.1
_NO_CHANGE = Outcome(0.0, 0.0, 0.0)

Outcomes = Mapping[str, Outcome | None]


class CategoryEstimate(Result):
    SCORES: ClassVar[Names] = ("score", "interval", "full_interval")

    items: int
    labels: int
    """The labelled items that the score rests on."""
    scored: int = Field(default=0, exclude=True)
    """The same without bad and not-staged items."""
    score: float | None = None
    interval: Interval | None = None
    """For these very items. It has no width once all are labelled."""
    full_interval: Interval | None = None
    """The one to publish, which allows for the choice of questions too, by group where they come in groups."""


class Estimate(CategoryEstimate):
    """What people would give the whole run; from a sample of pairs, the gap that they would find."""

    SCORES: ClassVar[Names] = (*CategoryEstimate.SCORES, "macro")

    unsure: int = 0
    """Labels that count as a fail for the lower limit and as a pass for the upper."""
    waiting: int = 0
    """Labelled items that the sample has not reached yet."""
    complete: bool = False
    precision: float = DEFAULT_PRECISION
    needed: int | None = None
    """Further items to label for an interval of ±`precision`; `None` if unsure labels alone make it wider."""
    categories: dict[str, CategoryEstimate] = Field(default_factory=dict)
    slices: dict[str, CategoryEstimate] = Field(default_factory=dict)
    macro: float | None = None
    """The mean over the categories, once each has a score."""


def estimate(
    sample: Sample,
    labels: Mapping[str, float | str | None],
    *,
    precision: float = DEFAULT_PRECISION,
    random: bool = False,
) -> Estimate:
    """The score that people would give, from a score or a decision such as `unsure` for each labelled item's id.

    For a sample of pairs, a label is B's score minus A's. With `random`, the labelled items are declared a random
    sample of the run, and all of them count, wherever they stand in the order.
    """
    labels = {str(item_id): label for item_id, label in labels.items()}
    if unknown := labels.keys() - sample.order - set(sample.identical or ()):
        raise InputError(
            f"the sample has no item {listing(sorted(map(repr, unknown)))}.",
            fix="Key the labels by the ids in sample.order.",
        )
    scale = _scale(sample)
    outcomes = {key: _outcome(key, label, scale) for key, label in labels.items() if label is not None}
    return estimate_outcomes(sample, outcomes, precision, random)


def estimate_outcomes(sample: Sample, outcomes: Outcomes, precision: float, random: bool) -> Estimate:
    check_precision(precision)
    strata = counted(sample, outcomes, random)
    used = [outcomes[item_id] for _, labelled in strata for item_id in labelled]
    cells = [Cell(len(ids), [outcomes[item_id] for item_id in labelled]) for ids, labelled in strata]
    whole = _figures(cells, len(sample.identical or ()), _scale(sample))
    return Estimate(
        **dict(whole),
        unsure=sum(outcome.low < outcome.high for outcome in used if outcome),
        waiting=sum(outcomes.get(item_id) is not None for item_id in sample.order) - sum(map(bool, used)),
        complete=whole.labels == len(sample.turns),
        precision=precision,
        needed=_needed(sample, cells, precision) if cells else 0,
        categories=_categories(sample, strata, outcomes),
    )


def check_precision(precision: float) -> None:
    if not 0 < precision < 1:
        raise InputError(f"a precision of {precision:g} is not a fraction.", fix="For ±3 points, give 0.03.")


def counted(sample: Sample, labelled: Container[str], random: bool) -> list[tuple[Sequence[str], list[str]]]:
    """Each stratum's ids, with those of them whose labels count as a random sample of it."""
    everyone = [stratum.ids for stratum in sample.strata]
    if not random:
        return list(zip(everyone, sample.prefixes(labelled), strict=True))
    strata = [(ids, [item_id for item_id in ids if item_id in labelled]) for ids in everyone]
    if all(len(found) >= min(2, len(ids)) for ids, found in strata):
        return strata
    return [(sample.order, [item_id for _, found in strata for item_id in found])]


def represents(strata: Sequence[tuple[int, int]]) -> bool:
    """Whether strata of these sizes, with these numbers of labels, leave so little unsampled that they give a score."""
    return sum(size for size, labels in strata if not labels) <= _UNSAMPLED_SHARE * sum(size for size, _ in strata)


def _outcome(item_id: str, label: float | str, scale: Interval) -> Outcome | None:
    if isinstance(label, str) and label in DECISIONS:
        if label not in SCORES:
            return Outcome(None, *scale) if label == "unsure" else None
        label = SCORES[label]
    lowest, highest = scale
    if not isinstance(label, Real | np.bool_) or not lowest <= float(label) <= highest:
        raise InputError(
            f"the label of {quoted(item_id)} is {label!r}.",
            fix=f"Give a score from {lowest:g} to {highest:g}, or one of: {', '.join(DECISIONS)}.",
        )
    return Outcome(float(label), float(label), float(label))


def _scale(sample: Sample) -> Interval:
    return (0.0 if sample.identical is None else -1.0), 1.0


def _with_identical(cells: Sequence[Cell], identical: int) -> list[Cell]:
    return [*cells, Cell(identical, [_NO_CHANGE] * identical)]


def _figures(cells: Sequence[Cell], identical: int, scale: Interval) -> CategoryEstimate:
    labels = sum(len(cell.outcomes) for cell in cells)
    whole = _with_identical(cells, identical)
    score = stratified_mean(whole) if represents([(cell.size, len(cell.outcomes)) for cell in cells]) else None
    interval = None if score is None else stratified_interval(whole, scale)
    if score is not None and interval:
        # Sums taken in two orders can differ in the last digit.
        low, high = interval
        interval = (score, score) if math.isclose(low, high, abs_tol=1e-12) else (min(score, low), max(score, high))
    scored = sum(outcome is not None for cell in cells for outcome in cell.outcomes)
    return CategoryEstimate(
        items=sum(cell.size for cell in whole), labels=labels, scored=scored, score=score, interval=interval
    )


def _categories(
    sample: Sample, strata: Sequence[tuple[Sequence[str], list[str]]], outcomes: Outcomes
) -> dict[str, CategoryEstimate]:
    cells: dict[str, list[Cell]] = {name: [] for name in sorted(set(sample.categories.values()), key=natural_order)}
    for ids, labelled in strata:
        found = _by_category(sample, labelled)
        for name, members in _by_category(sample, ids).items():
            cells[name].append(Cell(len(members), [outcomes[item_id] for item_id in found.get(name, ())]))
    identical = _by_category(sample, sample.identical or ())
    return {name: of_cells(own, len(identical.get(name, ())), _scale(sample)) for name, own in cells.items()}


def _by_category(sample: Sample, ids: Sequence[str]) -> dict[str, list[str]]:
    members: dict[str, list[str]] = {}
    for item_id in ids if sample.categories else ():
        if name := sample.categories.get(item_id):
            members.setdefault(name, []).append(item_id)
    return members


def of_cells(cells: Sequence[Cell], identical: int, scale: Interval) -> CategoryEstimate:
    """The estimate for a part of the run, which has no score until enough of it is labelled."""
    found = _figures(cells, identical, scale)
    if found.labels >= min(_LABELS_PER_CATEGORY, found.items - identical):
        return found
    return CategoryEstimate(items=found.items, labels=found.labels, scored=found.scored)


def _needed(sample: Sample, cells: Sequence[Cell], precision: float) -> int | None:
    """Follows the queue's turns, with each stratum's variance as it is now, until the interval is narrow enough."""
    have = np.array([len(cell.outcomes) for cell in cells], dtype=int)
    widest = [Outcome(end, end, end) for end in _scale(sample)]
    # Labels that were declared random may have been pooled in one cell, which then has every turn.
    turns = np.array(sample.turns, dtype=int) if len(cells) > 1 else np.zeros(len(sample.turns), dtype=int)
    identical = len(sample.identical or ())
    whole = _with_identical([cell if any(cell.outcomes) else Cell(cell.size, widest) for cell in cells], identical)

    def counts(length: int) -> list[int]:
        reached = np.maximum(have, np.bincount(turns[:length], minlength=len(cells)))
        return [max(1, int(count)) for count in reached]

    def narrow(length: int) -> bool:
        low, high = stratified_interval(whole, _scale(sample), [*counts(length), identical])
        return high - low <= 2 * precision

    length = bisect.bisect_left(range(len(turns) + 1), True, key=narrow)
    return sum(counts(length)) - int(have.sum()) if length <= len(turns) else None
