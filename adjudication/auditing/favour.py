"""Whether a judge is more lenient on one run than on another, and what that goes with."""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd

from adjudication.auditing.agreement import FEW_ITEMS
from adjudication.auditing.evidence import AuditedJudge, Evidence
from adjudication.auditing.results import Favour
from adjudication.sampling.basis import LabelledStratum, coverage_of
from adjudication.sampling.stratified import Outcome
from judges.formats.records.verdicts import RECORDED
from judges.result import Figure
from judges.runs.pairing import Pair, mean_score, pair_items
from judges.stats import ALPHA, Z, holm, t_critical, t_tail
from judges.text import words

_SEARCH_ALPHA = 0.01
"""Stricter than usual, since a category that is named will be taken for the cause."""
_COLUMNS = ["sign", "question", "category", "stratum", "size", "drawn", "error", "low", "high"]


class _Side(NamedTuple):
    judge: AuditedJudge
    run: int


class _Shift(NamedTuple):
    """The leniency on the second run minus that on the first."""

    value: float
    low: float
    high: float
    p: float


class _Sample(NamedTuple):
    """The judge's errors on some labelled items, as rows with `_COLUMNS`."""

    rows: list[tuple[object, ...]]
    is_representative: bool


class _Test(NamedTuple):
    a: _Side
    b: _Side
    rows: pd.DataFrame
    shift: _Shift
    is_representative: bool


def favours(evidence: Evidence, judges: Sequence[AuditedJudge]) -> Iterator[Favour]:
    """Tests each judge on every two of its runs. Unfrozen judges of one name may be one judge, and are tested so."""
    sides: dict[str, list[_Side]] = {}
    for judge in judges:
        if judge.record.hash or judge.record.name != RECORDED:
            sides.setdefault(judge.record.hash or judge.record.name, []).extend(_Side(judge, run) for run in judge.keys)
    for own in sides.values():
        tests = [test for a, b in combinations(own, 2) if a.run != b.run and (test := _test(evidence, a, b))]
        corrected = holm([test.shift.p for test in tests])
        for (a, b, rows, shift, is_representative), p in zip(tests, corrected, strict=True):
            sign, beyond = math.copysign(1, shift.value), p < ALPHA
            other, favoured = (a, b) if sign > 0 else (b, a)
            low, high = sorted((sign * shift.low, sign * shift.high))
            yield Favour(
                judge=a.judge.name if a.judge is b.judge else a.judge.record.name,
                axis=evidence.axis.name if evidence.axis else None,
                frozen=a.judge.record.hash is not None,
                favoured=evidence.names[favoured.run],
                other=evidence.names[other.run],
                difference=Figure(value=abs(shift.value), interval=(low, high)),
                p_holm=p,
                beyond_noise=beyond,
                representative=is_representative,
                words=_lengths(evidence, favoured, other, abs(shift.value)) if beyond else None,
                categories=_categories(rows, sign) if beyond else {},
            )


def _test(evidence: Evidence, a: _Side, b: _Side) -> _Test | None:
    """From the runs' own samples or from that of their pairs, whichever says more; else from what labels there are."""
    if not all(evidence.coverages[side.run].strata for side in (a, b)):
        return None
    found = []
    for sides, sample in ((2, _by_runs(evidence, a, b)), (1, _by_pairs(evidence, a, b))):
        frame = pd.DataFrame(sample.rows, columns=_COLUMNS).astype({"error": float})
        if shift := _shift(frame, sides):
            found.append(_Test(a, b, frame, shift, sample.is_representative))
    return min(found, key=lambda test: (not test.is_representative, test.shift.high - test.shift.low), default=None)


def _by_runs(evidence: Evidence, a: _Side, b: _Side) -> _Sample:
    pairs = pair_items(evidence.populations[a.run].run, evidence.populations[b.run].run).pairs
    coverages, rows = [evidence.coverages[side.run] for side in (a, b)], []
    for sign, side, coverage in zip((-1, 1), (a, b), coverages, strict=True):
        outcomes, judged = dict(evidence.outcomes[side.run]), {}
        for pair in pairs:
            repeats = pair.a if sign < 0 else pair.b
            answers = evidence.populations[side.run].answers[repeats[0].id]
            unseen = side.judge.seen.isdisjoint(answer.subject.key for answer in answers)
            judged[repeats[0].id] = pair, mean_score(repeats, side.judge.keys[side.run]) if unseen else None
            if pair.identical and (outcome := outcomes.get(repeats[0].id)) and outcome.value is None:
                # However a tie on an answer that both runs gave is settled, it is settled alike for both.
                outcomes[repeats[0].id] = Outcome(0.5, 0.5, 0.5)
        rows += _rows(sign, coverage.strata, outcomes, judged)
    return _Sample(rows, all(coverage.sample for coverage in coverages))


def _by_pairs(evidence: Evidence, a: _Side, b: _Side) -> _Sample:
    """The judge's gap less people's is the same difference. Identical answers need no label for it."""
    # A judge that lacks some verdicts by design would have too many, or too few, of the identical answers.
    pairs = None if a.judge.seen or a.judge.labelled_only else evidence.pairs
    outcomes = pairs.outcomes(evidence.labels) if pairs else {}
    coverage = coverage_of(pairs, outcomes, evidence.sampling) if pairs and outcomes else None
    if not (pairs and coverage and coverage.sample):
        return _Sample([], is_representative=False)
    judged = {}
    for pair in pairs.pairs:
        sides = zip((a, b), (pair.b, pair.a) if pairs.swapped else (pair.a, pair.b), strict=True)
        first, second = (mean_score(repeats, side.judge.keys[side.run]) for side, repeats in sides)
        judged[pair.id] = pair, None if first is None or second is None else second - first
    same = sorted(pair.id for pair in pairs.pairs if pair.identical)
    outcomes |= dict.fromkeys(same, Outcome(0.0, 0.0, 0.0))
    strata = [*coverage.strata, LabelledStratum(len(same), same)]
    return _Sample(_rows(1, strata, outcomes, judged), is_representative=True)


def _rows(
    sign: int,
    strata: Sequence[LabelledStratum],
    outcomes: Mapping[str, Outcome | None],
    judged: Mapping[str, tuple[Pair, float | None]],
) -> list[tuple[object, ...]]:
    rows: list[tuple[object, ...]] = []
    for number, (size, ids) in enumerate(strata):
        for item_id in ids:
            pair, score = judged.get(item_id, (None, None))
            if pair and score is not None and (people := outcomes[item_id]):
                error = None if people.value is None else sign * (score - people.value)
                limits = sorted(sign * (score - end) for end in (people.low, people.high))
                rows.append((sign, pair.id, pair.category, f"{sign} {number}", size, len(ids), error, *limits))
    return rows


def _shift(rows: pd.DataFrame, sides: int) -> _Shift | None:
    """Each limit has all ties settled in its direction. `sides` is how many signs the rows must have."""
    decided = rows.dropna(subset="error")
    counts = decided["sign"].value_counts()
    if len(counts) < sides or counts.min() < FEW_ITEMS:
        return None
    (low, below), (high, above), degrees = _sum(rows, "low"), _sum(rows, "high"), int(counts.min()) - 1
    value, _ = _sum(decided, "error")
    critical = t_critical(degrees)
    p = 2 * t_tail(max(0.0, low / below, -high / above), degrees)
    return _Shift(value, min(value, low - critical * below), max(value, high + critical * above), p)


def _sum(rows: pd.DataFrame, column: str) -> tuple[float, float]:
    """The sum of each sign's weighted mean, and its standard error over questions like these, paired by question."""
    total, variance, influences = 0.0, 0.0, []
    for _, own in rows.groupby("sign"):
        weight, size, drawn = own["size"] / own["drawn"], own["size"], own["drawn"]
        mass, mean = weight.sum(), float(np.average(own[column], weights=weight))
        distance = (own[column] - mean) / mass
        strata = distance.groupby(own["stratum"])
        centre, present = strata.transform("sum") / drawn, strata.transform("size")
        influences.append((centre + weight * (distance - centre)).set_axis(own["question"]))
        # A stratum's other items pair with nothing: those not labelled, and those labelled but not among these rows.
        variance += (centre**2 * (size - drawn + (drawn - present) * (weight - 1) ** 2) / present).sum()
        # One imagined error in the thinnest stratum. With every item labelled, it makes this as strict as McNemar's.
        variance += (weight.max() / mass) ** 2
        total += mean
    paired = pd.concat(influences).groupby(level=0).sum()
    return total, math.sqrt(variance + (paired**2).sum())


def _categories(rows: pd.DataFrame, sign: float) -> dict[str, float]:
    """Those in which the difference is larger than in the others, beyond noise."""
    differences, p_values, sides = {}, [], rows["sign"].nunique()
    for name in sorted(rows["category"].dropna().unique()):
        inside, outside = (_shift(rows[(rows["category"] == name) == within], sides) for within in (True, False))
        if inside and outside:
            error = math.hypot(inside.high - inside.low, outside.high - outside.low) / (2 * Z)
            differences[name] = sign * inside.value
            p_values.append(2 * t_tail(max(0, sign * (inside.value - outside.value)) / error, math.inf))
    return {name: differences[name] for name, p in zip(differences, holm(p_values), strict=True) if p < _SEARCH_ALPHA}


def _lengths(evidence: Evidence, favoured: _Side, other: _Side, difference: float) -> tuple[float, float] | None:
    """Each run's mean words, if the judge's errors follow length and that accounts for half of the difference."""
    frame = evidence.frame
    sides = [frame.assign(judge=side.judge.column(frame))[frame["run"] == side.run] for side in (favoured, other)]
    rows = pd.concat(sides).dropna(subset=["judge", "people"])
    if rows["run"].nunique() < 2 or any(answer.item.answer is None for answer in rows["answer"]):
        return None
    sizes = np.array([len(words(answer.item.text)) for answer in rows["answer"]], dtype=float)
    weights, own = (rows["weight"] * rows["count"]).to_numpy(), (rows["run"] == favoured.run).to_numpy()
    length, error = (
        one - np.average(one, weights=weights) for one in (np.log1p(sizes), rows["judge"] - rows["people"])
    )
    if (spread := weights @ length**2) < 1e-9:
        return None
    slope = weights @ (length * error) / spread
    noise = np.linalg.norm(weights * length * (error - slope * length)) / spread
    longer = np.average(length[own], weights=weights[own]) - np.average(length[~own], weights=weights[~own])
    if abs(slope) <= Z * noise or slope * longer < difference / 2:
        return None
    first, second = (float(np.average(sizes[side], weights=weights[side])) for side in (own, ~own))
    return first, second
