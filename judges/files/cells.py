"""Reads a cell as text, a list or a verdict."""

import ast
import json
import math
import re
import unicodedata
import warnings
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from judges.files import fold, is_blank
from judges.stats import mean


def _each(words: str, value: float | None) -> dict[str, float | None]:
    return dict.fromkeys(map(str.strip, words.split(",")), value)


_VERDICT_WORDS = (
    _each("correct, right, yes, y, true, t, pass, passed, c, accept, accepted, acceptable, match, good", 1.0)
    | _each("wahr, vrai, verdadero, ja, oui, sí, richtig, 正确, 是, ✓, ✔, ✅", 1.0)
    | _each("partial, partially correct, partly correct, partially, partly, partial credit, half, p", 0.5)
    | _each("wrong, incorrect, not correct, no, n, false, f, fail, failed, i, reject, rejected, unacceptable", 0.0)
    | _each("hallucination, omission", 0.0)
    | _each("mismatch, no match, bad, not attempted, falsch, faux, falso, nein, non, 错误, 否, ✗, ✘, ❌", 0.0)
    | _each("n a, na, nan, null, none, nil, -, –, —, ?, unjudged, unknown, unsure, pending, skipped, skip", None)
    | _each("error, judge error, parse error, api error, invalid, unparsed, timeout, undecided, not judged", None)
)
_LONGEST_WORD = 200
"""A longer text is not looked up as a verdict word. The limit leaves room for marks around the word."""
NUMBER = r"[-+]?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:e[-+]?\d+)?"
_FIGURE = re.compile(rf"(?P<part>{NUMBER})\s*(?:(?P<percent>%)|(?:/|out of)\s*(?P<whole>{NUMBER}))?", re.IGNORECASE)
_OPENING_WORD = re.compile(r"\W*(?:(?:verdict|grade|label)\W+)?(\w{2,})\**\s*(?:[.,:;!\n]|\s[-–—(]|$)", re.IGNORECASE)
"""The verdict that a longer reply opens with, as in `Correct. The answer…` or `Verdict: wrong`."""
VERDICT_KEYS = (
    *("score", "verdict", "label", "correct", "is correct", "grade", "judgment", "value", "result", "vote"),
    *("passed", "pass", "judgement", "decision", "rating"),
)
_TEXT_KEYS = ("text", "content", "memory", "message", "value")


def read_score(cell: Any) -> float | None:
    """A verdict word, a truth value or a number, unscaled; `None` for no verdict. Raises `ValueError` otherwise."""
    if is_blank(cell):
        return None
    if isinstance(cell, int | float) and abs(cell) < 1e300:
        return _capped(float(cell))
    if isinstance(cell, str):
        return _score_of_text(cell.strip())
    if isinstance(cell, dict):
        keys = {fold(key): key for key in cell}
        for name in VERDICT_KEYS:
            if name in keys:
                return read_score(cell[keys[name]])
    raise ValueError(cell)


def _capped(score: float) -> float:
    """A cosine or a sum of shares comes out as 1.0000000000000002, which is no sign of another scale."""
    return 1.0 if 1 < score < 1 + 1e-6 else score


@lru_cache(maxsize=1 << 12)
def _score_of_text(text: str) -> float | None:
    if figure := _FIGURE.fullmatch(unicodedata.normalize("NFKC", text).replace("−", "-")):
        part = float(figure["part"].replace(",", "."))
        whole = 100.0 if figure["percent"] else float((figure["whole"] or "1").replace(",", "."))
        if whole and math.isfinite(part / whole):
            return _capped(part / whole)
    if len(text) <= _LONGEST_WORD:
        # Folding leaves nothing of a symbol such as ✔, which may end in the mark that makes it an emoji.
        word = fold(text) or text.rstrip("\ufe0f")
        if word in _VERDICT_WORDS:
            return _VERDICT_WORDS[word]
    if isinstance(nested := structured(text), dict):
        return read_score(nested)
    if (opening := _OPENING_WORD.match(text)) and opening[1].casefold() in _VERDICT_WORDS:
        return _VERDICT_WORDS[opening[1].casefold()]
    raise ValueError(text)


def read_votes(cell: Any) -> list[float | None]:
    """The verdicts in a cell that holds one, a list of them, or an object of them."""
    if type(cell) in (float, int, bool) and 0 <= cell <= 1:  # Nearly every cell of a large file.
        return [float(cell)]
    cell = structured(cell)
    if isinstance(cell, list):
        return [read_score(vote) for vote in cell]
    try:
        return [read_score(cell)]
    except ValueError:
        if isinstance(cell, dict):
            return [read_score(vote) for vote in cell.values()]
        raise


def votes_or_none(cell: Any) -> list[float | None]:
    try:
        return read_votes(cell)
    except ValueError:
        return [None]


def mean_vote(votes: Iterable[float | None]) -> float | None:
    return mean([vote for vote in votes if vote is not None])


def structured(cell: Any) -> Any:
    """The list or object that a spreadsheet cell spells out as JSON or as Python does; any other cell as it is."""
    if not isinstance(cell, str) or cell.strip()[:1] + cell.strip()[-1:] not in ("[]", "{}"):
        return cell
    try:
        return json.loads(cell)
    except (ValueError, RecursionError):
        pass
    try:
        with warnings.catch_warnings(action="ignore"):
            return json.loads(json.dumps(ast.literal_eval(cell.strip())))
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return cell


def as_text(cell: Any) -> str | None:
    """Text as typed. A whole number loses its `.0`, and a list of passages becomes one a line."""
    if cell is None or isinstance(cell, str):
        return cell
    if is_blank(cell):
        return None
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    if isinstance(cell, list):
        return "\n".join(text for entry in cell if (text := as_text(entry)))
    if isinstance(cell, dict):
        key = next((key for key in _TEXT_KEYS if key in cell), None)
        return as_text(cell[key]) if key else json.dumps(cell, ensure_ascii=False)
    return str(cell)


def as_turn(cell: Any, role: str) -> str | None:
    """As `as_text`, but of a chat only the last message of this role."""
    if isinstance(cell, list):
        turns = [entry for entry in cell if isinstance(entry, dict) and entry.get("role") == role]
        cell = turns[-1] if turns else cell
    return as_text(cell)


def as_name(cell: Any) -> str | None:
    """An id or a category: without outer white space, and `None` when empty."""
    text = cell if type(cell) is str else as_text(cell) or ""
    return text.strip() or None


def as_texts(cell: Any) -> list[str]:
    """One text, or a list of alternatives."""
    if isinstance(cell, str):
        return [cell] if cell.strip() else []
    entries = cell if isinstance(cell, list) else [cell]
    return [text for entry in entries if (text := as_text(entry)) and text.strip()]


def as_seed(cell: Any) -> int | str | None:
    name = as_name(cell)
    whole = name and re.fullmatch(r"(-?\d{1,18})(?:[.,]0+)?", name)
    return int(whole[1]) if whole else name


def as_count(cell: Any) -> int | None:
    """A whole number, with any thousands separator; `None` if it is none."""
    if cell is None:
        return None
    name = re.sub(r"[.,]0{1,2}$", "", as_name(cell) or "")
    digits = re.sub(r"[\s,.'](?=\d{3}\b)", "", name)
    return int(digits) if digits.isdecimal() and len(digits) < 19 else None


def decimals_of(cell: Any) -> int:
    """How many decimals a figure was written with; a percent sign adds two."""
    fraction = re.search(r"[.,](\d+)", str(cell))
    decimals = len(fraction[1]) if fraction else 0
    return decimals + 2 if "%" in str(cell) else decimals
