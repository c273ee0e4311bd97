"""Ragas's table of results. Each metric is an axis."""

import re
from typing import Any

from judges.files import Row, fold, is_blank
from judges.files.cells import structured
from judges.formats.format import ReadOptions
from judges.formats.records.chats import cut_at_answer, read_chat
from judges.formats.records.names import NAMES, is_named, key_for
from judges.formats.records.tools import (
    Record,
    as_number,
    chat_in,
    first_of,
    read_tool,
    rows_of,
    users_columns,
)
from judges.runs import Run
from judges.runs.axis import Better

_METRIC = re.compile(
    r"(ragas )?(faithful(ness| rate)|(answer|response) (relevanc[ye]|correctness|similarity|accuracy|groundedness)"
    r"|((non )?llm |id based )?context (precision|recall|relevanc[ye]|utilization|entity recall)|factual correctness"
    r"|semantic similarity|noise sensitivity|nv (accuracy|context|response)|agent goal accuracy|tool call accuracy"
    r"|topic adherence|(domain|instance) specific rubrics)( .*)?"
)
_NO_METRIC = re.compile(r".*\b(id|index|unnamed|column|latency|time|seconds|sec|s|ms|cost|tokens?|k|n|num|count)\b.*")
_TOTALS = re.compile(r"(mean|average|avg|overall|total)( \w+)?")
_TEXTS = ("question", "answer", "reference", "context")
_SIGNS = {"user input", "retrieved contexts", "contexts"}


def recognises(document: object) -> bool:
    """Beside a verdict of the user's own, the metrics are no longer what the file reports."""
    first = first_of(document)
    metrics = [name for name in first if _METRIC.fullmatch(fold(name))]
    if not metrics or not key_for("question", first) or key_for("score", first.keys() - set(metrics)):
        return False
    cells = [row.cells.get(name) for row in rows_of(document, 50) for name in metrics]
    figures = [as_number(cell) for cell in cells if not is_blank(cell)]
    if 2 * figures.count(None) > len(figures):
        return False
    return bool(_SIGNS & set(map(fold, first))) or (len(metrics) > 1 and not any((f or 0) > 1 for f in figures))


def read(document: Any, options: ReadOptions) -> list[Run]:
    rows = rows_of(document)
    names = list({name: None for row in rows for name in row.cells})
    texts = [name for name in names if not _METRIC.fullmatch(fold(name))]
    keys = {field: key_for(field, texts) for field in _TEXTS}
    origins = {field: key for field, key in keys.items() if key}
    asked = origins.get("question", "")
    if rows and (is_blank(last := rows[-1].cells.get(asked)) or _TOTALS.fullmatch(fold(str(last)))):
        rows = rows[:-1]
    # Ragas puts the metrics after the data, so figures that follow a known one are metrics of the user's own.
    start = next((n for n, name in enumerate(names) if name not in texts), 0)
    metrics = [name for name in names[start:] if name not in texts or _is_custom_metric(name, rows)]
    origins |= users_columns(rows, asked, [*metrics, *origins.values()])
    records = []
    for row in rows:
        fields = {field: row.cells.get(key) for field, key in origins.items()}
        fields |= {field: structured(fields.get(field)) for field in ("context", "reference")}
        if turns := chat_in(fields.get("question")):  # A sample of several turns holds its answer too.
            answer = fields.get("answer") or cut_at_answer(read_chat(turns)).answer
            fields |= {"question": None, "messages": turns, "answer": answer}
        records.append(Record(row, fields, {name: row.cells.get(name) for name in metrics}))
    return read_tool(records, options, origins, by_name=True, better=_better)


def _better(metric: str) -> Better | None:
    """Of the metrics that Ragas ships, only noise sensitivity counts errors. A user's own may go either way."""
    if not _METRIC.fullmatch(fold(metric)):
        return None
    return "lower" if "noise sensitivity" in fold(metric) else "higher"


def _is_custom_metric(name: str, rows: list[Row]) -> bool:
    figures = [as_number(cell) for row in rows if not is_blank(cell := row.cells.get(name))]
    is_share = bool(figures) and all(figure is not None and 0 <= figure <= 1 for figure in figures)
    return is_share and not _NO_METRIC.fullmatch(fold(name)) and not is_named(name, *(NAMES.keys() - {"score"}))
