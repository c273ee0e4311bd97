"""Which columns are kept as tags, and which of them tell apart the rows that repeat an id."""

import re
from collections.abc import Hashable, Iterable, Mapping, Sequence

from judges.advice import Command, Step
from judges.files import fold
from judges.formats.records.columns import Column
from judges.formats.records.fields import Fields
from judges.formats.records.names import last_step
from judges.wording import listing, shell_words

_MOST_VALUES = 50
_EXPORTED = {"match", "f1", "excerpt", "culprit"}
_NO_TAGS = {"key", "token", "tokens", "secret", "url", "time", "ms", "score", "num", "epoch"}
_WITH_THOUSANDS = re.compile(r"[1-9]\d{0,2}(\.\d{3})+(,\d+)?")
_DECIMAL_COMMA = re.compile(r"-?\d+,(\d\d?|\d{4,})")
_READ_BY_PROBES = ("fact", "day", "planted day", "delay", "cached tokens")


def plain_tags(fields: Fields) -> dict[str, Column]:
    """The columns that become an item's `tags`, whatever the command."""
    scored = {path for metric in fields.metrics for path in (metric.score, metric.reason)}
    return {column.path: column for column in fields.unread if column.path not in scored and _is_tag(column)}


def tag_columns(fields: Fields, keys: Sequence[str] = ()) -> dict[str, Column]:
    """Every column that is kept, by its name: the plain tags, those that the probes read, and the command's `keys`."""
    tags = plain_tags(fields)
    unread = sorted((c for c in fields.unread if c.present), key=lambda column: column.path.count("."))
    settings = {field: column for field in ("reader", "variant") if (column := fields.get(field))}
    for key in (*_READ_BY_PROBES, *keys):
        if fold(key) in map(fold, (*tags, *fields.paths)):
            continue
        named = [c for c in (*unread, *settings.values()) if fold(key) in (fold(c.path), fold(last_step(c.path)))]
        if key not in keys:  # Beside a call's usage, `cached_tokens` counts more than the context.
            named = [c for c in named if c.is_label and not re.search(r"(?i)usage|details|^tags\.", c.path)]
        if column := next(iter(named), settings.get(key)):
            tags[key if key in keys else last_step(column.path)] = column
    return tags


def without_thousands(tags: Mapping[str, Column], columns: Iterable[Column]) -> dict[str, Column]:
    """In a spreadsheet that writes decimal commas, `1.500` is 1500."""
    grouped = {name for name, column in tags.items() if any(map(_WITH_THOUSANDS.fullmatch, column.distinct))}
    if not grouped or not any(column.share(lambda cell: _DECIMAL_COMMA.fullmatch(str(cell))) for column in columns):
        return dict(tags)

    def plain(column: Column) -> Column:
        cells = zip(column.values, column.names, strict=True)
        return Column(
            column.path, [n.replace(".", "") if n and _WITH_THOUSANDS.fullmatch(n) else cell for cell, n in cells]
        )

    return {name: plain(column) if name in grouped else column for name, column in tags.items()}


def _is_tag(column: Column) -> bool:
    """Whether an unread column is worth grouping by: it has a few short values, and does not look like a verdict."""
    name = fold(column.path)
    if "." in column.path or column.path.startswith("@") or name in _EXPORTED or not column.is_label:
        return False
    if column.is_named("score") or _NO_TAGS.intersection(name.split()):
        return False
    return len(column.distinct) <= _MOST_VALUES and column.share(lambda value: isinstance(value, float)) == 0


def telling_apart(ids: Sequence[Hashable], columns: Mapping[str, Sequence[str]], evenness: float = 0) -> list[str]:
    """The columns that are needed to tell apart the rows of one id, those that cross the ids most evenly first.

    A condition, such as a dose, gives every item each of its values. A measurement that merely differs between rows
    does not.
    """
    size = len(set(ids))
    crossing = {key: len(set(zip(ids, own, strict=True))) / size / len(set(own)) for key, own in columns.items()}
    found, rows = [], list(ids)
    for key in sorted((key for key in columns if crossing[key] >= evenness), key=lambda key: -crossing[key]):
        finer: list[Hashable] = list(zip(rows, columns[key], strict=True))
        if len(set(finer)) > len(set(rows)):
            found.append(key)
            rows = finer
    return found if not evenness or len(set(rows)) == len(rows) else []


def across_advice(file: str, values: Mapping[str, str], options: Sequence[str]) -> Step:
    """`values` has an example of each key that the items come again under."""
    first, *others = values
    one = shell_words(*(word for key, value in values.items() for word in ("--where", f"{key}={value}")))
    within = (word for key in others for word in ("--within", key))
    command = Command("rank", (shell_words(file, "--across", first, *within), *options))
    return Step.run(
        f"The same items appear once for each {listing(list(values))}. Choose one, as in {one}, or compare them",
        command,
    )
