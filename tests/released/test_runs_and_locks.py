"""Files that released versions wrote. Every later version must open them, so they are never written again.

The replies in them are scripted, to reach every reply format and status.
"""

import json
import shutil
from pathlib import Path

import pytest

from judges.frozen import Lock, find_judge
from judges.reading import load_run
from judges.rescoring.work import Work
from tests.support.scripts import Fail

RELEASES = [Path(__file__).parent / "0.1.0"]


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name)
def release(request, workspace):
    for name in ("judges.lock", "rescored.json"):
        shutil.copy(request.param / name, workspace)


def test_every_judge_in_the_lock_keeps_its_hash(cli, release):
    result = cli("verify", "--json")
    assert (result.status, len(result.json["judges"])) == (0, len(Lock().labels))


def test_freezing_a_shipped_prompt_again_gives_the_same_judge(freeze, release):
    assert not freeze("excerpt", prompt="balanced@1", model="anthropic/excerpt")["created"]
    assert not freeze("axes", prompt="axes@1", model="openai/axes")["created"]


def test_every_verdict_recomputes_as_it_was(cli, release):
    result = cli("verify", "rescored.json", "--json").json
    assert (result["problems"], result["verdicts"]) == ([], 72)


def test_the_runs_verdicts_still_serve_their_judges(cli, server, release):
    server.replies(Fail(401))
    shown = cli("show", "rescored.json", "--judge", "axes", "--json").json
    assert (shown["judged"], shown["judge"]["hash"], server.calls) == (12, find_judge("axes").record.hash, [])


def test_a_request_keeps_its_cache_key(release, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", "http://127.0.0.1:8000/v1")
    first = Work([load_run("rescored.json")], find_judge("word@1")).all_tasks()[0]
    assert first.keys[1] == "7d580b6e8ceb3a24684e479cd50bd64b73a3c3e6188fe9c0b869a7680c96f96b"


@pytest.fixture
def second_release(workspace):
    shutil.copytree(Path(__file__).parent / "cdb86f0", workspace, dirs_exist_ok=True)


@pytest.mark.parametrize("run", ["rescored-chats.json", "rescored-plain.json"])
def test_the_second_releases_verdicts_recompute(run, cli, second_release):
    result = cli("verify", run, "--json").json
    assert (result["problems"], result["verdicts"] > 0) == ([], True)


def test_its_judges_send_the_requests_that_they_sent(cli, server, second_release):
    for asked, prompts in json.loads(Path("requests.json").read_text(encoding="utf-8")).items():
        run, judge = asked.split()
        server.calls.clear()
        cli("rescore", run, "--judge", judge, "-o", "again.json")
        assert sorted(call.body["messages"][-1]["content"] for call in server.calls) == prompts, asked
