import pkgutil
import subprocess
import sys
from importlib import import_module

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlmodel import SQLModel

from judges.store import find_store, open_store, tables
from judges.store.database import current, revisions


def test_the_migrations_build_the_tables_that_the_code_declares(database):
    for module in pkgutil.iter_modules(tables.__path__):
        import_module(f"{tables.__name__}.{module.name}")
    with open_store() as store, store.reading() as session:
        assert compare_metadata(MigrationContext.configure(session.connection()), SQLModel.metadata) == []


def test_looking_for_a_store_creates_none(database, workspace):
    assert find_store() is None
    assert find_store() is None
    assert list(workspace.iterdir()) == []
    open_store().close()
    with find_store() as store:
        assert store.exists()


@pytest.mark.slow
def test_many_processes_can_be_the_first_to_open_a_store(database):
    code = "import alembic.command, sqlmodel, judges.store as s; print(flush=True); input(); s.open_store()"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    processes = [subprocess.Popen([sys.executable, "-c", code], **pipes) for _ in range(4)]
    for process in processes:
        process.stdout.readline()
    for process in processes:
        process.stdin.write(b"\n")
        process.stdin.flush()
    for process in processes:
        process.communicate()
    assert [process.returncode for process in processes] == [0] * 4
    with find_store() as store, store.reading() as session:
        assert current(session.connection()) == revisions()[-1]
