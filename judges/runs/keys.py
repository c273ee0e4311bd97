"""Keys: the fields, tags and settings that runs are sliced and grouped by, and their values as names and numbers."""

import math
import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from datetime import date
from typing import Any

from judges.errors import InputError
from judges.files import fold, is_blank
from judges.runs.item import Item
from judges.runs.preferences import lacks_score, systems_in
from judges.runs.run import Run
from judges.wording import listing, quoted

NONE = "(none)"
"""What is printed for an item that has no value."""

_FIELDS = {
    fold(name): name
    for name in (
        *("id", "category", "group", "expect", "seed", "system", "question", "answer", "evidence", "memory", "context"),
        *("context_tokens", "history_tokens"),
    )
}
_DERIVED: dict[str, Callable[[Item, Run], Any]] = {
    "reference": lambda item, run: item.references,
    "score": lambda item, run: item.score(run.primary),
    "match": lambda item, run: item.match().kind if item.answer is not None and item.references else None,
    "tags": lambda item, run: [name for name, value in item.tags.items() if value is True],
    "delay": lambda item, run: delay(item),
}
_SUGGESTED = ("category", "group", "expect", "seed", "delay")
_NUMBER = re.compile(r"(?P<digits>[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?) ?%?")
_DECIMAL_COMMA = re.compile(r"(?<=^0),|(?<=\d),(?=\d\d? ?%?$)")


def tag_of(item: Item, key: str) -> Any:
    """A tag's value, however its name is written: `planted_day`, `Planted day` or `plantedDay`."""
    tags = item.all_tags
    if key in tags or not tags:
        return tags.get(key)
    wanted = fold(key)
    return next((value for name, value in tags.items() if wanted and fold(name) == wanted), None)


def setting_of(run: Run, key: str) -> Any:
    wanted = fold(key)
    return next((value for name, value in run.config.items() if name == key or fold(name) == wanted), None)


def values_of(run: Run, key: str) -> list[Any]:
    """Each item's value: its field, else its tag, else the run's setting; `None` where there is none."""
    key = key.removeprefix("tags.")
    name, setting = fold(key), setting_of(run, key)
    if name not in _FIELDS and name not in _DERIVED:
        # A column that was read as a field may be called by its own heading.
        name = next((fold(field) for field, path in run.source.mapping.items() if fold(path) == name), name)
    if name == "category" and run.source.grouped_by != name:
        return [item.tag(name) for item in run.items]
    if name == "system" and lacks_score(run):
        return [list(filter(None, systems_in(item))) for item in run.items]
    if name == "system" and setting is not None:
        return [setting] * len(run.items)

    def value(item: Item) -> Any:
        own = getattr(item, _FIELDS[name]) if name in _FIELDS else None
        if is_blank(own):
            own = tag_of(item, key)
        if own is None and name in _DERIVED:
            own = _DERIVED[name](item, run)
        return setting if is_blank(own) or own == [] else own

    return list(map(value, run.items))


def has_key(run: Run, key: str) -> bool:
    return setting_of(run, key) is not None or any(value is not None for value in values_of(run, key))


def unknown_key(key: str, runs: Sequence[Run]) -> InputError:
    tags = sorted({tag for run in runs for item in run.items for tag in item.all_tags})
    others = [name for name in (*_SUGGESTED, "system", "reader", "variant") if any(has_key(run, name) for run in runs)]
    known = listing(list(dict.fromkeys([*tags, *others])) or ["id"], 14)
    files = listing(list(dict.fromkeys(run.location for run in runs)))
    if fold(key) == "delay":
        return InputError("no item has a delay.", file=files, fix="Give each item the columns planted_day and day.")
    return InputError(f"no item has the tag {quoted(key)}.", file=files, fix=f"The items have {known}.")


def as_number(value: Any) -> float | None:
    """The finite number that a cell or a tag holds, or `None`.

    Spreadsheets hold numbers as text, at times with a percent sign or a decimal comma. `1,500` could be 1.5 or 1500,
    so it is not read.
    """
    found = _NUMBER.fullmatch(_DECIMAL_COMMA.sub(".", str(value).strip()))
    if not found:
        return None
    number = float(found["digits"])
    return number if math.isfinite(number) else None


def as_position(value: Any) -> float | None:
    """A number, or an ISO date as the number of its day."""
    if (number := as_number(value)) is not None or not isinstance(value, str):
        return number
    with suppress(ValueError):
        return date.fromisoformat(value.strip()[:10]).toordinal()
    return None


def name_of(value: Any) -> str:
    """A value as it is printed and compared. 25, 25.0 and "25.0" get the same name."""
    return NONE if value is None else re.sub(r"^(-?\d+)\.0+$", r"\1", str(value).strip())


def same_value(a: str, b: str) -> bool:
    return _identity(a) == _identity(b)


def _identity(name: str) -> str | float:
    """What two names must share to be one value. An id or a version, such as `007` or `3.10`, stays text."""
    number = None if re.fullmatch(r"0\d+|\d{16,}|[1-9]\d*\.\d*[1-9]0+", name) else as_number(name)
    return name.casefold() if number is None else number


def names_of(values: Iterable[Any]) -> list[str]:
    """Values that differ only in case, or as 0.5 and 0.50 do, are one, spelled as the first."""
    spellings: dict[str | float, str] = {}
    return [spellings.setdefault(_identity(name), name) for name in map(name_of, values)]


def delay(item: Item) -> float | None:
    """The days from a fact's planting to its probe, or the item's own `delay`."""
    day, planted = (as_position(tag_of(item, key)) for key in ("day", "planted_day"))
    return as_number(tag_of(item, "delay")) if day is None or planted is None else round(day - planted, 9)
