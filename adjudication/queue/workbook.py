"""Lays a sheet out for Excel: wrapped text, drop-downs and a page of instructions."""

from collections.abc import Mapping, Sequence
from typing import Any

from openpyxl import Workbook
from openpyxl.styles import Alignment, Font, PatternFill
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.datavalidation import DataValidation

from adjudication.files.layout import HOW_TO_CHOOSE, LEFT_ANSWER, RIGHT_ANSWER, excerpt_heading, rubric_heading
from adjudication.files.sheets import ISSUED
from adjudication.labels import DECISIONS, REASONS
from adjudication.labels.label import PAIR_DECISIONS
from adjudication.queue.task import AskedAxis
from judges.files.workbooks import CELL_LIMIT, text_cell, workbook_bytes

_PIECE = CELL_LIMIT // 2
_WIDTHS = {
    "conversation": 60,
    "context": 60,
    "question": 36,
    "reference": 26,
    "counts as right": 26,
    "evidence": 36,
    "answer": 60,
    HOW_TO_CHOOSE: 26,
    LEFT_ANSWER: 60,
    RIGHT_ANSWER: 60,
}
_EXCERPTS = ("proposed excerpt", "excerpt")
_TO_FILL = ("label", "excerpt", "reason", "note")

_OPENING = (
    "How to label",
    "Work down the sheet “labels” from the top. You may stop anywhere: blank rows go back to the queue.",
    "Where there is a conversation, the answer is its next turn. The context is what the system was given to go on.",
)
_ON_AXES = (
    "Each quality has three columns: its rubric, your label, and an excerpt.",
    "Label the answer by that rubric alone. Type unsure rather than leaving a hard one blank.",
    "If some words are at fault, paste them from the answer under that quality's excerpt.",
)
_ON_THE_LABEL = (
    "Under “label”, compare the answer with the reference, and choose from the list.",
    "correct: the answer does what the column “counts as right” says.",
    "partial: it does some of that.",
    "wrong: it does not.",
    "unsure: you cannot tell. Choose this rather than leaving a hard row blank.",
    "bad-item: the reference itself is wrong.",
    "not-staged: in a test of memory, the fact that is asked about never came up.",
    "The proposed excerpt is our guess at the words that decide it. You need not change it.",
    "If other words decide it, paste them from the answer under “excerpt”.",
    "The reason is optional.",
)
_ON_A_PAIR = (
    f"Each row has two answers. Compare them as “{HOW_TO_CHOOSE}” says, and choose from the list under “label”.",
    "Which side an answer stands on says nothing about where it came from.",
    "left: the left answer is better.",
    "tie: they are equally good, or equally bad.",
    "right: the right answer is better.",
    "unsure: you cannot tell. Choose this rather than leaving a hard row blank.",
    "bad-item: the question itself is faulty, so that no answers to it should be compared.",
    "If some words decided it, you may paste them from one of the answers under “excerpt”.",
)
_CLOSING = (
    "A note is optional, and is kept only if its row has a label.",
    "Leave the other columns as they are. Save the file and send it back.",
)


def sheet_bytes(columns: Sequence[str], rows: Sequence[Mapping[str, str]], axes: Sequence[AskedAxis]) -> bytes:
    workbook = Workbook()
    sheet: Any = workbook.active
    sheet.title, sheet.freeze_panes = "labels", "A2"
    excerpts = [excerpt_heading(axis.name) for axis in axes]
    to_fill = {*_TO_FILL, *(axis.name for axis in axes), *excerpts}
    wide = {*_EXCERPTS, *excerpts, *(rubric_heading(axis.name) for axis in axes)}
    # Text too long for one cell goes on in further columns, which reading joins again.
    pieces = [
        (name, start)
        for name in columns
        for start in range(0, max(1, *(len(row.get(name, "")) for row in rows)), _PIECE)
    ]
    sheet.append([text_cell(sheet, f"{name} (continued {at // _PIECE})" if at else name) for name, at in pieces])
    for row in rows:
        texts = (row.get(name, "")[start : start + _PIECE] for name, start in pieces)
        sheet.append([text_cell(sheet, text) if text else None for text in texts])
    for (name, _), cells in zip(pieces, sheet.iter_cols(), strict=True):
        _style(sheet, name, cells, name in to_fill, _WIDTHS.get(name, 30 if name in wide else 14))
    has_pairs = LEFT_ANSWER in columns
    for name, rule in _rules(axes, PAIR_DECISIONS if has_pairs else DECISIONS).items():
        if name in columns:
            letter = get_column_letter(pieces.index((name, 0)) + 1)
            rule.add(f"{letter}2:{letter}{len(rows) + 1}")
            sheet.add_data_validation(rule)
    on_the_label = _ON_A_PAIR if has_pairs else _ON_THE_LABEL
    _add_instructions(workbook, [*(_ON_AXES if axes else ()), *(on_the_label if "label" in columns else ())])
    return workbook_bytes(workbook)


def _style(sheet: Any, name: str, cells: Sequence[Any], to_fill: bool, width: int) -> None:
    sheet.column_dimensions[cells[0].column_letter].width = width
    cells[0].font = Font(bold=True)
    for cell in cells:
        cell.alignment = Alignment(wrap_text=name not in ("key", ISSUED), vertical="top")
        if to_fill:
            cell.fill = PatternFill("solid", fgColor="FFF8DC")
        if to_fill and name.endswith(("excerpt", "note")):
            cell.number_format = "@"


def _rules(axes: Sequence[AskedAxis], decisions: Sequence[str]) -> dict[str, DataValidation]:
    rules = {
        name: DataValidation("list", f'"{",".join(words)}"', error="Choose from the list.")
        for name, words in (("label", decisions), ("reason", REASONS))
    }
    for axis in axes:
        if axis.scale is None:
            rules[axis.name] = DataValidation("list", '"pass,fail,unsure"', error="Choose from the list.")
            continue
        low, high = (f"{end:g}" for end in axis.scale)
        scale = f"From {low} to {high}."
        rules[axis.name] = DataValidation("decimal", low, high, error=scale, errorStyle="warning", prompt=scale)
    for rule in rules.values():
        rule.showErrorMessage = rule.showInputMessage = rule.allowBlank = True
    return rules


def _add_instructions(workbook: Workbook, lines: Sequence[str]) -> None:
    page = workbook.create_sheet("instructions")
    page.column_dimensions["A"].width = 110
    for line in (*_OPENING, *lines, *_CLOSING):
        page.append([line])
    page["A1"].font = Font(bold=True, size=14)
