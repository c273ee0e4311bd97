"""Excel workbooks, in which text stays text."""

import datetime
import io
import re
import warnings
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from openpyxl import Workbook, load_workbook
from openpyxl.cell import Cell, WriteOnlyCell
from openpyxl.styles import Font
from openpyxl.utils import column_index_from_string, get_column_letter

from judges.files.table import NumberedCells, Table, filled, fold, from_grid
from judges.wording import listing, quoted

CELL_LIMIT = 32_767
_PIECE = CELL_LIMIT // 2  # Excel counts an emoji twice, and escapes take room.
_UNWRITABLE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
_ESCAPED = re.compile(r"_x(00[0-9A-Fa-f]{2}|FFF[EF])_")
_MERGED = re.compile(rb'<(?:\w+:)?mergeCell ref="([A-Z]{1,3})(\d+):[A-Z]+(\d+)"')
_CONTINUED = re.compile(r"(.+) \(continued \d+\)")


class _MergedCell(NamedTuple):
    last_row: int
    value: Any


def text_cell(sheet: Any, text: str) -> Cell:
    """A cell for `sheet.append` that Excel shows as typed: never a formula, a number or a date."""
    cell = WriteOnlyCell(sheet, _UNWRITABLE.sub(lambda found: f"_x{ord(found[0]):04X}_", text))
    cell.data_type = "s"
    cell.number_format = "@"
    return cell


def workbook_bytes(workbook: Workbook) -> bytes:
    stream = io.BytesIO()
    workbook.save(stream)
    return stream.getvalue()


def format_workbook(columns: Sequence[str], rows: Sequence[Sequence[Any]]) -> bytes:
    """Text too long for one cell goes on in further columns, which `parse_workbook` joins again."""
    longest = [max((len(str(row[index] or "")) for row in rows), default=0) for index in range(len(columns))]
    pieces = [(index, 0) for index in range(len(columns))]
    pieces += [(index, start) for index, size in enumerate(longest) for start in range(_PIECE, size, _PIECE)]
    workbook = Workbook(write_only=True)
    sheet = workbook.create_sheet("items")
    sheet.freeze_panes = "A2"
    headings = []
    for number, (index, start) in enumerate(pieces, start=1):
        name = f"{columns[index]} (continued {start // _PIECE})" if start else columns[index]
        sheet.column_dimensions[get_column_letter(number)].width = min(60, max(longest[index], len(name)) + 2)
        headings.append(text_cell(sheet, name))
        headings[-1].font = Font(bold=True)
    sheet.append(headings)
    for row in rows:
        sheet.append([_piece(sheet, row[index], start) for index, start in pieces])
    return workbook_bytes(workbook)


def _piece(sheet: Any, value: Any, start: int) -> Any:
    if isinstance(value, str):
        return text_cell(sheet, value[start : start + _PIECE])
    return None if start else value


def read_sheets(content: bytes) -> dict[str, list[NumberedCells]]:
    with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which are not read
        workbook = load_workbook(io.BytesIO(content), read_only=True, data_only=True)
        return {sheet.title: list(_grid(sheet)) for sheet in workbook.worksheets if sheet.sheet_state == "visible"}


def _grid(sheet: Any) -> Iterable[NumberedCells]:
    """The rows that are not empty. A cell that is merged over several rows gives its value to each of them."""
    sheet.reset_dimensions()
    merged = _merged_down(sheet)
    carried: dict[int, _MergedCell] = {}
    for number, row in enumerate(sheet.iter_rows(), start=1):
        values = list(map(_value, row))
        if not filled(values):
            continue
        carried = {column: cell for column, cell in carried.items() if cell.last_row >= number}
        for column, last_row in merged[number]:
            if column < len(values):
                carried[column] = _MergedCell(last_row, values[column])
        values += [None] * (max(carried, default=0) + 1 - len(values))
        for column, cell in carried.items():
            values[column] = cell.value
        yield NumberedCells(number, values)


def _merged_down(sheet: Any) -> defaultdict[int, list[tuple[int, int]]]:
    """By their first row, the column and last row of cells that span rows. openpyxl does not stream these."""
    with sheet._get_source() as source:
        spans = _MERGED.findall(source.read())
    merged = defaultdict(list)
    for column, first, last in spans:
        merged[int(first)].append((column_index_from_string(column.decode()) - 1, int(last)))
    return merged


def _value(cell: Any) -> Any:
    """Excel turns a typed `25%` into 0.25 and `May 2023` into a day, and only the cell's format remembers."""
    value = cell.value
    if isinstance(value, str):
        return _ESCAPED.sub(lambda found: chr(int(found[1], 16)), value)
    if type(value) in (int, float) and "%" in _codes(cell.number_format):
        return f"{value * 100:.15g}%"
    if isinstance(value, datetime.date) and set(_codes(cell.number_format)) & set("dmyh") == set("my"):
        return f"{value:%B %Y}"
    if isinstance(value, datetime.date | datetime.time | datetime.timedelta):
        return str(value).removesuffix(" 00:00:00")
    return value


@lru_cache
def _codes(number_format: str | None) -> str:
    """A number format's codes, without its literal text, colours and locales."""
    return re.sub(r'"[^"]*"|[\\_*].|\[[^]]*]', "", number_format or "").lower()


def parse_workbook(sheets: dict[str, list[NumberedCells]], path: Path, wanted: str | None = None) -> Table:
    """The table on the fullest sheet, with those that have most of its headings. A cover sheet is passed over."""
    if wanted in sheets:
        table = _table(sheets[wanted], path)
        return replace(table, sheets={wanted: table})
    fullest = max(sheets, key=lambda name: _size(sheets[name]), default="")
    table = _table(sheets.get(fullest, []), path)
    headings = set(map(fold, table.columns))
    alike = {
        name: _table(grid, path / name) if name != fullest else table
        for name, grid in sheets.items()
        if any(2 * len(headings & {fold(str(cell)) for cell in row}) > len(headings) for _, row in grid[:30])
    }
    alike = {name: own for name, own in alike.items() if own.rows} or {fullest: table}
    if others := [quoted(name) for name in sheets if name not in alike]:
        table.notes.insert(0, f"Read {listing([*map(quoted, alike)])}, and not the other sheets: {listing(others)}.")
    return replace(table, sheets=alike) if len(alike) > 1 else table


def _size(grid: list[NumberedCells]) -> int:
    """How many cells are filled, without titles and remarks, which stand alone in their rows."""
    sizes = (filled(row.cells) for row in grid)
    return sum(size for size in sizes if size > 1)


def _table(grid: list[NumberedCells], path: Path) -> Table:
    table = from_grid(grid, path, ragged=True)
    continued = {name: found[1] for name in table.columns if (found := _CONTINUED.fullmatch(name))}
    for name, first in continued.items():
        for row in table.rows:
            if piece := row.cells.pop(name):
                row.cells[first] = f"{row.cells.get(first) or ''}{piece}"
    columns, order = ([name for name in names if name not in continued] for names in (table.columns, table.order))
    return replace(table, columns=columns, order=order)
