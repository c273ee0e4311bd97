"""CSV and TSV, with any separator."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, Literal

from judges.errors import InputError
from judges.files.table import NumberedCells, Table, from_grid

_SEPARATORS = ",\t;|"
_SAMPLE_CHARACTERS = 100_000
_SAMPLE_ROWS = 100
_QUOTED_CELL = re.compile(r'(?<![^,\t;|\r\n ])"[^"]*(?:""[^"]*)*"?')
_DECLARED = re.compile(r'"?sep=(.)"?[^\w\r\n]*(?=[\r\n])', re.IGNORECASE)
# A spreadsheet runs a cell that starts with one of these as a formula. A leading apostrophe makes it text.
_FORMULA = re.compile(r"'*(?![-+]\d+(?:\.\d+)?\Z)(?:\s*[=+\-@]|[\t\r])")
# A spreadsheet that splits at another separator ignores our quotes, so one of its cells can begin inside one of ours.
_INNER_FORMULA = r"""(?<=;)(?='*[ "]*[=+\-@])|(?<=[,\t\r\n])(?='*[ "]*=)"""
_ESCAPED = re.compile(f"(?:{_INNER_FORMULA})'")


def parse_delimited(text: str, path: Path, *, ragged: bool) -> Table:
    csv.field_size_limit(2**31 - 1)
    if declared := _DECLARED.match(text):
        separator, text = declared[1], text[declared.end() :]
    else:
        separator = _separator(text, path)
    try:
        grid = list(_grid(text, separator, path, csv.QUOTE_MINIMAL))
    except InputError:
        if separator != "\t":
            raise
        # Many programs write TSV with no quoting at all, so a quote there is only a character.
        grid = list(_grid(text, separator, path, csv.QUOTE_NONE))
    return from_grid(grid, path, ragged=ragged)


def _separator(text: str, path: Path) -> str:
    # The sniffer takes quadratic time over quotes, and gives up on rows of unequal length. So it is shown only which
    # separators each row has outside its quoted cells.
    rows = re.split(r"[\r\n]+", _QUOTED_CELL.sub("", text[:_SAMPLE_CHARACTERS]))[:_SAMPLE_ROWS]
    sample = "\n".join("".join(mark for mark in _SEPARATORS if mark in row) for row in rows)
    try:
        return csv.Sniffer().sniff(sample, _SEPARATORS).delimiter
    except csv.Error:  # As for a single column.
        return "\t" if path.suffix.lower() == ".tsv" else ","


def _grid(text: str, separator: str, path: Path, quoting: Literal[0, 3]) -> Iterator[NumberedCells]:
    spaced = re.match(f'[^\r\n]*[\\w"]{re.escape(separator)} ', text.lstrip()) is not None
    stream = io.StringIO(re.sub(r'(?<=")[ ]+\Z', "", text), newline="")
    rows = csv.reader(stream, delimiter=separator, quoting=quoting, skipinitialspace=spaced, strict=True)
    number = 0
    try:
        for number, row in enumerate(rows, start=1):
            yield NumberedCells(number, [_unescaped(cell) if "'" in cell else cell for cell in row])
    except csv.Error as error:
        cut = "end of data" in str(error)
        raise InputError(
            "a quote is never closed: the file seems cut short." if cut else "text follows a closing quote.",
            file=path,
            place=f"row {number + 1}",
            fix="Complete or delete that row." if cut else 'Inside a quoted cell, write each " as "".',
        ) from None


def format_delimited(columns: Sequence[str], rows: Iterable[Sequence[Any]], separator: str) -> str:
    """Opens with a byte-order mark, without which Excel garbles all but ASCII."""
    stream = io.StringIO()
    writer = csv.writer(stream, delimiter=separator)
    for row in (columns, *rows):
        writer.writerow([_escaped(cell) if isinstance(cell, str) else cell for cell in row])
    return "\ufeff" + stream.getvalue()


def _escaped(cell: str) -> str:
    return ("'" if _FORMULA.match(cell) else "") + re.sub(_INNER_FORMULA, "'", cell)


def _unescaped(cell: str) -> str:
    return _ESCAPED.sub("", cell[1:] if cell[0] == "'" and _FORMULA.match(cell) else cell)
