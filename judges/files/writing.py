"""Writes a file whole or not at all, and never over an input."""

import json
import os
import secrets
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from judges.errors import InputError, JudgesError
from judges.files.delimited import format_delimited

Inputs = Iterable[str | Path]

_DATABASE = b"SQLite format 3\0"


def check_writable(path: Path, inputs: Inputs = ()) -> None:
    """Fails now, rather than after the work whose result would have nowhere to go."""
    if path.exists() and any(Path(source).exists() and path.samefile(source) for source in inputs):
        raise InputError("is an input, and inputs are never changed.", file=path, fix="Choose another name.")
    if path.is_file() and os.access(path, os.R_OK):
        with path.open("rb") as stream:
            if stream.read(len(_DATABASE)) == _DATABASE:
                raise InputError("is a database, whose labels would be lost.", file=path, fix="Choose another name.")
    if path.is_dir():
        raise InputError("is a folder.", file=path, fix="Give the name of a file to write.")
    folder = next(parent for parent in path.absolute().parents if parent.exists())
    if not (folder.is_dir() and os.access(folder, os.W_OK)) and not _is_stream(path):
        raise InputError(
            "cannot be written: its folder is read-only, or is not a folder.", file=path, fix="Choose another path."
        )


def write_bytes(path: Path, content: bytes, *, inputs: Inputs = ()) -> None:
    check_writable(path, inputs)
    target = path.resolve()
    draft = target.with_name(f".judges-{secrets.token_hex(6)}.tmp")
    try:
        if _is_stream(path):
            path.write_bytes(content)
            return
        target.parent.mkdir(parents=True, exist_ok=True)
        with draft.open("xb") as stream:
            stream.write(content)
            stream.flush()
            os.fsync(stream.fileno())
        if target.exists():
            draft.chmod(target.stat().st_mode)
        draft.replace(target)
    except OSError as error:
        fix = "Nothing was changed. Make room or choose another folder, then run the command again."
        raise JudgesError(f"cannot be written: {error.strerror}.", file=path, fix=fix) from None
    finally:
        with suppress(OSError):
            draft.unlink()


def write_text(path: Path, text: str, *, inputs: Inputs = ()) -> None:
    write_bytes(path, text.encode(errors="replace"), inputs=inputs)


def write_table(path: Path, columns: Sequence[str], rows: Iterable[Mapping[str, Any]], *, inputs: Inputs = ()) -> None:
    """Writes the format that the name asks for. In a spreadsheet, a list or an object is a cell of JSON."""
    suffix = path.suffix.lower()
    if suffix == ".jsonl":
        lines = (json.dumps({name: row.get(name) for name in columns}, ensure_ascii=False) for row in rows)
        # Many readers of JSON Lines also split on these.
        text = "".join(f"{line}\n" for line in lines).translate({c: f"\\u{c:04x}" for c in (0x85, 0x2028, 0x2029)})
        write_text(path, text, inputs=inputs)
        return
    grid = [[_cell(row.get(name)) for name in columns] for row in rows]
    if suffix == ".xlsx":
        from judges.files.workbooks import format_workbook

        write_bytes(path, format_workbook(columns, grid), inputs=inputs)
    elif suffix in (".csv", ".tsv"):
        write_text(path, format_delimited(columns, grid, "," if suffix == ".csv" else "\t"), inputs=inputs)
    else:
        raise InputError("does not name a format.", file=path, fix="End the name in .jsonl, .csv, .tsv or .xlsx.")


def _cell(value: Any) -> Any:
    if isinstance(value, list | tuple | dict):
        return json.dumps(value, ensure_ascii=False) if value else None
    return value


def _is_stream(path: Path) -> bool:
    """A pipe or a device, which must be written to and not replaced."""
    return path.exists() and not path.is_file()
