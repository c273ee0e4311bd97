import asyncio
import json
import time
from email.utils import formatdate
from pathlib import Path

import pytest

import judges.rescoring
from judges.reading import load_run
from tests.support.databases import free_port
from tests.support.model_server import KEY
from tests.support.models import YES_OR_NO, numbered_items
from tests.support.scripts import DROP, Fail, Say, by_containment


def for_item(number, outcome):
    return lambda call: outcome if f"number {number}'s" in call.user else by_containment(call)


def test_the_output_keeps_earlier_verdicts_and_carries_the_judge_and_its_replies(provider, server, rescore, write):
    source = write("old.jsonl", [{**row, "score": 1, "judge": "theirs"} for row in numbered_items(8)])
    before = source.read_bytes()
    server.script = lambda call: Say(by_containment(call), model="served-1")
    result = rescore(source=source)
    assert (result.status, result.json["score"], result.json["calls"], result.json["cached"]) == (0, 0.75, 8, 0)
    written = json.loads(Path("out.json").read_text())
    record = written["judges"][written["primary"]]
    assert record["hash"] == result.json["judge"]["hash"]
    assert "Does the answer state" in record["definition"]["prompt"]["template"]
    theirs, ours = written["items"][3]["verdicts"]
    assert (theirs["score"], ours["score"], ours["reply"], ours["model"]) == (1, 0, "no", "served-1")
    assert ours["usage"] == {"input_tokens": 100, "output_tokens": 10}
    assert source.read_bytes() == before
    assert result.json["cautions"] == ["judge-2026-01-01 was asked for, but served-1 answered."]


def test_tokens_that_anthropic_served_from_its_prompt_cache_are_counted(server, freeze, rescore):
    freeze(model="anthropic/m")
    usage = {"input_tokens": 1, "cache_read_input_tokens": 380, "output_tokens": 2}
    content = [{"type": "thinking", "thinking": "No."}, {"type": "text", "text": "Yes"}]
    server.replies(Fail(200, raw=json.dumps({"content": content, "usage": usage})))
    result = rescore("--limit", 1).json
    assert (result["score"], result["usage"]["input_tokens"]) == (1, 381)


@pytest.mark.parametrize(
    ("model", "expected"),
    [
        ("openai/m", {"messages": [{"role": "system", "content": "Be fair."}, {"role": "user", "content": "[]"}]}),
        ("anthropic/m", {"system": "Be fair.", "messages": [{"role": "user", "content": "[]"}], "max_tokens": 2048}),
    ],
)
def test_just_the_frozen_parameters_are_sent_even_for_an_empty_answer(server, freeze, rescore, write, model, expected):
    prompt = write(
        "p.toml", 'system = "Be fair."\ntemplate = "[{{answer}}]"\n' + YES_OR_NO[YES_OR_NO.index("[reply]") :]
    )
    freeze("j", "--param", "temperature=0", "--param", "top_k=5", model=model, prompt=prompt)
    assert rescore(source=write("r.jsonl", [{"question": "Q", "reference": "R", "answer": ""}])).json["judged"] == 1
    assert [call.body for call in server.calls] == [{"model": "m", "temperature": 0, "top_k": 5, **expected}]


@pytest.mark.parametrize("model", ["openai/m", "anthropic/m"])
def test_shipped_prompts_give_excerpts_as_offsets_and_axes(server, freeze, rescore, verdicts, model):
    freeze("j", model=model, prompt="balanced")
    freeze("graded", model=model, prompt="axes")
    assert rescore().json["score"] == 0.75
    assert verdicts()["q1"]["excerpt"] == [6, 15]
    rescore(judge="graded")
    assert verdicts()["q1"]["axes"] == {"correctness": 5, "format": 4, "relevance": 4, "efficiency": 4}


def test_calls_run_side_by_side_up_to_the_concurrency(provider, server, rescore):
    server.delay = 0.15
    rescore("--concurrency", 3)
    assert server.most_at_once == 3


@pytest.mark.parametrize("fault", [Fail(429), Fail(500), Fail(529), Fail(502, raw="<html>"), DROP])
def test_a_passing_fault_gives_one_verdict_after_backing_off(provider, server, rescore, fault):
    server.replies(fault, fault, "yes")
    result = rescore("--limit", 1)
    assert (result.status, result.json["score"], result.json["calls"], len(server.calls)) == (0, 1, 1, 3)


@pytest.mark.parametrize("header", ["seconds", "date"])
def test_retry_after_holds_back_every_call(server, freeze, rescore, header):
    freeze()

    def script(call):
        value = "0.6" if header == "seconds" else formatdate(time.time() + 1.6, usegmt=True)
        return Fail(429, headers={"Retry-After": value}) if len(server.calls) == 1 else Say("yes", delay=0.2)

    server.script = script
    assert rescore("--concurrency", 2).json["judged"] == 8
    assert min(call.at for call in server.calls[2:]) - server.calls[0].at >= 0.55


def test_a_retry_after_above_the_cap_is_not_waited_for(server, freeze, rescore, verdicts):
    freeze()
    server.script = for_item(2, Fail(429, headers={"Retry-After": "3600"}))
    assert (rescore().status, len(server.calls)) == (3, 8)
    assert "the longest allowed is 120 s" in verdicts()["q2"]["reason"]


@pytest.mark.parametrize(
    ("outcome", "status"),
    [
        (Fail(500), "error"),
        (DROP, "error"),
        (Fail(200, raw="{}"), "error"),
        (Fail(200, raw="<html>Sign in</html>"), "error"),
        (Fail(400, "The model's maximum context length is 9 tokens; lower max_tokens."), "error"),
        (Fail(400, "Odd input."), "error"),
        (Say("Hard to say \ud83c\x00"), "unparsed"),
        (Say("Yes, bu", finish="length"), "truncated"),
        (Say("no", finish="refusal"), "refused"),
    ],
)
def test_a_failed_call_is_neither_a_pass_nor_a_fail(provider, server, rescore, verdicts, cli, outcome, status):
    server.script = for_item(1, outcome)
    result = rescore()
    assert (result.status, result.json["judged"], result.json["score"]) == (3, 7, pytest.approx(5 / 7))
    assert (verdicts()["q1"]["status"], verdicts()["q1"]["score"]) == (status, None)
    assert "unjudged-items" in result.codes
    assert cli("verify", "out.json").status == 0


def test_a_server_that_hangs_times_out(provider, server, rescore, verdicts):
    server.script = for_item(1, Say("yes", delay=30))
    assert rescore("--timeout", 0.5, "--retries", 0).status == 3
    assert "timed out" in verdicts()["q1"]["reason"]


def test_openais_refusal_field_is_a_refusal(server, freeze, rescore, verdicts):
    freeze()
    choice = {"message": {"content": None, "refusal": "No, I cannot."}, "finish_reason": "stop"}
    server.replies(Fail(200, raw=json.dumps({"choices": [choice]})))
    rescore()
    assert verdicts()["q1"]["status"] == "refused"


@pytest.mark.parametrize(
    ("fault", "said"),
    [
        (Fail(401, f"Incorrect API key: {KEY}"), "_API_KEY"),
        (Fail(404, "No such thing."), "does not serve the model judge-2026-01-01"),
        (Fail(400, "'temperature' does not support 0 with this model."), "--param temperature="),
        (Fail(429, "You exceeded your quota.", code="insufficient_quota"), "out of credit"),
        (Fail(400, "Your credit balance is too low."), "out of credit"),
    ],
)
def test_a_wrong_key_model_or_parameter_stops_at_once(provider, server, freeze, rescore, fault, said):
    freeze("j", "--param", "temperature=0", model=f"{provider}/judge-2026-01-01")
    server.replies(fault)
    result = rescore("--concurrency", 2)
    assert (result.status, Path("out.json").exists()) == (2, False)
    assert said in result.text and KEY not in result.text and len(server.calls) <= 2


def test_a_server_that_rejects_everything_for_no_known_reason_is_soon_given_up(provider, server, rescore):
    server.replies(Fail(422, "Bad grammar."))
    result = rescore("--concurrency", 1)
    assert (result.status, len(server.calls)) == (2, 5) and "Bad grammar." in result.text


def test_an_outage_stops_the_run_and_keeps_what_was_judged(server, freeze, rescore, write):
    freeze()
    server.replies("yes", Fail(503))
    result = rescore("--concurrency", 1, "--retries", 0, source=write("big.jsonl", numbered_items(100)))
    assert (result.status, result.json["judged"], len(server.calls)) == (3, 1, 33)


def test_a_missing_key_or_a_dead_endpoint_is_named(provider, server, rescore, monkeypatch):
    prefix = provider.upper()
    monkeypatch.delenv(f"{prefix}_API_KEY")
    assert f"{prefix}_API_KEY is not set" in rescore().text
    assert not Path(".judges").exists()
    monkeypatch.setenv(f"{prefix}_API_KEY", KEY)
    monkeypatch.setenv(f"{prefix}_BASE_URL", f"http://127.0.0.1:{free_port()}")
    assert "cannot be reached" in rescore().text
    monkeypatch.setenv(f"{prefix}_BASE_URL", "127.0.0.1:9")
    assert f"{prefix}_BASE_URL is not a URL" in rescore().text


def test_no_file_holds_a_credential(provider, server, rescore, workspace, monkeypatch):
    variable = f"{provider.upper()}_BASE_URL"
    monkeypatch.setenv(variable, server.environment[variable].replace("//", "//user:open-sesame@"))
    server.script = for_item(1, Fail(500, f"The proxy failed for {KEY}."))
    result = rescore()
    assert result.json["judged"] == 7
    everything = result.text.encode() + b"".join(file.read_bytes() for file in workspace.rglob("*") if file.is_file())
    assert KEY.encode() not in everything and b"open-sesame" not in everything


@pytest.mark.parametrize(
    ("to", "said"), [("run.jsonl", "is an input"), ("judges.lock", "is an input"), ("o.csv", "json")]
)
def test_an_output_that_will_not_do_is_refused_before_any_call(server, freeze, rescore, to, said):
    freeze()
    result = rescore(to=to)
    assert (result.status, server.calls) == (2, []) and said in result.text


def test_a_run_without_what_the_judge_must_see_is_refused_before_any_call(server, freeze, rescore, write):
    freeze()
    freeze("typo", prompt=write("p.toml", YES_OR_NO.replace("{{reference}}", "{{refrence}}")))
    bare = write("bare.jsonl", [{"question_id": id, "hypothesis": "Lyon"} for id in ("1", "2_abs")])
    assert "--reference FILE" in rescore(source=bare).text
    assert "--reference FILE" in rescore(source=bare, judge="verbatim").text
    assert "refrence" in rescore(judge="typo").text
    assert server.calls == []


def test_a_field_that_only_some_items_lack_is_left_blank_and_noted(server, freeze, rescore, write):
    freeze()
    result = rescore(source=write("r.jsonl", [*numbered_items(3), {"id": "x", "reference": "So", "answer": "So."}]))
    assert result.json["cautions"] == ["{{question}} was left blank for 1 item of r."]


def test_an_item_without_a_reference_is_not_failed_against_a_blank(server, freeze, rescore, write, cli):
    freeze()
    source = write("r.jsonl", [*numbered_items(3), {"id": "x", "question": "Why?", "answer": "So."}])
    result = rescore(source=source)
    assert (result.status, result.json["score"], result.json["judged"], result.json["cached"]) == (3, 1, 3, 0)
    assert (len(server.calls), cli("verify", "out.json").status) == (3, 0)
    again = cli("rescore", "out.json", "--judge", "j", "-o", "again.json")
    assert "Give those items a reference" in again.text and "retry" not in again.text


def test_an_offline_judge_needs_no_key_and_makes_no_store(rescore):
    result = rescore(judge="verbatim")
    assert (result.status, result.json["score"], result.json["calls"]) == (0, 0.75, 0)
    assert not Path(".judges").exists()


def test_undecided_is_no_failure(rescore, cases):
    result = rescore(judge="verbatim", source=cases / "probes/story.jsonl")
    assert (result.status, result.json["items"], result.json["judged"]) == (0, 10, 8)


def test_rescoring_works_where_an_event_loop_already_runs(server, freeze, run):
    async def as_in_a_notebook():
        return judges.rescoring.rescore(load_run(run), "j")

    freeze()
    assert asyncio.run(as_in_a_notebook()).calls == 8


def test_items_that_are_always_rejected_give_status_3_every_time(server, freeze, rescore, write):
    freeze()
    source = write("many.jsonl", numbered_items(40))
    server.script = lambda call: Fail(400) if "forget" in call.answer else by_containment(call)
    assert [rescore(source=source).status for _ in range(2)] == [3, 3]


@pytest.mark.parametrize(
    "outcome",
    [
        Fail(400, "input length and `max_tokens` exceed context limit"),
        Fail(403, "The input was flagged by moderation."),
        Say("", finish="error"),
    ],
)
def test_a_fault_of_one_item_is_an_error_that_the_next_run_retries(outcome, server, freeze, rescore, verdicts):
    freeze("j", "--param", "max_tokens=9")
    server.script = for_item(2, outcome)
    assert (rescore().status, verdicts()["q2"]["status"]) == (3, "error")
    server.script = by_containment
    assert rescore().json["calls"] == 1


def test_rescoring_mends_an_edited_score_with_no_call(server, freeze, rescore, write):
    freeze()
    rescore()
    edited = write("edited.json", Path("out.json").read_text().replace('"score": 0.0', '"score": 1.0'))
    assert [rescore(source=edited).json[key] for key in ("score", "calls")] == [0.75, 0]


def test_the_new_headline_is_not_held_against_the_earlier_judge(cli, rescore, write):
    rescore(
        source=write("old.jsonl", [{**row, "score": 1, "judge": "old"} for row in numbered_items(8)]), judge="verbatim"
    )
    assert "headline-mismatch" not in cli("show", "out.json", "--judge", "old", "--json").codes


def test_no_output_replaces_the_store_or_a_prompt(server, freeze, rescore, cli, run):
    freeze()
    rescore()
    assert (cli("show", run, "--html", ".judges/judges.db").status, rescore(to="yes-or-no.toml").status) == (2, 2)
    assert rescore().json["cached"] == 8
