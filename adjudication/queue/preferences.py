"""Turns a rater's choice between two answers into a label."""

import uuid
from dataclasses import replace

from adjudication.labels import PREFERENCES, Label, Labels
from adjudication.queue.saves import Grades, OwnLabel, check_words, trimmed
from adjudication.queue.task import AskedPair, Task
from judges.errors import InputError
from judges.files import fold


def checked_preference(task: Task, choice: AskedPair, draft: Label, grades: Grades) -> Label:
    """It answers the task's one question, and leaves the rater's labels on other axes as they are."""
    check_words(task, draft)
    if grades or draft.decision is None:
        raise InputError("a pair takes a choice, and no grades.", fix=f"Use one of: {', '.join(task.decisions)}.")
    if draft.decision in PREFERENCES and not task.recorded:
        raise InputError("the two answers are not both recorded, so they cannot be compared.", fix="Choose unsure.")
    if draft.decision not in task.open_decisions():
        raise InputError("the two answers are the same, so neither is better.", fix="Choose tie.")
    span = None if draft.proposed else trimmed(task.text, draft.span)
    if span and not choice.holds(span):
        raise InputError("the excerpt does not lie within one answer.", fix="Mark it again.")
    return replace(
        draft,
        axis=None if draft.decision == "bad-item" else choice.axis,
        span=span,
        excerpt=span and task.text[slice(*span)],
        proposed=False,
        note=(draft.note or "").strip() or None,
        origin="review",
        batch=uuid.uuid4().hex,
    )


def own_preference(labels: Labels, key: str, rater: str, choice: AskedPair) -> OwnLabel | None:
    """What the rater last said to the task's question, or that they marked the item as bad."""
    history = [label for label in labels.history(key) if label.rater == rater and not label.settles]
    said = [
        label
        for label in history
        if not label.withdrawn and (fold(label.axis or "") == fold(choice.axis or "") or label.decision == "bad-item")
    ]
    if not said:
        return None
    last = next(filter(labels.stands, reversed(said)), said[-1])
    return OwnLabel(
        version=len(history),
        stands=labels.stands(last),
        decision=last.decision,
        span=last.span,
        proposed=False,
        grades={},
        spans={},
        reason=last.reason,
        note=last.note,
    )
