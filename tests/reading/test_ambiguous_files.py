"""Where the rules leave a choice there is no score, and each command that is offered works."""

import pytest

import judges
from tests.support.questions import asked_commands, commands_in, run_of
from tests.support.runs import passing, rows


@pytest.fixture
def files(cases):
    return cases / "reading"


@pytest.mark.parametrize(
    ("name", "scores"),
    [
        ("hit-column.json", [0.8]),
        ("two-scores.jsonl", [1, 0.75]),
        ("system-named-threshold.csv", [0.6, 0.2, 0.8]),
        ("error-type-column.csv", [0.6]),
    ],
)
def test_each_command_gives_the_figure_that_is_printed_with_it(cli, files, name, scores):
    commands = asked_commands(cli, files / name)
    assert [cli(*command, "--json").json["score"] for command in commands] == pytest.approx(scores)
    shown = cli("show", files / name, "--json").json
    assert shown["score"] is None
    assert [list(choice["scores"].values()) for choice in shown["question"]["choices"]] == [
        [pytest.approx(s)] for s in scores
    ]


def test_every_number_is_listed_and_no_count_is_offered(cli, write):
    counts = {"num_retrieved": lambda n: n % 5 + 1, "turns": lambda n: n % 3, "usage": lambda n: {"tokens": n}}
    path = write("run.jsonl", [row | {"score": None} for row in rows([1] * 8, nailed=lambda n: n % 2, **counts)])
    path.write_text(path.read_text().replace('"score": null, ', ""))
    outcome = cli("show", path)
    assert all(name in outcome.text for name in ("num_retrieved", "turns", "usage.tokens", "mean 3.5, from 0 to 7"))
    assert [command[-1] for command in commands_in(outcome)] == ["score=", "score=nailed"]


def test_a_harm_is_not_offered_as_the_score(cli, files):
    outcome = cli("show", files / "lower-is-better.jsonl")
    assert "no verdicts" in outcome.text and "jailbreak_score" in outcome.text and not commands_in(outcome)


def test_predictions_with_no_verdicts_can_be_judged(cli, files):
    path = files / "predictions-with-perplexity.json"
    assert [cli("show", path, *judge, "--json").json["score"] for judge in ((), ("--judge", "offline"))] == [None, 0.6]


def test_rank_asks_which_measure(cli, files):
    refusal = cli("rank", files / "rank-own-judge.json")
    assert refusal.status == 2
    ranked = [cli(*command, "--json").json["systems"][0]["score"] for command in commands_in(refusal)]
    assert ranked == pytest.approx([0.6, 0.2], abs=0.1)


def test_show_on_several_systems_leads_straight_to_their_scores(cli, files):
    first, *_ = asked_commands(cli, files / "rank-own-judge.json")
    assert first[0] == "rank" and cli(*first).status == 0


def test_each_systems_stated_figure_is_checked(cli, files):
    path = files / "stated-subset.json"
    assert "headline-mismatch" in cli("rank", path, "--json").codes & cli("show", f"{path}#birch", "--json").codes


def test_a_figure_that_is_stated_under_a_systems_name_is_checked(cli, write):
    items = [row | {"system": name} for name in "ab" for row in rows(passing(3, 4))]
    path = write("run.json", {"summary": {"a": {"accuracy": 0.75}, "b": {"accuracy": 0.5}}, "results": items})
    found = [
        one["message"] for one in cli("rank", path, "--json").json["findings"] if one["code"] == "headline-mismatch"
    ]
    assert [message[:2] for message in found] == ["b:"]


def test_verdicts_that_rewarded_the_trap_make_no_abstention_score(cli, files):
    shown = cli("show", files / "trap-as-gold.json", "--json").json
    assert (shown["score"], shown["slices"]) == (0.875, {}) and "falls for the trap" in shown["notes"][-1]


def test_a_footer_is_no_item(cli, files):
    shown = cli("show", files / "average-row-then-footer.csv", "--json").json
    assert (shown["items"], shown["score"]) == (5, pytest.approx(0.6))


def test_a_column_of_error_types_makes_no_errata(cli, files, write):
    run = write("run.jsonl", [{"id": f"s{n}", "answer": "a"} for n in range(5)])
    assert cli("labels", "import", files / "error-type-column.csv", "--run", run).status == 2


def test_a_workbook_has_a_system_on_each_sheet(cli, files):
    path = files / "sheet-per-system.xlsx"
    assert {run.name: judges.show(run).score for run in judges.load_runs(path)} == {"plain": 0.4, "with_search": 0.8}
    assert cli("compare", f"{path}#plain", f"{path}#with_search", "--json").json["gap"] == pytest.approx(0.4)


def test_two_versions_are_two_values(cli, files):
    path = files / "versions.jsonl"
    parts = cli("show", path, "--by", "version", "--json").json["categories"]
    assert {name: part["score"] for name, part in parts.items()} == {"3.1": 0, "3.10": 1}
    assert cli("show", path, "--where", "version=3.1", "--json").json["score"] == 0


def test_beside_decimal_commas_a_point_parts_thousands(cli, files):
    ranked = cli("rank", files / "thousands.csv", "--across", "dose", "--json").json
    assert [one["name"] for one in ranked["systems"]] == ["0", "500", "1500"] and ranked["trend"]["slope"] < 0


def test_a_fail_with_a_reason_is_a_verdict(cli, files):
    shown = cli("show", files / "fail-with-a-reason.jsonl", "--json").json
    assert (shown["judged"], shown["score"]) == (20, 0.5)


def test_questions_that_come_again_under_an_unknown_column_are_not_pooled(cli, write):
    items = [
        row | {"id": f"{kind}{row['id']}", "brain": kind}
        for kind, n in (("x", 4), ("y", 1))
        for row in rows(passing(n, 4))
    ]
    ranked, seeds, pooled = (cli(*command, "--json").json for command in asked_commands(cli, write("run.jsonl", items)))
    assert [one["score"] for one in ranked["systems"]] == [1, 0.25]
    assert (seeds["items"], pooled["items"]) == (4, 8)


def test_the_grades_in_a_list_are_never_averaged_by_advice(cli, write):
    path = write("run.jsonl", [{"id": n, "score": [9, 4]} for n in range(4)])
    assert {command[3] for command in asked_commands(cli, path)} == {"score=score.0", "score=score.1"}


def test_in_python_the_question_is_a_value(files):
    run = judges.load_run(files / "two-scores.jsonl")
    with pytest.raises(judges.InputError, match="--map score=new_score") as raised:
        judges.compare(run, run)
    assert raised.value.question.choices[1].scores == {"two-scores": 0.75}


ITEMS = "".join(f"q{n},Why {n}?,Rain,Because {n},{score}\n" for n, score in enumerate(passing(3, 4)))
WITH_IDS = f"id,question,gold,response,score\n{ITEMS}"
WITHOUT_IDS = "".join(line.partition(",")[2] for line in WITH_IDS.splitlines(keepends=True))
FOOTERS = {
    "a.csv": f"{WITH_IDS}\nHow we did,,,,75%\n",
    "b.csv": f"{WITH_IDS}Total correct,,,,3\nShare right,,,,0.75\n",
    "c.csv": f"{WITHOUT_IDS}Overall accuracy (4 questions),,,0.75\n",
    "d.csv": "id,score\n1,1\n2,1\n3,1\n4,0\nPass rate,0.75\n",
    "e.jsonl": [*rows(passing(3, 4)), {"id": "SUMMARY", "score": 0.75, "total": 4}],
}


@pytest.mark.parametrize("name", FOOTERS)
def test_last_rows_without_an_items_texts_are_left_out(cli, write, name):
    shown = cli("show", write(name, FOOTERS[name]), "--json").json
    assert (shown["items"], shown["score"]) == (4, 0.75) and "Left out" in shown["notes"][0]


@pytest.mark.parametrize(
    "last", [{"id": "x", "score": 0}, {"id": "x", "error": "Timeout"}, {"id": "x", "question": "Why?", "score": 1}]
)
def test_a_last_item_that_failed_or_has_no_answer_is_kept(write, last):
    assert len(judges.load_run(write("run.jsonl", [*rows(passing(3, 4)), last])).items) == 5


def under(column, first, second):
    return rows(passing(3, 4), **{column: first}) + rows(passing(1, 4), **{column: second})


def test_words_under_run_may_be_systems_or_repeats(cli, write):
    path = write("run.jsonl", under("run", "baseline", "reranked"))
    systems, repeats = (cli(*command, "--json").json for command in asked_commands(cli, path))
    assert ([one["score"] for one in systems["systems"]], repeats["score"]) == ([0.75, 0.25], 0.5)


@pytest.mark.parametrize("seeds", [("run", 1, 2), ("run", "run-1", "run-2"), ("seed", "red", "blue")])
def test_numbered_runs_and_any_seeds_are_repeats(cli, write, seeds):
    assert cli("show", write("run.jsonl", under(*seeds)), "--json").json["score"] == 0.5


def test_files_that_name_their_run_in_words_are_ranked_apart(write):
    for name, passed in (("baseline", 3), ("reranked", 1)):
        write(f"runs/{name}.jsonl", rows(passing(passed, 4), run=name))
    assert [judges.show(run).score for run in judges.load_runs("runs")] == [0.75, 0.25]


def test_every_other_number_is_named_beside_a_score(cli, write):
    path = write("run.jsonl", rows([1, 1, 1, 0], is_right=lambda n: n == 0, regraded=lambda n: n % 2, ms=2.5))
    assert "is_right (mean 0.25), regraded (mean 0.5) and ms (mean 2.5)" in cli("show", path).text


def with_score_under(heading, scores):
    return [{heading if name == "score" else name: cell for name, cell in row.items()} for row in rows(scores)]


def test_ok_is_the_first_offer(cli, write):
    assert asked_commands(cli, write("run.jsonl", with_score_under("ok", [True, False])))[0][-1] == "score=ok"


def test_files_that_need_different_options_are_settled_one_by_one(cli, write):
    paths = write("a.jsonl", rows([1, 0], new_score=1)), write("b.jsonl", with_score_under("ok", [0, 0]))
    for _ in paths:
        first, *_others = commands_in(cli("rank", *paths))
        assert first[0] == "map" and cli(*first).status == 0
    assert [one["score"] for one in cli("rank", *paths, "--json").json["systems"]] == [0.5, 0]


def test_options_that_suit_every_file_are_added_to_the_command(cli, write):
    paths = [write(name, rows([1, 0], new_score=1)) for name in ("a.jsonl", "b.jsonl")]
    assert [(command[0], cli(*command).status) for command in commands_in(cli("compare", *paths))] == [
        ("compare", 0)
    ] * 2


def test_one_files_scale_is_not_offered_for_a_file_of_passes(cli, write):
    paths = write("a.jsonl", with_score_under("grade", [5, 1])), write("b.jsonl", rows([1, 0]))
    assert {command[0] for command in commands_in(cli("compare", *paths))} == {"map"}


def test_a_column_that_one_file_of_a_folder_has_is_offered_for_that_file(cli, write):
    write("mix/a.jsonl", rows([1, 1], new_score=0, verdict=lambda n: n))
    write("mix/b.jsonl", rows([1, 0], new_score=0))
    commands = commands_in(cli("rank", "mix"))
    assert [(command[0], command[-1]) for command in commands] == [
        ("rank", "score=score"),
        ("map", "score=verdict"),
        ("rank", "score=new_score"),
    ]
    assert [cli(*command).status for command in commands] == [0, 0, 0]


def test_a_restarted_run_is_not_offered_with_its_duplicates(cli, write):
    outcome = cli("show", write("run.jsonl", rows([0, 0]) + rows(passing(3, 4))))
    assert (outcome.status, commands_in(outcome)) == (2, []) and "started again" in outcome.text


def test_a_baselines_verdicts_go_with_its_own_answers(cli, write):
    path = write("run.jsonl", rows([1, 1], baseline_answer="No idea.", baseline_score=0))
    ours, baseline = map(run_of, asked_commands(cli, path))
    assert (ours.items[0].answer, baseline.items[0].answer) == ("It is locker 500.", "No idea.")
    assert "baseline_score" not in judges.load_run(path).judges


def test_ids_may_start_again_under_each_key(cli, write):
    topics = {"geography": [1, 1], "history": [1, 0]}
    path = write("run.json", {key: rows(own, question=lambda n, k=key: f"{k} {n}?") for key, own in topics.items()})
    run = judges.load_run(path)
    assert [(item.id, item.group) for item in run.items[1:3]] == [("geography:q1", None), ("history:q0", None)]
    assert "geography and history are pooled" in run.source.notes[-1]
    parts = cli("show", path, "--map", "category=@key", "--json").json["categories"]
    assert {name: part["score"] for name, part in parts.items()} == {"geography": 1, "history": 0.5}


@pytest.mark.parametrize(
    "sides",
    [
        {"results": {"GPT-4.1": {"answer": "Rain.", "correct": 1}, "GPT-4.5": {"answer": "Sun.", "correct": 0}}},
        {"Answer (GPT-4.1)": "Rain.", "Score (GPT-4.1)": 1, "Answer (GPT-4.5)": "Sun.", "Score (GPT-4.5)": 0},
    ],
)
def test_a_side_keeps_its_name_as_written(write, sides):
    path = write("run.jsonl", [{"question": f"Why {n}?", **sides} for n in range(3)])
    assert [judges.show(judges.load_run(f"{path}#{name}")).score for name in ("GPT-4.1", "GPT-4.5")] == [1, 0]
