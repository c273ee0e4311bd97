"""Finds the rows that give a score where the judge's call had failed."""

import re
from typing import Any

from judges.files import fold, is_blank
from judges.files.cells import as_text, votes_or_none
from judges.formats.records.fields import Fields
from judges.formats.records.names import listed
from judges.runs.answers import is_failed_answer

FAILURE_FLAGS = listed(
    """judge failed, judge error, judge parse error, judge parse failed, judge timeout, grader error, grader failed,
    grading error, grading failed, eval error, evaluation error"""
)
_SUCCESS_FLAGS = listed("judged, is judged, graded")
_STATUSES = listed("judge status, grader status, eval status")
_FAILURES = listed(
    """failed to parse, could not parse, unable to parse, parse error, parsing error, json parse error, judge error,
    judge failed, judge timeout, judge call failed, judge api error, llm judge error, grader error, grading failed"""
)
"""A reason that opens with one of these says that the call failed."""
_MAYBE_FAILURES = listed("error, exception, evaluation failed, evaluation error")
"""A real reason may open with these too, so they count only if a technical fault is named after them."""
_TECHNICAL_FAULT = re.compile(
    r"(?i)time(d )?out|rate.?limit|\b(api|json|[45]\d\d|connection|quota)\b|\w+(?-i:Error)|^\W*$"
)
_WORD_OVERLAP = listed("f1, f1 score, em, exact match, bleu, bleu score, rouge")


def failed_calls(fields: Fields, scores: list[float | None]) -> dict[int, str]:
    """The evidence of each failed call, by its row's index.

    A flag counts only beside a score of zero, because a retry may have succeeded.
    """
    score = fields.columns["score"]
    if score.path.startswith(("@score", "@metric")):
        return {}  # A tool's own rules gave this verdict, and they say which calls failed.
    if score.parts or score.name in _WORD_OVERLAP:
        return {}  # One failed vote leaves the others, and word overlap needs no call.
    marks: dict[int, str] = {}
    answers = fields.values("answer", len(scores))
    zeros = [index for index, value in enumerate(scores) if value == 0]
    for column in filter(None, map(fields.get, ("reason", "reply"))):
        for index, cell in enumerate(column.values):
            is_sure = _after(cell, _FAILURES) is not None
            if is_sure or (scores[index] == 0 and _is_bare_error(cell, as_text(answers[index]) or "")):
                marks.setdefault(index, cell)
    for column in fields.unread:
        if column.name in ("error", *FAILURE_FLAGS, *_SUCCESS_FLAGS, *_STATUSES):
            for index in (index for index in zeros if _says_failed(column.name, column.values[index])):
                marks.setdefault(index, f"{column.path} is {column.values[index]}")
    return marks


def _after(cell: Any, openings: tuple[str, ...]) -> str | None:
    """The rest of a text that opens with one of these."""
    text = cell[:200].replace("_", " ").lstrip("[( ") if isinstance(cell, str) else ""
    lowered = text.lower()
    if not lowered.startswith(openings):
        return None
    return next(text[len(opening) :] for opening in openings if lowered.startswith(opening))


def _is_bare_error(reason: Any, answer: str) -> bool:
    """Beside an answer that is empty or an error itself, the error is the system's, whose zero stands."""
    rest = _after(reason, _MAYBE_FAILURES)
    return rest is not None and bool(_TECHNICAL_FAULT.search(rest) and answer.strip()) and not is_failed_answer(answer)


def _says_failed(name: str, cell: Any) -> bool:
    if is_blank(cell):
        return False
    if name == "error":
        return _after(cell, _FAILURES) is not None
    if name in _STATUSES:
        return bool({"error", "timeout", "invalid", "unparsed", "parse"}.intersection(fold(str(cell)).split()))
    if name in _SUCCESS_FLAGS:
        return votes_or_none(cell) == [0]
    return bool(cell) and fold(str(cell)) not in ("false", "no", "0", "0 0", "none", "null", "n a", "nan")
