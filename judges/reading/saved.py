"""Mappings that `judges.toml` remembers, each for every file of one shape."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import chain, count
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from judges.errors import InputError
from judges.files import Document, Table, fold
from judges.files.documents import open_document
from judges.files.settings import SETTINGS, read_settings, write_setting
from judges.formats import ReadOptions, export, native
from judges.formats.format import run_name_for
from judges.formats.records.names import CORE, LABEL_NAMES, MAPPABLE, is_named
from judges.reading.inferred.locating import locate
from judges.runs.saved import SavedMapping


@dataclass(frozen=True)
class Saving:
    saved: SavedMapping
    replaced: SavedMapping | None
    """What stood under its name before."""


def saved_mappings() -> list[SavedMapping]:
    return [_checked(name, table) for name, table in read_settings("mappings").items()]


def save_mapping(options: ReadOptions, *, drop_reasoning: bool) -> Saving:
    """Remembers the options for files of this one's shape, on top of any that were remembered for it."""
    document, _ = open_document(options.file, options.encoding, ragged=True)
    if is_our_own(document):
        raise InputError("was written by judges, and needs no mapping.", file=options.file, fix="Give no options.")
    before = saved_for(document, options.file)
    if before:
        options = with_saved(options, before, (*MAPPABLE, *LABEL_NAMES))
    columns = _shape(document, options.file, options.mapping.get("items"))
    replaced = before if before and set(map(fold, before.columns)) == set(map(fold, columns)) else None
    saved = SavedMapping(
        name=replaced.name if replaced else _new_name(options.file),
        columns=replaced.columns if replaced else columns,
        map=dict(options.mapping),
        scale=options.scale,
        verdicts={word: "" if score is None else score for word, score in options.verdicts.items()},
        format=options.format,
        encoding=options.encoding or (before.encoding if before else None),
        reference=options.reference or (before.reference if before else None),
        drop_reasoning=drop_reasoning or bool(before and before.drop_reasoning),
    )
    table = saved.model_dump(mode="json", by_alias=True, exclude={"name"}, exclude_defaults=True)
    write_setting("mappings", saved.name, table)
    return Saving(saved, replaced)


def is_our_own(document: Document) -> bool:
    """Whether `judges` wrote it. Such a file has our own names and scores on 0 to 1, so no mapping applies."""
    return native.recognises(document) or export.recognises(document)


def saved_for(document: Document, file: Path) -> SavedMapping | None:
    """The mapping that fits the file most closely.

    The file must have all the mapping's columns, and no further one that is named like a main field.
    """
    fitting = [saved for saved, further in with_its_columns(document, file) if not further]
    return max(fitting, key=lambda saved: len(saved.columns), default=None)


def with_its_columns(document: Document, file: Path) -> Iterator[tuple[SavedMapping, list[str]]]:
    """The mappings whose columns the file has, each with the file's further columns under a main field's name."""
    if is_our_own(document):
        return
    for saved in saved_mappings():
        columns = {fold(name): name for row in _rows(document, file, saved.map.get("items")) for name in row}
        wanted = set(map(fold, saved.columns))
        if wanted <= columns.keys():
            yield saved, [name for folded, name in columns.items() if folded not in wanted and is_named(folded, *CORE)]


@contextmanager
def noting(notes: Sequence[str]) -> Iterator[None]:
    """Adds the notes to any error inside it, since a saved mapping that the user has forgotten may be the cause."""
    try:
        yield
    except InputError as error:
        error.cause = "\n".join([error.cause, *notes])
        raise


def _shape(document: Document, file: Path, items: str | None) -> list[str]:
    """The columns that all its rows have, and any of a main field's name."""
    rows = _rows(document, file, items)
    names = dict.fromkeys(name for row in rows for name in row if not name.startswith("@"))
    # The first and last lines of JSON Lines may be settings and totals.
    body = rows[1:-1] or rows
    return [name for name in names if is_named(name, *CORE) or all(name in row for row in body)]


def in_force(saved: SavedMapping, options: ReadOptions, fields: Collection[str] = MAPPABLE) -> SavedMapping:
    """The part of a saved mapping that the options given now do not override."""
    given = set(options.mapping.values()) - {""}
    kept = {field: path for field, path in saved.map.items() if path not in given and field in fields}
    has_other_score = options.mapping.get("score", saved.map.get("score")) != saved.map.get("score")
    verdicts = {} if has_other_score else saved.verdicts
    rest = {
        "map": {field: path for field, path in kept.items() if field not in options.mapping},
        "scale": None if options.scale or has_other_score else saved.scale,
        "verdicts": {word: score for word, score in verdicts.items() if word not in options.verdicts},
        "format": None if options.format else saved.format,
        "encoding": None if options.encoding else saved.encoding,
        "reference": None if options.reference else saved.reference,
    }
    return saved.model_copy(update=rest)


def with_saved(options: ReadOptions, saved: SavedMapping, fields: Collection[str] = MAPPABLE) -> ReadOptions:
    rest = in_force(saved, options, fields)
    return replace(
        options,
        mapping={**rest.map, **options.mapping},
        scale=options.scale or rest.scale,
        is_scale_saved=rest.scale is not None,
        verdicts={**rest.scores_of_words, **options.verdicts},
        format=options.format or rest.format,
    )


def _new_name(file: Path) -> str:
    taken, stem = read_settings("mappings"), run_name_for(file)
    return next(name for name in chain([stem], (f"{stem}-{n}" for n in count(2))) if name not in taken)


def _rows(document: Document, file: Path, items: str | None) -> list[Iterable[str]]:
    try:
        table = locate(document, file, items).table
    except InputError:
        return []
    if table is None:
        return [] if isinstance(document, Table) else [list(map(str, document))]
    return [row.cells for row in table.rows]


def _checked(name: str, table: Any) -> SavedMapping:
    try:
        saved = SavedMapping.model_validate({**table, "name": name} if isinstance(table, dict) else table)
    except ValidationError as error:
        problem = error.errors()[0]
        place = ".".join(["mappings", name, *map(str, problem["loc"][:2])])
        fix = "Correct it, or delete the table and save it again with judges map."
        raise InputError(
            f"{problem['msg'].removeprefix('Value error, ')}.", file=SETTINGS, place=place, fix=fix
        ) from None
    if strays := saved.map.keys() - {*MAPPABLE, *LABEL_NAMES}:
        fix = f"The fields are {', '.join(dict.fromkeys([*MAPPABLE, *LABEL_NAMES]))}."
        raise InputError(f"{min(strays)} is not a field.", file=SETTINGS, place=f"mappings.{name}.map", fix=fix)
    return saved
