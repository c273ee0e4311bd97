"""Dates as stretches of days, so that `the Friday before 15 July 2023` can meet `14 July`."""

import calendar
import re
from datetime import date
from typing import Literal, NamedTuple

from judges.offline.quantities import UNIT_PATTERN
from judges.offline.spelling import WEEKDAYS
from judges.text.tokens import MONTHS

Relation = Literal["same", "overlaps", "vaguer", "near", "differs"]
RELATIONS: tuple[Relation, ...] = ("same", "overlaps", "vaguer", "near", "differs")
"""From the closest to the farthest."""

_SEASONS = {"spring": 3, "summer": 6, "autumn": 9, "fall": 9}
_PARTS = {"early": 1, "beginning": 1, "start": 1, "mid": 11, "middle": 11, "late": 21, "end": 21}
_MONTH = "|".join(MONTHS)
_DAY = r"(?:[12]\d|3[01]|0?[1-9])(?!\d)"
_TH = r"(?:st|nd|rd|th)?"
_YEAR = r"(?:1\d|20)\d\d"
_DATE = re.compile(
    rf"""(?<![\w.])(?:
        (?P<iso_year>{_YEAR})[-/](?P<iso_month>\d\d?)[-/](?P<iso_day>\d\d?)
      | (?P<left>\d\d?)[/.](?P<right>\d\d?)[/.](?P<last_year>{_YEAR})
      | (?: (?P<day>{_DAY}){_TH}\ (?:of\ )?
          | (?P<part>{"|".join(_PARTS)})(?:\ of)?[ -]
          | (?P<week>[1-4]th|last)\ week\ of\ )?
        (?P<month>{_MONTH})\b\.?(?:\ (?:the\ )?(?P<day_after>{_DAY}){_TH}\b)?(?:(?:\ ?,\ ?|\ of\ |\ )(?P<year>{_YEAR}))?
      | (?P<season>{"|".join(_SEASONS)})\ (?:of\ )?(?P<season_year>{_YEAR})
      | (?P<decade>{_YEAR})'?s
      | (?P<bare_year>{_YEAR})(?!\ (?:{UNIT_PATTERN})s?\b|\.\d)
    )(?!\d)""",
    re.VERBOSE,
)
_ANY = re.compile(rf"\d{{4}}|{_MONTH}")
_RELATIVE = re.compile(
    rf"(?:(?P<count>\d\d?|few) )?(?P<unit>day|weekend|week|month|{'|'.join(WEEKDAYS)})s? "
    r"(?P<way>before|prior to|after|following|of) (?:the )?$"
)
# Stands in for a year that is not given. It is a leap year, and no date that is read can have it.
_NO_YEAR = 4


class Period(NamedTuple):
    """A stretch of days. The first and the last are given as by `date.toordinal`."""

    first: int
    last: int
    text: str

    @property
    def bounds(self) -> tuple[int, int]:
        return self.first, self.last

    @property
    def has_year(self) -> bool:
        return self.first > 366 * (_NO_YEAR + 2)

    @property
    def days(self) -> int:
        return self.last - self.first + 1

    def relation(self, said: "Period") -> Relation:
        """How a date that was said stands to this one."""
        if self.has_year != said.has_year:
            relation = self._yearless().relation(said._yearless())
            return "vaguer" if max(self.days, said.days) > 360 else relation
        if self.first <= said.first and said.last <= self.last:
            return "same"
        distance = max(self.first - said.last, said.first - self.last)
        if distance > 0:
            return "near" if distance <= 3 and max(self.days, said.days) <= 10 else "differs"
        if said.days > 1.5 * self.days + 3:
            return "vaguer"
        shared = min(self.last, said.last) - max(self.first, said.first) + 1
        return "overlaps" if 2 * shared >= min(self.days, said.days) else "near"

    def _yearless(self) -> "Period":
        first = date.fromordinal(self.first).replace(year=_NO_YEAR).toordinal()
        return Period(first, first + self.last - self.first, self.text)


def find_dates(text: str) -> tuple[list[Period], str]:
    """The dates in a plain text, and the text without them."""
    if not _ANY.search(text):
        return [], text
    periods, rest, end = [], [], 0
    for found in _DATE.finditer(text):
        try:
            days = _days(found)
        except ValueError:
            continue
        start = found.start()
        if relative := _RELATIVE.search(text, max(end, start - 32), start):
            days, start = _shifted(*days, relative), relative.start()
        periods.append(Period(*days, text[start : found.end()]))
        rest.append(text[end:start])
        end = found.end()
    return periods, " ; ".join([*rest, text[end:]])


def _days(found: re.Match[str]) -> tuple[int, int]:
    """The first and last day. Raises ValueError for what only looks like a date."""
    if found["iso_year"]:
        return _day(int(found["iso_year"]), int(found["iso_month"]), int(found["iso_day"]))
    if found["last_year"]:
        month, day = int(found["left"]), int(found["right"])
        if month > 12 or ("." in found[0] and day <= 12):
            month, day = day, month
        return _day(int(found["last_year"]), month, day)
    if found["season"]:
        year, month = int(found["season_year"]), _SEASONS[found["season"]]
        return date(year, month, 1).toordinal(), date(year, month + 3, 20).toordinal()
    if found["month"]:
        return _days_in_month(found)
    year = int(found["decade"] or found["bare_year"])
    return date(year, 1, 1).toordinal(), date(year + (9 if found["decade"] else 0), 12, 31).toordinal()


def _days_in_month(found: re.Match[str]) -> tuple[int, int]:
    if found[0].rstrip(".") == "may" and not found.string.endswith("in ", 0, found.start()) and len(found.string) > 4:
        raise ValueError("the verb")
    year, month = int(found["year"] or _NO_YEAR), MONTHS.index(found["month"]) + 1
    if day := found["day"] or found["day_after"]:
        return _day(year, month, int(day))
    first, last = 1, calendar.monthrange(year, month)[1]
    if found["part"]:
        first = _PARTS[found["part"]]
        last = min(last, first + 10)
    elif found["week"]:
        first = last - 6 if found["week"] == "last" else 7 * int(found["week"][0]) - 6
        last = first + 6
    return date(year, month, first).toordinal(), date(year, month, last).toordinal()


def _day(year: int, month: int, day: int) -> tuple[int, int]:
    ordinal = date(year, month, day).toordinal()
    return ordinal, ordinal


def _shifted(first: int, last: int, relative: re.Match[str]) -> tuple[int, int]:
    """The days meant by `the week before` or `two days after` a date."""
    unit, weekday = relative["unit"], date.fromordinal(first).weekday()
    if first != last:
        return first, last
    if relative["way"] == "of":
        days_after = {"week": 6, "weekend": 2}.get(unit, 0)
        return first - days_after // 2, last + days_after
    way = -1 if relative["way"] in ("before", "prior to") else 1
    if relative["count"] == "few":
        fewest, most = 2, 5
    else:
        fewest = most = int(relative["count"] or 1)
    if unit == "day":
        near, far = fewest, most
    elif unit in ("week", "month"):
        length = 7 if unit == "week" else 30
        near, far = (fewest - 1) * length + 1, most * length + length // 2
    else:
        nearer_weekend_day = "sunday" if way < 0 else "saturday"
        target = WEEKDAYS.index(nearer_weekend_day if unit == "weekend" else unit)
        near = (way * (target - weekday) - 1) % 7 + 1 + 7 * (fewest - 1)
        far = near + 1 if unit == "weekend" else near
    start, end = sorted((first + way * near, first + way * far))
    return max(1, start), max(1, end)
