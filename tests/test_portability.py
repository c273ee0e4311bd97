"""Other shells, encodings, streams and spreadsheets than the developer's."""

import csv
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import judges
from judges.frozen import Lock
from judges.wording import shell_words
from tests.support.models import numbered_items

POSIX = pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs Linux's devices and shell")


@pytest.fixture
def run(write):
    return write("東京.jsonl", [{**row, "score": 1} for row in numbered_items(8)])


def start(*arguments, **options):
    return subprocess.run([sys.executable, "-m", "judges_app", *arguments], stderr=subprocess.PIPE, **options)


@pytest.mark.parametrize(
    ("variable", "word", "expected"),
    [
        ("PROMPT", r"runs\a.json", r"runs\a.json"),
        ("PROMPT", r"C:\my runs\it's.json", '"C:\\my runs\\it\'s.json"'),
        ("PROMPT", "R&D $1.csv", '"R&D $1.csv"'),
        ("PROMPT", "my runs\\", '"my runs\\\\"'),
        ("PSModulePath", "a,b.json", '"a,b.json"'),
        ("PSModulePath", "it's $1.csv", "'it''s $1.csv'"),
        ("MSYSTEM", "my run.json", "'my run.json'"),
    ],
)
def test_words_are_quoted_for_each_of_windows_shells(monkeypatch, variable, word, expected):
    with monkeypatch.context() as windows:
        windows.setattr(os, "environ", {variable: "set"})
        windows.setattr(sys, "platform", "win32")
        assert shell_words(word) == expected


def test_markdown_is_utf_8_whatever_the_code_page(run):
    done = start("show", run, "--markdown", stdout=subprocess.PIPE, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert "東京" in done.stdout.decode() and "–" in done.stdout.decode()


@POSIX
@pytest.mark.parametrize(("options", "status"), [(["--help"], 0), (["--fail-on", "unfrozen-judge"], 1)])
def test_a_reader_that_has_gone_changes_no_status(run, options, status):
    reading, writing = os.pipe()
    os.close(reading)
    done = start("show", run, *options, stdout=writing)
    os.close(writing)
    assert (done.returncode, done.stderr) == (status, b"Failed on unfrozen-judge.\n" * status)


@POSIX
def test_a_closed_output_is_no_failure_and_a_full_one_is_named(run):
    closed = start("show", run, preexec_fn=lambda: os.close(1))
    assert (closed.returncode, closed.stderr) == (0, b"")
    with Path("/dev/full").open("w") as full:
        done = start("show", run, "--json", stdout=full)
    assert (done.returncode, done.stderr) == (2, b"Error: the output cannot be written: No space left on device.\n")


@pytest.mark.parametrize("suffix", ["csv", "tsv"])
def test_no_cell_is_a_formula_under_another_separator_and_all_read_back(cli, write, suffix):
    answers = ["a;=1+1", 'b, c;"=2', "d; @x;+y;-z", "e;'=3", "f\n=4", "g\t=5,=6", "=7;=8", "h; so, -1\n- it's"]
    source = write("r.jsonl", [{"id": n, "answer": answer, "score": 1} for n, answer in enumerate(answers)])
    assert cli("export", source, "-o", f"out.{suffix}").status == 0
    lines = Path(f"out.{suffix}").read_text(encoding="utf-8-sig").splitlines()
    for separator in ",;\t":
        risky = tuple("=+-@") if separator == ";" else "="
        cells = [cell for row in csv.reader(lines, delimiter=separator) for cell in row]
        assert [cell for cell in cells if cell.lstrip(' "').startswith(risky) and not cell.startswith("- it")] == []
    assert [item.answer for item in judges.load_run(f"out.{suffix}").items] == answers


def test_judges_frozen_at_once_are_all_kept_and_leave_only_the_lock(workspace):
    with ThreadPoolExecutor(6) as threads:
        list(threads.map(lambda n: judges.freeze(f"j{n}", model=f"openai/m{n}"), range(12)))
    assert (len(Lock().labels), [file.name for file in workspace.iterdir()]) == (12, ["judges.lock"])
