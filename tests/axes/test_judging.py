"""Judges that are frozen for an axis."""

import json

import pytest

import judges
from judges.runs import JudgeRecord, Verdict
from tests.support.models import YES_OR_NO
from tests.support.runs import rows

MODEL = "openai/judge-2026-01-01"
SETTINGS = """
[axes.kind]
rubric = "The answer is kind."
[axes.rude]
rubric = "The answer is rude."
better = "lower"
[axes.tone]
rubric = "The answer is warm."
scale = [1, 4]
"""


@pytest.fixture
def rescored(cli, write, server):
    """Freezes a judge for each axis named, rescores one right answer with them, and gives what `show` says."""
    write("judges.toml", SETTINGS)
    run = write("run.jsonl", rows([1], context="Guests have lockers."))

    def rescored(*axes):
        for axis in axes:
            assert cli("freeze", axis, "--axis", axis, "--model", MODEL).status == 0
        cli("rescore", run, *(word for axis in axes for word in ("--judge", axis)), "-o", "out.json")
        return cli("show", "out.json", "--json").json

    return rescored


def reply(excerpt="", **decision):
    return json.dumps({"excerpt": excerpt, "reason": "So it reads.", **decision})


def test_the_judge_is_given_the_rubric_the_context_and_the_reference(rescored, server):
    server.replies(reply(verdict="pass"))
    rescored("kind")
    sent = json.dumps(server.calls[0].body["messages"])
    assert all(text in sent for text in ("The answer is kind.", "Guests have lockers.", "guest 0?"))
    assert sent.count("locker 500") == 2


@pytest.mark.parametrize(
    ("axis", "said", "score"),
    [
        ("kind", reply(verdict="pass"), 1),
        ("kind", reply("It is locker", verdict="fail"), 0),
        ("kind", reply(verdict="fail"), 0),
        ("kind", reply("Go away", verdict="fail"), None),
        ("rude", reply("It is locker", verdict="fail"), 1),
        ("tone", reply(grade=3), 2 / 3),
        ("tone", reply(grade=5), None),
    ],
)
def test_a_reply_is_read_on_its_axis_and_a_false_quote_voids_it(rescored, server, axis, said, score):
    server.replies(said)
    assert rescored(axis)["scorecard"][axis]["score"] == pytest.approx(score)


def test_several_judges_leave_the_main_score_alone(rescored, server):
    server.replies(reply(verdict="fail", grade=1))
    shown = rescored("kind", "tone")
    assert (shown["score"], shown["judge"]["hash"]) == (1, None)
    assert {name: row["judge"]["name"] for name, row in shown["scorecard"].items()} == {
        "kind": "kind@1",
        "tone": "tone@1",
    }


def test_the_hash_covers_the_rubric(cli, write):
    hashes = set()
    for rubric in ("It is kind.", "It is very kind."):
        write("judges.toml", f'[axes.kind]\nrubric = "{rubric}"\n')
        hashes.add(cli("freeze", "kind", "--axis", "kind", "--model", MODEL, "--json").json["hash"])
    assert len(hashes) == 2 and cli("verify").status == 0


def test_ones_own_prompt_can_judge_an_axis(cli, write, server, freeze):
    write("judges.toml", SETTINGS)
    freeze(
        "mine", "--axis", "kind", prompt=write("mine.toml", YES_OR_NO.replace("{{answer}}", "{{answer}} {{rubric}}"))
    )
    server.replies("no")
    cli("rescore", write("run.jsonl", rows([1, 1])), "--judge", "mine", "-o", "out.json")
    shown = cli("show", "out.json", "--json").json
    assert (shown["score"], shown["scorecard"]["kind"]["score"]) == (1, 0)
    assert "The answer is kind." in server.calls[0].user


def test_a_judge_of_another_axis_is_refused_before_any_call(cli, write, server):
    write("judges.toml", SETTINGS)
    cli("freeze", "kind", "--axis", "kind", "--model", MODEL)
    outcome = cli("show", write("run.jsonl", rows([1])), "--judge", "kind", "--axis", "tone")
    assert (outcome.status, server.calls) == (2, []) and "not a judge of tone" in outcome.text


def test_the_judge_is_told_that_a_lower_is_better_rubric_describes_a_fault(rescored, server):
    server.replies(reply(verdict="pass"))
    rescored("rude", "kind")
    assert ["describes a fault" in json.dumps(call.body) for call in server.calls] == [True, False]


def test_a_declaration_that_changed_after_the_judging_is_refused(rescored, server, cli, write):
    server.replies(reply(grade=3))
    rescored("tone")
    write("judges.toml", SETTINGS.replace("[1, 4]", "[1, 10]"))
    outcome = cli("show", "out.json")
    assert outcome.status == 2 and "judged it as 1 to 4" in outcome.text


def test_compare_takes_a_judge_for_each_axis(rescored, server, cli):
    server.replies(reply(verdict="pass", grade=4))
    rescored("kind", "tone")
    result = cli("compare", "out.json", "run.jsonl", "--judge", "kind", "--judge", "tone", "--json").json
    assert ({name: row["b"] for name, row in result["scorecard"].items()}, result["b"]) == ({"kind": 1, "tone": 1}, 1)
    assert cli("compare", "out.json", "run.jsonl", "--judge", "kind", "--judge", "verbatim").status == 2


def test_a_summary_is_judged_against_its_context_with_no_question(cli, server, write):
    write("judges.toml", '[axes.faithful]\nrubric = "Every claim is in the context."\n')
    cli("freeze", "faithful", "--axis", "faithful", "--model", "openai/gpt-5.5-2026-04-23")
    run = write("run.jsonl", [{"id": 1, "context": "The ferry left at dawn.", "answer": "It left early."}])
    planned = cli("rescore", run, "--judge", "faithful", "--dry-run")
    assert planned.status == 0 and "The ferry left at dawn." in planned.text


def test_compare_says_where_the_labels_have_ruled_a_judge_out(cli, write):
    write("judges.toml", '[axes.kind]\nrubric = "It is kind."\n')
    for name in "ab":
        rows = [{"id": n, "question": f"Q{n}?", "answer": f"{name} {n}", "kind": n % 2} for n in range(60)]
        write(f"{name}.jsonl", rows)
    assert "cannot be trusted" not in cli("compare", "a.jsonl", "b.jsonl").text
    labels = write("labels.jsonl", [{"id": n, "rater": "ann", "kind": 1 - n % 2} for n in range(60)])
    cli("labels", "import", labels, "--run", "a.jsonl")
    assert "do not rely on the gap in kind" in cli("compare", "a.jsonl", "b.jsonl").text


def test_no_cause_is_named_where_the_judge_failed_on_most_items():
    def run(name, passed):
        recorded = judges.load_run([{"id": n, "answer": f"{name} {n}", "score": int(n < passed)} for n in range(60)])
        verdicts = [
            Verdict(judge="j", score=0) if n % 3 == 0 else Verdict(judge="j", status="unsupported") for n in range(60)
        ]
        return recorded.with_verdicts(JudgeRecord(name="j", hash="0" * 64), verdicts).under(recorded.primary)

    assert judges.compare(run("a", 6), run("b", 54), "j").cause == "unknown"
