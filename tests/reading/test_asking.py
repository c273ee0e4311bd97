"""Where the rules leave a choice there is no score, and each command that is offered works."""

import pytest

import judges
from tests.support.questions import asked_commands, commands_in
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
    assert (shown["score"], shown["slices"]) == (0.875, {}) and "rewards the trap" in shown["notes"][-1]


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
