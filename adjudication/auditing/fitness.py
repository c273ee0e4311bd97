"""Whether a judge can be trusted: its two error rates against a limit."""

import math
from dataclasses import dataclass
from itertools import product
from statistics import NormalDist
from typing import NamedTuple, get_args

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from adjudication.auditing.agreement import FEW_ITEMS, Error, mistakes, open_to_errors
from adjudication.auditing.evidence import AuditedJudge, Evidence
from adjudication.auditing.results import Agreement, Fitness, WorseCategory
from judges.result import Figure, Interval
from judges.runs import passes
from judges.runs.preferences import SHARES
from judges.scoring.scores import Fit
from judges.stats import Z, wilson
from judges.stats.intervals import newcombe
from judges.wording import count, listing, percent, quoted

_ERRORS: tuple[Error, ...] = ("false_accept", "false_reject")
_NEAREST = 0.01
"""A rate closer to the limit than this is taken to be this far from it, when the labels needed are worked out."""
_BY_LUCK = 0.01
"""How often a category may be called clearly worse when none is."""
_LIKE_CHANCE = 0.2
"""A kappa under this, whose interval holds zero, is called no better than chance."""
_OPENINGS: dict[Fit, str] = {
    "fit": "can be trusted",
    "unfit": "cannot be trusted",
    "undecided": "is neither cleared nor ruled out",
}
_PAIRS_OPEN_TO: dict[Error, str] = {
    "missed": "pairs that have one",
    "false_accept": "pairs where the first is better",
    "false_reject": "pairs where the second is better",
}


class _Rate(NamedTuple):
    error: Error
    value: float
    interval: Interval


@dataclass(frozen=True)
class FitnessTest:
    evidence: Evidence
    limit: float

    def of(self, judge: AuditedJudge, found: Agreement, frame: pd.DataFrame) -> Fitness:
        """`found` is the judge's agreement on `frame`, which has the labels of the sampled runs if there are any."""
        sampled = [run for run in judge.keys if self.evidence.is_sampled(run)]
        axis = self.evidence.axis
        result = Fitness(judge=judge.name, axis=axis.name if axis else None, max_error=self.limit, labels=found.items)
        if obstacle := self._obstacle(judge, found):
            result.reason = f"{judge.name} cannot be checked: {obstacle}."
        elif not sampled:
            self._without_a_sample(result, judge, found)
        else:
            result.runs = [self.evidence.names[run] for run in sampled]
            self._decide(result, judge, found, frame)
        return result

    def _obstacle(self, judge: AuditedJudge, found: Agreement) -> str | None:
        axis = self.evidence.axis
        if axis and (axis.better is None or axis.is_scale_guessed):
            lacking = "whether higher is better" if axis.better is None else "what scale the grades are on"
            return f"judges.toml does not say {lacking}, so a pass cannot be told from a fail"
        if judge.seen and not found.items:
            if judge.copied:
                return "its verdicts and the labels are the same column"
            return "it has seen all the labels, in tuning or in its prompt"
        return None

    def _without_a_sample(self, result: Fitness, judge: AuditedJudge, found: Agreement) -> None:
        result.needed = self._labels_for_a_first_verdict(judge)
        wanted = [more for run in judge.keys if (more := self.evidence.coverages[run].wanted)]
        if not (found.items and wanted):
            result.reason = (
                f"{judge.name} cannot be checked yet, since none of the answers that it judged is labelled. "
                f"If it is a good judge, about {result.needed:,} labels will show it."
            )
            return
        result.reason = (
            f"{judge.name} cannot be checked yet: the labelled answers are not a fair sample of the run. "
            f"Label about {min(wanted):,} more, in the order that judges review serves them, for a first estimate."
        )
        result.needed = max(result.needed, min(wanted))

    def _decide(self, result: Fitness, judge: AuditedJudge, found: Agreement, frame: pd.DataFrame) -> None:
        for error in get_args(Error):
            setattr(result, error, Figure(value=getattr(found, error), interval=found.intervals.get(error)))
        rates = _rates(found, self.limit)
        result.fit = decide(found, self.limit)
        unjudged = self._unjudged(judge, result.runs)
        hides_errors = result.fit == "fit" and _could_pass_the_limit(frame, unjudged, self.limit)
        result.fit = "undecided" if hides_errors else result.fit
        result.worse = _worse_category(frame)
        where = f" on {listing(result.runs)}" if len(result.runs) < len(judge.keys) else ""
        by = ", going by a model's labels" if self.evidence.model_labelled else ""
        subject = f"{judge.name} {_OPENINGS[result.fit]}{where}{by}"
        if result.fit == "fit":
            sentences = [
                f"{subject}: it {self._errs(rates)}.",
                f"That is clearly within the limit of {self._limit} mistakes in 100.",
            ]
        elif hides_errors:
            sentences = [
                f"{subject}: it {self._errs(rates)}, but it gave no verdict on "
                f"{count(unjudged['item'].nunique(), 'labelled item')}, which may be the hard ones."
            ]
        elif result.fit == "unfit":
            past = [rate for rate in rates if min(rate.interval) > self.limit]
            sentences = [f"{subject}: it {self._errs(past)}, and at most {self._limit} are allowed."]
        else:
            result.needed = self._labels_to_decide(judge, rates, found.items)
            sentences = [f"{subject}: {self._doubt(rates)}.", self._more_labels(judge, result.needed)]
            if unsure := frame.loc[frame["people"].isna(), "item"].nunique():
                sentences.append(f"Settling the {count(unsure, 'item')} on which raters are unsure would help too.")
        if result.fit != "fit" and _is_like_chance(found):
            sentences.insert(
                1, f"It agrees with the labels no more often than chance would ({percent(found.agreement)})."
            )
        if worse := result.worse:
            mistake = self._mistake(worse.error, worse.rate)
            sentences.append(f"It is clearly worse on the {quoted(worse.name)} items: it {mistake} there.")
        result.reason = " ".join(sentences)

    def _unjudged(self, judge: AuditedJudge, runs: list[str]) -> pd.DataFrame:
        """The labelled answers of these runs that it was to judge, and did not."""
        frame = self.evidence.frame.dropna(subset="people")
        frame = frame[frame["run"].isin(map(self.evidence.names.index, runs)) & ~frame["key"].isin(judge.seen)]
        return frame[judge.column(frame).isna()]

    @property
    def _limit(self) -> str:
        return f"{self.limit * 100:g}"

    def _answers(self, error: Error) -> str:
        if self.evidence.axis:
            return "answers that should fail" if error == "false_accept" else "answers that should pass"
        return "wrong answers" if error == "false_accept" else "right answers"

    def _mistake(self, error: Error, rate: float) -> str:
        if self.evidence.has_pairs:
            return f"misses the better answer in {rate * 100:.0f} of every 100 {_PAIRS_OPEN_TO[error]}"
        verb = "passes" if error == "false_accept" else "fails"
        return f"{verb} {rate * 100:.0f} of every 100 {self._answers(error)}"

    def _errs(self, rates: list[_Rate]) -> str:
        return " and ".join(self._mistake(rate.error, rate.value) for rate in rates)

    def _doubt(self, rates: list[_Rate]) -> str:
        if self.evidence.has_pairs and not rates:
            return "the labels are all ties, so they have no preference to test it on"
        unknown = [error for error in _ERRORS if all(rate.error != error for rate in rates)]
        if unknown and not self.evidence.has_pairs:
            return f"the labels have no {' and no '.join(map(self._answers, unknown))} to test it on"
        doubtful = max(rates, key=lambda rate: max(rate.interval))
        low, high = doubtful.interval
        which = ""
        if len(rates) > 1:
            among = _PAIRS_OPEN_TO[doubtful.error] if self.evidence.has_pairs else self._answers(doubtful.error)
            which = f" on {among}"
        return (
            f"it {self._errs(rates)}. Its true rate of mistakes{which} may be anywhere from {self._near(low)}% to "
            f"{self._near(high)}%, and the limit is {self._limit}%"
        )

    def _near(self, rate: float) -> str:
        """The rate in 100, with a decimal where it would otherwise read as the limit itself."""
        rounded = f"{rate * 100:.0f}"
        return f"{rate * 100:.1f}" if rounded == self._limit else rounded

    def _more_labels(self, judge: AuditedJudge, needed: int) -> str:
        left = sum(self.evidence.unlabelled(run) for run in judge.keys)
        if needed <= left:
            return f"About {needed:,} more labels would decide."
        why = f"Only {count(left, 'item is', 'items are')} left to label" if left else "All items are labelled already"
        return f"Deciding would take about {needed:,} more labels. {why}, so you would need more items."

    def _labels_to_decide(self, judge: AuditedJudge, rates: list[_Rate], labels: int) -> int:
        """If the rates stay as they are. One rate past the limit is enough to decide; within it, both must be sure."""
        past = [self._growth(rate) for rate in rates if rate.value > self.limit]
        growth = min(past) if past else max(map(self._growth, rates), default=1.0)
        if not past and not _are_complete(rates):
            return _rounded(max(labels * (growth - 1), self._labels_for_a_first_verdict(judge) - labels, labels / 2))
        return _rounded(labels * (growth - 1))

    def _growth(self, rate: _Rate) -> float:
        """How many times as many labels bring the interval's end to the limit, as they would Wilson's interval."""
        low, high = rate.interval
        end = low if rate.value > self.limit else high
        if (rate.value > self.limit) == (end > self.limit):
            return 1.0
        return _size_for(rate.value, self.limit) / _size_for(rate.value, end)

    def _labels_for_a_first_verdict(self, judge: AuditedJudge) -> int:
        """The labels that would clear a judge whose error rate is a quarter of the limit.

        The rarer of right and wrong answers sets the number, and the judge's own verdicts say how rare that is.
        """
        scores = [score for run, answer in self.evidence.answers() if (score := judge.score(run, answer)) is not None]
        if self.evidence.has_pairs:
            decided = (sum(score != SHARES["tie"] for score in scores) + 1) / (len(scores) + 2)
            return _rounded(_size_for(self.limit / 4, self.limit) / max(decided, 0.5))
        passed = (sum(map(passes, scores)) + 1) / (len(scores) + 2)
        return _rounded(_size_for(self.limit / 4, self.limit) / min(passed, 1 - passed))


def decide(found: Agreement, limit: float) -> Fit:
    """Whether the judge is fit, given its agreement with a sample of labels."""
    rates = _rates(found, limit)
    if any(min(rate.interval) > limit for rate in rates):
        return "unfit"
    is_within = _are_complete(rates) and all(max(rate.interval) <= limit for rate in rates)
    return "fit" if is_within else "undecided"


def _could_pass_the_limit(judged: pd.DataFrame, unjudged: pd.DataFrame, limit: float) -> bool:
    """Whether an error rate would be past it if every missing verdict were a mistake."""
    frame = pd.concat([judged.dropna(subset="people"), unjudged])
    weights, is_mistake = frame["weight"] * frame["count"], mistakes(frame)
    return any(
        weights[is_mistake & rows].sum() > limit * weights[rows].sum() for rows in open_to_errors(frame).values()
    )


def _rates(found: Agreement, limit: float) -> list[_Rate]:
    """The rates that decide. For pairs that is `missed`, and also one side's rate if only that is over the limit."""
    rates = [
        _Rate(error, value, interval)
        for error in get_args(Error)
        if (value := getattr(found, error)) is not None and (interval := found.intervals.get(error))
    ]
    if found.missed is None:
        return rates
    return [rate for rate in rates if rate.error == "missed" or found.missed <= limit < rate.value]


def _are_complete(rates: list[_Rate]) -> bool:
    errors = {rate.error for rate in rates}
    return "missed" in errors or errors == set(_ERRORS)


def _size_for(rate: float, end: float) -> float:
    """The number of items at which Wilson's interval for this rate ends there."""
    end = min(max(end, _NEAREST), 1 - _NEAREST)
    return Z**2 * end * (1 - end) / max(abs(end - rate), _NEAREST) ** 2


def _rounded(labels: float) -> int:
    """Rounds up to two significant digits, and at least to tens, since the figure is rough."""
    unit = max(10, 10 ** (len(str(math.ceil(labels))) - 2))
    return int(max(1, math.ceil(labels / unit)) * unit)


def _is_like_chance(found: Agreement) -> bool:
    interval = found.intervals.get("kappa")
    has_both_kinds = None not in (found.false_accept, found.false_reject)
    if interval is None or found.kappa is None or not has_both_kinds or found.items < 3 * FEW_ITEMS:
        return False
    return found.kappa < _LIKE_CHANCE and min(interval) <= 0


def _worse_category(frame: pd.DataFrame) -> WorseCategory | None:
    """The category whose error rate is furthest above the others', if that is beyond luck among so many comparisons."""
    frame = frame.dropna(subset=["judge", "people"])
    names = frame["category"].dropna().unique()
    if len(names) < 2:
        return None
    errors, weights = open_to_errors(frame), (frame["weight"] * frame["count"]).to_numpy()
    critical = NormalDist().inv_cdf(1 - _BY_LUCK / (len(names) * len(errors)))
    is_mistake, (questions, _) = mistakes(frame).to_numpy(), pd.factorize(frame["question"])

    def rate_of(error: Error, is_in_part: NDArray[np.bool_]) -> _Rate | None:
        """With Wilson's interval on Kish's effective size, in which all the answers to one question count as one."""
        rows = is_in_part & errors[error].to_numpy()
        by_question = np.bincount(questions[rows], weights[rows])
        if np.count_nonzero(by_question) < FEW_ITEMS:
            return None
        rate = float(np.average(is_mistake[rows], weights=weights[rows]))
        return _Rate(error, rate, wilson(rate, float(by_question.sum() ** 2 / (by_question**2).sum()), critical))

    worst, longest_lead = None, 0.0
    for name, error in product(names, errors):
        is_inside = (frame["category"] == name).to_numpy()
        inside, outside = rate_of(error, is_inside), rate_of(error, ~is_inside)
        if inside and outside:
            lead, _ = newcombe(outside.value, outside.interval, inside.value, inside.interval)
            if lead > longest_lead:
                worst, longest_lead = WorseCategory(name=name, error=error, rate=inside.value, rest=outside.value), lead
    return worst
