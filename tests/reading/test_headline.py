"""Several verdicts in one file are several judges, and one of them may be the headline."""

from pathlib import Path

import pytest

import judges
from judges.files import Row, Table
from judges.formats import ReadOptions, read_records
from judges.formats.records.fields import Metric

RECORDS = [{"id": n, "answer": "a", "true": n % 2, "kind": [5, 5, 5, 1][n], "why": "because"} for n in range(4)]
METRICS = [Metric("truth", "true", reason="why"), Metric("kindness", "kind", scale=(1, 5))]


def run_of(metrics, **mapping):
    table = Table([], [Row(f"row {n}", record) for n, record in enumerate(RECORDS)], typed=True)
    [run] = read_records(table, {"id": "id", "answer": "answer"}, ReadOptions(Path("x"), mapping), metrics=metrics)
    return run


@pytest.fixture
def native():
    judges.save_run(run_of(METRICS), "run.json")
    return "run.json"


def test_a_headline_is_the_score_and_the_other_metrics_stay():
    scores = judges.show(run_of([METRICS[0], Metric("kindness", "kind", scale=(1, 5), headline=True)]))
    assert (scores.judge.name, scores.score, scores.other_judges) == ("kindness", 0.75, {"truth": 0.5})


def test_a_mapped_score_replaces_the_metrics():
    scores = judges.show(run_of(METRICS, score="true"))
    assert (scores.score, scores.other_judges) == (0.5, {})


def test_without_a_headline_show_lists_the_judges(native, cli):
    shown = cli("show", native, "--json")
    assert (shown.json["score"], shown.json["other_judges"]) == (None, {"truth": 0.5, "kindness": 0.75})
    assert "unjudged-items" not in shown.codes
    assert "judges show run.json --judge truth" in cli("show", native).text
    assert cli("show", native, "--judge", "kindness", "--json").json["score"] == 0.75


@pytest.mark.parametrize("command", [("compare", "run.json"), ("rank",), ("export", "-o", "flat.csv")])
def test_commands_that_need_one_score_ask_for_the_judge(command, native, cli):
    name, *rest = command
    refusal = cli(name, native, *rest)
    assert (refusal.status, "--judge truth" in refusal.err) == (2, True)
    assert cli(name, native, *rest, "--judge", "truth").status == 0


def test_a_folder_does_not_make_up_a_headline(workspace):
    (workspace / "runs").mkdir()
    for seed in (1, 2):
        run = run_of(METRICS)
        for item in run.items:
            item.seed = seed
        judges.save_run(run, f"runs/{seed}.json")
    scores = judges.show(judges.load_run("runs"))
    assert (scores.score, scores.other_judges) == (None, {"truth": 0.5, "kindness": 0.75})


def test_audit_takes_them_all(native, cli, write):
    write("labels.csv", "id,rater,label\n" + "".join(f"{n},ann,{n % 2}\n" for n in range(4)))
    [run] = cli("audit", native, "--labels", "labels.csv", "--json").json["runs"]
    assert set(run["scores"]) == {"truth", "kindness"}
