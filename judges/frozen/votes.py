"""Sums up a judge's repeats, a panel's members or the two orders of a pair in one verdict that keeps them all."""

import math
from collections.abc import Iterator, Sequence

from judges.runs import FAILED_CALLS, Status, Usage, Verdict, passes
from judges.runs.preferences import SHARES, from_both_orders, preferred


def single_votes(verdict: Verdict) -> Iterator[Verdict]:
    """The verdicts of single calls and rules that this one rests on; itself, if it sums up none."""
    if not verdict.votes:
        yield verdict
    for vote in verdict.votes or ():
        yield from single_votes(vote)


def mean_of(votes: Sequence[Verdict], judge: str) -> Verdict:
    """The mean of the votes that were given. An error will be tried again, so the mean waits for it."""
    scores = [vote.score for vote in votes if vote.score is not None]
    if not scores or any(vote.status == "error" for vote in votes):
        return _without_score(votes, judge)
    return _summing_up(votes, judge, "ok", math.fsum(scores) / len(scores))


def majority_of(votes: Sequence[Verdict], judge: str) -> Verdict:
    """The majority, provided that the failed calls could not have changed it; the mean of graded scores."""
    if any(single.axes or single.score not in (None, 0, 1) for vote in votes for single in single_votes(vote)):
        return mean_of(votes, judge)
    scores = [vote.score for vote in votes if vote.score is not None]
    lead = sum(passes(score) for score in scores) - sum(passes(1 - score) for score in scores)
    if abs(lead) > sum(vote.status in FAILED_CALLS for vote in votes):
        return _summing_up(votes, judge, "ok", float(lead > 0))
    return _without_score(votes, judge)


def most_preferred(votes: Sequence[Verdict], judge: str) -> Verdict:
    """The answer that more votes prefer, or a tie, provided that the failed calls could not have changed that."""
    choices = [preferred(vote) for vote in votes]
    lead, failed = choices.count("b") - choices.count("a"), choices.count(None)
    if failed and abs(lead) <= failed:
        return _without_score(votes, judge)
    if lead == 0:
        return _summing_up(votes, judge, "ok", SHARES["tie"])
    return _summing_up(votes, judge, "ok", SHARES["b" if lead > 0 else "a"])


def over_both_orders(votes: Sequence[Verdict], judge: str) -> Verdict:
    if any(vote.status != "ok" for vote in votes):
        return _without_score(votes, judge)
    verdict = from_both_orders(judge, votes)
    if len(set(map(preferred, votes))) > 1:
        verdict.reason = "The verdict changed with the order of the answers, so it is a tie."
    return verdict.model_copy(update={"model": _served(votes), "usage": _total_usage(votes)})


def _without_score(votes: Sequence[Verdict], judge: str) -> Verdict:
    failures = [vote.status for vote in votes if vote.status in FAILED_CALLS]
    if "error" in failures:
        return _summing_up(votes, judge, "error", None)
    return _summing_up(votes, judge, failures[0] if failures else "undecided", None)


def _summing_up(votes: Sequence[Verdict], judge: str, status: Status, score: float | None) -> Verdict:
    alike = [vote for vote in votes if vote.status == status]
    # The reason and the excerpt are those of the vote nearest to the outcome, preferring one that has an excerpt.
    nearest = min(alike, key=lambda vote: (abs((vote.score or 0) - (score or 0)), not vote.excerpt), default=None)
    return Verdict(
        judge=judge,
        status=status,
        score=score,
        axes=_mean_axes(alike),
        excerpt=nearest.excerpt if nearest else None,
        reason=nearest.reason if nearest else "The votes are tied.",
        model=_served(votes),
        usage=_total_usage(votes),
        votes=list(votes),
    )


def _mean_axes(votes: Sequence[Verdict]) -> dict[str, float] | None:
    graded = [vote.axes or {} for vote in votes]
    shared = [axis for axis in graded[0] if all(axis in axes for axes in graded)] if graded else []
    return {axis: math.fsum(axes[axis] for axes in graded) / len(graded) for axis in shared} or None


def _served(votes: Sequence[Verdict]) -> str | None:
    """The models that answered. None while a call is missing, or the item would seem to have had another judge."""
    singles = [single for vote in votes for single in single_votes(vote)]
    if any(single.status == "error" for single in singles):
        return None
    return " + ".join(sorted({single.model for single in singles if single.model})) or None


def _total_usage(votes: Sequence[Verdict]) -> Usage | None:
    usages = [vote.usage for vote in votes if vote.usage]
    if not usages:
        return None
    return Usage(
        input_tokens=sum(usage.input_tokens for usage in usages),
        output_tokens=sum(usage.output_tokens for usage in usages),
    )
