"""The event logs of OpenAI's evals. A sample's events make one item."""

from typing import Any

from judges.files import Row
from judges.formats.format import ReadOptions
from judges.formats.records.stated import summarise
from judges.formats.records.tools import (
    Record,
    as_list,
    as_object,
    chat_in,
    get,
    number_repeats,
    read_tool,
    rows_of,
    said,
)
from judges.runs import Run
from judges.runs.keys import as_number

_HEADLINES = ("accuracy", "score")


def recognises(document: object) -> bool:
    return any({"run_id", "event_id", "sample_id", "type", "data"} <= row.cells.keys() for row in rows_of(document, 5))


def read(document: Any, options: ReadOptions) -> list[Run]:
    rows = rows_of(document)
    specs = {str(get(row.cells, "spec", "run_id")): row.cells["spec"] for row in rows if get(row.cells, "spec")}
    samples: dict[tuple[str, str], list[Row]] = {}
    for row in rows:
        if row.cells.get("sample_id") is not None:
            samples.setdefault((str(row.cells.get("run_id")), str(row.cells["sample_id"])), []).append(row)
    records = [_record(events, as_object(specs.get(run))) for (run, _), events in samples.items()]
    number_repeats(records, [record.fields["id"] for record in records])
    notes = []
    if any(record.fields["status"] == "unparsed" for record in records):
        notes.append("Where the grader made no valid choice, evals gives the lowest score. Here the item is unjudged.")
    if all(r.fields["score"] is None for r in records) and any(get(r.row.cells, "data", "choice") for r in records):
        notes.append("The grader's choices have no scores. Give them some: --map score=data.choice --verdicts A=1,B=0")
    is_matched = any(get(record.row.cells, "data", "correct") is not None for record in records)
    origins = {"id": "sample_id", "question": "data.prompt", "answer": "data.sampled", "reference": "data.expected"}
    origins["messages"] = "data.prompt"
    runs = read_tool(records, options, origins | {"score": "data.correct" if is_matched else "data.score"}, notes)
    reports = [row.cells["final_report"] for row in rows if get(row.cells, "final_report")]
    figures = (as_number(get(reports, 0, name)) for name in _HEADLINES)
    stated = next((figure for figure in figures if figure is not None), None)
    for run in runs:
        if name := next((get(spec, "eval_name") for spec in specs.values()), None):
            run.config["variant"] = str(name)
        is_own = len(reports) == 1 and run.judge and not run.judge.scale and "score" not in options.mapping
        if is_own and stated is not None and 0 <= stated <= 1:
            run.summary = summarise({"score": stated}, {}, None, options.file)
    return runs


def _record(events: list[Row], spec: dict[str, Any]) -> Record:
    def of_type(kind: str) -> list[dict[str, Any]]:
        return [as_object(event.cells.get("data")) for event in events if event.cells.get("type") == kind]

    samplings, matches = of_type("sampling"), of_type("match")
    metrics = {name: value for data in of_type("metrics") for name, value in data.items()}
    grading = samplings.pop() if "choice" in metrics and samplings else {}
    headline = next((name for name in _HEADLINES if name in metrics), None)
    votes = [match.get("correct") for match in matches] or [metrics.get(headline or "")]
    status = "unparsed" if metrics.get("choice") == "__invalid__" else None
    status = "error" if of_type("error") and votes == [None] else status
    score = votes if len(votes) > 1 else votes[0]
    models = as_list(spec.get("completion_fns")) or [spec.get("model_name")]
    fields = {
        "id": events[0].cells["sample_id"],
        "question": said(get(samplings, 0, "prompt"), "question"),
        "messages": chat_in(get(samplings, 0, "prompt")),
        "answer": _text(get(samplings, -1, "sampled") or get(matches, 0, "sampled")),
        "reference": get(matches, 0, "expected"),
        "score": None if status else score,
        "status": status,
        "reason": _text(grading.get("sampled")),
        "judge": (grading.get("model") or models[-1]) if "choice" in metrics else None,
        "system": models[0],
    }
    data = {name: value for part in (*samplings[:1], *matches[:1], metrics) for name, value in part.items()}
    others = {name: value for name, value in metrics.items() if name not in (headline, "choice")}
    return Record(Row(events[0].place, {"sample_id": fields["id"], "data": data}), fields, others)


def _text(sampled: Any) -> Any:
    return get(sampled, 0) if isinstance(sampled, list) else sampled
