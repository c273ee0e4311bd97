"""Preference judges, against simulated models on loopback."""

import json
from pathlib import Path

import pytest

import judges
from judges.errors import InputError
from judges.frozen import Prompt
from judges.frozen.freezing import freeze_as
from judges.frozen.model_judge import ModelJudge
from judges.runs import Item, Run
from tests.support.models import numbered_items
from tests.support.pair_judges import MODEL, fair, loves_length, loves_the_first, pair_rows, says, shown
from tests.support.scripts import Fail

FAIR = 5.5 / 8
OWN = "{{question}}\nAnswer A:\n```\n{{answer_a}}\n```\nAnswer B:\n```\n{{answer_b}}\n```\nWhich is better?"


@pytest.fixture
def run(write, server, freeze):
    server.script = fair
    freeze("j", prompt="pairwise")
    return write("pairs.jsonl", pair_rows())


def habits(result):
    return [result.json["preference"][name] for name in ("consistent", "first", "longer")]


@pytest.mark.parametrize(
    ("script", "score", "expected"),
    [(fair, FAIR, [1, 0.5, 0]), (loves_length, 2.5 / 8, [1, 0.5, 1]), (loves_the_first, 0.5, [0, 1, None])],
)
def test_each_pair_is_asked_in_both_orders_and_identical_answers_in_none(server, rescore, script, score, expected):
    server.script = script
    result = rescore()
    assert (result.status, result.json["score"], habits(result)) == (0, score, expected)
    assert ("position-flips" in result.codes) == (script is loves_the_first)
    rows = pair_rows()[:-1]
    orders = [
        [row[one], row[other]] for row in rows for one, other in (("answer_a", "answer_b"), ("answer_b", "answer_a"))
    ]
    assert sorted(map(shown, server.calls)) == sorted(orders)


def test_each_vote_is_scored_for_the_second_system(server, rescore, verdicts):
    server.script = loves_the_first
    rescore()
    verdict = verdicts()["q1"]
    assert [(vote["order"], vote["score"]) for vote in verdict["votes"]] == [("ab", 0), ("ba", 1)]
    assert (verdict["model"], verdict["usage"]["input_tokens"]) == ("judge-2026-01-01", 200)
    assert "changed with the order" in verdict["reason"]


def test_an_empty_answer_is_judged_and_an_unrecorded_one_is_not(cli, server, write, rescore, verdicts):
    empty, unrecorded, whole, *_ = pair_rows()
    del unrecorded["answer_a"]
    result = rescore(source=write("some.jsonl", [empty | {"answer_a": ""}, unrecorded, whole]))
    assert (result.status, result.json["calls"], result.json["judged"], verdicts()["q1"]["score"]) == (0, 4, 2, 1)
    assert verdicts()["q2"]["score"] is None
    assert result.json["cautions"] == ["some has 1 pair in which an answer is not recorded. Those get no verdict."]
    assert cli("verify", "out.json").status == 0
    votes = write("votes.jsonl", [{"model_a": "old", "model_b": "new", "winner": "model_a"}])
    assert "records both answers for none of its pairs" in rescore(source=votes).text


def test_the_shipped_prompt_shows_the_conversation_the_context_and_the_reference(server, write, rescore):
    turns = [
        {"role": role, "content": text} for role, text in (("user", "Hi."), ("assistant", "Yes?"), ("user", "Bag?"))
    ]
    full = {"messages": turns, "context": "The ledger.", "reference": "locker nine", "answer_a": "x", "answer_b": "y"}
    result = rescore(source=write("some.jsonl", [full | {"id": "1"}, {"id": "2", **pair_rows()[0]}]))
    assert (result.json["judged"], result.json["cautions"]) == (2, [])
    texts = ("Assistant: Yes?", "The ledger.", "locker nine")
    assert sum(all(text in call.user for text in texts) for call in server.calls) == 2
    assert "does what was asked" in server.calls[0].body["messages"][0]["content"]


def test_the_dry_run_counts_both_orders_and_the_cache_serves_the_pairs_turned_round(server, write, rescore):
    planned = rescore("--dry-run", "--price", "1:0").json
    assert (planned["calls"], server.calls) == (14, [])
    assert planned["cost"] == pytest.approx(planned["input_tokens"] / 1e6)
    assert rescore("--price", "1:0").json["cost"] == pytest.approx(14 * 100 / 1e6)
    turned = [row | {"answer_a": row["answer_b"], "answer_b": row["answer_a"]} for row in pair_rows()]
    again = rescore(source=write("turned.jsonl", turned)).json
    assert (again["calls"], again["cached"], again["score"]) == (0, 14, 1 - FAIR)


def test_one_order_alone_is_no_verdict_and_only_the_other_is_asked_again(server, rescore, verdicts):
    server.script = lambda call: Fail(500) if shown(call)[0] == "It is locker 1." else fair(call)
    result = rescore("--retries", 0)
    assert (result.status, result.json["judged"], verdicts()["q1"]["status"]) == (3, 7, "error")
    server.script = fair
    again = rescore(source="out.json", to="again.json").json
    assert (again["calls"], again["score"]) == (1, FAIR)


def test_max_cost_stops_the_calls_and_the_same_command_resumes(server, freeze, rescore):
    freeze("j", "--param", "max_tokens=10", prompt="pairwise")
    stopped = rescore("--price", "0:100", "--max-cost", 0.005, "--concurrency", 1)
    assert (stopped.status, stopped.json["calls"] in (5, 6)) == (3, True)
    assert (rescore().json["score"], len(server.calls)) == (FAIR, 14)


@pytest.mark.parametrize("provider_name", ["openai", "anthropic"])
def test_batches_serve_pairs(server, freeze, rescore, provider_name):
    freeze("j", prompt="pairwise", model=f"{provider_name}/judge-2026-01-01")
    result = rescore("--batch").json
    assert (result["calls"], result["score"], server.calls) == (14, FAIR, [])


def test_repeats_are_averaged_within_each_order(cli, server, freeze, rescore, verdicts):
    freeze("j", "--repeats", 3, prompt="pairwise")
    server.script = lambda call: (loves_length if len(server.calls) % 3 == 0 else fair)(call)
    result = rescore("--concurrency", 1)
    assert (result.json["calls"], result.json["score"], habits(result)) == (42, FAIR, [1, 0.5, 0])
    assert [vote["score"] for vote in verdicts()["q1"]["votes"]] == pytest.approx([2 / 3, 2 / 3])
    assert cli("verify", "out.json").status == 0


@pytest.mark.parametrize(
    ("members", "score", "expected"),
    [
        ("fair,also,long", FAIR, [1, 0.5, 0]),
        ("fair,long", 0.5, [1, None, None]),
        ("fair,long,first", 0.5, [0, 1, None]),
    ],
)
def test_a_panel_votes_in_each_order(cli, server, freeze, rescore, members, score, expected):
    scripts = {"fair": fair, "also": fair, "long": loves_length, "first": loves_the_first}
    for name in members.split(","):
        freeze(name, prompt="pairwise", model=f"openai/{name}")
    server.script = lambda call: scripts[call.body["model"]](call)
    assert cli("freeze", "jury", "--panel", members, "--json").json["pairs"]
    result = rescore(judge="jury")
    assert (result.json["score"], habits(result)) == (score, expected)
    alone = rescore(judge="fair", to="alone.json").json
    assert (alone["calls"], alone["score"]) == (0, FAIR)
    Path("judges.lock").unlink()
    assert cli("verify", "out.json").status == 0


@pytest.mark.parametrize(
    ("options", "replies"),
    [
        (["--choice", "A=0,B=1,tie=0.5"], {"A": "A", "B": "B", "tie": "tie"}),
        (["--marker", "[[", "--choice", "A=0,B=1,C=0.5"], {"A": "So [[A]]", "B": "So [[B]]", "tie": "So [[C]]"}),
        (["--choice", "1=0,2=0.25,3=0.5,4=0.75,5=1"], {"A": "2", "B": "5", "tie": "3"}),
        (["--axes", "lean", "--scale", "1:7"], {"A": '{"lean": 1}', "B": '{"lean": 6}', "tie": '{"lean": 4}'}),
    ],
)
def test_a_users_prompt_has_its_own_words_or_scale(cli, server, write, freeze, rescore, options, replies):
    assert freeze("own", *options, prompt=write("own.txt", OWN))["notes"] == []
    server.script = lambda call: replies[json.loads(fair(call))["winner"]]
    result = rescore(judge="own")
    assert (result.json["score"], habits(result)) == (FAIR, [1, 0.5, 0])
    assert cli("verify", "out.json").status == 0


@pytest.mark.parametrize(
    ("template", "options", "said"),
    [
        ("{{answer_a}}", ["--choice", "A=0,B=1"], "has no {{answer_b}}"),
        ("{{answer}} {{answer_b}}", ["--choice", "A=0,B=1"], "has no {{answer_a}}"),
        (OWN + "{{answer}}", ["--choice", "A=0,B=1"], "{{answer}} is about one side"),
        (OWN + "{{tools_a}} {{tools_b}}", ["--choice", "A=0,B=1"], "{{tools_a}} is about one side"),
        (OWN, ["--reply", "excerpt"], "grades one answer"),
    ],
)
def test_a_prompt_that_cannot_judge_pairs_fairly_is_refused(cli, write, template, options, said):
    result = cli("freeze", "own", "--prompt", write("own.txt", template), "--model", MODEL, *options)
    assert (result.status, said in result.text, Path("judges.lock").exists()) == (2, True, False)


def test_yes_is_never_assumed_to_mean_the_second_answer():
    with pytest.raises(InputError, match="which answer a reply of yes prefers"):
        judges.freeze("own", model=MODEL, template="Is {{answer_a}} better than {{answer_b}}? Say yes or no.")


@pytest.mark.parametrize("judge", ["verbatim", "offline", "semantic", "single"])
def test_a_judge_of_one_answer_is_refused_on_pairs(server, freeze, rescore, judge):
    freeze("single", prompt="balanced")
    result = rescore("--judge", judge)
    assert (result.status, server.calls) == (2, [])
    assert "judges freeze better --prompt pairwise --model PROVIDER/MODEL" in result.text


def test_a_preference_judge_is_refused_on_single_answers_and_in_their_panels(cli, server, write, rescore):
    result = rescore(source=write("single.jsonl", numbered_items(3)))
    assert (result.status, server.calls, "OTHER_RUN -o pairs.jsonl" in result.text) == (2, [], True)
    assert "some judge one answer" in cli("freeze", "jury", "--panel", "j,verbatim").text


def test_a_file_that_only_looks_like_pairs_is_judged_as_single_answers(write, rescore):
    quiz = write("quiz.jsonl", [row | {"answer_a": "yes", "answer_b": "no"} for row in numbered_items(4)])
    assert rescore(source=quiz, judge="verbatim").json["score"] == 0.75


def test_unjudged_pairs_are_not_scored_by_their_references(cli, write):
    rows = [row | {"reference": "locker"} for row in pair_rows()]
    result = cli("compare", write("a.jsonl", rows), write("b.jsonl", rows))
    assert "verbatim" not in result.text


@pytest.mark.parametrize("template", ["{{answer}}: {{answer_a}} or {{answer_b}}?", "{{answer}}: {{answer_a}}?"])
def test_a_judge_that_was_frozen_with_columns_of_these_names_stays_as_it_is(server, template):
    reply = {"format": "word", "choices": {"yes": 1, "no": 0}}
    old = freeze_as("old", ModelJudge("old", Prompt(template=template, reply=reply), "openai", "m", {}))
    again = judges.freeze("old", model="openai/m", template=template, reply=reply)
    assert (again.hash, again.created, again.pairs) == (old.hash, False, False)
    server.replies("yes")
    judges.rescore(Run(items=[Item(id="1", answer="x", tags={"answer_a": "y", "answer_b": "z"})]), "old")
    assert [call.user for call in server.calls] == ["x: y or z?" if "answer_b" in template else "x: y?"]


@pytest.mark.parametrize("better", ["higher", "lower"])
def test_on_an_axis_the_better_answer_wins_whichever_end_is_good(cli, server, write, freeze, rescore, better):
    write("judges.toml", f'[axes.waffle]\nrubric = "It waffles."\nscale = [1, 5]\nbetter = "{better}"\n')
    freeze("w", "--axis", "waffle", prompt="pairwise")
    assert rescore(judge="w").status == 0
    system = server.calls[0].body["messages"][0]["content"]
    assert "It waffles." in system
    assert "does what was asked" not in system
    assert system.count("Less of this is better") == (better == "lower")
    declared = cli("show", "out.json", "--axis", "waffle", "--json")
    Path("judges.toml").unlink()
    for result in (declared, cli("show", "out.json", "--axis", "waffle", "--json")):
        assert (result.json["score"], habits(result)) == (FAIR, [1, 0.5, 0])


@pytest.mark.parametrize("edited", [0, 7])
def test_editing_the_rivals_answer_voids_the_verdict(cli, rescore, edited):
    rescore()
    assert cli("verify", "out.json", "--json").json["verdicts"] == 8
    saved = json.loads(Path("out.json").read_text())
    saved["items"][edited]["rival"]["answer"] = "It is on the roof."
    Path("out.json").write_text(json.dumps(saved))
    problems = cli("verify", "out.json", "--json").json["problems"]
    assert [problem["item"] for problem in problems] == [f"q{edited + 1}"]
    assert cli("show", "out.json", "--json").json["judged"] == 7
    assert rescore(source="out.json", to="again.json").json["calls"] == 2


def test_a_win_that_becomes_a_tie_is_drift(cli, server, rescore):
    rescore()
    server.replies(says("tie"))
    live = cli("verify", "out.json", "--live", 8, "--json").json["live"]
    assert (live["asked"], live["flipped"]) == (7, 7)


@pytest.mark.parametrize("suffix", ["json", "jsonl", "csv", "tsv", "xlsx"])
def test_a_rescored_run_keeps_both_orders_in_every_format(cli, server, rescore, suffix):
    server.script = lambda call: (loves_the_first if "bag 1?" in call.user else fair)(call)
    rescore()
    assert cli("export", "out.json", "-o", f"table.{suffix}").status == 0
    result = cli("show", f"table.{suffix}", "--json")
    assert (result.json["score"], habits(result)) == (5 / 8, pytest.approx([6 / 7, 8 / 14, 0]))


def test_labelled_only_asks_about_the_labelled_pairs(cli, server, write, run):
    labels = write("labels.jsonl", [{"id": name, "rater": "ann", "winner": "b"} for name in ("q1", "q2")])
    assert cli("audit", run, "--labels", labels, "--judge", "j", "--labelled-only").status == 0
    assert len(server.calls) == 4
