"""The text of `judges.lock`: TOML, with one self-contained table for each frozen judge."""

import os
import re
import tomllib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

import tomli_w

from judges.errors import InputError, JudgesError
from judges.files import read_text, write_text

Tables = dict[str, dict[str, Any]]
"""By `name@version`."""

_VERSION = 1
_HEADER = f"""\
# Frozen judges, written by `judges freeze`. Commit this file, and do not edit it:
# a judge that no longer gives its hash is refused.
version = {_VERSION}
"""
_LABEL = re.compile(r"(.+)@([1-9][0-9]{0,8})")
_CONFLICT = re.compile(
    r"^<{7}(?: .*)?\n(?P<ours>(?s:.*?))(?:^\|{7}(?: .*)?\n(?s:.*?))?"
    r"^={7}\n(?P<theirs>(?s:.*?))^>{7}(?: .*)?(?:\n|\Z)",
    re.MULTILINE,
)
RESTORE = "Restore the file from git, and make changes with: judges freeze"


class DamagedLockError(JudgesError):
    """The lock as a whole cannot be read."""


class NameAndVersion(NamedTuple):
    name: str
    version: int


def split_label(label: str) -> NameAndVersion:
    name, _, version = label.rpartition("@")
    return NameAndVersion(name, int(version))


def bare_name(label: str) -> str:
    """`main`, of `main@2` or of `main`."""
    name, _, _ = label.partition("@")
    return name


def read_tables(path: Path) -> Tables:
    return _parse(_text(path), path) if path.exists() else {}


def read_both_sides(path: Path) -> tuple[Tables, Tables]:
    """Our and their lock, from a file in which git has marked conflicts."""
    text = _text(path)
    return _parse(_CONFLICT.sub(r"\g<ours>", text), path), _parse(_CONFLICT.sub(r"\g<theirs>", text), path)


def write_tables(path: Path, tables: Mapping[str, dict[str, Any]]) -> None:
    """Sorted by name, so that branches which freeze different judges mostly touch different lines."""
    text = "\n".join([_HEADER, *(_table(label, tables[label]) for label in sorted(tables, key=split_label))])
    try:
        text.encode()
    except UnicodeError as error:
        raise InputError("the judge holds bytes that are not text.", fix="Check the terminal's encoding.") from error
    write_text(path, text)


@contextmanager
def changing(path: Path) -> Iterator[None]:
    """Keeps two processes from each dropping the judge that the other adds."""
    if not os.access(path.parent, os.W_OK):
        yield
        return
    from filelock import FileLock

    guard = path.with_name(f".{path.name}.guard")
    with FileLock(guard):
        try:
            yield
        finally:
            # Safe while it is held: a waiter sees that its file is gone, and makes another.
            with suppress(OSError):
                guard.unlink()


def _text(path: Path) -> str:
    try:
        return read_text(path).replace("\r\n", "\n")
    except InputError as error:
        raise DamagedLockError(error.cause, file=path, fix=RESTORE) from error


def _table(label: str, table: dict[str, Any]) -> str:
    readable = tomli_w.dumps({label: table}, multiline_strings=True)
    # A string of several lines cannot hold a carriage return.
    return readable if tomllib.loads(readable) == {label: table} else tomli_w.dumps({label: table})


def _parse(text: str, path: Path) -> Tables:
    try:
        tables = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        if _CONFLICT.search(text):
            fix = "To keep the judges of both sides, run: judges verify --resolve"
            raise DamagedLockError("holds a merge conflict.", file=path, fix=fix) from error
        raise DamagedLockError(f"is not valid TOML: {error}.", file=path, fix=RESTORE) from error
    version = tables.pop("version", None)
    if isinstance(version, int) and version > _VERSION:
        raise JudgesError("was written by a newer version of judges.", file=path, fix="Upgrade judges.")
    strangers = [label for label, table in tables.items() if not (_LABEL.fullmatch(label) and isinstance(table, dict))]
    if version != _VERSION or strangers:
        raise DamagedLockError(
            "is not a lock that judges freeze wrote.", file=path, place="".join(strangers[:1]), fix=RESTORE
        )
    return tables
