"""MLflow's tables of evaluation results. Each metric that judges is a judge."""

import re
from typing import Any

from judges.files import Row
from judges.files.cells import structured
from judges.formats.format import ReadOptions
from judges.formats.records.names import key_for
from judges.formats.records.tools import (
    Record,
    as_list,
    chat_in,
    first_of,
    get,
    headings_of,
    read_tool,
    rows_of,
    said,
    users_columns,
)
from judges.runs import Run
from judges.runs.axis import Better
from judges.wording import listing

_COLUMN = re.compile(r"(?P<metric>.+?)(?P<version>/v\d+)?/(?P<kind>score|value)")
_ONE_TO_FIVE = ("answer_correctness", "answer_similarity", "answer_relevance", "faithfulness", "relevance")
_YES_IS_GOOD = (
    *("correctness", "safety", "relevance_to_query", "guidelines", "expectations_guidelines", "exact_match"),
    *("retrieval_groundedness", "retrieval_relevance", "retrieval_sufficiency", "tool_call_correctness"),
    *("tool_call_efficiency", "fluency", "equivalence", "completeness", "summarization"),
)
_NO_VERDICT = re.compile(r".*grade_level|toxicity|perplexity|rouge\w+|bleu|\w+_at_\w+|latency|token_count")
_BOOKKEEPING = ("trace", "trace_metadata", "spans", "assessments")
_EXPECTED = ("expected_response", "expected_facts", "expected_retrieved_context", "guidelines")


def recognises(document: object) -> bool:
    names = first_of(document)
    return any(
        found["version"]
        or f"{found['metric']}/justification" in names
        or (found["kind"] == "value" and names.keys() & {"trace_id", "request_id"})
        for found in filter(None, map(_COLUMN.fullmatch, names))
    )


def read(document: Any, options: ReadOptions) -> list[Run]:
    rows = rows_of(document)
    names = headings_of(rows)
    columns = {found["metric"]: found.group() for found in filter(None, map(_COLUMN.fullmatch, names))}
    judging = {name: column for name, column in columns.items() if not _NO_VERDICT.fullmatch(name)}
    verdicts = [_verdicts(row.cells, judging) for row in rows]
    metrics = {name: column for name, column in columns.items() if any(name in own for own in verdicts)}
    plain = [name for name in names if "/" not in name]
    keys = {
        "question": next((name for name in ("inputs", "request") if name in plain), key_for("question", plain)),
        "answer": "outputs" if "outputs" in plain else key_for("answer", plain),
        "reference": key_for("reference", plain) or columns.get("expected_response"),
        "requires": "expected_facts" if "expected_facts" in plain else columns.get("expected_facts"),
    }
    origins = {field: key for field, key in keys.items() if key}
    origins |= users_columns(rows, origins.get("question", ""), [*origins.values(), *(set(names) - set(plain))])
    records = []
    for row, own in zip(rows, verdicts, strict=True):
        fields = {field: row.cells.get(key) for field, key in origins.items()}
        fields["messages"] = chat_in(fields.get("question"))
        fields |= {field: said(fields.get(field), field) for field in ("question", "answer")}
        stems = {name: column.rpartition("/")[0] for name, column in metrics.items()}
        reasons = {n: row.cells.get(f"{s}/justification") or row.cells.get(f"{s}/rationale") for n, s in stems.items()}
        fields |= {field: structured(fields.get(field)) for field in ("reference", "requires")}
        if not options.mapping and not options.keys:  # MLflow's own keys, such as `mlflow.user`, are no item's fields.
            row = Row(row.place, {name: cell for name, cell in row.cells.items() if name not in _BOOKKEEPING})
        records.append(Record(row, fields, {name: own.get(name) for name in metrics}, reasons))
    scales = {name: (1.0, 5.0) for name in _ONE_TO_FIVE if metrics.get(name, "").endswith("/v1/score")}
    unread = [name for name, column in columns.items() if name not in metrics and column not in origins.values()]
    notes = [f"Not read, as they are not a judge's verdicts: {listing(unread, len(unread))}."] if unread else []
    if len(metrics) == 1:
        [origins["score"]] = metrics.values()
    return read_tool(records, options, origins, notes, scales=scales, by_name=True, better=_better)


def _verdicts(cells: dict[str, Any], columns: dict[str, str]) -> dict[str, Any]:
    """Expectations and people's feedback get columns as scorers do. The row's `assessments` tell them apart."""
    verdicts = {}
    assessments = structured(cells.get("assessments"))
    are_listed = assessments == [] or get(assessments, 0, "assessment_name")
    for name, column in columns.items():
        own = [one for one in as_list(assessments) if get(one, "assessment_name") == name]
        judged = [one for one in own if get(one, "feedback") and get(one, "source", "source_type") != "HUMAN"]
        if judged:
            verdicts[name] = cells.get(column) if judged == own else get(judged[-1], "feedback", "value")
        elif not are_listed and (name not in _EXPECTED or f"{name}/rationale" in cells):
            verdicts[name] = cells.get(column)
    return verdicts


def _better(metric: str) -> Better | None:
    return "higher" if metric in (*_ONE_TO_FIVE, *_YES_IS_GOOD) else None
