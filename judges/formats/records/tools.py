"""What tools' formats share: finding a document's rows, and making runs of what a tool's rules say of each."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from math import gcd
from typing import Any

from judges.advice import Scale
from judges.files import Row, Table, fold
from judges.files.cells import as_name, as_text, as_turn, read_votes, structured
from judges.formats.format import ReadOptions
from judges.formats.records.chats import is_chat
from judges.formats.records.columns import Columns, repetition
from judges.formats.records.fields import Metric
from judges.formats.records.names import NAMES, is_named, key_for
from judges.formats.records.rows import read_records
from judges.formats.records.verdicts import RECORDED
from judges.runs import Axis, Run
from judges.runs.axis import Better
from judges.wording import listing, quoted

_APART = ("seed", "reader", "variant", "judge", "answer", "score", "reason")
_USERS_OWN = {"category", "context", "memory", "evidence", "abstain"}
"""The fields that users add to any tool's records, and that are found there by name."""


@dataclass
class Record:
    """One answer in a tool's file."""

    row: Row
    """As the tool wrote it, which is what `--map` looks into."""
    fields: dict[str, Any]
    """The item's fields by the tool's rules. `score` is its headline."""
    metrics: dict[str, Any] = field(default_factory=dict)
    """Further verdicts, by the name of their judge."""
    reasons: dict[str, Any] = field(default_factory=dict)
    """The explanation of each of those verdicts."""


def metric_names(records: Iterable[Record]) -> list[str]:
    return list(dict.fromkeys(name for record in records for name in record.metrics))


def get(node: Any, *keys: str | int) -> Any:
    """The value at a path of keys and positions, or `None`."""
    for key in keys:
        node = as_object(node).get(key) if isinstance(key, str) else next(iter(as_list(node)[key:]), None)
    return node


def as_object(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def with_folded_keys(record: Any) -> dict[str, Any]:
    """For a tool that writes its keys in camel case in one place and in snake case in another."""
    return {fold(key): value for key, value in as_object(record).items()}


def headings_of(rows: Iterable[Row]) -> list[str]:
    return list(dict.fromkeys(name for row in rows for name in row.cells))


def rows_of(document: Any, most: int | None = None) -> list[Row]:
    """The rows of a table, of a list of objects, or of a data frame in one of the ways in which pandas saves one."""
    if isinstance(document, Table):
        return document.rows[:most]
    entries: Iterable[Any] = as_list(document)
    if isinstance(document, dict):
        # An object that is not a data frame may be a JSON Lines file of one line.
        entries = [document] if (rows := frame_rows(document)) is None else rows
    numbered = enumerate(islice(entries, most), start=1)
    return [Row(f"item {number}", entry) for number, entry in numbered if isinstance(entry, dict)]


def frame_rows(document: dict[str, Any]) -> Iterator[dict[str, Any]] | None:
    """The rows, if it is a data frame saved with its `columns` apart from its `data`, or column by column."""
    names, data, columns = document.get("columns"), document.get("data"), list(document.values())
    if isinstance(names, list) and isinstance(data, list) and all(isinstance(row, list) for row in data):
        return (dict(zip(map(str, names), row, strict=False)) for row in data)
    if columns and all(isinstance(column, dict) and column.keys() == columns[0].keys() for column in columns):
        return ({name: column[index] for name, column in document.items()} for index in columns[0])
    if columns and all(isinstance(column, list) and len(column) == len(columns[0]) for column in columns):
        return (dict(zip(document, row, strict=True)) for row in zip(*columns, strict=True))
    return None


def first_of(document: Any) -> dict[str, Any]:
    """The cells of the first row, which is enough to recognise most formats."""
    return next((row.cells for row in rows_of(document, 1)), {})


def said(value: Any, name: str) -> str | None:
    """The `question` or the `answer` in what a function took or gave: a text, a chat, or named arguments."""
    inner = structured(value)
    if isinstance(inner, dict):
        key = key_for(name, inner) or next((key for key in ("messages", "kwargs", "args") if inner.get(key)), None)
        return said(inner[key], name) if key else as_text(inner if inner.keys() & {"text", "content"} else value)
    return as_turn(inner if get(inner, 0, "role") else value, "user" if name == "question" else "assistant")


def chat_in(value: Any) -> list[Any] | None:
    """The turns in what a function took: the value itself, or one of its named arguments."""
    inner = structured(value)
    if isinstance(inner, dict):
        keys = (key_for("question", inner), "messages", "kwargs", "args")
        return next(filter(None, (chat_in(inner.get(key or "")) for key in keys)), None)
    return inner if is_chat(inner) else None


def number_repeats(records: Sequence[Record], tests: Iterable[object]) -> None:
    """Numbers the repeats of each test as seeds, if the system took every test several times.

    Other repeats stay items of their own, so that each record counts as much as it does in the tool's own mean.
    """
    keys = [(record.fields.get("system"), repr(test)) for record, test in zip(records, tests, strict=True)]
    trials: dict[object, int] = {}
    for (system, _), times in Counter(keys).items():
        trials[system] = gcd(trials.get(system, 0), times)
    seen: Counter[object] = Counter()
    for record, (system, test) in zip(records, keys, strict=True):
        copy, trial = divmod(seen[system, test], trials[system])
        seen[system, test] += 1
        if trials[system] > 1:
            record.fields["seed"] = trial + 1
        if copy and record.fields.get("id") is not None:
            record.fields["id"] = f"{as_name(record.fields['id'])}-{copy + 1}"


def users_columns(rows: list[Row], question: str, skip: Iterable[str]) -> dict[str, str]:
    """For a table that users build themselves, finds the `id` column and the `system` column.

    The second is the one under whose values the same questions repeat.
    """
    columns, found = Columns(Table([], rows, typed=True)), {}
    asked = columns.at(question)
    before = repetition(asked)
    taken = {question, *skip}
    for column in (c for c in columns if before >= 1.5 and c.path not in taken and c.is_label):
        is_setting = len(column.distinct) <= before + 1 and len(column.present) == len(rows)
        if is_setting and repetition(asked, column) <= before / 1.5 and not column.is_named(*_APART):
            found["system"] = column.path
            break
    ids = [c for c in columns.named("id") if len(c.present) == len(rows) and c.is_label]
    return found | ({"id": ids[0].path} if ids and repetition(ids[0]) == 1 else {})


def read_tool(
    records: Sequence[Record],
    options: ReadOptions,
    origins: Mapping[str, str],
    notes: Sequence[str] = (),
    *,
    scales: Mapping[str, Scale] | None = None,
    by_name: bool = False,
    better: Callable[[str], Better | None] | None = None,
) -> list[Run]:
    """The runs in a tool's records. `origins` says where in its file each field came from, and `items` the records.

    Where the records have no `score`, the headline is the sole metric, or the one named as a verdict. `scales` are the
    tool's own, by metric or for `score`. With `by_name`, any field that the records lack may be found in the rows.
    With `better`, which gives a metric's direction by its tool's documentation, each metric is an axis.
    """
    if not records:
        return [Run()]
    # A --map that only repeats the tool's own rule changes nothing, but is still recorded as used.
    repeated = {name: path for name, path in options.mapping.items() if fold(path) == fold(origins.get(name, "?"))}
    mapping = {name: path for name, path in options.mapping.items() if name not in repeated}
    verdicts = {name: [record.metrics.get(name) for record in records] for name in metric_names(records)}
    has_headline = any("score" in record.fields for record in records)
    if has_headline:
        verdicts["score"] = [record.fields.get("score") for record in records]
    known, unread = _scales(verdicts, scales or {}, options.scale)
    names = [name for name in known if name != "score" or not has_headline]
    leading = None if has_headline else _headline(list(verdicts))
    metrics = [
        Metric(name, f"@metric{n}", f"@reason{n}", known[name], headline=name == leading)
        for n, name in enumerate(names)
    ]
    already_read = {*origins.values(), *verdicts}

    def is_wanted(key: str, cell: Any) -> bool:
        """What is left of a row is searched for fields and tags, which the tool's own bookkeeping is not."""
        is_users = key not in already_read and "/" not in key if by_name else isinstance(cell, dict)
        return is_users or bool(mapping) or key in options.keys

    rows = [_row(record, metrics, is_wanted) for record in records]
    is_mapped = bool(mapping.get("score")) and Columns(Table([], rows, typed=True)).at(mapping["score"]) is not None
    paths = {name: "" for name in NAMES if not by_name and name not in _USERS_OWN}
    paths |= {name: f"@{name}" for record in records for name, value in record.fields.items() if value is not None}
    own_scale = known.get("score") if has_headline else None
    scale = options.scale if is_mapped else own_scale
    table = Table([], rows, [*notes] if is_mapped else [*notes, *unread], typed=True)
    runs = read_records(table, paths, replace(options, mapping=mapping, scale=scale), origins.get("items", ""), metrics)
    for run in runs:
        found = run.source.mapping
        shown = {name: origins.get(name) if path == f"@{name}" else path for name, path in found.items()}
        run.source.mapping = {name: path for name, path in (shown | repeated).items() if path}
        for key, judge in run.judges.items():
            judge.scale = scale if key == RECORDED else known.get(key)
            if better and key != RECORDED:
                judge.main = is_named(key, "score")
                judge.axis = Axis(name=key, better="higher" if judge.main else better(key))
    return runs


def _headline(metrics: list[str]) -> str | None:
    """The metric that is the score. `acc` is the score beside `exact_match`, but not beside `acc_norm`."""
    named = metrics if len(metrics) == 1 else [name for name in metrics if is_named(name, "score")]
    if len(named) != 1 or any(fold(name).startswith(f"{fold(named[0])} ") for name in metrics):
        return None
    return named[0]


def _row(record: Record, metrics: Sequence[Metric], is_wanted: Callable[[str, Any], bool]) -> Row:
    cells = {f"@{name}": value for name, value in record.fields.items()}
    for metric in metrics:
        cells |= {metric.score: record.metrics.get(metric.name), metric.reason: record.reasons.get(metric.name)}
    kept = {key: cell for key, cell in record.row.cells.items() if is_wanted(key, cell)}
    return Row(record.row.place, kept | {path: cell for path, cell in cells.items() if cell is not None})


def _scales(
    verdicts: Mapping[str, list[Any]], own: Mapping[str, Scale], given: Scale | None
) -> tuple[dict[str, Scale | None], list[str]]:
    """The scale of each verdict that can be read, and notes on the rest. `--scale` serves those that need one."""
    known: dict[str, Scale | None] = {}
    unscaled, worded = [], []
    for name, cells in verdicts.items():
        is_main = name == "score" or len(verdicts) == 1
        try:
            votes = [vote for cell in cells for vote in read_votes(cell) if vote is not None]
        except ValueError as error:
            if not is_main:
                worded.append(f"{name} (it holds {quoted(error.args[0], 30)})")
                continue
            votes = []
        is_graded = name in own or not all(-1e-9 <= vote <= 1 + 1e-9 for vote in votes)
        is_numeric = not any(isinstance(cell, bool) for cell in cells)
        scale = (given or own.get(name)) if is_graded or (is_main and is_numeric) else None
        if is_main or not is_graded or (scale and all(scale[0] <= vote <= scale[1] for vote in votes)):
            known[name] = scale
        else:
            unscaled.append(name)
    notes = (
        [f"Not read, as their scale is unknown: {listing(unscaled)}. Give it with --scale LOW:HIGH."]
        if unscaled
        else []
    )
    if worded:
        notes.append(f"Not read, as they are not verdicts: {listing(worded)}.")
    return known, notes
