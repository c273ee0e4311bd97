"""DeepEval's test runs. The score is the share of test cases that pass, and each metric's pass is a further judge."""

from typing import Any

from judges.files import Row, fold
from judges.formats.format import ReadOptions
from judges.formats.records.tools import Record, as_list, as_object, get, read_tool, rows_of, said, with_folded_keys
from judges.runs import Run
from judges.runs.keys import as_number
from judges.stats import mean
from judges.wording import decimal, listing

_LISTS = ("test cases", "conversational test cases", "test results")
_FIELDS = {"question": "input", "answer": "actual output", "reference": "expected output", "score": "success"}


def recognises(document: object) -> bool:
    rows, _ = _cases(document, 20)
    cases = (with_folded_keys(row.cells) for row in rows)
    return any("success" in case and _metrics(case) for case in cases)


def read(document: Any, options: ReadOptions) -> list[Run]:
    rows, items = _cases(document)
    records = list(map(_record, rows))
    scores: dict[str, list[float]] = {}
    for metric in (metric for row in rows for metric in _metrics(with_folded_keys(row.cells))):
        if (score := as_number(metric.get("score"))) is not None and not metric.get("error"):
            scores.setdefault(_name(metric), []).append(score)
    means = listing([f"{name} {decimal(mean(own))}" for name, own in scores.items()], 12)
    notes = []
    if means:
        notes.append(f"A metric's verdict is whether it met its threshold. Mean scores in the whole file: {means}.")
    if any(record.fields["status"] for record in records):
        notes.append("DeepEval fails a test case whose metric could not be measured. Here it has no verdict.")
    keys = {fold(key): key for row in rows for key in row.cells}
    origins = {name: keys[key] for name, key in (_FIELDS | {"context": "retrieval context"}).items() if key in keys}
    # Meeting its threshold is good whichever way a metric runs.
    return read_tool(records, options, origins | {"items": items}, notes, better=lambda _: "higher")


def _cases(document: Any, most: int | None = None) -> tuple[list[Row], str]:
    """The test cases and their path.

    A saved test run is in camel case, and what `evaluate` returns is in snake case.
    """
    above = "testRunData." if get(document, "testRunData") else ""
    run = as_object(get(document, "testRunData") or document)
    lists = [key for key in run if fold(key) in _LISTS and run[key]]
    rows = [row for key in lists for row in rows_of(run[key], most)]
    return (rows, above + lists[0]) if lists else (rows_of(document, most), "")


def _record(row: Row) -> Record:
    case = with_folded_keys(row.cells)
    metrics = _metrics(case)
    measured = [metric for metric in metrics if not metric.get("error")]
    failed = [metric for metric in measured if metric.get("success") is False and not metric.get("flaky")]
    is_error = not case.get("success") and not failed and len(measured) < len(metrics)
    errors = [metric["error"] for metric in metrics if metric.get("error")]
    models = {str(metric["evaluation model"]) for metric in metrics if metric.get("evaluation model")}
    fields = {name: case.get(key) for name, key in _FIELDS.items()}
    turns = [turn for turn in as_list(case.get("turns")) if get(turn, "role")]
    fields |= {
        "question": fields["question"] or case.get("scenario") or said(turns or None, "question"),
        "messages": turns or _with_tools(case),
        "answer": turns if turns else fields["answer"],
        "score": case.get("success") if metrics and not is_error else None,
        "status": "error" if is_error else None,
        "reason": errors if is_error else [metric.get("reason") for metric in failed or measured],
        "judge": ", ".join(sorted(models)) or None,
        "context": (with_folded_keys(turns[-1]) if turns else case).get("retrieval context"),
        "tags": case.get("tags"),
    }
    several = metrics if len(metrics) > 1 else []
    passes = {_name(metric): None if metric.get("error") else metric.get("success") for metric in several}
    return Record(row, fields, passes, {_name(metric): metric.get("reason") for metric in several})


def _with_tools(case: dict[str, Any]) -> list[dict[str, Any]] | None:
    """A case of one turn lists the tools that were called on the way to its answer."""
    if not case.get("tools called"):
        return None
    return [{"role": "user", "content": case.get("input")}, {"role": "assistant", "tools_called": case["tools called"]}]


def _metrics(case: dict[str, Any]) -> list[dict[str, Any]]:
    metrics = as_list(case.get("metrics data") or case.get("metrics metadata"))
    return [with_folded_keys(metric) for metric in metrics if isinstance(metric, dict)]


def _name(metric: dict[str, Any]) -> str:
    return str(metric.get("name") or metric.get("metric"))
