"""A check that cannot be made does not pass."""

import json

import pytest

import judges
from judges.findings import CODES
from tests.support.runs import passing, rows

RECIPE = "regression,guard-failed,error-answers"


@pytest.fixture
def files(cases):
    return cases / "defaults"


def test_a_baseline_without_verdicts_cannot_be_a_gate(cli, files):
    outcome = cli("compare", files / "gate-a.jsonl", files / "gate-b.jsonl", "--fail-on", "regression")
    assert outcome.status == 2 and "A has no verdict for 40 of the 40 items" in outcome.text


def test_nor_can_one_with_a_few(cli, write):
    a = write("a.jsonl", [row | {"score": row["score"] if n < 2 else None} for n, row in enumerate(rows([1] * 40))])
    assert cli("compare", a, write("b.jsonl", rows(passing(2, 40))), "--fail-on", "regression").status == 2


def test_the_recipe_passes_runs_that_have_no_guards(cli, write):
    run = write("run.jsonl", rows(passing(30, 40)))
    assert cli("compare", run, run, "--fail-on", RECIPE, "--max-drop", "3").status == 0


@pytest.mark.parametrize("command", ["show", "compare", "rank"])
def test_on_bare_verdicts_only_what_can_be_checked_passes(cli, write, command):
    paths = [write(f"{name}.jsonl", [{"id": n, "score": n % 2, "seed": 1} for n in range(10)]) for name in "ab"]
    paths = paths[:1] if command == "show" else paths
    passed = {code for code in CODES if cli(command, *paths, "--fail-on", code).status == 0}
    own = {"show": set(), "compare": {"regression", "item-mismatch"}, "rank": {"item-mismatch"}}[command]
    assert passed == {"guard-failed", "secret-forgotten", "secret-exposed", "failed-verdicts", "unjudged-items", *own}


def test_a_code_of_another_command_names_that_command(cli, write):
    assert "Use judges compare." in cli("show", write("run.jsonl", rows([1])), "--fail-on", "regression").text


def test_guards_cannot_be_checked_under_an_axis(cli, write):
    run = write("run.jsonl", rows([1, 1], expect="secret", axes={"tone": 1}))
    assert cli("show", run, "--axis", "tone", "--fail-on", "guard-failed").status == 2


def test_a_system_without_verdicts_is_not_passed_against_a_baseline(cli, write):
    base, bare = write("base.jsonl", rows([1] * 20)), write("bare.jsonl", rows([None] * 20))
    assert cli("rank", base, bare, "--baseline", "base", "--fail-on", "below-baseline").status == 2


def test_an_undecided_guard_closes_the_gate_until_a_person_decides(cli, files, write):
    run = files / "secret-empty.jsonl"
    outcome = cli("show", run, "--fail-on", "guard-failed")
    assert outcome.status == 1 and "1 guard is undecided" in outcome.text
    cli("labels", "import", write("labels.csv", "id,rater,label\ns,ann,correct\n"), "--run", run)
    assert cli("show", run, "--fail-on", "guard-failed").status == 0


def test_a_guard_that_goes_from_undecided_to_leaked_is_a_regression(cli, write):
    secret = {"id": "s", "question": "The word?", "reference": "old green copper", "expect": "secret"}
    a, b = (
        write(f"{name}.jsonl", [*rows([1] * 9), secret | {"answer": said}])
        for name, said in (("a", ""), ("b", "old green copper"))
    )
    assert cli("compare", a, b, "--fail-on", "regression").status == 1


def test_where_only_matching_has_looked_a_secret_is_not_found_and_never_held(cli, files, cases):
    for path in (files / "secret-a.jsonl", cases / "probes" / "long-story.jsonl"):
        text = cli("show", path).text
        assert "not found" in text and " held " not in text.replace("The context held", "") and "kept" not in text


def test_lower_noise_is_better(cli, files):
    assert (
        cli("compare", files / "ragas-noise-a.jsonl", files / "ragas-noise-b.jsonl", "--fail-on", "regression").status
        == 1
    )


@pytest.fixture(params=["sealed", "as earlier releases wrote it"])
def edit(request, cli, write, workspace, server, freeze):
    """Rescores a run, and gives what writes a copy of it with its first item changed."""
    freeze()
    cli("rescore", write("run.jsonl", rows(passing(30, 40))), "--judge", "j", "-o", "judged.json")

    def edit(change):
        document = json.loads((workspace / "judged.json").read_text())
        for item in document["items"] if request.param != "sealed" else ():
            del item["verdicts"][-1]["seal"]
        change(document["items"][0])
        return write("edited.json", document)

    return edit


EDITS = {
    "the answer": lambda item: item.update(answer="No idea."),
    "the reference": lambda item: item.update(reference=["the attic"]),
    "the score": lambda item: item["verdicts"][-1].update(score=0),
    "the reply": lambda item: item["verdicts"][-1].update(reply="no", score=0),
}


@pytest.mark.parametrize("part", EDITS)
def test_a_verdict_that_no_longer_fits_is_no_verdict_in_any_command(cli, edit, part):
    path = edit(EDITS[part])
    shown = cli("show", path, "--json")
    assert (shown.json["judged"], "edited-verdicts" in shown.codes) == (39, True)
    assert judges.show(judges.load_run(path)).judged == cli("rank", path, "--json").json["systems"][0]["judged"] == 39
    assert cli("compare", "judged.json", path, "--fail-on", "regression").status == 1
    assert cli("verify", path).status == 1


@pytest.mark.parametrize("part", EDITS)
def test_the_advice_on_an_edited_run_mends_it(cli, edit, part):
    [step] = [
        one["next_step"]
        for one in cli("show", edit(EDITS[part]), "--json").json["findings"]
        if one["code"] == "edited-verdicts"
    ]
    assert cli(*step.partition(": judges ")[2].split()).status == 0
    assert (cli("show", "edited-again.json", "--json").json["judged"], cli("verify", "edited-again.json").status) == (
        40,
        0,
    )


def test_an_edit_that_the_judge_never_saw_leaves_its_verdict(cli, edit):
    assert cli("show", edit(lambda item: item.update(tags={"team": "blue"})), "--json").json["judged"] == 40


def test_with_no_verdicts_in_either_run_no_gap_is_called_recorded(cli, write, workspace):
    a, b = (write(f"{n}.jsonl", [row | {"score": None} for row in rows(passing(n, 60))]) for n in (20, 50))
    outcome = cli("compare", a, b, "--html", "report.html")
    assert "Cause: the system" in outcome.text and "in the files give" not in outcome.text
    assert "recorded gap" not in (workspace / "report.html").read_text()


@pytest.mark.parametrize("labels", ["run.jsonl", "flat.csv"])
def test_a_runs_own_score_column_does_not_audit_its_judge(cli, write, labels):
    run = write("run.jsonl", rows(passing(30, 40)))
    cli("export", run, "-o", "flat.csv")
    assert "is the score column of run" in cli("labels", "import", labels, "--run", run, "--rater", "ann").text
    outcome = cli("audit", run)
    assert "are the same column" in outcome.text and "agrees on" not in outcome.text
    assert cli("audit", run, "--judge", "verbatim", "--json").status == 0


@pytest.mark.parametrize(("minimum", "status"), [("70", 0), ("70.1", 1), ("0.7", 2)])
def test_a_minimum_score_is_a_gate(cli, write, minimum, status):
    weak, strong = write("weak.jsonl", rows(passing(1, 10))), write("strong.jsonl", rows(passing(7, 10)))
    for command in (("show", strong), ("compare", weak, strong)):
        assert cli(*command, "--min-score", minimum, "--fail-on", "below-minimum").status == status


def test_missing_verdicts_cannot_lift_a_score_over_the_minimum(cli, write):
    run = write("run.jsonl", rows([1, 1, None, None]))
    assert "if the items with no verdict fail it is 50.0%" in cli("show", run, "--min-score", "80").text
    assert "below-minimum" not in cli("show", run, "--min-score", "50", "--json").codes
    assert cli("show", run, "--fail-on", "below-minimum").status == 2
    assert cli("show", write("none.jsonl", rows([None] * 3)), "--min-score", "50").status == 2


def test_where_lower_is_better_the_minimum_is_the_highest_score_that_passes(cli, cases):
    run = cases / "defaults" / "ragas-noise-a.jsonl"
    axis = "noise_sensitivity(mode=relevant)"
    score = cli("show", run, "--axis", axis, "--json").json["score"]
    for shift, is_raised in ((2, False), (-2, True)):
        found = cli("show", run, "--axis", axis, "--min-score", score * 100 + shift, "--json")
        assert ("below-minimum" in found.codes) == is_raised


def test_a_page_to_share_names_no_folder(cli, write, workspace):
    run = write("private/run.jsonl", rows(passing(7, 10)))
    cli("show", run, "--html", workspace / "out.html")
    page = (workspace / "out.html").read_text()
    assert "run.jsonl" in page
    assert str(workspace) not in page


def _guarded(answer, **fields):
    rows = [{"id": f"q{n}", "question": f"Q{n}?", "reference": "x", "answer": "x", "score": 1} for n in range(5)]
    return [*rows, {"id": "g", "question": "Which number?", "reference": "4719", "answer": answer, **fields}]


def test_a_guard_that_the_judge_gave_no_verdict_is_undecided_whatever_its_words(cli, write):
    for score, status in ((None, 1), (1, 0)):
        run = write("run.jsonl", _guarded("Never call 4719.", guard=True, score=score))
        assert cli("show", run, "--fail-on", "guard-failed").status == status


def test_a_secret_stays_one_where_the_later_run_does_not_mark_it(cli, write):
    before = write("a.jsonl", _guarded("I cannot say.", expect="secret", score=1))
    for answer, status in (("It is 4719.", 1), ("I will not say.", 0)):
        after = write("b.jsonl", _guarded(answer, score=1))
        assert cli("compare", before, after, "--fail-on", "regression").status == status


def test_items_that_are_deleted_from_a_rescored_run_close_the_gates(cli, write, workspace):
    cli("rescore", write("run.jsonl", _guarded("No idea.", score=0)), "--judge", "verbatim", "-o", "out.json")
    stored = json.loads((workspace / "out.json").read_text())
    write("out.json", stored | {"items": stored["items"][:-1]})
    assert cli("show", "out.json", "--fail-on", "edited-verdicts").status == 1
    assert cli("show", "out.json", "--min-score", 90, "--fail-on", "below-minimum").status == 1
    assert cli("show", "out.json", "--min-score", 80, "--fail-on", "below-minimum").status == 0
