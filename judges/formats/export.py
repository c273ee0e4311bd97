"""The flat files that `judges export` writes, with what keeps apart the values that a cell would confuse."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from judges.files import Row, Table, is_blank
from judges.files.cells import as_name, as_text, read_score, structured
from judges.formats.format import ReadOptions
from judges.formats.records.chats import read_chat
from judges.formats.records.names import FLAT_FIELDS
from judges.formats.records.rows import read_records
from judges.runs import Run

_ON_THE_VERDICT = ("status", "excerpt", "reason", "match", "f1", "culprit")
_ON_THE_ITEM = ("messages", "answer_recorded", "run")
COLUMNS = (*FLAT_FIELDS, *_ON_THE_VERDICT, *_ON_THE_ITEM)

_MAY_BE_LISTS = ("reference", "requires", "memory", "context")


def recognises(document: object) -> bool:
    return isinstance(document, Table) and {*FLAT_FIELDS, *_ON_THE_VERDICT} <= set(document.columns)


def read(document: Table, options: ReadOptions) -> list[Run]:
    has_answers = not all(is_blank(row.cells.get("answer")) for row in document.rows)
    rows = [Row(row.place, _values(row.cells, document.typed, has_answers)) for row in document.rows]
    columns = [name for name in document.columns if name not in ("excerpt", "match", "f1", "culprit", *_ON_THE_ITEM)]
    table = replace(document, columns=columns, rows=rows, typed=True, order=[])
    paths = {name: name for name in (*FLAT_FIELDS, "reason")} | {"messages": ""}
    runs = read_records(table, paths, options)
    for run in runs:
        for item in run.items if "messages" not in options.mapping else ():
            item.messages = read_chat(structured(item.origin.cells.get("messages")))
        run.source.other_names = sorted({name for item in run.items if (name := as_name(item.origin.cells.get("run")))})
    return runs


def as_cells(row: Mapping[str, Any]) -> dict[str, Any]:
    """For a spreadsheet, in which a list is a cell of JSON. A text that could be taken for one, or for none, is listed."""
    cells = dict(row)
    for name in _MAY_BE_LISTS:
        if isinstance(text := row[name], str) and (is_blank(text) or text.lstrip().startswith("[")):
            cells[name] = [text] if text else "[]"
    return cells


def _values(cells: Mapping[str, Any], typed: bool, has_answers: bool) -> dict[str, Any]:
    values = {name: None if is_blank(cell) else cell for name, cell in cells.items()} if not typed else dict(cells)
    for name in () if typed else _MAY_BE_LISTS:
        if isinstance(listed := structured(values.get(name)), list):
            values[name] = listed
    answer = as_text(cells.get("answer"))
    if is_blank(answer) and not typed:
        # Without the column that says so, a run whose answers are all blank is one that recorded none.
        is_recorded = read_score(cells["answer_recorded"]) if "answer_recorded" in cells else has_answers
        answer = (answer or "") if is_recorded else None
    values.pop("answer", None)
    return values if answer is None else values | {"answer": answer}
