"""How well the raters agree with each other, and a judge with one of them."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import combinations
from statistics import NormalDist, fmean, pstdev
from typing import Literal

import krippendorff
import numpy as np
import pandas as pd

from adjudication.auditing.agreement import (
    FEW_ITEMS,
    PRIOR,
    Measurement,
    agreement,
    grade_agreement,
    measurement_of,
    statistics_of,
)
from adjudication.auditing.evidence import AuditedJudge, Evidence, vote_of
from adjudication.auditing.replacement import replacement
from adjudication.auditing.resampling import cells_of, intervals, observed, resampled, weights_of
from adjudication.auditing.results import Agreement, AsRater, AxisAgreement, Rater, RaterAlpha, Raters, Replacement
from adjudication.labels import find_disputes
from judges.result import Figure
from judges.runs import Axis, passes
from judges.stats import Floats

_LARGEST_TABLE = 20_000_000
_SELECTION_ALPHA = 0.001
_SELECTED = (
    "Asked {} where the other raters disagreed, so these figures are bound to be low, and do not measure the rater."
)


class RaterPool:
    """The raters' own labels, before any dispute was settled."""

    def __init__(self, evidence: Evidence) -> None:
        self._evidence = evidence
        labels = [label for labels in evidence.standing.values() for label in labels]
        self._counts = Counter(label.rater for label in labels if not label.settles and label.origin != "errata")
        self._peers = (self._counts.keys() - evidence.labels.models) or set(self._counts)
        self._votes = self._with_votes(evidence.frame)

    def audit(self, *, details: bool) -> Raters:
        """Without `details`, no rater is measured against the rest."""
        among, labels, axis = self._among(), self._evidence.labels, self._evidence.axis
        asked = (answer for _, answer in self._evidence.answers() if labels.keys_of(answer.subject.question_key))
        found = find_disputes(labels, (text.subject for answer in asked for text in answer.with_rungs()))
        disputes = [dispute.subject.id for dispute in found if dispute.state == "open"]
        return Raters(
            **dict(_alpha(among, None)),
            agreement=_mean(among, [self._pair_agreement(votes) for votes in among["votes"]]),
            axes={axis.name: _alpha(among, axis)} if axis and self._counts and not self._evidence.has_pairs else {},
            each={name: self._rater(name, details=details) for name in sorted(self._counts)},
            disputes=list(dict.fromkeys(disputes)),
            open_disputes=len(disputes),
        )

    def as_rater(self, judge: AuditedJudge) -> AsRater | None:
        frame = self._among()
        frame = frame.assign(score=judge.column(frame)).dropna(subset="score")
        if frame.empty:
            return None
        kind, rows = self._evidence.kind, zip(frame["score"], frame["votes"], strict=True)
        frame["judge"] = [fmean(kind(score) == kind(vote) for vote in votes) for score, votes in rows]
        frame["people"] = [self._pair_agreement(votes) for votes in frame["votes"]]
        cells, items = cells_of(frame, ["judge", "people"]), frame["item"].nunique()
        figures = observed(cells, _means)
        limits = intervals(figures, resampled(cells, _means)) if items >= FEW_ITEMS else {}
        difference = Figure(value=figures["difference"], interval=limits.get("difference"))
        return AsRater(items=items, judge=figures["judge"], raters=figures["people"], difference=difference)

    def replacement(self, judge: AuditedJudge, epsilon: float) -> Replacement:
        frame = self._votes.assign(score=judge.column(self._votes)).dropna(subset="score").drop_duplicates("key")
        votes = [{name: vote for name, vote in own.items() if name in self._peers} for own in frame["by_rater"]]
        judged = list(zip(frame["score"], votes, frame["weight"], strict=True))
        return replacement(judged, epsilon, kind=None if self._evidence.is_graded else self._evidence.kind)

    def _pair_agreement(self, votes: list[float]) -> float:
        return fmean(first == second for first, second in combinations(map(self._evidence.kind, votes), 2))

    def _with_votes(self, frame: pd.DataFrame) -> pd.DataFrame:
        standing = self._evidence.standing
        votes = [
            {
                one.rater: vote_of(one, answer)
                for one in standing.get(key, ())
                if one.score is not None and not one.settles
            }
            for key, answer in zip(frame["key"], frame["answer"], strict=True)
        ]
        # An answer that several runs gave was still labelled only once.
        places = Counter(answer.subject.key for _, answer in self._evidence.answers())
        shares = frame["count"] / [places[key] for key in frame["key"]]
        return frame.assign(by_rater=pd.Series(votes, frame.index, object), count=shares, item=frame["key"])

    def _among(self) -> pd.DataFrame:
        """The answers with two or more votes."""
        frame = self._votes
        votes = [[score for name, score in sorted(own.items()) if name in self._peers] for own in frame["by_rater"]]
        return frame.assign(votes=pd.Series(votes, frame.index, object)).loc[[len(own) > 1 for own in votes]]

    def _rater(self, name: str, *, details: bool) -> Rater:
        model = name in self._evidence.labels.models
        if not details:
            return Rater(labels=self._counts[name], model=model, against_rest=Agreement())
        frame, selection = self._against_rest(name), self._selection(name)
        decisions, axes = agreement(frame), grade_agreement(frame, self._evidence.axis)
        decisions.too_few = 0 < decisions.items < FEW_ITEMS
        parts: list[Agreement | AxisAgreement] = [decisions, *axes.values()]
        for part in parts if selection else ():
            part.note = " ".join(filter(None, (selection, part.note)))
        return Rater(
            labels=self._counts[name], model=model, against_rest=decisions, selected=bool(selection), axes=axes
        )

    def _selection(self, name: str) -> str | None:
        """A note if the others are far more at odds on this rater's items than on the rest, as for a tie-breaker."""
        spreads: dict[bool, list[float]] = {True: [], False: []}
        for own in self._votes.drop_duplicates("key")["by_rater"]:
            rest = [vote for who, vote in own.items() if who != name and who in self._peers]
            rest = rest if self._evidence.is_graded or self._evidence.has_pairs else list(map(passes, rest))
            if len(rest) > 1:
                spreads[name in own].append(max(rest) - min(rest))
        asked, others = spreads[True], spreads[False]
        if not (asked and others) or fmean(asked) <= 2 * fmean(others):
            return None
        # The difference of the means, against its spread if this rater had been given items at random.
        error = pstdev([*asked, *others]) * math.sqrt(1 / len(asked) + 1 / len(others))
        if fmean(asked) - fmean(others) < NormalDist().inv_cdf(1 - _SELECTION_ALPHA) * error:
            return None
        return _SELECTED.format("mostly" if fmean(map(bool, asked)) > 0.5 else "far more often")

    def _against_rest(self, name: str) -> pd.DataFrame:
        """Against each other rater in turn. Their majority would drop the hard items, on which they are tied."""
        frame = self._votes.loc[[name in own for own in self._votes["by_rater"]]]
        rest = [
            [score for who, score in own.items() if who != name and who in self._peers] for own in frame["by_rater"]
        ]
        frame = frame.assign(
            judge=[own[name] for own in frame["by_rater"]],
            people=pd.Series(rest, frame.index, object),
            count=frame["count"] / [max(1, len(others)) for others in rest],
        )
        return frame.explode("people").astype({"judge": float, "people": float}).dropna(subset="people")


def _alpha(frame: pd.DataFrame, axis: Axis | None) -> RaterAlpha:
    """Of the grades on an axis's scale, or with no axis of the decisions."""
    measurement: Measurement = "ordinal" if axis else measurement_of(frame)
    items = frame["item"].nunique()
    if items < 2:
        return RaterAlpha(items=items, note="Fewer than two items have two raters, so their alpha is undefined.")
    kind = float if measurement == "preference" else passes
    units = [[round(axis.grade(vote), 2) if axis else kind(vote) for vote in votes] for votes in frame["votes"]]
    cells, statistics = cells_of(_pairs(frame, units), ["judge", "people"]), statistics_of(measurement)
    value = observed(cells, statistics)["alpha"]
    if value is None:
        return RaterAlpha(items=items, note="The raters gave every item the same label, so their alpha is undefined.")
    of_whole_items = _alpha_of_whole_items(units, weights_of(frame), measurement)
    value = value if of_whole_items is None else of_whole_items
    variants = resampled(cells, statistics, 0 if measurement == "ordinal" else PRIOR)
    interval = intervals({"alpha": value}, variants).get("alpha") if items >= FEW_ITEMS else None
    return RaterAlpha(items=items, alpha=value, interval=interval)


def _pairs(frame: pd.DataFrame, units: Sequence[Sequence[float]]) -> pd.DataFrame:
    """A row for each two votes on an answer, weighted as in Krippendorff's table of coincidences."""
    sizes = np.array([len(unit) for unit in units])
    pairs = [pair for unit in units for pair in combinations(sorted(map(float, unit)), 2)]
    numbers = sizes * (sizes - 1) // 2
    rows = frame.assign(count=frame["count"] / numbers, weight=frame["weight"] * sizes / 2)
    judge, people = zip(*pairs, strict=True)
    return rows.loc[rows.index.repeat(numbers)].assign(judge=list(judge), people=list(people))


def _mean(frame: pd.DataFrame, values: list[float]) -> float | None:
    return float(np.average(values, weights=weights_of(frame))) if values else None


def _means(cells: pd.DataFrame, weights: Floats) -> Mapping[str, Floats]:
    judge, people = (weights @ cells[name].to_numpy(float) / weights.sum(axis=1) for name in ("judge", "people"))
    return {"judge": judge, "people": people, "difference": judge - people}


def _alpha_of_whole_items(units: Sequence[Sequence[float]], weights: Floats, measurement: Measurement) -> float | None:
    """Krippendorff's alpha by the package that papers cite. It takes no weights, so each set of votes is repeated.

    It is too slow to resample with, so intervals come from our own formula. Gives
    `None` if all the votes are alike, or if there are very many different ones.
    """
    masses: dict[tuple[float, ...], float] = {}
    for unit, weight in zip(units, weights.tolist(), strict=True):
        kind = tuple(sorted(map(float, unit)))
        masses[kind] = masses.get(kind, 0.0) + weight
    kinds = sorted(masses)
    repeats = np.diff(np.round(np.cumsum([round(masses[kind], 6) for kind in kinds])), prepend=0).astype(int)
    domain = sorted({value for kind, times in zip(kinds, repeats, strict=True) if times for value in kind})
    if len(domain) < 2 or repeats.sum() * len(domain) ** 2 > _LARGEST_TABLE:
        return None
    counts = np.repeat([[kind.count(value) for value in domain] for kind in kinds], repeats, axis=0)
    level: Literal["nominal", "ordinal"] = "ordinal" if measurement == "ordinal" else "nominal"
    return float(krippendorff.alpha(value_counts=counts, value_domain=domain, level_of_measurement=level))
