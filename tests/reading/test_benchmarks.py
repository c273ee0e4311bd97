import json
import subprocess
import sys

import pytest

import judges


def longmemeval(size=4, history=""):
    ids = [f"{n:08x}" + "_abs" * (n == 3) for n in range(size)]
    sessions = [[{"role": "user", "content": history}]] * 20
    questions = [
        {"question_id": id, "question_type": "multi-session", "question": f"How many in {id}?", "answer": n}
        | {"haystack_sessions": sessions}
        for n, id in enumerate(ids)
    ]
    answers = [
        {"question_id": id, "hypothesis": "1", "autoeval_label": {"model": "m", "label": n == 1}}
        for n, id in enumerate(ids)
    ]
    return questions, answers


def test_a_reference_adds_questions_references_and_categories(write):
    questions, answers = longmemeval()
    bare = judges.load_run(write("run.jsonl", answers))
    assert "--reference longmemeval_s.json" in bare.source.notes[-1]
    run = judges.load_run("run.jsonl", reference=write("reference.json", questions))
    scores = judges.show(run)
    assert (run.items[0].references, list(scores.categories), scores.slices["abstention"].items) == (
        ["0"],
        ["multi-session"],
        1,
    )


def test_the_wrong_reference_and_a_reference_as_a_run_are_refused(write, cli):
    questions, _ = longmemeval()
    write("reference.json", questions)
    write("run.jsonl", [{"id": "x", "score": 1}])
    assert "shares no id or question" in cli("show", "run.jsonl", "--reference", "reference.json").err
    assert "--reference" in cli("show", "reference.json").err


@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak memory from /proc")
@pytest.mark.slow
def test_a_large_reference_is_streamed(write):
    questions, answers = longmemeval(300, "a chat about nothing " * 1000)
    size = write("reference.json", {"data": questions}).stat().st_size
    write("run.jsonl", answers)
    script = """
import judges, re
def peak(): return int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]) * 1024
judges.load_run("run.jsonl")
before = peak()
print(judges.load_run("run.jsonl", "reference.json").items[-1].references[0], peak() - before)
"""
    last, grown = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stdout.split()
    assert last == b"299"
    assert int(grown) < size / 5


def test_a_cut_large_reference_is_refused(write, cli):
    questions, answers = longmemeval(30, "a chat about nothing " * 1000)
    write("reference.json", json.dumps(questions)[:-5000])
    assert "cut short" in cli("show", write("run.jsonl", answers), "--reference", "reference.json").err


def test_no_abstention_is_raised_unless_they_were_skipped_on_request(write, cli):
    _, answers = longmemeval(150)
    write("all.jsonl", answers)
    write("some.jsonl", [row for row in answers if "_abs" not in row["question_id"]])
    assert "no-abstention" in cli("show", "some.jsonl", "--json").codes
    assert "no-abstention" not in cli("show", "all.jsonl", "--json").codes
    skipped = cli("show", "all.jsonl", "--skip", "abstention", "--json")
    assert (skipped.json["items"], "no-abstention" in skipped.codes) == (149, False)


LOCOMO = [
    {"question": "When did Caroline row?", "answer": "May", "response": "May", "category": 2, "llm_score": 1},
    {"question": "What does Melanie knit?", "answer": "hats", "response": "socks", "category": 4, "llm_score": 0},
    {"question": "What did Gina win?", "answer": "a cup", "response": "No idea.", "category": 5, "llm_score": 1},
]


def test_locomo_is_known_by_its_speakers(write):
    run = judges.load_run(write("results.json", LOCOMO))
    assert [(item.category, item.group) for item in run.items] == [
        ("temporal", "Caroline and Melanie"),
        ("single-hop", "Caroline and Melanie"),
        ("adversarial", "Jon and Gina"),
    ]


@pytest.mark.parametrize(
    ("recorded", "read"),
    [
        ("a cup", ("answer", ["a cup"])),
        ("Not mentioned", ("abstain", ["Not mentioned"])),
        (None, ("abstain", ["The conversation does not say."])),
    ],
)
def test_an_adversarial_item_keeps_its_reference_and_gets_ours_only_if_it_has_none(write, recorded, read):
    write("results.json", [*LOCOMO[:2], LOCOMO[2] | {"answer": recorded}])
    asked = [{"question": row["question"], "answer": row["answer"], "category": row["category"]} for row in LOCOMO[:2]]
    asked.append({"question": LOCOMO[2]["question"], "adversarial_answer": "a cup", "category": 5})
    for reference in (None, write("locomo10.json", [{"sample_id": "conv-26", "qa": asked}])):
        item = judges.load_run("results.json", reference).items[2]
        assert (item.expect, item.references) == read


def test_numbered_categories_alone_are_not_locomo(write):
    run = judges.load_run(write("results.json", [row | {"question": f"Why {n}?"} for n, row in enumerate(LOCOMO)]))
    assert [item.category for item in run.items] == ["2", "4", "5"]


def test_categories_are_chosen_by_name_or_number(write, cli):
    write("results.json", LOCOMO)
    assert list(cli("show", "results.json", "--only", "2,Single Hop", "--json").json["categories"]) == [
        "single-hop",
        "temporal",
    ]
    assert cli("show", "results.json", "--skip", "5", "--json").json["items"] == 2
    assert "Its categories are" in cli("show", "results.json", "--only", "spatial").err


def test_locomos_own_file_gives_categories_and_conversations(data):
    run = judges.load_run(data / "locomo/openviking.csv", data / "locomo/locomo10.json")
    assert {item.category for item in run.items} == {"multi-hop", "temporal", "open-domain", "single-hop"}
    assert len({item.group for item in run.items}) == 10


@pytest.mark.parametrize("name", ["graded.eval", "graded-then-edited.json"])
def test_an_inspect_log_gives_the_judges_own_verdicts(name, data):
    scores = judges.show(judges.load_run(data / "inspect" / name))
    assert (scores.items, scores.judged, scores.score, scores.judge.name) == (2, 1, 1, "mockllm/judge")
    assert "headline-mismatch" not in {finding.code for finding in scores.findings}


def test_an_inspect_logs_epochs_are_seeds_and_its_scorers_judges(write):
    samples = [
        {"id": 1, "epoch": epoch, "input": [{"role": "user", "content": "Who?"}], "target": "Ana"}
        | {"output": {"completion": answer}, "scores": {"match": {"value": grade}, "includes": {"value": "P"}}}
        for epoch, answer, grade in [(1, "Ana", "C"), (2, "Ben", "I")]
    ]
    run = judges.load_run(write("log.json", {"eval": {"task": "t", "model": "m"}, "plan": {}, "samples": samples}))
    assert (run.seeds, run.items[0].question) == ([1, 2], "Who?")
    assert [item.score(key) for key in run.judges for item in run.items] == [1, 0, 0.5, 0.5]
    assert [judge.name for judge in run.judges.values()] == ["match", "includes"]


def test_settings_hold_no_credentials(write):
    header = {"config": {"answer_model": "m", "top_k": 5, "api_key": "sk-1", "base": "https://u:p@example.com"}}
    assert judges.load_run(write("run.json", header | {"items": [{"id": 1, "score": 1}]})).config == {
        "reader": "m",
        "top_k": 5,
    }
