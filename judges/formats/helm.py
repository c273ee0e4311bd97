"""HELM's files. Its statistics are judges, and a run's folder adds the texts to them."""

import re
from typing import Any

from judges.files import Row
from judges.formats.format import ReadOptions
from judges.formats.records.tools import Record, as_list, as_object, first_of, get, metric_names, read_tool, rows_of
from judges.runs import Run
from judges.wording import count, listing

_NO_VERDICT = re.compile(
    r"num_.*|training_.*|inference_.*|finish_reason_.*|batch_size|prompt_truncated|max_prob|logprob|.*perplexity.*"
    r"|bits_per_byte|logprob_per_byte|predicted_index|.*@\d+|.*prefix_exact_match"
)
_ORIGINS = {"id": "instance_id", "seed": "train_trial_index", "category": "split"}


def recognises(document: object) -> bool:
    if isinstance(document, dict) and "adapter_spec" in document:
        return True
    first = first_of(document)
    is_total = isinstance(first.get("name"), dict) and "sum_squared" in first
    is_instance = {"input", "references", "split"} <= first.keys() and get(first, "input", "text") is not None
    return {"instance_id", "train_trial_index"} <= first.keys() or is_total or is_instance


def read(document: Any, options: ReadOptions) -> list[Run]:
    if get(document, "adapter_spec") is None:
        return _read_statistics([row for row in rows_of(document) if "stats" in row.cells], options)
    runs = _read_texts(rows_of(get(document, "request_states")), options)
    if model := get(document, "adapter_spec", "model"):
        runs[0].config["system"] = str(model)
    if name := get(document, "name"):  # Runs of different scenarios are never parts of one.
        runs[0].config["variant"] = re.sub(r"[:,]model(_deployment)?=[^,]*", "", str(name))
    return runs


def _read_statistics(rows: list[Row], options: ReadOptions) -> list[Run]:
    records: dict[object, Record] = {}
    plain = [row for row in rows if not row.cells.get("perturbation")]
    for row in plain:
        fields = {"id": row.cells.get("instance_id"), "answer": row.cells.get("predicted_text")}
        record = records.setdefault((str(fields["id"]), str(row.cells.get("train_trial_index"))), Record(row, fields))
        stats = [stat for stat in as_list(row.cells["stats"]) if not get(stat, "name", "perturbation")]
        means = as_object(row.cells["stats"]) | {str(get(stat, "name", "name")): get(stat, "mean") for stat in stats}
        record.metrics |= {n: mean for n, mean in means.items() if mean is not None and not _NO_VERDICT.fullmatch(n)}
        record.fields["category"] = record.fields.get("category") or get(stats, 0, "name", "split")
    samples = _with_seeds(list(records.values()))
    notes = [f"Left out {count(len(rows) - len(plain), 'perturbed record')}."] if len(plain) < len(rows) else []
    if len({record.fields["category"] for record in samples}) > 1:
        notes.append("HELM reports each split separately. Here the splits are the categories.")
    # Which statistic leads is in HELM's schema, not in its results. Where they all agree, it does not matter.
    first, *others = metric_names(samples) or [""]
    if others and all(record.metrics.get(n) == record.metrics.get(first) for record in samples for n in others):
        notes.append(f"Left out, as they equal {first} on every item: {listing(others)}.")
        for record in samples:
            record.metrics = {first: record.metrics.get(first)}
    return read_tool(samples, options, _ORIGINS | {"answer": "predicted_text"}, notes)


def _read_texts(rows: list[Row], options: ReadOptions) -> list[Run]:
    records: dict[object, Record] = {}
    for row in (row for row in rows if not get(row.cells, "instance", "perturbation")):
        state, instance = row.cells, as_object(row.cells.get("instance"))
        right = [
            get(r, "output", "text")
            for r in as_list(instance.get("references"))
            if "correct" in as_list(get(r, "tags"))
        ]
        letters = [letter for letter, text in as_object(state.get("output_mapping")).items() if text in right]
        fields = {"id": instance.get("id"), "question": get(instance, "input", "text"), "reference": letters + right}
        if state.get("reference_index") is None:  # Else each choice was scored, and nothing was answered.
            fields["answer"] = get(state, "result", "completions", 0, "text")
        records.setdefault((str(fields["id"]), str(state.get("train_trial_index"))), Record(row, fields))
    origins = {
        "question": "instance.input.text",
        "answer": "result.completions.0.text",
        "reference": "instance.references",
    }
    return read_tool(_with_seeds(list(records.values())), options, origins | {"id": "instance.id"})


def _with_seeds(records: list[Record]) -> list[Record]:
    if any(record.row.cells.get("train_trial_index") for record in records):
        for record in records:
            record.fields["seed"] = record.row.cells.get("train_trial_index")
    return records
