"""A label stays on its item through harmless changes, and is stranded, in plain sight, by real ones."""

import json
import shutil
import unicodedata
from pathlib import Path

import pytest

from adjudication import stored_labels, stored_samples
from adjudication.labels import Label, Labels, Subjects
from adjudication.labels.differences import is_edit
from adjudication.queue import Queue
from judges import load_run
from judges.runs import Item, Run
from judges.store import open_store
from tests.support.labels import fill, label_next
from tests.support.runs import rows


@pytest.fixture(autouse=True)
def files(cases, workspace):
    shutil.copytree(cases / "labels", workspace, dirs_exist_ok=True)


@pytest.fixture
def counted(cli):
    """How many items `show` finds labelled, and the ids whose labels it calls stranded."""

    def counted(*run):
        shown = cli("show", *run, "--json").json
        stranded = [one for found in shown["findings"] if found["code"] == "stranded-labels" for one in found["items"]]
        return (shown["people"] or {"labelled": 0})["labelled"], stranded

    return counted


@pytest.fixture
def label(cli, write):
    def label(run, *lines):
        outcome = cli("labels", "import", write("l.csv", "\n".join(["id,rater,label", *lines])), "--run", run, "--json")
        return outcome.json

    return label


def changed(items, at, **fields):
    return [item | fields if number == at else item for number, item in enumerate(items)]


def test_one_label_is_on_one_of_the_conversations_that_end_alike(cli, counted):
    cli("labels", "import", "chats.csv", "--run", "chats.jsonl")
    assert counted("chats.jsonl") == (1, [])
    assert "identical-flips" not in cli("show", "chats.jsonl", "--json").codes


def test_a_bad_conversation_leaves_the_others_that_end_alike(label):
    label("chats.jsonl", "c1,ann,bad-item")
    assert stored_labels().bad_items(load_run("chats.jsonl")) == {"c1"}


def test_one_answer_under_two_contexts_has_two_labels(cli):
    cli("labels", "import", "contexts.csv", "--run", "contexts.jsonl")
    assert cli("show", "contexts.jsonl", "--json").json["people"]["estimate"]["score"] == 0.5


def test_with_a_reference_two_contexts_share_the_decision_but_not_the_grades(cli, write):
    for name in "ab":
        write(f"{name}.jsonl", rows([1, 1], context=f"Found by {name}.", axes={"faithful": 3}))
    cli("labels", "import", write("l.csv", "id,rater,label,faithful\nq0,ann,correct,4\n"), "--run", "a.jsonl")
    a, b = (cli("show", f"{name}.jsonl", "--json").json["people"] for name in "ab")
    assert (a["labelled"], a["axes"]["faithful"]["mean"], b["labelled"], b["axes"]) == (1, 4, 1, {})


def test_the_queue_asks_for_grades_in_each_context(write):
    runs = [load_run(write(f"{name}.jsonl", rows([1], context=name, axes={"faithful": 3}))) for name in "ab"]
    with open_store() as store:
        queue, graded = Queue(store, runs, overlap=0), {"a": 1, "b": 4}
        while task := queue.next("ann"):
            queue.save(task.key, "ann", "correct", span=task.proposed, grades={"faithful": graded[task.context]})
        labels = queue.labels()
        assert [labels.consensus(Subjects(run).of(run.items[0]), "faithful").score for run in runs] == [1, 4]
        again = queue.undo("ann").task
        assert (queue.next("ann").key, queue.progress("ann").labelled) == (again.key, 1)


@pytest.mark.parametrize(
    ("given_on", "read_as"),
    [
        (["lf.csv"], ["crlf.csv"]),
        (["crlf.csv"], ["lf.csv"]),
        (["lf.csv"], ["lf.csv", "--map", "reference="]),
        (["no-questions.jsonl"], ["no-questions-one-more.jsonl"]),
        (["no-questions.jsonl"], ["no-questions.jsonl", "--reference", "reference.json"]),
        (["no-questions.jsonl"], ["no-questions-one-more.jsonl", "--reference", "reference.json"]),
        (["no-questions.jsonl", "--reference", "reference.json"], ["no-questions.jsonl"]),
    ],
)
def test_a_harmless_change_keeps_every_label(given_on, read_as, cli, counted, monkeypatch):
    cli("labels", "import", "labels40.csv", "--run", *given_on)
    assert counted(*read_as) == (40, [])
    assert cli("labels", "import", "labels40.csv", "--run", *read_as, "--json").json["added"] == 0
    cli("labels", "export", "-o", "export.csv")
    monkeypatch.setenv("JUDGES_DB", "sqlite:///other.db")
    assert cli("labels", "import", "export.csv", "--run", *read_as, "--json").json["added"] == 40
    assert counted(*read_as) == (40, [])


def test_another_unicode_form_keeps_the_label_and_moves_its_excerpt(cli, write):
    item = {"id": "1", "question": "Où?", "reference": "Zürich", "answer": "Café\r\nin Zürich."}
    write("a.jsonl", [{name: unicodedata.normalize("NFD", text) for name, text in item.items()}])
    run = load_run(write("b.jsonl", [item | {"answer": "Café\nin Zürich."}]))
    cli("labels", "import", write("l.csv", "id,rater,label,excerpt\n1,ann,correct,Zürich\n"), "--run", "a.jsonl")
    assert run.items[0].text[slice(*stored_labels().verdicts(run)["1", None].span)] == "Zürich"


def test_a_row_put_first_in_a_file_without_ids_moves_no_label(label, write):
    answers = [{"response": f"It is locker {n}.", "score": 1} for n in range(6)]
    label(write("run.jsonl", answers[1:]), "row-1,ann,wrong", "row-2,ann,correct", "row-3,ann,correct")
    verdicts = stored_labels().verdicts(load_run(write("run.jsonl", answers)))
    assert {key[0]: one.score for key, one in verdicts.items()} == {"row-2": 0, "row-3": 1, "row-4": 1}


def test_the_sample_and_the_queue_go_on_when_references_are_added(counted):
    with open_store() as store:
        label_next(Queue(store, [load_run("no-questions.jsonl")], overlap=0, seed=9), "ann", 12, "wrong")
        fuller = load_run("no-questions.jsonl", "reference.json")
        queue = Queue(store, [fuller], overlap=0)
        assert ([sample.seed for sample in stored_samples([fuller]).values()], queue.progress("ann").left) == ([9], 28)
        assert queue.undo("ann") is not None
    assert counted("no-questions.jsonl", "--reference", "reference.json") == (11, [])


def test_a_change_of_mind_holds_however_the_run_is_read(cli, write):
    cli("labels", "import", "labels40.csv", "--run", "no-questions.jsonl")
    fuller = ["no-questions.jsonl", "--reference", "reference.json"]
    result = cli("labels", "import", write("l.csv", "id,rater,label\nq0,ann,wrong\nq1,bo,correct\n"), "--run", *fuller)
    assert "1 label reverses what the same rater had said, on q0" in result.text
    assert stored_labels().verdicts(load_run("no-questions.jsonl"))["q0", None].score == 0


def test_another_benchmark_with_these_ids_gets_neither_labels_nor_a_warning(label, write, counted):
    label(write("run.jsonl", rows([1, 0, 1])), "q0,ann,correct", "q1,ann,wrong")
    other = rows([1, 1, 1], question=lambda n: f"Who wrote book {n + 7}?", answer="Nobody knows.")
    assert counted(write("other/run.jsonl", other)) == (0, [])


def test_another_systems_answers_strand_nothing(label, write, counted, cli):
    label(write("a.jsonl", rows([1] * 6)), *(f"q{n},ann,correct" for n in range(6)))
    assert counted(write("b.jsonl", rows([1, 1, 1, 0, 0, 0]))) == (3, [])
    write("c.jsonl", rows([1, 1, 1, 1, 1, 0]))
    assert "stranded-labels" not in cli("compare", "a.jsonl", "c.jsonl", "--json").codes


def test_one_equal_answer_does_not_tie_two_runs_without_questions():
    a, b = (Run(name=name, items=[Item(id="1", answer="Yes"), Item(id=name, answer="No")]) for name in "ab")
    assert Labels([Label(Subjects(a).of(a.items[0]), "ann", "correct")]).verdicts(b) == {}


@pytest.mark.parametrize(
    "command",
    [
        ["show", "edited-reference.csv"],
        ["compare", "edited-reference.csv", "edited-reference.csv"],
        ["audit", "edited-reference.csv"],
        ["export", "edited-reference.csv", "-o", "out.csv"],
        ["labels", "export", "--run", "edited-reference.csv", "-o", "out.csv"],
        ["labels", "sheet", "edited-reference.csv", "--rater", "bo", "-o", "out.csv"],
        ["labels", "import", "one.csv", "--run", "edited-reference.csv"],
    ],
    ids=" ".join,
)
def test_every_command_that_uses_labels_names_the_stranded(command, cli, write):
    write("one.csv", "id,rater,label\nq30,bo,wrong\n")
    cli("labels", "import", "labels40.csv", "--run", "lf.csv")
    [finding] = [one for one in cli(*command, "--json").json["findings"] if one["code"] == "stranded-labels"]
    assert finding["message"].startswith("1 label does not count")
    assert "What differs is the reference." in finding["message"]
    assert "judges labels carry edited-reference.csv" in cli(*command).text


def test_tuning_names_the_stranded(cli, freeze):
    freeze()
    cli("labels", "import", "labels40.csv", "--run", "lf.csv")
    assert "1 label does not count" in cli("tune", "t", "edited-reference.csv", "--from", "j", "--dry-run").text


def test_carrying_shows_the_difference_and_only_adds_rows(cli, counted):
    cli("labels", "import", "labels40.csv", "--run", "lf.csv")
    before, (labelled, [stranded]) = list(stored_labels()), counted("edited-reference.csv")
    assert cli("show", "edited-reference.csv", "--fail-on", "stranded-labels").status == 1
    [item] = cli("labels", "carry", "edited-reference.csv", "--dry-run", "--json").json["items"]
    then, now = (load_run(name).by_id()[stranded][0].references[0] for name in ("lf.csv", "edited-reference.csv"))
    assert (labelled, item["differences"]) == (39, [{"part": "reference", "then": then, "now": now}])
    assert len(stored_labels()) == 40
    assert f"reference was {then} is now {now}" in cli("labels", "carry", "edited-reference.csv").text
    assert (counted("edited-reference.csv"), counted("lf.csv")) == ((40, []), (40, []))
    assert "nothing to carry" in cli("labels", "carry", "edited-reference.csv").text
    assert (list(stored_labels())[:40], len(stored_labels())) == (before, 41)


@pytest.mark.parametrize(
    ("change", "part"),
    [
        ({"question": "Which locker belongs to guest 1, please?"}, "question"),
        ({"answer": "It is locker 501, I think."}, "answer"),
        ({"requires": ["501"], "expect": "verbatim"}, "expectation"),
        ({"context": "Other passages."}, "context"),
        ({"messages": [{"role": "system", "content": "Be brief."}]}, "conversation"),
    ],
)
def test_each_real_change_strands_the_label_until_it_is_carried(change, part, cli, write, label, counted):
    items = rows([1, 1, 1], context="Passages.", messages=[{"role": "system", "content": "Be kind."}], reference=None)
    label(write("run.jsonl", items), "q0,ann,correct", "q1,ann,correct")
    write("run.jsonl", changed(items, 1, **change))
    assert counted("run.jsonl") == (1, ["q1"])
    [item] = cli("labels", "carry", "run.jsonl", "--json").json["items"]
    assert (item["differences"][0]["part"], counted("run.jsonl")) == (part, (2, []))


def test_a_label_is_not_carried_to_a_new_answer_unless_all_are(cli, write, label, counted):
    label(write("run.jsonl", rows([1, 1])), "q0,ann,correct", "q1,ann,correct")
    write("run.jsonl", rows([1, 0]))
    assert "These items need new labels" in cli("show", "run.jsonl").text
    result = cli("labels", "carry", "run.jsonl", "--json").json
    assert (result["carried"], result["left"], counted("run.jsonl")) == (0, 1, (1, ["q1"]))
    cli("labels", "carry", "run.jsonl", "--all")
    assert counted("run.jsonl") == (2, [])


def test_a_mended_reference_is_not_marked_bad_again(cli, write, label):
    label(write("run.jsonl", rows([1, 1])), "q1,ann,bad-item")
    assert stored_labels().bad_items(load_run(write("run.jsonl", rows([1, 0])))) == {"q1"}
    assert "stranded-labels" not in cli("show", "run.jsonl", "--json").codes
    write("run.jsonl", changed(rows([1, 1]), 1, reference="locker 7"))
    assert cli("labels", "carry", "run.jsonl", "--json").json["left"] == 1


def test_labelling_a_changed_item_again_ends_the_warning(write, label, counted):
    label(write("run.jsonl", rows([1, 1])), "q1,ann,correct")
    label(write("run.jsonl", rows([1, 0])), "q1,bo,wrong")
    assert counted("run.jsonl") == (1, [])


def test_an_export_of_a_changed_item_is_imported_as_stranded(cli, counted, monkeypatch):
    cli("labels", "import", "labels40.csv", "--run", "lf.csv")
    cli("labels", "export", "-o", "export.xlsx")
    monkeypatch.setenv("JUDGES_DB", "sqlite:///other.db")
    result = cli("labels", "import", "export.xlsx", "--run", "edited-reference.csv", "--json")
    assert (result.json["added"], result.codes, counted("edited-reference.csv")[0]) == (40, {"stranded-labels"}, 39)
    assert counted("lf.csv") == (40, [])


def test_a_sheet_comes_back_to_a_run_that_changed_meanwhile(cli, counted):
    cli("labels", "sheet", "lf.csv", "--rater", "bo", "-o", "sheet.csv")
    fill("sheet.csv", "wrong")
    assert cli("labels", "import", "sheet.csv", "--run", "edited-reference.csv", "--json").json["added"] == 40
    assert counted("edited-reference.csv")[0] == 39
    assert cli("labels", "carry", "edited-reference.csv", "--json").json["carried"] == 1


def test_a_sheet_has_the_conversation_and_context_and_fits_no_other_run(cli, write):
    chats = [json.loads(line) for line in Path("chats.jsonl").read_text().splitlines()]
    for name in "ab":
        write(f"{name}.jsonl", [chat | {"context": f"Found by {name}."} for chat in chats])
    cli("labels", "sheet", "a.jsonl", "--rater", "bo", "-o", "sheet.csv")
    row = next(row for row in fill("sheet.csv", "wrong") if row["id"] == "c0")
    assert ('[calls refund({"amount": 20})]' in row["conversation"], row["context"]) == (True, "Found by a.")
    assert "is in none of these runs" in cli("labels", "import", "sheet.csv", "--run", "b.jsonl").text
    assert cli("labels", "import", "sheet.csv", "--run", "a.jsonl", "--json").json["added"] == 4


@pytest.mark.parametrize(
    ("then", "now", "same"),
    [
        ("It is in Zurich.", "It is in Zürich!", True),
        ("0.25", "25%", True),
        ("Ãäå øêàô", "Где шкаф", True),
        ("Paris", "Paris, as I recall.", True),
        ("Paris", "Not Paris", False),
        ("She did go there in May.", "She didn't go there in May.", False),
        ("It is locker 12.", "It is locker 13.", False),
        ("Да", "Нет", False),
        ("It holds for x > 3.", "It holds for x < 3.", False),
    ],
)
def test_an_edit_is_told_from_a_new_answer(then, now, same):
    assert is_edit(then, now) == same


def test_without_ids_or_questions_a_label_follows_its_content_or_stays_behind(cli, write, label, counted):
    items = [{"response": "Yes", "reference": f"word {n}", "score": 1} for n in range(6)]
    label(write("run.jsonl", items), *(f"row-{n + 1},ann,{'correct' if n % 2 else 'wrong'}" for n in range(6)))
    for rest in (items[::-1], items[1:]):
        run = load_run(write("run.jsonl", rest))
        cli("labels", "carry", "run.jsonl")
        verdicts = stored_labels().verdicts(run)
        assert [verdicts[item.key].score for item in run.items] == [items.index(row) % 2 for row in rest]


def test_a_short_answer_to_another_question_is_not_the_labelled_item(label, write, counted):
    def asked(question, reference):
        return rows([1, 1], question=lambda n: question.format(n), answer="Yes", reference=reference)

    label(write("primes/results.jsonl", asked("Is {} prime?", "Yes")), "q0,ann,correct")
    assert counted(write("birds/results.jsonl", asked("Can the bird of cage {} fly?", "No"))) == (0, [])


def test_a_run_that_names_another_system_strands_nothing(label, write, counted):
    label(write("a/results.jsonl", rows([1, 1], system="gpt")), "q0,ann,correct")
    assert counted(write("b/results.jsonl", rows([0, 0], system="llama"))) == (0, [])


def test_a_sheet_is_imported_though_one_item_changed_and_one_went(cli, write, counted):
    items = rows([1] * 10, context="Passages.", reference=None)
    cli("labels", "sheet", write("run.jsonl", items), "--rater", "bo", "-o", "sheet.csv")
    fill("sheet.csv", "wrong")
    write("run.jsonl", changed(items, 1, context="Others.")[:-1])
    assert cli("labels", "import", "sheet.csv", "--run", "run.jsonl", "--json").json["added"] == 10
    assert (counted("run.jsonl"), counted(write("run.jsonl", items))) == ((8, ["q1"]), (10, []))
