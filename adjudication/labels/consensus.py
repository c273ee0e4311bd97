"""People's verdict on one subject."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from adjudication.labels.label import SCORES, Decision, Label, Reason
from judges.stats import mean
from judges.text import Span

_FAILS: tuple[Decision, ...] = ("wrong", "partial")
"""Raters who are split between these still agree that the answer fails."""


@dataclass(frozen=True, slots=True)
class Consensus:
    """The majority's decision, or the mean grade on an axis."""

    decision: Decision | None
    """`None` for a mean grade."""
    score: float | None
    raters: tuple[str, ...] = ()
    model_labelled: bool = False
    """No person has labelled it: this is what raters marked as models said."""
    tied: bool = False
    """The raters are split, and not just on how wrong it is, so it counts as `unsure` until someone settles it."""
    excerpt: str | None = None
    span: Span | None = None
    reason: Reason | None = None
    note: str | None = None


def consensus(labels: Sequence[Label], model_labelled: bool) -> Consensus:
    """What one or more standing labels of one subject and axis, oldest first, add up to."""
    votes = [label for label in labels if label.settles][-1:] or labels
    if any(label.grade is not None for label in votes):
        grade = fmean(label.score for label in votes if label.score is not None)
        return _resting_on(votes, None, round(grade, 12), model_labelled)
    # A rater who is unsure abstains.
    cast: list[Decision | None] = [label.decision for label in votes if label.decision != "unsure"]
    cast = cast or ["unsure"]
    decision, most = Counter(cast).most_common(1)[0]
    if most * 2 <= len(cast):
        fails = [label for label in votes if label.decision in _FAILS]
        if len(fails) * 2 > len(cast):
            score = mean([SCORES[label.decision] for label in fails])
            return _resting_on(fails, max(_FAILS, key=cast.count), score, model_labelled)
        return Consensus("unsure", None, tuple(label.rater for label in votes), model_labelled, tied=True)
    majority = [label for label in votes if label.decision == decision]
    return _resting_on(majority, decision, SCORES.get(decision), model_labelled)


def _resting_on(labels: Sequence[Label], decision: Decision | None, score: float | None, model: bool) -> Consensus:
    quoting = next((label for label in labels if label.excerpt), labels[0])
    return Consensus(
        decision,
        score,
        raters=tuple(label.rater for label in labels),
        model_labelled=model,
        excerpt=quoting.excerpt,
        span=quoting.span,
        reason=next((label.reason for label in labels if label.reason), None),
        note=next((label.note for label in labels if label.note), None),
    )
