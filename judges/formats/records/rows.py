"""Turns mapped rows into items, and into a run for each system and judge that they hold."""

import hashlib
import re
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import repeat
from operator import attrgetter
from pathlib import Path
from typing import Any, cast, get_args

from judges.advice import Advice, Scale, UnsettledError
from judges.errors import InputError
from judges.files import Row, Table, fold, is_blank
from judges.files.cells import as_count, as_name, as_seed, as_text, as_texts, as_turn, read_score, structured
from judges.files.opening import MAX_ANSWER
from judges.formats.format import ReadOptions
from judges.formats.records.columns import Column, Columns, by_value
from judges.formats.records.conversations import Conversations
from judges.formats.records.fields import (
    Fields,
    Metric,
    as_mapped,
    choose_by_name,
    unread,
)
from judges.formats.records.tags import across_advice, plain_tags, tag_columns, telling_apart, without_thousands
from judges.formats.records.verdicts import RECORDED, missing_votes, read_verdicts
from judges.runs import Expect, Item, JudgeRecord, Run, Source
from judges.runs.item import Origin
from judges.runs.keys import names_of, values_of
from judges.text import words
from judges.wording import count, listing, quoted

_EVEN = 0.6
"""A column is taken for a condition if the average item has at least this share of its values."""


@dataclass(slots=True)
class _Entry:
    place: str
    item: Item
    judge: str | None
    reader: str | None
    variant: str | None
    index: int


def read_records(
    table: Table, paths: Mapping[str, str], options: ReadOptions, items: str = "", metrics: Sequence[Metric] = ()
) -> list[Run]:
    """The runs in a format's records, which stand at `items` in its document.

    `paths` gives each field's dotted path, or "" for none, and `--map` overrides it. The verdict, the answer, the
    reference and the id are never guessed. Other fields that it leaves out are found by name, as in users' metadata.
    Each of the `metrics` is a judge. The headline is `score`, or the metric marked so; there may be none.
    """
    columns = Columns(table)
    chosen = as_mapped(columns, paths) | as_mapped(columns, options.mapping)
    choose_by_name(columns, chosen)
    found = {field: column for field, column in chosen.items() if column}
    if "score" in as_mapped(columns, options.mapping):
        metrics = ()
    fields = Fields(found, unread(columns, chosen), table.notes, metrics)
    table.check_single((column.path for column in found.values()), options.file)
    return with_source(read_runs(columns, fields, options), fields, options.scale, items)


def with_source(runs: list[Run], fields: Fields, scale: Scale | None, items: str) -> list[Run]:
    """Records in each run how it was read."""
    scaled = ["Scores are read on the scale from {:g} to {:g}.".format(*scale)] if scale else []
    for run in runs:
        run.source.mapping = ({"items": items} if items else {}) | fields.paths
        run.source.also_read = {name: one.path for name, one in fields.columns.items() if name not in fields.paths}
        run.source.notes[:0] = [*fields.notes, *scaled]
    return runs


def read_runs(columns: Columns, fields: Fields, options: ReadOptions) -> list[Run]:
    """One run for each system; and for each reader, variant, judge or named key under which its items come again."""
    conversations = Conversations(fields, options.file)
    parts = list(_grouped(_entries(columns, fields, conversations, options), attrgetter("item.system")))
    for setting in ("reader", "variant", "judge"):
        parts = [own for part in parts for own in _split_if_repeated(part, attrgetter(setting))]
    runs = []
    for conditions, part in (own for whole in parts for own in _by_condition(whole, fields, options.keys)):
        try:
            runs.append(_run(part, fields.metrics, options.file))
        except InputError as error:
            raise _pointed_to_conditions(error, part, conditions, fields, options) from None
        runs[-1].source.conditions = conditions
    score = fields.get("score")
    for run in runs:
        run.source.notes += missing_votes(run, score.parts if score else ())
        if conversations.cut_short:
            going_on = count(conversations.cut_short, "conversation goes", "conversations go")
            run.source.notes.append(f"{going_on} on after the last assistant turn. What follows that turn is left out.")
    return runs


def _entries(columns: Columns, fields: Fields, conversations: Conversations, options: ReadOptions) -> Iterator[_Entry]:
    values = _item_values(columns, fields, options)
    settings = (by_value(as_name, fields.values(name, len(columns.rows))) for name in ("judge", "reader", "variant"))
    cells = zip(*values.values(), strict=True)
    ids, rubrics, file = fields.get("id"), fields.get("rubric"), options.file
    for index, (row, own, judge, reader, variant) in enumerate(zip(columns.rows, cells, *settings, strict=True)):
        item = Item(**dict(zip(values, own, strict=True)), origin=Origin(row.cells))
        conversations.complete(item, index, row)
        if rubrics and not item.references and (criteria := _criteria(rubrics.values[index])):
            item.references, item.tags["reference_from"] = criteria, "rubric"
        if ids and not item.id and not item.question:
            raise InputError(
                f"{ids.path} is empty.", file=file, place=row.place, fix="Give the row an id, or delete it."
            )
        yield _Entry(row.place, item, judge, reader, variant, index)


def _item_values(columns: Columns, fields: Fields, options: ReadOptions) -> dict[str, Iterable[Any]]:
    """For each field of an item that the file has, its value in every row."""
    rows, typed, file = columns.rows, columns.typed, options.file
    cells = partial(fields.values, size=len(rows))
    spelling = _spellings(fields.get("category"))
    readers: dict[str, Callable[[Any], object]] = {
        "seed": as_seed,
        "category": lambda cell: spelling.get(as_name(cell)),
        "group": lambda cell: _interned(as_name(cell)),
        "question": lambda cell: _interned(as_turn(cell, "user")),
        "evidence": lambda cell: as_text(cell) or None,
        "system": as_name,
        **dict.fromkeys(("memory", "context"), partial(_passages, typed=typed)),
        **dict.fromkeys(("context_tokens", "history_tokens"), as_count),
    }
    values: dict[str, Iterable[Any]] = {"verdicts": read_verdicts(columns, fields, options)}
    values |= {name: by_value(read, cells(name)) for name, read in readers.items() if fields.get(name)}
    values["id"] = (_interned(name) or "" for name in map(as_name, cells("id")))
    if reference := fields.get("reference"):
        several = fold(reference.path).endswith("s")
        values["references"] = (_alternatives(cell, typed, several) for cell in reference.values)
    if fields.get("requires"):
        values["requires"] = (_alternatives(cell, typed, True) for cell in cells("requires"))
    if answers := fields.get("answer"):
        values["answer"] = map(partial(_answer, answers.path, file), answers.values, rows)
    if fields.get("expect") or fields.get("abstain"):
        values["expect"] = map(_expect, cells("expect"), cells("abstain"), repeat(file), (row.place for row in rows))
    plain = without_thousands(plain_tags(fields), () if typed else columns)
    if plain or fields.get("tags") or fields.get("trap"):
        values["tags"] = map(_tags, cells("tags"), cells("trap"), _filled(plain, len(rows)))
    kept = {name: column for name, column in tag_columns(fields, options.keys).items() if name not in plain}
    if kept:
        values["columns"] = _filled(without_thousands(kept, () if typed else columns), len(rows))
    return values


def _filled(columns: Mapping[str, Column], size: int) -> Iterator[dict[str, Any]]:
    for index in range(size):
        yield {name: cell for name, column in columns.items() if not is_blank(cell := column.values[index])}


def _answer(path: str, file: Path, cell: Any, row: Row) -> str | None:
    answer = as_turn(cell, "assistant")
    if answer and len(answer) > MAX_ANSWER:
        cause = f"the answer has {len(answer):,} characters, and the limit is {MAX_ANSWER:,}."
        raise InputError(cause, file=file, place=row.place, fix="Shorten it, or check --map answer=PATH.")
    return "" if answer is None and path in row.cells else answer


def _interned(text: str | None) -> str | None:
    """Runs of one benchmark repeat these texts, and one copy serves them all."""
    return sys.intern(str(text)) if text else None


def _spellings(categories: Column | None) -> dict[str | None, str]:
    """Categories that differ only in case are one, spelled as they most often are."""
    usual: dict[str, str] = {}
    counted = Counter(filter(None, categories.names if categories else ()))
    ranked = sorted(counted, key=lambda name: (-counted[name], name))
    return {name: usual.setdefault(name.casefold(), re.sub(r"^(\d+)\.0$", r"\1", name)) for name in ranked}


def _alternatives(cell: Any, typed: bool, several: bool) -> list[str]:
    if not typed and isinstance(cell, str):
        listed = structured(cell)
        if isinstance(listed, list) and all(isinstance(entry, str) for entry in listed):
            return as_texts(listed)
        return as_texts(cell.split(" | ") if several else cell)
    return as_texts(cell)


def _criteria(cell: Any) -> list[str]:
    """A rubric as one reference: its criteria must all be met, so they are no alternatives."""
    rubric = structured(cell)
    entries = rubric if isinstance(rubric, list) else [rubric]
    return as_texts(as_text(list(map(_criterion, entries))))


def _criterion(entry: Any) -> Any:
    return entry.get("criterion", entry.get("description", entry)) if isinstance(entry, dict) else entry


def _passages(cell: Any, typed: bool) -> str | None:
    """An empty list says that nothing was there; an empty spreadsheet cell says nothing."""
    if typed:
        return as_text(cell)
    if is_blank(cell):
        return None
    listed = structured(cell)
    return as_text(listed if isinstance(listed, list) else cell)


def _expect(cell: Any, abstain: Any, file: Path, place: str) -> Expect:
    if is_blank(cell):
        try:
            return "abstain" if read_score(abstain) else "answer"
        except ValueError:
            return "answer"
    word = fold(str(cell))
    if word not in get_args(Expect):
        fix = f"Write one of {', '.join(get_args(Expect))}. If the column means something else, add --map expect="
        raise InputError(f"expect is {quoted(cell)}.", file=file, place=place, fix=fix)
    return cast(Expect, word)


def _tags(cell: Any, trap: Any, others: dict[str, Any]) -> dict[str, Any]:
    if cell is None and trap is None:
        return others
    cell = structured(cell)
    if not isinstance(cell, dict):
        named = as_texts(cell) if isinstance(cell, list) else re.split("[,;]", as_text(cell) or "")
        cell = {name.strip(): True for name in named if name.strip()}
    tags = others | cell | {"adversarial_answer": trap}
    return {name: value for name, value in tags.items() if not is_blank(value)}


def _grouped(entries: Iterable[_Entry], key: Callable[[_Entry], object]) -> Iterable[list[_Entry]]:
    groups: dict[object, list[_Entry]] = {}
    for entry in entries:
        groups.setdefault(key(entry), []).append(entry)
    return groups.values()


def _split_if_repeated(entries: list[_Entry], key: Callable[[_Entry], object]) -> list[list[_Entry]]:
    """Splits the rows only if the parts hold the same items; else the setting merely changes within one run."""
    parts = list(_grouped(entries, key))
    if len(parts) == 1:
        return parts
    items = [{(entry.item.id or entry.item.question, entry.item.seed) for entry in part} for part in parts]
    shared = sum(map(len, items)) - len(set().union(*items))
    return parts if 2 * shared >= min(map(len, items)) else [entries]


def _by_condition(
    entries: list[_Entry], fields: Fields, keys: Sequence[str]
) -> list[tuple[dict[str, str], list[_Entry]]]:
    """Splits rows that repeat an id by those of the command's keys that tell them apart."""
    ids = [entry.item.key if entry.item.id else entry.index for entry in entries]
    if not keys or len(set(ids)) == len(ids):
        return [({}, entries)]
    rows = Run(items=[entry.item for entry in entries], source=Source(mapping=fields.paths))
    names = {key: names_of(values_of(rows, key)) for key in keys}
    telling = telling_apart(ids, names)
    parts: dict[tuple[str, ...], list[_Entry]] = {}
    for index, entry in enumerate(entries):
        parts.setdefault(tuple(names[key][index] for key in telling), []).append(entry)
    return [(dict(zip(telling, values, strict=True)), part) for values, part in parts.items()]


def _pointed_to_conditions(
    error: InputError, entries: list[_Entry], known: Mapping[str, str], fields: Fields, options: ReadOptions
) -> InputError:
    """The refusal of a repeated id, with what to do if the repeats are conditions."""
    others = (fields.get(field) for field in ("category", "history_tokens", "context_tokens"))
    names = {
        column.path: names_of(column.values[entry.index] for entry in entries)
        for column in (*fields.unread, *filter(None, others))
        if column.is_label and not column.path.startswith("@") and not column.is_named("score")
    }
    ids = [entry.item.key for entry in entries]
    alone = (telling_apart(ids, {path: own}, _EVEN) for path, own in names.items())
    if not (keys := next(filter(None, alone), None) or telling_apart(ids, names, _EVEN)):
        # Where a question comes again, reading each row as an item would count it twice.
        asked = {(one.item.key, one.item.question, str(one.item.messages), *one.item.references) for one in entries}
        advice = [Advice({"id": ""}, hint="reads each row as an item of its own")] if len(asked) == len(ids) else []
        restarted = "" if advice else " If the run was started again, delete the earlier rows of each id."
        return UnsettledError(error.cause, advice, file=options.file, place=error.place, fix=error.fix + restarted)
    flags = Advice(options.mapping, options.scale, options.verdicts).flags
    fix = across_advice(str(options.file), {**known, **{key: names[key][0] for key in keys}}, flags)
    advice = [Advice({"system": keys[0]})] if len(keys) == 1 and not fields.get("system") else []
    return UnsettledError(error.cause, advice, file=options.file, place=error.place, fix=fix)


def _run(entries: list[_Entry], metrics: Sequence[Metric], file: Path) -> Run:
    notes = _give_ids(entries)
    items = _distinct(entries, file)
    if len(items) < len(entries):
        notes.append(f"{count(len(entries) - len(items), 'item')} listed twice, counted once.")
    if len({item.id for item in items}) == len(items) and len({item.seed for item in items}) > 1:
        for item in items:  # Seeds of a random generator, not repeats.
            item.seed = None
    run = Run(items=items, source=Source(notes=notes))
    for setting, key in (("system", "item.system"), ("reader", "reader"), ("variant", "variant")):
        if values := sorted(set(filter(None, map(attrgetter(key), entries)))):
            run.config[setting] = listing(values, 3)
    given = {verdict.judge for item in items for verdict in item.verdicts}
    if RECORDED in given:
        judges = Counter(entry.judge for entry in entries if entry.judge)
        name = listing(sorted(judges), 3) or RECORDED
        run.judges[RECORDED] = JudgeRecord(name=name, model=name if len(judges) == 1 else None)
        run.primary = RECORDED
    for metric in sorted(metrics, key=lambda metric: not metric.headline):
        if metric.name in given or metric.headline:
            run.judges[metric.name] = JudgeRecord(name=metric.name)
            run.primary = run.primary or (metric.name if metric.headline else None)
    return run


def _give_ids(entries: Sequence[_Entry]) -> list[str]:
    """An item with no id gets one from its question, so that it is the same in every run of those questions."""
    seen: Counter[tuple[str, object]] = Counter()
    by_row = False
    for item in (entry.item for entry in entries if not entry.item.id):
        by_row |= not item.question
        stem = "q-" + hashlib.sha256(" ".join(words(item.question or "")).encode()).hexdigest()[:10]
        seen[stem, item.seed] += 1
        nth = seen[stem, item.seed]
        if item.question:
            item.id = stem if nth == 1 else f"{stem}-{nth}"
        else:
            item.id = f"row-{nth}"
    return ["The rows have no ids or questions, so items are matched between runs by their order."] if by_row else []


def _distinct(entries: Sequence[_Entry], file: Path) -> list[Item]:
    first: dict[object, _Entry] = {}
    for entry in entries:
        earlier = first.setdefault(entry.item.key, entry)
        a, b = earlier.item, entry.item
        if earlier is not entry and (other := _difference(a, b)):
            raise InputError(
                f"id {quoted(b.id)} already appears in {earlier.place} with another {other}.",
                file=file,
                place=entry.place,
                fix="If these are repeats, add a seed column or split the file.",
            )
    return [entry.item for entry in first.values()]


def _difference(a: Item, b: Item) -> str | None:
    """What keeps two rows of one id from being the same item."""
    parts = {
        "answer": (a.text, b.text),
        "question": (a.question, b.question),
        "conversation": (a.messages, b.messages),
        "verdict": (_scores(a), _scores(b)),
    }
    return next((name for name, (first, second) in parts.items() if first != second), None)


def _scores(item: Item) -> dict[str, float]:
    return {verdict.judge: verdict.score for verdict in item.verdicts if verdict.score is not None}
