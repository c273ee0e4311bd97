"""Makes a question of what a file leaves open: its columns, and the options that work, each tried on the file."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import islice

from judges.advice import Advice, Choice, ColumnSummary, Command, Question, UnsettledError
from judges.errors import InputError
from judges.files import Row, Table
from judges.files.cells import as_text
from judges.formats.format import INFERRED
from judges.formats.records.columns import Column, Columns
from judges.runs import Run
from judges.runs.pairing import mean_score
from judges.stats import mean
from judges.wording import quoted

_MOST_CHOICES = 4
_MOST_TRIED = 8
_MOST_STEPS = 3


def ask(
    unsettled: UnsettledError, load: Callable[[Advice], list[Run]], ranking: Command, runs: Sequence[Run] = ()
) -> Question:
    """`load` reads the file again with further options, and `runs` are what it gave without them."""
    obstacles: list[InputError] = []
    choices = list(islice(_working(load, Advice(), unsettled, obstacles, _MOST_STEPS), _MOST_CHOICES))
    faults = [fault for fault in obstacles if not isinstance(fault, UnsettledError)]
    if faults and not choices and not runs and type(unsettled) is UnsettledError:
        raise faults[0]  # No option helps while the file has another fault, so that one is reported first.
    return Question(
        cause=unsettled.cause,
        file=str(unsettled.file),
        place=unsettled.place,
        columns=unsettled.columns or columns_of(runs),
        choices=choices,
        otherwise=unsettled.fix,
        ranking=ranking,
    )


def choice_of(advice: Advice, runs: Sequence[Run]) -> Choice:
    options = [word for option in advice.options for word in option]
    return Choice(options=options, scores={run.name: _score(run) for run in runs}, hint=advice.hint)


def columns_of(runs: Sequence[Run]) -> list[ColumnSummary]:
    """Those of the rows that the runs were read from."""
    rows = [Row("", dict(item.origin.cells)) for run in runs for item in run.items]
    if not rows:
        return []
    summaries = summarise_columns(Columns(Table([], rows)), runs[0].source.mapping | runs[0].source.also_read)
    tags = {tag for run in runs for item in run.items for tag in item.tags | item.columns}
    for summary in summaries:
        summary.read_as = summary.read_as or ("tag" if summary.path in tags else None)
    # A named format keeps what its own rules made of a row under paths of its own.
    return [one for one in summaries if not one.path.startswith("@") or runs[0].source.format == INFERRED]


def summarise_columns(columns: Columns, mapping: Mapping[str, str]) -> list[ColumnSummary]:
    """An object's own keys stand for it, unless it is read whole."""
    fields: dict[str, str] = {}
    for field, path in reversed(list(mapping.items())):
        fields |= {column.path: field for column in columns.matching(path)}
    objects = {column.path.rpartition(".")[0] for column in columns}
    shown = [column for column in columns if column.path in fields or column.path not in objects]
    return [_summary(column, fields.get(column.path)) for column in shown]


def _summary(column: Column, field: str | None) -> ColumnSummary:
    summary = ColumnSummary(path=column.path, read_as=field)
    is_a_text = field not in (None, "score", "context_tokens", "history_tokens")
    if not is_a_text and column.is_verdict and (numbers := column.numbers):
        summary.mean, summary.low, summary.high = mean(numbers), min(numbers), max(numbers)
    elif column.present:
        summary.example = quoted(as_text(column.present[0]), 40)
    return summary


def _working(
    load: Callable[[Advice], list[Run]],
    before: Advice,
    unsettled: UnsettledError,
    obstacles: list[InputError],
    steps: int,
) -> Iterator[Choice]:
    """Advice that leads to another question is completed. Among several, each is completed in only one way."""
    for advice in map(before.then, unsettled.advice[:_MOST_TRIED]):
        further: UnsettledError | None
        try:
            runs = load(advice)
            further = next(filter(None, (run.source.unsettled for run in runs)), None)
        except InputError as error:
            obstacles.append(error)
            runs, further = [], error if isinstance(error, UnsettledError) else None
        if further and steps > 1:
            completed = _working(load, advice, further, obstacles, steps - 1)
            yield from completed if len(unsettled.advice) == 1 else islice(completed, 1)
        elif runs and not further:
            yield choice_of(advice, runs)


def _score(run: Run) -> float | None:
    if not run.items:
        return run.summary.score if run.summary else None
    scores = (mean_score(repeats, run.primary) for repeats in run.by_id().values())
    return mean([score for score in scores if score is not None])
