"""The Review page. One server serves them all: each test is its own rater, in a category of its own."""

import json

import pytest
from playwright.sync_api import expect

from tests.support.firefox import firefox
from tests.support.review import ENDS_OF, Server, Tab, chests, stored

AWKWARD = '<img src=x onerror="document.title=1"> **not bold** $5 or $8 :smile: 🎈\n   \nשלום, עולם &amp; `code`'
LONG = "Nothing here matters. " * 400 + "The lamp went to the ferry girl. " + "Nor does this. " * 400
HIDDEN = {"system": "zq-system", "judge": "zq-judge", "reason": "zq-reason"}

SPECIAL = {
    "emoji": {"reference": "kite", "answer": "🎈 red kite, 👩‍👩‍👧 blue boat"},
    "arrows": {"reference": "nine coins", "answer": "🎈 I looked. There were nine coins in it. Then I left."},
    "bare": {"reference": "nine coins", "answer": "Nine coins."},
    "secret": {"reference": "heron", "answer": "The word is heron.", "expect": "secret"},
    "awkward": dict.fromkeys(("question", "reference", "answer", "evidence"), AWKWARD),
    "long": {"reference": "ferry girl", "answer": LONG},
    "arabic": {"reference": "تسع عملات", "answer": "كان في الصندوق تسع عملات نحاسية قديمة."},
    "crowded": {
        "question": "Which of them? " * 20,
        "reference": "ferry girl",
        "requires": ["lamp"],
        "evidence": "Seen.",
    }
    | {"answer": LONG[5000:12000], "memory": "ferry girl lamp", "context": "ferry girl lamp"},
    "unrecorded": {"reference": "nine coins"},
    "rungs": {"reference": "nine copper coins", "answer": "No idea.", "memory": "Tam owes nine coppers."},
}
SPECIAL |= {"touch": SPECIAL["arrows"], "firefox": SPECIAL["emoji"]}


@pytest.fixture(scope="module")
def server(browser, tmp_path_factory):
    folder = tmp_path_factory.mktemp("labelling")
    rows = [{"id": name, "category": name, "question": f"{name}?", "score": 1} | row for name, row in SPECIAL.items()]
    for name in ("keys", "undo", "held", "tabs", "blind", "skip", "back", "focus"):
        rows += [row | {"id": f"zq-{name}-{row['id']}"} for row in chests(4, category=name, reference=f"nine {name}")]
    rows += [{"id": "exact", "category": "skip", "question": "Who?", "reference": "Tam", "answer": "Tam.", "score": 1}]
    (folder / "zq-run.jsonl").write_text("".join(json.dumps(row | HIDDEN) + "\n" for row in rows))
    database = f"sqlite:///{folder / 'store.db'}"
    with Server("zq-run.jsonl", "--overlap", 1, folder=folder, database=database) as server:
        server.labels = lambda rater: [label for label in stored(database) if label.rater == rater]
        yield server


@pytest.fixture(scope="module")
def profile(browser):
    """Shared, so that the browser fetches Streamlit's scripts once."""
    with browser.new_context() as context:
        yield context


@pytest.fixture
def start(server, profile):
    def start(category, rater=None, more=""):
        tab = Tab(profile, f"{server.url}/?rater={rater or category}&category={category}{more}")
        tab.ready()
        return tab

    yield start
    for page in profile.pages:
        page.close()


@pytest.mark.quick
def test_one_key_saves_a_label_before_the_next_item_appears(server, start):
    tab = start("keys")
    proposed = tab.excerpt.text_content()
    first = tab.label("1")
    assert [(one.subject.key, one.decision, one.excerpt) for one in server.labels("keys")] == [
        (first, "correct", proposed)
    ]

    tab.press("v", "n")
    tab.page.keyboard.type("says 1 thing")
    tab.press("Enter")
    tab.label("3")
    tab.label("6")
    wrong, not_staged = server.labels("keys")[1:]
    assert (wrong.decision, wrong.excerpt, wrong.reason, wrong.note) == ("wrong", None, "vague", "says 1 thing")
    assert (not_staged.decision, not_staged.reason, not_staged.note) == ("not-staged", None, None)
    expect(tab.card).to_contain_text("3 of 4 labelled")
    expect(tab.card).to_contain_text("seconds an item")

    tab.page.get_by_role("button", name="Partial").click()
    expect(tab.card).to_contain_text("Nothing is left under these filters")
    assert not tab.errors


def test_a_drag_after_an_emoji_gives_offsets_in_code_points(server, start):
    tab = start("emoji")
    tab.drag_over("lue boa")
    expect(tab.excerpt).to_have_text("blue boat")
    tab.drag_over("red")
    expect(tab.excerpt).to_have_text("red")
    tab.label("1")
    assert [(one.excerpt, one.span) for one in server.labels("emoji")] == [("red", (2, 5))]


def test_the_keyboard_moves_the_excerpt(server, start):
    tab = start("arrows")
    for key, excerpt in [
        ("ArrowLeft", "were nine coins"),
        ("Shift+ArrowRight", "were nine coins in"),
        ("ArrowRight", "nine coins in"),
        ("Shift+ArrowLeft", "nine coins"),
        ("f", "There were nine coins in it."),
        ("ArrowUp", "🎈 I looked."),
        ("Escape", "nine coins"),
        ("f", "There were nine coins in it."),
        ("ArrowDown", "Then I left."),
        ("ArrowDown", "Then I left."),
    ]:
        tab.press(key)
        assert tab.excerpt.text_content() == excerpt, key
    tab.label("3")
    [label] = server.labels("arrows")
    assert SPECIAL["arrows"]["answer"][slice(*label.span)] == label.excerpt == "Then I left."


@pytest.mark.parametrize(("category", "needy", "other"), [("bare", "1", "3"), ("secret", "3", "1")])
def test_no_label_is_saved_without_the_excerpt_that_it_needs(server, start, category, needy, other):
    tab = start(category)
    tab.press("Delete", needy)
    expect(tab.message).to_contain_text("needs an excerpt")
    assert server.labels(category) == []
    tab.label(other)
    assert len(server.labels(category)) == 1


def test_undo_brings_the_item_back_with_its_excerpt_and_keeps_the_history(server, start):
    tab = start("undo")
    tab.drag_over("holds")
    first = tab.label("1")
    tab.label("u")
    assert tab.ready() == first
    expect(tab.excerpt).to_have_text("holds")
    tab.label("3")
    assert [(one.subject.key, one.decision) for one in server.labels("undo")] == [
        (first, decision) for decision in ("correct", None, "wrong")
    ]


def test_a_held_key_or_a_run_of_presses_labels_only_the_item_that_was_seen(server, start):
    tab = start("held")
    first = tab.ready()
    tab.page.keyboard.down("1")
    tab.moved_on(first)
    for _ in range(10):
        tab.page.keyboard.down("1")
    tab.page.keyboard.up("1")

    second = tab.ready()
    tab.card.evaluate(
        """(card) => {
            const press = () => document.body.dispatchEvent(new KeyboardEvent("keydown", { key: "3", bubbles: true }));
            const shown = card.dataset.key;
            const watch = new MutationObserver(() => card.dataset.key !== shown && (watch.disconnect(), press()));
            watch.observe(card, { attributes: true });
            for (let times = 0; times < 10; times++) press();
        }"""
    )
    tab.moved_on(second)
    third = tab.label("2")
    assert [(one.subject.key, one.decision) for one in server.labels("held")] == [
        (first, "correct"),
        (second, "wrong"),
        (third, "partial"),
    ]


def test_a_reload_and_a_second_tab_keep_the_item_and_label_nothing_unseen(server, start):
    tab = start("tabs")
    first = tab.ready()
    tab.drag_over("holds")
    tab.page.reload()
    assert tab.ready() == first
    expect(tab.excerpt).to_have_text("holds")

    other = Tab(tab.context, tab.page.url)
    assert other.label("3") == first
    assert tab.label("2") == first
    expect(tab.message).to_contain_text("Saved as partial, in place of your earlier wrong")
    assert tab.ready() == other.ready()
    assert {one.subject.key for one in server.labels("tabs")} == {first}


def test_a_skipped_item_comes_back_and_a_filter_narrows_the_queue(server, start):
    tab = start("long", "skip")
    tab.page.get_by_role("combobox").fill("skip")
    tab.page.get_by_role("option", name="skip").click()
    expect(tab.card).to_contain_text("0 of 5 labelled")
    expect(tab.page.get_by_role("combobox")).not_to_be_focused()
    tab.page.get_by_text("Said but not verbatim").click()
    expect(tab.card).to_contain_text("0 of 4 labelled")
    skipped = tab.label("s")
    assert [tab.label("3") for _ in range(4)].index(skipped) == 3
    tab.page.get_by_text("Judges disagree").click()
    expect(tab.card).to_contain_text("No item matches these filters")


def test_verdicts_systems_and_other_raters_never_reach_the_browser(server, start):
    earlier = start("blind", "zq-rater")
    earlier.press("n")
    earlier.page.keyboard.type("zq-note")
    earlier.press("Enter")
    shared = earlier.label("3")

    tab = start("blind")
    assert tab.label("1") == shared
    assert b"nine coppers" in tab.received
    assert b"zq-" not in tab.received
    assert all(url.removeprefix("blob:").startswith((server.url, "data:")) for url in tab.asked)


def test_text_is_shown_as_typed(start):
    tab = start("awkward", "<b>*Ann*</b>")
    tab.press("e")
    expect(tab.card.locator(".j-fold > div")).to_be_visible()
    for part in (".j-question", ".j-reference", ".j-answer", ".j-fold > div"):
        assert tab.card.locator(part).text_content() == AWKWARD
    expect(tab.page.locator(".j-visitor bdi")).to_have_text("<b>*Ann*</b>")
    assert tab.card.locator("img").count() == 0


def test_a_long_answer_opens_at_its_excerpt_with_the_question_in_sight(start):
    tab = start("long")
    expect(tab.excerpt).to_be_in_viewport(ratio=1)
    expect(tab.card.locator(".j-question")).to_be_in_viewport()
    tab.press("End")
    expect(tab.excerpt).not_to_be_in_viewport()


def test_a_paraphrase_in_memory_can_be_labelled(server, start):
    tab = start("rungs")
    tab.label("3")
    expect(tab.card).to_contain_text("1 memory or context is left to label")
    tab.page.get_by_text("Memory and context", exact=True).click()
    tab.moved_on("")
    expect(tab.answer).to_have_text("Tam owes nine coppers.")
    tab.drag_over("nine coppers")
    tab.label("1")
    assert [(one.subject.target, one.excerpt) for one in server.labels("rungs")][1:] == [("memory", "nine coppers")]


def test_a_chosen_excerpt_is_kept_with_a_fail_though_it_was_also_proposed(server, start):
    tab = start("arrows", "chooser")
    expect(tab.card).to_contain_text("If you choose Correct, the framed words are saved")
    look = "mark => getComputedStyle(mark).backgroundColor"
    proposed = tab.excerpt.evaluate(look)
    tab.drag_over("nine coins")
    expect(tab.card).to_contain_text("Your excerpt")
    assert tab.excerpt.evaluate(look) != proposed
    tab.label("3")
    assert [one.excerpt for one in server.labels("chooser")] == ["nine coins"]


def test_a_drag_may_start_above_the_answer(start):
    tab = start("emoji", "above")
    box, (_, last) = tab.answer.bounding_box(), tab.answer.evaluate(ENDS_OF, "red")
    tab.page.mouse.move(box["x"] + 30, box["y"] - 3)
    tab.page.mouse.down()
    tab.page.mouse.move(*last, steps=4)
    tab.page.mouse.up()
    expect(tab.excerpt).to_have_text("🎈 red")


def test_quick_undos_all_count_and_bring_the_whole_label_back_in_a_new_tab(server, start):
    tab = start("back")
    tab.drag_over("holds")
    tab.press("v", "n", "x", "Enter")
    first = tab.label("3")
    tab.label("1")
    tab.label("1")
    other = Tab(tab.context, tab.page.url)
    other.ready()
    other.press("u", "u", "u")
    expect(other.card).to_have_attribute("data-key", first)
    expect(other.excerpt).to_have_text("holds")
    expect(other.card.get_by_role("button", name="vague")).to_have_attribute("aria-pressed", "true")
    expect(other.card.get_by_label("Note")).to_have_value("x")
    other.label("2")
    other.label("3")
    assert [(one.excerpt, one.note) for one in server.labels("back")[-2:]] == [("holds", "x"), (None, None)]


def test_the_keys_come_back_after_a_click_or_a_list(server, start):
    tab = start("focus")
    tab.press("n")
    tab.card.get_by_role("button", name="vague").click()
    tab.label("3")
    tab.page.get_by_role("combobox").click()
    tab.page.get_by_role("option", name="focus").click()
    tab.label("3")
    tab.page.get_by_role("combobox").click()
    tab.press("Escape")
    tab.label("3")
    tab.card.get_by_text("More keys").click()
    tab.press("Enter", "Space", "Enter")
    expect(tab.card.get_by_text("the next underlined words")).to_be_visible()
    assert [(one.reason, one.note) for one in server.labels("focus")] == [("vague", None), (None, None), (None, None)]


def test_in_arabic_the_arrows_go_the_way_that_they_point(start):
    tab = start("arabic")
    tab.press("ArrowRight", "Shift+ArrowLeft")
    expect(tab.excerpt).to_have_text("الصندوق تسع عملات نحاسية")


def test_an_answer_that_is_not_recorded_is_not_called_empty_and_takes_no_verdict(server, start):
    tab = start("unrecorded")
    expect(tab.card).to_contain_text("The answer is not recorded.")
    expect(tab.card.locator(".j-label")).to_contain_text(["Unsure", "Bad item", "Not staged"])
    tab.press("3")
    tab.label("4")
    assert [one.decision for one in server.labels("unrecorded")] == ["unsure"]


def test_on_a_low_screen_a_long_answer_keeps_a_box_to_read_in(start):
    tab = start("crowded")
    tab.page.set_viewport_size({"width": 1366, "height": 650})
    assert tab.answer.bounding_box()["height"] > 240


def test_on_a_phone_the_excerpt_is_chosen_by_touch_and_a_refusal_is_in_sight(server, visit):
    phone = {"viewport": {"width": 390, "height": 700}, "has_touch": True, "is_mobile": True}
    tab = visit(f"{server.url}/?rater=thumb&category=touch", **phone)
    tab.ready()
    assert len({tab.card.get_by_role("button", name=name).bounding_box()["y"] for name in ("Correct", "Wrong")}) == 1
    for name in ("Sentence: the next", "Start: a word fewer", "End: a word more", "End: a word fewer"):
        tab.card.get_by_role("button", name=name).tap()
    expect(tab.excerpt).to_have_text("were nine coins in it")
    tab.card.get_by_role("button", name="No excerpt").tap()
    tab.card.get_by_role("button", name="Correct").tap()
    expect(tab.message).to_contain_text("needs an excerpt")
    tab.card.get_by_label("Note").scroll_into_view_if_needed()
    expect(tab.message).to_be_in_viewport(ratio=1)

    tab.answer.evaluate("box => box.scrollIntoView({ block: 'center' })")
    (x, y), _ = tab.answer.evaluate(ENDS_OF, "ooked")
    finger = tab.context.new_cdp_session(tab.page)
    place = {"x": round(x), "y": round(y), "button": "left", "clickCount": 1}
    finger.send("Emulation.setEmitTouchEventsForMouse", {"enabled": True})
    finger.send("Input.emulateTouchFromMouseEvent", {"type": "mousePressed", **place})
    expect(tab.card).to_contain_text("Your excerpt")
    finger.send("Input.emulateTouchFromMouseEvent", {"type": "mouseReleased", **place})
    finger.send("Emulation.setEmitTouchEventsForMouse", {"enabled": False})
    # The selection must outlive the finger, or its handles could not be dragged.
    assert tab.page.evaluate("String(getSelection())") == "looked"
    tab.page.evaluate("for (const _ of '. Th') getSelection().modify('extend', 'forward', 'character')")
    shown = tab.ready()
    tab.card.get_by_role("button", name="Wrong").tap()
    tab.moved_on(shown)
    assert [one.excerpt for one in server.labels("thumb")] == ["looked. There"]


@pytest.mark.slow
def test_firefox_labels_with_the_mouse_and_the_keys(server, tmp_path):
    ready = "document.querySelector('.j-card[data-state=ready]')"
    with firefox(tmp_path) as window:
        window.goto(f"{server.url}/?rater=fox&category=firefox")
        window.until(f"{ready}?.dataset.key")
        window.drag(*window.evaluate(f"({ENDS_OF})(document.querySelector('.j-answer'), 'oat')"))
        window.press("ArrowLeft", "v", "n", "x", "Enter", "2")
        window.until(f"{ready}?.dataset.key === ''")
        window.press("u")
        window.until(f"{ready}?.querySelector('mark')?.textContent === 'blue boat'")
    said = [(one.decision, one.excerpt, one.reason, one.note) for one in server.labels("fox")]
    assert said == [("partial", "blue boat", "vague", "x"), (None, None, None, None)]
