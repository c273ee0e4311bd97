"""No key does harm: notes on a slow line, typed grades, undo, and the arrows."""

import pytest
from playwright.sync_api import expect

from tests.support.pairs import journeys
from tests.support.review import chests, graded, slowed, standing, stored

NOTE = "unsure about the units, 1 or 2"


def write_note(tab, *, after):
    """Presses a key, and at once types a note for longer than the server takes to answer."""
    tab.press(*after, "n")
    tab.page.keyboard.type(NOTE, delay=40)
    tab.press("Enter")


def disputed(cli, write, number):
    run = write("run.jsonl", chests(number))
    rows = "".join(f"q{n},correct,wrong\n" for n in range(number))
    cli("labels", "import", write("labels.csv", f"id,cy,di\n{rows}"), "--run", run)
    return run


@pytest.mark.parametrize(
    ("rows", "keys"),
    [(chests(3), ["3"]), (journeys(3), ["3"]), (graded(3), ["1", "Enter", "2", "Enter", "3", "Enter"])],
    ids=["answers", "pairs", "axes"],
)
def test_a_note_typed_just_after_a_label_joins_that_label(serve, visit, write, rows, keys):
    tab = slowed(visit(serve(write("run.jsonl", rows)).url + "/?rater=Ann"))
    notes = {}
    for note in (None, NOTE, NOTE):
        shown = tab.ready()
        notes[tab.card.locator(".j-question").inner_text()] = note
        if note:
            write_note(tab, after=keys)
        else:
            tab.press(*keys)
        tab.moved_on(shown)
    assert {(label.subject.question, label.note) for label in standing()} == set(notes.items())
    assert (tab.errors, [label for label in stored() if label.origin == "undo"]) == ([], [])


def test_a_note_goes_to_the_item_just_left_or_to_the_one_that_an_undo_brings_back(serve, visit, write):
    tab = slowed(visit(serve(write("run.jsonl", chests(2))).url + "/?rater=Ann"))
    first = tab.ready()
    tab.card.evaluate(
        """(card) => new Promise((resolve) => {
            const press = (key) => document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
            const watch = new MutationObserver(() => (watch.disconnect(), press("n"), resolve()));
            watch.observe(card, { attributeFilter: ["data-key"] });
            press("3");
        })"""
    )
    tab.page.keyboard.type("units\n")
    tab.moved_on(first)
    second = tab.label("3")
    write_note(tab, after="u")
    expect(tab.card.get_by_label("Note")).to_have_value(NOTE)
    tab.label("2")
    assert [(one.subject.key, one.note) for one in standing()] == [(first, "units"), (second, NOTE)]


def test_a_late_note_joins_a_settlement_and_undo_takes_back_a_skip_in_disputes(serve, visit, write, cli):
    tab = slowed(visit(serve(disputed(cli, write, 3)).url + "/disputes?rater=Ann"))
    first = tab.ready()
    write_note(tab, after="3")
    tab.moved_on(first)
    skipped = tab.label("s")
    tab.label("u")
    expect(tab.message).to_contain_text("Took back your skip")
    assert tab.ready() == skipped
    assert [(one.subject.key, one.note) for one in standing() if one.settles] == [(first, NOTE)]
    tab.label("u")
    expect(tab.message).to_contain_text("Took back your settlement (wrong)")
    assert tab.ready() == first


def test_the_dialog_of_compare_stays_open_for_a_late_note(serve, visit, write):
    server = serve(write("a.jsonl", chests(1)), write("b.jsonl", chests(1, score=1, answer="Nine.")))
    tab = slowed(visit(server.url + "/compare?rater=Ann"))
    tab.page.get_by_role("button", name="Label B").click()
    tab.ready()
    write_note(tab, after="3")
    expect(tab.card).to_have_count(0)
    expect(tab.page.get_by_text("people: wrong")).to_be_visible()
    assert [(one.decision, one.note) for one in standing()] == [("wrong", NOTE)]


def test_on_typed_scales_tab_goes_from_axis_to_axis_and_skip_and_undo_work(serve, visit, write):
    tab = visit(serve(write("run.jsonl", graded(3))).url + "/?rater=Ann")
    first = tab.ready()
    tab.press("1", "1", "Tab", "2", "2", "Tab", "3", "Shift+Tab", "Tab", "3", ",", "5", "Tab")
    tab.label("Enter")
    assert [(one.axis, one.grade) for one in standing()] == [("fluency", 11), ("tone", 22), ("wit", 3.5)]
    skipped = tab.label("s")
    tab.label("u")
    assert tab.ready() == skipped
    tab.label("Control+z")
    expect(tab.message).to_contain_text("Took back your label (fluency 11, tone 22, wit 3.5)")
    assert (tab.ready(), standing(), tab.errors) == (first, [], [])


def test_a_grade_out_of_range_is_called_that(serve, visit, write):
    tab = visit(serve(write("run.jsonl", graded(1))).url + "/?rater=Ann")
    tab.ready()
    tab.page.keyboard.type("130")
    tab.card.locator(".j-save").click()
    expect(tab.message).to_have_text("130 is not on the scale. Give fluency a grade from 0 to 100.")
    tab.page.keyboard.type("13\n-2\n")
    expect(tab.message).to_have_text("-2 is not on the scale. Give tone a grade from 0 to 100.")
    assert stored() == []


@pytest.mark.parametrize(("rows", "said"), [(chests(3), "wrong"), (journeys(3), "right")], ids=["answers", "pairs"])
def test_undo_takes_back_a_skip_before_a_label_and_says_which(serve, visit, write, rows, said):
    tab = visit(serve(write("run.jsonl", rows)).url + "/?rater=Ann")
    tab.ready()
    question = tab.card.locator(".j-question").inner_text()
    tab.label("3")
    skipped = tab.label("s")
    tab.page.reload()
    tab.label("u")
    assert (tab.ready(), len(standing())) == (skipped, 1)
    expect(tab.message).to_contain_text("Took back your skip")
    tab.label("u")
    expect(tab.message).to_have_text(f'Took back your label ({said}): "{question}"')


def test_the_arrows_choose_a_sentence_of_a_short_answer_that_is_proposed_whole(serve, visit, write):
    answer = "I looked. It was empty."
    tab = visit(serve(write("run.jsonl", chests(1, answer=answer))).url + "/?rater=Ann")
    tab.ready()
    for key, excerpt in (("ArrowDown", "I looked."), ("Escape", answer), ("ArrowUp", "It was empty.")):
        tab.press(key)
        assert tab.excerpt.text_content() == excerpt, key


def test_tab_never_stops_on_a_grade_that_enter_would_press(serve, visit, write):
    write(
        "judges.toml",
        '[axes.wit]\nrubric = "Witty."\nscale = [0, 100]\n[axes.zest]\nrubric = "Keen."\nscale = [1, 4]\n',
    )
    tab = visit(serve(write("run.jsonl", [{"id": 1, "question": "Why?", "answer": "So."}])).url + "/?rater=Ann")
    tab.ready()
    tab.press("8", "0", "Tab", "Tab")
    assert not tab.page.evaluate("document.activeElement.matches('.j-step')")
    tab.press("Backspace", "4")
    expect(tab.card).to_contain_text("You have reached the end")
    assert [(one.axis, one.grade) for one in standing()] == [("wit", 80), ("zest", 4)]
