"""Reads one cell of a label file."""

import math
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, Literal

from adjudication.labels import DECISIONS, REASONS, SCORES, Decision, Reason
from adjudication.labels.sides import find_as_typed
from judges.errors import InputError
from judges.files import fold, is_blank
from judges.files.cells import NUMBER, as_name, as_text, read_score
from judges.formats.records.names import LABEL_NAMES, PAIR_NAMES
from judges.formats.records.two_answers import winner_word
from judges.runs import Axis
from judges.text import Span
from judges.wording import quoted

Word = Decision | Literal["withdrawn"]
Side = Literal["a", "b", "left", "right", "tie"]

_WORDS: dict[str, Word] = {fold(decision): decision for decision in DECISIONS}
_WORDS |= {"withdrawn": "withdrawn", "?": "unsure", "not sure": "unsure", "unclear": "unsure", "uncertain": "unsure"}
_YES_OR_NO = dict.fromkeys(("yes", "y", "true"), True) | dict.fromkeys(("no", "n", "false"), False)
_BY_SCORE = {SCORES[decision]: decision for decision in DECISIONS if decision in SCORES}
_SIDES: dict[str, Side] = {"a": "a", "model a": "a", "b": "b", "model b": "b", "left": "left", "right": "right"}
_SIDES |= dict.fromkeys(("tie", "tie bothbad", "both bad", "draw"), "tie")
_NUMBER = re.compile(NUMBER, re.IGNORECASE)


def read_decision(cell: Any) -> Word | None:
    """`None` for a cell that says nothing: a blank one, or `n/a`."""
    text = as_name(cell) or ""
    if word := _WORDS.get(fold(text) or text):
        return word
    with suppress(ValueError):
        score = read_score(cell)
        if score is None or score in _BY_SCORE:
            return None if score is None else _BY_SCORE[score]
    hint = "a grade needs its axis" if is_number(cell) else f"use {', '.join(DECISIONS)}"
    raise InputError(f"{quoted(text)} is not a label; {hint}.")


def read_preference(cell: Any) -> Side | Word | None:
    """A label on a pair. `a` and `b` are the sides of the run's file, and `left` and `right` those of a sheet."""
    text = as_name(cell) or ""
    word = winner_word(text) or text
    if not word or word == "n a":
        return None
    if word in _SIDES:
        return _SIDES[word]
    if _WORDS.get(word) in ("unsure", "bad-item", "withdrawn"):
        return _WORDS[word]
    raise InputError(f"{quoted(text)} is not a label on a pair; use a, b, tie or unsure. A sheet takes left and right.")


def read_grade(cell: Any, axis: Axis, *, is_declared: bool) -> float | Word | None:
    """A number as typed, or a decision. Yes and no say whether the answer has the quality, which may be a bad one."""
    if isinstance(cell, bool) or fold(str(cell)) in _YES_OR_NO:
        said = cell if isinstance(cell, bool) else _YES_OR_NO[fold(str(cell))]
        if axis.better is None:
            return float(said)
        return "correct" if said == (axis.better == "higher") else "wrong"
    if not is_number(cell):
        with suppress(InputError):
            return read_decision(cell)
        raise InputError(f"{quoted(cell)} is not a label on {axis.name}; use a number, pass, fail or unsure.")
    grade, (low, high) = float(str(cell).strip().replace("−", "-").replace(",", ".")), axis.ends
    if is_declared and not low <= grade <= high:
        allowed = (
            f"runs from {low:g} to {high:g}" if axis.scale else "has no scale in judges.toml, so it takes pass or fail"
        )
        raise InputError(f"{grade:g} is no grade on {axis.name}, which {allowed}.")
    if is_declared and not axis.scale and grade in (0, 1):
        return "correct" if axis.turned(grade) else "wrong"
    return grade


def is_number(cell: Any) -> bool:
    text = str(cell).strip().replace("−", "-")
    return _NUMBER.fullmatch(text) is not None and math.isfinite(float(text.replace(",", ".")))


def read_reason(cell: Any) -> Reason | None:
    if is_blank(cell):
        return None
    if reason := next((reason for reason in REASONS if reason == fold(str(cell))), None):
        return reason
    raise InputError(f"{quoted(cell)} is not a reason; use {', '.join(REASONS)}, or rename the column to note.")


def read_choice(cell: Any, noun: str, choices: tuple[str, ...]) -> str:
    """One of a few words. A blank cell means the first."""
    word = fold(as_name(cell) or choices[0])
    if word not in choices:
        raise InputError(f"{quoted(cell)} is not a {noun}; use {', '.join(choices)}.")
    return word


def read_time(cell: Any) -> datetime | None:
    """Only an ISO time with its zone, as exports write it, can be set against the store's. None lies in the future."""
    try:
        time = datetime.fromisoformat(as_name(cell) or "")
        return min(time.astimezone(UTC), datetime.now(UTC)) if time.tzinfo else None
    except (ValueError, OverflowError):
        return None


def read_span(cell: Any, text: str, start: int | None, target: str) -> Span | None:
    """Where the excerpt stands: at the stated place, else as typed, else up to case and typography."""
    excerpt = (as_text(cell) or "").strip()
    if not excerpt:
        return None
    if start is not None and text.startswith(excerpt, start):
        return start, start + len(excerpt)
    span = find_as_typed(text, excerpt)
    if span is None:
        raise InputError(f"the excerpt {quoted(excerpt)} is not in the {target}.")
    return span


@dataclass(frozen=True)
class Vocabulary:
    """The words in which labels are given: those on one answer, or those on a pair."""

    headings: tuple[str, ...]
    """What a column of them may be called."""
    raters: tuple[str, ...]
    """And the column of who gave them."""
    labels: tuple[str, ...]
    read: Callable[[Any], str | None]

    def is_label(self, cell: Any) -> bool:
        try:
            # A judge's reply opens with a verdict too, but goes on.
            return len(str(cell)) <= 20 and self.read(cell) is not None
        except InputError:
            return False

    def says_nothing(self, cell: Any) -> bool:
        try:
            return self.read(cell) is None
        except InputError:
            return False


ON_ANSWERS = Vocabulary(LABEL_NAMES["label"], LABEL_NAMES["rater"], DECISIONS, read_decision)
ON_PAIRS = Vocabulary(
    (*LABEL_NAMES["label"], *PAIR_NAMES["winner"]),
    (*LABEL_NAMES["rater"], "judge"),
    ("a", "b", "tie", "unsure"),
    read_preference,
)
