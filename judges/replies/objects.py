"""Finds the JSON object that states a verdict, for parser 2.

It mends broken JSON itself. A library's repairs would change with its releases, and would guess where this gives up.
A frozen judge must do neither.
"""

import json
import re
from collections.abc import Sequence
from typing import Any

from judges.replies.parser_1 import member

_OPENING = re.compile(r'\{\s*"')
_NEXT_IN_LIST = re.compile(r"\s*,\s*")
# A text ends at the quote before the next key or the closing brace, unless that is in an object that it quotes.
_TEXT_OR_SPARE_COMMA = re.compile(
    r"""(?P<key>"[^"\n]*+"\s*+:\s*+)"(?P<text>(?:\\.|\{\s*+"[^{}",]*+"\s*+:[^{}]*+\}|[^\\])*?)"""
    r"""(?:"(?=\s*+(?:,\s*+"[^"\n]*+"\s*+:|,?\s*+\}))|\\?\Z(?P<unended>))|,(?=\s*+[}\]])""",
    re.DOTALL,
)
_ESCAPE = re.compile(r"""\\(?:u[0-9a-fA-F]{4}|["\\/bfnrt])|(?P<stray>\\'?)|\"""")
_COMMAND = re.compile(r"\\\\|\\(?=[bfrt][a-z])")

# Each false start may read to the end of the reply.
_MOST_FALSE_STARTS = 100
_LONGEST_MENDED = 30_000
_DEEPEST = 100


def final_object(text: str, fields: Sequence[str]) -> dict[str, Any] | None:
    """The last object with one of the fields. None if it is broken past mending, or one of a list that disagrees."""
    found, earlier_verdict = None, None
    end = position = 0
    broken: list[int] = []
    while opening := _OPENING.search(text, position):
        try:
            value, position = _decoded(text, opening.start())
        except ValueError as error:
            broken.append(opening.start())
            if len(broken) > _MOST_FALSE_STARTS:
                return None
            position = max(opening.end(), getattr(error, "pos", len(text)))
            continue
        verdict = _stated(value, fields)
        if verdict is None or (broken and _is_inside(text[position:])):
            continue
        listed = earlier_verdict is not None and _NEXT_IN_LIST.fullmatch(text, end, opening.start())
        found = None if listed and (found is None or verdict != earlier_verdict) else value
        earlier_verdict, end = verdict, position
    keys = "|".join(re.escape(field.rpartition(".")[2]) for field in fields)
    later = [start for start in broken if start >= end]
    if later and re.search(rf'"(?:{keys})"', text[later[0] :], re.IGNORECASE):
        # What came before a broken verdict is a draft or a quote, and never stands in for it.
        listed = earlier_verdict is not None and _NEXT_IN_LIST.fullmatch(text, end, later[0])
        return None if listed else _mended(text, later)
    return found


def _stated(value: dict[str, Any], fields: Sequence[str]) -> Any:
    return next((stated for field in fields if (stated := member(value, field)) is not None), None)


def _is_inside(rest: str) -> bool:
    """Whether the text that follows an object closes some larger object or list around it."""
    return rest.count("}") > rest.count("{") or rest.count("]") > rest.count("[")


def _mended(text: str, starts: Sequence[int]) -> dict[str, Any] | None:
    """The first object that can be mended and is the reply's last."""
    for start in starts:
        if len(text) - start <= _LONGEST_MENDED:
            mended = _TEXT_OR_SPARE_COMMA.sub(_mend, text[start:])
            try:
                value, end = _decoded(mended, 0)
            except ValueError:
                continue
            rest = mended[end:]
            if _NEXT_IN_LIST.match(rest) or _is_inside(rest):
                return None
            if not _OPENING.search(rest):
                return value
    return None


def _mend(found: re.Match[str]) -> str:
    if found["key"] is None or found["unended"] is not None:
        return found[0].removeprefix(",")
    text = found["text"]
    if any(escape["stray"] == "\\" for escape in _ESCAPE.finditer(text)):
        # The text holds LaTeX, where \frac and \times only look like escapes.
        text = _COMMAND.sub(r"\\\\", text)
    spelled = {'"': '\\"', "\\": "\\\\", "\\'": "'"}
    return found["key"] + '"' + _ESCAPE.sub(lambda escape: spelled.get(escape[0], escape[0]), text) + '"'


def _decoded(text: str, start: int) -> tuple[dict[str, Any], int]:
    """The object and its end. Nesting beyond `_DEEPEST` is a `ValueError`, since each Python has its own limit."""
    try:
        value, end = _DECODER.raw_decode(text, start)
    except RecursionError:
        raise ValueError from None
    level = [value]
    for _ in range(_DEEPEST):
        nests = (node.values() if isinstance(node, dict) else node for node in level if isinstance(node, dict | list))
        level = [inner for nest in nests for inner in nest]
        if not level:
            return value, end
    raise ValueError


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """A key that is given two values has none."""
    found: dict[str, Any] = {}
    for key, value in pairs:
        found[key] = value if found.get(key, value) == value else []
    return found


_DECODER = json.JSONDecoder(object_pairs_hook=_object, strict=False)
