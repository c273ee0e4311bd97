"""Starting, stopping and starting again."""

import socket
import sqlite3
from contextlib import closing

import pytest
from playwright.sync_api import expect

from judges.advice import Command, Step
from judges.findings import Finding
from judges.runs import Run
from judges_app.review.blocks import on_page
from judges_app.review.screens.review import time_left
from judges_app.views.page import Findings
from tests.support.review import chests, stored


def test_a_crash_loses_nothing_and_review_alone_carries_on(serve, visit, write):
    write("answers.jsonl", [{"id": row["id"], "said": row["answer"]} for row in chests(4)])
    write("questions.jsonl", [{key: row[key] for key in ("id", "question", "reference")} for row in chests(4)])
    server = serve("answers.jsonl", "--reference", "questions.jsonl", "--map", "answer=said")
    tab = visit(server.url)
    tab.page.get_by_label("Your name").fill("  Zoë ")
    tab.press("Enter")
    first = tab.label("1")
    second = tab.ready()

    server.kill()
    tab.press("3")
    expect(tab.message).to_contain_text("Unconfirmed")
    again = serve(port=server.port)
    assert "Carrying on with answers (4 items)" in again.said
    expect(tab.message).to_contain_text("Saved as wrong")
    tab.moved_on(second)
    expect(tab.card).to_contain_text("What is in chest")
    assert [(one.rater, one.subject.key) for one in stored()] == [("Zoë", first), ("Zoë", second)]
    assert again.interrupt() == 0


def test_a_restart_that_names_the_runs_keeps_their_overlap_unless_it_is_given(serve, visit, write):
    run, other = write("run.jsonl", chests(5)), write("other.jsonl", chests(2))
    serve(run, "--overlap", 1).kill()
    serve(other, "--overlap", 0).kill()
    server = serve("run.jsonl")
    ann, bo = visit(f"{server.url}/?rater=Ann"), visit(f"{server.url}/?rater=Bo")
    for _ in range(5):
        assert ann.label("1") == bo.label("1")
    assert "Two raters see 100% of the items" in server.said
    assert "Two raters see 50% of the items" in serve(run, "--overlap", 0.5).said


def test_a_label_that_the_store_refuses_stays_on_the_screen(serve, visit, write):
    tab = visit(serve(write("run.jsonl", chests(3))).url + "/?rater=Ann")
    shown = tab.ready()
    with closing(sqlite3.connect(".judges/judges.db", isolation_level=None)) as database:
        database.execute("ALTER TABLE label RENAME TO aside")
        tab.press("1")
        expect(tab.message).to_contain_text("Not saved. The store failed")
        database.execute("ALTER TABLE aside RENAME TO label")
    assert tab.label("1") == shown
    assert len(stored()) == 1


def test_a_save_whose_commit_is_cut_off_is_unconfirmed_until_the_store_says(wire, serve, visit, write, cli):
    server = serve(write("run.jsonl", chests(4)), "--address", "0.0.0.0", database=wire.url)
    tab = visit(cli("labels", "invite", "Ann", "--json").json["link"])
    wire.cut = "after"
    first = tab.label("1")
    expect(tab.message).to_contain_text("Saved as correct")

    second = tab.ready()
    for cut, outcome in (("before", "Not saved"), ("after", "Saved as wrong")):
        tab.ready()
        wire.cut, wire.stays_down = cut, True
        tab.press("3")
        expect(tab.message).to_contain_text("Unconfirmed: the connection")
        expect(tab.card).to_have_attribute("data-key", second)
        tab.press("2")
        wire.down = False
        expect(tab.message).to_contain_text(outcome)
    tab.moved_on(second)
    assert [(one.subject.key, one.decision) for one in stored()] == [(first, "correct"), (second, "wrong")]

    wire.down = True
    stranger = visit(f"{server.url}/?invite=guess")
    expect(stranger.page.get_by_text("The store cannot be used just now")).to_be_visible()
    stranger.context.add_cookies([{"name": "judges_invite", "value": "guess", "url": server.url}])
    stranger.page.goto(server.url)
    expect(stranger.page.get_by_text("The store cannot be used just now")).to_be_visible()
    port = str(wire.server_address[1])
    assert port.encode() not in stranger.received + tab.received
    assert port in server.log.read_text()


def test_graded_axes_have_their_own_controls(serve, visit, write):
    rows = chests(3)
    for row, grade in zip(rows, (1, 3, 5), strict=True):
        row |= {"axes": {"relevance": grade, "style": 2}, "score": grade}
    tab = visit(serve(write("run.jsonl", rows), "--scale", "1:7").url + "/?rater=Ann")
    tab.ready()
    tab.card.get_by_text("More keys").click()
    tab.press("4", "Enter")
    expect(tab.message).to_contain_text("No grade was given for style")
    tab.ready()
    tab.page.get_by_role("group", name="style").get_by_role("button", name="2").click()
    tab.label("Enter")
    tab.label("u")
    tab.press("7", "Space")
    tab.label("Enter")
    tab.press("5", "9", "Space")
    tab.label("3")
    tab.press("Space", "Space")
    tab.label("4")
    assert [(one.axis, one.decision or one.grade) for one in stored()] == [
        *[("relevance", 4), ("style", 2)],
        *[("relevance", None), ("style", None)],
        *[("relevance", 7), ("style", 2)],
        *[(None, "wrong"), ("relevance", 5), ("style", "unsure")],
        (None, "unsure"),
    ]


def test_a_scale_too_fine_for_the_number_keys_is_typed(serve, visit, write):
    tab = visit(serve(write("run.jsonl", chests(2, axes={"fluency": 85}))).url + "/?rater=Ann")
    tab.ready()
    tab.page.keyboard.type("130\n")
    expect(tab.page.get_by_placeholder("0 to 100")).to_be_focused()
    tab.press("1", "3", "Enter")
    tab.label("Enter")
    assert [(one.axis, one.grade) for one in stored()] == [("fluency", 13)]


def test_with_nothing_to_reopen_it_says_what_to_do_and_makes_no_store(serve, visit, workspace):
    server = serve()
    assert "No runs have been opened here" in server.said
    expect(visit(server.url + "/results").page.get_by_text("judges review RUN...")).to_be_visible()
    assert not (workspace / ".judges").exists()


@pytest.mark.slow
def test_it_says_so_if_the_last_run_has_gone_or_lacks_questions(serve, cli, write):
    run = write("run.jsonl", [{"id": "q1", "answer": "Nine."}])
    assert "has no questions or references to show. Add --reference" in serve(run).said
    run.unlink()
    outcome = cli("review")
    assert outcome.status == 2
    assert "run.jsonl: was reviewed last, but is not there any more" in outcome.text


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["missing.json"], "missing.json"),
        (["run.jsonl", "--overlap", "20"], "is not a share"),
        (["run.jsonl", "--gap-first"], "exactly two runs"),
        (["run.jsonl", "--url", "review.example.org"], "is not the address of a whole site"),
        (["run.jsonl", "--url", "https://example.org/review"], "with no path"),
    ],
)
def test_bad_input_is_refused_before_anything_is_served(cli, write, arguments, cause):
    write("run.jsonl", chests(3))
    outcome = cli("review", *arguments)
    assert (outcome.status, cause in outcome.text) == (2, True), outcome.text


def test_a_port_in_use_is_refused(cli, write):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        outcome = cli("review", write("run.jsonl", chests(3)), "--port", taken.getsockname()[1])
    assert outcome.status == 2
    assert "is in use" in outcome.text


@pytest.mark.parametrize(
    ("seconds", "words"),
    [(20, "under a minute"), (70, "about 1 minute"), (5400, "about 90 minutes"), (36_000, "about 10 hours")],
)
def test_the_time_left_is_rounded_to_what_matters(seconds, words):
    assert time_left(seconds) == words


@pytest.mark.parametrize(
    ("step", "here"),
    [
        (Step.add("For people's labels", "--people-only"), "For people's labels: judges audit a --people-only"),
        (Step.run("To label a sample", Command("review").plus("a")), "Go on in Review, with no filter."),
        (Step.run("To pin one", Command("rescore").plus("a")), "To pin one: judges rescore a"),
        ("Add --reference FILE.", "Add --reference FILE."),
    ],
)
def test_advice_on_a_page_needs_no_flag_that_review_lacks(step, here):
    [block] = on_page(
        [Findings([Finding(code="seen-labels", message="Seen.", next_step=step)])], "audit", [Run(name="a")]
    )
    assert block.findings[0].next_step == here
