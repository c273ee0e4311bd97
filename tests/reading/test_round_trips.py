import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import judges
from adjudication.labels import Label, Labels, Subjects
from judges.runs import Item, JudgeRecord, Message, Run, Verdict
from judges.runs.conversation import ToolCall

TEXT = st.text(max_size=12)
VERDICTS = st.builds(Verdict, judge=st.just("j"), score=st.none() | st.floats(0, 1), reply=st.none() | TEXT)
ITEMS = st.builds(
    Item,
    id=TEXT,
    seed=st.none() | st.integers(0, 9) | TEXT,
    answer=st.none() | TEXT,
    references=st.lists(TEXT, max_size=2),
    tags=st.dictionaries(TEXT, st.none() | st.integers() | TEXT, max_size=2),
    verdicts=st.lists(VERDICTS, max_size=2),
)


@settings(derandomize=True, deadline=None, max_examples=80, suppress_health_check=list(HealthCheck))
@given(items=st.lists(ITEMS, min_size=1, max_size=4, unique_by=lambda item: item.key))
def test_a_native_run_round_trips(items):
    run = Run(name="n", items=items, judges={"j": JudgeRecord(name="j")}, primary="j", config={"k": None})
    judges.save_run(run, "run.json")
    assert judges.load_run("run.json").model_dump() == run.model_dump()


AWKWARD = [
    "=1+1",
    "'=a",
    "-",
    "007",
    "1.0",
    "TRUE",
    "None",
    "n/a",
    "[]",
    '["a"]',
    '{"a": 1}',
    "a | b",
    "a;=b",
    "_x000D_",
]
AWKWARD += ["a\r\nb", "e\u0301", " a ", "a\tb", '"', "25%", "a,b", "\x00", "\u2028a"]
LONG = st.just(9000).map(lambda times: "long " * times)
SAID = st.sampled_from(AWKWARD) | st.text(min_size=1, max_size=12).filter(str.strip)
NAMES = st.sampled_from(["a", "b b", "007", "7", "None", "=x"])
MAYBE_EMPTY = st.none() | st.sampled_from(["", " "]) | SAID
CALLS = st.lists(st.builds(ToolCall, name=NAMES, arguments=st.sampled_from(["", '{"q": "é"}'])), max_size=2)
TURNS = (
    st.builds(Message, role=st.sampled_from(["system", "user"]), content=SAID)
    | st.builds(Message, role=st.just("assistant"), content=SAID, tool_calls=CALLS)
    | st.builds(Message, role=st.just("tool"), content=SAID, name=NAMES)
)
FLAT_ITEMS = st.builds(
    Item,
    id=NAMES,
    category=st.none() | NAMES,
    group=st.none() | NAMES,
    question=st.none() | SAID,
    messages=st.lists(TURNS, max_size=3),
    references=st.lists(SAID.map(str.strip), max_size=2, unique=True),
    requires=st.lists(SAID.map(str.strip), max_size=2, unique=True),
    evidence=st.none() | SAID,
    answer=MAYBE_EMPTY | LONG,
    expect=st.sampled_from(["answer", "abstain", "secret"]),
    tags=st.dictionaries(st.sampled_from(["colour", "dose"]), st.integers(0, 9) | NAMES),
    memory=MAYBE_EMPTY,
    context=MAYBE_EMPTY,
    context_tokens=st.none() | st.integers(0, 10**6),
    verdicts=st.lists(st.builds(Verdict, judge=st.just("j"), score=st.sampled_from([0, 0.25, 1])), max_size=1),
)


@pytest.mark.parametrize("suffix", ["jsonl", "csv", "tsv", "xlsx", "json"])
@settings(derandomize=True, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck))
@given(items=st.lists(FLAT_ITEMS, min_size=1, max_size=4, unique_by=lambda item: item.id))
def test_every_export_reads_back_with_its_items_scores_and_labels(suffix, items):
    run = Run(name="n", items=items, judges={"j": JudgeRecord(name="j")}, primary="j")
    labels = Labels(Label(Subjects(run).of(item), "ann", "correct") for item in items)
    judges.export(run, f"out.{suffix}")
    again = judges.load_run(f"out.{suffix}")
    for (item, score), (before, its_score) in zip(flat(again), flat(run), strict=True):
        assert {name: (value, before[name]) for name, value in item.items() if value != before[name]} == {}
        assert score == its_score
    assert labels.verdicts(again).keys() == {item.key for item in items}


@pytest.mark.parametrize("suffix", ["jsonl", "csv", "xlsx"])
def test_exported_runs_without_answers_are_neither_identical_nor_one_system(suffix, cli, write):
    for name in "ab":
        source = write(f"{name}.jsonl", [{"id": n, "question": f"Q{n}?", "score": n % 2} for n in range(6)])
        cli("export", source, "-o", f"{name}-out.{suffix}")
    cli("labels", "import", write("labels.csv", "id,rater,label\n0,ann,correct\n"), "--run", "a.jsonl")
    result = cli("compare", f"a-out.{suffix}", f"b-out.{suffix}", "--json").json
    assert (result["identical_answers"], result["unrecorded_answers"]) == (0, 6)
    people = [cli("show", f"{name}-out.{suffix}", "--json").json["people"] for name in "ab"]
    assert (people[0]["labelled"], people[1]) == (1, None)


def flat(run):
    return [(item.model_dump(exclude={"verdicts"}), item.score(run.primary)) for item in run.items]


def test_unknown_keys_survive(write, workspace):
    verdict = {"judge": "j", "status": "ok", "score": 1.0, "mood": None}
    item = {"id": "1", "colour": ["red"], "verdicts": [verdict]}
    document = {"format": "judges-run", "version": 1, "name": "n", "config": {}, "primary": "j", "items": [item]}
    document |= {"judges": {"j": {"name": "j", "age": 3}}, "origin": {"lab": "x"}, "source": "mine"}
    judges.save_run(judges.load_run(write("a.json", document)), "b.json")
    assert json.loads((workspace / "b.json").read_text()) == document


@pytest.mark.parametrize("suffix", ["jsonl", "csv", "xlsx", "json"])
@pytest.mark.parametrize("source", ["probes/after", "runs/unjudged.jsonl", "verbatim.jsonl"])
def test_an_export_reads_back_as_the_same_run(source, suffix, cases, cli):
    assert cli("export", cases / source, "-o", f"out.{suffix}").status == 0
    assert flat(judges.load_run(f"out.{suffix}")) == flat(judges.load_run(cases / source))


def test_an_export_has_the_match_and_its_excerpt(cases, cli, workspace):
    cli("export", cases / "probes/story.jsonl", "-o", "out.jsonl")
    rows = {row["id"]: row for row in map(json.loads, (workspace / "out.jsonl").read_text().splitlines())}
    assert [rows["coins"][key] for key in ("match", "excerpt", "culprit")] == ["near", "nine coppers", None]
    assert [rows[id]["culprit"] for id in ("reef", "knot", "flute")] == ["consolidation", "retrieval", "verbalization"]


def test_an_input_is_never_overwritten(write, cli):
    path = write("run.jsonl", [{"id": 1, "score": 1}])
    before = path.read_bytes()
    assert [cli("export", path, "-o", path).status, cli("show", path, "--html", path).status] == [2, 2]
    assert path.read_bytes() == before
