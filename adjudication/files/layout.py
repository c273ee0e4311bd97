"""Finds what the columns of a label file hold."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path
from typing import Any

from adjudication.files.cells import ON_ANSWERS, Vocabulary, is_number
from adjudication.labels import TARGETS
from judges.errors import InputError
from judges.files import Row, Table, fold, is_blank
from judges.formats.records.names import LABEL_NAMES, NAMES, PAIR_NAMES, listed
from judges.wording import count, listing, quoted, shell_words

LEFT_ANSWER, RIGHT_ANSWER, HOW_TO_CHOOSE = "left answer", "right answer", "how to choose"
"""The headings that only a sheet of pairs has."""
EMPTY_ANSWER = "(This answer is empty.)"
_OUR_OWN = {"rater_kind": "rater kind", "proposed": "proposed excerpt", "criterion": "counts as right"}
_OUR_OWN |= {name: name for name in ("key", "target", "start", "reason", "role", "given", "issued")}
_OUR_OWN |= {"left": LEFT_ANSWER, "right": RIGHT_ANSWER, "instruction": HOW_TO_CHOOSE}
_HEADINGS = {**LABEL_NAMES, **{field: (heading,) for field, heading in _OUR_OWN.items()}}
_ABOUT_THE_ITEM = listed(
    """category, group, system, reference, expect, end, index, row, target, question, answer, column 1, conversation,
    context, requires, evidence, answer recorded, f1, turn"""
) + tuple(name for field, names in PAIR_NAMES.items() if field != "winner" for name in names)
SHOWN_ON_SHEETS = ("conversation", "context", "reference", "requires")
OR, AND = "\nor: ", "\nand: "
"""What a sheet puts between references, and between required parts."""
_NO_RATER = (*_ABOUT_THE_ITEM, "judge", "majority", "consensus", "final", "mean")
_SYSTEMS = (*NAMES["system"], "model", "model name")


@dataclass(frozen=True)
class LabelColumn:
    """A column of labels. In a wide table its heading names the rater, or the axis."""

    heading: str
    rater: str | None = None
    axis: str | None = None
    excerpt: str | None = None
    """The heading of the column that has this one's excerpts, if it has its own."""


@dataclass(frozen=True)
class LabelLayout:
    fields: dict[str, str]
    """The heading of each field that the file has."""
    columns: list[LabelColumn]
    notes: list[str] = field(default_factory=list)
    is_sheet: bool = False

    @property
    def shows_sides(self) -> bool:
        """Whether it is a sheet of pairs, whose rater saw a left answer and a right one."""
        return {"left", "right"} <= self.fields.keys() or "instruction" in self.fields

    def cell(self, row: Row, name: str) -> Any:
        return row.cells.get(self.fields[name]) if name in self.fields else None


def find_layout(
    table: Table,
    path: Path,
    axes: Sequence[str],
    rater: str | None,
    *,
    for_axis: bool,
    mapped: Mapping[str, str],
    scores: Collection[str] = (),
    words: Vocabulary = ON_ANSWERS,
) -> LabelLayout:
    """With `for_axis`, the labels that name no axis are on one, and so may be numbers.

    `scores` are the headings that the runs' own scores were read from.
    """
    field_names = _HEADINGS | {"label": words.headings, "rater": words.raters}
    headings = {fold(heading): heading for heading in reversed(table.columns) if heading not in mapped.values()}
    fields = {name: found[0] for name, names in field_names.items() if (found := _named(headings, names))}
    fields = {name: heading for name, heading in (fields | dict(mapped)).items() if heading}
    if "target" in fields and not _mostly(table, fields["target"], lambda cell: fold(str(cell)) in TARGETS):
        del fields["target"]  # Many tools call the reference that.
    systems = [heading for heading in _named(headings, _SYSTEMS) if not _mostly(table, heading, words.is_label)]
    if systems and "run" not in fields and "run" not in mapped:
        fields["system"] = systems[0]
    if "key" not in fields:
        fields.pop("given", None)
    is_sheet = bool({"criterion", "instruction"} & fields.keys()) or (
        "key" in fields and any(rubric_heading(name) in table.columns for name in table.columns)
    )
    if is_sheet:  # It shows what was labelled.
        fields |= {name: headings[name] for name in SHOWN_ON_SHEETS if name in headings}
    if not {"id", "key", "question"} & fields.keys():
        raise _missing(table, path, "which item a label is for")
    named = {fold(axis): axis for axis in axes}
    if "rater" in fields or rater:  # An axis may have a name that means a label, or a column of ours.
        fields = {
            name: heading
            for name, heading in fields.items()
            if name != "label" or name in mapped or fold(heading) not in named
        }
    known = {heading for names in (*field_names.values(), _NO_RATER) for heading in _named(headings, names)}
    beside = {heading(name) for name in table.columns for heading in (excerpt_heading, rubric_heading)}
    taken = {*beside, *mapped.values(), *_outer(mapped.values()), fields.get("system")}
    free = [name for name in table.columns if name not in taken and not name.startswith("column ")]
    others = [name for name in free if name not in known or (fold(name) in named and name not in fields.values())]
    worded = [heading for heading in others if _mostly(table, heading, words.is_label)]
    numeric = [heading for heading in others if _mostly(table, heading, is_number)]
    graded = [heading for heading in others if fold(heading) in named or rubric_heading(heading) in table.columns]
    of_judges = [name for name in free if fold(name) in ("score", *map(fold, scores)) and name not in graded]
    unnamed = [name for name in others if name in (*worded, *(numeric if for_axis else ())) and name not in graded]
    if "label" not in mapped:
        exact = [name for name in _named(headings, words.headings) if name not in graded]
        exact = [name for name in exact if name == fields.get("label") or _mostly(table, name, words.is_label)]
        _settle_label(fields, exact, unnamed, of_judges, rater, path)
    if "label" in fields or set(unnamed) - set(of_judges):
        others = [name for name in others if name not in of_judges]
        worded = [name for name in worded if name not in of_judges]
    if ("rater" in fields or (rater and len(worded) > 1)) and "axis" not in fields:
        # Beside a column of labels, one of numbers may as well be the seconds that were taken.
        unknown = worded if "label" in fields else [*worded, *numeric]
        graded = [heading for heading in others if heading in (*graded, *unknown)]
    if graded or mapped.get("label") or ("label" in fields and (rater or "rater" in fields)):
        columns = [LabelColumn(heading, axis=heading, excerpt=_own_excerpt(table, heading)) for heading in graded]
        main = [LabelColumn(fields["label"])] if "label" in fields else []
        return LabelLayout(fields, [*main, *columns], is_sheet=is_sheet)
    for heading, axis in product(worded if not for_axis else (), named):
        if f" {axis} " in f" {fold(heading)} ":
            cause = f"the column {quoted(heading)} could be a rater, or labels on {named[axis]}."
            raise InputError(cause, file=path, fix="Give the file a rater column, and a column named after each axis.")
    may_be_grades = "axis" in fields or for_axis
    raters = [heading for heading in others if heading in worded or (may_be_grades and heading in numeric)]
    layout = _wide(fields, raters, rater)
    if not layout.columns:
        raise _missing(table, path, "the labels")
    return layout


def _settle_label(
    fields: dict[str, str], exact: list[str], unnamed: list[str], of_judges: list[str], rater: str | None, path: Path
) -> None:
    """Chooses among the columns that could be the labels: those with an `exact` name for them, and `unnamed` ones.

    People often add a column to a copy of the results, so the judge's is taken only where there is no other.
    """
    judged = [name for name in (*exact, *unnamed) if name in of_judges]
    exact, unnamed = ([name for name in names if name not in judged] for names in (exact, unnamed))
    has_raters = "rater" in fields
    if exact:
        fields["label"] = exact[0]
        if has_raters or len(unnamed) != 1 or "label" in fold(exact[0]):
            return
    elif not (judged and unnamed):
        return
    people = ("human", fold(rater or ""), fold(path.stem))
    are_raters = fold(unnamed[0]) in people if len(unnamed) == 1 else not rater
    if are_raters and not has_raters:
        fields.pop("label", None)
        return
    rivals = [*exact, *unnamed, *judged]
    cause = f"{listing(rivals)} could each hold people's labels."
    cause += f" But {judged[0]} may be the judge's own column." if judged else ""
    options = " or ".join(shell_words("--map", f"label={name}") for name in (*exact, *unnamed))
    raise InputError(cause, file=path, fix=f"Name the one that does: add {options}")


def _outer(paths: Iterable[str]) -> set[str]:
    """The columns that these dotted paths lead into."""
    return {path.partition(".")[0] for path in paths}


def rubric_heading(axis: str) -> str:
    return f"{axis}: rubric"


def excerpt_heading(axis: str) -> str:
    return f"{axis}: excerpt"


def _own_excerpt(table: Table, heading: str) -> str | None:
    return excerpt_heading(heading) if excerpt_heading(heading) in table.columns else None


def left_unread(table: Table, layout: LabelLayout, words: Vocabulary = ON_ANSWERS) -> list[str]:
    """Notes on all that might have been meant as a label, and is not read as one."""
    used = {*layout.fields.values(), *(column.heading for column in layout.columns)}
    used |= _outer(used)
    used |= {heading(column.heading) for column in layout.columns for heading in (excerpt_heading, rubric_heading)}
    if layout.fields.get("label") not in [column.heading for column in layout.columns] and not layout.notes:
        used.discard(layout.fields.get("label", ""))
    unread = []
    for heading in table.columns:
        if heading not in used and fold(heading) not in _ABOUT_THE_ITEM and _mostly(table, heading, _is_short):
            cells = dict.fromkeys(
                quoted(cell, 20) for row in table.rows if not is_blank(cell := row.cells.get(heading))
            )
            more = ", …" if len(cells) > 3 else ""
            unread.append(f"{heading} ({', '.join(list(cells)[:3])}{more})")
    silent = Counter(
        quoted(cell, 20)
        for column in layout.columns
        for row in table.rows
        if not is_blank(cell := row.cells.get(column.heading)) and words.says_nothing(cell)
    )
    notes = []
    if unread:
        noun = "column" if len(unread) == 1 else "columns"
        how = "To read one as an axis, declare it in judges.toml." if "rater" in layout.fields else ""
        how = how or f"A rater's column holds {', '.join(words.labels)}."
        notes.append(f"Left out the {noun} {listing(unread, 12)}. {how}")
    if silent:
        notes.append(f"Left out {count(silent.total(), 'cell')} with no label: {listing(list(silent))}.")
    return notes


def _is_short(cell: Any) -> bool:
    return len(str(cell)) <= 30


def _wide(fields: dict[str, str], raters: list[str], rater: str | None) -> LabelLayout:
    summary = fields.get("label")
    if not raters or (len(raters) == 1 and "label" in fold(summary or "")):
        return LabelLayout(fields, [LabelColumn(summary)] if summary else [])
    if len(raters) == 1 and (rater or "rater" in fields):
        return LabelLayout(fields, [LabelColumn(raters[0])])
    notes = [f"Each of these columns is a rater: {listing(raters)}."]
    if summary:
        notes.append(f"The column {quoted(summary)} was left out: it sums up the raters, and is not one of them.")
    return LabelLayout(fields, [LabelColumn(heading, rater=heading) for heading in raters], notes)


def _named(headings: dict[str, str], words: Sequence[str]) -> list[str]:
    return [headings[word] for word in words if word in headings]


def _mostly(table: Table, heading: str, holds: Callable[[Any], bool]) -> bool:
    """Whether half of the filled cells pass. A few mistyped ones should be reported, not hide their column."""
    cells = [cell for row in table.rows if not is_blank(cell := row.cells.get(heading))]
    return 2 * sum(map(holds, cells)) >= len(cells) > 0


def _missing(table: Table, path: Path, what: str) -> InputError:
    return InputError(
        f"no column says {what}; it has {listing([quoted(heading, 30) for heading in table.columns], 8) or 'none'}.",
        file=path,
        fix="Use the columns id, rater and label; or id, and a column of labels for each rater. "
        "To name other columns, add as in: --map id=ticket --map rater=who --map label=ok",
    )
