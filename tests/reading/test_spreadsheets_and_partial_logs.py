"""Sheets that people have worked on, and harnesses that log a little less than it seems."""

import datetime
import json

import pytest
from openpyxl import Workbook

import judges

HEADINGS = ["id", "category", "question", "reference", "answer", "score"]
ROWS = [[f"q{n}", "ab"[n // 3], f"Who is {n}?", "Ann", "It is Ann.", n % 2] for n in range(6)]


def sheet(rows):
    page = Workbook().active
    for row in [HEADINGS, *rows]:
        page.append(row)
    return page


def loaded(page):
    page.parent.save("run.xlsx")
    return judges.load_run("run.xlsx")


def test_a_merged_cell_holds_for_its_rows_and_no_others(workspace):
    page = sheet([*ROWS[:5], ["q5", None, *ROWS[5][2:]]])
    page.merge_cells("B2:B4")
    page.merge_cells("B5:B6")
    assert [item.category for item in loaded(page).items] == [*"aaabb", None]


@pytest.mark.parametrize(
    ("value", "shown_as", "text"),
    [
        (0.25, "0%", "25%"),
        (0.07, "0.00%", "7%"),
        (25, '0"%"', "25"),
        (datetime.date(2023, 5, 1), "[$-409]mmm\\-yy;@", "May 2023"),
        (datetime.date(2023, 5, 1), "d mmm yyyy", "2023-05-01"),
    ],
)
def test_a_reference_is_read_as_it_was_typed(workspace, value, shown_as, text):
    page = sheet(ROWS)
    page["D2"], page["F2"] = value, 0.654
    page["D2"].number_format, page["F2"].number_format = shown_as, "0%"
    run = loaded(page)
    assert (run.items[0].references, run.items[0].score(run.primary)) == ([text], pytest.approx(0.654))


def test_subtotals_are_no_items(workspace):
    first, second, whole = ([None, words, None, None, None, 0.5] for words in ("a Average", "b Total", "Grand Total"))
    run = loaded(sheet([*ROWS[:3], first, *ROWS[3:], second, whole]))
    assert len(run.items) == 6 and "Left out the totals in row 5, row 9 and row 10." in run.source.notes


def test_a_question_about_a_total_is_an_item(write):
    lines = ["question,reference,answer,score", "Find the mean,5,,0", "Give the total,7,7,1", "Add them up,9,9,1"]
    assert len(judges.load_run(write("run.csv", "\n".join(lines))).items) == 3


@pytest.mark.parametrize(
    ("chunks", "is_context"),
    [(["Chunk 1", "11acfa93abd00cc7"], False), (["D1:3"], False), (["Chunk 1 is about Ann."], True)],
)
def test_the_ids_of_passages_are_no_context(write, chunks, is_context):
    rows = [dict(zip(HEADINGS, row, strict=True), retrieved_chunks=chunks) for row in ROWS]
    assert ("context" in judges.load_run(write("run.json", rows)).source.mapping) == is_context


def test_a_zero_beside_a_judge_s_timeout_is_no_verdict(write):
    rows = [dict(zip(HEADINGS, row, strict=True), error="judge timeout" * (row[0] == "q0")) for row in ROWS]
    assert judges.show(judges.load_run(write("run.json", rows))).score == 3 / 5


def test_a_file_that_lists_only_its_failures_is_not_to_be_quoted(write):
    failures = [dict(zip(HEADINGS, row, strict=True)) for row in ROWS[::2]]
    run = judges.load_run(write("run.json", {"summary": {"accuracy": 0.5, "total": 6}, "failures": failures}))
    (found,) = (finding for finding in judges.show(run).findings if finding.code == "headline-mismatch")
    assert found.next_step == "Find the other items before you quote either."


def test_axes_at_the_top_of_their_scale_score_no_more_than_one(write, cli):
    path = write("run.jsonl", [{"id": 1, "answer": "a", "axes": dict.fromkeys("abc", 0.1)}])
    assert cli("export", path, "--scale", "0:0.1", "-o", "run.json").status == 0
    assert json.loads(path.with_suffix(".json").read_text())["items"][0]["verdicts"][0]["score"] == 1
