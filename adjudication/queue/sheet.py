"""The queue's next items as a blind spreadsheet, for a rater who will only use Excel."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

from pydantic import Field

from adjudication.files.layout import (
    AND,
    EMPTY_ANSWER,
    HOW_TO_CHOOSE,
    LEFT_ANSWER,
    OR,
    RIGHT_ANSWER,
    excerpt_heading,
    rubric_heading,
)
from adjudication.files.sheets import ISSUED, issued_cell
from adjudication.labels import rater_name
from adjudication.queue.order import EVERYTHING, Filters
from adjudication.queue.queue import Queue
from adjudication.queue.task import AskedAxis, Choice, Task, has_answers_to_show, instruction
from judges.errors import InputError, JudgesError
from judges.files import check_writable, fold, is_blank, read_table, write_bytes, write_table
from judges.findings import Finding
from judges.result import Result
from judges.runs import Run
from judges.runs.conversation import transcript
from judges.runs.preferences import holds_pairs
from judges.wording import quoted

_SHOWN = (
    *("id", "seed", "target", "conversation", "question", "context", "reference", "requires", "counts as right"),
    *("evidence", "answer"),
)
_ALWAYS = ("id", "question", "reference", "answer")
_SHOWN_OF_PAIRS = ("conversation", "question", "context", "reference", "requires", "evidence", "axis", HOW_TO_CHOOSE)
"""A pair's id may name its systems, so its key alone stands for it."""


class Sheet(Result):
    file: str
    rater: str
    items: int
    without_question: int
    until: datetime
    """When the items go back to the queue, if the sheet has not been imported."""
    again: int = 0
    """How many of the items an earlier sheet of this rater holds too."""
    left_held: int = 0
    """The items of their earlier sheets that are not on this one."""
    findings: list[Finding] = Field(default_factory=list)


def check_sheet(path: Path, inputs: Sequence[str]) -> None:
    """Fails before anything is reserved."""
    if path.suffix.lower() not in (".xlsx", ".csv", ".tsv", ".jsonl"):
        raise InputError("does not name a format.", file=path, fix="End the name in .xlsx, .csv, .tsv or .jsonl.")
    check_writable(path, inputs)
    rows = []
    with suppress(JudgesError):
        rows = read_table(path, ragged=True).rows if path.is_file() else []
    headings = list(rows[0].cells) if rows else []
    to_fill = ["label", *(name for name in headings if rubric_heading(name) in headings)]
    if not all(is_blank(row.cells.get(name)) for row in rows for name in to_fill):
        raise InputError("holds labels, which would be lost.", file=path, fix="Choose another name, or delete it.")


def write_sheet(
    queue: Queue,
    path: Path,
    rater: str,
    number: int,
    *,
    hold: timedelta = timedelta(days=7),
    filters: Filters = EVERYTHING,
    model: bool = False,
) -> Sheet:
    """Reserves the rater's next items and writes them. With `model`, the labels will come back as a model's."""
    rater = rater_name(rater)
    check_sheet(path, [file for run in queue.runs for file in run.source.files])
    if not (filters.rungs or any(map(has_answers_to_show, queue.runs))):
        raise InputError(
            "the answers are not recorded, so there is nothing to label.",
            file=queue.runs[0].location,
            fix=f"Give the file that has them. If this one does, add {answer_mapping(queue.runs[0])}.",
        )
    earlier = set(queue.on_sheets(rater))
    tasks = queue.reserve(rater, number, hold, filters)
    keys = {task.key for task in tasks}
    if not tasks:
        raise InputError(
            f"nothing is left for {rater} to label: every such item is labelled, or on someone's screen or sheet.",
            fix="To see the sheets that are out: judges labels held. For second opinions, raise --overlap.",
        )
    signed = {"rater": rater, "rater_kind": "model"} if model else {"rater": rater}
    signed[ISSUED] = issued_cell(datetime.now(UTC))
    try:
        _write(path, tasks, [{**_row(queue, task), **signed} for task in tasks], list(signed))
    except BaseException:
        queue.release(sorted(keys - earlier), rater)
        raise
    return Sheet(
        file=str(path),
        rater=rater,
        items=len(tasks),
        without_question=sum(not task.question for task in tasks),
        until=datetime.now(UTC) + hold,
        again=len(earlier & keys),
        left_held=len(earlier - keys),
        findings=queue.findings(),
    )


def answer_mapping(run: Run) -> str:
    """The options that say where a file has its answers."""
    return "--map answer_a=PATH --map answer_b=PATH" if holds_pairs(run) else "--map answer=PATH"


def _row(queue: Queue, task: Task) -> dict[str, str]:
    item = queue.reveal(task.key)[0].item
    row = {
        "id": item.id,
        "seed": "" if item.seed is None else str(item.seed),
        "target": "" if task.target == "answer" else task.target,
        "conversation": transcript(item.messages),
        "question": task.question or "",
        "context": task.context or "",
        "reference": OR.join(task.references),
        "requires": AND.join(task.requires),
        "counts as right": _criterion(task),
        "evidence": task.evidence or "",
        "answer": task.text,
        "proposed excerpt": task.text[slice(*task.proposed)] if task.proposed else "",
        "key": task.key,
    }
    return row | _sides(task, task.pair) if task.pair else row


def _sides(task: Task, choice: Choice) -> dict[str, str]:
    blank = EMPTY_ANSWER if task.recorded else ""
    left, right = (task.text[start:end] or blank for start, end in (choice.left, choice.right))
    return {HOW_TO_CHOOSE: task.criterion, "axis": choice.axis or "", LEFT_ANSWER: left, RIGHT_ANSWER: right}


def _criterion(task: Task) -> str:
    if not task.recorded:
        return "The answer is not recorded. Choose unsure."
    return task.criterion if task.asks_main else ""


def _write_pairs(path: Path, rows: Sequence[dict[str, str]], signature: Sequence[str]) -> None:
    shown = [name for name in _SHOWN_OF_PAIRS if any(row[name] for row in rows)]
    columns = [*shown, LEFT_ANSWER, RIGHT_ANSWER, "label", "excerpt", "note", *signature, "key"]
    _write_file(path, columns, [{name: row[name] for name in columns if name in row} for row in rows], [])


def _write(path: Path, tasks: Sequence[Task], rows: Sequence[dict[str, str]], signature: Sequence[str]) -> None:
    if any(task.pair for task in tasks):
        return _write_pairs(path, rows, signature)
    axes = list({axis.name: axis for task in tasks for axis in task.axes}.values())
    asks_main = any(task.asks_main for task in tasks)
    always = _ALWAYS if asks_main else ("id", "question", "answer")
    shown = [name for name in _SHOWN if name in always or any(row[name] for row in rows)]
    rubrics = {rubric_heading(axis.name): instruction(axis) for axis in axes}
    rows = [row | rubrics for row in rows]
    main = ["label", "proposed excerpt", "excerpt", "reason"] if asks_main else []
    graded = [
        heading for axis in axes for heading in (rubric_heading(axis.name), axis.name, excerpt_heading(axis.name))
    ]
    if taken := [
        axis.name for axis in axes if fold(axis.name) in map(fold, (*shown, *main, "note", "rater", "key", ISSUED))
    ]:
        raise InputError(f"the axis {quoted(taken[0])} has the name of one of a sheet's own columns.", fix="Rename it.")
    columns = [*shown, *graded, *main, "note", *signature, "key"]
    return _write_file(path, columns, rows, axes)


def _write_file(path: Path, columns: list[str], rows: Sequence[dict[str, str]], axes: Sequence[AskedAxis]) -> None:
    if path.suffix.lower() == ".xlsx":
        from adjudication.queue.workbook import sheet_bytes

        write_bytes(path, sheet_bytes(columns, rows, axes))
    else:
        write_table(path, columns, rows)
