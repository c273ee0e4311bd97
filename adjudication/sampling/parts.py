"""People's score on some of a run's items, and a judge's distance from it, with intervals that can be published.

The labels leave two doubts. Other items might have been labelled, which `stratified` allows for; and other questions
might have been asked, as for any benchmark score. The two are independent, so their margins add in quadrature.
"""

import math
from collections.abc import Container, Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from adjudication.sampling.basis import Coverage
from adjudication.sampling.estimation import CategoryEstimate, Estimate, Outcomes, counted, estimate_outcomes, of_cells
from adjudication.sampling.population import Population
from adjudication.sampling.stratified import Cell, stratified_limits
from judges.result import Interval
from judges.runs import ABSTENTION
from judges.stats import Z, mean, t_critical, wilson
from judges.stats.intervals import clustered_variance, newcombe

_SCALE = (0.0, 1.0)


class _Stratum(NamedTuple):
    ids: Sequence[str]
    labelled: Sequence[str]


class _Sampled(NamedTuple):
    """An item whose label counts."""

    id: str
    value: float
    weight: float
    stratum_mean: float


class _Groups(NamedTuple):
    """How much a mean would vary with other groups of questions."""

    variance: float
    critical: float

    def size_for(self, variance_of_one: float, most: float) -> float:
        """The number of independent items whose mean would vary as much."""
        return min(most, variance_of_one / self.variance) if min(self.variance, variance_of_one) > 1e-12 else most


class Leniency(NamedTuple):
    value: float
    interval: Interval
    group_interval: Interval | None


@dataclass(frozen=True)
class SampledItems:
    """Some items of a run whose labels are complete or a sample."""

    strata: Sequence[_Stratum]
    outcomes: Outcomes
    groups: Mapping[str, Hashable]

    @staticmethod
    def of(population: Population, coverage: Coverage, outcomes: Outcomes) -> "SampledItems | None":
        if coverage.sample is None:
            return None
        strata = [_Stratum(*one) for one in counted(coverage.sample, outcomes, coverage.basis == "declared-random")]
        return SampledItems(strata, outcomes, {item.id: item.group or (item.id,) for item in population.run.items})

    def within(self, ids: Container[str]) -> "SampledItems":
        strata = [
            _Stratum([one for one in stratum.ids if one in ids], [one for one in stratum.labelled if one in ids])
            for stratum in self.strata
        ]
        return SampledItems([stratum for stratum in strata if stratum.ids], self.outcomes, self.groups)

    def estimate(self) -> CategoryEstimate:
        """With no score where too few of these items are labelled."""
        found = of_cells(self._cells, 0, _SCALE)
        if found.score is not None:
            found.full_interval = self.full_interval(found.score)
        return found

    def full_interval(self, people: float) -> Interval:
        """For people's score. With every item labelled, it is the interval that `show` gives for a judge's."""
        items = len(self._ids)
        spread = items * self._weighted_mean([(one.value - people) ** 2 for one in self._sampled])
        size, critical = items * (items * people * (1 - people) + 1) / (spread + 1), Z
        if groups := self._between_groups(dict.fromkeys(self._ids, 0.0), people):
            size, critical = groups.size_for(people * (1 - people), size), groups.critical
        lowest, highest = wilson(people, size, critical)
        low, high = stratified_limits(self._cells, _SCALE, further=(people - lowest, highest - people))
        return max(0.0, min(low, people)), min(1.0, max(high, people))

    def leniency(self, scores: Mapping[str, float], people: float) -> Leniency | None:
        """The mean of a judge's scores, which are given by item, less people's score."""
        judged = mean(list(scores.values()))
        both = [one for one in self._sampled if one.id in scores]
        if judged is None or not both:
            return None
        value, items = judged - people, len(scores)
        errors, weights = np.array([scores[one.id] - one.value for one in both]), [one.weight for one in both]
        # It is what the judge gives too much less what it gives too little. Each is a small share, whose doubt lies
        # mostly upwards, so each gets Wilson's interval, on as many items as would vary as much as their difference.
        too_little = min(1.0, max(float(np.average(np.maximum(-errors, 0), weights=weights)), -value))
        too_much = min(1.0, value + too_little)
        as_passes = too_much * (1 - too_much) + too_little * (1 - too_little)
        spread = max(0.0, float(np.average(errors**2, weights=weights)) - value**2)
        size = items * (items * as_passes + 1) / (items * spread + 1)

        def interval(size: float, critical: float) -> Interval:
            less, more = wilson(too_little, size, critical), wilson(too_much, size, critical)
            lowest, highest = newcombe(too_little, less, too_much, more)
            low, high = stratified_limits(self._cells, _SCALE, further=(highest - value, value - lowest))
            return max(-1.0, min(value, judged - high)), min(1.0, max(value, judged - low))

        groups = self._between_groups(scores, people)
        by_group = interval(groups.size_for(as_passes, size), groups.critical) if groups else None
        return Leniency(value, interval(size, Z), by_group)

    @cached_property
    def _cells(self) -> list[Cell]:
        return [Cell(len(stratum.ids), [self.outcomes[one] for one in stratum.labelled]) for stratum in self.strata]

    @cached_property
    def _ids(self) -> list[str]:
        """Without the items that are known to have no score, such as bad ones."""
        unscored = {item_id for item_id, outcome in self.outcomes.items() if outcome is None}
        return [item_id for stratum in self.strata for item_id in stratum.ids if item_id not in unscored]

    @cached_property
    def _sampled(self) -> list[_Sampled]:
        found = []
        for stratum in self.strata:
            outcomes = ((item_id, self.outcomes[item_id]) for item_id in stratum.labelled)
            values = {item_id: one.value for item_id, one in outcomes if one and one.value is not None}
            if (usual := mean(list(values.values()))) is not None:
                weight = len(stratum.ids) / len(stratum.labelled)
                found += [_Sampled(item_id, value, weight, usual) for item_id, value in values.items()]
        return found

    def _weighted_mean(self, values: Sequence[float]) -> float:
        return float(np.average(values, weights=[one.weight for one in self._sampled]))

    def _between_groups(self, scores: Mapping[str, float], people: float) -> _Groups | None:
        """For the mean of these scores less people's. `None` unless the items come in groups."""
        ids = [item_id for item_id in self._ids if item_id in scores]
        groups = [self.groups[item_id] for item_id in ids]
        if not 1 < len(set(groups)) < len(groups):
            return None
        # Each item gets its stratum's mean, and a labelled one makes up for all that it stands for. The groups' totals
        # are then unbiased, and vary both with the questions and with the choice of labels.
        usual = {one.id: one.stratum_mean for one in self._sampled}
        expected: dict[str, float] = {}
        for stratum in self.strata:
            expected |= dict.fromkeys(
                stratum.ids, next((usual[one] for one in stratum.labelled if one in usual), people)
            )
        expected |= {one.id: one.stratum_mean + one.weight * (one.value - one.stratum_mean) for one in self._sampled}
        variance, degrees = clustered_variance([scores[item_id] - expected[item_id] for item_id in ids], groups)
        by_labels = math.fsum(
            one.weight * (one.weight - 1) * (one.value - one.stratum_mean) ** 2 for one in self._sampled
        )
        # The labels' own interval covers their part, but not that it is estimated from few groups.
        critical = t_critical(degrees)
        return _Groups(variance - by_labels / len(ids) ** 2 * (Z / critical) ** 2, critical)


def slices_of(population: Population) -> dict[str, set[str]]:
    """The ids of the sets of items that cut across the categories."""
    abstention = {item.id for item in population.run.items if item.expect == "abstain"}
    return {ABSTENTION: abstention} if 0 < len(abstention) < len(population.answers) else {}


def full_estimate(population: Population, coverage: Coverage, outcomes: Outcomes, precision: float) -> Estimate | None:
    """People's score for the run and its parts, if the labels give one."""
    sampled = SampledItems.of(population, coverage, outcomes)
    if sampled is None or coverage.sample is None:
        return None
    found = estimate_outcomes(coverage.sample, outcomes, precision, coverage.basis == "declared-random")
    if found.score is None:
        return None
    found.full_interval = sampled.full_interval(found.score)
    members: dict[str, set[str]] = {}
    for item_id, name in coverage.sample.categories.items():
        members.setdefault(name, set()).add(item_id)
    found.categories = {name: sampled.within(members[name]).estimate() for name in found.categories}
    found.slices = {name: sampled.within(ids).estimate() for name, ids in slices_of(population).items()}
    scores = [part.score for part in found.categories.values() if part.score is not None]
    is_whole = len(scores) == len(found.categories) and len(coverage.sample.categories) == len(population.answers)
    found.macro = mean(scores) if is_whole else None
    return found
