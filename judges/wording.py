"""How figures are written in sentences, so that findings and screens agree."""

import os
import re
import shlex
import sys
from collections.abc import Mapping, Sequence
from typing import Self

from judges.result import Interval

MISSING = "–"


class Numeral(str):
    """A figure as it is shown. It keeps its numbers, which a spreadsheet sets in columns of their own."""

    numbers: Mapping[str, str]
    """By name: `value`, an interval's `low` and `high`, or another part such as `items`."""
    unit: str
    interval: str
    """What a table shows beside or below it."""

    def __new__(cls, text: str, numbers: Mapping[str, str] = {}, unit: str = "", interval: str = "") -> Self:
        numeral = super().__new__(cls, text)
        numeral.numbers, numeral.unit, numeral.interval = numbers, unit, interval
        return numeral


def with_interval(figure: str, interval: str) -> str:
    if not (isinstance(figure, Numeral) and isinstance(interval, Numeral)):
        return figure
    return Numeral(figure, {**figure.numbers, **interval.numbers}, figure.unit, interval.removesuffix("%"))


def in_one_line(cell: str) -> str:
    """A table's cell, followed by any interval in brackets."""
    return f"{cell} ({cell.interval})" if isinstance(cell, Numeral) and cell.interval else cell


def with_items(figure: str, items: int) -> str:
    """`81.9% (321)`."""
    if not isinstance(figure, Numeral):
        return figure
    return Numeral(f"{figure} ({items:,})", {**figure.numbers, "items": str(items)}, figure.unit)


def starred(figure: str, is_starred: bool) -> str:
    """With a star or a space, so that the figures of a column stay aligned."""
    if not isinstance(figure, Numeral):
        return figure
    if is_starred:
        return Numeral(f"{figure}*", {**figure.numbers, "mark": "*"}, figure.unit)
    return Numeral(f"{figure} ", figure.numbers, figure.unit)


def whole(number: int) -> str:
    return Numeral(f"{number:,}", {"value": str(number)})


def out_of(part: int, total: int) -> str:
    """`8/10`."""
    return Numeral(f"{part:,}/{total:,}", {"value": str(part), "of": str(total)})


def items_cell(judged: int, items: int) -> str:
    """`10`, or `8/10` where two have no verdict."""
    if not items:
        return MISSING
    return out_of(judged, items) if 0 < judged < items else whole(items)


def percent(share: float | None) -> str:
    return MISSING if share is None else Numeral(f"{share:.1%}", {"value": f"{share * 100:.1f}"}, "%")


def points(gap: float | None) -> str:
    """A difference of scores, with its sign: `+10.7`."""
    return MISSING if gap is None else signed(gap * 100, 1)


def signed(value: float | None, places: int = 2) -> str:
    return MISSING if value is None else Numeral(f"{value:+z.{places}f}", {"value": f"{value:z.{places}f}"})


def decimal(value: float | None, places: int = 2) -> str:
    return MISSING if value is None else Numeral(f"{value:z,.{places}f}", {"value": f"{value:z.{places}f}"})


def p_value(p: float | None) -> str:
    if p is None:
        return MISSING
    return "<0.001" if p < 0.001 else decimal(p, 3)


def percent_range(interval: Interval | None, places: int = 1) -> str:
    if interval is None:
        return MISSING
    low, high = (f"{end * 100:z.{places}f}" for end in interval)
    return Numeral(f"{low}–{high}%", {"low": low, "high": high}, "%")


def points_range(interval: Interval | None, places: int = 1) -> str:
    return signed_range(interval and (min(interval) * 100, max(interval) * 100), places)


def signed_range(interval: Interval | None, places: int = 2) -> str:
    """`-1.2 to +3.4`."""
    if interval is None:
        return MISSING
    low, high = (_limit(end, places) for end in interval)
    shown = [end if end.startswith("-") else f"+{end}" for end in (low, high)]
    return Numeral(" to ".join(shown), {"low": low, "high": high})


def decimal_range(interval: Interval | None) -> str:
    if interval is None:
        return MISSING
    low, high = (_limit(end, 2) for end in interval)
    return Numeral(f"{low} to {high}" if low.startswith("-") else f"{low}–{high}", {"low": low, "high": high})


def _limit(value: float, places: int) -> str:
    """One end of an interval, with up to two more decimals where rounding would hide its side of zero."""
    shown = next((own for own in range(places, places + 3) if round(value, own)), places)
    return f"{value:z.{shown}f}"


def count(number: int, noun: str, plural: str = "") -> str:
    """`1 item`, `1,540 items`."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def listing(names: Sequence[str], most: int = 5) -> str:
    """`a, b and c`, or the first few and how many more."""
    if len(names) > most:
        return f"{', '.join(names[:most])} and {len(names) - most:,} more"
    return f"{', '.join(names[:-1])} and {names[-1]}" if len(names) > 1 else "".join(names)


def quoted(value: object, most: int = 60) -> str:
    """A user's value on one line, in quotes, cut short if it is long."""
    text = " ".join(str(value).split())
    return f'"{text}"' if len(text) <= most else f'"{text[: most - 1]}…"'


def shell_words(*words: object) -> str:
    """The words of a suggested command, quoted for the user's shell."""
    # Git Bash sets MSYSTEM.
    windows = sys.platform == "win32" and "MSYSTEM" not in os.environ
    return " ".join((_windows_word if windows else shlex.quote)(str(word)) for word in words)


def _windows_word(word: str) -> str:
    if re.fullmatch(r"[\w+=:./\\-][\w@+=:./\\-]*", word):
        return word
    # cmd.exe, which sets PROMPT, knows only double quotes. Inside those, PowerShell expands $ and `.
    if "PROMPT" not in os.environ and re.search('[$`"]', word):
        return "'" + word.replace("'", "''") + "'"
    return '"' + re.sub(r'(\\+)(?="|\Z)', r"\1\1", word).replace('"', '""') + '"'
