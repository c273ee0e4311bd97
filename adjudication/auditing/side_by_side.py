"""Several judges at once: which is closest to people, and how they differ from each other."""

from collections.abc import Mapping, Sequence
from itertools import combinations

import numpy as np
import pandas as pd

from adjudication.auditing.agreement import (
    FEW_ITEMS,
    Measurement,
    agreement,
    grade_agreement,
    in_grades,
    measurement_of,
    statistics_of,
)
from adjudication.auditing.evidence import AuditedJudge, Evidence
from adjudication.auditing.resampling import cells_of, intervals, observed, resampled
from adjudication.auditing.results import Agreement, AxisAgreement, Contrast, JudgeAudit, JudgePair
from judges.result import Figure
from judges.runs import Axis
from judges.stats import ALPHA, Floats, holm

# With a whole imagined label each way, a few lopsided items are judged as McNemar's test would judge them.
_PRIOR = 1.0


def contrasts(evidence: Evidence, judges: Sequence[AuditedJudge], audits: Mapping[str, JudgeAudit]) -> list[Contrast]:
    """The closest judge against each of the others. Holm's correction allows for there being several."""
    scale = evidence.axis if evidence.is_graded else None
    measure = _measure(audits, scale)
    figures = {name: _figure(audit, audit.axes, measure) for name, audit in audits.items() if audit.items}
    standings = {name: figure for name, figure in figures.items() if figure is not None}
    if seen := {key for judge in judges if judge.name in standings for key in judge.seen}:
        # Figures on different labels cannot be ranked: those that one judge was shown may be the hard ones.
        common = evidence.frame[~evidence.frame["key"].isin(seen)]
        for judge in (judge for judge in judges if judge.name in standings):
            own = common.assign(judge=judge.column(common))
            figure = _figure(agreement(own), grade_agreement(own, scale), measure)
            standings[judge.name] = standings[judge.name] if figure is None else figure
    ranked = sorted((judge for judge in judges if judge.name in standings), key=lambda judge: -standings[judge.name])
    tests = [_contrast(evidence, ranked[0], other, measure) for other in ranked[1:]]
    corrected = holm([p for _, p in tests])
    return [one.model_copy(update={"beyond_noise": p < ALPHA}) for (one, _), p in zip(tests, corrected, strict=True)]


def between_judges(evidence: Evidence, judges: Sequence[AuditedJudge]) -> list[JudgePair]:
    sharing = [(first, second) for first, second in combinations(judges, 2) if first.keys.keys() & second.keys]
    if not sharing:
        return []
    frame = _every_answer(evidence)
    columns = {judge.name: judge.column(frame) for judge in judges}
    pairs = []
    for first, second in sharing:
        sides = frame.assign(judge=columns[first.name], people=columns[second.name]).dropna()
        found = agreement(sides)
        figures = found.model_dump(include={"items", "agreement", "kappa", "leniency"})
        one_sided = found.items and any(sides[side].map(evidence.kind).nunique() == 1 for side in ("judge", "people"))
        pairs.append(
            JudgePair(
                judges=(first.name, second.name),
                **figures,
                note="One of them always gave the same verdict, so kappa is 0 or undefined." if one_sided else None,
                intervals={name: interval for name, interval in found.intervals.items() if name in figures},
                axes=grade_agreement(sides, evidence.axis),
            )
        )
    return pairs


def _every_answer(evidence: Evidence) -> pd.DataFrame:
    frame = pd.DataFrame(evidence.answers(), columns=["run", "answer"])
    frame["item"] = [f"{run} {answer.item.id}" for run, answer in zip(frame["run"], frame["answer"], strict=True)]
    drawn, seeds = frame.groupby("run")["item"].transform("nunique"), frame.groupby("item")["run"].transform("size")
    groups = [answer.item.group or f"item {answer.item.id}" for answer in frame["answer"]]
    return frame.assign(group=groups, stratum=frame["run"], drawn=drawn, weight=1.0, count=1 / seeds)


def _measure(audits: Mapping[str, JudgeAudit], scale: Axis | None) -> str:
    if scale:
        return "alpha"
    # Where people gave one class only, every kappa is 0 or undefined.
    judged = (audit for audit in audits.values() if audit.items)
    return (
        "kappa" if all(None not in (one.kappa, one.false_accept, one.false_reject) for one in judged) else "agreement"
    )


def _figure(decisions: Agreement, grades: Mapping[str, AxisAgreement], measure: str) -> float | None:
    if measure == "alpha":
        return next((found.alpha for found in grades.values()), None)
    return decisions.kappa if measure == "kappa" else decisions.agreement


def _contrast(evidence: Evidence, closest: AuditedJudge, other: AuditedJudge, measure: str) -> tuple[Contrast, float]:
    frame, axis = evidence.frame, evidence.axis
    measurement: Measurement = "ordinal" if measure == "alpha" else measurement_of(frame)

    def difference(cells: pd.DataFrame, weights: Floats) -> Mapping[str, Floats]:
        first, second = (statistics_of(measurement, column)(cells, weights)[measure] for column in ("closest", "other"))
        return {measure: first - second}

    frame = frame.assign(closest=closest.column(frame), other=other.column(frame))
    if axis and measurement == "ordinal":
        frame = in_grades(frame, axis, ["closest", "other", "people"])
    shared = frame.dropna(subset=["closest", "other"])
    frame = frame.dropna(subset=["closest", "other"], how="all") if shared.empty else shared
    cells = cells_of(frame.round({"closest": 2, "other": 2, "people": 2}), ["closest", "other", "people"])
    figures = observed(cells, difference)
    variants = resampled(cells, difference, 0 if measurement == "ordinal" else _PRIOR)
    enough = figures[measure] is not None and frame.dropna(subset="people")["item"].nunique() >= FEW_ITEMS
    interval = intervals(figures, variants).get(measure) if enough else None
    contrast = Contrast(
        closest=closest.name,
        other=other.name,
        axis=axis.name if axis else None,
        measure=measure,
        difference=Figure(value=figures[measure], interval=interval),
        paired=not shared.empty,
        beyond_noise=False,
    )
    if not enough:
        return contrast, 1.0
    # Twice the share of the resamples in which the closest judge does not lead.
    return contrast, max(2 * float(np.mean(~(variant[measure] > 0))) for variant in variants)
