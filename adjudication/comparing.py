"""A run's scores and a comparison, with what people have said of them."""

from collections.abc import Iterator, Mapping, Sequence
from typing import get_args

from adjudication.labels import Labels
from adjudication.sampling import CorrectedGap, Sample, corrected_gap
from adjudication.sampling.gap import Reversal
from judges import comparing
from judges.findings import Finding, gather
from judges.probes import NO_DECISIONS, Decision, Decisions, Target
from judges.runs import Run
from judges.runs.grouping import regroup


class CorrectedComparison(comparing.Comparison):
    corrected: CorrectedGap | None
    """The gap that people would give, where their labels allow one."""


def compare(
    a: Run,
    b: Run,
    labels: Labels,
    *,
    rescored: Sequence[Run] = (),
    samples: Mapping[str, Sample] | None = None,
    by: str | Sequence[str] | None = None,
    max_drop: float | None = None,
    flips: bool = False,
) -> CorrectedComparison:
    """As `judges.compare`, with the labels' decisions and the gap that people would give.

    `rescored` is the two runs under one judge, whose gap is then reported. `samples` is as for `audit`.
    """
    judged, labels = rescored or (a, b), labels.on([a, b])
    # The recorded judges stay primary, so that their gap can be split.
    first, second = (
        regroup(run, by).model_copy(update={"primary": before.primary})
        for run, before in zip(judged, (a, b), strict=True)
    )
    asked = rescored[0].judge if rescored else None
    key = judged[0].primary if judged[0].primary == judged[1].primary else None
    judge = (asked.hash or key or asked.name) if asked else None
    decisions = decisions_on(judged[0], labels), decisions_on(judged[1], labels)
    result = comparing.compare(first, second, judge, decisions=decisions, max_drop=max_drop, flips=flips)
    corrected = corrected_gap(a, b, labels, samples) if labels and a.items and b.items else None
    whole = CorrectedComparison(**dict(result), corrected=corrected)
    whole.findings = labels.findings(gather("corrected", whole, _in_view_of_people(whole)))
    return whole


def people_disagree(result: CorrectedComparison) -> list[Finding]:
    reversal = Reversal.of("the verdicts", ("A", "B"), result, result.corrected)
    return [reversal.finding()] if reversal else []


def _in_view_of_people(result: CorrectedComparison) -> Iterator[Finding]:
    """The findings on the verdicts. Where people contradict these, that length excuses a judge is beside the point."""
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
    by_text = {
        (item_id, seed, target): Decision(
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
