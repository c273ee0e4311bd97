"""An open store, its transactions, and its schema's history: numbered Alembic migrations."""

import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any, Self

from sqlalchemy import Connection, inspect
from sqlalchemy.exc import DBAPIError, IntegrityError
from sqlmodel import Session, SQLModel

from judges.errors import StoreError, UnconfirmedError
from judges.store import engines, postgresql
from judges.store.failures import explain

_MIGRATIONS = Path(__file__).with_name("migrations")

# Alembic keeps the running migration in module globals.
_upgrading = threading.Lock()


class Store:
    """May be shared between threads. A failure of the database is raised as a `StoreError`."""

    def __init__(self, place: str | Path) -> None:
        url = engines.parse_url(place)
        self._file = engines.sqlite_file(url)
        self.engine = engines.make_engine(url)
        self.name = str(place) if isinstance(place, Path) else url.set(query={}).render_as_string(hide_password=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.engine.dispose()

    @contextmanager
    def reading(self) -> Iterator[Session]:
        with self._connected() as connection, Session(connection, expire_on_commit=False) as session:
            yield session

    @contextmanager
    def writing(self, lock: str | None = None) -> Iterator[Session]:
        """One transaction, committed when the block ends and rolled back if it raises.

        Blocks that name the same lock run one at a time across all processes, so they may read and then write.
        """
        with self._connected() as connection, Session(connection, expire_on_commit=False) as session:
            with self._transaction(connection, lock):
                yield session
                session.flush()
            self._commit(connection)

    def check_writable(self) -> None:
        """Fails now, if the store is read-only or locked, rather than after work that it cannot keep."""
        with self.writing() as session:
            session.connection().exec_driver_sql("UPDATE alembic_version SET version_num = version_num")

    def exists(self) -> bool:
        return (self._file is None or self._file.exists()) and self._revision() is not None

    def migrated(self) -> Self:
        """This store, at this version's schema."""
        try:
            if self._revision() != revisions()[-1]:
                self._migrate()
        except StoreError:
            self.close()
            raise
        return self

    def _migrate(self) -> None:
        """An older store that is read-only stays readable, through a migrated copy in memory that takes no writes."""
        copied = self._file and self._file.exists() and not engines.is_writable(self._file)
        if copied:
            with self._connected() as connection:
                copy = engines.copy_in_memory(connection)
            self.close()
            self.engine = copy
        with self.writing(lock="migrations") as session, postgresql.slow_statements(session.connection()):
            upgrade(session.connection())
        if copied:
            with self._connected() as connection:
                connection.exec_driver_sql("PRAGMA query_only = ON")

    def _revision(self) -> str | None:
        with self._connected() as connection:
            revision = current(connection)
        if revision is not None and revision not in revisions():
            raise StoreError(
                f"the store was written by a newer version of judges (schema {revision}).",
                file=self.name,
                fix="Upgrade judges. The store has not been changed.",
            )
        return revision

    @contextmanager
    def _transaction(self, connection: Connection, lock: str | None) -> Iterator[None]:
        if self._file:
            # A deferred transaction that reads first would fail at its first write, without waiting.
            connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield
        else:
            with postgresql.transaction(connection, lock, engines.PATIENCE):
                yield

    def _commit(self, connection: Connection) -> None:
        try:
            connection.commit()
        except DBAPIError as error:
            if not error.connection_invalidated:
                raise
            raise UnconfirmedError(
                "the connection to the store was lost before it confirmed the change, which may or may not be stored.",
                file=self.name,
                fix="Run the command again once the store can be reached.",
            ) from error

    @contextmanager
    def _connected(self) -> Iterator[Connection]:
        try:
            with self.engine.connect() as connection:
                yield connection
        except IntegrityError:
            raise
        except DBAPIError as error:
            raise explain(error, self.name) from error


def insert_new(session: Session, table: type[SQLModel], rows: Sequence[Mapping[str, Any]]) -> None:
    """Adds the rows that break no unique constraint, and leaves the rows already there as they are."""
    if rows:
        connection = session.connection()
        dialect = import_module(f"sqlalchemy.dialects.{connection.dialect.name}")
        connection.execute(dialect.insert(table).on_conflict_do_nothing(), rows)


@cache
def revisions() -> list[str]:
    """Read from the files' names, so that an up-to-date store is opened without importing Alembic."""
    return sorted(file.name.partition("_")[0] for file in _MIGRATIONS.glob("versions/[0-9]*.py"))


def current(connection: Connection) -> str | None:
    if not inspect(connection).has_table("alembic_version"):
        return None
    return connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar()


def upgrade(connection: Connection) -> None:
    """Runs the missing migrations inside the connection's transaction."""
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(_MIGRATIONS).replace("%", "%%"))
    with _upgrading:
        command.upgrade(config, "head")
