"""What harnesses and people write down that is no verdict, no answer or no Unicode."""

import pytest

import adjudication
import judges
from judges.runs.answers import final_part, is_failed_answer
from judges.text import is_error_message
from tests.support.six_facts import PLAIN, plus


def marked(**marks):
    """The third item, which has a zero, bears the marks."""
    return [row | marks if row["id"] == "q2" else row for row in PLAIN]


@pytest.mark.parametrize(
    "marks",
    [
        {"judge_failed": True},
        {"judge_error": "HTTP 500"},
        {"judge": {"parse_error": True}},
        {"judged": False},
        {"judge_status": "api_error"},
        {"reason": "Failed to parse the scoring response."},
        {"explanation": "Judge error: no reply"},
        {"reasoning": "Error: request timed out"},
        {"error": "Grading failed after 3 tries"},
    ],
)
def test_a_zero_on_a_failed_call_is_no_verdict(marks, write):
    scores = judges.show(judges.load_run(write("run.json", marked(**marks))))
    [finding] = [finding for finding in scores.findings if finding.code == "failed-verdicts"]
    assert (scores.judged, scores.score, finding.items) == (5, 0.8, ["q2"])
    assert "80.0%; as written it is 66.7%" in finding.message


@pytest.mark.parametrize(
    "marks",
    [
        {"judge_failed": False},
        {"reason": "Failed to mention the cello."},
        {"reason": "The model failed to parse the date."},
        {"reason": "Error: it names the wrong instrument."},
        {"reason": "Error: request timed out", "answer": ""},
        {"reason": "ask_timeout"},
        {"error": "The system timed out"},
        {"judge_error_type": "wrong fact"},
    ],
)
def test_other_zeros_stand(marks, write):
    assert judges.show(judges.load_run(write("run.json", marked(**marks)))).judged == 6


def test_a_failed_judge_leaves_word_overlap_alone(write):
    path = write("run.json", plus(marked(judge_failed=True), exact_match=0))
    assert judges.show(judges.load_run(path, mapping={"score": "exact_match"})).judged == 6


def test_a_failed_calls_zero_may_lie_below_the_scale(write):
    run = judges.load_run(write("run.csv", "id,score,judge_failed\n1,5,False\n2,0,True\n3,1,False\n"), scale=(1, 5))
    assert [item.score(run.primary) for item in run.items] == [1, None, 0]


def test_a_missing_vote_is_named(write, cli):
    path = write("run.csv", "id,judge_01,judge_02,judge_03\n1,,1,0\n2,,0,0\n3,1,1,1\n")
    assert "judge_01 has no verdict on 2 items" in cli("show", path).text


@pytest.mark.parametrize(
    "tag", ["[AGENT_ERROR]", "[harness error: exit 1]", "<run-failed>", "RUNNER_TIMEOUT:", "__error__"]
)
def test_an_error_tag_and_its_log_is_an_error_answer(tag, write, cli):
    answer = f"{tag} step 3: looking for the cello\nkilled"
    assert not is_error_message(answer)  # The frozen matcher keeps its verdicts.
    assert "error-answers" in cli("show", write("run.json", marked(answer=answer)), "--json").codes


@pytest.mark.parametrize("answer", ["The error was a typo.", "[1] Failed banks include two.", "Failure is an option."])
def test_talk_of_errors_is_none(answer):
    assert not is_failed_answer(answer)


@pytest.mark.parametrize(
    ("answer", "final"),
    [
        ("<think>Lisbon?</think>\nNo idea.", "No idea."),
        ("Lisbon?</think>No idea.", "No idea."),
        ("[THINK]Lisbon?[/THINK]No idea.", "No idea."),
        ("analysisCould be Lisbon.assistantfinalNo idea.", "No idea."),
        ("<|channel|>analysis<|message|>Lisbon?<|end|><|channel|>final<|message|>No idea.<|return|>", "No idea."),
        ("<think>Lisbon, or", ""),
        ("Analysis shows it is Lisbon.", None),
        ("It ends with `</think>`.", None),
    ],
)
def test_the_final_part_of_an_answer(answer, final):
    assert final_part(answer) == final


def test_reasoning_is_reported_and_can_be_dropped(write, cli):
    path = write("run.json", plus(PLAIN, answer=lambda r: f"<think>Maybe {r['reference']}.</think>I do not know."))
    whole, final = (cli("show", path, "--judge", "verbatim", "--json", *more) for more in ([], ["--drop-reasoning"]))
    assert (whole.json["score"], "reasoning-in-answers" in whole.codes) == (1, True)
    assert (final.json["score"], "reasoning-in-answers" in final.codes) == (0, False)


def test_a_frozen_verdict_goes_with_the_reasoning_that_it_saw(write, cli):
    path = write("run.json", marked(answer="<think>the cello?</think>Drums."))
    cli("rescore", path, "--judge", "verbatim", "-o", "judged.json")
    assert judges.show(judges.load_run("judged.json", drop_reasoning=True)).judged == 5


@pytest.mark.parametrize(
    ("encoding", "answer"),
    [
        ("cp1251", "Кот спит на диване"),
        ("gbk", "红色自行车"),
        ("shift_jis", "猫の名前はタマです"),
        ("mac_roman", "Müller"),
        ("mac_roman", "Zoé habite à Genève"),
        ("cp1252", "Zoé habite à Genève"),
        ("cp1252", "It’s “fine” – £20"),
    ],
)
def test_an_old_encoding_is_detected_and_named(encoding, answer, write):
    run = judges.load_run(write("run.csv", f"id,question,answer,score\n1,What is it?,{answer},1\n".encode(encoding)))
    assert (run.items[0].answer, "--encoding" in run.source.notes[-1]) == (answer, True)


def test_a_given_encoding_is_no_guess_and_leaves_unicode_alone(write, cli):
    for encoding in ("koi8-r", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32"):
        run = judges.load_run(write("run.csv", "id,answer,score\n1,Я,1\n".encode(encoding)), encoding="koi8-r")
        assert (run.items[0].answer, run.source.notes) == ("Я", [])
    assert "--encoding" in cli("show", "run.csv", "--encoding", "base64").err


def test_nothing_in_a_label_file_vanishes_unmentioned(write):
    run = judges.load_run(write("run.json", PLAIN))
    path = write("labels.csv", "id,ann,bo,cy\nq0,correct,ok,1\nq1,wrong,nope,error\nq2,none,x,0\n")
    notes = " ".join(adjudication.read_labels(path, [run]).notes)
    assert 'the column bo ("ok", "nope", "x")' in notes
    assert '2 cells with no label: "none" and "error"' in notes
