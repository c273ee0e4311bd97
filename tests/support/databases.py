"""Fixtures for tests that must hold on SQLite and on PostgreSQL. `tests/conftest.py` loads them as a plugin."""

import os
import select
import shutil
import socket
import socketserver
import subprocess
import tempfile
import threading
import uuid
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest


def find_postgres():
    """The folder of the server's programs, which Debian keeps off the PATH."""
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"), key=lambda path: float(path.parts[-3]))
    found = debian[-1] if debian else shutil.which("initdb")
    return Path(found).resolve().parent if found else None


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def throwaway_postgres():
    """Starts a real server on loopback, and yields its URL without a database's name."""
    programs, port = find_postgres(), free_port()
    # PostgreSQL refuses to run as root.
    user = "nobody" if hasattr(os, "geteuid") and os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory(prefix="judges-postgres-") as folder:
        if user:
            shutil.chown(folder, user)

        def run(program, *arguments):
            command = [programs / program, "-D", "data", *arguments]
            subprocess.run(command, cwd=folder, user=user, check=True, stdout=subprocess.DEVNULL)

        run("initdb", "-U", "judges", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync")
        settings = f"-h 127.0.0.1 -p {port} -c unix_socket_directories= -c fsync=off"
        run("pg_ctl", "-o", settings, "-l", "log", "-w", "start")
        try:
            yield f"postgresql://judges@127.0.0.1:{port}"
        finally:
            run("pg_ctl", "-m", "immediate", "stop")


def new_database(server):
    import psycopg

    name = f"test_{uuid.uuid4().hex}"
    with psycopg.connect(f"{server}/postgres", autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
    return f"{server}/{name}"


class Wire(socketserver.ThreadingTCPServer):
    """Relays to a PostgreSQL server on loopback, until it is cut at the commit of the next label."""

    daemon_threads = True

    def __init__(self, url):
        super().__init__(("127.0.0.1", 0), None)
        self.port = int(url.rpartition(":")[2].partition("/")[0])
        self.url = url.replace(f":{self.port}/", f":{self.server_address[1]}/")
        self.cut = None
        """`before` or `after` the server has the COMMIT."""
        self.left_open = ()
        """The sides that hear nothing of the cut: `app`, `database`, or both."""
        self._kept = []
        self.down = self.stays_down = False
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def finish_request(self, client, _):
        with suppress(OSError), socket.create_connection(("127.0.0.1", self.port)) as server:
            has_label = False
            while True:
                source = select.select([client, server], [], [])[0][0]
                data = source.recv(1 << 16)
                if self.down or not data:
                    return
                has_label = has_label or (self.cut and b"INSERT INTO label" in data)
                if has_label and source is client and b"COMMIT" in data:
                    if self.cut == "after":
                        server.sendall(data)
                        server.recv(1 << 16)
                    sides = {"app": client, "database": server}
                    self._kept += [sides[side].dup() for side in self.left_open]
                    self.cut, self.down = None, self.stays_down
                    return
                (server if source is client else client).sendall(data)

    def shutdown_request(self, request):
        if "app" in self.left_open:
            request.close()
        else:
            super().shutdown_request(request)

    def server_close(self):
        super().server_close()
        for side in self._kept:
            side.close()


@pytest.fixture
def wire(postgres):
    with Wire(postgres) as wire:
        yield wire
        wire.shutdown()


@pytest.fixture(scope="session")
def postgres_server():
    if find_postgres() is None:
        (pytest.fail if os.environ.get("JUDGES_TEST_ALL") else pytest.skip)("PostgreSQL's server is not installed")
    with throwaway_postgres() as server:
        yield server


@pytest.fixture
def postgres(postgres_server, workspace, monkeypatch):
    """The URL of an empty PostgreSQL database, which JUDGES_DB names too."""
    url = new_database(postgres_server)
    monkeypatch.setenv("JUDGES_DB", url)
    return url


@pytest.fixture(params=["sqlite", "postgresql"])
def database(request, workspace, monkeypatch):
    """Runs the test on each kind of database. The URL of an empty one, which JUDGES_DB names too."""
    if request.param == "postgresql":
        return request.getfixturevalue("postgres")
    url = f"sqlite:///{workspace / 'store.db'}"
    monkeypatch.setenv("JUDGES_DB", url)
    return url
