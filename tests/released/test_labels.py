"""Labels that releases stored under keys of version 1, on awkward files too. The stores are never written again."""

import shutil
from pathlib import Path

import pytest

from adjudication import stored_labels, stored_samples
from adjudication.queue import Queue
from judges import load_run
from judges.store import open_store
from tests.support.labels import fill

HERE = Path(__file__).parent
AWKWARD = {"pct": "pct.xlsx", "merged": "merged.xlsx", "cp1251": "cp1251.csv"}


@pytest.fixture
def release(cases, workspace, monkeypatch):
    def use(folder):
        for source in (cases / "labels", HERE / folder):
            shutil.copytree(source, workspace, dirs_exist_ok=True)
        monkeypatch.setenv("JUDGES_DB", f"sqlite:///{workspace / 'judges.db'}")

    return use


def scores(*run, target="answer"):
    return {key[0]: one.score for key, one in stored_labels().verdicts(load_run(*run), target).items()}


def labelled(cli, *run):
    audited = cli("audit", *run, "--json")
    return audited.json["runs"][0]["labelled"], "stranded-labels" in audited.codes


@pytest.mark.parametrize("name", AWKWARD)
def test_labels_on_a_file_that_was_misread_count_again_once_carried(name, release, cli):
    release(f"0.1.0/misread/{name}")
    before, is_stranded = labelled(cli, AWKWARD[name])
    assert is_stranded == (name != "merged")  # There, references were only missing.
    assert cli("labels", "carry", AWKWARD[name], "--json").json["carried"] == 12 - before
    assert labelled(cli, AWKWARD[name]) == (12, False)
    assert scores(AWKWARD[name]) == {f"q{n}": 1 - n % 2 for n in range(12)}


@pytest.mark.parametrize("name", AWKWARD)
def test_labels_on_an_awkward_file_count_with_no_step(name, release, cli):
    release(f"cdb86f0/awkward/{name}")
    assert labelled(cli, AWKWARD[name]) == (12, False)


@pytest.mark.parametrize("folder", ["0.1.0/misread", "cdb86f0/awkward"])
@pytest.mark.parametrize("name", AWKWARD)
def test_a_releases_export_imports(folder, name, release, cli, workspace):
    release(f"{folder}/{name}")
    (workspace / "judges.db").unlink()
    assert cli("labels", "import", "export.csv", "--run", AWKWARD[name], "--json").json["added"] == 12
    assert labelled(cli, AWKWARD[name]) == (12, False)


@pytest.fixture(params=["store", "export", "export of today"])
def labels(request, release, cli, workspace):
    """The store of one release; or a new one, into which that store's export was imported."""
    release("cdb86f0/store")
    if request.param == "export of today":
        cli("labels", "export", "-o", "today.xlsx")
    if request.param != "store":
        (workspace / "judges.db").unlink()
        runs = ["chats", "contexts", "no-questions", "story", "scores-a", "scores-b", "accents", "rubrics", "left"]
        options = [f"--run={name}.jsonl" for name in (*runs, "right")]
        file = "labels.jsonl" if request.param == "export" else "today.xlsx"
        assert cli("labels", "import", file, *options, "--run=crlf.csv", "--json").json["added"] == 115


def test_each_label_counts_on_the_one_item_that_it_was_given_to(labels):
    assert scores("chats.jsonl") == {"c0": 1}
    assert scores("contexts.jsonl") == {"r0": 1, "r1": 0}
    assert scores("rubrics.jsonl") == {"u1": 1}
    assert [set(scores(f"scores-{side}.jsonl").values()) for side in "ab"] == [{1}, {0}]
    story = [scores("story.jsonl", target=target) for target in ("answer", "memory", "context")]
    assert story == [{"s0": 1, "s1": None}, {"s0": 1, "s1": None}, {"s0": 0, "s1": None}]
    assert len(scores("accents.jsonl")) == 3
    for run in (["lf.csv"], ["no-questions-one-more.jsonl"], ["no-questions.jsonl", "reference.json"]):
        assert scores(*run) == {f"q{n}": 1 - n % 2 for n in range(40)}


def test_an_edited_reference_strands_its_label(release, cli):
    release("cdb86f0/store")
    cli("labels", "import", "labels40.csv", "--run", "lf.csv")
    assert (len(stored_labels()), labelled(cli, "edited-reference.csv")[1]) == (115, True)


def test_a_bad_item_stays_bad_in_a_run_with_other_answers(release, write):
    release("cdb86f0/store")
    other = Path("story.jsonl").read_text().replace("She hid", "Perhaps")
    assert stored_labels().bad_items(load_run(write("other.jsonl", other))) == {"s1"}


def test_numbered_conversations_with_one_answer_keep_their_labels(release):
    release("cdb86f0/numbered")
    run = load_run("run.jsonl")
    verdicts = stored_labels().verdicts(run)
    assert [verdicts[item.key].score for item in run.items] == [1, 0, 1]


def test_the_samples_and_the_sheet_that_is_out_still_hold(release, cli):
    release("cdb86f0/store")
    runs = [load_run("left.jsonl"), load_run("right.jsonl")]
    assert [sample.seed for sample in stored_samples(runs).values()] == [7, 7, 7]
    with open_store() as store:
        queue = Queue(store, runs)
        assert (len(queue.on_sheets("hal")), queue.progress("gus").mine) == (5, 12)
    fill("sheet.csv", "wrong")
    assert (
        cli("labels", "import", "sheet.csv", "--run", "left.jsonl", "--run", "right.jsonl", "--json").json["added"] == 5
    )
    assert cli("labels", "held", "--json").json["held"] == []


def test_a_label_that_was_changed_or_withdrawn_since_is_not_exported(release, cli, write):
    release("cdb86f0/store")
    cli("labels", "import", write("l.csv", "id,rater,label\nc0,r1,wrong\n"), "--run", "chats.jsonl")
    cli("labels", "import", write("l.csv", "id,rater,label\nr1,r1,withdrawn\n"), "--run", "contexts.jsonl")
    assert cli("labels", "export", "-o", "now.csv", "--json").json["labels"] == 114
    assert (scores("chats.jsonl"), scores("contexts.jsonl")) == ({"c0": 0}, {"r0": 1})
