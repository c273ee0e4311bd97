"""People's labels on axes, and the audits that rest on them."""

import csv
import json
import random

import numpy as np
import pytest

from adjudication import Label, Labels, audit
from adjudication.labels import Subjects
from adjudication.sampling import draw
from judges import load_run
from tests.support.runs import graded, passing

MTRAG_AXES = ("faithfulness", "completeness", "appropriateness", "naturalness")


def figures(row):
    return [row[key] for key in ("score", "people", "agreement", "false_accept")]


def test_columns_beside_a_rater_are_axes(cli, cases):
    found = cli("audit", cases / "axes" / "before.jsonl", "--labels", cases / "axes" / "wide.csv", "--json").json
    assert list(found["raters"]["each"]) == ["r1"]
    assert {name: figures(row) for name, row in found["scorecard"].items()} == {
        "faithful": pytest.approx([0.75, 0.7, 0.95, 1 / 6]),
        "polite": pytest.approx([0.9, 0.9, 1, 0]),
        "policy": pytest.approx([0.8, 0.5, 0.5, 0.8]),
    }


def test_under_an_axis_an_audit_has_the_keys_of_the_main_score(cli, cases):
    run = cases / "axes" / "before.jsonl"
    cli("labels", "import", cases / "axes" / "wide.csv", "--run", run)
    found = cli("audit", run, "--axis", "policy", "--json").json
    [judge] = found["judges"].values()
    assert (found["runs"][0]["estimate"]["score"], judge["false_accept"]) == pytest.approx((0.5, 0.8))
    assert judge["leniency"] == pytest.approx(0.3)
    assert figures(cli("show", run, "--json").json["scorecard"]["policy"]) == pytest.approx([0.8, 0.5, 0.5, 0.8])


def test_labels_on_one_axis_leave_those_on_another_alone(cli, write):
    run = write("run.jsonl", graded(faithful=passing(6, 10), tone=passing(6, 10)))
    for axis, passed in (("faithful", 6), ("tone", 2)):
        said = [{"id": f"t{n}", "rater": "ann", "label": "pass" if n < passed else "fail"} for n in range(10)]
        assert cli("labels", "import", write(f"{axis}.jsonl", said), "--run", run, "--axis", axis).status == 0
    card = cli("audit", run, "--json").json["scorecard"]
    assert (card["faithful"]["agreement"], card["tone"]["agreement"]) == (1, 0.6)


def test_a_judge_is_not_audited_against_labels_on_another_axis_and_they_can_be_moved(cli, write):
    run = write("run.jsonl", graded(tone=passing(6, 10)))
    said = [{"id": f"t{n}", "rater": "ann", "label": "correct" if n < 5 else "wrong"} for n in range(10)]
    cli("labels", "import", write("said.jsonl", said), "--run", run)
    outcome = cli("audit", run, "--json")
    assert "unlabelled-axis" in outcome.codes and outcome.json["scorecard"]["tone"]["agreement"] is None
    cli("labels", "export", "-o", "labels.csv", "--run", run)
    cli("labels", "import", "labels.csv", "--run", run, "--axis", "tone")
    assert cli("audit", run, "--json").json["scorecard"]["tone"]["agreement"] == 0.9


def test_where_lower_is_better_a_lenient_judge_scores_low(cli, write):
    write("judges.toml", '[axes.rude]\nbetter = "lower"\n')
    run = write("run.jsonl", graded(rude=passing(2, 10)))
    said = [{"id": f"t{n}", "rater": "ann", "rude": "fail" if n < 5 else "pass"} for n in range(10)]
    row = cli("audit", run, "--labels", write("said.jsonl", said), "--json").json["scorecard"]["rude"]
    assert [*figures(row), row["leniency"]] == pytest.approx([0.2, 0.5, 0.7, 0.6, 0.3])


def test_a_sheet_asks_every_axis_beside_its_rubric_and_one_sample_serves_all(cli, write, workspace):
    write("judges.toml", '[axes.kind]\nrubric = "It is kind."\n[axes.tone]\nrubric = "It is warm."\nscale = [1, 4]\n')
    run = write("run.jsonl", graded(kind=passing(80, 100), tone=[4] * 100))
    assert cli("labels", "sheet", run, "--rater", "ann", "-n", "60", "-o", "sheet.csv").status == 0
    with (workspace / "sheet.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert rows[0]["kind: rubric"].startswith("It is kind.")
    with (workspace / "sheet.csv").open("w", encoding="utf-8", newline="") as file:
        filled = csv.DictWriter(file, rows[0])
        filled.writeheader()
        filled.writerows(row | {"kind": "pass", "tone": "3"} for row in rows)
    assert cli("labels", "import", "sheet.csv", "--run", run).status == 0
    card = cli("audit", run, "--json").json["scorecard"]
    assert (card["kind"]["people"], card["tone"]["people"]) == pytest.approx((1, 2 / 3), abs=0.02)


def test_a_judge_that_favours_a_system_on_one_axis_is_found(cli, write):
    runs, said = [], []
    for name, passed in (("a", 30), ("b", 55)):
        rows = [
            row | {"answer": f"{name} {row['answer']}", "judge": "mine"}
            for row in graded(fair=[1] * 60, tone=passing(passed, 60))
        ]
        runs.append(write(f"{name}.jsonl", rows))
        said += [
            {"run": name, "id": f"t{n}", "rater": "ann", "fair": "pass", "tone": "pass" if n < 30 else "fail"}
            for n in range(60)
        ]
    found = cli("audit", *runs, "--labels", write("said.jsonl", said), "--json").json["findings"]
    assert [finding["axis"] for finding in found if finding["code"] == "favours-system"] == ["tone"]


def test_mtrag_gives_its_known_figures(cli, write, data):
    write("judges.toml", "".join(f"[axes.{axis}]\nscale = [1, 4]\n" for axis in MTRAG_AXES))
    files = data / "mtrag"
    command = ["audit", files / "gpt-4o.jsonl", files / "llama-405b.jsonl", "--labels", files / "human.csv", "--json"]
    card = cli(*command).json["scorecard"]
    people = [run["people"] for axis in MTRAG_AXES for run in card[axis]["runs"].values()]
    assert people == pytest.approx([0.7463, 0.7477, 0.834, 0.8368, 0.8868, 0.891, 0.963, 0.9245], abs=1e-4)
    assert [run["score"] for run in card["faithfulness"]["runs"].values()] == pytest.approx([0.756, 0.7386], abs=1e-4)
    judge = card["faithfulness"]
    assert cli(*command, "--axis", "faithfulness").json["pooled"]["kappa"] == judge["kappa"]
    names = ("agreement", "kappa", "false_accept", "false_reject", "leniency", "spearman")
    assert [judge[name] for name in names] == pytest.approx([0.8616, 0.5974, 0.2727, 0.1032, 0.0002, 0.6347], abs=1e-4)


@pytest.mark.slow
@pytest.mark.parametrize("caught", [0.0, 0.7])
def test_intervals_cover_where_one_answer_in_twenty_fails(write, caught):
    """`caught` is the share of the failing answers that the judge fails too."""
    chance = random.Random(7)
    truth = [int(n % 20 > 0) for n in range(400)]
    verdicts = [int(chance.random() > (0.02 if good else caught)) for good in truth]
    run = load_run(write("run.jsonl", graded(policy=verdicts)), axis="policy")
    subjects, wrongly_passed = Subjects(run), np.mean([v for v, good in zip(verdicts, truth, strict=True) if not good])
    labels = {
        item.id: Label(subjects.of(item), "ann", "correct" if good else "wrong", axis="policy")
        for item, good in zip(run.items, truth, strict=True)
    }
    covered = {"score": [], "leniency": [], "false_accept": []}
    for seed in range(100):
        found = audit([run], Labels([labels[key] for key in draw(run, seed=seed).order[:100]]), seed=seed)
        [judge] = found.judges.values()
        intervals = {"score": found.runs[0].estimate.interval, **judge.intervals}
        for name, value in (("score", 0.95), ("leniency", np.mean(verdicts) - 0.95), ("false_accept", wrongly_passed)):
            if interval := intervals.get(name):
                covered[name].append(interval[0] - 1e-9 <= value <= interval[1] + 1e-9)
    assert len(covered["score"]) == 100
    assert min(np.mean(hits) for hits in covered.values()) >= 0.91  # 95%, less the noise of 100 trials


def test_items_that_were_labelled_on_one_axis_are_served_for_the_others(cli, write, workspace):
    run = write("run.jsonl", graded(kind=passing(20, 30), fair=passing(20, 30)))

    def sheet(rater, *options):
        cli("labels", "sheet", run, "--rater", rater, "-n", "5", "-o", f"{rater}.jsonl", *options)
        return [json.loads(line) for line in (workspace / f"{rater}.jsonl").read_text().splitlines()]

    first = sheet("ann", "--axis", "kind")
    cli("labels", "import", write("filled.jsonl", [row | {"kind": "pass"} for row in first]), "--run", run)
    assert [row["id"] for row in sheet("bo")] == [row["id"] for row in first]


def test_a_column_named_for_a_rater_and_an_axis_is_asked_about(cli, write):
    labels = write("labels.csv", "id,ann_kind,bo_kind\nt0,pass,fail\n")
    outcome = cli("labels", "import", labels, "--run", write("run.jsonl", graded(kind=[1, 0])))
    assert outcome.status == 2 and "could be a rater, or labels on kind" in outcome.text
