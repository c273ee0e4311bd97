"""The errors that a user can fix."""

from collections.abc import Callable
from pathlib import Path


class JudgesError(Exception):
    """Something is wrong that the user can fix. It says where, what, and how to fix it."""

    def __init__(self, cause: str, *, fix: str = "", file: str | Path | None = None, place: str = "") -> None:
        self.cause = cause
        self.fix = fix
        self.file = file
        self.place = place
        super().__init__(cause)

    def __str__(self) -> str:
        where = ", ".join(str(part) for part in (self.file, self.place) if part)
        return (f"{where}: {self.cause}" if where else self.cause) + (f"\n{self.fix}" if self.fix else "")


class InputError(JudgesError):
    """A file or an option cannot be used as it is."""


class NotInstalledError(JudgesError):
    """A format, provider or kind of judge is named that no installed package gives."""


class StoreError(JudgesError):
    """The store cannot be read or written. What it held before is unharmed."""


class UnconfirmedError(StoreError):
    """The connection was lost during a commit, so what was written may or may not be stored."""

    confirm: Callable[[], None] | None = None
    """Returns if it was stored. Raises a `StoreError` if not, or this error again while that is unknown."""
