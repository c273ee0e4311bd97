import random
from functools import cache

import numpy as np
import pytest

from adjudication import Label, Labels, corrected_gap, draw, draw_pairs, estimate
from adjudication.labels import Subjects
from adjudication.sampling import said_not_verbatim
from adjudication.sampling.stratified import Cell, Outcome, stratified_interval
from judges.errors import InputError
from judges.runs import Item, Run
from tests.support.labels import invented_run, labelled, truths

RUN = invented_run(800)
TRUTH = truths(RUN)
MEAN = np.mean(list(TRUTH.values()))


def first(sample, number):
    return {item_id: TRUTH[item_id] for item_id in sample.order[:number]}


def test_the_order_holds_every_item_once_and_rests_on_the_seed_alone():
    shuffled = RUN.with_items(random.Random(0).sample(RUN.items, len(RUN.items)))
    assert sorted(draw(RUN).order) == sorted(TRUTH)
    assert draw(RUN, 3) == draw(shuffled, 3) != draw(RUN, 4)


@pytest.mark.parametrize(("expect", "listed"), [("answer", True), ("abstain", False)])
def test_a_passed_abstention_says_no_reference_in_other_words(expect, listed):
    verdicts = [{"judge": "recorded", "score": 1}]
    item = Item(id="q", reference=["Never stated."], answer="I do not know.", expect=expect, verdicts=verdicts)
    assert said_not_verbatim(item) is listed


def test_doubtful_answers_get_most_turns_and_every_stratum_gets_some():
    sample = draw(RUN)
    doubtful = {i.id for i in RUN.items if said_not_verbatim(i) or i.score("lenient") != (i.match().kind == "verbatim")}
    assert len(doubtful) / len(TRUTH) < 0.35
    assert len(doubtful.intersection(sample.order[:200])) > 100
    assert all(len(prefix) >= 2 for prefix in sample.prefixes(set(sample.order[:100])))


def test_a_run_that_is_changed_in_place_is_drawn_anew():
    run = invented_run(20)
    draw(run)
    run.items.pop()
    assert len(draw(run).order) == 19


def test_with_every_item_labelled_it_is_the_mean_with_no_width():
    found = estimate(draw(RUN), TRUTH)
    assert found.interval == (found.score, found.score) == (pytest.approx(MEAN),) * 2
    assert (found.complete, found.needed) == (True, 0)
    assert found.categories["a"].score == pytest.approx(np.mean(list(TRUTH.values())[::2]))


@pytest.mark.slow
@pytest.mark.parametrize("size", [40, 150, 400])
def test_intervals_cover_the_truth(size):
    runs = [invented_run(800, seed) for seed in range(4)]
    covered = []
    for run, truth in zip(runs, map(truths, runs), strict=True):
        for seed in range(100):
            sample = draw(run, seed)
            low, high = estimate(sample, {key: truth[key] for key in sample.order[:size]}).interval
            covered.append(low <= np.mean(list(truth.values())) <= high)
    assert np.mean(covered) >= 0.925  # 95%, less the noise of 400 trials


def coverage(strata, scale=(0.0, 1.0), trials=3000):
    """A stratum is its number of labels, and how many of its items are worth -1, 0 and 1."""
    generator, outcomes = np.random.default_rng(0), [Outcome(value, value, value) for value in (-1.0, 0.0, 1.0)]
    truth = sum(own[2] - own[0] for _, own in strata) / sum(sum(own) for _, own in strata)

    @cache
    def covers(*drawn):
        seen = [[outcome for outcome, times in zip(outcomes, own, strict=True) for _ in range(times)] for own in drawn]
        low, high = stratified_interval([Cell(sum(s[1]), own) for s, own in zip(strata, seen, strict=True)], scale)
        return low <= truth <= high

    draws = [generator.multivariate_hypergeometric(own, labels, trials).tolist() for labels, own in strata]
    return np.mean([covers(*map(tuple, drawn)) for drawn in zip(*draws, strict=True)])


@pytest.mark.slow
@pytest.mark.parametrize("labels", [40, 80, 150])
@pytest.mark.parametrize("failing", [0.03, 0.06, 0.1])
def test_intervals_cover_where_people_fail_a_few_of_the_verbatim_passes(labels, failing):
    def passes(size):
        return [0, round(size * failing), size - round(size * failing)]

    strata = [(int(labels * 0.41), passes(1060)), (int(labels * 0.52), passes(350)), (int(labels * 0.07), [0, 86, 4])]
    assert coverage(strata) >= 0.94


@pytest.mark.parametrize("unnoticed", [[30, 1040, 30], [20, 970, 110]])
def test_the_gaps_interval_is_neither_too_narrow_nor_too_wide(unnoticed):
    strata = [(36, unnoticed), (26, [4, 56, 140]), (13, [70, 28, 2])]
    assert 0.94 <= coverage(strata, (-1.0, 1.0), 2000) <= 0.98  # 95%, less the noise of 2,000 trials


def test_categories_have_a_score_where_labels_suffice_and_it_covers():
    truth = np.mean(list(TRUTH.values())[::2])
    parts = [estimate(draw(RUN, seed), first(draw(RUN, seed), 120)).categories["a"] for seed in range(200)]
    assert np.mean([part.interval[0] <= truth <= part.interval[1] for part in parts if part.interval]) >= 0.925
    assert estimate(draw(RUN), first(draw(RUN), 12)).categories["a"].score is None


@pytest.mark.slow
def test_chosen_labels_wait_and_so_leave_the_score_unbiased():
    wrongly_passed = {item.id: 0 for item in RUN.items if item.score("lenient") and not TRUTH[item.id]}
    samples = [draw(RUN, seed) for seed in range(200)]
    found = [estimate(sample, first(sample, 150) | wrongly_passed) for sample in samples]
    pooled = [estimate(sample, first(sample, 150) | wrongly_passed, random=True).score for sample in samples]
    assert np.mean([one.score for one in found]) == pytest.approx(MEAN, abs=0.01)
    assert np.mean(pooled) < MEAN - 0.05
    assert all(one.waiting for one in found)


def test_labels_that_leave_much_unsampled_give_no_score():
    doubtful = {item.id: TRUTH[item.id] for item in RUN.items if said_not_verbatim(item)}
    for labels in ({}, doubtful):
        found = estimate(draw(RUN), labels)
        assert (found.score, found.interval) == (None, None)
        assert found.needed > 0


def test_a_declared_random_sample_counts_whole():
    labels = {key: TRUTH[key] for key in random.Random(1).sample(sorted(TRUTH), 100)}
    found = estimate(draw(RUN), labels, random=True)
    assert (found.labels, found.waiting) == (100, 0)
    assert found.interval[0] < MEAN < found.interval[1]


def test_unsure_counts_against_each_limit_and_bad_items_are_left_out():
    sample = draw(invented_run(5))
    found = estimate(sample, dict(zip(sample.order, ["correct", 1, "unsure", "wrong", "bad-item"], strict=True)))
    assert (found.score, found.interval, found.unsure) == (pytest.approx(2 / 3), pytest.approx((0.5, 0.75)), 1)
    assert found.needed is None


def test_labelling_as_many_as_it_asks_for_gives_about_that_precision():
    sample = draw(RUN)
    needed = estimate(sample, first(sample, 150), precision=0.02).needed
    low, high = estimate(sample, first(sample, 150 + needed)).interval
    assert (high - low) / 2 == pytest.approx(0.02, rel=0.25)


@pytest.mark.parametrize("labels", [{"nobody": 1}, {"q1": 4}, {"q1": "maybe"}, {"q1": float("nan")}])
def test_refuses_labels_that_it_cannot_use(labels):
    with pytest.raises(InputError):
        estimate(draw(RUN), labels)


def test_runs_without_texts_or_items_can_be_drawn():
    assert sorted(draw(Run(items=[Item(id="a"), Item(id="b")])).order) == ["a", "b"]
    assert estimate(draw(Run()), {}).score is None


def improved():
    """A second run that answers one item in five anew."""
    others = invented_run(800, seed=9).items
    items = [
        new if n % 5 == 0 and new.answer != old.answer else old
        for n, (old, new) in enumerate(zip(RUN.items, others, strict=True))
    ]
    return RUN.with_items(items)


@pytest.mark.slow
def test_a_paired_sample_covers_the_gap_and_is_far_narrower_than_two_samples():
    b = improved()
    changes = {key: value - TRUTH[key] for key, value in truths(b).items()}
    samples = [draw_pairs(RUN, b, seed) for seed in range(300)]
    limits = np.array([estimate(one, {key: changes[key] for key in one.order[:40]}).interval for one in samples])
    gap = np.mean(list(changes.values()))
    assert np.mean((limits[:, 0] <= gap) & (gap <= limits[:, 1])) >= 0.925
    assert np.ptp(limits, axis=1).mean() < np.ptp(estimate(draw(RUN), first(draw(RUN), 40)).interval) / 3


def test_the_corrected_gap_needs_only_the_answers_that_differ():
    b = improved()
    differing = {x.id for x, y in zip(RUN.items, b.items, strict=True) if x.answer != y.answer}
    labels = Labels([*labelled(RUN, differing), *labelled(b, differing)])
    gap = corrected_gap(RUN, b, labels)
    assert gap.value == pytest.approx(np.mean(list(truths(b).values())) - MEAN)
    assert (gap.interval, gap.differing, gap.complete) == ((gap.value, gap.value), len(differing), True)
    assert corrected_gap(b, RUN, labels).value == -gap.value


def test_hand_picked_pairs_give_no_corrected_gap():
    b = improved()
    gains = {key for key, value in truths(b).items() if value > TRUTH[key]}
    assert corrected_gap(RUN, b, Labels([*labelled(RUN, gains), *labelled(b, gains)])) is None


def test_a_label_belongs_to_the_content_and_a_bad_item_to_the_question():
    item = Item(id="1", question="Q?", references=["b", "a"], answer=" red ")
    run = Run(items=[item, item.model_copy(update={"id": "2", "answer": "blue"})])
    other = Run(items=[Item(id="x", question="Q?", references=["a", "b"], answer="red")])
    subjects = [Subjects(run).of(one) for one in run.items]
    assert Labels([Label(subjects[0], "ann", "correct")]).verdicts(other)["x", None].score == 1
    assert Labels([Label(subjects[1], "ann", "correct")]).verdicts(other) == {}
    assert Labels([Label(subjects[1], "ann", "bad-item")]).bad_items(other) == {"x"}


def test_items_without_texts_share_no_label_with_other_runs():
    run = Run(items=[Item(id="1", answer="yes"), Item(id="2", answer="yes")])
    labels = Labels([Label(Subjects(run).of(run.items[0]), "ann", "correct")])
    assert list(labels.verdicts(run)) == [("1", None)]
    assert labels.verdicts(Run(name="other", items=[*run.items, Item(id="3")])) == {}
