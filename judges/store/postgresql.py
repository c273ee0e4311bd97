"""A PostgreSQL engine and its transactions, on which neither side waits for the other for ever."""

import math
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from sqlalchemy import URL, Connection, Engine, create_engine, event, func, select

from judges.store.timeouts import own_settings, watched

GRACE = 5.0
"""How many seconds longer we wait for an answer than PostgreSQL may wait for a lock."""

_CONNECTING = {"connect_timeout": 10, "keepalives_idle": 10, "keepalives_interval": 5, "keepalives_count": 3}
_OWN_SETTINGS = "own settings"


def postgresql_engine(url: URL, patience: float) -> Engine:
    defaults = {name: value for name, value in _CONNECTING.items() if name not in url.query}
    engine = create_engine(url, pool_pre_ping=True, hide_parameters=True, connect_args=defaults)

    @event.listens_for(engine, "do_connect")
    def connect(dialect: Any, record: Any, arguments: Any, options: Any) -> Any:
        if dialect.driver != "psycopg":
            return None
        from judges.store.silence import BoundedConnection

        connection = BoundedConnection.connect(*arguments, **options)
        connection.longest_silence = patience + GRACE
        own = record.info[_OWN_SETTINGS] = own_settings(connection)
        # Whoever allows PostgreSQL more time is willing to wait for it. To PostgreSQL, 0 means no limit.
        allowed = [own[name] / 1000 or math.inf for name in ("lock_timeout", "statement_timeout") if name in own]
        connection.longest_silence = max([patience, *allowed]) + GRACE
        return connection

    return engine


@contextmanager
def transaction(connection: Connection, lock: str | None, patience: float) -> Iterator[None]:
    """Begins a transaction and takes the lock. The caller commits once the block has ended."""
    with watched(connection, connection.info.get(_OWN_SETTINGS, {}), patience):
        if lock:
            connection.execute(select(func.pg_advisory_xact_lock(zlib.crc32(f"judges {lock}".encode()))))
        yield


@contextmanager
def slow_statements(connection: Connection) -> Iterator[None]:
    """Within the block, the database may work on one statement for any time without a word."""
    driver_connection: Any = connection.connection.driver_connection
    if connection.dialect.driver != "psycopg":
        yield
        return
    usual, driver_connection.longest_silence = driver_connection.longest_silence, math.inf
    try:
        yield
    finally:
        driver_connection.longest_silence = usual
