"""An audit's tables of scores."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from adjudication.auditing import Audit, RunAudit
from adjudication.auditing.results import JudgeScore
from adjudication.sampling import CategoryEstimate
from judges.runs.grouping import natural_order
from judges.wording import MISSING, count, listing, percent, percent_range, points, whole, with_interval
from judges_app.views.page import Grid

SCORES = "Scores"

_OWN_JUDGE = "own judge"
_MOST_JUDGES_WITH_LENIENCY = 2
"""With more judges, their leniency would make the short report's table too wide for a terminal."""
_SAMPLED = "A score from a sample of labels is a weighted estimate, whose interval allows for the sampling too."


class _Row(NamedTuple):
    """One part of a run, as people and each judge score it."""

    name: str
    people: CategoryEstimate | None
    judges: Mapping[str, JudgeScore]


class ScoreTables:
    """People and the judges side by side."""

    def __init__(self, audit: Audit, by: str) -> None:
        self._audit, self._by = audit, by
        self._runs = [run for run in audit.runs if run.estimate or _judges_of(run)]

    def first(self) -> Grid:
        """For one run, every category. For several, each one's overall scores."""
        if len(self._runs) < 2:
            return self._table(self._runs, SCORES, folds_leniency=True)
        rows = [(run, next(_totals(run))) for run in self._runs]
        columns = _ScoreColumns.of(self._audit, self._runs)
        body = [[run.name, *columns.cells(run, row)] for run, row in rows]
        return Grid(["run", *columns.headings()], body, SCORES, note=self._note(self._runs, columns, categories=False))

    def of_each_run(self) -> list[Grid]:
        return [self._table([run], f"Scores of {run.name}") for run in self._runs] if len(self._runs) > 1 else []

    def for_a_paper(self) -> Grid:
        return self._table(self._runs, SCORES)

    def _table(self, runs: Sequence[RunAudit], title: str, *, folds_leniency: bool = False) -> Grid:
        columns = _ScoreColumns.of(self._audit, runs)
        methods = [_SAMPLED] if columns.has_samples else []
        if folds_leniency and columns.people and len(columns.judges) > _MOST_JUDGES_WITH_LENIENCY:
            columns = replace(columns, is_leniency_last=True)
            methods.append(self._leniency_note())
        names = ["run", self._by] if len(runs) > 1 else [self._by]
        rows, totals = [], []
        for run in runs:
            opening = [run.name] if len(runs) > 1 else []
            categories = list(_categories(run))
            rows += [[*opening, row.name, *columns.cells(run, row)] for row in categories]
            totals += [[*opening, row.name, *columns.cells(run, row)] for row in _totals(run)]
            if categories:
                totals.append([*opening, "macro average", *columns.macro(run)])
        return Grid(
            [*names, *columns.headings()],
            rows,
            title,
            totals,
            text_columns=len(names),
            note=self._note(runs, columns, categories=True),
            method=" ".join(methods),
            test_columns=len(columns.judges) if columns.is_leniency_last else 0,
        )

    def _leniency_note(self) -> str:
        audit = self._audit
        first, second = "the judge's score", "the score from the labels"
        if audit.axis and audit.axis.better == "lower":
            first, second = second, first
        return f"{'The excess' if audit.of_pairs else 'Leniency'} is {first} minus {second}, in points."

    def _note(self, runs: Sequence[RunAudit], columns: "_ScoreColumns", *, categories: bool) -> str:
        audit, estimates = self._audit, [run.estimate for run in runs if run.estimate]
        has_groups = any(run.has_groups for run in runs)
        notes = ["Intervals are 95%, and allow for related items." if has_groups else "Intervals are 95%."]
        if estimates and columns.judges and not columns.is_leniency_last:
            notes.append(self._leniency_note())
        if own := columns.judges.get(_OWN_JUDGE):
            notes.append(f"{listing([f'{run} was judged by {judge}' for run, judge in own.items()], 99)}.")
        parts = [part for one in estimates for part in (*one.categories.values(), *one.slices.values())]
        if categories and any(part.score is None for part in parts):
            notes.append("A row with too few labels has no score from the labels.")
        if estimates and (seen := [name for name, judge in audit.judges.items() if judge.seen or judge.copied]):
            notes.append(f"No leniency is given for {listing(seen)}, which has seen some of the labels.")
        if bad := max((len(run.bad_items) for run in runs), default=0):
            notes.append(f"Scores leave out {count(bad, 'bad item')}, whose reference is faulty.")
        return " ".join(notes)


@dataclass(frozen=True)
class _ScoreColumns:
    people: str | None
    """The heading of the labels' score, if any run has one."""
    judges: Mapping[str, Mapping[str, str]]
    """For each heading, the judge that it stands for in each run."""
    has_samples: bool
    excess: str
    """The heading of a judge's score minus people's."""
    is_leniency_last: bool = False
    """Those columns stand together at the end, where the short report leaves them out."""

    @staticmethod
    def of(audit: Audit, runs: Sequence[RunAudit]) -> "_ScoreColumns":
        names = Counter(name for run in runs for name in _judges_of(run))
        own = {run.name: [name for name in _judges_of(run) if names[name] == 1] for run in runs}
        judges: dict[str, dict[str, str]] = {}
        # A column for each run's own judge would leave most of the table empty.
        if len(runs) > 1 and all(len(alone) == 1 for alone in own.values()):
            judges[_OWN_JUDGE] = {run: name for run, [name] in own.items()}
        taken = set(judges.get(_OWN_JUDGE, {}).values())
        judges |= {name: {run.name: name for run in runs} for name in names if name not in taken}
        estimates = [run.estimate for run in runs if run.estimate]
        people = "model-labelled" if audit.model_labelled else "people"
        has_samples, excess = any(not one.complete for one in estimates), "excess" if audit.of_pairs else "leniency"
        return _ScoreColumns(people if estimates else None, judges, has_samples, excess)

    def headings(self) -> Iterator[str]:
        yield "items"
        if self.has_samples:
            yield "labels"
        if self.people:
            yield self.people
        excesses = [f"{name} {self.excess}" if len(self.judges) > 1 else self.excess for name in self.judges]
        yield from self._arranged(list(self.judges), excesses)

    def cells(self, run: RunAudit, row: _Row) -> Iterator[str]:
        people = row.people or CategoryEstimate(items=0, labels=0)
        yield whole(max((score.items for score in row.judges.values()), default=people.items))
        if self.has_samples:
            yield whole(people.scored) if row.people else MISSING
        if self.people:
            yield with_interval(percent(people.score), percent_range(people.full_interval))
        scores = [row.judges.get(judge[run.name]) for judge in self.judges.values()]
        yield from self._arranged(
            [
                with_interval(percent(one.score), percent_range(one.quoted_interval)) if one else MISSING
                for one in scores
            ],
            [points(one.leniency.value) if one and one.leniency else MISSING for one in scores],
        )

    def macro(self, run: RunAudit) -> Iterator[str]:
        yield from ["", ""] if self.has_samples else [""]
        if self.people:
            yield percent(run.estimate.macro if run.estimate else None)
        scores = [run.scores.get(judge[run.name]) for judge in self.judges.values()]
        yield from self._arranged(
            [percent(one.macro if one else None) for one in scores],
            [points(one.macro_leniency if one else None) for one in scores],
        )

    def _arranged(self, scores: list[str], leniencies: list[str]) -> list[str]:
        """The judges' cells in the order of their columns."""
        if not self.people:
            return scores
        if self.is_leniency_last:
            return [*scores, *leniencies]
        return [cell for both in zip(scores, leniencies, strict=True) for cell in both]


def _judges_of(run: RunAudit) -> list[str]:
    return [name for name, score in run.scores.items() if score.judged]


def _categories(run: RunAudit) -> Iterator[_Row]:
    people = run.estimate.categories if run.estimate else {}
    names = sorted({*people, *(name for score in run.scores.values() for name in score.categories)}, key=natural_order)
    for name in names if len(names) > 1 else ():
        judges = {judge: score.categories[name] for judge, score in run.scores.items() if name in score.categories}
        yield _Row(name, people.get(name), judges)


def _totals(run: RunAudit) -> Iterator[_Row]:
    yield _Row("overall", run.estimate, {name: score.good_items or score for name, score in run.scores.items()})
    people = run.estimate.slices if run.estimate else {}
    for name in dict.fromkeys([*people, *(name for score in run.scores.values() for name in score.slices)]):
        yield _Row(name, people.get(name), {judge: score.slices[name] for judge, score in run.scores.items()})
    if run.bad_items and run.scores:
        yield _Row("with bad items", None, run.scores)
