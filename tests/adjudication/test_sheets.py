"""Sheets that are out, and what comes back on them."""

import subprocess
from pathlib import Path

import openpyxl
import pytest

from adjudication import stored_labels
from adjudication.queue import Queue
from judges.files import read_table, write_table
from judges.reading import load_run
from judges.store import open_store
from judges_app.cli.opening import Opening, remember
from judges_app.cli.reading import Reading
from judges_app.review.site import Site
from tests.support.labels import flat_rows, invented_run, label_next
from tests.support.review import chests, program


@pytest.fixture
def sheet(cli, write, workspace):
    write("run.jsonl", flat_rows(invented_run()))

    def sheet(rater, number, *more):
        outcome = cli("labels", "sheet", "run.jsonl", "--rater", rater, "-n", number, "-o", "sheet.csv", *more)
        assert outcome.status == 0, outcome.text
        return [row.cells["id"] for row in read_table(workspace / "sheet.csv").rows]

    return sheet


def held(cli):
    return {hold["rater"]: hold["items"] for hold in cli("labels", "held", "--json").json["held"]}


def test_a_sheet_written_again_has_the_same_items_until_they_are_released(sheet, cli):
    first = sheet("Ann", 10, "--overlap", 0)
    assert sheet("ann", 10, "--overlap", 0) == first == sheet("Ann", 12, "--overlap", 0)[:10]
    assert held(cli) == {"Ann": 12}
    assert "Nobody" not in cli("labels", "release", "Bo").text
    assert "12 items" in cli("labels", "release", "ANN").text
    assert held(cli) == {}
    assert sheet("Bo", 10, "--overlap", 0) == first


def test_a_revoked_raters_items_go_back(sheet, cli):
    cli("labels", "invite", "Ann")
    first = sheet("Ann", 5, "--overlap", 0)
    assert cli("labels", "revoke", "Ann", "--json").json["released"] == 5
    assert sheet("Bo", 5, "--overlap", 0) == first


def test_sheets_use_the_reviews_overlap(sheet):
    with open_store() as store:
        remember(store, Opening(paths=[], reading=Reading(), overlap=1), Site())
    assert sheet("Ann", 10) == sheet("Bo", 10)


def test_the_audit_names_the_sheet_that_it_waits_for(sheet, cli):
    sheet("Cy", 20, "--overlap", 0)
    with open_store() as store:
        label_next(Queue(store, [load_run("run.jsonl")], overlap=0), "Ann", 20)
    waiting = cli("audit", "run.jsonl").text
    assert "on the sheet of Cy" in waiting and "judges labels release Cy" in waiting
    cli("labels", "release", "Cy")
    released = cli("audit", "run.jsonl").text
    assert "not yet a sample" in released and "sheet of" not in released
    assert "--random-sample" not in waiting + released


def test_an_import_speaks_of_a_later_label_only_if_one_stands(cli, write):
    run = write("run.jsonl", chests(2))

    def notes(text):
        return cli("labels", "import", write("labels.csv", text), "--run", run, "--json").json["notes"]

    first = "id,rater,label\nq0,Ann,wrong\nq1,Ann,wrong\n"
    assert notes(first) == notes(first) == []
    assert notes("id,rater,label\nq0,ANN,partial\n") == ["ANN is taken to be Ann, whom the store knows."]
    assert notes(first) == ["For q0, the store has a later label by the same rater, which still counts."]


def test_the_first_sheets_proposals_are_kept_only_with_a_pass(cli, write, workspace):
    run = write("run.jsonl", chests(3))
    said = [("correct", "Chest 0 holds nine coppers."), ("wrong", "Chest 1 holds nine coppers."), ("wrong", "nine")]
    rows = [
        {"id": f"q{n}", "counts as right": "…", "label": label, "excerpt": excerpt, "rater": "Ann"}
        for n, (label, excerpt) in enumerate(said)
    ]
    write_table(workspace / "old.csv", list(rows[0]), rows)
    cli("labels", "import", "old.csv", "--run", run)
    assert [label.excerpt for label in stored_labels()] == [said[0][1], None, "nine"]


def test_there_is_no_sheet_of_answers_that_are_not_recorded(cli, write):
    outcome = cli("labels", "sheet", write("ids.jsonl", [{"id": "q", "score": 1}]), "--rater", "Ann", "-o", "a.csv")
    assert (outcome.status, "not recorded" in outcome.text) == (2, True)


@pytest.mark.slow
def test_a_sheet_saved_by_libreoffice_keeps_chosen_excerpts_and_only_a_passs_proposal(cli, write, workspace):
    answers = {"007": "=1+1", "1e3": "12/03", "3": "nine\r\ncoppers 🎈", "4": "'تسع عملات", "5": "0.50", "6": "Blank."}
    said = {"007": ("correct", ""), "1e3": ("wrong", ""), "3": ("correct", ""), "4": ("partial", "عملات")}
    said["5"] = "wrong", "0.50"
    run = write("run.jsonl", [chests(1)[0] | {"id": key, "answer": answer} for key, answer in answers.items()])
    cli("labels", "sheet", run, "--rater", "Zoë", "-o", "sheet.xlsx")
    workbook = openpyxl.load_workbook("sheet.xlsx")
    headings, *rows = workbook["labels"].rows
    for row in ({heading.value: cell for heading, cell in zip(headings, row, strict=True)} for row in rows):
        row["label"].value, row["excerpt"].value = said.get(row["id"].value, (None, None))
    workbook.save("sheet.xlsx")

    office = [program("soffice"), f"-env:UserInstallation={(workspace / 'office').as_uri()}", "--headless"]
    for kind in ("xlsx:Calc MS Excel 2007 XML", "csv:Text - txt - csv (StarCalc):59,34,76"):
        subprocess.run([*office, "--convert-to", kind, "--outdir", "back", "sheet.xlsx"], check=True, timeout=300)
    book, text = (cli("labels", "import", f"back/sheet.{end}", "--run", run, "--json").json for end in ("xlsx", "csv"))
    assert (book["added"], book["returned"], book["raters"]) == (5, 1, ["Zoë"])
    assert (text["labels"], text["added"]) == (5, 0)
    kept = {label.subject.id: label.excerpt for label in stored_labels()}
    assert kept == {"007": "=1+1", "1e3": None, "3": answers["3"], "4": "عملات", "5": "0.50"}


def fill(path, labels, **cells):
    """Writes a copy of the sheet with these labels in its first rows."""
    table = read_table(Path("sheet.csv"))
    rows = [dict(row.cells) for row in table.rows]
    for row, label in zip(rows, labels, strict=False):
        row |= {"label": label, **cells}
    write_table(Path(path), table.columns, rows)
    return path


def hand_in(cli, path, *options):
    outcome = cli("labels", "import", path, "--run", "run.jsonl", *options, "--json")
    return outcome.json


def test_a_fuller_copy_of_a_sheet_does_not_undo_a_correction(sheet, cli):
    first, *_ = sheet("Ann", 4, "--overlap", 0)
    hand_in(cli, fill("early.csv", ["correct"]))
    with open_store() as store:
        queue = Queue(store, [load_run("run.jsonl")])
        [label] = queue.labels()
        queue.save(label.key, "Ann", "wrong")
    assert hand_in(cli, fill("fuller.csv", ["correct", "wrong"]))["added"] == 1
    assert stored_labels().verdicts(load_run("run.jsonl"))[first, None].decision == "wrong"


def test_an_old_row_does_not_undo_a_later_copy_of_the_sheet_either(sheet, cli):
    first, *_ = sheet("Ann", 4, "--overlap", 0)
    for number, labels in enumerate((["correct"], ["wrong"], ["correct", "wrong"])):
        hand_in(cli, fill(f"{number}.csv", labels))
    assert stored_labels().verdicts(load_run("run.jsonl"))[first, None].decision == "wrong"


@pytest.mark.parametrize("cells", [{}, {"issued": ""}])
def test_an_old_sheet_does_not_release_what_a_new_one_holds(sheet, cli, cells):
    sheet("Ann", 4, "--overlap", 0)
    fill("old.csv", ["wrong", "", "", ""], **cells)
    fill("fuller.csv", ["wrong", "wrong", "", ""], **cells)
    assert hand_in(cli, "old.csv")["returned"] == 3
    sheet("Ann", 5, "--overlap", 0)
    assert (hand_in(cli, "old.csv")["returned"], held(cli)) == (0, {"Ann": 5})
    assert (hand_in(cli, "fuller.csv")["returned"], held(cli)) == (0, {"Ann": 4})


def test_a_note_with_no_label_is_named(sheet, cli):
    sheet("Ann", 3)
    notes = hand_in(cli, fill("back.csv", [""], note="Ask about the units"))["notes"]
    assert any("Ask about the units" in note and "no label" in note for note in notes)


def test_a_sheet_that_someone_else_filled_in_is_theirs_and_frees_its_items(sheet, cli):
    sheet("Ann", 3)
    result = hand_in(cli, fill("back.csv", ["wrong", "wrong"]), "--rater", "Bo")
    assert (result["raters"], held(cli)) == (["Bo"], {})
    assert any("written for Ann" in note for note in result["notes"])


def test_an_older_sheet_does_not_overrule_a_newer_one(sheet, cli):
    first, *_ = sheet("Ann", 2, "--overlap", 0)
    fill("older.csv", ["wrong"])
    sheet("Ann", 2, "--overlap", 0)
    hand_in(cli, fill("newer.csv", ["correct"]))
    assert hand_in(cli, "older.csv")["added"] == 0
    assert stored_labels().verdicts(load_run("run.jsonl"))[first, None].decision == "correct"
