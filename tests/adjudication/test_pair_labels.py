"""Labels on pairs: in the queue, on sheets, in exports, and after the pairs have changed."""

from contextlib import contextmanager
from pathlib import Path

import openpyxl
import pytest

from adjudication import stored_labels
from adjudication.queue import Filters, Queue
from judges.errors import InputError
from judges.files import read_table, write_table
from judges.reading import load_run
from judges.runs.axes import on_axis_named
from judges.store import open_store
from tests.support.pairs import NEW, OLD, boat, journeys, train, winners, without_first_answers

ALL_NEW = dict.fromkeys(range(8), NEW)
BRIEF = '[axes.padding]\nrubric = "It says more than was asked."\nbetter = "lower"\nscale = [1, 5]\n'


@contextmanager
def queue_of(*paths, axis=None, overlap=0):
    runs = [on_axis_named(load_run(path), axis) if axis else load_run(path) for path in paths]
    with open_store() as store:
        yield Queue(store, runs, overlap=overlap)


def side_with(task, words):
    return "left" if words in task.text[slice(*task.pair.left)] else "right"


def prefer_trains(*paths, axis=None):
    """Labels every pair, marking words that both answers hold in the preferred one. Gives the sides chosen."""
    sides = []
    with queue_of(*paths, axis=axis) as queue:
        while task := queue.next("ann"):
            sides.append(side_with(task, "train"))
            start = task.text.index("at noon", task.text.index("train"))
            queue.save(task.key, "ann", sides[-1], span=(start, start + len("at noon")))
    return sides


def after_excerpts(path):
    """What follows each excerpt that counts in the run, which shows the answer that it lies in."""
    run = load_run(path)
    labels = [label for label in stored_labels().on([run]).all_standing() if label.subject.run == run.name]
    return {label.subject.answer[label.span[1] :][:8] for label in labels if label.span}


def done(outcome):
    assert outcome.status == 0, outcome.text
    return outcome


def test_the_chosen_side_gives_its_system_the_win_whichever_way_round_a_run_has_it(write, database):
    pairs, turned = write("pairs.jsonl", journeys(8)), write("turned.jsonl", journeys(8, turned=True))
    sides = prefer_trains(pairs, turned)
    assert (len(sides), set(sides)) == (8, {"left", "right"})
    assert winners(pairs) == winners(turned) == ALL_NEW


def test_a_task_names_no_system_and_no_id(write):
    with queue_of(write("pairs.jsonl", journeys(1))) as queue:
        task = queue.next("ann")
    assert {task.text[slice(*span)] for span in (task.pair.left, task.pair.right)} == {boat(0), train(0)}
    assert not [word for word in (OLD, NEW, "q0") if word in repr(task)]


def test_each_kind_of_item_refuses_the_others_decisions(write):
    pairs = write("pairs.jsonl", journeys(1))
    single = write("single.jsonl", [{"id": "q0", "question": "How?", "answer": train(0), "score": 1}])
    for path, decision in ((pairs, "wrong"), (pairs, "not-staged"), (single, "left"), (single, "tie")):
        with queue_of(path) as queue, pytest.raises(InputError, match=f'"{decision}" is not a label'):
            queue.save(queue.next("ann").key, "ann", decision)
    with pytest.raises(InputError, match="holds pairs of answers, while single"), queue_of(pairs, single):
        pass
    assert len(stored_labels()) == 0


def test_an_excerpt_lies_within_one_answer(write):
    with queue_of(write("pairs.jsonl", journeys(1))) as queue, pytest.raises(InputError, match="within one answer"):
        task = queue.next("ann")
        queue.save(task.key, "ann", "left", span=(0, len(task.text)))


@pytest.mark.parametrize(("town", "refusal", "allowed"), [(0, "not both recorded", "unsure"), (1, "the same", "tie")])
def test_no_side_is_chosen_where_there_is_nothing_to_compare(write, town, refusal, allowed):
    rows = journeys(2)
    rows[1]["answer_a"] = train(1)
    with queue_of(without_first_answers(write("pairs.jsonl", rows), 0)) as queue:
        [task] = [task for task in map(queue.next, ("ann", "bo")) if f"town {town}" in task.question]
        with pytest.raises(InputError, match=refusal):
            queue.save(task.key, "ann", "left")
        assert queue.save(task.key, "ann", allowed)


def test_a_run_that_records_only_one_side_has_nothing_to_label(cli, write):
    run = without_first_answers(write("pairs.jsonl", journeys(2)), 0, 1)
    assert "the answers are not recorded" in cli("labels", "sheet", run, "--rater", "ann", "-o", "sheet.csv").text
    with queue_of(run) as queue:
        assert queue.next("ann") is None


def test_a_question_marked_as_bad_on_another_pair_is_settled_on_that_pair(write):
    pairs, other = write("pairs.jsonl", journeys(1)), write("other.jsonl", journeys(1, answer_b="Cycle."))
    with queue_of(pairs) as queue:
        marked = queue.next("ann")
        queue.save(marked.key, "ann", "bad-item")
    with queue_of(other) as queue:
        [dispute] = queue.disputes()
        assert (queue.next("bo"), queue.task(dispute.subject.key).text) == (None, marked.text)
        queue.save(dispute.subject.key, "bo", side_with(marked, "train"), settles=True)
        assert "Cycle." in queue.next("bo").text
    assert winners(pairs) == {0: NEW}


def test_a_dispute_is_settled_and_a_label_taken_back(write, database):
    pairs = write("pairs.jsonl", journeys(1))
    with queue_of(pairs, overlap=1) as queue:
        task = queue.next("ann")
        queue.save(task.key, "ann", side_with(task, "train"))
        queue.save(task.key, "bo", side_with(task, "boat"))
        assert ([dispute.state for dispute in queue.disputes()], winners(pairs)) == (["open"], {})
        queue.save(task.key, "cy", "tie", settles=True)
        assert winners(pairs) == {0: "tie"}
        queue.unsettle(task.key, "cy")
        queue.undo("ann")
        own = queue.own_label(task.key, "ann")
    assert (winners(pairs), own.stands, own.decision) == ({0: OLD}, False, side_with(task, "train"))


def test_an_axis_has_its_own_question_and_its_own_labels(write):
    write("judges.toml", BRIEF)
    pairs = write("pairs.jsonl", journeys(8))
    prefer_trains(pairs)
    with queue_of(pairs, axis="padding") as queue:
        while task := queue.next("ann"):
            assert "Less of this is better: It says more than was asked." in task.criterion
            assert queue.own_label(task.key, "ann") is None
            queue.save(task.key, "ann", side_with(task, "boat"))
    assert (winners(pairs), winners(pairs, "padding")) == (ALL_NEW, dict.fromkeys(range(8), OLD))


def test_judges_disagree_only_where_they_prefer_different_answers(write):
    turned = journeys(3, turned=True)
    for row, winner in zip(turned, ("a", "b", "tie"), strict=True):
        row["winner"] = winner
    with queue_of(write("pairs.jsonl", journeys(3)), write("turned.jsonl", turned)) as queue:
        tasks = [queue.next(rater, Filters(judges_disagree=True)) for rater in ("ann", "bo", "cy")]
    assert sorted(task.question for task in tasks if task) == [f"How do I get to town {n}?" for n in (1, 2)]


def filled_sheet(cli, name, *options):
    """Writes a sheet of pairs.jsonl, and fills it in as a rater who likes trains."""
    done(cli("labels", "sheet", "pairs.jsonl", "--rater", "ann", "-o", name, *options))
    table = read_table(Path(name))
    rows = [
        row.cells | {"label": "left" if "train" in row.cells["left answer"] else "right", "excerpt": "at noon"}
        for row in table.rows
    ]
    write_table(Path(f"filled-{name}"), table.columns, rows)
    return f"filled-{name}"


@pytest.mark.parametrize("name", ["sheet.csv", "sheet.xlsx"])
@pytest.mark.parametrize("turned", [False, True])
def test_a_sheet_is_blind_and_comes_back_with_its_excerpts(cli, write, name, turned):
    rows = journeys(8)
    rows[0]["answer_a"], rows[1]["answer_a"] = "", "=1+1"
    write("pairs.jsonl", rows)
    filled = filled_sheet(cli, name)
    cells = [str(cell) for row in read_table(Path(name)).rows for cell in row.cells.values()]
    assert not [cell for cell in cells if OLD in cell or NEW in cell or cell in ("a", "b")]
    assert {"(This answer is empty.)", "=1+1"} <= set(cells)
    others = journeys(8, turned=True)
    others[0]["answer_b"], others[1]["answer_b"] = "", "=1+1"
    run = write("other.jsonl", others if turned else rows)
    imported = done(cli("labels", "import", filled, "--run", run, "--json")).json
    assert (imported["added"], imported["notes"]) == (8, [])
    assert (winners("pairs.jsonl"), after_excerpts(run)) == (ALL_NEW, {", though"})
    assert cli("labels", "held", "--json").json["held"] == []


def test_a_workbook_offers_the_sides_in_its_drop_down(cli, write):
    done(cli("labels", "sheet", write("pairs.jsonl", journeys(2)), "--rater", "ann", "-o", "sheet.xlsx"))
    sheet = openpyxl.load_workbook("sheet.xlsx")["labels"]
    [rule] = sheet.data_validations.dataValidation
    assert [cell.value for cell in sheet[1]][2:5] == ["left answer", "right answer", "label"]
    assert (rule.formula1, str(rule.sqref)) == ('"left,tie,right,unsure,bad-item"', "E2:E3")


def test_a_sheet_answers_the_question_that_it_asked(cli, write):
    write("judges.toml", BRIEF)
    pairs, turned = write("pairs.jsonl", journeys(8)), write("turned.jsonl", journeys(8, turned=True))
    done(cli("labels", "import", filled_sheet(cli, "axis.csv", "--axis", "padding"), "--run", pairs, "--run", turned))
    assert (winners(pairs), winners(pairs, "padding")) == ({}, ALL_NEW)
    done(cli("labels", "import", filled_sheet(cli, "main.csv"), "--run", pairs, "--axis", "padding"))
    assert winners(pairs) == ALL_NEW


def test_a_side_in_the_wrong_words_is_refused(cli, write):
    pairs = write("pairs.jsonl", journeys(2))
    table = read_table(Path(filled_sheet(cli, "sheet.csv")))
    write_table(Path("letters.csv"), table.columns, [row.cells | {"label": "A"} for row in table.rows])
    assert "is not a side on a sheet" in cli("labels", "import", "letters.csv", "--run", pairs).text
    own = write("own.csv", f"id,rater,label\nq0:{OLD}:{NEW},ann,left\n")
    assert "is a side only on a sheet" in cli("labels", "import", own, "--run", pairs).text
    assert len(stored_labels()) == 0


@pytest.mark.parametrize("name", ["labels.csv", "labels.xlsx", "labels.jsonl"])
def test_an_export_gives_the_same_preferences_in_a_run_with_the_sides_turned(cli, write, monkeypatch, workspace, name):
    pairs, turned = write("pairs.jsonl", journeys(8)), write("turned.jsonl", journeys(8, turned=True))
    prefer_trains(pairs)
    for run, file, side in ((pairs, name, "b"), (turned, f"turned-{name}", "a")):
        done(cli("labels", "export", "-o", file, "--run", run))
        assert [row.cells["label"] for row in read_table(Path(file)).rows] == [side] * 8
    monkeypatch.setenv("JUDGES_DB", f"sqlite:///{workspace / 'second.db'}")
    done(cli("labels", "import", name, "--run", turned))
    assert (winners(pairs), winners(turned), after_excerpts(turned)) == (ALL_NEW, ALL_NEW, {", though"})


def test_labels_on_single_answers_and_on_pairs_of_them_keep_apart(cli, write):
    rows = [{"id": row["id"], "question": row["question"], "answer": row["answer_b"]} for row in journeys(8)]
    single, pairs = write("single/run.jsonl", rows), write("pairs/run.jsonl", journeys(8))
    with queue_of(single) as queue:
        while task := queue.next("ann"):
            queue.save(task.key, "ann", "wrong")
    assert "nothing to carry" in cli("labels", "carry", pairs, "--all").text
    prefer_trains(pairs)
    assert "nothing to carry" in cli("labels", "carry", single, "--all").text
    done(cli("labels", "export", "-o", "all.csv"))
    for run in (single, pairs):
        assert done(cli("labels", "import", "all.csv", "--run", run, "--json")).json["labels"] == 8
    assert winners(pairs) == ALL_NEW


def edited(field, rows):
    return [row | {field: row[field].replace(" to ", " into ").replace("A train", "One train")} for row in rows]


@pytest.mark.parametrize("field", ["question", "answer_b"])
def test_a_carried_label_stays_with_its_answer_when_an_edit_changes_the_sides(cli, write, field):
    pairs = write("pairs.jsonl", journeys(8))
    prefer_trains(pairs)
    before = {label.subject.id: label.decision for label in stored_labels()}
    write("pairs.jsonl", edited(field, journeys(8)))
    assert winners(pairs) == {}
    carried = done(cli("labels", "carry", pairs, "--json")).json
    assert (carried["carried"], {len(item["differences"]) for item in carried["items"]}) == (8, {1})
    assert {label.subject.id: label.decision for label in stored_labels()} != before
    assert (winners(pairs), after_excerpts(pairs)) == (ALL_NEW, {", though"})


def test_a_label_is_carried_to_a_run_that_was_both_edited_and_turned(cli, write):
    def unnamed(rows):
        return [{name: cell for name, cell in row.items() if not name.startswith("system")} for row in rows]

    prefer_trains(write("pairs.jsonl", unnamed(journeys(8))))
    rows = edited("answer_a", journeys(8, turned=True))
    assert done(cli("labels", "carry", write("pairs.jsonl", unnamed(rows)), "--json")).json["carried"] == 8
    assert winners(write("named.jsonl", rows)) == ALL_NEW


def test_a_label_stays_behind_when_the_shorter_answer_is_a_new_one(cli, write):
    long = " ".join([train(0)] * 20)
    prefer_trains(write("pairs.jsonl", journeys(1, answer_b=long)))
    pairs = write("pairs.jsonl", journeys(1, answer_b=long, answer_a="Walk 0 miles."))
    carried = done(cli("labels", "carry", pairs, "--json")).json
    assert (carried["carried"], carried["left"], winners(pairs)) == (0, 1, {})


@pytest.mark.parametrize("field", ["question", "answer_b"])
def test_a_sheet_that_comes_back_after_an_edit_is_kept_and_can_be_carried(cli, write, field):
    pairs = write("pairs.jsonl", journeys(8))
    filled, rows = filled_sheet(cli, "sheet.csv"), journeys(8)
    write("pairs.jsonl", [*edited(field, rows[:2]), *rows[2:]])
    assert done(cli("labels", "import", filled, "--run", pairs, "--json")).codes == {"stranded-labels"}
    assert winners(pairs) == dict.fromkeys(range(2, 8), NEW)
    done(cli("labels", "carry", pairs))
    assert winners(pairs) == ALL_NEW
