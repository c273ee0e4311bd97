"""Files as people save them, and files that are broken."""

import csv
import gzip
import io
import json
import os
import zipfile

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from openpyxl import Workbook, load_workbook

import judges
from judges import load_run
from judges.files import read_table, write_table, write_text

HEADINGS = ["id", "category", "question", "reference", "answer", "score"]
ROWS = [
    ["007", "names", "Who is left?", "None", "None", "1"],
    ["008", "names", "Which region, café side?", "EU", "NA", "0"],
    ["009", "places", "Where; exactly?", "Tromsø", 'He said "Tromsø",\nI think', "0.5"],
]
EXPECTED = [(row[0], row[2], row[3], row[4], float(row[5])) for row in ROWS]
PROPERTY = settings(derandomize=True, deadline=None, max_examples=150, suppress_health_check=list(HealthCheck))


def sheet(rows=ROWS, headings=HEADINGS, above=(), **options):
    text = io.StringIO()
    csv.writer(text, **options).writerows([*above, headings, *rows])
    return text.getvalue()


def workbook(**sheets):
    book = Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        page = book.create_sheet(name)
        for row in rows:
            page.append(row)
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()


def scored(*words):
    return [[*row[:-1], word] for row, word in zip(ROWS, words, strict=True)]


SAVED = {
    "tabs.tsv": sheet(delimiter="\t"),
    "semicolons.csv": sheet(scored("1", "0", "0,5"), delimiter=";"),
    "declared.csv": "sep=|\r\n" + sheet(delimiter="|"),
    "bom.csv": sheet().encode("utf-8-sig"),
    "utf-16.txt": sheet(delimiter="\t").encode("utf-16"),
    "unmarked-utf-16.csv": sheet().encode("utf-16-be"),
    "windows.csv": sheet().encode("cp1252"),
    "old-mac.csv": sheet(lineterminator="\r", quoting=csv.QUOTE_ALL),
    "headings.csv": sheet(headings=[" ID", "CATEGORY", "Question ", "Gold Answer", "Model  Answer", "Score"]),
    "words.csv": sheet(scored("Correct", " WRONG ", "partial")),
    "title.csv": sheet(above=[["Results, March"], ["by", "Ana"], []]),
    "padded-title.csv": sheet(above=[["Results", "", "", "", "", ""]]),
    "blank-rows.csv": sheet([ROWS[0], [], [""] * 6, *ROWS[1:], []]),
    "total.csv": sheet([*ROWS, ["Total", "", "", "", "", "1.5"]]),
    "fenced.csv": f"```csv\n{sheet()}```\n",
    "index.csv": sheet([[n, *row] for n, row in enumerate(ROWS)], ["", *HEADINGS]),
    "book.xlsx": workbook(cover=[["Our results"]], run=[["March"], [], HEADINGS, *scored(True, False, 0.5)]),
    "utf-16.jsonl": "\r\n".join(json.dumps(dict(zip(HEADINGS, row, strict=True))) for row in ROWS).encode("utf-16"),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_run_reads_the_same_however_it_was_saved(name, write):
    run = judges.load_run(write(name, SAVED[name]))
    assert [(i.id, i.question, *i.references, i.answer, i.score(run.primary)) for i in run.items] == EXPECTED


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize(
    "cell", ["0,5", "'a', 'b', 'c'", '{"a":"b","c":"d"}', "a;b|c\n" * 50, ', "a' * 100_000], ids=lambda cell: cell[:9]
)
def test_the_separator_is_found_whatever_the_cells_hold(separator, cell, write):
    text = sheet([["1", cell], ["2", cell, "late"]], ["id", "answer", "note"], above=[["March"]], delimiter=separator)
    assert [row.cells["answer"] for row in read_table(write("run.csv", text), ragged=True).rows] == [cell, cell]


def test_a_single_column_needs_no_separator(write):
    table = read_table(write("run.csv", 'answer\nParis\n"Rome; or, Milan"\n'))
    assert [row.cells for row in table.rows] == [{"answer": "Paris"}, {"answer": "Rome; or, Milan"}]


def archive(**members):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as opened:
        for name, text in members.items():
            opened.writestr(name, text)
    return content.getvalue()


LINE = '{"id": 1, "answer": "a", "score": 1}\n'
BROKEN = {
    "empty.json": ("", "is empty"),
    "headings.csv": ("id,answer,score\n", "no items"),
    "list.json": ("[]", "no items"),
    "cut.json": ('{"items": [\n' + LINE + ',{"id": 2, "ans', "line 3"),
    "cut.jsonl": (LINE + '{"id": 2, "answer": "b"\n' + LINE, "line 2"),
    "cut.csv": ('id,answer,score\n1,a,1\n2,"b', "row 3"),
    "cut.json.gz": (gzip.compress(LINE.encode() * 99)[:-20], "cut short"),
    "cut.xlsx": (SAVED["book.xlsx"][:900], "cut short"),
    "shifted.csv": ("id,answer,score\n1,a,1\n2,b, c,0\n3,d,1\n", "row 3: has 4 cells under 3 headings"),
    "twice.csv": ("id,score,score\n1,1,0\n", 'two columns are headed "score"'),
    "twice.json": ('{"q1": {"answer": "a"}, "q1": {"answer": "b"}}', '"q1" appears twice'),
    "sheets.xlsx": (workbook(a=[HEADINGS, *ROWS], b=[HEADINGS, *ROWS]), "holds 2 systems"),
    "verdict.csv": ("id,score\n1,1\n2,0\n3,splendid\n", 'row 4: score is "splendid"'),
    "negative.csv": ("id,score\n1,1\n2,-1\n", "row 3: score is -1"),
    "expect.jsonl": ('{"id": 1, "answer": "a", "expect": "maybe"}', 'expect is "maybe"'),
    "stray.json": ('[{"id": 1, "score": 1}, 7]', "item 2"),
    "package.json": ('{"name": "app", "dependencies": {"left": "1.0"}}', "no list of items"),
    "people.csv": ("name,age\nAna,31\nBen,40\n", "mean 35.5, from 31 to 40"),
    "picture.png": (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "not a text file"),
    "zeros.csv": (bytes(500), "not a text file"),
    "mixed.csv": ("id,answer\n1,Tromsø café\n".encode() + "2,café\n".encode("cp1252"), "line 3: is not valid UTF-8"),
    "half-a-letter.csv": ("id,answer\n1,Tromsø café".encode()[:-1], "line 2: is not valid UTF-8"),
    "half-a-letter.txt": (SAVED["utf-16.txt"][:-1], "is not valid UTF-16"),
    "other.zip": (archive(readme="hello"), "not an Excel workbook"),
    "deep.json": ("[" * 50_000, "nested more than"),
    "rather-deep.json": ("[" * 150 + "]" * 150, "nested more than"),
    "long.jsonl": (json.dumps({"id": 1, "answer": "a" * 1_000_001, "score": 1}), "the limit is 1,000,000"),
    "newer.json": ('{"format": "judges-run", "version": 99}', "Upgrade"),
    "native.json": ('{"format": "judges-run", "version": 1, "items": [{"answer": "a"}]}', "items[0].id"),
}


@pytest.mark.parametrize("name", BROKEN)
def test_a_broken_file_gets_its_name_the_cause_and_a_fix(name, write, cli):
    content, cause = BROKEN[name]
    write(name, content)
    outcome = cli("show", name, "--json")
    first, fix = outcome.err.split("\n", 1)
    assert (outcome.status, outcome.out) == (2, "")
    assert first.startswith(f"Error: {name}")
    assert cause in outcome.err
    assert fix.strip()


def test_a_missing_file_is_named(cli):
    outcome = cli("show", "nowhere.json")
    assert (outcome.status, "nowhere.json: there is no such file" in outcome.err) == (2, True)


@pytest.mark.parametrize("content", [b" " * 2_000_000, gzip.compress(b" " * 2_000_000), archive(a=" " * 2_000_000)])
def test_the_size_limit_holds_for_unpacked_content_too(content, write, cli, monkeypatch):
    monkeypatch.setenv("JUDGES_MAX_MB", "1")
    assert "the limit of 1 MB" in cli("show", write("run", content)).err


def test_half_an_emoji_does_not_stop_a_run(write, cli):
    path = write("run.jsonl", '{"id": 1, "answer": "cut \\ud83d", "reference": "\\ud83c\\udf88", "score": 1}')
    item = judges.load_run(path).items[0]
    assert (item.answer, item.references) == ("cut \ufffd", ["🎈"])


AWKWARD = ["=1+1", "+cmd", "@x", "-2+3", "'=quoted", "-5", "007", "a\x07b", "_x0041_", "a\r\nb", "🎈" * 40_000]


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".xlsx", ".jsonl"])
def test_cells_stay_text_and_read_back(suffix, workspace):
    path = workspace / f"out{suffix}"
    write_table(path, ["n", "text"], [{"n": n, "text": text} for n, text in enumerate(AWKWARD)])
    assert [row.cells["text"] for row in read_table(path).rows] == AWKWARD
    if suffix == ".xlsx":
        assert {cell.data_type for cell in load_workbook(path).active["B"]} == {"s"}
    elif suffix == ".csv":
        assert "0,'=1+1" in path.read_text(encoding="utf-8")


def test_a_full_disk_leaves_the_old_file_whole(workspace, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    path = workspace / "out.txt"
    path.write_text("old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(judges.JudgesError, match="No space left"):
        write_text(path, "new")
    assert [(file.name, file.read_text()) for file in workspace.iterdir()] == [("out.txt", "old")]


NAMES = st.sampled_from(
    [
        *("id", "question", "answer", "response", "reference", "score", "label", "votes", "category", "group", "seed"),
        *("system", "judge", "axes", "tags", "expect", "items", "results", "accuracy", "by_type", "count", "memory"),
        *("requires", "status", "scale", "config", "model", "context_tokens", "vote_1", "vote_2", "eval", "plan", ""),
    ]
)
SCALARS = st.none() | st.booleans() | st.integers(-2, 6) | st.floats() | st.text(max_size=6)
SCALARS |= st.sampled_from(["yes", "0,5", "50%", "1/0", "[1]", "{}", "abstain", 10**400])
VALUES = st.recursive(SCALARS, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(NAMES, inner, max_size=5))
RECORDS = st.lists(NAMES, min_size=1, max_size=6).flatmap(
    lambda names: st.lists(st.fixed_dictionaries(dict.fromkeys(names, SCALARS | VALUES)), max_size=4)
)


def shown_or_refused(cli, path):
    outcome = cli("show", path, "--json")
    assert "name" in outcome.json if outcome.status == 0 else outcome.err.startswith("Error: ")


@PROPERTY
@given(document=VALUES | RECORDS | st.dictionaries(NAMES, RECORDS | VALUES, max_size=3))
def test_no_json_ends_in_a_traceback(document, write, cli):
    shown_or_refused(cli, write("run.json", json.dumps(document)))


@PROPERTY
@given(
    name=st.sampled_from(sorted(SAVED)),
    cut=st.integers(0, 300),
    inserted=st.binary(max_size=4),
    dropped=st.integers(0, 400),
)
def test_no_damaged_file_ends_in_a_traceback(name, cut, inserted, dropped, write, cli):
    content = SAVED[name] if isinstance(SAVED[name], bytes) else SAVED[name].encode()
    shown_or_refused(cli, write(name, content[:cut] + inserted + content[cut + dropped :]))


@pytest.mark.parametrize("answer", ["Café’s question", "A nação é grande", "“Café”", "Größe", "£5 ±2°", "José’s, Zoë"])
def test_a_few_western_accents_are_not_taken_for_another_script(write, answer):
    file = write("run.csv", f'id,answer,score\nq,"{answer}",1\n'.encode("cp1252"))
    assert load_run(file).items[0].answer == answer
