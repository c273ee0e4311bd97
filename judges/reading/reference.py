"""Joins a benchmark's questions, references and categories to a run."""

from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any

from judges.errors import InputError
from judges.files import Document, file_hash
from judges.files.documents import open_document
from judges.files.frames import Frame
from judges.files.streaming import stream_json
from judges.formats import ReadOptions, native
from judges.formats.records.columns import Columns
from judges.formats.records.fields import Fields
from judges.formats.records.names import OF_AN_ITEM, is_named
from judges.formats.records.rows import read_runs
from judges.reading.benchmarks import LOCOMO, apply_benchmark
from judges.reading.inferred.identity import choose_identity
from judges.reading.inferred.locating import locate
from judges.reading.inferred.mapping import choose_fields, choose_references, free_columns
from judges.reading.memory import document_of
from judges.runs import Item, Run, Source
from judges.runs.pairing import same_question, same_references
from judges.text import words
from judges.wording import count, listing, quoted

_STREAMED_FROM = 4 << 20
_WANTED_FIELDS = (
    *OF_AN_ITEM,
    "category",
    "group",
    "expect",
    "abstain",
    "trap",
    "requires",
    "rubric",
    "evidence",
    "tags",
)
_HISTORIES = ("haystack", "conversation", "session", "history", "chat", "messages", "dialog")


def load_reference(file: Path | Frame, encoding: str | None = None) -> Run:
    """The benchmark's items. Two runs usually share one reference, so the last one read is remembered."""
    if isinstance(file, Frame):
        dataset = _read(document_of(file), file.path)
        apply_benchmark(dataset)
        dataset.source = Source(path=str(file))
        return dataset
    status = file.stat() if file.is_file() else None
    return _load(file, encoding, (file.resolve(), status.st_mtime_ns, status.st_size) if status else object())


@lru_cache(maxsize=1)
def _load(file: Path, encoding: str | None, _version: object) -> Run:
    is_large = file.is_file() and file.stat().st_size > _STREAMED_FROM // (20 if file.suffix == ".gz" else 1)
    streamed = stream_json(file, _trim, "haystack") if is_large and not encoding else None
    document, guesses = (streamed, []) if streamed else open_document(file, encoding)
    dataset = native.read(document, ReadOptions(file))[0] if native.recognises(document) else _read(document, file)
    apply_benchmark(dataset)
    dataset.source = Source(path=str(file), files={str(file): file_hash(file)}, notes=guesses)
    return dataset


def _trim(record: dict[str, Any]) -> dict[str, Any]:
    """Drops chat histories as soon as the record that holds them is read."""
    if any(is_named(key, "question") for key in record) and any(is_named(key, "answer", "reference") for key in record):
        return {key: value for key, value in record.items() if is_named(key, *_WANTED_FIELDS) and _is_small(key, value)}
    if "qa" in record:
        return {key: value for key, value in record.items() if key == "qa" or not isinstance(value, dict | list)}
    return record


def _is_small(key: str, value: Any) -> bool:
    return not (key.lower().startswith(_HISTORIES) and len(str(value)) > 200)


def _read(document: Document, file: Path) -> Run:
    located = locate(document, file)
    fix = "Give the benchmark's file of questions and answers, such as longmemeval_s.json or locomo10.json."
    if not (located.table and located.table.rows):
        raise InputError("holds no list of questions.", file=file, fix=fix)
    columns = Columns(located.table)
    options = ReadOptions(file, {"score": "", "system": "", "judge": ""})
    chosen = choose_fields(columns, options)
    choose_references(columns, chosen)
    choose_identity(columns, chosen, located.path, free_columns(columns, chosen), file)
    fields = Fields({name: column for name, column in chosen.items() if column}, free_columns(columns, chosen), [])
    if not (fields.get("reference") or fields.get("question") or fields.get("category")):
        names = listing([column.path for column in columns], 12)
        raise InputError(f"has no questions or references; its fields are {names}.", file=file, fix=fix)
    return read_runs(columns, fields, options)[0]


def join_reference(run: Run, dataset: Run) -> None:
    """Fills in what the run's items lack. Only LoCoMo's categories, which runs often misname, are overwritten."""
    matches = list(_matches(run, dataset))
    name = Path(dataset.source.path).name
    if not matches:
        raise InputError(
            f"shares no id or question with {run.source.path} ({quoted(dataset.items[0].id)} against "
            f"{quoted(run.items[0].id)}).",
            file=dataset.source.path,
            fix="Give the file of the benchmark that this run answered.",
        )
    is_locomo = dataset.config.get("benchmark") == LOCOMO
    differing = renamed = 0
    for item, original in matches:
        differing += not same_references(item, original)
        if is_locomo:
            if item.category and not item.category.isdecimal():
                renamed += words(item.category) != words(original.category or "")
            item.category, item.group = original.category, original.group
        # Whether LoCoMo's adversarial item is to be declined depends on the reference that the run gives it.
        if item.expect == "answer" and not (is_locomo and item.references):
            item.expect = original.expect
        for field in ("question", "references", "requires", "category", "group", "evidence"):
            if not getattr(item, field):
                setattr(item, field, getattr(original, field))
        item.tags, item.columns = original.tags | item.tags, original.columns | item.columns
    run.source.files |= dataset.source.files
    if benchmark := dataset.config.get("benchmark"):
        run.config.setdefault("benchmark", benchmark)
    joined = len({item.id for item, _ in matches})
    notes = [f"Joined {joined:,} of the {count(len(dataset.by_id()), 'question')} in {name}."]
    if joined < len(run.by_id()):
        notes.append(f"{count(len(run.by_id()) - joined, 'item is', 'items are')} not in {name}.")
    if differing:
        notes.append(
            f"{count(differing, 'reference differs', 'references differ')} from {name}. The run's own are used."
        )
    if renamed:
        notes.append(f"{count(renamed, 'item')} had another category than in {name}, and now that file's is used.")
    run.source.notes += [*notes, *(f"{name}: {guess}" for guess in dataset.source.notes)]


def _matches(run: Run, dataset: Run) -> Iterator[tuple[Item, Item]]:
    by_id = {original.id: original for original in dataset.items}
    by_question: dict[tuple[str, ...], list[Item]] = {}
    for original in dataset.items:
        by_question.setdefault(words(original.question or ""), []).append(original)
    seen: Counter[object] = Counter()
    for item in run.items:
        if item.id in by_id and same_question(item, by_id[item.id]):
            yield item, by_id[item.id]
            continue
        question = words(item.question or "")
        if item.question and (asked := by_question.get(question)):
            # A benchmark may ask one question twice, and the run then answers them in the same order.
            yield item, asked[min(seen[question, item.seed], len(asked) - 1)]
            seen[question, item.seed] += 1
