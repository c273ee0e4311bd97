"""What a tool's own rules say of its files: which values are verdicts, what they weigh, and whether all are there."""

import json
from pathlib import Path

import numpy as np
import pytest

import judges
from judges.stats import weighted_difference, weighted_interval, weighted_mean
from tests.support.tool_files import promptfoo, result, saved, sheet, shown


@pytest.fixture
def files(cases):
    return cases / "formats"


def codes(scores):
    return {finding.code for finding in scores.findings}


def test_mlflow_expectations_are_no_verdicts(files):
    scores = shown(files / "mlflow-expectation.csv")
    assert (scores.score, scores.other_judges) == (pytest.approx(0.3), {})
    assert any("is_correct" in note for note in scores.notes)


def feedback(name, value, source="LLM_JUDGE"):
    return {"assessment_name": name, "source": {"source_type": source}, "feedback": {"value": value}}


def test_mlflow_tells_a_scorer_from_an_expectation_and_from_people():
    facts = {"assessment_name": "expected_facts", "expectation": {"value": ["Oslo", "May"]}}
    overruled = [feedback("guidelines", "no"), feedback("guidelines", "yes", "HUMAN"), feedback("liked", True, "HUMAN")]
    rows = [
        {"trace_id": f"t{n}", "request": f"q{n}?", "response": "Oslo", "assessments": [facts, *own]}
        | {"guidelines/value": "yes", "liked/value": True, "expected_facts/value": ["Oslo", "May"]}
        | {"trace_metadata": {"mlflow.user": "ana"}}
        for n, own in enumerate([overruled, [feedback("guidelines", "yes")]])
    ]
    run = judges.load_run(saved(rows))
    assert (list(run.judges), judges.show(run).score) == (["guidelines"], 0.5)
    assert (run.items[0].requires, run.items[0].references, run.items[0].group) == (["Oslo", "May"], [], None)


def test_inspect_reports_the_key_that_its_log_does(files):
    scores = shown(files / "inspect-dict-counts.json")
    assert (scores.score, list(scores.scorecard)) == (0.4, ["Solved"])
    assert any("Steps Passed and Steps" in note for note in scores.notes)


def inspect_log(values, results, **more):
    samples = [
        {"id": n, "epoch": epoch, "input": f"q{n}?", "output": {"completion": "x"}, "scores": {"s": {"value": value}}}
        for n, epochs in enumerate(values)
        for epoch, value in enumerate(epochs, start=1)
    ]
    scores = [
        {"scorer": "s", "name": name, "reducer": reducer, "metrics": {"accuracy": {"value": figure}}}
        for name, reducer, figure in results
    ]
    return saved({"eval": {"task": "t"}, "plan": {}, "results": {"scores": scores, **more}, "samples": samples})


@pytest.mark.parametrize("reducers", [["mean", "max"], ["max", "mean"], ["max"]])
def test_inspect_checks_only_the_mean_of_epochs_against_the_items(reducers):
    figures = {"mean": 0.25, "max": 0.5}
    scores = shown(inspect_log(["CI", "II"], [("s", reducer, figures[reducer]) for reducer in reducers]))
    assert (scores.score, "headline-mismatch" in codes(scores)) == (0.25, False)
    assert any("max (50.0%)" in note for note in scores.notes)


def test_inspect_still_finds_a_mean_that_the_items_do_not_give():
    assert "headline-mismatch" in codes(shown(inspect_log(["CI", "II"], [("s", "mean", 0.9), ("s", "max", 0.25)])))


def test_inspect_takes_the_declared_headline_and_never_a_count():
    values = [[{"steps": 3, "solved": "C"}], [{"steps": 1, "solved": "I"}]]
    results = [("steps", None, 2), ("solved", None, 0.5)]
    assert shown(inspect_log(values, results)).score is None
    assert shown(inspect_log(values, results, headline={"scorer": "s", "score": "solved"})).score == 0.5


def test_promptfoo_weights_in_a_real_file(data):
    scores = shown(data / "tools" / "promptfoo-weights.json")
    assert scores.scorecard["Facts"].score == scores.other_judges["Facts"] == pytest.approx(2 / 3)


def weighed(test, score, weight, provider="a"):
    grading = {"pass": score == 1, "namedScoreWeights": {"Facts": weight}}
    return result(test, score == 1, provider, namedScores={"Facts": score}, gradingResult=grading)


def test_promptfoo_weights_reach_every_command(cli):
    scores = {"a": (0.75, 1, 0, 1), "b": (1, 0, 0, 0)}
    path = promptfoo(*(weighed(n, own[n], w, name) for name, own in scores.items() for n, w in enumerate((4, 1, 1, 0))))
    assert cli("export", f"{path}#a", "-o", "native.json").status == 0
    assert shown("native.json", axis="Facts").score == pytest.approx(2 / 3)
    gap = cli("compare", f"{path}#a", f"{path}#b", "--json").json["scorecard"]["Facts"]
    assert (gap["a"], gap["b"], gap["gap"]) == pytest.approx((2 / 3, 2 / 3, 0))
    ranked = cli("rank", path, "--axis", "Facts", "--json").json["systems"]
    assert [system["score"] for system in ranked] == pytest.approx([2 / 3, 2 / 3])


def test_promptfoo_without_stated_weights_has_sums_of_assertions():
    parts = [{"pass": passed, "assertion": {"metric": "Facts"}} for passed in (True, False)]
    two = result(1, False, namedScores={"Facts": 1}, gradingResult={"componentResults": parts})
    scores = shown(promptfoo(two, result(2, True, namedScores={"Facts": 1})))
    assert scores.scorecard["Facts"].score == pytest.approx(2 / 3)


@pytest.mark.slow
@pytest.mark.parametrize("size", [10, 100])
def test_weighted_intervals_cover(size):
    random, trials, scores_held, gaps_held = np.random.default_rng(0), 1000, 0, 0
    for _ in range(trials):
        weights = random.choice([1.0, 2.0, 8.0], size).tolist()
        a, b = ((random.random(size) < share).astype(float) for share in (0.6, 0.8))
        low, high = weighted_interval(weighted_mean(a.tolist(), weights), weights)
        scores_held += low <= 0.6 <= high
        low, high = weighted_difference((b - a).tolist(), weights, range(size)).interval
        gaps_held += low <= 0.2 <= high
    assert min(scores_held, gaps_held) >= 0.93 * trials


def test_promptfoo_tests_without_variables_are_shared_by_the_prompts(cli, files):
    path = files / "promptfoo-no-vars.json"
    ranked = cli("rank", path, "--json")
    assert [system["score"] for system in ranked.json["systems"]] == pytest.approx([2 / 3, 1 / 3])
    assert not ranked.codes & {"item-mismatch", "identical-flips"}
    assert cli("compare", f"{path}#mock/long", f"{path}#mock/short", "--json").json["shared"] == 3


def test_ragas_metrics_in_any_order(files):
    scorecard = shown(files / "ragas-order.jsonl").scorecard
    assert {name: row.score for name, row in scorecard.items()} == pytest.approx(
        {"bleu_score": 0.3, "exact_match": 0.5, "faithfulness": 0.9, "rouge_score(mode=fmeasure)": 0.5}
    )


def test_ragas_leaves_no_column_of_figures_unmentioned():
    heading = ["hops", "user_input", "response", "polite", "depth", "faithfulness", "latency"]
    scores = shown(sheet([heading, [1, "a?", "x", 1, 4, 1, 0.2], [2, "b?", "y", 0, 2, 1, 0.4]]))
    assert list(scores.scorecard) == ["polite", "faithfulness"]
    unread = " ".join(note for note in scores.notes if note.startswith("Not read"))
    assert all(name in unread for name in ("hops", "depth", "latency"))
    scaled = shown("run.csv", scale=(1, 5)).scorecard
    assert {name: row.score for name, row in scaled.items()} == {"polite": 0.5, "depth": 0.5, "faithfulness": 1}


def test_one_page_of_an_export_is_partial_in_every_command(cli, files):
    page = files / "langfuse-page-1.json"
    Path("other.json").write_bytes(page.read_bytes())
    for command in (["show", page], ["compare", page, "other.json"], ["rank", page, "other.json"]):
        assert "partial-file" in cli(*command, "--json").codes
    assert "1 of 8 pages" in cli("show", page).text


def score(trace, name, value, **more):
    return {"name": name, "value": value, "source": "EVAL", "subject": {"kind": "trace", "id": trace}} | more


@pytest.mark.parametrize(
    "metas",
    [[{"page": 1, "totalPages": 2}, {"page": 2, "totalPages": 2}], [{"limit": 3, "cursor": "abc"}, {"limit": 3}]],
)
def test_all_pages_in_a_folder_are_one_whole_run(metas):
    values = {"correctness": (1, 0, 0), "tone": (1, 1, 0)}
    scores = [score(f"t{n}", name, own[n]) for n in range(3) for name, own in values.items()]
    Path("run").mkdir()
    saved({"data": scores[:3], "meta": metas[0]}, "run/1.json")
    assert "partial-file" in codes(shown("run"))
    saved({"data": scores[3:], "meta": metas[1]}, "run/2.json")
    whole = shown("run")
    assert (whole.items, whole.seeds, "partial-file" in codes(whole)) == (3, None, False)
    assert (whole.score, whole.other_judges) == (pytest.approx(1 / 3), {"tone": pytest.approx(2 / 3)})


def test_a_copy_of_a_page_is_no_further_page():
    Path("run").mkdir()
    for name in ("1", "1 copy"):
        saved({"data": [score("t", "tone", 1)], "meta": {"page": 1, "totalPages": 2}}, f"run/{name}.json")
    assert "partial-file" in codes(shown("run"))


def test_langfuse_source_outweighs_a_name(files):
    assert shown(files / "langfuse-username.json").score == 0.6
    assert shown(saved({"data": [score("t", "human-like", 1)]})).score == 1


def test_langfuse_scores_of_sessions_are_no_items():
    of_session = score("s", "tone", 0, subject={"kind": "session", "id": "s"})
    scores = shown(saved({"data": [score("t", "tone", 1), of_session]}))
    assert (scores.items, scores.score) == (1, 1)
    assert any("Left out 1 score" in note for note in scores.notes)


def test_langfuse_says_which_fields_an_export_lacks(cli, files):
    core = cli("show", files / "langfuse-v3-core.json")
    assert (core.status, "fields=subject" in core.text) == (2, True)
    run = files / "langfuse-no-author-run.jsonl"
    nameless = cli("labels", "import", files / "langfuse-no-author.json", "--run", run, "--rater", "ana")
    assert (nameless.status, "fields=annotation" in nameless.text) == (2, True)


def test_langfuse_experiments_are_systems_with_references(files):
    path = files / "langfuse-experiment-items.json"
    run = judges.load_run(path)
    assert (judges.show(run).score, run.items[0].id, run.items[0].references) == (0.6, "t0", ["locker 0"])
    items = json.loads(path.read_text(encoding="utf-8"))["data"]
    again = [item | {"traceId": f"{item['traceId']}b", "experimentName": "next"} for item in items]
    assert [run.name for run in judges.load_runs(saved({"data": items + again}))] == ["run", "next"]


def test_lm_eval_answers_with_the_choice_of_the_reported_metric(cli, files):
    path = files / "lm-eval-acc-norm.jsonl"
    run = judges.load_run(path)
    assert [run.under(name).items[0].answer for name in ("acc", "acc_norm")] == ["no", "a much longer choice"]
    assert judges.load_run(path, mapping={"score": "acc_norm"}).items[0].answer == "a much longer choice"
    assert cli("export", path, "-o", "native.json").status == 0
    for file in (path, "native.json"):
        for option in ("--judge", "--axis"):
            outcome = cli("show", file, option, "acc_norm", "--json")
            assert (outcome.json["f1"], "unsupported-passes" in outcome.codes) == (1, False)


def test_deepeval_flaky_metrics_decide_nothing():
    metrics = [{"name": "Tone", "success": False, "flaky": True}, {"name": "Fit", "success": False, "error": "429"}]
    case = {"input": "q", "actualOutput": "a", "success": False, "metricsData": metrics}
    assert shown(saved({"testCases": [case]})).judged == 0
