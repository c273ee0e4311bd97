"""Users' text stays text, wherever a page is drawn."""

import re
import shlex
from html.parser import HTMLParser

import pytest

from tests.support.runs import passing, rows

AWKWARD = "</script><img src=x onerror=alert(1)> [bold]x[/bold] *y* | $5 or $8 @team :smile: \x1b[2J"


@pytest.fixture
def runs(write):
    more = {"category": AWKWARD[:40], "question": lambda n: f"{n} {AWKWARD}", "judge": "<b>judge"}
    return [
        write(f"{name}.jsonl", rows(passing(n, 12), answer=f"🎈 {AWKWARD} locker 509", **more))
        for name, n in (("a", 2), ("b", 11))
    ]


class Elements(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.texts = [], []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, text):
        self.texts.append((self.tags[-1][0] if self.tags else "", text))


def test_the_terminal_shows_markup_and_controls_as_text(runs, cli):
    outcome = cli("compare", *runs, "--flips", "1")
    assert "\x1b" not in outcome.out
    assert "[bold]x[/bold] *y* | $5 or $8 @team :smile: \\x1b[2J" in outcome.text


def test_markdown_escapes_text(runs, cli):
    text = cli("compare", *runs, "--flips", "1", "--markdown").out
    assert "\\*y\\* \\| \\$5 or \\$8 @\u2060team" in text
    assert set(re.findall(r"</?(\w+)", text)) <= {"sub", "br"}


@pytest.mark.parametrize("command", ["show", "compare", "rank", "audit", "stress"])
def test_a_report_is_self_contained_and_holds_no_foreign_markup(command, runs, cli, workspace):
    arguments = {"show": runs[1:], "stress": [runs[1], "--judge", "verbatim"]}.get(command, runs)
    assert cli(command, *arguments, "--html", "report.html", "--json").json
    page = Elements((workspace / "report.html").read_text(encoding="utf-8"))
    tags = [tag for tag, _ in page.tags]
    assert (tags.count("script"), tags.count("h1"), "svg" in tags) == (1, 1, True)
    assert not {"img", "b", "link"} & set(tags)
    assert not any(attributes.keys() & {"src", "href"} for _, attributes in page.tags)
    assert any(re.fullmatch("sha256 [0-9a-f]{64}", text) for _, text in page.texts)


def test_a_reports_excerpts_are_marked(runs, cli, workspace):
    cli("compare", *runs, "--html", "report.html")
    assert ("mark", "locker 509") in Elements((workspace / "report.html").read_text(encoding="utf-8")).texts


def test_output_fits_80_columns_but_for_commands_which_are_never_wrapped(cli, write):
    names = [f"results/the {name} run's copy of a long experiment.jsonl" for name in ("first", "second")]
    for name in names:
        write(name, rows(passing(5, 12), category="single-session-preference", group=lambda n: n % 3))
    for command in (["show", names[0]], ["rank", *names], ["compare", *names]):
        out = cli(*command).out
        assert max(len(line) for line in out.splitlines() if not re.search(r"(: |^ +)judges ", line)) <= 80
    [step] = re.findall(r"with one judge:\s+(.*)", out)
    assert shlex.split(step) == ["judges", "compare", *names, "--judge", "offline"]


def test_the_demo_finds_the_lenient_judge(cli, workspace):
    demo = cli("demo", "--json").json
    assert (demo["cause"], demo["basis"]) == ("judge", "offline")
    assert (
        demo["audit"]["judges"]["lenient-judge"]["leniency"]
        > 0.2
        > abs(demo["audit"]["judges"]["careful-judge"]["leniency"])
    )
    assert "model-labelled" in cli("demo").out
    assert not list(workspace.iterdir())


def test_the_demos_files_can_be_saved_but_overwrite_nothing(cli, write):
    assert "judges review runs/run_a.json" in cli("demo", "--save", "runs").out
    assert cli("show", "runs/run_a.json").status == 0
    write("runs/run_a.json", "mine")
    assert cli("demo", "--save", "runs").status == 2
