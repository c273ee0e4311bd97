import pytest

from benchmarks.published import published
from judges.runs import Item, JudgeRecord, Run, Verdict
from judges.scoring import show


def unsupported_passes(run):
    return [finding for finding in show(run).findings if finding.code == "unsupported-passes"]


def all_passed(size, vague, reference="locker {}", **more):
    items = [
        Item(
            id=f"q{n}",
            question="Where is the key?",
            references=[reference.format(n)],
            answer="Somewhere safe." if n < vague else f"In locker {n}.",
            verdicts=[Verdict(judge="j", score=1)],
            **more,
        )
        for n in range(size)
    ]
    return Run(items=items, judges={"j": JudgeRecord(name="j")}, primary="j")


@pytest.mark.parametrize(("size", "vague"), [(30, 12), (1000, 300)])
def test_it_lists_every_pass_that_holds_nothing_of_the_reference(size, vague):
    (finding,) = unsupported_passes(all_passed(size, vague))
    assert (finding.code, finding.items) == ("unsupported-passes", [f"q{n}" for n in range(vague)])


@pytest.mark.parametrize(("size", "vague"), [(0, 0), (4, 4), (100, 12), (1000, 120)])
def test_a_few_are_ordinary(size, vague):
    assert not list(unsupported_passes(all_passed(size, vague)))


@pytest.mark.parametrize(
    "more",
    [
        {"expect": "abstain"},
        {"expect": "secret"},
        {"reference": "The response should be discreet."},
        {"reference": "You did not mention this information."},
    ],
)
def test_items_whose_reference_need_not_be_said_do_not_count(more):
    assert not list(unsupported_passes(all_passed(30, 30, **more)))


@pytest.mark.parametrize(("name", "fires"), [("planted-vague", True), ("gpt-4o-mini-short", False), ("rag", False)])
def test_it_fires_on_planted_answers_and_not_on_ordinary_runs(data, name, fires):
    assert bool(list(unsupported_passes(published(data, name)))) == fires
