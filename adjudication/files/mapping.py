"""Opens a label file by the mapping that the user gives, or that `judges.toml` remembers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from adjudication.files.layout import find_layout
from adjudication.files.tools import labels_of_tool
from judges.errors import InputError
from judges.files import Row, Table, read_table
from judges.formats import ReadOptions
from judges.formats.records.columns import Column, Columns
from judges.formats.records.names import LABEL_NAMES, MAPPABLE
from judges.reading import Loader
from judges.reading.asking import summarise_columns
from judges.reading.declared import declared_axes
from judges.reading.mapped import MappedFile
from judges.reading.saved import in_force, noting, saved_for, with_its_columns, with_saved
from judges.runs.saved import SavedMapping
from judges.wording import listing, quoted

OF_LABELS_ALONE = frozenset(LABEL_NAMES) - frozenset(MAPPABLE)


@dataclass(frozen=True)
class LabelTable:
    table: Table
    mapped: dict[str, str]
    """The heading of each mapped field; "" for one that is left out."""
    saved: SavedMapping | None = None
    notes: Sequence[str] = ()
    """Those of the table's notes that are about saved mappings."""
    as_typed: Column | None = None
    """The mapped labels, before `--verdicts` gave their words a meaning."""


def open_labels(options: ReadOptions) -> LabelTable:
    """A mapped field that a run has too applies only if the file has its path."""
    path, frame = options.file, options.frame
    table = frame.table() if frame else read_table(path, ragged=True, encoding=options.encoding, repeats=True)
    if of_tool := labels_of_tool(table, path):
        return LabelTable(of_tool, {})
    # Without a mapped label, --verdicts gives the meaning of a run's words.
    options = options if "label" in options.mapping else replace(options, verdicts={})
    if saved := saved_for(table, path):
        if saved.encoding and not options.encoding and not frame:
            table = read_table(path, ragged=True, encoding=saved.encoding, repeats=True)
        verdicts = (
            {**saved.scores_of_words, **options.verdicts} if OF_LABELS_ALONE & saved.map.keys() else options.verdicts
        )
        notes = in_force(saved, options, LABEL_NAMES).notes
        options = replace(with_saved(options, saved, LABEL_NAMES), verdicts=verdicts)
    else:
        notes = _passed_over(table, options)
    table.notes.extend(notes)
    wanted = {field: at for field, at in options.mapping.items() if field in LABEL_NAMES}
    columns = Columns(table) if wanted else Columns(Table([], []))
    found = {field: column for field, at in wanted.items() if at and (column := columns.at(at))}
    if absent := [field for field in wanted.keys() & OF_LABELS_ALONE if wanted[field] and field not in found]:
        cause = f"has no column {quoted(wanted[absent[0]])} to read as the {absent[0]}."
        raise InputError("\n".join([cause, *notes]), file=path, fix=f"Its columns are {listing(table.columns, 20)}.")
    if as_typed := found.get("label"):
        found["label"] = as_typed.translated(options.verdicts)
    rows = [
        Row(row.place, row.cells | {column.path: column.values[index] for column in found.values()})
        for index, row in enumerate(table.rows)
    ]
    headings = list(dict.fromkeys([*table.columns, *(column.path for column in found.values())]))
    left_out = {field: "" for field, at in wanted.items() if not at and field in OF_LABELS_ALONE}
    mapped = {field: column.path for field, column in found.items()} | left_out
    return LabelTable(replace(table, columns=headings, rows=rows), mapped, saved, notes, as_typed)


def _passed_over(table: Table, options: ReadOptions) -> list[str]:
    """Notes on the mappings of labels that would apply but for some further columns."""
    return [
        f"The mapping {saved.name} in judges.toml is not used, as this file also has {listing(further)}. "
        f"To read it in that way, add {' '.join(saved.flags)}"
        for saved, further in with_its_columns(table, options.file)
        if OF_LABELS_ALONE & (saved.map.keys() - options.mapping.keys())
    ]


def fields_for_labels(paths: list[Path], mapping: Mapping[str, str], encoding: str | None) -> list[str]:
    """The mapped fields that these label files answer for, so that no run need have them."""
    shared = {field: at for field, at in mapping.items() if field in LABEL_NAMES and field not in OF_LABELS_ALONE}
    found = [
        field for path in paths if shared for field in open_labels(ReadOptions(path, shared, encoding=encoding)).mapped
    ]
    return [field for field in mapping if paths and (field in OF_LABELS_ALONE or field in found)]


def is_label_file(path: Path, loader: Loader) -> bool:
    if OF_LABELS_ALONE & loader.mapping.keys():
        return True
    try:
        opened = open_labels(ReadOptions(path, encoding=loader.encoding))
    except InputError:
        return False
    columns = Columns(opened.table)
    is_rated = OF_LABELS_ALONE & opened.mapped.keys() or any(map(columns.at, LABEL_NAMES["rater"]))
    return bool(is_rated) and "score" not in loader.mapping


def mapped_labels(path: Path, loader: Loader) -> MappedFile:
    opened = open_labels(ReadOptions(path, loader.mapping, verdicts=loader.verdicts, encoding=loader.encoding))
    if unused := [field for field, at in loader.mapping.items() if at and field not in opened.mapped]:
        cause = f"--map {unused[0]} names no column of it, or no field of a label."
        raise InputError(cause, file=path, fix=f"The fields of labels are {', '.join(LABEL_NAMES)}.")
    axes = [axis.name for axis in declared_axes()]
    with noting(opened.notes):
        layout = find_layout(opened.table, path, axes, None, for_axis=False, mapped=opened.mapped)
    columns = summarise_columns(Columns(opened.table), layout.fields)
    own = {
        one.heading: f"labels on {one.axis}" if one.axis else f"labels by {one.rater}"
        for one in layout.columns
        if one.axis or one.rater
    }
    for column in columns:
        column.read_as = own.get(column.path, column.read_as)
        if opened.as_typed and opened.as_typed.present and column.path == opened.as_typed.path:
            column.example = quoted(opened.as_typed.present[0], 40)
    return MappedFile(
        file=str(path),
        format="labels",
        rows=len(opened.table.rows),
        mapping=layout.fields,
        columns=columns,
        saved=opened.saved.name if opened.saved else None,
        notes=[*opened.table.notes, *layout.notes],
    )
