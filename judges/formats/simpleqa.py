"""SimpleQA as simple-evals grades it: A is correct, B incorrect and C not attempted. The score is the share of A."""

import html
import re
from collections import Counter
from dataclasses import replace
from typing import Any

from judges.files import Row, fold
from judges.files.cells import as_name
from judges.formats.format import ReadOptions
from judges.formats.records.names import key_for
from judges.formats.records.tools import (
    Record,
    as_list,
    chat_in,
    first_of,
    get,
    number_repeats,
    read_tool,
    rows_of,
    said,
    users_columns,
)
from judges.runs import Run
from judges.wording import percent

_LETTERS = {"A": "correct", "B": "incorrect", "C": "not attempted"}
_GRADES = ("grade letter", "grade")
_REPORTED = re.compile(
    r"<p>Correct Answer: (?P<reference>.*?)</p>\s*<p>Extracted Answer: .*?</p>\s*<p>Score: (?P<score>\w+)", re.DOTALL
)


def recognises(document: object) -> bool:
    if get(document, "htmls"):
        return get(document, "metrics", "is_not_attempted") is not None
    names = {fold(name): name for name in first_of(document)}
    grade = next((names[name] for name in _GRADES if name in names), None)
    # Letters alone could be school grades, of which B is no failure.
    if not grade or not ("grade letter" in names or {"problem", "predicted answer"} <= names.keys()):
        return False
    letters = {as_name(row.cells.get(grade)) for row in rows_of(document)} - {None}
    return bool(letters) and letters <= _LETTERS.keys()


def read(document: Any, options: ReadOptions) -> list[Run]:
    if get(document, "htmls"):
        return _read_report(document, options)
    rows = rows_of(document)
    names = {fold(name): name for name in first_of(document)}
    grade = next((names[name] for name in _GRADES if name in names), None)
    answer = names.get("predicted answer") or key_for("answer", set(names.values()) - {"answer"})
    others = [name for name in names.values() if name != answer]
    keys = {"question": key_for("question", others), "answer": answer, "score": grade}
    keys["reference"] = key_for("reference", others) or names.get("answer")  # The data set calls it that.
    origins = {field: key for field, key in keys.items() if key}
    origins |= users_columns(rows, origins.get("question", ""), origins.values())
    records = [Record(row, {field: row.cells.get(key) for field, key in origins.items()}) for row in rows]
    letters = Counter(as_name(record.fields.get("score")) for record in records)
    for record in records:
        record.fields["reason"] = _LETTERS.get(as_name(record.fields.get("score")) or "")
    notes = _own_figures(letters["A"], letters["B"], letters["C"])
    options = replace(options, verdicts={"A": 1, "B": 0, "C": 0, **options.verdicts})
    return read_tool(records, options, origins, notes, by_name=True)


def _read_report(report: dict[str, Any], options: ReadOptions) -> list[Run]:
    """The file of all results keeps each reference and verdict only in a piece of HTML."""
    records = []
    for number, (page, chat) in enumerate(zip(as_list(report["htmls"]), as_list(get(report, "convos")), strict=False)):
        found = _REPORTED.search(str(page))
        fields = {"question": said(chat, "question"), "messages": chat_in(chat), "answer": said(chat, "answer")}
        fields |= {"reference": found and html.unescape(found["reference"]), "score": found and found["score"]}
        records.append(Record(Row(f"item {number + 1}", {}), fields))
    number_repeats(records, [record.fields["question"] for record in records])
    shares = (get(report, "metrics", f"is_{name}") or 0 for name in ("correct", "incorrect", "not_attempted"))
    return read_tool(records, options, {"items": "convos", "score": "score"}, _own_figures(*shares))


def _own_figures(right: float, wrong: float, declined: float) -> list[str]:
    if not right + wrong:
        return []
    whole = right + wrong + declined
    attempted, f_score = right / (right + wrong), 2 * right / (whole + right + wrong)
    return [
        f"SimpleQA's other figures, for the whole file: {percent(declined / whole)} not attempted, "
        f"{percent(attempted)} correct of those attempted, F-score {percent(f_score)}."
    ]
