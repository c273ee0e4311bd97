"""The alternative annotator test (Calderon, Reichart and Dror, 2025): whether a judge can stand in for a rater."""

import math
from collections.abc import Callable, Hashable, Mapping, Sequence
from statistics import fmean

import numpy as np

from adjudication.auditing.results import Replacement
from judges.stats import ALPHA, Floats, t_tail
from judges.wording import count, listing

_Kind = Callable[[float], Hashable]

_FEWEST_RATERS = 3
_FEWEST_ITEMS = 30
_ROUNDING = 1e-9


def replacement(
    judged: Sequence[tuple[float, Mapping[str, float], float]], epsilon: float, *, kind: _Kind | None
) -> Replacement:
    """`judged` has the judge's score, the raters' votes and the sampling weight of each answer.

    Two scores agree if they are of one `kind`. With none they are grades, which may be near or far.
    """
    duels: dict[str, list[tuple[float, float]]] = {}
    for score, votes, weight in judged:
        for name, vote in votes.items():
            if others := [other for who, other in votes.items() if who != name]:
                duels.setdefault(name, []).append((_fit(score, others, kind) - _fit(vote, others, kind), weight))
    tested = [np.array(own).T for _, own in sorted(duels.items()) if len(own) >= _FEWEST_ITEMS]
    if len(tested) < _FEWEST_RATERS:
        have = listing([f"{name} has {len(own):,}" for name, own in sorted(duels.items())])
        note = (
            f"It needs {count(_FEWEST_RATERS, 'rater')}, each with {_FEWEST_ITEMS} judged items that another rater "
            f"labelled too; {have or 'no such item has two raters yet'}."
        )
        return Replacement(epsilon=epsilon, raters=len(tested), note=note)
    advantages, p_values = [], []
    for leads, weights in tested:
        judge_wins, rater_wins = leads > -_ROUNDING, leads < _ROUNDING
        advantages.append(float(np.average(judge_wins, weights=weights)))
        p_values.append(_p_under(epsilon, rater_wins.astype(float) - judge_wins, weights))
    rate = discoveries(p_values) / len(p_values)
    return Replacement(
        winning_rate=rate, advantage=fmean(advantages), passes=rate >= 0.5, epsilon=epsilon, raters=len(tested)
    )


def discoveries(p_values: Sequence[float]) -> int:
    """How many of these tests hold at 5% under the correction of Benjamini and Yekutieli (2001)."""
    step = ALPHA / len(p_values) / math.fsum(1 / rank for rank in range(1, len(p_values) + 1))
    return max((rank for rank, p in enumerate(sorted(p_values), start=1) if p <= rank * step), default=0)


def _fit(score: float, others: Sequence[float], kind: _Kind | None) -> float:
    if kind is None:
        return -math.sqrt(fmean((score - other) ** 2 for other in others))
    return fmean(kind(score) == kind(other) for other in others)


def _p_under(epsilon: float, values: Floats, weights: Floats) -> float:
    """A one-sided t-test of the weighted mean, which is the plain test where the weights are equal."""
    size, shares = len(values), weights / weights.sum()
    mean = float(shares @ values)
    # The few items that stand for very many may all have gone one way by luck.
    variance = float(np.sum((shares * (values - mean)) ** 2)) * size / (size - 1) + float(np.ptp(shares)) ** 2
    if variance < _ROUNDING**2:
        return float(mean >= epsilon)
    tail = t_tail((mean - epsilon) / math.sqrt(variance), size - 1)
    return tail if mean < epsilon else 1 - tail
