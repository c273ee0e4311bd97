"""Leaves out the rows that are not items, and unpacks lists of named metrics so that they are not taken for votes."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import chain, takewhile
from typing import Any

from judges.files import Document, Row, Table, fold, is_blank
from judges.files.cells import votes_or_none
from judges.formats.records.names import OF_AN_ITEM, is_named
from judges.formats.records.stated import as_figure
from judges.reading.inferred.summaries import HEADLINES, TOTALS
from judges.wording import listing

_NAMING_KEYS = ("name", "metric", "metric_name", "key", "dimension", "aspect", "criterion")
_LONGEST_FOOTER = 5
_FIGURES = frozenset(chain.from_iterable(HEADLINES))


def without_annotations(document: Document) -> Document:
    """In Label Studio's export the tasks are the items. What stands under them is labels, read elsewhere."""
    tasks = document if isinstance(document, list) else []
    if not tasks or not all(isinstance(task, dict) and {"data", "annotations"} <= task.keys() for task in tasks):
        return document
    return [{key: cell for key, cell in task.items() if key not in ("annotations", "drafts")} for task in tasks]


def only_items(table: Table, mapping: Mapping[str, str]) -> Table:
    """Without the settings and totals that JSON Lines open and end with, or a spreadsheet's totals and footer."""
    if table.typed:
        table = _left_out(table, _header_lines(table), "Left out {}, with no item's fields.")
    else:
        table = _left_out(table, _totals(table), "Left out the totals in {}.")
    return _left_out(table, _footer(table, mapping), "Left out {} at the end, without the texts that every item has.")


def _left_out(table: Table, odd: list[Row], note: str) -> Table:
    if not odd:
        return table
    places = dict.fromkeys(row.place for row in odd)
    rows = [row for row in table.rows if row.place not in places]
    return replace(table, rows=rows, notes=[*table.notes, note.format(listing(list(places)))])


def _footer(table: Table, mapping: Mapping[str, str]) -> list[Row]:
    """The last few rows, if they have no answer, and lack a question or a reference that every other row has."""
    headings = list(table.rows[0].cells) if table.rows else []

    def named(field: str) -> list[str]:
        return [name for name in headings if is_named(name, field) or fold(name) == fold(mapping.get(field, ""))]

    given = [*named("question"), *named("reference")]
    # In a spreadsheet, a footer's title stands in the first column, whatever that is for.
    titled = [] if table.typed else headings[:1]
    texts = [name for name in (*given, *named("answer")) if name not in titled]

    def is_bare(row: Row) -> bool:
        return all(is_blank(row.cells.get(name)) for name in texts) and not _has_failed(row, named("score"))

    footer = list(takewhile(is_bare, reversed(table.rows)))[::-1] if texts else []
    items = table.rows[: len(table.rows) - len(footer)]
    if not footer or len(footer) > _LONGEST_FOOTER or len(footer) >= len(items):
        return []
    is_lacking = any(all(not is_blank(row.cells.get(name)) for row in items) for name in given if name in texts)
    return footer if is_lacking else []


def _has_failed(row: Row, scores: list[str]) -> bool:
    """An item that failed may have been written without its texts, and to leave it out would raise the score."""
    votes = (vote for name in scores for vote in votes_or_none(row.cells.get(name)))
    has_error = any("error" in fold(name).split() and cell for name, cell in row.cells.items())
    return has_error or any(vote is not None and vote <= 0 for vote in votes)


def _header_lines(table: Table) -> list[Row]:
    if len(table.rows) < 4:
        return []
    first, *body, last = table.rows
    if not any(is_named(key, *OF_AN_ITEM) and all(key in row.cells for row in body) for key in body[0].cells):
        return []
    return [row for row in (first, last) if not any(is_named(key, *OF_AN_ITEM) for key in row.cells)]


def _totals(table: Table) -> list[Row]:
    """Rows of totals, and with the last of them the remarks around it."""
    texts = [name for name in table.columns if is_named(name, "question", "answer", "reference")]
    scores = [name for name in table.columns if is_named(name, "score")]
    is_of_items = any(is_named(name, *OF_AN_ITEM, "axes") for name in table.columns)
    if len(table.rows) < 2 or (not is_of_items and any(is_named(name, "category") for name in table.columns)):
        return []  # Under categories, the total is the overall score.
    totals = {row.place: row for row in table.rows if _is_total(row, texts)}
    footer: list[Row] = []
    for row in reversed(table.rows):
        if _is_stated_score(row, texts):
            totals[row.place] = row
        is_remark = scores and all(is_blank(row.cells.get(name)) for name in (*texts, *scores))
        if row.place not in totals and not is_remark:
            break
        footer.insert(0, row)
    if not any(row.place in totals for row in footer):
        return list(totals.values())
    return [*(row for row in totals.values() if row not in footer), *footer]


def _is_total(row: Row, texts: list[str]) -> bool:
    """Its first cell says so, and only figures follow. A question may be about a total too, so it must be that word."""
    filled = ((name, cell) for name, cell in row.cells.items() if not is_blank(cell))
    name, first = next(filled, ("", ""))
    words = fold(str(first)[:60]).split()
    if not words or (words[0] not in TOTALS and words[-1] not in TOTALS) or (name in texts and len(words) > 1):
        return False
    return all(other not in texts and as_figure(cell) is not None for other, cell in filled)


def _is_stated_score(row: Row, texts: list[str]) -> bool:
    """An item's id or question has given way to the name of a stated score, such as `Accuracy`."""
    (name, first), *others = row.cells.items()
    is_titled = is_named(name, "id", "question") and fold(str(first)[:60]) in _FIGURES
    return is_titled and all(is_blank(cell) for other, cell in others if other in texts)


def with_metrics_by_name(table: Table) -> Table:
    """`[{"name": "clarity", "score": 1}, …]` becomes `{"clarity": {"score": 1}, …}`, if all rows name the same ones."""
    keys = [key for key, cell in table.rows[0].cells.items() if fold(key) in ("scores", "metrics") and _by_name(cell)]
    for key in keys:
        opened = [_by_name(row.cells.get(key)) for row in table.rows]
        if all(named.keys() <= opened[0].keys() for named in opened):
            rows = [Row(row.place, row.cells | {key: named}) for row, named in zip(table.rows, opened, strict=True)]
            table = replace(table, rows=rows)
    return table


def _by_name(cell: Any) -> dict[str, Any]:
    entries = cell if isinstance(cell, list) and all(isinstance(entry, dict) for entry in cell) else []
    key = next((key for key in _NAMING_KEYS if all(isinstance(entry.get(key), str) for entry in entries)), None)
    return {entry[key]: {k: v for k, v in entry.items() if k != key} for entry in entries} if key else {}
