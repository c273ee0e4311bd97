"""Reads JSON too large for memory, trimming each object as it is completed."""

import codecs
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import ijson

from judges.errors import InputError
from judges.files.json_text import looks_like_json
from judges.files.opening import MAX_DEPTH, open_bytes, too_deep

Events = Iterator[tuple[str, Any]]
Trim = Callable[[dict[str, Any]], dict[str, Any]]


def stream_json(path: Path, trim: Trim, unwanted: str) -> dict[str, Any] | list[Any] | None:
    """The trimmed document, with JSON Lines as a list; `None` if the file is not JSON in UTF-8.

    Values under keys that start with `unwanted` are never built, however large.
    """
    with open_bytes(path, streamed=True) as stream:
        start = stream.read(4096)
        # JSON has NULs in UTF-16 and UTF-32, and never in UTF-8.
        if b"\0" in start or not looks_like_json(start.decode(errors="ignore")):
            return None
        stream.seek(len(codecs.BOM_UTF8) if start.startswith(codecs.BOM_UTF8) else 0)
        try:
            events = ijson.basic_parse(stream, multiple_values=True, use_float=True)
            values = _build(_without(events, unwanted), trim, path)
        except (ijson.JSONError, UnicodeDecodeError) as error:
            cause = (
                "is cut short" if "EOF" in str(error) or "Incomplete" in str(error) else "is not valid JSON in UTF-8"
            )
            fix = "Copy or download the file again."
            raise InputError(f"{cause}.", file=path, place=f"near byte {stream.tell():,}", fix=fix) from None
    document: dict[str, Any] | list[Any] = values[0] if len(values) == 1 else values
    return document


def _without(events: Events, unwanted: str) -> Events:
    for event, value in events:
        if event != "map_key" or not value.startswith(unwanted):
            yield event, value
            continue
        depth = 0
        for inner, _ in events:
            if inner.startswith("start_"):
                depth += 1
            elif inner.startswith("end_"):
                depth -= 1
            if not depth:
                break


def _build(events: Events, trim: Trim, path: Path) -> list[Any]:
    top: list[Any] = []
    node: Any = top
    key = None
    above: list[tuple[Any, str | None]] = []
    for event, value in events:
        if event == "map_key":
            key = value
            continue
        if event in ("start_map", "start_array"):
            above.append((node, key))
            if len(above) > MAX_DEPTH:
                raise too_deep(path)
            node = {} if event == "start_map" else []
            continue
        if event in ("end_map", "end_array"):
            value = trim(node) if event == "end_map" else node
            node, key = above.pop()
        if isinstance(node, list):
            node.append(value)
        else:
            node[key] = value
    return top
