"""One small run, in every shape that someone might save it."""

import gzip
import json

import pytest

import judges
from tests.support.questions import asked_commands, run_of
from tests.support.six_facts import FACTS, PLAIN, facts_of, plus, rows

SHAPES = {
    "answer is the reference": rows(reference="answer", answer="response", score="llm_score"),
    "answer is the system's": rows(reference="golden_answer", score="is_correct", verdict=bool),
    "camel case": rows("questionId", "questionText", "expectedAnswer", "modelResponse", "isCorrect", bool),
    "a query and an output": rows("uid", "query", "gt", "output", "grade", lambda s: "PASS" if s else "FAIL"),
    "label is the reference": rows(reference="label", answer="prediction", score="correct", verdict=bool),
    "label is the verdict": rows(answer="pred", score="label", verdict=lambda s: "CORRECT" if s else "WRONG"),
    "judge is the verdict": rows(score="judge", verdict=lambda s: "Yes." if s else "No, it differs."),
    "a nested verdict": rows(score="evaluation", verdict=lambda s: {"verdict": "yes" if s else "no", "reason": "x"}),
    "a deeply nested verdict": rows(score="metrics", verdict=lambda s: {"f1": 0.31, "llm_judge": {"score": s}}),
    "a verdict as JSON text": rows(score="judgment", verdict=lambda s: json.dumps({"label": ["WRONG", "CORRECT"][s]})),
    "a list of votes": rows(score="votes", verdict=lambda s: [bool(s)] * 3),
    "votes as objects": rows(score="judgments", verdict=lambda s: [{"judge": j, "verdict": s} for j in "ab"]),
    "votes by judge": rows(score="votes", verdict=lambda s: {"alpha": s, "beta": s}),
    "votes and a final verdict": plus(rows(score="final_verdict"), votes=[1, 0, 1]),
    "percentages": rows(verdict=lambda s: f"{s * 100}%"),
    "fractions": rows(verdict=lambda s: f"{s * 5}/5"),
    "a stated scale": {"scale": [1, 5], "items": rows(verdict=lambda s: 1 + 4 * s)},
    "a top score on each row": plus(rows(verdict=lambda s: 10 * s), max_score=10),
    "lexical metrics beside": plus(rows(score="llm_score"), f1_score=0.2, bleu_score=0.1, exact_match=0),
    "people's label beside": plus(rows(score="judge_label"), human_label=0),
    "the judge's response beside": plus(PLAIN, judge_response="The answer matches."),
    "a system prompt": plus(PLAIN, system=lambda r: f"You are a helpful assistant. Answer briefly about {r['id']}."),
    "retrieved passages": plus(PLAIN, retrieved=[{"id": n, "text": "a passage", "score": 0.7} for n in range(9)]),
    "switches named memory and context": plus(PLAIN, memory="on", context="short"),
    "expect is the reference": rows(reference="expect"),
    "a method for each item": plus(PLAIN, method=lambda r: "exact" if r["score"] else "llm"),
    "the whole run's top score": {"total_score": 4, "max_score": 6, "results": PLAIN},
    "the lowest and highest score": {"min_score": 1, "max_score": 5, "results": rows(verdict=lambda s: 1 + 4 * s)},
    "a top score that varies": [row | {"score": row["score"] * n, "max_score": n} for n, row in enumerate(PLAIN, 1)],
    "listed twice in each conversation": {f"c{n}": {"results": PLAIN[n::2], "failed": [PLAIN[n]]} for n in range(2)},
    "nested texts": [
        {"qa": {"id": r["id"], "question": r["question"]}, "gold": {"answer": r["reference"]}, "score": r["score"]}
        | {"response": {"choices": [{"message": {"role": "assistant", "content": r["answer"]}}]}}
        for r in PLAIN
    ],
    "rows that name a field in two ways": rows(answer="prediction")[:3] + rows(answer="response")[3:],
    "deep in the document": {"experiment": {"name": "x", "output": {"eval": {"records": PLAIN}}}},
    "by id": {"results": {row["id"]: row for row in PLAIN}},
    "by id alone": dict(zip("abcdef", rows(id=None), strict=True)),
    "by conversation": {"conv-1": PLAIN[:3], "conv-2": PLAIN[3:]},
    "in conversations": [{"conversation_id": n, "accuracy": 0.5, "qa": PLAIN[n::2]} for n in range(2)],
    "in lists of lists": [PLAIN[:3], PLAIN[3:]],
    "listed twice": {"results": PLAIN, "by_category": {"who": PLAIN[:2], "what": PLAIN[2:]}},
    "listed twice in full": {"results": PLAIN, "details": PLAIN},
    "listed twice without ids": {"all": rows(id=None), "by_user": {"u1": rows(id=None)[:2], "u2": rows(id=None)[2:]}},
    "listed twice in one list": PLAIN + PLAIN,
    "with its failures apart": {"results": PLAIN, "failures": plus([r for r in PLAIN if not r["score"]], why="x")},
    "split into right and wrong": {"correct": [r for r in PLAIN if r["score"]], "wrong": [PLAIN[2], PLAIN[4]]},
    "with brief copies": {"scores": [{"id": r["id"], "score": r["score"]} for r in PLAIN], "details": PLAIN},
    "beside a long log": {"results": PLAIN, "turns": [{"id": n, "query": "hello"} for n in range(50)]},
    "by column": {name: [row[name] for row in PLAIN] for name in PLAIN[0]},
    "as pandas saves it": {name: {str(n): row[name] for n, row in enumerate(PLAIN)} for name in PLAIN[0]},
    "as pandas splits it": {"columns": list(PLAIN[0]), "data": [list(row.values()) for row in PLAIN]},
}


@pytest.mark.parametrize("shape", SHAPES)
def test_every_shape_gives_the_same_items(shape, write):
    assert facts_of(judges.load_run(write("run.json", SHAPES[shape]))) == sorted(FACTS)


def test_gzip_is_known_by_its_content(write):
    assert facts_of(judges.load_run(write("run.data", gzip.compress(json.dumps(PLAIN).encode())))) == sorted(FACTS)


ASKED = {
    "the judge's output and its cache flag": rows(
        score="judge", verdict=lambda s: {"output": bool(s), "cached": False}
    ),
    "a vendor's prefix": rows(reference="gold", answer="zep_answer", score="zep_llm_judge"),
    "a vendor's prefix beside answer": rows(reference="answer", answer="mem0_response", score="judge_result"),
    "a name that says nothing": rows(reference="gold_answer", answer="came_back"),
    "result is the answer": rows(answer="result"),
    "score is a retrieval score": plus(rows(score="correct", verdict=bool), score=lambda r: 11.5 + len(r["answer"])),
    "score is a similarity": plus(rows(score="correct", verdict=bool), score=lambda r: 0.6071 + len(r["answer"]) / 1e4),
    "input and target": rows("case_id", "input", "expected_output", "actual_output", "success", bool),
    "flags about the call beside": plus(rows(score="accuracy"), judged=True, success=True, judge_failed=False),
    "reference is a citation": plus(rows(reference="ground_truth"), reference=lambda r: f"doc://{r['id']}"),
    "the judge's settings beside": plus(rows(score="is_right"), judge_temperature=0, judge_attempts=1),
    "two answers": plus(rows(answer="response"), prediction=lambda r: r["response"] + " Surely."),
    "answer beside both": plus(rows(answer="response"), answer="Perhaps."),
    "two lists": {"kept": PLAIN, "old": rows("qid", "query", "gold", "pred", "correct", lambda s: 1)},
    "several systems' responses": plus(
        rows(answer=None), responses=lambda r: {"full": FACTS[int(r["id"][1])][2], "brief": "No."}
    ),
}


@pytest.mark.parametrize("shape", ASKED)
def test_where_the_names_leave_a_choice_every_command_works_and_one_gives_the_items(shape, write, cli):
    commands = asked_commands(cli, write("run.json", ASKED[shape]))
    assert [cli(*command).status for command in commands] == [0] * len(commands)
    assert sorted(FACTS) in [facts_of(run_of(command)) for command in commands if "--scale" not in command]


def test_an_unknown_text_beside_a_lone_answer_is_named(write):
    run = judges.load_run(write("run.json", rows(reference="answer", answer="came_back")))
    assert "Found no reference. To read it from one of came_back" in run.source.notes[0]


def test_a_judges_reasons_are_not_taken_for_the_missing_reference(write):
    records = plus(rows(reference=None), thoughts=lambda r: f"The answer says {r['answer']}")
    assert all(not item.references for item in judges.load_run(write("run.json", records)).items)


def test_votes_are_averaged_and_kept(write):
    run = judges.load_run(
        write(
            "run.jsonl", [{"id": n, "vote_1": "yes", "vote_2": "no", "vote_3": "yes", "vote_4": "error"} for n in "ab"]
        )
    )
    verdict = run.items[0].verdict(run.primary)
    assert (verdict.score, [vote.score for vote in verdict.votes]) == (pytest.approx(2 / 3), [1, 0, 1, None])


def test_a_yes_or_no_label_is_the_reference_of_a_yes_or_no_question(write):
    records = [{"id": n, "label": "no", "prediction": p, "correct": p == "no"} for n, p in enumerate(["no", "yes"])]
    run = judges.load_run(write("run.jsonl", records))
    assert [(item.references, item.score(run.primary)) for item in run.items] == [(["no"], 1), (["no"], 0)]


def test_the_keys_that_items_stand_under_become_groups_or_categories(write):
    grouped = judges.load_run(write("a.json", SHAPES["by conversation"]))
    typed = judges.load_run(write("b.json", {"by_type": {"who": PLAIN[:2], "what": PLAIN[2:]}}))
    assert {(item.group, item.category) for item in grouped.items} == {("conv-1", None), ("conv-2", None)}
    assert {(item.group, item.category) for item in typed.items} == {(None, "who"), (None, "what")}


def test_ids_may_start_again_in_each_conversation(write):
    again = [row | {"id": f"q{n}"} for n, row in enumerate(PLAIN[3:])]
    run = judges.load_run(write("run.json", {"conv-1": PLAIN[:3], "conv-2": again}))
    assert [item.id for item in run.items][2:4] == ["conv-1:q2", "conv-2:q0"]


def test_the_same_questions_under_two_keys_are_systems_or_seeds(write):
    other = plus(PLAIN, answer="No idea.", score=0)
    assert [run.name for run in judges.load_runs(write("a.json", {"mem": PLAIN, "bare": other}))] == ["mem", "bare"]
    assert judges.load_run(write("b.json", {"seed_1": PLAIN, "seed_2": other})).seeds == ["seed_1", "seed_2"]


def test_scores_above_one_need_a_scale(write, cli):
    path = write("run.json", rows(verdict=lambda s: 1 + 4 * s))
    refusal = cli("show", path)
    assert (refusal.status, "--scale 1:5" in refusal.err, "item 1" in refusal.err) == (2, True, True)
    assert cli("show", path, "--scale", "1:5", "--json").json["score"] == pytest.approx(4 / 6)


def test_map_reaches_into_lists_and_can_leave_a_field_out(write):
    path = write("run.json", plus(rows(answer=None), tries=[{"said": "a"}, {"said": "b"}]))
    run = judges.load_run(path, mapping={"answer": "tries.-1.said", "score": ""})
    assert ({item.answer for item in run.items}, run.judge) == ({"b"}, None)


@pytest.mark.parametrize(("setting", "said"), [("anser=x", "Did you mean answer"), ("answer=nowhere", "nowhere")])
def test_a_wrong_map_is_an_error(setting, said, write, cli):
    outcome = cli("show", write("run.json", PLAIN), "--map", setting)
    assert (outcome.status, said in outcome.err) == (2, True)


@pytest.mark.parametrize("nesting", ["keys", "records"])
def test_systems_that_answer_alike_keep_all_their_items(nesting, write):
    systems = {"a": PLAIN, "b": PLAIN, "c": [*PLAIN[:5], PLAIN[5] | {"answer": "Red.", "score": 0}]}
    nested = {
        "keys": {name: {"results": items} for name, items in systems.items()},
        "records": [{"system": name, "results": items} for name, items in systems.items()],
    }
    assert {run.name: len(run.items) for run in judges.load_runs(write("run.json", nested[nesting]))} == dict.fromkeys(
        "abc", 6
    )


@pytest.mark.parametrize(
    "extra", [{"evaluation": {"is_wrong": True}}, {"success": True}, {"correct_at_1": 0, "correct_at_5": 1}]
)
def test_other_flags_are_no_verdicts(extra, write):
    run = judges.load_run(write("run.json", plus(rows(score=None), **extra)))
    assert run.judge is None and (run.question() or "Found no score" in run.source.notes[0])


def test_score_is_not_passed_over_for_a_flag(write):
    path = write("run.json", plus(rows(verdict=lambda s: 8 if s else 2), success=lambda r: r["id"] != "q0"))
    with pytest.raises(judges.InputError, match="--scale 0:10"):
        judges.load_run(path)


def test_a_scale_leaves_verdict_words_alone(write):
    run = judges.load_run(write("run.csv", "id,score\n1,5\n2,3\n3,correct\n"), scale=(1, 5))
    assert [item.score(run.primary) for item in run.items] == [1, 0.5, 1]


@pytest.mark.parametrize(
    "document",
    [
        {"q1": 1, "q2": 1, "q3": 0, "q4": True},
        {f"q{n}": {"correct": n > 0} for n in range(4)},
        {"correct": 3, "total": 4},
    ],
)
def test_bare_verdicts_and_counts(document, write):
    scores = judges.show(judges.load_run(write("run.json", document)))
    assert (scores.items, scores.score) == (4, 0.75)


def test_a_file_of_systems_by_readers(write):
    records = [
        row for system in "ab" for reader in "xy" for row in plus(PLAIN, system=system, reader=reader, variant="s")
    ]
    runs = judges.load_runs(write("run.jsonl", records))
    assert [(run.name, run.config["variant"], len(run.items)) for run in runs] == [
        (f"{s} ({r})", "s", 6) for s in "ab" for r in "xy"
    ]
