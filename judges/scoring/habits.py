"""What sways a judge of pairs, besides the worth of the answers: their order and their length."""

from collections.abc import Callable, Iterable, Sequence

from judges.result import Figure, Interval, Result
from judges.runs import Item, Run, Verdict
from judges.runs.preferences import (
    Preference,
    changes_with_order,
    in_each_order,
    is_mirror,
    longer_side,
    preferred,
)
from judges.stats import interval_if_grouped, mean, score_interval

_Events = Callable[[Item, Verdict], list[bool]]
"""For each chance that a verdict had to show a habit, whether it did."""


class Habits(Result):
    consistent: float | None = None
    """The share of pairs on which the verdicts in the two orders agree."""
    first: float | None = None
    """The share of decisive verdicts that are for the answer shown first."""
    longer: float | None = None
    """The share of decisive preferences that are for the longer answer, among pairs of unequal length."""
    intervals: dict[str, Interval] = {}
    both_orders: int = 0
    """How many pairs were judged in both orders."""
    one_order: int = 0
    """How many were judged in one only."""


def habits_of(run: Run) -> Habits:
    verdicts = judged_pairs(run)
    shares = {
        "consistent": _share(verdicts, _agrees_with_itself),
        "first": _share(verdicts, lambda _, verdict: for_the_first(verdict)),
        "longer": _share(verdicts, lambda item, verdict: for_the_longer(item, preferred(verdict))),
    }
    both = sum(len(in_each_order(verdict)) > 1 for _, verdict in verdicts)
    return Habits(
        consistent=shares["consistent"].value,
        first=shares["first"].value,
        longer=shares["longer"].value,
        intervals={name: share.interval for name, share in shares.items() if share.interval},
        both_orders=both,
        one_order=sum(len(in_each_order(verdict)) < 2 and not is_mirror(item) for item, verdict in verdicts),
    )


def judged_pairs(run: Run) -> list[tuple[Item, Verdict]]:
    verdicts = ((item, item.verdict(run.primary)) for item in run.items)
    return [(item, verdict) for item, verdict in verdicts if verdict and preferred(verdict)]


def for_the_first(verdict: Verdict) -> list[bool]:
    return [(preferred(vote) == "a") == (vote.order == "ab") for vote in in_each_order(verdict) if _decides(vote)]


def for_the_longer(item: Item, choice: Preference | None) -> list[bool]:
    longer = longer_side(item)
    return [choice == longer] if longer and choice in ("a", "b") else []


def _decides(vote: Verdict) -> bool:
    return preferred(vote) in ("a", "b")


def _agrees_with_itself(_: Item, verdict: Verdict) -> list[bool]:
    return [not changes_with_order(verdict)] if len(in_each_order(verdict)) > 1 else []


def _share(verdicts: Iterable[tuple[Item, Verdict]], events: _Events) -> Figure:
    return share_of([(item, event) for item, verdict in verdicts for event in events(item, verdict)])


def share_of(events: Sequence[tuple[Item, bool]]) -> Figure:
    """Events on one pair, or on the pairs of one group, are not independent."""
    values = [float(event) for _, event in events]
    groups = [item.group or (item.id,) for item, _ in events]
    by_group = interval_if_grouped(values, groups)
    return Figure(value=mean(values), interval=by_group or score_interval(values))
