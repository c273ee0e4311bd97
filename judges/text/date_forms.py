"""Finds one date or time in a text, in whichever order and form it is written or dictated."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from judges.text.spoken import Piece, as_dictated, as_written
from judges.text.tokens import MONTHS, Span

_MONTHS = {form: number for number, name in enumerate(MONTHS, 1) for form in (name[:3], name)} | {"sept": 9}
"""Each month's number, by its name and its abbreviation."""
_FILLERS = frozenset({"st", "nd", "rd", "th", "of", "the", "in", "day", "year", "on", "年", "月", "日"})
_WEEKDAY = re.compile(r"(?:mon|tues|wednes|thurs|fri|satur|sun)day")
_YEAR = re.compile(r"(?:1\d|20)\d\d")
_TIME = re.compile(r"[T ]\d\d:\d\d[\d:.+Z-]*$")
_CLOCK = re.compile(
    r"""(?<![\d:.])(?P<hour>[012]?\d)(?=:\d\d|(?:\.\d\d)?\s?[ap]\.?m\b)   # with a colon, or with its half of the day
        (?:[:.](?P<minute>[0-5]\d))?(?!\d)(?:\s?(?P<half>[ap])\.?m\b\.?)?""",
    re.VERBOSE | re.IGNORECASE,
)


class _Date(NamedTuple):
    """One way to read a date. A year or a day that is not given is empty."""

    year: str
    month: int
    day: str


def find_date(text: str, date: str) -> Span | None:
    """Where the text gives the date; None if it does not, or if `date` is not a date.

    `03/04/1990` may be either of two days, and both are looked for.
    """
    readings = [one for one in _readings(date) if 1 <= one.month <= 12 and 1 <= int(one.day or 1) <= 31]
    if not readings:
        return None
    fields = _fields(text)
    line = " ".join(piece.text for piece in fields)
    for reading in readings:
        if found := re.search(rf"(?<!\S)(?:{'|'.join(_forms(reading))})(?!\S)", line):
            first = line.count(" ", 0, found.start())
            return fields[first].start, fields[first + found[0].count(" ")].end
        if not reading.year and (found := re.search(_slashed(reading), text)):
            return found.span()
    return None


def find_time(text: str, time: str) -> Span | None:
    """Where the text gives the time, on the 12-hour or the 24-hour clock; None if it does not, or `time` is none."""
    wanted = _CLOCK.fullmatch(time.strip())
    if not wanted:
        return None
    return next((found.span() for found in _CLOCK.finditer(text) if _minutes(found) == _minutes(wanted)), None)


def _minutes(time: re.Match[str]) -> int:
    hour = int(time["hour"])
    if time["half"]:
        hour = hour % 12 + (12 if time["half"].lower() == "p" else 0)
    return hour * 60 + int(time["minute"] or 0)


def _slashed(date: _Date) -> str:
    """Without a year or padding, only the slash makes two numbers a date."""
    day, month = f"0?{int(date.day)}", f"0?{date.month}"
    return rf"(?<![\d/])(?:{day}/{month}|{month}/{day})(?!\d)"


def _fields(text: str) -> list[Piece]:
    # Dictation takes November for the letter N.
    months = {piece.start: piece for piece in as_written(text) if piece.text in _MONTHS}
    pieces = (months.get(piece.start, piece) for piece in as_dictated(text))
    return [
        piece._replace(text=piece.text.removesuffix("th"))
        for piece in pieces
        if piece.text not in _FILLERS and not _WEEKDAY.fullmatch(piece.text)
    ]


def _readings(date: str) -> Iterator[_Date]:
    fields = [piece.text for piece in _fields(_TIME.sub("", date))]
    named = [_MONTHS[field] for field in fields if field in _MONTHS]
    numbers = [field for field in fields if field.isdecimal() and len(field) <= 8]
    if len(named) + len(numbers) < len(fields) or len(named) > 1:
        return
    if named:
        yield from _with_named_month(named[0], numbers)
    elif len(numbers) == 1:
        (compact,) = numbers
        if len(compact) == len("19900304") and _YEAR.match(compact):
            yield _Date(compact[:4], int(compact[4:6]), compact[6:])
    elif len(numbers) == 3:
        first, second, last = numbers
        if _YEAR.fullmatch(first):
            yield _Date(first, int(second), last)
        elif _YEAR.fullmatch(last) or (len(last) == 2 and "/" in date):
            yield from (_Date(last, int(first), second), _Date(last, int(second), first))


def _with_named_month(month: int, numbers: Sequence[str]) -> Iterator[_Date]:
    match numbers:
        case [year] if _YEAR.fullmatch(year):
            yield _Date(year, month, "")
        case [day]:
            yield _Date("", month, day)
        case [year, day] if _YEAR.fullmatch(year):
            yield _Date(year, month, day)
        case [day, *spoken_year] if len("".join(spoken_year)) in (2, 4):
            yield _Date("".join(spoken_year), month, day)


def _forms(date: _Date) -> list[str]:
    """Patterns for each way to write the date. They match a text's `_fields`, joined by single spaces."""
    name = f"(?:{'|'.join(name for name, number in _MONTHS.items() if number == date.month)})"
    month, padded_month = f"(?:{name}|0?{date.month})", f"{date.month:02}"
    full_year = " ?".join(date.year if len(date.year) == 4 else ["(?:19|20)", *date.year])
    if not date.day:
        return [f"{month} {full_year}", f"{date.year} (?:{name}|{padded_month})"]
    day, padded_day = f"0?{int(date.day)}", f"{int(date.day):02}"
    padded = [f"{padded_day} {padded_month}", f"{padded_month} {padded_day}"]
    if not date.year:
        return [f"{day} {name}", f"{name} {day}", *padded]
    year = f"(?:{full_year}|{date.year[-2:]})"
    compact = [*(form.replace(" ", "") + year for form in padded), year + padded_month + padded_day]
    return [
        f"{day} {month} {year}",
        f"{month} {day} {year}",
        f"{full_year} {month} {day}",
        f"{full_year} {day} {name}",
        *compact,
    ]
