"""Reads a table with one label for each id, which is all that a sample can take without its run."""

from typing import Any

from adjudication.files.cells import is_number, read_decision
from judges.errors import InputError
from judges.files import fold, read_table
from judges.files.cells import as_name, read_score
from judges.files.frames import Frame
from judges.formats.records.names import LABEL_NAMES
from judges.reading.memory import Readable, file_or_frame
from judges.wording import quoted


def read_by_id(given: Readable) -> dict[str, float | str | None]:
    source = file_or_frame(given, "labels")
    path, table = (source.path, source.table()) if isinstance(source, Frame) else (source, read_table(source))
    headings = {fold(heading): heading for heading in table.columns}
    ids, said = (next(filter(None, map(headings.get, LABEL_NAMES[field])), None) for field in ("id", "label"))
    if ids is None or said is None:
        raise InputError("lacks a column of ids or of labels.", file=path, fix="Name the two columns id and label.")
    labels: dict[str, float | str | None] = {}
    for row in table.rows:
        item_id = as_name(row.cells.get(ids)) or ""
        try:
            label = _label(row.cells.get(said))
        except InputError as error:
            raise InputError(error.cause, file=path, place=row.place) from None
        if label is not None and labels.setdefault(item_id, label) != label:
            fix = "For the labels of several raters or runs, call adjudication.people_score(run, labels)."
            raise InputError(f"id {quoted(item_id)} already has another label.", file=path, place=row.place, fix=fix)
    return labels


def _label(cell: Any) -> float | str | None:
    return read_score(cell) if is_number(cell) else read_decision(cell)
