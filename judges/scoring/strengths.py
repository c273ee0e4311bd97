"""Bradley and Terry's strengths, from meetings between systems."""

import math
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import combinations
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from judges.result import Interval, Result
from judges.runs import Item, Run
from judges.runs.pairing import mean_score
from judges.runs.preferences import systems_in
from judges.stats import ALPHA, Floats, holm, t_critical, t_tail
from judges.stats.intervals import group_codes

_NO_PENALTY = 1e8


class Meeting(NamedTuple):
    first: str
    second: str
    share: float
    """The second system's: 1 for a win, and half for a tie."""
    group: Hashable
    weight: float = 1.0


class Strength(Result):
    """A system that is 1 stronger than another beats it 73 times in 100."""

    name: str
    strength: float
    """In logits, around the mean of its league."""
    interval: Interval | None
    rank: int
    rank_range: tuple[int, int]
    beats: list[str]
    """The systems that are surely weaker."""
    league: int
    """Systems are ranked only among those that they met through some chain of pairs. The largest league is 1."""
    has_prior: bool = False
    """Some systems of its league never lost to the rest, so one tie is imagined between each two that met."""


def meeting_on(item: Item, share: float, weight: float = 1.0) -> Meeting | None:
    """`None` unless the pair is between two named systems."""
    first, second = systems_in(item)
    if first is None or second is None or first == second:
        return None
    return Meeting(first, second, share, item.group or item.question or item.id, weight)


def meetings_in(runs: Sequence[Run]) -> Iterator[Meeting]:
    for run in runs:
        for repeats in run.by_id().values():
            share = mean_score(repeats, run.primary)
            if share is not None and (meeting := meeting_on(repeats[0], share)):
                yield meeting


def strengths(meetings: Iterable[Meeting]) -> list[Strength]:
    """League by league, the strongest first."""
    every = list(meetings)
    names = sorted({name for one in every for name in (one.first, one.second)})
    leagues = dict(zip(names, _components(names, {(one.first, one.second) for one in every}, "weak"), strict=True))
    found = []
    for number, (league, _) in enumerate(Counter(leagues.values()).most_common(), start=1):
        found += _League([one for one in every if leagues[one.first] == league]).ranked(number)
    return found


def reversed_orders(first: Sequence[Strength], second: Sequence[Strength]) -> Iterator[tuple[str, str]]:
    """The two systems that the rankings order differently, where one ranking is sure, as the first orders them."""
    others = {one.name: one for one in second}
    for above, below in combinations([one for one in first if one.name in others], 2):
        lower, higher = others[above.name], others[below.name]
        are_linked = above.league == below.league and lower.league == higher.league
        is_reversed = above.rank < below.rank and higher.rank < lower.rank
        if are_linked and is_reversed and (below.name in above.beats or lower.name in higher.beats):
            yield above.name, below.name


def _components(
    names: Sequence[str], links: Iterable[tuple[str, str]], connection: Literal["weak", "strong"]
) -> list[int]:
    from scipy.sparse.csgraph import connected_components

    places, matrix = {name: place for place, name in enumerate(names)}, np.zeros((len(names), len(names)))
    for start, end in links:
        matrix[places[start], places[end]] = 1
    _, labels = connected_components(matrix, connection=connection)
    return [int(label) for label in labels]


class _League:
    def __init__(self, meetings: Sequence[Meeting]) -> None:
        self._names = sorted({name for one in meetings for name in (one.first, one.second)})
        wins = {(one.second, one.first) for one in meetings if one.share > 0}
        wins |= {(one.first, one.second) for one in meetings if one.share < 1}
        self._has_prior = len(set(_components(self._names, wins, "strong"))) > 1
        places = {name: place for place, name in enumerate(self._names)}
        sides = np.array([(places[one.first], places[one.second]) for one in meetings])
        matchups, self._matchup = np.unique(sides, axis=0, return_inverse=True)
        self._matchup = self._matchup.ravel()
        identity = np.eye(len(self._names))
        self._design = identity[matchups[:, 1]] - identity[matchups[:, 0]]
        # Two systems may have met on both sides, and still get one imagined tie.
        _, kinds, times = np.unique(np.sort(matchups), axis=0, return_inverse=True, return_counts=True)
        self._imagined = 1 / times[kinds.ravel()]
        self._shares = np.array([one.share for one in meetings])
        self._weights = np.array([one.weight for one in meetings]) / np.mean([one.weight for one in meetings])
        self._groups, self._sides = group_codes([one.group for one in meetings]), sides

    def ranked(self, league: int) -> list[Strength]:
        values = self._fit()
        sizes = self._groups_met()
        covariance = self._covariance(values, sizes)
        beats = self._beats(values, covariance, sizes)
        found = []
        for place, name in enumerate(self._names):
            value, interval = float(values[place]), None
            if sizes[place] > 1:
                margin = t_critical(sizes[place] - 1) * math.sqrt(covariance[place, place])
                interval = value - margin, value + margin
            found.append(
                Strength(
                    name=name,
                    strength=value,
                    interval=interval,
                    rank=1 + int(np.sum(values > value + 1e-6)),
                    rank_range=(1 + int(beats[:, place].sum()), len(values) - int(beats[place].sum())),
                    beats=[self._names[other] for other in np.flatnonzero(beats[place])],
                    league=league,
                    has_prior=self._has_prior,
                )
            )
        return sorted(found, key=lambda one: one.rank)

    def _totals(self, values: Floats) -> Floats:
        """Over the meetings of each matchup, with half of the prior if there is one."""
        totals = np.bincount(self._matchup, self._weights * values)
        return np.asarray(totals + self._imagined / 2 if self._has_prior else totals, dtype=float)

    def _fit(self) -> Floats:
        from sklearn.linear_model import LogisticRegression

        model = LogisticRegression(C=_NO_PENALTY, fit_intercept=False, tol=1e-9, max_iter=5000)
        model.fit(
            np.vstack([self._design, self._design]),
            np.repeat([1, 0], len(self._design)),
            sample_weight=np.concatenate([self._totals(self._shares), self._totals(1 - self._shares)]),
        )
        values: Floats = model.coef_[0] - model.coef_[0].mean()
        return values

    def _groups_met(self) -> NDArray[np.intp]:
        """For each system, how many independent groups its strength rests on."""
        return np.array(
            [len(np.unique(self._groups[(self._sides == place).any(axis=1)])) for place in range(len(self._names))]
        )

    def _covariance(self, values: Floats, sizes: NDArray[np.intp]) -> Floats:
        """What resampling whole groups would give, worked out to first order: the sandwich estimate."""
        chances = 1 / (1 + np.exp(-self._design @ values))
        played = self._totals(self._shares) + self._totals(1 - self._shares)
        inverse = np.linalg.pinv(self._design.T * (played * chances * (1 - chances)) @ self._design, hermitian=True)
        surprises = self._weights * (self._shares - chances[self._matchup])
        by_group = np.zeros((self._groups.max() + 1, len(values)))
        np.add.at(by_group, (self._groups, self._sides[:, 1]), surprises)
        np.add.at(by_group, (self._groups, self._sides[:, 0]), -surprises)
        # An imagined win and loss keep a few equal results from passing for certainty.
        spread = by_group.T @ by_group + self._design.T * (self._imagined / 2) @ self._design
        correction = np.sqrt(sizes / np.maximum(sizes - 1, 1))
        return np.asarray(inverse @ spread @ inverse * np.outer(correction, correction))

    def _beats(self, values: Floats, covariance: Floats, sizes: NDArray[np.intp]) -> NDArray[np.bool_]:
        """Whether the system of each row is surely stronger than that of each column, by Holm's correction."""
        tests = {}
        for one, other in combinations(np.argsort(-values).tolist(), 2):
            if (fewest := min(sizes[one], sizes[other])) > 1:
                error = math.sqrt(covariance[one, one] + covariance[other, other] - 2 * covariance[one, other])
                p = 2 * t_tail((values[one] - values[other]) / error, fewest - 1)
                tests[one, other] = min(p, self._chance_of_a_sweep(one, other)) if self._has_prior else p
        beats = np.zeros(covariance.shape, dtype=bool)
        for pair, p in zip(tests, holm(list(tests.values())), strict=True):
            beats[pair] = p < ALPHA
        return beats

    def _chance_of_a_sweep(self, winner: int, loser: int) -> float:
        """The sign test, if one won all their meetings. Its strength is then vague, but its lead is not."""
        met = np.isin(self._sides, (winner, loser)).all(axis=1)
        is_sweep = np.array_equal(self._shares[met], self._sides[met, 1] == winner)
        return min(1.0, 2 * 0.5 ** len(np.unique(self._groups[met]))) if is_sweep else 1.0
