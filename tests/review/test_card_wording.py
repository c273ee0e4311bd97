"""What the card explains in place."""

from playwright.sync_api import expect

from tests.support.review import chests, stored


def test_the_labels_and_reasons_for_probes_are_offered_and_explained_on_probes_alone(serve, visit, write):
    plain, secret = chests(2, category="plain")
    probe = secret | {"category": "probe", "expect": "secret"}
    server = serve(write("plain.jsonl", [plain]), write("probes.jsonl", [probe]))
    tab = visit(server.url + "/?rater=Ann&category=plain")
    expect(tab.card).to_contain_text("Bad item: The question or its reference is faulty")
    assert not [word for word in ("staged", "stale", "leaked") if word in tab.card.inner_text().lower()]
    tab.ready()
    tab.press("t", "6")
    tab.label("3")

    tab.page.goto(server.url + "/?category=probe")
    expect(tab.card.locator(".j-meanings b")).to_have_text(["Bad item:", "Not staged:", "Stale:", "Leaked:"])
    expect(tab.card).to_contain_text("If you choose Partial or Wrong, the framed words are saved")
    tab.press("l")
    tab.label("6")
    assert [(one.decision, one.reason) for one in stored()] == [("wrong", None), ("not-staged", "leaked")]


def test_it_says_what_is_not_recorded_and_how_to_add_it(serve, visit, write):
    rows = [{"id": "a", "category": "bare"}, {"id": "b", "category": "asked", "question": "How many?"}]
    server = serve(write("run.jsonl", [row | {"answer": "Nine."} for row in rows]))
    tab = visit(server.url + "/?rater=Ann&category=bare")
    missing = tab.card.locator(".j-missing")
    expect(missing).to_contain_text(["The question is not recorded.", "The reference is not recorded."])
    expect(missing.locator("code")).to_have_text(["--reference FILE"])
    tab.page.goto(server.url + "/?category=asked")
    expect(missing).to_contain_text(["The reference is not recorded."])
    expect(missing.locator("code")).to_have_text(["--reference FILE"])
