"""The gap that people would find between two runs."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import ClassVar

from pydantic import Field

from adjudication.labels import Labels
from adjudication.sampling.basis import Sampling, coverage_of
from adjudication.sampling.drawing import Sample
from adjudication.sampling.estimation import DEFAULT_PRECISION, estimate_outcomes
from adjudication.sampling.population import Pairs, Population, pairs_of
from judges.comparing import Gap
from judges.findings import Finding
from judges.result import Figure, Names, Result
from judges.runs import Run
from judges.runs.axes import as_recorded, under_chosen_axis
from judges.runs.preferences import facing_like, lacks_score
from judges.stats import Z
from judges.wording import points, points_range

_FEWEST = 10


class CorrectedGap(Figure):
    """B minus A, on the items that both runs hold, bad items aside."""

    GAPS: ClassVar[Names] = ("value", "interval", "categories")

    paired: int
    differing: int
    """The pairs whose answers differ. The others add zero, and need no label."""
    labels: int
    """The differing pairs that it rests on, each labelled on both sides."""
    separate: bool = False
    """It rests on each run's own sample instead, and `labels` counts the answers labelled in either."""
    complete: bool
    model_labelled: bool
    precision: float
    needed: int | None
    """Further pairs to label for an interval of ±`precision`."""
    categories: dict[str, Figure] = Field(default_factory=dict)
    beyond_noise: bool = False
    """Neither the choice of pairs to label nor the choice of questions would account for it."""


class Reversal(Result):
    """A judge's gap and people's have opposite signs, and at least one of them is beyond noise."""

    GAPS: ClassVar[Names] = ("gap",)

    judge: str
    runs: tuple[str, str]
    gap: float
    people: CorrectedGap

    @staticmethod
    def of(judge: str, runs: tuple[str, str], judged: Gap, people: CorrectedGap | None) -> "Reversal | None":
        gap = judged.gap or 0
        if people and gap * (people.value or 0) < -1e-12 and (judged.beyond_noise or people.beyond_noise):
            return Reversal(judge=judge, runs=runs, gap=gap, people=people)
        return None

    def finding(self) -> Finding:
        (a, b), people = self.runs, self.people
        who = "the model-labelled examples" if people.model_labelled else "people"
        limits = "" if people.interval == (people.value, people.value) else f" ({points_range(people.interval)})"
        message = (
            f"From {a} to {b}, the gap is {points(self.gap)} points by {self.judge}, but "
            f"{points(people.value)}{limits} by {who}. "
        )
        message += (
            "Do not rank these runs by the judged scores."
            if people.beyond_noise
            else "The labels' gap may be noise, but it does not support the judge's."
        )
        return Finding(code="people-disagree", message=message)


def corrected_gap(a: Run, b: Run, labels: Labels, samples: Mapping[str, Sample] | None = None) -> CorrectedGap | None:
    """`None` unless the labels cover the pairs whose answers differ, a sample of them, or a sample of each run."""
    a, b = under_chosen_axis([a, facing_like(b, a)])
    pairs = pairs_of([Population(a), Population(b)]) if labels and not (lacks_score(a) or lacks_score(b)) else None
    gap = gap_of(pairs, labels.on([a, b]), Sampling(samples or {}), DEFAULT_PRECISION) if pairs else None
    return as_recorded(gap, a)


def gap_of(pairs: Pairs, labels: Labels, sampling: Sampling, precision: float) -> CorrectedGap | None:
    paired = _from_pairs(pairs, labels, sampling, precision)
    if paired and (paired.complete or not sampling.random):
        return paired
    # Two random samples that were drawn apart share a few pairs by chance, which would waste most of the labels.
    separate = gap_from_runs(pairs, labels, sampling, precision)
    return separate if separate and (not paired or separate.labels > 4 * paired.labels) else paired


def gap_from_runs(pairs: Pairs, labels: Labels, sampling: Sampling, precision: float) -> CorrectedGap | None:
    """The difference of the runs' own corrected scores on the answers that differ, taken as independent."""
    bad = labels.bad_items(pairs.run)
    differing = [pair for pair in pairs.pairs if not pair.identical and pair.id not in bad]
    sides = [(pairs.first, {pair.id for pair in differing}), (pairs.second, {pair.b[0].id for pair in differing})]
    scores, used, by_model = [], 0, False
    for run, ids in sides[::-1] if pairs.swapped else sides:
        outcomes = run.outcomes(labels)
        if (sample := coverage_of(run, outcomes, sampling).sample) is None:
            return None
        own = {item_id: outcome if item_id in ids else None for item_id, outcome in outcomes.items()}
        found = estimate_outcomes(sample, own, precision, sampling.random)
        if found.score is None or found.interval is None or found.scored < _FEWEST:
            return None
        lowest, highest = found.interval
        scores.append((found.score, found.score - lowest, highest - found.score))
        used += found.scored
        verdicts = (labels.consensus(one.subject) for item_id in ids & own.keys() for one in run.answers[item_id])
        by_model |= any(verdict and verdict.model_labelled for verdict in verdicts)
    (a, a_below, a_above), (b, b_below, b_above) = scores
    share = len(differing) / sum(pair.id not in bad for pair in pairs.pairs)
    low, high = b - a - math.hypot(b_below, a_above), b - a + math.hypot(b_above, a_below)
    squares = len(differing) * (a + b - 2 * a * b)
    return CorrectedGap(
        value=share * (b - a),
        interval=(share * low, share * high),
        paired=len(pairs.pairs),
        differing=len(pairs.answers),
        labels=used,
        separate=True,
        complete=False,
        model_labelled=by_model,
        precision=precision,
        needed=None,
        beyond_noise=low * high > 0 and ((b - a) * len(differing)) ** 2 > Z**2 * (squares + 2),
    )


def _from_pairs(pairs: Pairs, labels: Labels, sampling: Sampling, precision: float) -> CorrectedGap | None:
    outcomes = pairs.outcomes(labels)
    coverage = coverage_of(pairs, outcomes, sampling) if outcomes else None
    if coverage is None or (sample := coverage.sample) is None:
        return None
    bad = labels.bad_items(pairs.run)
    sample = replace(sample, identical=[item_id for item_id in sample.identical or () if item_id not in bad])
    found = estimate_outcomes(sample, outcomes, precision, sampling.random)
    if found.score is None:
        return None
    verdicts = (labels.consensus(answer.subject) for item_id in outcomes for answer in pairs.answers[item_id])
    low, high = found.interval or (0, 0)
    changes = ((size / len(ids), outcomes[item_id]) for size, ids in coverage.strata for item_id in ids)
    squares = sum(weight * (change.value or 0) ** 2 for weight, change in changes if change)
    return CorrectedGap(
        value=found.score,
        interval=found.interval,
        paired=len(pairs.pairs),
        differing=len(pairs.answers),
        labels=found.labels,
        complete=found.complete,
        model_labelled=any(verdict and verdict.model_labelled for verdict in verdicts),
        precision=precision,
        needed=found.needed,
        categories={name: Figure(value=own.score, interval=own.interval) for name, own in found.categories.items()},
        # With two imagined changes, this is as strict as McNemar's exact test where every pair is labelled.
        beyond_noise=low * high > 0 and (found.score * found.items) ** 2 > Z**2 * (squares + 2),
    )
