"""Leaves out the rows that are no items, and opens the cells that would pass for votes."""

from dataclasses import replace
from typing import Any

from judges.files import Document, Row, Table
from judges.formats.records.names import meanings
from judges.reading.inferred.measures import names_a_measure
from judges.wording import listing

_OF_AN_ITEM = {"id", "question", "answer", "reference"}
_NAMING_KEYS = ("name", "metric", "metric_name", "key", "dimension", "aspect", "criterion")


def without_annotations(document: Document) -> Document:
    """In Label Studio's export the tasks are the items. What stands under them is labels, read elsewhere."""
    tasks = document if isinstance(document, list) else []
    if not tasks or not all(isinstance(task, dict) and {"data", "annotations"} <= task.keys() for task in tasks):
        return document
    return [{key: cell for key, cell in task.items() if key not in ("annotations", "drafts")} for task in tasks]


def without_header_lines(table: Table) -> Table:
    """JSON Lines often open with the settings, or end with the totals."""
    if not table.typed or len(table.rows) < 4:
        return table
    first, *body, last = table.rows
    telling = {key for key in body[0].cells if _names_an_item(key) and all(key in r.cells for r in body)}
    odd = [row for row in (first, last) if telling and not any(map(_names_an_item, row.cells))]
    if not odd:
        return table
    note = f"Left out {listing([row.place for row in odd])}, with no item's fields."
    return replace(table, rows=[row for row in table.rows if row not in odd], notes=[*table.notes, note])


def _names_an_item(key: str) -> bool:
    """`correct` may head references, but among totals it is a count."""
    return bool(meanings(key).keys() & _OF_AN_ITEM) and meanings(key).get("score") != 0


def with_metrics_by_name(table: Table) -> Table:
    """`[{"name": "clarity", "score": 1}, …]` becomes `{"clarity": {"score": 1}, …}`, if all rows name the same ones."""
    named_so = {key: doubt for key in table.rows[0].cells if (doubt := meanings(key).get("score")) is not None}
    for key in named_so:
        if any(doubt == 0 for other, doubt in named_so.items() if other != key):
            continue  # The row has a verdict on the whole.
        cells = [row.cells.get(key) for row in table.rows]
        if not (first := _by_name(cells[0])) or not any(map(names_a_measure, first)):
            continue
        opened = list(map(_by_name, cells))
        if all(named.keys() <= first.keys() for named in opened):
            rows = [Row(row.place, row.cells | {key: named}) for row, named in zip(table.rows, opened, strict=True)]
            table = replace(table, rows=rows)
    return table


def _by_name(cell: Any) -> dict[str, Any]:
    entries = cell if isinstance(cell, list) and all(isinstance(entry, dict) for entry in cell) else []
    key = next((key for key in _NAMING_KEYS if all(isinstance(entry.get(key), str) for entry in entries)), None)
    return {entry[key]: {k: v for k, v in entry.items() if k != key} for entry in entries} if key else {}
