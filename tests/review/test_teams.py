"""Several raters, their disputes, and the pages that sum their labels up."""

from collections import Counter

from playwright.sync_api import expect

from adjudication.labels import Subjects
from adjudication.queue import Queue
from judges.reading import load_run
from judges.store import open_store
from tests.support.review import chests, label_at_once, stored

MARKUP = "<i>*x*</i> $1 or $2"


def test_two_raters_get_different_items_and_the_one_that_waits_gets_what_is_left(serve, visit, write):
    server = serve(write("run.jsonl", chests(2)), "--overlap", 0)
    ann, bo = visit(f"{server.url}/?rater=Ann"), visit(f"{server.url}/?rater=Bo")
    assert len({ann.ready(), bo.ready()} - {""}) == 2
    bo.label("1")
    expect(bo.card).to_contain_text("The last items are with other raters")
    expect(bo.card).to_contain_text("1 with others")

    with open_store() as store:
        Queue(store, [load_run("run.jsonl")]).release([ann.ready()], "Ann")
    bo.moved_on("")
    assert bo.ready() == ann.ready()


def test_an_abandoned_item_returns_to_the_queue(serve, visit, write):
    server = serve(write("run.jsonl", chests(1)), "--overlap", 0, "--hold", 0.05)
    ann = visit(f"{server.url}/?rater=Ann")
    abandoned = ann.ready()
    ann.page.close()
    bo = visit(f"{server.url}/?rater=Bo")
    bo.moved_on("")
    assert bo.ready() == abandoned


def test_ten_raters_on_two_servers_lose_and_duplicate_nothing(database, serve, visit, write):
    run = write("run.jsonl", chests(50))
    servers = [serve(run), serve(run)]
    tabs = [visit(f"{servers[number % 2].url}/?rater=r{number}") for number in range(10)]
    given = label_at_once(tabs)

    pressed = [(f"r{number}", item, decision) for number, own in enumerate(given) for item, decision, _ in own]
    assert all(given)
    assert sorted(pressed) == sorted((one.rater, one.subject.key, one.decision) for one in stored())
    assert len({(rater, item) for rater, item, _ in pressed}) == len(pressed)
    assert Counter(Counter(item for _, item, _ in pressed).values()) == {1: 40, 2: 10}


def test_a_dispute_shows_both_excerpts_and_is_settled_with_its_history_kept(serve, visit, write):
    server = serve(write("run.jsonl", chests(1)), "--overlap", 1)
    ann, bo = visit(f"{server.url}/?rater=Ann"), visit(f"{server.url}/?rater=Bo")
    for tab, words, key in ((ann, "nine coppers", "1"), (bo, "coppers", "3")):
        tab.ready()
        tab.drag_over(words)
        tab.label(key)

    ann.open("Disputes")
    expect(ann.card.locator(".j-opinion q")).to_have_text(["nine coppers", "coppers"])
    bo.open("Disputes")
    expect(bo.card.locator(".j-opinion")).to_have_count(2)
    ann.label("1")
    expect(ann.card).to_contain_text("No dispute is open")
    bo.ready()
    bo.press("3")
    expect(bo.message).to_contain_text("Not saved. Meanwhile, Ann settled it as correct")
    expect(bo.card).to_contain_text("Ann settled this as correct. Your label would replace that.")
    assert [(one.rater, one.decision, one.excerpt, one.settles) for one in stored()] == [
        ("Ann", "correct", "nine coppers", False),
        ("Bo", "wrong", "coppers", False),
        ("Ann", "correct", "nine coppers", True),
    ]
    ann.page.get_by_text("Settled", exact=True).click()
    expect(ann.page.locator(".j-table tbody td:nth-child(3)")).to_have_text(["correct", "wrong", "settled as correct"])

    ann.press("u")
    expect(ann.card).to_contain_text("1 open")

    ann.open("Compare")
    expect(ann.page.get_by_text("Comparing takes two runs")).to_be_visible()


def test_results_give_the_corrected_score_beside_the_judges(serve, visit, write):
    rows = chests(8, judge=MARKUP, category=MARKUP)
    run = write("run.jsonl", rows)
    tab = visit(serve(run).url + "/?rater=Ann")
    tab.open("Results")
    expect(tab.page.get_by_text("No answer is labelled yet")).to_be_visible()

    with open_store() as store:
        queue = Queue(store, [load_run(run)])
        for item in queue.runs[0].items:
            task = queue.task(Subjects(queue.runs[0]).key(item))
            for rater in ("Ann", "Bo"):
                queue.save(task.key, rater, "correct" if item.id == "q1" else "wrong", span=task.proposed)
    tab.page.reload()
    expect(tab.page.locator(".j-tile b")).to_have_text(["12.5%", "50.0%"])
    expect(tab.page.locator(".j-matrices td b")).to_have_text(["1", "3", "0", "4"])
    expect(tab.page.locator(".j-matrices caption")).to_contain_text(MARKUP)
    expect(tab.page.get_by_test_id("stVegaLiteChart")).to_contain_text("overall")
    expect(tab.page.get_by_test_id("stVegaLiteChart")).to_contain_text("+37.5")
    expect(tab.page.get_by_text("agrees with the labels on 62.5%").first).to_be_visible()
    expect(tab.page.get_by_text("Alpha among the raters is 1.00").first).to_be_visible()

    with open_store() as store:
        queue = Queue(store, [load_run(run)])
        for number, decision in ((3, "bad-item"), (4, "unsure")):
            for rater in ("Ann", "Bo"):
                queue.save(Subjects(queue.runs[0]).key(queue.runs[0].items[number]), rater, decision)
    tab.page.reload()
    expect(tab.page.locator(".j-tile b").last).to_have_text("42.9%")
    expect(tab.page.get_by_text("Settling the 1 item on which raters are unsure")).to_be_visible()
    tab.open("Disputes")
    expect(tab.card).to_contain_text("1 marked bad, 1 undecided")
    tab.label("3")
    expect(tab.card).to_contain_text("1 undecided, 1 settled")
    assert not tab.errors


def test_flipped_answers_can_be_searched_and_labelled(serve, visit, write):
    typed = MARKUP + "\n   \n" * 30 + "🎈 nine coppers"
    later = chests(20, score=1)
    later[4]["answer"] = typed
    later[6]["answer"] = "It’s in chest 4, or $1."
    tab = visit(serve(write("a.jsonl", chests(20)), write("b.jsonl", later)).url + "/?rater=Ann")
    tab.open("Compare")
    expect(tab.page.get_by_text("B (b) scores 50.0 points above A")).to_be_visible()
    expect(tab.page.get_by_test_id("stVegaLiteChart").first).to_contain_text("overall")
    expect(tab.page.get_by_text("10 of 10 items")).to_be_visible()

    expect(tab.page.locator("code", has_text="--flips")).to_contain_text("b.jsonl --flips 10")

    for query, found in (
        ("$1 OR", 2),
        ('"it\'s in"', 1),
        ("gained", 8),
        ('"b judge: fail"', 0),
        ('"a judge: fail" $1', 2),
        ('"$1 OR"', 1),
    ):
        tab.page.get_by_placeholder("Search").fill(query)
        expect(tab.page.locator(".j-flip")).to_have_count(found)
    answers = tab.page.locator(".j-side + .j-answer")
    expect(answers).to_contain_text(["Chest 4", MARKUP])
    assert answers.last.text_content() == typed
    tab.page.wait_for_function("box => box.scrollTop > 0", arg=answers.last.element_handle())

    tab.page.get_by_role("button", name="Label B").click()
    tab.ready()
    tab.drag_over("nine coppers")
    tab.press("n", "x", "Enter", "n", "y", "Escape", "1")
    expect(tab.page.get_by_text("people: correct")).to_be_visible()
    assert [(one.subject.answer, one.excerpt, one.note) for one in stored()] == [(typed, "nine coppers", "xy")]

    tab.page.get_by_role("button", name="Label B").click()
    expect(tab.card).to_contain_text("Your label: correct")
    expect(tab.card.get_by_label("Note")).to_have_value("xy")
    tab.press("u")
    expect(tab.card).to_contain_text("You have not labelled it")
    tab.page.get_by_role("button", name="Close").click()
    expect(tab.page.get_by_text("people: correct")).to_have_count(0)


def test_choices_survive_the_name_form_other_pages_and_back_and_runs_need_no_verdicts(serve, visit, write):
    def run(name):
        return write(f"{name}.jsonl", [{"id": n, "category": f"k{n}", "answer": f"{name} says {n}"} for n in range(2)])

    tab = visit(serve(*map(run, "xyz")).url + "/?category=k1")
    tab.page.get_by_label("Your name").fill("Ann")
    tab.press("Enter")
    expect(tab.answer).to_contain_text("says 1")
    tab.open("Compare")
    tab.page.get_by_role("combobox", name="B, the later run").click()
    tab.page.get_by_role("option", name="z").click()
    answers = tab.page.locator(".j-side + .j-answer")
    expect(answers).to_have_text(["x says 0", "z says 0", "x says 1", "z says 1"])
    expect(tab.page.get_by_text("Neither run has pass or fail verdicts")).to_be_visible()

    tab.open("Results")
    expect(tab.page.get_by_text("The run records no verdicts")).to_have_count(3)
    tab.page.go_back()
    expect(answers.last).to_have_text("z says 1")
    tab.open("Review")
    expect(tab.card).to_contain_text("0 of 3 labelled")
    tab.open("Compare")
    expect(answers.last).to_have_text("z says 1")

    tab.page.get_by_role("link", name="Change").click()
    tab.page.get_by_label("Your name").fill("ANN")
    tab.press("Enter")
    expect(answers.last).to_have_text("z says 1")
    expect(tab.page.locator(".j-visitor bdi")).to_have_text("Ann")
    tab.open("Review")
    expect(tab.card).to_contain_text("0 of 3 labelled")


def test_runs_of_ids_and_verdicts_stay_two_and_offer_nothing_to_label(serve, visit, write, cli):
    a, b = (
        write(f"{name}.jsonl", [{"id": n, "score": int(n < 2), "axes": {"tone": n + 1}} for n in range(1, 4)])
        for name in "ab"
    )
    b.write_text(b.read_text().replace('"score": 0', '"score": 1'))
    cli("labels", "import", write("grades.csv", "id,rater,tone\n1,Bo,2\n2,Bo,3\n3,Bo,5\n"), "--run", a)
    tab = visit(serve(a, b).url + "/?rater=Ann")
    expect(tab.card).to_contain_text("The answers are not recorded")
    tab.open("Results")
    expect(tab.page.locator(".j-run")).to_have_text(["a", "b"])
    expect(tab.page.locator(".j-tile:first-child")).to_contain_text(["of 3 items graded", "0 of 3 labelled"])
    tab.open("Compare")
    expect(tab.page.get_by_text("The answer is not recorded.")).to_have_count(4)
    expect(tab.page.get_by_role("button", name="Label A")).to_have_count(0)


def test_disputes_say_what_partial_against_wrong_scores(serve, visit, write):
    run = write("run.jsonl", chests(1))
    with open_store() as store:
        queue = Queue(store, [load_run(run)])
        for rater, decision in (("Ann", "partial"), ("Bo", "wrong")):
            queue.save(Subjects(queue.runs[0]).key(queue.runs[0].items[0]), rater, decision)
    tab = visit(serve(run).url + "/?rater=Cy")
    tab.open("Disputes")
    tab.page.get_by_role("radio", name="Outvoted").click()
    expect(tab.card).to_contain_text("it scores their mean, which is 0.25 out of 1")


def test_without_questions_the_pages_say_what_is_missing_and_advise_nothing_that_would_fail(serve, visit, write, cli):
    a, b = (
        [{"id": n, "answer": f"{name} {n}", "score": n % step and 1} for n in range(12)]
        for name, step in (("a", 2), ("b", 5))
    )
    tab = visit(serve(write("a.jsonl", a), write("b.jsonl", b)).url + "/?rater=Ann")
    tab.open("Compare")
    expect(tab.page.locator(".j-flip").first).to_contain_text("The question and the reference are not recorded")
    expect(tab.page.locator("code", has_text="--judge")).to_have_count(0)
    assert "give it with --reference" in cli("compare", "a.jsonl", "b.jsonl", "--details").text
