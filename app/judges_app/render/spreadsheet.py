"""Draws a page's tables as one CSV: a row for each of theirs, under the columns of them all."""

import re
from collections.abc import Iterator, Sequence

from judges.files.delimited import format_delimited
from judges.wording import MISSING
from judges_app.views.page import Grid, Page

_NUMBER = r"[-+]?\d[\d,]*(?:\.\d+)?"
_FIGURE = re.compile(
    rf"(?P<value>{_NUMBER})%?(?:(?:–| to )(?P<high>{_NUMBER})%?|/(?P<of>{_NUMBER})"
    r"| \((?P<items>[\d,]+)\)|(?P<mark>\*))?"
)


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
    """A row with no name gives the intervals of the row above it."""
    rows = [[("" if cell == MISSING else cell.strip()) for cell in row] for row in (*grid.rows, *grid.totals)]
    named = [index for index, row in enumerate(rows) if any(row[: grid.text_columns]) or not index]
    for place, heading in enumerate(grid.columns):
        cells = [rows[index][place] for index in named]
        if place < grid.text_columns:
            yield heading or "row", cells
            continue
        yield from _figures(heading, cells)
        below = [rows[index + 1][place] if index + 1 not in (*named, len(rows)) else "" for index in named]
        if any(below):
            yield from _figures(heading + " (%)" * any(cell.endswith("%") for cell in cells), below)


def _figures(heading: str, cells: Sequence[str]) -> Iterator[tuple[str, Sequence[str]]]:
    found = [_FIGURE.fullmatch(cell) for cell in cells]
    parts = {name: [figure[name] or "" if figure else "" for figure in found] for name in _FIGURE.groupindex}
    units = {"%" in cell for cell, figure in zip(cells, found, strict=True) if figure}
    if len(units) != 1:
        yield heading, cells
        return
    unit = " (%)" if True in units else ""
    # What is no figure, such as "<0.001", stays as it is.
    values = [_plain(value) or cell for value, cell in zip(parts["value"], cells, strict=True)]
    if any(parts["high"]):
        yield f"{heading} low{unit}", values
        yield f"{heading} high{unit}", [_plain(high) or low for low, high in zip(values, parts["high"], strict=True)]
    else:
        yield f"{heading}{unit}", values
    for name in ("of", "items", "mark"):
        if any(parts[name]):
            yield f"{heading} {name}", list(map(_plain, parts[name]))


def _plain(number: str) -> str:
    return number.replace(",", "").removeprefix("+")
