import hashlib
import os
from pathlib import Path

import pytest

from judges.errors import InputError
from judges.frozen import longmemeval
from judges.frozen.longmemeval import official_rows
from judges.reading import load_run
from tests.support.scripts import Say

OFFICIAL = "openai/gpt-4o-2024-08-06"

# The official wording is not ours to ship, so these stand in for it, in a script of the same shape.
TEMPLATES = [f"{kind}? \n\nQ: {{}}\nR: {{}}\nA: {{}}" for kind in ("Fact", "Time", "Update", "Taste", "Unknown")]
SCRIPT = """open("ran", "w")
template = "not one of them"
def get_anscheck_prompt(task, question, answer, response, abstention=False):
    if not abstention:
        if task == 1:
            template = {!r}
        elif task == 2:
            template = {!r}
        elif task == 3:
            template = {!r}
        elif task == 4:
            template = {!r}
    else:
        template = {!r}
""".format(*TEMPLATES)

KINDS = ["multi-session", "temporal-reasoning", "knowledge-update", "single-session-preference", "temporal-reasoning"]
IDS = ["a", "b", "c", "d", "e_abs"]


@pytest.fixture
def script(write, monkeypatch):
    monkeypatch.setattr(longmemeval, "_HASHES", [hashlib.sha256(text.encode()).hexdigest() for text in TEMPLATES])
    return write("evaluate_qa.py", SCRIPT)


@pytest.fixture
def rescore(cli, write, server):
    questions = [
        {"question_id": id, "question_type": kind, "question": f"What of {id}?", "answer": 3}
        for id, kind in zip(IDS, KINDS, strict=True)
    ]
    write("reference.json", questions)
    write("answers.jsonl", [{"question_id": id, "hypothesis": f" Three {{}} {id}\n"} for id in IDS])
    return lambda: cli(
        "rescore",
        "answers.jsonl",
        "--reference",
        "reference.json",
        "--judge",
        "j",
        "-o",
        "out.json",
        "--concurrency",
        1,
    )


def test_the_script_is_read_without_being_run_and_its_requests_are_sent(script, freeze, rescore, server):
    freeze(prompt=script, model=OFFICIAL)
    assert rescore().status == 0
    assert [call.body for call in server.calls] == [
        {
            "model": "gpt-4o-2024-08-06",
            "messages": [{"role": "user", "content": template.format(f"What of {id}?", 3, f" Three {{}} {id}\n")}],
            "n": 1,
            "temperature": 0,
            "max_tokens": 10,
        }
        for id, template in zip(IDS, TEMPLATES, strict=True)
    ]
    assert not Path("ran").exists()


def test_list_says_whether_a_judge_is_the_official_one(cli, script, freeze):
    freeze("same", prompt=script, model=OFFICIAL)
    freeze("model", prompt=script)
    freeze("warm", "--param", "temperature=", prompt=script, model=OFFICIAL)
    assert "This is LongMemEval's official judge" in cli("list", "same").text
    assert "not LongMemEval's official judge: the model is not" in cli("list", "model").text
    assert "warm@1: This is not LongMemEval's official judge: the parameters" in cli("list").text


def test_an_edited_template_is_refused_unless_allowed_and_is_then_never_called_official(cli, script, freeze):
    script.write_text(SCRIPT.replace("Time?", "Any time?"))
    refused = cli("freeze", "j", "--prompt", script, "--model", OFFICIAL)
    assert refused.status == 2 and "temporal-reasoning has been changed" in refused.text
    freeze("j", "--allow-edited", prompt=script, model=OFFICIAL)
    assert "not LongMemEval's official judge: the template for temporal-reasoning" in cli("list", "j").text


@pytest.mark.parametrize("text", ["def broken(", "print('hello')", SCRIPT.replace("Q: {}", "Q: {0}")])
def test_another_script_is_refused(cli, write, text):
    refused = cli("freeze", "j", "--prompt", write("other.py", text), "--model", OFFICIAL, "--allow-edited")
    assert refused.status == 2 and "is not LongMemEval's evaluate_qa.py" in refused.text


def test_a_category_that_the_script_does_not_know_stops_before_any_call(cli, script, freeze, write, server):
    freeze(prompt=script, model=OFFICIAL)
    run = write("run.jsonl", [{"id": "1", "category": "poetry", "question": "Q", "reference": "R", "answer": "A"}])
    refused = cli("rescore", run, "--judge", "j", "-o", "out.json")
    assert (refused.status, server.calls) == (2, []) and '"poetry"' in refused.text


def test_the_official_result_format_has_what_the_metrics_script_reads(script, freeze, rescore, server):
    freeze(prompt=script, model=OFFICIAL)
    server.replies(Say("Yes, it is", finish="length"), "No.")
    rescore()
    rows = official_rows(load_run("out.json"))
    label = {"model": "gpt-4o-2024-08-06", "label": True}
    assert rows[0] == {"question_id": "a", "hypothesis": " Three {} a\n", "autoeval_label": label}
    assert [row["autoeval_label"]["label"] for row in rows[1:]] == [False] * 4


def test_an_unjudged_item_is_never_exported_as_wrong(script, freeze, rescore, server):
    freeze(prompt=script, model=OFFICIAL)
    server.replies(Say("", finish="content_filter"), "yes")
    rescore()
    with pytest.raises(InputError, match="no verdict on 1 item: a"):
        official_rows(load_run("out.json"))


@pytest.mark.skipif("JUDGES_TEST_LONGMEMEVAL" not in os.environ, reason="JUDGES_TEST_LONGMEMEVAL names no checkout")
def test_a_real_checkout_gives_the_official_judge(freeze):
    script = Path(os.environ["JUDGES_TEST_LONGMEMEVAL"], "src/evaluation/evaluate_qa.py")
    assert freeze(prompt=script, model=OFFICIAL)["notes"][0].startswith("This is LongMemEval's official judge")
