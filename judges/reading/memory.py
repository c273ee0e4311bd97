"""Takes a DataFrame or a list of dicts where a file could stand. It never imports pandas itself."""

import re
import sys
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence, Set
from contextlib import suppress
from dataclasses import asdict, is_dataclass
from datetime import datetime
from enum import Enum
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias, Union

import numpy as np
from pydantic import BaseModel

from judges.errors import InputError
from judges.files import Document, Row
from judges.files.frames import Frame, place_of
from judges.files.opening import MAX_DEPTH, too_deep
from judges.formats.records.names import LABEL_NAMES, NAMES, plain_name
from judges.reading.inferred.locating import locate
from judges.wording import quoted

if TYPE_CHECKING:
    import pandas as pd

Readable: TypeAlias = Union[str, PathLike[str], "pd.DataFrame", Sequence[Mapping[str, Any]]]

_UNNAMED = re.compile(r"Unnamed: (\d+)")
_LARGEST_EXACT = 2**53
_TAKEN = "a path, a pandas DataFrame or a list of dicts"


def file_or_frame(value: object, what: str, name: str | None = None) -> Path | Frame:
    """`what` is what the value was given as, such as "a run"."""
    if isinstance(value, str | PathLike):
        return Path(value)
    place = place_of(name or f"given as {what}")
    if is_pandas(value, "DataFrame"):
        rows = _rows_of_frame(value, place)
    elif isinstance(value, list | tuple):
        rows = _rows_of_list(value, what)
    else:
        raise not_taken(value, what)
    try:
        plain = [Row(row.place, _plain(row.cells, MAX_DEPTH)) for row in rows]
    except RecursionError:
        raise too_deep(place) from None
    filled = [row for row in plain if any(cell is not None for cell in row.cells.values())]
    if not filled:
        raise InputError("is empty.", file=place, fix="Give it at least one row.")
    return Frame(filled, name)


def document_of(frame: Frame, items: str | None = None) -> Document:
    """Its table; or if the items are nested inside its rows, those rows as a JSON file would hold them."""
    records = [row.cells for row in frame.rows]
    is_nested = any(isinstance(cell, list) and cell and isinstance(cell[0], dict) for cell in records[0].values())
    with suppress(InputError):
        if items or (is_nested and locate(records, frame.path).path):
            return records
    return frame.table()


def not_taken(value: object, what: str, taken: str = _TAKEN) -> InputError:
    return InputError(f"a value of the type {type(value).__name__} cannot be read as {what}.", fix=f"Give {taken}.")


def is_pandas(value: object, kind: str) -> bool:
    """A program that has not imported pandas has none of its objects."""
    return "pandas" in sys.modules and isinstance(value, getattr(sys.modules["pandas"], kind))


def _rows_of_list(entries: Sequence[Any], what: str) -> Iterator[Row]:
    for number, entry in enumerate(entries, start=1):
        if not isinstance(entry, Mapping):
            cause = f"entry {number} of the list given as {what} is of the type {type(entry).__name__}, not a dict."
            raise InputError(cause, fix=f'Give {_TAKEN}, such as [{{"id": "q1", "answer": "...", "score": 1}}].')
        yield Row(f"row {number}", dict(entry))


def _rows_of_frame(frame: Any, place: Path) -> Iterator[Row]:
    if frame.columns.nlevels > 1:
        fix = 'Give each column one name, as in: df.columns = ["_".join(map(str, levels)) for levels in df.columns]'
        raise InputError("its columns have several levels.", file=place, fix=fix)
    columns = [(_heading(name), _cells(column)) for name, column in frame.items()]
    columns = [*_index_columns(frame.index, dict(columns)), *columns]
    for heading, times in Counter(heading for heading, _ in columns).items():
        if times > 1:
            fix = "Rename or drop one. An index that has a name counts as a column."
            raise InputError(f"two columns are headed {quoted(heading)}.", file=place, fix=fix)
    for position, label in enumerate(frame.index):
        yield Row(f"row {position + 1} (index {label})", {heading: cells[position] for heading, cells in columns})


def _heading(name: object) -> str:
    """pandas has a name of its own for a column that had no heading in its file."""
    unnamed = _UNNAMED.fullmatch(str(name))
    return f"column {int(unnamed[1]) + 1}" if unnamed else str(name)


def _index_columns(index: Any, columns: Mapping[str, list[Any]]) -> Iterator[tuple[str, list[Any]]]:
    """An index counts if it has a name or holds text. Bare numbers are only where the rows once stood."""
    has_id = any(plain_name(heading) in (*NAMES["id"], *LABEL_NAMES["id"]) for heading in columns)
    for level, name in enumerate(index.names):
        cells = _cells(index.get_level_values(level))
        if name is not None:
            if columns.get(str(name)) != cells:
                yield str(name), cells
        elif all(isinstance(cell, str) for cell in cells):
            if index.nlevels > 1:
                yield f"level_{level}", cells
            elif not has_id:
                yield "id", cells


def _cells(column: Any) -> list[Any]:
    """One missing value makes floats of a column of whole numbers, which is undone here."""
    # `tolist` is several times as fast, but would give a float32 digits that it never had.
    values = column.array if column.dtype.kind == "f" and column.dtype.itemsize < 8 else column.tolist()
    missing = column.isna().tolist()
    cells = [None if is_missing else cell for cell, is_missing in zip(values, missing, strict=True)]
    if any(missing) and all(cell is None or _is_whole(cell) for cell in cells):
        return [None if cell is None else int(cell) for cell in cells]
    return cells


def _is_whole(cell: object) -> bool:
    return isinstance(cell, float) and cell.is_integer() and abs(cell) <= _LARGEST_EXACT


def _plain(cell: Any, levels: int) -> Any:
    """A copy of the cell as JSON would hold it. A missing value of any kind is `None`."""
    if levels < 0:
        raise RecursionError
    match cell:
        case None | bool():
            return cell
        case Enum():
            return _plain(cell.value, levels)
        case str():
            # An answer cut in the middle of an emoji leaves half a character, which cannot be stored or printed.
            return str(cell) if cell.isascii() else cell.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        case int():
            return int(cell)
        case float():
            return None if cell != cell else float(cell)
        case Mapping():
            return {str(key): _plain(value, levels - 1) for key, value in cell.items()}
        case np.ndarray() if cell.ndim == 0:
            return _plain(cell[()], levels)
        case list() | tuple() | np.ndarray():
            return [_plain(entry, levels - 1) for entry in cell]
        case Set():
            return _plain(sorted(cell, key=str), levels)
    return _plain(_simpler(cell), levels)


def _simpler(cell: Any) -> Any:
    """A value of numpy's, of pandas's or of the program's own, as one of Python's."""
    if "pandas" in sys.modules and sys.modules["pandas"].isna(cell) is True:
        return None
    match cell:
        case np.floating():
            return float(str(cell))
        case np.datetime64():
            return cell.astype("datetime64[us]").item()
        case np.generic():
            return cell.item()
        case datetime():
            return str(cell).removesuffix(" 00:00:00")  # As pandas writes a date.
        case bytes():
            return cell.decode(errors="replace")
        case BaseModel():
            return cell.model_dump()
    if is_dataclass(cell) and not isinstance(cell, type):
        return asdict(cell)
    return cell.tolist() if is_pandas(cell, "Series") else str(cell)
