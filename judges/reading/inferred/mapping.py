"""Decides which columns of an unknown file hold its verdicts, answers, references and ids."""

from pathlib import Path
from typing import Any

from judges.files import fold
from judges.files.cells import structured, votes_or_none
from judges.formats import ReadOptions
from judges.formats.records.chats import ends_with_answer, read_chat
from judges.formats.records.columns import Column, Columns
from judges.formats.records.fields import Chosen, Fields, as_mapped, choose_by_name, choose_reply, unread
from judges.reading.inferred.identity import choose_identity
from judges.reading.inferred.scores import choose_scores
from judges.reading.inferred.summaries import Figures
from judges.reading.inferred.texts import choose_texts, is_plain_answer, quotes_verdicts
from judges.wording import listing


def map_fields(
    columns: Columns,
    options: ReadOptions,
    items_path: str = "",
    figures: Figures | None = None,
    *,
    dataset: bool = False,
) -> tuple[Fields, list[Column]]:
    """The fields, and the columns of further verdicts. A mapped path that the file lacks may be meant for another.

    A `dataset` has no system's answers, so its `answer` is the reference.
    """
    file, mapping = options.file, options.mapping
    chosen = as_mapped(columns, mapping)
    choose_by_name(columns, chosen)
    others: list[Column] = []

    def free() -> list[Column]:
        taken = {path for column in (*others, chosen.get("score")) if column for path in (column.path, *column.parts)}
        return [column for column in unread(columns, chosen) if column.path not in taken]

    if "score" not in chosen:
        maybe = [column.translated(options.verdicts) for column in _maybe_verdicts(free(), chosen)]
        answers = next(iter(columns.named("answer")), None)
        chosen["score"], others = choose_scores(maybe, answers, figures or Figures([], []))
        others = [] if chosen.get("axes") else others
    elif score := chosen["score"]:
        chosen["score"] = score.translated(options.verdicts)
    verdicts = [*filter(None, [chosen["score"]]), *others]
    replies = [c for c in free() if c.doubt("answer") is not None and quotes_verdicts(c, verdicts)]
    _choose_answer_and_reference(
        [c for c in free() if c.doubt("id") is None and c not in replies], chosen, file, dataset
    )
    if chat := chosen.get("messages"):
        chosen.setdefault("question", chat)
        if not (chosen.get("answer") or dataset or mapping.get("answer") == "") and chat.share(_has_answer) > 0.5:
            chosen["answer"] = chat
    choose_reply(columns, chosen)
    if (reference := chosen.get("reference")) and len(reference.present) < len(reference.values):
        chosen.setdefault("rubric", next((c for c in free() if c.doubt("rubric") is not None and c.present), None))
    notes = choose_identity(
        columns, chosen, items_path, [c for c in free() if fold(c.path) not in map(fold, options.keys)]
    )
    return Fields({field: column for field, column in chosen.items() if column}, free(), notes), others


def _maybe_verdicts(free: list[Column], chosen: Chosen) -> list[Column]:
    """Leaves out the axes, and a `label` that is the right answer to questions of yes or no, a letter or a number."""
    if axes := chosen.get("axes"):
        free = [column for column in free if not column.path.startswith(axes.path.removesuffix(".*") + ".")]
    answers = [column for column in free if column.doubt("answer") in (0, 1) and column.present]
    references = [column for column in free if column.doubt("reference") in (0, 1)]
    if len(answers) == 1 and not references and answers[0].share(_is_choice) > 0.5:
        return [column for column in free if fold(column.path) != "label"]
    return [column for column in free if column not in references and column not in answers]


def _choose_answer_and_reference(free: list[Column], chosen: Chosen, file: Path, dataset: bool) -> None:
    has_reference = any(column.doubt("reference") in (0, 1) for column in free)
    if dataset and not has_reference and (plain := next(filter(is_plain_answer, free), None)):
        chosen["reference"] = plain
        return
    if dataset:
        chosen["answer"] = None
    # A column of empty answers is still the answers.
    empty = next((c for c in free if not c.present and c.doubt("answer") == 0 and "" in c.values), None)
    if empty and not any(c.doubt("answer") is not None and c.present and not is_plain_answer(c) for c in free):
        chosen.setdefault("answer", empty)
    chosen["answer"], chosen["reference"] = choose_texts(free, chosen, file)


def _is_choice(value: Any) -> bool:
    return votes_or_none(value) != [None] or len(str(value).strip()) == 1


def _has_answer(chat: Any) -> bool:
    return ends_with_answer(read_chat(structured(chat)))


def describe(columns: Columns) -> str:
    return listing([column.path for column in columns if "." not in column.path and column.path[:1] != "@"], 12)
