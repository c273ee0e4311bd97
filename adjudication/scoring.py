"""A run's scores, with the score or the grades that people would give it."""

import math
from collections.abc import Mapping

from adjudication.labels import Labels
from adjudication.sampling import DEFAULT_PRECISION, Estimate, Population, Sample
from adjudication.sampling.basis import Basis, Sampling, grades_of, reach
from adjudication.sampling.estimation import estimate_outcomes
from judges.result import Result
from judges.runs import Run
from judges.runs.preferences import baseline_of
from judges.scoring import Scores


class Grade(Result):
    """The raters' mean on one axis, in its own scale."""

    items: int
    mean: float
    basis: Basis


class PeopleScore(Result):
    labelled: int
    """The items with a label on their answer, bad items aside."""
    model_labelled: bool
    estimate: Estimate | None = None
    """`None` unless the decisions are complete or a sample."""
    axes: dict[str, Grade] = {}


class LabelledScores(Scores):
    people: PeopleScore | None = None


def people_score(run: Run, labels: Labels, samples: Mapping[str, Sample] | None = None) -> PeopleScore | None:
    """`None` where no answer is labelled, and beside a win rate. `samples` is as for `audit`."""
    if not labels or baseline_of(run):
        return None
    labels = labels.on([run])
    population, sampling, bad = Population(run), Sampling(samples or {}), labels.bad_items(run)
    answers = (answer for item_id, own in population.answers.items() if item_id not in bad for answer in own)
    standing = [(one.item.id, label) for one in answers for label in labels.people_first(labels.about(one.subject))]
    if not standing:
        return None
    outcomes = population.outcomes(labels)
    sample = reach(population, outcomes, sampling).sample
    estimate = sample and estimate_outcomes(sample, outcomes, DEFAULT_PRECISION, random=False)
    axes = sorted({label.axis for _, label in standing if label.axis})
    return PeopleScore(
        labelled=len({item_id for item_id, _ in standing}),
        model_labelled=any(label.rater in labels.models for _, label in standing),
        estimate=estimate if estimate and estimate.score is not None else None,
        axes={axis: grade for axis in axes if (grade := _grade(population, labels, axis, sampling))},
    )


def _grade(population: Population, labels: Labels, axis: str, sampling: Sampling) -> Grade | None:
    grades = grades_of(population, labels, axis)
    coverage = reach(population, grades, sampling)
    drawn = ((size / len(ids), grades[item_id]) for size, ids in coverage.strata for item_id in ids)
    weighted = [(weight, grade) for weight, grade in drawn if grade is not None]
    if not weighted:
        return None
    mean = math.fsum(weight * grade for weight, grade in weighted) / math.fsum(weight for weight, _ in weighted)
    return Grade(items=len(weighted), mean=mean, basis=coverage.basis)
