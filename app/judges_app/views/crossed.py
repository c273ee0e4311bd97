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
    down, across = (sorted({name.split(CROSS)[side] for name in cells}, key=natural_order) for side in (0, 1))
    if len(across) <= _MOST_COLUMNS:
        rows = [[row, *(cells.get(row + CROSS + column, MISSING) for column in across)] for row in down]
        yield Grid([first, *across], rows, f"{title} by {first} and {second}")


def scores_two_way(title: str, by: str, tallies: Mapping[str, Tally]) -> Iterator[Grid]:
    cells = {name: with_items(percent(one.score), one.judged) for name, one in tallies.items() if one.judged}
    return two_way(f"{title} (judged items)", by, cells)
