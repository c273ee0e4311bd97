"""The tables of a grouping by two keys."""

from collections.abc import Iterator, Mapping

from judges.runs.grouping import CROSS, natural_order
from judges.scoring import Tally
from judges.wording import MISSING, percent, with_items
from judges_app.views.page import Grid

_MOST_COLUMNS = 8


def two_way(title: str, by: str, cells: Mapping[str, str]) -> Iterator[Grid]:
    """The figures of crossed categories, with the second key's values as columns."""
    if not cells or any(name.count(CROSS) != 1 for name in (by, *cells)):
        return
    first, second = by.split(CROSS)
    firsts, seconds = zip(*(name.split(CROSS) for name in cells), strict=True)
    down, across = sorted(set(firsts), key=natural_order), sorted(set(seconds), key=natural_order)
    if len(across) <= _MOST_COLUMNS:
        rows = [[row, *(cells.get(row + CROSS + column, MISSING) for column in across)] for row in down]
        yield Grid([first, *across], rows, f"{title} by {first} and {second}")


def scores_two_way(title: str, by: str, tallies: Mapping[str, Tally]) -> Iterator[Grid]:
    cells = {name: with_items(percent(one.score), one.judged) for name, one in tallies.items() if one.judged}
    return two_way(f"{title} (judged items)", by, cells)
