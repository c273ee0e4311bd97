"""How a run, labels or a result look in a notebook: a line of text, and a table.

`headline` and `rows` serve any result by its fields. The modules in `PRESENTERS` register better ones.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import singledispatch
from importlib import import_module
from typing import TYPE_CHECKING, Any, NamedTuple, get_args

from pydantic import BaseModel

if TYPE_CHECKING:
    import pandas as pd

Cells = dict[str, Any]

PRESENTERS = ["judges.presenting"]
"""They import every kind of result, so they are loaded only when one is shown."""

_SCALARS = (str, int, float, bool)
_PARTS = {"categories": "category", "slices": "slice"}
_FIRST = ("name", "file", "code", "items", "labels", "score", "gap", "value", "interval", "judge")
_MOST_FIELDS = 8
_LONGEST_LINE = 400
_CUTS = (250, 150, 60, 30)
"""The lengths to which long values are cut, until the line fits."""


class Rows(NamedTuple):
    cells: Sequence[Cells]
    columns: Sequence[str] = ()
    """Those that come first, and that the table has even without rows."""


class Displayed:
    def to_frame(self) -> "pd.DataFrame":
        """As a pandas DataFrame. An interval is two columns, whose names end in `_low` and `_high`."""
        import pandas as pd

        _load_presenters()
        table = rows(self)
        columns = list(dict.fromkeys([*table.columns, *(name for row in table.cells for name in row)]))
        frame = pd.DataFrame(table.cells, columns=columns)
        figures = [name for name in columns if name in ("score", "gap") or name.endswith(("_low", "_high"))]
        return frame.astype({name: float for name in figures if frame[name].isna().all()})

    def __repr__(self) -> str:
        _load_presenters()
        return one_line(self, headline(self))

    def __str__(self) -> str:
        return repr(self)


def _load_presenters() -> None:
    for module in PRESENTERS:
        import_module(module)


@singledispatch
def headline(result: Any) -> Cells:
    """The few fields that say most of it."""
    own = _fields(result)
    briefs = {name: _brief(getattr(result, name)) for name in (*_FIRST, *own) if name in own}
    known = [name for name, brief in briefs.items() if brief not in (None, "")]
    return {name: briefs[name] for name in known[:_MOST_FIELDS]}


@singledispatch
def rows(result: Any) -> Rows:
    """One row; or if it has categories or slices, a row for the whole and one for each of those."""
    return Rows(with_parts(result) if _PARTS.keys() & _fields(result) else [cells_of(result)])


def one_line(owner: object, fields: Mapping[str, Any]) -> str:
    """`Owner(name='a', score=0.62)`, which stays short whatever the fields hold."""
    shown = {name: _shown(value) for name, value in fields.items() if value is not None}
    for most in _CUTS:
        line = ", ".join(f"{name}={_cut(text, most)}" for name, text in shown.items())
        if len(line) <= _LONGEST_LINE:
            break
    return f"{type(owner).__name__}({_cut(line, _LONGEST_LINE)})"


def _shown(value: Any) -> str:
    if isinstance(value, tuple):
        return f"({', '.join(map(_shown, value))})"
    return f"{value:.4g}" if isinstance(value, float) else repr(value)


def _cut(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most - 1]}…"


def _brief(value: Any) -> Any:
    if isinstance(value, BaseModel):
        return _title(value)
    return (len(value) or None) if isinstance(value, list | dict) else value


def _title(part: BaseModel) -> str | None:
    """What a judge or an axis goes by."""
    return getattr(part, "signature", None) or getattr(part, "name", None)


def _fields(result: BaseModel) -> dict[str, Any]:
    """The type of each field that its JSON has."""
    return {name: field.annotation for name, field in type(result).model_fields.items() if not field.exclude}


def with_parts(result: BaseModel, only: Collection[str] | None = None) -> list[Cells]:
    """A row for the whole, and one for each category and slice. `only` chooses the fields of the first."""
    found = [part_row("overall", "overall", result, only)]
    for field, scope in _PARTS.items():
        found += [part_row(scope, name, part) for name, part in getattr(result, field, {}).items()]
    return found


def part_row(scope: str, name: str, part: object, only: Collection[str] | None = None) -> Cells:
    return {"scope": scope, "part": name} | (cells_of(part, only) if isinstance(part, BaseModel) else {"value": part})


def cells_of(result: BaseModel, only: Collection[str] | None = None) -> Cells:
    """Its scalars and intervals, and those of the results in its fields. Lists and dicts are left out."""
    return dict(_cells(result, only))


def _cells(result: BaseModel, only: Collection[str] | None) -> Iterator[tuple[str, Any]]:
    fields = {name: kind for name, kind in _fields(result).items() if only is None or name in only}
    for name, kind in fields.items():
        value = getattr(result, name)
        if name.endswith(("interval", "bounds", "range")):
            yield from _ends(name, value)
        elif name == "intervals":
            for figure, interval in value.items():
                yield from _ends(figure, interval)
        elif isinstance(value, BaseModel) and name in ("judge", "axis"):
            yield name, _title(value)
        elif isinstance(value, BaseModel):
            yield from ((f"{name}_{inner}".removesuffix("_value"), cell) for inner, cell in _cells(value, None))
        elif isinstance(value, _SCALARS) or (value is None and any(one in _SCALARS for one in get_args(kind))):
            yield name, str(value) if isinstance(value, str) else value


def _ends(name: str, interval: Sequence[float] | None) -> Iterator[tuple[str, float | None]]:
    low, high = interval or (None, None)
    yield f"{name}_low", low
    yield f"{name}_high", high
