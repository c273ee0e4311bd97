"""Pairs on the card, in a browser."""

from playwright.sync_api import expect

from tests.support.pairs import NEW, OLD, journeys, train, winners, without_first_answers
from tests.support.review import ENDS_OF, PHONE, stored


def boxes(tab):
    """Where the boat's answer and the train's are on the screen."""
    tab.ready()
    return [tab.answer.filter(has_text=word).bounding_box() for word in ("boat", "train")]


def key_for(tab, word):
    boat, train = boxes(tab)
    return "1" if (boat["x"] < train["x"]) == (word == "boat") else "3"


def test_the_key_for_a_side_gives_the_win_to_the_system_whose_answer_stands_there(serve, visit, write, cli):
    pairs = write("pairs.jsonl", journeys(8))
    serve(pairs, "--address", "0.0.0.0")
    tab, keys = visit(cli("labels", "invite", "Bo", "--json").json["link"]), []
    for _ in range(8):
        keys.append(key_for(tab, "train"))
        tab.label(keys[-1])
    expect(tab.card).to_contain_text("You labelled 8 pairs.")
    assert (set(keys), winners(pairs), tab.errors) == ({"1", "3"}, dict.fromkeys(range(8), NEW), [])
    assert not [word for word in (OLD, NEW, "answer_b", "winner") if word.encode() in tab.received]


def test_an_excerpt_is_in_one_answer_and_comes_back_with_an_undo(serve, visit, write):
    pairs = write("pairs.jsonl", journeys(1, answer_a="🙂 <b>Walk</b>. It leaves at noon.", answer_b=f"🚂 {train(0)}"))
    tab = visit(serve(pairs).url + "/?rater=ann")
    tab.ready()
    expect(tab.card).to_contain_text("<b>Walk</b>")
    tab.press("ArrowDown")
    expect(tab.card.locator(".j-pane.j-left mark")).to_have_count(1)
    tab.press("o")
    expect(tab.card.locator(".j-pane.j-right mark")).to_have_count(1)
    expect(tab.excerpt).to_have_count(1)
    for side in ("left", "right"):
        first, last = tab.card.locator(f".j-pane.j-{side} .j-answer").evaluate(ENDS_OF, "at noon")
        tab.page.mouse.move(*first)
        tab.page.mouse.down()
        tab.page.mouse.move(*last, steps=4)
        tab.page.mouse.up()
        expect(tab.card.locator(f".j-pane.j-{side} mark")).to_have_text("at noon")
        expect(tab.excerpt).to_have_count(1)
    tab.label("2")
    [label] = stored()
    assert (label.decision, label.excerpt) == ("tie", "at noon")
    assert label.span[0] == label.subject.answer.rindex("at noon")
    tab.label("u")
    expect(tab.card.locator(".j-pane.j-right mark")).to_have_text("at noon")
    assert (winners(pairs), tab.errors) == ({}, [])


def test_on_a_phone_the_answers_are_stacked_and_the_choices_stay_in_reach(serve, visit, write):
    rows = [row | {side: row[side] * 20 for side in ("answer_a", "answer_b")} for row in journeys(2)]
    pairs = write("pairs.jsonl", rows)
    tab = visit(serve(pairs).url + "/?rater=ann", **PHONE)
    for _ in rows:
        boat, train = boxes(tab)
        assert boat["x"] == train["x"]
        expect(tab.card.locator(".j-question")).to_be_in_viewport()
        choice, shown = tab.page.get_by_role("button", name="Top" if boat["y"] < train["y"] else "Bottom"), tab.ready()
        expect(choice).to_be_in_viewport()
        tab.card.get_by_label("Note").scroll_into_view_if_needed()
        choice.tap()
        tab.moved_on(shown)
    assert winners(pairs) == {0: OLD, 1: OLD}


def test_empty_identical_and_unrecorded_answers_are_shown_as_such(serve, visit, write):
    rows = journeys(3)
    rows[0]["answer_a"], rows[1]["answer_a"] = "", train(1)
    expected = {
        "How do I get to town 0?": ("This answer is empty.", 5, "2"),
        "How do I get to town 1?": ("The two answers are the same", 3, "2"),
        "How do I get to town 2?": ("not both recorded, so this pair cannot be labelled", 2, "4"),
    }
    tab = visit(serve(without_first_answers(write("pairs.jsonl", rows), 2)).url + "/?rater=ann")
    for _ in rows:
        tab.ready()
        said, buttons, key = expected.pop(tab.card.locator(".j-question").inner_text())
        expect(tab.card).to_contain_text(said)
        expect(tab.card.locator(".j-label")).to_have_count(buttons)
        tab.label(key)
    assert (sorted(label.decision for label in stored()), tab.errors) == (["tie", "tie", "unsure"], [])


def test_a_lead_settles_the_main_question_and_an_axis_each_by_itself(serve, visit, write, cli):
    write("judges.toml", '[axes.brief]\nrubric = "It wastes no words."\n')
    pairs = write("pairs.jsonl", journeys(1))
    cli("labels", "import", write("main.csv", f"id,cy,di\nq0:{OLD}:{NEW},a,b\n"), "--run", pairs)
    server = serve(pairs, "--axis", "brief", "--overlap", 1)
    for rater, word in (("ann", "boat"), ("bo", "train")):
        tab = visit(f"{server.url}/?rater={rater}")
        expect(tab.card.locator(".j-criterion")).to_contain_text("It wastes no words.")
        tab.label(key_for(tab, word))
    tab.open("Disputes")
    for question, word in (("serves the user better", "train"), ("It wastes no words.", "boat")):
        expect(tab.card.locator(".j-opinion b")).to_have_text(["Left", "Right"])
        expect(tab.card.locator(".j-criterion")).to_contain_text(question)
        tab.press(key_for(tab, word))
    expect(tab.card).to_contain_text("No dispute is open")
    assert (winners(pairs), winners(pairs, "brief")) == ({0: NEW}, {0: OLD})

    tab.page.get_by_text("Settled", exact=True).click()
    expect(tab.card.locator(".j-criterion")).to_contain_text("serves the user better")
    tab.ready()
    tab.press("s")
    expect(tab.card.locator(".j-criterion")).to_contain_text("It wastes no words.")
    tab.ready()
    tab.press("2")
    expect(tab.message).to_contain_text("Settled as tie")
    assert (winners(pairs), winners(pairs, "brief")) == ({0: NEW}, {0: "tie"})


def test_compare_sets_win_rates_side_by_side_and_calls_no_answer_a_pass(serve, visit, write):
    later = [row | {"answer_b": "Cycle.", "system_b": "osprey", "winner": "a"} for row in journeys(8)]
    elsewhere = [row | {"system_a": "plover"} for row in later]
    runs = [write(f"{name}.jsonl", rows) for name, rows in {"one": journeys(8), "two": later, "far": elsewhere}.items()]
    server = serve(*runs)
    tab = visit(server.url + "/compare?rater=ann")
    expect(tab.page.get_by_text("no flipped answers are listed")).to_be_visible()
    expect(tab.page.locator(".j-conclusion").first).to_contain_text("100.0 points")
    expect(tab.page.locator(".j-flip")).to_have_count(0)
    tab.page.goto(server.url + "/compare?b=far")
    expect(tab.page.locator(".j-notice")).to_contain_text(
        f"holds preferences against {OLD}, while far is against plover"
    )
