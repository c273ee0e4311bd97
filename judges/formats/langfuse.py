"""Langfuse's traces with their scores. Each name of a score is a judge; people's scores are labels."""

import re
from typing import Any

from judges.files import Row, fold, is_blank
from judges.files.cells import structured
from judges.formats.format import ReadOptions
from judges.formats.records.chats import read_chat
from judges.formats.records.names import key_for
from judges.formats.records.tools import Record, as_list, as_object, chat_in, get, read_tool, rows_of, said
from judges.runs import Run
from judges.runs.conversation import last_question
from judges.wording import listing, shell_words

_SOURCES = ("API", "EVAL", "ANNOTATION")
_BY_PEOPLE = re.compile(r"\b(human|user|thumbs?|manual|annot\w+)\b")
_NO_SCORE = {"tags", "comments", "input", "output", "metadata", "observations", "scores"}


def recognises(document: object) -> bool:
    first = next((_folded(row.cells) for row in _rows(document, 1)), {})
    is_trace = {"id", "timestamp", "input", "output"} <= first.keys() and bool(
        {"html path", "bookmarked"} & first.keys()
    )
    return is_trace or _is_score(first) or _is_score(_folded(get(first, "scores", 0)))


def read(document: Any, options: ReadOptions) -> list[Run]:
    records, by_people = [], set()
    found = traces(document)
    for row, scores in found:
        trace, metadata = _folded(row.cells), as_object(structured(row.cells.get("metadata")))
        fields = {"id": trace.get("id"), "group": trace.get("session id"), "tags": trace.get("tags") or None}
        fields |= {"question": said(trace.get("input"), "question"), "answer": said(trace.get("output"), "answer")}
        fields["messages"] = _conversation(trace)
        record = Record(row, fields | {"reference": metadata.get(key_for("reference", metadata) or "")})
        for score in scores:
            name = str(score.get("name"))
            if score.get("source") == "ANNOTATION" or _BY_PEOPLE.search(fold(name)):
                by_people.add(name)
            else:
                record.metrics.setdefault(name, []).append(value_of(score))
                record.reasons[name] = score.get("comment")
        records.append(record)
    notes = [f"People's scores are no judge's: {listing(sorted(by_people))}."] * bool(by_people)
    every = [score for _, scores in found for score in scores]
    if any(score.get("source") == "ANNOTATION" for score in every):
        notes.append(
            "To use annotations as labels: "
            + shell_words("judges", "labels", "import", options.file, "--run", options.file)
        )
    if any("source" not in score for score in every):
        notes.append("This export does not say who gave each score, and some versions leave out scores of 0.")
    origins = {"id": "id", "question": "input", "answer": "output", "reference": "metadata", "group": "sessionId"}
    origins["messages"] = "input"
    # Users name and define their own scores, so nothing says which way one runs.
    return read_tool(records, options, origins, notes, better=lambda _: None)


def traces(document: Any) -> list[tuple[Row, list[dict[str, Any]]]]:
    """Each trace with its scores, whose keys are folded. Of a list of scores alone, the traces have only their ids."""
    found: dict[str, tuple[Row, list[dict[str, Any]]]] = {}
    for row in _rows(document):
        entry = _folded(row.cells)
        if _is_score(entry):
            trace = entry.get("trace id") or get(entry, "subject", "traceId") or get(entry, "subject", "id")
            if trace:
                found.setdefault(str(trace), (Row(row.place, {"id": trace}), []))[1].append(entry)
        elif "scores" in entry:
            found[str(entry.get("id"))] = (
                row,
                [_folded(s) for s in as_list(structured(entry["scores"])) if isinstance(s, dict)],
            )
        else:  # The export from the table of traces has a column of lists for each name.
            columns = {
                name: as_list(structured(cell)) for name, cell in row.cells.items() if fold(name) not in _NO_SCORE
            }
            found[str(entry.get("id"))] = (
                row,
                [{"name": n, "value": v} for n, values in columns.items() for v in values],
            )
    return list(found.values())


def _conversation(trace: dict[str, Any]) -> list[Any] | None:
    """An agent's output may repeat the turns that it was given, with its own steps after them."""
    given, returned = chat_in(trace.get("input")), chat_in(trace.get("output")) or []
    if last_question(read_chat(returned)) is not None:
        return returned
    return given and [*given, *returned]


def value_of(score: dict[str, Any]) -> Any:
    """A category's number is only its place in a list."""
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


def _folded(record: Any) -> dict[str, Any]:
    return {fold(key): value for key, value in as_object(record).items()}
