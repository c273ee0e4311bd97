import csv
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.support.runs import passing, rows

RUNS = Path(__file__).parents[2] / "runs"
A, B = RUNS / "run_a.json", RUNS / "run_b.json"
NAMES = ["R&D_50% #1 $5 {x} ~^", r"\input{none}", "[a] <b>|", "*", "(c)", "=1+1", "Zoë ą 红 🎈", 'a--b "q"\nnext']
COMMANDS = {
    "show": ["show", A, "--by", "category", "--by", "expect"],
    "compare": ["compare", A, B],
    "rank": ["rank", RUNS / "traps.csv", "--across", "dose", "--within", "mitigation"],
    "audit": ["audit", A, "--labels", RUNS / "labels.csv"],
}


@pytest.fixture
def odd(write):
    return write("my_run&co.jsonl", rows(passing(4, 8), category=NAMES.__getitem__))


def read(path):
    with Path(path).open(encoding="utf-8-sig", newline="") as stream:
        return list(csv.DictReader(stream))


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("show", "60 items. Judge: careful-judge (unfrozen). No labels used."),
        ("compare", "60 paired items. Judges: careful-judge (unfrozen) and"),
        ("rank", "20 items each. Judge: recorded (unfrozen)."),
        ("audit", "60 items. Judge: careful-judge (unfrozen). Labels: 0 by people, 60 model-labelled"),
    ],
)
def test_every_table_carries_its_caption(cli, command, words):
    source = cli(*COMMANDS[command], "--latex", "--details", "--csv", "tables.csv").out
    assert source.count(words) == source.count(r"\toprule") == len({row["table"] for row in read("tables.csv")})
    assert all(words in row["caption"] and row["caption"].count("careful-judge (") < 2 for row in read("tables.csv"))


def test_a_caption_names_the_slice_and_the_judges_hash(cli):
    options = "show", A, "--judge", "verbatim", "--where", "expect=answer"
    digest = cli(*options, "--json").json["judge"]["hash"][:8]
    assert rf"55 items, where expect=answer. Judge: verbatim \#{digest}." in cli(*options, "--latex").out


def test_figures_are_numbers_in_a_csv(cli, cases):
    cli("rank", cases / "traps/dose.jsonl", "--across", "dose", "--csv", "tables.csv")
    gap = next(row for row in read("tables.csv") if row["table"] == "Against dose 0")
    assert [gap[name] for name in ("dose", "baseline (%)", "gap", "95% interval low")] == [
        "25",
        "90.0",
        "-33.3",
        "-44.3",
    ]


def test_users_text_stays_text(cli, odd):
    source = cli("show", odd, "--latex", "--csv", "tables.csv").out
    assert r"R\&D\_50\% \#1 \$5 \{x\}" in source
    assert r"\input" not in source
    assert {row["category"] for row in read("tables.csv")} == {*NAMES, "'=1+1", "overall"} - {"=1+1"}


def test_an_input_is_not_overwritten_and_the_output_has_one_form(cli, odd):
    assert "is an input" in cli("show", odd, "--csv", odd).text
    assert cli("show", odd, "--latex", "--json").status == 2


def test_the_tables_compile(cli, odd, write, cases):
    if not shutil.which("pdflatex"):
        (pytest.fail if os.environ.get("JUDGES_TEST_ALL") else pytest.skip)("pdflatex is not installed")
    long = write("long.jsonl", rows(passing(40, 90), category=str))
    commands = [*COMMANDS.values(), ["show", odd], ["show", long], ["show", cases / "probes/long-story.jsonl"]]
    sources = [cli(*command, "--latex").out for command in commands]
    assert all(sources)
    tables = "\\clearpage\n".join(sources)
    write(
        "paper.tex", f"\\documentclass{{article}}\\usepackage{{booktabs}}\\begin{{document}}\n{tables}\\end{{document}}"
    )
    done = subprocess.run(["pdflatex", "-halt-on-error", "-no-shell-escape", "paper.tex"], capture_output=True)
    log = done.stdout.decode(errors="replace")
    assert done.returncode == 0, log[-1500:]
    assert "Float too large" not in log


def test_counts_and_intervals_below_a_figure_get_columns_of_their_own(cli, cases):
    cli("show", cases / "probes/long-story.jsonl", "--csv", "story.csv")
    overall = [row for row in read("story.csv") if row["table"] == "The ladder"][-1]
    assert (overall["said"], overall["said of"]) == ("5", "7")
    cli(*COMMANDS["audit"], "--csv", "audit.csv")
    [judge] = [row for row in read("audit.csv") if row["table"] == "Judges against the labels"]
    assert float(judge["kappa low"]) < float(judge["kappa"]) < float(judge["kappa high"])


def test_a_caption_tells_the_judge_that_ranks_from_the_others(cli, write):
    paths = [write(f"r{right}.jsonl", rows(passing(right, 6), judge="mine")) for right in (2, 4)]
    text = cli("rank", *paths, "--judge", "mine", "--judge", "verbatim", "--latex").text
    assert "Judge: mine (unfrozen); verbatim" in text
