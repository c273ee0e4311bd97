"""Intervals and tests, checked by simulation and against SciPy."""

import numpy as np
import pytest
from scipy import special, stats

from judges.stats import group_interval, holm, mcnemar, mean_difference, score_interval
from judges.stats.distributions import coin_tail, t_critical, t_tail
from judges.stats.intervals import newcombe

TRIALS = 1500


@pytest.fixture
def chance():
    return np.random.default_rng(1)


def coverage(intervals, truth):
    return np.mean([low <= truth <= high for low, high in intervals])


def test_passes_get_wilsons_interval():
    assert score_interval([1] * 8 + [0] * 2) == pytest.approx(stats.binomtest(8, 10).proportion_ci(method="wilson"))


def test_mcnemar_is_the_exact_binomial_test():
    assert mcnemar(6, 17) == pytest.approx(stats.binomtest(6, 23).pvalue)


def test_holm():
    assert holm([0.04, 0.01, 0.03]) == pytest.approx([0.06, 0.03, 0.06])


@pytest.mark.parametrize(("size", "truth"), [(10, 0.5), (30, 0.9), (500, 0.7)])
@pytest.mark.parametrize("votes", [1, 3, 20])
def test_a_scores_interval_covers(size, truth, votes, chance):
    scores = chance.binomial(votes, truth, (TRIALS, size)) / votes
    assert coverage(map(score_interval, scores.tolist()), truth) > 0.935


@pytest.mark.parametrize(("size", "up", "down"), [(20, 0.2, 0.05), (100, 0.03, 0.01), (500, 0.15, 0.1)])
def test_a_gaps_interval_covers(size, up, down, chance):
    differences = chance.choice([1, -1, 0], (TRIALS, size), p=[up, down, 1 - up - down]).tolist()
    assert coverage((mean_difference(row).interval for row in differences), up - down) > 0.935


def test_only_the_group_interval_covers_when_groups_differ(chance):
    groups = np.repeat(np.arange(10), [15, 8, 15, 20, 18, 12, 15, 60, 16, 16])
    runs = [(chance.random(len(groups)) < chance.beta(7, 3, 10)[groups]).astype(float).tolist() for _ in range(TRIALS)]
    assert coverage((group_interval(run, groups.tolist()) for run in runs), 0.7) > 0.935
    assert coverage(map(score_interval, runs), 0.7) < 0.85


def test_the_clustered_test_keeps_its_level(chance):
    groups = np.repeat(np.arange(10), 40)
    nulls = [
        np.clip(chance.normal(0, 0.1, 10)[groups] + chance.normal(0, 0.3, 400), -1, 1).tolist() for _ in range(TRIALS)
    ]
    found = [mean_difference(null, groups.tolist()) for null in nulls]
    assert np.mean([difference.beyond_noise for difference in found]) < 0.065
    assert coverage((difference.group_interval for difference in found), 0) > 0.935


def test_the_smallest_detectable_gap_is_found_about_four_times_in_five(chance):
    gap = mean_difference([1] * 50 + [-1] * 50 + [0] * 400).detectable
    differences = chance.choice([1, -1, 0], (400, 500), p=[0.1 + gap / 2, 0.1 - gap / 2, 0.8]).tolist()
    assert 0.72 < np.mean([mean_difference(row).beyond_noise for row in differences]) < 0.88


@pytest.mark.parametrize(
    ("sizes", "truths"), [((30, 30), (0.95, 0.95)), ((20, 200), (0.95, 0.8)), ((60, 40), (0.5, 0.98))]
)
def test_an_unpaired_gaps_interval_covers(sizes, truths, chance):
    def interval():
        a, b = ((chance.random(size) < truth).astype(float).tolist() for size, truth in zip(sizes, truths, strict=True))
        return newcombe(np.mean(a), score_interval(a), np.mean(b), score_interval(b))

    assert coverage((interval() for _ in range(2000)), truths[1] - truths[0]) > 0.935


@pytest.mark.parametrize("degrees", [0.7, 1, 2.5, 9, 300, 1e5, 1e9, float("inf")])
def test_students_t_is_scipys(degrees):
    assert t_critical(degrees) == pytest.approx(special.stdtrit(degrees, 0.975), rel=1e-7)
    for statistic in (0, 0.01, 1, -2.2, 6):
        assert t_tail(statistic, degrees) == pytest.approx(special.stdtr(degrees, -abs(statistic)), rel=1e-5)


@pytest.mark.parametrize(("heads", "throws"), [(0, 1), (0, 5), (3, 3), (4, 9), (40, 130), (49_500, 100_000)])
def test_the_coin_is_scipys(heads, throws):
    assert coin_tail(heads, throws) == pytest.approx(special.bdtr(heads, throws, 0.5), rel=1e-8)
