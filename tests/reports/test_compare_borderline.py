"""What `compare` says where its tests differ, or where it cannot know."""

import pytest

from judges import compare, load_run
from judges.runs import JudgeRecord, Verdict
from judges.wording import points_range
from tests.support.runs import rows


def test_five_losses_of_sixty_are_borderline_and_the_gate_decides(cli, write):
    a, b = write("a.jsonl", rows([1] * 60)), write("b.jsonl", rows([0] * 5 + [1] * 55))
    shown = cli("compare", a, b, "--fail-on", "regression")
    assert shown.status == 1 and "within noise" not in shown.text and "beyond noise" not in shown.text
    assert "That is borderline" in shown.text and "it is a regression." in shown.text
    result = cli("compare", a, b, "--json").json
    assert (result["borderline"], result["p_mean"], result["gate"]["p"]) == pytest.approx((True, 0.0625, 0.03125))


@pytest.mark.parametrize("lost", [0, 2, 12])
def test_a_clear_case_is_not_borderline(write, lost):
    a, b = write("a.jsonl", rows([1] * 60)), write("b.jsonl", rows([0] * lost + [1] * (60 - lost)))
    assert not compare(load_run(a), load_run(b)).borderline


def test_a_fallen_category_is_named_beside_a_level_whole(cli, write):
    def run(name, scores):
        return write(name, [row | {"category": "xy"[n // 30]} for n, row in enumerate(rows(scores))])

    shown = cli("compare", run("a.jsonl", [1] * 50 + [0] * 10), run("b.jsonl", [0] * 10 + [1] * 50)).text
    assert "within noise overall, but the regression check finds a fall in x." in shown


def test_a_corrected_p_is_headed_as_such_in_the_demo(cli):
    shown = cli("demo", "--details").text
    assert "sure Holm p" in shown and "nor is the p of overall" in shown


@pytest.mark.parametrize("names", [("recorded", "recorded"), ("kind", "harsh"), ("gpt-4o", "gpt-4o")])
def test_a_judge_confirms_nothing_about_a_run_that_it_never_judged(write, names):
    runs = []
    for name, passing in zip(names, (20, 50), strict=True):
        run = load_run(write(f"{passing}.jsonl", rows([1] * passing + [0] * (60 - passing))))
        run.judges["recorded"] = JudgeRecord(name=name)
        runs.append((run, run.with_verdicts(JudgeRecord(name="j@1", hash="abc"), [Verdict(judge="j", score=1)] * 60)))
    before, rescored = zip(*runs, strict=True)
    result, plain = compare(*rescored, "recorded"), compare(*before)
    assert result.basis != "rescored"
    assert (result.cause, result.basis, result.split) == (plain.cause, plain.basis, plain.split)


def test_without_references_the_gap_is_not_split(data):
    runs = [load_run(next((data / "longmemeval").glob(f"{name}.*"))) for name in ("rag", "rag-timefiltered")]
    result = compare(*runs)
    assert (result.basis, result.cause, result.split.system.value) == ("none", "unknown", None)


def test_rounding_never_hides_which_side_of_zero_a_limit_is_on():
    assert points_range((-0.004, 0.283), 0) == "-0.4 to +28"
    assert points_range((-0.0003, 0.283)) == "-0.03 to +28.3"
