"""Rows that a program holds in memory, as the table that a file with those rows would give."""

import hashlib
import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from judges.advice import FRAME
from judges.files.cells import structured
from judges.files.table import Row, Table


@dataclass(frozen=True, eq=False)
class Frame:
    """A copy of a DataFrame's rows or of a list of dicts, whose cells hold only what JSON can."""

    rows: list[Row]
    given_name: str | None = None

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(json.dumps([row.cells for row in self.rows]).encode()).hexdigest()

    @property
    def name(self) -> str:
        """Its run's name. Labels find an item that has no texts by that name, so the default depends on the rows."""
        return self.given_name or f"frame-{self.digest[:8]}"

    @property
    def path(self) -> Path:
        """What stands for its file in messages."""
        return place_of(self.given_name or self.digest[:8])

    def __str__(self) -> str:
        return str(self.path)

    @cached_property
    def is_typed(self) -> bool:
        """Whether it is like JSON. Otherwise it is like a spreadsheet, which spells a list out as text."""
        if any(row.cells.keys() != self.rows[0].cells.keys() for row in self.rows):
            return True
        cells = [cell for row in self.rows for cell in row.cells.values()]
        if any(isinstance(cell, list | dict) for cell in cells):
            return True
        # Only JSON tells an empty text from a missing one, and an empty context says that nothing was retrieved.
        return "" in cells and not any(isinstance(structured(cell), list | dict) for cell in cells)

    def table(self) -> Table:
        columns = list(dict.fromkeys(name for row in self.rows for name in row.cells))
        rows = [Row(row.place, dict(row.cells)) for row in self.rows]
        return Table(columns, rows, typed=self.is_typed, order=[] if self.is_typed else columns)


def place_of(name: str) -> Path:
    return Path(f"{FRAME}{name}>")
