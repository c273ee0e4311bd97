"""Reads a file or a folder into one run per system."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from os.path import commonprefix
from pathlib import Path
from typing import NamedTuple

from judges.errors import InputError, NotInstalledError
from judges.files import Document, Table, file_hash, fold
from judges.files.documents import open_document
from judges.files.frames import Frame
from judges.formats.format import FORMATS, INFERRED, ReadOptions, run_name_for
from judges.formats.records.names import PAIR_NAMES
from judges.formats.records.tools import get
from judges.reading.combining import combine
from judges.reading.conditions import mark_conditions
from judges.reading.inferred.inference import Dataset, NotARun, infer
from judges.reading.memory import document_of
from judges.reading.saved import in_force, noting, saved_for, with_saved
from judges.runs import Run
from judges.runs.grouping import natural_order
from judges.runs.models import same_model
from judges.wording import listing

_RUN_FILE = re.compile(r"\.(jsonl?|ndjson|csv|tsv|xlsx|parquet|eval)(\.gz)?$|\.eval-results", re.IGNORECASE)
_DEEPEST = 4
_APART = ("system", "reader", "variant")
"""Runs that differ in these are never seeds or parts of one another."""


def read_file(options: ReadOptions) -> list[Run]:
    """The runs in a file: several where it holds several systems or judges, and an empty one for settings alone."""
    file, frame = options.file, options.frame
    document, guesses = _open(options)
    saved = saved_for(document, file)
    if saved and saved.encoding and guesses:
        document, guesses = open_document(file, saved.encoding, sheet=options.sheet)
    remembered = in_force(saved, options).notes if saved else []
    options = with_saved(options, saved) if saved else options
    files = {str(file): frame.digest if frame else file_hash(file)}
    sheets: Mapping[str, Document] = document.sheets if isinstance(document, Table) else {}
    runs = []
    for sheet, part in (sheets or {"": document}).items():
        name, notes = (options.format, []) if options.format else _recognise(part)
        if name == INFERRED and not options.format and options.mapping.keys() & PAIR_NAMES.keys():
            name = "pairs"
        with noting(remembered):
            found = _read_as(name, part, options)
        for run in found:
            run.name = run.name if "name" in run.model_fields_set else _default_name(file, frame)
            run.source.path, run.source.files, run.source.format, run.source.saved = str(file), dict(files), name, saved
            run.source.notes += [*guesses, *notes, *remembered]
            run.source.scale = options.scale or run.source.scale
            run.summary = None if run.source.conditions else run.summary  # It was that of all the conditions.
            if sheet:
                run.name = run.config["system"] = "/".join(dict.fromkeys([sheet, run.config.get("system", sheet)]))
            runs.append(run)
    return runs


def _open(options: ReadOptions) -> tuple[Document, list[str]]:
    if options.frame:
        return document_of(options.frame, options.mapping.get("items")), []
    return open_document(options.file, options.encoding, sheet=options.sheet)


def _default_name(path: Path, frame: Frame | None) -> str:
    return frame.name if frame else run_name_for(path)


def _recognise(document: Document) -> tuple[str, list[str]]:
    notes: list[str] = []
    for name in FORMATS:
        try:
            if FORMATS[name].recognises(document):
                return name, notes
        except NotInstalledError as error:
            notes.append(f"Not tried: {error.cause}")
    return INFERRED, notes


def _read_as(name: str, document: Document, options: ReadOptions) -> list[Run]:
    if name == INFERRED:
        return infer(document, options)
    if not options.format or FORMATS[name].recognises(document):
        runs = FORMATS[name].read(document, options)
        # Where --map names another list of the file as the items, the tool's rules are not about those.
        own, mapped = runs[0].source.mapping.get("items") if runs else None, options.mapping.get("items")
        is_elsewhere = own and mapped and own != mapped and get(document, mapped.partition(".")[0]) is not None
        return infer(document, options) if is_elsewhere and not options.format else runs
    with suppress(AttributeError, LookupError, TypeError):  # A format may rely on the shape that it recognises.
        runs = FORMATS[name].read(document, options)
        if any(item.score(judge) is not None for run in runs for judge in run.judges for item in run.items):
            return runs
    raise NotARun(f"holds no results in the format {name}.", [], file=options.file, fix="Leave out --from.")


class _System(NamedTuple):
    """What the files of one system have in common."""

    settings: tuple[object, ...]
    answer_column: str | None
    """Set only where the files come from different harnesses."""


@dataclass
class Reader:
    options: ReadOptions
    """They apply to each file in turn."""
    files_are_systems: bool
    datasets: list[Path] = field(default_factory=list)
    """The benchmark files met in folders."""
    passed_over: list[str] = field(default_factory=list)

    def read(self, path: Path) -> list[Run]:
        if path.is_dir():
            parts = self._parts(path, 0)
            if not any(map(_is_run, parts)):
                raise InputError(
                    "holds no run.", file=path, fix="Give a folder of JSON, JSON Lines, CSV or xlsx results."
                )
        else:
            parts = read_file(replace(self.options, file=path))
            if not any(map(_is_run, parts)):
                raise parts[0].source.unsettled or InputError(
                    "holds no items.", file=path, fix="Check that it was written to the end."
                )
        runs = self._by_system(parts, path)
        if self.passed_over:
            for run in runs:
                run.source.notes.append(f"Passed over: {listing(self.passed_over)}.")
        return runs

    def _parts(self, folder: Path, depth: int) -> list[Run]:
        try:
            entries = sorted(
                (e for e in folder.iterdir() if not e.name.startswith((".", "~$"))), key=lambda e: natural_order(e.name)
            )
        except OSError as error:
            raise InputError(f"cannot be read: {error.strerror}.", file=folder, fix="Check its permissions.") from None
        parts = [
            part for entry in entries if _RUN_FILE.search(entry.name) and entry.is_file() for part in self._file(entry)
        ]
        # Beside a run that is whole, a subfolder holds its sources or older copies.
        is_whole = not self.files_are_systems and any(part.items and part.judge for part in parts)
        for entry in filter(Path.is_dir, entries):
            if is_whole or depth == _DEEPEST:
                self.passed_over.append(f"{entry.name}/")
            else:
                inner = self._parts(entry, depth + 1)
                if any(map(_is_run, inner)):
                    parts += self._by_system(inner, entry)
        return parts

    def _file(self, file: Path) -> list[Run]:
        try:
            return read_file(replace(self.options, file=file))
        except Dataset:
            self.datasets.append(file)
        except NotARun:
            self.passed_over.append(file.name)
        return []

    def _by_system(self, parts: list[Run], path: Path) -> list[Run]:
        # A file that does not record a setting belongs with the others, as long as those agree on it.
        differing = [
            name for name in _APART if not _agree([str(p.config[name]) for p in parts if name in p.config], name)
        ]
        groups: dict[tuple[_System, frozenset[tuple[str, str]]], list[Run]] = {}
        harnesses_differ = _are_from_different_harnesses(parts)
        mark_conditions(parts, self.options.keys)
        for part in parts:
            settings = tuple(part.config.get(name) for name in differing)
            system = _System(settings, part.source.mapping.get("answer") if harnesses_differ else None)
            groups.setdefault((system, frozenset(part.source.conditions.items())), []).append(part)
        runs = []
        apart = len({system for system, _ in groups}) > 1
        for own in groups.values():
            if any(part.items for part in own) and (len(own) > 1 or path.is_dir()):
                name = _common_name(own) if apart else _default_name(path, self.options.frame)
                found = combine(own, path, name, files_are_systems=self.files_are_systems)
            else:
                found = list(filter(_is_run, own))
            for run in found:
                if differing and (len(found) == 1 or not run.items):
                    run.name = _name(run, parts)
            runs += found
        return runs


def _is_run(part: Run) -> bool:
    """Whether it has items or a score, unlike a file that holds only settings."""
    return bool(part.items or part.summary)


def _are_from_different_harnesses(parts: list[Run]) -> bool:
    """Files that name the answer differently and share no question come from different harnesses."""
    asked: dict[str, set[str]] = {}
    for part in parts:
        if path := part.source.mapping.get("answer"):
            asked.setdefault(fold(path), set()).update(item.question or item.id for item in part.items)
    return len(asked) > 1 and not set.intersection(*asked.values())


def _common_name(parts: list[Run]) -> str:
    """`mine` for `mine-seed1` and `mine-seed2`."""
    names = [part.name for part in parts]
    stem = re.sub(r"[\W_]*(seed|run|part)?[\W_]*$", "", commonprefix(names))  # noqa: RUF071 (these are no paths)
    return stem if stem and len(names) > 1 else names[0]


def _agree(values: list[str], setting: str) -> bool:
    return all(value == values[0] or (setting == "reader" and same_model(value, values[0])) for value in values)


def _name(run: Run, parts: list[Run]) -> str:
    """The system's name, with the settings that tell it from others of that name."""

    def base(part: Run) -> str:
        return str(part.config.get("system") or part.name)

    namesakes = [part for part in parts if base(part) == base(run)]
    details = [
        run.config[name]
        for name in _APART
        if name in run.config and any(p.config.get(name, run.config[name]) != run.config[name] for p in namesakes)
    ]
    return f"{base(run)} ({', '.join(map(str, details))})" if details else base(run)
