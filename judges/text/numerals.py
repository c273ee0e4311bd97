"""Numbers that are more than their digits: `-7` does not say 7, and `9/4` says 2.25 and not 4.

The second versions of the built-in judges rest on this module. A change to what it finds needs new versions of them.
"""

import math
import re
import unicodedata
from typing import NamedTuple

from judges.text.matching import find_verbatim
from judges.text.tokens import NUMBER_WORDS, Span

_DIGITS = r"(?:\d{1,3}(?:,\d{3}){1,6}(?!\d)|\d{1,20})(?:\.\d{1,20})?(?!\d)"
_WORD = "|".join(sorted(NUMBER_WORDS, key=len, reverse=True))
_GLYPHS = "¼½¾⅐⅑⅒⅓⅔⅕⅖⅗⅘⅙⅚⅛⅜⅝⅞"
_NUMERAL = re.compile(
    rf"""
    (?: (?P<dash>(?<![\w)\]}}%°'"’”\-−–—])(?<![\d%°]\s)[-–‑－]   # a sign, unless it joins a range or a compound
               | (?<![\w)\]}}%°])(?<![\w)\]}}%°]\s)−\ ?|(?<=[a-z]{{2}}\s)−\ ?|(?<==)\ ?-\ |(?<==\ )-\ )
      | \b(?P<minus>minus|negative)[ -]
    )?
    (?P<marks>(?:\\?[$€£¥]|(?<=[-−–])\*{{1,2}})*)                # what may stand between a sign and its digits
    (?<![\w.,/^])
    (?: (?:(?P<whole>\d{{1,6}})(?:\ and\ |\ )?)??
        (?: \\[dt]?frac\ ?(?:\{{\ ?(?P<over>-?{_DIGITS})\ ?\}}\ ?\{{\ ?(?P<under>{_DIGITS})\ ?\}}
                           |(?P<short>\d\d))                     # TeX: \frac{{1}}{{2}} and \frac12
          | (?P<glyph>[{_GLYPHS}])
          | (?<![\d/])(?<!/\ )(?P<top>{_DIGITS})\ ?[/⁄∕]\ ?(?P<bottom>{_DIGITS})(?!\ ?/\ ?\d)  # no whole date
        )
      | (?:(?P<factor>{_DIGITS})\ ?)?(?:√|\\?sqrt)\ ?(?:[{{(](?P<root>{_DIGITS})[)}}]|(?P<bare_root>{_DIGITS}))
      | (?:(?P<times>{_DIGITS})\ ?(?:[x×*·]|\\times|\\cdot)\ ?)?
        (?P<base>{_DIGITS})\^[{{(]?(?P<power>[-−]?\d{{1,2}})(?!\d)[)}}]?
      | (?P<small_base>\d\d?)(?P<raised>⁻?[⁰¹²³⁴-⁹]{{1,2}})      # after a longer number, it marks a footnote
      | (?P<scientific>\d{{1,3}}(?:\.\d{{1,20}})?e[-+]?\d\d?)\b
      | (?P<plain>{_DIGITS}|\.\d{{1,20}})
      | (?(minus)(?P<word>{_WORD})(?:[ -](?P<ones>{_WORD}))?\b|(?!))
    )""",
    re.VERBOSE | re.IGNORECASE,
)
_BEFORE_A_SIGN = re.compile(
    r"(?:^|[^\w\s)%]|\n|\b(?:is|are|was|were|be|\w+['’]s|equals?|gets?|got|gives|to|of|at|about|around|or|not"
    r"|reached|hit|reads?|leaves|answer))\s*$",
    re.IGNORECASE,
)
"""Elsewhere `minus` subtracts, and `negative` is the result of a test."""
_YEAR = re.compile(r"(?:1[5-9]|20)\d\d")
_SIGN_OF_COMPOUND = re.compile(
    rf"""[-−–‑－/⁄∕^√⁰¹²³⁴-⁹{_GLYPHS}]                 # a search is quickest where it opens with one set of characters
    (?: (?<=[-–‑－])(?:(?<!\w.)(?=\*{{0,2}}[\d.$€£¥\\√{_GLYPHS}])|(?<==.)|(?<==\ .)|(?<=\de.))   # a sign
      | (?<=/)(?<!(?:19|20)\d\d.)(?<!/\d\d.)(?=\ ?\d)                                             # no date's slash
      | (?<![-–‑－/])
    )""",
    re.VERBOSE,
)
_WORDS_OF_COMPOUND = ("frac", "sqrt", "inus", "egative", "INUS", "EGATIVE")
_EXPONENT = re.compile(r"[eE](?<=\d.)\+?\d")
_DIGIT = re.compile(r"\d")


class WrittenNumber(NamedTuple):
    span: Span
    value: float
    parts: tuple[float, ...]
    """The numbers that a reader of digits alone would see in it."""
    marks: str = ""
    """Its currency sign, if any."""
    is_slashed: bool = False
    """Whether it is two numbers around a slash, which may also be a date or a score."""

    @property
    def start(self) -> int:
        start, _ = self.span
        return start

    @property
    def end(self) -> int:
        _, end = self.span
        return end

    @property
    def is_compound(self) -> bool:
        """Whether its value is more than its digits: a negative number, a fraction, a power or a root."""
        return self.parts != (self.value,)


def may_hold_compounds(text: str) -> bool:
    """A quick test for any sign of a negative number, a fraction, a power or a root."""
    has_word = any(word in text for word in _WORDS_OF_COMPOUND)
    return has_word or _SIGN_OF_COMPOUND.search(text) is not None or _EXPONENT.search(text) is not None


def find_numerals(text: str) -> list[WrittenNumber]:
    """The numbers of a text, each with its sign, and with fractions, powers and roots worked out."""
    numerals = []
    for found in _NUMERAL.finditer(text):
        try:
            value, parts = _magnitude(found)
        except (ArithmeticError, KeyError, ValueError):
            continue
        start = found.start()
        if found["dash"] or (found["minus"] and _BEFORE_A_SIGN.search(text, max(0, start - 16), start)):
            value = -value
        else:
            start = found.start("marks")
        marks = found["marks"].replace("*", "").replace("\\", "")
        is_slashed = bool(found["top"] and not found["whole"])
        numerals.append(WrittenNumber((start, found.end()), value, parts, marks, is_slashed))
    return numerals


def _magnitude(found: re.Match[str]) -> tuple[float, tuple[float, ...]]:
    """Its value without the sign, and its parts. Raises for what only looks like a number."""
    if found["plain"]:
        return _number(found["plain"]), (_number(found["plain"]),)
    if found["word"]:
        value = float(sum(NUMBER_WORDS[word.lower()] for word in found.group("word", "ones") if word))
        return value, (value,)
    if found["scientific"]:
        return float(found["scientific"]), tuple(abs(float(part)) for part in found["scientific"].lower().split("e"))
    if root := found["root"] or found["bare_root"]:
        return _number(found["factor"] or "1") * math.sqrt(_number(root)), _parts(found["factor"], root)
    if base := found["base"] or found["small_base"]:
        power = found["power"] or found["raised"]
        value = _number(found["times"] or "1") * math.pow(_number(base), _number(power))
        return value, _parts(found["times"], base, power)
    return _fraction(found)


def _fraction(found: re.Match[str]) -> tuple[float, tuple[float, ...]]:
    if found["glyph"]:
        top, bottom = unicodedata.normalize("NFKC", found["glyph"]).split("⁄")
    elif found["short"]:
        top, bottom = list(found["short"])
    else:
        top, bottom = found["over"] or found["top"], found["under"] or found["bottom"]
    if found["top"] and (_YEAR.fullmatch(top) or _YEAR.fullmatch(bottom)):
        raise ValueError("a season or a month: 2019/20, 3/2021")
    share = _number(top) / _number(bottom)
    if found["whole"] and (not 0 < share < 1 or _YEAR.fullmatch(found["whole"])):
        raise ValueError("no mixed number")
    return _number(found["whole"] or "0") + share, _parts(found["whole"], top, bottom)


def _parts(*written: str | None) -> tuple[float, ...]:
    return tuple(abs(_number(part)) for part in written if part)


def _number(written: str) -> float:
    return float(unicodedata.normalize("NFKC", written).replace(",", "").replace("−", "-"))


def without_other_numbers(text: str, reference: str) -> str:
    """The text with each compound number that the reference does not hold blotted out. Offsets stay as they are."""
    if not may_hold_compounds(text):
        return text
    own = {(numeral.value, numeral.parts) for numeral in find_numerals(reference)}
    letters = list(text)
    for numeral in find_numerals(text):
        start, end = numeral.span
        is_quoted = text[start:end].casefold() in reference.casefold()
        if numeral.is_compound and not is_quoted and (numeral.value, numeral.parts) not in own:
            letters[start:end] = "\N{REPLACEMENT CHARACTER}" * (end - start)
    return "".join(letters)


def find_with_whole_numbers(text: str, reference: str) -> Span | None:
    """As `find_verbatim`, but never in a part of a negative number, a fraction, a power or a root."""
    found = find_verbatim(text, reference)
    if found is None or not (_DIGIT.search(reference) or reference.strip().lower() in NUMBER_WORDS):
        return found
    # A compound number that holds the match would be close to it, and most texts have none there.
    start, end = found
    if not may_hold_compounds(text[max(0, start - 32) : end + 24]):
        return found
    return find_verbatim(without_other_numbers(text, reference), reference)
