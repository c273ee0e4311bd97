"""What a lead may have to settle: disagreements, and the labels with which one rater takes an item out of a score."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal

from adjudication.labels.collection import Labels
from adjudication.labels.consensus import Consensus
from adjudication.labels.label import SCORES, Label
from adjudication.labels.subject import Subject

DisputeState = Literal["open", "flagged", "undecided", "outvoted", "settled"]


@dataclass(frozen=True)
class Dispute:
    subject: Subject
    state: DisputeState
    """Open while the raters are tied, or one calls the item bad and another gave a verdict. Flagged if it is called
    bad and no rater objects, or by errata. Undecided if all that was said is `unsure` or `not-staged`."""
    labels: list[Label]
    """Each rater's standing decision."""
    verdict: Consensus | None
    history: list[Label]
    """All that was ever said of it, oldest first: changes, withdrawals and settlements too."""
    settlement: Label | None
    overridden: list[Label]
    """The verdicts on the question's other texts, which do not count while this one marks it as bad."""
    axis: str | None = None


def find_dispute(labels: Labels, key: str) -> Dispute | None:
    decisions = [label for label in labels.standing(key) if label.axis is None]
    if not decisions:
        return None
    subject = decisions[0].subject
    votes = labels.people_first([label for label in decisions if not label.settles])
    settlement = next((label for label in reversed(decisions) if label.settles), None)
    verdict, flags = labels.consensus(subject), labels.flags(subject.question_key)
    own = [flag for flag in flags if flag.subject.key == key]
    others = [other for other in labels.keys_of(subject.question_key) if other != key] if own else []
    overridden = [label for other in others for label in labels.standing(other) if label.decision in SCORES]
    state: DisputeState
    if settlement:
        state = "settled"
    elif own:
        flaggers = {flag.rater for flag in own if flag.origin != "errata"}
        objectors = {label.rater for label in (*votes, *overridden) if label.decision not in ("bad-item", "unsure")}
        state = "open" if flaggers and objectors - flaggers - labels.models else "flagged"
    elif flags or verdict is None:
        return None
    elif verdict.tied:
        state = "open"
    elif len({label.decision for label in votes} - {"unsure"}) > 1:
        state = "outvoted"
    elif verdict.score is None:
        state = "undecided"
    else:
        return None
    return Dispute(subject, state, votes, verdict, list(labels.history(key)), settlement, overridden)


def find_disputes(labels: Labels, subjects: Iterable[Subject]) -> list[Dispute]:
    """Those on these subjects, the open ones first. A question may also be marked bad on another run's answer."""
    wanted: dict[str, Subject] = {}
    for subject in subjects:
        wanted[subject.key] = subject
        for key in labels.ever_flagged(subject.question_key):
            wanted.setdefault(key, replace(labels.history(key)[0].subject, id=subject.id))
    found = (replace(one, subject=subject) for key, subject in wanted.items() if (one := find_dispute(labels, key)))
    return sorted(found, key=lambda dispute: dispute.state != "open")
