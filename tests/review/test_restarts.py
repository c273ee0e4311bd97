"""A page that was opened before the server restarted."""

import pytest
from playwright.sync_api import expect

from tests.support.pairs import journeys
from tests.support.review import chests, stored


@pytest.mark.parametrize("rows", [chests(3), journeys(3)], ids=["answers", "pairs"])
def test_the_first_key_after_a_restart_saves_its_label_once(serve, visit, write, rows):
    server = serve(write("run.jsonl", rows))
    tab = visit(server.url + "/?rater=Ann")
    shown = tab.ready()
    server.kill()
    serve(port=server.port)
    assert tab.label("3") == shown
    expect(tab.card).to_contain_text("1 of 3 labelled")
    assert (len(stored()), tab.errors) == (1, [])


def test_a_settlement_given_while_the_server_is_down_is_saved_when_it_is_back(serve, visit, write, cli):
    run = write("run.jsonl", chests(1))
    cli("labels", "import", write("labels.csv", "id,cy,di\nq0,correct,wrong\n"), "--run", run)
    server = serve(run)
    tab = visit(server.url + "/disputes?rater=Ann")
    tab.ready()
    server.kill()
    tab.press("n", "x", "Enter", "3")
    expect(tab.message).to_contain_text("check that the server is running")
    serve(port=server.port)
    expect(tab.message).to_contain_text("Settled as wrong")
    assert [(one.decision, one.note) for one in stored() if one.settles] == [("wrong", "x")]


def test_a_note_that_the_notice_of_a_lost_connection_interrupts_gives_no_commands(serve, visit, write):
    server = serve(write("run.jsonl", chests(2)))
    tab = visit(server.url + "/?rater=Ann")
    tab.ready()
    tab.press("n", "x")
    server.kill()
    expect(tab.page.get_by_role("dialog")).to_be_visible()
    tab.press("3")
    expect(tab.card).to_have_attribute("data-state", "ready")
    serve(port=server.port)
    expect(tab.page.get_by_role("dialog")).to_have_count(0)
    expect(tab.card.get_by_label("Note")).to_have_value("x")
    assert stored() == []


def test_a_dialog_that_a_restart_closes_says_that_its_label_is_in_doubt_and_keeps_the_note(serve, visit, write):
    server = serve(write("a.jsonl", chests(1)), write("b.jsonl", chests(1, score=1, answer="Nine.")))
    tab = visit(server.url + "/compare?rater=Ann")
    tab.page.get_by_role("button", name="Label B").click()
    tab.ready()
    server.kill()
    tab.press("n", "x", "Enter", "3")
    serve(port=server.port)
    expect(tab.page.get_by_text("Open that answer again to check")).to_be_visible()
    # Until the new server has drawn the page, its buttons are the old server's.
    expect(tab.page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")
    tab.page.get_by_role("button", name="Label B").click()
    expect(tab.card).to_contain_text("You have not labelled it")
    expect(tab.card.get_by_label("Note")).to_have_value("x")
