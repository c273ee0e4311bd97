"""The timeouts on PostgreSQL, shortened here, end what is lost and spare what is only slow."""

import time
from urllib.parse import quote

import psycopg
import pytest

from judges.store import StoreError, database, open_store
from judges.store.presence import is_present, present


@pytest.fixture
def short_timeouts(monkeypatch):
    monkeypatch.setattr("judges.store.timeouts.ABANDONED_AFTER", 1.0)
    monkeypatch.setattr("judges.store.engines.PATIENCE", 1.0)
    monkeypatch.setattr("judges.store.postgresql.GRACE", 0.5)


def run(session, statement, *rows):
    return session.connection().exec_driver_sql(statement, *rows)


def with_options(url, options):
    return f"{url}?options={quote(options)}"


@pytest.mark.slow
def test_a_transaction_may_think_and_write_for_longer_than_any_timeout(postgres, short_timeouts):
    with open_store() as store:
        with store.writing(lock="labels") as session:
            run(session, "CREATE TABLE imported (number int)")
            time.sleep(2.5)
            run(session, "INSERT INTO imported SELECT %s FROM pg_sleep(0.001)", [(n,) for n in range(2500)])
        with store.reading() as session:
            assert run(session, "SELECT count(*) FROM imported").scalar() == 2500


def test_a_transaction_that_fails_while_it_thinks_does_not_pass_for_committed(postgres, short_timeouts):
    with open_store() as store, pytest.raises(StoreError, match="aborted"), store.writing() as session:
        with pytest.raises(psycopg.errors.DivisionByZero):
            session.connection().connection.driver_connection.execute("SELECT 1 / 0")
        time.sleep(1)


@pytest.mark.slow
def test_a_silent_statement_is_given_up_except_in_a_migration(postgres, short_timeouts, monkeypatch):
    upgrade = database.upgrade

    def slow_upgrade(connection):
        connection.exec_driver_sql("SELECT pg_sleep(2.5)")
        upgrade(connection)

    monkeypatch.setattr(database, "upgrade", slow_upgrade)
    with open_store() as store:
        with pytest.raises(StoreError, match=r"gave no answer for 1\.5 seconds"), store.reading() as session:
            run(session, "SELECT pg_sleep(2.5)")
        store.check_writable()


@pytest.mark.slow
def test_a_long_rescore_stays_present(postgres, short_timeouts):
    with open_store() as store, present(store, 7):
        time.sleep(2.5)
        with store.writing() as session:
            assert is_present(session, 7)


def test_the_users_own_settings_outrank_ours(postgres, short_timeouts):
    url = with_options(postgres, "-c idle_in_transaction_session_timeout=90s -c lock_timeout=60s -c work_mem=7MB")
    with open_store(f"{url}&keepalives_idle=99") as store, store.writing() as session:
        names = ("idle_in_transaction_session_timeout", "lock_timeout", "work_mem")
        assert [run(session, f"SHOW {name}").scalar() for name in names] == ["90s", "1min", "7MB"]
        assert session.connection().connection.driver_connection.info.get_parameters()["keepalives_idle"] == "99"
        run(session, "SELECT pg_sleep(2.5)")


@pytest.mark.slow
def test_a_shorter_timeout_of_the_users_spares_a_busy_transaction_too(postgres):
    url = with_options(postgres, "-c idle_in_transaction_session_timeout=1s")
    with open_store(url) as store, store.writing() as session:
        time.sleep(2.5)
        assert run(session, "SHOW idle_in_transaction_session_timeout").scalar() == "1s"
