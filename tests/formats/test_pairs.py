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


def _battle(turn, winner, judge="gpt-4", a="x", b="y"):
    """A row as MT-Bench has them: the whole conversation, whichever turn was judged."""

    def said(name):
        texts = "Write a poem.", f"A poem by {name}.", "Shorten it.", f"A line by {name}."
        return [{"role": role, "content": text} for role, text in zip(("user", "assistant") * 2, texts, strict=True)]

    sides = {"model_a": a, "model_b": b, "conversation_a": said(a), "conversation_b": said(b)}
    return {"question_id": 81, **sides, "winner": winner, "judge": judge, "turn": turn}


def test_each_side_keeps_its_own_history_and_a_turn_ends_where_it_was_judged():
    first, second = judges.load_run([_battle(1, "model_a"), _battle(2, "model_b")]).items
    assert (first.question, first.messages, first.rival.answer) == ("Write a poem.", [], "A poem by x.")
    assert (second.question, second.messages) == ("Write a poem.", [])
    assert second.answer == "Assistant: A poem by y.\n\nUser: Shorten it.\n\nAssistant: A line by y."


def test_votes_in_the_same_shape_are_labels_by_their_judge_column(cli, write):
    run = write("run.jsonl", [_battle(1, "model_a"), _battle(2, "model_b")])
    votes = [_battle(1, "model_a", "expert_0"), _battle(2, "model_a", "expert_1", "y", "x")]
    result = cli("audit", run, "--labels", write("votes.jsonl", votes), "--json").json
    assert (result["judges"]["gpt-4"]["items"], result["judges"]["gpt-4"]["agreement"]) == (2, 1)
    assert list(result["raters"]["each"]) == ["expert_0", "expert_1"]
    assert "same-column" in cli("audit", run, "--labels", run, "--json").codes


def test_a_and_b_are_sides_even_where_systems_have_those_names(cli, write):
    shown = cli("show", write("pairs.jsonl", [pair("1", "B", "B", "A")]))
    assert "A has a win rate of 100.0%" in shown.text and "not as the systems of those names" in shown.text
    assert cli("show", write("named.jsonl", [pair("1", "B", "B", "A"), pair("2", "C", "B", "C")])).status == 2


def test_two_orders_are_joined_without_ids():
    rows = [pair("1", "a"), turned(pair("1", "a"), "a"), pair("2", "b"), turned(pair("2", "b"))]
    scores = judges.show([{name: cell for name, cell in row.items() if name != "id"} for row in rows])
    assert (scores.items, scores.score, scores.preference.consistent) == (2, 0.75, 0.5)


def test_two_files_of_the_same_systems_are_compared_on_the_same_one(cli, write):
    rows = [pair(str(n), "b" if n else "a") for n in range(4)]
    result = cli("compare", write("one.jsonl", rows), write("other.jsonl", list(map(turned, rows))), "--json").json
    assert (result["a"], result["b"]) == (0.75, 0.75)


def test_a_slice_by_system_looks_at_both_sides(cli, write):
    run = write("pairs.jsonl", [pair("1", "b", "x", "y"), pair("2", "b", "y", "z"), pair("3", "a", "x", "z")])
    assert cli("show", run, "--where", "system=y", "--json").json["items"] == 2
    assert cli("show", run, "--where", "system!=z", "--json").json["score"] == 1
    assert "Its score" not in cli("map", run).text


def test_a_winner_may_be_nested_and_written_as_a_comparison(cli, write):
    decisions = "A>B", "B>>A", "B > A", "A=B"
    rows = [
        {"id": n, "response_A": "x", "response_B": f"y{n}", "judgments": [{"decision": said}]}
        for n, said in enumerate(decisions)
    ]
    options = write("pairs.jsonl", rows), "--map", "winner=judgments.0.decision"
    assert cli("show", *options, "--json").json["score"] == 0.625
    labels = write("labels.jsonl", [{"id": n, "label": said} for n, said in enumerate(decisions)])
    assert cli("audit", *options, "--labels", labels, "--json").json["judges"]["recorded"]["agreement"] == 1
