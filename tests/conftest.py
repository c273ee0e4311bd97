import json
import os
import signal
from dataclasses import dataclass
from pathlib import Path

import pytest

from judges_app.cli import main

pytest_plugins = ["tests.support.databases", "tests.support.models", "tests.support.plugins"]

ROOT = Path(__file__).parents[1]

SLOW_FIXTURES = {"browser", "data"}


def pytest_itemcollected(item):
    """A test that uses a browser or the published runs is slow, unless it is marked `quick`."""
    if SLOW_FIXTURES.intersection(item.fixturenames) and not item.get_closest_marker("quick"):
        item.add_marker(pytest.mark.slow)


def pytest_configure():
    # A shell starts a background job with SIGINT ignored. The commands that the tests start would inherit that, and
    # no test could stop one with Ctrl+C.
    if signal.getsignal(signal.SIGINT) == signal.SIG_IGN:
        signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def workspace(tmp_path, monkeypatch):
    """Each test works in an empty folder, with no store, key or endpoint of the developer's."""
    monkeypatch.chdir(tmp_path)
    for name in list(os.environ):
        if (
            name == "JUDGES_DB"
            or name.startswith(("OPENAI_", "ANTHROPIC_", "OLLAMA_", "AZURE_"))
            or name.endswith(("_API_KEY", "_BASE_URL"))
        ):
            monkeypatch.delenv(name)
    return tmp_path


@pytest.fixture(scope="session")
def data():
    """The published runs and labels, which are not part of the repository."""
    folder = Path(os.environ.get("JUDGES_TEST_DATA", ROOT.parent / "shared" / "data"))
    if not folder.is_dir():
        reason = "the published runs are not in ../shared/data or JUDGES_TEST_DATA"
        (pytest.fail if os.environ.get("JUDGES_TEST_ALL") else pytest.skip)(reason)
    return folder


@pytest.fixture(scope="session")
def cases():
    return ROOT / "tests" / "cases"


@dataclass
class Outcome:
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.out, self.err
        return json.loads(self.out, parse_constant=lambda name: pytest.fail(f"{name} is not JSON"))

    @property
    def codes(self):
        return {finding["code"] for finding in self.json["findings"]}

    @property
    def text(self):
        """All that was printed, unwrapped."""
        return " ".join((self.out + self.err).split())


@pytest.fixture
def cli(capsys):
    """Runs the real command line in this process."""

    def run(*arguments):
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return Outcome(stop.value.code or 0, *capsys.readouterr())

    return run


@pytest.fixture
def write(tmp_path):
    """Writes a file in the workspace: text and bytes as they are, rows as JSON Lines, anything else as JSON."""

    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if not isinstance(content, str | bytes):
            rows = content if path.suffix == ".jsonl" else [content]
            content = "".join(json.dumps(row) + "\n" for row in rows)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write
