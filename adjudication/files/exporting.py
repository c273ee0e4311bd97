"""Writes labels as a long table, which `read_labels` reads back."""

import json
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from pydantic import Field

from adjudication.halves import Half, half_of
from adjudication.labels import TARGETS, Label, Labels, PlacedLabels, Subjects
from adjudication.labels.subject import Given
from judges.errors import InputError
from judges.files import fold, read_table, write_table
from judges.files.cells import as_name
from judges.findings import Finding
from judges.result import Result
from judges.runs import Run

_COLUMNS = ("id", "rater", "label", "seed", "axis", "excerpt", "reason", "note", "target", "start", "end")
_ON_AN_AXIS: dict[str | None, str] = {"correct": "pass", "wrong": "fail"}
_FURTHER = ("time", "rater_kind", "role", "run", "question", "answer", "key", "given")
LABEL_COLUMNS = _COLUMNS + _FURTHER


class Exported(Result):
    file: str
    labels: int
    model_labelled: int
    findings: list[Finding] = Field(default_factory=list)


def export_labels(
    labels: Labels, path: str | Path, *, runs: Sequence[Run] = (), history: bool = False, half: Half | None = None
) -> Exported:
    """Writes the labels that stand, or all that were ever given; with `runs`, only those on their items."""
    placed = labels.on(runs)
    chosen = _on_runs(placed, runs, history) if runs else list(labels) if history else _standing(labels)
    if axis := runs[0].source.axis if runs else None:
        chosen = [label for label in chosen if fold(label.axis or "") == fold(axis)]
    chosen = [label for label in chosen if half in (None, half_of(label.subject))]
    _check_nothing_is_lost(Path(path), [*labels, *placed])
    rows = (_row(label, label.rater in labels.models) for label in chosen)
    write_table(Path(path), LABEL_COLUMNS, rows, inputs=[file for run in runs for file in run.source.files])
    models = sum(label.rater in labels.models for label in chosen)
    return Exported(file=str(path), labels=len(chosen), model_labelled=models, findings=placed.findings())


def standing_rows(labels: Labels) -> list[dict[str, Any]]:
    """What an export with no runs writes."""
    return [_row(label, label.rater in labels.models) for label in _standing(labels)]


def _on_runs(labels: PlacedLabels, runs: Sequence[Run], history: bool) -> list[Label]:
    subjects = [own.of(item, target) for own in map(Subjects, runs) for item in own.run.items for target in TARGETS]
    keys = {subject.key for subject in subjects}
    axis_keys = {subject.axis_key for subject in subjects}
    questions = {subject.question_key for subject in subjects}
    return [
        label
        for label in (labels if history else labels.all_standing())
        if label.key in (axis_keys if label.axis else keys)
        or (label.decision == "bad-item" and label.subject.question_key in questions)
    ]


def _standing(labels: Labels) -> list[Label]:
    """With no runs to place them on. A key of version 1 may stand for several items, so such labels go by place.

    A withdrawal is kept where the label that it may take back stands under another key.
    """
    latest: dict[object, Label] = {}
    for label in labels:
        latest.pop(_place(label), None)
        slot = label.slot if label.subject.given else _place(label)
        latest.pop(slot, None)
        latest[slot] = label
    given = [label for label in latest.values() if not label.withdrawn]
    slots, places = {label.slot for label in given}, set(map(_place, given))
    return [one for one in latest.values() if not one.withdrawn or one.slot in slots or _place(one) in places]


def _place(label: Label) -> tuple[object, ...]:
    subject = label.subject
    where = subject.run, subject.id, subject.seed, subject.target, subject.question, subject.answer
    return *where, label.rater, label.axis, label.settles


def _recorded(given: Given) -> dict[str, Any]:
    return {name: value for name, value in asdict(given).items() if value}


def _check_nothing_is_lost(path: Path, labels: Iterable[Label]) -> None:
    """Only an earlier export may be replaced, and only if the store has all that is in it."""
    if not path.is_file() or not path.stat().st_size:
        return

    def said(row: Mapping[str, Any]) -> tuple[str | None, ...]:
        return tuple(as_name(row.get(name)) for name in ("id", "rater", "axis", "label", "note", "time"))

    known = {said(_row(label, False)) for label in labels}
    with suppress(InputError):
        if all(said(row.cells) in known for row in read_table(path).rows):
            return
    raise InputError(
        "holds rows that are not in the store, and writing over it would lose them.",
        file=path,
        fix="Choose another name, or delete it.",
    )


def _said(label: Label) -> str | float:
    if label.decision in ("left", "right"):
        b_is_left = bool(label.subject.given and label.subject.given.b_is_left)
        return "b" if (label.decision == "left") == b_is_left else "a"
    if label.decision:
        return (label.axis and _ON_AN_AXIS.get(label.decision)) or label.decision
    if label.grade is None:
        return "withdrawn"
    return int(label.grade) if label.grade.is_integer() else label.grade


def _row(label: Label, model: bool) -> dict[str, Any]:
    subject = label.subject
    start, end = label.span or (None, None)
    return {
        **{name: getattr(subject, name) for name in ("id", "seed", "target", "run", "question", "answer")},
        "key": label.key,
        "given": subject.given and json.dumps(_recorded(subject.given), ensure_ascii=False),
        **{name: getattr(label, name) for name in ("rater", "axis", "excerpt", "reason", "note")},
        "label": _said(label),
        "start": start,
        "end": end,
        "time": label.time.isoformat(),
        "rater_kind": "model" if model else "person",
        "role": "settles" if label.settles else "errata" if label.origin == "errata" else None,
    }
