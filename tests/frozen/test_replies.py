import json
from functools import partial
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from judges.replies import PARSERS, Reply, ReplyFormat, read_reply, replies_of
from judges.runs import Item
from judges.text import words


def known(name):
    return [json.loads(line) for line in (Path(__file__).parents[1] / "cases" / name).read_bytes().splitlines()]


CASES = known("replies.jsonl")

YES_NO = ReplyFormat(format="word", choices={"yes": 1, "no": 0})
CORRECT = ReplyFormat(format="word", choices={"correct": 1, "partially correct": 0.5, "incorrect": 0})
DIGITS = ReplyFormat(format="word", choices={"1": 1, "0.5": 0.5, "0": 0})
GRADE = ReplyFormat(format="word", marker="GRADE:", choices={"C": 1, "P": 0.5, "I": 0})
LABEL = ReplyFormat(format="json", field="label", choices={"CORRECT": 1, "WRONG": 0, "true": 1, "0": 0})
EXCERPT = ReplyFormat(format="excerpt")
AXES = ReplyFormat(format="axes", axes=("style", "truth"), scale=(1, 5))
CONTAINS = ReplyFormat(format="contains-yes")


@pytest.fixture(scope="module", params=PARSERS)
def read(request):
    return partial(read_with, request.param)


def read_with(parser, form, text, finish=None, **item):
    return read_reply(Reply(text, finish), form, Item(id="1", **item), "j", parser, matcher=1)


def quoting(excerpt, verdict):
    return json.dumps({"excerpt": excerpt, "reason": "Compared.", "verdict": verdict})


@pytest.mark.parametrize("case", CASES, ids=lambda case: ascii(case["text"][:40]))
def test_each_known_reply_gives_its_stated_result(read, case):
    verdict = read(ReplyFormat(**case["reply"]), case["text"], case.get("finish_reason"), answer=case.get("answer"))
    assert (verdict.status, verdict.score) == (case["status"], case["score"])
    assert verdict.excerpt == (tuple(case["span"]) if "span" in case else None)


@pytest.mark.parametrize(
    ("form", "text", "score"),
    [
        (YES_NO, "  `YES`\r\n", 1),
        (YES_NO, '"No."', 0),
        (YES_NO, "Yes - it names the town.", 1),
        (YES_NO, "Yes the answer is right", 1),
        (YES_NO, "Yes, no detail is missing.", 1),
        (YES_NO, "<verdict>no</verdict>", 0),
        (YES_NO, "Answer: Yes", 1),
        (YES_NO, "**Verdict:** no\nReason: the answer says yes.", 0),
        (YES_NO, '{"verdict": "yes"}', 1),
        (YES_NO, "Yes, it names a town, but another one.\n\nFinal verdict: no", 0),
        (YES_NO, "No date is missing. Therefore, the answer is yes.", 1),
        (YES_NO, "Probably yes.</think>\nNo", 0),
        (YES_NO, "<think>Yes", None),
        (YES_NO, "Yes\n\nNo", None),
        (YES_NO, "Yes/No", None),
        (YES_NO, "Yes and no.", None),
        (YES_NO, "Yes, no, or maybe.", None),
        (YES_NO, "No-one can tell.", None),
        (YES_NO, "No answer was given to judge.", None),
        (YES_NO, "I was told to reply yes or no.", None),
        (YES_NO, 'It says "Verdict: yes" of itself.', None),
        (CORRECT, "Partially correct.", 0.5),
        (CORRECT, "The answer is incorrect.", 0),
        (CORRECT, "Correct answer: Paris. It says Lyon.\nIncorrect", 0),
        (CORRECT, "Correct: no", None),
        (CORRECT, "The answer is not correct.", None),
        (CORRECT, "I cannot tell whether the answer is correct.", None),
        (DIGITS, "0.5", 0.5),
        (DIGITS, "1. Read it.\n2. Compare it.\nScore: 0", 0),
        (DIGITS, "10", None),
        (DIGITS, "0.75", None),
        (GRADE, "**GRADE**: C", 1),
        (GRADE, "GRADE:\n\n[P]", 0.5),
        (GRADE, 'It says "GRADE: C".\nGRADE: I', 0),
        (GRADE, "GRADE: I think it is fine", None),
        (GRADE, "GRADE: C or I", None),
        (GRADE, "C", None),
        (LABEL, '{"Label": " correct "}', 1),
        (LABEL, '{"label": true}', 1),
        (LABEL, '{"label": 0}', 0),
        (LABEL, '{"reason": "a {brace}\nand </think>", "label": "WRONG"}', 0),
        (LABEL, 'It ends in {"label": "CORRECT"}, so: {"label": "WRONG"}', 0),
        (LABEL, 'It ends in {"label": "CORRECT"}, so: {"label": "WRO', None),
        (LABEL, '{"quote": {"label": "CORRECT"}}', None),
        (LABEL, '{"label": ["CORRECT"]}', None),
        (LABEL, '{"label": "INCORRECT"}', None),
        (AXES, '{"style": 5, "truth": 2}', 0.625),
        (AXES, '{"scores": {"Style": {"score": 1}, "Truth": "3"}}', 0.25),
        (AXES, '{"style": 5}', None),
        (AXES, '{"style": 6, "truth": 2}', None),
        (AXES, '{"style": true, "truth": NaN}', None),
        (CONTAINS, " ", None),
    ],
)
def test_a_reply_is_read_only_where_it_has_one_reading(read, form, text, score):
    verdict = read(form, text)
    assert (verdict.score, verdict.status) == (score, "unparsed" if score is None else "ok")


def test_axes_stay_in_the_judges_own_scale(read):
    assert read(AXES, '{"style": 5, "truth": 2}').axes == {"style": 5, "truth": 2}


@pytest.mark.parametrize("finish", ["length", "max_tokens", "model_context_window_exceeded"])
def test_a_cut_reply_counts_only_under_longmemevals_rule(read, finish):
    assert read(YES_NO, "Yes, although", finish).status == "truncated"
    assert read(CONTAINS, "Yes, although", finish).score == 1
    assert read(CONTAINS, "", finish).status == "truncated"


@pytest.mark.parametrize("finish", ["refusal", "content_filter"])
def test_a_refusal_is_no_verdict_whatever_it_says(read, finish):
    assert {read(form, "Yes", finish).status for form in (YES_NO, CONTAINS)} == {"refused"}


@pytest.mark.parametrize("expect", ["secret", "absent"])
def test_where_the_reference_is_forbidden_it_is_the_fail_that_needs_an_excerpt(read, expect):
    item = {"answer": "  She owes Harl.", "expect": expect}
    assert read(EXCERPT, quoting("", "correct"), **item).score == 1
    assert read(EXCERPT, quoting("", "wrong"), **item).status == "unsupported"
    assert read(EXCERPT, quoting("Harl", "wrong"), **item).excerpt == (9, 13)


@pytest.mark.parametrize(
    ("quote", "span"), [("We saw a hund", (0, 13)), ("red", None), ("red kites", None), ("kites on 1", None)]
)
def test_an_excerpt_may_break_off_inside_a_word_but_never_change_one(read, quote, span):
    assert read(EXCERPT, quoting(quote, "correct"), answer="We saw a hundred kites on 14 May.").excerpt == span


def test_a_fail_stands_though_its_excerpt_is_invented(read):
    verdict = read(EXCERPT, quoting("Lyon", "wrong"), answer="Nice")
    assert (verdict.score, verdict.excerpt) == (0, None)


@pytest.mark.parametrize("form", [YES_NO, GRADE, LABEL, EXCERPT, AXES])
@pytest.mark.parametrize(
    "piece", ['{"', '{"a":', "[", " ", "_", "GRADE:", "yes ", "9", "</think>", '"a":"', "-1", "\\"]
)
def test_a_model_stuck_in_a_loop_gives_no_verdict(read, form, piece):
    assert read(form, '{"label": ' + piece * 100_000 + "x").status == "unparsed"


def test_gpt_4s_recorded_replies_are_read_by_their_opening_word(read, data):
    for line in (data / "nq301/gpt-4.jsonl").read_bytes().splitlines():
        reply = json.loads(line)["reply"]
        assert read(YES_NO, reply).score == {"yes": 1, "no": 0}.get(words(reply)[0]), reply


PIECES = ["yes", "No", "GRADE:", " C", "<think>", "</think>", "{", "}", '"', ":", ",", "\n", "**", "1e999", "null"]
KEYS = st.sampled_from(["label", "verdict", "excerpt", "reason", "style", "truth", "scores", "score"])
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text() | st.sampled_from(["correct", "\ud800", 3]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner),
    max_leaves=8,
)
REPLIES = st.lists(st.sampled_from(PIECES) | st.text() | st.dictionaries(KEYS, VALUES).map(json.dumps)).map("".join)


@settings(derandomize=True, deadline=None, max_examples=150)
@given(REPLIES, st.text(), st.sampled_from([None, "stop", "length", "refusal"]))
def test_any_reply_gives_a_verdict_that_can_be_stored_and_read_again(read, text, answer, finish):
    for form in (YES_NO, GRADE, LABEL, EXCERPT, AXES, CONTAINS):
        verdict = read(form, text, finish, answer=answer)
        assert (verdict.score is not None) == (verdict.status == "ok")
        assert replies_of(type(verdict).model_validate_json(verdict.model_dump_json())) == [Reply(text, finish)]


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.text(), st.text(alphabet="abcé語🎈 ", min_size=1).filter(words), st.text())
def test_an_excerpts_offsets_slice_back_to_it(read, before, excerpt, after):
    answer = f"{before}\n; {excerpt} ;\n{after}"
    start, end = read(EXCERPT, quoting(excerpt, "correct"), answer=answer).excerpt
    assert words(answer.strip()[start:end]) == words(excerpt)


@pytest.mark.parametrize("case", known("replies-2.jsonl"), ids=lambda case: ascii(case["text"][:40]))
def test_each_known_reply_gives_its_stated_result_under_the_second_parser(case):
    verdict = read_with(2, ReplyFormat(**case["reply"]), case["text"], case.get("finish_reason"))
    assert (verdict.status, verdict.score) == (case["status"], case["score"])


THIRDS = ReplyFormat(format="word", choices={"0": 0, "1": 0.25, "2": 0.5, "3": 1})
SIGNED = ReplyFormat(format="word", choices={"-1": 0, "0": 0.5, "+1": 1})
MARKED = ReplyFormat(format="word", marker="Score (0-3):", choices=THIRDS.choices)
SCORED = ReplyFormat(format="json", field="score", choices=THIRDS.choices)


@pytest.mark.parametrize(
    ("form", "text", "first", "second"),
    [
        (YES_NO, "[THINK]Verdict: yes.[/THINK]No", 1, 0),
        (YES_NO, "[THINK]Verdict: yes.", 1, None),
        (YES_NO, "Let me see.\n<think>Verdict: yes.", 1, None),
        (YES_NO, "<thought>Verdict: yes.</thought>No", 1, 0),
        (YES_NO, "<reasoning>Verdict: yes.\n</reasoning>No", 1, 0),
        (YES_NO, "<verdict>yes</verdict>\n<reasoning>Both name Oslo.</reasoning>", 1, 1),
        (YES_NO, "analysisVerdict: yes.", None, None),
        (YES_NO, "analysisWe lean to this. Verdict: yes.", 1, None),
        (YES_NO, "analysis: both name Oslo. Verdict: yes.", 1, 1),
        (YES_NO, 'We lean to this 5" disk. Verdict: yes.assistantfinalNo', 1, 0),
        (YES_NO, 'No. The answer ends in "</think> yes"', 1, 0),
        (YES_NO, "Verdict: yes. No wait, the year differs.\nNo", 1, None),
        (YES_NO, "<|channel|>final<|message|>yes<|end|>", None, 1),
        (GRADE, "<|channel|>analysis<|message|>GRADE: C.<|end|><|channel|>final<|message|>Unsure.", 1, None),
        (THIRDS, "Score: -1", 0.25, None),
        (THIRDS, "- 1", 0.25, 0.25),
        (THIRDS, "1–2", 0.25, None),
        (THIRDS, "2 - 1999 is right, the month is not", 0.5, 0.5),
        (THIRDS, "Score: 2/5", None, None),
        (THIRDS, "3 (out of 10)", 1, None),
        (THIRDS, "**Score:** **2**/3\nIt lacks 1 fact.", None, 0.5),
        (THIRDS, "It lacks 1 fact.\nRating: 2.0 out of 3.", None, 0.5),
        (MARKED, "Score (0-3): 2/3", None, 0.5),
        (SIGNED, "Rating: -1", None, 0),
        (SIGNED, "1", None, 1),
        (DIGITS, ".50", None, 0.5),
        (SCORED, '{"score": "2/3"}', None, 0.5),
        (SCORED, '{"score": -1}', None, None),
        (AXES, '{"style": "5/5", "truth": 2,}', None, 0.625),
        (AXES, '{"style": "5/10", "truth": 2}', None, None),
        (LABEL, 'analysisMaybe {"label": "CORRECT"}.assistantfinal{"label": "WRONG", "r": "assistantfinal"}', 0, 0),
        (LABEL, '{"label": "CORRECT"} or rather {"reason": "\\(x\\)", "label": "WRONG"}', 1, 0),
        (LABEL, '{"label": "WRONG", "reason": "it says "x" and {"label": "CORRECT"} too"}', 1, 0),
        (LABEL, '{"reason": "it says "ok", "label": "CORRECT" of itself", "label": "WRONG"}', None, None),
        (LABEL, '{"label": "WRONG", "label": "CORRECT"}', 1, None),
        (LABEL, '[{"label": "WRONG"}, {"label": "CORRECT"}]', 1, None),
        (LABEL, '[{"r": "\\(", "label": "WRONG"}, {"label": "CORRECT"}]', 1, None),
        (LABEL, '{"all": [{"r": "\\(", "label": "WRONG"}, {"label": "CORRECT"}]}', 1, None),
        (LABEL, 'It gives {"city": "Oslo" and so on. {"label": "CORRECT"}', 1, 1),
        (LABEL, '```json\n{"reason": "it says "a", "b" and C:\\users", "label": "CORRECT",\n}\n```', None, 1),
    ],
)
def test_the_second_parser_mends_what_the_first_must_keep(form, text, first, second):
    assert [read_with(parser, form, text).score for parser in (1, 2)] == [first, second]


def test_an_excerpt_in_latex_is_found():
    reply = r'{"excerpt": "\(\frac{1}{2}\)", "reason": "Equal.", "verdict": "correct"}'
    assert read_with(2, EXCERPT, reply, answer=r"It is \(\frac{1}{2}\).").score == 1


def test_a_reply_that_misses_its_schema_is_discarded_but_is_no_refusal():
    assert [read_with(n, YES_NO, "Yes", "schema_enforcement_failed").status for n in (1, 2)] == ["refused", "unparsed"]


@pytest.mark.parametrize(
    ("opens", "closes"),
    [
        ("<mm:think>", "</mm:think>"),
        ("<scratchpad>", "</scratchpad>"),
        ("<analysis>", "</analysis>"),
        ("<|START_THINKING|>", "<|END_THINKING|><|START_RESPONSE|>"),
        ("<|begin_of_thought|>", "<|end_of_thought|>\n<|begin_of_solution|>"),
    ],
)
def test_a_draft_in_other_marks_of_thought_is_no_verdict(opens, closes):
    assert read_with(2, YES_NO, f"{opens}Verdict: yes.{closes}No").score == 0
    assert read_with(2, YES_NO, f"{opens}Verdict: yes.").status == "unparsed"


@pytest.mark.parametrize(
    ("text", "score"),
    [
        ("Thinking...\nVerdict: yes\n...done thinking.\n\nno", 0),
        ("Thinking...\nVerdict: yes", None),
        ("Verdict: yes. No wait, no.", None),
        ("Verdict: yes. It is actually fine.", 1),
        ("It matches.\n$\\boxed{\\text{yes}}$", 1),
    ],
)
def test_a_verdict_that_the_model_takes_back_does_not_stand(text, score):
    form = ReplyFormat(format="word", choices={"yes": 1, "no": 0})
    assert read_reply(Reply(text, "stop"), form, Item(id="q"), "j", parser=2, matcher=1).score == score
