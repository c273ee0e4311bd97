"""The offline estimate of a gap's cause, on simulated runs whose true cause is known."""

from random import Random

import pytest

from benchmarks.published import published
from judges.comparing import compare, estimate
from judges.runs import Item, JudgeRecord, Run, Verdict

RUBRIC = "The response should be warm and mention the trip."


def simulated(size, skill, *, leniency=0.0, seed=0, voice="It is {}.", paraphrased=0.15, reference="{}"):
    """A system that is right with chance `skill`, under a judge that passes a wrong answer with chance `leniency`."""
    random, items = Random(seed), []
    for n in range(size):
        right = random.random() < skill
        said = f"locker {n}" if right and random.random() > paraphrased else "the usual" if right else "the shed"
        items.append(
            Item(
                id=f"q{n}",
                category="odd" if n % 2 else "even",
                question="Where is the key?",
                references=[reference.format(f"locker {n}")],
                answer=voice.format(said),
                verdicts=[Verdict(judge="j", score=float(right or random.random() < leniency))],
            )
        )
    return Run(items=items, judges={"j": JudgeRecord(name="j")}, primary="j")


def other(size, skill, **more):
    return simulated(size, skill, **{"seed": 1, "voice": "Look in {}!", **more})


@pytest.mark.parametrize(
    ("skill", "leniency", "cause"), [(0.5, 0, "none"), (0.75, 0, "system"), (0.5, 0.5, "judge"), (0.75, 0.8, "both")]
)
def test_it_names_the_cause_in_either_direction(skill, leniency, cause):
    a, b = simulated(500, 0.5), other(500, skill, leniency=leniency)
    forth, back = compare(a, b), compare(b, a)
    assert (forth.cause, back.cause, forth.basis) == (cause, cause, "offline")
    assert forth.split.system.value + forth.split.judge.value == pytest.approx(forth.gap)
    assert back.split.judge.value == pytest.approx(-forth.split.judge.value)


@pytest.mark.slow
def test_the_intervals_hold_the_true_parts():
    held = 0
    for seed in range(40):
        split = compare(simulated(150, 0.4, seed=seed), other(150, 0.6, leniency=0.25, seed=100 + seed)).split
        held += split.system.interval[0] <= 0.2 <= split.system.interval[1]
        held += split.judge.interval[0] <= 0.1 <= split.judge.interval[1]
    assert held >= 0.95 * 80


@pytest.mark.parametrize("unseen", [0.35, 0.7])
def test_a_wide_gap_that_the_yardstick_shrinks_is_not_blamed_on_the_judge(unseen):
    result = compare(simulated(1000, 0.2, paraphrased=unseen), other(1000, 0.9, paraphrased=unseen))
    assert result.cause == "system"


def test_a_judge_that_slips_in_one_category_is_found_there():
    strict, lenient = other(600, 0.5, paraphrased=0), other(600, 0.5, paraphrased=0)
    for item in lenient.items[1::2]:
        item.verdicts[0].score = 1
    categories = compare(simulated(600, 0.5, paraphrased=0), lenient).split.categories
    assert (categories["odd"].judge.beyond_noise, categories["even"].judge.beyond_noise) == (True, False)
    assert not compare(simulated(600, 0.5, paraphrased=0), strict).split.categories["odd"].judge.beyond_noise


def test_flips_on_identical_answers_show_a_judge_that_the_yardstick_alone_would_miss():
    a, b = simulated(600, 0.5), other(600, 0.5)
    failed = [index for index, item in enumerate(a.items) if not item.score("j")][:14]
    for index in failed:
        b.items[index] = a.items[index].model_copy(update={"verdicts": [Verdict(judge="j", score=1)]})
    assert compare(a, b).split.judge.beyond_noise
    for index in failed:
        b.items[index].answer += " Really."
    assert not compare(a, b).split.judge.beyond_noise


def test_a_gap_on_rubric_items_is_given_to_neither_side():
    a, b = simulated(300, 0.5), simulated(300, 0.5)
    a.items[150:] = simulated(300, 0.2, reference=RUBRIC).items[150:]
    b.items[150:] = other(300, 0.9, reference=RUBRIC).items[150:]
    assert compare(a, b).cause == "unknown"


@pytest.mark.parametrize("missing", [{"answer": None}, {"references": []}, {"references": [RUBRIC]}])
def test_there_is_no_estimate_without_texts_to_read(missing):
    a, b = (
        run.with_items([item.model_copy(update=missing) for item in run.items])
        for run in (simulated(100, 0.3), other(100, 0.8))
    )
    assert (compare(a, b).cause, compare(a, b).basis) == ("unknown", "none")


def test_references_in_one_run_serve_both():
    b = other(200, 0.85)
    b = b.with_items([item.model_copy(update={"references": []}) for item in b.items])
    assert compare(simulated(200, 0.4), b).cause == "system"


def test_no_part_exceeds_the_scale():
    split = compare(simulated(20, 0), other(20, 1, paraphrased=0)).split
    assert split.system.interval[1] == 1
    assert split.system.value + split.judge.value == pytest.approx(1)


def test_the_order_of_items_changes_nothing():
    a, b = simulated(200, 0.5), other(200, 0.7, leniency=0.2)
    assert compare(a.with_items(a.items[::-1]), b).split.judge.interval == pytest.approx(
        compare(a, b).split.judge.interval
    )


def test_a_sample_of_a_large_run_gives_nearly_the_same_split(monkeypatch):
    a, b = simulated(1500, 0.5), other(1500, 0.7, leniency=0.6)
    whole = compare(a, b)
    monkeypatch.setattr(estimate, "_MOST_READ", 500)
    sampled = compare(a, b)
    assert sampled.cause == whole.cause == "both"
    assert 0 < abs(sampled.split.judge.value - whole.split.judge.value) < 0.05


@pytest.mark.parametrize(
    ("a", "b", "cause"),
    [
        ("gpt-4.1-mini-short", "gpt-4.1-mini-long", "system"),
        ("rag-timefiltered", "oracle", "system"),
        ("cognitive-a", "cognitive-b", "none"),
    ],
)
def test_real_runs_of_one_judge_are_not_blamed_on_it(data, a, b, cause):
    assert compare(published(data, a), published(data, b)).cause == cause
