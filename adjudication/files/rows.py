"""Reads the labels in one row of a label file."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, cast

from pydantic import TypeAdapter, ValidationError

from adjudication.files.cells import (
    read_choice,
    read_decision,
    read_grade,
    read_preference,
    read_reason,
    read_span,
    read_time,
)
from adjudication.files.finder import Clues
from adjudication.files.layout import AND, OR, SHOWN_ON_SHEETS, LabelColumn, LabelLayout
from adjudication.files.pair_rows import check_side, is_b_left, pair_excerpt, pair_id, shown_answers
from adjudication.labels import TARGETS, Label, Target, needs_excerpt, propose_excerpt, rater_name, target_text
from adjudication.labels.criteria import CRITERIA
from adjudication.labels.subject import Given, digest
from adjudication.sampling import Answer
from judges.errors import InputError
from judges.files import Row, fold
from judges.files.cells import as_count, as_name, as_seed, as_text, structured
from judges.runs import Axis
from judges.text import Span

_GIVEN = TypeAdapter(Given)


class LabelCell(NamedTuple):
    """What one column of a row says."""

    column: LabelColumn
    axis: str | None
    value: Any


@dataclass(frozen=True)
class RowReader:
    layout: LabelLayout
    axes: dict[str, Axis]
    """The runs' axes, by their folded names."""
    declared: Collection[str]
    """The names of those that `judges.toml` declares."""
    axis: str | None
    """That of the labels that name none."""
    rater: str | None
    """Who gave the labels that name nobody."""
    models: frozenset[str]
    pair_ids: frozenset[str] = frozenset()
    """The ids of the runs' items, if these are pairs."""

    def clues(self, row: Row, filled: Sequence[LabelCell]) -> Clues:
        names = {name: as_name(self.layout.cell(row, name)) for name in ("key", "run", "id")}
        if self.pair_ids and names["id"]:
            names["id"] = pair_id(row, names["id"], self.pair_ids)
        target = read_choice(self.layout.cell(row, "target"), "target", TARGETS)
        seed, given = as_seed(self.layout.cell(row, "seed")), self._given(row, target)
        texts = {name: as_text(self.layout.cell(row, name)) or None for name in ("question", "answer")}
        if self.layout.shows_sides:
            texts["answer"] = shown_answers(row, self.layout)
        is_graded = any(cell.axis for cell in filled)
        return Clues(**names, **texts, seed=seed, target=cast(Target, target), given=given, is_graded=is_graded)

    def run_of_other_kind(self, row: Row) -> str | None:
        """The run of an exported row that is on a pair while the runs have single answers, or the reverse."""
        given = self._exported(row)
        return as_name(self.layout.cell(row, "run")) if given and given.pair != bool(self.pair_ids) else None

    def filled(self, row: Row) -> list[LabelCell]:
        """Each column that says something in this row."""
        found = []
        for column in self.layout.columns:
            name, cell = (
                column.axis or as_name(self.layout.cell(row, "axis")) or self.axis,
                row.cells.get(column.heading),
            )
            axis = self.axes.get(fold(name), Axis(name=name, better="higher")) if name else None
            said: object
            if self.pair_ids:
                said = read_preference(cell)
                check_side(said, self.layout)
            else:
                said = read_grade(cell, axis, is_declared=axis.name in self.declared) if axis else read_decision(cell)
            if said is not None:
                found.append(LabelCell(column, axis.name if axis else None, said))
        return found

    def labels(self, row: Row, filled: Sequence[LabelCell], answer: Answer) -> list[Label]:
        labels = []
        has_decision = any(cell.axis is None for cell in filled)
        for column, axis, said in filled:
            label = self._common(row, answer, self.rater_of(row, column))
            if said in ("a", "b"):
                said = "left" if (said == "b") == self._is_b_left(row, answer) else "right"
            # The row's excerpt is the decision's.
            has_own_excerpt = axis and (column.excerpt or has_decision or label.proposed)
            if self.pair_ids:
                text = answer.subject.answer or ""
                cell = row.cells.get(column.excerpt or "") if has_own_excerpt else self.layout.cell(row, "excerpt")
                start = None if has_own_excerpt else as_count(self.layout.cell(row, "start"))
                span = pair_excerpt(cell, text, start, said)
                label = replace(label, span=span, excerpt=span and text[slice(*span)])
            elif has_own_excerpt:
                text = target_text(answer.item, "answer") or ""
                span = read_span(row.cells.get(column.excerpt or ""), text, None, "answer")
                label = replace(label, span=span, excerpt=span and text[slice(*span)], proposed=False)
            if isinstance(said, float):
                labels.append(replace(label, axis=axis, grade=said))
            elif said in ("bad-item", "not-staged"):
                labels.append(replace(label, decision=said))
            else:
                labels.append(replace(label, axis=axis, decision=None if said == "withdrawn" else said))
        needy = needs_excerpt(answer.item, answer.subject.target)
        return [
            replace(label, span=None, excerpt=None) if label.proposed and label.decision not in needy else label
            for label in labels
        ]

    def _is_b_left(self, row: Row, answer: Answer) -> bool:
        """An export records how the run had the pair's sides."""
        given = self._exported(row)
        return given.b_is_left if given else is_b_left(row, answer)

    def _exported(self, row: Row) -> Given | None:
        """What the item held, if the row is from an export."""
        return self._given(row, "answer") if "given" in self.layout.fields else None

    def rater_of(self, row: Row, column: LabelColumn) -> str:
        named = column.rater or as_name(self.layout.cell(row, "rater"))
        # A sheet names the rater for whom it was written, and someone else may have filled it in.
        name = (self.rater or named) if self.layout.is_sheet else (named or self.rater)
        if name is None:
            raise InputError("the label has no rater.")
        return rater_name(name)

    def remark(self, row: Row) -> str:
        """What the rater wrote beside the labels."""
        headings = (self.layout.fields.get("note"), *(column.excerpt for column in self.layout.columns))
        if "proposed" in self.layout.fields or self.layout.shows_sides:  # Elsewhere an excerpt may be a proposal.
            headings += (self.layout.fields.get("excerpt"),)
        return " ".join(filter(None, (as_text(row.cells.get(heading)) for heading in headings if heading))).strip()

    def _given(self, row: Row, target: str) -> Given | None:
        """An export records it, and a sheet shows most of it."""
        if recorded := structured(self.layout.cell(row, "given")):
            try:
                return _GIVEN.validate_python(recorded)
            except ValidationError:
                raise InputError("the cell in the column given was changed after the export; restore it.") from None
        if not self.layout.is_sheet:
            return None
        shown = {
            name: as_text(self.layout.cell(row, name)) or None for name in (*SHOWN_ON_SHEETS, "answer", "criterion")
        }
        return Given(
            references=tuple(shown["reference"].split(OR)) if shown["reference"] else (),
            requires=tuple(shown["requires"].split(AND)) if shown["requires"] else (),
            expect=next(
                (expect for expect, criterion in CRITERIA.items() if criterion == shown["criterion"]), "answer"
            ),
            conversation=digest(shown["conversation"]),
            memory=digest(shown["answer"]) if target == "memory" else None,
            context=digest(shown["answer" if target == "context" else "context"]),
            pair=self.layout.shows_sides,
        )

    def _common(self, row: Row, answer: Answer, rater: str) -> Label:
        cells = {name: self.layout.cell(row, name) for name in self.layout.fields}
        target = answer.subject.target
        text = target_text(answer.item, target)
        if text is None and target != "answer":
            raise InputError(f"the item has no {target}.")
        span, proposed = (None, False) if self.pair_ids else _excerpt(cells, answer, text or "")
        kind = read_choice(cells.get("rater_kind"), "kind of rater", ("person", "human", "model"))
        role = fold(as_name(cells.get("role")) or "")
        reason, note = ((as_text(cells.get(name)) or "").strip() for name in ("reason", "note"))
        if len(reason.split()) > 1:  # An explanation, where one word would be a mistyped reason.
            reason, note = "", f"{reason}\n{note}".strip()
        label = Label(
            answer.subject,
            rater,
            excerpt=text[slice(*span)] if text and span else None,
            span=span,
            proposed=proposed,
            reason=read_reason(reason),
            note=note or None,
            model=kind == "model" or rater in self.models,
            settles=role == "settles",
            origin="errata" if role == "errata" else "import",
        )
        time = read_time(cells.get("time"))
        return replace(label, time=time) if time else label


def _excerpt(cells: dict[str, Any], answer: Answer, text: str) -> tuple[Span | None, bool]:
    """The row's excerpt, and whether it is only a sheet's proposal. The first sheets had one column for both."""
    target = answer.subject.target
    chosen = read_span(cells.get("excerpt"), text, as_count(cells.get("start")), target)
    if (chosen and "proposed" in cells) or not cells.keys() & {"proposed", "criterion"}:
        return chosen, False
    proposal = propose_excerpt(answer.item, target)
    cell = cells.get("proposed", cells.get("excerpt"))
    if proposal and (as_text(cell) or "").split() == text[slice(*proposal)].split():
        return proposal, True
    span = read_span(cell, text, None, target)
    return span, span is not None and span == proposal
