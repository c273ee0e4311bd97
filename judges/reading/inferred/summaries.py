"""Reads the scores that a file states: its headline figures, or all that a summary-only run has."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from judges.errors import InputError
from judges.files import Row, Table, fold, is_blank
from judges.files.cells import as_count, as_name, decimals_of, read_score
from judges.formats.format import Scale
from judges.formats.records.advice import Advice, UnsettledError
from judges.formats.records.columns import Column, Columns, flatten
from judges.formats.records.fields import Fields
from judges.formats.records.names import BY_CATEGORY, meanings
from judges.formats.records.stated import as_figure, scale_of, summarise
from judges.formats.records.verdicts import RECORDED
from judges.runs import JudgeRecord, Run, Summary
from judges.wording import listing, quoted

_FIGURE = r"((llm )?judge |llm |qa )?(score|accuracy|acc)"
_HEADLINE = [
    re.compile(
        rf"(overall|micro|total|final) {_FIGURE}|{_FIGURE} overall|overall micro|(llm |llm judge |judge )(score"
        r"|accuracy)"
    ),
    re.compile(rf"{_FIGURE}( pct| percent)?|overall|micro|pass rate"),
    re.compile(rf"(mean|average|avg)( {_FIGURE})?"),
]
_SECTION = re.compile(
    r"(\w+ )?(diagnostics|aggregate[ds]?|metrics|results?|summary|overall|meta(data)?|stats|scores|eval\w*)|all|total"
    r"|average"
)
_RATE = re.compile(r"((overall|answer|task|mean|avg|average|final) )+(accuracy|score)|(success|pass|solve) rate( \w+)?")
_PASSED = re.compile(r"((n|num|total) )?(correct|passed)")
_SUBTOTAL = re.compile(r"(?i)(.+ )?((sub-?)?total|average|mean):?|((sub-?)?total|average|mean)( \(.+\)|: .+)")
_TOTALS = ("overall", "total", "totals", "sum", "all", "mean", "average")
_OF_ITEMS = {"id", "question", "answer", "reference", "axes"}


@dataclass(frozen=True)
class Figures:
    """The numbers that a file states beside its items, each with the most that rounding may have moved it."""

    headlines: list[tuple[float, float]]
    every: list[tuple[float, float]]

    @staticmethod
    def of(header: dict[str, Any]) -> "Figures":
        values = {path: value for path, value in flatten(header) if as_figure(value) is not None}
        sections = [
            header,
            *(value for path, value in flatten(header) if isinstance(value, dict) and _is_section(path)),
        ]
        counted = [score for section in sections if "/" in str(score := _figures(section)["score"])]
        loose = [path for path in values if _RATE.fullmatch(fold(path.rpartition(".")[2]))]
        paths = list(_headlines(values)) or [path for path in loose if _is_section(path.rpartition(".")[0])]
        return Figures(_with_errors([values[path] for path in paths] or counted), _with_errors(values.values()))

    def is_headline(self, column: Column) -> bool:
        return _agrees(column, self.headlines)

    def states(self, column: Column) -> bool:
        return _agrees(column, [(figure, error) for figure, error in self.every if figure != round(figure)])


def _is_section(path: str) -> bool:
    return all(_SECTION.fullmatch(fold(step)) for step in path.split(".") if step)


def _with_errors(cells: Iterable[Any]) -> list[tuple[float, float]]:
    figures = []
    for cell in cells:
        figure, decimals = as_figure(cell) or 0.0, 6 if "/" in str(cell) else min(6, decimals_of(cell))
        figures.append((figure, 0.51 * 10.0 ** -max(decimals, 2 if figure <= 1 else 1)))
        figures += [(figure / 100, 0.51 * 10.0 ** -(decimals + 2))] if figure > 1 else []
    return figures


def _agrees(column: Column, figures: list[tuple[float, float]]) -> bool:
    """The file may have left out the rows without a verdict, or counted them as fails."""
    given = [score for score in column.scores if score is not None] if figures else []
    means = [sum(given) / size for size in (len(given), len(column.values))] if given else []
    return any(abs(found - figure) <= error for found in means for figure, error in figures)


def read_summary(
    header: dict[str, Any], file: Path, wanted: str | None, scale: Scale | None, *, sole: bool
) -> tuple[Summary, str] | None:
    """The stated scores and the headline's path. Only where they are the `sole` content is doubt an error."""
    values = dict(flatten(header))
    headlines = [wanted] if wanted in values and wanted else list(_headlines(values))
    if len({as_figure(values[path]) for path in headlines}) > 1:
        if sole:
            advice = [Advice({"score": path}, hint=str(values[path])) for path in headlines]
            raise UnsettledError(f"{listing(headlines)} could each be the overall score.", advice, file=file)
        headlines = []
    breakdowns = (found for path, value in values.items() if (found := _breakdown(path, value)))
    categories = next(breakdowns, {})
    if not headlines and (counted := _figures(header))["score"] is not None:
        return summarise(counted, categories, None, file), ""
    if not headlines and not categories:
        return None
    section = headlines[0].rpartition(".")[0] if headlines else ""
    overall = _figures(values[section] if section else header) | {"score": values[headlines[0]] if headlines else None}
    if overall.get("count") is None:
        overall["count"] = _figures(header).get("count")
    try:
        return summarise(overall, categories, scale, file), headlines[0] if headlines else ""
    except InputError:
        if sole:
            raise
        return None


def _headlines(values: dict[str, Any]) -> Iterator[str]:
    figures = [
        path
        for path, value in values.items()
        if as_figure(value) is not None and all(_SECTION.fullmatch(fold(step)) for step in path.split(".")[:-1])
    ]
    for pattern in _HEADLINE:
        if named := [path for path in figures if pattern.fullmatch(fold(path.rpartition(".")[2]))]:
            yield from named
            return


def _breakdown(path: str, value: Any) -> dict[str, dict[str, Any]]:
    if not BY_CATEGORY.fullmatch(name := fold(path.rpartition(".")[2])) or re.search("count|total|f1|bleu|time", name):
        return {}
    if isinstance(value, list) and all(isinstance(entry, dict) for entry in value):
        value = {_label(entry): entry for entry in value}
    if not isinstance(value, dict):
        return {}
    figures = {name: _figures(entry) if isinstance(entry, dict) else {"score": entry} for name, entry in value.items()}
    return {name: entry for name, entry in figures.items() if name and as_figure(entry.get("score")) is not None}


def _label(entry: dict[str, Any]) -> str | None:
    return next((as_name(value) for key, value in entry.items() if key == "name" or "category" in meanings(key)), None)


def _figures(section: dict[str, Any]) -> dict[str, Any]:
    """The score, count and F1 of one block of a summary."""
    numbers = {key: value for key, value in section.items() if as_figure(value) is not None}
    found: dict[str, Any] = {}
    for key, value in numbers.items():
        if "count" in meanings(key):
            found.setdefault("count", value)
        elif re.fullmatch(r"((overall|token|mean|avg) )*f1( score)?", fold(key)):
            found.setdefault("f1", value)
    scores = (value for pattern in _HEADLINE for key, value in numbers.items() if pattern.fullmatch(fold(key)))
    passed = next((as_count(value) for key, value in numbers.items() if _PASSED.fullmatch(fold(key))), None)
    total = as_count(found.get("count"))
    return found | {
        "score": next(scores, f"{passed}/{total}" if passed is not None and total and passed <= total else None)
    }


def _is_no_figure(cell: Any) -> bool:
    try:
        return read_score(cell) is None
    except ValueError:
        return False


def without_totals(table: Table) -> Table:
    """Drops the rows of totals that people put in a spreadsheet. Under categories, the last is the overall score."""
    if table.typed or len(table.rows) < 2:
        return table
    of_items = [name for name in table.columns if meanings(name).keys() & _OF_ITEMS]
    # A subtotal has none of an item's texts, though its words may stand where the ids do.
    texts = [name for name in of_items if "id" not in meanings(name)] or of_items
    bare = (row for row in table.rows if texts and all(is_blank(row.cells.get(name)) for name in texts))
    totals = {row.place: None for row in bare if _SUBTOTAL.fullmatch(_sole_words(row)[1])}
    name, words = _sole_words(table.rows[-1])
    if fold(words) in _TOTALS and (of_items or "category" not in meanings(name)):
        totals[table.rows[-1].place] = None
    if not totals:
        return table
    note = f"Left out the totals in {listing(list(totals))}."
    return replace(table, rows=[row for row in table.rows if row.place not in totals], notes=[*table.notes, note])


def _sole_words(row: Row) -> tuple[str, str]:
    """The column and the text of a row's first cell, if only figures follow it."""
    cells = [(name, cell) for name, cell in row.cells.items() if not is_blank(cell)]
    if not cells or as_figure(cells[0][1]) is not None or any(as_figure(cell) is None for _, cell in cells[1:]):
        return "", ""
    return cells[0][0], str(cells[0][1]).strip()


def is_summary_table(fields: Fields, keys: Sequence[str] = ()) -> bool:
    """Rows that give a figure for a system or a category, and not a verdict on an item."""
    if fields.columns.keys() & _OF_ITEMS or not fields.get("score"):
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
    for index, (row, cell, (*key, category)) in enumerate(
        zip(columns.rows, scores, zip(*names, strict=True), strict=True)
    ):
        if as_figure(cell) is None and not _is_no_figure(cell):
            cause = f"the score {quoted(cell)} is not a number."
            raise InputError(cause, file=file, place=row.place, fix="Write it as in 0.794, 79.4 or 79.4%.")
        key += [values[index] for values in named.values()]
        block = {"score": cell, "count": fields.values("count", size)[index], "place": row.place}
        block["f1"] = extra["f1"][index] if "f1" in extra else None
        blocks.setdefault(tuple(key), {})["" if fold(category or "all") in _TOTALS else category or ""] = block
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
