"""People's work in Label Studio and Langfuse, as a table with a row for each label."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from adjudication.files.cells import is_number, read_decision
from judges.errors import InputError
from judges.files import Row, Table
from judges.files.cells import as_name, as_text
from judges.formats import langfuse
from judges.formats.records.names import key_for
from judges.formats.records.tools import as_list, as_object, first_of, get, said
from judges.runs.run import missing_pages
from judges.wording import count, listing, quoted

_COLUMNS = ["id", "question", "answer", "rater", "label", "axis", "excerpt", "note", "time"]


class _Response(NamedTuple):
    """What one person put in one field of the form."""

    row: Row
    control: str
    value: Any
    is_grade: bool = False


def labels_of_tool(table: Table, path: Path) -> Table | None:
    """`None` if it is neither tool's export."""
    document = table.rows[0].cells if len(table.rows) == 1 else table  # One row may be an object around the list.
    first = first_of(table)
    if isinstance(first.get("data"), dict) and isinstance(first.get("annotations"), list):
        tasks = table.rows
        skipped = sum(
            bool(get(one, "was_cancelled")) for task in tasks for one in as_list(task.cells.get("annotations"))
        )
        notes = [f"Left out {count(skipped, 'skipped annotation')}."] if skipped else []
        if any(task.cells.get("predictions") for task in tasks):
            notes.append("Predictions were left out, since they are not people's labels.")
        return _table([one for task in tasks for one in _from_label_studio(task)], notes, path)
    if langfuse.recognises(document):
        traces, notes = langfuse.traces(document, path)
        if others := sum(score.get("source") != "ANNOTATION" for _, scores in traces for score in scores):
            notes.append(f"Left out {count(others, 'score')} whose source is not ANNOTATION.")
        notes += [f"This is only a part of an export: {held}." for held in missing_pages(langfuse.pages(document))]
        return _table([one for trace, scores in traces for one in _from_langfuse(trace, scores, path)], notes, path)
    return None


def _from_label_studio(task: Row) -> Iterator[_Response]:
    data = as_object(task.cells.get("data"))  # The task's own id is Label Studio's, and no item's.
    answer = key_for("answer", [key for key in data if key != "answer"]) or key_for("answer", data)
    item = {name: data.get(key_for(name, data) or "") for name in ("id", "question")}
    item["answer"] = as_text(data.get(answer or ""))
    for annotation in map(as_object, as_list(task.cells.get("annotations"))):
        if annotation.get("was_cancelled"):
            continue
        results, who = as_list(annotation.get("result")), annotation.get("completed_by")
        spans = [get(result, "value", "text") for result in results if get(result, "type") == "labels"]
        cells = item | {
            "rater": get(who, "email") or (who if isinstance(who, str) else f"user {get(who, 'id') or who}"),
            "excerpt": next((span for span in spans if isinstance(span, str) and span in (item["answer"] or "")), None),
            "note": as_text([get(result, "value", "text") for result in results if get(result, "type") == "textarea"]),
            "time": annotation.get("updated_at") or annotation.get("created_at"),
        }
        row = Row(f"task {task.cells.get('id')}", cells)
        for result in results:
            kind = str(get(result, "type"))
            if kind not in ("labels", "textarea"):
                value = get(result, "value", kind)
                value = ", ".join(map(str, value)) if isinstance(value, list) else value
                yield _Response(
                    row, str(get(result, "from_name")), value if value is not None else kind, kind == "rating"
                )


def _from_langfuse(trace: Row, scores: list[dict[str, Any]], path: Path) -> Iterator[_Response]:
    item = {"id": trace.cells.get("id"), "question": said(trace.cells.get("input"), "question")}
    item["answer"] = said(trace.cells.get("output"), "answer")
    for score in scores:
        if score.get("source") == "ANNOTATION":
            if not score.get("author user id"):
                raise InputError(
                    "an annotation does not name its author, so different people's labels would count as one's.",
                    file=path,
                    place=f"trace {item['id']}",
                    fix="Export the scores again with fields=annotation as well (fields=subject,annotation), "
                    "or fill in authorUserId.",
                )
            cells = {"rater": score.get("author user id"), "note": score.get("comment"), "time": score.get("timestamp")}
            yield _Response(Row(f"trace {item['id']}", item | cells), str(score.get("name")), langfuse.value_of(score))


def _table(responses: list[_Response], notes: list[str], path: Path) -> Table:
    """One field of the form is the decision, and each that holds other numbers is an axis."""
    controls: dict[str, list[_Response]] = {}
    for response in responses:
        controls.setdefault(response.control, []).append(response)
    numeric = [name for name, own in controls.items() if all(is_number(one.value) for one in own)]
    axes = [name for name in numeric if any(one.is_grade or not _is_decision(one) for one in controls[name])]
    # A slip in a few answers must be reported, not make their field go unread.
    decisions = [n for n, own in controls.items() if n not in axes and 2 * sum(map(_is_decision, own)) >= len(own)]
    named = [name for name in decisions if key_for("score", [name])]
    decisions = named or decisions
    if len(decisions) > 1:
        cause = f"{listing(decisions)} could each be the decision."
        raise InputError(cause, file=path, fix="Rename the one that you mean to verdict, or take the others out.")
    unread = [
        f"{name} ({quoted(own[0].value, 30)})" for name, own in controls.items() if name not in (*axes, *decisions)
    ]
    if not axes and not decisions:
        cause = f"holds no decision or grade, only {listing(unread)}." if unread else "holds no annotations by people."
        raise InputError(cause, file=path, fix="Have people choose among correct, partial and wrong, or give a number.")
    rows = [
        Row(one.row.place, one.row.cells | {"label": one.value, "axis": name if name in axes else None})
        for name in (*decisions, *axes)
        for one in controls[name]
    ]
    columns = [name for name in _COLUMNS if any(as_name(row.cells.get(name)) for row in rows)]
    if unread:
        notes = [*notes, f"Not read: {listing(unread)}."]
    return Table(columns, rows, notes, typed=True)


def _is_decision(response: _Response) -> bool:
    with suppress(InputError):
        return read_decision(response.value) is not None
    return False
