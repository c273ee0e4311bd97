"""SQLite stores that released versions wrote. Every later version must open them, so they are never written again.

Each holds scripted replies, a sample drawn with seed 5, and invented labels: an undo, a settlement, a bad item and a
model's grade among them.
"""

import json
import shutil
from pathlib import Path

import pytest

from adjudication.queue import Queue
from judges.reading import load_run
from judges.store import open_store

STORES = [Path(__file__).parent / "0.1.0" / "store"]


@pytest.fixture(params=STORES, ids=lambda folder: folder.parent.name, autouse=True)
def release(request, workspace, monkeypatch):
    shutil.copytree(request.param, workspace, dirs_exist_ok=True)
    monkeypatch.setenv("JUDGES_DB", f"sqlite:///{workspace / 'judges.db'}")


def test_its_labels_export_as_they_did(cli, workspace):
    assert cli("labels", "export", "-o", "now.jsonl", "--history").status == 0
    then, now = ((workspace / name).read_text(encoding="utf-8").splitlines() for name in ("labels.jsonl", "now.jsonl"))
    assert all(json.loads(old).items() <= json.loads(new).items() for old, new in zip(then, now, strict=True))


def test_its_labels_still_find_their_items_and_their_sample(cli):
    (run,) = cli("audit", "labelled.jsonl", "--json").json["runs"]
    assert (run["basis"], run["bad_items"], run["estimate"]["labels"]) == ("sample", ["q2"], 10)


def test_the_queue_goes_on_where_it_stopped():
    with open_store() as store:
        queue = Queue(store, [load_run("labelled.jsonl")])
        (sample,) = queue.samples.values()
        assert (sample.seed, sample.order[:4]) == (5, ["q0", "q12", "q3", "q14"])
        assert queue.reveal(queue.next("ann").key)[0].item.id == "q13"


def test_its_replies_are_not_asked_for_again(cli, monkeypatch):
    # The cache is keyed by the endpoint that gave the replies. A dry run calls nothing.
    monkeypatch.setenv("OPENAI_BASE_URL", "http://127.0.0.1:42167/v1")
    plan = cli("rescore", "labelled.jsonl", "--judge", "j", "--dry-run", "--json").json
    assert (plan["calls"], plan["cached"]) == (0, 16)
