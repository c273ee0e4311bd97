"""Rewrites text so that one fact has one spelling: lower case, digits for number words, months in full."""

import re
import unicodedata
from typing import NamedTuple

from judges.text.tokens import MONTHS, NUMBER_WORDS, ORDINAL_WORDS, SCALE_WORDS

WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")

_SCALES = {"dozen": 12, **SCALE_WORDS}
_SAME = (
    {month[:3]: month for month in MONTHS if month != "may"}
    | {numeral: str(value) for value, numeral in enumerate(["ii", "iii", "iv"], start=2)}
    | {numeral: str(value) for value, numeral in enumerate(["vi", "vii", "viii", "ix"], start=6)}
    | {"sept": "september", "once": "1 time", "twice": "2 times", "thrice": "3 times", "noon": "12 pm"}
    | {"cannot": "can not", "can't": "can not", "won't": "will not", "fortnight": "2 weeks", "mt": "mount"}
    | {"bce": "bc", "centre": "center", "colour": "color", "gray": "grey", "theatre": "theater", "dr": "doctor"}
    | {"usa": "united states", "uk": "united kingdom", "nyc": "new york city", "tv": "television", "st": "saint"}
    | {"mom": "mother", "mum": "mother", "dad": "father", "grandma": "grandmother", "grandpa": "grandfather"}
    | {"kids": "children", "kid": "child", "bike": "bicycle", "bikes": "bicycles", "movie": "film", "movies": "films"}
)
_TYPOGRAPHY = tuple(zip("‘’“”–—−‑‐", "''\"\"-----", strict=True))
_WORD = re.compile(r"[a-z]+(?:'t\b)?")
_NUMERAL = "|".join(sorted([*NUMBER_WORDS, *ORDINAL_WORDS, *_SCALES], key=len, reverse=True))
_NUMERAL_WORDS = frozenset(_NUMERAL.split("|"))
_SPELLED = re.compile(
    rf"\b(?:\d{{1,12}}(?:\.\d+)? (?=(?:{'|'.join(_SCALES)})\b))?(?:{_NUMERAL})\b"
    rf"(?:(?:[ -]| and |(?:(?<=thousand)|(?<=illion)), )(?:{_NUMERAL})\b)*"
)
_PRONOUN = re.compile(
    r"\b(the|this|that|which|no|each|any|new|old) one\b(?![ -](?:hundred|thousand|million))|\bone(?= of\b)"
)
_UNIT = r"(?:minute|hour|day|week|month|year|decade|mile|cup)"
_ONE_UNIT = re.compile(rf"\ban? (?<!times a )(?<!time a )(?={_UNIT}\b)")
_HAS_UNIT = frozenset(re.findall(r"\w+", _UNIT))
_AND_A_HALF = re.compile(rf"\b(\d+|(?:[a-z]+ty[ -])?(?:{'|'.join(NUMBER_WORDS)})) and a half")
_SPOKEN_YEAR = re.compile(r"(?:1[5-9]|20) \d\d")
_MISREAD_SPACE = re.compile(r"Â\s")
"""A no-break space, after UTF-8 was read as Latin-1."""
_DIGIT = re.compile(r"\d")


class _Rewrite(NamedTuple):
    cue: str | re.Pattern[str]
    """Something that is quick to look for. The pattern cannot match without it, and is then not tried."""
    pattern: re.Pattern[str]
    replacement: str


_HALVES = (
    _Rewrite("half a", re.compile(rf"\bhalf an? (?={_UNIT}|{'|'.join(_SCALES)})"), "0.5 "),
    _Rewrite("a half", re.compile(rf"\b(?:an?|1|one) ({_UNIT}) and a half"), r"1.5 \1"),
)
_SPACING = (
    _Rewrite(",", re.compile(r",(?<=\d,)(?=\d{3}\b)"), ""),
    _Rewrite("", re.compile(r"(\d)(?!(?:st|nd|rd|th|s)\b)(?=[a-z])"), r"\1 "),
    _Rewrite("", re.compile(r"(\d)(?<=[a-z]{2}\d)"), r" \1"),
    _Rewrite(re.compile(r" k\b"), re.compile(r"([$€£][\d.]{1,12}) k\b"), r"\1 thousand"),
    _Rewrite(re.compile(r" m\b"), re.compile(r"([$€£][\d.]{1,12}) m\b"), r"\1 million"),
)
_FIGURES = (
    _Rewrite(re.compile(r"0(?<=[:.]0)"), re.compile(r"(\d)(?::00|\.0+)\b(?![.:]\d)"), r"\1"),
    _Rewrite(".m", re.compile(r"(\d [ap])\.m\b\.?"), r"\1m"),
    _Rewrite("$", re.compile(r"\$ ?(\d+(?:\.\d+)?)"), r"\1 dollars"),
    _Rewrite("€", re.compile(r"€ ?(\d+(?:\.\d+)?)"), r"\1 euros"),
    _Rewrite("£", re.compile(r"£ ?(\d+(?:\.\d+)?)"), r"\1 pounds"),
    _Rewrite("%", re.compile(r" ?%"), " percent"),
    _Rewrite("°", re.compile(r" ?°"), " degrees "),
    _Rewrite("morning", re.compile(r"(\d)(?: o'clock)? in the morning"), r"\1 am"),
    _Rewrite(
        re.compile(" in the (?:afternoon|evening)"),
        re.compile(r"(\d)(?: o'clock)? in the (?:afternoon|evening)"),
        r"\1 pm",
    ),
    _Rewrite("per cent", re.compile(r"per cent\b"), "percent"),
    # A footnote's number, run into the year that ends a sentence.
    _Rewrite(
        re.compile(r"\.(?<=\d{5}\.)"),
        re.compile(r"( (?:(?<=\bin )|(?<=since )|(?<=\d, ))(?:1[5-9]|20)\d\d)[1-9]{1,2}(?=\.(?!\d))"),
        r"\1",
    ),
    _Rewrite("\n", re.compile(r"^ {0,8}\d\d?[.)] ", re.MULTILINE), " "),
    _Rewrite(re.compile(r"-(?<=\d{4}-)"), re.compile(r"\b(1\d|20)(\d\d)-(1[3-9]|[2-9]\d)\b(?!-)"), r"\1\2 - \1\3"),
)


def plain(text: str) -> str:
    """`Twenty-five km on 3 Sept` becomes `25 km on 3 september`."""
    text = text.replace("U.S.", "USA ").replace(" US ", " USA ")
    if not text.isascii():
        text = unicodedata.normalize("NFKC", _MISREAD_SPACE.sub(" ", text))
        for mark, replacement in _TYPOGRAPHY:  # Far quicker than `translate`, for such a text.
            text = text.replace(mark, replacement)
    text = text.casefold().replace("*", "").replace("`", "").replace("\\", "")
    if _DIGIT.search(text):
        text = _rewrite(text, _SPACING)
    found = set(_WORD.findall(text))
    if "n't" in text or not found.isdisjoint(_SAME):
        text = _WORD.sub(_same_word, text)
    if "half" in found:
        text = _rewrite(_AND_A_HALF.sub(_with_half, text), _HALVES)
    if "one" in found:
        text = _PRONOUN.sub(" ", text)
    if not found.isdisjoint(_NUMERAL_WORDS):
        text = _SPELLED.sub(_in_digits, text)
    if not found.isdisjoint(_HAS_UNIT):
        text = _ONE_UNIT.sub("1 ", text)
    return _rewrite(text, _FIGURES) if _DIGIT.search(text) else text


def _rewrite(text: str, rules: tuple[_Rewrite, ...]) -> str:
    for cue, pattern, replacement in rules:
        has_cue = cue in text if isinstance(cue, str) else cue.search(text)
        if has_cue:
            text = pattern.sub(replacement, text)
    return text


def _with_half(found: re.Match[str]) -> str:
    return _SPELLED.sub(_in_digits, found[1]) + ".5"


def _same_word(found: re.Match[str]) -> str:
    word = found[0]
    if (word not in _SAME and "n't" not in word) or found.string[found.start() - 1 : found.start()].isdigit():
        return word
    return _SAME.get(word) or word[:-3] + " not"


def _in_digits(found: re.Match[str]) -> str:
    """A run of number words, which may hold several numbers, as `two and three` does."""
    if found[0] == "second" and found.string[max(0, found.start() - 2) : found.start()][:1].isdigit():
        return found[0]
    numbers: list[list[str]] = []
    previous = ""
    for word in re.split(",? |-", found[0]):
        if word == "and" and previous in _SCALES:
            continue
        if _continues(previous, word):
            numbers[-1].append(word)
        else:
            numbers.append([word])
        previous = word
    digits = " ".join("and" if number == ["and"] else _value(number) for number in numbers)
    return digits.replace(" ", "") if _SPOKEN_YEAR.fullmatch(digits) else digits


def _continues(previous: str, word: str) -> bool:
    if previous in ("", "and") or previous in ORDINAL_WORDS or word == "and":
        return False
    if word in _SCALES or previous in _SCALES:
        return word != previous
    return NUMBER_WORDS.get(previous, 0) >= 20 and (NUMBER_WORDS.get(word) or ORDINAL_WORDS.get(word) or 10) < 10


def _value(number: list[str]) -> str:
    total = part = 0.0
    for word in number:
        if word not in _SCALES:
            part += float(NUMBER_WORDS.get(word, ORDINAL_WORDS.get(word, word)))
        elif _SCALES[word] < 1000:
            part = (part or 1) * _SCALES[word]
        else:
            total, part = total + (part or 1) * _SCALES[word], 0
    return f"{total + part:.15g}" + ("th" if number[-1] in ORDINAL_WORDS else "")
