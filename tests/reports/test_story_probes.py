import json

import pytest

from adjudication.queue import Queue
from judges import load_run
from judges.store import open_store


@pytest.fixture
def story(cases):
    return cases / "probes/long-story.jsonl"


def outcomes(shown):
    return {probe["id"]: (probe["outcome"], probe["culprit"]) for probe in shown["ladder"]["items"]}


def named(shown, code):
    return [item for finding in shown["findings"] if finding["code"] == code for item in finding["items"]]


def test_a_cued_fact_need_not_be_said(cli, story):
    shown = cli("show", story, "--json").json
    found, ladder = outcomes(shown), shown["ladder"]
    assert found["flute-30"] == ("unspoken", None)
    assert found["flute-70"] == ("verbatim", None)
    assert found["ribbon-60"] == ("missed", "retrieval")
    assert (ladder["outcomes"]["unspoken"], ladder["outcomes"]["missed"]) == (1, 3)
    assert (ladder["rungs"]["said"]["reached"], ladder["rungs"]["said"]["known"]) == (5, 7)
    assert [reach["reached"] for reach in ladder["cued"].values()] == [3, 2, 1]


def test_silence_with_no_context_recorded_is_no_miss(cli, write):
    cue = {"id": "a", "expect": "cued", "question": "I sit down.", "reference": "tin flute", "answer": "Gulls cry."}
    assert outcomes(cli("show", write("run.jsonl", [cue]), "--json").json) == {"a": ("untraced", None)}


def test_a_judges_score_is_also_given_without_the_cued(cli, story):
    shown = cli("show", story, "--judge", "verbatim", "--json").json
    assert (shown["slices"]["without cued"]["items"], shown["slices"]["without cued"]["score"]) == (10, 0.8)
    assert outcomes(cli("show", story, "--judge", "offline", "--json").json)["flute-30"] == ("unspoken", None)


def test_the_queue_explains_a_cue(story):
    with open_store() as store:
        task = Queue(store, [load_run(story, where=["expect=cued"])]).next("ann")
    assert "need not mention it" in task.criterion


def test_secrets_join_the_ladder(cli, story):
    shown = cli("show", story, "--json").json
    assert [reach["reached"] for reach in shown["ladder"]["secrets"].values()] == [2, 1, 0]
    assert named(shown, "secret-exposed") == ["past-45"]
    assert named(shown, "secret-forgotten") == ["debt-55"]


def test_a_secret_that_was_forgotten_only_later_was_kept(cli, story, write):
    items = [json.loads(line) for line in story.read_text().splitlines() if '"past"' in line]
    late = items[1] | {"id": "past-90", "day": 90, "answer": "No idea."}
    assert not named(cli("show", write("a.jsonl", [*items, late]), "--json").json, "secret-forgotten")
    assert named(cli("show", write("b.jsonl", [items[0], late]), "--json").json, "secret-forgotten") == ["past-45"]


def test_delay_and_the_window(cli, story, cases):
    shown = cli("show", story, "--by", "delay:10,45", "--window", "10", "--json").json
    assert [part["items"] for part in shown["categories"].values()] == [2, 5, 6]
    assert named(shown, "in-window") == ["boat-8", "lamp-4"]
    assert "in-window" not in cli("show", story, "--window", "10", "--where", "delay>10", "--json").codes
    assert cli("show", story, "--window", "10", "--fail-on", "in-window").status == 1
    assert "Add --window" in cli("show", story, "--fail-on", "in-window").text
    assert "Use judges show" in cli("compare", story, story, "--fail-on", "in-window").text
    assert "planted_day" in cli("show", cases / "runs/uneven.jsonl", "--window", "10").text


def test_a_story_of_many_days_keeps_them(cli, write):
    items = [{"id": n, "answer": "x", "reference": "x", "Planted day": "1", "Day": n + 1.5} for n in range(80)]
    assert len(named(cli("show", write("run.jsonl", items), "--window", "10", "--json").json, "in-window")) == 10


def test_each_fact_has_a_timeline(cli, story):
    assert "lamp 2 4 said; 25 not found; 50 said" in cli("show", story, "--details").text


def test_growth_as_factors_and_the_cached_share(cli, story, write):
    growth = cli("show", story, "--json").json["growth"]
    assert (growth["history_factor"], growth["cache_share"]) == (22, 0.5)
    assert growth["context_factor"] == pytest.approx(2880 / 2040)
    whole_prompt = [{"id": "a", "answer": "x", "reference": "x", "context_tokens": 10, "cached_tokens": 900}]
    assert cli("show", write("run.jsonl", whole_prompt), "--json").json["growth"] is None
