"""Turns a file's bytes into text, and says so where the encoding is a guess."""

import codecs
import re
from contextlib import suppress
from pathlib import Path

from judges.errors import InputError
from judges.wording import quoted

_START = 4096
_STRAY_NULS = 8


def decode(content: bytes, path: Path, legacy: str | None = None) -> tuple[str, list[str]]:
    """The text, and a note if its encoding was guessed. `legacy` is the encoding of whatever is not Unicode."""
    # English in UTF-16 is valid UTF-8 too, with a NUL beside each letter.
    if content.count(0, 0, _START) <= _STRAY_NULS:
        with suppress(UnicodeDecodeError):
            return content.decode("utf-8-sig"), []

    import chardet

    found = chardet.detect(content, max_bytes=len(content), prefer_superset=True)["encoding"]
    if found is None:
        raise _no_text(path)
    if found.upper().startswith(("UTF-16", "UTF-32")):
        return _read_as(found.upper(), content, path, "Save it again as UTF-8."), []
    if legacy:
        return _read_as(legacy, content, path, "Check the name given to --encoding, or leave that option out."), []
    fix = "Save it again as UTF-8. If it is in another encoding, add --encoding NAME."
    if _is_mostly_utf8(content):
        return _read_as("UTF-8", content, path, fix), []
    text = _read_as(found, content, path, fix)
    word = re.search(r"[A-Za-z]{0,20}[^\x00-\x7f]+\w*", text)
    example = f", and gives {quoted(word[0], 24)}" if word else ""
    return text, [f"Not UTF-8: {found} is a guess{example}. If that is wrong, add --encoding NAME."]


def check_encoding(name: str) -> None:
    try:
        b"a".decode(name, errors="replace")
    except (LookupError, ValueError):
        fix = "Write it as in: --encoding windows-1251, gbk, shift-jis or mac-roman"
        raise InputError(f"--encoding {quoted(name)} is not the name of a text encoding.", fix=fix) from None


def _read_as(encoding: str, content: bytes, path: Path, fix: str) -> str:
    try:
        text = content.decode(encoding)
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        cause = f"is not valid {encoding}: it is cut short or holds another encoding."
        raise InputError(cause, file=path, place=f"line {line}", fix=fix) from None
    if text.count("\0", 0, _START) > _STRAY_NULS:
        raise _no_text(path)
    return text


def _is_mostly_utf8(content: bytes) -> bool:
    """Such a file is damaged, not old: any other encoding would garble it."""
    text = content.decode("utf-8", errors="replace")
    beyond_ascii = len(text) - len(text.encode("ascii", errors="ignore"))
    return content.startswith(codecs.BOM_UTF8) or beyond_ascii >= 2 * text.count("\ufffd")


def _no_text(path: Path) -> InputError:
    fix = "Save it as JSON, JSON Lines, CSV, TSV or .xlsx."
    return InputError("is not a text file or an .xlsx workbook.", file=path, fix=fix)
