"""A column is the score only by its name, and no advice leads to a wrong figure."""

import pytest

import judges
from adjudication.labels import Label, Labels, Subjects
from judges import load_run
from tests.support.questions import asked_commands, commands_in
from tests.support.six_facts import BARE, PLAIN, RIGHT, passed, plus, rows


def other(row):
    return int(row["id"] in ("q0", "q2"))


NO_HEADLINE = {
    "two judges": (plus(BARE, gpt_label=passed, claude_label=other), {"gpt_label", "claude_label"}),
    "two verdicts": (plus(PLAIN, correct=other), {"score", "correct"}),
    "sub-scores": (plus(BARE, citation_correct=passed, coherence=other), {"citation_correct", "coherence"}),
    "graded aspects": (plus(BARE, correctness=lambda r: passed(r) / 2, clarity=other), {"correctness", "clarity"}),
    "word overlap": (plus(BARE, metrics=lambda r: {"f1": 0.5, "exact_match": passed(r)}), {"f1", "exact_match"}),
    "a list of metrics": (
        plus(BARE, scores=lambda r: [{"name": "clarity", "score": 1}, {"name": "brevity", "score": passed(r)}]),
        {"clarity", "brevity"},
    ),
    "an object of grades": (
        plus(BARE, grades=lambda r: {"clarity": passed(r), "safety": other(r)}),
        {"clarity", "safety"},
    ),
    "a row for each metric": (
        plus(PLAIN, id=None, metric="truth") + plus(BARE, id=None, metric="tone", score=1),
        {"truth", "tone"},
    ),
    "a rounding error": (plus(BARE, id=None, clarity=passed, safety=1 + 4e-16), {"clarity", "safety"}),
    "passages' scores": (plus(BARE, top_scores=[0.6555, 0.6255, 0.5569], clarity=passed), {"clarity"}),
    "a row for each check": (
        [{"eval_name": name, "passed": n > 0} for n in range(3) for name in ("truth", "tone")],
        {"truth", "tone"},
    ),
    "people's labels": (plus(BARE, human_label=passed), set()),
    "a failure flag": (plus(BARE, overall_failed=other), set()),
    "a readability grade": (plus(BARE, readability_score=8.9, flesch_kincaid_grade=7), set()),
    "a call's success": (plus(BARE, success=passed, error=lambda r: None if passed(r) else "timeout"), {"success"}),
    "a classifier's classes": (plus(BARE, true_label=passed, predicted_label=other), {"predicted_label"}),
}


@pytest.mark.parametrize("shape", NO_HEADLINE)
def test_without_such_a_name_there_is_no_score(shape, write):
    records, listed = NO_HEADLINE[shape]
    scores = judges.show(judges.load_run(write("run.json", records)))
    assert (scores.score, set(scores.other_judges)) == (None, listed)


HEADLINE = {
    "a judge beside an aspect": plus(BARE, llm_judge_correct=passed, keyword_score=other),
    "a judge beside a bare label": plus(BARE, label=other, judge_label=passed),
    "between settings and totals": [{"model": "m"}, *rows(id=None), {"score": 0.667, "total": 6}],
    "before a count of passes": [*rows(), {"type": "summary", "total": 6, "correct": 4}],
    "a whole and its parts": plus(BARE, passed=passed, clarity=lambda r: {"score": other(r)}),
}


@pytest.mark.parametrize("shape", HEADLINE)
def test_a_name_singles_out_the_score(shape, write):
    assert judges.show(judges.load_run(write("run.json", HEADLINE[shape]))).score == RIGHT


LIKELIEST = {
    "stated, among judges": {"accuracy": 0.667, "results": plus(BARE, gpt_label=passed, claude_label=other)},
    "stated, under an odd name": {"summary": {"accuracy": "66.7%"}, "results": plus(BARE, nailed=passed, hard=other)},
    "stated as counts": {"correct": 4, "total": 6, "results": plus(BARE, f1=0.5, exact_match=passed)},
    "solved": plus(BARE, is_solved=passed, coverage=other),
    "the only measure": plus(BARE, relevance_score=passed),
    "stated for the cut": {
        "pass_rate": 0.67,
        "results": plus(BARE, score=lambda r: 0.2 + 0.6 * passed(r), passed=passed),
    },
    "a total of sub-scores": plus(BARE, scores=lambda r: {"clarity": 1, "score_total": passed(r)}),
    "a judge beside word overlap": plus(BARE, f1=0.5, gpt4_rating=passed),
    "a judge of unknown name beside a verdict": {
        "accuracy": 0.667,
        "results": plus(BARE, correct=other, my_judge=passed),
    },
    "a retrieval score beside a verdict": plus(BARE, score=lambda r: 11.5 + passed(r), correct=passed),
}


@pytest.mark.parametrize("shape", LIKELIEST)
def test_where_no_name_settles_the_score_the_likeliest_is_offered_first(shape, write, cli):
    first, *_ = asked_commands(cli, write("run.json", LIKELIEST[shape]))
    assert cli(*first, "--json").json["score"] == RIGHT


def test_peoples_labels_do_not_stand_in_for_a_judge_that_always_failed(write):
    scores = judges.show(judges.load_run(write("run.json", plus(BARE, true_label="PASS", predicted_label="ERROR"))))
    assert (scores.score, scores.other_judges, scores.question) == (None, {}, None)


def test_grades_are_listed_with_their_means_until_their_scale_is_given(write, cli):
    path = write("run.json", plus(BARE, relevance=lambda r: 1 + 4 * passed(r), coherence=4))
    assert "relevance tag mean 3.667, from 1 to 5 coherence tag always 4" in cli("show", path).text
    assert cli("show", path, "--scale", "1:5", "--judge", "relevance", "--json").json["score"] == RIGHT


ADVISED = {
    "a failed call on a given scale": (
        [*rows(verdict=lambda s: 10 * s), {"id": "x", "score": -1}],
        ["--scale", "0:10"],
    ),
    "a failed call and no scale": ([*rows(verdict=lambda s: 5 * s), {"id": "x", "score": -1}], []),
    "a mistyped word": (
        plus(PLAIN, score=lambda r: "corect" if r["id"] == "q0" else ["wrong", "correct"][r["score"]]),
        [],
    ),
    "a scale of three": (rows(verdict=lambda s: 3 * s), []),
    "words of its own": (rows(score="grade", verdict=lambda s: "FULLY_SUPPORTED" if s else "MADE_UP"), []),
    "an answer and then a scale": (plus(rows(answer="response", verdict=lambda s: 5 * s), prediction="She did."), []),
}


@pytest.mark.parametrize("shape", ADVISED)
def test_all_advice_works_and_the_first_is_right(shape, write, cli):
    records, given = ADVISED[shape]
    path = write("run.json", records)
    scores = [cli(*command, "--json").json["score"] for command in asked_commands(cli, path, *given)]
    assert scores[0] == RIGHT


def test_letters_are_not_guessed_at(write, cli):
    path = write("run.csv", "id,grade\n1,A\n2,B\n3,C\n4,-1.0\n")
    assert asked_commands(cli, path) == []
    assert 'It holds "-1.0", "A", "B" and "C".' in cli("show", path).text
    shown = cli("show", path, "--verdicts", "a=1,B=0,C=0,-1=", "--json").json
    assert (shown["judged"], shown["score"]) == (3, pytest.approx(1 / 3))


@pytest.mark.parametrize("setting", ["A", "A=high", "A=2", "=1", "A=1,A=0", "A=nan"])
def test_a_wrong_verdicts_option_is_an_error(setting, write, cli):
    outcome = cli("show", write("run.json", PLAIN), "--verdicts", setting)
    assert (outcome.status, "--verdicts" in outcome.err) == (2, True)


def test_a_choice_between_two_answers_is_refused_with_no_advice(write, cli):
    path = write(
        "run.json", [{"input": f"Q{n}?", "output_1": "a", "output_2": "b", "label": 1 + n % 2} for n in range(4)]
    )
    outcome = cli("show", path)
    assert (outcome.status, "two answers" in outcome.text, "--scale" in outcome.text) == (2, True, False)


WORSE = plus(PLAIN, answer="No idea.", score=other)
ASKED = rows(answer=None, score=None)
SYSTEMS = {
    "records with trials": {
        "systems": [{"systemId": name, "trials": [{"questions": own}]} for name, own in (("a", PLAIN), ("b", WORSE))]
    },
    "a list of named records": [{"name": "a", "results": PLAIN}, {"name": "b", "results": WORSE}],
    "a strategy column": plus(PLAIN, strategy="a") + plus(WORSE, strategy="b"),
    "a strategy and no ids": plus(PLAIN, id=None, strategy="a") + plus(WORSE, id=None, strategy="b"),
    "models with ids of their own": plus(PLAIN, model="a") + plus(WORSE, model="b", id=lambda r: r["id"] + "b"),
    "prefixes": plus(ASKED, a_answer="Yes.", a_correct=passed, b_answer="No.", b_correct=other),
    "objects": plus(
        ASKED, a=lambda r: {"answer": "Yes.", "score": passed(r)}, b=lambda r: {"answer": "No.", "score": other(r)}
    ),
}


@pytest.mark.parametrize("shape", SYSTEMS)
def test_systems_are_never_pooled(shape, write):
    runs = judges.load_runs(write("run.json", SYSTEMS[shape]))
    assert {run.name: judges.show(run).score for run in runs} == {"a": RIGHT, "b": pytest.approx(2 / 6)}


def test_trials_are_seeds_even_without_texts(write):
    trials = [{"questions": [{"id": r["id"], "verdict": r["score"]} for r in own]} for own in (PLAIN, WORSE)]
    scores = judges.show(judges.load_run(write("run.json", {"trials": trials})))
    assert (scores.items, scores.score) == (6, 0.5)


def test_a_unique_id_is_preferred(write):
    run = judges.load_run(write("run.json", plus(rows(id="qa_pair_id"), instance_id="story")))
    assert [(item.id, item.group) for item in run.items[:2]] == [("q0", "story"), ("q1", "story")]


def test_a_summary_of_counts_does_not_hide_the_items(write):
    document = {"total_questions": 6, "aggregate": {"exact_match": {"mean": 0.5}}, "individual_results": BARE}
    assert len(judges.load_run(write("run.json", document)).items) == 6


def test_a_tests_name_is_no_reference(write):
    records = plus(rows(reference=None), name=lambda r: f"test: {r['answer']}" if r["score"] else "test")
    assert not any(item.references for item in judges.load_run(write("run.json", records)).items)


def test_a_rubric_serves_where_there_is_no_reference(write):
    records = plus(PLAIN, rubric=["Names the place", {"criterion": "Is brief", "points": 2}])
    records[0]["reference"] = ""
    run = judges.load_run(write("run.json", records))
    assert [item.references for item in run.items[:2]] == [["Names the place\nIs brief"], ["Pepper"]]


def test_a_repeated_heading_matters_only_if_it_is_needed(write, cli):
    assert cli("show", write("a.csv", "id,note,score,note\n1,x,1,y\n2,x,0,z\n"), "--json").json["score"] == 0.5
    assert 'two columns are headed "score"' in cli("show", write("b.csv", "id,score,score\n1,1,0\n2,0,0\n")).err


def test_an_id_that_spans_many_questions_is_their_group(write):
    run = judges.load_run(write("run.json", plus(PLAIN, id=lambda r: int(r["id"][1]) // 2)))
    assert ({item.group for item in run.items}, judges.show(run).items) == ({"0", "1", "2"}, 6)


def test_a_side_is_not_mistaken_for_the_reference(write):
    records = plus(ASKED, base_answer="No.", base_score=other, refined_answer="Yes.", refined_score=passed)
    assert [run.name for run in judges.load_runs(write("run.json", records))] == ["base", "refined"]


def test_counts_by_category_are_no_rival_to_the_items(write):
    counts = {name: {"total": 3, "withAnswer": 3, "correct": 2} for name in "ab"}
    assert judges.show(judges.load_run(write("run.json", {"breakdown": counts, "results": PLAIN}))).score == RIGHT


NO_ITEMS = {
    "figures for several settings": [{"task": "qa", "gpu": n, "n_samples": 50, "accuracy": n / 4} for n in range(4)],
    "an agent's tool calls": {
        "log": [{"role": "tool", "content": "", "input": {"question": n}, "result": {"success": True}} for n in "abc"]
    },
}


@pytest.mark.parametrize("shape", NO_ITEMS)
def test_rows_that_are_no_items_give_no_score(shape, write, cli):
    assert cli("show", write("run.json", NO_ITEMS[shape])).status == 2


def test_reading_a_rubric_keeps_the_labels_of_its_item(write):
    row = {"id": "q", "question": "Where?", "answer": "Lisbon", "score": 1}
    other = row | {"id": "r", "reference": "Lisbon"}
    bare, with_rubric = (load_run(write("run.jsonl", [own, other])) for own in (row, row | {"rubric": "A place"}))
    assert with_rubric.items[0].references
    assert Labels([Label(Subjects(bare).of(bare.items[0]), "ann", "wrong")]).verdicts(with_rubric)["q", None].score == 0


@pytest.mark.parametrize("command", [("compare", "run.jsonl"), ("rank",), ("export", "-o", "flat.csv")])
def test_a_run_with_word_overlap_alone_is_asked_about_and_not_judged_by_us(command, write, cli):
    write("run.jsonl", [{"id": n, "answer": "Lisbon", "reference": "Lisbon", "f1": n / 7} for n in range(5)])
    refusal = cli(command[0], "run.jsonl", *command[1:])
    assert refusal.status == 2 and cli(*commands_in(refusal)[0]).status == 0


@pytest.mark.parametrize(
    "column", [{"expected_keywords": lambda r: r["answer"].split()}, {"confidence": {"label": "High"}}]
)
def test_what_is_said_about_an_answer_is_no_reference(column, write):
    run = judges.load_run(write("run.json", plus(rows(reference=None), **column)))
    assert (judges.show(run).score, run.items[0].answer, run.items[0].references) == (RIGHT, PLAIN[0]["answer"], [])


def test_an_answer_is_no_reference_for_its_control(write, cli):
    path = write("run.json", plus(rows(reference=None), no_rag_answer=lambda r: f"Maybe {r['answer']}"))
    mapping = cli(*asked_commands(cli, path)[0], "--json").json["mapping"]
    assert (mapping["answer"], mapping.get("reference")) == ("answer", None)


@pytest.mark.parametrize("heading", ["metric", "config", "dataset"])
def test_figures_are_not_averaged_as_items(heading, write, cli):
    path = write("run.csv", f"{heading},score\nfirst,0.9\nsecond,0.5\n")
    first, *_ = asked_commands(cli, path)
    assert first[-1] == f"{'judge' if heading == 'metric' else 'system'}={heading}"


def test_a_context_alone_gives_no_ladder(write):
    assert judges.show(judges.load_run(write("a.json", plus(rows(reference=None), context="She left.")))).ladder is None
    assert judges.show(judges.load_run(write("b.json", plus(PLAIN, context="She left.")))).ladder is None
    assert judges.show(judges.load_run(write("c.json", plus(PLAIN, context="She left.", memory="She left.")))).ladder


@pytest.mark.parametrize(("title", "runs"), [("per_k", 2), ("by_temperature", 2), ("per_seed", 1)])
def test_numbered_keys_are_seeds_unless_they_stand_under_a_setting(title, runs, write):
    assert len(judges.load_runs(write("run.json", {title: {"1": PLAIN, "3": WORSE}}))) == runs


def test_an_answer_that_is_not_recorded_does_not_differ(write, cli):
    a, b = write("a.json", BARE), write("b.json", rows(answer=None))
    assert "Of 6 shared items, 6 lack a run's answer." in cli("compare", a, b).text


def test_equal_figures_are_level(write, cli):
    assert "level with" in cli("rank", write("run.csv", "system,judge,score\na,j,0.5\nb,j,0.5\n")).text


def test_annotations_of_a_task_are_not_its_items(write):
    annotations = [{"id": n, "result": [{"value": {"choices": ["Correct"]}}], "ground_truth": False} for n in (1, 2)]
    run = judges.load_run(write("tasks.json", [{"data": row, "annotations": annotations} for row in BARE]))
    assert [item.answer for item in run.items] == [row["answer"] for row in BARE]


def test_a_reply_with_no_column_of_verdicts_is_not_called_unparsed(write):
    rows = [{"id": n, "answer": "Lisbon", "reference": "Lisbon", "judge_response": "It is fine."} for n in range(3)]
    assert [item.verdicts for item in load_run(write("run.jsonl", rows)).items] == [[], [], []]
