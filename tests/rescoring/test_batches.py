import subprocess
import sys
import time
from dataclasses import replace

import pytest

from judges.providers import DIALECTS, ProviderError
from tests.support.batch_service import EXPIRE, OMIT
from tests.support.scripts import Fail, Say, by_containment


@pytest.fixture(autouse=True)
def short_waits(monkeypatch):
    monkeypatch.setattr("judges.rescoring.submitting.SETTLING", 0.05)


def sizes(server):
    return [len(batch.bodies) for batch in server.batches.created]


def test_results_are_matched_by_id_and_serve_later_direct_calls(database, provider, server, rescore, verdicts):
    result = rescore("--batch")
    assert (result.status, result.json["calls"], sizes(server), server.calls) == (0, 8, [8], [])
    assert [name for name, verdict in verdicts().items() if verdict["score"] == 0] == ["q4", "q8"]
    assert rescore().json["cached"] == 8


def test_a_batch_holds_the_requests_that_direct_calls_would_send(provider, server, rescore, cli):
    rescore("--batch")
    cli("verify", "out.json", "--live", 8, "--concurrency", 1)
    assert list(server.batches.created[0].bodies.values()) == [call.body for call in server.calls]


@pytest.mark.parametrize("limit", [{"batch_requests": 3}, {"batch_bytes": 1500}])
def test_batches_are_split_at_the_providers_limits(provider, server, rescore, monkeypatch, limit):
    monkeypatch.setitem(DIALECTS, provider, replace(DIALECTS[provider], **limit))
    assert (rescore("--batch").json["score"], sizes(server)) == (0.75, [3, 3, 2])


def test_expired_failed_and_missing_rows_are_reported_and_alone_sent_again(provider, server, rescore, verdicts):
    faults = {"1": EXPIRE, "2": Fail(500, "It broke."), "3": OMIT, "4": Say("no", finish="pause_turn")}
    server.script = lambda call: faults.get(call.texts[1][-2]) or by_containment(call)
    result = rescore("--batch")
    assert (result.status, result.json["judged"]) == (3, 4)
    for name, said in {"q1": "expired", "q2": "It broke.", "q3": "without a result", "q4": "broke off"}.items():
        assert verdicts()[name]["status"] == "error" and said in verdicts()[name]["reason"]
    server.script = by_containment
    assert (rescore("--batch").json["judged"], sizes(server)) == (8, [8, 4])


@pytest.mark.slow
def test_a_killed_command_resumes_its_batch(provider, server, rescore, run):
    server.batches.ended = False
    command = [sys.executable, "-m", "judges_app", "rescore", run, "--judge", "j", "-o", "out.json", "--batch"]
    process = subprocess.Popen(command, stderr=subprocess.DEVNULL)
    while not server.batches.polls and process.poll() is None:
        time.sleep(0.01)
    process.kill()
    process.wait()
    server.batches.ended = True
    assert rescore("--batch", "--limit", 2).json["judged"] == 2
    assert (rescore("--batch").json["score"], sizes(server)) == (0.75, [8])


@pytest.mark.parametrize("fault", [Fail(429), Fail(500)])
def test_a_submission_that_did_not_arrive_is_made_again(provider, server, rescore, fault):
    server.batches.refuse = [fault]
    assert (rescore("--batch").status, sizes(server)) == (0, [8])


def test_a_refused_submission_stops_and_leaves_nothing_behind(provider, server, rescore):
    server.batches.refuse = [Fail(400, "No batches for you.")]
    refused = rescore("--batch")
    assert refused.status == 2 and "No batches for you." in refused.text
    assert (rescore("--batch").status, sizes(server)) == (0, [8])


def test_an_unclear_submission_to_openai_is_found_by_its_metadata(server, freeze, rescore):
    freeze()
    server.batches.lose_response = [Fail(500)]
    assert (rescore("--batch").json["score"], sizes(server)) == (0.75, [8])


@pytest.mark.parametrize(("adopted", "submitted"), [("batch_0", [8]), ("none", [8, 8])])
def test_an_unclear_submission_to_anthropic_stops_and_lists_the_candidates(server, freeze, rescore, adopted, submitted):
    freeze(model="anthropic/m")
    server.batches.lose_response = [Fail(500)]
    for _ in range(2):
        stopped = rescore("--batch")
        assert (stopped.status, sizes(server)) == (2, [8]) and "batch_0" in stopped.text
    assert (rescore("--batch", "--adopt-batch", adopted).json["score"], sizes(server)) == (0.75, submitted)


def test_a_cost_limit_bounds_what_is_submitted(server, freeze, rescore):
    freeze("j", "--param", "max_tokens=100")
    result = rescore("--batch", "--price", "0:1000", "--max-cost", 0.35)
    assert (result.status, sizes(server), result.json["cost"]) == (0, [3, 3, 2], pytest.approx(0.08))
    server.replies(Say("yes", tokens=(100, 100)))
    freeze("j", "--param", "max_tokens=100", "--param", "seed=1")
    result = rescore("--batch", "--price", "0:1000", "--max-cost", 0.35)
    assert (result.status, sizes(server)[3:], result.json["stopped"]) == (3, [3], "the cost limit was reached")


def test_without_a_cap_a_batch_passes_the_limit_by_one_call_at_most(server, freeze, rescore):
    freeze()
    server.script = lambda call: Say("yes", tokens=(0, 10 if "number 1'" in call.user else 4000))
    result = rescore("--batch", "--price", "0:100", "--max-cost", 1)
    assert (result.status, sizes(server), result.json["cost"]) == (3, [1, 1, 1], pytest.approx(0.801))
    assert "--param max_completion_tokens=4096" in result.err


def test_a_batch_beyond_the_accounts_limit_is_split_and_its_parts_take_turns(server, freeze, rescore):
    freeze()
    server.batches.queue_limit = 3
    result = rescore("--batch").json
    assert (result["score"], result["calls"], sizes(server)) == (0.75, 8, [8, 4, 2, 2, 2, 2])


def test_a_submission_that_is_refused_for_the_limit_is_split_too(server, freeze, rescore):
    freeze()
    server.batches.refuse = [Fail(400, "Too many.", code="token_limit_exceeded")]
    assert (rescore("--batch").status, sizes(server)) == (0, [4, 4])


def test_a_queue_that_stays_full_ends_the_command(server, freeze, rescore):
    freeze()
    server.batches.queue_limit = 0
    result = rescore("--batch")
    assert (result.status, sizes(server)) == (3, [8, 4, 2, 1]) and "Limit: 90,000" in result.json["stopped"]


def test_azure_gets_a_batch_only_when_its_file_is_ready(server, freeze, rescore, monkeypatch):
    freeze(model="azure/deployment")
    monkeypatch.setenv("AZURE_OPENAI_ENDPOINT", server.url)
    monkeypatch.setenv("AZURE_OPENAI_API_KEY", "a-key")
    server.batches.pending_looks = 2
    assert (rescore("--batch").json["score"], sizes(server)) == (0.75, [8])


def test_a_panels_member_without_batches_is_asked_directly(server, freeze, rescore, cli, monkeypatch):
    monkeypatch.setenv("OLLAMA_HOST", server.url)
    freeze("a")
    freeze("b", model="ollama/m")
    cli("freeze", "j", "--panel", "a,b")
    assert "no batch service" in rescore("--batch", judge="b").err and not server.calls
    assert (rescore("--batch").json["score"], sizes(server), len(server.calls)) == (0.75, [8], 8)


def test_a_dry_run_uses_the_listed_batch_price(server, freeze, rescore):
    freeze(model="openai/gpt-4o-2024-08-06")
    assert rescore("--dry-run", "--batch").json["cost"] == pytest.approx(rescore("--dry-run").json["cost"] / 2)


@pytest.fixture
def left_batch(provider, server, rescore, monkeypatch):
    """A batch of five of the eight items, whose command was stopped."""

    async def stop(*_):
        raise ProviderError("stopped.")

    with monkeypatch.context() as stopping:
        stopping.setattr("judges.rescoring.batching._Batching._results", stop)
        assert (rescore("--batch", "--limit", 5).status, sizes(server)) == (2, [5])


def test_a_direct_command_collects_a_batch_that_was_left(database, left_batch, server, rescore):
    result = rescore()
    assert (result.status, result.json["score"], len(server.calls), sizes(server)) == (0, 0.75, 3, [5])
    assert (result.json["calls"], rescore().json["calls"]) == (8, 0)


def test_a_direct_command_stops_while_that_batch_is_pending(left_batch, server, rescore):
    server.batches.ended = False
    stopped = rescore()
    assert (stopped.status, server.calls) == (2, []) and "batch_0" in stopped.text and "--batch" in stopped.text
    server.batches.ended = True
    assert (rescore("--batch").json["score"], sizes(server)) == (0.75, [5, 3])


def test_what_that_batch_never_ran_is_asked_directly(left_batch, server, rescore):
    server.script = lambda call: by_containment(call) if call.at else EXPIRE
    assert (rescore().json["judged"], len(server.calls)) == (8, 8)


def test_a_batch_that_the_provider_has_lost_holds_nothing_up(left_batch, server, rescore):
    server.batches.created.clear()
    assert (rescore().json["judged"], len(server.calls)) == (8, 8)
