"""Each provider's address, key and prices, and the ways in which real servers fail."""

import asyncio
import json
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import pytest

from judges.providers import DIALECTS, CallError, find_dialect
from judges.rescoring.connections import Backoff, Settings
from tests.support.model_server import KEY, ModelServer
from tests.support.models import numbered_items
from tests.support.scripts import Fail, Say, by_containment


@pytest.mark.parametrize(
    ("name", "variables", "endpoint"),
    [
        ("gemini", {"OPENAI_BASE_URL": "http://a.example"}, "https://generativelanguage.googleapis.com/v1beta/openai"),
        ("openrouter", {}, "https://openrouter.ai/api/v1"),
        ("ollama", {}, "http://127.0.0.1:11434/v1"),
        ("ollama", {"OLLAMA_HOST": "0.0.0.0"}, "http://127.0.0.1:11434/v1"),
        ("ollama", {"OLLAMA_HOST": ":9000"}, "http://127.0.0.1:9000/v1"),
        ("ollama", {"OLLAMA_HOST": "https://a.example/"}, "https://a.example/v1"),
        ("ollama", {"OLLAMA_HOST": "a.example", "OLLAMA_BASE_URL": "http://b.example/v1"}, "http://b.example/v1"),
        ("azure", {"AZURE_OPENAI_ENDPOINT": "https://a.example/"}, "https://a.example/openai/v1"),
        ("azure", {"AZURE_OPENAI_ENDPOINT": "https://a.example/openai/deployments/d"}, "https://a.example/openai/v1"),
        ("my-gpu", {"MY_GPU_BASE_URL": "http://a.example:8000/v1/"}, "http://a.example:8000/v1"),
    ],
)
def test_the_address_is_the_usual_one_or_the_environments(monkeypatch, name, variables, endpoint):
    for variable, value in variables.items():
        monkeypatch.setenv(variable, value)
    assert find_dialect(name).endpoint() == endpoint


def test_a_panel_gives_each_server_its_own_key_concurrency_and_price(freeze, cli, rescore, monkeypatch):
    models = {"openai": "m", "gemini": "m", "azure": "m", "local": "org/m"}
    for name, model in models.items():
        freeze(name, model=f"{name}/{model}")
    cli("freeze", "j", "--panel", ",".join(models))
    keys = {"OPENAI_API_KEY": "a-key", "GOOGLE_API_KEY": "b-key", "AZURE_OPENAI_API_KEY": "c-key"}
    ambient = {"OPENAI_ORG_ID": "ours", "OPENAI_CUSTOM_HEADERS": "Authorization: Bearer ours\nX-Proxy: ours"}
    with ExitStack() as stack:
        servers = {name: stack.enter_context(ModelServer(delay=0.1)) for name in models}
        urls = {f"{name.upper()}_BASE_URL": f"{server.url}/v1" for name, server in servers.items() if name != "azure"}
        for variable, value in (keys | ambient | urls | {"AZURE_OPENAI_ENDPOINT": servers["azure"].url}).items():
            monkeypatch.setenv(variable, value)
        result = rescore("--concurrency", 3, "--price", "0:0", "--price", "gemini=1000:0").json
    assert (result["score"], result["cost"]) == (0.75, pytest.approx(0.8))
    assert [server.most_at_once for server in servers.values()] == [3] * 4
    sent = {name: server.calls[0] for name, server in servers.items()}
    others = [sent[name].headers for name in ("gemini", "azure", "local")]
    assert [headers.get("Authorization") for headers in others] == ["Bearer b-key", "Bearer c-key", None]
    assert "ours" not in str(others) and sent["openai"].headers["OpenAI-Organization"] == "ours"
    assert (sent["azure"].path, sent["local"].body["model"]) == ("/openai/v1/chat/completions", "org/m")
    assert "127.0.0.1" not in Path("out.json").read_text() + Path("judges.lock").read_text()
    monkeypatch.delenv("LOCAL_BASE_URL")
    assert rescore(source="out.json", to="again.json").json["cached"] == 32


@pytest.mark.parametrize("options", [[], ["--dry-run"], ["--max-cost", 1], ["--batch"]])
def test_a_mistyped_prefix_stops_a_whole_panel_before_any_call(server, freeze, cli, rescore, options):
    freeze("a")
    freeze("b", model="opnai/m")
    cli("freeze", "j", "--panel", "a,b")
    result = rescore(*options)
    assert (result.status, server.calls, server.batches.created) == (2, [], [])
    assert "Did you mean openai/?" in result.text and "OPNAI_BASE_URL" in result.text


@pytest.mark.parametrize("model", ["m", "/m", "openai/", "http://127.0.0.1/v1/m"])
def test_a_model_needs_a_providers_name_and_not_an_address(cli, model):
    assert "is not PROVIDER/MODEL" in cli("freeze", "j", "--model", model).err


def test_a_server_does_not_get_the_prices_of_the_provider_that_it_is_named_after(freeze, rescore, monkeypatch):
    freeze(model="my-openai/gpt-4o")
    monkeypatch.setenv("MY_OPENAI_BASE_URL", "http://gpu.example/v1")
    assert rescore("--dry-run").json["unpriced"] == ["my-openai/gpt-4o"]
    freeze(model="gemini/gemini-2.5-pro")
    assert rescore("--dry-run").json["cost"] > 0


def inside_200(error, **more):
    return Fail(200, raw=json.dumps({"error": error}), **more)


@pytest.mark.parametrize(
    "fault",
    [
        *(Say("no", finish=reason) for reason in ("abort", "network_error", "pause_turn", "error")),
        Fail(200, raw='{"choices": [{"message": {"content": ""}}]}'),
        Fail(200, raw='{"choices": [{"message": {"content": "no"}, "error": {"code": 502}}]}'),
        inside_200({"code": 502, "message": "Provider returned error"}),
        inside_200("overloaded"),
        Fail(402, headers={"Retry-After": "0"}),
        Fail(429, raw='[{"error": {"message": "Check your billing details.", "details": [{"retryDelay": "0s"}]}}]'),
    ],
)
def test_a_failure_that_looks_like_something_else_is_tried_again(server, freeze, rescore, fault):
    freeze()
    server.replies(fault, Say("yes", finish="eos"))
    assert (rescore("--limit", 1).json["score"], len(server.calls)) == (1, 2)


@pytest.mark.parametrize("fault", [inside_200({"code": 502, "message": "Down."}), Say("yes", finish="abort")])
def test_failures_with_status_200_stop_the_run_and_are_not_kept(server, freeze, rescore, write, fault):
    freeze()
    source = write("big.jsonl", numbered_items(40))
    server.replies(fault)
    result = rescore("--concurrency", 1, "--retries", 0, source=source)
    assert (result.status, result.json["judged"], len(server.calls)) == (3, 0, 32)
    server.script = by_containment
    assert rescore(source=source).json["calls"] == 40


@pytest.mark.parametrize(
    ("fault", "said"),
    [
        (inside_200({"code": 402, "message": "Insufficient credits"}), "out of credit"),
        (Fail(400, raw='[{"error": {"code": 400, "message": "API key not valid."}}]'), "refused the key"),
    ],
)
def test_a_lasting_fault_is_known_under_any_status(server, freeze, rescore, fault, said):
    freeze()
    server.replies(fault)
    assert said in rescore("--concurrency", 1).err and len(server.calls) == 1


@pytest.mark.parametrize(("reply", "status"), [(Say("", finish="length"), "truncated"), ("Hmm.", "unparsed")])
def test_a_judge_whose_first_replies_are_useless_is_stopped(server, freeze, rescore, write, reply, status):
    freeze()
    server.replies("yes", reply)
    result = rescore("--concurrency", 64, source=write("big.jsonl", numbered_items(60)))
    assert (result.status, len(server.calls)) == (3, 20)
    assert (
        result.json["stopped"] == f"19 of the first 20 replies of judge-2026-01-01 gave no readable verdict ({status})"
    )


def test_a_judge_that_is_often_unreadable_goes_on_at_full_speed(server, freeze, rescore, write):
    freeze()
    server.script = lambda call: Say("Hmm." if len(server.calls) % 2 else "yes", delay=0.3)
    result = rescore("--concurrency", 32, source=write("big.jsonl", numbered_items(60))).json
    assert (result["judged"], result["stopped"], server.most_at_once) == (30, None, 32)


def test_the_timeout_ends_a_reply_that_trickles(provider, server, rescore, verdicts):
    server.replies(Say("yes", delay=20, trickle=True))
    assert rescore("--timeout", 0.5, "--retries", 0).json["judged"] == 0
    assert "timed out" in verdicts()["q1"]["reason"]


@pytest.mark.parametrize(("name", "seconds"), [("openai", 120), ("anthropic", 3600)])
def test_retry_after_is_honoured_as_long_as_the_sdk_would(name, seconds):
    told = []
    waiting = Backoff(find_dialect(name), Settings(notify=told.append))
    with pytest.raises(TimeoutError):
        asyncio.run(asyncio.wait_for(waiting.wait_after(CallError("", status=429, retry_after=seconds), 0), 0.05))
    assert told == [f"Waiting {seconds:,} s, as {name} asks."]


@pytest.mark.parametrize("status", [200, 500])
def test_no_part_of_a_key_survives_the_cutting_of_a_message(server, freeze, rescore, status):
    freeze()
    server.script = lambda call: Fail(status, raw=json.dumps({"said": "x" * len(server.calls) + f" {KEY}" * 40}))
    result = rescore("--retries", 0)
    assert "[key]" in result.text and KEY[:4] not in result.text + Path("out.json").read_text()


def test_a_refusal_without_a_message_is_a_refusal(server, freeze, rescore, verdicts):
    freeze()
    server.replies(Fail(200, raw='{"choices": [{"finish_reason": "content_filter: PROHIBITED_CONTENT"}]}'))
    rescore()
    assert verdicts()["q1"]["status"] == "refused"


@pytest.mark.parametrize(
    ("parameter", "instead"),
    [
        ("num_ctx=8192", "OLLAMA_CONTEXT_LENGTH=8192"),
        ("options.num_ctx=8192", "OLLAMA_CONTEXT_LENGTH=8192"),
        ("think=false", "--param reasoning_effort=none"),
        ("think=high", "--param reasoning_effort=high"),
        ("max_completion_tokens=50", "--param max_tokens=50"),
        ("top_k=1", "PARAMETER top_k 1"),
        ("keep_alive=5m", "Leave out keep_alive"),
    ],
)
def test_a_parameter_that_ollama_ignores_is_not_frozen(cli, workspace, parameter, instead):
    refused = cli("freeze", "j", "--model", "ollama/m", "--param", parameter)
    assert (refused.status, (workspace / "judges.lock").exists()) == (2, False) and instead in refused.text


def test_a_judge_that_was_frozen_with_one_keeps_its_hash(freeze, monkeypatch):
    with monkeypatch.context() as earlier:
        earlier.setitem(DIALECTS, "ollama", replace(DIALECTS["ollama"], ignores=lambda parameters: {}))
        old = freeze("j", "--param", "think=false", model="ollama/m")
    again = freeze("j", "--param", "think=false", model="ollama/m")
    assert (again["hash"], again["created"]) == (old["hash"], False)
    assert any(note.startswith("ollama ignores think.") for note in again["notes"])


@pytest.mark.parametrize(
    ("fault", "said"),
    [
        (Fail(400, "You have reached your specified API usage limits. You will regain access on 2027-01-01."), "spend"),
        (Fail(400, "You have reached your specified workspace API usage limits."), "spend"),
        (Fail(429, code="enforced_spend_limit_reached"), "spend limit"),
        (Fail(429, code="project_spend_limit_exceeded"), "spend limit"),
        (Fail(404, "This model is only supported in v1/responses and not in v1/chat/completions."), "Responses API"),
        (
            Fail(404, "This is not a chat model and thus not supported in the v1/chat/completions endpoint."),
            "Responses",
        ),
        (Fail(400, "The chatCompletion operation does not work with the specified model, o3-pro."), "Responses API"),
    ],
)
def test_a_spend_limit_or_a_model_of_another_api_is_named(provider, server, rescore, fault, said):
    server.replies("yes", fault)
    result = rescore("--concurrency", 1)
    assert (result.status, len(server.calls)) == (2, 2) and said in result.text


@pytest.mark.parametrize(
    ("name", "said", "fix"),
    [
        (
            "max_tokens",
            "Unsupported parameter: 'max_tokens' is not supported with this model. "
            "Use 'max_completion_tokens' instead.",
            "--param max_tokens= --param max_completion_tokens=50",
        ),
        (
            "max_completion_tokens",
            "Unrecognized request argument supplied: max_completion_tokens",
            "--param max_completion_tokens= --param max_tokens=50",
        ),
        ("max_tokens", "max_tokens is too large: 50.", "another value"),
    ],
)
def test_a_cap_under_the_wrong_name_is_renamed_and_not_dropped(server, freeze, rescore, name, said, fix):
    freeze("j", "--param", f"{name}=50")
    server.replies(Fail(400, said))
    assert fix in rescore().text
