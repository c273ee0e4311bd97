import pytest

import judges
from judges.runs import JudgeRecord, Verdict
from tests.support.runs import passing, rows


@pytest.fixture
def compare(write, cli):
    def compare(a, b, *options):
        return cli("compare", write("a.json", a), write("b.json", b), "--json", *options)

    return compare


def test_the_test_is_paired(cases, cli):
    result = cli("compare", cases / "runs/paired-a.jsonl", cases / "runs/paired-b.jsonl", "--json").json
    assert [result[key] for key in ("gap", "gained", "lost", "p")] == pytest.approx([0.08, 8, 0, 0.0078125])
    assert 0 < result["interval"][0] < 0.08 < result["interval"][1]


def test_two_summaries_give_a_range_and_no_cause(cases, cli):
    files = [cases / f"summaries/longmemeval-{day}.json" for day in ("0327", "0323")]
    outcome = cli("compare", *files, "--json")
    assert (outcome.json["gap"], outcome.json["cause"], outcome.json["paired"]) == (0.1723, "unknown", 0)
    assert {"unfrozen-judge", "overlap-falls", "impossible-score"} <= outcome.codes
    assert "62.0% to 79.2%" in cli("compare", *files).text


def test_identical_answers_put_the_gap_on_the_judge(compare):
    outcome = compare(
        rows(passing(10, 30), answer="Same.", judge="m"), rows(passing(25, 30), answer=" Same.\n", judge="n")
    )
    assert [outcome.json[key] for key in ("cause", "basis", "judges", "identical_flips")] == [
        "judge",
        "identical",
        "different",
        15,
    ]
    assert {"judge-mismatch", "identical-flips"} <= outcome.codes


def test_equal_model_names_prove_nothing_and_noise_has_no_cause(compare):
    result = compare(rows(passing(10, 30), judge="m"), rows(passing(11, 30), judge="m")).json
    assert (result["judges"], result["cause"]) == ("unknown", "none")


def frozen(write, name, scores, served):
    run = judges.load_run(write(name, rows(scores)))
    verdicts = [Verdict(judge="", score=score, model=served) for score in scores]
    return run.with_verdicts(JudgeRecord(name="j@1", hash="a" * 64), verdicts)


@pytest.mark.parametrize(("served", "sameness"), [("m-1", "same"), ("m-2", "different")])
def test_equal_hashes_are_one_judge_unless_another_model_served(served, sameness, write):
    result = judges.compare(
        frozen(write, "a.json", passing(5, 30), "m-1"), frozen(write, "b.json", passing(25, 30), served)
    )
    assert (result.judges, result.basis == "frozen") == (sameness, sameness == "same")


@pytest.mark.parametrize(("said", "passed", "cause"), [(10, 30, "judge"), (30, 30, "system"), (25, 40, "both")])
def test_one_judge_splits_the_recorded_gap(said, passed, cause, compare):
    b = [
        row | {"score": int(n < passed), "answer": row["answer"] + " Truly."}
        for n, row in enumerate(rows(passing(said, 50)))
    ]
    result = compare(rows(passing(10, 50)), b, "--judge", "verbatim").json
    assert (result["cause"], result["basis"], result["judges"]) == (cause, "rescored", "same")
    parts = [result["split"][part]["value"] for part in ("recorded", "system", "judge")]
    assert parts == pytest.approx([(passed - 10) / 50, (said - 10) / 50, (passed - said) / 50])
    assert result["gap"] == pytest.approx(parts[1])


def test_runs_are_compared_on_what_they_share(compare):
    outcome = compare(rows([1] * 10), rows([0] * 12)[4:])
    assert (outcome.json["paired"], outcome.json["gap"], "item-mismatch" in outcome.codes) == (6, -1, True)


def test_row_numbers_do_not_pair_different_questions(compare):
    items = rows(passing(5, 10))
    renumbered = [row | {"id": f"q{n}"} for n, row in enumerate(reversed(items))]
    assert [compare(items, renumbered).json[key] for key in ("paired", "gained", "lost")] == [10, 0, 0]


def test_runs_with_nothing_in_common_are_refused(compare):
    assert "shares no id or question" in compare(rows([1, 0]), [{"id": "x", "score": 1}]).err


def test_changed_references_and_settings_are_found(compare):
    outcome = compare({"reader": "m", "items": rows([1, 0])}, {"reader": "n", "items": rows([1, 0], reference="x")})
    assert {"reference-mismatch", "config-mismatch", "single-seed"} <= outcome.codes


def test_a_mapping_for_one_run_leaves_the_other_alone(compare):
    odd = [
        {"id": r["id"], "answer": r["reference"], "came_back": r["answer"], "score": r["score"]} for r in rows([1, 0])
    ]
    outcome = compare(odd, rows([1, 0]), "--map", "answer=came_back", "--map", "reference=answer")
    assert (outcome.json["identical_answers"], "reference-mismatch" in outcome.codes) == (2, False)


def test_flipped_items_come_with_their_texts_on_request(compare):
    assert compare(rows([1, 0]), rows([1, 1])).json["flips"] is None
    [flip] = compare(rows([1, 0]), rows([1, 1]), "--flips", "5").json["flips"]
    assert (flip["id"], flip["gained"], flip["b"]["text"][slice(*flip["b"]["excerpt"])]) == ("q1", True, "locker 501")


GATE = {
    "noise": (rows(passing(20, 40)), rows(passing(17, 40)), [], 0),
    "a fall": (rows(passing(20, 40)), rows(passing(14, 40)), [], 1),
    "a gain": (rows(passing(14, 40)), rows(passing(30, 40)), [], 0),
    "more than the largest drop": (rows(passing(20, 40)), rows(passing(17, 40)), ["--max-drop", "5"], 1),
    "just the largest drop": (rows(passing(20, 40)), rows(passing(18, 40)), ["--max-drop", "5"], 0),
    "a lost verdict": (rows([1, 0, 0]), rows([1, 1, None]), [], 1),
    "a dropped item": (rows([1, 0, 0]), rows([1, 1]), [], 1),
    "one category falls": (
        rows(passing(10, 40), category=lambda n: "ab"[n >= 10]),
        rows([0] * 10 + [1] * 30, category=lambda n: "ab"[n >= 10]),
        [],
        1,
    ),
    "one category falls, grouped by a tag": (
        rows(passing(10, 40), category=lambda n: "ab"[n >= 10], Day=1),
        rows([0] * 10 + [1] * 30, category=lambda n: "ab"[n >= 10], Day=1),
        ["--by", "day"],
        1,
    ),
    "a seed without verdicts": (rows([1, 0]), rows([1, 0], seed=1) + rows([None, None], seed=2), [], 1),
    "a dropped secret": (rows([1, None], expect=lambda n: "secret" if n else "answer"), rows([1]), [], 1),
    "a new secret leaks": (rows([1]), rows([1, 1], expect=lambda n: "secret" if n else "answer"), [], 1),
    "one abstention flips": (rows([1, 1, 1], expect="abstain"), rows([1, 1, 0], expect="abstain"), [], 0),
    "a tagged guard": (rows([1, 0, 0], tags=["guard"]), rows([0, 1, 1], tags=["Guard"]), [], 1),
}


@pytest.mark.parametrize("case", GATE)
def test_the_gate(case, compare):
    a, b, options, status = GATE[case]
    outcome = compare(a, b, "--fail-on", "regression", *options)
    assert (outcome.status, "regression" in outcome.codes) == (status, bool(status))


@pytest.mark.parametrize(
    ("a", "b", "start"),
    [
        ([1, 1, None], [None, 1, 1], "B cannot be shown to be as good as A: it lacks 1 verdict"),
        ([None, 1, 1], [1, 1, None], "B cannot be shown to be as good as A: it lacks 1 verdict"),
        ([1] * 20, [None] + [0] * 19, "B is worse than A: the score falls"),
    ],
)
def test_missing_verdicts_close_the_gate_but_make_no_run_worse(a, b, start, compare):
    outcome = compare(rows(a), rows(b), "--fail-on", "regression")
    (message,) = (finding["message"] for finding in outcome.json["findings"] if finding["code"] == "regression")
    assert outcome.status == 1 and message.startswith(start)


def test_a_misspelt_code_is_refused(compare):
    outcome = compare(rows([1]), rows([1]), "--fail-on", "regresion")
    assert (outcome.status, "Did you mean regression?" in outcome.err) == (2, True)


def test_a_gate_that_could_never_close_is_refused(compare, cli):
    assert "--max-drop" in compare({"accuracy": 0.9}, {"accuracy": 0.3}, "--fail-on", "regression").err
    assert cli("compare", "a.json", "b.json", "--fail-on", "regression", "--max-drop", "5").status == 1
    assert cli("show", "a.json", "--fail-on", "regression").status == 2


def test_a_category_that_one_run_lacks_can_be_skipped(compare):
    outcome = compare(rows([1, 0, 1], category=lambda n: "aab"[n]), rows([1, 1], category="a"), "--skip", "b")
    assert (outcome.json["paired"], "item-mismatch" in outcome.codes) == (2, False)
