"""Runs that record ids and verdicts alone: only `audit` takes two of them for one."""

import json

import pytest

from adjudication import decisions_on, stored_labels
from judges import load_run


@pytest.fixture
def imported(cli, workspace):
    for name in "ab":
        rows = (json.dumps({"id": f"q{n}", "correct": n < 2}) for n in range(4))
        (workspace / f"{name}.jsonl").write_text("\n".join(rows))

    def imported(name, *decisions):
        rows = (f"q{n},ann,{decision}\n" for n, decision in enumerate(decisions))
        (workspace / "labels.csv").write_text("id,rater,label\n" + "".join(rows))
        return cli("labels", "import", "labels.csv", "--run", f"{name}.jsonl", "--json").json["added"]

    return imported


def people(cli, name):
    found = cli("show", f"{name}.jsonl", "--json").json["people"]
    return found and found["estimate"]["score"]


def test_a_label_on_one_does_not_land_on_the_other(cli, imported):
    imported("a", "correct", "wrong", "wrong", "wrong")
    assert (people(cli, "a"), people(cli, "b")) == (0.25, None)
    assert "Labels given on a are used" in " ".join(cli("audit", "b.jsonl").out.split())
    assert "Labels given on" not in cli("audit", "a.jsonl").out


def test_each_keeps_its_own_labels_even_where_they_agree(cli, imported):
    assert imported("a", "correct", "wrong", "wrong", "wrong") == 4
    assert imported("b", "correct", "correct", "correct", "wrong") == 4
    assert imported("a", "correct", "wrong", "wrong", "wrong") == 0
    assert (people(cli, "a"), people(cli, "b")) == (0.25, 0.75)


def test_only_a_bad_item_is_shared(imported):
    imported("a", "not-staged", "bad-item")
    a, b = (decisions_on(load_run(f"{name}.jsonl"), stored_labels()) for name in "ab")
    assert (len(a.by_text), len(b.by_text)) == (1, 0)
    assert a.bad_items == b.bad_items == {"q1"}


def test_an_export_keeps_them_apart(cli, imported, workspace, monkeypatch):
    imported("a", "correct", "wrong", "wrong", "wrong")
    imported("b", "correct", "correct", "correct", "wrong")
    assert cli("labels", "export", "-o", "a.csv", "--run", "a.jsonl", "--json").json["labels"] == 4
    cli("labels", "export", "-o", "both.csv")
    monkeypatch.setenv("JUDGES_DB", f"sqlite:///{workspace}/other.db")
    assert cli("labels", "import", "both.csv", "--run", "a.jsonl", "--run", "b.jsonl", "--json").json["added"] == 8
    assert (people(cli, "a"), people(cli, "b")) == (0.25, 0.75)
