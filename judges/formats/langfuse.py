"""Langfuse's traces with their scores. Each name of a score is a judge; people's scores are labels."""

import re
from pathlib import Path
from typing import Any, NamedTuple

from judges.advice import Command, Step
from judges.errors import InputError
from judges.files import Row, fold, is_blank
from judges.files.cells import as_count, structured
from judges.formats.format import ReadOptions
from judges.formats.records.chats import read_chat
from judges.formats.records.names import key_for
from judges.formats.records.tools import (
    Record,
    as_list,
    as_object,
    chat_in,
    get,
    read_tool,
    rows_of,
    said,
    with_folded_keys,
)
from judges.runs import ExportPage, Run
from judges.runs.conversation import last_question
from judges.wording import count, listing

_SOURCES = ("API", "EVAL", "ANNOTATION")
_BY_PEOPLE = re.compile(r"^user\b|\b(human|thumbs?|manual|annot\w+)\b")
"""Evaluators and users' feedback both come through the API, so there only the name tells them apart."""
_NO_SCORE = {"tags", "comments", "input", "output", "expected output", "metadata", "observations", "scores"}


class Trace(NamedTuple):
    row: Row
    scores: list[dict[str, Any]]
    """Their keys are folded."""


def recognises(document: object) -> bool:
    first = next((with_folded_keys(row.cells) for row in _rows(document, 1)), {})
    is_trace = {"id", "timestamp", "input", "output"} <= first.keys() and bool(
        {"html path", "bookmarked"} & first.keys()
    )
    is_item = {"trace id", "experiment id", "experiment item id"} <= first.keys()
    return is_trace or is_item or _is_score(first) or _is_score(with_folded_keys(get(first, "scores", 0)))


def read(document: Any, options: ReadOptions) -> list[Run]:
    records, by_people = [], set()
    found, notes = traces(document, options.file)
    for row, scores in found:
        trace, metadata = with_folded_keys(row.cells), as_object(structured(row.cells.get("metadata")))
        fields = {"id": trace.get("id"), "group": trace.get("session id"), "tags": trace.get("tags") or None}
        fields |= {"question": said(trace.get("input"), "question"), "answer": said(trace.get("output"), "answer")}
        fields["messages"] = _conversation(trace)
        fields["reference"] = trace.get("expected output", metadata.get(key_for("reference", metadata) or ""))
        record = Record(row, fields | {"system": trace.get("experiment name")})
        for score in scores:
            name, source = str(score.get("name")), score.get("source")
            if source == "ANNOTATION" or (source != "EVAL" and _BY_PEOPLE.search(fold(name))):
                by_people.add(name)
            else:
                record.metrics.setdefault(name, []).append(value_of(score))
                record.reasons[name] = score.get("comment")
        records.append(record)
    if by_people:
        notes.append(f"Not read as verdicts, since people gave them: {listing(sorted(by_people))}.")
    every = [score for _, scores in found for score in scores]
    if any(score.get("source") == "ANNOTATION" for score in every):
        command = Command("labels import").plus(options.file, "--run", options.file)
        notes.append(Step.run("To use annotations as labels", command))
    if any("source" not in score for score in every):
        notes.append("This export does not say who gave each score, and some versions leave out scores of 0.")
    origins = {"id": "id", "question": "input", "answer": "output", "reference": "metadata", "group": "sessionId"}
    origins["messages"] = "input"
    if any("experimentItemId" in row.cells for row, _ in found):
        origins |= {"id": "traceId", "reference": "expectedOutput", "system": "experimentName"}
    # Users name and define their own scores, so nothing says which way one runs.
    runs = read_tool(records, options, origins, notes, better=lambda _: None)
    for run in runs:
        run.source.pages = pages(document)
    return runs


def pages(document: Any) -> list[ExportPage]:
    """The API numbers its pages, or gives each but the last a cursor to the next."""
    if not isinstance(meta := get(document, "meta"), dict):
        return []
    entries = "scores" if any(_is_score(with_folded_keys(row.cells)) for row in _rows(document, 1)) else "traces"
    number, total = as_count(meta.get("page")), as_count(meta.get("totalPages"))
    return [ExportPage(entries=entries, number=number, total=total, has_cursor=bool(meta.get("cursor")))]


def traces(document: Any, file: Path) -> tuple[list[Trace], list[str]]:
    """Each trace with its scores, and notes. In an export of scores alone, the traces have only their ids."""
    found: dict[str, Trace] = {}
    elsewhere = 0
    for row in _rows(document):
        entry = with_folded_keys(row.cells)
        if _is_score(entry):
            if not entry.keys() & {"trace id", "subject", "session id", "dataset run id"}:
                fix = "Export the scores again with fields=subject (for labels: fields=subject,annotation)."
                raise InputError("the score does not say what it is a score of.", file=file, place=row.place, fix=fix)
            subject = as_object(entry.get("subject"))
            is_of_answer = subject.get("kind") not in ("session", "experiment")
            trace = entry.get("trace id") or subject.get("traceId") or subject.get("id")
            if is_of_answer and trace:
                found.setdefault(str(trace), Trace(Row(row.place, {"id": trace}), [])).scores.append(entry)
            else:
                elsewhere += 1
            continue
        if "experiment item id" in entry:  # Its `id` is an observation's, and scores name the trace.
            row = Row(row.place, row.cells | {"id": entry.get("trace id")})
        if "scores" in entry:
            scores = [
                with_folded_keys(score) for score in as_list(structured(entry["scores"])) if isinstance(score, dict)
            ]
        else:  # The export from the table of traces has a column of lists for each name.
            columns = {name: structured(cell) for name, cell in row.cells.items() if fold(name) not in _NO_SCORE}
            scores = [{"name": name, "value": value} for name, cell in columns.items() for value in as_list(cell)]
        found[str(row.cells.get("id"))] = Trace(row, scores)
    notes = [f"Left out {count(elsewhere, 'score')} of whole sessions or experiments."] if elsewhere else []
    return list(found.values()), notes


def _conversation(trace: dict[str, Any]) -> list[Any] | None:
    """An agent's output may repeat the turns that it was given, with its own steps after them."""
    given, returned = chat_in(trace.get("input")), chat_in(trace.get("output")) or []
    if last_question(read_chat(returned)) is not None:
        return returned
    return given and [*given, *returned]


def value_of(score: dict[str, Any]) -> Any:
    """A score's value. For a category that is its name, as its number is only its place in a list."""
    return score.get("value") if is_blank(score.get("string value")) else score["string value"]


def _rows(document: Any, most: int | None = None) -> list[Row]:
    if isinstance(trace := get(document, "trace"), dict):
        return rows_of([trace])
    return rows_of(get(document, "data") or get(document, "traces") or document, most)


def _is_score(entry: dict[str, Any]) -> bool:
    return (
        entry.get("source") in _SOURCES
        and {"name", "value"} <= entry.keys()
        and bool({"trace id", "subject", "data type"} & entry.keys())
    )
