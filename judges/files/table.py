"""Rows under headings, from whichever kind of file."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from judges.errors import InputError
from judges.wording import count, quoted

_WORD_BREAK = re.compile(r"[\W_]+|(?<=[a-z0-9])(?=[A-Z][a-z])|(?<=[a-z]{2})(?=[A-Z])")


class NumberedCells(NamedTuple):
    """One row of a spreadsheet, before the headings are known."""

    number: int
    cells: Sequence[Any]


@dataclass(frozen=True, slots=True)
class Row:
    place: str
    cells: dict[str, Any]


@dataclass(frozen=True)
class Table:
    columns: list[str]
    rows: list[Row]
    notes: list[str] = field(default_factory=list)
    typed: bool = False
    """Whether cells keep their types, as in JSON. Otherwise a list or an object in a cell is still text."""
    repeated: dict[str, str] = field(default_factory=dict)
    """The place of each heading that two different columns share.

    The later columns are named `heading (2)` and so on.
    """
    order: list[str] = field(default_factory=list)
    """The name of the column at each position of a spreadsheet. Unlike `columns`, it repeats exact copies."""
    sheets: "dict[str, Table]" = field(default_factory=dict)
    """A workbook's sheets by name, if several have these columns or one was asked for by name."""

    def check_single(self, needed: Iterable[str], path: Path) -> None:
        """Refuses the table if two different columns share one of the needed headings."""
        if twice := [name for name in needed if name in self.repeated]:
            cause = f"two columns are headed {quoted(twice[0])}."
            raise InputError(cause, file=path, place=self.repeated[twice[0]], fix="Rename one.")


@lru_cache(maxsize=1 << 12)
def fold(heading: str) -> str:
    """`Question ID`, `question_id` and `questionId` all give `question id`."""
    return " ".join(_WORD_BREAK.sub(" ", unicodedata.normalize("NFKC", heading)).casefold().split())


def is_blank(cell: Any) -> bool:
    return cell is None or (isinstance(cell, str) and not cell.strip()) or cell != cell


def filled(cells: Sequence[Any]) -> int:
    return sum(not is_blank(cell) for cell in cells)


def from_grid(grid: Sequence[NumberedCells], path: Path, *, ragged: bool) -> Table:
    """Finds the headings below any title rows. Unless `ragged`, a row with too few cells is an error."""
    lines = [line for line in grid if not _is_rule(line.cells)]
    if not lines:
        raise InputError("is empty.", file=path, fix="Check that it was written to the end.")
    start = _heading_index(lines)
    headings = ["" if cell is None else str(cell).strip() for cell in lines[start].cells]
    while not headings[-1]:
        headings.pop()
    columns = [heading or f"column {number}" for number, heading in enumerate(headings, start=1)]
    body = [line for line in lines[start + 1 :] if list(line.cells) != list(lines[start].cells)]
    while body and len(columns) > 2 and len(body[-1].cells) == 1 and _is_remark(body[-1].cells):
        body.pop()
    for number, cells in body:
        if filled(cells[len(columns) :]) or (len(cells) < len(columns) and not ragged):
            raise _shifted(path, number, len(cells), len(columns), body)
    names, repeated = _told_apart(columns, body)
    rows = [
        Row(f"row {number}", dict.fromkeys(names) | dict(zip(names, cells, strict=False))) for number, cells in body
    ]
    place = f"row {lines[start].number}"
    notes = [f"The headings are in {place}."] if start else []
    return Table(list(dict.fromkeys(names)), rows, notes, repeated=dict.fromkeys(repeated, place), order=names)


def _told_apart(columns: list[str], body: Sequence[NumberedCells]) -> tuple[list[str], set[str]]:
    """A name for each column, and the headings that stand over different ones. A mere copy keeps its heading."""
    names, repeated = [], set()
    first: dict[str, int] = {}
    for index, heading in enumerate(columns):
        twin = first.setdefault(heading, index)
        if twin != index and any(cells[twin : twin + 1] != cells[index : index + 1] for _, cells in body):
            repeated.add(heading)
            names.append(f"{heading} ({columns[: index + 1].count(heading)})")
        else:
            names.append(heading)
    return names, repeated


def _is_rule(cells: Sequence[Any]) -> bool:
    """An empty row, or one of dashes."""
    return all(is_blank(cell) or (isinstance(cell, str) and not cell.strip("-= ")) for cell in cells)


def _is_remark(cells: Sequence[Any]) -> bool:
    return str(cells[0]).startswith("#") or len(str(cells[0]).split()) > 2


def _heading_index(lines: Sequence[NumberedCells]) -> int:
    """The first row that is about as full as the usual row. Any rows above it are titles."""
    sizes = Counter(filled(cells) for _, cells in lines[:200])
    usual = max(sizes, key=lambda size: (size > 1, sizes[size] * size, size))
    for index, (_, cells) in enumerate(lines[:30]):
        # pandas leaves its index unnamed. A title in the second cell is longer than a heading.
        has_index = is_blank(cells[0]) and (filled(cells) > 1 or not _is_remark(cells[1:]))
        size = filled(cells) + 1 if has_index else filled(cells)
        is_comment = str(cells[0]).startswith("# ")
        if not is_comment and (size >= usual or (size > 2 and filled(cells) == len(cells))):
            return index
    return 0


def _shifted(path: Path, number: int, cells: int, columns: int, body: Sequence[NumberedCells]) -> InputError:
    alike = sum(len(other) == cells for _, other in body) - 1
    cause = f"has {count(cells, 'cell')} under {count(columns, 'heading')}"
    cause += f", like {count(alike, 'other row')}" if alike else ""
    if cells > columns:
        cause, fix = f"{cause}, so its columns are shifted.", "Put quotes around text that holds the separator."
    elif number == body[-1].number and not alike:
        cause, fix = f"{cause}: the file seems cut short.", "Complete or delete that row."
    else:
        cause, fix = f"{cause}: a separator is missing, so the columns are shifted.", "Put the separator back."
    return InputError(cause, file=path, place=f"row {number}", fix=fix)
