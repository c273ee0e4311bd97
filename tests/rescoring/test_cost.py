import json
from pathlib import Path

import pytest
from genai_prices import Usage, calc_price

from tests.support.models import numbered_items
from tests.support.scripts import DROP, Fail, Say

LISTED = "gpt-4o-2024-08-06"


def test_a_dry_run_shows_the_calls_their_cost_and_a_prompt_and_does_nothing(server, freeze, cli, run, monkeypatch):
    freeze("j", "--repeats", 2, model=f"openai/{LISTED}")
    monkeypatch.delenv("OPENAI_API_KEY")
    plan = cli("rescore", run, "--judge", "j", "--dry-run", "--json").json
    usage = Usage(input_tokens=plan["input_tokens"], output_tokens=plan["output_tokens"])
    assert (plan["calls"], plan["cost"]) == (16, pytest.approx(float(calc_price(usage, LISTED).total_price)))
    shown = cli("rescore", run, "--judge", "j", "--dry-run", "-o", "out.json")
    assert "16 calls" in shown.out and "Reference: locker 1x\nAnswer: It is locker 1x.\n" in shown.out
    assert (server.calls, Path("out.json").exists(), Path(".judges").exists()) == ([], False, False)


def test_an_unknown_price_is_never_guessed(server, freeze, rescore):
    freeze()
    assert rescore("--dry-run").json["cost"] is None
    priced = rescore("--dry-run", "--price", "2:0").json
    assert priced["cost"] == pytest.approx(priced["input_tokens"] * 2e-6)
    refused = rescore("--max-cost", 1)
    assert (refused.status, server.calls) == (2, []) and "--price" in refused.text


@pytest.mark.parametrize("price", ["2", "a:b", "1:2:3", "-1:2", "nan:1"])
def test_a_malformed_price_is_refused(server, freeze, rescore, price):
    freeze()
    assert "is not two prices" in rescore(f"--price={price}").text


def test_a_limit_tries_a_few_items_that_the_whole_run_then_reuses(server, freeze, rescore):
    freeze()
    tried = rescore("--limit", 3).json
    assert (tried["items"], tried["calls"]) == (3, 3)
    assert rescore("--limit", 5, "--dry-run").json["calls"] == 2
    assert rescore().json["calls"] == 5


@pytest.mark.parametrize("concurrency", [1, 32])
def test_a_cost_limit_is_kept_however_many_calls_run_at_once(provider, server, rescore, write, cli, concurrency):
    server.replies(Say("yes", tokens=(100_000, 0), delay=0.02))
    source = write("big.jsonl", numbered_items(40))
    stopped = rescore("--max-cost", 1.05, "--price", "1:1", "--concurrency", concurrency, source=source)
    assert (stopped.status, stopped.json["judged"], len(server.calls)) == (3, 10, 10)
    assert (stopped.json["cost"], stopped.json["cached"]) == (pytest.approx(1), 0)
    assert cli("verify", "out.json").status == 0
    assert rescore(source=source).json["calls"] == 30


def test_a_limit_of_nothing_calls_nothing(server, freeze, rescore):
    freeze(model=f"openai/{LISTED}")
    result = rescore("--max-cost", 0)
    assert (result.status, result.json["score"], server.calls) == (3, None, [])


@pytest.mark.parametrize("cap", [[], ["--param", "max_tokens=5000"]])
def test_later_and_longer_replies_pass_the_limit_by_one_call_at_most(server, freeze, rescore, write, cap):
    freeze("j", *cap)
    server.replies(*[Say("yes", tokens=(50, 5))] * 5, Say("yes", tokens=(50, 5000), delay=0.05))
    result = rescore(
        "--max-cost", 0.25, "--price", "0:10", "--concurrency", 64, source=write("r.jsonl", numbered_items(99))
    )
    assert (result.status, len(server.calls), result.json["cost"]) == (3, 9, pytest.approx(0.20025))
    assert ("--param max_completion_tokens=4096" in result.err, server.most_at_once == 1) == (not cap, not cap)


def test_a_known_context_window_lets_uncapped_calls_go_side_by_side(server, freeze, rescore):
    freeze(model="openai/gpt-4o-mini")
    server.delay = 0.1
    assert (rescore("--max-cost", 2).status, server.most_at_once) == (0, 7)


def test_a_cap_that_the_server_ignores_is_not_relied_on(server, freeze, rescore):
    freeze("j", "--param", "max_tokens=5")
    server.delay = 0.02
    assert "more than its token cap" in rescore("--max-cost", 9, "--price", "1:1").err and server.most_at_once == 1


def test_hidden_thinking_and_broken_replies_are_paid_for(server, freeze, rescore):
    freeze()
    server.replies(Say("y", finish="abort", tokens=(100, 50)), Say("yes", tokens=(100, 50), hidden=900))
    result = rescore("--limit", 1, "--price", "0:1000").json
    assert (result["usage"]["output_tokens"], result["cost"]) == (1000, pytest.approx(1))
    server.replies(Say("y", finish="abort", tokens=(100, 400)))
    assert (rescore("--max-cost", 1, "--price", "0:1000").json["cost"], len(server.calls)) == (pytest.approx(0.8), 4)


def test_a_fast_member_of_a_panel_leaves_budget_for_a_slow_one(server, freeze, rescore, cli, write):
    freeze("a", "--param", "max_tokens=10")
    freeze("b", "--param", "max_tokens=10", model="anthropic/m")
    cli("freeze", "j", "--panel", "a,b")
    server.script = lambda call: Say("yes", delay=0.05 * (call.provider == "anthropic"))
    source = write("r.jsonl", numbered_items(99))
    assert rescore("--max-cost", 0.605, "--price", "0:1000", "--concurrency", 2, source=source).json["judged"] >= 25


def test_advice_on_prices_names_each_unpriced_member_and_no_other(server, freeze, cli, run):
    for name, model in (("a", LISTED), ("b", "own-1"), ("c", "own-2")):
        freeze(name, model=f"openai/{model}")
    cli("freeze", "j", "--panel", "a,b,c")
    command = "rescore", run, "--judge", "j", "-o", "out.json"
    assert "--price openai/own-1=IN:OUT --price openai/own-2=IN:OUT" in cli(*command, "--dry-run").text
    assert "--price openai/own-1=2.5:10 --price openai/own-2=2.5:10" in cli(*command, "--max-cost", 1).text


def test_a_price_under_a_mistyped_name_is_pointed_out(server, freeze, rescore):
    freeze(model=f"openai/{LISTED}")
    note = f"The price given for opnai does not apply to openai/{LISTED}."
    assert rescore("--dry-run", "--price", "opnai=1:1").json["cautions"] == [note]
    assert rescore("--dry-run", "--price", "openai=1:1").json["cautions"] == []
    assert "does not apply" in rescore("--price", "opnai=1:1").err


def test_long_replies_without_usage_count_by_their_length(server, freeze, cli, run):
    freeze()
    choice = {"message": {"content": "Hmm " * 10_000 + "\nyes"}, "finish_reason": "stop"}
    server.replies(Fail(200, raw=json.dumps({"choices": [choice]})))
    said = cli("rescore", run, "--judge", "j", "-o", "out.json", "--max-cost", 0.25, "--price", "0:10").text
    assert len(server.calls) == 2 and "about $0.20" in said and "no token counts for 2 replies" in said
    assert "Raise it" in said and "same command" not in said


def test_a_connection_that_breaks_counts_towards_the_limit(server, freeze, rescore):
    freeze("j", "--param", "max_tokens=10000")
    server.replies(Say("yes"), DROP)
    result = rescore("--max-cost", 0.25, "--price", "0:10", "--retries", 0)
    assert len(server.calls) == 3 and "omits 2 tries" in result.json["cautions"][0]


@pytest.mark.parametrize(
    ("model", "parameter", "factor"),
    [
        ("openai/gpt-5.5", "service_tier=priority", 2.5),
        ("openai/gpt-5.5", "service_tier=flex", 0.5),
        ("openai/gpt-5.5", "service_tier=auto", 1),
        ("anthropic/claude-opus-5-5", "speed=fast", 2),
        ("anthropic/claude-opus-5-5", "inference_geo=us", 1.1),
    ],
)
def test_the_tier_that_is_asked_for_is_priced(server, freeze, rescore, model, parameter, factor):
    freeze("standard", model=model)
    freeze("j", "--param", parameter, model=model)
    standard = rescore("--max-cost", 9, judge="standard").json["cost"]
    assert rescore("--max-cost", 9).json["cost"] == pytest.approx(standard * factor)


@pytest.mark.parametrize("asked", [["--param", "service_tier=priority"], []], ids=["asked for", "the project's"])
def test_a_limit_is_kept_in_a_dearer_tier(server, freeze, rescore, asked):
    freeze("j", "--param", "max_completion_tokens=10", *asked, model="openai/gpt-5.5")
    server.replies(Say("yes", tokens=(2000, 0), tier="priority"))
    result = rescore("--max-cost", 0.11)
    assert (result.status, len(server.calls), result.json["cost"]) == (3, 4, pytest.approx(0.1))


@pytest.mark.parametrize(
    ("model", "parameter"),
    [("openai/gpt-5.5", "service_tier=scale"), ("anthropic/claude-haiku-4-5", "speed=fast")],
)
def test_a_tier_without_a_listed_price_has_none(server, freeze, rescore, model, parameter):
    freeze("j", "--param", parameter, model=model)
    refused = rescore("--max-cost", 1)
    assert (refused.status, server.calls) == (2, []) and parameter in refused.text
    assert rescore("--max-cost", 1, "--price", "1:1").status == 0


def test_a_limit_stops_a_judge_that_is_served_in_a_tier_without_a_price(server, freeze, rescore):
    freeze(model=f"openai/{LISTED}")
    server.replies(Say("yes", tier="ultrafast"))
    result = rescore("--max-cost", 1)
    assert (result.status, len(server.calls), result.json["cost"]) == (3, 1, None)
    assert "--price" in result.json["stopped"]


def test_a_long_prompt_is_priced_at_its_own_rates(server, freeze, rescore):
    freeze(model="openai/gpt-5.5")
    server.replies(Say("yes", tokens=(300_000, 10)))
    listed = calc_price(Usage(input_tokens=300_000, output_tokens=10), "gpt-5.5").total_price
    assert rescore("--limit", 1, "--max-cost", 99).json["cost"] == pytest.approx(float(listed))
