"""A candidate against its parent: on the tune half to choose it, and on the test half to believe it."""

import math
from collections.abc import Hashable, Sequence
from statistics import fmean

from adjudication.halves import asked
from adjudication.tuning.candidates import Contender
from adjudication.tuning.material import Labelled, Material, Verdicts
from adjudication.tuning.results import Candidate, HeldOut, Performance
from judges.frozen import Judge
from judges.replies import replies_of
from judges.rescoring import Settings
from judges.runs.grouping import natural_order
from judges.stats import Difference, mean, mean_difference

SMALLEST_GAIN = 0.03
"""Where the lead is less, the labels needed are those for a gain of this size."""


def weighted_lead(changes: Sequence[float], weights: Sequence[float], questions: Sequence[Hashable]) -> Difference:
    """The mean of changes from -1 to 1, for questions like these. Answers to one question are not independent.

    The imagined gain and loss have the greatest weight: a few labels that stand for many items can miss a loss there.
    """
    usual = fmean(weights)
    scaled = [change * weight / usual for change, weight in zip(changes, weights, strict=True)]
    found = mean_difference(scaled, questions, limit=max(weights) / usual)
    low, high = found.group_interval or found.interval
    return found._replace(interval=(max(-1.0, low), min(1.0, high)))


def scored(contender: Contender, before: Verdicts, after: Verdicts, settings: Settings) -> Candidate:
    changes = [bool(one.agrees(after[one])) - bool(one.agrees(before[one])) for one in after]
    return Candidate(
        name=contender.judge.record.name,
        hash=contender.judge.record.hash or "",
        examples=[one.item.id for one in contender.examples],
        rules=list(contender.rules),
        items=len(after),
        lead=fmean(changes, [one.weight for one in after]) if after else None,
        unjudged=sum(verdict.score is None for verdict in after.values()),
        cost_per_1000=_cost_per_1000(contender.judge, after, settings),
    )


def held_out(test: Material, judges: Sequence[Judge], verdicts: Sequence[Verdicts], settings: Settings) -> HeldOut:
    """`judges` and `verdicts` are the parent's, then the candidate's."""
    before, after = verdicts
    judged = [one for one in before if before[one].score is not None]
    paired = [one for one in judged if after[one].score is not None]

    def changes(labelled: Sequence[Labelled], unjudged: bool = False) -> list[int]:
        outcomes = ((one.agrees(before[one]), one.agrees(after[one])) for one in labelled)
        return [(unjudged if new is None else new) - bool(old) for old, new in outcomes]

    def lead(labelled: Sequence[Labelled], unjudged: bool = False) -> Difference:
        weights, questions = [one.weight for one in labelled], [asked(one.item) for one in labelled]
        return weighted_lead(changes(labelled, unjudged), weights, questions)

    found = lead(paired)
    # A candidate must not gain by giving no verdict on the hard items.
    paired_low, paired_high = found.interval
    low_if_all_missed, _ = lead(judged, unjudged=False).interval
    _, high_if_all_right = lead(judged, unjudged=True).interval
    low, high = min(paired_low, low_if_all_missed), max(paired_high, high_if_all_right)
    sought = max(found.value, SMALLEST_GAIN) if paired_low <= 0 and high >= SMALLEST_GAIN else None
    parent, candidate = (_performance(test, *side, paired, settings) for side in zip(judges, verdicts, strict=True))
    return HeldOut(
        items=parent.items,
        before=parent.agreement or 0.0,
        after=candidate.agreement or 0.0,
        lead=found.value,
        interval=(low, high),
        beyond_noise=low > 0,
        gained=changes(paired).count(1),
        lost=changes(paired).count(-1),
        needed=labels_needed(found, sought, parent.items) if sought else None,
        sought=sought,
        parent=parent,
        candidate=candidate,
    )


def labels_needed(found: Difference, sought: float, items: int) -> int:
    """To show the gain four times in five. Half of all new labels fall in the test half."""
    more = 2 * items * max(0.1, (found.detectable / sought) ** 2 - 1)
    step = 10 ** max(1, len(str(int(more))) - 2)
    return int(math.ceil(more / step) * step)


def _performance(
    test: Material, judge: Judge, verdicts: Verdicts, paired: Sequence[Labelled], settings: Settings
) -> Performance:
    from adjudication.auditing.agreement import agreement

    frame = test.frame.iloc[[one.row for one in paired if one.row is not None]].assign(
        judge=[verdicts[one].score or 0.0 for one in paired], category=[one.item.category or "" for one in paired]
    )
    names = sorted(set(frame["category"]) - {""}, key=natural_order)
    usages = [verdict.usage for verdict in verdicts.values() if verdict.usage]
    tokens = mean([usage.input_tokens + usage.output_tokens for usage in usages])
    return Performance(
        **dict(agreement(frame)),
        name=judge.record.name,
        categories={name: agreement(frame[frame["category"] == name]) for name in names},
        unjudged=sum(verdict.score is None for verdict in verdicts.values()),
        cost_per_1000=_cost_per_1000(judge, verdicts, settings),
        tokens=None if tokens is None else round(tokens),
    )


def _cost_per_1000(judge: Judge, verdicts: Verdicts, settings: Settings) -> float | None:
    costs = [
        settings.budget.cost(request, reply, batch=settings.batch)
        for one, verdict in verdicts.items()
        for request, reply in zip(judge.requests(one.item), replies_of(verdict), strict=False)
    ]
    return None if None in costs or not verdicts else 1000 * math.fsum(filter(None, costs)) / len(verdicts)
