"""Invented items in layouts like those of other evaluation harnesses."""

import csv
import io

import pytest

import judges
from tests.support.questions import asked_commands, run_of
from tests.support.six_facts import FACTS, facts_of


def each(make):
    return [make(n, q, r, a, s) for n, (q, r, a, s) in enumerate(FACTS)]


LAYOUTS = {
    "variables and a grading result": {
        "evalId": "e1",
        "results": {
            "version": 3,
            "prompts": [{"id": "p", "raw": "{{question}}", "label": "plain", "metrics": {"score": 4}}],
            "results": each(
                lambda n, q, r, a, s: {
                    "id": f"u{n}",
                    "testIdx": n,
                    "promptIdx": 0,
                    "prompt": {"raw": q, "label": "plain"},
                    "provider": {"id": "m", "label": ""},
                    "vars": {"question": q, "expected": r},
                    "response": {
                        "output": a,
                        "tokenUsage": {"total": 9, "prompt": 5, "completion": 4},
                        "cached": False,
                    },
                    "success": bool(s),
                    "score": s,
                    "gradingResult": {
                        "pass": bool(s),
                        "score": s,
                        "reason": "ok",
                        "componentResults": [{"pass": True}],
                    },
                }
            ),
        },
    },
    "test cases with metrics": {
        "testCases": each(
            lambda n, q, r, a, s: {
                "name": f"test_case_{n}",
                "input": q,
                "actualOutput": a,
                "expectedOutput": r,
                "success": bool(s),
                "metricsData": [{"name": "Correctness", "threshold": 0.5, "success": bool(s), "score": s}],
                "order": n,
            }
        )
    },
    "a retrieval evaluation": each(
        lambda n, q, r, a, s: (
            {"user_input": q, "retrieved_contexts": [r], "response": a, "reference": r}
            | {"answer_correctness": s, "faithfulness": 0.93, "context_recall": 1}
        )
    ),
    "documents and responses": each(
        lambda n, q, r, a, s: (
            {"doc_id": n, "doc": {"question": q, "answer": r}, "target": r, "resps": [[a]]}
            | {"filtered_resps": [a], "acc": s, "exact_match": 0}
        )
    ),
    "a prediction inside the dataset": [
        {
            "sample_id": "s1",
            "qa": each(
                lambda n, q, r, a, s: (
                    {"question": q, "answer": r, "evidence": ["D1:3"], "category": "x"}
                    | {"gpt-4_prediction": a, "gpt-4_f1": 0.4, "gpt-4_llm_judge": s}
                )
            ),
        }
    ],
    "results in results": {
        "overall_accuracy": 66.67,
        "item_results": [
            {
                "item_id": f"c{half}",
                "num_sessions": 3,
                "metrics": {
                    "accuracy": 66.67,
                    "detailed_results": each(
                        lambda n, q, r, a, s: (
                            {"question": q, "correct_answer": r, "predicted_answer": a}
                            | {"reasoning": f"I recall {a}", "is_correct": bool(s), "is_invalid": False}
                            | {"correctness_reasoning": "Compared.", "retrieved_memories": [{"id": 1, "text": r}]}
                        )
                    )[half::2],
                },
            }
            for half in range(2)
        ],
    },
    "phases": {
        "questions": {
            row["questionId"]: row
            for row in each(
                lambda n, q, r, a, s: (
                    {"questionId": f"x{n}", "question": q, "groundTruth": r}
                    | {
                        "phases": {
                            "search": {"status": "completed", "results": [{"id": "m", "score": 0.8, "memory": r}]},
                            "answer": {"status": "completed", "hypothesis": a},
                            "evaluate": {"status": "completed", "label": ["incorrect", "correct"][s], "score": s},
                        }
                    }
                )
            )
        }
    },
    "inputs, outputs and feedback": each(
        lambda n, q, r, a, s: (
            {"example_id": n, "inputs": {"question": q}, "outputs": {"answer": a}}
            | {"reference_outputs": {"answer": r}, "feedback": {"correctness": s}}
        )
    ),
    "an original answer": each(
        lambda n, q, r, a, s: {"question": q, "system_answer": a, "original_answer": r, "llm_judge_score": s}
    ),
    "a grade with a hypothesis": {
        "user_0": each(lambda n, q, r, a, s: {"question": q, "answer": a, "golden_answer": r, "grade": bool(s)})
    },
    "an expected answer and a verdict's text": each(
        lambda n, q, r, a, s: {"qid": n, "q": q, "gold": r, "llm_out": a, "judge_verdict": ["✗", "✓"][s], "ok": True}
    ),
    "answers under each question": each(
        lambda n, q, r, a, s: (
            {"id": n, "question": q, "ground_truth": r} | {"runs": [{"system": "mine", "answer": a, "score": s}]}
        )
    ),
    "a chat": each(
        lambda n, q, r, a, s: (
            {"id": n, "ideal": r, "correct": bool(s)}
            | {
                "messages": [
                    {"role": "system", "content": "Be brief."},
                    {"role": "user", "content": q},
                    {"role": "assistant", "content": a},
                ]
            }
        )
    ),
    "several metrics by name": each(
        lambda n, q, r, a, s: (
            {"id": n, "question": q, "reference": r, "prediction": a}
            | {"scores": {"f1": 0.2, "rouge_l": 0.3, "judge": s, "latency": 3.2}}
        )
    ),
    "a judge's object": each(
        lambda n, q, r, a, s: (
            {"id": n, "question": q, "reference": r, "answer": a}
            | {"judge": {"model": "m", "answer": ["no", "yes"][s], "confidence": 0.9}}
        )
    ),
}


ASKED = ("phases", "a judge's object", "a prediction inside the dataset", "an expected answer and a verdict's text")


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_items(layout, write, cli):
    path = write("run.json", LAYOUTS[layout])
    run = run_of(asked_commands(cli, path)[0]) if layout in ASKED else judges.load_run(path)
    assert facts_of(run) == sorted(FACTS)


def test_a_spreadsheet_with_dotted_headings(write):
    text = io.StringIO()
    headings = [
        "id",
        "inputs.question",
        "reference.answer",
        "outputs.answer",
        "feedback.correctness",
        "status",
        "error",
    ]
    csv.writer(text).writerows([headings, *each(lambda n, q, r, a, s: [n, q, r, a, s, "success", ""])])
    assert facts_of(judges.load_run(write("run.csv", text.getvalue()))) == sorted(FACTS)
