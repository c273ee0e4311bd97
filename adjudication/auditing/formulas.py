"""Agreement between two columns, for thousands of weightings at once: `weights` has a row for each.

A figure that is undefined comes out as NaN.
"""

import numpy as np
from numpy.typing import NDArray

from judges.runs import passes
from judges.runs.preferences import SHARES
from judges.stats import Floats

_NOTHING = 1e-12


def pass_fail(judge: Floats, people: Floats, weights: Floats) -> dict[str, Floats]:
    """Cells in which the judge gave no verdict are left out."""
    accepted, rejected, right = passes(judge), ~passes(judge) & ~np.isnan(judge), passes(people)
    total = weights @ (accepted | rejected)
    false_accepts, false_rejects = weights @ (accepted & ~right) / total, weights @ (rejected & right) / total
    people_pass, people_fail = (weights @ ((accepted | rejected) & side) / total for side in (right, ~right))
    judge_pass = people_pass + false_accepts - false_rejects
    differing = false_accepts + false_rejects
    pooled = (judge_pass + people_pass) / 2
    mixed = 2 * pooled * (1 - pooled)
    return {
        "agreement": 1 - differing,
        "kappa": 1 - differing / _unless_zero(judge_pass * people_fail + people_pass * (1 - judge_pass)),
        "alpha": 1 - (1 - 1 / (2 * np.maximum(total, 1))) * differing / _unless_zero(mixed),
        "ac1": 1 - differing / (1 - mixed),
        "false_accept": false_accepts / _unless_zero(people_fail),
        "false_reject": false_rejects / _unless_zero(people_pass),
        "leniency": weights @ np.nan_to_num(judge - people) / total,
    }


def preferences(judge: Floats, people: Floats, weights: Floats) -> dict[str, Floats]:
    """Over the three choices on a pair: 0 for the first answer, a half for a tie, and 1 for the second."""
    given = ~np.isnan(judge)
    judge, people, weights = judge[given], people[given], weights[:, given]
    total, is_mistake = weights.sum(axis=1), judge != people
    judges, peoples = (
        np.array([weights @ (side == share) for share in SHARES.values()]) / total for side in (judge, people)
    )
    differing = weights @ is_mistake / total
    mixed = 1 - (((judges + peoples) / 2) ** 2).sum(axis=0)

    def mistakes(among: NDArray[np.bool_]) -> Floats:
        return np.asarray(weights @ (among & is_mistake) / _unless_zero(weights @ among))

    return {
        "agreement": 1 - differing,
        "kappa": 1 - differing / _unless_zero(1 - (judges * peoples).sum(axis=0)),
        "alpha": 1 - (1 - 1 / (2 * np.maximum(total, 1))) * differing / _unless_zero(mixed),
        "ac1": 1 - differing / (1 - mixed / 2),
        "missed": mistakes(people != SHARES["tie"]),
        "false_accept": mistakes(people == SHARES["a"]),
        "false_reject": mistakes(people == SHARES["b"]),
        "leniency": weights @ (judge - people) / total,
    }


def graded(judge: Floats, people: Floats, weights: Floats) -> dict[str, Floats]:
    given = ~np.isnan(judge)
    judge, people, weights = judge[given], people[given], weights[:, given]
    total = weights.sum(axis=1)
    first, second = _centred_ranks(judge, weights), _centred_ranks(people, weights)
    spreads = (weights * first**2).sum(axis=1) * (weights * second**2).sum(axis=1)
    return {
        "alpha": _ordinal_alpha(judge, people, weights),
        "spearman": (weights * first * second).sum(axis=1) / np.sqrt(_unless_zero(spreads)),
        "leniency": weights @ (judge - people) / total,
        "judge_mean": weights @ judge / total,
        "people_mean": weights @ people / total,
    }


def _ordinal_alpha(first: Floats, second: Floats, weights: Floats) -> Floats:
    """Krippendorff's ordinal distance between two values is the distance between their midranks."""
    doubled = np.hstack([weights, weights])
    # Unrounded, 4.6667 and the mean of 4, 5 and 5 would stand a whole step apart.
    ranks = _centred_ranks(np.concatenate([first, second]).round(2), doubled)
    apart = (weights * np.subtract(*np.hsplit(ranks, 2)) ** 2).sum(axis=1)
    return np.asarray(
        1 - (1 - 1 / np.maximum(doubled.sum(axis=1), 2)) * apart / _unless_zero((doubled * ranks**2).sum(axis=1))
    )


def _centred_ranks(values: Floats, weights: Floats) -> Floats:
    _, codes, sizes = np.unique(values, return_inverse=True, return_counts=True)
    masses = np.add.reduceat(weights[:, np.argsort(codes, kind="stable")], sizes.cumsum() - sizes, axis=1)
    masses /= masses.sum(axis=1, keepdims=True)
    return np.asarray((masses.cumsum(axis=1) - masses / 2 - 0.5)[:, codes])


def _unless_zero(values: Floats) -> Floats:
    return np.where(np.abs(values) < _NOTHING, np.nan, values)
