"""A table's columns, nested ones included, and what their values look like."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cached_property
from itertools import chain
from types import NoneType
from typing import Any, TypeVar

from judges.files import Row, Table, fold, is_blank
from judges.files.cells import as_name, mean_vote, read_votes, structured, votes_or_none
from judges.formats.records.names import NAMES, is_named, plain_name

T = TypeVar("T")
R = TypeVar("R")

PARENT = "@parent"
_DEEPEST = 5
_WIDEST = 60
_SAMPLE = 300


def spread(values: Sequence[T], most: int = _SAMPLE) -> Sequence[T]:
    """A sample from the whole length."""
    return values[:: len(values) // most + 1]


def by_value(read: Callable[[Any], R], cells: Sequence[Any]) -> list[R]:
    """Reads each distinct cell once, where they are few. Equal cells then share their result."""
    kinds = set(map(type, cells))
    # 1, 1.0 and true are equal, and are not read alike.
    if len(kinds - {str, NoneType}) > 1 or kinds & {dict, list}:
        return list(map(read, cells))
    distinct = set(cells)
    if 2 * len(distinct) > len(cells):
        return list(map(read, cells))
    results = {cell: read(cell) for cell in distinct}
    return [results[cell] for cell in cells]


def flatten(record: dict[str, Any], prefix: str = "", depth: int = 0) -> Iterator[tuple[str, Any]]:
    """Every value under its dotted path; an object comes whole, then key by key."""
    for key, value in record.items():
        path = f"{prefix}{key}"
        yield path, value
        if key == "choices" and isinstance(value, list) and value:
            path, value = f"{path}.0", value[0]
        if isinstance(value, dict) and depth < _DEEPEST and len(value) <= _WIDEST:
            yield from flatten(value, f"{path}.", depth + 1)


@dataclass(frozen=True, eq=False)
class Column:
    path: str
    values: list[Any]
    parts: Sequence[str] = ()
    """The paths of the columns that it gathers as votes."""

    @staticmethod
    def of_votes(path: str, columns: "Sequence[Column]") -> "Column":
        rows = zip(*(column.values for column in columns), strict=True)
        return Column(path, [list(votes) for votes in rows], [column.path for column in columns])

    @cached_property
    def present(self) -> list[Any]:
        return [v for v in self.values if (v.strip() if type(v) is str else not is_blank(v) and v != [] and v != {})]

    @cached_property
    def names(self) -> list[str | None]:
        return by_value(as_name, self.values)

    @cached_property
    def distinct(self) -> set[str]:
        return {name for name in self.names if name is not None}

    def share(self, test: Callable[[Any], object]) -> float:
        """The share of its filled cells that pass the test, judged from a sample."""
        sample = spread(self.present)
        return sum(bool(test(value)) for value in sample) / len(sample) if sample else 0.0

    @cached_property
    def is_label(self) -> bool:
        """Whether its values are short and simple, as ids, categories and names are."""
        return self.share(lambda value: not isinstance(value, dict | list) and len(str(value)) <= 120) > 0.98

    @cached_property
    def is_text(self) -> bool:
        return self.share(lambda value: not isinstance(value, dict | bool)) > 0.5

    @cached_property
    def is_verdict(self) -> bool:
        return self.share(_reads_as_verdict) > 0.5

    @property
    def is_readable(self) -> bool:
        """Whether every cell is a verdict, or is blank."""
        return all(by_value(_reads_as_verdict, self.values))

    @cached_property
    def votes(self) -> list[list[float | None]]:
        """Each cell read as verdicts, unscaled; one that cannot be read is no verdict."""
        return by_value(votes_or_none, self.values)

    @cached_property
    def scores(self) -> list[float | None]:
        return by_value(lambda cell: mean_vote(votes_or_none(cell)), self.values)

    @property
    def is_inherited(self) -> bool:
        """Whether it belongs to the record around the items."""
        return self.path.startswith(PARENT)

    @cached_property
    def name(self) -> str:
        """What it is looked up by in the table of names."""
        is_ours = self.path.startswith("@") and not self.is_inherited
        return "" if is_ours else plain_name(self.path.removeprefix(f"{PARENT}."))

    def is_named(self, *fields: str) -> bool:
        return any(self.name in NAMES[field] for field in fields)

    @property
    def numbers(self) -> list[float]:
        """Every verdict or number in it."""
        return [vote for votes in self.votes for vote in votes if vote is not None]

    def filled_from(self, other: "Column") -> "Column":
        """This column, with the other's values where it has none."""
        values = [theirs if ours is None else ours for ours, theirs in zip(self.values, other.values, strict=True)]
        return Column(self.path, values)

    def translated(self, words: Mapping[str, float | None]) -> "Column":
        """With the meanings that the user gave to the file's own words; itself if it has none of them."""
        # A fraction carries its own scale, so --scale leaves these scores alone.
        meant = {_word(word): None if score is None else f"{score}/1" for word, score in words.items()}

        def translate(cell: Any) -> Any:
            if isinstance(cell, dict):
                return {key: translate(entry) for key, entry in cell.items()}
            return list(map(translate, cell)) if isinstance(cell, list) else meant.get(_word(str(cell)[:200]), cell)

        values = [translate(structured(cell)) for cell in self.values] if words else self.values
        return self if values == self.values else Column(self.path, values, self.parts)

    def agrees_with(self, other: "Column") -> bool:
        return all(a is None or b is None or a == b for a, b in zip(self.names, other.names, strict=True))


def _word(text: str) -> str | float:
    """`-1` and `-1.0` are one word, as are `Not_Attempted` and `not attempted`."""
    try:
        return float(text)
    except ValueError:
        return " ".join(text.replace("_", " ").casefold().split())


def _reads_as_verdict(cell: Any) -> bool:
    try:
        read_votes(cell)
    except ValueError:
        return False
    return True


class Columns:
    """The columns of a table. Paths that differ only in case or spacing are one column."""

    def __init__(self, table: Table) -> None:
        self.rows: list[Row] = table.rows
        self.typed = table.typed
        records = [row.cells if table.typed else self._with_objects(row.cells) for row in self.rows]
        self._columns = _flat_columns(records) or _nested_columns(records)

    def __iter__(self) -> Iterator[Column]:
        return iter(self._columns.values())

    def named(self, field: str) -> list[Column]:
        """The columns that have one of the field's names: the item's own first, then in the table's order."""
        found = [column for column in self if column.is_named(field)]
        return sorted(found, key=lambda one: (one.is_inherited, one.path.count("."), NAMES[field].index(one.name)))

    def matching(self, path: str) -> list[Column]:
        """The column at a path, or all those that a path with `*` stands for."""
        if "*" in path:
            return [column for column in self if fnmatchcase(column.path, path)]
        return [column] if (column := self.at(path)) else []

    def at(self, path: str) -> Column | None:
        """The column at a path, which may also step into lists and into cells of JSON."""
        if column := self._columns.get(_folded(path)):
            return column
        above, _, step = path.replace("[", ".").replace("]", "").rpartition(".")
        parent = self.at(above) if above else None
        column = Column(path, [_step(structured(value), step) for value in parent.values]) if parent else None
        return column if column and column.present else None

    @staticmethod
    def _with_objects(cells: dict[str, Any]) -> dict[str, Any]:
        """Spreadsheet cells that spell out an object become one, unless they are a text that must stay as typed."""
        return {
            name: structured(cell)
            if isinstance(cell, str) and cell[:1] == "{" and not is_named(name, *_TEXTS)
            else cell
            for name, cell in cells.items()
        }


_TEXTS = ("answer", "reference", "question", "reply", "reason", "context", "memory", "evidence")


def _flat_columns(records: Sequence[dict[str, Any]]) -> dict[str, Column] | None:
    """The quick way, for records that hold no objects."""
    paths = dict.fromkeys(chain.from_iterable(records))
    if len(paths) > _WIDEST or "choices" in paths or dict in map(type, chain.from_iterable(map(dict.values, records))):
        return None
    columns = {_folded(str(path)): Column(str(path), [record.get(path) for record in records]) for path in paths}
    return columns if len(columns) == len(paths) else None


def _nested_columns(records: Sequence[dict[str, Any]]) -> dict[str, Column]:
    columns: dict[str, Column] = {}
    known: dict[str, list[Any]] = {}
    for index, record in enumerate(records):
        for path, value in flatten(record):
            if path not in known:
                if len(known) > 1000 and not is_named(path, *NAMES):
                    continue  # Keys that are data, such as document ids, would give a column each.
                known[path] = columns.setdefault(_folded(path), Column(path, [None] * len(records))).values
            if known[path][index] is None:
                known[path][index] = value
    return columns


def _folded(path: str) -> str:
    return ("@" if path.startswith("@") else "") + ".".join(fold(step) or step for step in path.split("."))


def _step(value: Any, step: str) -> Any:
    if isinstance(value, list) and step.removeprefix("-").isdecimal():
        return value[int(step)] if -len(value) <= int(step) < len(value) else None
    return value.get(step) if isinstance(value, dict) else None


def combined(*columns: Column | None) -> list[tuple[str | None, ...]]:
    return list(zip(*(column.names for column in columns if column), strict=True))


def repetition(*columns: Column | None) -> float:
    """How many rows there are for each distinct combination of these columns' values."""
    rows = combined(*columns)
    return len(rows) / len(set(rows)) if rows else 1.0
