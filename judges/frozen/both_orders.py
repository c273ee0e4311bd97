"""Puts a pair to a preference judge in both orders, so that a liking for one position decides nothing."""

from collections.abc import Mapping, Sequence
from typing import Any, Protocol, runtime_checkable

from judges.advice import Command, Step
from judges.errors import InputError
from judges.frozen.votes import over_both_orders
from judges.providers import Request
from judges.replies import Reply
from judges.runs import Item, JudgeRecord, Run, Verdict
from judges.runs.preferences import SHARES, for_the_other_side, holds_pairs, is_mirror, judging_step, swapped


@runtime_checkable
class AsShown(Protocol):
    """A judge's work on an item just as it stands, which for a pair is one order."""

    @property
    def name(self) -> str: ...

    def requests_as_shown(self, item: Item) -> Sequence[Request]: ...

    def decide_as_shown(self, item: Item, replies: Sequence[Reply]) -> Verdict: ...


def is_preference_judge(record: JudgeRecord) -> bool:
    return _is_for_pairs(record.definition or {})


def _is_for_pairs(definition: Mapping[str, Any]) -> bool:
    if definition.get("kind") == "panel":
        return any(map(_is_for_pairs, definition["members"]))
    return definition.get("pairs") is True


def check_suits(record: JudgeRecord, run: Run) -> None:
    """Raises unless a run of pairs has a preference judge, and any other run a judge of one answer."""
    if holds_pairs(run) and not is_preference_judge(record):
        cause = f"holds pairs of answers, but {record.name} judges one answer at a time."
        raise InputError(cause, file=run.location, fix=judging_step())
    if run.items and not holds_pairs(run) and is_preference_judge(record):
        raise InputError(
            f"has one answer to each item, but {record.name} chooses between two.",
            file=run.location,
            fix=Step.run(
                "Pair it with another run that answered the same items",
                Command("pair").plus(run.location, "OTHER_RUN", "-o", "pairs.jsonl"),
            ),
        )


def has_both_answers(item: Item) -> bool:
    """An empty answer is an answer; one that was not recorded is none."""
    return item.rival is not None and item.rival.answer is not None and item.answer is not None


def needs_asking(item: Item) -> bool:
    """Identical answers tie without a call, except in a stress test, which is there to see what the judge says."""
    is_planted = item.rival is not None and item.rival.planted
    return has_both_answers(item) and (is_planted or not is_mirror(item))


def requests_in_both_orders(judge: AsShown, item: Item) -> Sequence[Request]:
    if not needs_asking(item):
        return []
    return [*judge.requests_as_shown(item), *judge.requests_as_shown(swapped(item))]


def decide_in_both_orders(judge: AsShown, item: Item, replies: Sequence[Reply]) -> Verdict:
    if not has_both_answers(item):
        return Verdict(judge=judge.name, status="undecided", reason="Not asked: an answer is not recorded.")
    if not needs_asking(item):
        return Verdict(judge=judge.name, score=SHARES["tie"], reason="Not asked: the two answers are the same.")
    half = len(replies) // 2
    forward = _in_order_shown(judge.decide_as_shown(item, replies[:half]))
    backward = _in_order_shown(judge.decide_as_shown(swapped(item), replies[half:]))
    return over_both_orders([forward, for_the_other_side(backward)], judge.name)


def _in_order_shown(verdict: Verdict) -> Verdict:
    """The repeats or members behind it get no order of their own, or their differences would pass for a flip."""
    return _without_grades(verdict).model_copy(update={"order": "ab"})


def _without_grades(verdict: Verdict) -> Verdict:
    """A grade on a scale speaks of a position, not of an answer, so only the score that it gives is kept."""
    return verdict.model_copy(
        update={"axes": None, "votes": verdict.votes and list(map(_without_grades, verdict.votes))}
    )
