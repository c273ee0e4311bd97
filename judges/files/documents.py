"""Reads a file by what it holds, whatever its name."""

import io
import json
import re
import zipfile
from dataclasses import replace
from pathlib import Path
from typing import Any

from judges.errors import InputError
from judges.files.decoding import decode
from judges.files.delimited import parse_delimited
from judges.files.json_text import looks_like_json, parse_json
from judges.files.opening import check_size, open_archive, read_bytes
from judges.files.table import Row, Table
from judges.wording import listing, quoted

Document = Table | dict[str, Any] | list[Any]


def open_document(
    path: Path, encoding: str | None = None, *, ragged: bool = False, sheet: str | None = None
) -> tuple[Document, list[str]]:
    """The document, and a note if its encoding is a guess. `encoding` is for a file that is not Unicode.

    CSV, TSV, xlsx, Parquet and JSON Lines give a table. JSON and an Inspect archive give the value itself.
    """
    content = read_bytes(path)
    if content.startswith(b"PK\x03\x04"):
        return _from_archive(content, path, sheet), []
    if content.startswith(b"PAR1\x15"):
        return _from_parquet(content, path), []
    text, notes = decode(content, path, encoding)
    del content
    return _from_text(_unfenced(text), path, ragged), notes


def _from_text(text: str, path: Path, ragged: bool) -> Document:
    if not text or text.isspace():
        raise InputError("is empty.", file=path, fix="Check that it was written to the end.")
    suffixes = {suffix.lower() for suffix in path.suffixes}
    if suffixes & {".csv", ".tsv"} or not (looks_like_json(text) or suffixes & {".json", ".jsonl"}):
        return parse_delimited(text, path, ragged=ragged)
    values = list(parse_json(text, path))
    if len(values) == 1 and isinstance(values[0].value, dict | list):
        return values[0].value
    return table_of([(f"line {line}", value) for line, value in values], path)


def read_table(path: Path, *, ragged: bool = False, encoding: str | None = None, repeats: bool = False) -> Table:
    """The rows of any flat file. With `ragged`, a CSV row may leave out its last cells.

    With `repeats`, a heading may stand twice, and the caller checks those that it needs.
    """
    document, notes = open_document(path, encoding, ragged=ragged)
    if not isinstance(document, Table):
        entries = document if isinstance(document, list) else [document]
        document = table_of([(f"item {number}", entry) for number, entry in enumerate(entries, start=1)], path)
    if document.sheets:
        cause = (
            f"the sheets {listing([*map(quoted, document.sheets)])} have the same columns, and either could be meant."
        )
        raise InputError(cause, file=path, fix="Save each as a file of its own.")
    document.check_single(() if repeats else document.columns, path)
    return replace(document, notes=[*notes, *document.notes])


def table_of(entries: list[tuple[str, Any]], path: Path) -> Table:
    for place, entry in entries:
        if not isinstance(entry, dict):
            fix = 'Write each row as in {"id": "q1", "answer": "...", "score": 1}.'
            raise InputError("is not a JSON object.", file=path, place=place, fix=fix)
    columns = list(dict.fromkeys(name for _, entry in entries for name in entry))
    return Table(columns, [Row(place, entry) for place, entry in entries if entry], typed=True)


def _unfenced(text: str) -> str:
    """Drops the Markdown fence around a file that was pasted from a chat, but keeps the line numbers."""
    opening = re.match(r"```\w*(?=\s)", text)
    return text[opening.end() :].rstrip().removesuffix("```") if opening else text


def _from_archive(content: bytes, path: Path, sheet: str | None) -> Document:
    with open_archive(content, path) as archive:
        names = set(archive.namelist())
        if "xl/workbook.xml" in names:
            from judges.files.workbooks import parse_workbook, read_sheets

            return parse_workbook(read_sheets(content), path, sheet)
        for header in ("header.json", "_journal/start.json"):  # A log that was interrupted has only the second.
            if header in names:
                members = [name for name in archive.namelist() if name.startswith("samples/") and name[-1] != "/"]
                samples = [_member(archive, name, path) for name in dict.fromkeys(members)]
                return {**_member(archive, header, path), "samples": samples}
    raise InputError(
        "is an archive, but not an Excel workbook or an Inspect log.", file=path, fix="Unpack it, and give the folder."
    )


def _from_parquet(content: bytes, path: Path) -> Table:
    import pyarrow.parquet

    rows, size = [], 0
    try:
        file = pyarrow.parquet.ParquetFile(io.BytesIO(content))
        # Repeated values are stored once, so only reading tells how much the file holds.
        for batch in file.iter_batches(256):
            size += batch.nbytes + 64 * batch.num_rows
            check_size(size, path, unpacked=True)
            rows += json.loads(json.dumps(batch.to_pylist(maps_as_pydicts="lossy"), default=str))
    except (pyarrow.ArrowException, OSError) as error:
        cause = f"the Parquet data is cut short or damaged ({error})."
        raise InputError(cause, file=path, fix="Save or download the file again.") from None
    return table_of([(f"row {number}", row) for number, row in enumerate(rows, start=1)], path)


def _member(archive: zipfile.ZipFile, name: str, path: Path) -> Any:
    return next(parse_json(archive.read(name).decode(), path / name)).value
