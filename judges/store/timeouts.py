"""Has PostgreSQL end a transaction whose client has gone, and keeps it from ending one whose client is only busy."""

import threading
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from typing import Any

from sqlalchemy import Connection

ABANDONED_AFTER = 15.0
"""How many seconds PostgreSQL waits for a writer's next word. Other writers wait longer, so they outlast its lock."""

_IDLE = "idle_in_transaction_session_timeout"
_BEATS_PER_TIMEOUT = 5
# The idle timeout does not run while a statement is half sent. These notice a machine that went away just then.
_KEEPALIVES = {"tcp_keepalives_idle": 5, "tcp_keepalives_interval": 5, "tcp_keepalives_count": 2}
# A setting of the whole server was not chosen for this store, so it does not count as the user's own.
_OWN_SETTINGS = """
    SELECT name, setting FROM pg_settings
    WHERE vartype = 'integer' AND source IN ('client', 'user', 'database', 'database user')
"""


def own_settings(driver_connection: Any) -> dict[str, int]:
    """What the user has set in the URL's `options`, in PGOPTIONS, or for the role or the database."""
    with closing(driver_connection.cursor()) as cursor:
        cursor.execute(_OWN_SETTINGS)
        settings = {name: int(setting) for name, setting in cursor.fetchall()}
    driver_connection.rollback()
    return settings


@contextmanager
def watched(connection: Connection, own: Mapping[str, int], lock_seconds: float) -> Iterator[None]:
    """Begins a transaction with timeouts, and shows PostgreSQL that its client lives until the block ends.

    They are set for the transaction alone, as a pooler may hand the server's connection to someone else after it.
    """
    ours = {"lock_timeout": round(lock_seconds * 1000), _IDLE: round(ABANDONED_AFTER * 1000), **_KEEPALIVES}
    settings = {name: own.get(name, value) for name, value in ours.items()}
    connection.exec_driver_sql("; ".join(f"SET LOCAL {name} = {value}" for name, value in settings.items()))
    interval = (settings[_IDLE] or ours[_IDLE]) / 1000 / _BEATS_PER_TIMEOUT
    driver_connection: Any = connection.connection.driver_connection
    ended, failed = threading.Event(), threading.Event()

    def beat() -> None:
        try:
            while not ended.wait(interval):
                with closing(driver_connection.cursor()) as cursor:
                    cursor.execute("SELECT 1")
        except connection.dialect.loaded_dbapi.Error:
            failed.set()

    heartbeat = threading.Thread(target=beat, name="store heartbeat", daemon=True)
    heartbeat.start()
    try:
        yield
    finally:
        ended.set()
        # A beat that came after the commit would begin another transaction.
        heartbeat.join()
    if failed.is_set():
        # PostgreSQL answers COMMIT in a failed transaction with a rollback and no error. A statement does raise one.
        connection.exec_driver_sql("SELECT 1")
