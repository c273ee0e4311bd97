"""Columns and lists that only look like the score, the answer or the items."""

import pytest

import judges
from tests.support.questions import asked_commands
from tests.support.six_facts import BARE, PLAIN, RIGHT, passed, plus, rows


def test_a_divergence_is_no_verdict(write):
    run = judges.load_run(write("run.json", plus(BARE, divergence_score=lambda r: passed(r) / 2)))
    assert "score" not in run.source.mapping


def test_an_id_is_not_the_category_too(write):
    assert "category" not in judges.load_run(write("run.json", rows(id="task_id"))).source.mapping


@pytest.mark.parametrize("shared", ["chunk_id", "ground_truth"])
def test_settings_are_told_apart_without_a_question(shared, write):
    records = rows(id=None, question=None, answer=None, reference=shared)
    assert len(judges.load_runs(write("run.json", plus(records, retriever="a") + plus(records, retriever="b")))) == 2


def test_a_short_list_of_verdicts_does_not_hide_the_main_one(write):
    with pytest.raises(judges.InputError, match="more than one list"):
        judges.load_run(
            write(
                "run.json",
                {
                    "results": plus(BARE, faithfulness=passed),
                    "checks": rows(id=None, reference=None, score="passed")[:2],
                },
            )
        )


def test_a_list_that_no_name_shows_to_be_the_items_is_offered(write, cli):
    judged = [{"satisfied": bool(passed(row)), "rationale": "It says so."} for row in PLAIN * 2]
    [command] = asked_commands(cli, write("run.json", {"kappa": 0.6, "judged": judged}))
    assert cli(*command, "--json").json["score"] == RIGHT


def test_a_fine_grained_number_of_unknown_meaning_is_no_headline(write):
    assert judges.load_run(write("run.json", plus(BARE, gap_score=lambda r: 0.1234 + passed(r) / 3))).lacks_headline


def test_one_column_under_an_unnamed_index(write):
    run = judges.load_run(write("run.csv", ",score\n0,1\n1,0\n2,0.5\n"))
    assert [item.score(run.primary) for item in run.items] == [1, 0, 0.5]


def test_figures_under_an_unnamed_index_are_not_averaged(write):
    with pytest.raises(judges.InputError, match="may be an average"):
        judges.load_run(write("run.csv", ",score\nfaithfulness,0.8\nrelevance,0.7\n"))


@pytest.mark.parametrize("names", [("recall@5", "recall@10"), ("pass@1", "pass@5"), ("hit_1", "hit_5")])
def test_measures_at_two_depths_are_not_votes(names, write):
    records = plus(BARE, scores=lambda r: dict(zip(names, (passed(r), 1), strict=True)))
    run = judges.load_run(write("run.json", records))
    assert {item.score(judge) for item in run.items for judge in run.judges} <= {0, 1, None}


def test_settings_that_cover_different_questions_are_not_pooled(write):
    records = rows(id=None)
    arms = plus(records[:4], arm="plain") + plus(records[2:], arm="quoting") + plus(records[::2], arm="brief")
    assert [len(run.items) for run in judges.load_runs(write("run.json", arms))] == [4, 4, 3]


def test_the_model_that_answered_is_no_third_side(write):
    records = plus(rows(answer=None, score=None), response_1="Lisbon.", response_2="Porto.", response_model="small")
    with pytest.raises(judges.InputError, match="two answers against each other"):
        judges.load_run(write("run.json", records))


@pytest.mark.parametrize("table", [",score\ntone,0.8\nclarity,0.7\n", "split,clarity,fluency\ndev,0.8,1\ntest,0.7,1\n"])
def test_a_folder_passes_over_a_table_of_means(table, write):
    write("means.csv", table)
    assert len(judges.load_run(write("run.json", PLAIN).parent).items) == 6
