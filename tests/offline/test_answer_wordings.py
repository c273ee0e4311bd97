"""What the judge must understand, on answers that it was not trained on."""

import pytest

from judges.offline.conclusion import find_conclusion
from judges.offline.judge import verdict
from judges.runs import Item
from tests.support.worded_answers import CASES


@pytest.mark.parametrize("topic", CASES)
def test_the_judge_understands(topic):
    question, reference, right, wrong = CASES[topic]
    verdicts = {
        answer: verdict(Item(id="q", question=question, references=[reference], answer=answer))
        for answer in (*right, *wrong)
    }
    assert {answer: one.probability for answer, one in verdicts.items() if one.score != (answer in right)} == {}


@pytest.mark.parametrize("label", ["Conclusion:", "Answer:", "Final answer", "<answer>"])
def test_a_labelled_result_outranks_the_reasoning_before_it(label):
    answer = f"It may have been Lisbon. {label} Porto."
    assert find_conclusion(answer) == (answer.index(label), True)
