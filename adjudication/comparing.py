"""A run's scores and a comparison, with what people have said of them."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import get_args

from adjudication.labels import Labels
from adjudication.sampling import CorrectedGap, Sample, corrected_gap
from adjudication.sampling.gap import Reversal
from adjudication.scoring import labelled_scorecard, people_score
from judges import comparing
from judges.comparing import Comparison
from judges.findings import Finding, gather
from judges.probes import NO_DECISIONS, Decisions, PeopleVerdict, Target
from judges.runs import Run
from judges.runs.axes import on_axis_named, under_chosen_axis
from judges.runs.grouping import regroup
from judges.stats import Z

NEW_PRECISION = 0.05


class CorrectedComparison(comparing.Comparison):
    corrected: CorrectedGap | None
    """The gap that people would give, where their labels allow one."""
    labels_needed: int | None = None
    """Where the runs share no items and B has no score from people: about how many of its answers to label for one."""


def compare(
    a: Run,
    b: Run,
    labels: Labels,
    *,
    rescored: Sequence[Run] = (),
    samples: Mapping[str, Sample] | None = None,
    by: str | Sequence[str] | None = None,
    max_drop: float | None = None,
    min_score: float | None = None,
    flips: bool = False,
) -> CorrectedComparison:
    """As `judges.compare`, with the labels' decisions and the gap that people would give.

    `rescored` is the two runs under one judge, whose gap is then reported. `samples` is as for `audit`.
    """
    judged, labels = rescored or (a, b), labels.on([a, b])
    views = under_chosen_axis(judged)
    view_a, view_b = views
    axis = view_a.axis
    # The recorded judges stay primary, so that their gap can be split.
    first, second = (
        regroup(run, by).model_copy(update={"primary": before.primary})
        for run, before in zip(judged, (a, b), strict=True)
    )
    asked = rescored[0].judge if rescored else None
    if axis:
        first, second = (on_axis_named(run, axis.name) for run in (first, second))
    judged_a, judged_b = judged
    key = judged_a.primary if judged_a.primary == judged_b.primary else None
    judge = (asked.hash or key or asked.name) if asked else None
    decisions = decisions_on(view_a, labels), decisions_on(view_b, labels)
    result = comparing.compare(
        first, second, judge, decisions=decisions, max_drop=max_drop, min_score=min_score, flips=flips
    )
    own_a, own_b = (on_axis_named(run, axis.name) if axis else run for run in (a, b))
    corrected = corrected_gap(own_a, own_b, labels, samples) if labels and a.items and b.items else None
    whole = CorrectedComparison(**dict(result), corrected=corrected)
    if whole.scorecard and labels.grades():
        sides = [{name: row.runs[side] for name, row in whole.scorecard.items()} for side in (0, 1)]
        before, after = (
            labelled_scorecard(rows, run, labels, samples) for rows, run in zip(sides, judged, strict=True)
        )
        for name, row in whole.scorecard.items():
            row_a, row_b = row.runs
            row.runs = before.get(name, row_a), after.get(name, row_b)
    if a.items and b.items and not result.shared:
        whole.labels_needed = _labels_needed(whole, own_b, labels, samples)
    whole.findings = labels.on(views).findings(gather("corrected", whole, _in_view_of_people(whole)))
    return whole


def _labels_needed(result: Comparison, b: Run, labels: Labels, samples: Mapping[str, Sample] | None) -> int | None:
    """For ±`NEW_PRECISION` from a simple random sample. A judge's error rates on A's answers say too little of B's."""
    people = people_score(b, labels, samples)
    if people and (people.estimate or any(grade.basis != "not-a-sample" for grade in people.axes.values())):
        return None
    sides = [row.runs for row in result.scorecard.values()]
    scores = [result.b, *(row_b.score for _, row_b in sides)]
    # People may find more faults than a judge that finds none.
    shares = [min(0.9, max(0.1, score)) for score in scores if score is not None] or [0.5]
    variance = max(share * (1 - share) for share in shares)
    return math.ceil(1 / (NEW_PRECISION**2 / (Z**2 * variance) + 1 / len(b.by_id())))


def people_disagree(result: CorrectedComparison) -> list[Finding]:
    reversal = Reversal.of("the verdicts", ("A", "B"), result, result.corrected)
    return [reversal.finding()] if reversal else []


def _in_view_of_people(result: CorrectedComparison) -> Iterator[Finding]:
    """The comparison's findings, qualified or left out where people's labels contradict the verdicts."""
    contradicted = people_disagree(result)
    for finding in result.findings:
        if contradicted and finding.code == "regression":
            yield finding.model_copy(update={"message": f"By the verdicts alone, {finding.message}"})
        elif not (contradicted and finding.code == "longer-answers"):
            yield finding


def decisions_on(run: Run, labels: Labels) -> Decisions:
    if not labels:
        return NO_DECISIONS
    labels = labels.on([run])
    if run.axis:
        return Decisions({}, frozenset(labels.bad_items(run)))
    by_text = {
        (item_id, seed, target): PeopleVerdict(
            score=verdict.score,
            excerpt=verdict.excerpt,
            reason=verdict.reason,
            not_staged=verdict.decision == "not-staged",
            by_model=verdict.model_labelled,
        )
        for target in get_args(Target)
        for (item_id, seed), verdict in labels.verdicts(run, target).items()
        if verdict.decision != "bad-item"
    }
    return Decisions(by_text, frozenset(labels.bad_items(run)))
