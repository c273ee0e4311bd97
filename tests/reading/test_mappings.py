"""`judges map` shows how a file is read, and remembers it for files of that shape."""

import pytest

import adjudication
import judges
from tests.support.questions import commands_in
from tests.support.runs import rows

OPTIONS = ("--map", "answer=came_back", "--map", "score=stars", "--scale", "1:5")


def week(*stars, **more):
    return [
        {"id": n, "query": f"Where is {n}?", "gold": "Oslo", "came_back": f"In Oslo, at {n}.", "stars": given, **more}
        for n, given in enumerate(stars)
    ]


@pytest.fixture
def saved(cli, write):
    write("judges.toml", "# Ours.\n[axes.tone]  # Keep this.\nscale = [1, 4]\n")
    assert cli("map", write("week1.jsonl", week(5, 1, 5, 5)), *OPTIONS).status == 0


def test_it_shows_every_column_and_saves_nothing_without_options(cli, write, workspace):
    found = cli("map", write("run.jsonl", rows([1, 0], model="m", ms=lambda n: 10.5 * n, lang="en")), "--json").json
    read = {column["path"]: column["read_as"] for column in found["columns"]}
    assert (read["score"], read["model"], read["ms"], read["lang"]) == ("score", "reader", None, "tag")
    assert not (workspace / "judges.toml").exists()


def test_a_mapping_serves_next_weeks_file_in_every_command_and_in_python(saved, cli, write, workspace):
    later = write("week2.jsonl", week(1, 1, 5, 3, latency=2.5))
    assert judges.show(judges.load_run(later)).score == 0.375
    assert cli("compare", "week1.jsonl", later, "--json").json["gap"] == -0.375
    for command in (("show", later), ("compare", "week1.jsonl", later), ("rank", "week1.jsonl", later)):
        assert "Read by the mapping week1 in judges.toml" in cli(*command).text
    assert (workspace / "judges.toml").read_text().startswith("# Ours.\n[axes.tone]  # Keep this.")


def test_it_serves_the_same_columns_in_a_spreadsheet_or_a_folder(saved, write):
    write("runs/a.csv", "ID,Query,Gold,Came back,Stars\n1,Where?,Oslo,In Oslo.,3\n")
    assert judges.show(judges.load_run("runs")).score == 0.5


def test_flags_override_it(saved, cli):
    assert cli("show", "week1.jsonl", "--scale", "0:5", "--json").json["score"] == pytest.approx(0.8)
    assert cli("show", "week1.jsonl", "--map", "score=", "--json").json["score"] is None


def test_it_leaves_other_shapes_and_our_own_files_alone(saved, cli, write):
    assert cli("show", write("other.jsonl", rows([1, 0])), "--json").json["score"] == 0.5
    assert "mapping week1" not in cli("show", write("more.jsonl", week(5, 1, correct=True))).text
    for name in ("flat.csv", "native.json"):
        cli("export", "week1.jsonl", "-o", name)
        assert cli("show", name, "--json").json["score"] == 0.75
        assert cli("map", name, "--scale", "0:9").status == 2


def test_saving_again_changes_the_same_mapping(saved, cli, workspace):
    cli("map", "week1.jsonl", "--scale", "0:5")
    assert (workspace / "judges.toml").read_text().count("columns") == 1
    assert cli("show", "week1.jsonl", "--json").json["score"] == pytest.approx(0.8)


@pytest.mark.parametrize("options", [("--map", "score=nowhere"), ("--where", "id=1"), ("--map", "scor=stars")])
def test_options_that_do_not_work_are_not_saved(cli, write, workspace, options):
    assert cli("map", write("run.jsonl", rows([1, 0])), *options).status == 2
    assert not (workspace / "judges.toml").exists()


def test_nested_items_words_and_a_reference_are_remembered(cli, write):
    def nested(word):
        return {"old": [{"id": "q0", "score": 0}], "new": [{"id": "q0", "said": word}, {"id": "q1", "said": "??"}]}

    write("gold.jsonl", [{"id": f"q{n}", "question": f"Why {n}?", "answer": "Rain."} for n in range(2)])
    options = (
        "--map",
        "items=new",
        "--map",
        "score=said",
        "--verdicts",
        "aye=1,nay=0,??=",
        "--reference",
        "gold.jsonl",
    )
    assert cli("map", write("a.json", nested("aye")), *options).status == 0
    run = judges.load_run(write("b.json", nested("nay")))
    assert [(item.score(run.primary), item.references) for item in run.items] == [(0, ["Rain."]), (None, ["Rain."])]


@pytest.mark.parametrize(
    ("table", "said"),
    [
        ('columns = ["id"]\nscale = [5, 1]', "low to high"),
        ('columns = ["id"]\nmap = {scor = "x"}', "scor is not a field"),
    ],
)
def test_a_faulty_mapping_is_named(cli, write, table, said):
    write("judges.toml", f"[mappings.mine]\n{table}\n")
    outcome = cli("show", write("run.jsonl", rows([1, 0])))
    assert outcome.status == 2 and "mappings.mine" in outcome.text and said in outcome.text


LABELS = "ticket,who,ok\nq0,ann,aye\nq1,ann,nay\n"
FOR_LABELS = ("--map", "id=ticket", "--map", "rater=who", "--map", "label=ok", "--verdicts", "aye=1,nay=0")


def test_a_label_file_takes_the_same_flags(cli, write):
    run, labels = write("run.jsonl", rows([1, 1])), write("labels.csv", LABELS)
    assert cli("audit", run, "--labels", labels, *FOR_LABELS, "--json").json["judges"]["recorded"]["agreement"] == 0.5
    assert cli("labels", "import", labels, "--run", run, *FOR_LABELS, "--json").json["raters"] == ["ann"]


def test_a_label_files_mapping_is_remembered(cli, write):
    assert "as people's labels" in cli("map", write("labels.csv", LABELS), *FOR_LABELS).text
    run = judges.load_run(write("run.jsonl", rows([1, 1])))
    found = adjudication.read_labels(write("more.csv", LABELS.replace("ann", "bo")), [run])
    assert [(label.rater, label.decision) for label in found.labels] == [("bo", "correct"), ("bo", "wrong")]
    assert "mapping labels" in found.notes[0]


@pytest.mark.parametrize(("scores", "offered"), [([1, 1, 1, 1], [1, 0]), ([1, 1, 1, 0], [0.75])])
def test_a_saved_scale_is_not_put_on_passes_and_fails(cli, write, scores, offered):
    cli("map", write("grades.jsonl", rows([5, 1, 4])), "--scale", "1:5")
    outcome = cli("show", write("passes.jsonl", rows(scores)))
    assert outcome.status == 2 and "mapping grades in judges.toml: --scale 1:5" in outcome.text
    assert [cli(*command, "--json").json["score"] for command in commands_in(outcome)] == offered


def test_an_error_under_a_mapping_names_it(saved, cli, write):
    outcome = cli("show", write("week2.jsonl", week(9, 2)))
    assert outcome.status == 2 and "mapping week1 in judges.toml" in outcome.text


def test_saving_again_shows_what_was_replaced(cli, write):
    path = write("run.jsonl", rows([5, 1, 4]))
    assert "It was" not in cli("map", path, "--scale", "1:5").text
    assert "It was: --scale 1:5 It is now: --scale 0:5" in cli("map", path, "--scale", "0:5").text


def test_what_a_flag_overrides_is_not_said_to_be_used(saved, cli):
    said = cli("show", "week1.jsonl", "--scale", "0:5").text
    assert "--map score=stars" in said and "1:5" not in said
    assert "mapping week1" not in cli("show", "week1.jsonl", *OPTIONS).text


def test_a_new_measure_beside_a_mapped_score_is_named(saved, cli, write):
    assert "stars_v2 (mean 2.5)" in cli("show", write("week2.jsonl", week(5, 1, stars_v2=2.5))).text


COMMENTED = """\
# At the top.
[mappings.mine] # Why.
# About the columns.
columns = [
  "id", # The id.
  "question", "reference", "answer", "score", "new_score"]

[mappings.mine.map]
# Use the new one.
score = "new_score" # Since May.

# About the tone.
[axes.tone]
rubric = "Polite?"
"""


def test_saving_keeps_every_comment_in_its_place(cli, write, workspace):
    write("judges.toml", COMMENTED)
    cli("map", write("run.jsonl", rows([1, 0], new_score=1)), "--map", "category=reference", "--drop-reasoning")
    expected = COMMENTED.replace('"new_score"]\n', '"new_score"]\ndrop_reasoning = true\n')
    assert (workspace / "judges.toml").read_text() == expected.replace("May.\n", 'May.\ncategory = "reference"\n')
    cli("map", write("other.jsonl", week(5, 1)), *OPTIONS)
    assert "# About the tone.\n[axes.tone]" in (workspace / "judges.toml").read_text()


COLUMNS = 'columns = ["id", "question", "reference", "answer", "score", "new_score"]'


@pytest.mark.parametrize(
    "settings",
    [
        f'[mappings.mine]\n{COLUMNS}\nscale = [0, 1]\nmap = {{score = "new_score"}}',
        f'[mappings.mine]\n{COLUMNS}\nmap.score = "new_score"\n# The end.\n',
        f'[mappings]\nmine = {{{COLUMNS}, map = {{score = "new_score"}}}}\n',
        f'[mappings.mine]\n{COLUMNS}\n[axes.tone]\nrubric = "Polite?"\n[mappings.mine.map]\nscore = "new_score"\n',
    ],
)
def test_a_mapping_is_changed_however_it_was_written(cli, write, settings):
    write("judges.toml", settings)
    path = write("run.jsonl", rows([1, 0], new_score=1))
    cli("map", path, "--map", "score=score", "--map", "category=reference", "--verdicts", "aye=1", "--drop-reasoning")
    shown = cli("show", path, "--json").json
    assert (shown["score"], len(shown["categories"])) == (0.5, 2) and "aye=1 --drop-reasoning" in str(shown["notes"])


def test_a_label_files_words_are_shown_as_typed(cli, write):
    columns = cli("map", write("labels.csv", LABELS), *FOR_LABELS, "--json").json["columns"]
    assert columns[-1]["example"] == '"aye"'


def test_a_mapping_that_a_label_file_just_misses_is_named(cli, write):
    cli("map", write("labels.csv", LABELS), *FOR_LABELS)
    run, more = write("run.jsonl", rows([1, 1])), write("more.csv", "ticket,who,ok,score\nq0,bo,nay,1\n")
    said = cli("audit", run, "--labels", more).text
    assert "mapping labels in judges.toml is not used, as this file also has score" in said
    assert " ".join(FOR_LABELS) in said
    assert cli("audit", run, "--labels", more, *FOR_LABELS, "--json").json["judges"]["recorded"]["agreement"] == 0


def test_columns_that_a_path_leads_into_are_not_left_out(write):
    run = judges.load_run(write("run.jsonl", rows([1, 1])))
    labels = write("labels.jsonl", [{"task": {"ref": "q0"}, "by": {"name": "cy"}, "said": [{"good": True}]}])
    found = adjudication.read_labels(
        labels, [run], mapping={"id": "task.ref", "rater": "by.name", "label": "said.0.good"}
    )
    assert ([label.decision for label in found.labels], found.notes) == (["correct"], [])
