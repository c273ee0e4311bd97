"""Flat files of pairs, and making them from runs."""

import json

import pytest

import judges
from tests.support.contests import pair, turned


def test_the_score_is_the_second_systems_win_rate_whichever_side_it_stands_on(cli, write):
    rows = [pair("1", "B"), pair("2", "Tie"), turned(pair("3", "b")), pair("4", "A"), pair("5", "")]
    shown = cli("show", write("pairs.jsonl", rows), "--json").json
    assert (shown["win_rate_of"], shown["score"], shown["judged"], shown["items"]) == ("new", 0.625, 4, 5)
    assert "Only one order of the answers was judged" in cli("show", "pairs.jsonl").text
    assert cli("show", "pairs.jsonl", "--min-score", 60, "--fail-on", "below-minimum").status == 1
    assert cli("show", "pairs.jsonl", "--min-score", 50, "--fail-on", "below-minimum").status == 0
    assert cli("show", "pairs.jsonl", "--fail-on", "position-flips").status == 2


def test_a_second_row_is_the_other_order_and_a_preference_needs_both(cli, write):
    steady, swayed = pair("1", "b", answer_b="A much longer answer."), pair("2", "a")
    shown = cli("show", write("pairs.jsonl", [steady, swayed, turned(steady), turned(swayed, "a")]), "--json")
    habits = shown.json["preference"]
    assert (shown.json["score"], habits["consistent"], habits["first"], habits["longer"]) == (0.75, 0.5, 0.75, 1)
    assert habits["intervals"].keys() == {"consistent", "first", "longer"}
    assert "position-flips" in shown.codes


def test_chatbot_arena_needs_no_texts(cli, write):
    winners = "model_a", "model_b", "model_b", "tie (bothbad)"
    rows = [{"model_a": "x", "model_b": "y", "winner": winner} for winner in winners]
    assert cli("show", write("battles.json", rows), "--json").json["score"] == 0.625


def test_an_unreadable_winner_is_named_and_an_empty_answer_is_an_answer(cli, write):
    refused = cli("show", write("bad.csv", "id,answer_a,answer_b,winner\n1,x,y,a\n2,x,y,maybe\n"))
    assert refused.status == 2 and "maybe" in refused.text and "3" in refused.text
    item, _ = judges.load_run(write("empty.csv", "id,answer_a,answer_b,winner\n1,x,,a\n2,x,y,a\n")).items
    assert (item.rival.answer, item.answer) == ("x", "")
    assert judges.load_run([pair("1", "a", answer_a=None)]).items[0].rival.answer is None


def test_the_options_of_a_quiz_are_no_pair(write):
    rows = [{"question": "Which?", "answer_a": "x", "answer_b": "y", "answer_c": "z", "answer": "y", "score": 1}]
    [item] = judges.load_run(write("quiz.jsonl", rows)).items
    assert (item.answer, item.rival) == ("y", None)


def test_many_systems_have_no_one_win_rate(cli, write):
    shown = cli("show", write("pairs.jsonl", [pair("1", "b"), pair("2", "b", "new", "newer")]), "--json").json
    assert (shown["score"], shown["interval"], shown["judged"]) == (None, None, 2)
    assert cli("show", "pairs.jsonl", "--min-score", 50).status == 2


@pytest.mark.parametrize("suffix", ["json", "jsonl", "csv", "xlsx"])
def test_an_export_gives_the_same_figures(cli, write, suffix):
    rows = [pair("1", "b"), turned(pair("1", "b")), pair("2", "a"), turned(pair("2", "a"), "a"), turned(pair("3", "a"))]
    assert cli("export", write("pairs.jsonl", rows), "-o", f"out.{suffix}").status == 0
    before, after = (cli("show", name, "--json").json for name in ("pairs.jsonl", f"out.{suffix}"))
    assert (after["score"], after["preference"]) == (before["score"], before["preference"])


def test_pair_sets_each_two_runs_side_by_side_on_the_items_that_both_answered(cli, write, workspace):
    for name, size in (("x", 3), ("y", 3), ("z", 2)):
        write(f"{name}.jsonl", [{"id": n, "question": f"Q{n}?", "answer": f"{name} {n}"} for n in range(size)])
    made = cli("pair", "x.jsonl", "y.jsonl", "z.jsonl", "-o", "pairs.jsonl")
    rows = list(map(json.loads, (workspace / "pairs.jsonl").read_text().splitlines()))
    assert len(rows) == 3 + 2 + 2 and "Left out 2 pairs" in made.text
    assert all(row[f"answer_{side}"] == f"{row[f'system_{side}']} {row['group']}" for row in rows for side in "ab")
    assert cli("pair", "x.jsonl", "y.jsonl", "-o", "x.jsonl").status == 2
