"""Reads the scores that a file states: its headline figures, or all that a summary-only run has."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from judges.advice import Advice, Scale, UnsettledError
from judges.errors import InputError
from judges.files import fold
from judges.files.cells import as_count, as_name, decimals_of, read_score
from judges.formats.records.columns import Column, Columns, flatten
from judges.formats.records.fields import Fields
from judges.formats.records.names import OF_AN_ITEM, is_named, last_step, listed, parent_path
from judges.formats.records.stated import as_figure, scale_of, summarise
from judges.formats.records.verdicts import RECORDED
from judges.reading.inferred.identity import field_of_title
from judges.runs import JudgeRecord, Run, Summary
from judges.wording import listing, quoted

HEADLINES = (
    listed(
        """overall accuracy, overall acc, overall judge score, overall llm score, overall micro, micro accuracy,
        total accuracy, final accuracy, judge accuracy, judge score, llm score, llm judge accuracy, llm judge score,
        answer accuracy, qa accuracy"""
    ),
    listed("accuracy, acc, accuracy pct, pass rate, score, overall score, final score, overall, micro"),
    listed("mean, mean accuracy, mean score, average, average accuracy, average score, avg accuracy, avg score"),
)
"""The names of a stated score. The first group that a file has a name from is the one that counts."""
TOTALS = listed("overall, total, totals, subtotal, sum, all, mean, average")
_SECTIONS = listed(
    """summary, aggregate, aggregates, aggregated, aggregate metrics, metrics, overall metrics, diagnostics, result,
    results, meta, metadata, stats, statistics, scores, eval, evaluation, overall, all, total, average"""
)
_BREAKDOWNS = listed("breakdown, category accuracy, category accuracies, category scores, category results")
_F1 = listed("f1, f1 score, token f1, mean f1, avg f1, overall f1")
_PASSED = listed("correct, passed, n correct, num correct, total correct")


@dataclass(frozen=True)
class Figures:
    """The numbers that a file states beside its items."""

    cells: Sequence[Any] = ()

    @staticmethod
    def of(header: dict[str, Any]) -> "Figures":
        values = _in_sections(header)
        stated = [values[path] for path in _headlines(values)]
        return Figures(stated or [*filter(None, [_block(header)["score"]]), *values.values()])

    def states(self, column: Column) -> bool:
        """Whether one of them is the column's mean, with the unjudged rows either left out or counted as fails."""
        given = [score for score in column.scores if score is not None]
        means = [sum(given) / size for size in (len(given), len(column.values))] if any(given) else []
        for cell in self.cells:
            figure, rounding = as_figure(cell) or 0.0, 0.51 * 10.0 ** -min(6, max(2, decimals_of(cell)))
            if any(abs(mean - figure) <= rounding or abs(100 * mean - figure) <= 10 * rounding for mean in means):
                return True
        return False


class StatedScores(NamedTuple):
    summary: Summary
    path: str
    """Where the overall score stands in the file, or "" if it has none."""


def read_summary(
    header: dict[str, Any], file: Path, wanted: str | None, scale: Scale | None, *, sole: bool
) -> StatedScores | None:
    """The scores that the header states.

    With `sole`, they are all that the file has, so a doubt about them is an error. Otherwise doubtful ones are left
    out.
    """
    values = dict(flatten(header))
    headlines = [wanted] if wanted and wanted in values else _headlines(_in_sections(header))
    if len({as_figure(values[path]) for path in headlines}) > 1:
        if sole:
            advice = [Advice({"score": path}) for path in headlines]
            raise UnsettledError(f"{listing(headlines)} could each be the overall score.", advice, file=file)
        headlines = []
    categories = next(filter(None, (_breakdown(path, value) for path, value in values.items())), {})
    headline = headlines[0] if headlines else ""
    sections = [header, *(value for path, value in values.items() if isinstance(value, dict) and _is_section(path))]
    if headline:
        overall = _block(values.get(parent_path(headline), header)) | {"score": values[headline]}
    else:
        # With no headline, a count such as "15 correct of 20" is the score. `_block` gives it as the cell "15/20".
        overall = next((block for block in map(_block, sections) if "/" in str(block["score"])), {})
    if not overall and not categories:
        return None
    overall["count"] = overall.get("count") or _block(header)["count"]
    try:
        return StatedScores(summarise(overall, categories, scale, file), headline)
    except InputError:
        if sole:
            raise
        return None


def _is_section(path: str) -> bool:
    return all(fold(step) in _SECTIONS for step in path.split(".") if step)


def _in_sections(header: dict[str, Any]) -> dict[str, Any]:
    figures = {path: value for path, value in flatten(header) if as_figure(value) is not None}
    return {path: value for path, value in figures.items() if _is_section(parent_path(path))}


def _headlines(figures: dict[str, Any]) -> list[str]:
    groups = ([path for path in figures if fold(last_step(path)) in names] for names in HEADLINES)
    return next(filter(None, groups), [])


def _breakdown(path: str, value: Any) -> dict[str, dict[str, Any]]:
    title = last_step(path)
    if fold(title) not in _BREAKDOWNS and (field_of_title(title) != "category" or "f1" in fold(title)):
        return {}
    if isinstance(value, list) and all(isinstance(entry, dict) for entry in value):
        value = {_label(entry): entry for entry in value}
    if not isinstance(value, dict):
        return {}
    figures = {name: _block(entry) if isinstance(entry, dict) else {"score": entry} for name, entry in value.items()}
    return {name: entry for name, entry in figures.items() if name and as_figure(entry.get("score")) is not None}


def _label(entry: dict[str, Any]) -> str | None:
    return next((as_name(value) for key, value in entry.items() if key == "name" or is_named(key, "category")), None)


def _block(section: dict[str, Any]) -> dict[str, Any]:
    """The score, count and F1 of one block of a summary."""
    numbers = {fold(key): value for key, value in section.items() if as_figure(value) is not None}
    total = next((as_count(value) for name, value in numbers.items() if is_named(name, "count")), None)
    passed = next((as_count(numbers[name]) for name in _PASSED if name in numbers), None)
    counted = f"{passed}/{total}" if passed is not None and total and passed <= total else None
    score = next((numbers[name] for name in _headlines(numbers)), counted)
    return {"score": score, "count": total, "f1": next((numbers[name] for name in _F1 if name in numbers), None)}


def _is_no_figure(cell: Any) -> bool:
    try:
        return read_score(cell) is None
    except ValueError:
        return False


def is_summary_table(fields: Fields, keys: Sequence[str] = ()) -> bool:
    """Rows that give a figure for a system or a category, and not a verdict on an item."""
    if fields.columns.keys() & {*OF_AN_ITEM, "axes"} or not fields.get("score"):
        return False
    labels = [
        column.names for name in ("system", "reader", "judge", "category", "seed") if (column := fields.get(name))
    ]
    if labels and fields.columns["score"].share(lambda cell: (as_figure(cell) or 0) > 10):
        # Percentages are figures, whatever further columns it takes to tell them apart.
        labels += [column.names for column in fields.unread if fold(column.path) in map(fold, keys)]
    rows = list(zip(*labels, strict=True))
    return bool(rows) and len(set(rows)) == len(rows)


def read_summary_table(
    columns: Columns, fields: Fields, scale: Scale | None, file: Path, keys: Sequence[str] = ()
) -> list[Run]:
    """A summary-only run for each system, reader and judge, and each value of the columns that `keys` names."""
    size = len(columns.rows)
    scores = fields.columns["score"].values
    scale = scale or scale_of(scores)
    extra = {fold(column.path): column.values for column in fields.unread}
    extra |= {"variant": variants.values} if (variants := fields.get("variant")) else {}
    named = {key: list(map(as_name, extra[fold(key)])) for key in keys if fold(key) in extra}
    names = [
        list(map(as_name, fields.values(field, size))) for field in ("system", "reader", "judge", "seed", "category")
    ]
    blocks: dict[tuple[str | None, ...], dict[str, dict[str, Any]]] = {}
    settings: dict[tuple[str | None, ...], dict[str, Any]] = {}
    for index, (row, cell) in enumerate(zip(columns.rows, scores, strict=True)):
        *key, category = (values[index] for values in names)
        if as_figure(cell) is None and not _is_no_figure(cell):
            cause = f"the score {quoted(cell)} is not a number."
            raise InputError(cause, file=file, place=row.place, fix="Write it as in 0.794, 79.4 or 79.4%.")
        key += [values[index] for values in named.values()]
        block = {"score": cell, "count": fields.values("count", size)[index], "place": row.place}
        block["f1"] = extra["f1"][index] if "f1" in extra else None
        blocks.setdefault(tuple(key), {})["" if fold(category or "all") in TOTALS else category or ""] = block
        settings[tuple(key)] = {n: as_name(extra[n][index]) for n in ("benchmark", "variant", "source") if n in extra}
    runs = []
    for identity, parts in blocks.items():
        system, reader, judge, seed, *values = identity
        config = {"system": system or reader, "reader": reader, "seed": seed} | settings[identity]
        config |= zip(named, values, strict=True)
        run = Run(summary=summarise(parts.pop("", {}), parts, scale, file), primary=RECORDED)
        run.config = {name: value for name, value in config.items() if value}
        run.judges[RECORDED] = JudgeRecord(name=judge or RECORDED, model=judge)
        runs.append(run)
    return runs
