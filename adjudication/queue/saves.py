"""Turns what a rater decided into labels, and takes it back."""

import uuid
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from itertools import groupby, pairwise, takewhile
from statistics import median
from typing import Literal

from adjudication.labels import DECISIONS, REASONS, SCORES, Decision, Label, Labels, Reason
from adjudication.labels.label import Slot
from adjudication.queue.task import Task
from adjudication.storage import Turn
from judges.errors import InputError
from judges.runs import passes
from judges.text import Span
from judges.wording import listing, quoted

_RECENT = 30
_BREAK_SECONDS = 180


Grade = float | Literal["pass", "fail"] | None
"""`None` passes over an axis, which is stored as `unsure` so that the axis's sample goes on."""
Grades = Mapping[str, Grade]

_DECISIONS: dict[Grade, Decision] = {"pass": "correct", "fail": "wrong", None: "unsure"}


@dataclass(frozen=True)
class OwnLabel:
    """All that one rater last said of an item."""

    version: int
    """Grows with each change and undo."""
    stands: bool
    """False if they took it back."""
    decision: Decision | None
    span: Span | None
    proposed: bool
    grades: Grades
    spans: Mapping[str, Span | None]
    """Each axis's excerpt."""
    reason: Reason | None
    note: str | None


@dataclass(frozen=True)
class Undone:
    """What an undo took back."""

    task: Task
    labels: Sequence[Label] = ()
    """Those of the save. There are none if it was a skip."""
    restored: Sequence[Label] = ()
    """The rater's earlier labels of the item, which stand again."""


def own_label(labels: Labels, key: str, rater: str) -> OwnLabel | None:
    history = [label for label in labels.history(key) if label.rater == rater and not label.settles]
    by_axis: dict[str | None, Label] = {}
    said: list[Label] = []
    for _, save in groupby(history, lambda label: (label.batch, label.origin)):
        by_axis |= {label.axis: label for label in save}
        said = [label for label in by_axis.values() if not label.withdrawn] or said
    if not said:
        return None
    first = min(said, key=lambda label: label.axis is not None)
    return OwnLabel(
        version=len(history),
        stands=not all(label.withdrawn for label in by_axis.values()),
        decision=None if first.axis else first.decision,
        span=None if first.axis else first.span,
        proposed=first.proposed or first.axis is not None,
        grades={label.axis: grade_of(label) for label in said if label.axis},
        spans={label.axis: label.span for label in said if label.axis},
        reason=first.reason,
        note=first.note,
    )


def grade_of(label: Label) -> Grade:
    if label.grade is not None or label.score is None:
        return label.grade
    return "pass" if passes(label.score) else "fail"


def checked_labels(task: Task, draft: Label, grades: Grades, spans: Mapping[str, Span | None]) -> list[Label]:
    """A label for the decision and one for each axis. What the rater left out is withdrawn, unless they settle."""
    check_words(task, draft)
    if draft.decision and draft.decision not in SCORES:
        grades = {name: grade for name, grade in grades.items() if grade is not None}
    elif not (task.recorded or draft.settles):
        raise InputError(f"the {task.target} is not recorded, so it cannot be judged.", fix="Choose unsure.")
    _check_grades(task, draft, grades)
    needed = draft.decision in task.needs_excerpt
    span = trimmed(task.text, draft.span) if needed or not draft.proposed else None
    if span is None and needed:
        raise InputError(
            f"{quoted(draft.decision)} needs an excerpt here.", fix=f"Mark the words of the {task.target} that show it."
        )
    blank = Label(draft.subject, draft.rater, settles=draft.settles, origin="review", batch=uuid.uuid4().hex)
    noted = replace(blank, reason=draft.reason, note=(draft.note or "").strip() or None)

    def quoting(span: Span | None) -> Label:
        return replace(noted, span=span, excerpt=span and task.text[slice(*span)])

    def graded(axis: str) -> Label:
        if axis not in grades:
            return replace(blank, axis=axis)
        label, grade = replace(quoting(trimmed(task.text, spans.get(axis))), axis=axis), grades[axis]
        return (
            replace(label, grade=float(grade))
            if isinstance(grade, int | float)
            else replace(label, decision=_DECISIONS[grade])
        )

    labels = [graded(axis.name) for axis in task.axes if axis.name in grades or not draft.settles]
    if draft.decision:
        return [replace(quoting(span), proposed=draft.proposed, decision=draft.decision), *labels]
    return [blank, *labels] if task.asks_main and not draft.settles else labels


def check_words(task: Task, draft: Label) -> None:
    label = "label on a pair" if task.pair else "label"
    for word, allowed, noun in ((draft.decision, task.decisions, label), (draft.reason, REASONS, "reason")):
        if word is not None and word not in allowed:
            raise InputError(f"{quoted(word)} is not a {noun}.", fix=f"Use one of: {', '.join(allowed)}.")


def _check_grades(task: Task, draft: Label, grades: Grades) -> None:
    names = [axis.name for axis in task.axes]
    if unknown := [name for name in grades if name not in names]:
        raise InputError(f"the item has no axis {listing([quoted(name) for name in unknown])}.")
    if not names and draft.decision is None:
        raise InputError("nothing was decided.", fix=f"Use one of: {', '.join(DECISIONS)}.")
    demanded = names if draft.decision in (None, *SCORES) and not draft.settles else []
    if missing := [name for name in demanded if name not in grades] or (
        names if not (grades or draft.decision) else []
    ):
        raise InputError(f"no grade was given for {listing(missing)}.", fix="Grade each axis or pass over it.")
    for axis in task.axes:
        grade, (low, high) = grades.get(axis.name), axis.scale or (0, 1)
        if not (low <= grade <= high if isinstance(grade, int | float) else grade in _DECISIONS):
            allowed = f"a grade from {low:g} to {high:g}" if axis.scale else "pass or fail"
            raise InputError(f"{quoted(grade)} is no label on {axis.name}.", fix=f"Give {allowed}.")


def trimmed(text: str, span: Span | None) -> Span | None:
    if span is None:
        return None
    start, end = span
    if not 0 <= start <= end <= len(text):
        raise InputError(f"the excerpt, from {start} to {end}, lies outside the text.", fix="Mark it again.")
    piece = text[start:end]
    start += len(piece) - len(piece.lstrip())
    return (start, start + len(piece.strip())) if piece.strip() else None


class Saves:
    """One rater's saves and skips in the queue, oldest first."""

    def __init__(self) -> None:
        self._saves: list[list[Label]] = []
        self._undone: set[str] = set()
        self._skips: list[Turn] = []

    def add(self, label: Label) -> None:
        if label.origin == "undo":
            self._undone.add(label.batch)
        elif self._saves and self._saves[-1][0].batch == label.batch:
            self._saves[-1].append(label)
        else:
            self._saves.append([label])

    def add_turn(self, turn: Turn) -> None:
        """Releasing an item takes back its last skip."""
        if turn.kind == "skipped":
            self._skips.append(turn)
        elif turn.kind == "released" and (skips := [skip for skip in self._skips if skip.key == turn.key]):
            self._skips.remove(skips[-1])

    def last_skip(self, keys: Container[str], now: datetime) -> Turn | None:
        """The latest skip of one of these items that has neither lapsed nor been taken back."""
        return next((skip for skip in reversed(self._skips) if skip.key in keys and skip.until > now), None)

    def made_since(self, time: datetime, number: int) -> bool:
        return len(self._saves) >= number and self._saves[-number][0].time > time

    def pace(self) -> float | None:
        """The median seconds between recent saves, breaks aside."""
        times = [save[0].time for save in self._saves[-_RECENT:]]
        gaps = [(later - earlier).total_seconds() for earlier, later in pairwise(times)]
        working = [gap for gap in gaps if 0 <= gap < _BREAK_SECONDS]
        return median(working) if len(working) >= 2 else None

    def last(self, labels: Labels, keys: Container[str]) -> list[Label]:
        """The latest save of one of these subjects that still stands."""
        for save in reversed(self._saves):
            is_wanted = save[0].subject.key in keys or save[0].subject.axis_key in keys
            if is_wanted and save[0].batch not in self._undone and all(map(labels.repeats, save)):
                return save
        return []


def undoing(save: Sequence[Label], labels: Labels) -> list[Label]:
    """New labels that put back what stood before the save."""
    earlier: dict[Slot, Label] = {}
    for key in {label.subject.key for label in save}:
        before = takewhile(lambda label: label.batch != save[0].batch, labels.history(key))
        earlier |= {label.slot: label for label in before}
    restored = (earlier.get(new.slot) or Label(new.subject, new.rater, axis=new.axis) for new in save)
    return [replace(label, origin="undo", batch=save[0].batch, time=datetime.now(UTC)) for label in restored]
