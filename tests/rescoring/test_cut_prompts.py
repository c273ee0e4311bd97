"""A server that cuts a prompt to its context, as Ollama does, and servers whose counts are low for other reasons."""

import json
from itertools import takewhile

import pytest

from judges.providers.cut_prompts import fewest_tokens
from tests.support.models import numbered_items
from tests.support.scripts import Fail, Say, by_containment

SENTENCE = "The tenant must give notice before the end of the month. "


def tokens(text):
    return len(text) // 4


def shared(text, other):
    return len(list(takewhile(lambda pair: pair[0] == pair[1], zip(text, other, strict=False))))


def cutting(context, to=None):
    def script(call):
        if (size := tokens(call.user)) <= context:
            return Say(by_containment(call), tokens=(size, 1))
        return Say("no", tokens=(to or context, 1))

    return script


@pytest.fixture
def long_run(write):
    """Ten right answers. Every other question is long."""

    def long_run(padding=SENTENCE * 700, every=2):
        items = numbered_items(10, wrong_every=99)
        for item in items[::every]:
            item["question"] = padding + item["question"]
        return write("long.jsonl", items)

    return long_run


@pytest.fixture
def ollama(server, freeze, monkeypatch):
    monkeypatch.setenv("OLLAMA_HOST", server.url)
    freeze(model="ollama/m")


@pytest.mark.parametrize(("context", "to"), [(4096, 4096), (4096, 2050), (3000, 3000)])
def test_a_cut_prompt_gives_no_verdict_until_the_context_is_raised(ollama, server, rescore, long_run, cli, context, to):
    server.script = cutting(context, to)
    cut = rescore(source=long_run())
    assert (cut.status, cut.json["judged"], cut.json["score"]) == (3, 5, 1)
    assert "OLLAMA_CONTEXT_LENGTH=16384" in cut.json["failures"][0]["message"]
    assert cli("verify", "out.json").status == 0
    server.script = cutting(16384)
    whole = rescore(source=long_run())
    assert (whole.status, whole.json["judged"], whole.json["score"], whole.json["calls"]) == (0, 10, 1, 5)


def test_a_slight_cut_is_found_and_confirmed_once(ollama, server, rescore, long_run):
    server.script = cutting(4096)
    assert rescore("--concurrency", 1, source=long_run(SENTENCE * 290)).json["judged"] == 5
    assert len(server.calls) == 11


@pytest.mark.parametrize("options", [[], ["--batch"]])
def test_any_server_is_checked(provider, server, rescore, long_run, options):
    server.script = cutting(4096)
    cut = rescore(*options, source=long_run())
    assert (cut.status, cut.json["judged"]) == (3, 5)


@pytest.mark.parametrize(
    "padding", ["租户必须在月底之前发出通知。" * 1500, "Жилец должен предупредить заранее. " * 1500]
)
def test_a_cut_is_found_in_other_scripts(provider, server, rescore, long_run, padding):
    server.script = cutting(4096, 2050)
    assert rescore(source=long_run(padding)).json["judged"] == 5


@pytest.mark.parametrize("kept_in", ["long.jsonl", "out.json"], ids=["the store", "the run"])
def test_a_cut_reply_that_an_earlier_release_kept_is_asked_for_again(
    database, ollama, server, rescore, long_run, monkeypatch, cli, kept_in
):
    server.script = cutting(4096)
    with monkeypatch.context() as earlier:
        for module in ("providers.cut_prompts", "rescoring.asking"):
            earlier.setattr(f"judges.{module}.seems_cut", lambda request, reply: False)
        assert rescore(source=long_run()).json["score"] == 0.5
    assert cli("verify", "out.json").status == 0
    assert rescore("--dry-run", source=kept_in).json["calls"] == 5
    assert rescore(source=kept_in, to="cut.json").json["judged"] == 5
    server.script = cutting(16384)
    assert rescore(source=kept_in, to="whole.json").json["score"] == 1


def test_a_count_that_leaves_out_the_prompt_cache_is_no_cut(ollama, server, rescore, write):
    """As some versions of Ollama count."""

    def script(call):
        cached = max((shared(call.user, one.user) for one in server.calls[:-1]), default=0)
        return Say("yes", tokens=(tokens(call.user[cached:]), 1))

    server.script = script
    items = [item | {"question": SENTENCE * 200 + item["id"] + SENTENCE * 20} for item in numbered_items(4)]
    source = write("shared.jsonl", items)
    assert (rescore(source=source).json["judged"], rescore(source=source).json["calls"]) == (4, 0)


def test_a_prompt_that_happens_to_be_as_long_as_a_context_is_no_cut(ollama, server, rescore, long_run):
    server.replies(Say("yes", tokens=(4096, 1)), Say("yes", tokens=(4115, 1)))
    assert rescore("--concurrency", 1, source=long_run(SENTENCE * 290, every=1)).json["judged"] == 10


@pytest.mark.parametrize(
    "usage",
    [
        None,
        {"prompt_tokens": 0, "input_tokens": 0},
        {"prompt_tokens": 9000, "prompt_tokens_details": {"cached_tokens": 8800}},
        {"prompt_tokens": 200, "prompt_tokens_details": {"cached_tokens": 8800}},
        {"input_tokens": 200, "cache_read_input_tokens": 8000, "cache_creation_input_tokens": 800},
    ],
)
def test_cached_tokens_and_missing_counts_are_no_cut(provider, server, rescore, long_run, usage):
    body = {"choices": [{"message": {"content": "yes"}}], "content": "yes", "usage": usage}
    server.replies(Fail(200, raw=json.dumps(body)))
    assert (rescore(source=long_run()).json["judged"], len(server.calls)) == (10, 10)


@pytest.mark.parametrize("text", ["-" * 8000, " " * 8000, "=" * 79 + "\n" * 8000])
def test_what_few_tokens_can_hold_counts_for_little(text):
    assert fewest_tokens(text) < 3
