"""Frames in, frames out, and results that print as a line."""

import copy
import json
import pickle
import re
import subprocess
import sys
from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import adjudication
import judges
from adjudication.labels import Subjects
from judges import InputError, load_run
from judges.formats.export import COLUMNS
from judges.frozen import freeze_panel
from judges.rescoring import verify_run
from judges.result import Interval, Result
from judges.stress import measure, plant
from tests.support.labels import flat_rows
from tests.support.models import numbered_items
from tests.support.pupils import Pupil, vague_run

RUNS = Path(__file__).parents[1] / "runs"
MODEL = "openai/judge-2026-01-01"
TEMPLATE = "Question: {{question}}\nReference: {{reference}}\nAnswer: {{answer}}\nReply yes or no."
SHELL_COMMAND = re.compile(r"judges (show|compare|rank|rescore|review|labels|freeze)\b")


@pytest.fixture
def df():
    return pd.DataFrame([row | {"score": int("locker" in row["answer"])} for row in numbered_items(12)])


@pytest.fixture
def a():
    return load_run(RUNS / "run_a.json")


@pytest.fixture
def b():
    return load_run(RUNS / "run_b.json")


def content(run):
    subjects = Subjects(run)
    return run.model_dump(), run.source.format, [subjects.of(item).axis_key for item in run.items]


def ids(given):
    return [item.id for item in load_run(given).items]


def refusal(call, *arguments, **options):
    with pytest.raises(InputError) as raised:
        call(*arguments, **options)
    return raised.value


def read(path):
    if ".csv" in path.name:
        return pd.read_csv(path)
    if path.suffix == ".parquet":
        return pd.read_parquet(path)
    return pd.read_json(path, lines=".jsonl" in path.name, dtype=False, precise_float=True)


@pytest.mark.parametrize(
    "name",
    [
        "nq301/gpt-4.jsonl",
        "hanna/chatgpt.jsonl",
        "mtrag/gpt-4o.jsonl",
        "locomo/openviking.csv",
        "longmemeval/mentedb.jsonl.eval-results-gpt-4o",
        "tools/simpleqa.csv.gz",
        "tools/promptfoo-two-prompts.csv",
        "tools/alpacaeval.json.gz",
    ],
)
def test_a_published_file_read_by_pandas_is_the_run_that_its_path_gives(data, name):
    by_path, by_frame = judges.load_runs(data / name), judges.load_runs(read(data / name))
    for ours, theirs in zip(by_frame, by_path, strict=True):
        ours.name = theirs.name
        assert content(ours)[1:] == content(theirs)[1:]
        for run in (ours, theirs):
            for item in run.items:
                item.tags = dict.fromkeys(item.tags)  # pandas makes numbers of a CSV's digits.
        assert content(ours) == content(theirs)


@pytest.mark.parametrize(
    ("run", "labels"), [("nq301/gpt-4.jsonl", "nq301/human.csv"), ("hanna/chatgpt.jsonl", "hanna/human.csv")]
)
def test_published_labels_read_by_pandas_are_those_of_their_path_and_read_back(data, run, labels):
    def said(file):
        return [(label.slot, label.content) for label in file.labels]

    by_path = load_run(data / run)
    by_frame = load_run(read(data / run), name=by_path.name)
    expected = adjudication.read_labels(data / labels, by_path)
    assert said(adjudication.read_labels(read(data / labels), by_frame)) == said(expected)
    assert said(adjudication.read_labels(expected.to_frame(), by_frame)) == said(expected)
    assert len(repr(by_path)) < 200 and len(repr(expected)) < 500


def test_the_reference_may_be_a_frame_or_nested_records(data):
    path, reference = data / "locomo/memobase-a.json", data / "locomo/locomo10.json"
    expected = content(load_run(path, reference))
    assert content(load_run(path, json.loads(reference.read_text()))) == expected
    assert content(load_run(path, pd.read_json(reference))) == expected


def test_options_and_saved_mappings_apply_as_to_a_file(df, write, cli):
    df = df.rename(columns={"answer": "said", "score": "stars"}).assign(stars=[1, 3, 5] * 4)
    path = write("r.jsonl", df.to_dict("records"))
    options = {"mapping": {"answer": "said", "score": "stars"}, "scale": (1, 5)}
    for given in (df, df.to_dict("records")):
        assert content(load_run(given, name="r", only=["odd"], **options)) == content(
            load_run(path, only=["odd"], **options)
        )
    assert cli("map", path, "--map", "answer=said", "--map", "score=stars", "--scale", "1:5").status == 0
    assert judges.show(df).score == 0.5


def test_ragas_is_known_with_arrays_and_with_lists_spelt_out(write):
    rows = [
        {"user_input": f"Q{n}?", "retrieved_contexts": ["x", f"y{n}"], "response": f"A{n}", "faithfulness": n / 4}
        for n in range(4)
    ]
    expected = content(load_run(write("r.jsonl", rows), axis="faithfulness"))
    assert expected[1] == "ragas"
    frame = pd.DataFrame(rows)
    frame.to_csv("r.csv", index=False)
    with_arrays = frame.assign(retrieved_contexts=frame.retrieved_contexts.map(np.array))
    for given in (rows, with_arrays, pd.read_csv("r.csv")):
        assert content(load_run(given, name="r", axis="faithfulness")) == expected


@pytest.mark.parametrize("convert", [pd.DataFrame.copy, pd.DataFrame.convert_dtypes, lambda df: df.astype(object)])
def test_cells_of_every_kind_are_read_as_json_would_hold_them(convert):
    frame = pd.DataFrame(
        {
            "id": [1, 2, None],
            "question": ["A?", "B?", "C?"],
            "answer": pd.array(["x", "y", pd.NA], dtype="string"),
            "reference": [np.array(["x", "ex"]), ("y",), np.nan],
            "score": [np.True_, False, pd.NA],
            "category": pd.Categorical(["u", "v", None]),
            "dose": [1, None, 3],
            "asked": pd.to_datetime(["2024-05-01 00:00", "2024-05-02 10:30", None]),
            "tags": [{"k": np.int64(3), "gone": pd.NaT, "price": Decimal("1.10"), 4: np.float32(0.1)}, None, {}],
        }
    )
    first, second, third = load_run(convert(frame)).items
    assert (first.id, first.references, first.score("recorded"), first.category) == ("1", ["x", "ex"], 1, "u")
    assert json.dumps(first.tags) == json.dumps({"dose": 1, "asked": "2024-05-01", "k": 3, "price": "1.10", "4": 0.1})
    assert (second.references, second.score("recorded"), second.tags) == (["y"], 0, {"asked": "2024-05-02 10:30:00"})
    assert (third.answer, third.references, third.score("recorded"), third.category) == ("", [], None, None)


def test_numbers_keep_their_digits():
    frame = pd.DataFrame({"id": [2**62 + 1, 2**62 + 2], "answer": ["x", "y"], "score": [1 / 3, 1e-17]})
    assert [(item.id, item.score("recorded")) for item in load_run(frame).items] == [
        (str(2**62 + 1), 1 / 3),
        (str(2**62 + 2), 1e-17),
    ]
    assert load_run(frame.assign(score=np.float32(0.1))).items[0].score("recorded") == 0.1


def test_an_empty_context_says_that_nothing_was_retrieved(df):
    assert load_run(df.assign(context=["", *"abcdefghijk"])).items[0].context == ""


def test_an_index_is_an_id_only_if_it_has_a_name_or_holds_text(df):
    bare = df.drop(columns="id")
    assert ids(df.set_index("id")) == ids(df.set_index("id", drop=False)) == list(df.id)
    assert ids(df.set_index("id").rename_axis(None)) == ids(df.set_index(["category", "id"])) == list(df.id)
    assert ids(bare[bare.score == 0]) == [one for one, score in zip(ids(bare), bare.score, strict=True) if not score]
    assert "each level_0" in refusal(load_run, pd.concat({"x": bare, "y": bare})).cause


def test_neither_the_frame_nor_the_run_changes_with_the_other(df):
    df["reference"] = [[text, "other"] for text in df.reference]
    df["tags"] = [{"deep": [n]} for n in range(len(df))]
    before = pd.DataFrame(copy.deepcopy(df.to_dict("records")))
    run = load_run(df, drop_reasoning=True)
    assert_frame_equal(df, before)
    for frame in (df, run.to_frame()):
        frame.reference[0].clear()
        frame.tags[0]["deep"].clear()
    assert content(run) == content(load_run(before))


@pytest.mark.parametrize("given", [3, None, b"r.csv", {"id": [1]}, pd.Series([1]), np.zeros(2), [3], [{"id": 1}, 3]])
def test_anything_else_is_refused_with_what_is_taken(df, given):
    for call in (load_run, judges.show, judges.rank, lambda labels: adjudication.audit(df, labels)):
        assert "a pandas DataFrame" in refusal(call, given).fix


def test_a_frame_that_cannot_be_a_table_is_refused(df):
    assert "several levels" in refusal(load_run, pd.concat({"x": df}, axis=1)).cause
    assert 'headed "score"' in refusal(load_run, pd.concat([df, df.score], axis=1)).cause
    assert {refusal(load_run, empty).cause for empty in (df[:0], pd.DataFrame(), [])} == {"is empty."}
    assert "cannot name a run" in refusal(load_run, df, name=" ").cause
    row = {"id": 1}
    row["tags"] = row
    assert "nested" in refusal(load_run, [row]).cause


def test_an_error_gives_the_row_and_its_index(df):
    error = refusal(load_run, df[4:].replace({"id": {"q7": "q5"}}), name="mine")
    assert str(error).startswith('<frame mine>, row 3 (index 6): id "q5" already appears in row 1 (index 4)')
    labels = [{"id": "q1", "label": "correct"}, {"id": "q99", "label": "wrong"}]
    assert 'row 2: no item has the id "q99"' in refusal(adjudication.read_labels, labels, df).cause


def test_a_name_is_never_taken_for_a_path(df, write):
    write("runs/r.jsonl", [{"id": "other", "score": 1}])
    for name in ("runs", "openai/gpt#1.json"):
        assert (load_run(df, name=name).name, len(load_run(df, name=name).items)) == (name, 12)
    assert load_run("runs/r.jsonl", name="mine").name == "mine"


def test_unnamed_frames_are_told_apart_and_keep_their_labels(df):
    first = df[["id", "score"]]
    second = first.assign(score=1)
    assert len({scores.name for scores in judges.compare(first, second).runs}) == 2
    assert len({system.name for system in judges.rank([first, second]).systems}) == 2
    labels = adjudication.read_labels([{"id": "q1", "rater": "ann", "label": "wrong"}], first).labels
    assert (len(labels.verdicts(first.copy())), len(labels.verdicts(second))) == (1, 0)


def test_a_frame_of_systems_or_conditions_is_ranked(df):
    systems = pd.concat([df.assign(system="x"), df.assign(system="y", score=1)])
    assert list(judges.rank(systems).to_frame().name) == ["y", "x"]
    assert "load_runs" in refusal(judges.show, systems).fix
    doses = pd.concat([df.assign(dose=0), df.assign(dose=5, score=1)])
    assert len(judges.rank(doses, across="dose").systems) == 2
    assert 'judges.rank(frame, across="dose")' in refusal(load_run, doses).fix
    traps = pd.read_csv(RUNS / "traps.csv")
    assert 'judges.rank(frame, across="mitigation", within=["dose"])' in refusal(load_run, traps).fix
    expected = judges.rank(RUNS / "traps.csv", across="mitigation", within=["dose"]).to_frame().score
    assert list(judges.rank(traps, across="mitigation", within=["dose"]).to_frame().score) == list(expected)


def test_a_frame_is_not_audited_against_its_own_scores(df):
    run = load_run(df[["id", "score"]], name="mine")
    assert "is the score column of mine" in adjudication.read_labels(df[["id", "score"]], run).notes[-1]


def test_advice_on_a_frame_is_for_python(a, b, df):
    frames = a.to_frame(), b.to_frame()
    labels = pd.read_csv(RUNS / "labels.csv").query("run.isna()")[:5].drop(columns="excerpt")
    results = [judges.show(df.drop(columns="score")), judges.compare(*frames), judges.compare(a, frames[1])]
    results += [judges.rank(frames), adjudication.audit(frames[0], labels)]
    steps = [finding["next_step"] or "" for result in results for finding in result.model_dump()["findings"]]
    steps.append(refusal(load_run, labels).fix)
    assert [step for step in steps if SHELL_COMMAND.search(step) or "<frame" in step] == []
    assert any("judges.rescore(" in step for step in steps) and any("judges.save_run(" in step for step in steps)
    assert SHELL_COMMAND.search(judges.show(a).findings[0].next_step)


@pytest.mark.parametrize("form", ["path", "frame", "dicts"])
def test_every_function_takes_paths_and_frames(df, write, form):
    def given(name, frame):
        rows = frame.to_dict("records")
        return {"path": write(f"{name}.jsonl", rows), "frame": frame, "dicts": rows}[form]

    one, other = given("one", df), given("other", df.assign(answer=df.reference, score=1))
    said = pd.concat([df, df.assign(answer=df.reference, score=1)])[["id", "answer", "score"]].assign(rater="ann")
    both, own = given("both", said), given("own", said[:12])
    assert judges.show(run=one).score == 0.75
    assert judges.compare(one, b=other, flips=True).gap == 0.25
    assert [len(judges.rank(runs).systems) for runs in (one, [one, other], (load_run(one), other))] == [1, 2, 2]
    assert judges.export(one, "out.csv") == 12
    judges.save_run(one, "out.json")
    judges.save_run(judges.rescore(one, "verbatim").run, "judged.json")
    assert verify_run("judged.json").ok
    assert judges.find_judge("verbatim", one).record.hash
    assert plant(one).items
    assert len(adjudication.draw(one, seed=2).order) == len(adjudication.draw_pairs(one, other).order) == 12
    assert adjudication.stored_samples(one) == {}
    assert len(adjudication.read_labels(own, one).labels.verdicts(one)) == 12
    assert adjudication.people_score(one, labels=own).estimate.score == 0.75
    assert adjudication.decisions_on(one, own)
    assert adjudication.audit(one, adjudication.read_labels(own, one), seed=2).judges["recorded"].agreement == 1
    assert adjudication.corrected_gap(one, other, both).value == pytest.approx(0.25)
    assert adjudication.compare(one, other, both).to_frame().corrected[0] == pytest.approx(0.25)
    assert adjudication.estimate(adjudication.draw(one), own).score == 0.75


def test_a_labelled_sample_gives_an_estimate(b):
    sample = adjudication.draw(b)
    sheet = sample.to_frame().assign(label=[1, 0, "unsure"] * 10 + [None] * 30)
    expected = adjudication.estimate(sample, dict(zip(sample.order, sheet.label[:30], strict=False)))
    assert adjudication.estimate(sample, sheet) == adjudication.estimate(sample, sheet.set_index("id").label)
    assert adjudication.estimate(sample, sheet) == expected
    assert "another label" in refusal(adjudication.estimate, sample, pd.concat([sheet, sheet.assign(label=0)])).cause


def test_tuning_takes_frames_and_gives_one(server):
    server.script, run = Pupil(learns=1), vague_run(110, seed=1)
    judges.freeze("j", template=TEMPLATE, model=MODEL)
    labels = pd.DataFrame({"id": item.id, "rater": "ann", "label": item.tags["truth"]} for item in run.items)
    assert not SHELL_COMMAND.search(str(refusal(adjudication.tune, "new", flat_rows(run), labels[:3], "j")))
    tuned = adjudication.tune("new", pd.DataFrame(flat_rows(run)), labels, "j")
    assert list(tuned.to_frame().query("half == 'test'").agreement) == [tuned.held_out.before, tuned.held_out.after]
    assert repr(tuned).startswith("Tuned(name='new', frozen=True")


def test_the_public_functions_can_be_sent_to_other_processes():
    for function in (judges.show, judges.rescore, adjudication.audit, adjudication.tune, verify_run):
        assert pickle.loads(pickle.dumps(function)) is function


@pytest.mark.parametrize("path", ["run_a.json", "../tests/cases/probes/story.jsonl"])
def test_a_runs_frame_reads_back(path):
    def held(run):
        return [(item.model_dump(exclude={"verdicts"}), item.score(run.primary)) for item in run.items]

    run = load_run(RUNS / path)
    assert tuple(run.to_frame().columns) == COLUMNS
    assert held(load_run(run.to_frame())) == held(run)


def test_results_have_the_rows_that_their_reports_have(a, b):
    scores = judges.show(a)
    frame = scores.to_frame().set_index("part")
    assert list(frame.index) == ["overall", *scores.categories, "abstention"]
    assert tuple(frame.loc["overall", ["interval_low", "interval_high"]]) == scores.interval
    assert set(frame.judge) == {scores.judge.signature} and frame.bounds_low.dtype == float
    compared = judges.compare(a, b)
    assert list(compared.to_frame().query("scope == 'category'").gap) == [g.gap for g in compared.categories.values()]
    audit = adjudication.audit([a, b], RUNS / "labels.csv")
    overall = audit.to_frame().query("scope == 'overall'").set_index("judge")
    assert overall.kappa.to_dict() == {name: judge.kappa for name, judge in audit.judges.items()}
    assert overall.model_labelled.all() and (overall.kappa_low < overall.kappa).all()


def test_a_scorecard_has_a_row_for_each_axis_and_a_fault_is_shown_as_recorded(df, write, server):
    write("judges.toml", '[axes.rude]\nrubric = "It is rude."\nbetter = "lower"\n')
    graded = df.drop(columns="score").assign(rude=[1, 0, 0, 0] * 3)
    assert judges.show(graded).to_frame()[["scope", "part", "score"]].to_numpy().tolist() == [["axis", "rude", 0.25]]
    assert list(judges.compare(graded, graded.assign(rude=1)).to_frame().gap) == [0.75]
    assert "score=0.25" in repr(load_run(graded, axis="rude"))
    frozen = judges.freeze("j", axis="rude", model=MODEL)
    [row] = judges.rescore(df, "j").to_frame().to_dict("records")
    assert (row["judge"], row["axis"]) == (frozen.signature, "rude")


def test_a_new_result_shows_its_fields_by_itself():
    class Novel(Result):
        name: str = "x"
        share: float | None = None
        interval: Interval | None = (0.25, 0.5)
        ids: list[str] = ["q1"] * 999

    expected = {"name": "x", "share": None, "interval_low": 0.25, "interval_high": 0.5}
    assert Novel().to_frame().to_dict("records") == [expected]
    assert repr(Novel()) == "Novel(name='x', interval=(0.25, 0.5), ids=999)"


def parts(value):
    if isinstance(value, Result):
        yield value
        value = dict(value)
    if isinstance(value, dict):
        value = list(value.values())
    for inner in value if isinstance(value, list | tuple) else ():
        yield from parts(inner)


def test_everything_prints_as_a_line_and_has_a_table(a, b):
    assert repr(a).startswith("Run(name='run_a', items=60, score=0.5167, interval=(0.3931, 0.6382), judge='careful-")
    labels = adjudication.read_labels(RUNS / "labels.csv", [a, b])
    a.name, b.name = "a" * 5000, "b" * 5000
    rescored = judges.rescore([a, b], "verbatim")
    results = [judges.show(a), judges.compare(a, b, flips=True), judges.rank([a, b]), rescored]
    results += [verify_run(rescored.run), measure(judges.rescore(plant(a, limit=3), "verbatim").run)]
    results += [adjudication.audit([a, b], labels), adjudication.compare(a, b, labels)]
    results += [adjudication.people_score(a, labels), judges.freeze("j", model=MODEL)]
    tables = [*parts(results), a, judges.Run(), labels, labels.labels, adjudication.Labels(), adjudication.draw(a)]
    assert all(len(one.to_frame().columns) for one in tables)
    freeze_panel("panel", ["j", "verbatim"])
    found = [judges.find_judge(name) for name in ("j", "offline", "panel")]
    for one in [*tables, *found, rescored.run.judge, next(iter(labels.labels))]:
        assert str(one) == repr(one) and len(repr(one)) < 450, type(one)
    assert "score=0.5167" in repr(results[0]) and "cause='judge'" in repr(results[1])


def test_pandas_is_loaded_only_for_a_frame():
    script = f"""
import contextlib, sys, adjudication, judges
from judges_app.cli import main
repr(judges.show([{{"id": 1, "score": 1}}])), repr(judges.load_run({str(RUNS / "run_a.json")!r}))
with contextlib.suppress(SystemExit):
    main(["show", {str(RUNS / "run_a.json")!r}])
sys.exit("pandas" in sys.modules)
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")


@pytest.mark.parametrize(
    "text",
    [TEMPLATE, TEMPLATE.replace("\n", "\r\n") + "\r\n", "Is {{answer}} right, yes or no? " + "Be strict. " * 900],
    ids=["lines", "Windows", "long"],
)
def test_a_template_as_text_has_the_hash_of_its_file(text, write, freeze):
    file = write("prompt.txt", text)
    expected = freeze("file", "--choice", "yes=1,no=0", prompt=file)["hash"]
    for given in ({"prompt": text}, {"template": text}, {"prompt": file}):
        frozen = judges.freeze("j", model=MODEL, **given)
        assert frozen.hash == expected and "A reply of yes passes, and no fails." in frozen.notes


def test_a_template_says_or_is_told_how_its_replies_are_read(write, freeze):
    text = "Is {{answer}} good or bad?"
    assert "reply=" in refusal(judges.freeze, "j", prompt=text, model=MODEL).fix
    frozen = judges.freeze("j", prompt=text, reply={"format": "word", "choices": {"good": 1, "bad": 0}}, model=MODEL)
    assert frozen.hash == freeze("file", "--choice", "good=1,bad=0", prompt=write("prompt.txt", text))["hash"]


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"prompt": "Is {answer} right, yes or no?"}, "two pairs of braces"),
        ({"prompt": "word " * 900}, "no prompt or file"),
        ({"prompt": "strict", "template": TEMPLATE}, "both"),
    ],
)
def test_a_mistaken_template_is_explained(given, cause):
    assert cause in refusal(judges.freeze, "j", model=MODEL, **given).cause
