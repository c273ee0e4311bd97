"""MLflow's tables of evaluation results. Each metric that judges is a judge."""

import re
from typing import Any

from judges.files.cells import structured
from judges.formats.format import ReadOptions
from judges.formats.records.names import key_for
from judges.formats.records.tools import Record, chat_in, first_of, read_tool, rows_of, said, users_columns
from judges.runs import Run
from judges.runs.axis import Better
from judges.wording import listing

_COLUMN = re.compile(r"(.+?)(/v\d+)?/(score|value)")
_ONE_TO_FIVE = ("answer_correctness", "answer_similarity", "answer_relevance", "faithfulness", "relevance")
_YES_IS_GOOD = (
    *("correctness", "safety", "relevance_to_query", "guidelines", "expectations_guidelines", "exact_match"),
    *("retrieval_groundedness", "retrieval_relevance", "retrieval_sufficiency"),
)
_NO_VERDICT = re.compile(r".*grade_level|toxicity|perplexity|rouge\w+|bleu|\w+_at_\w+|latency|token_count")
_EXPECTED = ("expected_response", "expected_facts", "guidelines")


def recognises(document: object) -> bool:
    names = first_of(document)
    return any(
        found[2]
        or f"{found[1]}/justification" in names
        or (found[3] == "value" and names.keys() & {"trace_id", "request_id"})
        for found in filter(None, map(_COLUMN.fullmatch, names))
    )


def read(document: Any, options: ReadOptions) -> list[Run]:
    rows = rows_of(document)
    names = list({name: None for row in rows for name in row.cells})
    columns = {found[1]: found[0] for found in filter(None, map(_COLUMN.fullmatch, names))}
    others = [name for name in columns if _NO_VERDICT.fullmatch(name)]
    metrics = {name: column for name, column in columns.items() if name not in (*others, *_EXPECTED)}
    plain = [name for name in names if "/" not in name]
    keys = {
        "question": next((name for name in ("inputs", "request") if name in plain), key_for("question", plain)),
        "answer": "outputs" if "outputs" in plain else key_for("answer", plain),
        "reference": key_for("reference", plain) or columns.get("expected_response"),
    }
    origins = {field: key for field, key in keys.items() if key}
    origins |= users_columns(rows, origins.get("question", ""), [*origins.values(), *(set(names) - set(plain))])
    records = []
    for row in rows:
        fields = {field: row.cells.get(key) for field, key in origins.items()}
        fields["messages"] = chat_in(fields.get("question"))
        fields |= {field: said(fields.get(field), field) for field in ("question", "answer")}
        stems = {name: column.rpartition("/")[0] for name, column in metrics.items()}
        reasons = {n: row.cells.get(f"{s}/justification") or row.cells.get(f"{s}/rationale") for n, s in stems.items()}
        fields["reference"] = structured(fields.get("reference"))
        records.append(Record(row, fields, {name: row.cells.get(column) for name, column in metrics.items()}, reasons))
    scales = {name: (1.0, 5.0) for name in _ONE_TO_FIVE if metrics.get(name, "").endswith("/v1/score")}
    notes = [f"Not read, being no verdicts: {listing(others)}."] * bool(others)
    if len(metrics) == 1:
        [origins["score"]] = metrics.values()
    return read_tool(records, options, origins, notes, scales=scales, by_name=True, better=_better)


def _better(metric: str) -> Better | None:
    return "higher" if metric in (*_ONE_TO_FIVE, *_YES_IS_GOOD) else None
