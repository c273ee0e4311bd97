"""The card on a narrow screen."""

import pytest
from playwright.sync_api import expect

from tests.support.pairs import journeys
from tests.support.review import PHONE, chests, graded, standing


@pytest.mark.parametrize(
    ("rows", "text"),
    [(chests(2, category="coins"), "answer"), (journeys(2), "answer_a"), (graded(2), "answer")],
    ids=["answers", "pairs", "axes"],
)
def test_the_item_comes_first_and_the_buttons_keep_their_place(serve, visit, write, rows, text):
    short, long = rows
    run = write("run.jsonl", [short, long | {text: "It goes on and on. " * 150}])
    tab = visit(serve(run).url + "/?rater=Ann", **PHONE)
    places = []
    for _ in rows:
        shown = tab.ready()
        assert tab.card.locator(".j-question").bounding_box()["y"] < 200
        buttons = tab.card.locator(".j-label, .j-move, .j-current .j-step").all()
        for button in buttons:
            expect(button).to_be_in_viewport(ratio=1)
        places.append([button.bounding_box() for button in buttons])
        tab.page.get_by_text("Judges disagree").click(trial=True)
        places.append([button.bounding_box() for button in buttons])
        tab.card.get_by_role("button", name="Unsure").tap()
        tab.moved_on(shown)
    assert places == places[:1] * 4
    assert [label.decision for label in standing()] == ["unsure", "unsure"]
