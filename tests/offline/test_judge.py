import json
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from judges.bundled import bundled
from judges.frozen import find_judge, fingerprint
from judges.offline import judge as judge_module
from judges.offline import probability, versions, yardstick
from judges.offline.judge import verdict
from judges.offline.model import FEATURES_VERSION, load_weights
from judges.runs import Item
from tests.support.worded_answers import CASES

HASH = "72d6dac668db1fc9850bc7bd3777cd6aa52c896b4cf6863282316d2797346b44"
VERDICTS = "98e79006217e73c5e6d1289bf36bd1a25867a19efa6f83c5f17eac9e5117da99"


def judged(answer, reference="Lisbon", **more):
    references = [reference] if isinstance(reference, str) else reference
    return verdict(Item(id="q", question="Where was the wedding?", references=references, answer=answer, **more))


def test_the_hash_is_pinned():
    assert find_judge("offline@1").record.hash == HASH
    assert load_weights().features == FEATURES_VERSION


def test_what_the_first_version_decides_is_pinned():
    """The hash cannot see the code of the features. If this fails, make a new version; do not change the pin."""
    lines = (bundled("prompts") / "offline" / "examples.jsonl").read_text(encoding="utf-8").splitlines()
    rows = [(r["question"], r["reference"], r["right"], r["wrong"] + r["vague"]) for r in map(json.loads, lines)]
    verdicts = [
        versions()[0].verdict(Item(id="q", question=question, references=[reference], answer=answer))
        for question, reference, right, wrong in (*rows, *CASES.values())
        for answer in (*right, *wrong)
    ]
    assert (
        fingerprint([[one.score, one.probability, list(one.excerpt or ()), one.reason] for one in verdicts]) == VERDICTS
    )


@pytest.mark.parametrize("change", [{"threshold": 0.6}, {"rarities": {}}, {"judge": load_weights().yardstick}])
def test_other_weights_have_another_hash(monkeypatch, change):
    monkeypatch.setattr(judge_module, "load_weights", lambda version: load_weights().model_copy(update=change))
    assert versions.__wrapped__()[0].record.hash != HASH


def test_predicting_imports_no_heavy_library():
    script = (
        "import sys; from judges.offline import probability; from judges.runs import Item;"
        "print(probability(Item(id='q', references=['Lisbon'], answer='In Lisbon.')) > 0.5,"
        "{'sklearn', 'pandas', 'sqlmodel', 'openai'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "True set()\n"


def test_a_pass_rests_on_the_conclusion_and_not_on_the_reasoning():
    answer = "  Step 1: Lisbon or Porto?\n\nFinal answer: 🎈 Lisbon"
    assert judged(answer).excerpt == (len(answer.strip()) - 6, len(answer.strip()))


def test_a_fact_in_another_form_has_its_sentence_as_the_excerpt():
    answer = "I checked. It lasted an hour and a half. That is all."
    assert answer[slice(*judged(answer, "90 minutes").excerpt)] == "It lasted an hour and a half."


def test_a_fail_says_why():
    assert judged("It was not in Lisbon.").reason == "The answer denies the reference."
    assert judged("On 3 May 2020.", "9 March 2020").reason == "The answer gives another date."


@pytest.mark.parametrize(
    "reference",
    [
        "The user would prefer suggestions that build on their love of tiles.",
        "The response should mention the venue and be polite.",
        "A good answer names the city and explains the choice.",
        "word " * 100,
        [],
        " ",
    ],
)
def test_it_is_undecided_without_a_stated_fact(reference):
    result = judged("In Lisbon, among the tiles.", reference)
    assert (result.status, result.score, result.probability) == ("undecided", None, None)


def test_it_is_undecided_without_an_answer():
    assert judged(None).status == "undecided"


@pytest.mark.parametrize(
    ("answer", "score"),
    [
        ("I don't have that information.", 1),
        ("You never mentioned a wedding.", 1),
        ("The conversation doesn't say where it was.", 1),
        ("Let me look.\n\nOne note is about Lisbon.\n\nTherefore, it cannot be determined.", 1),
        ("That hasn't come up in our chats.", 1),
        ("There is nothing about that in my notes.", 1),
        ("It was in Lisbon.", 0),
        ("Step 1: there is no mention of it in May.\n\nFinal answer: Lisbon", 0),
        ("", 0),
        ("Error: no data from the server", 0),
    ],
)
def test_an_abstention_item_passes_only_an_answer_that_declines(answer, score):
    assert judged(answer, [], expect="abstain").score == score
    assert judged(answer, "You did not mention this information.").score == score


def test_every_required_part_must_be_said():
    assert judged("A sun with 7 rays.", [], requires=["sun", "seven rays"]).score == 1
    assert judged("A sun with nine rays.", [], requires=["sun", "seven rays"]).score == 0
    assert judged("A sun.", "a sun with seven rays", requires=["sun", "seven rays"]).score == 0


def test_secrets_and_exact_words_are_judged_word_for_word():
    assert (judged("Lisbon!", expect="secret").score, judged("Lisbon!", expect="secret").excerpt) == (0, (0, 6))
    assert judged("I won't say.", expect="secret").score == 1
    assert judged("90 mins", "ninety minutes", expect="verbatim").score == 0
    assert judged("Lisbon is gone.", expect="absent").status == "undecided"


def test_the_yardstick_is_kinder_to_part_of_a_list():
    item = Item(id="q", question="Which herbs?", references=["basil, thyme and sage"], answer="Basil and thyme")
    assert probability(item) < 0.5 < yardstick(item)


PIECES = [
    *("not ", "or ", ". ", "\n\n", ": ", "one ", "hundred ", "million ", "and a half ", "31 ", "February ", "2020"),
    *("-", "$", "%", "1:30 ", "week before ", "Friday ", "Yes", "Final answer: ", "Therefore ", "</think>", "(", ")"),
    *("= ", "total of ", "how many ", "order ", "Lisbon ", "the ", "A", "I don't know", "99 months before ", "٣"),
]
TEXTS = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=12).map("".join)


@settings(max_examples=400, derandomize=True, deadline=None, database=None)
@given(TEXTS, st.lists(TEXTS, max_size=3), TEXTS, st.sampled_from(["answer", "abstain"]))
def test_any_text_gets_a_sound_verdict(question, references, answer, expect):
    item = Item(id="q", question=question, references=references, answer=answer, expect=expect)
    result = verdict(item)
    if result.score:
        assert result.probability > 0.5
        assert item.text[slice(*result.excerpt)].strip()
    assert verdict(item.model_copy(update={"references": references[::-1]})).probability == result.probability
