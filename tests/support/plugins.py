"""Installs a package for one test."""

import subprocess
import sys

import pytest

from judges.formats.format import FORMATS
from judges.frozen.kinds import KINDS
from judges.providers import DIALECTS


@pytest.fixture
def install(workspace, monkeypatch):
    """With no folder, it uninstalls."""
    site = workspace / "site-packages"

    def forget():
        for table in (FORMATS, KINDS, DIALECTS):
            vars(table).pop("_installed", None)
            table._loaded.clear()
        for name, module in list(sys.modules.items()):
            if str(getattr(module, "__file__", "")).startswith(str(site)):
                del sys.modules[name]

    def install(folder=None):
        forget()
        if folder is None:
            sys.path.remove(str(site))
            return
        offline = ["--quiet", "--no-index", "--no-deps", "--no-build-isolation", "--disable-pip-version-check"]
        subprocess.run([sys.executable, "-m", "pip", "install", *offline, "--target", site, folder], check=True)
        monkeypatch.syspath_prepend(site)

    yield install
    forget()
