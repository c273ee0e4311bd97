"""No judge is graded on what it has seen."""

import csv
import json
from pathlib import Path
from statistics import fmean

import pytest

from adjudication import Labels, audit, draw
from adjudication.auditing.agreement import agreement
from adjudication.halves import half_of
from adjudication.sampling.basis import Sampling
from adjudication.seen import Seen
from adjudication.tuning.material import Material
from judges.runs import Item, JudgeRecord
from tests.support.labels import flat_rows, invented_run, labelled
from tests.support.models import YES_OR_NO


@pytest.fixture
def run():
    return invented_run(300)


@pytest.fixture
def files(run, write):
    """The run, and true labels for the first 120 items of its sample."""
    truth = {item.id: "correct" if item.tags["truth"] else "wrong" for item in run.items}
    rows = [{"id": item_id, "rater": "ann", "label": truth[item_id]} for item_id in draw(run).order[:120]]
    return write("run.jsonl", flat_rows(run)), "--labels", write("labels.jsonl", rows)


def prompted(text):
    return JudgeRecord(name="j", definition={"kind": "model", "prompt": {"template": text + " {{answer}}"}})


def test_the_halves_never_change():
    assert "".join(half_of(Item(id="1", question=f"Question {n}?"))[1] for n in range(12)) == "uuueeuueeuee"
    assert {half_of(Item(id=str(n), question=" QUESTION\n3?")) for n in range(9)} == {half_of(Item(id="question 3?"))}


@pytest.mark.parametrize("paste", [str, str.upper, json.dumps, lambda text: text.replace("\n", " ").replace('"', '""')])
def test_a_label_is_seen_however_it_was_pasted(paste):
    item = Item(id="1", question="Who ran the café?", answer='It was "Zoë",\nI think.')
    record = prompted(f"Q: {paste(item.question)} A: {paste(item.answer)} -> wrong")
    assert item in Seen(record)
    assert item in Seen(JudgeRecord(name="p", definition={"kind": "panel", "members": [record.definition]}))
    assert item.model_copy(update={"answer": "It wa"}) not in Seen(record)
    assert item.model_copy(update={"question": "Who ran the bar?"}) not in Seen(record)


def test_a_judge_that_is_shown_no_question_has_seen_a_pasted_reference_and_answer():
    item = Item(id="1", question="Where did Bo move?", references=["Oslo"], answer="Somewhere up north.")
    pasted = "Reference: Oslo. Answer: somewhere up north. Wrong."
    assert item in Seen(prompted(pasted))
    assert item.model_copy(update={"references": ["Rome"]}) not in Seen(prompted(pasted))
    assert item not in Seen(prompted(pasted + " {{question}}"))


def test_a_few_common_words_are_not_a_seen_label():
    assert Item(id="1", question="Why?", answer="No.") not in Seen(prompted("Say yes or no, and why."))
    assert Item(id="1", answer="yes or no") not in Seen(prompted("Say yes or no, and why."))


def test_a_prompt_that_holds_the_labels_is_not_graded_on_them(cli, server, freeze, write, run, files):
    known = {item.id: item for item in run.items}
    pasted = [known[item_id] for item_id in draw(run).order[:80]]
    lines = "".join(f"{item.question} | {item.answer} | {'yes' if item.tags['truth'] else 'no'}\n" for item in pasted)
    freeze("pasted", prompt=write("pasted.toml", YES_OR_NO.replace('"""', f'"""{lines}', 1)))
    server.script = lambda call: "no" if f"{call.texts[0]} | {call.answer} | no" in call.user else "yes"
    freeze("plain")
    both = ("--judge", "plain", "--judge", "pasted", "--labelled-only", "--dry-run", "--json")
    assert cli("audit", *files, *both).json["calls"] == 120 + 40
    outcome = cli("audit", *files, "--judge", "lenient", "--judge", "pasted", "--labelled-only", "--json")
    judges = outcome.json["judges"]
    assert (len(server.calls), judges["pasted@1"]["labelled_only"]) == (40, True)
    assert "pasted@1" not in outcome.json["runs"][0]["scores"] and "unjudged-items" not in outcome.codes
    assert [(judges[name]["seen"], judges[name]["items"]) for name in ("pasted@1", "lenient")] == [(80, 40), (0, 120)]
    assert judges["pasted@1"]["false_accept"] == 1
    assert outcome.json["closest"] == "lenient"
    assert [one["message"][:20] for one in outcome.json["findings"] if one["code"] == "seen-labels"] == [
        "pasted@1 has seen 80"
    ]


def test_a_judge_that_has_seen_every_label_is_asked_nothing(cli, server, freeze, write, run, files):
    lines = "".join(f"{item.question} | {item.answer}\n" for item in run.items)
    freeze("pasted", prompt=write("pasted.toml", YES_OR_NO.replace('"""', f'"""{lines}', 1)))
    outcome = cli("audit", *files, "--judge", "pasted", "--labelled-only", "--json")
    assert (outcome.status, server.calls, outcome.json["judges"]["pasted@1"]["seen"]) == (0, [], 120)
    assert "seen-labels" in outcome.codes
    assert cli("audit", *files, "--judge", "pasted", "--labelled-only").status == 0


def test_labelled_only_gives_the_same_agreement_and_no_score(cli, server, freeze, files):
    freeze("j")
    assert cli("audit", *files, "--judge", "j", "--labelled-only", "--dry-run", "--json").json["calls"] == 120
    few = cli("audit", *files, "--judge", "j", "--labelled-only", "--json")
    assert (few.status, len(server.calls), few.json["runs"][0]["scores"]) == (0, 120, {})
    assert "unjudged-items" not in few.codes
    full = cli("audit", *files, "--judge", "j", "--json").json
    for figure in ("items", "agreement", "kappa", "false_accept", "false_reject", "fit", "disagreements"):
        assert few.json["judges"]["j@1"][figure] == full["judges"]["j@1"][figure]
    assert few.json["runs"][0]["estimate"] == full["runs"][0]["estimate"]
    assert "Add --judge NAME" in cli("audit", *files, "--labelled-only").err


def test_a_half_is_a_sample_of_its_own_questions(cli, server, freeze, run, files):
    freeze("j")
    halves = {half: cli("audit", *files, "--half", half, "--json").json for half in ("tune", "test")}
    assert sum(found["judges"]["lenient"]["items"] for found in halves.values()) == 120
    for half, found in halves.items():
        own = {item.id for item in run.items if half_of(item) == half}
        assert (found["half"], found["runs"][0]["basis"], found["runs"][0]["items"]) == (half, "sample", len(own))
        assert {one["id"] for one in found["judges"]["lenient"]["disagreements"]} <= own
    assert "is for the test half" in cli("audit", *files, "--half", "test", "--judge", "j").text
    assert len(server.calls) == len(own)


@pytest.mark.slow
def test_weights_and_intervals_hold_within_a_half():
    run = invented_run(600)
    truth = audit([run], Labels(labelled(run)), half="test").judges["lenient"]
    found = []
    for seed in range(60):
        labels = Labels(labelled(run, set(draw(run, seed).order[:120])))
        frame = Material("test", [run], labels, Sampling(seed=seed)).frame
        found.append(agreement(frame.assign(judge=[answer.item.score("lenient") for answer in frame["answer"]])))
    for name in ("agreement", "leniency"):
        true = getattr(truth, name)
        assert fmean(getattr(one, name) for one in found) == pytest.approx(true, abs=0.015)
        assert fmean(one.intervals[name][0] <= true <= one.intervals[name][1] for one in found) >= 0.9


def test_items_without_texts_keep_their_labels_in_a_half(run):
    bare = run.with_items([item.model_copy(update={"question": None, "answer": None}) for item in run.items])
    found = audit([bare], Labels(labelled(bare)), half="test")
    assert found.runs[0].basis == "complete"
    assert found.judges["lenient"].items == sum(half_of(item) == "test" for item in bare.items)


def test_export_writes_one_half(cli, run, files):
    cli("labels", "import", files[2], "--run", files[0])
    for half in ("tune", "test"):
        cli("labels", "export", "-o", f"{half}.csv", "--half", half)
        written = {row["id"] for row in csv.DictReader(Path(f"{half}.csv").read_text("utf-8-sig").splitlines())}
        assert written == {item.id for item in run.items if half_of(item) == half} & set(draw(run).order[:120])
