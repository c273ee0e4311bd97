"""The checks on the scores that a file states."""

from collections.abc import Iterator

from judges.findings import Finding
from judges.runs import Run, Stated, passes
from judges.runs.pairing import mean_score
from judges.scoring.scores import ScoredRun, Scores
from judges.wording import listing, percent


def _fits(stated: Stated, score: float) -> bool:
    """Whether the score gives the stated figure when it is rounded, or cut, to that many decimals."""
    if stated.score is None:
        return True
    # JSON drops trailing zeros, so 0.8 more likely stands for 0.80 than for anything from 0.75 up.
    unit = 10.0 ** -min(6, max(2, 6 if stated.decimals is None else stated.decimals))
    return -unit / 2 - 1e-12 <= score - stated.score < unit - 1e-12


def headline_mismatch(scored: ScoredRun) -> Iterator[Finding]:
    run, scores = scored.run, scored.scores
    summary = run.summary
    if not summary or not run.items or scores.score is None:
        return
    if any((verdict := item.verdict(run.primary)) and verdict.status == "edited" for item in run.items):
        return  # That is the cause, and has a finding of its own.
    differing = [
        f"{name} ({percent(stated.score)} against {percent(part.score)})"
        for name, stated in summary.categories.items()
        if (part := scores.categories.get(name)) and part.score is not None and not _fits(stated, part.score)
    ]
    if not _fits(summary, scores.score):
        message = f"The file states {percent(summary.score)}, but its items give {percent(scores.score)}."
        message += _explanation(run, summary, scores)
    elif differing:
        message = f"The stated scores are not what the items give for {listing(differing, 3)}."
    else:
        return
    is_partial = (summary.items or 0) > len(run.items)
    step = "Find the other items before you quote either." if is_partial else "Quote the score that the items give."
    yield Finding(code="headline-mismatch", message=message, next_step=step)


def _explanation(run: Run, summary: Stated, scores: Scores) -> str:
    judged = [score for repeats in run.by_id().values() if (score := mean_score(repeats, run.primary)) is not None]
    readings = {
        "is the mean over categories": scores.macro,
        "counts unjudged items as failed": min(scores.bounds) if scores.bounds else None,
        "counts each item as a pass or a fail": sum(map(passes, judged)) / len(judged),
    }
    for reading, score in readings.items():
        if score is not None and _fits(summary, score):
            return f" The stated figure {reading}."
    if summary.items and summary.items != scores.items:
        return f" It speaks of {summary.items:,} items and holds {scores.items:,}."
    return ""


def impossible_score(scored: ScoredRun) -> Iterator[Finding]:
    run = scored.run
    if run.items or not run.summary:
        return
    parts = {**run.summary.categories, "the whole": run.summary}
    impossible = [
        f"{stated.score:g} of {stated.items:,} for {name}{_counts_that_fit(stated, stated.items)}"
        for name, stated in parts.items()
        if stated.items and stated.decimals is not None and stated.score and _passes(stated, stated.items) is None
    ]
    if impossible:
        yield Finding(
            code="impossible-score",
            message=f"No count of passes gives {'; or '.join(impossible)}.",
            next_step="Unless it gives partial credit or averages several runs, some verdicts were dropped. Ask for "
            "the items.",
        )


def _passes(stated: Stated, size: int) -> int | None:
    nearest = round((stated.score or 0) * size)
    return next((passed for passed in (nearest, nearest + 1) if _fits(stated, passed / size)), None)


def _counts_that_fit(stated: Stated, size: int) -> str:
    smaller = range(size - 1, max(0, size - 2000), -1)
    fitting = [f"{passed} of {total}" for total in smaller if (passed := _passes(stated, total)) is not None]
    return f" ({' or '.join(fitting[:2])} would)" if fitting else ""
