"""Numbers with their units, and when two of them say the same."""

import math
import re
from typing import NamedTuple

_DAY = 86_400
_MEASURES: dict[str, dict[str, float]] = {
    "time": {
        "second sec": 1,
        "minute min": 60,
        "hour hr h": 3_600,
        "day": _DAY,
        "week": 7 * _DAY,
        "month": 30.4375 * _DAY,
        "year yr": 365.25 * _DAY,
        "decade": 3_652.5 * _DAY,
    },
    "length": {
        "millimetre millimeter mm": 0.001,
        "centimetre centimeter cm": 0.01,
        "metre meter m": 1,
        "kilometre kilometer km": 1_000,
        "inch inche": 0.0254,
        "foot feet ft": 0.3048,
        "yard": 0.9144,
        "mile mi": 1_609.344,
    },
    "mass": {"milligram mg": 0.001, "gram g": 1, "kilogram kilo kg": 1_000, "ounce oz": 28.35, "pound lb": 453.59},
    "volume": {"millilitre milliliter ml": 0.001, "litre liter l": 1, "gallon": 3.785},
    "data": {"megabyte mb": 1, "gigabyte gb": 1_000, "terabyte tb": 1_000_000},
    "dollars": {"dollar usd buck": 1, "cent": 0.01},
    "euros": {"euro eur": 1},
    "share": {"percent": 1},
    "morning": {"am": 1},
    "afternoon": {"pm": 1},
    "rank": {"st nd rd th": 1},
}
_UNITS = {
    name: (measure, size)
    for measure, units in _MEASURES.items()
    for names, size in units.items()
    for name in names.split()
}
UNIT_PATTERN = "|".join(sorted(_UNITS, key=len, reverse=True))
_QUANTITY = re.compile(
    r"(?<![\w.])(?<!session )(?<!step )(?P<number>(?:(?<![\w)] )(?<![\w)])-)?\d{1,15}(?:\.\d+)?)"
    r"(?::(?P<minutes>\d\d))?(?!\d)"
    rf"(?:[ -]?(?P<unit>{UNIT_PATTERN})s?\b)?(?= (?P<noun>[a-z]+)|)"
)
_JOINS = (" ", ", ", " and ", ", and ")
_ROUNDING = 0.02


class Quantity(NamedTuple):
    number: float
    measure: str = ""
    size: float = 1
    """The unit, in the measure's base unit."""
    text: str = ""
    noun: str = ""
    """The word that follows."""

    def equals(self, other: "Quantity") -> bool:
        """`90 minutes` equals `1.5 hours` and a bare `90`, but not `90 seconds`."""
        if not self.measure or not other.measure or (self.measure, self.size) == (other.measure, other.size):
            return self.number == other.number
        return self.measure == other.measure and self.is_within(other, _ROUNDING)

    def is_within(self, other: "Quantity", tolerance: float) -> bool:
        if self.measure and self.measure == other.measure:
            return math.isclose(self.number * self.size, other.number * other.size, rel_tol=tolerance)
        return math.isclose(self.number, other.number, rel_tol=tolerance)


def find_quantities(text: str) -> list[Quantity]:
    """The quantities in a plain text. `1 hour and 30 minutes` is one quantity."""
    found: list[Quantity] = []
    end = 0
    for place in _QUANTITY.finditer(text):
        quantity, between = _read(place), text[end : place.start()]
        end = place.end()
        if found and between in _JOINS and quantity.measure == found[-1].measure and quantity.size < found[-1].size:
            larger = found.pop()
            number = larger.number * larger.size / quantity.size + quantity.number
            quantity = quantity._replace(number=round(number, 6), text=larger.text + between + quantity.text)
        found.append(quantity)
    return found


def _read(place: re.Match[str]) -> Quantity:
    number = float(place["number"]) + int(place["minutes"] or 0) / 60
    measure, size = _UNITS.get(place["unit"], ("", 1))
    if place["minutes"] and not measure and 13 <= number < 24:
        number, measure = number - 12, "afternoon"
    return Quantity(round(number, 6), measure, size, place[0], place["noun"] or "")
