"""Runs the manual's examples, each page in a folder of its own.

A `console` block's commands are run. Output that is shown must be all that was printed, except that a line of `…`
stands for rows of tables. A quotation must have been printed by the block before it. A `python` block is run, and a
block with a title is written to that file.
"""

import re
import runpy
import shlex
import shutil
from contextlib import redirect_stdout
from dataclasses import replace
from io import StringIO
from pathlib import Path

import pytest

from judges_app.render import terminal
from judges_app.views.page import Grid, Page

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r'^```(\w*)(?: title="([^"]+)")?\n(.*?)^```$|((?:^> [^\n]*\n)+)', re.MULTILINE | re.DOTALL)


def examples(page):
    blocks = BLOCK.findall(page.read_text(encoding="utf-8"))
    blocks = [("quotation", "", quoted) if quoted else (kind, title, text) for kind, title, text, quoted in blocks]
    return [(kind, title, text) for kind, title, text in blocks if title or kind in ("console", "python", "quotation")]


def unwrapped(text):
    return "".join(f"{word} " for word in text.split())


@pytest.fixture
def rows(monkeypatch):
    """The lines of every table that has been drawn, with its title and without its note."""
    draw, lines = terminal.draw, set()

    def recording(page):
        with redirect_stdout(StringIO()) as tables:
            draw(Page("", [replace(block, note="") for block in page.blocks if isinstance(block, Grid)]))
        lines.update(filter(None, map(unwrapped, tables.getvalue().splitlines())))
        draw(page)

    monkeypatch.setattr(terminal, "draw", recording)
    return lines


def shows(shown, outcome, rows):
    some_rows = f"(?:{'|'.join(map(re.escape, rows))})+" if rows else "(?!)"
    pieces = [re.escape(unwrapped(piece)) for piece in re.split(r"(?m)^…$", shown)]
    pattern = some_rows.join(pieces)
    return any(
        re.fullmatch(pattern, unwrapped(text)) for text in (outcome.out + outcome.err, outcome.err + outcome.out)
    )


def check_session(text, cli, install, rows):
    printed = ""
    for command, shown in re.findall(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", text, re.MULTILINE):
        program, *arguments = shlex.split(command.replace("\\\n", ""), comments=True)
        if [program, *arguments[:1]] == ["pip", "install"]:
            install(*arguments[1:])
            continue
        assert program == "judges"
        outcome = cli(*arguments)
        assert outcome.status == 0, f"{command}\n{outcome.err}"
        assert not shown or shows(shown, outcome, rows), f"{command}\n{outcome.out}{outcome.err}"
        printed += outcome.out + outcome.err
    return printed


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=lambda page: page.name)
def test_the_examples_run_as_shown(page, cli, write, workspace, server, install, rows):
    if "judges demo --save runs\n" not in page.read_text(encoding="utf-8"):
        shutil.copytree(ROOT / "runs", workspace / "runs")
    names, printed = {}, ""
    for kind, title, text in examples(page):
        if title:
            write(title, text)
        elif kind == "python":
            exec(compile(text, page.name, "exec"), names)
        elif kind == "quotation":
            assert unwrapped(re.sub(r"(?m)^> ", "", text)) in unwrapped(printed), printed
        else:
            printed = check_session(text, cli, install, rows)


@pytest.mark.parametrize(
    ("left_out", "allowed"),
    [
        (r"category .*?(?=The macro average)", True),
        (r"multi-session .*?\n", True),
        (r"category .*?(?=· )", False),
        (r"· .*?(?=How it was read)", False),
        (r"Judge: .*?(?=The macro average)", False),
        (r"How it was read.*", False),
    ],
    ids=["a table", "a row", "a table's note", "a warning", "a sentence", "the last notes"],
)
def test_an_ellipsis_stands_only_for_rows_of_tables(left_out, allowed, cli, rows):
    outcome = cli("show", ROOT / "runs/run_a.json")
    shown, cuts = re.subn(f"(?ms)^{left_out}", "…\n", outcome.out, count=1)
    assert cuts == 1
    assert shows(shown, outcome, rows) == allowed


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


def test_the_generated_pages_are_current():
    for name, text in runpy.run_path(str(ROOT / "docs/generate.py"))["PAGES"].items():
        assert (ROOT / "docs" / name).read_text(encoding="utf-8") == text(), "run: make docs"
