"""Gives a run the columns of its file that a judge's prompts ask for by their own names."""

from typing import Any

from judges.files import fold, is_blank
from judges.formats.records.columns import flatten
from judges.frozen import Judge
from judges.frozen.panel import model_judges
from judges.frozen.prompt import value_of
from judges.runs import Item, Run
from judges.runs.keys import values_of


def with_own_columns(run: Run, judge: Judge) -> Run:
    """The run with those columns kept in its items, so that it can be verified without its file.

    A name that any item has as a field or a tag means that, as it did when the judge was frozen.
    """
    names = {name for part in model_judges(judge) for name in part.prompt.names}
    lacking = [name for name in sorted(names) if all(value_of(name, item, "") is None for item in run.items)]
    if not lacking:
        return run
    columns = {name: _column(run, name) for name in lacking}
    items = []
    for index, item in enumerate(run.items):
        found = {name: cells[index] for name, cells in columns.items() if not is_blank(cells[index])}
        items.append(item.model_copy(update={"columns": item.columns | found}))
    return run.model_copy(update={"items": items})


def column_names(run: Run) -> list[str]:
    """The names that a prompt could use, beside those of the fields."""
    rows = ({**item.origin.cells, **item.tags} for item in run.items[:100])
    return list(dict.fromkeys(name for row in rows for name in row if not name.startswith("@")))


def _column(run: Run, name: str) -> list[Any]:
    cells = [_cell(item, name) for item in run.items]
    is_a_field = fold(name) in map(fold, run.source.mapping.values())
    return values_of(run, name) if is_a_field and all(map(is_blank, cells)) else cells


def _cell(item: Item, name: str) -> Any:
    """By the column's path, or by its last step alone, as `query` stands for `vars.query`."""
    cells = dict(flatten(dict(item.origin.cells)))
    if name in cells:
        return cells[name]
    paths = sorted(cells, key=lambda path: path.count("."))
    return next((cells[path] for path in paths if fold(name) in (fold(path), fold(path.rpartition(".")[2]))), None)
