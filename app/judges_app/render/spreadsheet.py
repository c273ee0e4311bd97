"""Draws a page's tables as one CSV: a row for each of theirs, under the columns of them all."""

from collections.abc import Iterator, Sequence

from judges.files.delimited import format_delimited
from judges.wording import MISSING, Numeral
from judges_app.views.page import Grid, Page

_IN_THE_UNIT = ("value", "low", "high")


def spreadsheet(page: Page, caption: str) -> str:
    """Figures are plain numbers, with `%` in their heading. An interval takes two columns, as does `3/4`."""
    rows: list[dict[str, str]] = []
    for grid in page.grids:
        about = {"table": grid.title, "caption": grid.noted(caption)}
        columns: dict[str, Sequence[str]] = {}
        for name, cells in _columns(grid):
            while name in columns or name in about:
                name += " again"
            columns[name] = cells
        rows += [about | dict(zip(columns, cells, strict=True)) for cells in zip(*columns.values(), strict=True)]
    names = [*dict.fromkeys(["table", *(name for row in rows for name in row if name != "caption")]), "caption"]
    return format_delimited(names, ([row.get(name, "") for name in names] for row in rows), ",")


def _columns(grid: Grid) -> Iterator[tuple[str, Sequence[str]]]:
    for place, heading in enumerate(grid.columns):
        cells = ["" if row[place] == MISSING else row[place] for row in (*grid.rows, *grid.totals)]
        name = " ".join(heading.split()) or "row"
        units = {cell.unit for cell in cells if isinstance(cell, Numeral)}
        if place < grid.text_columns or len(units) != 1:
            yield name, [cell.strip() for cell in cells]
        else:
            yield from _figures(name, cells, units.pop())


def _figures(heading: str, cells: Sequence[str], unit: str) -> Iterator[tuple[str, Sequence[str]]]:
    parts = list(dict.fromkeys(part for cell in cells if isinstance(cell, Numeral) for part in cell.numbers))
    for part in parts:
        name = heading if part == "value" else f"{heading} {part}"
        if unit and part in _IN_THE_UNIT:
            name += f" ({unit})"
        yield name, [_number(cell, part, is_first=part == parts[0]) for cell in cells]


def _number(cell: str, part: str, *, is_first: bool) -> str:
    """What is no figure, such as "undefined", stays as it is, in the first of the columns."""
    if isinstance(cell, Numeral):
        return cell.numbers.get(part, "")
    return cell.strip() if is_first else ""
