"""Loads runs: reads the files, joins the benchmark's texts, and keeps the chosen categories."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial
from pathlib import Path

from judges.advice import Advice, Command, Question, QuestionError, Scale, UnsettledError
from judges.errors import InputError
from judges.files import fold
from judges.files.decoding import check_encoding
from judges.files.frames import Frame
from judges.formats.format import FORMATS, INFERRED, ReadOptions
from judges.formats.records.fields import check_fields
from judges.formats.records.names import MAPPABLE
from judges.loops import step
from judges.reading.asking import Trials, ask, choice_of
from judges.reading.benchmarks import LOCOMO, LOCOMO_CATEGORIES, apply_benchmark, missing_texts
from judges.reading.conditions import check_one_condition
from judges.reading.declared import declare, declared_axes
from judges.reading.folders import Reader
from judges.reading.memory import Readable, file_or_frame
from judges.reading.reference import join_reference, load_reference
from judges.reading.saved import in_force, noting
from judges.runs import Run
from judges.runs.answers import drop_reasoning
from judges.runs.grouping import key_of
from judges.runs.keys import has_key
from judges.runs.slicing import CategoryFilter, Clause, check_clauses, in_categories, sliced
from judges.wording import count, listing, quoted, shell_words

_LONGEST_NAME = 200


def load_run(
    path: Readable,
    reference: Readable | None = None,
    *,
    name: str | None = None,
    mapping: Mapping[str, str] | None = None,
    scale: Scale | None = None,
    only: Sequence[str] = (),
    skip: Sequence[str] = (),
    format: str | None = None,
    where: Sequence[str] = (),
    keys: Sequence[str] = (),
    verdicts: Mapping[str, float | None] | None = None,
    encoding: str | None = None,
    drop_reasoning: bool = False,
    axis: str | None = None,
) -> Run:
    """Reads a file, a folder, a DataFrame or a list of dicts as one run. `PATH#SYSTEM` chooses one of several systems.

    If the file can be read in more than one way, this raises `InputError` and does not guess.

    - `reference`: the benchmark's own file of questions and references.
    - `name`: what to call the run. By default it is called after its file, or after a hash of its rows.
    - `mapping`: the column of each field, as in `{"answer": "output.text"}`.
    - `scale`: the scale of the recorded scores, as in `(1, 5)`.
    - `only`, `skip`: the categories to keep, and to leave out.
    - `format`: the tool that wrote the file, or "inferred" to go by column names alone.
    - `where`: conditions that items must meet, as in `["delay>=10"]`.
    - `keys`: the columns that you will group or compare the run by.
    - `verdicts`: the scores of the file's own verdict words, as in `{"A": 1, "B": 0}`.
    - `encoding`: the encoding of a file that is not Unicode.
    - `drop_reasoning`: keep only the final part of answers that hold a model's reasoning.
    - `axis`: the axis that is to be the score of every result.
    """
    loader = Loader(_reference(reference), mapping or {}, scale, only, skip, format, [*map(Clause.parse, where)], keys)
    loader = replace(loader, verdicts=verdicts or {}, encoding=encoding, drop_reasoning=drop_reasoning, axis=axis)
    if name is not None and not (isinstance(name, str) and name.strip() and len(name.encode()) <= _LONGEST_NAME):
        raise InputError(f"{quoted(name)} cannot name a run.", fix='Give a short text, as in name="baseline".')
    loader, file = _with_source(loader, file_or_frame(path, "a run", name))
    run = loader.run(file)
    run.name = name or run.name
    [run] = loader.checked([run])
    return run


def load_runs(
    path: Readable,
    reference: Readable | None = None,
    *,
    mapping: Mapping[str, str] | None = None,
    scale: Scale | None = None,
    only: Sequence[str] = (),
    skip: Sequence[str] = (),
    format: str | None = None,
    where: Sequence[str] = (),
    keys: Sequence[str] = (),
    verdicts: Mapping[str, float | None] | None = None,
    encoding: str | None = None,
    drop_reasoning: bool = False,
    axis: str | None = None,
) -> list[Run]:
    """As `load_run`, but a run for each system. In a folder, files with no `seed` field are systems."""
    loader = Loader(_reference(reference), mapping or {}, scale, only, skip, format, [*map(Clause.parse, where)], keys)
    loader = replace(loader, verdicts=verdicts or {}, encoding=encoding, drop_reasoning=drop_reasoning, axis=axis)
    loader, file = _with_source(loader, file_or_frame(path, "a run"))
    return loader.checked(loader.systems(file), optional=True)


def _reference(reference: Readable | None) -> Path | Frame | None:
    if reference is None or (isinstance(reference, str) and not reference):
        return None
    return file_or_frame(reference, "the reference")


def _with_source(loader: "Loader", source: Path | Frame) -> tuple["Loader", Path]:
    """The loader and the path to call it with. A frame goes into the loader, and its path only names it."""
    return (replace(loader, frame=source), source.path) if isinstance(source, Frame) else (loader, source)


@dataclass(frozen=True)
class Loader:
    """One set of options for any number of runs."""

    reference: str | Path | Frame | None = None
    mapping: Mapping[str, str] = field(default_factory=dict)
    scale: Scale | None = None
    only: Sequence[str] = ()
    skip: Sequence[str] = ()
    format: str | None = None
    where: Sequence[Clause] = ()
    keys: Sequence[str] = ()
    """What the runs will be grouped or compared by."""
    verdicts: Mapping[str, float | None] = field(default_factory=dict)
    encoding: str | None = None
    drop_reasoning: bool = False
    axis: str | None = None
    optional: Sequence[str] = ()
    """The mapped fields that no run need have, since a file of labels has them."""
    paths: Sequence[Path] = ()
    """Every path that the command reads with these options."""
    frame: Frame | None = None
    """The rows to read in place of a file."""
    _passed_over: list[Run] = field(default_factory=list, init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        check_fields({name: path for name, path in self.mapping.items() if name not in self.optional})
        check_encoding(self.encoding or "utf-8")
        if stray := [word for word, score in self.verdicts.items() if score is not None and not 0 <= score <= 1]:
            fix = "Give each word a score from 0 to 1, or nothing for no verdict."
            raise InputError(f"--verdicts gives {quoted(stray[0])} a score outside 0 to 1.", fix=fix)
        if self.format and self.format != INFERRED and self.format not in FORMATS:
            fix = f"The formats are {', '.join(FORMATS)}. To go by column names alone, give {INFERRED}."
            raise InputError(f"--from names {quoted(self.format)}, which is not a format.", fix=fix)

    def run(self, path: Path) -> Run:
        runs = self.conditions(path)
        check_one_condition(runs)
        return runs[0]

    def conditions(self, path: Path) -> list[Run]:
        """One system's run, or its runs under each condition."""
        first, *others = runs = self._narrowed(self._load(path, files_are_systems=False))
        names = list(dict.fromkeys(run.name for run in runs))
        if len(names) > 1:
            choices = first.source.ask().choices if first.source.ask else [choice_of(Advice(), runs)]
            cause = f"holds {count(len(names), 'system')}: {listing(names)}."
            otherwise = f"To take one of them, write its name after the path, as in {shell_words(f'{path}#{names[0]}')}"
            if self.frame:
                otherwise = "Give the rows of one of them, or read them all with judges.load_runs."
            raise QuestionError(
                Question(cause=cause, file=str(path), choices=choices, otherwise=otherwise, ranking=self._ranking(path))
            )
        if first.source.conditions:
            return [run for run in runs if run.items]
        if others:
            first.source.notes.append(
                f"The file has {count(len(others), 'further figure')} for this system, which judges rank shows."
            )
        return [first]

    def systems(self, path: Path) -> list[Run]:
        return self._load(path, files_are_systems=True)

    def checked(self, runs: list[Run], *, optional: bool = False) -> list[Run]:
        """Checks the options against the runs, and applies `--where`.

        A run that it leaves empty is dropped if the runs are `optional`, and is an error otherwise.
        """
        self._check_names(runs)
        if not self.where or not runs:
            return runs
        check_clauses([*runs, *self._passed_over], self.where)
        parts = [sliced(run, self.where) for run in runs]
        emptied = [run for run, part in zip(runs, parts, strict=True) if not part]
        if emptied and (not optional or len(emptied) == len(runs)):
            raise self._nothing_left(emptied)
        kept = list(filter(None, parts))
        kept_names = {run.name for run in kept}
        gone = list(dict.fromkeys(run.name for run in emptied if run.name not in kept_names))
        if gone:
            kept[0].source.notes = [*kept[0].source.notes, f"--where leaves out {listing(gone)}."]
        return kept

    def _narrowed(self, runs: list[Run]) -> list[Run]:
        """Of a file's several runs, those in which `--where` keeps some item."""
        clauses = [clause for clause in self.where if any(has_key(run, clause.key) for run in runs)]
        if len(runs) < 2 or not clauses:
            return runs
        self._passed_over.extend(runs)
        if kept := [run for run in runs if sliced(run, clauses)]:
            return kept
        check_clauses(runs, clauses)
        raise self._nothing_left(runs)

    def _nothing_left(self, runs: Sequence[Run]) -> InputError:
        files = listing(list(dict.fromkeys(run.location for run in runs)))
        fix = "Every --where must hold. For either of two values, write KEY=A,B."
        return InputError(f"has no item where {listing(list(map(str, self.where)))}.", file=files, fix=fix)

    def _check_names(self, runs: list[Run]) -> None:
        """A mapped path or a category may be meant for any one run, but one that no run has is a mistake."""
        self._categories(runs).check(runs)
        for name, path in self.mapping.items():
            used = any(fold(run.source.mapping.get(name, "")) == fold(path) for run in runs)
            if path and name != "items" and runs and not used and name not in self.optional:
                columns = dict.fromkeys(column for item in runs[0].items[:1] for column in item.origin.cells)
                known = listing([column for column in columns if not column.startswith("@")], 20)
                fix = "Give --map a column's heading, or a dotted path inside one item."
                raise InputError(
                    f"has no column {quoted(path)} to read as the {name}.",
                    file=listing([run.source.path for run in runs]),
                    fix=f"{fix} The columns are {known}." if known else fix,
                )

    def _load(self, path: Path, *, files_are_systems: bool) -> list[Run]:
        ask_about = partial(self._ask, path, files_are_systems)
        try:
            runs = self._read(path, files_are_systems)
        except UnsettledError as unsettled:
            raise QuestionError(ask_about(unsettled)) from None
        for run in runs:
            if run.primary:
                run.source.unsettled = None  # Another file of the folder has its verdicts.
            elif run.source.unsettled:
                run.source.ask = cache(partial(ask_about, run.source.unsettled, runs))
        return runs

    def _ask(
        self, path: Path, files_are_systems: bool, unsettled: UnsettledError, runs: Sequence[Run] = ()
    ) -> Question:
        trials = Trials(
            path=partial(self._read_with, path, files_are_systems),
            file=partial(self._read_with, Path(unsettled.file or path), files_are_systems) if path.is_dir() else None,
            others=[partial(self._read_with, other, files_are_systems) for other in self.paths if other != path],
            given=Advice(self.mapping, self.scale, self.verdicts),
            opening=_as_typed([("--from", self.format), ("--encoding", self.encoding)]),
        )
        return ask(unsettled, trials, self._ranking(path), runs)

    def _read_with(self, path: Path, files_are_systems: bool, advice: Advice) -> list[Run]:
        if advice.mapping.keys() & self.mapping.keys() or (advice.scale and self.scale):
            return []  # An option cannot be given twice.
        both = Advice(self.mapping, self.scale, self.verdicts).then(advice)
        loader = replace(self, mapping=both.mapping, scale=both.scale, verdicts=both.verdicts)
        runs = loader._read(path, files_are_systems)
        return [part for run in runs if (part := sliced(run, self.where))] if self.where else runs

    def _read(self, path: Path, files_are_systems: bool) -> list[Run]:
        system = None
        if "#" in str(path) and not self.frame and not path.exists():
            file, _, system = str(path).partition("#")
            path = Path(file)
        keys = list(dict.fromkeys([*map(key_of, self.keys), *(clause.key for clause in self.where)]))
        mapping = {name: at for name, at in self.mapping.items() if name in MAPPABLE}
        axes = declared_axes()
        options = ReadOptions(path, mapping, self.scale, self.format, keys, self.verdicts, self.encoding)
        options = replace(options, axes=[axis.name for axis in axes], sheet=system, frame=self.frame)
        options = replace(options, reference=str(self.reference) if self.reference else None)
        reader = Reader(options, files_are_systems)
        with step(f"Reading {path.name}"):
            runs = reader.read(path) if system is None else _of_system(reader.read(path), system, path)
        for run in runs:
            saved = run.source.saved
            reference = self.reference or (saved and saved.reference)
            if run.items and reference:
                source = reference if isinstance(reference, Frame) else Path(reference)
                with noting(in_force(saved, options).notes if saved else []):
                    join_reference(run, load_reference(source, self.encoding))
            elif len(reader.datasets) == 1 and not all(item.references for item in run.items):
                join_reference(run, load_reference(reader.datasets[0], self.encoding))
            apply_benchmark(run)
            if self.drop_reasoning or (saved and saved.drop_reasoning):
                drop_reasoning(run)
            run.source.notes += missing_texts(run)
            run.source.options, run.source.axis = self._flags(), self.axis
            declare(run, axes)
            for judge in run.judges.values():
                if not judge.hash and _has_grades(run):
                    judge.axes_scale = self.scale or run.source.scale or judge.axes_scale
        return [in_categories(run, self._categories([run])) for run in runs]

    def _categories(self, runs: Sequence[Run]) -> CategoryFilter:
        is_locomo = any(run.config.get("benchmark") == LOCOMO for run in runs)
        return CategoryFilter(self.only, self.skip, LOCOMO_CATEGORIES if is_locomo else {})

    def _ranking(self, path: Path) -> Command:
        return Command("rank", (shell_words(path), *self._flags()))

    def _flags(self) -> list[str]:
        written = _as_typed(
            [
                ("--reference", self.reference),
                ("--only", ",".join(self.only)),
                ("--skip", ",".join(self.skip)),
                ("--from", self.format),
                ("--encoding", self.encoding),
                *(("--where", clause) for clause in self.where),
                ("--axis", self.axis),
            ]
        )
        mapping = {name: path for name, path in self.mapping.items() if name not in self.optional}
        written += Advice(mapping, self.scale, self.verdicts).flags
        return [*written, "--drop-reasoning"] if self.drop_reasoning else written


def _as_typed(options: Sequence[tuple[str, object]]) -> list[str]:
    """The options that have a value, each as it is typed in a shell."""
    return [f"{flag} {shell_words(str(value))}" for flag, value in options if value]


def _has_grades(run: Run) -> bool:
    return any(verdict.axes for item in run.items for verdict in item.verdicts)


def _of_system(runs: list[Run], system: str, path: Path) -> list[Run]:
    chosen = [run for run in runs if system in (run.name, run.config.get("system"))]
    if not chosen:
        names = list(dict.fromkeys(run.name for run in runs))
        raise InputError(f"holds no system {quoted(system)}.", file=path, fix=f"It has {listing(names, 12)}.")
    for run in chosen:
        run.source.path = f"{path}#{system}"
    return chosen
