"""Reads a label file whole, or says all that is wrong with it."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from adjudication.files.cells import ON_ANSWERS, ON_PAIRS
from adjudication.files.errata import is_errata, read_errata
from adjudication.files.finder import Finder, Found, NoSuchAnswer, in_no_run
from adjudication.files.layout import LabelLayout, find_layout, left_unread
from adjudication.files.mapping import open_labels
from adjudication.files.rows import LabelCell, RowReader
from adjudication.files.sheets import ISSUED, Held, ReturnedSheet, read_issued
from adjudication.labels import Label, Labels, needs_excerpt, rater_name, target_text
from adjudication.labels.first_keys import PREFIX
from adjudication.labels.label import COPIED, Slot
from adjudication.sampling import Answer
from judges.display import Displayed
from judges.errors import InputError
from judges.files import Row, Table, fold, read_table
from judges.files.cells import as_name
from judges.files.frames import Frame
from judges.formats import ReadOptions
from judges.reading.memory import Readable, file_or_frame
from judges.reading.saved import noting
from judges.runs import Run
from judges.runs.axes import axis_names, find_axis
from judges.runs.preferences import check_alike, holds_pairs
from judges.wording import count, listing, quoted

_ROWS_WORTH_LISTING = 50
_MOST_FOREIGN = 0.25
"""With more of its rows on answers that the runs lack, a file is taken to be about other runs."""


@dataclass(frozen=True, repr=False)
class LabelFile(Displayed):
    path: Path
    labels: Labels
    """Each rater's last label of each subject."""
    without_excerpt: int = 0
    """Labels that would have needed an excerpt in the queue, and have none."""
    notes: list[str] = field(default_factory=list)
    runs: Sequence[Run] = ()
    sheet: ReturnedSheet | None = None


def read_labels(
    path: Readable,
    runs: Sequence[Run],
    *,
    rater: str | None = None,
    models: Collection[str] = (),
    strict: bool = True,
    encoding: str | None = None,
    mapping: Mapping[str, str] | None = None,
    verdicts: Mapping[str, float | None] | None = None,
) -> LabelFile:
    """Reads a long or wide table of labels for these runs, or a list of errata, from a file or a frame.

    `rater` gave the labels that name nobody, or filled in a sheet. The raters in `models` are marked as models. Unless
    `strict`, rows about answers that the runs do not hold are left out with a note. `encoding` is for a file that is
    not Unicode. `mapping` says which column is which field, and `verdicts` what the words of a mapped `label` mean.
    """
    runs = [run.source.all_axes or run for run in runs]
    source, marked = file_or_frame(path, "labels"), frozenset(map(rater_name, models))
    path, frame = (source.path, source) if isinstance(source, Frame) else (source, None)
    opened = open_labels(ReadOptions(path, mapping or {}, verdicts=verdicts or {}, encoding=encoding, frame=frame))
    table, finder = opened.table, Finder(runs)
    if is_errata(table) and not opened.mapped.get("label"):
        name = rater_name(rater or "errata")
        labels, notes = read_errata(table, finder, name, name in marked)
        if not labels:
            raise InputError("none of its faulty references is in the run.", file=path, fix="Check the run.")
        return LabelFile(path, Labels(labels), notes=[*table.notes, *notes], runs=runs)
    declared = [axis.name for run in runs for axis in run.source.declared]
    axes, chosen = list(dict.fromkeys([*declared, *axis_names(runs)])), runs[0].source.axis if runs else None
    scores = list(map(_score_heading, runs))
    check_alike(runs)
    pair_ids = frozenset(item.id for run in runs if holds_pairs(run) for item in run.whole.items)
    words = ON_PAIRS if pair_ids else ON_ANSWERS
    with noting(opened.notes):
        layout = find_layout(
            table,
            path,
            [*axes, *filter(None, [chosen])],
            rater,
            for_axis=chosen is not None,
            mapped=opened.mapped,
            scores=scores,
            words=words,
        )
    if layout.shows_sides and not pair_ids:
        raise InputError(
            "is a sheet of pairs, but the run has one answer to each item.", file=path, fix="Give the run of pairs."
        )
    named = {column.axis for column in layout.columns} | {as_name(layout.cell(row, "axis")) for row in table.rows}
    # A file that has labels on the axis means its others as they stand.
    default = None if chosen and fold(chosen) in (fold(name) for name in named if name) else chosen
    if layout.shows_sides:  # Its rater was asked the main question, unless it names an axis.
        default = None
    table.check_single([*layout.fields.values(), *(column.heading for column in layout.columns)], path)
    notes = [*table.notes, *layout.notes, *left_unread(table, layout, words)]
    if not (rater or "rater" in layout.fields or layout.columns[0].rater):
        rater = frame.name if frame else path.stem
        notes.append(f"No column names the rater, who is called {quoted(rater)} after the file.")
    elif rater and "rater" in layout.fields:
        notes += _on_the_given_rater(table, layout, rater)
    if default and any(column.axis is None for column in layout.columns):
        notes.append(f"The labels that name no axis are taken to be on {default}.")
    known = {fold(name): find_axis(runs, name) for name in axes}
    reading = _LabelReader(RowReader(layout, known, declared, default, rater, marked, pair_ids), finder, strict)
    for row in table.rows:
        reading.take(row)
    if axes and (strange := sorted(reading.axes - set(axes))):
        notes.append(f"No judge of the run grades {listing([quoted(axis) for axis in strange])}.")
    try:
        with noting(opened.notes):
            return _marked_if_copied(replace(reading.result(path, notes), runs=runs), layout, frame)
    except InputError:
        if reading.nothing_fits and not frame and len(table.rows) > _ROWS_WORTH_LISTING:
            # Short rows were let through, but if the columns are shifted, that is the cause.
            read_table(path, encoding=encoding, repeats=True)
        raise


def _on_the_given_rater(table: Table, layout: LabelLayout, rater: str) -> list[str]:
    """Where the file names raters too."""
    named = dict.fromkeys(as_name(layout.cell(row, "rater")) for row in table.rows)
    others = listing([name for name in named if name and name.casefold() != rater.casefold()])
    if others and layout.is_sheet:
        return [f"The sheet was written for {others}. Its labels are taken as those of {rater}, as --rater says."]
    if others and None not in named:
        return [f"Every row names its rater, so --rater {rater} changes nothing."]
    return []


def _score_heading(run: Run) -> str:
    return run.source.mapping.get("winner" if holds_pairs(run) else "score", "")


def _marked_if_copied(file: LabelFile, layout: LabelLayout, frame: Frame | None) -> LabelFile:
    """A run's own score column may serve as labels for other judges, but says nothing of the one that wrote it."""
    heading = layout.fields.get("label", "")
    has_raters = fold(layout.fields.get("rater", "judge")) != "judge"
    if has_raters or [column.heading for column in layout.columns] != [heading]:
        return file
    for run in file.runs:
        if frame:
            is_its_file = frame.digest in run.source.files.values()
        else:
            is_its_file = any(Path(own).is_file() and file.path.samefile(own) for own in run.source.files)
        is_named_alike = not holds_pairs(run) and fold(heading) in ("score", fold(_score_heading(run)))
        if not (is_its_file or (is_named_alike and "answer" in layout.fields)):
            continue
        said = file.labels.verdicts(run)
        judged = {item.key: score for item in run.items if (score := item.score(run.primary)) is not None}
        if judged and all(key in said and said[key].score == score for key, score in judged.items()):
            note = f"The column {heading} is the score column of {run.name}, so its judge is not audited against it."
            labels = Labels(replace(label, note=COPIED) for label in file.labels)
            return replace(file, labels=labels, notes=[*file.notes, note])
    return file


class _ReadLabel(NamedTuple):
    label: Label
    lacks_excerpt: bool


class _LabelReader:
    def __init__(self, reader: RowReader, finder: Finder, strict: bool) -> None:
        self._reader, self._finder, self._strict = reader, finder, strict
        self._latest: dict[Slot, _ReadLabel] = {}
        self._sheet = ReturnedSheet()
        self._unlabelled_remarks: list[str] = []
        self._problems: list[str] = []
        self._absent: list[str] = []
        self._other_runs: Counter[str] = Counter()
        self._outdated: list[str] = []
        self._replaced: list[str] = []
        self._unchecked = self._taken = 0

    @property
    def nothing_fits(self) -> bool:
        return not self._latest

    @property
    def axes(self) -> set[str]:
        return {label.axis for label, _ in self._latest.values() if label.axis}

    def take(self, row: Row) -> None:
        try:
            self._take(row)
        except InputError as error:
            tolerated = isinstance(error, NoSuchAnswer) and not self._strict
            (self._absent if tolerated else self._problems).append(f"{row.place}: {error.cause}")

    def _take(self, row: Row) -> None:
        if other := self._reader.run_of_other_kind(row):
            self._other_runs[other] += 1
            return
        filled, system = self._reader.filled(row), as_name(self._reader.layout.cell(row, "system"))
        clues = self._finder.with_system(self._reader.clues(row, filled), system)
        holder = as_name(self._reader.layout.cell(row, "rater")) or self._reader.rater
        held = [Held(clues.key, rater_name(holder))] if clues.key and holder else []
        self._sheet.issued = self._sheet.issued or read_issued(self._reader.layout.cell(row, ISSUED))
        if not filled:
            self._sheet.blank += held
            if remark := self._reader.remark(row):
                self._unlabelled_remarks.append(f"{row.place} ({quoted(remark, 80)})")
        elif clues.run and self._finder.is_of_another_run(clues):
            self._other_runs[clues.run] += 1
        else:
            found = self._finder.find(clues)
            self._unchecked += found.is_unchecked
            self._taken += 1
            if found.is_foreign and not self._strict:
                raise in_no_run(clues)
            if found.is_foreign:
                self._outdated.append(f"{row.place}: {in_no_run(clues).cause}")
            for label in self._labels(row, filled, found):
                self._sheet.done += [one for one in held if one.key.startswith(PREFIX) or one.rater != label.rater]
                needy = () if label.axis else needs_excerpt(found.answer.item, clues.target)
                self._keep(label, lacks_excerpt=label.span is None and label.decision in needy)

    def _keep(self, label: Label, *, lacks_excerpt: bool) -> None:
        """Of a rater's labels on one answer, the latest is kept: by its time, or else by its row."""
        before = self._latest.pop(label.slot, None)
        if before and before.label.score != label.score:
            self._replaced.append(before.label.subject.id)
        is_older = before is not None and before.label.time > label.time
        self._latest[label.slot] = before if before and is_older else _ReadLabel(label, lacks_excerpt)

    def _labels(self, row: Row, filled: Sequence[LabelCell], found: Found) -> list[Label]:
        answer, then = found.answer, found.labelled
        if then is None:
            return self._reader.labels(row, filled, answer)
        # The row's excerpt is from the answer as it was.
        item = answer.item if then.answer is None else answer.item.model_copy(update={"answer": then.answer})
        labels = self._reader.labels(row, filled, Answer(answer.subjects, item, then))
        if found.has_changed:
            return labels
        return [label.moved_to(answer.subject, target_text(answer.item, then.target)) for label in labels]

    def result(self, path: Path, notes: list[str]) -> LabelFile:
        others = listing([quoted(name) for name in self._other_runs])
        if problems := self._problems or ([] if self._latest else self._absent):
            raise _refusal(path, problems, self.nothing_fits)
        if len(self._outdated) > _MOST_FOREIGN * self._taken:
            raise _refusal(path, self._outdated, nothing_fits=len(self._outdated) == self._taken)
        if self._outdated:
            rows = count(len(self._outdated), "row is", "rows are")
            notes.append(f"{rows} on items that have changed or gone. Such labels are kept, but do not count.")
        if self._other_runs and not self._latest:
            fields = self._reader.layout.fields
            cause = f"its {fields.get('run') or fields['system']} column names only {others}."
            fix = "Give that run. If the labels are on this run's answers all the same, add --map run="
            raise InputError(cause, file=path, fix=fix)
        if self._other_runs:
            notes.append(
                f"Left out {count(self._other_runs.total(), 'row')} for {others}, which you did not give as a run."
            )
        if self._absent:
            notes.append(
                f"Left out {count(len(self._absent), 'row')} on answers that the runs lack, such as {self._absent[0]}"
            )
        if self._replaced:
            notes.append(
                f"A rater labelled the same answer again and differently, so the later row counts. This replaced "
                f"{count(len(self._replaced), 'label')}, on {listing(list(dict.fromkeys(self._replaced)))}."
            )
        if remarks := self._unlabelled_remarks:
            notes.append(
                f"A note is kept only with a label, and {count(len(remarks), 'row has', 'rows have')} a note or an "
                f"excerpt but no label: {listing(remarks, 10)}. To keep one, give its row a label, such as unsure."
            )
        if self._unchecked:
            notes.append(
                f"{count(self._unchecked, 'row was', 'rows were')} matched by id, question and answer alone. "
                "The release that wrote the file had other references for them, and did not record these."
            )
        labels = Labels(label for label, _ in self._latest.values())
        lacking = sum(lacking for _, lacking in self._latest.values())
        is_sheet = self._reader.layout.is_sheet or self._sheet.blank or self._sheet.done
        return LabelFile(path, labels, lacking, notes, sheet=self._sheet if is_sheet else None)


def _refusal(path: Path, problems: list[str], nothing_fits: bool) -> InputError:
    fix = "Correct them and try again. No label was taken from the file."
    if nothing_fits and len(problems) > _ROWS_WORTH_LISTING:
        cause = f"none of its {len(problems):,} rows can be used. The first are:"
        problems = problems[:3]
        fix = (
            "Check that these are the runs that were labelled, and that their ids were read from the same column. "
            "judges map RUN shows that, and --map id=COLUMN changes it."
        )
    else:
        cause = f"{count(len(problems), 'row')} cannot be used:"
    return InputError("\n  ".join([cause, *problems]), file=path, fix=fix)
