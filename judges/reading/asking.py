"""Builds the question to ask where a file can be read in several ways. Each option that it offers is tried first."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from judges.advice import Advice, Choice, ColumnSummary, Command, Question, UnsettledError
from judges.errors import InputError
from judges.files import Row, Table, fold
from judges.files.cells import as_text
from judges.formats.format import INFERRED
from judges.formats.records.columns import Column, Columns
from judges.formats.records.names import parent_path
from judges.runs import Run
from judges.runs.pairing import mean_score
from judges.stats import mean
from judges.wording import quoted, shell_words

_MOST_CHOICES = 4
_MOST_TRIED = 8
_MOST_STEPS = 3

Load = Callable[[Advice], list[Run]]
"""Reads a path again, with further options."""


@dataclass(frozen=True)
class Trials:
    """Functions that read a command's files again with further options."""

    path: Load
    file: Load | None
    """If the path is a folder, this reads only the file that the question is about."""
    others: Sequence[Load]
    """These read the command's other paths, to which its options apply too."""
    given: Advice
    """The options that the command already has."""
    opening: Sequence[str] = ()
    """Its `--from` and `--encoding`, as they are typed."""


@dataclass(frozen=True)
class _Success:
    advice: Advice
    runs: list[Run]


def ask(unsettled: UnsettledError, trials: Trials, ranking: Command, runs: Sequence[Run] = ()) -> Question:
    """`runs` are what the path gave without further options."""
    obstacles: list[InputError] = []
    choices = list(islice(_choices(unsettled, trials, obstacles), _MOST_CHOICES))
    faults = [fault for fault in obstacles if not isinstance(fault, UnsettledError)]
    if faults and not choices and not runs and type(unsettled) is UnsettledError:
        raise faults[0]  # No option helps while the file has another fault, so that one is reported first.
    return Question(
        cause=unsettled.cause,
        file=str(unsettled.file),
        place=unsettled.place,
        columns=unsettled.columns or columns_of([run for run in runs if str(unsettled.file) in run.source.files]),
        choices=choices,
        otherwise=unsettled.fix,
        ranking=ranking,
    )


def choice_of(advice: Advice, runs: Sequence[Run]) -> Choice:
    options = [word for option in advice.options for word in option]
    return Choice(options=options, scores={run.name: _score(run) for run in runs}, hint=advice.hint)


def columns_of(runs: Sequence[Run]) -> list[ColumnSummary]:
    """A summary of each column of the rows that the runs were read from."""
    rows = [Row("", dict(item.origin.cells)) for run in runs for item in run.items]
    if not rows:
        return []
    summaries = summarise_columns(Columns(Table([], rows)), runs[0].source.mapping | runs[0].source.also_read)
    tags = {tag for run in runs for item in run.items for tag in item.all_tags}
    for summary in summaries:
        summary.read_as = summary.read_as or ("tag" if summary.path in tags else None)
    # A named format keeps what its own rules made of a row under paths of its own.
    return [one for one in summaries if not one.path.startswith("@") or runs[0].source.format == INFERRED]


def summarise_columns(columns: Columns, mapping: Mapping[str, str]) -> list[ColumnSummary]:
    """A summary of each column. For an object, its keys are listed in its place, unless a field reads it whole."""
    fields: dict[str, str] = {}
    for field, path in reversed(list(mapping.items())):
        fields |= {column.path: field for column in columns.matching(path)}
    objects = {parent_path(column.path) for column in columns}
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


def _choices(unsettled: UnsettledError, trials: Trials, obstacles: list[InputError]) -> Iterator[Choice]:
    """The options that work. One that suits this file but not the command's others is offered as a `map` command."""
    most = _MOST_CHOICES if len(unsettled.advice) == 1 else 1
    for advice in unsettled.advice[:_MOST_TRIED]:
        on_path = list(islice(_working(trials.path, advice, obstacles, _MOST_STEPS), most))
        on_file = _working(trials.file, advice, obstacles, _MOST_STEPS) if trials.file else ()
        for success in on_path or islice(on_file, most):
            choice = choice_of(success.advice, success.runs)
            if not (on_path and all(_suits(other, success.advice) for other in trials.others)):
                choice.saving = _saving(unsettled, trials, success)
            yield choice


def _working(load: Load, advice: Advice, obstacles: list[InputError], steps: int) -> Iterator[_Success]:
    """The ways in which the advice reads the file. If it leads to a further question, that one's advice is added."""
    further: UnsettledError | None
    try:
        runs = load(advice)
        further = next(filter(None, (run.source.unsettled for run in runs)), None)
    except InputError as error:
        obstacles.append(error)
        runs, further = [], error if isinstance(error, UnsettledError) else None
    if runs and not further:
        yield _Success(advice, runs)
    elif further and steps > 1:
        for later in further.advice[:_MOST_TRIED]:
            if not _undoes(later, advice):
                completed = _working(load, advice.then(later), obstacles, steps - 1)
                yield from completed if len(further.advice) == 1 else islice(completed, 1)


def _undoes(later: Advice, advice: Advice) -> bool:
    """Whether it gives another scale, or another column for a field. A path inside the same column is no other."""
    if later.scale and advice.scale:
        return True
    both = later.mapping.keys() & advice.mapping.keys()
    return any(not later.mapping[field].startswith(f"{advice.mapping[field]}.") for field in both)


def _suits(load: Load, advice: Advice) -> bool:
    """Whether another file can be read with the advice. A scale that it does not need would change its score."""

    def reads(options: Advice) -> bool:
        return any(_working(load, options, [], 1))

    return reads(advice) and not (advice.scale and reads(replace(advice, scale=None)))


def _saving(unsettled: UnsettledError, trials: Trials, success: _Success) -> Command:
    given, used = trials.given, success.runs[0].source.mapping
    own = {field: path for field, path in given.mapping.items() if fold(used.get(field, "")) == fold(path)}
    flags = replace(given, mapping=own).then(success.advice).flags
    return Command("map", (shell_words(unsettled.file), *trials.opening, *flags))


def _score(run: Run) -> float | None:
    if not run.items:
        return run.summary.score if run.summary else None
    scores = (mean_score(repeats, run.primary) for repeats in run.by_id().values())
    return mean([score for score in scores if score is not None])
