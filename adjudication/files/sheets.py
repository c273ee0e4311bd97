"""What a returned sheet says besides its labels: when it was written, and which items it gives back."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, NamedTuple

from judges.files.cells import as_text

ISSUED = "issued"
_OPENING = "on "
"""It keeps a spreadsheet from taking the time for a date, and rounding it."""


class Held(NamedTuple):
    key: str
    rater: str


@dataclass
class ReturnedSheet:
    issued: datetime | None = None
    """`None` if its column was deleted, or an earlier release wrote it."""
    blank: list[Held] = field(default_factory=list)
    done: list[Held] = field(default_factory=list)
    """Rows whose labels do not end the hold by themselves, as they are stored under another key or rater."""


def issued_cell(time: datetime) -> str:
    return f"{_OPENING}{time.isoformat()}"


def read_issued(cell: Any) -> datetime | None:
    try:
        time = datetime.fromisoformat((as_text(cell) or "").strip().removeprefix(_OPENING))
    except ValueError:
        return None
    return time if time.tzinfo else None
