"""JSON and JSON Lines."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from sys import intern
from typing import Any, NamedTuple

from judges.errors import InputError
from judges.files.opening import MAX_DEPTH, too_deep
from judges.wording import quoted

_BETWEEN = re.compile(r"(?:[\s\ufeff]|(?://|#)[^\r\n]*)*")
_SURROGATE = re.compile(r"\\\\|\\ud[89ab]\w\w\\ud[c-f]\w\w|(\\ud[89a-f]\w\w)", re.IGNORECASE)


class _RepeatedKey(Exception):
    pass


class JsonValue(NamedTuple):
    line: int
    value: Any


def looks_like_json(text: str) -> bool:
    start = _skip(text, 0)
    return text[start : start + 1] in ("{", "[")


def parse_json(text: str, path: Path) -> Iterator[JsonValue]:
    """Each top-level value with the line that it starts on: one for JSON, many for JSON Lines."""
    if "\\ud" in text or "\\uD" in text:
        # An answer cut in the middle of an emoji leaves half a character, which cannot be stored or printed.
        text = _SURROGATE.sub(lambda found: "\\ufffd" if found[1] else found[0], text)
    decoder = json.JSONDecoder(object_pairs_hook=_object, strict=False)
    newline = "\n" if "\n" in text else "\r"
    line, counted, start = 1, 0, _skip(text, 0)
    while start < len(text):
        line += text.count(newline, counted, start)
        try:
            value, end = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            # Python 3.14 reads on where earlier ones run out of stack.
            if _depth(text[start : error.pos]) > MAX_DEPTH:
                raise too_deep(path) from None
            raise _broken(error, path, line if counted or line > 1 else None) from None
        except RecursionError:
            raise too_deep(path) from None
        except _RepeatedKey as key:
            cause = f"the key {quoted(key)} appears twice in one object, with different values."
            raise InputError(cause, file=path, place=f"from line {line}", fix="Delete or rename one.") from None
        except ValueError:
            raise InputError(
                "a number is too long.", file=path, place=f"line {line}", fix="Put it in quotes."
            ) from None
        if text.count("[", start, end) + text.count("{", start, end) > MAX_DEPTH:
            _check_depth(value, path)
        yield JsonValue(line, value)
        counted, start = start or 1, _skip(text, end)


def _skip(text: str, start: int) -> int:
    between = _BETWEEN.match(text, start)
    return between.end() if between else start


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    # Each line of JSON Lines would keep its own copy of every key.
    found = {intern(key): value for key, value in pairs}
    if len(found) < len(pairs):
        for key, value in pairs:
            if found[key] != value:
                raise _RepeatedKey(key)
    return found


def _depth(unfinished: str) -> int:
    bare = re.sub(r'"(?:[^"\\]++|\\.)*+"?', "", unfinished)
    return sum(map(bare.count, "[{")) - sum(map(bare.count, "]}"))


def _check_depth(value: Any, path: Path) -> None:
    level = [value] if isinstance(value, dict | list) else []
    for _ in range(MAX_DEPTH + 1):
        children = (child for node in level for child in (node.values() if isinstance(node, dict) else node))
        level = [child for child in children if isinstance(child, dict | list)]
        if not level:
            return
    raise too_deep(path)


def _broken(error: json.JSONDecodeError, path: Path, record_line: int | None) -> InputError:
    """The error for invalid JSON. In JSON Lines a fault shows only on the next line, so it names the record's first."""
    place = f"line {error.lineno}, column {error.colno}"
    if record_line is not None and record_line != error.lineno:
        place = f"line {record_line}"
    if error.msg.startswith("Unterminated") or not re.search(r"[\]}]", error.doc[error.pos :]):
        fix = "Copy or write the file again, or delete the unfinished item."
        return InputError("the JSON ends in the middle: the file seems cut short.", file=path, place=place, fix=fix)
    near = quoted(error.doc[max(0, error.pos - 20) : error.pos + 20])
    fix = "Correct it there: look for a stray comma, a missing bracket or single quotes."
    return InputError(f"is not valid JSON ({error.msg.lower()}, near {near}).", file=path, place=place, fix=fix)
