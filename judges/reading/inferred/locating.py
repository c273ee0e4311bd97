"""Finds the items in a JSON document, wherever they are nested and however they are grouped."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from os.path import commonprefix
from pathlib import Path
from typing import Any, NamedTuple

from judges.advice import Advice, UnsettledError
from judges.errors import InputError
from judges.files import Document, Row, Table, fold
from judges.files.documents import table_of
from judges.formats.records.columns import PARENT, flatten, spread
from judges.formats.records.names import CORE, NAMES, is_named, listed
from judges.formats.records.tools import frame_rows
from judges.reading.inferred.identity import field_of_title
from judges.wording import count

Trail = tuple[str | int, ...]
"""The keys and positions that lead to a place in a document."""

_LISTINGS = listed("all, by, per, results, details, detailed, items, failures, failed, errors, wrong, incorrect")
"""Under a key with such a word, items may stand for the second time."""


class _Worth(NamedTuple):
    """How much some records look like a run's items. The greater of two is the likelier."""

    has_judged_answers: bool
    main_fields: int


@dataclass(frozen=True, eq=False)
class _Records:
    """One list of records, or one object of records by id."""

    trail: Trail
    entries: dict[str | int, dict[str, Any]]
    inherited: dict[str, Any]

    @cached_property
    def paths(self) -> frozenset[str]:
        return frozenset(path for entry in spread(list(self.entries.values()), 20) for path, _ in flatten(entry))

    @cached_property
    def fields(self) -> frozenset[str]:
        found = {name for name in NAMES for path in self.paths if is_named(path, name)}
        return frozenset("score" if name == "votes" else name for name in found)

    @property
    def worth(self) -> _Worth:
        return _Worth({"score", "answer"} <= self.fields, len(self.fields.intersection(CORE)))

    @property
    def holds_items(self) -> bool:
        if {"role", "content"} <= self.paths and "score" not in self.fields:
            return False  # The turns of a chat.
        pairs = ({"system", "score"}, {"id", "axes"}, {"id", "reason"})
        are_questions = all(any(is_named(key, "question") for key in entry) for entry in self.entries.values())
        if self.worth.main_fields >= 2 or are_questions or any(pair <= self.fields for pair in pairs):
            return True
        is_by_id = isinstance(next(iter(self.entries)), str) and field_of_title(_dotted(self.trail[-1:])) != "category"
        is_numbered = all(any(map(str.isdigit, str(key))) for key in self.entries)
        is_item = "answer" in self.fields or ("score" in self.fields and is_numbered)
        return is_by_id and is_item and "count" not in self.fields

    def signatures(self, fields: Sequence[str] = (*CORE, "system", "seed", "judge")) -> set[str]:
        return {
            repr(sorted((path, str(value)) for path, value in entry.items() if is_named(path, *fields)) or key)
            for key, entry in self.entries.items()
        }


@dataclass(frozen=True)
class Located:
    table: Table | None
    header: dict[str, Any] = field(default_factory=dict)
    """All that the document holds beside its items."""
    path: str = ""
    trails: dict[int, Trail] = field(default_factory=dict)
    """Where each row's list stands, by the identity of the row's cells."""
    document: Any = None

    def around(self, own: set[Trail]) -> Iterator[dict[str, Any]]:
        """The objects that hold these lists and no others, without the lists, from the inside out."""
        others = set(self.trails.values()) - own
        shared = tuple(commonprefix(list(own)))  # noqa: RUF071 (these are no file paths)
        for depth in range(len(shared), 0, -1):
            if all(trail[:depth] != shared[:depth] for trail in others):
                yield _without(_at(self.document, shared[:depth]), {trail[depth:] for trail in own})


def locate(document: Document, file: Path, wanted: str | None = None) -> Located:
    """`wanted` is the path of `--map items=PATH`, in which `*` stands for any key."""
    if isinstance(document, Table):
        return Located(document)
    document = _by_rows(document)
    notes: list[str] = []
    if wanted:
        found = lists = list(_follow(document, wanted.replace("[]", ".*").strip(".").split("."), (), {}))
        if not lists:
            raise InputError(f"there is no list of objects at {wanted}.", file=file, fix="Check --map items=PATH.")
    else:
        found = _search(document, (), {})
        if isinstance(document, dict) and _is_one_item(_Records((), {0: document}, {}), found):
            return Located(Table([], [Row("item 1", document)], typed=True))
        if not found and isinstance(document, dict):
            return Located(None, document)
        if not found:
            return Located(table_of([(f"item {n}", entry) for n, entry in enumerate(document, start=1)], file))
        lists, notes = _main_family(found, file)
    kept = _listed_once(lists)
    if repeated := _size(lists) - _size(kept):
        notes.append(f"{count(repeated, 'item')} listed twice, counted once.")
    steps = _steps(kept)
    rows = [(row, records.trail) for records in kept for row in _rows(records, steps, document, file)]
    header = _without(document, {records.trail for records in found})
    table = Table([], [row for row, _ in rows], notes, typed=True)
    return Located(table, header, ".".join(steps), {id(row.cells): trail for row, trail in rows}, document)


def lists_in(node: Any, path: str = "") -> Iterator[str]:
    """The paths of the lists of objects in a document, for when no name shows which of them has the items."""
    if isinstance(node, list) and node and all(isinstance(entry, dict) for entry in node):
        yield path
    elif isinstance(node, dict):
        for key, child in node.items():
            yield from lists_in(child, f"{path}.{key}" if path else key)


def _is_one_item(whole: _Records, inner: list[_Records]) -> bool:
    if any(len(records.entries) > 1 and "question" in records.fields for records in inner):
        return False
    is_named_so = whole.holds_items and bool(whole.fields & {"question", "answer", "id"})
    return is_named_so and all(whole.worth > records.worth for records in inner)


def _by_rows(document: dict[str, Any] | list[Any]) -> dict[str, Any] | list[Any]:
    """Turns verdicts by id, or a table saved column by column as pandas does, into records."""
    if not isinstance(document, dict):
        return document
    if len(document) > 2 and all(cell in (0, 1, None) and any(map(str.isdigit, key)) for key, cell in document.items()):
        return [{"id": key, "score": cell} for key, cell in document.items()]
    is_split = all(isinstance(document.get(key), list) for key in ("columns", "data"))
    if not is_split and sum(is_named(name, *CORE) for name in document) < 2:
        return document
    rows = list(frame_rows(document) or ())
    # Lists of records that happen to be equally long are no columns.
    return rows if rows and (is_split or not all(isinstance(cell, dict) for cell in rows[0].values())) else document


def _children(node: Any) -> dict[Any, Any]:
    if isinstance(node, list):
        return dict(enumerate(node))
    return node if isinstance(node, dict) else {}


def _at(node: Any, trail: Trail) -> Any:
    return _at(node[trail[0]], trail[1:]) if trail else node


def _dotted(trail: Trail) -> str:
    return ".".join(map(str, trail))


def _records(node: Any, trail: Trail, inherited: dict[str, Any]) -> _Records | None:
    children = _children(node)
    entries = {key: child for key, child in children.items() if isinstance(child, dict)}
    if isinstance(node, dict):
        shapes = [frozenset(entry) for entry in spread(list(entries.values()), 20)]
        if len(entries) < max(2, len(children)) or not all(_alike(shape, shapes[0]) for shape in shapes):
            return None
    return _Records(trail, entries, inherited) if entries else None


def _alike(a: frozenset[str], b: frozenset[str]) -> bool:
    return len(a & b) >= 0.6 * min(len(a), len(b)) and len(a & b) >= 0.4 * max(len(a), len(b))


def _passed_down(node: Any, trail: Trail, inherited: dict[str, Any]) -> dict[str, Any]:
    """What a conversation's record says of all its items. The document's own fields are settings instead."""
    if not trail or not isinstance(node, dict):
        return inherited
    return inherited | {key: value for key, value in node.items() if not isinstance(value, dict | list)}


def _search(node: Any, trail: Trail, inherited: dict[str, Any]) -> list[_Records]:
    records = _records(node, trail, inherited)
    if records and records.holds_items:
        nested = [inner for entry in spread(list(records.entries.values()), 5) for inner in _inside(entry, trail, {})]
        if all(records.worth >= inner.worth for inner in nested):
            return [records]
    return _inside(node, trail, inherited)


def _inside(node: Any, trail: Trail, inherited: dict[str, Any]) -> list[_Records]:
    passed = _passed_down(node, trail, inherited)
    children = ((key, child) for key, child in _children(node).items() if isinstance(child, dict | list))
    return [records for key, child in children for records in _search(child, (*trail, key), passed)]


def _follow(node: Any, steps: list[str], trail: Trail, inherited: dict[str, Any]) -> Iterator[_Records]:
    if not steps:
        yield from filter(None, [_records(node, trail, inherited)])
        return
    for key, child in _children(node).items():
        if steps[0] in ("*", str(key)):
            yield from _follow(child, steps[1:], (*trail, key), _passed_down(node, trail, inherited))


def _main_family(lists: list[_Records], file: Path) -> tuple[list[_Records], list[str]]:
    """Groups the lists whose records are alike into families, and returns the one that holds the items, with notes.

    If another family has answers too, and does not merely repeat some of these items, the user is asked.
    """
    families: list[list[_Records]] = []
    texts = {"question", "answer", "reference"}
    for records in lists:
        alike = (
            f for f in families if _alike(f[0].paths, records.paths) and not (f[0].fields ^ records.fields) & texts
        )
        if family := next(alike, None):
            family.append(records)
        else:
            families.append([records])

    def likelihood(family: list[_Records]) -> tuple[bool, bool, int, _Worth]:
        first = family[0]
        return first.worth.has_judged_answers, "question" in first.fields, _size(family), first.worth

    main, *others = sorted(families, key=likelihood, reverse=True)
    for other in others:
        is_rival = "answer" in other[0].fields or ("score" in other[0].fields and other[0].worth >= main[0].worth)
        if is_rival and not _is_selection(other, main):
            advice = [
                Advice({"items": ".".join(_steps(family))}, hint=f"reads {count(_size(family), 'row')}")
                for family in (main, other)
            ]
            raise UnsettledError("more than one list could hold the items.", advice, file=file)
    return main, [f"Not read: {'.'.join(_steps(one))} ({count(_size(one), 'entry', 'entries')})." for one in others]


def _size(family: list[_Records]) -> int:
    return sum(len(records.entries) for records in family)


def _is_selection(some: list[_Records], every: list[_Records]) -> bool:
    def keys(family: list[_Records], name: str) -> set[str]:
        return {signature for records in family for signature in records.signatures([name])}

    return any(keys(some, name) < keys(every, name) for name in {"id", "question"} & some[0].fields & every[0].fields)


def _listed_once(lists: list[_Records], depth: int = 0) -> list[_Records]:
    """Drops each branch of the document whose items all stand in its larger neighbours too."""
    if len(lists) < 2:
        return lists
    branches: dict[str | int, list[_Records]] = {}
    for records in lists:
        branches.setdefault(records.trail[depth], []).append(records)
    branches = {step: _listed_once(own, depth + 1) for step, own in branches.items()}
    # Two systems, seeds or conversations may well agree on every item, so the names must speak of a listing.
    if len(branches) > 1 and any(word in _LISTINGS for step in branches for word in fold(str(step)).split()):
        contents = {step: {one for records in own for one in records.signatures()} for step, own in branches.items()}
        seen: set[str] = set()
        for step in sorted(contents, key=lambda step: (-len(contents[step]), len(branches[step]))):
            if contents[step] <= seen:
                del branches[step]
            seen |= contents[step]
    return [records for own in branches.values() for records in own]


def _rows(records: _Records, steps: list[str], document: Any, file: Path) -> Iterator[Row]:
    """The records, with the keys that they stood under."""
    children = _children(_at(document, records.trail))
    if len(children) > len(records.entries):
        table_of([(_place(records, key), entry) for key, entry in children.items()], file)  # It names the stray one.
    keys = (key for key, step in zip(records.trail, steps, strict=False) if step == "*")
    around: dict[str, Any] = dict(zip(("@key", "@key2"), keys, strict=False))
    if records.inherited:
        around[PARENT] = records.inherited
    for key, entry in records.entries.items():
        yield Row(_place(records, key), entry | around | ({"@id": key} if isinstance(key, str) else {}))


def _place(records: _Records, key: str | int) -> str:
    entry = f"item {key + 1}" if isinstance(key, int) else f'item "{key}"'
    return f"{entry} of {_dotted(records.trail)}" if records.trail else entry


def _steps(lists: list[_Records]) -> list[str]:
    levels = zip(*(records.trail for records in lists), strict=False)
    return [str(level[0]) if len(set(level)) == 1 else "*" for level in levels]


def _without(node: Any, trails: set[Trail]) -> dict[str, Any]:
    if not isinstance(node, dict) or () in trails:
        return {}
    inner: dict[str | int, set[Trail]] = {}
    for trail in trails:
        inner.setdefault(trail[0], set()).add(trail[1:])
    return {key: _without(value, inner[key]) if key in inner else value for key, value in node.items()}
