"""SQLite and PostgreSQL engines, set up so that many processes can share them."""

import os
import sqlite3
import time
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, Engine, StaticPool, create_engine, event, make_url
from sqlalchemy.exc import ArgumentError

from judges.errors import StoreError
from judges.store.postgresql import postgresql_engine

PATIENCE = 20.0
"""How many seconds to wait for another process's write."""

_EXAMPLE = "Write it as in: postgresql://user:password@host/database, or sqlite:///path/to/judges.db"


def parse_url(place: str | Path) -> URL:
    if isinstance(place, Path):
        return URL.create("sqlite", database=str(place.absolute()))
    try:
        url = make_url(place)
    except (ArgumentError, ValueError):
        # The value may hold a password, so it is not quoted.
        raise StoreError("JUDGES_DB is not a database URL.", fix=_EXAMPLE) from None
    if url.drivername in ("postgres", "postgresql"):
        return url.set(drivername="postgresql+psycopg")
    if url.get_backend_name() not in ("sqlite", "postgresql"):
        raise StoreError(f"JUDGES_DB names {url.get_backend_name()}; only SQLite and PostgreSQL work.", fix=_EXAMPLE)
    if url.get_backend_name() == "sqlite" and url.database in (None, "", ":memory:"):
        raise StoreError("JUDGES_DB names no file, so nothing would be kept.", fix=_EXAMPLE)
    return url


def sqlite_file(url: URL) -> Path | None:
    return Path(url.database or "") if url.get_backend_name() == "sqlite" else None


def make_engine(url: URL) -> Engine:
    file = sqlite_file(url)
    try:
        return _sqlite(url, file) if file else postgresql_engine(url, PATIENCE)
    except (ImportError, ArgumentError) as error:
        raise StoreError(
            f"the driver for {url.drivername} is not installed.",
            fix='Install judges with its "postgres" extra, or run: pip install "psycopg[binary]"',
        ) from error


def is_writable(file: Path) -> bool:
    return os.access(file, os.W_OK) and os.access(file.parent, os.W_OK)


def copy_in_memory(connection: Connection) -> Engine:
    copy = sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False)
    source: Any = connection.connection.driver_connection
    source.backup(copy)
    return create_engine("sqlite://", creator=lambda: copy, poolclass=StaticPool, hide_parameters=True)


def _sqlite(url: URL, file: Path) -> Engine:
    if file.is_file() and not os.access(file.parent, os.W_OK) and not Path(f"{file}-wal").exists():
        # Even a reader of a write-ahead log must create files beside it, unless told that nothing can change.
        url = url.set(database=file.absolute().as_uri(), query={"immutable": "1", "uri": "true"})
    engine = create_engine(url, hide_parameters=True, connect_args={"timeout": PATIENCE, "isolation_level": None})
    event.listen(engine, "connect", _prepare)
    return engine


def _prepare(connection: sqlite3.Connection, _record: Any) -> None:
    deadline = time.monotonic() + PATIENCE
    while True:
        try:
            connection.execute("PRAGMA journal_mode = WAL")
            break
        except sqlite3.OperationalError as error:
            # SQLite does not wait for this lock itself, which two first users of a new store both want.
            if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(0.02)
    # A commit then survives any crash of the process without waiting for the disk; a power cut may undo the last few.
    connection.execute("PRAGMA synchronous = NORMAL")
    connection.execute("PRAGMA foreign_keys = ON")
