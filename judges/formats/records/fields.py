"""Which column is which field: by a given path, or by its name, checked against its values."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any, get_args

from judges.advice import Scale
from judges.errors import InputError
from judges.files import fold
from judges.files.cells import as_count, as_text, as_turn, structured
from judges.formats.records.chats import is_chat
from judges.formats.records.columns import Column, Columns
from judges.formats.records.names import MAPPABLE
from judges.runs import Expect, Status
from judges.wording import quoted

Chosen = dict[str, Column | None]
"""`None` for a field that is known to have no column."""

_PROMPT = re.compile(r"(?i)\byou(r| are)\b|(\w+\W+){7}\w+[.!?]")
_SWITCH = re.compile(r"(?i)on|off|yes|no|none|true|false|(en|dis)abled|short|long|small|large|full|oracle|rag")
_A_PART = re.compile(r"(?i)chunk|doc(ument)?|passage|page|session|turn|source")
_TEXTS = {"answer", "reference"}
_SHOWN = (*MAPPABLE, "status")


def _is_name(column: Column) -> bool:
    return column.is_label and column.share(lambda value: isinstance(value, bool)) < 0.5


def _names_a_judge(column: Column) -> bool:
    """Some files put the verdict under `judge`. One letter throughout is a name, even if it could be a grade."""
    is_initial = len(column.distinct) == 1 and all(len(name) == 1 and name.isalpha() for name in column.distinct)
    return _is_name(column) and (is_initial or not column.is_verdict)


def _holds_words(column: Column) -> bool:
    return column.share(lambda value: isinstance(value, str | list) and not str(value).strip().isdecimal()) > 0.5


def _is_passage(column: Column) -> bool:
    """`memory` and `context` may also name a setting, or list only the ids of passages."""
    only_ids = column.share(_is_citation) == 1 and column.share(lambda value: as_text(structured(value))) > 0
    return (
        _holds_words(column) and not only_ids and column.share(lambda value: _SWITCH.fullmatch(str(value).strip())) < 1
    )


def _is_expectation(column: Column) -> bool:
    """With many values and none of ours, `expect` is the reference."""
    ours = column.share(lambda value: fold(str(value)) in get_args(Expect))
    return column.is_label and not column.is_verdict and (ours > 0 or len(column.distinct) < 3)


def _is_question(column: Column) -> bool:
    """A `prompt` is the question only if it is short; a long one has the instructions and the history in it."""
    is_short = column.share(lambda value: len(as_turn(value, "user") or "") < 600) > 0.8
    return column.is_text and (is_short or column.name not in ("input", "prompt", "problem", "instruction"))


def _is_conversation(column: Column) -> bool:
    """Beneath another key, such as a judge's request, `messages` may be another conversation than the item's."""
    return fold(column.path) == "messages" and column.share(lambda value: is_chat(structured(value))) > 0.5


def _is_object(column: Column) -> bool:
    return column.share(lambda value: isinstance(structured(value), dict | list)) > 0.5


def _is_instruction(column: Column | None) -> bool:
    """Beside `messages`, a sentence under `system` is the system prompt, and no system's name."""
    return column is not None and column.share(lambda value: re.search(r"\s\S+[.!?]$", str(value).strip())) > 0.5


def _is_citation(value: Any) -> bool:
    """LoCoMo's `evidence` is turn numbers such as D1:3, not the passage."""
    text = as_text(structured(value)) or ""
    words = (word for word in text.split() if not _A_PART.fullmatch(word))
    return all(re.search(r"\d", word) and len(word) < 40 for word in words)


def _is_count(column: Column) -> bool:
    return column.share(lambda value: as_count(value) is not None) > 0.5


# The fields that one name and a look at the values settle, in the order in which they take their columns.
_FITS: dict[str, Callable[[Column], bool]] = {
    "messages": _is_conversation,
    "question": _is_question,
    "category": _is_name,
    "group": _is_name,
    "system": lambda column: _is_name(column) and column.share(lambda value: _PROMPT.search(str(value))) < 0.5,
    "reader": _is_name,
    "variant": _is_name,
    "seed": _is_name,
    "judge": _names_a_judge,
    "status": lambda column: {name.lower() for name in column.distinct} <= {*get_args(Status), "unjudged"},
    "expect": _is_expectation,
    "abstain": lambda column: column.is_verdict,
    "trap": lambda column: column.is_text,
    "requires": _holds_words,
    "evidence": lambda column: _holds_words(column) and column.share(_is_citation) < 0.5,
    "memory": _is_passage,
    "context": _is_passage,
    "context_tokens": _is_count,
    "history_tokens": _is_count,
    "axes": _is_object,
    "tags": lambda column: True,
    "count": _is_count,
    "top": _is_count,
    "reason": _holds_words,
    "reply": _holds_words,
}


@dataclass(frozen=True)
class Metric:
    """One of several verdicts that each record holds, which becomes a judge of this name."""

    name: str
    score: str
    """The dotted path of its verdict."""
    reason: str = ""
    """The dotted path of its explanation."""
    scale: Scale | None = None
    headline: bool = False
    """Whether it is the run's score."""


@dataclass(frozen=True)
class Fields:
    """The column that each field is read from."""

    columns: dict[str, Column]
    unread: list[Column]
    notes: list[str]
    metrics: Sequence[Metric] = ()
    """Further judges, beside the one whose verdicts are in `score`."""

    def get(self, field: str) -> Column | None:
        return self.columns.get(field)

    def values(self, field: str, size: int) -> list[Any]:
        return self.columns[field].values if field in self.columns else [None] * size

    @property
    def paths(self) -> dict[str, str]:
        return {field: self.columns[field].path for field in _SHOWN if field in self.columns}


def check_fields(mapping: Mapping[str, str]) -> None:
    for field in mapping.keys() - set(MAPPABLE):
        close = get_close_matches(field.lower(), MAPPABLE, 1)
        fix = f"Did you mean {close[0]}?" if close else f"The fields are {', '.join(MAPPABLE)}."
        raise InputError(f"--map names {quoted(field)}, which is not a field.", fix=fix)


def choose_by_name(columns: Columns, chosen: Chosen) -> None:
    """Fills in the fields that a name settles. No verdict, answer, reference or id is among them."""
    given = set(chosen)
    for field, fits in _FITS.items():
        if field not in chosen:
            available = unread(columns, chosen)
            if fitting := [c for c in columns.named(field) if c in available and c.present and fits(c)]:
                chosen[field] = _merged(fitting, field)
    if chosen.get("messages") and "system" not in given and _is_instruction(chosen.get("system")):
        del chosen["system"]
    for field in ("axes", "tags"):
        if field not in chosen and (gathered := _gathered(columns, field)):
            chosen[field] = gathered


def unread(columns: Columns, chosen: Chosen) -> list[Column]:
    taken = {column.path for column in chosen.values() if column}
    return [column for column in columns if column.path not in taken and not column.path.startswith("@key")]


def as_mapped(columns: Columns, mapping: Mapping[str, str]) -> Chosen:
    found = {field: _at(columns, path) if path else None for field, path in mapping.items() if field != "items"}
    absent = {field for field, column in found.items() if mapping[field] and not column}
    # Half of a mapping meant for another file would swap this one's answer and reference.
    if absent & _TEXTS and "answer" in (fold(mapping.get(field, "")) for field in _TEXTS):
        absent |= _TEXTS
    return {field: column for field, column in found.items() if field not in absent}


def _at(columns: Columns, path: str) -> Column | None:
    """A `*` gathers several columns, as the votes of one verdict."""
    if "*" not in path:
        return columns.at(path)
    gathered = columns.matching(path)
    return Column.of_votes(path, gathered) if gathered else None


def _merged(fitting: list[Column], field: str) -> Column:
    """The likeliest column. If rows name the field in different ways, its gaps are filled from the other columns."""
    best, *others = fitting
    if field == "category":  # Names say more than numbers.
        best = next((c for c in fitting if _holds_words(c) and len(c.distinct) == len(best.distinct)), best)
    for other in others:
        if len(best.present) < len(best.values) and all(
            a is None or b is None for a, b in zip(best.values, other.values, strict=True)
        ):
            best = best.filled_from(other)
    return best


def _gathered(columns: Columns, field: str) -> Column | None:
    """Spreadsheet columns such as `axes.format`, as one column of objects."""
    parts = {
        column.path.split(".", 1)[-1]: column.values
        for column in columns
        if column.path.lower().startswith(f"{field}.")
    }
    rows = zip(*parts.values(), strict=True)
    return Column(f"{field}.*", [dict(zip(parts, row, strict=True)) for row in rows]) if parts else None
