"""The flat files that `judges export` writes, and that read back as the same run."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from pydantic import ValidationError

from judges.errors import InputError
from judges.files import Row, Table, is_blank
from judges.files.cells import as_name, as_text, read_score, structured
from judges.formats.format import ReadOptions
from judges.formats.records.chats import read_chat
from judges.formats.records.names import FLAT_FIELDS
from judges.formats.records.rows import read_records
from judges.formats.records.tools import as_object, rows_of
from judges.runs import Axis, Run

_ON_THE_VERDICT = ("status", "excerpt", "reason", "match", "f1", "culprit")
_ON_THE_ITEM = ("messages", "answer_recorded", "run", "score_axis", "axis_scales")
COLUMNS = (*FLAT_FIELDS, *_ON_THE_VERDICT, *_ON_THE_ITEM)

_MAY_BE_LISTS = ("reference", "requires", "memory", "context")


def recognises(document: object) -> bool:
    return any({*FLAT_FIELDS, *_ON_THE_VERDICT} <= row.cells.keys() for row in rows_of(document, 1))


def read(document: Any, options: ReadOptions) -> list[Run]:
    written = rows_of(document)
    table = document if isinstance(document, Table) else Table(list(written[0].cells), written, typed=True)
    has_answers = not all(is_blank(row.cells.get("answer")) for row in written)
    rows = [Row(row.place, _values(row.cells, table.typed, has_answers)) for row in written]
    filled = {name for row in rows for name, value in row.cells.items() if value is not None}
    paths = {name: name if name in filled else "" for name in (*FLAT_FIELDS, "reason", "messages")}
    runs = read_records(replace(table, rows=rows, typed=True), paths, options)
    # The turns were cut at their answer when they were first read, and must not be cut again.
    whole_rows = {id(row.cells): whole.cells for row, whole in zip(rows, written, strict=True)}
    for run in runs:
        cells = [whole_rows[id(item.origin.cells)] for item in run.items]
        for item, own in zip(run.items, cells, strict=True):
            item.messages = [] if options.mapping.get("messages") == "" else read_chat(structured(own.get("messages")))
        if any(item.messages for item in run.items):
            run.source.mapping["messages"] = "messages"
        known = _known_axes(cells[0].get("axis_scales"), options) if cells else {}
        axis = next(filter(None, (as_name(own.get("score_axis")) for own in cells)), None)
        if run.judge and axis:
            run.judge.axis = Axis(name=axis, better=known[axis].better if axis in known else None)
            run.judge.main = False
        elif run.judge:
            run.judge.graded = known
        run.source.other_names = sorted({name for own in cells if (name := as_name(own.get("run")))})
    return runs


def _known_axes(cell: Any, options: ReadOptions) -> dict[str, Axis]:
    try:
        return {name: Axis(name=name, **as_object(own)) for name, own in as_object(structured(cell)).items()}
    except (ValidationError, TypeError):
        cause = "the cell under axis_scales has been changed since the export, and cannot be read."
        raise InputError(cause, file=options.file, fix="Put it back, or delete the column.") from None


def as_cells(row: Mapping[str, Any]) -> dict[str, Any]:
    """A row for a spreadsheet, where a list is a cell of JSON.

    A text that is blank or looks like a list is wrapped in a list, so that it reads back unchanged.
    """
    cells = dict(row)
    for name in _MAY_BE_LISTS:
        if isinstance(text := row[name], str) and (is_blank(text) or text.lstrip().startswith("[")):
            cells[name] = [text] if text else "[]"
    return cells


def _values(cells: Mapping[str, Any], typed: bool, has_answers: bool) -> dict[str, Any]:
    values = {name: None if is_blank(cell) else cell for name, cell in cells.items()} if not typed else dict(cells)
    if not typed:
        for name in _MAY_BE_LISTS:
            if isinstance(listed := structured(values.get(name)), list):
                values[name] = listed
    answer = as_text(cells.get("answer"))
    if is_blank(answer) and not typed:
        # Without the column that says so, a run whose answers are all blank is one that recorded none.
        is_recorded = read_score(cells["answer_recorded"]) if "answer_recorded" in cells else has_answers
        answer = (answer or "") if is_recorded else None
    for name in ("answer", *_ON_THE_ITEM):
        values.pop(name, None)
    return values if answer is None else values | {"answer": answer}
