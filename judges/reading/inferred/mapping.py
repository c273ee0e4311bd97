"""Decides which columns hold a file's answers, references and verdicts, and asks where their names leave a choice."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from judges.advice import Advice, UnsettledError
from judges.files.cells import as_text, structured
from judges.formats import ReadOptions
from judges.formats.records.chats import ends_with_answer, read_chat
from judges.formats.records.columns import Column, Columns
from judges.formats.records.fields import Chosen, as_mapped, choose_by_name, unread
from judges.formats.records.names import NAMES, listed
from judges.wording import listing, quoted

_ENDINGS_OF_ANSWERS = listed("answer, response, prediction, output, hypothesis, ans, pred")
_VAGUE_NAMES = listed("expected, ideal, target, targets, truth, answers, actual, outputs")
"""A column with any other name of the same field is preferred to these."""
_LAST_RESORTS = listed("label, expect, rubric, criteria")
"""These are the reference only where nothing else is."""


def free_columns(columns: Columns, chosen: Chosen) -> list[Column]:
    """The columns that no field is read from."""
    gathered = {path for column in chosen.values() if column for path in column.parts}
    whole = [column.path.removesuffix(".*") + "." for name in ("axes", "tags") if (column := chosen.get(name))]
    return [c for c in unread(columns, chosen) if c.path not in gathered and not c.path.startswith(tuple(whole))]


def choose_fields(columns: Columns, options: ReadOptions) -> Chosen:
    """All but the answer, the reference, the score and the id, which depend on their neighbours."""
    chosen = as_mapped(columns, options.mapping)
    choose_by_name(columns, chosen)
    if chat := chosen.get("messages"):
        chosen.setdefault("question", chat)
    return chosen


def choose_texts(columns: Columns, chosen: Chosen, file: Path) -> None:
    """`answer` is the reference beside another name for an answer, and the system's answer otherwise."""
    free = [column for column in free_columns(columns, chosen) if _holds_texts(column)]
    plain = next((column for column in _named(free, "answer") if column.name == "answer"), None)
    others = [column for column in free if column.name != "answer"]
    answer = chosen["answer"] if "answer" in chosen else _only(_named(others, "answer"), "answer", file)
    references = _named(others, "reference") if answer or plain else _named(others, "reference")[:1]
    reference = chosen["reference"] if "reference" in chosen else _only(references, "reference", file)
    if plain and answer and not reference and "reference" not in chosen:
        reference = plain
    elif plain and "answer" not in chosen and not (answer and reference and plain.agrees_with(reference)):
        answer = _only([*filter(None, [answer]), plain], "answer", file)
    if "answer" not in chosen and (answer is None or answer is plain):
        unknown = [column for column in others if column is not reference and _may_be_the_answer(column)]
        if not answer and (reply := chosen.get("reply")) and reply.name == "reply" and not reply.is_verdict:
            unknown.append(reply)
        if reference and not answer and (chosen.get("score") or columns.named("score")):
            unknown = unknown or [column for column in others if not column.is_named("reference") and is_prose(column)]
        if unknown and not (answer and reference and not answer.agrees_with(reference)):
            raise _which_answer(answer, unknown, reference is None and "reference" not in chosen, file)
    chat = chosen.get("messages")
    if not answer and "answer" not in chosen and chat and chat.share(_ends_with_answer) > 0.5:
        answer = chat
    chosen["answer"] = answer
    chosen["reference"] = reference if reference or "reference" in chosen else _last_resort(others, chosen)
    _choose_rubric(others, chosen)


def choose_references(columns: Columns, chosen: Chosen) -> None:
    """A benchmark's own file has no system's answers, so its `answer` is the reference."""
    free = [column for column in free_columns(columns, chosen) if _holds_texts(column)]
    named = [*_named(free, "reference"), *(column for column in free if column.name == "answer")]
    chosen["reference"] = next(iter(named), None) or _last_resort(free, chosen)
    _choose_rubric(free, chosen)


def merged(columns: Sequence[Column]) -> Column | None:
    """The first, filled in from the others, if no row has different values in them."""
    whole, *others = columns
    for other in others:
        if not whole.agrees_with(other):
            return None
        whole = whole.filled_from(other)
    return whole


def is_prose(column: Column) -> bool:
    """An item's own words, as opposed to an id, a name or a judge's verdict."""
    has_words = column.share(lambda value: isinstance(value, str) and " " in value.strip()) > 0.5
    return (
        has_words and not (column.is_inherited or column.is_verdict) and 2 * len(column.distinct) > len(column.values)
    )


def _holds_texts(column: Column) -> bool:
    has_cells = bool(column.present) or "" in column.values
    return has_cells and column.share(lambda value: isinstance(value, dict)) <= 0.5


def _named(columns: Sequence[Column], field: str) -> list[Column]:
    """An item's own columns prevail over those around it, and those at its top over those inside its objects."""
    named = [column for column in columns if column.is_named(field)]
    named = [column for column in named if column.present] or named
    named = [column for column in named if not column.is_inherited] or named
    named = [column for column in named if column.name not in _VAGUE_NAMES] or named
    named = [column for column in named if "." not in column.path] or named
    return sorted(named, key=lambda column: NAMES[field].index(column.name))


def _only(columns: Sequence[Column], field: str, file: Path) -> Column | None:
    if not columns:
        return None
    if whole := merged(columns):
        return whole
    what = "the system's answer" if field == "answer" else "the reference"
    advice = [Advice({field: column.path}, hint=reads(field, column)) for column in columns]
    raise UnsettledError(f"{listing([column.path for column in columns])} could each be {what}.", advice, file=file)


def _may_be_the_answer(column: Column) -> bool:
    if column.is_inherited or column.is_named("reference") or "judge" in column.name or not column.present:
        return False
    is_text = column.share(lambda value: isinstance(value, str | list)) > 0.5
    if column.name == "result":
        return is_text and not column.is_verdict
    words = column.name.split(" ")
    return is_text and (words[-1] in _ENDINGS_OF_ANSWERS or words[0] in ("responses", "predictions"))


def _which_answer(plain: Column | None, unknown: Sequence[Column], needs_reference: bool, file: Path) -> UnsettledError:
    beside = {"reference": plain.path} if plain and needs_reference else {}
    advice = [Advice({"answer": column.path, **beside}, hint=reads("answer", column)) for column in unknown[:3]]
    as_it_is = Advice({"answer": plain.path if plain else ""}, hint=reads("answer", plain))
    is_likely = _may_be_the_answer(unknown[0]) or len(unknown) == 1
    advice.insert(len(advice) if is_likely and not unknown[0].name.startswith("no ") else 0, as_it_is)
    names = listing([column.path for column in (*unknown, *filter(None, [plain]))])
    return UnsettledError(f"nothing says which column is the system's answer. It may be {names}.", advice, file=file)


def reads(field: str, column: Column | None) -> str:
    """The hint beside a suggested `--map`, with an example of what it would read."""
    if not (column and column.present):
        return f"reads no {field}s"
    return f"reads {field}s such as {quoted(as_text(column.present[0]), 40)}"


def _last_resort(columns: Sequence[Column], chosen: Chosen) -> Column | None:
    """A `label` that holds verdicts is the right answer only to questions that are answered with such words."""
    answer = chosen.get("answer")
    for column in columns:
        is_named_so = column.name in _LAST_RESORTS and column.present and column is not answer
        if is_named_so and (not column.is_verdict or (answer and answer.is_verdict)):
            return column
    return None


def _choose_rubric(columns: Sequence[Column], chosen: Chosen) -> None:
    """Finds the rubric, which serves as the reference of the items that have none."""
    if (reference := chosen["reference"]) and len(reference.present) < len(reference.values):
        chosen.setdefault("rubric", next((one for one in _named(columns, "rubric") if one is not reference), None))


def _ends_with_answer(chat: Any) -> bool:
    return ends_with_answer(read_chat(structured(chat)))
