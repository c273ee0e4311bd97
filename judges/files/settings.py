"""`judges.toml`, in which people declare what their files do not say."""

import tomllib
from pathlib import Path
from typing import Any

from judges.errors import InputError
from judges.files.opening import read_text
from judges.files.writing import write_text

SETTINGS = Path("judges.toml")


def read_settings(table: str) -> dict[str, Any]:
    """One table of the file in the working directory; nothing, if there is no such file."""
    if not SETTINGS.is_file():
        return {}
    try:
        found = tomllib.loads(read_text(SETTINGS)).get(table, {})
    except (ValueError, RecursionError) as error:
        raise InputError(f"is not valid TOML: {error}.", file=SETTINGS, fix="Correct that line.") from None
    if not isinstance(found, dict):
        raise InputError(f"{table} must be a table.", file=SETTINGS, fix=f"Write [{table}.NAME] above each entry.")
    return found


def write_setting(table: str, name: str, values: dict[str, Any]) -> None:
    """Sets one entry of a table. All else in the file stays as it is, comments too."""
    import tomlkit

    document = tomlkit.parse(read_text(SETTINGS) if SETTINGS.is_file() else "")
    _set(document.setdefault(table, tomlkit.table(is_super_table=True)), name, values)
    write_text(SETTINGS, tomlkit.dumps(document))


def _set(table: Any, key: str, value: Any) -> None:
    """Changes only what differs. Comments at the end of a table are about the next one, so they stay at the end."""
    end = _last_lines(table)
    closing: list[Any] = []
    for line_key, _ in reversed(end.copy()):
        if line_key is not None:
            break
        closing.insert(0, end.pop())
    old = table.get(key)
    if isinstance(old, dict) and isinstance(value, dict):
        for gone in old.keys() - value.keys():
            _set(old, gone, None)
        for inner, entry in value.items():
            _set(old, inner, entry)
    elif value is None:
        del table[key]
    elif old != value:
        table[key] = value
    _last_lines(table).extend(closing)


def _last_lines(table: Any) -> list[Any]:
    """The keys and items of the last table inside this one. A comment or a blank line has no key."""
    from tomlkit.items import Null, Table

    if not isinstance(table, Table):
        return []
    lines = table.value.body
    last = next((item for _, item in reversed(lines) if not isinstance(item, Null)), None)
    return _last_lines(last) if isinstance(last, Table) else lines
