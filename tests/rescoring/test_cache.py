import json
import random
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from sqlmodel import select

import judges
from judges.replies import Reply
from judges.rescoring import Settings
from judges.rescoring.asking import WAITING
from judges.rescoring.cache import claiming
from judges.store import open_store
from judges.store.tables.rescoring import CachedReply
from tests.support.model_server import ModelServer
from tests.support.models import numbered_items
from tests.support.scripts import Fail, Say, by_containment


def test_a_second_run_makes_no_call_but_to_retry_errors(database, server, freeze, rescore):
    freeze()
    server.replies(Fail(500), "Hmm \x00", Say("", finish="length"), "yes")
    assert rescore("--concurrency", 1, "--retries", 0).json["judged"] == 5
    second = rescore().json
    assert (second["calls"], second["cached"], second["judged"]) == (1, 7, 6)
    before = Path("out.json").read_bytes()
    assert (rescore().json["calls"], len(server.calls)) == (0, 9)
    assert Path("out.json").read_bytes() == before


def test_a_cached_run_needs_no_key(server, freeze, rescore, monkeypatch):
    freeze()
    rescore()
    monkeypatch.delenv("OPENAI_API_KEY")
    assert rescore().json["cached"] == 8


def test_another_parameter_model_endpoint_or_repeat_misses_but_another_name_hits(server, freeze, rescore, monkeypatch):
    def calls(*options, **more):
        freeze("k", *options, **more)
        return rescore(judge="k").json["calls"]

    freeze()
    rescore()
    assert calls() == 0
    assert [calls("--param", "seed=1"), calls(model="openai/other"), calls("--repeats", 3)] == [8, 8, 24]
    with ModelServer() as other:
        monkeypatch.setenv("OPENAI_BASE_URL", other.environment["OPENAI_BASE_URL"])
        assert calls() == len(other.calls) == 8


def test_only_changed_answers_are_sent_and_equal_requests_once(server, freeze, rescore, write):
    freeze()
    rescore()
    rows = numbered_items(8)
    rows[0]["answer"] = "Another."
    result = rescore(source=write("next.jsonl", [*rows, {**rows[0], "id": "twin"}])).json
    assert (result["calls"], result["cached"], result["judged"]) == (1, 8, 9)


def test_a_runs_own_verdicts_serve_without_lock_or_store_and_only_its_errors_are_retried(server, freeze, rescore):
    freeze("j", "--repeats", 2)
    server.replies(Fail(500), "yes")
    assert rescore("--retries", 0).json["judged"] == 7
    shutil.rmtree(".judges")
    Path("judges.lock").unlink()
    again = rescore(source="out.json", to="again.json").json
    assert (again["calls"], again["judged"]) == (1, 8)
    assert sorted(len(item["verdicts"]) for item in json.loads(Path("again.json").read_text())["items"]) == [1] * 7 + [
        2
    ]


def test_a_held_verdict_does_not_serve_an_answer_that_has_changed_since(server, freeze, rescore):
    freeze()
    rescore()
    Path("out.json").write_text(Path("out.json").read_text().replace("It is locker 1x.", "No idea."))
    again = rescore(source="out.json", to="again.json").json
    assert (again["calls"], again["score"]) == (1, 5 / 8)


def start(*options):
    command = [sys.executable, "-m", "judges_app", "rescore", "big.jsonl", "--judge", "j", "--concurrency", "4"]
    return subprocess.Popen([*command, *options], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_run_repeats_only_the_calls_that_were_in_flight(server, freeze, rescore, write, ending):
    freeze()
    source = write("big.jsonl", numbered_items(40))
    server.script = lambda call: Say(by_containment(call), delay=60 if len(server.calls) > 20 else 0)
    process = start("-o", "out.json")
    while len(server.calls) < 24 and process.poll() is None:
        time.sleep(0.01)
    process.send_signal(ending)
    _, said = process.communicate()
    assert process.returncode != 0 and "Traceback" not in said and not Path("out.json").exists()
    server.script = by_containment
    resumed = rescore(source=source).json
    assert (resumed["cached"], resumed["calls"], resumed["score"]) == (20, 20, 0.75)


@pytest.mark.parametrize("second", [[], ["--batch"]])
def test_two_commands_at_once_pay_once_and_agree(database, server, freeze, write, second):
    freeze()
    source = write("big.jsonl", numbered_items(60))
    server.script = lambda call: Say(random.choice(["yes", "no"]), delay=0.02)

    def judge(options):
        return judges.rescore(judges.load_run(source), "j", Settings(batch=bool(options)))

    with ThreadPoolExecutor(2) as threads:
        results = list(threads.map(judge, [[], second]))
    paid = len(server.calls) + sum(len(batch.bodies) for batch in server.batches.created)
    assert (paid, sum(result.calls for result in results)) == (60, 60)
    one, other = ([item.score(result.run.primary) for item in result.run.items] for result in results)
    assert one == other and None not in one


@pytest.mark.slow
def test_a_command_waits_for_anothers_calls_and_takes_over_when_that_is_killed(database, server, freeze, write):
    freeze()
    source = write("big.jsonl", numbered_items(8))
    server.replies(*[Say("no", delay=60)] * 4, "yes")
    process = start("-o", "out.json")
    while len(server.calls) < 4 and process.poll() is None:
        time.sleep(0.01)
    seen = []

    def when_waiting(message):
        seen.append((message, len(server.calls)))
        process.kill()

    result = judges.rescore(judges.load_run(source), "j", Settings(notify=when_waiting))
    process.communicate()
    assert (seen, result.calls, list(Path().glob("*.db-*.lock"))) == ([(WAITING, 4)], 8, [])


def test_of_two_replies_the_first_stored_counts(database):
    with open_store() as store, claiming(store) as one, claiming(store) as other:
        one.settle({"key": "judge"}, {"key": Reply("yes")})
        assert other.settle({"key": "judge"}, {"key": Reply("no")}) == {"key": Reply("yes")}


@pytest.mark.parametrize("old", [{"text": "no", "finish_reason": "abort"}, {"text": ""}])
def test_a_failure_that_an_earlier_release_stored_is_asked_again_once(database, server, freeze, rescore, old):
    freeze()
    rescore()
    with open_store() as store, store.writing() as session:
        session.exec(select(CachedReply)).first().reply = json.dumps(old)
    assert [(result["calls"], result["score"]) for result in (rescore().json, rescore().json)] == [(1, 0.75), (0, 0.75)]
