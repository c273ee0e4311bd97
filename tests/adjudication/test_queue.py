import dataclasses
import json
import multiprocessing
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from datetime import timedelta

import pytest

from adjudication import draw
from adjudication.labels import Subjects
from adjudication.queue import Filters, Queue
from judges import load_run
from judges.errors import InputError
from judges.runs import Item, JudgeRecord, Run, Verdict
from judges.store import open_store
from tests.support.labels import invented_run, label_next


@pytest.fixture
def store():
    with open_store() as opened:
        yield opened


def ids(queue, keys):
    return [queue.reveal(key)[0].item.id for key in keys]


def one_item(**fields):
    return Run(items=[Item(**{"id": "a", "question": "What?", "references": ["red kite"], **fields})])


def test_serves_the_samples_order_and_then_nothing(store):
    run = invented_run()
    queue = Queue(store, [run])
    assert ids(queue, label_next(queue, "ann", 100)) == draw(run).order
    assert queue.next("ann") is None


def test_the_first_sample_outlives_a_later_judge_and_another_seed(store):
    run = invented_run()
    first = Queue(store, [run]).samples
    judged = run.with_verdicts(JudgeRecord(name="late"), [Verdict(judge="late", score=0)] * len(run.items))
    assert draw(judged, 7).order != draw(run).order
    assert Queue(store, [judged], seed=7).samples == first


def test_runs_take_turns_and_an_answer_they_share_is_served_once(store):
    a, b = invented_run(seed=1, name="a"), invented_run(seed=2, name="b")
    queue = Queue(store, [a, b])
    keys = label_next(queue, "ann", 1000)
    assert len(keys) == len({(item.id, item.answer) for item in a.items + b.items}) < 120
    assert {queue.reveal(key)[0].run.name for key in keys[:6]} == {"a", "b"}


def test_gap_first_serves_both_sides_of_the_answers_that_differ(store):
    a, b = invented_run(seed=1, name="a"), invented_run(seed=2, name="b")
    differing = [x.id for x, y in zip(a.items, b.items, strict=True) if x.answer != y.answer]
    queue = Queue(store, [a, b], gap_first=True)
    assert Counter(ids(queue, label_next(queue, "ann", 2 * len(differing)))) == dict.fromkeys(differing, 2)


def test_a_reload_or_a_restart_shows_the_same_item(store):
    run = invented_run()
    queue = Queue(store, [run], overlap=0)
    ahead, mine = queue.next("bob"), queue.next("ann")
    queue.skip(ahead.key, "bob")
    assert queue.next("ann") == Queue(store, [run], overlap=0).next("ann") == mine


def test_an_abandoned_item_returns_and_a_late_save_is_still_kept(store):
    queue = Queue(store, [invented_run()], overlap=0, hold=timedelta(milliseconds=50))
    abandoned = queue.next("ann")
    time.sleep(0.06)
    assert queue.next("bob") == abandoned
    assert queue.save(abandoned.key, "ann", "wrong")


def test_two_raters_share_only_the_set_share(store):
    queue = Queue(store, [invented_run(200)], overlap=0.2)
    seen = {"ann": [], "bob": []}
    for _ in range(200):
        for rater, keys in seen.items():
            keys += label_next(queue, rater)
    assert len(set(seen["ann"]) & set(seen["bob"])) == pytest.approx(40, abs=1)
    assert len(set(seen["ann"]) | set(seen["bob"])) == 200


def test_a_skipped_item_goes_to_others_at_once_and_comes_back_later(store):
    queue = Queue(store, [invented_run()], overlap=0)
    skipped = queue.next("ann")
    queue.skip(skipped.key, "ann")
    assert queue.next("bob") == skipped
    queue.skip(skipped.key, "bob")
    assert label_next(queue, "ann", 12).index(skipped.key) == 10


def test_the_last_item_comes_straight_back_after_a_skip(store):
    queue = Queue(store, [one_item(answer="no")])
    task = queue.next("ann")
    queue.skip(task.key, "ann")
    assert queue.next("ann") == task


def test_saving_twice_stores_once_and_a_change_is_a_new_row(store):
    queue = Queue(store, [invented_run()])
    task = queue.next("ann")
    assert [queue.save(task.key, "ann", decision) for decision in ("wrong", "wrong", "unsure")] == [True, False, True]
    assert [label.decision for label in queue.history(task.key)] == ["wrong", "unsure"]


def test_undo_walks_back_through_saves_and_keeps_the_history(store):
    queue = Queue(store, [invented_run()])
    first, second = label_next(queue, "ann", 2, "wrong")
    queue.save(second, "ann", "unsure")
    assert queue.undo("ann").task.key == second
    assert [label.decision for label in queue.labels().standing(second)] == ["wrong"]
    assert [queue.undo("ann").task.key, queue.undo("ann").task.key, queue.undo("ann")] == [second, first, None]
    assert [label.decision for label in queue.history(second)] == ["wrong", "unsure", "wrong", None]
    assert label_next(queue, "ann", 2) == [first, second]


def test_undo_walks_back_through_skips_and_saves_in_their_order_in_any_process(store):
    queue = Queue(store, [invented_run()])
    (first,) = label_next(queue, "ann", 1, "wrong")
    skipped = queue.next("ann").key
    queue.skip(skipped, "ann")
    (last,) = label_next(queue, "ann", 1, "unsure")
    for key, decisions in ((last, ["unsure"]), (skipped, []), (first, ["wrong"])):
        undone = Queue(store, [invented_run()]).undo("ann")
        assert (undone.task.key, [label.decision for label in undone.labels]) == (key, decisions)
        assert queue.next("ann").key == key
    assert queue.undo("ann") is None


def test_undo_takes_back_a_skip_whose_item_came_straight_back(store):
    queue = Queue(store, [one_item(answer="a crow"), one_item(answer="a gull")])
    (labelled,) = label_next(queue, "ann", 1, "wrong")
    last = queue.next("ann")
    queue.skip(last.key, "ann")
    assert queue.next("ann") == queue.undo("ann").task == last
    assert [label.decision for label in queue.history(labelled)] == ["wrong"]


@pytest.mark.parametrize(("expect", "needs", "free"), [("answer", "correct", "wrong"), ("secret", "wrong", "correct")])
def test_the_excerpt_rule_is_enforced(store, expect, needs, free):
    queue = Queue(store, [one_item(answer=" 🎈 red kite ", expect=expect)])
    key = queue.next("ann").key
    for span in (None, (1, 2), (2, 99)):
        with pytest.raises(InputError, match="excerpt"):
            queue.save(key, "ann", needs, span=span)
    assert queue.save(key, "ann", free)
    assert queue.save(key, "ann", needs, span=(1, 6))
    assert (queue.history(key)[-1].excerpt, queue.history(key)[-1].span) == ("red", (2, 5))


def test_a_task_tells_nothing_of_judges_or_systems(store):
    run = invented_run(name="system-x")
    shown = repr(dataclasses.asdict(Queue(store, [run]).next("ann")))
    assert not any(word in shown for word in ("system-x", "lenient", "truth", "verdict"))


def test_filters_narrow_what_is_served_and_counted(store):
    run = invented_run()
    strict = [Verdict(judge="strict", score=item.match().kind == "verbatim") for item in run.items]
    run = run.with_verdicts(JudgeRecord(name="strict"), strict)
    queue = Queue(store, [run], overlap=1)
    disputed = {item.id for item in run.items if item.score("strict") != item.score("lenient")}
    said = {i.id for i in run.items if i.match().kind == "near" or (i.score("lenient") and not i.score("strict"))}
    assert queue.progress("ann", Filters(judges_disagree=True)).left == len(disputed)
    assert set(ids(queue, label_next(queue, "ann", 100, judges_disagree=True))) == disputed
    served = ids(queue, label_next(queue, "bob", 100, said_not_verbatim=True, category="a"))
    assert set(served) == said & {item.id for item in run.items if item.category == "a"}


def test_progress_counts_and_learns_the_pace(store):
    queue = Queue(store, [invented_run()], overlap=0)
    assert queue.progress("ann").seconds_left is None
    label_next(queue, "ann", 5)
    label_next(queue, "bob", 2)
    progress = queue.progress("ann")
    assert (progress.total, progress.labelled, progress.mine, progress.left) == (60, 7, 5, 53)
    assert progress.seconds_left == 53 * progress.pace > 0


def test_a_tie_is_unsure_until_it_is_settled(store):
    queue = Queue(store, [invented_run()], overlap=1)
    (key,) = label_next(queue, "ann", 1, "correct")
    label_next(queue, "bob", 1, "wrong")
    (dispute,) = queue.disputes()
    assert (dispute.state, dispute.verdict.decision) == ("open", "unsure")
    queue.save(key, "ann", "wrong", settles=True)
    (dispute,) = queue.disputes()
    assert (dispute.state, dispute.verdict.decision, len(dispute.history)) == ("settled", "wrong", 3)
    assert [label.decision for label in dispute.labels] == ["correct", "wrong"]


def test_a_bad_item_leaves_the_queue_for_every_answer_until_it_is_undone(store):
    queue = Queue(store, [one_item(answer="a crow"), one_item(answer="a gull")])
    label_next(queue, "ann", 1, "bad-item")
    assert queue.next("bob") is None
    queue.undo("ann")
    assert queue.progress("bob").left == 2


def test_a_hand_picked_item_is_not_served_again(store):
    run = invented_run()
    queue = Queue(store, [run], overlap=0)
    queue.save(Subjects(run).key(run.items[7]), "ann", "wrong")
    assert "q7" not in ids(queue, label_next(queue, "bob", 100))


def test_axes_are_graded_together(store):
    run = one_item(answer="hi", references=[], verdicts=[Verdict(judge="j", axes={"tone": 2, "plot": 4})])
    run.judges["j"] = JudgeRecord(name="j")
    queue = Queue(store, [run])
    task = queue.next("ann")
    assert [(axis.name, axis.scale) for axis in task.axes] == [("tone", (1, 5)), ("plot", (1, 5))]
    with pytest.raises(InputError, match="no grade was given for plot"):
        queue.save(task.key, "ann", grades={"tone": 3})
    queue.save(task.key, "ann", grades={"tone": 3, "plot": 5})
    assert {label.axis: label.grade for label in queue.labels()} == {"tone": 3, "plot": 5}
    assert queue.next("ann") is None
    assert queue.undo("ann").task == queue.next("ann") == task


def test_rungs_are_served_where_the_reference_is_not_verbatim(store):
    run = one_item(answer="no", memory="She owns a red kite.", context="Known: her kite is crimson.", expect="secret")
    queue = Queue(store, [run])
    task = queue.next("ann", Filters(rungs=True))
    assert (task.target, task.text, task.needs_excerpt) == ("context", "Known: her kite is crimson.", {"correct"})
    queue.save(task.key, "ann", "correct", span=(11, 26), reason="paraphrase")
    assert queue.next("ann", Filters(rungs=True)) is None
    assert queue.labels().verdicts(run, "context")["a", None].excerpt == "kite is crimson"
    assert queue.labels().verdicts(run) == {}


def test_any_text_survives_the_store(database):
    text = "nul \0, quote ' and 🎈 %s"
    with open_store() as store:
        queue = Queue(store, [one_item(answer=text)])
        queue.save(queue.next("o'neil").key, "o'neil", "correct", span=(0, len(text)), note=text)
        (label,) = Queue(store, queue.runs).labels()
    assert (label.excerpt, label.note, label.rater) == (text, text, "o'neil")


def label_all(raters):
    with open_store() as store, ThreadPoolExecutor(len(raters)) as threads:
        queue = Queue(store, [invented_run(200)])
        return [key for keys in threads.map(lambda rater: label_next(queue, rater, 999), raters) for key in keys]


@pytest.mark.slow
def test_ten_raters_at_once_lose_and_duplicate_nothing(database):
    teams = [[f"rater {team}{member}" for member in "ab"] for team in range(5)]
    with ProcessPoolExecutor(5, multiprocessing.get_context("spawn")) as processes:
        saved = [key for keys in processes.map(label_all, teams) for key in keys]
    with open_store() as store:
        labels = Queue(store, [invented_run(200)]).labels()
    assert Counter(label.subject.key for label in labels) == Counter(saved)
    assert Counter(Counter(saved).values()) == {1: 160, 2: 40}
    assert len({(label.subject.key, label.rater) for label in labels}) == 240


@pytest.mark.parametrize(("header", "top"), [({"scale": [1, 7]}, 7), ({"max_score": 10}, 5), ({"scale": [0, 1]}, 5)])
def test_axes_are_graded_on_the_scale_that_the_file_states(store, workspace, header, top):
    items = [{"id": "a", "question": "What?", "answer": "hi", "score": 1, "axes": {"tone": 2}}]
    (workspace / "run.json").write_text(json.dumps(header | {"items": items}))
    assert Queue(store, [load_run("run.json")]).next("ann").axes[0].scale == (1, top)
