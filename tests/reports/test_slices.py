import pytest

from judges import load_run, save_run
from judges.frozen.prompt import fill
from judges.runs.grouping import natural_order
from tests.support.runs import passing, rows


@pytest.fixture
def run(write):
    """Of 120 items the first 60 pass. No column but `level` would be kept as a tag unasked."""
    tags = {
        "level": lambda n: ("easy", "Hard", None)[n % 3],
        "turn": lambda n: n,
        "heat": lambda n: (0.25, 0.5, 1.0)[n % 3],
        "meta": lambda n: {"room": "ab"[n // 60]},
        "when": lambda n: f"2025-{n // 10 + 1:02}-01",
        "question_type": lambda n: "xy"[n % 2],
        "tags": lambda n: ["long"] if n < 10 else [],
    }
    return write("run.json", {"accuracy": 0.5, "results": rows(passing(60, 120), **tags)})


@pytest.mark.parametrize(
    ("clauses", "items", "score"),
    [
        (["level=easy,hard"], 80, 0.5),
        (["level!=easy"], 80, 0.5),
        (["level="], 40, 0.5),
        (["turn>=50", "turn<70"], 20, 0.5),
        (["turn<=59"], 60, 1),
        (["turn>59"], 60, 0),
        (["heat=1"], 40, 0.5),
        (["Heat = .25"], 40, 0.5),
        (["room=a"], 60, 1),
        (["meta.room!=a"], 60, 0),
        (["when>=2025-06-01"], 70, 1 / 7),
        (["category=x"], 60, 0.5),
        (["question_type=x"], 60, 0.5),
        (["tags=long"], 10, 1),
        (["long=true"], 10, 1),
        (["id=q1,q100"], 2, 0.5),
        (["score=0"], 60, 0),
        (["match=verbatim"], 60, 1),
    ],
)
def test_where_takes_any_field_or_tag(cli, run, clauses, items, score):
    shown = cli("show", run, *(word for clause in clauses for word in ("--where", clause)), "--json")
    assert (shown.json["items"], shown.json["score"]) == (items, pytest.approx(score))
    assert "headline-mismatch" not in shown.codes


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--where", "turn"], "Keep the quotes"),
        (["--where", "turn=>5"], "is not a condition"),
        (["--where", "turn>many"], "does not compare with a number"),
        (["--where", "level>1"], "level has none"),
        (["--where", "levle=easy"], "The items have level"),
        (["--where", "level!=esay"], 'no item has "esay" as its level'),
        (["--where", "turn>5", "--where", "turn<5"], "has no item where turn>5 and turn<5"),
        (["--by", "turn:45,10"], "gives no ranges"),
        (["--by", "level:1"], "which is not a number"),
        (["--judge", "offline", "--judge", "verbatim"], "--judge takes one value"),
        (["--scale=0:1", "--scale", "0:5"], "--scale takes one value"),
        (["--map", "answer=answer", "--map", "answer=question"], "--map is given twice for answer"),
    ],
)
def test_a_slip_is_refused(cli, run, options, words):
    outcome = cli("show", run, *options)
    assert outcome.status == 2
    assert words in outcome.text


def test_a_subcommand_refuses_a_repeated_option_too(cli):
    assert "--output takes one value" in cli("labels", "export", "-o", "a.csv", "--output", "b.csv").text


def test_a_slice_says_that_it_is_one(cli, run):
    text = cli("show", run, "--where", "turn<30").text
    assert "Only the items where turn<30." in text
    assert "keeps 30 of 120 items" in text
    assert "--where 'turn<30' --judge offline" in text


def test_a_stated_score_stays_with_the_whole(run, cli, cases):
    assert load_run(run).summary.score == 0.5
    assert load_run(run, where=["turn<30"]).summary is None
    outcome = cli("rank", run, cases / "summaries/task-boundary.csv", "--where", "turn<30")
    assert outcome.status == 2
    assert "cannot slice it" in outcome.text


def test_other_commands_take_the_slice(cli, run, write):
    other = write("other.jsonl", rows(passing(30, 120), turn=lambda n: n))
    assert cli("compare", run, other, "--where", "turn<60", "--json").json["gap"] == -0.5
    assert cli("export", run, "--where", "turn<7", "-o", "part.csv", "--json").json["rows"] == 7
    assert cli("rescore", run, "--where", "turn<9", "--judge", "verbatim", "-o", "r.json", "--json").json["items"] == 9
    assert "9 verdicts recomputed" in cli("verify", "r.json", "--where", "turn<3").text


def test_by_repeats_for_a_two_way_table(cli, run):
    options = "--by", "turn:9,59", "--by", "heat"
    found = cli("show", run, *options, "--json").json
    assert found["by"] == "turn × heat"
    assert [(name, part["items"]) for name, part in found["categories"].items()][:4] == [
        ("up to 9 × 0.25", 4),
        ("up to 9 × 0.5", 3),
        ("up to 9 × 1", 3),
        ("over 9 to 59 × 0.25", 16),
    ]
    assert "over 59 0.0% (20) 0.0% (20) 0.0% (20)" in cli("show", run, *options).text


def test_numbers_and_ranges_come_in_their_order():
    names = ["-10", "-2", "0.25", "0.5", "up to 2", "over 2 to 10", "over 10", "day 2", "day 10"]
    assert sorted(names, key=natural_order, reverse=True) == names[::-1]


def test_with_no_score_every_unread_column_is_named(cli, write):
    items = [{"id": n, "answer": "a kite", "reference": "kite", "mood": "calm", "wait_ms": n * 1.5} for n in range(4)]
    text = cli("show", write("run.jsonl", items)).text
    assert "To read it from one of mood and wait_ms, add --map score=PATH" in text
    assert "Tags, for --by and --where: mood" in text


def test_a_slice_changes_no_request(run, tmp_path):
    whole, part = load_run(run), load_run(run, where=["turn<1"], keys=["heat"])
    save_run(part, tmp_path / "native.json")
    saved = load_run(tmp_path / "native.json", where=["heat=0.25"])
    assert len({fill("{{tags}}", one.items[0], " OR ") for one in (whole, part, saved)}) == 1


def test_items_that_b_has_outside_its_slice_are_no_regression(cli, write):
    paths = [write(f"{right}.jsonl", rows(passing(right, 30))) for right in (10, 25)]
    found = cli("compare", *paths, "--where", "score=0", "--json")
    assert "regression" not in found.codes
    [mismatch] = [one for one in found.json["findings"] if one["code"] == "item-mismatch"]
    assert "--where keeps 15 items in one run and not in the other" in mismatch["next_step"]
    short = write("short.jsonl", rows(passing(10, 20)))
    assert "regression" in cli("compare", paths[0], short, "--where", "score=0", "--json").codes


def test_compare_and_rank_cross_two_keys(cli, write):
    tags = {"x": lambda n: "ab"[n // 4], "y": lambda n: "cd"[n % 2]}
    paths = [write(f"r{right}.jsonl", rows(passing(right, 8), **tags)) for right in (3, 8)]
    assert "a & +0.0 (2) & +50.0 (2)" in cli("compare", *paths, "--by", "x", "--by", "y", "--latex").text
    assert r"a & 100.0\% (2) & 50.0\% (2)" in cli("rank", *paths, "--by", "x", "--by", "y", "--latex").text
