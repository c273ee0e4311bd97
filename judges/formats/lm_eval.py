"""lm-evaluation-harness's logged samples. Each filter and metric is a judge."""

import math
import re
from collections import Counter
from collections.abc import Callable
from typing import Any, NamedTuple

from judges.files import Row
from judges.files.cells import as_name, as_text, structured
from judges.formats.format import ReadOptions, run_name_for
from judges.formats.records.names import key_for
from judges.formats.records.tools import (
    Record,
    as_list,
    as_object,
    first_of,
    get,
    metric_names,
    number_repeats,
    read_tool,
    rows_of,
)
from judges.runs import Run
from judges.runs.keys import as_number
from judges.wording import listing

_NO_METRIC = re.compile(r"doc|doc_id|target|arguments|resps|filtered_resps|filter|metrics|\w+_hash")
_LENGTHS: dict[str, Callable[[str], int]] = {"acc_norm": len, "acc_bytes": lambda text: len(text.encode())}
_FILE = re.compile(r"samples_(.+)_\d{4}-\d\d-\d\dT.*")


class _Judge(NamedTuple):
    metric: str
    filter: str


def recognises(document: object) -> bool:
    first = first_of(next(iter(as_object(get(document, "samples")).values()), document))
    return {"doc_id", "filtered_resps"} <= first.keys()


def read(document: Any, options: ReadOptions) -> list[Run]:
    named = _FILE.fullmatch(run_name_for(options.file))
    tasks = as_object(get(document, "samples")) or {named[1] if named else "": document}
    runs = []
    for task, samples in tasks.items():
        for run in _read_task([row for row in rows_of(samples) if "doc_id" in row.cells], options):
            if task:
                run.config["variant"] = task  # So that a folder's tasks are never pooled.
            runs.append(run)
    return runs


def _read_task(rows: list[Row], options: ReadOptions) -> list[Run]:
    records: dict[object, Record] = {}
    filters: Counter[object] = Counter()
    judges: dict[str, _Judge] = {}
    for row in rows:
        key = repr([row.cells.get(name) for name in ("doc_id", "doc", "resps")])
        filters[key] += 1
        if key not in records:
            records[key] = Record(row, _fields(row))
        # Older versions do not name the filter, but log a sample once for each.
        filter_name = str(row.cells.get("filter") or f"filter-{filters[key]}")
        for name in as_list(row.cells.get("metrics")) or [n for n in row.cells if not _NO_METRIC.fullmatch(n)]:
            full_name = f"{name},{filter_name}"
            judges[full_name] = _Judge(str(name), filter_name)
            records[key].metrics[full_name] = row.cells.get(name)
            records[key].reasons[full_name] = _extracted(row.cells)
    samples = list(records.values())
    number_repeats(samples, [record.fields["id"] for record in samples])
    mapped = options.mapping.get("score", "")
    notes = _name_judges(samples, judges, mapped)
    origins = {"id": "doc_id", "question": "doc", "answer": "resps", "reference": "target"}
    is_metric = bool(rows) and mapped in rows[0].cells
    runs = read_tool(samples, options, origins | ({"score": mapped} if is_metric else {}), notes)
    by_length = any(name in row.cells for row in rows for name in _LENGTHS)
    if by_length and not options.mapping.keys() & {"id", "seed", "answer"}:
        for run in runs:
            _give_choices(run, samples)
    return runs


def _give_choices(run: Run, records: list[Record]) -> None:
    """The metrics may choose differently, so each verdict keeps the choice that it is about."""
    samples = {(as_name(record.fields["id"]), record.fields.get("seed")): record.row.cells for record in records}
    for item in run.items:
        for verdict in item.verdicts:
            verdict.answer = _choice(samples.get(item.key, {}), verdict.judge.partition(",")[0])
        item.answer = item.as_answered_for(run.primary or "").answer
    for judge in run.judges.values():
        judge.chooses_answers = True


def _name_judges(records: list[Record], judges: dict[str, _Judge], mapped: str) -> list[str]:
    """Keeps the metrics that score each sample, under the shortest names that tell them apart. Returns notes."""
    names = metric_names(records)
    names = [name for name in names if judges[name].metric == mapped] or names
    kept = {name: judges[name] for name in names if all(_may_be_a_score(r.metrics.get(name)) for r in records)}
    metrics, filters = {judge.metric for judge in kept.values()}, {judge.filter for judge in kept.values()}
    dropped = list(dict.fromkeys(judges[name].metric for name in names if name not in kept))
    notes = [f"Not read, as they give no score to each sample: {listing(dropped)}."] if dropped else []
    if len(filters) == 1:
        short = {name: judge.metric for name, judge in kept.items()}
    elif len(metrics) == 1:
        short = {name: judge.filter for name, judge in kept.items()}
        notes.append(f"The judges are filters, scored by {metrics.pop()}.")
    else:
        short = {name: name for name in kept}
    for record in records:
        record.metrics = {short[name]: value for name, value in record.metrics.items() if name in short}
        record.reasons = {short[name]: value for name, value in record.reasons.items() if name in short}
    return notes


def _may_be_a_score(value: Any) -> bool:
    """BLEU logs a sample's texts, and perplexity its log-likelihood, which is negative."""
    return value is None or (isinstance(value, int | float) and not value < 0)


def _fields(row: Row) -> dict[str, Any]:
    sample, doc = row.cells, as_object(row.cells.get("doc"))
    answer, reference = get(sample, "resps", 0, 0), structured(sample.get("target"))
    if isinstance(answer, list):  # No text was generated: each choice has its log-likelihood.
        answer = _choice(sample, "acc")
        choices = {str(n): choice.strip() for n, choice in enumerate(_likelihoods(sample))}
        reference = [choices.get(str(target), target) for target in as_list(reference) or [reference]]
    elif isinstance(reference, str):
        reference = reference.split("\n#### ")[-1]  # GSM8K's target is a worked solution, with the answer last.
    key = key_for("question", doc)
    question = doc[key] if key else get(_requests(sample), 0, 0)
    return {"id": sample.get("doc_id"), "question": question, "answer": answer, "reference": reference}


def _requests(sample: dict[str, Any]) -> list[list[Any]]:
    requests = list(as_object(sample.get("arguments")).values()) or as_list(sample.get("arguments"))
    return [list(as_object(request).values()) or as_list(request) for request in requests]


def _likelihoods(sample: dict[str, Any]) -> dict[str, float]:
    """The log-likelihood of each choice. It is empty unless each request has a choice of its own."""
    found = {}
    for request, response in zip(_requests(sample), as_list(sample.get("resps")), strict=False):
        choice, logged = (as_text(get(request, 1)) or "").removeprefix(" "), get(response, 0, 0)
        likelihood = -math.inf if str(logged) == "-inf" else as_number(logged)
        if choice and likelihood is not None:
            found[choice] = likelihood
    return found if len(found) == len(as_list(sample.get("resps"))) > 1 else {}


def _choice(sample: dict[str, Any], metric: str) -> str | None:
    """The likeliest choice. `acc_norm` and `acc_bytes` first divide each log-likelihood by the choice's length."""
    likelihoods, length = _likelihoods(sample), _LENGTHS.get(metric, lambda _: 1)
    return as_name(max(likelihoods, key=lambda choice: likelihoods[choice] / length(choice), default=None))


def _extracted(sample: dict[str, Any]) -> str | None:
    taken = get(sample, "filtered_resps", 0)
    is_changed = isinstance(taken, str) and taken != get(sample, "resps", 0, 0)
    return f"The filter took: {taken}" if is_changed else None
