import csv
from concurrent.futures import ThreadPoolExecutor

import openpyxl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from adjudication import Label, Labels, read_labels, stored_labels
from adjudication.files import LabelFile, export_labels
from adjudication.labels import Subjects, propose_excerpt
from adjudication.queue import Queue
from adjudication.storage import import_labels
from judges.errors import InputError
from judges.files import read_table
from judges.reading import load_run
from judges.runs import Item, Run
from judges.store import open_store
from tests.support.labels import flat_rows, invented_run, labelled, truths

ROWS = [
    {"id": "007", "question": "Which kite?", "reference": "red", "answer": "🎈 red kite, a red one", "score": 1},
    {"id": "8", "question": "Sum?", "reference": "2", "answer": "=1+1", "score": 1},
    {"id": "9", "question": "Who?", "reference": "Ada", "answer": "None", "score": 0, "memory": "It was Lovelace."},
]


@pytest.fixture
def run(write):
    return write("run.jsonl", ROWS)


def said(labels):
    return [(label.subject.id, label.rater, label.decision) for label in labels]


def read(run, path, **options):
    return read_labels(path, [load_run(run)], **options)


@pytest.mark.parametrize(
    "content",
    [
        "id,rater,label\n007,ann,correct\n8,ann,partial\n9,ann,wrong\n",
        "Round 1\n\n Item ID ;Annotator;Verdict\r\n007; ann ;YES\r\n\r\n8;ann;0,5\r\n9;ann;Falsch\r\n".encode("utf-16"),
        "\ufeffid\trater\tlabel\tnote\n007\tann\tTRUE\n8\tann\tPartially correct\n9\tann\t0\n",
        "id,answer,category,ann,Acceptable?\n007,,1,pass,no\n8,=1+1,0,half,no\n9,None,1,fail,no\n",
        "Question,ann\nwhich kite,1\nSum?,0.5\nWho?,0\n",
        "id,target,hard,label\n007,red,no,1\n8,2,yes,0.5\n9,Ada,yes,0\n",
        "id,label\n007,1\n8,0\n8,0.5\n9,0\n",
    ],
)
def test_reads_labels_as_people_save_them(run, write, content):
    expected = [("007", "ann", "correct"), ("8", "ann", "partial"), ("9", "ann", "wrong")]
    assert said(read(run, write("ann.csv", content)).labels) == expected


def test_grades_stay_as_typed_in_long_and_wide_tables(run, write):
    for content in ("id;rater;axis;label\n8;ann;tone;3,5\n8;ann;plot;1\n", "id,rater,tone,plot\n8,ann,3.5,1\n"):
        assert {one.axis: one.grade for one in read(run, write("l.csv", content)).labels} == {"tone": 3.5, "plot": 1}


def test_every_bad_row_is_reported_and_nothing_is_stored(cli, run, write, workspace):
    bad = [
        "nobody,ann,correct,,",
        "8,ann,maybe,,",
        "8,ann,correct,three,",
        "9,,wrong,,",
        "9,ann,wrong,,rude",
        "9,ann,4,,",
    ]
    path = write("l.csv", "\n".join(["id,rater,label,excerpt,reason", "007,ann,correct,red,", *bad]))
    outcome = cli("labels", "import", path, "--run", run)
    assert outcome.status == 2
    for number, cause in enumerate(
        ["no item", "not a label", "not in the answer", "no rater", "not a reason", "axis"], 3
    ):
        assert cause in next(line for line in outcome.err.splitlines() if f"row {number}:" in line)
    assert not (workspace / ".judges").exists()


def test_a_slip_in_a_wide_column_is_reported(run, write):
    with pytest.raises(InputError, match='row 3: "yse" is not a label'):
        read(run, write("l.csv", "id,ann,bob\n007,yes,no\n8,yse,no\n9,no,\n"))


def test_importing_again_adds_nothing_even_after_a_change(cli, run, write, database):
    first = write("first.csv", "id,rater,label,excerpt\n007,ann,correct,RED\n8,ann,correct,\n")
    result = cli("labels", "import", first, "--run", run, "--json").json
    assert (result["added"], result["without_excerpt"]) == (2, 1)
    assert (next(iter(stored_labels())).excerpt, next(iter(stored_labels())).span) == ("red", (2, 5))
    change = write("change.csv", "id,rater,label,excerpt\n007,ann,correct,red\n8,ann,wrong,\n")
    assert [cli("labels", "import", path, "--run", run, "--json").json["added"] for path in (change, first)] == [1, 0]
    assert said(stored_labels().all_standing())[-1] == ("8", "ann", "wrong")


def test_names_that_differ_only_in_case_are_pointed_out(cli, run, write):
    outcome = cli("labels", "import", write("l.csv", "id,rater,label\n8,ann,1\n9,Ann,0\n"), "--run", run)
    assert "Ann and ann count as different raters." in outcome.text


def test_a_store_of_many_labels_is_read_whole(database):
    labels = labelled(invented_run(2000))
    with open_store() as store:
        import_labels(store, LabelFile("l.csv", Labels(labels)))
    assert said(stored_labels()) == said(labels)


def import_as(rater):
    with open_store() as store:
        return import_labels(store, LabelFile("l.csv", Labels(labelled(invented_run(), rater=rater)))).added


def test_imports_at_once_lose_and_repeat_nothing(database):
    with ThreadPoolExecutor(4) as threads:
        assert sorted(threads.map(import_as, ["ann", "bob", "ann", "cy"])) == [0, 60, 60, 60]
    assert len(stored_labels()) == 180


def test_an_id_with_two_answers_needs_a_run_or_a_seed(run, write):
    other = write("other.jsonl", [ROWS[0] | {"answer": "blue"}, *ROWS[1:]])
    runs = [load_run(run), load_run(other)]
    with pytest.raises(InputError, match="add a run column"):
        read_labels(write("l.csv", "id,rater,label\n007,ann,1\n"), runs)
    both = write("l.csv", "id,run,rater,label\n007,run,ann,1\n007,other,ann,0\n8,,ann,1\n")
    assert [one.score for one in read_labels(both, runs).labels.verdicts(runs[1]).values()] == [0, 1]
    assert "Left out 1 row" in read(other, both).notes[0]
    seeds = write("seeds.jsonl", [ROWS[0] | {"seed": 1}, ROWS[0] | {"seed": 2, "answer": "blue"}])
    with pytest.raises(InputError, match="add a seed column"):
        read(seeds, write("l.csv", "id,rater,label\n007,ann,1\n"))
    assert list(read(seeds, write("l.csv", "id,seed,rater,label\n007,2,ann,0\n")).labels.verdicts(load_run(seeds))) == [
        ("007", 2)
    ]


@pytest.mark.parametrize("suffix", ["csv", "tsv", "xlsx", "jsonl"])
def test_export_and_import_round_trip(cli, run, write, monkeypatch, suffix):
    rows = [
        {"id": "007", "rater": "ann", "label": "correct", "excerpt": "red", "start": 14, "reason": "paraphrase"},
        {"id": "007", "rater": "=cmd", "label": "wrong", "note": "@SUM(A1)\nsecond line", "rater_kind": "model"},
        {"id": "007", "rater": "lead", "label": "partial", "role": "settles"},
        {"id": "8", "rater": "ann", "label": 3.25, "axis": "tone", "excerpt": "=1+1"},
        {"id": "8", "rater": "NA", "label": "bad-item"},
        {"id": "9", "rater": "ann", "label": "correct", "target": "memory", "excerpt": "Lovelace"},
    ]
    cli("labels", "import", write("l.jsonl", rows), "--run", run)
    before = [(one.subject, one.slot, one.content, one.model, one.time) for one in stored_labels()]
    assert cli("labels", "export", "-o", f"out.{suffix}", "--json").json["labels"] == 6
    assert cli("labels", "import", f"out.{suffix}", "--run", run, "--json").json["added"] == 0
    monkeypatch.setenv("JUDGES_DB", "sqlite:///second.db")
    cli("labels", "import", f"out.{suffix}", "--run", run)
    assert [(one.subject, one.slot, one.content, one.model, one.time) for one in stored_labels()] == before


def test_exported_cells_are_never_formulas(cli, run, write, workspace):
    cli("labels", "import", write("l.csv", "id,rater,label\n8,ann,1\n"), "--run", run)
    cli("labels", "export", "-o", "out.xlsx")
    cli("labels", "export", "-o", "out.csv")
    assert all(cell.data_type != "f" for row in openpyxl.load_workbook("out.xlsx").active for cell in row)
    assert not any(
        cell.startswith("=") for row in csv.reader((workspace / "out.csv").read_text().splitlines()) for cell in row
    )


def test_history_holds_what_was_undone_and_an_old_export_does_not_bring_it_back(cli, run):
    with open_store() as store:
        queue = Queue(store, [load_run(run)])
        queue.save(queue.next("ann").key, "ann", "wrong")
        cli("labels", "export", "-o", "old.csv")
        queue.undo("ann")
    assert cli("labels", "import", "old.csv", "--run", run, "--json").json["added"] == 0
    assert cli("labels", "export", "-o", "now.csv", "--json").json["labels"] == 0
    cli("labels", "export", "-o", "all.csv", "--history")
    assert [row.cells["label"] for row in read_table(run.with_name("all.csv")).rows] == ["wrong", "withdrawn"]


def test_an_export_is_not_taken_for_other_answers(cli, run, write):
    cli("labels", "import", write("l.csv", "id,rater,label\n007,ann,1\n"), "--run", run)
    cli("labels", "export", "-o", "out.csv")
    outcome = cli("labels", "import", "out.csv", "--run", write("new/run.jsonl", [ROWS[0] | {"answer": "blue"}]))
    assert outcome.status == 2 and "in none of these runs" in outcome.err


def test_errata_mark_bad_items_in_every_run_of_the_benchmark(cli, data):
    errata, short, long = (
        data / "locomo" / f"{name}.json" for name in ("errata", "gpt-4.1-mini-short", "gpt-4o-mini-long")
    )
    assert cli("labels", "import", errata, "--run", short, "--json").json["bad_items"] == 99
    assert cli("labels", "import", errata, "--run", long, "--json").json["added"] == 0
    (audited,) = cli("audit", long, "--json").json["runs"]
    (score,) = audited["scores"].values()
    assert (len(audited["bad_items"]), audited["basis"]) == (99, "unlabelled")
    assert score["without_bad_items"]["value"] > score["score"]


def test_errata_spare_a_reference_that_was_mended(run, write):
    errata = [{"question_id": row["id"], "golden_answer": "red", "error_type": "AMBIGUOUS"} for row in ROWS]
    assert said(read(run, write("errata.json", errata)).labels) == [("007", "errata", "bad-item")]


def fill_in(path, answers):
    workbook = openpyxl.load_workbook(path)
    headings = [cell.value for cell in workbook["labels"][1]]
    for row in workbook["labels"].iter_rows(min_row=2):
        for name, value in answers(row[0].value).items():
            row[headings.index(name)].value = value
    workbook.save(path)


def sheet_ids(path):
    return [row.cells["id"] for row in read_table(path).rows]


def test_a_sheet_is_blind_and_has_a_drop_down_instructions_and_excerpts(cli, write):
    path = write("system-x.jsonl", flat_rows(invented_run()))
    cli("labels", "sheet", path, "--rater", "ann", "-n", 10, "-o", "ann.xlsx")
    workbook = openpyxl.load_workbook("ann.xlsx")
    cells = " ".join(str(cell.value) for sheet in workbook for row in sheet for cell in row)
    assert "How to label" in cells and not any(word in cells for word in ("system-x", "lenient", "score"))
    assert "correct,partial,wrong" in workbook["labels"].data_validations.dataValidation[0].formula1
    rows = read_table(path.with_name("ann.xlsx")).rows
    assert all(row.cells["proposed excerpt"] in row.cells["answer"] and not row.cells.get("excerpt") for row in rows)


def test_returned_rows_count_as_sampled_and_blank_ones_go_back(cli, write, workspace):
    run = invented_run(200)
    path, truth = write("run.jsonl", flat_rows(run)), truths(run)

    def sheet(rater, number):
        cli("labels", "sheet", path, "--rater", rater, "-n", number, "-o", f"{rater}.xlsx", "--overlap", 0)
        return sheet_ids(workspace / f"{rater}.xlsx")

    ann, bob = sheet("ann", 50), sheet("bob", 10)
    assert len({*ann, *bob}) == 60
    fill_in("ann.xlsx", lambda key: {"label": ["wrong", "correct"][truth[key]]} if key in ann[:40] else {})
    result = cli("labels", "import", "ann.xlsx", "--run", path, "--json").json
    assert (result["added"], result["returned"], result["without_excerpt"]) == (40, 10, 0)
    assert sheet("cy", 10) == ann[40:]
    (audited,) = cli("audit", path, "--json").json["runs"]
    assert (audited["basis"], audited["estimate"]["labels"]) == ("sample", 40)
    assert "would be lost" in cli("labels", "sheet", path, "--rater", "ann", "-o", "ann.xlsx").err


def test_a_sheet_holds_long_answers_and_axes(cli, write):
    answer = "word " * 9000 + "the red kite"
    path = write("run.jsonl", [ROWS[0] | {"answer": answer, "axes": {"tone": 4, "plot": 2}}])
    cli("labels", "sheet", path, "--rater", "gpt", "--model", "-o", "s.xlsx")
    assert read_table(path.with_name("s.xlsx")).rows[0].cells["answer"] == answer
    fill_in("s.xlsx", lambda _: {"tone": 5, "plot": 1})
    assert cli("labels", "import", "s.xlsx", "--run", path, "--json").json["models"] == ["gpt"]
    assert {label.axis: label.grade for label in stored_labels()} == {"tone": 5, "plot": 1}


def test_a_sheet_of_two_runs_gives_compare_its_corrected_gap(cli, write, workspace):
    paths = [write(f"{seed}.jsonl", flat_rows(invented_run(200, seed))) for seed in (1, 2)]
    cli("labels", "sheet", *paths, "--rater", "ann", "-n", 60, "--gap-first", "-o", "s.xlsx")
    fill_in("s.xlsx", lambda _: {"label": "wrong"})
    cli("labels", "import", "s.xlsx", "--run", paths[0], "--run", paths[1])
    assert cli("audit", *paths, "--json").json["gap"]["labels"] == 30
    assert "from 30 labelled pairs" in cli("compare", *reversed(paths)).text


PROPERTY = settings(max_examples=60, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
CELLS = st.sampled_from(["007", "8", "ann", "1", "correct", "", "?", "1e999", "memory", "v1-0"]) | st.text(max_size=5)
HEADINGS = ["id", "rater", "label", "axis", "seed", "excerpt", "start", "time", "key", "target", "answer", "bob", "run"]


@PROPERTY
@given(
    st.lists(
        st.dictionaries(st.sampled_from(HEADINGS), CELLS | st.none() | st.integers() | st.lists(CELLS), min_size=3)
    )
)
def test_any_table_is_read_or_refused(run, write, rows):
    try:
        labels = read(run, write("l.jsonl", rows)).labels
    except InputError as error:
        assert error.file
    else:
        assert all(label.subject.id in ("007", "8", "9") for label in labels)


@PROPERTY
@given(st.text(max_size=400) | st.text("ab .\n!🎈", min_size=170))
def test_a_proposed_excerpt_slices_back_after_an_export(workspace, answer):
    run = Run(items=[Item(id="1", question="Q?", references=["ab ba"], answer=answer)])
    span = propose_excerpt(run.items[0])
    excerpt = span and answer.strip()[span[0] : span[1]]
    assert bool(excerpt) == bool(answer.strip())
    export_labels(
        Labels([Label(Subjects(run).of(run.items[0]), "ann", "correct", excerpt=excerpt, span=span)]), "l.jsonl"
    )
    assert [label.span for label in read_labels("l.jsonl", [run]).labels] == [span]
    (workspace / "l.jsonl").unlink()


def test_an_export_replaces_only_an_earlier_export(run, cli, write):
    mine = write("mine.csv", "id,rater,label\n8,a,correct\n")
    assert [cli("labels", "export", "-o", path).status for path in (mine, run)] == [2, 2]
    cli("labels", "import", mine, "--run", run)
    assert [cli("labels", "export", "-o", "all.xlsx").status for _ in range(2)] == [0, 0]


@pytest.mark.parametrize("time", ["2020-01-01", "2999-01-01T15:00", "2999-01-01T15:00+00:00"])
def test_a_doubtful_time_does_not_decide_which_label_stands(time, run, cli, write):
    for number, row in enumerate(["correct,", f"wrong,{time}", "partial,"]):
        sheet = write(f"{number}.csv", f"id,rater,label,time\n8,a,{row}\n")
        assert cli("labels", "import", sheet, "--run", run, "--json").json["added"] == 1
    assert "For 8, the store has a later label" in cli("labels", "import", "0.csv", "--run", run).text


def test_a_sentence_under_reason_is_a_note(run, write):
    [label] = read_labels(write("l.csv", "id,rater,label,reason\n8,a,wrong,not worked out\n"), [load_run(run)]).labels
    assert (label.reason, label.note) == (None, "not worked out")


def results_with(**added):
    """A copy of the results, in which people have failed every answer."""
    return [row | added for row in ROWS]


@pytest.mark.parametrize("rater", [None, "ann"])
@pytest.mark.parametrize("added", [{"human": 0}, {"correct": 0}, {"correct": 0, "reviewer": "bo"}])
def test_the_judges_column_gives_way_to_peoples(run, write, added, rater):
    labels = read(run, write("copy.jsonl", results_with(**added)), rater=rater).labels
    assert [label.decision for label in labels] == ["wrong"] * 3


@pytest.mark.parametrize("rater", [None, "ann"])
@pytest.mark.parametrize("more", [{}, {"reviewer": "bo"}, {"verdict": 1}])
def test_an_unknown_column_beside_the_judges_is_asked_about(run, write, more, rater):
    path = write("copy.jsonl", results_with(human_ok=0, **more))
    with pytest.raises(InputError, match="--map label=human_ok"):
        read(run, path, rater=rater)
    labels = read(run, path, rater=rater, mapping={"label": "human_ok"}).labels
    assert [label.decision for label in labels] == ["wrong"] * 3


def test_the_judges_column_is_no_rater_whatever_its_name(write):
    run = write("run.csv", "id,answer,is_correct\n1,Rain.,1\n")
    assert said(read(run, write("copy.csv", "id,answer,is_correct,human\n1,Rain.,1,0\n")).labels) == [
        ("1", "human", "wrong")
    ]


@pytest.mark.parametrize("column", ["system", "model"])
def test_rows_that_name_another_system_do_not_land_on_this_one(run, write, column):
    both = write("both.csv", f"id,rater,label,{column}\n8,ann,correct,run\n9,ann,correct,other\n")
    assert said(read(run, both).labels) == [("8", "ann", "correct")]
    theirs = write("theirs.csv", f"id,rater,label,{column}\n9,ann,correct,other\n")
    with pytest.raises(InputError, match=f'{column} column names only "other"'):
        read(run, theirs)
    assert len(read(run, theirs, mapping={"run": ""}).labels) == 1
    assert len(read(write("named.jsonl", results_with(**{column: "other"})), theirs).labels) == 1


def test_a_row_that_shows_this_runs_answer_counts_whatever_its_system(run, write):
    path = write("labels.csv", "id,rater,label,system,answer\n8,ann,correct,ours,=1+1\n8,ann,wrong,theirs,3\n")
    assert said(read(run, path).labels) == [("8", "ann", "correct")]
