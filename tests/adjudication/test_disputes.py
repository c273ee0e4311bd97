"""Every decision that affects a score can be seen and reversed."""

import pytest

from adjudication import Label, audit
from adjudication.labels import Subjects
from adjudication.queue import Filters, Queue
from adjudication.storage import Ledger
from judges.errors import InputError
from judges.runs import Axis, Item, Run, Verdict
from judges.store import open_store
from tests.support.labels import invented_run, label_next


@pytest.fixture
def store():
    with open_store() as opened:
        yield opened


def saying(answer, name="run", **more):
    return Run(name=name, items=[Item(id="a", question="What?", references=["red kite"], answer=answer, **more)])


def key_of(run, target="answer"):
    return Subjects(run).key(run.items[0], target)


def states(queue):
    return [dispute.state for dispute in queue.disputes()]


def test_a_settlement_stays_in_sight_when_the_raters_come_to_agree_and_can_be_taken_back(store):
    run = saying("a crow")
    queue, key = Queue(store, [run]), key_of(run)
    queue.save(key, "ann", "wrong")
    queue.save(key, "bo", "correct", span=(0, 6))
    queue.save(key, "lead", "correct", span=(0, 6), settles=True)
    queue.save(key, "bo", "wrong")
    [dispute] = queue.disputes()
    assert (dispute.state, dispute.settlement.rater, dispute.verdict.score) == ("settled", "lead", 1)
    queue.unsettle(key, "lead")
    assert (queue.disputes(), queue.labels().verdicts(run)["a", None].score) == ([], 0)


def test_a_settlement_that_was_not_seen_is_not_overruled(store):
    run = saying("a crow")
    queue, key = Queue(store, [run]), key_of(run)
    queue.save(key, "ann", "unsure")
    assert states(queue) == ["undecided"]
    queue.save(key, "first", "wrong", settles=True, seen=1)
    with pytest.raises(InputError, match="first settled it as wrong"):
        queue.save(key, "second", "partial", settles=True, seen=1)
    assert queue.save(key, "second", "partial", settles=True, seen=2)


def test_one_raters_bad_item_is_listed_with_the_labels_that_it_overrides(store):
    a, b = saying("a crow", "a"), saying("a gull", "b")
    queue = Queue(store, [a, b])
    queue.save(key_of(a), "ann", "bad-item")
    assert states(queue) == ["flagged"]
    queue.save(key_of(b), "bo", "wrong")
    [dispute] = queue.disputes()
    assert (dispute.state, [label.rater for label in dispute.overridden]) == ("open", ["bo"])
    assert queue.overruling(key_of(b)).rater == "ann"


def test_a_mark_on_a_run_that_is_not_open_can_be_seen_and_lifted(store):
    a, b = saying("a crow", "a"), saying("a gull", "b")
    Queue(store, [a]).save(key_of(a), "ann", "bad-item")
    queue = Queue(store, [b])
    [dispute] = queue.disputes()
    assert queue.task(dispute.subject.key).text == "a crow"
    queue.save(dispute.subject.key, "lead", "wrong", settles=True)
    assert (states(queue), queue.labels().bad_items(b), queue.next("bo").text) == (["settled"], set(), "a gull")


def test_the_audit_counts_open_disputes_as_the_page_does(store):
    a, b = saying("a crow", "a", memory="A scarlet kite."), saying("a gull", "b")
    queue = Queue(store, [a, b])
    for key in (key_of(a), key_of(b), key_of(a, "memory")):
        queue.save(key, "ann", "wrong")
        queue.save(key, "bo", "correct", span=(2, 6))
    found = audit([a, b], queue.labels())
    assert states(queue) == ["open"] * found.raters.open_disputes == ["open"] * 3
    assert found.raters.disputes == ["a"]
    assert any("3 disputes are open, on 1 item" in finding.message for finding in found.findings)


def test_errata_are_nobodys_labels_and_can_be_lifted(store):
    run = invented_run()
    queue = Queue(store, [run], overlap=0)
    label_next(queue, "ann", 3)
    bad = queue.reveal(queue.next("ann").key)[0].subject
    with Ledger(store).writing() as additions:
        additions.labels.append(Label(bad, "errata", "bad-item", origin="errata"))
    progress, counts = queue.progress("ann"), audit([run], queue.labels()).labels
    assert (progress.labelled, progress.total, counts.people, counts.errata) == (3, 59, 3, 1)
    assert states(queue) == ["flagged"]
    queue.save(bad.key, "lead", "wrong", settles=True)
    assert queue.labels().bad_items(run) == set()


def test_runs_without_answers_stay_apart_and_give_nothing_to_label(store):
    a, b = saying(None, "a"), saying(None, "b", memory="A scarlet kite.")
    queue = Queue(store, [a, b])
    assert ([run.name for run in queue.runs], queue.next("ann")) == (["a", "b"], None)
    assert queue.next("ann", Filters(rungs=True)).target == "memory"
    with pytest.raises(InputError, match="not recorded"):
        queue.save(key_of(a), "ann", "wrong")


def test_an_axis_that_is_passed_over_does_not_stop_its_sample(store):
    run = saying("hi", verdicts=[Verdict(judge="j", axes={"tone": 2, "plot": 4})])
    run.source.declared = [Axis(name=name, scale=(1, 7), better="higher") for name in ("tone", "plot")]
    queue = Queue(store, [run])
    task = queue.next("ann")
    assert {axis.scale for axis in task.axes} == {(1, 7)}
    queue.save(task.key, "ann", grades={"tone": 7, "plot": None})
    subject = queue.reveal(task.key)[0].subject
    assert [queue.labels().consensus(subject, axis).score for axis in ("tone", "plot")] == [7, None]
    assert queue.disputes() == []
