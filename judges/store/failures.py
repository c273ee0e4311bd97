"""Says in plain words why a database failed."""

from sqlalchemy.exc import DBAPIError

from judges.errors import StoreError

_ELSEWHERE = "Check the permissions of its folder, or set JUDGES_DB to a database elsewhere."
_SPACE = "Free some space and run the command again. All that was saved before is kept."
_LOCKED = "is locked by another process", "Wait for it or close it, then run the command again."
_DAMAGED = "is damaged, or is not a database", "Restore it from a backup, or move it aside to start a new one."

_BY_CODE = {
    "SQLITE_FULL": ("cannot grow: the disk is full", _SPACE),
    "SQLITE_IOERR": ("cannot be written: the disk is full or failing", _SPACE),
    "SQLITE_BUSY": _LOCKED,
    "SQLITE_LOCKED": _LOCKED,
    "SQLITE_READONLY": ("is read-only", _ELSEWHERE),
    "SQLITE_CANTOPEN": ("cannot be opened: its folder is missing or read-only", _ELSEWHERE),
    "SQLITE_NOTADB": _DAMAGED,
    "SQLITE_CORRUPT": _DAMAGED,
    "53100": ("cannot grow: the server's disk is full", _SPACE),
    "55P03": _LOCKED,
    "25P03": ("dropped a change, because this program fell silent while making it", "Run the command again."),
    "25006": ("is read-only", "Point JUDGES_DB at a server that takes writes."),
    "42501": ("denies this user access", "Grant the user rights to create and write tables there."),
}


def explain(error: DBAPIError, name: str) -> StoreError:
    driver_error = error.orig
    code = getattr(driver_error, "sqlstate", None) or "_".join(
        getattr(driver_error, "sqlite_errorname", "").split("_")[:2]
    )
    said = str(driver_error).strip().partition("\n")[0]
    if code in _BY_CODE:
        cause, fix = _BY_CODE[code]
    elif not code or error.connection_invalidated:
        cause, fix = f"cannot be reached: {said}", "Check that the server is running and that JUDGES_DB is right."
    else:
        cause, fix = f"failed: {said}", "Check that JUDGES_DB names a database that only judges writes to."
    return StoreError(f"the store {cause}.", file=name, fix=fix)
