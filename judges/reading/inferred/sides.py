"""Rows that hold several systems' answers side by side, as in `rag_answer`, `rag_score` and `base_answer`."""

from dataclasses import replace

from judges.errors import InputError
from judges.files import Row, Table, fold
from judges.formats.format import ReadOptions
from judges.formats.records.columns import Column, Columns
from judges.formats.records.names import NAMES, listed
from judges.reading.inferred.offers import may_be_a_score
from judges.wording import listing

_ANSWERS = listed("generated answer, predicted answer, answer, ans, response, prediction, pred, hypothesis, output")


def one_side_a_row(table: Table, columns: Columns, options: ReadOptions) -> Table | None:
    """The table with a row for each side, if each has verdicts of its own. A `--map` that picks one prevails."""
    leaves = [column for column in columns if column.share(lambda value: isinstance(value, dict)) < 0.5]
    sides = {side for column in leaves if (side := _side_of(column))}
    if len(sides) < 2 or any(columns.at(options.mapping.get(field, "")) for field in ("answer", "reference")):
        return None
    own: dict[str, dict[str, Column]] = {side: {} for side in sorted(sides, key=len, reverse=True)}
    shared = {}
    for column in leaves:
        # The longest name goes first, as `rag v2` holds `rag`.
        if side := next((side for side in own if _without(column, side)), ""):
            own[side][_without(column, side).replace(" ", "_")] = column
        else:
            shared[column.path] = column
    judged = sorted(
        side for side in own if any(may_be_a_score(Column(name, c.values)) for name, c in own[side].items())
    )
    mapped = columns.at(options.mapping.get("score", ""))
    if len(judged) < 2 and sides in ({"a", "b"}, {"1", "2"}, {"0", "1"}) and not columns.named("answer"):
        raise InputError(
            "each row sets two answers against each other, so it holds no one system's score.",
            file=options.file,
            fix="Give each answer a row of its own, with the columns id, system, answer and score.",
        )
    if len(judged) < 2 or (mapped and mapped.path not in shared):
        return None
    field = "seed" if all(side.rstrip("0123456789 ") in NAMES["seed"] for side in judged) else "system"
    rows = [
        Row(row.place, {name: column.values[index] for name, column in (shared | own[side]).items()} | {field: side})
        for side in judged
        for index, row in enumerate(table.rows)
    ]
    note = f"Each row holds the answers of {listing(judged)}, which are read as {field}s."
    return replace(table, rows=rows, notes=[*table.notes, note])


def _side_of(column: Column) -> str:
    if column.is_named("reference", "reader", "reply") or column.share(lambda value: isinstance(value, str)) <= 0.5:
        return ""
    name = next((name for name in _ANSWERS if f" {name} " in f" {fold(column.path)} "), None)
    return _without(column, name) if name else ""


def _without(column: Column, words: str) -> str:
    """What is left of the column's path, if it has these words."""
    before, found, after = f" {fold(column.path)} ".partition(f" {words} ")
    return f"{before} {after}".strip() if found and not column.path.startswith("@") else ""
