"""Finds the rows that give a score where the judge's call had failed."""

import re
from collections.abc import Callable, Iterator
from typing import Any

from judges.files import fold, is_blank
from judges.files.cells import as_text, votes_or_none
from judges.formats.records.columns import Column
from judges.formats.records.fields import Fields
from judges.runs.answers import is_failed_answer
from judges.text import is_error_message

_JUDGE = r"(judge\w*|judging|grader|grading|scorer|scoring|evaluator|evaluation|eval|verdict)"
_STEP = r"( (call|api|parse|parsing|json|llm|had|has|is))*"
_FAILED_FLAG = re.compile(
    rf"(\w+ )*{_JUDGE}{_STEP} (failed|failure|error|errored|exception|timeout|timed out|invalid|unparsed|unparse?able)"
    rf"( \w+)?|(failed|invalid|error) (to )?{_JUDGE}"
)
_WORKED_FLAG = re.compile(rf"(is )?(judged|graded)|(\w+ )*{_JUDGE}( (call|parse) (ok|success\w*)| parsed| valid)")
_WITHOUT_A_JUDGE = re.compile(r"\b(f1|em|exact|bleu\w*|rouge\w*)\b")
_STATUS = re.compile(rf"(\w+ )*{_JUDGE}{_STEP} status")
_EXPLAINS = re.compile(rf"\b({_JUDGE}|reason\w*|explanation|rationale|justification|feedback|error)\b")
_ITS_WORK = rf"(\w+ ){{0,2}}({_JUDGE}|llm|json|response|reply|output|scores?|rating|grade|result)s?\b"
# Anchored, as a judge's real reasons also speak of errors and of what an answer failed to do.
_FAILED_CALL = re.compile(
    rf"\W*((failed|unable|could not|couldn't|cannot) (to )?(parse|decode)(\W*$|:| {_ITS_WORK})"
    rf"|(failed|unable) to (judge|grade|score|evaluate)(\W*$|:)"
    rf"|(llm[ _])?{_JUDGE}([ _](call|api|parse|parsing|request|model))?[ _](failed|failure|error|exception|timed? ?out)"
    r"(\W*$|\s*[:(\]]| after| with| due)"
    rf"|error (during|in|while|parsing|calling) {_JUDGE}"
    r"|(json )?(parse|parsing|decode)[ _](error|failed|failure)(\W*$|\s*[:(\]]))",
    re.IGNORECASE,
)


def failed_calls(fields: Fields, scores: list[float | None]) -> dict[int, str]:
    """What marks each such row, by its index. A flag counts only beside a zero: a retry may have mended the call."""
    marks: dict[int, str] = {}
    if fields.columns["score"].path.startswith(("@score", "@metric")):
        return marks  # A tool's own rules gave this verdict, and they say which calls failed.
    score = fields.columns["score"]
    if score.parts or _WITHOUT_A_JUDGE.search(fold(score.path)):
        return marks  # One failed vote leaves the others, and word overlap needs no call.
    answers = fields.values("answer", len(scores))
    told = [column for field in ("reason", "reply") if (column := fields.get(field))]
    for column in (*told, *(column for column in fields.unread if _EXPLAINS.search(fold(column.path)))):
        for index, cell in enumerate(column.values):
            if isinstance(cell, str) and _FAILED_CALL.match(cell[:200]) and (column in told or scores[index] == 0):
                marks.setdefault(index, cell)
            # A bare error may as well be the system's, whose zero stands.
            elif column in told and scores[index] == 0 and isinstance(cell, str) and _is_bare_error(cell):
                answer = as_text(answers[index]) or ""
                if answer.strip() and not is_failed_answer(answer):
                    marks.setdefault(index, cell)
    zeros = {index for index, score in enumerate(scores) if score == 0}
    for column, is_raised in _flags(fields.unread):
        raised = {index for index, cell in enumerate(column.values) if not is_blank(cell) and is_raised(cell)}
        # `eval_failed` on exactly the items that failed is only the verdict again.
        if raised != zeros or not re.search(r"\b(eval\w*|verdict) failed", fold(column.path)):
            for index in raised & zeros:
                marks.setdefault(index, f"{column.path} is {column.values[index]}")
    return marks


def _is_bare_error(text: str) -> bool:
    return is_error_message(text) and bool(
        re.search(
            r"(?i)time(d )?out|rate.?limit|\b(api|json|[45]\d\d|connection|quota)\b|\w+(?-i:Error)|^\W*error\W*$", text
        )
    )


def _flags(columns: list[Column]) -> Iterator[tuple[Column, Callable[[Any], bool]]]:
    for column in columns:
        name = fold(column.path)
        if _STATUS.fullmatch(name):
            yield column, lambda cell: bool(re.search(r"error|timeout|pars\w+ fail|invalid|unparsed", fold(str(cell))))
        elif _FAILED_FLAG.fullmatch(name) and not re.search(r"(type|category|mode|analysis|reason)$", name):
            yield column, _is_set
        elif _WORKED_FLAG.fullmatch(name):
            yield column, lambda cell: votes_or_none(cell) == [0]


def _is_set(cell: Any) -> bool:
    return bool(cell) and fold(str(cell)) not in ("false", "no", "0", "0 0", "none", "null", "n a", "nan", "")
