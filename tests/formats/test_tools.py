"""Each tool's files give the figure that the tool itself reports."""

import csv
from pathlib import Path

import pandas as pd
import pytest

import judges
from judges.formats.format import FORMATS
from tests.support.tool_files import promptfoo, result, saved, sheet, shown


def systems(path):
    return {run.name: judges.show(run).score for run in judges.load_runs(path)}


@pytest.mark.quick
@pytest.mark.parametrize(
    ("name", "format_name", "items", "judged", "score"),
    [
        ("promptfoo.json", "promptfoo", 12, 12, 0.25),
        ("lm-eval-samples.jsonl", "lm-eval", 10, 10, 0),
        ("helm-per-instance-stats.json", "helm", 10, 10, 0.1),
        ("openai-evals.jsonl", "openai-evals", 5, 5, 0.2),
        ("mt-bench.jsonl", "mt-bench", 160, 40, 6.4 / 9),
        ("simpleqa.csv.gz", "simpleqa", 4326, 4326, 338 / 4326),
        ("alpacaeval.json.gz", "alpacaeval", 805, 805, 0.09177964562),
        ("arena-hard.jsonl.gz", "arena-hard", 108, 107, 7.5 / 214),
    ],
)
def test_real_files(data, name, format_name, items, judged, score):
    scores = shown(data / "tools" / name)
    assert (scores.format, scores.items, scores.judged) == (format_name, items, judged)
    assert scores.score == pytest.approx(score)


@pytest.mark.parametrize("name", ["promptfoo-two-prompts.json", "promptfoo-two-prompts.csv"])
def test_promptfoo_prompts_are_systems(data, name):
    assert systems(data / "tools" / name) == {"openai:chat:m1/1": 0.25, "openai:chat:m1/2": 0.25}


def test_promptfoo_scores_the_pass_rate_and_takes_the_reference_from_the_assertion():
    run = judges.load_run(promptfoo(result(1, True), result(2, False)))
    assert (judges.show(run).score, run.items[0].references) == (0.5, ["Oslo"])


def test_promptfoo_errors_of_provider_and_grader_are_no_verdicts():
    down = result(2, False, response=None, gradingResult=None, failureReason=2, error="429")
    ungraded = {"pass": False, "reason": "boom", "metadata": {"graderError": True}}
    unsure = result(3, False, gradingResult={"componentResults": [ungraded, {"pass": True}]})
    wrong_anyway = result(4, False, gradingResult={"componentResults": [ungraded, {"pass": False, "reason": "no"}]})
    scores = shown(promptfoo(result(1, True), down, unsure, wrong_anyway))
    assert (scores.items, scores.judged, scores.score) == (4, 2, 0.5)


def test_promptfoo_repeats_are_seeds_but_one_doubled_test_keeps_its_weight():
    repeated = shown(promptfoo(result(1, True), result(1, False), result(2, True), result(2, True)))
    assert (repeated.items, repeated.seeds.scores) == (2, {"1": 1, "2": 0.5})
    doubled = shown(promptfoo(result(1, True), result(1, True), result(2, False)))
    assert (doubled.items, doubled.score) == (3, pytest.approx(2 / 3))


def test_promptfoo_version_2_tells_two_settings_of_one_provider_apart():
    head = {"vars": ["ask"], "prompts": [{"provider": "a", "display": "p"}] * 2}
    outputs = [{"pass": ok, "text": "why\n---\nBergen", "gradingResult": {"pass": ok}} for ok in (True, False)]
    table = {"head": head, "body": [{"vars": ["city?"], "outputs": outputs}]}
    path = saved({"version": 2, "results": [result(1, True), result(1, False)], "table": table})
    assert systems(path) == {"a/1": 1, "a/2": 0}


def test_promptfoo_older_csv():
    cells = ["[PASS] (1.00)\n\nOslo\n\nPass Reason: ok", "[FAIL] (0.50, f: 0.00)\n\nBergen\n\nFail Reason: no"]
    rows = [["ask", "[a] {{ask}}"], *([n, cell] for n, cell in enumerate([*cells, "[ERROR] (0.00)\n\n429"]))]
    run = judges.load_run(sheet(rows))
    assert [(item.answer, item.score(run.primary)) for item in run.items] == [("Oslo", 1), ("Bergen", 0), (None, None)]


def test_promptfoo_csv_scores_by_status_or_not_at_all():
    rows = [["ask", "[a] {{ask}}", "Status", "Score"], [1, "x", "PASS", 1], [2, "y", "FAIL", 0.5]]
    assert shown(sheet(rows)).score == 0.5
    with pytest.raises(judges.InputError, match="Put the columns back"):
        judges.load_run(sheet([row[::-1] for row in rows]))


def test_a_bare_pass_in_brackets_is_not_promptfoo():
    scores = shown(sheet([["id", "answer", "verdict"], [1, "x", "[PASS]"], [2, "y", "[FAIL]"]]))
    assert (scores.format, scores.score) == ("inferred", 0.5)


def test_map_and_from_overrule_a_format(cli):
    path = promptfoo(result(1, True), result(2, False), result(1, False, "b"), result(2, False, "b"))
    assert shown(f"{path}#a", mapping={"score": "score"}).score == 0.75
    assert shown(f"{path}#a", mapping={"score": "success"}).score == 0.5
    plain = saved([{"id": 1, "answer": "x", "score": 1}], "plain.json")
    assert cli("show", plain, "--json").json["format"] == "inferred"
    assert "no results in the format promptfoo" in cli("show", plain, "--from", "promptfoo").text
    assert "The formats are native, inspect, promptfoo" in cli("show", plain, "--from", "foo").text
    letters = sheet([["question", "response", "grade"], ["a?", "x", "A"], ["b?", "y", "C"]])
    assert cli("show", letters, "--from", "simpleqa", "--json").json["score"] == 0.5
    ragas = sheet([["user_input", "response", "faithfulness"], ["a?", "x", 1]], "ragas.csv")
    assert cli("show", ragas, "--from", "inferred", "--json").json["format"] == "inferred"


@pytest.mark.parametrize("name", [name for name in FORMATS if name not in ("native", "export")])
@pytest.mark.parametrize("document", [[{"a": 1}], {"results": [1], "data": [[]]}, []])
def test_forcing_a_format_on_another_file_is_refused(name, document):
    with pytest.raises(judges.InputError, match=f"no results in the format {name}"):
        judges.load_run(saved(document), format=name)


def test_deepeval_passes_by_its_thresholds_and_a_failed_metric_is_no_verdict():
    def case(n, toxicity, **relevancy):
        metrics = [{"name": "Toxicity", "score": toxicity, "success": toxicity < 0.5}, {"name": "Fit", **relevancy}]
        success = all(metric["success"] for metric in metrics)
        return {"name": f"test_{n}", "input": f"q{n}", "actualOutput": "a", "success": success, "metricsData": metrics}

    cases = [case(1, 0, score=0.7, success=True), case(2, 0.9, score=1, success=True)]
    run = judges.load_run(saved({"testCases": [*cases, case(3, 0, success=False, error="429")]}))
    scores = judges.show(run)
    assert (scores.judged, scores.score, run.items[0].references) == (2, 0.5, [])
    assert scores.other_judges == {"Toxicity": pytest.approx(2 / 3), "Fit": 1}


RAGAS = {
    "user_input": ["a?", "b?"],
    "retrieved_contexts": [["one", "two"], ["three"]],
    "response": ["x", "y"],
    "faithfulness": [1.0, None],
    "context_recall": [0.5, 0.25],
    "polite": [1, 0],
    "latency": [0.2, 0.4],
}


@pytest.mark.parametrize("method", ["csv", "json", "parquet"])
def test_ragas_metrics_are_judges_in_any_container(method):
    getattr(pd.DataFrame(RAGAS), f"to_{method}")(f"run.{method}")
    run = judges.load_run(f"run.{method}")
    scores = judges.show(run)
    assert (scores.name, scores.format, scores.score, run.items[0].context) == ("run", "ragas", None, "one\ntwo")
    assert scores.other_judges == {"faithfulness": 1, "context_recall": 0.375, "polite": 0.5}


def test_a_damaged_parquet_file_is_refused():
    Path("run.parquet").write_bytes(pd.DataFrame(RAGAS).to_parquet()[:-20])
    with pytest.raises(judges.InputError, match="cut short"):
        judges.load_run("run.parquet")


def test_ragas_keeps_setups_apart_and_drops_a_row_of_means():
    rows = [[setup, q, "x", score] for setup, score in (("dense", 1), ("hybrid", 0.5)) for q in ("a?", "b?")]
    path = sheet([["retriever", "user_input", "response", "faithfulness"], *rows, ["", "Average", "", 0.75]])
    assert systems(path) == {"dense": 1, "hybrid": 0.5}


def test_a_metric_with_a_broken_cell_is_named():
    rows = [["a?", "x", "#DIV/0!", 1], ["b?", "y", 1, 0]]
    scores = shown(sheet([["user_input", "response", "faithfulness", "context_recall"], *rows]))
    assert (scores.format, scores.score, scores.other_judges) == ("ragas", None, {"context_recall": 0.5})
    assert any('faithfulness (it holds "#DIV/0!")' in note for note in scores.notes)


def test_a_users_own_verdict_beside_ragas_metrics_stays_the_score():
    scores = shown(sheet([["user_input", "response", "faithfulness", "correct"], ["a?", "x", 1, "no"]]))
    assert (scores.format, scores.score) == ("inferred", 0)


@pytest.mark.parametrize("names", [("strict", "loose"), ("filter-1", "filter-2")])
def test_lm_eval_never_pools_its_filters(names):
    rows = [
        {"doc_id": n, "doc": {"question": f"q{n}"}, "target": "So\n#### 4", "resps": [["It is 4"]]}
        | {"filtered_resps": ["4"], "exact_match": float(n < passes)}
        | ({"filter": name, "metrics": ["exact_match"]} if name.isalpha() else {})
        for name, passes in zip(names, (0, 3), strict=True)
        for n in range(4)
    ]
    path = saved(rows, "run.jsonl")
    run = judges.load_run(path)
    assert (len(run.items), run.primary, run.items[0].references) == (4, None, ["4"])
    assert judges.show(run).other_judges == dict(zip(names, (0, 0.75), strict=True))
    assert shown(path, mapping={"score": "exact_match"}).score is None


def test_lm_eval_multiple_choice_answers_with_the_likeliest_choice():
    arguments = {f"gen_args_{n}": {"arg_0": "Sky?", "arg_1": choice} for n, choice in enumerate([" red", " blue"])}
    responses = [[["-9.5", "False"]], [["-1.5", "True"]]]
    row = {"doc_id": 0, "doc": {}, "target": "1", "arguments": arguments, "resps": responses, "filtered_resps": []}
    run = judges.load_run(saved([row | {"acc": 1.0, "perplexity": -1.5, "bleu": ["a", "b"]}], "run.jsonl"))
    assert (run.items[0].answer, run.items[0].references, list(run.judges)) == ("blue", ["blue"], ["acc"])


@pytest.mark.parametrize(("other", "score"), [("exact_match", 1), ("acc_norm", None)])
def test_lm_eval_accuracy_is_the_headline_unless_it_has_a_rival(other, score):
    row = {"doc_id": 0, "doc": {}, "resps": [["x"]], "filtered_resps": ["x"], "acc": 1, other: 0}
    assert shown(saved([row], "run.jsonl")).score == score


def test_lm_eval_tasks_in_a_folder_are_never_pooled():
    Path("run").mkdir()
    for task, score in (("arc_easy", 1), ("arc_challenge", 0)):
        row = {"doc_id": 0, "doc": {"question": task}, "resps": [["x"]], "filtered_resps": ["x"], "acc": score}
        saved([row], f"run/samples_{task}_2025-01-01T00-00-00.jsonl")
    assert {run.config["variant"]: judges.show(run).score for run in judges.load_runs("run")} == {
        "arc_easy": 1,
        "arc_challenge": 0,
    }


def test_models_that_a_tool_compared_are_comparable(cli):
    path = promptfoo(result(1, True), result(2, False), result(1, False, "b"), result(2, False, "b"))
    assert [system["comparable"] for system in cli("rank", path, "--json").json["systems"]] == [True, True]


def test_openai_evals_model_graded():
    rows = [{"spec": {"completion_fns": ["m", "grader"], "run_id": "R"}}]
    for n, (choice, score) in enumerate([("Y", 1.0), ("N", 0.0), ("__invalid__", 0.0)]):
        events = [("sampling", {"prompt": f"q{n}", "sampled": [text]}) for text in ("mine", choice)]
        events.append(("metrics", {"choice": choice, "score": score}))
        rows += [{"run_id": "R", "event_id": 0, "sample_id": f"s.{n}", "type": t, "data": d} for t, d in events]
    run = judges.load_run(saved(rows, "run.jsonl"))
    scores = judges.show(run)
    assert (scores.items, scores.judged, scores.score, scores.judge.name) == (3, 2, 0.5, "grader")
    assert run.items[0].answer == "mine"


def test_simpleqa_report_of_all_results():
    page = "<p>Correct Answer: A &amp; B</p>\n<p>Extracted Answer: x</p>\n<p>Score: {}</p>"
    chats = [[{"role": "user", "content": q}, {"role": "assistant", "content": "x"}] for q in "ab"]
    metrics = {"is_correct": 0.5, "is_incorrect": 0, "is_not_attempted": 0.5}
    report = {"score": 0.5, "metrics": metrics, "htmls": [page.format(True), page.format(False)], "convos": chats}
    run = judges.load_run(saved(report))
    assert (judges.show(run).score, run.items[0].references) == (0.5, ["A & B"])
    assert "100.0% correct of those attempted, F-score 66.7%" in run.source.notes[0]


def test_letters_alone_are_not_simpleqa():
    path = sheet([["question", "answer", "grade"], ["a?", "x", "A"], ["b?", "y", "B"]])
    with pytest.raises(judges.InputError, match="not a verdict"):
        judges.load_run(path)


def test_a_helm_folder_joins_texts_and_statistics():
    def stats(n, **means):
        listed = [{"name": {"name": name, "split": "test"}, "mean": mean} for name, mean in means.items()]
        return {"instance_id": f"id{n}", "train_trial_index": 0, "stats": listed}

    def state(n):
        references = [{"output": {"text": "Oslo"}, "tags": ["correct"]}, {"output": {"text": "Rome"}, "tags": []}]
        instance = {"id": f"id{n}", "input": {"text": f"q{n}"}, "references": references}
        return {"instance": instance, "train_trial_index": 0, "result": {"completions": [{"text": "Oslo"}]}}

    Path("run").mkdir()
    rows = [stats(1, exact_match=1, num_bytes=1), stats(2, exact_match=0), stats(1, f1_score=1), stats(2, f1_score=0.5)]
    saved([*rows, stats(1, exact_match=0) | {"perturbation": {"name": "typos"}}], "run/per_instance_stats.json")
    saved({"adapter_spec": {"model": "m"}, "request_states": [state(1), state(2)]}, "run/scenario_state.json")
    saved([{"name": {"name": "exact_match"}, "sum_squared": 1, "mean": 0.5}], "run/stats.json")
    run = judges.load_run("run")
    assert (run.primary, judges.show(run).other_judges) == (None, {"exact_match": 0.5, "f1_score": 0.75})
    assert (run.items[0].answer, run.items[0].references, run.config["system"]) == ("Oslo", ["Oslo"], "m")


def test_mlflow_reads_its_judge_on_its_own_scale_and_no_readability_grade(cli):
    columns = ["inputs", "outputs", "ari_grade_level/v1/score", "answer_correctness/v1/score"]
    path = saved({"columns": columns, "data": [["a?", "x", 0.5, 5], ["b?", "y", 0.7, 2], ["c?", "z", 0.1, None]]})
    scores = cli("show", path, "--json").json
    assert (scores["judged"], scores["score"], scores["other_judges"]) == (2, 0.625, {})
    assert "3.5 of 5" in cli("show", path).text


def test_mlflow_asks_for_the_scale_of_a_custom_judge():
    path = saved({"columns": ["inputs", "outputs", "tone/v1/score"], "data": [["a?", "x", 3], ["b?", "y", 2]]})
    with pytest.raises(judges.InputError, match="--scale"):
        judges.load_run(path)
    assert shown(path, scale=(1, 3)).score == 0.75


def test_mt_bench_gives_its_own_mean_with_a_rating_below_the_scale(cli):
    prompt = "[Question]\nWhy?\n\n[The Start of Assistant's Answer]\nBecause.\n[The End of Assistant's Answer]"
    common = {"model": "m", "judge": ["j", "single-v1"], "user_prompt": prompt, "judgment": "…"}
    ratings = {(1, 1): 10, (1, 2): 0, (2, 1): 8, (2, 2): -1}
    path = saved([common | {"question_id": q, "turn": t, "score": s} for (q, t), s in ratings.items()], "run.jsonl")
    assert cli("export", path, "-o", "native.json").status == 0
    for scores in (shown(path), shown("native.json")):
        assert (scores.judged, scores.score, scores.own_scale.score) == (3, pytest.approx(5 / 9), pytest.approx(6))
    assert (shown(path, scale=(0, 10)).score, judges.load_run(path).items[0].answer) == (pytest.approx(0.6), "Because.")
    assert "6 of 10" in cli("rank", path).text


def trace(n, *scores):
    texts = {"input": {"messages": [{"role": "user", "content": f"q{n}?"}]}, "output": f"answer {n}"}
    return {"id": f"t{n}", "timestamp": "2025-01-01T00:00:00Z", "htmlPath": "/", **texts, "scores": list(scores)}


def test_langfuse_scores_are_judges_and_people_are_labels(cli):
    def score(value, source="EVAL", **more):
        return {"name": "correctness", "value": value, "source": source, "traceId": "t"} | more

    wrong = score(1, "ANNOTATION", stringValue="incorrect", authorUserId="ana")
    path = saved({"data": [trace(1, score(1), wrong), trace(2, score(0.5)), trace(3)]})
    run = judges.load_run(path)
    scores = judges.show(run)
    assert (scores.items, scores.judged, scores.score, run.items[0].question) == (3, 2, 0.75, "q1?")
    assert cli("labels", "import", path, "--run", path).status == 0
    assert exported(cli) == [("t1", "ana", "wrong", "")]


def test_langfuse_table_export():
    heading = ["id", "timestamp", "bookmarked", "input", "output", "tags", "helpful", "user-feedback"]
    rows = [
        [f"t{n}", "2025", "false", "q?", "a", "[]", cell, "[1]"] for n, cell in enumerate(["[1,0.5]", "[0.25]", ""])
    ]
    scores = shown(sheet([heading, *rows]))
    assert (scores.judged, scores.score, scores.other_judges) == (2, 0.5, {})


def exported(cli):
    assert cli("labels", "export", "-o", "labels.csv").status == 0
    with Path("labels.csv").open(encoding="utf-8-sig", newline="") as stream:
        return sorted((row["id"], row["rater"], row["label"], row["axis"]) for row in csv.DictReader(stream))


def annotated(n, who, cancelled=False, **controls):
    results = [
        {"from_name": name, "type": kind, "value": {kind: value if kind == "rating" else [value]}}
        for name, value in controls.items()
        for kind in ["rating" if isinstance(value, int) else "choices"]
    ]
    annotation = {"completed_by": who, "was_cancelled": cancelled, "result": results}
    return {"id": 9 - n, "data": {"question": f"q{n}?", "answer": f"a{n}"}, "annotations": [annotation]}


@pytest.fixture
def labelled():
    return saved([{"id": n, "question": f"q{n}?", "answer": f"a{n}", "score": 1} for n in range(10)], "run.jsonl")


def test_label_studio_export(cli, labelled):
    tasks = [annotated(1, 7, verdict="Correct", fluent="No", tone=1), annotated(2, {"email": "bo@x"}, verdict="Wrong")]
    said = cli("labels", "import", saved([*tasks, annotated(3, 7, cancelled=True)], "export.json"), "--run", labelled)
    assert "1 skipped annotation" in said.text
    assert "Not read: fluent" in said.text
    assert exported(cli) == [("1", "user 7", "1", "tone"), ("1", "user 7", "correct", ""), ("2", "bo@x", "wrong", "")]


def test_label_studio_with_two_possible_decisions_is_refused(cli, labelled):
    refused = cli("labels", "import", saved([annotated(1, 7, safe="Yes", fluent="No")]), "--run", labelled)
    assert (refused.status, "safe and fluent could each be" in refused.text) == (2, True)
