"""The HTML report, opened as a file in a browser."""

import subprocess
from itertools import pairwise

import pytest
from playwright.sync_api import expect

from tests.support.review import program
from tests.support.runs import passing, rows


@pytest.mark.quick
def test_a_report_is_searchable_and_asks_for_nothing(browser, cli, write, workspace):
    more = {"question": lambda n: f"<img src=x> Which locker is number {n}?"}
    runs = [write(f"{passed}.jsonl", rows(passing(passed, 12), **more)) for passed in (2, 11)]
    cli("compare", *runs, "--html", "report.html")
    with browser.new_context() as context:
        page, requested = context.new_page(), []
        page.on("request", lambda request: requested.append(request.url))
        page.goto((workspace / "report.html").as_uri())
        expect(page.locator("article:visible")).to_have_count(9)
        page.get_by_role("searchbox").fill("LOCKER 507")
        expect(page.locator("article:visible")).to_have_count(1)
        expect(page.locator("article:visible")).to_contain_text("<img src=x> Which locker is number 7?")
        expect(page.locator("article:visible mark")).to_have_text("locker 507")
        for query, found in (('"B passed"', 9), ('"B failed"', 0)):
            page.get_by_role("searchbox").fill(query)
            expect(page.locator("article:visible")).to_have_count(found)
    assert requested == [(workspace / "report.html").as_uri()]


@pytest.fixture
def report(visit, cli, write, workspace):
    """Gives a function that opens a comparison in which 38 long answers flipped."""
    steps = "\n".join(f"Step {n}: I look through the notes again." for n in range(12))

    def answer(n):
        return f"{steps}\nIt’s locker {500 + n}, the {'red door' if n % 2 else 'door in red'}."

    more = {"answer": answer, "category": lambda n: f"single-session-preference-{n % 3}"}
    cli("compare", *(write(f"{n}.jsonl", rows(passing(n, 40), **more)) for n in (1, 39)), "--html", "report.html")
    return lambda **options: visit((workspace / "report.html").as_uri(), **options).page


def test_a_search_takes_phrases_and_either_apostrophe_but_no_field_label(report):
    page = report()
    for query, found in [("red door", 38), ('"red door"', 19), ("“it's locker 507”", 1), ("question", 0), ("", 38)]:
        page.get_by_role("searchbox").fill(query)
        expect(page.locator("article:visible")).to_have_count(found)


def test_on_a_phone_every_figure_is_in_sight_and_answers_have_the_width(report):
    page = report(viewport={"width": 390, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    assert page.locator("td").evaluate_all("cells => cells.every(cell => cell.getBoundingClientRect().right <= 390)")
    assert page.locator("article dd").first.bounding_box()["width"] > 320
    ticks = [tick.bounding_box() for tick in page.locator(".chart").first.locator("text").all()]
    assert len(ticks) > 2
    assert all(left["x"] + left["width"] < right["x"] for left, right in pairwise(ticks))


def test_paper_gets_the_figures_a_few_items_and_the_search_that_chose_them(report):
    page = report(color_scheme="dark")
    page.get_by_role("searchbox").fill('"red door"')
    page.pdf(path="report.pdf")
    text = subprocess.run([program("pdftotext"), "-layout", "report.pdf", "-"], capture_output=True, text=True).stdout
    sheets = [sheet.strip() for sheet in text.split("\f") if sheet.strip()]
    assert len(sheets) <= 5
    assert text.count("· gained") == 5
    for words in (
        "B (39) scores 95.0 points above A",
        "95% interval",
        "the judge is unfrozen",
        "sha256",
        '"red door"›: 19 of 38',
    ):
        assert words in " ".join(text.split())
    headings = set(page.locator("h2, h3").all_text_contents())
    assert not headings & {sheet.splitlines()[-1].strip() for sheet in sheets}

    page.emulate_media(media="print")
    expect(page.locator("article:visible mark").first).to_have_css("print-color-adjust", "exact")
    expect(page.locator("body")).to_have_css("background-color", "rgb(255, 255, 255)")
