"""Reads a document that no format knows."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from judges.advice import Advice, Command, UnsettledError
from judges.errors import InputError
from judges.files import Document, Table, fold
from judges.formats import ReadOptions
from judges.formats.records.columns import Column, Columns, flatten, repetition
from judges.formats.records.fields import Chosen, Fields
from judges.formats.records.names import OF_AN_ITEM, last_step
from judges.formats.records.rows import read_runs, with_source
from judges.formats.records.stated import apply_settings
from judges.formats.records.tags import plain_tags
from judges.formats.records.verdicts import check_saved_scale
from judges.reading.asking import summarise_columns
from judges.reading.inferred.identity import check_seed, choose_identity
from judges.reading.inferred.locating import Located, lists_in, locate
from judges.reading.inferred.mapping import choose_fields, choose_texts, free_columns, is_prose, reads
from judges.reading.inferred.offers import as_metrics, is_a_measure, is_a_share, likeliest_first
from judges.reading.inferred.scores import NamedScore, choose_score
from judges.reading.inferred.settings import recorded_scale, recorded_settings
from judges.reading.inferred.sides import check_one_side, one_side_a_row, other_answer
from judges.reading.inferred.summaries import Figures, is_summary_table, read_summary, read_summary_table
from judges.reading.inferred.tidying import only_items, with_metrics_by_name, without_annotations
from judges.runs import Run, Summary
from judges.wording import listing

_DATASET_FIELDS = ("question_type", "haystack_sessions", "answer_session_ids")
_HOW_TO_NAME = "A run needs an answer or a score for each item. Name them, as in --map answer=PATH --map score=PATH."
_ANY_OTHER = "To use another column, add --map score=COLUMN. If none of them is the score, add --map score="


class NotARun(UnsettledError):
    """The file is whole, but as far as its names tell it holds no items. In a folder it is passed over."""


class Dataset(NotARun):
    """The file holds a benchmark's questions and references. In a folder it serves as the reference."""


def infer(document: Document, options: ReadOptions) -> list[Run]:
    file, mapping = options.file, options.mapping
    if not any("annotations" in path for path in mapping.values()):
        document = without_annotations(document)
    located = locate(document, file, mapping.get("items"))
    header = located.header
    if located.table is not None:
        runs = _read_table(only_items(located.table, mapping), located, options)
    elif stated := read_summary(
        header, file, mapping.get("score"), options.scale or recorded_scale(header, 0), sole=True
    ):
        runs = [Run(summary=stated.summary)]
        runs[0].source.mapping = {"score": stated.path} if stated.path else {}
    else:
        runs = [Run()]
        advice = [Advice({"items": path}) for path in lists_in(document)]
        runs[0].source.unsettled = NotARun(
            "holds no list of items and no overall score.",
            advice,
            file=file,
            fix=f"{_HOW_TO_NAME} For a nested list, add --map items=PATH.",
        )
    for run in runs:
        apply_settings(run, recorded_settings(header))
        run.source.scale = recorded_scale(header, 0)
    return runs


def _read_table(table: Table, located: Located, options: ReadOptions) -> list[Run]:
    if not table.rows:
        raise InputError("holds no items.", file=options.file, fix="Check that it was written to the end.")
    table = with_metrics_by_name(table)
    columns = Columns(table)
    if by_side := one_side_a_row(table, columns, options):
        table, columns = by_side, Columns(by_side)
    chosen = choose_fields(columns, options)
    try:
        return _read_columns(table, columns, chosen, located, options)
    except UnsettledError as error:
        error.columns = summarise_columns(columns, {field: one.path for field, one in chosen.items() if one})
        raise


def _read_columns(table: Table, columns: Columns, chosen: Chosen, located: Located, options: ReadOptions) -> list[Run]:
    file, mapping = options.file, options.mapping

    def free() -> list[Column]:
        return free_columns(columns, chosen)

    _check_is_no_label_file(columns, options)
    choose_texts(columns, chosen, file)
    check_seed(columns, chosen, options)
    graded = [one for one in free() if one.name in map(fold, options.axes) and not one.is_named("score")]
    measures = [column.translated(options.verdicts) for column in free() if column not in graded]
    scored = NamedScore(chosen["score"]) if "score" in chosen else choose_score(measures, chosen)
    figures = Figures.of(located.header)
    is_settled = scored.score or "score" in chosen or ((graded or chosen.get("axes")) and not scored.rivals)
    offered = [] if is_settled else likeliest_first(measures, scored.rivals, figures)
    chosen["score"] = scored.score and scored.score.translated(options.verdicts)
    check_one_side(columns, chosen, free(), options)
    notes = choose_identity(columns, chosen, located.path, _may_tell_rows_apart(free(), options.keys), file)
    fields = Fields({field: column for field, column in chosen.items() if column}, free(), [*table.notes, *notes])
    advice = [Advice({"score": column.path}) for column in offered]
    if not graded:
        _check_is_run(columns, fields, advice, options)
    if offered and fields.get("answer") and not (is_a_measure(offered[0]) or figures.states(offered[0])):
        advice.insert(0, Advice({"score": ""}, hint="takes none of them for the score"))
    verdicts = [fields.columns["score"]] if scored.score else offered
    table.check_single((column.path for column in (*fields.columns.values(), *verdicts)), file)
    highest = max((number for column in verdicts for number in column.numbers), default=0) if located.header else 0
    scale = options.scale or recorded_scale(located.header, highest)
    if is_summary_table(fields, () if scale else options.keys):
        check_saved_scale(fields.columns["score"], options)
        return with_source(read_summary_table(columns, fields, scale, file, options.keys), fields, scale, located.path)
    _check_rows_are_items(fields, options)
    own = [column for column in offered if not (fields.get("answer") and other_answer(column, fields.unread, columns))]
    fields = replace(
        fields, metrics=as_metrics(own, fields, scale), notes=[*fields.notes, *_unread(fields, offered, graded)]
    )
    runs = with_source(read_runs(columns, fields, replace(options, scale=scale)), fields, scale, located.path)
    for run in runs:
        if (judge := fields.get("judge")) and judge.is_named("metric") and "judge" not in mapping:
            run.primary = None
        elif offered:
            run.source.unsettled = UnsettledError(_no_score(scored.rivals), advice, file=file, fix=_ANY_OTHER)
        elif not scale:  # On another scale, a stated figure could be the mean grade as well as a share.
            run.summary = _stated(run, located, file, is_alone=len(runs) == 1)
    return runs


def _no_score(rivals: Sequence[Column]) -> str:
    if rivals:
        return f"{listing([column.path for column in rivals])} could each be the score."
    return "no column has a name that is known to mean the score."


def _may_tell_rows_apart(free: list[Column], keys: Sequence[str]) -> list[Column]:
    """The columns that may name systems or seeds. Verdicts do not, and the command's own keys make conditions."""
    named = {fold(key) for key in keys}
    return [c for c in free if fold(c.path) not in named and (c.is_named("metric", "setting") or not is_a_measure(c))]


def _stated(run: Run, located: Located, file: Path, *, is_alone: bool) -> Summary | None:
    """The figure that the file states for this run: for the whole file, beside the run's items, or under its name."""
    trails = {trail for item in run.items if (trail := located.trails.get(id(item.origin.cells))) is not None}
    name = run.config.get("system")
    named = [value for path, value in flatten(located.header) if isinstance(value, dict) and last_step(path) == name]
    for header in [*([located.header] if is_alone else []), *located.around(trails), *named]:
        if stated := read_summary(header, file, None, None, sole=False):
            return stated.summary
    return None


def _check_is_no_label_file(columns: Columns, options: ReadOptions) -> None:
    file = options.file
    if not options.mapping and not columns.named("answer") and columns.at("rater"):
        fix = f"Use it beside a run: {Command('labels import').plus(file, '--run', 'RUN')}"
        raise NotARun("holds people's labels, not a system's answers.", [], file=file, fix=fix)


def _check_is_run(columns: Columns, fields: Fields, advice: list[Advice], options: ReadOptions) -> None:
    file, answer = options.file, fields.get("answer")
    if fields.get("score") or fields.get("axes"):
        return
    if advice and not fields.columns.keys() & set(OF_AN_ITEM):
        raise NotARun(
            "its rows have no id, question or answer, and nothing says which column is the score.", advice, file=file
        )
    is_published = fields.get("trap") or any(map(columns.at, _DATASET_FIELDS))
    if (
        answer
        and answer.name == "answer"
        and is_published
        and not (advice or options.mapping or fields.get("reference"))
    ):
        cause = f"looks like a benchmark's own file, in which {answer.path} is the reference: it has no verdicts."
        advice = [Advice({"answer": answer.path}, hint="reads them as a system's answers")]
        raise Dataset(cause, advice, file=file, fix="If it is the benchmark's, give it as --reference beside a run.")
    if not answer and not advice:
        kind = Dataset if fields.get("reference") else NotARun
        advice = [
            Advice({"answer": column.path}, hint=reads("answer", column))
            for column in fields.unread
            if is_prose(column)
        ]
        cause = "no column has a name that is known to mean an answer or a score."
        raise kind(cause, advice, file=file, fix=_HOW_TO_NAME)


def _check_rows_are_items(fields: Fields, options: ReadOptions) -> None:
    """Refuses a table with a row for each metric, setting or task, whose figures are already means."""
    score, size = fields.get("score"), fields.get("count")
    if not score or fields.columns.keys() & set(OF_AN_ITEM) or "id" in options.mapping:
        return
    is_tally = size is not None and size.distinct != {"1"}
    if not is_tally and set(score.numbers) <= {0, 1}:
        return
    apart = [fields.get(field) for field in ("system", "reader", "judge", "seed", "category")]
    names = [one for one in fields.unread if one.is_label and not one.is_verdict and len(one.distinct) > 1]
    names = [one for one in names if repetition(one, *apart) == 1]
    if names or is_tally:
        advice = [Advice({"judge" if one.is_named("metric") else "system": one.path}) for one in names[:2]]
        advice += [Advice({"id": one.path}, hint="reads each row as an item") for one in names[:1] if not is_tally]
        fix = (
            "Give the file with a row for each item, or name the columns, as in --map system=PATH --map category=PATH."
        )
        raise NotARun(
            "its rows have no id, question or answer, so each may be an average and not a single item.",
            advice,
            file=options.file,
            fix=fix,
        )


def _unread(fields: Fields, offered: Sequence[Column], graded: Sequence[Column]) -> list[str]:
    """Notes on the columns that might have been meant as the score, and on those for a text that is missing."""
    if offered:
        return []  # The question lists every column.
    notes, unread = [], [one for one in fields.unread if one.present and one not in graded and one.path[:1] != "@"]
    lacks_score = not (fields.get("score") or fields.get("axes") or graded)
    lacking = {"score": unread if lacks_score else []}
    lacking |= {field: list(filter(is_prose, unread)) for field in ("answer", "reference") if not fields.get(field)}
    for field, columns in lacking.items():
        if columns:
            names = listing([column.path for column in columns], 12)
            notes.append(f"Found no {field}. To read it from one of {names}, add --map {field}=PATH.")
    tags = plain_tags(fields)
    score = fields.get("score")
    others = [column for column in unread if not (score and column.path.startswith(f"{score.path}."))]
    numeric = [column for column in others if column.is_label and column.is_verdict and column.numbers]
    # A tag of other numbers, such as a dose, is named among the tags.
    if measures := [one for one in numeric if one.path not in tags or is_a_measure(one) or is_a_share(one)]:
        means = [f"{column.path} (mean {sum(column.numbers) / len(column.numbers):.3g})" for column in measures]
        notes.append(f"Other measures, which are not read: {listing(means, len(means))}.")
    return notes
