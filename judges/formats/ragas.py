"""Ragas's table of results. Each metric is an axis."""

import re
from typing import Any

from judges.advice import Scale
from judges.files import Row, fold, is_blank
from judges.files.cells import structured
from judges.formats.format import ReadOptions
from judges.formats.records.chats import cut_at_answer, read_chat
from judges.formats.records.names import key_for
from judges.formats.records.tools import (
    Record,
    chat_in,
    first_of,
    headings_of,
    read_tool,
    rows_of,
    users_columns,
)
from judges.runs import Run
from judges.runs.axis import Better
from judges.runs.keys import as_number
from judges.wording import listing

_METRIC = re.compile(
    r"(ragas )?(faithful(ness| rate)|(answer|response) (relevanc[ye]|correctness|similarity|accuracy|groundedness)"
    r"|((non )?llm |id based )?context (precision|recall|relevanc[ye]|utilization|entity recall)|factual correctness"
    r"|semantic similarity|noise sensitivity|nv (accuracy|context|response)|agent goal accuracy|tool call accuracy"
    r"|topic adherence|(domain|instance) specific rubrics)( .*)?"
)
_OTHER_METRIC = re.compile(
    r"((bleu|chrf|rouge|summary|data compare|rubrics) score|exact match|string present|non llm string similarity"
    r"|tool call f1|relevance rate|llm sql equivalence|sql semantic equivalence|quoted spans alignment)( .*)?"
)
"""Ragas ships these too, but other harnesses use some of the names, so they are no sign of it."""
_NO_METRIC = re.compile(r".*\b(id|index|unnamed|column|latency|time|seconds|sec|s|ms|cost|tokens?|k|n|num|count)\b.*")
_TOTALS = re.compile(r"(mean|average|avg|overall|total)( \w+)?")
_TEXTS = ("question", "answer", "reference", "context")
_LABELS = ("id", "seed", "category", "group", "system")
_OWN_COLUMNS = {"user input", "retrieved contexts", "contexts"}


def recognises(document: object) -> bool:
    """Beside a verdict of the user's own, the metrics are no longer what the file reports."""
    first = first_of(document)
    metrics = [name for name in first if _METRIC.fullmatch(fold(name))]
    if not key_for("question", first) or key_for("score", first.keys() - set(metrics)):
        return False
    if not metrics:
        has_own_fields = "user_input" in first and bool(first.keys() & {"retrieved_contexts", "response"})
        return has_own_fields and any(_OTHER_METRIC.fullmatch(fold(name)) for name in first)
    cells = [row.cells.get(name) for row in rows_of(document, 50) for name in metrics]
    figures = [_figure(cell) for cell in cells if not is_blank(cell) and fold(str(cell)) != "nan"]
    if 2 * figures.count(None) > len(figures):
        return False
    return bool(_OWN_COLUMNS & set(map(fold, first))) or (len(metrics) > 1 and not any((f or 0) > 1 for f in figures))


def read(document: Any, options: ReadOptions) -> list[Run]:
    rows = rows_of(document)
    names = headings_of(rows)
    texts = [name for name in names if not _METRIC.fullmatch(fold(name))]
    keys = {field: key_for(field, texts) for field in _TEXTS}
    origins = {field: key for field, key in keys.items() if key}
    asked = origins.get("question", "")
    if rows and _is_totals(rows[-1].cells.get(asked)):
        rows = rows[:-1]
    figures = [name for name in texts if name not in origins.values() and _holds_figures(name, rows)]
    # Ragas puts a column for each metric, whatever its name, after the samples' fields.
    after = names[names.index(asked) + 1 :] if asked else names
    custom = [name for name in figures if name in after and _may_be_metric(name, rows, options.scale)]
    metrics = [name for name in names if _better(name) or name in custom]
    origins |= users_columns(rows, asked, [*metrics, *origins.values()])
    records = []
    for row in rows:
        fields = {field: row.cells.get(key) for field, key in origins.items()}
        fields |= {field: structured(fields.get(field)) for field in ("context", "reference")}
        if turns := chat_in(fields.get("question")):  # A sample of several turns holds its answer too.
            answer = fields.get("answer") or cut_at_answer(read_chat(turns)).answer
            fields |= {"question": None, "messages": turns, "answer": answer}
        records.append(Record(row, fields, {name: row.cells.get(name) for name in metrics}))
    runs = read_tool(records, options, origins, by_name=True, better=_better)
    for run in runs:
        if unread := [name for name in figures if name not in (*metrics, *run.source.mapping.values())]:
            named = listing(unread, len(unread))
            run.source.notes.append(f"Not read as metrics: {named}. A metric outside 0 to 1 needs --scale LOW:HIGH.")
    return runs


def _better(metric: str) -> Better | None:
    """Of the metrics that Ragas ships, only noise sensitivity counts errors. A user's own may go either way."""
    if not _METRIC.fullmatch(fold(metric)) and not _OTHER_METRIC.fullmatch(fold(metric)):
        return None
    return "lower" if "noise sensitivity" in fold(metric) else "higher"


def _is_totals(question: Any) -> bool:
    return is_blank(question) or _TOTALS.fullmatch(fold(str(question))) is not None


def _figure(cell: Any) -> float | None:
    """A user's own metric may be true or false."""
    return float(cell) if isinstance(cell, bool) else as_number(cell)


def _holds_figures(name: str, rows: list[Row]) -> bool:
    return any(_figure(row.cells.get(name)) is not None for row in rows)


def _may_be_metric(name: str, rows: list[Row], scale: Scale | None) -> bool:
    """People add settings and timings to the table, and nothing in it marks them."""
    low, high = scale or (0, 1)
    figures = (_figure(row.cells.get(name)) or 0 for row in rows)
    is_on_scale = all(0 <= figure <= 1 or low <= figure <= high for figure in figures)
    return is_on_scale and not _NO_METRIC.fullmatch(fold(name)) and not any(key_for(field, [name]) for field in _LABELS)
