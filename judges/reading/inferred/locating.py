"""Finds the items in a JSON document, wherever they are nested and however they are grouped."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from judges.errors import InputError
from judges.files import Document, Row, Table
from judges.files.documents import table_of
from judges.formats.records.advice import Advice, UnsettledError
from judges.formats.records.columns import PARENT, spread
from judges.formats.records.names import meanings
from judges.formats.records.tools import frame_rows
from judges.reading.inferred.measures import names_a_measure
from judges.reading.inferred.record_lists import CORE, RecordList, Trail, dotted, listed_once
from judges.wording import count


@dataclass(frozen=True)
class Located:
    table: Table | None
    header: dict[str, Any] = field(default_factory=dict)
    """All that the document holds beside its items."""
    path: str = ""


def locate(document: Document, file: Path, wanted: str | None = None) -> Located:
    """`wanted` is the path of `--map items=PATH`, in which `*` stands for any key."""
    if isinstance(document, Table):
        return Located(document)
    document = _by_rows(document)
    if wanted:
        lists = list(_follow(document, wanted.replace("[]", ".*").strip(".").split("."), (), {}))
        if not lists:
            raise InputError(f"there is no list of objects at {wanted}.", file=file, fix="Check --map items=PATH.")
        notes: list[str] = []
    else:
        found = _search(document, (), {})
        whole = RecordList((), {0: document}, {}) if isinstance(document, dict) else None
        if (
            whole
            and not any(len(shelf.entries) > 1 and {"question", "answer"} <= shelf.fields for shelf in found)
            and whole.holds_items
            and whole.fields & {"question", "answer", "id"}
            and all(whole.worth > records.worth for records in found)
        ):
            return Located(Table([], [Row("item 1", whole.entries[0])], typed=True))
        if not found:
            if isinstance(document, dict):
                return Located(None, document)
            return Located(table_of([(f"item {n}", entry) for n, entry in enumerate(document, start=1)], file))
        lists, notes = _main_family(found, file)
    kept = listed_once(lists)
    if repeated := _size(lists) - _size(kept):
        notes.append(f"{count(repeated, 'item')} listed twice, counted once.")
    header = _without(document, {records.trail for records in found} if not wanted else {s.trail for s in lists})
    return Located(Table([], _rows(kept, document, file), notes, typed=True), header, _pattern(kept))


def _by_rows(document: dict[str, Any] | list[Any]) -> dict[str, Any] | list[Any]:
    """Turns verdicts by id, or a table saved column by column as pandas does, into records."""
    if not isinstance(document, dict):
        return document
    if len(document) > 2 and all(cell in (0, 1, None) and re.search(r"\d", key) for key, cell in document.items()):
        return [{"id": key, "score": cell} for key, cell in document.items()]
    is_split = all(isinstance(document.get(key), list) for key in ("columns", "data"))
    if not is_split and sum(bool(CORE & meanings(name).keys()) for name in document) < 2:
        return document
    if (frame := frame_rows(document)) is None:
        return document
    rows = list(frame)
    # Lists of records that happen to be equally long are no columns.
    return rows if is_split or (rows and not all(isinstance(cell, dict) for cell in rows[0].values())) else document


def _children(node: Any) -> dict[Any, Any]:
    return node if isinstance(node, dict) else dict(enumerate(node)) if isinstance(node, list) else {}


def _record_list(node: Any, trail: Trail, inherited: dict[str, Any]) -> RecordList | None:
    children = _children(node)
    entries = {key: child for key, child in children.items() if isinstance(child, dict)}
    if isinstance(node, dict):
        shapes = [set(entry) for entry in spread(list(entries.values()), 20)]
        if len(entries) < max(2, len(children)) or not all(_alike(shape, shapes[0]) for shape in shapes):
            return None
    return RecordList(trail, entries, inherited) if entries else None


def _alike(a: set[str] | frozenset[str], b: set[str] | frozenset[str]) -> bool:
    return len(a & b) >= 0.6 * min(len(a), len(b)) and len(a & b) >= 0.4 * max(len(a), len(b))


def _passed_down(node: Any, trail: Trail, inherited: dict[str, Any]) -> dict[str, Any]:
    """What a conversation's record says of all its items. The document's own fields are settings instead."""
    if not trail or not isinstance(node, dict):
        return inherited
    return inherited | {key: value for key, value in node.items() if not isinstance(value, dict | list)}


def _search(node: Any, trail: Trail, inherited: dict[str, Any]) -> list[RecordList]:
    records = _record_list(node, trail, inherited)
    if records and records.holds_items:
        nested = [inner for entry in spread(list(records.entries.values()), 5) for inner in _inside(entry, trail, {})]
        if all(records.worth >= inner.worth for inner in nested):
            return [records]
    return _inside(node, trail, inherited)


def _inside(node: Any, trail: Trail, inherited: dict[str, Any]) -> list[RecordList]:
    passed = _passed_down(node, trail, inherited)
    children = ((key, child) for key, child in _children(node).items() if isinstance(child, dict | list))
    return [records for key, child in children for records in _search(child, (*trail, key), passed)]


def _follow(node: Any, steps: list[str], trail: Trail, inherited: dict[str, Any]) -> Iterator[RecordList]:
    if not steps:
        yield from filter(None, [_record_list(node, trail, inherited)])
        return
    for key, child in _children(node).items():
        if steps[0] in ("*", str(key)):
            yield from _follow(child, steps[1:], (*trail, key), _passed_down(node, trail, inherited))


def _main_family(lists: list[RecordList], file: Path) -> tuple[list[RecordList], list[str]]:
    """Lists of alike records are one family. Another family with verdicts must only repeat the main one's items."""
    families: list[list[RecordList]] = []
    for records in lists:
        family = next((f for f in families if _alike(f[0].paths, records.paths) and _same_texts(f[0], records)), None)
        families.append([records]) if family is None else family.append(records)
    families.sort(key=lambda f: ("score" in f[0].fields, f[0].worth[0], _size(f), f[0].worth), reverse=True)
    main, *others = families
    for other in others:
        is_rival = "score" in other[0].fields and (other[0].worth >= main[0].worth or other[0].worth[0])
        is_tally = "count" in other[0].fields and not other[0].fields & {"question", "id"}
        is_fuller = (
            _size(other) > _size(main) and "answer" in other[0].fields and any(map(names_a_measure, other[0].paths))
        )
        if is_fuller or (is_rival and not is_tally and not _is_selection(other, main)):
            advice = [
                Advice({"items": _pattern(family)}, hint=count(_size(family), "entry", "entries"))
                for family in (main, other)
            ]
            raise UnsettledError("more than one list could hold the items.", advice, file=file)
    return main, [f"Not read: {_pattern(other)} ({count(_size(other), 'entry', 'entries')})." for other in others]


def _same_texts(a: RecordList, b: RecordList) -> bool:
    texts = {"question", "answer", "reference"}
    return a.fields & texts == b.fields & texts


def _size(family: list[RecordList]) -> int:
    return sum(len(records.entries) for records in family)


def _is_selection(some: list[RecordList], every: list[RecordList]) -> bool:
    def keys(family: list[RecordList], name: str) -> set[str]:
        return {signature for records in family for signature in records.signatures(frozenset({name}))}

    shared = {"id", "question"} & some[0].fields & every[0].fields
    return any(keys(some, name) < keys(every, name) for name in shared)


def _rows(lists: list[RecordList], document: Any, file: Path) -> list[Row]:
    """The records, with the keys that they stood under."""
    varying = [depth for depth, step in enumerate(_steps(lists)) if step == "*"][:2]
    rows = []
    for records in lists:
        _check_whole(records, document, file)
        around: dict[str, Any] = {
            name: records.trail[depth] for name, depth in zip(("@key", "@key2"), varying, strict=False)
        }
        around |= {PARENT: records.inherited} if records.inherited else {}
        for key, entry in records.entries.items():
            rows.append(Row(_place(records, key), entry | around | ({"@id": key} if isinstance(key, str) else {})))
    return rows


def _check_whole(records: RecordList, document: Any, file: Path) -> None:
    node = document
    for step in records.trail:
        node = node[step]
    if len(node) > len(records.entries):
        table_of([(_place(records, key), entry) for key, entry in _children(node).items()], file)


def _place(records: RecordList, key: str | int) -> str:
    entry = f"item {key + 1}" if isinstance(key, int) else f'item "{key}"'
    return f"{entry} of {dotted(records.trail)}" if records.trail else entry


def _steps(lists: list[RecordList]) -> list[str]:
    levels = zip(*(records.trail for records in lists), strict=False)
    return [str(level[0]) if len(set(level)) == 1 else "*" for level in levels]


def _pattern(lists: list[RecordList]) -> str:
    return ".".join(_steps(lists))


def _without(node: Any, trails: set[Trail]) -> dict[str, Any]:
    if not isinstance(node, dict) or () in trails:
        return {}
    inner: dict[str | int, set[Trail]] = {}
    for trail in trails:
        inner.setdefault(trail[0], set()).add(trail[1:])
    return {key: _without(value, inner[key]) if key in inner else value for key, value in node.items()}
