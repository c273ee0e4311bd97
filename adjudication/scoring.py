"""A run's scores, with the score or the grades that people would give it."""

import math
from collections.abc import Mapping

from adjudication.auditing import audit
from adjudication.labels import Labels, PlacedLabels
from adjudication.sampling import DEFAULT_PRECISION, Estimate, Population, Sample
from adjudication.sampling.basis import LabelBasis, Sampling, coverage_of
from adjudication.sampling.parts import full_estimate
from judges.result import Result
from judges.runs import Axis, Run
from judges.runs.axes import all_axes, as_recorded, under_axis, under_chosen_axis
from judges.runs.preferences import lacks_score
from judges.scoring import Scores
from judges.scoring.scores import AxisScore

_AGREEMENT = ("agreement", "kappa", "false_accept", "false_reject", "leniency", "spearman")


class Grade(Result):
    """The raters' mean on one axis, in its own scale."""

    items: int
    mean: float
    basis: LabelBasis
    wanted: int | None = None


class PeopleScore(Result):
    labelled: int
    """The items with a label on their answer, bad items aside."""
    model_labelled: bool
    estimate: Estimate | None = None
    """`None` unless the decisions are complete or a sample."""
    wanted: int | None = None
    """Where they are neither: how many more, in the queue's order, give a first estimate."""
    axes: dict[str, Grade] = {}


class LabelledScores(Scores):
    people: PeopleScore | None = None


def people_score(run: Run, labels: Labels, samples: Mapping[str, Sample] | None = None) -> PeopleScore | None:
    """`None` where no answer is labelled, and for pairs of many systems. `samples` is as for `audit`."""
    if not labels or lacks_score(run):
        return None
    placed = labels.on([run])
    [run] = under_chosen_axis([run], placed.grades())
    placed = placed.on([run])
    population, sampling, bad = Population(run), Sampling(samples or {}), placed.bad_items(run)
    answers = (answer for item_id, own in population.answers.items() if item_id not in bad for answer in own)
    standing = [(one.item.id, label) for one in answers for label in placed.people_first(placed.about(one.subject))]
    if not standing:
        return None
    outcomes = population.outcomes(placed)
    coverage = coverage_of(population, outcomes, sampling)
    estimate = full_estimate(population, coverage, outcomes, DEFAULT_PRECISION)
    axes = [run.axis] if run.axis else all_axes([run], placed.grades())
    return PeopleScore(
        labelled=len({item_id for item_id, _ in standing}),
        model_labelled=any(label.rater in placed.models for _, label in standing),
        estimate=as_recorded(estimate, run) if estimate else None,
        wanted=coverage.wanted,
        axes={axis.name: grade for axis in axes if (grade := _grade(run, placed, axis, sampling))},
    )


def labelled_scorecard(
    scorecard: Mapping[str, AxisScore], run: Run, labels: Labels, samples: Mapping[str, Sample] | None = None
) -> dict[str, AxisScore]:
    """The run's scorecard, with people's score and the agreement on each axis that they have labelled."""
    placed = labels.on([run])
    if under_chosen_axis([run])[0].axis or not placed.grades() or lacks_score(run):
        return dict(scorecard)
    audited = audit([run], placed, samples=samples, by_ids=False, details=False).scorecard
    return {name: _of_the_whole_run(AxisScore(**row.model_dump(exclude={"runs"}))) for name, row in audited.items()}


def _of_the_whole_run(row: AxisScore) -> AxisScore:
    """Labels that do not stand for the run give no agreement here."""
    is_sampled = row.people is not None or row.people_mean is not None
    return row if is_sampled else row.model_copy(update=dict.fromkeys(_AGREEMENT))


def _grade(run: Run, labels: PlacedLabels, axis: Axis, sampling: Sampling) -> Grade | None:
    view = run if run.axis else under_axis(run, axis)
    population = Population(view)
    outcomes = population.outcomes(labels.on([view]))
    coverage = coverage_of(population, outcomes, sampling)
    drawn = ((size / len(ids), outcomes[item_id]) for size, ids in coverage.strata for item_id in ids)
    weighted = [(weight, outcome.value) for weight, outcome in drawn if outcome and outcome.value is not None]
    if not weighted:
        return None
    merit = math.fsum(weight * value for weight, value in weighted) / math.fsum(weight for weight, _ in weighted)
    grade = round(axis.grade(axis.turned(merit)), 10)
    return Grade(items=len(weighted), mean=grade, basis=coverage.basis, wanted=coverage.wanted)
