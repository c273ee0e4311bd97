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
        raise InputError(f"is not valid TOML: {error}.", file=SETTINGS, fix="Mend that line.") from None
    if not isinstance(found, dict):
        raise InputError(f"{table} must be a table.", file=SETTINGS, fix=f"Write [{table}.NAME] above each entry.")
    return found


def write_setting(table: str, name: str, values: dict[str, Any]) -> None:
    """Sets one entry of a table. All else in the file stays as it is, comments too."""
    import tomlkit

    document = tomlkit.parse(read_text(SETTINGS) if SETTINGS.is_file() else "")
    document.setdefault(table, tomlkit.table(is_super_table=True))[name] = values
    write_text(SETTINGS, tomlkit.dumps(document))
