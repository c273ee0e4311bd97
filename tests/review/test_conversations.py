"""Conversations on the card, and stranded labels on the pages."""

from playwright.sync_api import expect

from tests.support.review import stored


def test_a_rater_sees_the_conversation_and_labels_it_alone(serve, visit, cases):
    tab = visit(serve(cases / "labels" / "chats.jsonl").url + "/?rater=ann")
    tab.ready()
    expect(tab.card.locator(".j-question")).to_have_text("Thanks")
    expect(tab.card.locator(".j-turn:visible")).to_have_text(["AssistantDone."])
    tab.press("h")
    expect(tab.card.locator(".j-turn:visible")).to_have_count(5)
    expect(tab.card.locator(".j-fold")).to_contain_text("[calls refund(")
    tab.label("1")
    expect(tab.card).to_contain_text("1 of 4 labelled")
    assert (len(stored()), tab.errors) == (1, [])


def test_every_page_says_that_labels_are_stranded(serve, visit, cases, cli):
    files = cases / "labels"
    cli("labels", "import", files / "labels40.csv", "--run", files / "lf.csv")
    server = serve(files / "edited-reference.csv", files / "edited-reference.csv")
    assert "1 label does not count" in server.said
    tab = visit(server.url + "/?rater=bo")
    expect(tab.page.get_by_role("alert")).to_contain_text("Some labels do not count")
    for title in ("Disputes", "Results", "Compare"):
        tab.open(title)
        expect(tab.page.locator(".j-finding", has_text="stranded-labels").first).to_be_visible()


def test_a_rater_labels_every_axis_by_keyboard_and_an_excerpt_belongs_to_its_axis(serve, visit, write):
    write("judges.toml", '[axes.faithful]\nrubric = "It keeps to the context."\n[axes.kind]\nrubric = "It is kind."\n')
    row = {"question": "When does it ship?", "context": "It ships on Monday.", "answer": "It ships today. Go away."}
    tab = visit(
        serve(write("run.jsonl", [row | {"id": "a"}, row | {"id": "b", "question": "When?"}])).url + "/?rater=ann"
    )
    tab.ready()
    expect(tab.card.locator(".j-rubric")).to_have_text(["It keeps to the context.", "It is kind."])
    expect(tab.card.get_by_text("It ships on Monday.")).to_be_visible()
    tab.press("1")
    tab.press("ArrowRight")
    tab.label("2")
    expect(tab.card).to_contain_text("1 of 2 labelled")
    said = {label.axis: (label.decision, label.excerpt) for label in stored()}
    assert said == {"faithful": ("correct", None), "kind": ("wrong", "It ships today.")}
