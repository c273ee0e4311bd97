import json
import random

import krippendorff
import numpy as np
import pytest
from scipy.stats import spearmanr
from sklearn.metrics import cohen_kappa_score

from adjudication import Label, Labels, audit, draw, read_labels
from adjudication.auditing import formulas
from adjudication.labels import Subjects
from adjudication.queue import Filters, Queue
from judges.reading import load_run
from judges.runs import Item, JudgeRecord, Run, Verdict
from judges.store import open_store
from tests.support.labels import flat_rows, invented_run, label_next, labelled, truths
from tests.support.runs import rows

WORDS = {1: "correct", 0: "wrong", 0.5: "partial"}


def small_audit(judge, *raters, **options):
    items = [
        Item(id=str(n), question=f"Q{n}?", references=["x"], answer="x", verdicts=[Verdict(judge="j", score=score)])
        for n, score in enumerate(judge)
    ]
    run = Run(items=items, judges={"j": JudgeRecord(name="j")})
    labels = [
        Label(Subjects(run).of(item), f"r{number}", WORDS.get(said, said))
        for number, rater in enumerate(raters)
        for item, said in zip(items, rater, strict=True)
        if said is not None
    ]
    return audit([run], Labels(labels), **options)


def with_judge(run, name, score):
    return run.with_verdicts(JudgeRecord(name=name), [Verdict(judge=name, score=score(item)) for item in run.items])


def assert_holds(found, expected):
    for key, value in expected.items():
        if isinstance(value, dict):
            assert_holds(found[key], value)
        else:
            assert found[key] == pytest.approx(value, abs=1e-5), key


@pytest.mark.parametrize(
    ("name", "runs", "labels"),
    [
        ("nq301", ["gpt-4", "davinci", "bem"], "human.csv"),
        ("nq301", ["bem", "gpt-4", "davinci"], "original/NQ301_human.tsv"),
        ("hanna", ["chatgpt", "beluga-13b"], "human.csv"),
    ],
)
def test_reproduces_the_figures_computed_separately(cli, data, workspace, name, runs, labels):
    paths = [data / name / f"{run}.jsonl" for run in runs]
    result = cli("audit", *paths, "--labels", data / name / labels, "--json").json
    assert_holds(result, json.loads((data / "expected.json").read_text())["audit"][name])
    assert not (workspace / ".judges").exists()


def test_the_formulas_for_resampling_match_the_packages():
    generator = np.random.default_rng(0)
    judge, people, times = generator.integers(1, 6, (3, 40)).astype(float)
    first, second = np.repeat(judge, times.astype(int)), np.repeat(people, times.astype(int))
    graded = formulas.graded(judge, people, times[None, :])
    assert graded["spearman"] == pytest.approx(spearmanr(first, second).statistic)
    assert graded["alpha"] == pytest.approx(krippendorff.alpha([first, second], level_of_measurement="ordinal"))
    binary = formulas.pass_fail(judge / 5, people / 5, times[None, :])
    assert binary["kappa"] == pytest.approx(cohen_kappa_score(first > 2, second > 2))
    assert binary["alpha"] == pytest.approx(krippendorff.alpha([1.0 * (first > 2), 1.0 * (second > 2)]))


def test_alpha_among_raters_who_skipped_some_items_matches_the_package():
    raters = [[1, 1, 0, 0, 1, None, 1, 0], [1, 0, 0, None, 1, 1, 1, 0], [1, 1, None, 0, 0, 1, None, 1]]
    expected = krippendorff.alpha(np.array(raters, dtype=float), level_of_measurement="nominal")
    assert small_audit([1] * 8, *raters).raters.alpha == pytest.approx(expected)


def test_gives_each_figure_of_a_small_table():
    judge = small_audit([1] * 6 + [0] * 4, [1, 1, 1, 1, 0, 0.5, 1, 0, 0, 0]).judges["j"]
    assert (judge.agreement, judge.false_accept, judge.false_reject) == pytest.approx((0.7, 0.4, 0.2))
    assert (judge.kappa, judge.ac1, judge.leniency) == pytest.approx((0.4, 0.205 / 0.505, 0.05))
    assert judge.confusion.model_dump() == {"both_pass": 4, "false_accept": 2, "false_reject": 1, "both_fail": 3}
    assert [one.id for one in judge.disagreements] == ["4", "6", "5"]
    assert all(low < getattr(judge, name) < high for name, (low, high) in judge.intervals.items())


def test_one_class_leaves_kappa_and_alpha_undefined():
    result = small_audit([1] * 4, [1] * 4, [1] * 4)
    judge = result.judges["j"]
    assert (judge.agreement, judge.kappa, judge.alpha, judge.false_accept) == (1, None, None, None)
    assert (result.raters.agreement, result.raters.alpha) == (1, None)
    assert "undefined" in judge.note and "undefined" in result.raters.note
    assert judge.intervals["agreement"][0] < 0.7


def test_a_judge_that_passes_all_has_kappa_zero_and_a_sentence():
    judge = small_audit([1] * 10, [1] * 9 + [0]).judges["j"]
    assert (judge.agreement, judge.kappa) == pytest.approx((0.9, 0))
    assert "only passes" in judge.note


def test_one_label_is_too_few():
    judge = small_audit([1, 0], [0, None]).judges["j"]
    assert (judge.items, judge.agreement, judge.kappa, judge.ac1) == (1, 0, None, None)
    assert "too few" in judge.note


def test_a_missing_label_is_no_category():
    assert small_audit([1, 0, 1, 0], [1, 0, 1, None], [1, 0, None, 0]).raters.alpha == 1


def test_ties_and_labels_with_no_score_are_left_out_of_agreement():
    result = small_audit([1] * 6, [1, 1, "unsure", "not-staged", "bad-item", 0], [0, "unsure", None, None, None, 0])
    assert (result.judges["j"].items, result.raters.disputes, result.runs[0].bad_items) == (2, ["0"], ["4"])
    assert result.runs[0].estimate.interval == (0.25, 0.75)
    assert {"open-disputes", "bad-items"} <= {finding.code for finding in result.findings}


@pytest.mark.parametrize(
    ("votes", "score"),
    [([0.5, 0], 0.25), ([1, 0.5, 0], 0.25), ([0.5, 0, 0], 0), ([1, 0.5], None), ([1, 1, 0.5, 0], None)],
)
def test_only_a_pass_against_a_fail_is_a_tie(votes, score):
    result = small_audit([1, 1], *([vote, 1] for vote in votes))
    assert result.runs[0].estimate.score == (1 if score is None else (1 + score) / 2)
    assert result.raters.disputes == (["0"] if score is None else [])


@pytest.mark.parametrize("open_label", ["tie", "unsure"])
def test_open_items_widen_each_interval_to_hold_however_they_are_settled(open_label):
    judge, decided = [1] * 150 + [0] * 50, [1] * 125 + [0] * 75
    ann, bob = (
        [*decided[:125], *[said] * 20, *decided[145:]] for said in ((1, 0) if open_label == "tie" else ["unsure"] * 2)
    )
    found = small_audit(judge, ann, bob).judges["j"]
    assert (found.items, found.leniency) == (180, pytest.approx(5 / 180))
    for verdict in (0, 1):
        settled = small_audit(judge, [*decided[:125], *[verdict] * 20, *decided[145:]]).judges["j"]
        for name in ("agreement", "kappa", "false_accept", "leniency"):
            assert found.intervals[name][0] < getattr(settled, name) < found.intervals[name][1]


def test_a_settlement_decides_the_item_but_not_the_raters_agreement():
    run = invented_run(20)
    subject = Subjects(run).of(run.items[0])
    split = [*labelled(run), *labelled(run, rater="bob")[1:], Label(subject, "bob", WORDS[1 - truths(run)["q0"]])]
    before, after = (
        audit([run], Labels(split)),
        audit([run], Labels([*split, Label(subject, "cy", "wrong", settles=True)])),
    )
    assert (before.judges["lenient"].items, after.judges["lenient"].items) == (19, 20)
    assert (after.raters.alpha, after.raters.disputes, list(after.raters.each)) == (
        before.raters.alpha,
        [],
        ["ann", "bob"],
    )


def test_tells_judges_apart_only_beyond_noise():
    run = with_judge(invented_run(200), "perfect", lambda item: item.tags["truth"])
    run = with_judge(run, "nearly", lambda item: item.tags["truth"] ^ (item.id in ("q1", "q2", "q3")))
    result = audit([run], Labels([*labelled(run), *labelled(run, rater="bob")]))
    assert result.closest == "perfect"
    assert {one.other: one.beyond_noise for one in result.contrasts} == {"nearly": False, "lenient": True}
    assert result.judges["perfect"].as_rater.difference.value == 0
    assert result.judges["lenient"].as_rater.difference.interval[1] < 0


def test_with_no_labels_judges_are_still_compared():
    run = with_judge(invented_run(), "harsh", lambda item: 0)
    result = audit([run], Labels())
    (pair,) = result.between_judges
    share = result.runs[0].scores["lenient"].score
    assert (pair.judges, pair.leniency, pair.agreement) == (
        ("lenient", "harsh"),
        pytest.approx(share),
        pytest.approx(1 - share),
    )
    assert (result.runs[0].estimate, result.judges["harsh"].agreement, result.closest) == (None, None, None)


def test_unfrozen_judges_of_one_name_stay_apart_and_a_frozen_one_is_pooled():
    frozen = JudgeRecord(name="f@1", hash="abc")
    runs = [invented_run(seed=seed, name=name) for seed, name in enumerate("ab")]
    runs = [run.with_verdicts(frozen, [Verdict(judge="f", score=1)] * 60) for run in runs]
    result = audit(runs, Labels(label for run in runs for label in labelled(run)))
    assert {name: judge.items for name, judge in result.judges.items()} == {
        "lenient (a)": 60,
        "f@1": 120,
        "lenient (b)": 60,
    }


def test_files_with_the_same_answers_are_one_run_with_several_judges():
    result = audit([invented_run(name="a"), invented_run(name="b")], Labels(labelled(invented_run())))
    assert ([run.name for run in result.runs], list(result.judges)) == (["a + b"], ["lenient (a)", "lenient (b)"])
    assert (result.between_judges[0].agreement, result.contrasts[0].beyond_noise) == (1, False)


def test_chosen_labels_give_agreement_but_no_score_unless_declared_random():
    run = invented_run(300)
    labels = Labels(labelled(run)[:100])
    result = audit([run], labels)
    assert (result.runs[0].basis, result.runs[0].estimate, result.judges["lenient"].items) == (
        "not-a-sample",
        None,
        100,
    )
    assert "not yet a sample" in next(one.message for one in result.findings if one.code == "not-a-sample")
    assert audit([run], labels, random=True).runs[0].estimate.labels == 100


def test_seeds_are_one_item_whose_score_is_their_mean():
    first, second = invented_run(30, seed=1), invented_run(30, seed=2)
    again = [new if new.answer != old.answer else old for old, new in zip(first.items, second.items, strict=True)]
    run = first.with_items(
        [item.model_copy(update={"seed": n}) for n, own in enumerate((first.items, again)) for item in own]
    )
    result = audit([run], Labels(labelled(run)))
    assert result.judges["lenient"].items == 30
    assert result.runs[0].estimate.score == pytest.approx(np.mean([item.tags["truth"] for item in run.items]))


def test_shuffling_items_and_labels_changes_no_figure():
    run = with_judge(invented_run(200), "verbatim", lambda item: item.match().kind == "verbatim")
    chosen = draw(run).order[:80]
    labels = labelled(run, chosen) + [Label(one.subject, "bob", "wrong") for one in labelled(run, chosen[:20])]
    shuffle = random.Random(0).sample
    shuffled = audit([run.with_items(shuffle(run.items, 200))], Labels(shuffle(labels, len(labels))))
    assert shuffled.runs[0].basis == "sample"
    assert shuffled.model_dump() == audit([run], Labels(labels)).model_dump()


@pytest.fixture
def overall_only(monkeypatch):
    """Most of an audit's time goes to its parts, which a simulation of the whole does not read."""
    monkeypatch.setattr("adjudication.auditing.judge._split", lambda frame, column: {})


@pytest.mark.slow
def test_weights_make_the_queues_labels_speak_for_the_run(overall_only):
    run = invented_run(500)
    truth, names = audit([run], Labels(labelled(run))).judges["lenient"], ("agreement", "kappa", "leniency")
    found = [audit([run], Labels(labelled(run, set(draw(run, seed).order[:120]))), seed=seed) for seed in range(40)]
    judges = [result.judges["lenient"] for result in found]
    for name in names:
        assert np.mean([getattr(judge, name) for judge in judges]) == pytest.approx(getattr(truth, name), abs=0.02)
    covered = [j.intervals[name][0] <= getattr(truth, name) <= j.intervals[name][1] for j in judges for name in names]
    assert np.mean(covered) >= 0.92


@pytest.mark.slow
def test_filters_picks_skips_and_a_late_judge_leave_the_audit_unbiased(workspace, overall_only):
    run = invented_run(240)
    late = with_judge(run, "late", lambda item: item.match().kind == "verbatim")
    truth, found = audit([late], Labels(labelled(run))), []
    fooled = [item for item in run.items if item.score("lenient") and not truths(run)[item.id]]
    for seed in range(16):
        with open_store(f"sqlite:///{workspace}/{seed}.db") as store:
            queue = Queue(store, [run], seed=seed, overlap=0)
            for _ in range(50):
                task = queue.next("ann")
                if not queue.reveal(task.key)[0].item.tags["truth"]:
                    queue.skip(task.key, "ann")
                label_next(queue, "ann")
            for item in fooled:
                queue.save(Subjects(run).key(item), "ann", "wrong")
            queue = Queue(store, [late], seed=seed + 99, overlap=0)
            assert queue.progress("ann", Filters(judges_disagree=True)).left
            label_next(queue, "ann", 25, judges_disagree=True)
            label_next(queue, "ann", 30)
            found.append(audit([late], queue.labels(), samples=queue.samples))
    for figure in (
        lambda result: result.runs[0].estimate.score,
        lambda result: result.judges["lenient"].agreement,
        lambda result: result.judges["late"].kappa,
    ):
        values = list(map(figure, found))
        assert abs(np.mean(values) - figure(truth)) < 3 * np.std(values) / len(values) ** 0.5


def test_a_models_labels_are_never_shown_as_peoples(cli, write):
    run = invented_run(20)
    path = write("run.jsonl", flat_rows(run))
    rows = [{"id": key, "rater": "gpt", "label": value} for key, value in truths(run).items()]
    labels = write("labels.jsonl", [*rows, {"id": "q0", "rater": "ann", "label": 1 - truths(run)["q0"]}])
    shown = cli("audit", path, "--labels", labels, "--model", "gpt")
    assert "partly model-labelled: some labels came from gpt" in shown.text and "People would give" not in shown.text
    result = cli("audit", path, "--labels", labels, "--model", "gpt", "--json").json
    assert (result["model_labelled"], result["raters"]["items"], result["raters"]["disputes"]) == (True, 0, [])
    people = cli("audit", path, "--labels", labels, "--model", "gpt", "--people-only", "--json").json
    assert (people["model_labelled"], people["judges"]["lenient"]["items"]) == (False, 1)
    assert "no rater" in cli("audit", path, "--labels", labels, "--model", "gtp").err


def test_named_judges_are_added_without_spoiling_the_sample(cli, write, server, freeze):
    run = invented_run(200)
    path = write("run.jsonl", flat_rows(run))
    labels = write("ann.jsonl", [{"id": key, "label": truths(run)[key]} for key in draw(run).order[:60]])
    freeze("j")
    assert "200" in cli("audit", path, "--judge", "j", "--dry-run").out
    result = cli("audit", path, "--labels", labels, "--judge", "j", "--judge", "verbatim", "--json").json
    assert (list(result["judges"]), result["runs"][0]["estimate"]["labels"]) == (["j@1", "verbatim"], 60)


def test_the_page_gives_the_conclusion_first_and_the_reasons_for_disagreements(cli, write, workspace):
    row = {"question": "What?", "reference": "red kite", "judge": "j", "score": 1, "tags": {"day": 3}}
    rows = [
        row | {"id": "1", "answer": "A <b>bird</b>.", "reason": "Close enough."},
        row | {"id": "2", "answer": "A red kite."},
    ]
    labels = write("l.csv", "id,rater,label,excerpt,reason\n1,ann,wrong,bird,vague\n2,ann,correct,,\n")
    shown = cli(
        "audit", write("run.jsonl", rows), "--labels", labels, "--html", "audit.html", "--by", "day", "--details"
    )
    assert shown.out.startswith("j is neither cleared nor ruled out")
    assert "“bird” · vague" in shown.text and "Close enough." in shown.text and "nan" not in shown.text.lower()
    assert "<b>bird" not in (workspace / "audit.html").read_text()


def test_a_summary_cannot_be_audited(cli, cases):
    outcome = cli("audit", next((cases / "summaries").glob("longmemeval-*.json")))
    assert outcome.status == 2 and "no items" in outcome.err


def test_hand_picked_labels_beside_a_sample_wait(write, cli):
    path = write("run.jsonl", rows([n % 3 > 0 for n in range(200)]))
    order = draw(load_run(path), seed=1).order
    write("labels.jsonl", [{"id": item_id, "rater": "a", "label": "correct"} for item_id in order[:60] + order[-10:]])
    assert cli("audit", path, "--labels", "labels.jsonl", "--json").json["runs"][0]["basis"] == "sample"


def test_alphas_interval_stays_at_or_below_one(write, cli):
    write("labels.csv", "id,rater,label\nq0,a,1\nq1,a,1\nq2,a,0\nq0,b,1\nq1,b,0\nq2,b,0\n")
    judges = cli("audit", write("run.jsonl", rows([1, 1, 0])), "--labels", "labels.csv", "--json").json["judges"]
    assert judges["recorded"]["intervals"]["alpha"][1] <= 1


@pytest.mark.parametrize(
    ("name", "run", "axis", "rate", "advantage"),
    [
        ("nq301", "gpt-4", None, 2 / 3, 0.922),
        ("nq301", "bem", None, 1 / 3, 0.9),
        ("hanna", "chatgpt", "coherence", 0, 0.504),
    ],
)
def test_the_alternative_annotator_test_gives_the_known_figures(data, name, run, axis, rate, advantage):
    runs = [load_run(data / name / f"{run}.jsonl")]
    [judge] = audit(runs, read_labels(data / name / "human.csv", runs).labels).judges.values()
    test = (judge.axes[axis] if axis else judge).replacement
    assert (test.winning_rate, test.advantage) == pytest.approx((rate, advantage), abs=5e-4)
    assert test.passes == (rate > 0.5)


def test_replacing_a_rater_takes_three_raters_and_depends_on_epsilon():
    truth = [1, 0] * 40
    judge = [1 - said for said in truth[:8]] + truth[8:]
    passed = [small_audit(judge, *[truth] * 3, epsilon=one).judges["j"].replacement.passes for one in (0.1, 0.2)]
    assert passed == [False, True]
    test = small_audit(judge, truth, truth, truth[:12] + [None] * 68).judges["j"].replacement
    assert (test.passes, test.winning_rate) == (None, None)
    assert "3 raters, each with 30" in test.note and "r2 has 12" in test.note


@pytest.mark.parametrize(("asked", "selected"), [(range(14), True), (range(0, 100, 5), False)])
def test_says_so_when_a_rater_was_asked_where_the_others_disagreed(asked, selected):
    first = [1, 0] * 50
    second, third = [1 - said for said in first[:12]] + first[12:], [1 if n in asked else None for n in range(100)]
    each = small_audit(first, first, second, third).raters.each
    assert [rater.selected for rater in each.values()] == [False, False, selected]
    assert ("Asked mostly where" in (each["r2"].against_rest.note or "")) == selected


def test_one_table_has_people_and_each_judge_by_category_without_bad_items(cli, write):
    run = invented_run(40)
    said = [{"id": key, "label": "bad-item" if key == "q0" else value} for key, value in truths(run).items()]
    options = "--labels", write("ann.jsonl", said), "--judge", "lenient", "--judge", "verbatim"
    shown = cli("audit", write("run.jsonl", flat_rows(run)), *options).text
    judge, people = np.array([(item.score("lenient"), item.tags["truth"]) for item in run.items[2::2]]).T
    assert f"a 19 {people.mean():.1%} {judge.mean():.1%} {100 * np.mean(judge - people):+.1f}" in shown
    assert "overall 39" in shown and "with bad items 40" in shown
