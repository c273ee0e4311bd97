"""A text as runs of digits and of letters, as it is written or as it would be taken down from dictation."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

import regex

from judges.text.tokens import NUMBER_WORDS, ORDINAL_WORDS, SCALE_WORDS

_RUN = regex.compile(r"\d+|\p{L}[\p{L}\p{Mn}\p{Mc}]*")
_ACCENTS = re.compile(r"[\u0300-\u036f\ufe0f]")
_SHORT_SCALES = {"k": 10**3, "grand": 10**3, "m": 10**6, "mn": 10**6, "bn": 10**9}
_VALUES = NUMBER_WORDS | ORDINAL_WORDS
_ZEROS = frozenset({"oh", "o", "nought", "naught"})
_REPEATS = {"double": 2, "triple": 3, "treble": 3}
_SEPARATORS = frozenset({"dash", "hyphen", "dot", "point", "slash", "space", "underscore", "comma", "and", "then"})
_ALPHABET = frozenset(
    re.findall(
        r"\w+",
        """alfa alpha bravo charlie delta echo foxtrot golf hotel india juliet juliett kilo lima mike november oscar
        papa quebec romeo sierra tango uniform victor whiskey whisky xray yankee zulu""",
    )
)
_X_RAY = re.compile(r"\bx[ -]ray\b", re.IGNORECASE)
_BEFORE_A_PRONOUN = frozenset({"the", "no", "any", "this", "that", "which", "each", "every"})


class Piece(NamedTuple):
    text: str
    """Digits, or letters without case and accents. An ordinal in words is its digits and `th`."""
    start: int
    end: int


@lru_cache(maxsize=8)
def as_written(text: str) -> tuple[Piece, ...]:
    """`PIN4719` is `pin` and `4719`."""
    return tuple(Piece(_folded(run[0]), *run.span()) for run in _RUN.finditer(text))


def _folded(run: str) -> str:
    if run.isascii():
        return run.lower()
    if run.isdecimal():
        return "".join(str(unicodedata.decimal(digit)) for digit in run)
    return _ACCENTS.sub("", unicodedata.normalize("NFKD", run).casefold()) or run


@lru_cache(maxsize=8)
def as_dictated(text: str) -> tuple[Piece, ...]:
    """`Bravo, double four, dash, seven hundred and nine` is `b`, `44` and `709`."""
    rays = {found.end() for found in _X_RAY.finditer(text)}
    written = [piece for piece in as_written(text) if piece.end not in rays]
    numbers = list(_with_numbers(text, written))
    pieces: list[Piece] = []
    for index, piece in enumerate(numbers):
        before = pieces[-1].text if pieces else ""
        after = numbers[index + 1].text if index + 1 < len(numbers) else ""
        if _is_spoken_zero(piece.text, before, after):
            piece = piece._replace(text="0")
        elif piece.text in _ALPHABET:
            piece = piece._replace(text=piece.text[0])
        if before in _REPEATS and len(piece.text) == 1:
            pieces[-1] = Piece(piece.text * _REPEATS[before], pieces[-1].start, piece.end)
        elif piece.text not in _SEPARATORS or not (before.isdigit() or after.isdigit() or len(before) == 1):
            pieces.append(piece)
    return tuple(pieces)


def _is_spoken_zero(word: str, before: str, after: str) -> bool:
    """`oh` is a zero beside a digit, after `double`, or in `oh oh`."""
    if word not in _ZEROS:
        return False
    is_repeated = after == word and word != "o"
    return before.isdigit() or after.isdigit() or before in _REPEATS or is_repeated


def _with_numbers(text: str, pieces: Sequence[Piece]) -> Iterator[Piece]:
    index = 0
    while index < len(pieces):
        digits, end = _scaled(text, pieces, index) or _spelled(text, pieces, index) or (pieces[index].text, index + 1)
        yield Piece(digits, pieces[index].start, pieces[end - 1].end)
        index = end


def _scaled(text: str, pieces: Sequence[Piece], first: int) -> tuple[str, int] | None:
    """The digits of `85k`, `1.2 million` or `two point five million`, and the index after it."""
    if not (pieces[first].text.isdigit() or pieces[first].text in NUMBER_WORDS):
        return None
    run = pieces[first : first + 4]
    texts = [str(NUMBER_WORDS.get(piece.text, piece.text)) for piece in run]
    whole, second, third, *_ = *texts, "", ""
    if second == "point" and third.isdigit():
        number, size = f"{whole}.{third}", 3
    elif not run[0].text.isdigit():
        return None
    elif second.isdigit() and text[run[0].end : run[1].start] == ".":
        number, size = f"{whole}.{second}", 2
    else:
        number, size = whole, 1
    if size == len(run) or len(number) > 15 or not number.isascii():
        return None
    scale = SCALE_WORDS.get(texts[size]) or _SHORT_SCALES.get(texts[size])
    if not scale or text[run[size - 1].end : run[size].start].strip():
        return None
    return str(int(Decimal(number) * scale)), first + size + 1


def _spelled(text: str, pieces: Sequence[Piece], first: int) -> tuple[str, int] | None:
    """The digits of one number in words, and the index after it. `forty-seven nineteen` is two numbers."""
    if (pieces[first].text not in _VALUES and pieces[first].text not in SCALE_WORDS) or _is_pronoun(pieces, first):
        return None
    total = part = 0
    previous, end = "", first
    for index in range(first, min(len(pieces), first + 30)):
        word = pieces[index].text
        if previous:
            gap = text[pieces[index - 1].end : pieces[index].start].strip(" -‐‑–\xa0")
            if gap not in ("", ",") or (gap and previous not in SCALE_WORDS):
                break
            if word == "and" and previous in SCALE_WORDS:
                continue
            if not _continues(previous, word):
                break
        if word in _VALUES:
            part += _VALUES[word]
        elif word == "hundred":
            part = (part or 1) * 100
        else:
            total, part = total + (part or 1) * SCALE_WORDS[word], 0
        previous, end = word, index + 1
    return str(total + part) + ("th" if previous in ORDINAL_WORDS else ""), end


def _continues(previous: str, word: str) -> bool:
    if previous in ORDINAL_WORDS:
        return False
    if word in SCALE_WORDS:
        return SCALE_WORDS[word] > SCALE_WORDS.get(previous, 0)
    if previous in SCALE_WORDS:
        return _VALUES.get(word, 0) > 0
    return NUMBER_WORDS[previous] >= 20 and 0 < _VALUES.get(word, 0) < 10


def _is_pronoun(pieces: Sequence[Piece], index: int) -> bool:
    """As in `no one` and `one of them`."""
    if pieces[index].text != "one":
        return False
    before = pieces[index - 1].text if index else ""
    after = pieces[index + 1].text if index + 1 < len(pieces) else ""
    return after == "of" or (before in _BEFORE_A_PRONOUN and after not in _VALUES and after not in SCALE_WORDS)
