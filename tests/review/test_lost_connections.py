"""A team goes on when a connection to PostgreSQL is lost and one of its ends is not told."""

import time

import pytest
from playwright.sync_api import expect

from tests.support.review import chests, stored


@pytest.mark.parametrize("left_open", [["database"], ["database", "app"]], ids="+".join)
def test_the_team_goes_on_within_half_a_minute_of_a_lost_commit(wire, serve, visit, write, left_open):
    server = serve(write("run.jsonl", chests(6)), "--overlap", 0, database=wire.url)
    ann, bo = visit(f"{server.url}/?rater=Ann"), visit(f"{server.url}/?rater=Bo")
    lost, _ = ann.ready(), bo.ready()
    wire.cut, wire.left_open = "before", left_open
    start = time.monotonic()
    ann.press("1")
    expect(ann.message).to_contain_text("Unconfirmed")
    saved = bo.label("3")
    expect(ann.message).to_contain_text("Not saved")
    assert time.monotonic() - start < 30
    assert ann.label("1") == lost
    assert [(one.rater, one.subject.key) for one in stored()] == [("Bo", saved), ("Ann", lost)]
